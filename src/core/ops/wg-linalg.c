/* Linear algebra that is built on products and the inverse. */
#include "ops/wg-linalg.h"

#include <math.h>

#include "ops/wg-clamp.h"
#include "ops/wg-copy.h"
#include "ops/wg-create.h"
#include "ops/wg-matmul.h"
#include "ops/wg-pointwise.h"
#include "ops/wg-record.h"
#include "ops/wg-reduce.h"
#include "ops/wg-reshape.h"
#include "ops/wg-statistics.h"
#include "ops/wg-view.h"

WgTensor *
wg_trace (WgScope *s, WgTensor *x)
{
  if (!s->error && x->dtype == WG_DTYPE_BOOL)
    return wg_refuse_dtype (s, "trace", x->dtype);
  if (!wg_check_ndim (s, "trace", x, 2, 2))
    return NULL;
  return wg_sum (s, wg_diagonal (s, x, 0, 0, 1), WG_ALL_DIMS, FALSE);
}

gboolean
wg_check_square (WgScope *s, const char *op, const WgTensor *x)
{
  if (wg_check_ndim (s, op, x, 2, WG_MAX_DIMS) && x->shape[x->ndim - 1] != x->shape[x->ndim - 2])
    wg_scope_fail (s, WG_ERROR_SHAPE, _ ("%s needs square matrices, not shape %s."), op,
                   wg_shape_text (x));
  return !s->error;
}

WgTensor *
wg_column_major (WgScope *s, WgTensor *x)
{
  return wg_transpose (s, wg_contiguous (s, wg_transpose (s, x, -2, -1)), -2, -1);
}

WgTensor *
wg_solve (WgScope *s, WgTensor *matrix, WgTensor *b)
{
  if (!wg_check_same_dtype (s, "solve", matrix, b) || !wg_check_float (s, "solve", b))
    return NULL;

  gboolean is_batch_of_vectors =
      b->ndim == matrix->ndim - 1
      && memcmp (b->shape, matrix->shape, b->ndim * sizeof (int64_t)) == 0;
  gboolean has_vectors = b->ndim == 1 || is_batch_of_vectors;
  WgTensor *columns = has_vectors ? wg_unsqueeze (s, b, -1) : b;

  columns = wg_cast (s, columns, WG_DTYPE_FLOAT64);

  WgTensor *inverse = wg_inverse (s, wg_cast (s, matrix, WG_DTYPE_FLOAT64));
  WgTensor *result = wg_cast (s, wg_matmul (s, inverse, columns, NULL), b->dtype);
  if (has_vectors)
    result = wg_select (s, result, -1, 0);
  else
    result = wg_column_major (s, result);
  return wg_save_result (wg_own (result));
}

/* Identity matrices in the shape of @x, whose gradient by @x is zero. */
static WgTensor *
zeroth_power (WgScope *s, WgTensor *x)
{
  int64_t side = x->shape[x->ndim - 1];
  WgTensor *units = wg_expand (s, wg_eye (s, x->device, x->dtype, side, side), x->shape, x->ndim);
  WgFormula flat = { .result = wg_clone (s, wg_contiguous (s, units)), .inputs = { x } };

  return wg_record_formula (s, &flat);
}

WgTensor *
wg_matrix_power (WgScope *s, WgTensor *x, int64_t exponent)
{
  if (!wg_check_square (s, "matrix_power", x))
    return NULL;
  if (exponent == 0)
    return zeroth_power (s, x);
  if (exponent == 1)
    return wg_contiguous (s, wg_clone (s, x));

  /* Squares the matrix again and again, and multiplies in the squares for the bits that are set. */
  WgTensor *square = exponent < 0 ? wg_inverse (s, x) : x;
  WgTensor *result = NULL;
  for (uint64_t bits = exponent < 0 ? -(uint64_t) exponent : (uint64_t) exponent; bits > 0;
       bits >>= 1)
    {
      if (bits & 1)
        result = result ? wg_matmul (s, square, result, NULL) : square;
      if (bits > 1)
        square = wg_matmul (s, square, square, NULL);
    }
  return result;
}

/* Unlike in a norm, each of several largest differences gets the whole gradient. */
static WgTensor *
largest_difference_gradient (WgScope *s, const WgFormula *op, WgTensor *grad, int input)
{
  WgTensor *differences = op->inputs[0];
  WgTensor *is_largest = wg_map2 (s, WG_MAP_EQ, wg_map1 (s, WG_MAP_ABS, differences),
                                  wg_unsqueeze (s, op->result, -1));
  WgTensor *slopes = wg_mul (s, wg_map1 (s, WG_MAP_SIGN, differences), is_largest);

  return wg_mul (s, slopes, wg_unsqueeze (s, grad, -1));
}

WgTensor *
wg_cdist (WgScope *s, WgTensor *a, WgTensor *b, double order)
{
  if (!wg_check_ndim (s, "cdist", a, 2, WG_MAX_DIMS)
      || !wg_check_ndim (s, "cdist", b, 2, WG_MAX_DIMS) || !wg_check_same_dtype (s, "cdist", a, b))
    return NULL;
  if (a->shape[a->ndim - 1] != b->shape[b->ndim - 1] || order < 0)
    return wg_scope_fail (s, WG_ERROR_SHAPE,
                          _ ("There are no such distances between points of shapes %s and %s."),
                          wg_shape_text (a), wg_shape_text (b));

  WgTensor *differences = wg_sub (s, wg_unsqueeze (s, a, -2), wg_unsqueeze (s, b, -3));
  if (differences == NULL)
    return NULL;

  WgTensor *distances = wg_norm (s, differences, order, WG_DIM (differences->ndim - 1), FALSE);
  if (!isinf (order))
    return distances;

  WgFormula formula = {
    .result = distances,
    .inputs = { differences },
    .gradient = largest_difference_gradient,
    .reads_result = TRUE,
  };
  return wg_record_formula (s, &formula);
}

/* The result is a matrix even for one variable. */
static WgTensor *
covariance_matrix (WgScope *s, const char *op, WgTensor *x, double correction)
{
  x = wg_to_float (s, x);
  wg_check_ndim (s, op, x, 1, 2);
  x = wg_with_leading_dims (s, x, 2);
  if (x == NULL)
    return NULL;

  WgTensor *centred = wg_sub (s, x, wg_mean (s, x, WG_DIM (1), TRUE));
  WgTensor *sums = wg_matmul (s, centred, wg_transpose (s, centred, 0, 1), NULL);
  return wg_div (s, sums, wg_float (s, MAX (x->shape[1] - correction, 0)));
}

WgTensor *
wg_covariance (WgScope *s, WgTensor *x, double correction)
{
  return wg_own (wg_squeeze (s, covariance_matrix (s, "cov", x, correction), WG_ALL_DIMS));
}

WgTensor *
wg_correlation (WgScope *s, WgTensor *x)
{
  WgTensor *result = covariance_matrix (s, "corrcoef", x, 1);
  WgTensor *deviations = wg_map1 (s, WG_MAP_SQRT, wg_diagonal (s, result, 0, 0, 1));

  result = wg_div (s, wg_div (s, result, wg_unsqueeze (s, deviations, 1)), deviations);
  result = wg_clamp (s, result, wg_int (s, -1), wg_int (s, 1));
  return wg_own (wg_squeeze (s, result, WG_ALL_DIMS));
}
