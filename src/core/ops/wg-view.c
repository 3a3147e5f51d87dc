/* Views of all of a tensor's elements. Each op works out a layout, and records how to undo it. */
#include "ops/wg-view.h"

#include "base/wg-checked.h"
#include "ops/wg-copy.h"
#include "ops/wg-record.h"
#include "ops/wg-view-private.h"

static WgViewKind
choose_view_kind (const WgScope *s, const WgTensor *x)
{
  if (s->no_grad)
    return WG_VIEW_WITHOUT_GRAD;
  return x->base ? x->view_kind : WG_VIEW_PLAIN;
}

WgTensor *
wg_view_new (WgScope *s, WgTensor *x, const WgLayout *layout, WgNodeKind kind, const char *name)
{
  int64_t numel;

  if (s->error || !wg_shape_check (layout->shape, layout->ndim, x->dtype, &numel, &s->error))
    return NULL;

  WgTensor *base = x->base ? x->base : x;
  WgTensor *view =
      wg_scope_take (s, wg_tensor_new_for_storage (wg_storage_ref (x->storage), x->dtype, layout));

  /* A leaf may once have been a view itself. In PyTorch, a view of it that is made under no_grad
   * belongs to the old base, which does not require grad. */
  gboolean belongs_to_old_base = s->no_grad && wg_tensor_requires_grad (x) && base->was_view;
  if (!belongs_to_old_base)
    view->base = wg_tensor_ref (base);
  view->is_untracked = x->is_untracked;
  view->node_version = wg_tensor_get_tracked_version (x);
  view->view_kind = choose_view_kind (s, x);
  wg_record (s, view, kind, name, &x, 1);
  return s->error ? NULL : view;
}

gboolean
wg_check_rank (WgScope *s, int ndim)
{
  if (ndim > WG_MAX_DIMS)
    wg_scope_fail (s, WG_ERROR_LIMIT, _ ("A tensor can have at most %d dimensions, not %d."),
                   WG_MAX_DIMS, ndim);
  return !s->error;
}

WgTensor *
wg_alias (WgScope *s, WgTensor *x)
{
  return s->error ? NULL : wg_view_new (s, x, &x->layout, WG_NODE_COPY, "AliasBackward0");
}

WgTensor *
wg_detach (WgScope *s, WgTensor *x)
{
  return s->error ? NULL : wg_scope_take (s, wg_tensor_alias (x));
}

WgTensor *
wg_own (WgTensor *view)
{
  if (view && view->is_temporary)
    g_clear_pointer (&view->base, wg_tensor_unref);
  return view;
}

WgTensor *
wg_become (WgScope *s, WgTensor *x, WgTensor *view)
{
  if (s->error)
    return NULL;
  if (view == x)
    return x;
  if (view->node && !wg_check_writable (s, x, NULL))
    return NULL;
  wg_tensor_set_data (x, view);
  wg_tensor_mark_changed (x);
  if (view->node)
    wg_tensor_set_node (x, wg_node_ref (view->node));
  return x;
}

/* Makes @layout contiguous with that @shape, in which a size of -1 is worked out from @x's count.
 */
static gboolean
infer_shape (WgScope *s, const WgTensor *x, const int64_t *shape, int ndim, WgLayout *layout)
{
  int64_t sizes[WG_MAX_DIMS];
  int64_t known;
  int unknown = -1;

  if (!wg_check_rank (s, ndim))
    return FALSE;
  for (int i = 0; i < ndim; i++)
    {
      if (shape[i] == -1 && unknown < 0)
        unknown = i;
      sizes[i] = i == unknown ? 1 : shape[i];
    }
  if (!wg_checked_count (sizes, ndim, &known)
      || (unknown < 0 ? known != x->numel : known == 0 || x->numel % known != 0))
    {
      wg_scope_fail (s, WG_ERROR_SHAPE, _ ("The shape %s is invalid for a tensor of shape %s."),
                     wg_write_shape ((char[WG_SHAPE_TEXT_SIZE]){ 0 }, shape, ndim),
                     wg_shape_text (x));
      return FALSE;
    }
  if (unknown >= 0)
    sizes[unknown] = x->numel / known;
  wg_layout_init (layout, sizes, ndim);
  layout->offset = x->offset;
  return TRUE;
}

/* Gives @layout the strides that view @x's elements in order, if there are any. Each run of @x's
 * dimensions that is evenly spaced in memory must match a run of the new ones. */
static gboolean
find_strides (const WgTensor *x, WgLayout *layout)
{
  int dim = layout->ndim - 1;
  int64_t run_stride;
  int64_t run_size = 1;
  int64_t covered = 1;

  if (x->numel == 0 && wg_layout_same_shape (&x->layout, layout))
    wg_layout_copy (layout, &x->layout);
  if (x->numel == 0 || x->ndim == 0)
    return TRUE;
  run_stride = x->strides[x->ndim - 1];
  for (int i = x->ndim - 1; i >= 0; i--)
    {
      run_size *= x->shape[i];
      if (i > 0 && (x->shape[i - 1] == 1 || x->strides[i - 1] == run_size * run_stride))
        continue;
      for (; dim >= 0 && (covered < run_size || layout->shape[dim] == 1); dim--)
        {
          layout->strides[dim] = covered * run_stride;
          covered *= layout->shape[dim];
        }
      if (covered != run_size)
        return FALSE;
      run_stride = i > 0 ? x->strides[i - 1] : 0;
      run_size = 1;
      covered = 1;
    }
  return TRUE;
}

WgTensor *
wg_view (WgScope *s, WgTensor *x, const int64_t *shape, int ndim)
{
  WgLayout layout;

  if (!infer_shape (s, x, shape, ndim, &layout))
    return NULL;
  if (!find_strides (x, &layout))
    return wg_scope_fail (
        s, WG_ERROR_SHAPE,
        _ ("The strides of this tensor of shape %s allow no view of shape %s. Use .reshape() instead."),
        wg_shape_text (x), wg_shape_text (&layout));
  return wg_view_new (s, x, &layout, WG_NODE_RESHAPE, "ViewBackward0");
}

WgTensor *
wg_reshape (WgScope *s, WgTensor *x, const int64_t *shape, int ndim)
{
  WgLayout layout;

  if (!infer_shape (s, x, shape, ndim, &layout))
    return NULL;
  if (find_strides (x, &layout))
    return wg_view_new (s, x, &layout, WG_NODE_RESHAPE,
                        wg_layout_is_contiguous (&x->layout) ? "ViewBackward0"
                                                             : "ReshapeAliasBackward0");
  return wg_named (wg_own (wg_view (s, wg_contiguous (s, x), shape, ndim)), "UnsafeViewBackward0");
}

WgTensor *
wg_flatten (WgScope *s, WgTensor *x, int64_t first, int64_t last)
{
  int64_t shape[WG_MAX_DIMS] = { 1 };
  int ndim = 0;

  first = wg_wrap_dim_of (s, x, first);
  last = wg_wrap_dim_of (s, x, last);
  if (s->error)
    return NULL;
  if (first > last)
    return wg_scope_fail (s, WG_ERROR_SHAPE, _ ("flatten cannot start after its last dimension."));
  if (first == last && x->ndim > 0)
    return x;
  for (int i = 0; i < x->ndim; i++)
    if (i > first && i <= last)
      shape[ndim - 1] *= x->shape[i];
    else
      shape[ndim++] = x->shape[i];
  return wg_reshape (s, x, shape, MAX (ndim, 1));
}

WgTensor *
wg_squeeze (WgScope *s, WgTensor *x, guint32 dims)
{
  WgLayout layout;

  if (s->error)
    return NULL;
  for (int i = 0; i < x->ndim; i++)
    if (x->shape[i] != 1)
      dims &= ~(1u << i);
  wg_layout_drop_dims (&layout, &x->layout, dims);
  return wg_view_new (s, x, &layout, WG_NODE_RESHAPE, "SqueezeBackward1");
}

WgTensor *
wg_unsqueeze (WgScope *s, WgTensor *x, int64_t dim)
{
  WgLayout layout;

  if (s->error)
    return NULL;
  dim = wg_wrap_dim (s, dim, x->ndim + 1);
  if (!wg_check_rank (s, x->ndim + 1))
    return NULL;
  layout.offset = x->offset;
  layout.ndim = 0;
  for (int i = 0; i <= x->ndim; i++)
    {
      if (i == dim)
        wg_layout_append_dim (&layout, 1, i < x->ndim ? x->shape[i] * x->strides[i] : 1);
      if (i < x->ndim)
        wg_layout_append_dim (&layout, x->shape[i], x->strides[i]);
    }
  return wg_view_new (s, x, &layout, WG_NODE_RESHAPE, "UnsqueezeBackward0");
}

WgTensor *
wg_permute (WgScope *s, WgTensor *x, const int64_t *dims, int count)
{
  int64_t inverse[WG_MAX_DIMS] = { 0 };
  WgLayout layout;
  WgTensor *view;
  guint32 seen = 0;

  if (!wg_check_ndim (s, "permute", x, count, count))
    return NULL;
  layout.offset = x->offset;
  layout.ndim = 0;
  for (int i = 0; i < count; i++)
    {
      int dim = wg_wrap_dim (s, dims[i], count);

      if (dim < 0 || seen >> dim & 1)
        return wg_scope_fail (s, WG_ERROR_SHAPE, _ ("Dimension %d is listed more than once."), dim);
      seen |= 1u << dim;
      inverse[dim] = i;
      wg_layout_append_dim (&layout, x->shape[dim], x->strides[dim]);
    }
  view = wg_view_new (s, x, &layout, WG_NODE_PERMUTE, "PermuteBackward0");
  if (view && view->node)
    memcpy (view->node->integers, inverse, sizeof inverse);
  return view;
}

WgTensor *
wg_transpose (WgScope *s, WgTensor *x, int64_t a, int64_t b)
{
  int64_t order[WG_MAX_DIMS];

  a = wg_wrap_dim_of (s, x, a);
  b = wg_wrap_dim_of (s, x, b);
  if (s->error)
    return NULL;
  for (int i = 0; i < WG_MAX_DIMS; i++)
    order[i] = i;
  order[a] = b;
  order[b] = a;
  return wg_named (wg_permute (s, x, order, x->ndim), "TransposeBackward0");
}

WgTensor *
wg_movedim (WgScope *s, WgTensor *x, int64_t from, int64_t to)
{
  int64_t order[WG_MAX_DIMS];

  from = wg_wrap_dim_of (s, x, from);
  to = wg_wrap_dim_of (s, x, to);
  if (s->error)
    return NULL;

  /* The others fill the remaining places in order. */
  int other = 0;
  for (int i = 0; i < x->ndim; i++)
    {
      if (other == from)
        other++;
      order[i] = i == to ? from : other++;
    }
  return wg_permute (s, x, order, x->ndim);
}

WgTensor *
wg_expand (WgScope *s, WgTensor *x, const int64_t *shape, int ndim)
{
  WgLayout layout;
  gboolean fits;

  if (!wg_check_rank (s, ndim))
    return NULL;
  fits = ndim >= x->ndim;
  layout.offset = x->offset;
  layout.ndim = ndim;
  for (int i = ndim - 1; i >= 0 && fits; i--)
    {
      int own = i - (ndim - x->ndim);
      int64_t size = own >= 0 ? x->shape[own] : 1;

      layout.shape[i] = shape[i] == -1 && own >= 0 ? size : shape[i];
      fits = layout.shape[i] == size || (size == 1 && layout.shape[i] >= 0);
      if (layout.shape[i] != size || x->ndim == 0)
        layout.strides[i] = 0;
      else if (own >= 0)
        layout.strides[i] = x->strides[own];
      else
        layout.strides[i] = layout.shape[i + 1] * layout.strides[i + 1];
    }
  if (!fits)
    return wg_scope_fail (s, WG_ERROR_SHAPE, _ ("A tensor of shape %s cannot be expanded to %s."),
                          wg_shape_text (x),
                          wg_write_shape ((char[WG_SHAPE_TEXT_SIZE]){ 0 }, shape, ndim));
  return wg_view_new (s, x, &layout, WG_NODE_COPY, "ExpandBackward0");
}

WgTensor *
wg_view_as_dtype (WgScope *s, WgTensor *x, WgDtype dtype)
{
  int64_t from;
  int64_t to = wg_dtype_size (dtype);
  WgLayout layout;
  gboolean fits;

  if (s->error)
    return NULL;
  from = wg_dtype_size (x->dtype);
  fits = from == to || (x->ndim > 0 && x->strides[x->ndim - 1] == 1 && x->offset * from % to == 0);
  wg_layout_copy (&layout, &x->layout);
  layout.offset = x->offset * from / to;

  /* The last size changes with the element's size, and so do the other dimensions' strides. */
  for (int i = 0; i < x->ndim; i++)
    {
      int64_t *scaled = i == x->ndim - 1 ? &layout.shape[i] : &layout.strides[i];

      fits &= *scaled * from % to == 0;
      *scaled = *scaled * from / to;
    }
  if (!fits)
    return wg_scope_fail (s, WG_ERROR_SHAPE,
                          _ ("This %s tensor of shape %s cannot be viewed as %s."),
                          wg_dtype_name (x->dtype), wg_shape_text (x), wg_dtype_name (dtype));
  return wg_scope_take (s, wg_tensor_new_for_storage (wg_storage_ref (x->storage), dtype, &layout));
}

WgTensor *
wg_along (WgScope *s, WgTensor *x, int dim, int ndim)
{
  int64_t shape[WG_MAX_DIMS];

  if (!wg_check_rank (s, ndim))
    return NULL;
  for (int i = 0; i < ndim; i++)
    shape[i] = i == dim ? x->numel : 1;
  return wg_reshape (s, x, shape, ndim);
}
