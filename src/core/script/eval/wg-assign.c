/* Assignment, unpacking and `del`. */
#include "script/eval/wg-machine.h"

/* The owner of an attribute or an item, and the item's key. */
typedef struct
{
  WgValue owner;
  WgValue key;
} Member;

static void
member_clear (Member *self)
{
  wg_value_unref (self->owner);
  wg_value_unref (self->key);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Member, member_clear)

static gboolean
member_find (Member *self, WgFrame *frame, WgAst *target, GError **error)
{
  self->owner = wg_evaluate (frame, target->a, error);
  return self->owner.type
         && (target->b == NULL || (self->key = wg_evaluate (frame, target->b, error)).type);
}

static gboolean
member_set (const Member *self, const WgAst *target, WgValue value, GError **error)
{
  return target->b ? wg_value_set_item (self->owner, self->key, value, error)
                   : wg_value_set_attribute (self->owner, target->name, value, error);
}

/* Up to @most items, so that an endless iterable is not run to its end. */
static WgValue
take_items (WgValue iterable, int64_t most, GError **error)
{
  g_auto (WgValue) iterator = wg_value_iterate (iterable, error);
  g_auto (WgValue) items = wg_sequence_take (&wg_list_type, NULL, 0);
  WgValue item;

  if (iterator.type == NULL)
    return WG_NO_VALUE;
  while (most-- > 0 && (item = wg_value_next (iterator, error)).type != &wg_declined_type)
    if (!wg_list_append (items, item, error))
      return WG_NO_VALUE;
  return wg_value_steal (&items);
}

static gboolean
unpack (WgFrame *frame, WgAst *target, WgValue value, GError **error)
{
  int star = -1;
  int n = target->n_items;

  for (int i = 0; i < n; i++)
    if (target->items[i]->kind == WG_AST_STAR)
      star = i;

  g_auto (WgValue) taken = value.type == &wg_tuple_type
                               ? wg_value_ref (value)
                               : take_items (value, star < 0 ? n + 1 : INT64_MAX, error);
  if (taken.type == NULL)
    return FALSE;

  const WgSequence *source = taken.pointer;
  int needed = n - (star >= 0);
  if (source->length < needed)
    return wg_raise_false (error, WG_RAISE_VALUE,
                           _ ("not enough values to unpack (expected %d, got %d)"), needed,
                           (int) source->length);
  if (source->length > needed && star < 0)
    return wg_raise_false (error, WG_RAISE_VALUE, _ ("too many values to unpack (expected %d)"),
                           needed);

  int64_t spare = source->length - needed;
  for (int i = 0; i < n; i++)
    {
      gboolean ok =
          i == star
              ? wg_assign (frame, target->items[i]->a,
                           wg_sequence_copy (&wg_list_type, source->items + i, spare, error), error)
              : wg_assign (frame, target->items[i],
                           wg_value_ref (source->items[star >= 0 && i > star ? i + spare - 1 : i]),
                           error);

      if (!ok)
        return FALSE;
    }
  return TRUE;
}

gboolean
wg_assign_compound (WgFrame *frame, WgAst *target, WgValue value, GError **error)
{
  g_auto (Member) member = { 0 };
  gboolean ok = target->kind == WG_AST_TUPLE || target->kind == WG_AST_LIST
                    ? unpack (frame, target, value, error)
                    : member_find (&member, frame, target, error)
                          && member_set (&member, target, value, error);

  wg_value_unref (value);
  if (!ok)
    wg_frame_blame (frame, target);
  return ok;
}

/* Takes @old. */
static WgValue
combine (WgFrame *frame, WgAst *statement, WgValue old, GError **error)
{
  g_auto (WgValue) left = old;
  g_auto (WgValue) right = left.type ? wg_evaluate (frame, statement->b, error) : WG_NO_VALUE;

  return right.type ? wg_value_in_place (statement->op, left, right, error) : WG_NO_VALUE;
}

gboolean
wg_assign_in_place (WgFrame *frame, WgAst *statement, GError **error)
{
  WgAst *target = statement->a;

  if (target->kind <= WG_AST_LOCAL)
    return wg_assign (frame, target,
                      combine (frame, statement, wg_evaluate (frame, target, error), error), error);

  g_auto (Member) member = { 0 };
  if (!member_find (&member, frame, target, error))
    return FALSE;

  WgValue old = target->b ? wg_value_get_item (member.owner, member.key, error)
                          : wg_evaluate_attribute (target, member.owner, error);
  g_auto (WgValue) result = combine (frame, statement, old, error);
  return result.type && member_set (&member, target, result, error);
}

gboolean
wg_delete (WgFrame *frame, WgAst *target, GError **error)
{
  g_auto (Member) member = { 0 };

  if (target->kind <= WG_AST_LOCAL)
    {
      g_auto (WgValue) old = wg_value_steal (wg_frame_locate (frame, target));

      return old.type || wg_fail_unset (target, error).type;
    }
  if (target->kind == WG_AST_SUBSCRIPT)
    return member_find (&member, frame, target, error)
           && member_set (&member, target, WG_NO_VALUE, error);
  if (target->kind != WG_AST_TUPLE && target->kind != WG_AST_LIST)
    return wg_raise_false (error, WG_RAISE_MISSING,
                           _ ("the notation can delete only variables and items"));
  for (int i = 0; i < target->n_items; i++)
    if (!wg_delete (frame, target->items[i], error))
      return FALSE;
  return TRUE;
}
