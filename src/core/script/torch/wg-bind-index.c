/* Picking and placing elements by position or by mask. */
#include "ops/nn/wg-layers.h"
#include "ops/wg-gather.h"
#include "ops/wg-pick.h"
#include "ops/wg-reshape.h"
#include "script/torch/wg-binding.h"

WG_DEFINE_BINDING (gather, input, dim, index)
{
  return wg_gather (s, args->input.tensor, args->dim.integer, args->index.tensor);
}

WG_DEFINE_BINDING (index_select, input, dim, index)
{
  return wg_index_select (s, args->input.tensor, args->dim.integer, args->index.tensor);
}

WG_DEFINE_BINDING (take, input, index)
{
  return wg_take (s, args->input.tensor, args->index.tensor);
}

WG_DEFINE_BINDING (take_along_dim, input, indices, dim)
{
  WgTensor *x = args->input.tensor;
  WgTensor *index = args->indices.tensor;

  if (wg_given (args->dim))
    return wg_take_along_dim (s, x, index, args->dim.integer);
  return wg_gather (s, wg_flatten (s, x, 0, -1), 0, wg_flatten (s, index, 0, -1));
}

/* The tensor that an op writes to: @x itself if it is changed in place and has no history, and
 * otherwise a copy. */
static WgTensor *
target_of (WgScope *s, const WgOpCall *call, WgTensor *x)
{
  if (call->out == x && !wg_tensor_requires_grad (x))
    return x;
  return wg_clone (s, x);
}

/* The same for the ops whose new results PyTorch makes contiguous. */
static WgTensor *
contiguous_target_of (WgScope *s, const WgOpCall *call, WgTensor *x)
{
  WgTensor *target = target_of (s, call, x);

  return call->out ? target : wg_contiguous (s, target);
}

WG_DEFINE_BINDING (scatter, input, dim, index, src)
{
  WgTensor *target = contiguous_target_of (s, call, args->input.tensor);

  return wg_scatter_with_history (s, target, args->dim.integer, args->index.tensor,
                                  args->src.tensor, FALSE);
}

WG_DEFINE_BINDING (scatter_add, input, dim, index, src)
{
  WgTensor *target = contiguous_target_of (s, call, args->input.tensor);

  return wg_scatter_with_history (s, target, args->dim.integer, args->index.tensor,
                                  args->src.tensor, TRUE);
}

WG_DEFINE_BINDING (index_copy, input, dim, index, source)
{
  WgTensor *target = contiguous_target_of (s, call, args->input.tensor);

  if (!wg_check_same_dtype (s, call->name, target, args->source.tensor))
    return NULL;
  return wg_index_copy (s, target, args->dim.integer, args->index.tensor, args->source.tensor,
                        FALSE);
}

WG_DEFINE_BINDING (index_add, input, dim, index, source, alpha)
{
  WgTensor *target = contiguous_target_of (s, call, args->input.tensor);

  return wg_index_add (s, target, args->dim.integer, args->index.tensor, args->source.tensor,
                       args->alpha.tensor);
}

WG_DEFINE_BINDING (index_fill, input, dim, index, value)
{
  WgTensor *target = target_of (s, call, args->input.tensor);

  return wg_index_fill (s, target, args->dim.integer, args->index.tensor, args->value.tensor);
}

WG_DEFINE_BINDING (index_put, input, indices, values, accumulate)
{
  WgIndex indices[WG_MAX_INDICES];
  int count = args->indices.count;

  if (count > WG_MAX_INDICES)
    return wg_scope_fail (s, WG_ERROR_INDEX, _ ("There are too many indices."));
  for (int i = 0; i < count; i++)
    indices[i] = (WgIndex){ .kind = WG_INDEX_TENSOR, .tensor = args->indices.tensors[i] };

  WgTensor *target = target_of (s, call, args->input.tensor);
  return wg_index_put (s, target, indices, count, args->values.tensor, args->accumulate.integer);
}

WG_DEFINE_BINDING (masked_select, input, mask)
{
  return wg_masked_select (s, args->input.tensor, args->mask.tensor);
}

WG_DEFINE_BINDING (masked_scatter, input, mask, source)
{
  return wg_masked_scatter (s, args->input.tensor, args->mask.tensor, args->source.tensor);
}

WgValue
wg_nonzero_as_tuple (WgScope *s, WgTensor *x)
{
  return wg_unbind (s, wg_nonzero (s, wg_at_least (s, x, 1)), 1);
}

WG_DEFINE_BINDING (nonzero, input, as_tuple)
{
  if (args->as_tuple.integer)
    return wg_give (call, wg_nonzero_as_tuple (s, args->input.tensor));
  return wg_nonzero (s, args->input.tensor);
}

WG_DEFINE_BINDING (argwhere, input)
{
  return wg_nonzero (s, args->input.tensor);
}

WG_DEFINE_BINDING (one_hot, tensor, num_classes)
{
  return wg_one_hot (s, args->tensor.tensor, args->num_classes.integer);
}

WG_DEFINE_BINDING (embedding, input, weight, padding_idx)
{
  const int64_t *padding_row = wg_given (args->padding_idx) ? &args->padding_idx.integer : NULL;

  return wg_embedding (s, args->input.tensor, args->weight.tensor, padding_row);
}

#define WRITES (WG_BOTH | WG_IN_PLACE | WG_WRITES_DIRECTLY)
#define AT_INDEX "Tensor input, int dim, Tensor index"

/* clang-format off */
const WgBinding wg_index_bindings[] = {
  { "gather", AT_INDEX, .run = gather, .forms = WG_BOTH_OUT },
  { "index_select", AT_INDEX, .run = index_select, .forms = WG_BOTH_OUT },
  { "take", "Tensor input, Tensor index",
    .run = take, .forms = WG_BOTH_OUT, .grad_fn = "TakeBackward0" },
  { "take_along_dim", "Tensor input, Tensor indices, int dim=None",
    .run = take_along_dim, .forms = WG_BOTH_OUT },
  { "scatter", AT_INDEX ", Tensor src", .run = scatter, .forms = WRITES },
  { "scatter", AT_INDEX ", Number value", .run = scatter, .forms = WRITES },
  { "scatter_add", AT_INDEX ", Tensor src", .run = scatter_add, .forms = WRITES },
  { "index_copy", AT_INDEX ", Tensor source",
    .run = index_copy, .forms = WRITES, .grad_fn = "IndexCopyBackward0" },
  { "index_add", AT_INDEX ", Tensor source, *, Number alpha=None",
    .run = index_add, .forms = WRITES, .grad_fn = "IndexAddBackward0" },
  { "index_fill", AT_INDEX ", Operand value",
    .run = index_fill, .forms = WRITES, .grad_fn = "IndexFillBackward0" },
  { "index_put", "Tensor input, Tensors indices, Tensor values, bool accumulate=False",
    .run = index_put, .forms = WRITES, .grad_fn = "IndexPutBackward0" },
  { "masked_select", "Tensor input, Tensor mask",
    .run = masked_select, .forms = WG_BOTH_OUT, .grad_fn = "MaskedSelectBackward0" },
  { "masked_scatter", "Tensor input, Tensor mask, Tensor source",
    .run = masked_scatter, .forms = WG_BOTH | WG_IN_PLACE, .grad_fn = "MaskedScatterBackward0" },
  { "nonzero", "Tensor input, *, bool as_tuple=False", .run = nonzero, .forms = WG_BOTH },
  { "argwhere", "Tensor input", .run = argwhere, .forms = WG_BOTH },
  { "one_hot", "Tensor tensor, int num_classes=-1", .run = one_hot, .forms = WG_IN_FUNCTIONAL },
  { "embedding", "Tensor input, Tensor weight, int padding_idx=None",
    .run = embedding, .forms = WG_IN_FUNCTIONAL, .grad_fn = "EmbeddingBackward0" },
  { NULL },
};
/* clang-format on */
