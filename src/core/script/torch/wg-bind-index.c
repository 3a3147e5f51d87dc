/* Picking and placing elements by position or by mask. */
#include "ops/wg-gather.h"
#include "ops/wg-record.h"
#include "ops/wg-sort.h"
#include "script/torch/wg-binding.h"

WG_BINDING (gather)
{
  return (call->data ? wg_index_select : wg_gather) (s, a[0].tensor, a[1].integer, a[2].tensor);
}

WG_BINDING (take)
{
  WgTensor *flat = wg_flatten (s, a[0].tensor, 0, -1);
  WgTensor *positions = wg_check_positions (s, a[1].tensor, flat, 0, TRUE);

  return wg_gather_at (s, flat, &positions, 1);
}

WG_BINDING (take_along_dim)
{
  WgTensor *x = a[0].tensor;
  WgTensor *index = a[1].tensor;
  WgLayout shape = x->layout;
  int dim;

  if (!wg_given (a[2]))
    return wg_gather (s, wg_flatten (s, x, 0, -1), 0, wg_flatten (s, index, 0, -1));
  if (!wg_check_ndim (s, call->name, index, MAX (x->ndim, 1), x->ndim)
      || (dim = wg_wrap_dim (s, a[2].integer, x->ndim)) < 0)
    return NULL;
  shape.shape[dim] = 1;
  wg_broadcast_shape (s, &shape, index->shape, index->ndim);
  index = wg_expand (s, wg_check_positions (s, index, x, dim, TRUE), shape.shape, shape.ndim);
  shape.shape[dim] = -1;
  return wg_gather (s, wg_expand (s, x, shape.shape, shape.ndim), dim, index);
}

/* The tensor that an op writes to: its receiver in place, and otherwise a copy. */
static WgTensor *
target_of (WgScope *s, const WgArg *a, const WgOpCall *call)
{
  return call->out == a[0].tensor && !wg_tensor_requires_grad (call->out)
             ? call->out
             : wg_clone (s, a[0].tensor);
}

static WgTensor *
contiguous_target_of (WgScope *s, const WgArg *a, const WgOpCall *call)
{
  WgTensor *target = target_of (s, a, call);

  return call->out ? target : wg_contiguous (s, target);
}

/* In these three the data says whether to accumulate. */
WG_BINDING (scatter)
{
  WgTensor *result = wg_scatter (s, contiguous_target_of (s, a, call), a[1].integer, a[2].tensor,
                                 a[3].tensor, call->data);

  /* Nothing was written, but the result still depends on the source. */
  if (a[2].tensor->numel == 0 && result && !wg_tensor_requires_grad (result)
      && wg_is_recording (s, &a[3].tensor, 1))
    result = wg_record_formula (
        s, &(WgFormula){ .result = wg_clone (s, result), .inputs = { a[3].tensor } });
  return wg_named (result, call->data               ? "ScatterAddBackward0"
                           : a[3].tensor->is_number ? "ScatterBackward1"
                                                    : "ScatterBackward0");
}

WG_BINDING (index_copy)
{
  WgTensor *source = a[3].tensor;

  if (!wg_check_same_dtype (s, call->name, a[0].tensor, source))
    return NULL;
  if (call->data && wg_given (a[4]))
    source = wg_mul (s, source, wg_cast (s, a[4].tensor, source->dtype));
  return wg_index_copy (s, contiguous_target_of (s, a, call), a[1].integer, a[2].tensor, source,
                        call->data);
}

WG_BINDING (index_fill)
{
  WgTensor *index = a[2].tensor;
  WgTensor *inverse;
  WgTensor *counts;

  if (!wg_check_ndim (s, call->name, a[3].tensor, 0, 0))
    return NULL;

  /* A position that is listed twice must count once in the value's gradient. */
  if (index->ndim == 1 && wg_is_recording (s, &a[3].tensor, 1))
    index = wg_unique (s, index, TRUE, &inverse, &counts);
  return wg_index_copy (s, target_of (s, a, call), a[1].integer, index, a[3].tensor, FALSE);
}

WG_BINDING (index_put)
{
  WgIndex indices[WG_MAX_INDICES];

  if (a[1].count > WG_MAX_INDICES)
    return wg_scope_fail (s, WG_ERROR_INDEX, _ ("There are too many indices."));
  for (int i = 0; i < a[1].count; i++)
    indices[i] = (WgIndex){ .kind = WG_INDEX_TENSOR, .tensor = a[1].tensors[i] };
  return wg_index_put (s, target_of (s, a, call), indices, a[1].count, a[2].tensor, a[3].integer);
}

/* Broadcasts @x and @mask together, as vectors at least. */
static WgIndex
align_mask (WgScope *s, WgTensor **x, WgTensor *mask)
{
  WgLayout shape = { .ndim = 1, .shape = { 1 } };

  if (mask->dtype != WG_DTYPE_BOOL)
    wg_scope_fail (s, WG_ERROR_TYPE, _ ("A mask or a condition must be a bool tensor, not %s."),
                   wg_dtype_name (mask->dtype));
  wg_broadcast_shape (s, &shape, (*x)->shape, (*x)->ndim);
  wg_broadcast_shape (s, &shape, mask->shape, mask->ndim);
  *x = wg_expand (s, *x, shape.shape, shape.ndim);
  return (WgIndex){ .kind = WG_INDEX_TENSOR,
                    .tensor = wg_expand (s, mask, shape.shape, shape.ndim) };
}

WG_BINDING (masked_select)
{
  WgTensor *x = a[0].tensor;
  WgIndex mask = align_mask (s, &x, a[1].tensor);

  return wg_index (s, x, &mask, 1);
}

WG_BINDING (masked_scatter)
{
  WgTensor *x = a[0].tensor;
  WgIndex mask = align_mask (s, &x, a[1].tensor);
  int64_t count = wg_item_int (s, wg_sum (s, mask.tensor, WG_ALL_DIMS, FALSE));

  x = wg_index_put (s, wg_clone (s, wg_contiguous (s, x)), &mask, 1,
                    wg_narrow (s, wg_flatten (s, a[2].tensor, 0, -1), 0, 0, count), FALSE);
  return a[0].tensor->ndim + a[1].tensor->ndim > 0 ? x : wg_own (wg_view (s, x, NULL, 0));
}

WgTensor *
wg_bind_nonzero_tuple (WgScope *s, const WgArg *a, WgOpCall *call)
{
  WgTensor *x = a[0].tensor;

  return wg_give (call, wg_unbind (s, wg_nonzero (s, x->ndim > 0 ? x : wg_unsqueeze (s, x, 0)), 1));
}

WG_BINDING (nonzero)
{
  return call->n_args > 1 && a[1].integer ? wg_bind_nonzero_tuple (s, a, call)
                                          : wg_nonzero (s, a[0].tensor);
}

WG_BINDING (one_hot)
{
  WgTensor *x = a[0].tensor;
  WgTensor *classes;
  int64_t count = a[1].integer;

  if (x->dtype != WG_DTYPE_INT64)
    return wg_refuse_dtype (s, call->name, x->dtype);
  if (count == -1)
    count = wg_item_int (
        s, wg_add (s, wg_reduce (s, WG_REDUCE_MAX, x, WG_ALL_DIMS, FALSE, NULL), wg_int (s, 1)));
  classes = wg_iota (s, x->device, count);
  x = wg_check_positions (s, x, classes, 0, FALSE);
  return wg_cast (s, wg_map2 (s, WG_MAP_EQ, wg_unsqueeze (s, x, -1), classes), WG_DTYPE_INT64);
}

WG_BINDING (embedding)
{
  WgTensor *table = a[1].tensor;
  WgTensor *rows;
  WgTensor *result;
  WgTensor *padding;

  if (!wg_check_ndim (s, call->name, table, 2, 2) || !wg_check_same_device (s, a[0].tensor, table))
    return NULL;
  rows = wg_check_positions (s, a[0].tensor, table, 0, FALSE);
  result = wg_gather_at (s, table, &rows, 1);
  if (!wg_given (a[2]))
    return result;
  padding = wg_map2 (s, WG_MAP_EQ, rows,
                     wg_check_positions (s, wg_int (s, a[2].integer), table, 0, TRUE));
  return wg_where (s, wg_unsqueeze (s, padding, -1), wg_detach (s, result), result);
}

#define WRITES (WG_BOTH | WG_IN_PLACE | WG_WRITES_DIRECTLY)
#define AT_INDEX "Tensor input, int dim, Tensor index"

/* clang-format off */
const WgBinding wg_index_bindings[] = {
  { "gather", AT_INDEX, gather, 0, WG_BOTH_OUT },
  { "index_select", AT_INDEX, gather, 1, WG_BOTH_OUT },
  { "take", "Tensor input, Tensor index", take, 0, WG_BOTH_OUT, "TakeBackward0" },
  { "take_along_dim", "Tensor input, Tensor indices, int dim=None", take_along_dim, 0,
    WG_BOTH_OUT },
  { "scatter", AT_INDEX ", Tensor src", scatter, FALSE, WRITES },
  { "scatter", AT_INDEX ", Number value", scatter, FALSE, WRITES },
  { "scatter_add", AT_INDEX ", Tensor src", scatter, TRUE, WRITES },
  { "index_copy", AT_INDEX ", Tensor source", index_copy, FALSE, WRITES, "IndexCopyBackward0" },
  { "index_add", AT_INDEX ", Tensor source, *, Number alpha=None", index_copy, TRUE, WRITES,
    "IndexAddBackward0" },
  { "index_fill", AT_INDEX ", Operand value", index_fill, 0, WRITES, "IndexFillBackward0" },
  { "index_put", "Tensor input, Tensors indices, Tensor values, bool accumulate=False",
    index_put, 0, WRITES, "IndexPutBackward0" },
  { "masked_select", "Tensor input, Tensor mask", masked_select, 0, WG_BOTH_OUT,
    "MaskedSelectBackward0" },
  { "masked_scatter", "Tensor input, Tensor mask, Tensor source", masked_scatter, 0, WG_BOTH |
    WG_IN_PLACE, "MaskedScatterBackward0" },
  { "nonzero", "Tensor input, *, bool as_tuple=False", nonzero, 0, WG_BOTH },
  { "argwhere", "Tensor input", nonzero, 0, WG_BOTH },
  { "one_hot", "Tensor tensor, int num_classes=-1", one_hot, 0, WG_IN_FUNCTIONAL },
  { "embedding", "Tensor input, Tensor weight, int padding_idx=None", embedding, 0,
    WG_IN_FUNCTIONAL, "EmbeddingBackward0" },
  { NULL },
};
/* clang-format on */
