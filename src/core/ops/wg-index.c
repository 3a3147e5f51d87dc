/* Indexing: integers and slices cut a view, and then tensors and masks pick from it. */
#include "ops/wg-index.h"

#include "ops/wg-copy.h"
#include "ops/wg-gather.h"
#include "ops/wg-launch.h"
#include "ops/wg-pointwise.h"
#include "ops/wg-record.h"
#include "ops/wg-reduce.h"
#include "ops/wg-view.h"

/* What the integers and slices have cut out, and the tensors that are still to pick from it. */
typedef struct
{
  WgTensor *view;
  int count;
  WgTensor *indices[WG_MAX_DIMS]; /* positions or masks */
  int dims[WG_MAX_DIMS];          /* where each starts in the view */
} Selection;

/* The same, with masks turned into positions and the indexed dimensions moved to the front. */
typedef struct
{
  WgTensor *source;
  int count;
  WgTensor *positions[WG_MAX_DIMS];
  WgLayout shape; /* to which the positions broadcast */
  int place;      /* of those dimensions in the result */
} Picks;

static gboolean
is_mask (const WgTensor *index)
{
  return index->dtype == WG_DTYPE_BOOL || index->dtype == WG_DTYPE_UINT8;
}

static int
dims_taken (const WgIndex *index)
{
  if (index->kind == WG_INDEX_TENSOR)
    return is_mask (index->tensor) ? index->tensor->ndim : 1;
  return index->kind == WG_INDEX_INTEGER || index->kind == WG_INDEX_SLICE;
}

/* Returns the dimension at which the next index starts. */
static int
apply_tensor (WgScope *s, Selection *self, int dim, WgTensor *index)
{
  if (wg_dtype_is_float (index->dtype))
    wg_scope_fail (s, WG_ERROR_INDEX,
                   _ ("A tensor used as an index must hold integers or bools, not %s."),
                   wg_dtype_name (index->dtype));
  else if (!wg_device_is_cpu (index->device) && index->ndim > 0)
    wg_check_same_device (s, self->view, index);
  if (index->ndim == 0 && !is_mask (index))
    {
      self->view = wg_select (s, self->view, dim, wg_item_int (s, index));
      return dim;
    }
  if (index->ndim == 0)
    {
      self->view = wg_unsqueeze (s, self->view, dim);
      index = wg_unsqueeze (s, index, 0);
    }
  if (s->error)
    return dim;
  for (int i = 0; is_mask (index) && i < index->ndim; i++)
    if (index->shape[i] != self->view->shape[dim + i])
      wg_scope_fail (s, WG_ERROR_INDEX,
                     _ ("A mask of shape %s does not match a tensor of shape %s at dimension %d."),
                     wg_shape_text (index), wg_shape_text (self->view), dim + i);
  self->indices[self->count] = index;
  self->dims[self->count++] = dim;
  return dim + (is_mask (index) ? index->ndim : 1);
}

static gboolean
cut_view (WgScope *s, WgTensor *x, const WgIndex *indices, int count, Selection *self)
{
  int spare;
  int dim = 0;

  if (s->error)
    return FALSE;

  /* The dimensions that no index takes are those of the ellipsis. */
  spare = x->ndim;
  for (int i = 0; i < count; i++)
    spare -= dims_taken (&indices[i]);
  if (spare < 0)
    wg_scope_fail (s, WG_ERROR_INDEX, _ ("Too many indices for a tensor of shape %s."),
                   wg_shape_text (x));
  self->view = x;
  self->count = 0;
  for (const WgIndex *at = indices; at < indices + count && !s->error; at++)
    switch (at->kind)
      {
      case WG_INDEX_INTEGER:
        self->view = wg_select (s, self->view, dim, at->start);
        break;
      case WG_INDEX_SLICE:
        if (count == 1 || at->start != 0 || at->step != 1 || at->stop < self->view->shape[dim])
          self->view = wg_slice (s, self->view, dim, at->start, at->stop, at->step);
        dim++;
        break;
      case WG_INDEX_ELLIPSIS:
        dim += spare;
        spare = 0;
        break;
      case WG_INDEX_NEW_AXIS:
        self->view = wg_unsqueeze (s, self->view, dim++);
        break;
      default:
        dim = apply_tensor (s, self, dim, at->tensor);
      }
  return !s->error;
}

static gboolean
resolve (WgScope *s, const Selection *selection, Picks *self)
{
  WgTensor *view = selection->view;
  int64_t order[WG_MAX_DIMS];
  guint32 indexed = 0;
  int count = 0;

  self->shape.ndim = 0;
  for (int i = 0; i < selection->count; i++)
    {
      WgTensor *index = selection->indices[i];
      WgTensor *rows =
          is_mask (index) ? wg_to (s, wg_nonzero (s, index), view->device, WG_DTYPE_INT64) : NULL;

      for (int j = 0; j < (rows ? index->ndim : 1); j++)
        {
          int dim = selection->dims[i] + j;
          WgTensor *positions =
              rows ? wg_select (s, rows, 1, j) : wg_check_positions (s, index, view, dim, TRUE);

          if (!positions
              || !wg_broadcast_shape (s, &self->shape, positions->shape, positions->ndim))
            return FALSE;
          indexed |= 1u << dim;
          order[count] = dim;
          self->positions[count++] = positions;
        }
    }
  self->count = count;

  /* As in NumPy, the picked dimensions stay in place if they are neighbours, and otherwise go
   * first. */
  self->place = count > 0 && order[count - 1] - order[0] == count - 1 ? order[0] : 0;
  for (int dim = 0; dim < view->ndim; dim++)
    if (!(indexed >> dim & 1))
      order[count++] = dim;

  gboolean are_first = indexed == (1u << self->count) - 1;
  self->source = are_first ? view : wg_permute (s, view, order, count);
  return !s->error;
}

/* Swaps the first @a dimensions of @x with the next @b. */
static WgTensor *
swap_runs (WgScope *s, WgTensor *x, int a, int b)
{
  int64_t order[WG_MAX_DIMS];

  if (s->error || a == 0 || b == 0)
    return x;
  for (int i = 0; i < x->ndim; i++)
    order[i] = wg_dim_before_swap (i, a, b);
  return wg_permute (s, x, order, x->ndim);
}

/* PyTorch orders the result's dimensions in memory as those of the source, and then of the
 * positions. */
static WgTensor *
follow_source (WgScope *s, WgTensor *result, const Picks *picks)
{
  WgLayout layout;
  WgLayout models[WG_MAX_DIMS + 1];
  int n_picked = picks->shape.ndim;

  if (s->error)
    return NULL;
  for (int i = 0; i <= picks->count; i++)
    {
      wg_layout_copy (&models[i], &result->layout);
      memset (models[i].strides, 0, sizeof models[i].strides);
    }
  for (int dim = 0; dim < result->ndim - n_picked; dim++)
    {
      int in_result = dim < picks->place ? dim : dim + n_picked;

      models[0].strides[in_result] = picks->source->strides[picks->count + dim];
    }
  for (int i = 0; i < picks->count; i++)
    {
      const WgTensor *positions = picks->positions[i];
      int64_t *strides = models[i + 1].strides + picks->place + n_picked - positions->ndim;

      for (int dim = 0; dim < positions->ndim; dim++)
        strides[dim] = positions->shape[dim] > 1 ? positions->strides[dim] : 0;
    }
  wg_layout_copy (&layout, &result->layout);
  wg_layout_follow (&layout, models, picks->count + 1);
  return wg_with_strides (s, result, &layout);
}

WgTensor *
wg_index (WgScope *s, WgTensor *x, const WgIndex *indices, int count)
{
  Selection selection;
  WgTensor *result;
  Picks picks;

  if (!cut_view (s, x, indices, count, &selection))
    return NULL;
  if (selection.count == 0)
    return selection.view == x ? wg_alias (s, x) : selection.view;
  if (!resolve (s, &selection, &picks))
    return NULL;
  result = wg_gather_to_move (s, picks.source, picks.positions, picks.count, picks.place);
  result = wg_own (swap_runs (s, result, picks.shape.ndim, picks.place));
  return wg_named (follow_source (s, result, &picks), "IndexBackward0");
}

/* x[mask] = number needs no positions, and so no trip to the host. */
static WgTensor *
fill_masked (WgScope *s, const Selection *selection, WgTensor *value)
{
  WgTensor *view = selection->view;
  WgTensor *mask = wg_to (s, selection->indices[0], view->device, WG_DTYPE_BOOL);

  if (mask && wg_overlaps (mask, view))
    mask = wg_clone (s, mask);
  while (mask && selection->dims[0] + mask->ndim < view->ndim)
    mask = wg_unsqueeze (s, mask, -1);
  return wg_map (s, WG_MAP_WHERE, (WgTensor *[]){ mask, wg_cast (s, value, view->dtype), view },
                 NULL, view);
}

/* Writes through tensor indices. Sets @name if PyTorch has another name for this case's gradient.
 */
static WgTensor *
put (WgScope *s, const Selection *selection, WgTensor *value, gboolean accumulate,
     const char **name)
{
  gboolean fills =
      selection->count == 1 && value->ndim == 0 && !accumulate && !wg_tensor_requires_grad (value);
  Picks picks;

  if (!value->is_number && !(fills && is_mask (selection->indices[0]))
      && !wg_check_same_dtype (s, "index_put", selection->view, value))
    return NULL;
  if (value->numel > 1 && !wg_check_same_device (s, selection->view, value))
    return NULL;
  if (fills)
    *name = is_mask (selection->indices[0]) ? "MaskedFillBackward0" : "IndexFillBackward0";
  if (fills && is_mask (selection->indices[0]) && wg_is_host_scalar (value)
      && value->storage != selection->view->storage)
    return fill_masked (s, selection, value);
  if (!resolve (s, selection, &picks))
    return NULL;
  while (value && picks.place > 0
         && value->ndim < picks.shape.ndim + picks.source->ndim - picks.count)
    value = wg_unsqueeze (s, value, 0);
  return wg_scatter_at (s, picks.source, picks.positions, picks.count,
                        swap_runs (s, value, picks.place, picks.shape.ndim), accumulate);
}

WgTensor *
wg_index_put (WgScope *s, WgTensor *x, const WgIndex *indices, int count, WgTensor *value,
              gboolean accumulate)
{
  Selection selection;

  if (!cut_view (s, x, indices, count, &selection) || !wg_check_number_fits (s, value, x->dtype))
    return NULL;
  while (value && value->ndim > 0 && value->shape[0] == 1)
    value = wg_squeeze (s, value, WG_DIM (0));
  if (!value)
    return NULL;
  if (selection.count > 0)
    {
      const char *name = "IndexPutBackward0";

      put (s, &selection, value, accumulate, &name);
      if (!s->error && selection.view == x && x->node && !x->base && !s->no_grad)
        x->node->name = name;
    }
  else if (accumulate)
    wg_map (s, WG_MAP_ADD, (WgTensor *[]){ selection.view, value }, NULL, selection.view);
  else if (value->ndim == 0)
    wg_fill (s, selection.view, value);
  else
    wg_copy (s, selection.view, value);
  return s->error ? NULL : x;
}
