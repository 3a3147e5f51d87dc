/* Views of some of a tensor's elements: slices, diagonals and windows. */
#include "base/wg-checked.h"
#include "ops/wg-view-private.h"
#include "ops/wg-view.h"

/* An offset beyond this could overflow when it is counted in bytes, or added to another. */
#define LARGEST_OFFSET (G_MAXINT64 / 16)

/* As wg_wrap_dim_of(), but it refuses a 0-d tensor. */
static int
wrap_real_dim (WgScope *s, const WgTensor *x, int64_t dim)
{
  if (!s->error && x->ndim == 0)
    wg_scope_fail (s, WG_ERROR_INDEX,
                   _ ("A 0-d tensor has no dimension to index. Use .item() for its value."));
  return wg_wrap_dim_of (s, x, dim);
}

/* The bounds have been checked. With @drop, the slice has one position, and loses its dimension. */
static WgTensor *
slice (WgScope *s, WgTensor *x, int dim, int64_t start, int64_t stop, int64_t step, gboolean drop)
{
  WgLayout layout;
  WgTensor *view;

  wg_layout_copy (&layout, &x->layout);
  layout.offset += start * x->strides[dim];
  layout.shape[dim] = wg_div_up (stop - start, step);

  /* A huge step could overflow the stride, and then there is only one position to step from. */
  if (step <= G_MAXINT32 || layout.shape[dim] > 1)
    layout.strides[dim] *= step;
  if (drop)
    wg_layout_drop_dims (&layout, &layout, 1u << dim);
  view = wg_view_new (s, x, &layout, WG_NODE_SLICE, drop ? "SelectBackward0" : "SliceBackward0");
  if (view && view->node)
    memcpy (view->node->integers, (int64_t[]){ dim, start, stop, step }, 4 * sizeof (int64_t));
  return view;
}

WgTensor *
wg_slice (WgScope *s, WgTensor *x, int64_t dim, int64_t start, int64_t stop, int64_t step)
{
  int64_t size;

  dim = wrap_real_dim (s, x, dim);
  if (dim < 0)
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

  dim = wrap_real_dim (s, x, dim);
  if (dim < 0)
    return NULL;
  first = start < 0 ? start + x->shape[dim] : start;
  /* As in PyTorch, a bad start is an IndexError, and a bad length is not. */
  gboolean starts_outside = first < 0 || first > x->shape[dim];
  if (starts_outside || length < 0 || length > x->shape[dim] - first)
    return wg_scope_fail (s, starts_outside ? WG_ERROR_INDEX : WG_ERROR_SHAPE,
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
  dim = wrap_real_dim (s, x, dim);
  if (dim < 0)
    return NULL;
  if (index < -x->shape[dim] || index >= x->shape[dim])
    return wg_refuse_index (s, index, dim, x->shape[dim]);
  if (index < 0)
    index += x->shape[dim];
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

  wg_layout_drop_dims (layout, x, 1u << a | 1u << b);
  if (offset > -x->shape[a] && offset < x->shape[b])
    {
      length = MIN (x->shape[a] + MIN (offset, 0), x->shape[b] - MAX (offset, 0));
      layout->offset += offset >= 0 ? offset * x->strides[b] : -offset * x->strides[a];
    }
  wg_layout_append_dim (layout, length, x->strides[a] + x->strides[b]);
}

WgTensor *
wg_diagonal (WgScope *s, WgTensor *x, int64_t offset, int64_t a, int64_t b)
{
  WgLayout layout;
  WgTensor *view;

  a = wg_wrap_dim_of (s, x, a);
  b = wg_wrap_dim_of (s, x, b);
  if (s->error)
    return NULL;
  if (a == b)
    return wg_scope_fail (s, WG_ERROR_SHAPE, _ ("A diagonal needs two different dimensions."));
  cut_diagonal (&layout, &x->layout, offset, a, b);
  view = wg_view_new (s, x, &layout, WG_NODE_STRIDED, "DiagonalBackward0");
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
  wg_layout_append_dim (layout, size, x->ndim ? x->strides[dim] : 1);
}

WgTensor *
wg_unfold (WgScope *s, WgTensor *x, int64_t dim, int64_t size, int64_t step)
{
  WgLayout layout;

  dim = wg_wrap_dim_of (s, x, dim);
  if (s->error || !wg_check_rank (s, x->ndim + 1))
    return NULL;
  if (size < 0 || size > (x->ndim ? x->shape[dim] : 1) || step <= 0)
    return wg_scope_fail (
        s, WG_ERROR_SHAPE,
        _ ("Windows of size %lld and step %lld do not fit dimension %d of shape %s."),
        (long long) size, (long long) step, (int) dim, wg_shape_text (x));
  cut_windows (&layout, &x->layout, dim, size, step);

  WgTensor *view = wg_view_new (s, x, &layout, WG_NODE_STRIDED, "UnfoldBackward0");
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
  gboolean inside = last >= 0 && last < LARGEST_OFFSET;

  if (s->error || !wg_shape_check (layout->shape, layout->ndim, x->dtype, &numel, &s->error))
    return NULL;
  for (int i = 0; i < layout->ndim && inside; i++)
    inside = layout->strides[i] >= 0
             && wg_checked_mul (MAX (layout->shape[i], 1), layout->strides[i], &reach)
             && reach < LARGEST_OFFSET && wg_checked_add (last, reach - layout->strides[i], &last);
  if (!inside || (numel > 0 && last >= x->storage->bytes / wg_dtype_size (x->dtype)))
    return wg_scope_fail (
        s, WG_ERROR_SHAPE,
        _ ("These sizes, strides and offset reach outside the tensor's storage."));

  WgTensor *view = wg_view_new (s, x, layout, WG_NODE_STRIDED, "AsStridedBackward0");
  if (view && view->node)
    wg_layout_copy (&view->node->window, layout);
  return view;
}
