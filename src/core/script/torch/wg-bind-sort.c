/* Extremes, order statistics and counting. */
#include <math.h>

#include "ops/wg-gather.h"
#include "ops/wg-sort.h"
#include "ops/wg-statistics.h"
#include "script/torch/wg-binding.h"

#define FEW_CANDIDATES 32

enum
{
  MAXIMUM,
  MINIMUM,
  SORT,
  TOPK,
  MEDIAN,
  KTHVALUE,
  MODE,
  CUMMAX,
  CUMMIN
};

static const char *const pair_fields[] = { "values", "indices", NULL };

#define PAIR(name)                                                                                 \
  {                                                                                                \
    "torch.return_types." name, WG_TUPLE_SLOTS, .fields = pair_fields                              \
  }
static const WgType pair_types[] = { PAIR ("max"),  PAIR ("min"),    PAIR ("sort"),
                                     PAIR ("topk"), PAIR ("median"), PAIR ("kthvalue"),
                                     PAIR ("mode"), PAIR ("cummax"), PAIR ("cummin") };
static const char *const pair_grad_fns[] = {
  "MaxBackward0",      "MinBackward0",  "SortBackward0",   "TopkBackward0",  "MedianBackward1",
  "KthvalueBackward0", "ModeBackward0", "CummaxBackward0", "CumminBackward0"
};

/* Gives the elements of @x at @positions along @dim, and the positions. */
static WgTensor *
give_pair (WgScope *s, WgOpCall *call, WgTensor *x, int64_t dim, WgTensor *positions,
           gboolean keepdim)
{
  WgTensor *pair[] = { wg_gather (s, x, dim, positions), positions };

  if (call->data == SORT && pair[0] && !wg_layout_is_contiguous (&x->layout))
    pair[0] = wg_copy (s, wg_empty_like (s, x, x->device, x->dtype), pair[0]);
  for (int i = 0; i < 2 && !keepdim; i++)
    pair[i] = wg_own (wg_squeeze (s, pair[i], WG_DIM (wg_wrap_dim (s, dim, x->ndim))));
  wg_named (pair[0], pair_grad_fns[call->data]);
  return wg_give_tensors (s, call, &pair_types[call->data], pair, 2);
}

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

WG_BINDING (extreme_of_all)
{
  WgTensor *x = a[0].tensor;

  return with_shared_gradient (s, wg_reduce (s, call->data, x, WG_ALL_DIMS, FALSE, call->out), x);
}

WG_BINDING (extreme_of_two)
{
  return wg_map (s, call->data, (WgTensor *[]){ a[0].tensor, a[1].tensor }, NULL, call->out);
}

WG_BINDING (extreme_along)
{
  WgTensor *x = a[0].tensor;
  WgReduceOp op = call->data == MAXIMUM ? WG_REDUCE_ARGMAX : WG_REDUCE_ARGMIN;

  return give_pair (s, call, x, a[1].integer,
                    wg_reduce (s, op, x, wg_arg_dims (s, &a[1], x), TRUE, NULL), a[2].integer);
}

WG_BINDING (argextreme)
{
  WgTensor *x = a[0].tensor;

  if (x->dtype == WG_DTYPE_BOOL)
    return wg_refuse_dtype (s, call->name, x->dtype);
  return wg_reduce (s, call->data, x, wg_arg_dims (s, &a[1], x), a[2].integer, call->out);
}

WG_BINDING (aminmax)
{
  static const char *const fields[] = { "min", "max", NULL };
  static const WgType type = { "torch.return_types.aminmax", WG_TUPLE_SLOTS, .fields = fields };
  WgTensor *x = a[0].tensor;
  WgDims dims = wg_arg_dims (s, &a[1], x);

  return wg_give_tensors (
      s, call, &type,
      (WgTensor *[]){ wg_reduce (s, WG_REDUCE_MIN, x, dims, a[2].integer, NULL),
                      wg_reduce (s, WG_REDUCE_MAX, x, dims, a[2].integer, NULL) },
      2);
}

WG_BINDING (argsort)
{
  return wg_argsort (s, a[0].tensor, a[1].integer, a[2].integer);
}

WG_BINDING (sort)
{
  return give_pair (s, call, a[0].tensor, a[1].integer, argsort (s, a, call), TRUE);
}

/* @count positions along @dim in sorted order, from @first on. */
static WgTensor *
ranked (WgScope *s, WgTensor *x, int64_t dim, gboolean descending, int64_t first, int64_t count)
{
  int64_t length;

  if ((dim = wg_wrap_dim (s, dim, x->ndim)) < 0 || x->dtype == WG_DTYPE_BOOL)
    return wg_refuse_dtype (s, "topk", x->dtype);
  length = x->ndim > 0 ? x->shape[dim] : 1;
  if (first < 0 || count < 0 || count > length - first)
    return wg_scope_fail (s, WG_ERROR_SHAPE, _ ("k is out of range for a dimension of size %lld."),
                          (long long) length);
  return wg_argsort_part (s, x, dim, descending, first, count);
}

WG_BINDING (topk)
{
  return give_pair (s, call, a[0].tensor, a[2].integer,
                    ranked (s, a[0].tensor, a[2].integer, a[3].integer, 0, a[1].integer), TRUE);
}

WG_BINDING (kthvalue)
{
  WgTensor *positions = ranked (s, a[0].tensor, a[2].integer, FALSE, MAX (a[1].integer, 0) - 1, 1);

  return give_pair (s, call, a[0].tensor, a[2].integer, positions, a[3].integer);
}

WG_BINDING (typical)
{
  WgTensor *x = a[0].tensor;

  if (call->data == MEDIAN && x->dtype == WG_DTYPE_BOOL)
    return wg_refuse_dtype (s, call->name, x->dtype);

  return give_pair (s, call, x, a[1].integer,
                    (call->data == MEDIAN ? wg_argmedian : wg_argmode) (s, x, a[1].integer),
                    a[2].integer);
}

WG_BINDING (median_of_all)
{
  WgTensor *x = wg_flatten (s, wg_detach (s, a[0].tensor), 0, -1);
  WgTensor *median;

  if (s->error || x->dtype == WG_DTYPE_BOOL)
    return wg_refuse_dtype (s, call->name, WG_DTYPE_BOOL);
  if (x->numel == 0 && !wg_dtype_is_float (x->dtype))
    return wg_scope_fail (s, WG_ERROR_SHAPE, _ ("An empty tensor of integers has no median."));
  if (x->numel == 0)
    median = wg_to (s, wg_float (s, NAN), x->device, x->dtype);
  else
    median = wg_own (wg_select (s, wg_gather (s, x, 0, wg_argmedian (s, x, 0)), 0, 0));
  return with_shared_gradient (s, median, a[0].tensor);
}

WG_BINDING (running_extreme)
{
  return give_pair (s, call, a[0].tensor, a[1].integer,
                    wg_running_argextreme (s, a[0].tensor, a[1].integer, call->data == CUMMAX),
                    TRUE);
}

WG_BINDING (quantile)
{
  WgTensor *x = a[0].tensor;
  WgTensor *result;

  if (!a[1].tensor->is_number && !wg_check_same_dtype (s, call->name, x, a[1].tensor))
    return NULL;
  if (wg_given (a[2]))
    return wg_quantile (s, x, a[1].tensor, a[2].integer, a[3].integer);
  result = wg_quantile (s, wg_flatten (s, x, 0, -1), a[1].tensor, 0, FALSE);
  for (int i = 0; i < x->ndim && a[3].integer; i++)
    result = wg_unsqueeze (s, result, -1);
  return wg_own (result);
}

/* The data is 1 if it sorts, which puts an argument before the others. */
WG_BINDING (unique)
{
  const WgArg *options = a + 1 + call->data;
  WgTensor *x = a[0].tensor;
  WgTensor *results[3];
  WgTensor *inverse = NULL;
  WgTensor *counts = NULL;
  gboolean along = wg_given (options[2]);
  int count = 1;

  results[0] =
      wg_unique (s, along ? wg_movedim (s, x, options[2].integer, 0) : wg_flatten (s, x, 0, -1),
                 call->data, options[0].integer ? &inverse : NULL, &counts);
  if (along)
    results[0] = wg_own (wg_movedim (s, results[0], 0, options[2].integer));
  if (options[0].integer)
    results[count++] = along ? inverse : wg_own (wg_reshape (s, inverse, x->shape, x->ndim));
  if (options[1].integer)
    results[count++] = counts;
  return count == 1 ? results[0] : wg_give_tensors (s, call, &wg_tuple_type, results, count);
}

/* The data is the position of the sorted tensor. */
WG_BINDING (searchsorted)
{
  gboolean right =
      a[3].integer
      || (call->n_args > 4 && wg_given (a[4]) && wg_choose_from (s, &a[4], "left", "right") == 1);

  if (call->data)
    wg_check_ndim (s, call->name, a[1].tensor, 1, 1);
  return wg_cast (s, wg_searchsorted (s, a[call->data].tensor, a[1 - call->data].tensor, right),
                  a[2].integer ? WG_DTYPE_INT32 : WG_DTYPE_INT64);
}

/* Beyond a few candidates, searching beats comparing with each, in time and in memory. */
static WgTensor *
find_among (WgScope *s, WgTensor *x, WgTensor *candidates)
{
  static const double nan_as_infinity[] = { INFINITY, INFINITY, -INFINITY };
  WgTensor *sorted;
  WgTensor *places;

  if (candidates->is_number)
    return wg_map2 (s, WG_MAP_EQ, x, candidates);
  if (x->ndim == 0)
    return wg_reduce (s, WG_REDUCE_ANY, wg_map2 (s, WG_MAP_EQ, x, candidates), WG_ALL_DIMS, FALSE,
                      NULL);
  if (!(candidates = wg_flatten (s, candidates, 0, -1)))
    return NULL;
  if (candidates->numel <= FEW_CANDIDATES)
    return wg_reduce (s, WG_REDUCE_ANY, wg_map2 (s, WG_MAP_EQ, wg_unsqueeze (s, x, -1), candidates),
                      WG_DIM (x->ndim), FALSE, NULL);
  sorted = wg_gather (s, candidates, 0, wg_argsort (s, candidates, 0, FALSE));

  /* A NaN would mislead the search. */
  places =
      wg_searchsorted (s, wg_map (s, WG_MAP_NAN_TO_NUM, &sorted, nan_as_infinity, NULL), x, FALSE);
  places = wg_clamp (s, places, NULL, wg_int (s, candidates->numel - 1));
  return wg_map2 (s, WG_MAP_EQ, x, wg_gather_at (s, sorted, &places, 1));
}

WG_BINDING (isin)
{
  WgTensor *x = a[0].tensor;
  WgTensor *matches;

  if (x->dtype == WG_DTYPE_BOOL || a[1].tensor->dtype == WG_DTYPE_BOOL)
    return wg_refuse_dtype (s, call->name, WG_DTYPE_BOOL);
  matches = wg_contiguous (s, find_among (s, x, a[1].tensor));
  return a[2].integer ? wg_map1 (s, WG_MAP_LOGICAL_NOT, matches) : matches;
}

static WgTensor *
tally (WgScope *s, WgTensor *bins, WgTensor *weights, WgDtype dtype, int64_t count)
{
  WgTensor *totals = s->error ? NULL : wg_zeros (s, bins->device, dtype, &count, 1);

  bins = wg_check_positions (s, wg_cast (s, bins, WG_DTYPE_INT64), totals, 0, FALSE);
  return wg_scatter_at (s, totals, &bins, 1, weights, TRUE);
}

WG_BINDING (bincount)
{
  WgTensor *x = a[0].tensor;
  WgTensor *weights = a[1].tensor;
  int64_t most;

  if (wg_dtype_is_float (x->dtype) || x->dtype == WG_DTYPE_BOOL)
    return wg_refuse_dtype (s, call->name, x->dtype);
  if (!wg_check_ndim (s, call->name, x, 1, 1)
      || (weights && !wg_check_same_shape (s, call->name, x, weights)))
    return NULL;
  most = x->numel > 0 ? wg_item_int (s, wg_reduce (s, WG_REDUCE_MAX, x, WG_ALL_DIMS, FALSE, NULL))
                      : -1;
  most = MAX (MIN (most, G_MAXINT64 - 1) + 1, a[2].integer);
  if (!weights || x->numel == 0)
    return tally (s, x, wg_int (s, 1), WG_DTYPE_INT64, most);
  return tally (s, x, weights,
                weights->dtype == WG_DTYPE_FLOAT32 ? weights->dtype : WG_DTYPE_FLOAT64, most);
}

WG_BINDING (histc)
{
  WgTensor *x = wg_flatten (s, wg_detach (s, a[0].tensor), 0, -1);
  WgTensor *inside;
  WgTensor *bins;
  double low = a[2].real;
  double high = a[3].real;

  if (!wg_check_float (s, call->name, x))
    return NULL;
  if (low == high && x->numel > 0)
    {
      low = wg_item_double (s, wg_reduce (s, WG_REDUCE_MIN, x, WG_ALL_DIMS, FALSE, NULL));
      high = wg_item_double (s, wg_reduce (s, WG_REDUCE_MAX, x, WG_ALL_DIMS, FALSE, NULL));
    }
  if (low == high)
    {
      low--;
      high++;
    }
  if (a[1].integer < 1 || !isfinite (high - low) || low > high)
    return wg_scope_fail (s, WG_ERROR_FAILED, _ ("Cannot make %lld bins from %g to %g."),
                          (long long) a[1].integer, low, high);
  inside = wg_mul (s, wg_map2 (s, WG_MAP_GE, x, wg_float (s, low)),
                   wg_map2 (s, WG_MAP_LE, x, wg_float (s, high)));
  bins = wg_div (
      s, wg_mul (s, wg_sub (s, wg_widen (s, x), wg_float (s, low)), wg_int (s, a[1].integer)),
      wg_float (s, high - low));
  bins =
      wg_clamp (s, wg_cast (s, bins, WG_DTYPE_INT64), wg_int (s, 0), wg_int (s, a[1].integer - 1));
  return wg_cast (s, tally (s, bins, inside, WG_DTYPE_INT64, a[1].integer), x->dtype);
}

#define GIVES_PAIR (WG_BOTH | WG_TAKES_OUT_PAIR)
#define ALONG "Tensor input, int dim, bool keepdim=False"
#define ORDER "Tensor input, int dim=-1, bool descending=False, *, bool stable=None"
#define UNIQUE_OPTIONS "bool return_inverse=False, bool return_counts=False, int dim=None"

/* clang-format off */
const WgBinding wg_sort_bindings[] = {
  { "max", "Tensor input", extreme_of_all, WG_REDUCE_MAX, WG_BOTH_OUT, "MaxBackward1" },
  { "max", "Tensor input, Tensor other", extreme_of_two, WG_MAP_MAXIMUM, WG_BOTH_OUT },
  { "max", ALONG, extreme_along, MAXIMUM, GIVES_PAIR },
  { "min", "Tensor input", extreme_of_all, WG_REDUCE_MIN, WG_BOTH_OUT, "MinBackward1" },
  { "min", "Tensor input, Tensor other", extreme_of_two, WG_MAP_MINIMUM, WG_BOTH_OUT },
  { "min", ALONG, extreme_along, MINIMUM, GIVES_PAIR },
  { "argmax", "Tensor input, int dim=None, bool keepdim=False", argextreme, WG_REDUCE_ARGMAX,
    WG_BOTH_OUT },
  { "argmin", "Tensor input, int dim=None, bool keepdim=False", argextreme, WG_REDUCE_ARGMIN,
    WG_BOTH_OUT },
  { "aminmax", "Tensor input, *, int dim=None, bool keepdim=False", aminmax, 0, WG_BOTH },
  { "sort", ORDER, sort, SORT, GIVES_PAIR },
  { "argsort", ORDER, argsort, 0, WG_BOTH },
  { "topk", "Tensor input, int k, int dim=-1, bool largest=True, bool sorted=True", topk, TOPK,
    GIVES_PAIR },
  { "kthvalue", "Tensor input, int k, int dim=-1, bool keepdim=False", kthvalue, KTHVALUE,
    GIVES_PAIR },
  { "median", "Tensor input", median_of_all, 0, WG_BOTH, "MedianBackward0" },
  { "median", ALONG, typical, MEDIAN, GIVES_PAIR },
  { "mode", "Tensor input, int dim=-1, bool keepdim=False", typical, MODE, GIVES_PAIR },
  { "quantile", "Tensor input, Operand q, int dim=None, bool keepdim=False", quantile, 0,
    WG_BOTH_OUT, "SqueezeBackward4" },
  { "cummax", "Tensor input, int dim", running_extreme, CUMMAX, GIVES_PAIR },
  { "cummin", "Tensor input, int dim", running_extreme, CUMMIN, GIVES_PAIR },
  { "unique", "Tensor input, bool sorted=True, " UNIQUE_OPTIONS, unique, 1, WG_BOTH },
  { "unique_consecutive", "Tensor input, " UNIQUE_OPTIONS, unique, 0, WG_BOTH },
  { "searchsorted", "Tensor sorted_sequence, Operand input, *, bool out_int32=False, "
    "bool right=False, str side=None", searchsorted, 0, WG_IN_TORCH | WG_TAKES_OUT },
  { "bucketize", "Operand input, Tensor boundaries, *, bool out_int32=False, bool right=False",
    searchsorted, 1, WG_IN_TORCH | WG_TAKES_OUT },
  { "isin", "Operand elements, Operand test_elements, *, bool invert=False", isin, 0, WG_IN_TORCH },
  { "bincount", "Tensor input, Tensor weights=None, int minlength=0", bincount, 0, WG_BOTH },
  { "histc", "Tensor input, int bins=100, float min=0, float max=0", histc, 0, WG_BOTH_OUT },
  { NULL },
};
/* clang-format on */
