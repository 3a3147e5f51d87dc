/* Norms, deviations, quantiles and closeness. */
#include "ops/wg-statistics.h"

#include <math.h>

#include "ops/wg-copy.h"
#include "ops/wg-create.h"
#include "ops/wg-gather.h"
#include "ops/wg-pointwise.h"
#include "ops/wg-record.h"
#include "ops/wg-reduce.h"
#include "ops/wg-sort.h"
#include "ops/wg-view.h"

/* @x to a power, with a gradient of 0 instead of an infinite one where @x is 0. */
static WgTensor *
guarded_power (WgScope *s, WgTensor *x, double exponent)
{
  WgTensor *power = wg_float (s, exponent);
  WgTensor *is_zero;

  if (s->error || exponent >= 1 || !wg_is_recording (s, &x, 1))
    return wg_map2 (s, WG_MAP_POW, x, power);
  is_zero = wg_map1 (s, WG_MAP_LOGICAL_NOT, x);
  return wg_where (s, is_zero, wg_float (s, pow (0, exponent)),
                   wg_map2 (s, WG_MAP_POW, wg_where (s, is_zero, wg_int (s, 1), x), power));
}

WgTensor *
wg_deviation (WgScope *s, WgTensor *x, WgDims dims, gboolean keepdim, double correction)
{
  if (!wg_check_float (s, "std", x))
    return NULL;
  return wg_named (
      wg_save_result (wg_cast (
          s, guarded_power (s, wg_variance (s, x, dims, keepdim, correction), 0.5), x->dtype)),
      "StdBackward0");
}

/* The result may be of a wider type than @x. */
static WgTensor *
compute_norm (WgScope *s, WgTensor *x, double order, WgDims dims, gboolean keepdim)
{
  /* The norm of one element is its size, even where its power would overflow or vanish. */
  gboolean is_single = wg_dims_count (x, dims) == 1;

  if (order == 0)
    return wg_sum (s, wg_map2 (s, WG_MAP_NE, x, wg_int (s, 0)), dims, keepdim);
  if (order == 2 && !is_single)
    return guarded_power (s, wg_sum_squares (s, x, dims, keepdim), 0.5);

  WgTensor *sizes = wg_map1 (s, WG_MAP_ABS, wg_widen (s, x));
  if (isinf (order))
    return wg_reduce (s, order > 0 ? WG_REDUCE_MAX : WG_REDUCE_MIN, sizes, dims, keepdim, NULL);
  if (is_single)
    return wg_sum (s, sizes, dims, keepdim);

  WgTensor *total = wg_sum (s, guarded_power (s, sizes, order), dims, keepdim);
  return guarded_power (s, total, 1 / order);
}

WgTensor *
wg_norm (WgScope *s, WgTensor *x, double order, WgDims dims, gboolean keepdim)
{
  if (!wg_check_float (s, "norm", x))
    return NULL;
  if (wg_is_recording (s, &x, 1))
    return wg_norm_with_gradient (s, x, order, dims, keepdim);

  WgTensor *result = wg_cast (s, compute_norm (s, x, order, dims, keepdim), x->dtype);
  return wg_named (wg_save_result (result), "LinalgVectorNormBackward0");
}

WgTensor *
wg_logsumexp (WgScope *s, WgTensor *x, WgDims dims, gboolean keepdim)
{
  WgTensor *shift = wg_int (s, 0);
  WgTensor *result;

  x = wg_to_float (s, x);
  if (x == NULL)
    return NULL;
  if (x->numel > 0)
    {
      shift = wg_reduce (s, WG_REDUCE_MAX, wg_detach (s, x), dims, TRUE, NULL);
      shift = wg_where (s, wg_map1 (s, WG_MAP_ISINF, shift), wg_int (s, 0), shift);
    }
  result = wg_sum (s, wg_map1 (s, WG_MAP_EXP, wg_sub (s, x, shift)), dims, TRUE);
  result = wg_add (s, wg_map1 (s, WG_MAP_LOG, result), shift);
  return wg_named (wg_save_result (keepdim ? result : wg_own (wg_squeeze (s, result, dims))),
                   "LogsumexpBackward0");
}

WgTensor *
wg_quantile (WgScope *s, WgTensor *x, WgTensor *fractions, int64_t dim, gboolean keepdim)
{
  WgTensor *sorted;
  WgTensor *ranks;
  WgTensor *below;
  WgTensor *above;
  WgTensor *result;
  WgTensor *has_nan;

  dim = wg_wrap_dim_of (s, x, dim);
  if (!wg_check_ndim (s, "quantile", fractions, 0, 1))
    return NULL;
  if (x->dtype != WG_DTYPE_FLOAT32 && x->dtype != WG_DTYPE_FLOAT64)
    return wg_refuse_dtype (s, "quantile", x->dtype);
  if (x->numel == 0
      || !wg_all (s, wg_mul (s, wg_map2 (s, WG_MAP_GE, fractions, wg_int (s, 0)),
                             wg_map2 (s, WG_MAP_LE, fractions, wg_int (s, 1)))))
    return wg_scope_fail (s, WG_ERROR_FAILED,
                          _ ("quantile needs some values, and fractions from 0 to 1."));
  sorted = wg_movedim (s, x->ndim > 0 ? x : wg_unsqueeze (s, x, 0), dim, 0);
  sorted = wg_gather (s, sorted, 0, wg_argsort (s, sorted, 0, FALSE));
  if (sorted == NULL)
    return NULL;
  ranks = wg_mul (s, wg_to (s, fractions, x->device, x->dtype), wg_int (s, sorted->shape[0] - 1));
  below = wg_check_positions (s, wg_cast (s, ranks, WG_DTYPE_INT64), sorted, 0, FALSE);
  above = wg_check_positions (s, wg_cast (s, wg_map1 (s, WG_MAP_CEIL, ranks), WG_DTYPE_INT64),
                              sorted, 0, FALSE);
  ranks = wg_along (s, wg_sub (s, ranks, below), 0, sorted->ndim - 1 + fractions->ndim);
  result = wg_map3 (s, WG_MAP_LERP, wg_gather_at (s, sorted, &below, 1),
                    wg_gather_at (s, sorted, &above, 1), ranks);
  has_nan = wg_map1 (s, WG_MAP_ISNAN, wg_select (s, sorted, 0, -1));
  result = wg_where (s, has_nan, wg_select (s, sorted, 0, -1), result);
  return keepdim && x->ndim > 0 ? wg_own (wg_unsqueeze (s, result, dim + fractions->ndim)) : result;
}

WgTensor *
wg_isclose (WgScope *s, WgTensor *a, WgTensor *b, double rtol, double atol, gboolean equal_nan)
{
  WgTensor *close;
  WgTensor *distance;
  WgTensor *allowed;

  if (!wg_check_same_dtype (s, "isclose", a, b))
    return NULL;
  if (rtol < 0 || atol < 0)
    return wg_scope_fail (s, WG_ERROR_FAILED, _ ("Tolerances cannot be negative."));
  close = wg_map2 (s, WG_MAP_EQ, a, b);
  if (rtol == 0 && atol == 0 && !equal_nan)
    return close;
  a = wg_to_float (s, wg_detach (s, a));
  b = wg_to_float (s, wg_detach (s, b));
  if (equal_nan)
    close =
        wg_add (s, close, wg_mul (s, wg_map1 (s, WG_MAP_ISNAN, a), wg_map1 (s, WG_MAP_ISNAN, b)));
  distance = wg_map1 (s, WG_MAP_ABS, wg_sub (s, a, b));
  allowed =
      wg_add (s, wg_map1 (s, WG_MAP_ABS, wg_mul (s, b, wg_float (s, rtol))), wg_float (s, atol));
  return wg_add (s, close,
                 wg_mul (s, wg_map1 (s, WG_MAP_ISFINITE, distance),
                         wg_map2 (s, WG_MAP_LE, distance, allowed)));
}

WgTensor *
wg_is_equal_or_nan (WgScope *s, WgTensor *x, WgTensor *chosen)
{
  return wg_map2 (s, WG_MAP_LOGICAL_OR, wg_map2 (s, WG_MAP_EQ, x, chosen),
                  wg_map1 (s, WG_MAP_ISNAN, x));
}

gboolean
wg_all (WgScope *s, WgTensor *x)
{
  return wg_item_int (s, wg_reduce (s, WG_REDUCE_ALL, x, WG_ALL_DIMS, FALSE, NULL)) != 0;
}

WgTensor *
wg_quantile_of_all (WgScope *s, WgTensor *x, WgTensor *fractions, gboolean keepdim)
{
  WgTensor *result = wg_quantile (s, wg_flatten (s, x, 0, -1), fractions, 0, FALSE);

  for (int i = 0; result && keepdim && i < x->ndim; i++)
    result = wg_unsqueeze (s, result, -1);
  return wg_own (result);
}

gboolean
wg_equal (WgScope *s, WgTensor *a, WgTensor *b)
{
  return wg_check_same_device (s, a, b) && wg_layout_same_shape (&a->layout, &b->layout)
         && wg_all (s, wg_map2 (s, WG_MAP_EQ, a, b));
}

int64_t
wg_count_mismatches (WgScope *s, WgTensor *a, WgTensor *b, double rtol, double atol,
                     gboolean equal_nan)
{
  if (s->error)
    return 0;

  WgDtype dtype = wg_promote_dtypes (a->dtype, b->dtype);
  WgTensor *is_close =
      wg_isclose (s, wg_cast (s, a, dtype), wg_to (s, b, a->device, dtype), rtol, atol, equal_nan);
  return a->numel - wg_item_int (s, wg_sum (s, is_close, WG_ALL_DIMS, FALSE));
}
