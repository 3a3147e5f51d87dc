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
        if (fabs (row[column]) > fabs (best[column]))
          best = row;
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

/* In float64 on the host. The inverse of a singular matrix is meaningless. */
typedef struct
{
  WgTensor *inverses;
  WgTensor *determinants;
  gboolean has_singular;
} Elimination;

static gboolean
eliminate_all (WgScope *s, const char *op, WgTensor *x, Elimination *result)
{
  if (wg_check_ndim (s, op, x, 2, WG_MAX_DIMS) && x->dtype < WG_DTYPE_FLOAT32)
    wg_refuse_dtype (s, op, x->dtype);
  if (!wg_check_square (s, op, x))
    return FALSE;

  int64_t n = x->shape[x->ndim - 1];
  WgTensor *host = wg_to_host (s, x, WG_DTYPE_FLOAT64);
  WgTensor *unit =
      wg_expand (s, wg_eye (s, wg_device_cpu (), WG_DTYPE_FLOAT64, n, n), x->shape, x->ndim);
  WgTensor *rows = wg_cat (s, (WgTensor *[]){ host, unit }, 2, -1);

  result->inverses = wg_narrow (s, rows, -1, n, n);
  result->determinants = wg_empty (s, wg_device_cpu (), WG_DTYPE_FLOAT64, x->shape, x->ndim - 2);
  result->has_singular = FALSE;
  if (s->error)
    return FALSE;

  /* What float64's rounding leaves of a singular float32 matrix would pass for a huge inverse. */
  double noise = x->dtype == WG_DTYPE_FLOAT32 ? 4.0 * n * DBL_EPSILON : 0;
  double *matrices = wg_tensor_get_data (rows);
  double *determinants = wg_tensor_get_data (result->determinants);
  for (int64_t i = 0; i < result->determinants->numel; i++)
    if (!eliminate (matrices + i * 2 * n * n, n, noise, determinants + i))
      result->has_singular = TRUE;
  return TRUE;
}

WgTensor *
wg_inverse (WgScope *s, WgTensor *x)
{
  Elimination found;

  if (!eliminate_all (s, "inverse", x, &found))
    return NULL;
  if (found.has_singular)
    return wg_scope_fail (s, WG_ERROR_FAILED, _ ("The matrix is singular, and has no inverse."));

  WgTensor *result = wg_own (wg_to (s, wg_column_major (s, found.inverses), x->device, x->dtype));
  WgNode *node = wg_record (s, result, WG_NODE_INVERSE, "LinalgInvExBackward0", &x, 1);
  if (node)
    wg_saved_set (&node->result, result);
  return s->error ? NULL : result;
}

WgTensor *
wg_determinant (WgScope *s, WgTensor *x)
{
  Elimination found;

  if (!eliminate_all (s, "det", x, &found))
    return NULL;

  WgTensor *result = wg_to (s, found.determinants, x->device, x->dtype);
  WgNode *node = wg_record (s, result, WG_NODE_DETERMINANT, "LinalgDetBackward0", &x, 1);
  if (node)
    {
      wg_saved_set (&node->result, result);
      wg_saved_set (&node->edges[0].value, x);
    }
  return s->error ? NULL : result;
}
