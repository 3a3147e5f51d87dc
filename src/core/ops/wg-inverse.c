/* Inverses and determinants, by Gauss-Jordan elimination with partial pivoting. */
#include <float.h>
#include <math.h>

#include "ops/wg-copy.h"
#include "ops/wg-create.h"
#include "ops/wg-join.h"
#include "ops/wg-linalg.h"
#include "ops/wg-record.h"
#include "ops/wg-view.h"

/* Turns the @n rows of [A | I] into [I | A^-1]. Returns FALSE if A is singular. A difference within
 * @noise of its terms is taken for zero. */
static gboolean
eliminate (double *rows, int64_t n, double noise, double *determinant)
{
  int64_t width = 2 * n;

  *determinant = 1;
  for (int64_t column = 0; column < n; column++)
    {
      double *top = rows + column * width;
      double *best = top;
      double pivot;

      for (double *row = top; row < rows + n * width; row += width)
        best = fabs (row[column]) > fabs (best[column]) ? row : best;
      pivot = best[column];
      *determinant *= best == top ? pivot : -pivot;
      if (pivot == 0)
        return FALSE;
      for (int64_t i = column; i < width; i++)
        {
          double value = best[i];

          best[i] = top[i];
          top[i] = value / pivot;
        }
      for (double *row = rows; row < rows + n * width; row += width)
        {
          double factor = row[column];

          for (int64_t i = column; i < width && row != top; i++)
            {
              double rest = row[i] - factor * top[i];

              row[i] = fabs (rest) < noise * fabs (row[i]) ? 0 : rest;
            }
        }
    }
  return TRUE;
}

static WgTensor *
solve (WgScope *s, WgTensor *x, gboolean inverse)
{
  const char *name = inverse ? "inverse" : "det";
  WgTensor *host;
  WgTensor *unit;
  WgTensor *rows;
  WgTensor *determinants;
  WgTensor *result;
  WgNode *node;
  double noise;
  int64_t n;

  if (!wg_check_ndim (s, name, x, 2, WG_MAX_DIMS) || x->dtype < WG_DTYPE_FLOAT32)
    return s->error ? NULL : wg_refuse_dtype (s, name, x->dtype);
  if ((n = x->shape[x->ndim - 1]) != x->shape[x->ndim - 2])
    return wg_scope_fail (s, WG_ERROR_SHAPE, _ ("%s needs square matrices, not shape %s."), name,
                          wg_shape_text (x));

  /* What float64's rounding leaves of a singular float32 matrix would pass for a huge inverse. */
  noise = x->dtype == WG_DTYPE_FLOAT32 ? 4.0 * n * DBL_EPSILON : 0;
  host = wg_to_host (s, x, WG_DTYPE_FLOAT64);
  unit = wg_expand (s, wg_eye (s, wg_device_cpu (), WG_DTYPE_FLOAT64, n, n), x->shape, x->ndim);
  rows = wg_cat (s, (WgTensor *[]){ host, unit }, 2, -1);
  determinants = wg_empty (s, wg_device_cpu (), WG_DTYPE_FLOAT64, x->shape, x->ndim - 2);
  for (int64_t i = 0; determinants && i < determinants->numel; i++)
    if (!eliminate ((double *) rows->storage->data + i * 2 * n * n, n, noise,
                    (double *) determinants->storage->data + i)
        && inverse)
      return wg_scope_fail (s, WG_ERROR_FAILED, _ ("The matrix is singular, and has no inverse."));

  /* PyTorch's inverses are column-major. */
  result =
      inverse ? wg_transpose (
          s, wg_contiguous (s, wg_transpose (s, wg_narrow (s, rows, -1, n, n), -2, -1)), -2, -1)
              : determinants;
  result = wg_own (wg_to (s, result, x->device, x->dtype));
  node = wg_record (s, result, inverse ? WG_NODE_INVERSE : WG_NODE_DETERMINANT,
                    inverse ? "LinalgInvExBackward0" : "LinalgDetBackward0", &x, 1);
  if (node)
    wg_saved_set (&node->result, result);
  if (node && !inverse)
    wg_saved_set (&node->edges[0].value, x);
  return s->error ? NULL : result;
}

WgTensor *
wg_inverse (WgScope *s, WgTensor *x)
{
  return solve (s, x, TRUE);
}

WgTensor *
wg_determinant (WgScope *s, WgTensor *x)
{
  return solve (s, x, FALSE);
}
