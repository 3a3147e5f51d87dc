/* Views: each op works out a layout, and records how to undo it. */
#include "ops/wg-view.h"

#include "base/wg-checked.h"
#include "ops/wg-copy.h"
#include "ops/wg-record.h"

static WgTensor *
view_new (WgScope *s, WgTensor *x, const WgLayout *layout, WgNodeKind kind, const char *name)
{
  WgTensor *view;
  int64_t numel;

  if (s->error || !wg_shape_check (layout->shape, layout->ndim, x->dtype, &numel, &s->error))
    return NULL;
  view =
      wg_scope_take (s, wg_tensor_new_for_storage (wg_storage_ref (x->storage), x->dtype, layout));
  /* In PyTorch such a view belongs to the leaf's own base, which does not require grad. */
  if (!(s->no_grad && wg_tensor_requires_grad (x) && (x->base ? x->base : x)->was_view))
    view->base = wg_tensor_ref (x->base ? x->base : x);
  view->is_untracked = x->is_untracked;
  view->node_version = wg_tensor_get_tracked_version (x);
  view->view_kind = s->no_grad ? WG_VIEW_WITHOUT_GRAD : x->base ? x->view_kind : WG_VIEW_PLAIN;
  wg_record (s, view, kind, name, &x, 1);
  return s->error ? NULL : view;
}

static gboolean
check_rank (WgScope *s, int ndim)
{
  if (ndim > WG_MAX_DIMS)
    wg_scope_fail (s, WG_ERROR_LIMIT, _ ("A tensor can have at most %d dimensions, not %d."),
                   WG_MAX_DIMS, ndim);
  return !s->error;
}

static void
append_dim (WgLayout *layout, int64_t size, int64_t stride)
{
  layout->shape[layout->ndim] = size;
  layout->strides[layout->ndim++] = stride;
}

static void
drop_dims (WgLayout *layout, const WgLayout *from, guint32 dims)
{
  int ndim = from->ndim;

  layout->offset = from->offset;
  layout->ndim = 0;
  for (int i = 0; i < ndim; i++)
    if (!(dims >> i & 1))
      append_dim (layout, from->shape[i], from->strides[i]);
}

WgTensor *
wg_alias (WgScope *s, WgTensor *x)
{
  return s->error ? NULL : view_new (s, x, &x->layout, WG_NODE_COPY, "AliasBackward0");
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
  if (s->error || view == x)
    return s->error ? NULL : x;
  if (view->node && !wg_check_writable (s, x, NULL))
    return NULL;
  wg_tensor_set_data (x, view);
  wg_tensor_mark_changed (x);
  if (view->node)
    wg_tensor_set_node (x, wg_node_ref (view->node));
  return x;
}

static gboolean
infer_shape (WgScope *s, const WgTensor *x, const int64_t *shape, int ndim, WgLayout *layout)
{
  int64_t sizes[WG_MAX_DIMS];
  int64_t known;
  int unknown = -1;

  if (!check_rank (s, ndim))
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

/* Each run of @x's dimensions that is evenly spaced in memory must match a run of the new ones. */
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
      run_size = covered = 1;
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
  return view_new (s, x, &layout, WG_NODE_RESHAPE, "ViewBackward0");
}

WgTensor *
wg_reshape (WgScope *s, WgTensor *x, const int64_t *shape, int ndim)
{
  WgLayout layout;

  if (!infer_shape (s, x, shape, ndim, &layout))
    return NULL;
  if (find_strides (x, &layout))
    return view_new (s, x, &layout, WG_NODE_RESHAPE,
                     wg_layout_is_contiguous (&x->layout) ? "ViewBackward0"
                                                          : "ReshapeAliasBackward0");
  return wg_named (wg_own (wg_view (s, wg_contiguous (s, x), shape, ndim)), "UnsafeViewBackward0");
}

WgTensor *
wg_flatten (WgScope *s, WgTensor *x, int64_t first, int64_t last)
{
  int64_t shape[WG_MAX_DIMS] = { 1 };
  int ndim = 0;

  if (s->error || (first = wg_wrap_dim (s, first, x->ndim)) < 0
      || (last = wg_wrap_dim (s, last, x->ndim)) < 0)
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
  drop_dims (&layout, &x->layout, dims);
  return view_new (s, x, &layout, WG_NODE_RESHAPE, "SqueezeBackward1");
}

WgTensor *
wg_unsqueeze (WgScope *s, WgTensor *x, int64_t dim)
{
  WgLayout layout;

  if (s->error || (dim = wg_wrap_dim (s, dim, x->ndim + 1)) < 0 || !check_rank (s, x->ndim + 1))
    return NULL;
  layout.offset = x->offset;
  layout.ndim = 0;
  for (int i = 0; i <= x->ndim; i++)
    {
      if (i == dim)
        append_dim (&layout, 1, i < x->ndim ? x->shape[i] * x->strides[i] : 1);
      if (i < x->ndim)
        append_dim (&layout, x->shape[i], x->strides[i]);
    }
  return view_new (s, x, &layout, WG_NODE_RESHAPE, "UnsqueezeBackward0");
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
      append_dim (&layout, x->shape[dim], x->strides[dim]);
    }
  view = view_new (s, x, &layout, WG_NODE_PERMUTE, "PermuteBackward0");
  if (view && view->node)
    memcpy (view->node->integers, inverse, sizeof inverse);
  return view;
}

WgTensor *
wg_transpose (WgScope *s, WgTensor *x, int64_t a, int64_t b)
{
  int64_t order[WG_MAX_DIMS];

  if (s->error || (a = wg_wrap_dim (s, a, x->ndim)) < 0 || (b = wg_wrap_dim (s, b, x->ndim)) < 0)
    return NULL;
  for (int i = 0; i < x->ndim; i++)
    order[i] = i == a ? b : i == b ? a : i;
  return wg_named (wg_permute (s, x, order, x->ndim), "TransposeBackward0");
}

WgTensor *
wg_movedim (WgScope *s, WgTensor *x, int64_t from, int64_t to)
{
  int64_t order[WG_MAX_DIMS];

  if (s->error || (from = wg_wrap_dim (s, from, x->ndim)) < 0
      || (to = wg_wrap_dim (s, to, x->ndim)) < 0)
    return NULL;
  for (int i = 0; i < x->ndim; i++)
    {
      int among_rest = i - (i > to);

      order[i] = i == to ? from : among_rest + (among_rest >= from);
    }
  return wg_permute (s, x, order, x->ndim);
}

WgTensor *
wg_expand (WgScope *s, WgTensor *x, const int64_t *shape, int ndim)
{
  WgLayout layout;
  gboolean fits;

  if (!check_rank (s, ndim))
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
      else
        layout.strides[i] =
            own >= 0 ? x->strides[own] : layout.shape[i + 1] * layout.strides[i + 1];
    }
  if (!fits)
    return wg_scope_fail (s, WG_ERROR_SHAPE, _ ("A tensor of shape %s cannot be expanded to %s."),
                          wg_shape_text (x),
                          wg_write_shape ((char[WG_SHAPE_TEXT_SIZE]){ 0 }, shape, ndim));
  return view_new (s, x, &layout, WG_NODE_COPY, "ExpandBackward0");
}

static int
wrap_real_dim (WgScope *s, const WgTensor *x, int64_t dim)
{
  if (!s->error && x->ndim == 0)
    wg_scope_fail (s, WG_ERROR_INDEX,
                   _ ("A 0-d tensor has no dimension to index. Use .item() for its value."));
  return s->error ? -1 : wg_wrap_dim (s, dim, x->ndim);
}

static WgTensor *
slice (WgScope *s, WgTensor *x, int dim, int64_t start, int64_t stop, int64_t step, gboolean drop)
{
  WgLayout layout;
  WgTensor *view;

  wg_layout_copy (&layout, &x->layout);
  layout.offset += start * x->strides[dim];
  layout.shape[dim] = wg_div_up (stop - start, step);
  if (step <= G_MAXINT32 || layout.shape[dim] > 1)
    layout.strides[dim] *= step;
  if (drop)
    drop_dims (&layout, &layout, 1u << dim);
  view = view_new (s, x, &layout, WG_NODE_SLICE, drop ? "SelectBackward0" : "SliceBackward0");
  if (view && view->node)
    memcpy (view->node->integers, (int64_t[]){ dim, start, stop, step }, 4 * sizeof (int64_t));
  return view;
}

WgTensor *
wg_slice (WgScope *s, WgTensor *x, int64_t dim, int64_t start, int64_t stop, int64_t step)
{
  int64_t size;

  if ((dim = wrap_real_dim (s, x, dim)) < 0)
    return NULL;
  if (step <= 0)
    return wg_scope_fail (s, WG_ERROR_VALUE,
                          _ ("A slice's step must be greater than zero. To reverse, use .flip()."));
  size = x->shape[dim];
  start = start < 0 ? MAX (start + size, 0) : MIN (start, size);
  stop = stop < 0 ? stop + size : MIN (stop, size);
  return slice (s, x, dim, start, MAX (stop, start), step, FALSE);
}

WgTensor *
wg_narrow (WgScope *s, WgTensor *x, int64_t dim, int64_t start, int64_t length)
{
  int64_t first;

  if ((dim = wrap_real_dim (s, x, dim)) < 0)
    return NULL;
  first = start < 0 ? start + x->shape[dim] : start;
  if (first < 0 || length < 0 || length > x->shape[dim] - first)
    return wg_scope_fail (s, WG_ERROR_SHAPE,
                          _ ("A length of %lld from %lld does not fit dimension %d of shape %s."),
                          (long long) length, (long long) start, (int) dim, wg_shape_text (x));
  return slice (s, x, dim, first, first + length, 1, FALSE);
}

void *
wg_refuse_index (WgScope *s, int64_t index, int dim, int64_t size)
{
  return wg_scope_fail (s, WG_ERROR_INDEX,
                        _ ("Index %lld is out of bounds for dimension %d with size %lld."),
                        (long long) index, dim, (long long) size);
}

WgTensor *
wg_select (WgScope *s, WgTensor *x, int64_t dim, int64_t index)
{
  if ((dim = wrap_real_dim (s, x, dim)) < 0)
    return NULL;
  if (index < -x->shape[dim] || index >= x->shape[dim])
    return wg_refuse_index (s, index, dim, x->shape[dim]);
  index += index < 0 ? x->shape[dim] : 0;
  return slice (s, x, dim, index, index + 1, 1, TRUE);
}

/* The gradient of a diagonal or of windows goes by position, whatever memory an expanded input
 * shares. So it is worked out as if the input were contiguous. Returns the layout to cut then. */
static const WgLayout *
assume_contiguous_input (WgNode *node)
{
  WgLayout *input = &node->edges[0].layout;

  wg_layout_init (input, input->shape, input->ndim);
  return input;
}

static void
cut_diagonal (WgLayout *layout, const WgLayout *x, int64_t offset, int a, int b)
{
  int64_t length = 0;

  drop_dims (layout, x, 1u << a | 1u << b);
  if (offset > -x->shape[a] && offset < x->shape[b])
    {
      length = MIN (x->shape[a] + MIN (offset, 0), x->shape[b] - MAX (offset, 0));
      layout->offset += offset >= 0 ? offset * x->strides[b] : -offset * x->strides[a];
    }
  append_dim (layout, length, x->strides[a] + x->strides[b]);
}

WgTensor *
wg_diagonal (WgScope *s, WgTensor *x, int64_t offset, int64_t a, int64_t b)
{
  WgLayout layout;
  WgTensor *view;

  if (s->error || (a = wg_wrap_dim (s, a, x->ndim)) < 0 || (b = wg_wrap_dim (s, b, x->ndim)) < 0)
    return NULL;
  if (a == b)
    return wg_scope_fail (s, WG_ERROR_SHAPE, _ ("A diagonal needs two different dimensions."));
  cut_diagonal (&layout, &x->layout, offset, a, b);
  view = view_new (s, x, &layout, WG_NODE_STRIDED, "DiagonalBackward0");
  if (view && view->node)
    cut_diagonal (&view->node->window, assume_contiguous_input (view->node), offset, a, b);
  return view;
}

static void
cut_windows (WgLayout *layout, const WgLayout *x, int dim, int64_t size, int64_t step)
{
  wg_layout_copy (layout, x);
  if (x->ndim > 0)
    {
      layout->shape[dim] = (x->shape[dim] - size) / step + 1;
      layout->strides[dim] *= MIN (step, x->shape[dim] + 1);
    }
  append_dim (layout, size, x->ndim ? x->strides[dim] : 1);
}

WgTensor *
wg_unfold (WgScope *s, WgTensor *x, int64_t dim, int64_t size, int64_t step)
{
  WgLayout layout;

  if (s->error || (dim = wg_wrap_dim (s, dim, x->ndim)) < 0 || !check_rank (s, x->ndim + 1))
    return NULL;
  if (size < 0 || size > (x->ndim ? x->shape[dim] : 1) || step <= 0)
    return wg_scope_fail (
        s, WG_ERROR_SHAPE,
        _ ("Windows of size %lld and step %lld do not fit dimension %d of shape %s."),
        (long long) size, (long long) step, (int) dim, wg_shape_text (x));
  cut_windows (&layout, &x->layout, dim, size, step);

  WgTensor *view = view_new (s, x, &layout, WG_NODE_STRIDED, "UnfoldBackward0");
  if (view && view->node)
    cut_windows (&view->node->window, assume_contiguous_input (view->node), dim, size, step);
  return view;
}

WgTensor *
wg_as_strided (WgScope *s, WgTensor *x, const WgLayout *layout)
{
  int64_t last = layout->offset;
  int64_t reach;
  int64_t numel;
  gboolean inside = last >= 0 && last < G_MAXINT64 / 16;

  if (s->error || !wg_shape_check (layout->shape, layout->ndim, x->dtype, &numel, &s->error))
    return NULL;
  for (int i = 0; i < layout->ndim && inside; i++)
    inside = layout->strides[i] >= 0
             && wg_checked_mul (MAX (layout->shape[i], 1), layout->strides[i], &reach)
             && reach < G_MAXINT64 / 16 && wg_checked_add (last, reach - layout->strides[i], &last);
  if (!inside || (numel > 0 && last >= x->storage->bytes / wg_dtype_size (x->dtype)))
    return wg_scope_fail (
        s, WG_ERROR_SHAPE,
        _ ("These sizes, strides and offset reach outside the tensor's storage."));

  WgTensor *view = view_new (s, x, layout, WG_NODE_STRIDED, "AsStridedBackward0");
  if (view && view->node)
    wg_layout_copy (&view->node->window, layout);
  return view;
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

  if (!check_rank (s, ndim))
    return NULL;
  for (int i = 0; i < ndim; i++)
    shape[i] = i == dim ? x->numel : 1;
  return wg_reshape (s, x, shape, ndim);
}
