/* Reductions that have no kernel, and are written with other ops. */
#include <math.h>

#include "ops/wg-copy.h"
#include "ops/wg-create.h"
#include "ops/wg-pointwise.h"
#include "ops/wg-record.h"
#include "ops/wg-reduce.h"
#include "ops/wg-statistics.h"
#include "ops/wg-view.h"

static WgTensor *
sum_where (WgScope *s, WgTensor *x, WgTensor *mask, WgDims dims, gboolean keepdim)
{
  WgTensor *kept = wg_where (s, mask, wg_detach (s, x), wg_bool (s, FALSE));

  return wg_sum (s, wg_with_slope (s, kept, x, mask), dims, keepdim);
}

WgTensor *
wg_nansum (WgScope *s, WgTensor *x, WgDims dims, gboolean keepdim)
{
  return sum_where (s, x, wg_map2 (s, WG_MAP_EQ, x, x), dims, keepdim);
}

WgTensor *
wg_nanmean (WgScope *s, WgTensor *x, WgDims dims, gboolean keepdim)
{
  if (!wg_check_float (s, "nanmean", x))
    return NULL;

  WgTensor *is_number = wg_map2 (s, WG_MAP_EQ, x, x);
  WgTensor *sum = sum_where (s, x, is_number, dims, keepdim);

  return wg_div (s, sum, wg_sum (s, is_number, dims, keepdim));
}

WgTensor *
wg_diff (WgScope *s, WgTensor *x, int64_t order, int64_t dim)
{
  if (!wg_check_ndim (s, "diff", x, 1, WG_MAX_DIMS))
    return NULL;
  dim = wg_wrap_dim (s, dim, x->ndim);
  if (dim < 0)
    return NULL;
  if (order < 0)
    return wg_scope_fail (s, WG_ERROR_FAILED, _ ("The order of a difference cannot be negative."));

  WgMapOp op = x->dtype == WG_DTYPE_BOOL ? WG_MAP_NE : WG_MAP_SUB;
  int64_t rounds = MIN (order, x->shape[dim]);

  if (rounds == 0)
    return wg_clone (s, x);
  for (int64_t round = 0; round < rounds && !s->error; round++)
    x = wg_map2 (s, op, wg_slice (s, x, dim, 1, G_MAXINT64, 1), wg_slice (s, x, dim, 0, -1, 1));
  return x;
}

WgTensor *
wg_matrix_norm (WgScope *s, WgTensor *x, double order, int64_t row_dim, int64_t column_dim,
                gboolean keepdim)
{
  if (s->error)
    return NULL;

  int64_t both[] = { row_dim, column_dim };
  int rows = wg_wrap_dim (s, row_dim, x->ndim);
  int columns = wg_wrap_dim (s, column_dim, x->ndim);
  WgTensor *sums = wg_norm (s, x, 1, WG_DIM (isinf (order) ? columns : rows), TRUE);
  WgDims dims = wg_dims_from_list (s, both, G_N_ELEMENTS (both), x->ndim);

  return wg_reduce (s, order > 0 ? WG_REDUCE_MAX : WG_REDUCE_MIN, sums, dims, keepdim, NULL);
}

WgTensor *
wg_pairwise_distance (WgScope *s, WgTensor *a, WgTensor *b, double order, double epsilon,
                      gboolean keepdim)
{
  WgTensor *differences = wg_add (s, wg_sub (s, a, b), wg_float (s, epsilon));

  if (differences == NULL)
    return NULL;
  return wg_norm (s, differences, order, WG_DIM (differences->ndim - 1), keepdim);
}
