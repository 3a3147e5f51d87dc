/* Reductions and scans: the planning around their kernels. */
#include "ops/wg-reduce.h"

#include <math.h>

#include "cpu/wg-shortcuts.h"
#include "ops/wg-copy.h"
#include "ops/wg-create.h"
#include "ops/wg-launch.h"
#include "ops/wg-pointwise.h"
#include "ops/wg-record.h"
#include "ops/wg-view.h"

WgDims
wg_dims_from_list (WgScope *s, const int64_t *dims, int count, int ndim)
{
  WgDims set = 0;

  for (int i = 0; i < count; i++)
    {
      int dim = wg_wrap_dim (s, dims[i], ndim);

      if (set & WG_DIM (dim))
        wg_scope_fail (s, WG_ERROR_SHAPE, _ ("Dimension %d is listed more than once."), dim);
      set |= WG_DIM (dim);
    }
  return count > 0 ? set : WG_ALL_DIMS;
}

int64_t
wg_dims_count (const WgTensor *x, WgDims dims)
{
  int64_t count = 1;

  for (int i = 0; i < x->ndim; i++)
    if (dims & WG_DIM (i))
      count *= x->shape[i];
  return count;
}

static gboolean
finds_position (WgReduceOp op)
{
  return op == WG_REDUCE_ARGMIN || op == WG_REDUCE_ARGMAX;
}

static WgDtype
reduced_dtype (WgReduceOp op, WgDtype dtype)
{
  if (op == WG_REDUCE_ANY || op == WG_REDUCE_ALL)
    return dtype == WG_DTYPE_UINT8 ? dtype : WG_DTYPE_BOOL;
  if (finds_position (op)
      || (!wg_dtype_is_float (dtype) && (op == WG_REDUCE_SUM || op == WG_REDUCE_PRODUCT)))
    return WG_DTYPE_INT64;
  return dtype;
}

/* @out is contiguous. */
static gboolean
plan_reduction (WgScope *s, WgReducePlan *plan, WgReduceOp op, WgTensor *x, WgDims dims,
                double divisor, WgTensor *out)
{
  WgLoop loop = { .ndim = x->ndim,
                  .shape = plan->shape,
                  .n_operands = 2,
                  .strides = { plan->input.strides, plan->out.strides } };
  int64_t out_stride = wg_dtype_size (out->dtype);
  int n_kept = 0;

  plan->op = op;
  plan->compute = wg_dtype_compute (x->dtype);
  plan->divisor = divisor;
  wg_operand_init (&plan->input, x, 0);
  wg_operand_init (&plan->out, out, 0);
  for (int i = 0; i < x->ndim; i++)
    n_kept += !(dims & WG_DIM (i));
  for (int i = x->ndim - 1, kept = n_kept, reduced = x->ndim; i >= 0; i--)
    {
      int at = dims & WG_DIM (i) ? --reduced : --kept;

      plan->shape[at] = x->shape[i];
      plan->input.strides[at] = x->strides[i] * wg_dtype_size (x->dtype);
      plan->out.strides[at] = at < n_kept ? out_stride : 0;
      if (at < n_kept)
        out_stride *= x->shape[i];
    }

  wg_loop_sort (&loop, 0, n_kept, 0);
  plan->n_kept = wg_loop_merge (&loop, 0, n_kept);
  if (!finds_position (op))
    wg_loop_sort (&loop, plan->n_kept, loop.ndim, 0);
  if (wg_loop_merge (&loop, plan->n_kept, loop.ndim) == 0)
    {
      if (loop.ndim == WG_MAX_DIMS)
        {
          wg_scope_fail (s, WG_ERROR_SHAPE, _ ("There is no dimension to reduce."));
          return FALSE;
        }
      wg_loop_pad (&loop);
    }
  plan->ndim = loop.ndim;
  return TRUE;
}

static WgTensor *
launch_reduction (WgScope *s, WgReduceOp op, WgTensor *x, WgDims dims, double divisor,
                  WgTensor *out)
{
  WgReducePlan plan;

  if (!plan_reduction (s, &plan, op, x, dims, divisor, out))
    return NULL;
  return wg_launch (s, x->device, reduce, &plan) ? out : NULL;
}

static void
find_reduced_shape (WgLayout *shape, const WgTensor *x, WgDims dims, gboolean keepdim)
{
  shape->ndim = 0;
  for (int i = 0; i < x->ndim; i++)
    if (!(dims & WG_DIM (i)) || keepdim)
      shape->shape[shape->ndim++] = dims & WG_DIM (i) ? 1 : x->shape[i];
}

static WgTensor *
reduce_nothing (WgScope *s, WgReduceOp op, WgTensor *x, double divisor, WgTensor *out)
{
  switch (op)
    {
    case WG_REDUCE_SUM:
    case WG_REDUCE_ANY:
      return wg_fill (s, out, wg_float (s, divisor > 0 ? 0 : NAN));
    case WG_REDUCE_PRODUCT:
    case WG_REDUCE_ALL:
      return wg_fill (s, out, wg_int (s, 1));
    case WG_REDUCE_VARIANCE:
      return wg_fill (s, out, wg_float (s, NAN));
    default:
      return wg_scope_fail (
          s, WG_ERROR_SHAPE,
          _ ("There is no minimum or maximum over an empty dimension of shape %s."),
          wg_shape_text (x));
    }
}

static void
record_reduction (WgScope *s, WgReduceOp op, WgTensor *x, WgDims dims, double divisor,
                  WgTensor *result)
{
  static const char *const names[WG_REDUCE_VARIANCE + 1][2] = {
    [WG_REDUCE_SUM] = { "SumBackward1", "SumBackward0" },
    [WG_REDUCE_PRODUCT] = { "ProdBackward1", "ProdBackward0" },
    [WG_REDUCE_MIN] = { "AminBackward0", "AminBackward0" },
    [WG_REDUCE_MAX] = { "AmaxBackward0", "AmaxBackward0" },
    [WG_REDUCE_VARIANCE] = { "VarBackward0", "VarBackward0" },
  };
  WgNode *node = wg_record (s, result, WG_NODE_REDUCE, names[op][dims == WG_ALL_DIMS], &x, 1);

  if (!node)
    return;
  node->op = op;
  node->integers[0] = dims;
  node->numbers[0] = divisor;
  if (op != WG_REDUCE_SUM)
    wg_saved_set (&node->edges[0].value, x);
  if (op != WG_REDUCE_SUM && op != WG_REDUCE_VARIANCE)
    wg_saved_set (&node->result, result);
}

/* Ends an op whose kernel wrote @result, which is either @out or new. */
static WgTensor *
deliver (WgScope *s, WgTensor *result, WgTensor *out)
{
  if (s->error)
    return NULL;
  if (result == out)
    wg_tensor_mark_changed (out);
  return out ? wg_store (s, out, result) : result;
}

static WgTensor *
reduce (WgScope *s, WgReduceOp op, WgTensor *x, WgDims dims, gboolean keepdim, double divisor,
        WgTensor *out)
{
  WgDtype dtype = op == WG_REDUCE_VARIANCE ? WG_DTYPE_FLOAT64 : reduced_dtype (op, x->dtype);
  WgTensor *result = out;
  WgLayout shape;

  find_reduced_shape (&shape, x, dims, keepdim);
  if (!wg_fits_out (out, dtype, &shape, x, NULL)
      && !(result = wg_empty (s, x->device, dtype, shape.shape, shape.ndim)))
    return NULL;
  if (wg_dims_count (x, dims) == 0)
    reduce_nothing (s, op, x, divisor, result);
  else if (result->numel > 0)
    launch_reduction (s, op, x, dims, divisor, result);
  record_reduction (s, op, x, dims, divisor, result);
  return deliver (s, result, out);
}

WgTensor *
wg_reduce (WgScope *s, WgReduceOp op, WgTensor *x, WgDims dims, gboolean keepdim, WgTensor *out)
{
  if (s->error || (out && !wg_check_out (s, out, &x, 1)))
    return NULL;
  return reduce (s, op, x, dims, keepdim, 1, out);
}

WgTensor *
wg_mean (WgScope *s, WgTensor *x, WgDims dims, gboolean keepdim)
{
  if (!wg_check_float (s, "mean", x))
    return NULL;
  return wg_named (reduce (s, WG_REDUCE_SUM, x, dims, keepdim, wg_dims_count (x, dims), NULL),
                   dims == WG_ALL_DIMS ? "MeanBackward0" : "MeanBackward1");
}

WgTensor *
wg_sum_squares (WgScope *s, WgTensor *x, WgDims dims, gboolean keepdim)
{
  WgReducePlan plan;
  WgTensor *result;
  WgLayout shape;

  if (s->error)
    return NULL;
  if (!wg_device_is_cpu (x->device) || x->numel == 0 || wg_is_recording (s, &x, 1))
    return wg_sum (s, wg_map2 (s, WG_MAP_POW, wg_widen (s, x), wg_float (s, 2)), dims, keepdim);

  find_reduced_shape (&shape, x, dims, keepdim);
  result = wg_empty (s, x->device, MAX (x->dtype, WG_DTYPE_FLOAT32), shape.shape, shape.ndim);
  if (!result || !plan_reduction (s, &plan, WG_REDUCE_SUM, x, dims, 1, result))
    return NULL;
  return wg_cpu_sum_squares (&plan, &s->error) ? result : NULL;
}

WgTensor *
wg_variance (WgScope *s, WgTensor *x, WgDims dims, gboolean keepdim, double correction)
{
  if (!wg_check_float (s, "var", x))
    return NULL;
  return reduce (s, WG_REDUCE_VARIANCE, x, dims, keepdim,
                 MAX (wg_dims_count (x, dims) - correction, 0), NULL);
}

WgTensor *
wg_sum_to (WgScope *s, WgTensor *x, const int64_t *shape, int ndim)
{
  WgDims dims = 0;

  if (s->error)
    return NULL;
  for (int i = 0; i < x->ndim; i++)
    if (i < x->ndim - ndim || shape[i - (x->ndim - ndim)] != x->shape[i])
      dims |= WG_DIM (i);
  return dims ? wg_reshape (s, wg_sum (s, x, dims, TRUE), shape, ndim) : x;
}

WgTensor *
wg_unreduce (WgScope *s, WgTensor *x, const WgLayout *shape, WgDims dims)
{
  int64_t sizes[WG_MAX_DIMS];

  for (int i = 0; i < shape->ndim; i++)
    sizes[i] = dims & WG_DIM (i) ? 1 : shape->shape[i];
  return wg_reshape (s, x, sizes, shape->ndim);
}

static void
launch_scan (WgScope *s, WgScanOp op, WgTensor *x, int dim, WgTensor *out)
{
  WgScanPlan plan;
  WgLoop loop = { .ndim = x->ndim,
                  .shape = plan.shape,
                  .n_operands = 2,
                  .strides = { plan.input.strides, plan.out.strides } };

  plan.op = op;
  plan.compute = wg_dtype_compute (x->dtype);
  wg_operand_init (&plan.input, x, 0);
  wg_operand_init (&plan.out, out, 0);
  for (int i = 0; i < x->ndim; i++)
    {
      int at = i == dim ? x->ndim - 1 : i - (i > dim);

      plan.shape[at] = x->shape[i];
      plan.input.strides[at] = x->strides[i] * wg_dtype_size (x->dtype);
      plan.out.strides[at] = out->strides[i] * wg_dtype_size (out->dtype);
    }
  if (x->ndim == 0)
    wg_loop_pad (&loop);
  wg_loop_merge (&loop, 0, loop.ndim - 1);
  plan.ndim = loop.ndim;
  wg_launch (s, x->device, scan, &plan);
}

WgTensor *
wg_scan (WgScope *s, WgScanOp op, WgTensor *x, int64_t dim, WgTensor *out)
{
  static const char *const names[] = { "CumsumBackward0", "CumprodBackward0", "SoftmaxBackward0",
                                       "LogSoftmaxBackward0" };
  WgTensor *result = out;
  WgDtype dtype;
  WgNode *node;

  if (s->error || (dim = wg_wrap_dim (s, dim, x->ndim)) < 0
      || (out && !wg_check_out (s, out, &x, 1))
      || (op >= WG_SCAN_SOFTMAX && !wg_check_float (s, "softmax", x)))
    return NULL;
  dtype = reduced_dtype (WG_REDUCE_SUM, x->dtype);
  if (!wg_fits_out (out, dtype, &x->layout, x, NULL)
      && !(result = wg_empty (s, x->device, dtype, x->shape, x->ndim)))
    return NULL;
  if (x->numel > 0)
    launch_scan (s, op, x, dim, result);
  if ((node = wg_record (s, result, WG_NODE_SCAN, names[op], &x, 1)))
    {
      node->op = op;
      node->integers[0] = dim;
      if (op == WG_SCAN_PRODUCT)
        wg_saved_set (&node->edges[0].value, x);
      if (op != WG_SCAN_SUM)
        wg_saved_set (&node->result, result);
    }
  return deliver (s, result, out);
}
