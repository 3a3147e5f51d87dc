/* Values that are chosen by their rank. */
#include "ops/wg-rank.h"

#include <math.h>

#include "ops/wg-copy.h"
#include "ops/wg-create.h"
#include "ops/wg-gather.h"
#include "ops/wg-pointwise.h"
#include "ops/wg-record.h"
#include "ops/wg-reduce.h"
#include "ops/wg-sort.h"
#include "ops/wg-statistics.h"
#include "ops/wg-view.h"

static WgTensor *
shared_gradient (WgScope *s, const WgFormula *op, WgTensor *grad, int input)
{
  WgTensor *winners = wg_is_equal_or_nan (s, op->inputs[0], op->result);
  WgTensor *share = wg_div (s, grad, wg_sum (s, winners, WG_ALL_DIMS, FALSE));

  return wg_where (s, winners, share, wg_int (s, 0));
}

/* The elements of @x that equal the one that was @chosen share its gradient. */
static WgTensor *
with_shared_gradient (WgScope *s, WgTensor *chosen, WgTensor *x)
{
  return wg_record_formula (s, &(WgFormula){ .result = chosen,
                                             .inputs = { x },
                                             .gradient = shared_gradient,
                                             .reads_result = TRUE });
}

WgTensor *
wg_extreme_of_all (WgScope *s, WgReduceOp op, WgTensor *x, WgTensor *out)
{
  return with_shared_gradient (s, wg_reduce (s, op, x, WG_ALL_DIMS, FALSE, out), x);
}

WgTensor *
wg_median_of_all (WgScope *s, WgTensor *x)
{
  WgTensor *row = wg_flatten (s, wg_detach (s, x), 0, -1);
  WgTensor *median;

  if (s->error || x->dtype == WG_DTYPE_BOOL)
    return wg_refuse_dtype (s, "median", WG_DTYPE_BOOL);
  if (x->numel == 0 && !wg_dtype_is_float (x->dtype))
    return wg_scope_fail (s, WG_ERROR_SHAPE, _ ("An empty tensor of integers has no median."));
  if (x->numel == 0)
    median = wg_to (s, wg_float (s, NAN), x->device, x->dtype);
  else
    median = wg_own (wg_select (s, wg_gather (s, row, 0, wg_argmedian (s, row, 0)), 0, 0));
  return with_shared_gradient (s, median, x);
}

WgTensor *
wg_positions_of_ranks (WgScope *s, WgTensor *x, int64_t dim, gboolean descending, int64_t first,
                       int64_t count)
{
  dim = wg_wrap_dim_of (s, x, dim);
  if (dim < 0)
    return NULL;
  if (x->dtype == WG_DTYPE_BOOL)
    return wg_refuse_dtype (s, "topk", x->dtype);

  int64_t length = x->ndim > 0 ? x->shape[dim] : 1;
  if (first < 0 || count < 0 || count > length - first)
    return wg_scope_fail (s, WG_ERROR_SHAPE, _ ("k is out of range for a dimension of size %lld."),
                          (long long) length);
  return wg_argsort_part (s, x, dim, descending, first, count);
}

WgTensor *
wg_sorted_values (WgScope *s, WgTensor *x, int64_t dim, WgTensor *order)
{
  WgTensor *values = wg_gather (s, x, dim, order);

  if (values == NULL || wg_layout_is_contiguous (&x->layout))
    return values;
  return wg_copy (s, wg_empty_like (s, x, x->device, x->dtype), values);
}
