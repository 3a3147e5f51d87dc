/* The type list. */
#include "script/types/wg-types.h"

/* Replaces @count items at @start with those of @with, which may be NULL but not @self. */
static gboolean
splice (WgSequence *self, int64_t start, int64_t count, const WgSequence *with, GError **error)
{
  int64_t added = with ? with->length : 0;
  int64_t following = self->length - start - count;

  if (!wg_sequence_reserve (self, self->length - count + added, error))
    return FALSE;
  for (int64_t i = 0; i < count; i++)
    wg_value_unref (self->items[start + i]);
  if (following > 0)
    memmove (self->items + start + added, self->items + start + count,
             following * sizeof (WgValue));
  for (int64_t i = 0; i < added; i++)
    self->items[start + i] = wg_value_ref (with->items[i]);
  self->length += added - count;
  return TRUE;
}

static void
delete_span (WgSequence *self, WgSpan span)
{
  int64_t kept = 0;

  for (int64_t i = 0; i < span.count; i++)
    wg_value_clear (&self->items[span.start + i * span.step]);
  for (int64_t i = 0; i < self->length; i++)
    if (self->items[i].type)
      self->items[kept++] = self->items[i];
  self->length = kept;
}

/* Deletes the slice if @iterable is WG_NO_VALUE. */
static gboolean
set_slice (WgSequence *self, WgValue slice, WgValue iterable, GError **error)
{
  g_auto (WgValue) copy =
      iterable.type ? wg_sequence_collect (&wg_list_type, iterable, error) : WG_NONE;
  const WgSequence *with = copy.pointer;
  WgSpan span;

  if (copy.type == NULL || !wg_slice_resolve (slice, self->length, &span, error))
    return FALSE;
  if (span.step == 1)
    return splice (self, span.start, span.count, with, error);
  if (with == NULL)
    delete_span (self, span);
  else if (with->length != span.count)
    return wg_raise_false (error, WG_RAISE_VALUE,
                           _ ("a slice with a step needs as many items as it has"));
  else
    for (int64_t i = 0; i < span.count; i++)
      wg_value_store (&self->items[span.start + i * span.step], wg_value_ref (with->items[i]));
  return TRUE;
}

static gboolean
list_set_item (WgValue list, WgValue key, WgValue value, GError **error)
{
  WgSequence *self = list.pointer;
  int64_t position;

  if (key.type == &wg_slice_type)
    return set_slice (self, key, value, error);
  if (!wg_index_resolve (list, key, self->length, &position, error))
    return FALSE;
  if (value.type == NULL)
    return splice (self, position, 1, NULL, error);
  wg_value_store (&self->items[position], wg_value_ref (value));
  return TRUE;
}

static WgValue
list_in_place (WgBinary op, WgValue list, WgValue right, GError **error)
{
  /* In Python, list += array leaves the sum to the array. */
  if (op == WG_BINARY_ADD && right.type != &wg_array_type)
    return wg_list_extend (list, right, error) ? wg_value_ref (list) : WG_NO_VALUE;
  if (op != WG_BINARY_MUL || !wg_value_is_integer (right))
    return WG_DECLINED;

  g_auto (WgValue) repeated = wg_sequence_binary (op, list, right, error);
  gboolean ok =
      repeated.type
      && splice (list.pointer, 0, wg_sequence_length (list, NULL), repeated.pointer, error);
  return ok ? wg_value_ref (list) : WG_NO_VALUE;
}

static WgValue
list_append (const WgCall *call, GError **error)
{
  WgValue list;
  WgValue item;

  return wg_value_done (wg_call_parse (call, error, "v v", &list, &item)
                        && wg_list_append (list, wg_value_ref (item), error));
}

static WgValue
list_extend (const WgCall *call, GError **error)
{
  WgValue list;
  WgValue iterable;

  return wg_value_done (wg_call_parse (call, error, "v v", &list, &iterable)
                        && wg_list_extend (list, iterable, error));
}

static WgValue
list_insert (const WgCall *call, GError **error)
{
  WgValue list;
  WgValue item;
  int64_t index;

  if (!wg_call_parse (call, error, "v i v", &list, &index, &item))
    return WG_NO_VALUE;

  index = wg_index_clamp (index, wg_sequence_length (list, NULL));
  return wg_value_done (
      splice (list.pointer, index, 0, &(WgSequence){ .length = 1, .items = &item }, error));
}

static WgValue
list_pop (const WgCall *call, GError **error)
{
  WgValue list;
  int64_t index = -1;

  if (!wg_call_parse (call, error, "v | i", &list, &index))
    return WG_NO_VALUE;

  WgValue item = wg_sequence_get_item (list, wg_value_int (index), error);
  if (item.type)
    list_set_item (list, wg_value_int (index), WG_NO_VALUE, error);
  return item;
}

static WgValue
list_remove (const WgCall *call, GError **error)
{
  WgValue list;
  WgValue item;
  if (!wg_call_parse (call, error, "v v", &list, &item))
    return WG_NO_VALUE;

  WgValue index = wg_sequence_index (call, error);

  return wg_value_done (index.type && splice (list.pointer, index.integer, 1, NULL, error));
}

static WgValue
list_clear (const WgCall *call, GError **error)
{
  WgValue list;

  return wg_value_done (wg_call_parse (call, error, "v", &list)
                        && splice (list.pointer, 0, wg_sequence_length (list, NULL), NULL, error));
}

static WgValue
list_copy (const WgCall *call, GError **error)
{
  WgValue list;

  if (!wg_call_parse (call, error, "v", &list))
    return WG_NO_VALUE;
  return wg_sequence_collect (&wg_list_type, list, error);
}

void
wg_list_reverse (WgValue list)
{
  WgSequence *self = list.pointer;

  for (int64_t low = 0; low < self->length / 2; low++)
    {
      int64_t high = self->length - 1 - low;
      WgValue item = self->items[low];

      self->items[low] = self->items[high];
      self->items[high] = item;
    }
}

static WgValue
list_reverse (const WgCall *call, GError **error)
{
  WgValue list;

  if (!wg_call_parse (call, error, "v", &list))
    return WG_NO_VALUE;
  wg_list_reverse (list);
  return WG_NONE;
}

typedef struct
{
  WgValue key;
  WgValue item;
} Keyed;

typedef struct
{
  gboolean reverse;
  GError *error;
} Sorting;

/* GLib's merge sort asks only whether @b must come before @a. */
static int
order (const void *a, const void *b, void *user_data)
{
  Sorting *sorting = user_data;
  const Keyed *first = sorting->reverse ? a : b;
  const Keyed *second = sorting->reverse ? b : a;
  gboolean less = FALSE;

  if (sorting->error == NULL && wg_runtime_check_cancel (&sorting->error))
    wg_value_compare (WG_BINARY_LT, first->key, second->key, &less, &sorting->error);
  return less;
}

static void
keyed_clear (void *keyed)
{
  wg_value_unref (((Keyed *) keyed)->key);
}

gboolean
wg_list_sort (WgValue list, WgValue key, gboolean reverse, GError **error)
{
  /* A copy, since @key may change the list. */
  g_auto (WgValue) copy = wg_sequence_collect (&wg_list_type, list, error);
  WgSequence *items = copy.pointer;
  Sorting sorting = { .reverse = reverse };

  /* The room is for the keyed items, for the merge sort's copy of them, and for the result. */
  if (copy.type == NULL || !wg_heap_check_room (items->length, 3 * sizeof (Keyed), error))
    return FALSE;

  g_autoptr (GArray) keyed = g_array_sized_new (FALSE, FALSE, sizeof (Keyed), items->length);
  g_array_set_clear_func (keyed, keyed_clear);
  for (int64_t i = 0; i < items->length && !sorting.error; i++)
    {
      WgValue item = items->items[i];
      Keyed entry = { .key = wg_value_is_none (key)
                                 ? wg_value_ref (item)
                                 : wg_value_call_with (key, &item, 1, &sorting.error),
                      .item = item };

      g_array_append_val (keyed, entry);
    }
  g_array_sort_with_data (keyed, order, &sorting);
  if (sorting.error)
    {
      g_propagate_error (error, sorting.error);
      return FALSE;
    }
  for (int64_t i = 0; i < items->length; i++)
    items->items[i] = g_array_index (keyed, Keyed, i).item;
  return splice (list.pointer, 0, wg_sequence_length (list, NULL), items, error);
}

static WgValue
list_sort (const WgCall *call, GError **error)
{
  WgValue list;
  WgValue key = WG_NONE;
  gboolean reverse = FALSE;

  return wg_value_done (wg_call_parse (call, error, "v * v:key b:reverse", &list, &key, &reverse)
                        && wg_list_sort (list, key, reverse, error));
}

static WgValue
list_construct (const WgCall *call, GError **error)
{
  return wg_sequence_construct (&wg_list_type, call, error);
}

static const WgFunction list_methods[] = {
  { "append", list_append }, { "clear", list_clear },
  { "copy", list_copy },     { "extend", list_extend },
  { "insert", list_insert }, { "pop", list_pop },
  { "remove", list_remove }, { "reverse", list_reverse },
  { "sort", list_sort },     { NULL },
};

const WgType wg_list_type = {
  .name = "list",
  WG_SEQUENCE_SLOTS,
  .methods = (const WgFunction *const[]){ list_methods, wg_sequence_methods, NULL },
  .construct = { .name = "list", .run = list_construct },
  .in_place = list_in_place,
  .set_item = list_set_item,
  .repr = wg_sequence_repr,
};
