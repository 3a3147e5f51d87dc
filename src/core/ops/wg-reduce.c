/* Reductions and scans: the planning around their kernels. */
#include "ops/wg-reduce.h"

#include <math.h>

#include "backend/wg-reduce-steps.h"
#include "cpu/wg-shortcuts.h"
#include "ops/wg-copy.h"
#include "ops/wg-create.h"
#include "ops/wg-launch.h"
#include "ops/wg-pointwise.h"
#include "ops/wg-record.h"
#include "ops/wg-view.h"

/* The saved tensors that a gradient reads: the input and the result. */
enum
{
  READS_X = 1 << 0,
  READS_Y = 1 << 1,
};

typedef struct
{
  const char *name; /* PyTorch's grad_fn; NULL for an op without a gradient */
  const char *name_over_all;
  guint reads;
} Gradient;

static const Gradient reduce_gradients[WG_N_REDUCE_OPS] = {
#define WG_REDUCE_GRADIENT(id, name, name_over_all, reads, expression)                             \
  [WG_REDUCE_##id] = { name, name_over_all, reads },
#include "ops/wg-reduce-gradients.def"
#undef WG_REDUCE_GRADIENT
};

static const Gradient scan_gradients[] = {
  [WG_SCAN_SUM] = { .name = "CumsumBackward0" },
  [WG_SCAN_PRODUCT] = { .name = "CumprodBackward0", .reads = READS_X | READS_Y },
  [WG_SCAN_SOFTMAX] = { .name = "SoftmaxBackward0", .reads = READS_Y },
  [WG_SCAN_LOG_SOFTMAX] = { .name = "LogSoftmaxBackward0", .reads = READS_Y },
};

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

static WgDtype
reduced_dtype (WgReduceOp op, WgDtype dtype)
{
  WgReduceRule rule = wg_reduce_rule (op);

  /* PyTorch gives any() and all() of uint8 as uint8. */
  if (rule == WG_REDUCE_RULE_BOOL && dtype == WG_DTYPE_UINT8)
    return dtype;
  if (rule == WG_REDUCE_RULE_VARIANCE)
    return WG_DTYPE_FLOAT64;
  return wg_reduce_result_dtype (op, dtype);
}

/* Gives @plan the shape and strides of @x, with the kept dimensions first. Returns their number. */
static int
put_kept_dims_first (WgReducePlan *plan, const WgTensor *x, WgDims dims)
{
  int64_t out_stride = wg_dtype_size (plan->out.dtype);
  int n_kept = 0;

  for (int dim = 0; dim < x->ndim; dim++)
    n_kept += !(dims & WG_DIM (dim));

  /* Both kinds are filled in from their ends, since the output's strides grow that way. */
  int next_kept = n_kept - 1;
  int next_reduced = x->ndim - 1;

  for (int dim = x->ndim - 1; dim >= 0; dim--)
    {
      int at;

      if (dims & WG_DIM (dim))
        {
          at = next_reduced--;
          plan->out.strides[at] = 0;
        }
      else
        {
          at = next_kept--;
          plan->out.strides[at] = out_stride;
          out_stride *= x->shape[dim];
        }
      plan->shape[at] = x->shape[dim];
      plan->input.strides[at] = x->strides[dim] * wg_dtype_size (x->dtype);
    }
  return n_kept;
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
  int n_kept;

  plan->op = op;
  plan->compute = wg_dtype_compute (x->dtype);
  plan->divisor = divisor;
  wg_operand_init (&plan->input, x, 0);
  wg_operand_init (&plan->out, out, 0);
  n_kept = put_kept_dims_first (plan, x, dims);

  wg_loop_sort (&loop, 0, n_kept, 0);
  plan->n_kept = wg_loop_merge (&loop, 0, n_kept);
  /* Reordering the reduced dimensions would change a position. */
  if (wg_reduce_rule (op) != WG_REDUCE_RULE_POSITION)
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

static void
launch_reduction (WgScope *s, WgReduceOp op, WgTensor *x, WgDims dims, double divisor,
                  WgTensor *out)
{
  WgReducePlan plan;

  if (plan_reduction (s, &plan, op, x, dims, divisor, out))
    wg_launch (s, x->device, reduce, &plan);
}

static void
find_reduced_shape (WgLayout *shape, const WgTensor *x, WgDims dims, gboolean keepdim)
{
  shape->ndim = 0;
  for (int i = 0; i < x->ndim; i++)
    if (!(dims & WG_DIM (i)) || keepdim)
      shape->shape[shape->ndim++] = dims & WG_DIM (i) ? 1 : x->shape[i];
}

static void
refuse_empty (WgScope *s, WgErrorCode code, const WgTensor *x)
{
  wg_scope_fail (s, code, _ ("There is no minimum or maximum over an empty dimension of shape %s."),
                 wg_shape_text (x));
}

void
wg_check_can_select (WgScope *s, const WgTensor *x, WgDims dims)
{
  if (!s->error && wg_dims_count (x, dims) == 0)
    refuse_empty (s, WG_ERROR_INDEX, x);
}

/* Fills @out with the result of reducing no elements. */
static void
reduce_nothing (WgScope *s, WgReduceOp op, WgTensor *x, double divisor, WgTensor *out)
{
  WgReduceRule rule = wg_reduce_rule (op);

  if (rule == WG_REDUCE_RULE_SELECT || rule == WG_REDUCE_RULE_POSITION)
    refuse_empty (s, WG_ERROR_SHAPE, x);
  else if (rule == WG_REDUCE_RULE_VARIANCE || divisor == 0)
    wg_fill (s, out, wg_float (s, NAN));
  else if (wg_dtype_is_float (x->dtype))
    wg_fill (s, out, wg_float (s, wg_reduce_finish (op, wg_reduce_identity_f64 (op), divisor)));
  else
    wg_fill (s, out, wg_int (s, wg_reduce_identity_i64 (op)));
}

static void
save_for_gradient (WgNode *node, const Gradient *gradient, WgTensor *x, WgTensor *result)
{
  if (gradient->reads & READS_X)
    wg_saved_set (&node->edges[0].value, x);
  if (gradient->reads & READS_Y)
    wg_saved_set (&node->result, result);
}

static void
record_reduction (WgScope *s, WgReduceOp op, WgTensor *x, WgDims dims, double divisor,
                  WgTensor *result)
{
  const Gradient *gradient = &reduce_gradients[op];
  const char *name = dims == WG_ALL_DIMS ? gradient->name_over_all : gradient->name;
  WgNode *node = wg_record (s, result, WG_NODE_REDUCE, name ? name : "NotImplemented", &x, 1);

  if (!node)
    return;
  node->op = op;
  node->integers[0] = dims;
  node->numbers[0] = divisor;
  save_for_gradient (node, gradient, x, result);
}

/* Where a kernel that reads @x writes its result: in @out if it can, or else in a new tensor. */
static WgTensor *
choose_destination (WgScope *s, WgTensor *x, WgDtype dtype, const WgLayout *shape, WgTensor *out)
{
  if (wg_fits_out (out, dtype, shape, x, NULL))
    return out;
  return wg_empty (s, x->device, dtype, shape->shape, shape->ndim);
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
  WgTensor *result;
  WgLayout shape;

  if (!wg_reduce_takes_integers (op) && !wg_check_float (s, wg_reduce_name (op), x))
    return NULL;
  find_reduced_shape (&shape, x, dims, keepdim);
  result = choose_destination (s, x, reduced_dtype (op, x->dtype), &shape, out);
  if (!result)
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
  WgTensor *mean = reduce (s, WG_REDUCE_SUM, x, dims, keepdim, wg_dims_count (x, dims), NULL);

  return wg_named (mean, dims == WG_ALL_DIMS ? "MeanBackward0" : "MeanBackward1");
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
  if (s->error)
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
    {
      int n_added = x->ndim - ndim;

      if (i < n_added || shape[i - n_added] != x->shape[i])
        dims |= WG_DIM (i);
    }
  if (dims == 0)
    return x;
  return wg_reshape (s, wg_sum (s, x, dims, TRUE), shape, ndim);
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
      /* The scanned dimension goes last, and those after it move up. */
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
  gboolean is_softmax = op == WG_SCAN_SOFTMAX || op == WG_SCAN_LOG_SOFTMAX;
  WgTensor *result;
  WgNode *node;

  if (s->error)
    return NULL;
  dim = wg_wrap_dim (s, dim, x->ndim);
  if (dim < 0 || (out && !wg_check_out (s, out, &x, 1)))
    return NULL;
  if (is_softmax && !wg_check_float (s, "softmax", x))
    return NULL;

  result = choose_destination (s, x, reduced_dtype (WG_REDUCE_SUM, x->dtype), &x->layout, out);
  if (!result)
    return NULL;
  if (x->numel > 0)
    launch_scan (s, op, x, dim, result);

  node = wg_record (s, result, WG_NODE_SCAN, scan_gradients[op].name, &x, 1);
  if (node)
    {
      node->op = op;
      node->integers[0] = dim;
      save_for_gradient (node, &scan_gradients[op], x, result);
    }
  return deliver (s, result, out);
}
