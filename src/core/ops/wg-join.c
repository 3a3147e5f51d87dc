/* Joining, repeating, reversing and padding. */
#include "ops/wg-join.h"

#include "base/wg-checked.h"
#include "cpu/wg-shortcuts.h"
#include "ops/wg-copy.h"
#include "ops/wg-create.h"
#include "ops/wg-gather.h"
#include "ops/wg-launch.h"
#include "ops/wg-pointwise.h"
#include "ops/wg-record.h"
#include "ops/wg-reshape.h"
#include "ops/wg-view.h"

static void *
refuse_overflow (WgScope *s)
{
  return wg_scope_fail (s, WG_ERROR_SHAPE, _ ("The size of the result is negative or overflows."));
}

/* PyTorch lets an empty vector be joined to a tensor of any shape. */
static gboolean
is_ignored (const WgTensor *part)
{
  return part->ndim == 1 && part->numel == 0;
}

static WgTensor *
allocate_joined (WgScope *s, WgTensor *const *parts, int count, int64_t *dim)
{
  const WgTensor *first = parts[0];
  WgDtype dtype = first->dtype;
  int64_t length = 0;
  WgLayout shape;

  for (int i = 0; i < count; i++)
    {
      if (!wg_check_ndim (s, "cat", parts[i], 1, WG_MAX_DIMS)
          || !wg_check_same_device (s, first, parts[i]))
        return NULL;
      dtype = wg_promote_dtypes (dtype, parts[i]->dtype);
      if (is_ignored (first))
        first = parts[i];
    }
  *dim = is_ignored (first) ? 0 : wg_wrap_dim_of (s, first, *dim);
  if (*dim < 0)
    return NULL;
  wg_layout_copy (&shape, &first->layout);
  for (int i = 0; i < count; i++)
    {
      if (is_ignored (parts[i]))
        continue;
      shape.shape[*dim] = parts[i]->ndim == shape.ndim ? parts[i]->shape[*dim] : 0;
      if (!wg_layout_same_shape (&shape, &parts[i]->layout))
        return wg_scope_fail (s, WG_ERROR_SHAPE,
                              _ ("The shapes %s and %s cannot be joined along dimension %d."),
                              wg_shape_text (first), wg_shape_text (parts[i]), (int) *dim);
      if (!wg_checked_add (length, shape.shape[*dim], &length))
        return refuse_overflow (s);
    }
  shape.shape[*dim] = length;
  return wg_empty (s, first->device, dtype, shape.shape, shape.ndim);
}

WgTensor *
wg_cat (WgScope *s, WgTensor *const *parts, int count, int64_t dim)
{
  WgTensor *result;
  WgNode *node;
  int64_t start = 0;

  if (s->error || count == 0)
    return wg_scope_fail (s, WG_ERROR_VALUE, _ ("There are no tensors to join."));
  result = allocate_joined (s, parts, count, &dim);
  node = wg_record (s, result, WG_NODE_CAT, "CatBackward0", parts, count);
  if (node)
    node->integers[0] = dim;
  for (int i = 0; i < count && !s->error; i++)
    if (parts[i]->numel > 0)
      {
        WgScope inner = { .float_dtype = s->float_dtype, .no_grad = TRUE };

        wg_copy (&inner, wg_narrow (&inner, result, dim, start, parts[i]->shape[dim]), parts[i]);
        wg_scope_leave (s, &inner, NULL);
        if (node)
          node->edges[i].start = start;
        start += parts[i]->shape[dim];
      }
  return s->error ? NULL : result;
}

WgTensor *
wg_stack (WgScope *s, WgTensor *const *parts, int count, int64_t dim)
{
  g_autofree WgTensor **raised = g_new0 (WgTensor *, count + 1);

  for (int i = 0; i < count && wg_check_same_shape (s, "stack", parts[0], parts[i]); i++)
    raised[i] = wg_unsqueeze (s, parts[i], dim);
  return wg_named (wg_cat (s, raised, count, dim), "StackBackward0");
}

/* Repeats the whole of @dim, or else each of its positions. */
static WgTensor *
repeat_dim (WgScope *s, WgTensor *x, int dim, int64_t count, gboolean whole)
{
  int added = whole ? dim : dim + 1;
  WgLayout shape;

  x = wg_unsqueeze (s, x, added);
  if (x == NULL)
    return NULL;
  if (count < 0)
    return refuse_overflow (s);
  wg_layout_copy (&shape, &x->layout);
  shape.shape[added] = count;
  return wg_flatten (s, wg_expand (s, x, shape.shape, shape.ndim), dim, dim + 1);
}

/* @result, contiguous and in memory of its own, since it may still be a view of @x. */
static WgTensor *
ensure_copy (WgScope *s, WgTensor *result, const WgTensor *x)
{
  result = wg_contiguous (s, result);
  return result && result->storage == x->storage ? wg_clone (s, result) : wg_own (result);
}

WgTensor *
wg_repeat (WgScope *s, WgTensor *x, const int64_t *counts, int ndim)
{
  WgTensor *result = x;

  if (!wg_check_ndim (s, "repeat", x, 0, ndim))
    return NULL;
  result = wg_with_leading_dims (s, result, ndim);
  for (int dim = ndim - 1; dim >= 0; dim--)
    if (counts[dim] != 1)
      result = repeat_dim (s, result, dim, counts[dim], TRUE);
  return wg_named (ensure_copy (s, result, x), "RepeatBackward0");
}

WgTensor *
wg_repeat_interleave (WgScope *s, WgTensor *x, WgTensor *counts, int64_t dim)
{
  WgTensor *positions;
  const int64_t *each;
  int64_t total = 0;
  int64_t *next;

  wg_check_ndim (s, "repeat_interleave", counts, 0, 1);
  dim = wg_wrap_dim_of (s, x, dim);
  if (dim < 0)
    return NULL;
  if (x->ndim == 0)
    return wg_scope_fail (s, WG_ERROR_INDEX,
                          _ ("%s needs a tensor that is at least %d-D, not one of shape %s."),
                          "repeat_interleave", 1, wg_shape_text (x));
  if (counts->dtype != WG_DTYPE_INT64 && counts->dtype != WG_DTYPE_INT32)
    return wg_refuse_dtype (s, "repeat_interleave", counts->dtype);
  if (counts->numel == 1)
    return wg_named (ensure_copy (s, repeat_dim (s, x, dim, wg_item_int (s, counts), FALSE), x),
                     counts->is_number ? "ViewBackward0" : "IndexSelectBackward0");
  if (counts->numel != x->shape[dim])
    return wg_scope_fail (s, WG_ERROR_SHAPE,
                          _ ("Expected one count for each position in dimension %d of shape %s."),
                          (int) dim, wg_shape_text (x));
  counts = wg_to_host (s, counts, WG_DTYPE_INT64);
  if (counts == NULL)
    return NULL;
  each = wg_tensor_get_data (counts);
  for (int64_t i = 0; i < counts->numel; i++)
    if (each[i] < 0 || !wg_checked_add (total, each[i], &total))
      return refuse_overflow (s);
  positions = wg_empty (s, wg_device_cpu (), WG_DTYPE_INT64, &total, 1);
  if (positions == NULL)
    return NULL;
  next = wg_tensor_get_data (positions);
  for (int64_t i = 0; i < counts->numel; i++)
    for (int64_t j = 0; j < each[i]; j++)
      *next++ = i;
  return wg_index_select (s, x, dim, wg_to (s, positions, x->device, WG_DTYPE_INT64));
}

/* Whether the CPU can do an op on @x in one pass, since no gradient needs its steps. */
static gboolean
has_shortcut (const WgScope *s, WgTensor *x)
{
  return wg_device_is_cpu (x->device) && x->numel > 1 && !wg_is_recording (s, &x, 1);
}

static WgTensor *
flip_in_one_pass (WgScope *s, WgTensor *x, guint32 dims)
{
  WgMapPlan plan = { .op = WG_MAP_COPY, .compute = wg_dtype_compute (x->dtype), .n_inputs = 1 };
  WgOperand *input = &plan.inputs[0];
  WgLoop loop = { .ndim = x->ndim,
                  .shape = plan.shape,
                  .n_operands = 2,
                  .strides = { plan.out.strides, input->strides } };
  WgTensor *result = wg_empty_like (s, x, x->device, x->dtype);

  if (!result)
    return NULL;
  memcpy (plan.shape, x->shape, x->ndim * sizeof (int64_t));
  wg_operand_init (&plan.out, result, x->ndim);
  wg_operand_init (input, x, x->ndim);
  for (int dim = 0; dim < x->ndim; dim++)
    if (dims >> dim & 1)
      {
        input->data = (char *) input->data + (x->shape[dim] - 1) * input->strides[dim];
        input->strides[dim] = -input->strides[dim];
      }
  wg_loop_sort (&loop, 0, loop.ndim, 0);
  plan.ndim = wg_loop_merge (&loop, 0, loop.ndim);
  wg_cpu_copy_reversed (&plan);
  return result;
}

WgTensor *
wg_flip (WgScope *s, WgTensor *x, guint32 dims)
{
  WgTensor *flipped = x;
  WgTensor *result;

  if (s->error)
    return NULL;
  if (has_shortcut (s, x))
    return flip_in_one_pass (s, x, dims);
  for (int dim = 0; dim < x->ndim; dim++)
    if (dims >> dim & 1)
      flipped = wg_index_select (
          s, flipped, dim,
          wg_sub (s, wg_int (s, x->shape[dim] - 1), wg_iota (s, x->device, x->shape[dim])));
  result = flipped;
  if (flipped == x || !wg_layout_is_contiguous (&x->layout))
    result = wg_copy (s, wg_empty_like (s, x, x->device, x->dtype), flipped);
  return wg_named (result, "FlipBackward0");
}

WgTensor *
wg_roll (WgScope *s, WgTensor *x, int64_t shift, int64_t dim)
{
  int64_t size;
  int64_t kept;

  wg_check_ndim (s, "roll", x, 1, WG_MAX_DIMS);
  dim = wg_wrap_dim_of (s, x, dim);
  if (s->error)
    return NULL;
  size = x->shape[dim];
  kept = size > 0 ? (size - shift % size) % size : 0;

  WgTensor *parts[] = { wg_narrow (s, x, dim, kept, size - kept), wg_narrow (s, x, dim, 0, kept) };
  return wg_named (wg_cat (s, parts, 2, dim), "RollBackward0");
}

static WgTensor *
triangle_in_one_pass (WgScope *s, WgTensor *x, gboolean upper, int64_t diagonal)
{
  WgTensor *dense = wg_contiguous (s, x);
  WgTensor *result = wg_empty (s, x->device, x->dtype, x->shape, x->ndim);

  if (s->error)
    return NULL;

  WgTrianglePlan plan = {
    .to = wg_tensor_get_data (result),
    .from = wg_tensor_get_data (dense),
    .size = wg_dtype_size (x->dtype),
    .rows = x->shape[x->ndim - 2],
    .columns = x->shape[x->ndim - 1],
    .upper = upper,
    .diagonal = diagonal,
  };

  plan.batch = x->numel / (plan.rows * plan.columns);
  wg_cpu_copy_triangle (&plan);
  return result;
}

WgTensor *
wg_triangle (WgScope *s, WgTensor *x, gboolean upper, int64_t diagonal)
{
  WgTensor *rows;
  WgTensor *columns;
  WgTensor *kept;
  WgDtype dtype;

  if (!wg_check_ndim (s, upper ? "triu" : "tril", x, 2, WG_MAX_DIMS))
    return NULL;
  diagonal = CLAMP (diagonal, -x->shape[x->ndim - 2], x->shape[x->ndim - 1]);
  if (has_shortcut (s, x))
    return triangle_in_one_pass (s, x, upper, diagonal);
  rows = wg_unsqueeze (s, wg_iota (s, x->device, x->shape[x->ndim - 2]), 1);
  columns = wg_iota (s, x->device, x->shape[x->ndim - 1]);

  /* float32 compares several times as fast, and is exact up to 2^24. */
  dtype = MAX (x->shape[x->ndim - 2], x->shape[x->ndim - 1]) < 1 << 23 ? WG_DTYPE_FLOAT32
                                                                       : WG_DTYPE_INT64;
  kept = wg_map2 (s, upper ? WG_MAP_GE : WG_MAP_LE, wg_cast (s, columns, dtype),
                  wg_cast (s, wg_add (s, rows, wg_int (s, diagonal)), dtype));
  return wg_named (wg_contiguous (s, wg_where (s, kept, x, wg_bool (s, FALSE))),
                   upper ? "TriuBackward0" : "TrilBackward0");
}

WgTensor *
wg_diag_embed (WgScope *s, WgTensor *x, int64_t offset)
{
  WgTensor *result;
  WgLayout shape;
  int64_t side;

  if (!wg_check_ndim (s, "diag_embed", x, 1, WG_MAX_DIMS - 1))
    return NULL;
  if (offset == G_MININT64 || !wg_checked_add (x->shape[x->ndim - 1], ABS (offset), &side))
    return refuse_overflow (s);
  wg_layout_copy (&shape, &x->layout);
  shape.shape[x->ndim - 1] = side;
  shape.shape[x->ndim] = side;
  result = wg_zeros (s, x->device, x->dtype, shape.shape, x->ndim + 1);
  if (!wg_copy (s, wg_diagonal (s, result, offset, -2, -1), x))
    return NULL;
  return wg_named (result, "DiagEmbedBackward0");
}

static WgTensor *
pad_constant (WgScope *s, WgTensor *x, int dim, int64_t before, int64_t length, WgTensor *value)
{
  int64_t from = MAX (-before, 0);
  int64_t to = MAX (before, 0);
  int64_t kept = MIN (x->shape[dim] - from, length - to);
  WgTensor *result;
  WgLayout shape;

  wg_layout_copy (&shape, &x->layout);
  shape.shape[dim] = length;
  result = wg_fill (s, wg_empty (s, x->device, x->dtype, shape.shape, shape.ndim), value);
  wg_copy (s, wg_narrow (s, result, dim, to, kept), wg_narrow (s, x, dim, from, kept));
  return s->error ? NULL : wg_named (result, "ConstantPadNdBackward0");
}

static WgTensor *
pad_from_inside (WgScope *s, WgTensor *x, int dim, int64_t before, int64_t length, WgPadMode mode)
{
  int64_t size = x->shape[dim];
  int64_t widest = MAX (before, length - size - before);
  WgTensor *at = wg_sub (s, wg_iota (s, x->device, length), wg_int (s, before));
  WgTensor *last = wg_int (s, size - 1);

  /* Circular padding repeats only what the negative paddings have not cut off. */
  int64_t cut = MAX (-before, 0);
  int64_t kept = MIN (size, length - before) - cut;

  if (mode != WG_PAD_REPLICATE && widest > (mode == WG_PAD_REFLECT ? size - 1 : kept))
    return wg_scope_fail (s, WG_ERROR_SHAPE,
                          _ ("A padding of %lld is too wide for dimension %d of shape %s."),
                          (long long) widest, dim, wg_shape_text (x));
  if (mode == WG_PAD_REFLECT)
    at = wg_sub (s, last, wg_map1 (s, WG_MAP_ABS, wg_sub (s, last, wg_map1 (s, WG_MAP_ABS, at))));
  else if (mode == WG_PAD_REPLICATE)
    at = wg_map2 (s, WG_MAP_MINIMUM, wg_map1 (s, WG_MAP_RELU, at), last);
  else
    at =
        wg_add (s, wg_map2 (s, WG_MAP_REMAINDER, wg_sub (s, at, wg_int (s, cut)), wg_int (s, kept)),
                wg_int (s, cut));
  return wg_index_select (s, x, dim, at);
}

static gboolean
only_crops (const int64_t *widths, int count)
{
  for (int i = 0; i < count; i++)
    if (widths[i] > 0)
      return FALSE;
  return TRUE;
}

static WgTensor *
crop (WgScope *s, WgTensor *x, const int64_t *widths, int count)
{
  for (int i = 0; i < count && x; i += 2)
    {
      int dim = x->ndim - 1 - i / 2;

      if (widths[i] < -x->shape[dim] || widths[i + 1] < -x->shape[dim] - widths[i])
        return refuse_overflow (s);
      x = wg_narrow (s, x, dim, -widths[i], x->shape[dim] + widths[i] + widths[i + 1]);
    }
  return x;
}

WgTensor *
wg_pad (WgScope *s, WgTensor *x, const int64_t *widths, int count, WgPadMode mode, WgTensor *value)
{
  if (s->error || count % 2 != 0)
    return wg_scope_fail (s, WG_ERROR_SHAPE, _ ("Paddings come in pairs: before and after."));

  /* The other modes take a dimension of channels, and perhaps one of the batch, before the padded
   * ones. */
  int least_ndim = mode == WG_PAD_CONSTANT ? count / 2 : count / 2 + 1;
  int most_ndim = mode == WG_PAD_CONSTANT ? WG_MAX_DIMS : count / 2 + 2;
  if (!wg_check_ndim (s, "pad", x, least_ndim, most_ndim))
    return NULL;
  if (count == 0 || (mode == WG_PAD_CONSTANT && only_crops (widths, count)))
    return wg_clone (s, crop (s, x, widths, count));
  for (int i = 0; i < count && x; i += 2)
    {
      int dim = x->ndim - 1 - i / 2;
      int64_t length;

      if (widths[i] < -x->shape[dim] || !wg_checked_add (x->shape[dim], widths[i], &length)
          || !wg_checked_add (length, widths[i + 1], &length) || length < 0)
        return refuse_overflow (s);
      if (mode == WG_PAD_CONSTANT)
        x = pad_constant (s, x, dim, widths[i], length, value);
      else
        x = pad_from_inside (s, x, dim, widths[i], length, mode);
    }
  return x;
}
