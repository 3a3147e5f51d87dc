/* The storage and the operators that tuples and lists share. */
#include "script/types/wg-types.h"

gboolean
wg_sequence_reserve (WgSequence *self, int64_t length, GError **error)
{
  if (length <= self->capacity)
    return TRUE;

  /* The first request is met exactly, since most sequences never grow. Later ones add a half. */
  int64_t grown = self->capacity > 0 ? self->capacity + self->capacity / 2 + 4 : 0;
  int64_t capacity = MAX (length, grown);
  if (!wg_heap_check_room (capacity, sizeof (WgValue), error))
    return FALSE;

  WgValue *items = g_try_renew (WgValue, self->items, capacity);
  if (items == NULL)
    return wg_raise_false (error, WG_RAISE_MEMORY, _ ("out of memory"));
  wg_heap_note_growth ((capacity - self->capacity) * sizeof (WgValue));
  self->items = items;
  self->capacity = capacity;
  return TRUE;
}

WgValue
wg_sequence_new (const WgType *type, int64_t length, GError **error)
{
  WgSequence *self = wg_object_new (type, sizeof *self);
  g_auto (WgValue) result = wg_value_object (self);

  if (!wg_sequence_reserve (self, length, error))
    return WG_NO_VALUE;
  for (; self->length < length; self->length++)
    self->items[self->length] = WG_NONE;
  return wg_value_steal (&result);
}

WgValue
wg_sequence_take (const WgType *type, const WgValue *items, int64_t length)
{
  WgSequence *self = wg_object_new (type, sizeof *self);
  g_auto (WgValue) result = wg_value_object (self);

  self->items = g_memdup2 (items, length * sizeof *items);
  self->length = length;
  self->capacity = length;
  for (int64_t i = 0; i < length; i++)
    if (items[i].type == NULL)
      return WG_NO_VALUE;
  return wg_value_steal (&result);
}

WgValue
wg_sequence_copy (const WgType *type, const WgValue *items, int64_t length, GError **error)
{
  WgValue result = wg_sequence_new (type, length, error);

  for (int64_t i = 0; result.type && i < length; i++)
    ((WgSequence *) result.pointer)->items[i] = wg_value_ref (items[i]);
  return result;
}

WgValue
wg_sequence_of_integers (const WgType *type, const int64_t *values, int count)
{
  WgValue result = wg_sequence_new (type, count, NULL);

  for (int i = 0; i < count; i++)
    ((WgSequence *) result.pointer)->items[i] = wg_value_int (values[i]);
  return result;
}

gboolean
wg_list_append (WgValue list, WgValue item, GError **error)
{
  WgSequence *self = list.pointer;

  if (item.type == NULL || !wg_sequence_reserve (self, self->length + 1, error))
    {
      wg_value_unref (item);
      return FALSE;
    }
  self->items[self->length++] = item;
  return TRUE;
}

/* @from may be @self. */
static gboolean
append_copies (WgSequence *self, const WgSequence *from, int64_t times, GError **error)
{
  int64_t count = from->length;
  int64_t total;

  if (count == 0 || times <= 0)
    return TRUE;
  if (__builtin_mul_overflow (count, times, &total)
      || __builtin_add_overflow (total, self->length, &total))
    total = INT64_MAX;
  if (!wg_sequence_reserve (self, total, error))
    return FALSE;
  while (times-- > 0)
    for (int64_t i = 0; i < count; i++)
      self->items[self->length++] = wg_value_ref (from->items[i]);
  return TRUE;
}

gboolean
wg_list_extend (WgValue list, WgValue iterable, GError **error)
{
  if (wg_value_get_sequence (iterable))
    return append_copies (list.pointer, iterable.pointer, 1, error);
  if (iterable.type == &wg_range_type
      && !wg_sequence_reserve (list.pointer, ((WgRangeObject *) iterable.pointer)->span.count,
                               error))
    return FALSE;

  g_auto (WgValue) iterator = wg_value_iterate (iterable, error);
  if (iterator.type == NULL)
    return FALSE;
  for (;;)
    {
      WgValue item = wg_value_next (iterator, error);

      if (item.type == &wg_declined_type)
        return TRUE;
      if (!wg_list_append (list, item, error))
        return FALSE;
    }
}

WgValue
wg_sequence_collect (const WgType *type, WgValue iterable, GError **error)
{
  g_auto (WgValue) result = wg_sequence_take (type, NULL, 0);

  return wg_list_extend (result, iterable, error) ? wg_value_steal (&result) : WG_NO_VALUE;
}

static WgValue
compare (WgBinary op, const WgSequence *a, const WgSequence *b, GError **error)
{
  gboolean equality = op == WG_BINARY_EQ || op == WG_BINARY_NE;

  if (!wg_runtime_check_stack (error) || !wg_runtime_check_cancel (error))
    return WG_NO_VALUE;
  if (equality && a->length != b->length)
    return wg_value_bool (op == WG_BINARY_NE);

  /* The first pair that differs decides. If there is none, the lengths do. */
  for (int64_t i = 0; i < MIN (a->length, b->length); i++)
    {
      int equal = wg_value_matches (a->items[i], b->items[i], error);

      if (equal < 0)
        return WG_NO_VALUE;
      if (!equal)
        return equality ? wg_value_bool (op == WG_BINARY_NE)
                        : wg_value_binary (op, a->items[i], b->items[i], error);
    }
  return wg_order_answer (op, (a->length > b->length) - (a->length < b->length));
}

/* The type of a slice, a sum or a repetition. A named tuple's is a plain tuple. */
static const WgType *
derived_type (WgValue value)
{
  return value.type->fields ? &wg_tuple_type : value.type;
}

/* @times copies of @first, and then @last if there is one. */
static WgValue
concatenate (WgValue first, int64_t times, const WgSequence *last, GError **error)
{
  const WgType *type =
      last && last->object.type == &wg_size_type ? &wg_size_type : derived_type (first);
  g_auto (WgValue) result = wg_sequence_take (type, NULL, 0);

  if (!append_copies (result.pointer, first.pointer, times, error)
      || (last && !append_copies (result.pointer, last, 1, error)))
    return WG_NO_VALUE;
  return wg_value_steal (&result);
}

WgValue
wg_sequence_binary (WgBinary op, WgValue left, WgValue right, GError **error)
{
  const WgSequence *a = wg_value_get_sequence (left);
  const WgSequence *b = wg_value_get_sequence (right);
  int64_t times;

  if (op == WG_BINARY_MUL)
    {
      WgValue sequence = a ? left : right;
      WgValue factor = a ? right : left;

      /* An array multiplies the items instead. */
      if (factor.type != &wg_array_type && wg_value_to_index (factor, &times, NULL))
        return concatenate (sequence, times, NULL, error);
    }
  if (a == NULL || b == NULL || (left.type == &wg_list_type) != (right.type == &wg_list_type))
    return WG_DECLINED;
  if (op >= WG_BINARY_EQ)
    return compare (op, a, b, error);
  return op == WG_BINARY_ADD ? concatenate (left, 1, b, error) : WG_DECLINED;
}

int64_t
wg_sequence_length (WgValue self, GError **error)
{
  return ((WgSequence *) self.pointer)->length;
}

gboolean
wg_index_resolve (WgValue owner, WgValue key, int64_t length, int64_t *position, GError **error)
{
  if (!wg_value_to_index (key, position, NULL))
    return wg_raise_false (error, WG_RAISE_TYPE,
                           _ ("%s indices must be integers or slices, not %s"),
                           wg_value_type_name (owner), wg_value_type_name (key));
  if (*position < -length || *position >= length)
    return wg_raise_false (error, WG_RAISE_INDEX, _ ("%s index out of range"),
                           wg_value_type_name (owner));
  if (*position < 0)
    *position += length;
  return TRUE;
}

WgValue
wg_sequence_get_item (WgValue value, WgValue key, GError **error)
{
  const WgSequence *self = value.pointer;
  WgSpan span;

  if (key.type != &wg_slice_type)
    return wg_index_resolve (value, key, self->length, &span.start, error)
               ? wg_value_ref (self->items[span.start])
               : WG_NO_VALUE;
  if (!wg_slice_resolve (key, self->length, &span, error))
    return WG_NO_VALUE;

  WgValue result = wg_sequence_new (derived_type (value), span.count, error);
  for (int64_t i = 0; result.type && i < span.count; i++)
    ((WgSequence *) result.pointer)->items[i] =
        wg_value_ref (self->items[span.start + i * span.step]);
  return result;
}

gboolean
wg_sequence_hash (WgValue value, guint *hash, GError **error)
{
  const WgSequence *self = value.pointer;

  if (value.type == &wg_list_type)
    return wg_value_refuse_hash (value, hash, error);
  if (!wg_runtime_check_stack (error) || !wg_runtime_check_cancel (error))
    return FALSE;
  *hash = 1;
  for (int64_t i = 0; i < self->length; i++)
    {
      guint item;

      if (!wg_value_hash (self->items[i], &item, error))
        return FALSE;
      *hash = *hash * 1000003 + item;
    }
  return TRUE;
}

void
wg_sequence_visit (void *object, WgVisit visit, void *user_data)
{
  const WgSequence *self = object;

  for (int64_t i = 0; i < self->length; i++)
    visit (self->items[i], user_data);
}

void
wg_sequence_finalize (void *object)
{
  g_free (((WgSequence *) object)->items);
}
