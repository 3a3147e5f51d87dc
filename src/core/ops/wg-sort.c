/* Sorting, on integer keys that order as the values do. */
#include "ops/wg-sort.h"

#include <math.h>

#include "base/wg-checked.h"
#include "cpu/wg-parallel.h"
#include "ops/wg-copy.h"
#include "ops/wg-create.h"
#include "ops/wg-gather.h"
#include "ops/wg-join.h"
#include "ops/wg-pointwise.h"
#include "ops/wg-reduce.h"
#include "ops/wg-sort-keys.h"
#include "ops/wg-view.h"

#define NAN_KEY G_MAXINT64
#define FLOAT32_INFINITY_BITS 0x7f800000

/* Fewer elements are not worth another thread. */
#define LEAST_SHARE 16384

/* Puts at least the first @wanted answers for one row in @out. It and @scratch have room for a row.
 */
typedef void (*RowFunc) (const int64_t *keys, int64_t length, int64_t wanted, int64_t *out,
                         int64_t *scratch);

/* A RowFunc's work on every row of a tensor. Each thread takes one share of the rows. */
typedef struct
{
  RowFunc func;
  gboolean reversed;
  int64_t first;
  int64_t count; /* the answers that are kept of each row */

  const WgTensor *values;
  int64_t n_rows;
  int64_t length;
  int64_t n_shares;
  int64_t *results;
  int64_t *work; /* three rows for each share */
} Rows;

static inline int64_t
key_of (double value)
{
  double size = fabs (value);
  int64_t bits;

  memcpy (&bits, &size, sizeof bits);
  if (isnan (value))
    return NAN_KEY;
  return value < 0 ? -bits : bits;
}

/* Without a branch, so that a loop of these vectorises. */
static inline int32_t
key_of_single (float value)
{
  int32_t bits;
  int32_t size;

  memcpy (&bits, &value, sizeof bits);
  size = bits & G_MAXINT32;

  int32_t key = bits < 0 ? -size : size;
  return size > FLOAT32_INFINITY_BITS ? G_MAXINT32 : key;
}

/* @x in a form that read_keys() takes. */
static WgTensor *
to_host_values (WgScope *s, WgTensor *x)
{
  if (s->error)
    return NULL;
  return wg_to_host (
      s, x, wg_dtype_is_float (x->dtype) ? MAX (x->dtype, WG_DTYPE_FLOAT32) : WG_DTYPE_INT64);
}

static void
read_keys (const WgTensor *values, int64_t first, int64_t count, gboolean reversed, int64_t *keys)
{
  const void *data = wg_tensor_get_data (values);
  int64_t flip = reversed ? -1 : 0;

  if (values->dtype == WG_DTYPE_FLOAT32)
    for (int64_t i = 0; i < count; i++)
      keys[i] = key_of_single (((const float *) data)[first + i]) ^ flip;
  else if (values->dtype == WG_DTYPE_FLOAT64)
    for (int64_t i = 0; i < count; i++)
      keys[i] = key_of (((const double *) data)[first + i]) ^ flip;
  else
    for (int64_t i = 0; i < count; i++)
      keys[i] = ((const int64_t *) data)[first + i] ^ flip;
}

/* A new, contiguous host tensor of keys. */
static WgTensor *
keys_of (WgScope *s, WgTensor *x)
{
  WgTensor *values = to_host_values (s, x);
  WgTensor *keys = values ? wg_empty (s, values->device, WG_DTYPE_INT64, x->shape, x->ndim) : NULL;

  if (keys)
    read_keys (values, 0, keys->numel, FALSE, keys->storage->data);
  return keys;
}

static void
run_share (int64_t share, int thread, void *user_data)
{
  const Rows *self = user_data;
  int64_t each = wg_div_up (self->n_rows, self->n_shares);
  int64_t length = self->length;
  int64_t *keys = self->work + 3 * share * length;
  int64_t *out = keys + length;

  for (int64_t row = share * each; row < MIN ((share + 1) * each, self->n_rows); row++)
    {
      read_keys (self->values, row * length, length, self->reversed, keys);
      self->func (keys, length, self->first + self->count, out, out + length);
      memcpy (self->results + row * self->count, out + self->first, self->count * sizeof *out);
    }
}

/* A negative count in @rows keeps every answer. */
static WgTensor *
for_each_row (WgScope *s, WgTensor *x, int64_t dim, Rows rows)
{
  WgTensor *result;
  WgTensor *work;
  WgLayout shape;

  rows.values = to_host_values (s, wg_movedim (s, x, dim, -1));
  if (rows.values == NULL)
    return NULL;
  wg_layout_copy (&shape, &rows.values->layout);
  rows.length = x->ndim > 0 ? shape.shape[x->ndim - 1] : 1;
  rows.count = rows.count < 0 || x->ndim == 0 ? rows.length : MIN (rows.count, rows.length);
  shape.shape[MAX (x->ndim - 1, 0)] = rows.count;
  result = wg_empty (s, wg_device_cpu (), WG_DTYPE_INT64, shape.shape, shape.ndim);
  if (result && result->numel > 0)
    {
      rows.n_rows = x->numel / rows.length;
      rows.n_shares =
          MIN (MIN (rows.n_rows, wg_parallel_get_threads ()), wg_div_up (x->numel, LEAST_SHARE));
      work = wg_empty (s, wg_device_cpu (), WG_DTYPE_INT64,
                       (int64_t[]){ rows.n_shares, 3, rows.length }, 3);
      if (work == NULL)
        return NULL;
      rows.results = result->storage->data;
      rows.work = work->storage->data;
      wg_parallel_for (rows.n_shares, run_share, &rows);
    }
  return wg_own (
      wg_to (s, wg_contiguous (s, wg_movedim (s, result, -1, dim)), x->device, WG_DTYPE_INT64));
}

static void
sort_row (const int64_t *keys, int64_t length, int64_t wanted, int64_t *out, int64_t *scratch)
{
  wg_sort_keys (keys, length, out, scratch);
}

WgTensor *
wg_argsort (WgScope *s, WgTensor *x, int64_t dim, gboolean descending)
{
  WgTensor *order =
      for_each_row (s, x, dim, (Rows){ .func = sort_row, .reversed = descending, .count = -1 });

  if (!order || wg_layout_is_contiguous (&x->layout))
    return order;
  return wg_copy (s, wg_empty_like (s, x, x->device, WG_DTYPE_INT64), order);
}

static inline gboolean
comes_before (const int64_t *keys, int64_t a, int64_t b)
{
  return keys[a] < keys[b] || (keys[a] == keys[b] && a < b);
}

/* Lets @moving sink from @at in a heap whose root comes last. */
static void
sift_down (const int64_t *keys, int64_t *heap, int64_t size, int64_t at, int64_t moving)
{
  while (2 * at + 1 < size)
    {
      int64_t child = 2 * at + 1;

      if (child + 1 < size && comes_before (keys, heap[child], heap[child + 1]))
        child++;
      if (!comes_before (keys, moving, heap[child]))
        break;
      heap[at] = heap[child];
      at = child;
    }
  heap[at] = moving;
}

/* Keeps the first @wanted so far in a heap. One comparison with its root rejects most elements. */
static void
rank_first (const int64_t *keys, int64_t length, int64_t wanted, int64_t *out, int64_t *scratch)
{
  if (wanted > length / 4)
    {
      sort_row (keys, length, wanted, out, scratch);
      return;
    }
  for (int64_t i = wanted - 1; i >= 0; i--)
    sift_down (keys, out, wanted, i, i);

  int64_t worst = keys[out[0]];
  for (int64_t i = wanted; i < length; i++)
    if (keys[i] < worst)
      {
        sift_down (keys, out, wanted, 0, i);
        worst = keys[out[0]];
      }
  for (int64_t size = wanted - 1; size > 0; size--)
    {
      int64_t last = out[0];

      sift_down (keys, out, size, 0, out[size]);
      out[size] = last;
    }
}

WgTensor *
wg_argsort_part (WgScope *s, WgTensor *x, int64_t dim, gboolean descending, int64_t first,
                 int64_t count)
{
  return for_each_row (
      s, x, dim,
      (Rows){ .func = rank_first, .reversed = descending, .first = first, .count = count });
}

static void
track_maximum (const int64_t *keys, int64_t length, int64_t wanted, int64_t *out, int64_t *scratch)
{
  for (int64_t i = 0; i < length; i++)
    out[i] = i == 0 || keys[i] >= keys[out[i - 1]] ? i : out[i - 1];
}

WgTensor *
wg_running_argextreme (WgScope *s, WgTensor *x, int64_t dim, gboolean maximum)
{
  /* NaN must win a minimum too, so floats are negated instead of their keys. */
  gboolean negate = !s->error && !maximum && wg_dtype_is_float (x->dtype);

  return for_each_row (
      s, negate ? wg_neg (s, x) : x, dim,
      (Rows){ .func = track_maximum, .reversed = !maximum && !negate, .count = -1 });
}

/* A linear congruential generator, so that no order of the keys is always slow. */
static int64_t
choose_at_random (guint64 *state, int64_t count)
{
  *state = *state * 6364136223846793005u + 1;
  return (*state >> 16) % count;
}

/* This and find_mode() leave their answer at the start of the row. */
static void
find_median (const int64_t *keys, int64_t length, int64_t wanted, int64_t *out, int64_t *scratch)
{
  int64_t rank = (length - 1) / 2;
  int64_t count = length;

  /* Quickselect by stable partitions, so that equal keys are ranked by position. */
  for (int64_t i = 0; i < length; i++)
    out[i] = i;
  for (guint64 state = 1; count > 1;)
    {
      int64_t pivot = out[choose_at_random (&state, count)];
      int64_t less = 0;
      int64_t more = 0;

      for (int64_t i = 0; i < count; i++)
        {
          int64_t at = out[i];
          gboolean is_less = comes_before (keys, at, pivot);

          /* Writing to both sides avoids a branch that could not be predicted. */
          out[less] = at;
          scratch[more] = at;
          less += is_less;
          more += !is_less;
        }
      count = rank < less ? less : more;
      if (rank >= less)
        {
          memcpy (out, scratch, more * sizeof *out);
          rank -= less;
        }
    }
}

static void
find_mode (const int64_t *keys, int64_t length, int64_t wanted, int64_t *out, int64_t *scratch)
{
  int64_t best = 0;
  int64_t longest = 0;
  int64_t run = 0;

  sort_row (keys, length, length, out, scratch);
  for (int64_t i = 0; i < length; i++)
    {
      run = i > 0 && keys[out[i]] == keys[out[i - 1]] ? run + 1 : 1;
      if (run > longest)
        {
          longest = run;
          best = out[i];
        }
    }
  out[0] = best;
}

static WgTensor *
pick_from_rows (WgScope *s, WgTensor *x, int64_t dim, RowFunc func)
{
  WgTensor *rows = for_each_row (s, x, dim, (Rows){ .func = func, .count = 1 });

  /* Narrowing refuses an empty dimension. */
  return rows && rows->ndim > 0 ? wg_own (wg_narrow (s, rows, dim, 0, 1)) : rows;
}

WgTensor *
wg_argmedian (WgScope *s, WgTensor *x, int64_t dim)
{
  WgTensor *median = pick_from_rows (s, x, dim, find_median);
  WgTensor *is_nan = wg_map1 (s, WG_MAP_ISNAN, x);
  WgDims dims = is_nan ? WG_DIM (wg_wrap_dim (s, dim, x->ndim)) : 0;

  return wg_where (s, wg_reduce (s, WG_REDUCE_ANY, is_nan, dims, TRUE, NULL),
                   wg_reduce (s, WG_REDUCE_ARGMAX, is_nan, dims, TRUE, NULL), median);
}

WgTensor *
wg_argmode (WgScope *s, WgTensor *x, int64_t dim)
{
  return pick_from_rows (s, x, dim, find_mode);
}

/* As in PyTorch, a NaN on either side of a comparison sends the search to the right. */
static int64_t
bisect (const int64_t *keys, int64_t length, int64_t key, gboolean right, WgDtype dtype)
{
  int64_t nan_key = dtype == WG_DTYPE_FLOAT64 ? NAN_KEY : G_MAXINT32;
  int64_t low = 0;
  int64_t high = length;

  while (low < high)
    {
      int64_t middle = low + (high - low) / 2;
      gboolean meets_nan = wg_dtype_is_float (dtype) && keys[middle] == nan_key;

      if (meets_nan || keys[middle] < key || (right && keys[middle] == key))
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}

WgTensor *
wg_searchsorted (WgScope *s, WgTensor *sequence, WgTensor *values, gboolean right)
{
  WgTensor *rows;
  WgTensor *result;
  int64_t length;
  int64_t per_row;
  WgDtype dtype;

  if (!wg_check_ndim (s, "searchsorted", sequence, 1, WG_MAX_DIMS)
      || (!values->is_number && !wg_check_same_device (s, sequence, values)))
    return NULL;
  if (sequence->ndim > 1
      && (values->ndim != sequence->ndim
          || memcmp (values->shape, sequence->shape, (values->ndim - 1) * sizeof (int64_t)) != 0))
    return wg_scope_fail (s, WG_ERROR_SHAPE,
                          _ ("The shapes %s and %s may differ only in their last dimension."),
                          wg_shape_text (sequence), wg_shape_text (values));
  dtype = wg_result_dtype (s, (WgTensor *[]){ sequence, values }, 2);
  rows = keys_of (s, wg_cast (s, sequence, dtype));
  result = keys_of (s, wg_cast (s, values, dtype));
  length = sequence->shape[sequence->ndim - 1];
  per_row = sequence->ndim > 1 ? values->shape[values->ndim - 1] : values->numel;
  for (int64_t i = 0; !s->error && i < result->numel; i++)
    {
      int64_t *key = (int64_t *) result->storage->data + i;

      *key = bisect ((int64_t *) rows->storage->data + i / per_row * length, length, *key, right,
                     dtype);
    }
  return wg_to (s, result, sequence->device, WG_DTYPE_INT64);
}

/* Orders the rows of a matrix, by stable sorts from its last column to its first. */
static WgTensor *
order_rows (WgScope *s, WgTensor *rows, WgTensor *order)
{
  for (int64_t column = rows->shape[1] - 1; column >= 0; column--)
    {
      WgScope inner = WG_SCOPE_INSIDE (s);
      WgTensor *values = wg_gather_at (&inner, wg_select (&inner, rows, 1, column), &order, 1);
      WgTensor *moves = wg_argsort (&inner, values, 0, FALSE);

      order = wg_scope_leave (s, &inner, wg_gather_at (&inner, order, &moves, 1));
      if (order == NULL)
        break;
    }
  return order;
}

/* wg_unique() of a vector that is not empty. */
static WgTensor *
unique_elements (WgScope *s, WgTensor *x, WgTensor **inverse, WgTensor **counts)
{
  WgTensor *keys = keys_of (s, x);
  WgTensor *order = wg_empty (s, wg_device_cpu (), WG_DTYPE_INT64, x->shape, 1);
  WgTensor *groups = wg_empty (s, wg_device_cpu (), WG_DTYPE_INT64, x->shape, 1);
  WgTensor *sizes = wg_empty (s, wg_device_cpu (), WG_DTYPE_INT64, x->shape, 1);

  if (s->error)
    return NULL;

  WgKeyGroups found = {
    .has_nan_key = wg_dtype_is_float (x->dtype),
    .nan_key = x->dtype == WG_DTYPE_FLOAT64 ? NAN_KEY : key_of_single (NAN),
    .wants_group_at = inverse != NULL,
    .firsts = wg_tensor_get_data (order),
    .sizes = wg_tensor_get_data (sizes),
    .group_at = wg_tensor_get_data (groups),
  };
  int64_t n_groups = wg_group_keys (wg_tensor_get_data (keys), x->numel, &found);
  WgTensor *firsts = wg_to (s, wg_narrow (s, order, 0, 0, n_groups), x->device, WG_DTYPE_INT64);

  if (inverse)
    *inverse = wg_to (s, groups, x->device, WG_DTYPE_INT64);
  *counts =
      wg_to (s, wg_clone (s, wg_narrow (s, sizes, 0, 0, n_groups)), x->device, WG_DTYPE_INT64);
  return wg_gather_at (s, x, &firsts, 1);
}

WgTensor *
wg_unique (WgScope *s, WgTensor *x, gboolean sort, WgTensor **inverse, WgTensor **counts)
{
  WgTensor *rows = wg_flatten (s, wg_unsqueeze (s, wg_detach (s, x), -1), 1, -1);
  WgTensor *order;
  WgTensor *starts;
  WgTensor *place;
  WgTensor *firsts;
  WgTensor *result;

  if (rows && sort && x->ndim == 1 && x->numel > 0)
    return unique_elements (s, x, inverse, counts);
  if (rows == NULL)
    return NULL;
  order = wg_iota (s, x->device, rows->shape[0]);
  if (order && sort)
    order = order_rows (s, rows, order);

  /* A group starts at each row that differs from the one before it. */
  rows = wg_gather_at (s, rows, &order, 1);
  starts = wg_reduce (s, WG_REDUCE_ANY, wg_map2 (s, WG_MAP_NE, rows, wg_roll (s, rows, 1, 0)),
                      WG_DIM (1), FALSE, NULL);
  wg_fill (s, wg_slice (s, starts, 0, 0, 1, 1), wg_bool (s, TRUE));
  place = wg_sub (s, wg_scan (s, WG_SCAN_SUM, starts, 0, NULL), wg_int (s, 1));
  firsts = wg_select (s, wg_nonzero (s, starts), 1, 0);
  firsts = wg_gather_at (s, order, &firsts, 1);
  result = wg_gather_at (s, x, &firsts, 1);
  if (inverse)
    *inverse = wg_scatter_at (s, wg_zeros_like (s, place), &order, 1, place, FALSE);
  *counts = wg_scatter_at (s, wg_zeros_like (s, firsts), &place, 1, wg_int (s, 1), TRUE);
  return s->error ? NULL : result;
}
