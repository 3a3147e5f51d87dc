/* The types slice and range. */
#include "script/types/wg-types.h"

WgValue
wg_slice_new (WgValue start, WgValue stop, WgValue step)
{
  WgSliceObject *self = wg_object_new (&wg_slice_type, sizeof *self);

  self->start = wg_value_ref (start);
  self->stop = wg_value_ref (stop);
  self->step = wg_value_ref (step);
  return wg_value_object (self);
}

/* Wider than its arguments, since the distance between two of them may be. */
static __int128
count_steps (int64_t start, int64_t stop, int64_t step)
{
  __int128 distance = (__int128) stop - start;

  return distance == 0 || (distance > 0) != (step > 0)
             ? 0
             : (distance - (step > 0 ? 1 : -1)) / step + 1;
}

/* Leaves *@position alone for None. */
static gboolean
resolve_bound (WgValue bound, int64_t length, gboolean backward, int64_t *position, GError **error)
{
  int64_t index;

  if (wg_value_is_none (bound))
    return TRUE;
  if (!wg_value_to_index (bound, &index, error))
    return FALSE;
  index += index < 0 ? length : 0;
  *position = CLAMP (index, -backward, length - backward);
  return TRUE;
}

static gboolean
resolve_slice (const WgSliceObject *self, int64_t length, WgSpan *span, int64_t *stop,
               GError **error)
{
  span->step = 1;
  if (!wg_value_is_none (self->step) && !wg_value_to_index (self->step, &span->step, error))
    return FALSE;
  if (span->step == 0)
    return wg_raise_false (error, WG_RAISE_VALUE, _ ("slice step cannot be zero"));

  gboolean backward = span->step < 0;
  span->start = backward ? length - 1 : 0;
  *stop = backward ? -1 : length;
  if (!resolve_bound (self->start, length, backward, &span->start, error)
      || !resolve_bound (self->stop, length, backward, stop, error))
    return FALSE;
  span->count = count_steps (span->start, *stop, span->step);
  return TRUE;
}

gboolean
wg_slice_resolve (WgValue slice, int64_t length, WgSpan *span, GError **error)
{
  int64_t stop;

  return resolve_slice (slice.pointer, length, span, &stop, error);
}

static WgValue
slice_construct (const WgCall *call, GError **error)
{
  WgValue first;
  WgValue second = WG_NO_VALUE;
  WgValue step = WG_NONE;

  if (!wg_call_parse (call, error, "v | v v", &first, &second, &step))
    return WG_NO_VALUE;
  return second.type ? wg_slice_new (first, second, step) : wg_slice_new (WG_NONE, first, step);
}

/* The start, the stop or the step, of a slice or a range. */
static WgValue
get_bound (WgValue self, int which, GError **error)
{
  const WgSliceObject *slice = self.pointer;
  const WgRangeObject *range = self.pointer;

  if (self.type == &wg_range_type)
    return wg_value_int (which == 0   ? range->span.start
                         : which == 1 ? range->stop
                                      : range->span.step);
  return wg_value_ref (which == 0 ? slice->start : which == 1 ? slice->stop : slice->step);
}

static const WgNativeProperty bounds[] = {
  { "start", get_bound, 0 }, { "stop", get_bound, 1 }, { "step", get_bound, 2 }, { NULL }
};

static WgValue
get_bounds (WgValue self)
{
  WgValue all[] = { get_bound (self, 0, NULL), get_bound (self, 1, NULL),
                    get_bound (self, 2, NULL) };

  return wg_sequence_take (&wg_tuple_type, all,
                           self.type == &wg_range_type && all[2].integer == 1 ? 2 : 3);
}

static gboolean
bounds_repr (WgValue self, GString *out, GError **error)
{
  g_auto (WgValue) all = get_bounds (self);

  return wg_value_repr (all, g_string_append (out, self.type->name), error);
}

static WgValue
slice_binary (WgBinary op, WgValue left, WgValue right, GError **error)
{
  if (left.type != right.type || op < WG_BINARY_EQ)
    return WG_DECLINED;

  g_auto (WgValue) a = get_bounds (left);
  g_auto (WgValue) b = get_bounds (right);
  return wg_value_binary (op, a, b, error);
}

static void
slice_visit (void *object, WgVisit visit, void *user_data)
{
  const WgSliceObject *self = object;

  visit (self->start, user_data);
  visit (self->stop, user_data);
  visit (self->step, user_data);
}

const WgType wg_slice_type = {
  "slice",
  WG_OBJECT_SLOTS,
  .properties = bounds,
  .construct = { .name = "slice", .run = slice_construct },
  .binary = slice_binary,
  .repr = bounds_repr,
  .hash = wg_value_refuse_hash,
  .visit = slice_visit,
};

static WgValue
range_new (__int128 start, __int128 stop, __int128 step, GError **error)
{
  if (start != (int64_t) start || stop != (int64_t) stop || step != (int64_t) step
      || count_steps (start, stop, step) > INT64_MAX)
    return wg_number_fail_overflow (error);

  WgRangeObject *self = wg_object_new (&wg_range_type, sizeof *self);
  self->span = (WgSpan){ .start = start, .step = step, .count = count_steps (start, stop, step) };
  self->stop = stop;
  return wg_value_object (self);
}

static WgValue
range_construct (const WgCall *call, GError **error)
{
  int64_t start = 0;
  int64_t stop;
  int64_t step = 1;

  if (!(call->n_args < 2 ? wg_call_parse (call, error, "i", &stop)
                         : wg_call_parse (call, error, "i i | i", &start, &stop, &step)))
    return WG_NO_VALUE;
  return step == 0 ? wg_raise (error, WG_RAISE_VALUE, _ ("range() step cannot be zero"))
                   : range_new (start, stop, step, error);
}

static int64_t
range_length (WgValue self, GError **error)
{
  return ((WgRangeObject *) self.pointer)->span.count;
}

static WgValue
range_get_item (WgValue value, WgValue key, GError **error)
{
  const WgSpan *self = &((WgRangeObject *) value.pointer)->span;
  __int128 step = self->step;
  WgSpan part;
  int64_t stop;

  if (key.type != &wg_slice_type)
    return wg_index_resolve (value, key, self->count, &part.start, error)
               ? wg_value_int (self->start + part.start * step)
               : WG_NO_VALUE;
  if (!resolve_slice (key.pointer, self->count, &part, &stop, error))
    return WG_NO_VALUE;
  return range_new (self->start + part.start * step, self->start + stop * step, part.step * step,
                    error);
}

static WgValue
range_contains (WgValue value, WgValue item, GError **error)
{
  const WgSpan *self = &((WgRangeObject *) value.pointer)->span;

  if (!wg_value_is_integer (item))
    return wg_iterable_contains (value, item, error);

  __int128 distance = (__int128) item.integer - self->start;
  return wg_value_bool (distance % self->step == 0 && distance / self->step >= 0
                        && distance / self->step < self->count);
}

static WgValue
range_binary (WgBinary op, WgValue left, WgValue right, GError **error)
{
  if (left.type != right.type || (op != WG_BINARY_EQ && op != WG_BINARY_NE))
    return WG_DECLINED;

  const WgSpan *a = &((WgRangeObject *) left.pointer)->span;
  const WgSpan *b = &((WgRangeObject *) right.pointer)->span;
  gboolean equal = a->count == b->count && (a->count < 1 || a->start == b->start)
                   && (a->count < 2 || a->step == b->step);
  return wg_order_answer (op, !equal);
}

static gboolean
range_hash (WgValue self, guint *hash, GError **error)
{
  *hash = range_length (self, error);
  return TRUE;
}

static WgValue
next_number (WgValue iterator, GError **error)
{
  WgSpan *span = &((WgIterator *) iterator.pointer)->span;
  int64_t number = span->start;

  if (span->count == 0)
    return WG_DECLINED;
  span->start += --span->count ? span->step : 0;
  return wg_value_int (number);
}

static WgValue
range_iterate (WgValue self, GError **error)
{
  static const WgType type = { "range_iterator", WG_ITERATOR_SLOTS, .next = next_number };

  return wg_iterator_new (&type, WG_NONE, WG_NONE, ((WgRangeObject *) self.pointer)->span);
}

const WgType wg_range_type = {
  "range",
  WG_OBJECT_SLOTS,
  .properties = bounds,
  .construct = { .name = "range", .run = range_construct },
  .binary = range_binary,
  .length = range_length,
  .get_item = range_get_item,
  .contains = range_contains,
  .iterate = range_iterate,
  .repr = bounds_repr,
  .hash = range_hash,
};
