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

/* The result is wider than the arguments, since the distance between two of them may be. */
static __int128
count_steps (int64_t start, int64_t stop, int64_t step)
{
  __int128 distance = (__int128) stop - start;

  if (step > 0 && distance > 0)
    return (distance - 1) / step + 1;
  if (step < 0 && distance < 0)
    return (distance + 1) / step + 1;
  return 0;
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
  if (index < 0)
    index += length;

  /* Going backward, a slice starts at the last item at most, and may stop before the first. */
  if (backward)
    *position = CLAMP (index, -1, length - 1);
  else
    *position = CLAMP (index, 0, length);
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

enum
{
  BOUND_START,
  BOUND_STOP,
  BOUND_STEP,
};

/* A bound of a slice or a range. */
static WgValue
get_bound (WgValue self, int bound, GError **error)
{
  if (self.type == &wg_range_type)
    {
      const WgRangeObject *range = self.pointer;
      const int64_t numbers[] = { [BOUND_START] = range->span.start,
                                  [BOUND_STOP] = range->stop,
                                  [BOUND_STEP] = range->span.step };

      return wg_value_int (numbers[bound]);
    }

  const WgSliceObject *slice = self.pointer;
  const WgValue values[] = {
    [BOUND_START] = slice->start, [BOUND_STOP] = slice->stop, [BOUND_STEP] = slice->step
  };
  return wg_value_ref (values[bound]);
}

static const WgNativeProperty bounds[] = {
  { "start", get_bound, BOUND_START },
  { "stop", get_bound, BOUND_STOP },
  { "step", get_bound, BOUND_STEP },
  { NULL },
};

/* The bounds as a tuple. A range leaves out a step of 1, as it does when it prints. */
static WgValue
get_bounds (WgValue self)
{
  WgValue start = get_bound (self, BOUND_START, NULL);
  WgValue stop = get_bound (self, BOUND_STOP, NULL);
  WgValue step = get_bound (self, BOUND_STEP, NULL);

  if (self.type == &wg_range_type && step.integer == 1)
    return wg_tuple_of (start, stop);
  return wg_tuple_of (start, stop, step);
}

static gboolean
bounds_repr (WgValue self, GString *out, GError **error)
{
  g_auto (WgValue) all = get_bounds (self);

  g_string_append (out, self.type->name);
  return wg_value_repr (all, out, error);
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
  .name = "slice",
  WG_OBJECT_SLOTS,
  .properties = bounds,
  .construct = { .name = "slice", .run = slice_construct },
  .binary = slice_binary,
  .repr = bounds_repr,
  .hash = wg_value_refuse_hash,
  .visit = slice_visit,
};

/* The arguments are wide, since slicing a range multiplies its step. */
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
  gboolean ok;

  if (call->n_args < 2)
    ok = wg_call_parse (call, error, "i", &stop);
  else
    ok = wg_call_parse (call, error, "i i | i", &start, &stop, &step);
  if (!ok)
    return WG_NO_VALUE;
  if (step == 0)
    return wg_raise (error, WG_RAISE_VALUE, _ ("range() step cannot be zero"));
  return range_new (start, stop, step, error);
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
  WgIterator *self = iterator.pointer;
  int64_t number = self->position;

  if (self->count == 0)
    return WG_DECLINED;
  self->count--;

  /* A step past the last number could overflow. */
  if (self->count > 0)
    self->position += self->step;
  return wg_value_int (number);
}

static WgValue
range_iterate (WgValue self, GError **error)
{
  static const WgType type = { .name = "range_iterator", WG_ITERATOR_SLOTS, .next = next_number };
  WgSpan span = ((WgRangeObject *) self.pointer)->span;
  WgIterator state = {
    .source = WG_NONE, .position = span.start, .step = span.step, .count = span.count
  };

  return wg_iterator_new (&type, state);
}

const WgType wg_range_type = {
  .name = "range",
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
