/* Sums, means, norms and scans. */
#include <math.h>

#include "ops/wg-statistics.h"
#include "script/torch/wg-binding.h"

/* Integers are summed as int64, and dtype= may ask for a narrower result. */
static WgTensor *
out_for (const WgOpCall *call, const WgArg *dtype)
{
  return wg_given (*dtype) ? NULL : call->out;
}

WG_BINDING (accumulate)
{
  WgTensor *x = wg_arg_cast (s, &a[3], a[0].tensor);

  return wg_arg_cast (
      s, &a[3],
      wg_reduce (s, call->data, x, wg_arg_dims (s, &a[1], x), a[2].integer, out_for (call, &a[3])));
}

/* Without a dim there is no keepdim either. The data is -1 for the mean. */
WG_BINDING (accumulate_all)
{
  WgTensor *x = a[0].tensor;

  x = wg_arg_cast (s, &a[1], wg_tensor_is_sparse (x) ? x->sparse_values : x);
  if (call->data < 0)
    return wg_mean (s, x, WG_ALL_DIMS, FALSE);
  return wg_arg_cast (s, &a[1],
                      wg_reduce (s, call->data, x, WG_ALL_DIMS, FALSE, out_for (call, &a[1])));
}

WG_BINDING (reduce)
{
  WgTensor *x = a[0].tensor;
  gboolean none = a[1].integers && a[1].count == 0
                  && (call->data == WG_REDUCE_ANY || call->data == WG_REDUCE_ALL);

  return wg_reduce (s, call->data, x, none ? 0 : wg_arg_dims (s, &a[1], x), a[2].integer,
                    call->out);
}

WG_BINDING (mean)
{
  WgTensor *x = wg_arg_cast (s, &a[3], a[0].tensor);

  return wg_mean (s, x, wg_arg_dims (s, &a[1], x), a[2].integer);
}

/* The data is 1 for nanmean. */
WG_BINDING (sum_of_numbers)
{
  WgTensor *x = wg_arg_cast (s, &a[3], a[0].tensor);
  WgTensor *is_number = wg_map2 (s, WG_MAP_EQ, x, x);
  WgDims dims = wg_arg_dims (s, &a[1], x);
  WgTensor *numbers = wg_where (s, is_number, wg_detach (s, x), wg_bool (s, FALSE));
  WgTensor *sum = wg_sum (s, wg_with_slope (s, numbers, x, is_number), dims, a[2].integer);

  if (!call->data)
    return wg_arg_cast (s, &a[3], sum);
  return wg_check_float (s, call->name, x)
             ? wg_div (s, sum, wg_sum (s, is_number, dims, a[2].integer))
             : NULL;
}

WG_BINDING (count_nonzero)
{
  return wg_sum (s, wg_cast (s, a[0].tensor, WG_DTYPE_BOOL), wg_arg_dims (s, &a[1], a[0].tensor),
                 FALSE);
}

enum
{
  ROOT = 1 << 0,
  WITH_MEAN = 1 << 1,
};

static WgTensor *
spread (WgScope *s, WgOpCall *call, WgTensor *x, WgDims dims, gboolean keepdim, double correction)
{
  const char *name = call->data & ROOT ? "StdMeanBackward0" : "VarMeanBackward0";
  WgTensor *result =
      call->data & ROOT
          ? wg_deviation (s, x, dims, keepdim, correction)
          : wg_named (wg_cast (s, wg_variance (s, x, dims, keepdim, correction), x->dtype),
                      "VarBackward0");

  if (!(call->data & WITH_MEAN))
    return result;
  return wg_give_tensors (
      s, call, &wg_tuple_type,
      (WgTensor *[]){ wg_named (result, name), wg_named (wg_mean (s, x, dims, keepdim), name) }, 2);
}

WG_BINDING (spread_along)
{
  if (wg_given (a[2]) && wg_given (a[4]))
    return wg_scope_raise (s, WG_RAISE_TYPE, _ ("Give unbiased or correction, not both."));
  return spread (s, call, a[0].tensor, wg_arg_dims (s, &a[1], a[0].tensor), a[3].integer,
                 wg_given (a[4]) ? a[4].real : a[2].integer);
}

WG_BINDING (spread_of_all)
{
  return spread (s, call, a[0].tensor, WG_ALL_DIMS, FALSE, a[1].integer);
}

WG_BINDING (logsumexp)
{
  return wg_logsumexp (s, a[0].tensor, wg_arg_dims (s, &a[1], a[0].tensor), a[2].integer);
}

WG_BINDING (vector_norm)
{
  WgDtype dtype = a[0].tensor->dtype;

  if (!wg_check_float (s, call->name, a[0].tensor))
    return NULL;
  if (wg_given (a[4]) && wg_promote_dtypes (dtype, a[4].dtype) != a[4].dtype)
    return wg_scope_fail (s, WG_ERROR_TYPE,
                          _ ("A %s result cannot be stored in a tensor of type %s."),
                          wg_dtype_name (dtype), wg_dtype_name (a[4].dtype));
  return wg_norm (s, wg_arg_cast (s, &a[4], a[0].tensor),
                  wg_given (a[1]) && a[1].value.type != &wg_str_type ? a[1].real : 2,
                  wg_arg_dims (s, &a[2], a[0].tensor), a[3].integer);
}

WG_BINDING (frobenius_norm)
{
  return wg_choose_from (s, &a[1], "fro") < 0 ? NULL : vector_norm (s, a, call);
}

/* With two dimensions, linalg.norm is a matrix norm. Those that need singular values are missing.
 */
WG_BINDING (linalg_norm)
{
  WgTensor *x = a[0].tensor;
  WgTensor *sums;
  int count = wg_given (a[2]) ? a[2].count : x->ndim;
  int rows;
  int columns;
  double order = a[1].real;

  if (!wg_given (a[1]) || count == 1)
    return vector_norm (s, a, call);
  if (count != 2 || (fabs (order) != 1 && !isinf (order)))
    return wg_scope_fail (
        s, WG_ERROR_UNSUPPORTED,
        _ ("Only the matrix norms 'fro', 1, -1, inf and -inf are available, over two dimensions."));
  rows = wg_given (a[2]) ? wg_wrap_dim (s, a[2].integers[0], x->ndim) : 0;
  columns = wg_given (a[2]) ? wg_wrap_dim (s, a[2].integers[1], x->ndim) : 1;
  sums = wg_norm (s, wg_arg_cast (s, &a[4], x), 1, WG_DIM (isinf (order) ? columns : rows), TRUE);
  return wg_reduce (s, order > 0 ? WG_REDUCE_MAX : WG_REDUCE_MIN, sums, wg_arg_dims (s, &a[2], x),
                    a[3].integer, NULL);
}

WG_BINDING (pairwise_distance)
{
  WgTensor *differences = wg_add (s, wg_sub (s, a[0].tensor, a[1].tensor), wg_float (s, a[3].real));

  return differences
             ? wg_norm (s, differences, a[2].real, WG_DIM (differences->ndim - 1), a[4].integer)
             : NULL;
}

WG_BINDING (distance)
{
  return wg_norm (s, wg_sub (s, a[0].tensor, a[1].tensor), a[2].real, WG_ALL_DIMS, FALSE);
}

WG_BINDING (scan)
{
  WgTensor *x = wg_arg_cast (s, &a[2], a[0].tensor);

  return wg_arg_cast (s, &a[2], wg_scan (s, call->data, x, a[1].integer, out_for (call, &a[2])));
}

/* Without a dim, torch.nn.functional picks one by an old rule. */
WG_BINDING (scan_functional)
{
  WgTensor *x = wg_arg_cast (s, &a[2], a[0].tensor);
  int ndim = a[0].tensor->ndim;
  int64_t dim = wg_given (a[1]) ? a[1].integer : ndim != 0 && ndim != 1 && ndim != 3;

  return call->data < 0 ? wg_scan (s, WG_SCAN_SOFTMAX, wg_neg (s, x), dim, NULL)
                        : wg_scan (s, call->data, x, dim, NULL);
}

WG_BINDING (diff)
{
  WgTensor *x = a[0].tensor;
  WgMapOp op = x->dtype == WG_DTYPE_BOOL ? WG_MAP_NE : WG_MAP_SUB;
  int dim = wg_check_ndim (s, call->name, x, 1, WG_MAX_DIMS)
                ? wg_wrap_dim (s, a[2].integer, x->ndim)
                : -1;

  if (dim < 0 || a[1].integer < 0)
    return wg_scope_fail (s, WG_ERROR_FAILED, _ ("The order of a difference cannot be negative."));
  for (int64_t i = 0; i < a[1].integer && x && x->shape[dim] > 0; i++)
    x = wg_map2 (s, op, wg_slice (s, x, dim, 1, G_MAXINT64, 1), wg_slice (s, x, dim, 0, -1, 1));
  return x == a[0].tensor ? wg_clone (s, x) : x;
}

#define OVER_DIMS "Tensor input, ints dim=None, bool keepdim=False"

#define AS_DTYPE ", *, dtype dtype=None"
#define NORM(order) "Tensor input, " order ", ints dim=None, bool keepdim=False" AS_DTYPE
#define SPREAD(names, data, forms)                                                                   \
  { names,                                                                                           \
    "Tensor input, ints dim=None, bool unbiased=True, bool keepdim=False, *, float correction=None", \
    spread_along, data, forms },                                                                     \
  {                                                                                                  \
    names, "Tensor input, bool unbiased", spread_of_all, data, forms                                 \
  }

/* clang-format off */
const WgBinding wg_reduce_bindings[] = {
  { "sum", "Tensor input" AS_DTYPE, accumulate_all, WG_REDUCE_SUM, WG_BOTH_OUT | WG_IN_SPARSE |
    WG_TAKES_SPARSE },
  { "sum", "Tensor input, ints? dim, bool keepdim=False" AS_DTYPE, accumulate, WG_REDUCE_SUM,
    WG_BOTH_OUT, "SumBackward1" },
  { "prod", "Tensor input" AS_DTYPE, accumulate_all, WG_REDUCE_PRODUCT, WG_BOTH_OUT },
  { "prod", "Tensor input, int dim, bool keepdim=False" AS_DTYPE, accumulate, WG_REDUCE_PRODUCT,
    WG_BOTH_OUT },
  { "mean", "Tensor input" AS_DTYPE, accumulate_all, -1, WG_BOTH_OUT },
  { "mean", "Tensor input, ints? dim, bool keepdim=False" AS_DTYPE, mean, 0, WG_BOTH_OUT,
    "MeanBackward1" },
  { "nansum", OVER_DIMS AS_DTYPE, sum_of_numbers, 0, WG_BOTH_OUT, "NansumBackward0" },
  { "nanmean", OVER_DIMS AS_DTYPE, sum_of_numbers, 1, WG_BOTH_OUT },
  { "amax", OVER_DIMS, reduce, WG_REDUCE_MAX, WG_BOTH_OUT },
  { "amin", OVER_DIMS, reduce, WG_REDUCE_MIN, WG_BOTH_OUT },
  { "any", OVER_DIMS, reduce, WG_REDUCE_ANY, WG_BOTH_OUT },
  { "all", OVER_DIMS, reduce, WG_REDUCE_ALL, WG_BOTH_OUT },
  { "count_nonzero", "Tensor input, ints dim=None", count_nonzero, 0, WG_BOTH },
  SPREAD ("var", 0, WG_BOTH_OUT), SPREAD ("std", ROOT, WG_BOTH_OUT),
  SPREAD ("var_mean", WITH_MEAN, WG_IN_TORCH), SPREAD ("std_mean", ROOT | WITH_MEAN, WG_IN_TORCH),
  { "logsumexp", "Tensor input, ints dim, bool keepdim=False", logsumexp, 0, WG_BOTH_OUT |
    WG_IN_SPECIAL },
  { "norm", NORM ("float p=None"), vector_norm, 0, WG_BOTH_OUT },
  { "norm", NORM ("str p"), frobenius_norm, 0, WG_BOTH_OUT },
  { "norm", NORM ("float ord=None"), linalg_norm, 0, WG_IN_LINALG | WG_TAKES_OUT },
  { "norm", NORM ("str ord"), frobenius_norm, 0, WG_IN_LINALG | WG_TAKES_OUT },
  { "vector_norm", NORM ("float ord=None"), vector_norm, 0, WG_IN_LINALG | WG_TAKES_OUT },
  { "dist", "Tensor input, Tensor other, float p=2", distance, 0, WG_BOTH, "DistBackward0" },
  { "pairwise_distance", "Tensor x1, Tensor x2, float p=2, float eps=1e-6, bool keepdim=False",
    pairwise_distance, 0, WG_IN_FUNCTIONAL, "NormBackward1" },
  { "cumsum", "Tensor input, int dim" AS_DTYPE, scan, WG_SCAN_SUM, WG_EVERY_FORM },
  { "cumprod", "Tensor input, int dim" AS_DTYPE, scan, WG_SCAN_PRODUCT, WG_EVERY_FORM },
  { "softmax", "Tensor input, int dim, dtype dtype=None", scan, WG_SCAN_SOFTMAX, WG_BOTH_OUT |
    WG_IN_SPECIAL },
  { "softmax", "Tensor input, int dim=None" AS_DTYPE, scan_functional, WG_SCAN_SOFTMAX,
    WG_IN_FUNCTIONAL },
  { "log_softmax", "Tensor input, int dim, dtype dtype=None", scan, WG_SCAN_LOG_SOFTMAX,
    WG_BOTH_OUT | WG_IN_SPECIAL },
  { "log_softmax", "Tensor input, int dim=None" AS_DTYPE, scan_functional, WG_SCAN_LOG_SOFTMAX,
    WG_IN_FUNCTIONAL },
  { "softmin", "Tensor input, int dim=None" AS_DTYPE, scan_functional, -1, WG_IN_FUNCTIONAL },
  { "diff", "Tensor input, int n=1, int dim=-1", diff, 0, WG_BOTH_OUT },
  { NULL },
};
/* clang-format on */
