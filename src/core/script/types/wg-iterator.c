/* Iteration, and the lazy built-ins: enumerate, zip, map, filter and reversed. */
#include "script/types/wg-types.h"

void
wg_iterator_visit (void *object, WgVisit visit, void *user_data)
{
  visit (((WgIterator *) object)->source, user_data);
  visit (((WgIterator *) object)->function, user_data);
}

WgValue
wg_iterator_new (const WgType *type, WgIterator state)
{
  if (state.source.type == NULL)
    return WG_NO_VALUE;

  WgIterator *self = wg_object_new (type, sizeof *self);
  state.object = self->object;
  *self = state;
  wg_value_ref (self->function);
  return wg_value_object (self);
}

/* Asks for the length each time, since a list may change during its loop. */
static WgValue
next_by_index (WgValue iterator, GError **error)
{
  WgIterator *self = iterator.pointer;
  int64_t index = self->position;

  if (index < 0)
    return WG_DECLINED;

  int64_t length = wg_value_length (self->source, error);
  if (length < 0)
    return WG_NO_VALUE;
  if (index >= length)
    {
      self->position = -1; /* it stays at its end, even if the list grows */
      return WG_DECLINED;
    }
  self->position += self->step;
  return wg_value_get_item (self->source, wg_value_int (index), error);
}

WgValue
wg_value_iterate (WgValue value, GError **error)
{
  static const WgType type = { .name = "iterator", WG_ITERATOR_SLOTS, .next = next_by_index };

  if (value.type->iterate)
    return value.type->iterate (value, error);
  if (value.type->next)
    return wg_value_ref (value);
  if (value.type->length == NULL || value.type->get_item == NULL)
    return wg_raise (error, WG_RAISE_TYPE, _ ("'%s' object is not iterable"),
                     wg_value_type_name (value));
  return wg_iterator_new (&type, (WgIterator){ .source = wg_value_ref (value), .step = 1 });
}

WgValue
wg_value_next (WgValue iterator, GError **error)
{
  return wg_runtime_check_cancel (error) ? iterator.type->next (iterator, error) : WG_NO_VALUE;
}

WgValue
wg_iterable_contains (WgValue iterable, WgValue item, GError **error)
{
  g_auto (WgValue) iterator = wg_value_iterate (iterable, error);
  int found = iterator.type ? 0 : -1;

  while (found == 0)
    {
      g_auto (WgValue) candidate = wg_value_next (iterator, error);

      if (candidate.type == &wg_declined_type)
        break;
      found = candidate.type ? wg_value_matches (candidate, item, error) : -1;
    }
  return found < 0 ? WG_NO_VALUE : wg_value_bool (found);
}

/* The next item of an iterator inside another. A script can nest any number of them, so the stack
 * is checked. */
static WgValue
pull (WgValue inner, GError **error)
{
  return wg_runtime_check_stack (error) ? wg_value_next (inner, error) : WG_NO_VALUE;
}

static gboolean
is_item (WgValue value)
{
  return value.type && value.type != &wg_declined_type;
}

static WgValue
enumerate_next (WgValue iterator, GError **error)
{
  WgIterator *self = iterator.pointer;
  WgValue item = pull (self->source, error);

  if (!is_item (item))
    return item;

  WgValue position = wg_number_binary (WG_BINARY_ADD, wg_value_int (self->position),
                                       wg_value_int (self->count), error);
  self->count++;
  return wg_tuple_of (position, item);
}

static WgValue
enumerate_construct (const WgCall *call, GError **error)
{
  WgValue iterable;
  int64_t start = 0;

  if (!wg_call_parse (call, error, "v:iterable | i:start", &iterable, &start))
    return WG_NO_VALUE;

  WgIterator state = { .source = wg_value_iterate (iterable, error), .position = start };
  return wg_iterator_new (&wg_enumerate_type, state);
}

static WgValue
iterate_all (WgRest iterables, GError **error)
{
  g_auto (WgValue) iterators = wg_sequence_take (&wg_tuple_type, NULL, 0);

  for (int i = 0; i < iterables.count; i++)
    if (!wg_list_append (iterators, wg_value_iterate (iterables.values[i], error), error))
      return WG_NO_VALUE;
  return wg_value_steal (&iterators);
}

/* A strict zip() asks every source even after one has ended, to see that they all have. */
static WgValue
zip_next (WgValue iterator, GError **error)
{
  WgIterator *self = iterator.pointer;
  const WgSequence *sources = self->source.pointer;
  g_auto (WgValue) row = wg_sequence_take (&wg_tuple_type, NULL, 0);

  for (int64_t i = 0; i < sources->length; i++)
    {
      WgValue item = pull (sources->items[i], error);

      if (item.type == &wg_declined_type && !self->is_strict)
        return item;
      if (item.type != &wg_declined_type && !wg_list_append (row, item, error))
        return WG_NO_VALUE;
    }
  if (wg_sequence_length (row, NULL) == 0)
    return WG_DECLINED;
  if (wg_sequence_length (row, NULL) < sources->length)
    return wg_raise (error, WG_RAISE_VALUE, _ ("zip() arguments differ in length"));
  return wg_value_steal (&row);
}

static WgValue
zip_construct (const WgCall *call, GError **error)
{
  gboolean strict = FALSE;
  WgRest iterables;

  if (!wg_call_parse (call, error, "R * b:strict", &iterables, &strict))
    return WG_NO_VALUE;
  WgIterator state = { .source = iterate_all (iterables, error), .is_strict = strict };
  return wg_iterator_new (&wg_zip_type, state);
}

static WgValue
map_next (WgValue iterator, GError **error)
{
  const WgIterator *self = iterator.pointer;
  g_auto (WgValue) row = zip_next (iterator, error);

  if (!is_item (row))
    return row;

  const WgSequence *args = row.pointer;
  return wg_value_call_with (self->function, args->items, args->length, error);
}

static WgValue
map_construct (const WgCall *call, GError **error)
{
  WgValue function;
  WgValue first;
  WgRest others;

  if (!wg_call_parse (call, error, "v v R", &function, &first, &others))
    return WG_NO_VALUE;
  /* The first iterable is parsed apart only because it is required. */
  WgRest iterables = { .count = others.count + 1, .values = others.values - 1 };
  WgIterator state = { .source = iterate_all (iterables, error), .function = function };
  return wg_iterator_new (&wg_map_type, state);
}

static WgValue
filter_next (WgValue iterator, GError **error)
{
  WgIterator *self = iterator.pointer;

  for (;;)
    {
      g_auto (WgValue) item = pull (self->source, error);
      gboolean wanted;

      if (!is_item (item))
        return item;

      g_auto (WgValue) verdict = wg_value_is_none (self->function)
                                     ? wg_value_ref (item)
                                     : wg_value_call_with (self->function, &item, 1, error);
      if (verdict.type == NULL || !wg_value_to_bool (verdict, &wanted, error))
        return WG_NO_VALUE;
      if (wanted)
        return wg_value_steal (&item);
    }
}

static WgValue
filter_construct (const WgCall *call, GError **error)
{
  WgValue function;
  WgValue iterable;

  if (!wg_call_parse (call, error, "v v", &function, &iterable))
    return WG_NO_VALUE;
  WgIterator state = { .source = wg_value_iterate (iterable, error), .function = function };
  return wg_iterator_new (&wg_filter_type, state);
}

static WgValue
reversed_construct (const WgCall *call, GError **error)
{
  WgValue value;

  if (!wg_call_parse (call, error, "v", &value))
    return WG_NO_VALUE;

  /* PyTorch gives a flipped tensor, not an iterator. */
  if (value.type == &wg_tensor_type)
    return wg_value_call_method (value, "flip", &wg_value_int (0), 1, error);

  int64_t length = wg_value_length (value, error);
  if (length < 0)
    return WG_NO_VALUE;

  WgIterator state = { .position = length - 1, .step = -1 };
  if (value.type->get_item && value.type != &wg_dict_type)
    state.source = wg_value_ref (value);
  else
    state.source = wg_sequence_collect (&wg_list_type, value, error);
  return wg_iterator_new (&wg_reversed_type, state);
}

const WgType wg_enumerate_type = { .name = "enumerate",
                                   WG_ITERATOR_SLOTS,
                                   .construct = { .name = "enumerate", .run = enumerate_construct },
                                   .next = enumerate_next };
const WgType wg_zip_type = { .name = "zip",
                             WG_ITERATOR_SLOTS,
                             .construct = { .name = "zip", .run = zip_construct },
                             .next = zip_next };
const WgType wg_map_type = { .name = "map",
                             WG_ITERATOR_SLOTS,
                             .construct = { .name = "map", .run = map_construct },
                             .next = map_next };
const WgType wg_filter_type = { .name = "filter",
                                WG_ITERATOR_SLOTS,
                                .construct = { .name = "filter", .run = filter_construct },
                                .next = filter_next };
const WgType wg_reversed_type = { .name = "reversed",
                                  WG_ITERATOR_SLOTS,
                                  .construct = { .name = "reversed", .run = reversed_construct },
                                  .next = next_by_index };
