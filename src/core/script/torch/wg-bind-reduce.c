/* Sums, means, norms and scans. */
#include <math.h>

#include "backend/wg-reduce-steps.h"
#include "ops/wg-statistics.h"
#include "script/torch/wg-binding.h"

/* Integers are summed as int64, and dtype= may ask for a narrower result. The kernel cannot write
 * straight into out= then. */
static WgTensor *
out_for (const WgOpCall *call, const WgArg *dtype)
{
  return wg_given (*dtype) ? NULL : call->out;
}

/* The zeros of a sparse tensor add nothing to its sum. */
static WgTensor *
stored_values (WgTensor *x)
{
  return wg_tensor_is_sparse (x) ? x->sparse_values : x;
}

/* Runs the row's op, converting both its input and its result as @dtype says. */
static WgTensor *
reduce_as (WgScope *s, const WgOpCall *call, WgTensor *x, WgDims dims, gboolean keepdim,
           const WgArg *dtype)
{
  WgTensor *converted = wg_arg_cast (s, dtype, x);
  WgTensor *result = wg_reduce (s, call->data, converted, dims, keepdim, out_for (call, dtype));

  return wg_arg_cast (s, dtype, result);
}

WG_DEFINE_BINDING (accumulate, input, dim, keepdim, dtype)
{
  WgTensor *x = args->input.tensor;

  return reduce_as (s, call, x, wg_arg_dims (s, &args->dim, x), args->keepdim.integer,
                    &args->dtype);
}

WG_DEFINE_BINDING (accumulate_all, input, dtype)
{
  return reduce_as (s, call, stored_values (args->input.tensor), WG_ALL_DIMS, FALSE, &args->dtype);
}

WG_DEFINE_BINDING (reduce, input, dim, keepdim)
{
  WgTensor *x = args->input.tensor;
  WgReduceOp op = call->data;
  WgDims dims = wg_arg_dims (s, &args->dim, x);
  gboolean is_empty_list = args->dim.integers != NULL && args->dim.count == 0;

  /* In PyTorch, dim=() means no dimensions to any() and all(), and all of them to the others. */
  if (is_empty_list && wg_reduce_rule (op) == WG_REDUCE_RULE_BOOL)
    dims = 0;
  if (dims != WG_ALL_DIMS && wg_reduce_rule (op) == WG_REDUCE_RULE_SELECT)
    wg_check_can_select (s, x, dims);
  return wg_reduce (s, op, x, dims, args->keepdim.integer, call->out);
}

WG_DEFINE_BINDING (mean, input, dim, keepdim, dtype)
{
  WgTensor *x = wg_arg_cast (s, &args->dtype, args->input.tensor);

  return wg_mean (s, x, wg_arg_dims (s, &args->dim, x), args->keepdim.integer);
}

WG_DEFINE_BINDING (mean_of_all, input, dtype)
{
  return wg_mean (s, wg_arg_cast (s, &args->dtype, args->input.tensor), WG_ALL_DIMS, FALSE);
}

WG_DEFINE_BINDING (nansum, input, dim, keepdim, dtype)
{
  WgTensor *x = wg_arg_cast (s, &args->dtype, args->input.tensor);
  WgTensor *sum = wg_nansum (s, x, wg_arg_dims (s, &args->dim, x), args->keepdim.integer);

  return wg_arg_cast (s, &args->dtype, sum);
}

WG_DEFINE_BINDING (nanmean, input, dim, keepdim, dtype)
{
  WgTensor *x = wg_arg_cast (s, &args->dtype, args->input.tensor);

  return wg_nanmean (s, x, wg_arg_dims (s, &args->dim, x), args->keepdim.integer);
}

WG_DEFINE_BINDING (count_nonzero, input, dim)
{
  WgTensor *x = args->input.tensor;

  return wg_sum (s, wg_cast (s, x, WG_DTYPE_BOOL), wg_arg_dims (s, &args->dim, x), FALSE);
}

/* The measures of spread, which share their signatures. */
typedef enum
{
  VAR,
  STD,
  VAR_MEAN,
  STD_MEAN,
} Spread;

static WgTensor *
variance_in_own_dtype (WgScope *s, WgTensor *x, WgDims dims, gboolean keepdim, double correction)
{
  WgTensor *variance = wg_variance (s, x, dims, keepdim, correction);

  return wg_named (wg_cast (s, variance, x->dtype), "VarBackward0");
}

static const struct
{
  WgTensor *(*compute) (WgScope *s, WgTensor *x, WgDims dims, gboolean keepdim, double correction);
  const char *pair_grad_fn; /* NULL unless the mean is returned too */
} spreads[] = {
  [VAR] = { variance_in_own_dtype, NULL },
  [STD] = { wg_deviation, NULL },
  [VAR_MEAN] = { variance_in_own_dtype, "VarMeanBackward0" },
  [STD_MEAN] = { wg_deviation, "StdMeanBackward0" },
};

static WgTensor *
give_spread (WgScope *s, WgOpCall *call, WgTensor *x, WgDims dims, gboolean keepdim,
             double correction)
{
  const char *grad_fn = spreads[call->data].pair_grad_fn;
  WgTensor *spread = spreads[call->data].compute (s, x, dims, keepdim, correction);

  if (grad_fn == NULL)
    return spread;

  WgTensor *pair[] = { wg_named (spread, grad_fn),
                       wg_named (wg_mean (s, x, dims, keepdim), grad_fn) };

  return wg_give_tensors (s, call, &wg_tuple_type, pair, G_N_ELEMENTS (pair));
}

WG_DEFINE_BINDING (spread_along, input, dim, unbiased, keepdim, correction)
{
  WgTensor *x = args->input.tensor;
  double correction = wg_given (args->correction) ? args->correction.real : args->unbiased.integer;

  if (wg_given (args->unbiased) && wg_given (args->correction))
    return wg_scope_raise (s, WG_RAISE_TYPE, _ ("Give unbiased or correction, not both."));
  return give_spread (s, call, x, wg_arg_dims (s, &args->dim, x), args->keepdim.integer,
                      correction);
}

WG_DEFINE_BINDING (spread_of_all, input, unbiased)
{
  return give_spread (s, call, args->input.tensor, WG_ALL_DIMS, FALSE, args->unbiased.integer);
}

WG_DEFINE_BINDING (logsumexp, input, dim, keepdim)
{
  WgTensor *x = args->input.tensor;

  return wg_logsumexp (s, x, wg_arg_dims (s, &args->dim, x), args->keepdim.integer);
}

static WgTensor *
vector_norm_as (WgScope *s, const WgOpCall *call, WgTensor *x, double order, const WgArg *dim,
                gboolean keepdim, const WgArg *dtype)
{
  if (!wg_check_float (s, call->name, x))
    return NULL;
  if (wg_given (*dtype) && wg_promote_dtypes (x->dtype, dtype->dtype) != dtype->dtype)
    return wg_scope_fail (s, WG_ERROR_TYPE,
                          _ ("A %s result cannot be stored in a tensor of type %s."),
                          wg_dtype_name (x->dtype), wg_dtype_name (dtype->dtype));
  return wg_norm (s, wg_arg_cast (s, dtype, x), order, wg_arg_dims (s, dim, x), keepdim);
}

WG_DEFINE_BINDING (vector_norm, input, ord, dim, keepdim, dtype)
{
  double order = wg_given (args->ord) ? args->ord.real : 2;

  return vector_norm_as (s, call, args->input.tensor, order, &args->dim, args->keepdim.integer,
                         &args->dtype);
}

WG_DEFINE_BINDING (frobenius_norm, input, ord, dim, keepdim, dtype)
{
  if (wg_choose_from (s, &args->ord, "fro") < 0)
    return NULL;
  return vector_norm_as (s, call, args->input.tensor, 2, &args->dim, args->keepdim.integer,
                         &args->dtype);
}

/* Given an order and two dimensions, linalg.norm is a matrix norm. */
WG_DEFINE_BINDING (linalg_norm, input, ord, dim, keepdim, dtype)
{
  static const int64_t default_dims[] = { 0, 1 };
  WgTensor *x = args->input.tensor;
  const int64_t *dims = wg_given (args->dim) ? args->dim.integers : default_dims;
  int n_dims = wg_given (args->dim) ? args->dim.count : x->ndim;
  double order = wg_given (args->ord) ? args->ord.real : 2;

  if (!wg_given (args->ord) || n_dims == 1)
    return vector_norm_as (s, call, x, order, &args->dim, args->keepdim.integer, &args->dtype);

  /* The other orders need singular values. */
  if (n_dims != 2 || (fabs (order) != 1 && !isinf (order)))
    return wg_scope_fail (
        s, WG_ERROR_UNSUPPORTED,
        _ ("Only the matrix norms 'fro', 1, -1, inf and -inf are available, over two dimensions."));
  return wg_matrix_norm (s, wg_arg_cast (s, &args->dtype, x), order, dims[0], dims[1],
                         args->keepdim.integer);
}

WG_DEFINE_BINDING (pairwise_distance, x1, x2, p, eps, keepdim)
{
  return wg_pairwise_distance (s, args->x1.tensor, args->x2.tensor, args->p.real, args->eps.real,
                               args->keepdim.integer);
}

WG_DEFINE_BINDING (distance, input, other, p)
{
  return wg_norm (s, wg_sub (s, args->input.tensor, args->other.tensor), args->p.real, WG_ALL_DIMS,
                  FALSE);
}

WG_DEFINE_BINDING (scan, input, dim, dtype)
{
  WgTensor *x = wg_arg_cast (s, &args->dtype, args->input.tensor);
  WgTensor *result = wg_scan (s, call->data, x, args->dim.integer, out_for (call, &args->dtype));

  return wg_arg_cast (s, &args->dtype, result);
}

/* Without a dim, torch.nn.functional guesses which dimension holds the classes. */
static int64_t
softmax_dim (const WgArg *dim, const WgTensor *x)
{
  if (wg_given (*dim))
    return dim->integer;
  return x->ndim == 0 || x->ndim == 1 || x->ndim == 3 ? 0 : 1;
}

WG_DEFINE_BINDING (functional_softmax, input, dim, dtype)
{
  WgTensor *x = wg_arg_cast (s, &args->dtype, args->input.tensor);

  return wg_scan (s, call->data, x, softmax_dim (&args->dim, args->input.tensor), NULL);
}

WG_DEFINE_BINDING (softmin, input, dim, dtype)
{
  WgTensor *x = wg_arg_cast (s, &args->dtype, args->input.tensor);

  return wg_scan (s, WG_SCAN_SOFTMAX, wg_neg (s, x), softmax_dim (&args->dim, args->input.tensor),
                  NULL);
}

WG_DEFINE_BINDING (diff, input, n, dim)
{
  return wg_diff (s, args->input.tensor, args->n.integer, args->dim.integer);
}

#define OVER_DIMS "Tensor input, ints dim=None, bool keepdim=False"
#define AS_DTYPE ", *, dtype dtype=None"
#define NORM(order) "Tensor input, " order ", ints dim=None, bool keepdim=False" AS_DTYPE

/* clang-format off */
#define SPREAD(names, spread, where)                                                               \
  { names, "Tensor input, ints dim=None, bool unbiased=True, bool keepdim=False, *, "              \
    "float correction=None", .run = spread_along, .data = (spread), .forms = (where) },            \
  { names, "Tensor input, bool unbiased", .run = spread_of_all, .data = (spread), .forms = (where) }

const WgBinding wg_reduce_bindings[] = {
  /* The public rows of the list need nothing more. */
#define WG_REDUCE_OP(...)
#define WG_PUBLIC_REDUCE_OP(id, name, ...)                                                         \
  { name, OVER_DIMS, .run = reduce, .data = WG_REDUCE_##id, .forms = WG_BOTH_OUT },
#include "backend/wg-reduce-ops.def"
#undef WG_REDUCE_OP

  { "amax", OVER_DIMS, .run = reduce, .data = WG_REDUCE_MAX, .forms = WG_BOTH_OUT },
  { "amin", OVER_DIMS, .run = reduce, .data = WG_REDUCE_MIN, .forms = WG_BOTH_OUT },
  { "sum", "Tensor input" AS_DTYPE,
    .run = accumulate_all, .data = WG_REDUCE_SUM,
    .forms = WG_BOTH_OUT | WG_IN_SPARSE | WG_TAKES_SPARSE },
  { "sum", "Tensor input, ints? dim, bool keepdim=False" AS_DTYPE,
    .run = accumulate, .data = WG_REDUCE_SUM, .forms = WG_BOTH_OUT, .grad_fn = "SumBackward1" },
  { "prod", "Tensor input" AS_DTYPE,
    .run = accumulate_all, .data = WG_REDUCE_PRODUCT, .forms = WG_BOTH_OUT },
  { "prod", "Tensor input, int dim, bool keepdim=False" AS_DTYPE,
    .run = accumulate, .data = WG_REDUCE_PRODUCT, .forms = WG_BOTH_OUT },
  { "mean", "Tensor input" AS_DTYPE, .run = mean_of_all, .forms = WG_BOTH_OUT },
  { "mean", "Tensor input, ints? dim, bool keepdim=False" AS_DTYPE,
    .run = mean, .forms = WG_BOTH_OUT, .grad_fn = "MeanBackward1" },
  { "nansum", OVER_DIMS AS_DTYPE, .run = nansum, .forms = WG_BOTH_OUT, .grad_fn = "NansumBackward0" },
  { "nanmean", OVER_DIMS AS_DTYPE, .run = nanmean, .forms = WG_BOTH_OUT },
  { "count_nonzero", "Tensor input, ints dim=None", .run = count_nonzero, .forms = WG_BOTH },
  { "logsumexp", "Tensor input, ints dim, bool keepdim=False",
    .run = logsumexp, .forms = WG_BOTH_OUT | WG_IN_SPECIAL },

  SPREAD ("var", VAR, WG_BOTH_OUT),
  SPREAD ("std", STD, WG_BOTH_OUT),
  SPREAD ("var_mean", VAR_MEAN, WG_IN_TORCH),
  SPREAD ("std_mean", STD_MEAN, WG_IN_TORCH),

  { "norm", NORM ("float p=None"), .run = vector_norm, .forms = WG_BOTH_OUT },
  { "norm", NORM ("str p"), .run = frobenius_norm, .forms = WG_BOTH_OUT },
  { "norm", NORM ("float ord=None"), .run = linalg_norm, .forms = WG_IN_LINALG | WG_TAKES_OUT },
  { "norm", NORM ("str ord"), .run = frobenius_norm, .forms = WG_IN_LINALG | WG_TAKES_OUT },
  { "vector_norm", NORM ("float ord=None"), .run = vector_norm, .forms = WG_IN_LINALG | WG_TAKES_OUT },
  { "dist", "Tensor input, Tensor other, float p=2",
    .run = distance, .forms = WG_BOTH, .grad_fn = "DistBackward0" },
  { "pairwise_distance", "Tensor x1, Tensor x2, float p=2, float eps=1e-6, bool keepdim=False",
    .run = pairwise_distance, .forms = WG_IN_FUNCTIONAL, .grad_fn = "NormBackward1" },

  { "cumsum", "Tensor input, int dim" AS_DTYPE,
    .run = scan, .data = WG_SCAN_SUM, .forms = WG_EVERY_FORM },
  { "cumprod", "Tensor input, int dim" AS_DTYPE,
    .run = scan, .data = WG_SCAN_PRODUCT, .forms = WG_EVERY_FORM },
  { "softmax", "Tensor input, int dim, dtype dtype=None",
    .run = scan, .data = WG_SCAN_SOFTMAX, .forms = WG_BOTH_OUT | WG_IN_SPECIAL },
  { "softmax", "Tensor input, int dim=None" AS_DTYPE,
    .run = functional_softmax, .data = WG_SCAN_SOFTMAX, .forms = WG_IN_FUNCTIONAL },
  { "log_softmax", "Tensor input, int dim, dtype dtype=None",
    .run = scan, .data = WG_SCAN_LOG_SOFTMAX, .forms = WG_BOTH_OUT | WG_IN_SPECIAL },
  { "log_softmax", "Tensor input, int dim=None" AS_DTYPE,
    .run = functional_softmax, .data = WG_SCAN_LOG_SOFTMAX, .forms = WG_IN_FUNCTIONAL },
  { "softmin", "Tensor input, int dim=None" AS_DTYPE, .run = softmin, .forms = WG_IN_FUNCTIONAL },
  { "diff", "Tensor input, int n=1, int dim=-1", .run = diff, .forms = WG_BOTH_OUT },
  { NULL },
};
/* clang-format on */
