/* Assignment, unpacking and `del`. */
#include "script/eval/wg-evaluator.h"

/* The evaluated parts of a target such as owner.name or owner[key]. */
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
  if (target->kind == WG_AST_ATTRIBUTE)
    {
      self->owner = wg_evaluate (frame, target->attribute.owner, error);
      return self->owner.type != NULL;
    }
  self->owner = wg_evaluate (frame, target->subscript.owner, error);
  if (self->owner.type == NULL)
    return FALSE;
  self->key = wg_evaluate (frame, target->subscript.key, error);
  return self->key.type != NULL;
}

static WgValue
member_get (const Member *self, WgAst *target, GError **error)
{
  if (target->kind == WG_AST_ATTRIBUTE)
    return wg_evaluate_attribute (target, self->owner, error);
  return wg_value_get_item (self->owner, self->key, error);
}

static gboolean
member_set (const Member *self, const WgAst *target, WgValue value, GError **error)
{
  if (target->kind == WG_AST_ATTRIBUTE)
    return wg_value_set_attribute (self->owner, target->attribute.name, value, error);
  return wg_value_set_item (self->owner, self->key, value, error);
}

/* Lists up to @most items, so that an endless iterable is not run to its end. */
static WgValue
take_items (WgValue iterable, int64_t most, GError **error)
{
  g_auto (WgValue) iterator = wg_value_iterate (iterable, error);
  g_auto (WgValue) items = wg_sequence_take (&wg_list_type, NULL, 0);

  if (iterator.type == NULL)
    return WG_NO_VALUE;
  for (int64_t i = 0; i < most; i++)
    {
      WgValue item = wg_value_next (iterator, error);

      if (item.type == &wg_declined_type)
        break;
      if (!wg_list_append (items, item, error))
        return WG_NO_VALUE;
    }
  return wg_value_steal (&items);
}

static gboolean
has_star (const WgAstList *targets)
{
  for (int i = 0; i < targets->length; i++)
    if (targets->nodes[i]->kind == WG_AST_STAR)
      return TRUE;
  return FALSE;
}

/* a, *b, c = value. */
static gboolean
unpack (WgFrame *frame, const WgAstList *targets, WgValue value, GError **error)
{
  gboolean takes_any_number = has_star (targets);
  int n_needed = takes_any_number ? targets->length - 1 : targets->length;
  g_auto (WgValue) taken = WG_NO_VALUE;

  /* One item more than is needed shows that there are too many. */
  if (value.type == &wg_tuple_type)
    taken = wg_value_ref (value);
  else
    taken = take_items (value, takes_any_number ? INT64_MAX : n_needed + 1, error);
  if (taken.type == NULL)
    return FALSE;

  const WgSequence *source = taken.pointer;
  int64_t n_spare = source->length - n_needed;
  if (n_spare < 0)
    return wg_raise_false (error, WG_RAISE_VALUE,
                           _ ("not enough values to unpack (expected %d, got %d)"), n_needed,
                           (int) source->length);
  if (n_spare > 0 && !takes_any_number)
    return wg_raise_false (error, WG_RAISE_VALUE, _ ("too many values to unpack (expected %d)"),
                           n_needed);

  int64_t position = 0;
  for (int i = 0; i < targets->length; i++)
    {
      WgAst *target = targets->nodes[i];
      WgValue item;

      if (target->kind == WG_AST_STAR)
        {
          target = target->operand;
          item = wg_sequence_copy (&wg_list_type, source->items + position, n_spare, error);
          position += n_spare;
        }
      else
        item = wg_value_ref (source->items[position++]);
      if (!wg_assign (frame, target, item, error))
        return FALSE;
    }
  return TRUE;
}

gboolean
wg_assign_compound (WgFrame *frame, WgAst *target, WgValue value, GError **error)
{
  g_auto (Member) member = { 0 };
  gboolean ok;

  if (wg_ast_is_sequence (target))
    ok = unpack (frame, &target->items, value, error);
  else
    ok = member_find (&member, frame, target, error) && member_set (&member, target, value, error);
  wg_value_unref (value);
  if (!ok)
    wg_frame_blame (frame, target);
  return ok;
}

/* The new value for the target of `target += value`. Takes @old, which may be WG_NO_VALUE. */
static WgValue
combine (WgFrame *frame, WgAst *statement, WgValue old, GError **error)
{
  g_auto (WgValue) left = old;
  if (left.type == NULL)
    return WG_NO_VALUE;

  g_auto (WgValue) right = wg_evaluate (frame, statement->augment.value, error);
  if (right.type == NULL)
    return WG_NO_VALUE;
  return wg_value_in_place (statement->augment.op, left, right, error);
}

gboolean
wg_assign_in_place (WgFrame *frame, WgAst *statement, GError **error)
{
  WgAst *target = statement->augment.target;

  if (wg_ast_is_variable (target))
    {
      WgValue old = wg_evaluate (frame, target, error);

      return wg_assign (frame, target, combine (frame, statement, old, error), error);
    }

  /* The owner and the key are evaluated once, for both the read and the write. */
  g_auto (Member) member = { 0 };
  if (!member_find (&member, frame, target, error))
    return FALSE;

  g_auto (WgValue) result = combine (frame, statement, member_get (&member, target, error), error);
  return result.type && member_set (&member, target, result, error);
}

gboolean
wg_delete (WgFrame *frame, WgAst *target, GError **error)
{
  g_auto (Member) member = { 0 };

  if (wg_ast_is_variable (target))
    {
      g_auto (WgValue) old = wg_value_steal (wg_frame_locate (frame, target));

      if (old.type == NULL)
        wg_fail_unset (target, error);
      return old.type != NULL;
    }
  if (target->kind == WG_AST_SUBSCRIPT)
    return member_find (&member, frame, target, error)
           && member_set (&member, target, WG_NO_VALUE, error);
  if (!wg_ast_is_sequence (target))
    return wg_raise_false (error, WG_RAISE_MISSING,
                           _ ("the notation can delete only variables and items"));
  for (int i = 0; i < target->items.length; i++)
    if (!wg_delete (frame, target->items.nodes[i], error))
      return FALSE;
  return TRUE;
}
