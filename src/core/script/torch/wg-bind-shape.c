/* Views: reshaping, reordering and cutting. */
#include "base/wg-checked.h"
#include "ops/wg-sparse.h"
#include "script/torch/wg-binding.h"

/* In the data of an op that changes its receiver's own layout. */
#define BECOMES 1

static WgTensor *
finish (WgScope *s, const WgArg *a, const WgOpCall *call, WgTensor *view)
{
  return call->data == BECOMES ? wg_become (s, a[0].tensor, view) : view;
}

enum
{
  VIEW,
  RESHAPE,
  EXPAND
};

WG_BINDING (to_shape)
{
  static WgTensor *(*const ops[]) (WgScope *, WgTensor *, const int64_t *,
                                   int) = { wg_view, wg_reshape, wg_expand };

  if (a[1].integers)
    return ops[call->data](s, a[0].tensor, a[1].integers, a[1].count);
  return ops[call->data](s, a[0].tensor, a[1].tensor->shape, a[1].tensor->ndim);
}

WG_BINDING (view_dtype)
{
  return wg_view_as_dtype (s, a[0].tensor, a[1].dtype);
}

WG_BINDING (flatten)
{
  return wg_flatten (s, a[0].tensor, a[1].integer, a[2].integer);
}

WG_BINDING (ravel)
{
  return wg_reshape_to (s, wg_contiguous (s, a[0].tensor), a[0].tensor->numel);
}

WG_BINDING (unflatten)
{
  WgTensor *x = a[0].tensor;
  WgTensor *part;
  int64_t shape[2 * WG_MAX_DIMS];
  int dim = wg_check_ndim (s, call->name, x, 1, WG_MAX_DIMS)
                ? wg_wrap_dim (s, a[1].integer, x->ndim)
                : -1;

  if (dim < 0)
    return NULL;

  /* A stand-in for the one dimension lets the usual rules fill in a size of -1. */
  part = wg_view (s, wg_expand (s, wg_int (s, 0), &x->shape[dim], 1), a[2].integers, a[2].count);
  if (!wg_check_ndim (s, call->name, part, 1, WG_MAX_DIMS))
    return NULL;
  memcpy (shape, x->shape, dim * sizeof *shape);
  memcpy (shape + dim, part->shape, part->ndim * sizeof *shape);
  memcpy (shape + dim + part->ndim, x->shape + dim + 1, (x->ndim - dim - 1) * sizeof *shape);
  return wg_view (s, x, shape, x->ndim - 1 + part->ndim);
}

WG_BINDING (squeeze)
{
  const char *name = !wg_given (a[1])                     ? "SqueezeBackward0"
                     : wg_value_get_sequence (a[1].value) ? "SqueezeBackward2"
                                                          : "SqueezeBackward1";
  WgDims dims = wg_given (a[1]) && a[1].count == 0 ? 0 : wg_arg_dims (s, &a[1], a[0].tensor);

  return finish (s, a, call, wg_named (wg_squeeze (s, a[0].tensor, dims), name));
}

WG_BINDING (unsqueeze)
{
  return finish (s, a, call,
                 wg_named (wg_unsqueeze (s, a[0].tensor, a[1].integer),
                           call->data ? "UnsqueezeBackward1" : "UnsqueezeBackward0"));
}

WG_BINDING (transpose)
{
  WgTensor *x = a[0].tensor;

  if (wg_tensor_is_sparse (x))
    return wg_wrap_dim (s, a[1].integer, x->ndim) == wg_wrap_dim (s, a[2].integer, x->ndim)
               ? wg_sparse_clone (s, x)
               : wg_sparse_transpose (s, wg_sparse_clone (s, x));
  return finish (s, a, call,
                 wg_named (wg_transpose (s, x, a[1].integer, a[2].integer),
                           call->data ? "TransposeBackward1" : "TransposeBackward0"));
}

WG_BINDING (transpose_matrix)
{
  WgTensor *x = a[0].tensor;

  if (wg_tensor_is_sparse (x))
    return wg_sparse_transpose (s, wg_sparse_clone (s, x));
  if (!wg_check_ndim (s, call->name, x, 0, 2))
    return NULL;
  return finish (s, a, call,
                 wg_named (wg_transpose (s, x, 0, -1), call->data ? "TBackward1" : "TBackward0"));
}

WG_BINDING (permute)
{
  return wg_permute (s, a[0].tensor, a[1].integers, a[1].count);
}

WG_BINDING (movedim)
{
  WgTensor *x = a[0].tensor;
  WgDims moved = wg_arg_dims (s, &a[1], x);
  WgDims taken = wg_arg_dims (s, &a[2], x);
  int64_t order[WG_MAX_DIMS];

  if (s->error || a[1].count != a[2].count)
    return wg_scope_fail (s, WG_ERROR_SHAPE, _ ("Expected as many destinations as sources."));
  if (a[1].count == 0)
    return wg_alias (s, x);
  for (int i = 0; i < a[1].count; i++)
    order[wg_wrap_dim (s, a[2].integers[i], x->ndim)] = a[1].integers[i];
  for (int to = 0, from = 0; to < x->ndim; to++)
    if (!(taken & WG_DIM (to)))
      {
        while (moved & WG_DIM (from))
          from++;
        order[to] = from++;
      }
  return wg_permute (s, x, order, x->ndim);
}

WG_BINDING (narrow)
{
  return wg_narrow (s, a[0].tensor, a[1].integer, a[2].integer, a[3].integer);
}

WG_BINDING (select_one)
{
  return wg_select (s, a[0].tensor, a[1].integer, a[2].integer);
}

WG_BINDING (diagonal)
{
  return wg_diagonal (s, a[0].tensor, a[1].integer, a[2].integer, a[3].integer);
}

WG_BINDING (unfold)
{
  return wg_unfold (s, a[0].tensor, a[1].integer, a[2].integer, a[3].integer);
}

WG_BINDING (as_strided)
{
  WgLayout layout = { .ndim = a[1].count,
                      .offset = wg_given (a[3]) ? a[3].integer : a[0].tensor->offset };

  if (a[1].count != a[2].count || a[1].count > WG_MAX_DIMS)
    return wg_scope_fail (s, WG_ERROR_SHAPE,
                          _ ("Expected one stride for each of at most %d sizes."), WG_MAX_DIMS);
  memcpy (layout.shape, a[1].integers, layout.ndim * sizeof (int64_t));
  memcpy (layout.strides, a[2].integers, layout.ndim * sizeof (int64_t));
  return wg_as_strided (s, a[0].tensor, &layout);
}

/* Keeps the storage's elements in order, as far as they go; new ones are zero. */
WG_BINDING (resize)
{
  WgTensor *x = a[0].tensor;
  int64_t room = MAX (x->storage->bytes / wg_dtype_size (x->dtype) - x->offset, 0);
  int64_t numel;
  WgLayout layout;

  if (wg_tensor_requires_grad (x))
    return wg_scope_fail (s, WG_ERROR_FAILED, _ ("A tensor that requires grad cannot be resized."));
  if (!wg_shape_check (a[1].integers, a[1].count, x->dtype, &numel, &s->error))
    return NULL;
  wg_layout_init (&layout, a[1].integers, a[1].count);
  if (wg_layout_same_shape (&x->layout, &layout))
    return x;
  if (!wg_tensor_resize (x, &layout, &s->error))
    return NULL;
  if (numel > room)
    wg_fill (s, wg_slice (s, wg_flatten (s, x, 0, -1), 0, room, numel, 1), wg_int (s, 0));
  else
    wg_tensor_mark_changed (x);
  return s->error ? NULL : x;
}

WG_BINDING (at_least)
{
  WgTensor *x = a[0].tensor;

  while (x && x->ndim < call->data)
    x = wg_unsqueeze (s, x, x->ndim == 2 ? 2 : 0);
  return x;
}

/* A tuple with room for @count views. */
static WgValue
pieces_new (WgScope *s, int64_t count)
{
  if (s->error || !wg_heap_check_room (count, sizeof (WgTensor), &s->error))
    return WG_NO_VALUE;
  return wg_sequence_new (&wg_tuple_type, count, &s->error);
}

static void
add_piece (WgValue pieces, int64_t position, WgTensor *view, const char *name)
{
  if (!view)
    return;
  if (name && view->view_kind == WG_VIEW_PLAIN)
    view->view_kind = WG_VIEW_ONE_OF_MANY;
  wg_value_get_sequence (pieces)->items[position] =
      wg_value_tensor (name ? wg_named (view, name) : view);
}

static int
dim_to_cut (WgScope *s, const WgTensor *x, int64_t dim)
{
  return wg_check_ndim (s, "split", x, 1, WG_MAX_DIMS) ? wg_wrap_dim (s, dim, x->ndim) : -1;
}

WgValue
wg_unbind (WgScope *s, WgTensor *x, int64_t dim)
{
  WgValue pieces = (dim = dim_to_cut (s, x, dim)) < 0 ? WG_NO_VALUE : pieces_new (s, x->shape[dim]);

  for (int64_t i = 0; !s->error && i < x->shape[dim]; i++)
    add_piece (pieces, i, wg_select (s, x, dim, i), "UnbindBackward0");
  return pieces;
}

WG_BINDING (unbind)
{
  return wg_give (call, wg_unbind (s, a[0].tensor, a[1].integer));
}

/* The data is 1 for chunk, which is given the number of pieces instead of their size. */
WG_BINDING (split_evenly)
{
  WgTensor *x = a[0].tensor;
  int dim = dim_to_cut (s, x, a[2].integer);
  int64_t size = a[1].integer;
  int64_t count;
  int64_t length;

  if (dim < 0 || size < 0 || (size == 0 && (call->data || x->shape[dim] > 0)))
    return wg_scope_fail (s, WG_ERROR_SHAPE, _ ("%s needs a number greater than zero, not %lld."),
                          call->name, (long long) size);
  length = x->shape[dim];
  count = length > 0 ? 0 : call->data ? size : 1;
  size = call->data ? wg_div_up (length, size) : size;
  count = length > 0 ? wg_div_up (length, size) : count;
  call->value = pieces_new (s, count);
  for (int64_t i = 0; i < count && !s->error; i++)
    add_piece (call->value, i, wg_narrow (s, x, dim, i * size, MIN (size, length - i * size)),
               "SplitBackward0");
  return NULL;
}

WG_BINDING (split_by_sizes)
{
  WgTensor *x = a[0].tensor;
  int dim = dim_to_cut (s, x, a[2].integer);
  int64_t start = 0;

  call->value = pieces_new (s, a[1].count);
  for (int i = 0; i < a[1].count && !s->error; i++)
    {
      add_piece (call->value, i, wg_narrow (s, x, dim, start, a[1].integers[i]),
                 "SplitWithSizesBackward0");
      start += s->error ? 0 : a[1].integers[i];
    }
  if (!s->error && start != x->shape[dim])
    wg_scope_fail (s, WG_ERROR_SHAPE,
                   _ ("The sizes add up to %lld, not to that of dimension %d of shape %s."),
                   (long long) start, dim, wg_shape_text (x));
  return NULL;
}

/* The data is -1 for tensor_split, and otherwise the dimension, which must divide evenly. */
WG_BINDING (tensor_split)
{
  WgTensor *x = a[0].tensor;
  gboolean by_count = !wg_value_get_sequence (a[1].value);
  int dim = dim_to_cut (s, x,
                        call->data < 0                    ? a[2].integer
                        : call->data == 1 && x->ndim == 1 ? 0
                                                          : call->data);
  int64_t count = by_count ? a[1].integers[0] : a[1].count + 1;
  int64_t start = 0;

  if (call->data == 0)
    wg_check_ndim (s, call->name, x, 2, WG_MAX_DIMS);
  if (s->error || count < 1 || (by_count && call->data >= 0 && x->shape[dim] % count != 0))
    return wg_scope_fail (s, WG_ERROR_SHAPE, _ ("A tensor of shape %s cannot be split into %lld."),
                          wg_shape_text (x), (long long) count);
  call->value = pieces_new (s, count);
  for (int64_t i = 0; i < count && !s->error; i++)
    {
      int64_t length = x->shape[dim];
      int64_t stop = by_count        ? start + length / count + (i < length % count)
                     : i < count - 1 ? a[1].integers[i]
                                     : length;

      add_piece (call->value, i, wg_slice (s, x, dim, start, stop, 1), NULL);
      start = stop;
    }
  return NULL;
}

static WgTensor *
give_broadcast (WgScope *s, WgOpCall *call, WgTensor **tensors, int count)
{
  WgLayout shape = { 0 };

  for (int i = 0; i < count && !s->error; i++)
    wg_broadcast_shape (s, &shape, tensors[i]->shape, tensors[i]->ndim);
  for (int i = 0; i < count; i++)
    if (tensors[i] && !wg_layout_same_shape (&tensors[i]->layout, &shape))
      tensors[i] = wg_expand (s, tensors[i], shape.shape, shape.ndim);
  return wg_give_tensors (s, call, &wg_tuple_type, tensors, count);
}

WG_BINDING (broadcast_tensors)
{
  return give_broadcast (s, call, a[0].tensors, a[0].count);
}

WG_BINDING (sum_to_size)
{
  WgTensor *shape = wg_expand (s, wg_int (s, 0), a[1].integers, a[1].count);

  return wg_check_broadcasts_to (s, shape, &a[0].tensor->layout)
             ? wg_sum_to (s, a[0].tensor, shape->shape, shape->ndim)
             : NULL;
}

WG_BINDING (broadcast_shapes)
{
  WgLayout shape = { 0 };
  int64_t numel;

  for (int i = 0; i < call->n_args && !s->error; i++)
    if (wg_shape_check (a[i].integers, a[i].count, WG_DTYPE_BOOL, &numel, &s->error))
      wg_broadcast_shape (s, &shape, a[i].integers, a[i].count);
  return wg_give (call, wg_sequence_of_integers (&wg_size_type, shape.shape, shape.ndim));
}

WG_BINDING (meshgrid)
{
  WgTensor **axes = a[0].tensors;
  gboolean swapped =
      wg_given (a[1]) && wg_choose_from (s, &a[1], "ij", "xy") == 1 && a[0].count > 1;

  for (int i = a[0].count - 1; i >= 0; i--)
    if (wg_check_ndim (s, call->name, axes[i], 0, 1)
        && wg_check_same_dtype (s, call->name, axes[0], axes[i]))
      axes[i] = wg_along (s, axes[i], swapped && i < 2 ? 1 - i : i, a[0].count);
  return give_broadcast (s, call, axes, a[0].count);
}

/* clang-format off */
const WgBinding wg_shape_bindings[] = {
  { "view", "Tensor input, ints... size", to_shape, VIEW, WG_METHOD },
  { "view", "Tensor input, dtype dtype", view_dtype, 0, WG_METHOD },
  { "view_as", "Tensor input, Tensor other", to_shape, VIEW, WG_METHOD },
  { "reshape", "Tensor input, ints... shape", to_shape, RESHAPE, WG_METHOD },
  { "reshape", "Tensor input, shape shape", to_shape, RESHAPE, WG_IN_TORCH },
  { "reshape_as", "Tensor input, Tensor other", to_shape, RESHAPE, WG_METHOD },
  { "expand", "Tensor input, ints... size", to_shape, EXPAND, WG_METHOD },
  { "expand_as", "Tensor input, Tensor other", to_shape, EXPAND, WG_METHOD },
  { "broadcast_to", "Tensor input, ints... size", to_shape, EXPAND, WG_METHOD },
  { "broadcast_to", "Tensor input, shape size", to_shape, EXPAND, WG_IN_TORCH },
  { "flatten", "Tensor input, int start_dim=0, int end_dim=-1", flatten, 0, WG_BOTH },
  { "ravel", "Tensor input", ravel, 0, WG_BOTH },
  { "unflatten", "Tensor input, int dim, shape sizes", unflatten, 0, WG_BOTH },
  { "squeeze", "Tensor input, ints... dim=None", squeeze, 0, WG_BOTH },
  { "squeeze_", "Tensor input, ints... dim=None", squeeze, BECOMES, WG_METHOD },
  { "unsqueeze", "Tensor input, int dim", unsqueeze, 0, WG_BOTH },
  { "unsqueeze_", "Tensor input, int dim", unsqueeze, BECOMES, WG_METHOD },
  { "t", "Tensor input", transpose_matrix, 0, WG_BOTH | WG_TAKES_SPARSE },
  { "t_", "Tensor input", transpose_matrix, BECOMES, WG_METHOD },
  { "transpose swapaxes swapdims", "Tensor input, int dim0, int dim1", transpose, 0, WG_BOTH |
    WG_TAKES_SPARSE },
  { "transpose_", "Tensor input, int dim0, int dim1", transpose, BECOMES, WG_METHOD },
  { "permute", "Tensor input, ints... dims", permute, 0, WG_METHOD },
  { "permute", "Tensor input, shape dims", permute, 0, WG_IN_TORCH },
  { "movedim moveaxis", "Tensor input, ints source, ints destination", movedim, 0, WG_BOTH },
  { "narrow", "Tensor input, int dim, int start, int length", narrow, 0, WG_BOTH },
  { "select", "Tensor input, int dim, int index", select_one, 0, WG_BOTH },
  { "diagonal", "Tensor input, int offset=0, int dim1=0, int dim2=1", diagonal, 0, WG_BOTH },
  { "unfold", "Tensor input, int dimension, int size, int step", unfold, 0, WG_METHOD },
  { "as_strided", "Tensor input, shape size, shape stride, int storage_offset=None", as_strided,
    0, WG_BOTH },
  { "resize_", "Tensor input, ints... size", resize, 0, WG_METHOD },
  { "conj", "Tensor input", at_least, 0, WG_BOTH },
  { "atleast_1d", "Tensor input", at_least, 1, WG_IN_TORCH },
  { "atleast_2d", "Tensor input", at_least, 2, WG_IN_TORCH },
  { "atleast_3d", "Tensor input", at_least, 3, WG_IN_TORCH },
  { "unbind", "Tensor input, int dim=0", unbind, 0, WG_BOTH },
  { "chunk", "Tensor input, int chunks, int dim=0", split_evenly, 1, WG_BOTH },
  { "split", "Tensor input, int split_size, int dim=0", split_evenly, 0, WG_METHOD },
  { "split", "Tensor input, shape split_size, int dim=0", split_by_sizes, 0, WG_METHOD },
  { "split", "Tensor tensor, int split_size_or_sections, int dim=0", split_evenly, 0, WG_IN_TORCH },
  { "split", "Tensor tensor, shape split_size_or_sections, int dim=0", split_by_sizes, 0,
    WG_IN_TORCH },
  { "tensor_split", "Tensor input, ints indices_or_sections, int dim=0", tensor_split, -1,
    WG_BOTH },
  { "vsplit", "Tensor input, ints indices_or_sections", tensor_split, 0, WG_BOTH },
  { "hsplit", "Tensor input, ints indices_or_sections", tensor_split, 1, WG_BOTH },
  { "broadcast_tensors", "Tensors... tensors", broadcast_tensors, 0, WG_IN_TORCH },
  { "broadcast_shapes",
    "ints a, ints b=None, ints c=None, ints d=None, ints e=None, ints f=None", broadcast_shapes,
    0, WG_IN_TORCH },
  { "sum_to_size", "Tensor input, ints... size", sum_to_size, 0, WG_METHOD },
  { "meshgrid", "Tensors... tensors, *, str indexing=None", meshgrid, 0, WG_IN_TORCH },
  { NULL },
};
/* clang-format on */
