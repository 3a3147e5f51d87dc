/* Extremes, order statistics and counting. */
#include "ops/wg-count.h"
#include "ops/wg-gather.h"
#include "ops/wg-rank.h"
#include "ops/wg-sort.h"
#include "ops/wg-statistics.h"
#include "script/torch/wg-binding.h"

/* A named tuple of values and their positions. */
typedef struct
{
  WgType type;
  const char *grad_fn;
} PairKind;

static const char *const pair_fields[] = { "values", "indices", NULL };

#define PAIR_KIND(name, backward)                                                                  \
  {                                                                                                \
    .type = { "torch.return_types." name, WG_TUPLE_SLOTS, .fields = pair_fields },                 \
    .grad_fn = (backward)                                                                          \
  }

static const PairKind max_pair = PAIR_KIND ("max", "MaxBackward0");
static const PairKind min_pair = PAIR_KIND ("min", "MinBackward0");
static const PairKind sort_pair = PAIR_KIND ("sort", "SortBackward0");
static const PairKind topk_pair = PAIR_KIND ("topk", "TopkBackward0");
static const PairKind median_pair = PAIR_KIND ("median", "MedianBackward1");
static const PairKind kthvalue_pair = PAIR_KIND ("kthvalue", "KthvalueBackward0");
static const PairKind mode_pair = PAIR_KIND ("mode", "ModeBackward0");
static const PairKind cummax_pair = PAIR_KIND ("cummax", "CummaxBackward0");
static const PairKind cummin_pair = PAIR_KIND ("cummin", "CumminBackward0");

static WgTensor *
give_pair (WgScope *s, WgOpCall *call, const PairKind *kind, WgTensor *values, WgTensor *positions)
{
  WgTensor *pair[] = { wg_named (values, kind->grad_fn), positions };

  return wg_give_tensors (s, call, &kind->type, pair, 2);
}

/* Gives the elements of @x at @positions along @dim, and the positions. */
static WgTensor *
give_chosen (WgScope *s, WgOpCall *call, const PairKind *kind, WgTensor *x, int64_t dim,
             WgTensor *positions, gboolean keepdim)
{
  WgTensor *values = wg_gather (s, x, dim, positions);

  if (!keepdim)
    {
      WgDims dropped = WG_DIM (wg_wrap_dim_of (s, x, dim));

      values = wg_own (wg_squeeze (s, values, dropped));
      positions = wg_own (wg_squeeze (s, positions, dropped));
    }
  return give_pair (s, call, kind, values, positions);
}

/* The row's data is a WgReduceOp. */
WG_DEFINE_BINDING (extreme_of_all, input)
{
  return wg_extreme_of_all (s, call->data, args->input.tensor, call->out);
}

/* The row's data is a WgMapOp. */
WG_DEFINE_BINDING (extreme_of_two, input, other)
{
  WgTensor *operands[] = { args->input.tensor, args->other.tensor };

  return wg_map (s, call->data, operands, NULL, call->out);
}

/* The positions of the extremes along @dim, as @op is WG_REDUCE_ARGMIN or WG_REDUCE_ARGMAX. */
static WgTensor *
find_extremes (WgScope *s, WgReduceOp op, WgTensor *x, const WgArg *dim, gboolean keepdim,
               WgTensor *out)
{
  WgDims dims = wg_arg_dims (s, dim, x);

  wg_check_can_select (s, x, dims);
  return wg_reduce (s, op, x, dims, keepdim, out);
}

WG_DEFINE_BINDING (max_along, input, dim, keepdim)
{
  WgTensor *x = args->input.tensor;
  WgTensor *positions = find_extremes (s, WG_REDUCE_ARGMAX, x, &args->dim, TRUE, NULL);

  return give_chosen (s, call, &max_pair, x, args->dim.integer, positions, args->keepdim.integer);
}

WG_DEFINE_BINDING (min_along, input, dim, keepdim)
{
  WgTensor *x = args->input.tensor;
  WgTensor *positions = find_extremes (s, WG_REDUCE_ARGMIN, x, &args->dim, TRUE, NULL);

  return give_chosen (s, call, &min_pair, x, args->dim.integer, positions, args->keepdim.integer);
}

/* The row's data is a WgReduceOp. */
WG_DEFINE_BINDING (argextreme, input, dim, keepdim)
{
  WgTensor *x = args->input.tensor;

  if (x->dtype == WG_DTYPE_BOOL)
    return wg_refuse_dtype (s, call->name, x->dtype);
  return find_extremes (s, call->data, x, &args->dim, args->keepdim.integer, call->out);
}

WG_DEFINE_BINDING (aminmax, input, dim, keepdim)
{
  static const char *const fields[] = { "min", "max", NULL };
  static const WgType type = { .name = "torch.return_types.aminmax",
                               WG_TUPLE_SLOTS,
                               .fields = fields };
  WgTensor *x = args->input.tensor;
  WgDims dims = wg_arg_dims (s, &args->dim, x);

  if (dims != WG_ALL_DIMS)
    wg_check_can_select (s, x, dims);

  WgTensor *least = wg_reduce (s, WG_REDUCE_MIN, x, dims, args->keepdim.integer, NULL);
  WgTensor *most = wg_reduce (s, WG_REDUCE_MAX, x, dims, args->keepdim.integer, NULL);

  return wg_give_tensors (s, call, &type, (WgTensor *[]){ least, most }, 2);
}

WG_DEFINE_BINDING (argsort, input, dim, descending)
{
  return wg_argsort (s, args->input.tensor, args->dim.integer, args->descending.integer);
}

WG_DEFINE_BINDING (sort, input, dim, descending)
{
  WgTensor *x = args->input.tensor;
  WgTensor *order = wg_argsort (s, x, args->dim.integer, args->descending.integer);

  return give_pair (s, call, &sort_pair, wg_sorted_values (s, x, args->dim.integer, order), order);
}

WG_DEFINE_BINDING (topk, input, k, dim, largest)
{
  WgTensor *x = args->input.tensor;
  WgTensor *positions =
      wg_positions_of_ranks (s, x, args->dim.integer, args->largest.integer, 0, args->k.integer);

  return give_chosen (s, call, &topk_pair, x, args->dim.integer, positions, TRUE);
}

/* k counts from 1. */
WG_DEFINE_BINDING (kthvalue, input, k, dim, keepdim)
{
  WgTensor *x = args->input.tensor;
  int64_t rank = MAX (args->k.integer, 0) - 1;
  int dim = wg_wrap_dim_of (s, x, args->dim.integer);

  /* PyTorch has an IndexError for this, but not for any other k that is out of range. */
  if (dim >= 0 && x->ndim > 0 && x->shape[dim] == 0)
    return wg_scope_fail (s, WG_ERROR_INDEX, _ ("k is out of range for a dimension of size %lld."),
                          0LL);

  WgTensor *positions = wg_positions_of_ranks (s, x, args->dim.integer, FALSE, rank, 1);

  return give_chosen (s, call, &kthvalue_pair, x, args->dim.integer, positions,
                      args->keepdim.integer);
}

WG_DEFINE_BINDING (median_of_all, input)
{
  return wg_median_of_all (s, args->input.tensor);
}

WG_DEFINE_BINDING (median_along, input, dim, keepdim)
{
  WgTensor *x = args->input.tensor;

  if (x->dtype == WG_DTYPE_BOOL)
    return wg_refuse_dtype (s, call->name, x->dtype);

  WgTensor *positions = wg_argmedian (s, x, args->dim.integer);
  return give_chosen (s, call, &median_pair, x, args->dim.integer, positions,
                      args->keepdim.integer);
}

WG_DEFINE_BINDING (mode, input, dim, keepdim)
{
  WgTensor *x = args->input.tensor;
  WgTensor *positions = wg_argmode (s, x, args->dim.integer);

  return give_chosen (s, call, &mode_pair, x, args->dim.integer, positions, args->keepdim.integer);
}

WG_DEFINE_BINDING (cummax, input, dim)
{
  WgTensor *positions = wg_running_argextreme (s, args->input.tensor, args->dim.integer, TRUE);

  return give_chosen (s, call, &cummax_pair, args->input.tensor, args->dim.integer, positions,
                      TRUE);
}

WG_DEFINE_BINDING (cummin, input, dim)
{
  WgTensor *positions = wg_running_argextreme (s, args->input.tensor, args->dim.integer, FALSE);

  return give_chosen (s, call, &cummin_pair, args->input.tensor, args->dim.integer, positions,
                      TRUE);
}

WG_DEFINE_BINDING (quantile, input, q, dim, keepdim)
{
  WgTensor *x = args->input.tensor;
  WgTensor *fractions = args->q.tensor;

  if (!fractions->is_number && !wg_check_same_dtype (s, call->name, x, fractions))
    return NULL;
  if (wg_given (args->dim))
    return wg_quantile (s, x, fractions, args->dim.integer, args->keepdim.integer);
  return wg_quantile_of_all (s, x, fractions, args->keepdim.integer);
}

typedef struct
{
  gboolean sorts;
  gboolean wants_inverse;
  gboolean wants_counts;
  const WgArg *dim;
} UniqueOptions;

/* Gives the distinct elements or slices alone, or in a tuple with what else was asked for. */
static WgTensor *
give_unique (WgScope *s, WgOpCall *call, WgTensor *x, const UniqueOptions *options)
{
  WgTensor *inverse = NULL;
  WgTensor **inverse_if_wanted = options->wants_inverse ? &inverse : NULL;
  WgTensor *counts = NULL;
  WgTensor *values;

  if (wg_given (*options->dim))
    {
      int64_t dim = options->dim->integer;

      values = wg_unique (s, wg_movedim (s, x, dim, 0), options->sorts, inverse_if_wanted, &counts);
      values = wg_own (wg_movedim (s, values, 0, dim));
    }
  else
    {
      values = wg_unique (s, wg_flatten (s, x, 0, -1), options->sorts, inverse_if_wanted, &counts);
      if (options->wants_inverse)
        inverse = wg_own (wg_reshape (s, inverse, x->shape, x->ndim));
    }

  WgTensor *results[3] = { values };
  int count = 1;
  if (options->wants_inverse)
    results[count++] = inverse;
  if (options->wants_counts)
    results[count++] = counts;
  if (count == 1)
    return values;
  return wg_give_tensors (s, call, &wg_tuple_type, results, count);
}

/* As in PyTorch on the CPU, sorted=False sorts too. */
WG_DEFINE_BINDING (unique, input, sorted, return_inverse, return_counts, dim)
{
  UniqueOptions options = {
    .sorts = TRUE,
    .wants_inverse = args->return_inverse.integer,
    .wants_counts = args->return_counts.integer,
    .dim = &args->dim,
  };

  return give_unique (s, call, args->input.tensor, &options);
}

WG_DEFINE_BINDING (unique_consecutive, input, return_inverse, return_counts, dim)
{
  UniqueOptions options = {
    .wants_inverse = args->return_inverse.integer,
    .wants_counts = args->return_counts.integer,
    .dim = &args->dim,
  };

  return give_unique (s, call, args->input.tensor, &options);
}

WG_DEFINE_BINDING (searchsorted, sorted_sequence, input, out_int32, right, side)
{
  gboolean right = args->right.integer;

  if (!right && wg_given (args->side))
    right = wg_choose_from (s, &args->side, "left", "right") == 1;

  WgTensor *places = wg_searchsorted (s, args->sorted_sequence.tensor, args->input.tensor, right);
  return wg_cast (s, places, args->out_int32.integer ? WG_DTYPE_INT32 : WG_DTYPE_INT64);
}

WG_DEFINE_BINDING (bucketize, input, boundaries, out_int32, right)
{
  if (!wg_check_ndim (s, call->name, args->boundaries.tensor, 1, 1))
    return NULL;

  WgTensor *places =
      wg_searchsorted (s, args->boundaries.tensor, args->input.tensor, args->right.integer);
  return wg_cast (s, places, args->out_int32.integer ? WG_DTYPE_INT32 : WG_DTYPE_INT64);
}

WG_DEFINE_BINDING (isin, elements, test_elements, invert)
{
  return wg_isin (s, args->elements.tensor, args->test_elements.tensor, args->invert.integer);
}

WG_DEFINE_BINDING (bincount, input, weights, minlength)
{
  return wg_bincount (s, args->input.tensor, args->weights.tensor, args->minlength.integer);
}

WG_DEFINE_BINDING (histc, input, bins, min, max)
{
  return wg_histogram_counts (s, args->input.tensor, args->bins.integer, args->min.real,
                              args->max.real);
}

#define GIVES_PAIR (WG_BOTH | WG_TAKES_OUT_PAIR)
#define ALONG "Tensor input, int dim, bool keepdim=False"
#define ORDER "Tensor input, int dim=-1, bool descending=False, *, bool stable=None"
#define UNIQUE_OPTIONS "bool return_inverse=False, bool return_counts=False, int dim=None"

/* clang-format off */
const WgBinding wg_sort_bindings[] = {
  { "max", "Tensor input",
    .run = extreme_of_all, .data = WG_REDUCE_MAX, .forms = WG_BOTH_OUT, .grad_fn = "MaxBackward1" },
  { "max", "Tensor input, Tensor other",
    .run = extreme_of_two, .data = WG_MAP_MAXIMUM, .forms = WG_BOTH_OUT },
  { "max", ALONG, .run = max_along, .forms = GIVES_PAIR },
  { "min", "Tensor input",
    .run = extreme_of_all, .data = WG_REDUCE_MIN, .forms = WG_BOTH_OUT, .grad_fn = "MinBackward1" },
  { "min", "Tensor input, Tensor other",
    .run = extreme_of_two, .data = WG_MAP_MINIMUM, .forms = WG_BOTH_OUT },
  { "min", ALONG, .run = min_along, .forms = GIVES_PAIR },
  { "argmax", "Tensor input, int dim=None, bool keepdim=False",
    .run = argextreme, .data = WG_REDUCE_ARGMAX, .forms = WG_BOTH_OUT },
  { "argmin", "Tensor input, int dim=None, bool keepdim=False",
    .run = argextreme, .data = WG_REDUCE_ARGMIN, .forms = WG_BOTH_OUT },
  { "aminmax", "Tensor input, *, int dim=None, bool keepdim=False",
    .run = aminmax, .forms = WG_BOTH },
  { "sort", ORDER, .run = sort, .forms = GIVES_PAIR },
  { "argsort", ORDER, .run = argsort, .forms = WG_BOTH },
  { "topk", "Tensor input, int k, int dim=-1, bool largest=True, bool sorted=True",
    .run = topk, .forms = GIVES_PAIR },
  { "kthvalue", "Tensor input, int k, int dim=-1, bool keepdim=False",
    .run = kthvalue, .forms = GIVES_PAIR },
  { "median", "Tensor input",
    .run = median_of_all, .forms = WG_BOTH, .grad_fn = "MedianBackward0" },
  { "median", ALONG, .run = median_along, .forms = GIVES_PAIR },
  { "mode", "Tensor input, int dim=-1, bool keepdim=False", .run = mode, .forms = GIVES_PAIR },
  { "quantile", "Tensor input, Operand q, int dim=None, bool keepdim=False",
    .run = quantile, .forms = WG_BOTH_OUT, .grad_fn = "SqueezeBackward4" },
  { "cummax", "Tensor input, int dim", .run = cummax, .forms = GIVES_PAIR },
  { "cummin", "Tensor input, int dim", .run = cummin, .forms = GIVES_PAIR },
  { "unique", "Tensor input, bool sorted=True, " UNIQUE_OPTIONS, .run = unique, .forms = WG_BOTH },
  { "unique_consecutive", "Tensor input, " UNIQUE_OPTIONS,
    .run = unique_consecutive, .forms = WG_BOTH },
  { "searchsorted", "Tensor sorted_sequence, Operand input, *, bool out_int32=False, "
    "bool right=False, str side=None",
    .run = searchsorted, .forms = WG_IN_TORCH | WG_TAKES_OUT },
  { "bucketize", "Operand input, Tensor boundaries, *, bool out_int32=False, bool right=False",
    .run = bucketize, .forms = WG_IN_TORCH | WG_TAKES_OUT },
  { "isin", "Operand elements, Operand test_elements, *, bool invert=False",
    .run = isin, .forms = WG_IN_TORCH },
  { "bincount", "Tensor input, Tensor weights=None, int minlength=0",
    .run = bincount, .forms = WG_BOTH },
  { "histc", "Tensor input, int bins=100, float min=0, float max=0",
    .run = histc, .forms = WG_BOTH_OUT },
  { NULL },
};
/* clang-format on */
