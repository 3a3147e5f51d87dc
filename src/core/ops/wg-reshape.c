/* Changes of shape that are built on the views of wg-view.h. */
#include "ops/wg-reshape.h"

#include "ops/wg-copy.h"
#include "ops/wg-create.h"
#include "ops/wg-pointwise.h"
#include "ops/wg-reduce.h"
#include "ops/wg-view.h"
#include "tensor/wg-node.h"

WgTensor *
wg_with_leading_dims (WgScope *s, WgTensor *x, int ndim)
{
  while (!s->error && x->ndim < ndim)
    x = wg_unsqueeze (s, x, 0);
  return s->error ? NULL : x;
}

WgTensor *
wg_at_least (WgScope *s, WgTensor *x, int ndim)
{
  x = wg_with_leading_dims (s, x, MIN (ndim, 2));
  if (x && x->ndim < ndim)
    x = wg_unsqueeze (s, x, -1);
  return x;
}

WgTensor *
wg_unflatten (WgScope *s, WgTensor *x, int64_t dim, const int64_t *sizes, int count)
{
  int64_t shape[2 * WG_MAX_DIMS];

  wg_check_ndim (s, "unflatten", x, 1, WG_MAX_DIMS);
  dim = wg_wrap_dim_of (s, x, dim);
  if (s->error)
    return NULL;

  /* A stand-in for the one dimension lets the usual rules fill in a size of -1. */
  WgTensor *part = wg_view (s, wg_expand (s, wg_int (s, 0), &x->shape[dim], 1), sizes, count);
  if (!wg_check_ndim (s, "unflatten", part, 1, WG_MAX_DIMS))
    return NULL;
  memcpy (shape, x->shape, dim * sizeof *shape);
  memcpy (shape + dim, part->shape, part->ndim * sizeof *shape);
  memcpy (shape + dim + part->ndim, x->shape + dim + 1, (x->ndim - dim - 1) * sizeof *shape);
  return wg_view (s, x, shape, x->ndim - 1 + part->ndim);
}

WgTensor *
wg_move_dims (WgScope *s, WgTensor *x, const int64_t *sources, const int64_t *destinations,
              int count)
{
  int64_t order[WG_MAX_DIMS];

  if (s->error || count == 0)
    return wg_alias (s, x);

  WgDims moved = wg_dims_from_list (s, sources, count, x->ndim);
  WgDims taken = wg_dims_from_list (s, destinations, count, x->ndim);
  if (s->error)
    return NULL;
  for (int i = 0; i < count; i++)
    order[wg_wrap_dim_of (s, x, destinations[i])] = sources[i];

  int from = 0;
  for (int to = 0; to < x->ndim; to++)
    if (!(taken & WG_DIM (to)))
      {
        while (moved & WG_DIM (from))
          from++;
        order[to] = from++;
      }
  return wg_permute (s, x, order, x->ndim);
}

WgTensor *
wg_resize (WgScope *s, WgTensor *x, const int64_t *shape, int ndim)
{
  int64_t numel;
  WgLayout layout;

  if (s->error || wg_tensor_requires_grad (x))
    return wg_scope_fail (s, WG_ERROR_FAILED, _ ("A tensor that requires grad cannot be resized."));
  if (!wg_shape_check (shape, ndim, x->dtype, &numel, &s->error))
    return NULL;
  wg_layout_init (&layout, shape, ndim);
  if (wg_layout_same_shape (&x->layout, &layout))
    return x;

  int64_t room = MAX (x->storage->bytes / wg_dtype_size (x->dtype) - x->offset, 0);
  if (!wg_tensor_resize (x, &layout, &s->error))
    return NULL;
  if (numel > room)
    wg_fill (s, wg_slice (s, wg_flatten (s, x, 0, -1), 0, room, numel, 1), wg_int (s, 0));
  else
    wg_tensor_mark_changed (x);
  return s->error ? NULL : x;
}

void
wg_broadcast_together (WgScope *s, WgTensor **tensors, int count)
{
  WgLayout shape = { 0 };

  for (int i = 0; i < count && !s->error; i++)
    wg_broadcast_shape (s, &shape, tensors[i]->shape, tensors[i]->ndim);
  for (int i = 0; i < count && !s->error; i++)
    if (!wg_layout_same_shape (&tensors[i]->layout, &shape))
      tensors[i] = wg_expand (s, tensors[i], shape.shape, shape.ndim);
}

void
wg_meshgrid (WgScope *s, WgTensor **axes, int count, gboolean is_cartesian)
{
  for (int i = count - 1; i >= 0; i--)
    {
      gboolean is_swapped = is_cartesian && count > 1 && i < 2;

      if (wg_check_ndim (s, "meshgrid", axes[i], 0, 1)
          && wg_check_same_dtype (s, "meshgrid", axes[0], axes[i]))
        axes[i] = wg_along (s, axes[i], is_swapped ? 1 - i : i, count);
    }
  wg_broadcast_together (s, axes, count);
}

WgTensor *
wg_sum_to_size (WgScope *s, WgTensor *x, const int64_t *shape, int ndim)
{
  WgTensor *model = wg_expand (s, wg_int (s, 0), shape, ndim);

  if (model == NULL || !wg_check_broadcasts_to (s, model, &x->layout))
    return NULL;
  return wg_sum_to (s, x, model->shape, model->ndim);
}
