/* Views: reshaping and reordering. */
#include "ops/wg-reshape.h"
#include "ops/wg-sparse.h"
#include "script/torch/wg-binding.h"

WG_DEFINE_BINDING (view, input, size)
{
  return wg_view (s, args->input.tensor, args->size.integers, args->size.count);
}

WG_DEFINE_BINDING (view_as, input, other)
{
  return wg_view (s, args->input.tensor, args->other.tensor->shape, args->other.tensor->ndim);
}

WG_DEFINE_BINDING (view_dtype, input, dtype)
{
  return wg_view_as_dtype (s, args->input.tensor, args->dtype.dtype);
}

WG_DEFINE_BINDING (reshape, input, shape)
{
  return wg_reshape (s, args->input.tensor, args->shape.integers, args->shape.count);
}

WG_DEFINE_BINDING (reshape_as, input, other)
{
  return wg_reshape (s, args->input.tensor, args->other.tensor->shape, args->other.tensor->ndim);
}

WG_DEFINE_BINDING (expand, input, size)
{
  return wg_expand (s, args->input.tensor, args->size.integers, args->size.count);
}

WG_DEFINE_BINDING (expand_as, input, other)
{
  return wg_expand (s, args->input.tensor, args->other.tensor->shape, args->other.tensor->ndim);
}

WG_DEFINE_BINDING (flatten, input, start_dim, end_dim)
{
  return wg_flatten (s, args->input.tensor, args->start_dim.integer, args->end_dim.integer);
}

WG_DEFINE_BINDING (ravel, input)
{
  return wg_reshape_to (s, wg_contiguous (s, args->input.tensor), args->input.tensor->numel);
}

WG_DEFINE_BINDING (unflatten, input, dim, sizes)
{
  return wg_unflatten (s, args->input.tensor, args->dim.integer, args->sizes.integers,
                       args->sizes.count);
}

/* Unlike in a reduction, an empty list means no dimension. */
static WgTensor *
squeeze_dims (WgScope *s, WgTensor *x, const WgArg *dim)
{
  if (!wg_given (*dim))
    return wg_named (wg_squeeze (s, x, WG_ALL_DIMS), "SqueezeBackward0");

  WgDims dims = dim->count > 0 ? wg_arg_dims (s, dim, x) : 0;
  return wg_named (wg_squeeze (s, x, dims),
                   wg_value_get_sequence (dim->value) ? "SqueezeBackward2" : "SqueezeBackward1");
}

WG_DEFINE_BINDING (squeeze, input, dim)
{
  return squeeze_dims (s, args->input.tensor, &args->dim);
}

WG_DEFINE_BINDING (squeeze_in_place, input, dim)
{
  return wg_become (s, args->input.tensor, squeeze_dims (s, args->input.tensor, &args->dim));
}

WG_DEFINE_BINDING (unsqueeze, input, dim)
{
  return wg_unsqueeze (s, args->input.tensor, args->dim.integer);
}

WG_DEFINE_BINDING (unsqueeze_in_place, input, dim)
{
  WgTensor *result = wg_unsqueeze (s, args->input.tensor, args->dim.integer);

  return wg_become (s, args->input.tensor, wg_named (result, "UnsqueezeBackward1"));
}

WG_DEFINE_BINDING (transpose, input, dim0, dim1)
{
  WgTensor *x = args->input.tensor;

  if (!wg_tensor_is_sparse (x))
    return wg_transpose (s, x, args->dim0.integer, args->dim1.integer);
  if (wg_wrap_dim_of (s, x, args->dim0.integer) == wg_wrap_dim_of (s, x, args->dim1.integer))
    return wg_sparse_clone (s, x);
  return wg_sparse_transpose (s, wg_sparse_clone (s, x));
}

WG_DEFINE_BINDING (transpose_in_place, input, dim0, dim1)
{
  WgTensor *result = wg_transpose (s, args->input.tensor, args->dim0.integer, args->dim1.integer);

  return wg_become (s, args->input.tensor, wg_named (result, "TransposeBackward1"));
}

WG_DEFINE_BINDING (transpose_matrix, input)
{
  WgTensor *x = args->input.tensor;

  if (wg_tensor_is_sparse (x))
    return wg_sparse_transpose (s, wg_sparse_clone (s, x));
  if (!wg_check_ndim (s, call->name, x, 0, 2))
    return NULL;
  return wg_named (wg_transpose (s, x, 0, -1), "TBackward0");
}

WG_DEFINE_BINDING (transpose_matrix_in_place, input)
{
  WgTensor *x = args->input.tensor;

  if (!wg_check_ndim (s, call->name, x, 0, 2))
    return NULL;
  return wg_become (s, x, wg_named (wg_transpose (s, x, 0, -1), "TBackward1"));
}

WG_DEFINE_BINDING (permute, input, dims)
{
  return wg_permute (s, args->input.tensor, args->dims.integers, args->dims.count);
}

WG_DEFINE_BINDING (movedim, input, source, destination)
{
  if (args->source.count != args->destination.count)
    return wg_scope_fail (s, WG_ERROR_SHAPE, _ ("Expected as many destinations as sources."));
  return wg_move_dims (s, args->input.tensor, args->source.integers, args->destination.integers,
                       args->source.count);
}

WG_DEFINE_BINDING (narrow, input, dim, start, length)
{
  return wg_narrow (s, args->input.tensor, args->dim.integer, args->start.integer,
                    args->length.integer);
}

WG_DEFINE_BINDING (select_one, input, dim, index)
{
  return wg_select (s, args->input.tensor, args->dim.integer, args->index.integer);
}

WG_DEFINE_BINDING (diagonal, input, offset, dim1, dim2)
{
  return wg_diagonal (s, args->input.tensor, args->offset.integer, args->dim1.integer,
                      args->dim2.integer);
}

WG_DEFINE_BINDING (unfold, input, dimension, size, step)
{
  return wg_unfold (s, args->input.tensor, args->dimension.integer, args->size.integer,
                    args->step.integer);
}

WG_DEFINE_BINDING (as_strided, input, size, stride, storage_offset)
{
  WgTensor *x = args->input.tensor;
  WgLayout layout = {
    .ndim = args->size.count,
    .offset = wg_given (args->storage_offset) ? args->storage_offset.integer : x->offset,
  };

  if (layout.ndim != args->stride.count || layout.ndim > WG_MAX_DIMS)
    return wg_scope_fail (s, WG_ERROR_SHAPE,
                          _ ("Expected one stride for each of at most %d sizes."), WG_MAX_DIMS);
  memcpy (layout.shape, args->size.integers, layout.ndim * sizeof (int64_t));
  memcpy (layout.strides, args->stride.integers, layout.ndim * sizeof (int64_t));
  return wg_as_strided (s, x, &layout);
}

WG_DEFINE_BINDING (resize, input, size)
{
  return wg_resize (s, args->input.tensor, args->size.integers, args->size.count);
}

/* There are no complex types, so every tensor is its own conjugate. */
WG_DEFINE_BINDING (conjugate, input)
{
  return args->input.tensor;
}

/* The row's data is the number of dimensions. */
WG_DEFINE_BINDING (at_least, input)
{
  return wg_at_least (s, args->input.tensor, call->data);
}

WG_DEFINE_BINDING (broadcast_tensors, tensors)
{
  wg_broadcast_together (s, args->tensors.tensors, args->tensors.count);
  return wg_give_tensors (s, call, &wg_tuple_type, args->tensors.tensors, args->tensors.count);
}

WG_DEFINE_BINDING (sum_to_size, input, size)
{
  return wg_sum_to_size (s, args->input.tensor, args->size.integers, args->size.count);
}

WG_DEFINE_BINDING (broadcast_shapes, a, b, c, d, e, f)
{
  const WgArg *shapes[] = { &args->a, &args->b, &args->c, &args->d, &args->e, &args->f };
  WgLayout common = { 0 };
  int64_t numel;

  for (size_t i = 0; i < G_N_ELEMENTS (shapes) && !s->error; i++)
    if (wg_shape_check (shapes[i]->integers, shapes[i]->count, WG_DTYPE_BOOL, &numel, &s->error))
      wg_broadcast_shape (s, &common, shapes[i]->integers, shapes[i]->count);
  return wg_give (call, wg_sequence_of_integers (&wg_size_type, common.shape, common.ndim));
}

WG_DEFINE_BINDING (meshgrid, tensors, indexing)
{
  gboolean is_cartesian =
      wg_given (args->indexing) && wg_choose_from (s, &args->indexing, "ij", "xy") == 1;

  wg_meshgrid (s, args->tensors.tensors, args->tensors.count, is_cartesian);
  return wg_give_tensors (s, call, &wg_tuple_type, args->tensors.tensors, args->tensors.count);
}

/* clang-format off */
const WgBinding wg_shape_bindings[] = {
  { "view", "Tensor input, ints... size", .run = view, .forms = WG_METHOD },
  { "view", "Tensor input, dtype dtype", .run = view_dtype, .forms = WG_METHOD },
  { "view_as", "Tensor input, Tensor other", .run = view_as, .forms = WG_METHOD },
  { "reshape", "Tensor input, ints... shape", .run = reshape, .forms = WG_METHOD },
  { "reshape", "Tensor input, shape shape", .run = reshape, .forms = WG_IN_TORCH },
  { "reshape_as", "Tensor input, Tensor other", .run = reshape_as, .forms = WG_METHOD },
  { "expand", "Tensor input, ints... size", .run = expand, .forms = WG_METHOD },
  { "expand_as", "Tensor input, Tensor other", .run = expand_as, .forms = WG_METHOD },
  { "broadcast_to", "Tensor input, ints... size", .run = expand, .forms = WG_METHOD },
  { "broadcast_to", "Tensor input, shape size", .run = expand, .forms = WG_IN_TORCH },
  { "flatten", "Tensor input, int start_dim=0, int end_dim=-1", .run = flatten, .forms = WG_BOTH },
  { "ravel", "Tensor input", .run = ravel, .forms = WG_BOTH },
  { "unflatten", "Tensor input, int dim, shape sizes", .run = unflatten, .forms = WG_BOTH },
  { "squeeze", "Tensor input, ints... dim=None", .run = squeeze, .forms = WG_BOTH },
  { "squeeze_", "Tensor input, ints... dim=None", .run = squeeze_in_place, .forms = WG_METHOD },
  { "unsqueeze", "Tensor input, int dim", .run = unsqueeze, .forms = WG_BOTH },
  { "unsqueeze_", "Tensor input, int dim", .run = unsqueeze_in_place, .forms = WG_METHOD },
  { "t", "Tensor input", .run = transpose_matrix, .forms = WG_BOTH | WG_TAKES_SPARSE },
  { "t_", "Tensor input", .run = transpose_matrix_in_place, .forms = WG_METHOD },
  { "transpose swapaxes swapdims", "Tensor input, int dim0, int dim1",
    .run = transpose, .forms = WG_BOTH | WG_TAKES_SPARSE },
  { "transpose_", "Tensor input, int dim0, int dim1",
    .run = transpose_in_place, .forms = WG_METHOD },
  { "permute", "Tensor input, ints... dims", .run = permute, .forms = WG_METHOD },
  { "permute", "Tensor input, shape dims", .run = permute, .forms = WG_IN_TORCH },
  { "movedim moveaxis", "Tensor input, ints source, ints destination",
    .run = movedim, .forms = WG_BOTH },
  { "narrow", "Tensor input, int dim, int start, int length", .run = narrow, .forms = WG_BOTH },
  { "select", "Tensor input, int dim, int index", .run = select_one, .forms = WG_BOTH },
  { "diagonal", "Tensor input, int offset=0, int dim1=0, int dim2=1",
    .run = diagonal, .forms = WG_BOTH },
  { "unfold", "Tensor input, int dimension, int size, int step",
    .run = unfold, .forms = WG_METHOD },
  { "as_strided", "Tensor input, shape size, shape stride, int storage_offset=None",
    .run = as_strided, .forms = WG_BOTH },
  { "resize_", "Tensor input, ints... size", .run = resize, .forms = WG_METHOD },
  { "conj", "Tensor input", .run = conjugate, .forms = WG_BOTH },
  { "atleast_1d", "Tensor input", .run = at_least, .data = 1, .forms = WG_IN_TORCH },
  { "atleast_2d", "Tensor input", .run = at_least, .data = 2, .forms = WG_IN_TORCH },
  { "atleast_3d", "Tensor input", .run = at_least, .data = 3, .forms = WG_IN_TORCH },
  { "broadcast_tensors", "Tensors... tensors", .run = broadcast_tensors, .forms = WG_IN_TORCH },
  { "broadcast_shapes", "ints a, ints b=None, ints c=None, ints d=None, ints e=None, ints f=None",
    .run = broadcast_shapes, .forms = WG_IN_TORCH },
  { "sum_to_size", "Tensor input, ints... size", .run = sum_to_size, .forms = WG_METHOD },
  { "meshgrid", "Tensors... tensors, *, str indexing=None", .run = meshgrid, .forms = WG_IN_TORCH },
  { NULL },
};
/* clang-format on */
