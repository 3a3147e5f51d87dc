/* Membership and counting. */
#include "ops/wg-count.h"

#include <math.h>

#include "ops/wg-clamp.h"
#include "ops/wg-copy.h"
#include "ops/wg-create.h"
#include "ops/wg-gather.h"
#include "ops/wg-pointwise.h"
#include "ops/wg-reduce.h"
#include "ops/wg-sort.h"
#include "ops/wg-view.h"

/* Beyond this many candidates, searching beats comparing with each, in time and in memory. */
#define FEW_CANDIDATES 32

static WgTensor *
search_among (WgScope *s, WgTensor *x, WgTensor *candidates)
{
  static const double nan_as_infinity[] = { INFINITY, INFINITY, -INFINITY };
  WgTensor *sorted = wg_gather (s, candidates, 0, wg_argsort (s, candidates, 0, FALSE));

  /* A NaN would mislead the search. */
  WgTensor *keys = wg_map (s, WG_MAP_NAN_TO_NUM, &sorted, nan_as_infinity, NULL);
  WgTensor *places = wg_searchsorted (s, keys, x, FALSE);

  places = wg_clamp (s, places, NULL, wg_int (s, candidates->numel - 1));
  return wg_map2 (s, WG_MAP_EQ, x, wg_gather_at (s, sorted, &places, 1));
}

static WgTensor *
find_among (WgScope *s, WgTensor *x, WgTensor *candidates)
{
  if (candidates->is_number)
    return wg_map2 (s, WG_MAP_EQ, x, candidates);
  if (x->ndim == 0)
    return wg_reduce (s, WG_REDUCE_ANY, wg_map2 (s, WG_MAP_EQ, x, candidates), WG_ALL_DIMS, FALSE,
                      NULL);

  candidates = wg_flatten (s, candidates, 0, -1);
  if (candidates == NULL)
    return NULL;
  if (candidates->numel > FEW_CANDIDATES)
    return search_among (s, x, candidates);

  WgTensor *matches = wg_map2 (s, WG_MAP_EQ, wg_unsqueeze (s, x, -1), candidates);
  return wg_reduce (s, WG_REDUCE_ANY, matches, WG_DIM (x->ndim), FALSE, NULL);
}

WgTensor *
wg_isin (WgScope *s, WgTensor *x, WgTensor *candidates, gboolean invert)
{
  if (s->error || x->dtype == WG_DTYPE_BOOL || candidates->dtype == WG_DTYPE_BOOL)
    return wg_refuse_dtype (s, "isin", WG_DTYPE_BOOL);

  WgTensor *is_found = wg_contiguous (s, find_among (s, x, candidates));
  return invert ? wg_map1 (s, WG_MAP_LOGICAL_NOT, is_found) : is_found;
}

/* Adds each of @weights to the total of its bin. */
static WgTensor *
sum_into_bins (WgScope *s, WgTensor *bins, WgTensor *weights, WgDtype dtype, int64_t n_bins)
{
  if (s->error)
    return NULL;

  WgTensor *totals = wg_zeros (s, bins->device, dtype, &n_bins, 1);
  bins = wg_check_positions (s, wg_cast (s, bins, WG_DTYPE_INT64), totals, 0, FALSE);
  return wg_scatter_at (s, totals, &bins, 1, weights, TRUE);
}

WgTensor *
wg_bincount (WgScope *s, WgTensor *x, WgTensor *weights, int64_t least_bins)
{
  if (s->error)
    return NULL;
  if (wg_dtype_is_float (x->dtype) || x->dtype == WG_DTYPE_BOOL)
    return wg_refuse_dtype (s, "bincount", x->dtype);
  if (!wg_check_ndim (s, "bincount", x, 1, 1)
      || (weights && !wg_check_same_shape (s, "bincount", x, weights)))
    return NULL;

  int64_t largest = -1;
  if (x->numel > 0)
    largest = wg_item_int (s, wg_reduce (s, WG_REDUCE_MAX, x, WG_ALL_DIMS, FALSE, NULL));

  int64_t n_bins = MAX (MIN (largest, G_MAXINT64 - 1) + 1, least_bins);
  if (!weights || x->numel == 0)
    return sum_into_bins (s, x, wg_int (s, 1), WG_DTYPE_INT64, n_bins);

  WgDtype dtype = weights->dtype == WG_DTYPE_FLOAT32 ? WG_DTYPE_FLOAT32 : WG_DTYPE_FLOAT64;
  return sum_into_bins (s, x, weights, dtype, n_bins);
}

WgTensor *
wg_histogram_counts (WgScope *s, WgTensor *x, int64_t n_bins, double low, double high)
{
  x = wg_flatten (s, wg_detach (s, x), 0, -1);
  if (!wg_check_float (s, "histc", x))
    return NULL;
  if (low == high && x->numel > 0)
    {
      low = wg_item_double (s, wg_reduce (s, WG_REDUCE_MIN, x, WG_ALL_DIMS, FALSE, NULL));
      high = wg_item_double (s, wg_reduce (s, WG_REDUCE_MAX, x, WG_ALL_DIMS, FALSE, NULL));
    }
  if (low == high)
    {
      low--;
      high++;
    }
  if (n_bins < 1 || !isfinite (high - low) || low > high)
    return wg_scope_fail (s, WG_ERROR_FAILED, _ ("Cannot make %lld bins from %g to %g."),
                          (long long) n_bins, low, high);

  WgTensor *is_inside = wg_mul (s, wg_map2 (s, WG_MAP_GE, x, wg_float (s, low)),
                                wg_map2 (s, WG_MAP_LE, x, wg_float (s, high)));
  WgTensor *above_low = wg_sub (s, wg_widen (s, x), wg_float (s, low));
  WgTensor *bins = wg_div (s, wg_mul (s, above_low, wg_int (s, n_bins)), wg_float (s, high - low));
  bins = wg_clamp (s, wg_cast (s, bins, WG_DTYPE_INT64), wg_int (s, 0), wg_int (s, n_bins - 1));
  return wg_cast (s, sum_into_bins (s, bins, is_inside, WG_DTYPE_INT64, n_bins), x->dtype);
}
