/* The gradient of a vector norm. Differentiating its steps would give NaN wherever one is zero. */
#include <math.h>

#include "ops/wg-copy.h"
#include "ops/wg-create.h"
#include "ops/wg-pointwise.h"
#include "ops/wg-record.h"
#include "ops/wg-statistics.h"
#include "ops/wg-view.h"

static WgTensor *
power (WgScope *s, WgTensor *x, double exponent)
{
  return wg_map2 (s, WG_MAP_POW, x, wg_float (s, exponent));
}

static WgTensor *
zero_where_zero (WgScope *s, WgTensor *x, WgTensor *values)
{
  return wg_where (s, wg_detach (s, x), values, wg_int (s, 0));
}

static WgTensor *
norm_gradient (WgScope *s, const WgFormula *norm, WgTensor *grad, int input)
{
  double order = norm->numbers[0];
  WgTensor *x = wg_widen (s, norm->inputs[0]);
  WgTensor *result =
      wg_unreduce (s, wg_widen (s, norm->result), &norm->inputs[0]->layout, norm->dims);

  grad = wg_unreduce (s, wg_widen (s, grad), &norm->inputs[0]->layout, norm->dims);
  if (order == 2)
    return wg_mul (s, grad, zero_where_zero (s, result, wg_div (s, x, result)));

  WgTensor *signs = wg_map1 (s, WG_MAP_SIGN, x);
  WgTensor *sizes = wg_map1 (s, WG_MAP_ABS, x);

  if (order == 1)
    return wg_mul (s, signs, grad);
  if (isinf (order))
    {
      WgTensor *winners = wg_is_equal_or_nan (s, sizes, result);
      WgTensor *share = wg_div (s, grad, wg_sum (s, winners, norm->dims, TRUE));

      return wg_mul (s, signs, wg_mul (s, share, winners));
    }

  WgTensor *slopes = wg_mul (s, signs, power (s, sizes, order - 1));
  if (order < 1)
    return wg_mul (s, wg_mul (s, zero_where_zero (s, x, slopes), grad),
                   power (s, result, 1 - order));
  return wg_mul (s, slopes,
                 zero_where_zero (s, result, wg_div (s, grad, power (s, result, order - 1))));
}

WgTensor *
wg_norm_with_gradient (WgScope *s, WgTensor *x, double order, WgDims dims, gboolean keepdim)
{
  WgFormula formula = { .result = wg_norm (s, wg_detach (s, x), order, dims, keepdim),
                        .inputs = { x },
                        .gradient = order == 0 ? NULL : norm_gradient,
                        .reads_result = TRUE,
                        .numbers = { order },
                        .dims = dims };

  return wg_named (wg_record_formula (s, &formula), "LinalgVectorNormBackward0");
}
