/* Iteration, and the lazy built-ins: enumerate, zip, map, filter and reversed. */
#include "script/types/wg-types.h"

void
wg_iterator_visit (void *object, WgVisit visit, void *user_data)
{
  visit (((WgIterator *) object)->source, user_data);
  visit (((WgIterator *) object)->extra, user_data);
}

WgValue
wg_iterator_new (const WgType *type, WgValue source, WgValue extra, WgSpan span)
{
  if (source.type == NULL)
    return WG_NO_VALUE;

  WgIterator *self = wg_object_new (type, sizeof *self);
  self->source = source;
  self->extra = wg_value_ref (extra);
  self->span = span;
  return wg_value_object (self);
}

/* Asks for the length each time, since a list may change during its loop. */
static WgValue
next_by_index (WgValue iterator, GError **error)
{
  WgIterator *self = iterator.pointer;
  int64_t index = self->span.start;
  int64_t length = index < 0 ? 0 : wg_value_length (self->source, error);

  if (length < 0)
    return WG_NO_VALUE;
  if (index < 0 || index >= length)
    {
      self->span.start = -1;
      return WG_DECLINED;
    }
  self->span.start += self->span.step;
  return wg_value_get_item (self->source, wg_value_int (index), error);
}

WgValue
wg_value_iterate (WgValue value, GError **error)
{
  static const WgType type = { "iterator", WG_ITERATOR_SLOTS, .next = next_by_index };

  if (value.type->iterate)
    return value.type->iterate (value, error);
  if (value.type->next)
    return wg_value_ref (value);
  if (value.type->length == NULL || value.type->get_item == NULL)
    return wg_raise (error, WG_RAISE_TYPE, _ ("'%s' object is not iterable"),
                     wg_value_type_name (value));
  return wg_iterator_new (&type, wg_value_ref (value), WG_NONE, (WgSpan){ .start = 0, .step = 1 });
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

/* For an iterator inside another, since a script can stack any number of them. */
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

  WgValue position = wg_number_binary (WG_BINARY_ADD, wg_value_int (self->span.start),
                                       wg_value_int (self->span.count), error);
  self->span.count++;
  return wg_tuple_of (position, item);
}

static WgValue
enumerate_construct (const WgCall *call, GError **error)
{
  WgValue iterable;
  WgSpan span = { 0 };

  if (!wg_call_parse (call, error, "v:iterable | i:start", &iterable, &span.start))
    return WG_NO_VALUE;
  return wg_iterator_new (&wg_enumerate_type, wg_value_iterate (iterable, error), WG_NONE, span);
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

/* The step is 1 for strict=True, which asks every source even after one has ended. */
static WgValue
zip_next (WgValue iterator, GError **error)
{
  WgIterator *self = iterator.pointer;
  const WgSequence *sources = self->source.pointer;
  g_auto (WgValue) row = wg_sequence_take (&wg_tuple_type, NULL, 0);

  for (int64_t i = 0; i < sources->length; i++)
    {
      WgValue item = pull (sources->items[i], error);

      if (item.type == &wg_declined_type && !self->span.step)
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
  return wg_iterator_new (&wg_zip_type, iterate_all (iterables, error), WG_NONE,
                          (WgSpan){ .step = strict });
}

static WgValue
map_next (WgValue iterator, GError **error)
{
  g_auto (WgValue) row = zip_next (iterator, error);
  const WgSequence *args = row.pointer;

  return is_item (row) ? wg_value_call_with (((WgIterator *) iterator.pointer)->extra, args->items,
                                             args->length, error)
                       : row;
}

static WgValue
map_construct (const WgCall *call, GError **error)
{
  WgValue function;
  WgValue first;
  WgRest others;

  if (!wg_call_parse (call, error, "v v R", &function, &first, &others))
    return WG_NO_VALUE;
  return wg_iterator_new (
      &wg_map_type,
      iterate_all ((WgRest){ .count = others.count + 1, .values = call->args + 1 }, error),
      function, (WgSpan){ 0 });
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

      g_auto (WgValue) verdict = wg_value_is_none (self->extra)
                                     ? wg_value_ref (item)
                                     : wg_value_call_with (self->extra, &item, 1, error);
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
  return wg_iterator_new (&wg_filter_type, wg_value_iterate (iterable, error), function,
                          (WgSpan){ 0 });
}

static WgValue
reversed_construct (const WgCall *call, GError **error)
{
  WgValue value;

  if (!wg_call_parse (call, error, "v", &value))
    return WG_NO_VALUE;
  if (value.type == &wg_tensor_type)
    {
      /* PyTorch gives a flipped tensor, not an iterator. */
      g_auto (WgValue) flip = wg_value_get_attribute (value, "flip", error);

      return flip.type ? wg_value_call_with (flip, &wg_value_int (0), 1, error) : WG_NO_VALUE;
    }

  int64_t length = wg_value_length (value, error);
  if (length < 0)
    return WG_NO_VALUE;

  gboolean indexed = value.type->get_item && value.type != &wg_dict_type;
  return wg_iterator_new (&wg_reversed_type,
                          indexed ? wg_value_ref (value)
                                  : wg_sequence_collect (&wg_list_type, value, error),
                          WG_NONE, (WgSpan){ .start = length - 1, .step = -1 });
}

const WgType wg_enumerate_type = { "enumerate", WG_ITERATOR_SLOTS,
                                   .construct = { .name = "enumerate", .run = enumerate_construct },
                                   .next = enumerate_next };
const WgType wg_zip_type = { "zip", WG_ITERATOR_SLOTS,
                             .construct = { .name = "zip", .run = zip_construct },
                             .next = zip_next };
const WgType wg_map_type = { "map", WG_ITERATOR_SLOTS,
                             .construct = { .name = "map", .run = map_construct },
                             .next = map_next };
const WgType wg_filter_type = { "filter", WG_ITERATOR_SLOTS,
                                .construct = { .name = "filter", .run = filter_construct },
                                .next = filter_next };
const WgType wg_reversed_type = { "reversed", WG_ITERATOR_SLOTS,
                                  .construct = { .name = "reversed", .run = reversed_construct },
                                  .next = next_by_index };
