/* Gathers and scatters. Positions become byte offsets, so one kernel serves every kind. */
#include "ops/wg-gather.h"

#include "cpu/wg-shortcuts.h"
#include "ops/wg-copy.h"
#include "ops/wg-create.h"
#include "ops/wg-launch.h"
#include "ops/wg-pointwise.h"
#include "ops/wg-record.h"
#include "ops/wg-reduce.h"
#include "ops/wg-view.h"

/* The sum of each position times its stride, times @scale. */
static WgTensor *
combine (WgScope *s, WgTensor *const *positions, int count, const int64_t *strides, int64_t scale)
{
  WgTensor *sum = NULL;

  for (int i = 0; i < count; i++)
    {
      WgTensor *term = wg_mul (s, positions[i], wg_int (s, strides[i] * scale));

      sum = i == 0 ? term : wg_add (s, sum, term);
    }
  return sum;
}

/* The byte offsets of the positions, and the shape of what they select. */
static WgTensor *
locate (WgScope *s, const WgTensor *x, WgTensor *const *positions, int count, WgLayout *shape)
{
  WgTensor *offsets =
      s->error ? NULL : combine (s, positions, count, x->strides, wg_dtype_size (x->dtype));

  if (!offsets)
    return NULL;
  if (offsets->ndim + x->ndim - count > WG_MAX_DIMS)
    return wg_scope_fail (s, WG_ERROR_LIMIT, _ ("A tensor can have at most %d dimensions, not %d."),
                          WG_MAX_DIMS, offsets->ndim + x->ndim - count);
  wg_layout_copy (shape, &offsets->layout);
  for (int i = count; i < x->ndim; i++)
    shape->shape[shape->ndim++] = x->shape[i];
  return offsets;
}

/* @values has the full shape of the selection. A gather may visit them in the order of their
 * memory, but a scatter must not, since the last write to a position wins. */
static void
plan_index (WgIndexPlan *plan, WgTensor *x, WgTensor *offsets, WgTensor *values, gboolean gathers)
{
  WgLoop loop = { .ndim = values->ndim,
                  .shape = plan->shape,
                  .n_operands = 3,
                  .strides = { plan->values.strides, plan->target.strides,
                               plan->offsets.strides } };

  wg_operand_init (&plan->values, values, values->ndim);
  wg_operand_init (&plan->offsets, offsets, offsets->ndim);
  wg_operand_init (&plan->target, x, 0);
  for (int i = 0; i < values->ndim; i++)
    {
      plan->shape[i] = values->shape[i];
      plan->target.strides[i] = 0;
      if (i >= offsets->ndim)
        {
          plan->target.strides[i] =
              x->strides[x->ndim - (values->ndim - i)] * wg_dtype_size (x->dtype);
          plan->offsets.strides[i] = 0;
        }
    }
  if (gathers)
    wg_loop_sort (&loop, 0, loop.ndim, 0);
  if (wg_loop_merge (&loop, 0, loop.ndim) == 0)
    wg_loop_pad (&loop);
  plan->ndim = loop.ndim;
}

/* A gradient is dense, so it is given row-major positions instead of offsets. */
static void
record (WgScope *s, WgNode *node, const WgTensor *x, WgTensor *const *positions, int count)
{
  WgTensor *flat;
  WgLayout dense;

  if (!node)
    return;
  wg_layout_init (&dense, x->shape, count);
  flat = combine (s, positions, count, dense.strides, 1);
  node->positions = flat ? wg_tensor_ref (flat) : NULL;
  node->integers[0] = count;
}

/* Uninitialised, and contiguous once its first @n_moved dimensions are moved to @place. */
static WgTensor *
empty_to_move (WgScope *s, const WgTensor *x, const WgLayout *shape, int n_moved, int place)
{
  WgTensor *result = wg_empty (s, x->device, x->dtype, shape->shape, shape->ndim);
  int64_t stride = 1;

  for (int i = shape->ndim - 1; result && i >= 0; i--)
    {
      int dim = wg_dim_before_swap (i, n_moved, place);

      result->strides[dim] = stride;
      stride *= MAX (shape->shape[dim], 1);
    }
  return result;
}

WgTensor *
wg_gather_to_move (WgScope *s, WgTensor *x, WgTensor *const *positions, int count, int place)
{
  WgIndexPlan plan = { .accumulate = false };
  WgLayout shape;
  WgTensor *offsets = locate (s, x, positions, count, &shape);
  WgTensor *result = offsets ? empty_to_move (s, x, &shape, offsets->ndim, place) : NULL;

  if (result && result->numel > 0)
    {
      plan_index (&plan, x, offsets, result, TRUE);
      wg_launch (s, x->device, gather, &plan);
    }
  record (s, wg_record (s, result, WG_NODE_GATHER, "IndexBackward0", &x, 1), x, positions, count);
  return s->error ? NULL : result;
}

WgTensor *
wg_gather_at (WgScope *s, WgTensor *x, WgTensor *const *positions, int count)
{
  return wg_gather_to_move (s, x, positions, count, 0);
}

/* A sum that is kept in halves stops growing at 256 or 2,048 times its terms. */
static WgTensor *
accumulate_halves (WgScope *s, WgTensor *x, WgTensor *const *positions, int count, WgTensor *values)
{
  WgTensor *terms = wg_cast (s, wg_to (s, values, x->device, x->dtype), WG_DTYPE_FLOAT32);
  WgTensor *sums = wg_cast (s, x, WG_DTYPE_FLOAT32);

  return wg_copy (s, x, wg_scatter_at (s, sums, positions, count, terms, TRUE));
}

WgTensor *
wg_scatter_at (WgScope *s, WgTensor *x, WgTensor *const *positions, int count, WgTensor *values,
               gboolean accumulate)
{
  WgIndexPlan plan = { .accumulate = accumulate };
  WgTensor *target = x;
  WgTensor *offsets;
  WgLayout shape;
  WgNode *node;

  if (!wg_check_writable (s, x, values))
    return NULL;
  if (accumulate && wg_dtype_is_float (x->dtype) && wg_dtype_size (x->dtype) == 2)
    return accumulate_halves (s, x, positions, count, values);
  if (wg_is_recording (s, (WgTensor *[]){ x, values }, 2))
    target = wg_clone (s, x);
  offsets = locate (s, target, positions, count, &shape);
  if (!offsets || !wg_check_broadcasts_to (s, values, &shape))
    return NULL;
  if (wg_overlaps (values, target))
    values = wg_clone (s, values);
  values = wg_expand (s, wg_to (s, values, x->device, x->dtype), shape.shape, shape.ndim);
  if (values && values->numel > 0)
    {
      plan_index (&plan, target, offsets, values, FALSE);
      wg_launch (s, x->device, scatter, &plan);
    }
  if (s->error)
    return NULL;
  wg_tensor_mark_changed (target);
  if (target == x)
    return x;
  node =
      wg_record (s, target, WG_NODE_SCATTER, "IndexPutBackward0", (WgTensor *[]){ x, values }, 2);
  record (s, node, x, positions, count);
  if (node)
    node->op = accumulate;
  return wg_update (s, x, target);
}

WgTensor *
wg_check_positions (WgScope *s, WgTensor *index, const WgTensor *x, int dim, gboolean wrap)
{
  int64_t size;
  int64_t least;
  int64_t most;

  if (s->error)
    return NULL;
  if (index->dtype != WG_DTYPE_INT64 && index->dtype != WG_DTYPE_INT32 && index->numel > 0)
    return wg_scope_fail (s, WG_ERROR_INDEX, _ ("Positions must be int64 or int32, not %s."),
                          wg_dtype_name (index->dtype));
  if (index->numel > 0)
    {
      size = x->ndim > 0 ? x->shape[dim] : 1;
      least = wg_item_int (s, wg_reduce (s, WG_REDUCE_MIN, index, WG_ALL_DIMS, FALSE, NULL));
      most = wg_item_int (s, wg_reduce (s, WG_REDUCE_MAX, index, WG_ALL_DIMS, FALSE, NULL));
      if (most >= size || least < (wrap ? -size : 0))
        return wg_refuse_index (s, most >= size ? most : least, dim, size);
      if (least < 0)
        index = wg_map2 (s, WG_MAP_REMAINDER, wg_cast (s, index, WG_DTYPE_INT64), wg_int (s, size));
    }
  return wg_to (s, index, x->device, WG_DTYPE_INT64);
}

static WgTensor *
at_least_vector (WgScope *s, WgTensor *x)
{
  return x && x->ndim == 0 ? wg_unsqueeze (s, x, 0) : x;
}

/* Fails unless @index is no larger than @x in each dimension but @except. */
static gboolean
check_covers (WgScope *s, const WgTensor *x, const WgTensor *index, int except)
{
  gboolean fits = x->ndim == index->ndim;

  for (int i = 0; fits && i < x->ndim; i++)
    fits = i == except || index->shape[i] <= x->shape[i];
  if (!fits)
    wg_scope_fail (s, WG_ERROR_SHAPE, _ ("An index of shape %s does not fit a tensor of shape %s."),
                   wg_shape_text (index), wg_shape_text (x));
  return fits;
}

/* Fills in @positions for each dimension of @x: @index along @dim, and each element's own position
 * along the others. */
static gboolean
spread_index (WgScope *s, WgTensor *x, int64_t dim, WgTensor *index, WgTensor **positions)
{
  dim = wg_wrap_dim_of (s, x, dim);
  if (!wg_check_same_device (s, x, index) || !check_covers (s, x, index, dim))
    return FALSE;
  for (int i = 0; i < x->ndim; i++)
    if (i == dim)
      positions[i] = wg_check_positions (s, index, x, dim, FALSE);
    else
      positions[i] = wg_along (s, wg_iota (s, x->device, index->shape[i]), i, x->ndim);
  return !s->error;
}

/* On the CPU, one pass checks the positions and reads the elements. NULL if that does not apply, or
 * if a position is wrong, which the general way then reports. */
static WgTensor *
try_gather_in_one_pass (WgScope *s, WgTensor *x, int64_t dim, WgTensor *index)
{
  WgIndexPlan plan = { .accumulate = false };
  WgLoop loop = { .shape = plan.shape,
                  .n_operands = 3,
                  .strides = { plan.values.strides, plan.target.strides, plan.offsets.strides } };
  WgTensor *result;

  if (s->error || !wg_device_is_cpu (x->device) || index->device != x->device
      || wg_is_recording (s, &x, 1) || index->dtype != WG_DTYPE_INT64 || index->numel < 2
      || x->numel == 0)
    return NULL;
  dim = wg_wrap_dim_of (s, x, dim);
  if (dim < 0 || !check_covers (s, x, index, dim))
    return NULL;
  result = wg_empty (s, x->device, x->dtype, index->shape, index->ndim);
  if (result == NULL)
    return NULL;

  loop.ndim = x->ndim;
  memcpy (plan.shape, index->shape, x->ndim * sizeof (int64_t));
  wg_operand_init (&plan.values, result, x->ndim);
  wg_operand_init (&plan.target, x, x->ndim);
  wg_operand_init (&plan.offsets, index, x->ndim);

  int64_t stride = plan.target.strides[dim];

  plan.target.strides[dim] = 0;
  plan.ndim = wg_loop_merge (&loop, 0, loop.ndim);
  return wg_cpu_gather_positions (&plan, stride, x->shape[dim]) ? result : NULL;
}

WgTensor *
wg_gather (WgScope *s, WgTensor *x, int64_t dim, WgTensor *index)
{
  WgTensor *positions[WG_MAX_DIMS];
  WgTensor *result;

  x = at_least_vector (s, x);
  result = try_gather_in_one_pass (s, x, dim, index);
  if (result)
    return result;
  if (!spread_index (s, x, dim, at_least_vector (s, index), positions))
    return NULL;
  result = wg_gather_at (s, x, positions, x->ndim);
  if (index->ndim == 0)
    result = wg_own (wg_squeeze (s, result, WG_DIM (0)));
  return wg_named (result, "GatherBackward0");
}

WgTensor *
wg_scatter (WgScope *s, WgTensor *x, int64_t dim, WgTensor *index, WgTensor *source,
            gboolean accumulate)
{
  WgTensor *positions[WG_MAX_DIMS];
  WgTensor *target = at_least_vector (s, x);

  index = at_least_vector (s, index);
  if (wg_wrap_dim_of (s, x, dim) < 0)
    return NULL;
  if (index->numel == 0)
    return x;
  if (!spread_index (s, target, dim, index, positions))
    return NULL;
  if (!source->is_number)
    {
      source = at_least_vector (s, source);
      if (!wg_check_same_dtype (s, "scatter", x, source) || !wg_check_same_device (s, x, source)
          || !check_covers (s, source, index, -1))
        return NULL;
      for (int i = 0; i < index->ndim; i++)
        source = wg_narrow (s, source, i, 0, index->shape[i]);
    }
  if (!wg_check_number_fits (s, source, x->dtype))
    return NULL;
  return wg_scatter_at (s, target, positions, target->ndim, source, accumulate) ? x : NULL;
}

WgTensor *
wg_index_select (WgScope *s, WgTensor *x, int64_t dim, WgTensor *index)
{
  WgTensor *result;

  wg_check_ndim (s, "index_select", index, 0, 1);
  dim = wg_wrap_dim_of (s, x, dim);
  if (!wg_check_same_device (s, x, index))
    return NULL;
  index = wg_check_positions (s, at_least_vector (s, index), x, dim, FALSE);
  result = wg_gather_to_move (s, wg_movedim (s, at_least_vector (s, x), dim, 0), &index, 1, dim);
  result = x->ndim == 0 ? wg_reshape (s, result, NULL, 0) : wg_movedim (s, result, 0, dim);
  return wg_named (wg_own (result), "IndexSelectBackward0");
}

WgTensor *
wg_index_copy (WgScope *s, WgTensor *x, int64_t dim, WgTensor *index, WgTensor *source,
               gboolean accumulate)
{
  WgLayout shape;

  wg_check_ndim (s, "index_copy", index, 0, 1);
  dim = wg_wrap_dim_of (s, x, dim);
  if (!wg_check_same_device (s, x, index) || !wg_check_number_fits (s, source, x->dtype))
    return NULL;
  wg_layout_copy (&shape, &x->layout);
  shape.shape[dim] = index->numel;
  if (source->ndim > 0 && !wg_layout_same_shape (&shape, &source->layout))
    return wg_scope_fail (s, WG_ERROR_SHAPE, _ ("Expected values of shape %s, not %s."),
                          wg_shape_text (&shape), wg_shape_text (source));

  /* Only index_fill, whose source is one value, takes negative positions. */
  gboolean is_fill = source->ndim == 0 && !accumulate;
  index = wg_check_positions (s, at_least_vector (s, index), x, dim, is_fill);
  if (source->ndim > 0)
    source = wg_movedim (s, source, dim, 0);
  wg_scatter_at (s, wg_movedim (s, at_least_vector (s, x), dim, 0), &index, 1, source, accumulate);
  return s->error ? NULL : x;
}

WgTensor *
wg_nonzero (WgScope *s, WgTensor *x)
{
  WgTensor *mask = wg_to_host (s, x, WG_DTYPE_BOOL);
  WgTensor *rows;
  int64_t position[WG_MAX_DIMS] = { 0 };
  int64_t count = 0;
  int64_t *next;
  const guint8 *flags;

  if (!mask)
    return NULL;
  flags = wg_tensor_get_data (mask);
  for (int64_t i = 0; i < mask->numel; i++)
    count += flags[i] != 0;
  rows = wg_empty (s, wg_device_cpu (), WG_DTYPE_INT64, (int64_t[]){ x->ndim, count }, 2);
  if (rows == NULL)
    return NULL;
  next = wg_tensor_get_data (rows);
  for (int64_t i = 0; i < mask->numel; i++)
    {
      for (int dim = 0; flags[i] && dim < x->ndim; dim++)
        next[dim * count] = position[dim];
      next += flags[i] != 0;

      /* Counts on to the next element's position, carrying over as an odometer does. */
      for (int dim = x->ndim - 1; dim >= 0 && ++position[dim] == x->shape[dim]; dim--)
        position[dim] = 0;
    }
  return wg_own (wg_transpose (s, wg_to (s, rows, x->device, WG_DTYPE_INT64), 0, 1));
}
