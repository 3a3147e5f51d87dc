/* Dimension merging, overlap checks and the layout of results. */
#include "ops/wg-launch.h"

#include "ops/wg-create.h"
#include "ops/wg-pointwise.h"

static int64_t
broadcast_stride (const WgTensor *x, int dim, int ndim)
{
  int own = dim - (ndim - x->ndim);

  return own < 0 || x->shape[own] == 1 ? 0 : x->strides[own];
}

void
wg_operand_init (WgOperand *operand, const WgTensor *x, int ndim)
{
  int size = wg_dtype_size (x->dtype);

  operand->data = wg_tensor_get_data (x);
  operand->dtype = x->dtype;
  for (int i = 0; i < ndim; i++)
    operand->strides[i] = broadcast_stride (x, i, ndim) * size;
}

static void
move_dim (WgLoop *self, int to, int from)
{
  self->shape[to] = self->shape[from];
  for (int i = 0; i < self->n_operands; i++)
    self->strides[i][to] = self->strides[i][from];
}

static void
swap_with_next (int64_t *values)
{
  int64_t first = values[0];

  values[0] = values[1];
  values[1] = first;
}

void
wg_loop_sort (WgLoop *self, int first, int end, int key)
{
  for (int next = first + 1; next < end; next++)
    for (int at = next - 1; at >= first && self->strides[key][at] < self->strides[key][at + 1];
         at--)
      {
        swap_with_next (self->shape + at);
        for (int i = 0; i < self->n_operands; i++)
          swap_with_next (self->strides[i] + at);
      }
}

static gboolean
can_join (const WgLoop *self, int outer, int inner)
{
  for (int i = 0; i < self->n_operands; i++)
    if (self->strides[i][outer] != self->strides[i][inner] * self->shape[inner])
      return FALSE;
  return TRUE;
}

int
wg_loop_merge (WgLoop *self, int first, int end)
{
  int kept = first;

  for (int dim = first; dim < end; dim++)
    {
      if (self->shape[dim] == 1)
        continue;
      if (kept > first && can_join (self, kept - 1, dim))
        {
          kept--;
          self->shape[dim] *= self->shape[kept];
        }
      move_dim (self, kept++, dim);
    }
  for (int dim = end; dim < self->ndim; dim++)
    move_dim (self, dim - (end - kept), dim);
  self->ndim -= end - kept;
  return kept - first;
}

void
wg_loop_pad (WgLoop *self)
{
  self->shape[self->ndim] = 1;
  for (int i = 0; i < self->n_operands; i++)
    self->strides[i][self->ndim] = 0;
  self->ndim++;
}

/* Fills in all of @plan but the shape and the strides. A scalar on the host is passed by value. */
G_ALWAYS_INLINE static inline void
start_plan (WgMapPlan *plan, WgMapOp op, WgDtype dtype, WgTensor *const *inputs, int count,
            const double *parameters, const WgTensor *out)
{
  plan->op = op;
  plan->compute = wg_dtype_compute (dtype);
  plan->n_inputs = count;
  for (int i = 0; i < WG_MAX_PARAMETERS; i++)
    plan->parameters[i].f = parameters && plan->compute != WG_COMPUTE_I64 ? parameters[i] : 0;
  plan->out.data = wg_tensor_get_data (out);
  plan->out.dtype = out->dtype;
  for (int i = 0; i < count; i++)
    {
      WgOperand *operand = &plan->inputs[i];

      operand->dtype = inputs[i]->dtype;
      operand->data = wg_is_host_scalar (inputs[i]) ? NULL : wg_tensor_get_data (inputs[i]);
      if (!operand->data && plan->compute == WG_COMPUTE_I64)
        operand->immediate.i = wg_tensor_read_int (inputs[i], 0);
      else if (!operand->data)
        operand->immediate.f = wg_tensor_read_double (inputs[i], 0);
    }
}

WgTensor *
wg_launch_flat_map (WgScope *s, WgMapOp op, WgDtype dtype, WgTensor *const *inputs, int count,
                    const double *parameters, WgTensor *out)
{
  WgMapPlan plan;

  start_plan (&plan, op, dtype, inputs, count, parameters, out);
  plan.ndim = 1;
  plan.shape[0] = out->numel;
  plan.out.strides[0] = wg_dtype_size (out->dtype);
  for (int i = 0; i < count; i++)
    plan.inputs[i].strides[0] = plan.inputs[i].data && inputs[i]->numel == out->numel
                                    ? wg_dtype_size (inputs[i]->dtype)
                                    : 0;
  return wg_launch (s, out->device, map, &plan) ? out : NULL;
}

WgTensor *
wg_launch_map (WgScope *s, WgMapOp op, WgDtype dtype, WgTensor *const *inputs, int count,
               const double *parameters, WgTensor *out)
{
  WgMapPlan plan;
  WgLoop loop = {
    .ndim = 0, .shape = plan.shape, .n_operands = 1, .strides = { plan.out.strides }
  };

  if (s->error)
    return NULL;
  if (out->numel == 0)
    return out;
  if (out->numel == 1)
    return wg_launch_flat_map (s, op, dtype, inputs, count, parameters, out);
  loop.ndim = out->ndim;
  memcpy (plan.shape, out->shape, out->ndim * sizeof (int64_t));
  wg_operand_init (&plan.out, out, out->ndim);
  for (int i = 0; i < count; i++)
    {
      wg_operand_init (&plan.inputs[i], inputs[i], out->ndim);
      loop.strides[loop.n_operands++] = plan.inputs[i].strides;
    }
  wg_loop_sort (&loop, 0, loop.ndim, 0);
  plan.ndim = wg_loop_merge (&loop, 0, loop.ndim);
  start_plan (&plan, op, dtype, inputs, count, parameters, out);
  return wg_launch (s, out->device, map, &plan) ? out : NULL;
}

gboolean
wg_overlaps (const WgTensor *a, const WgTensor *b)
{
  int64_t a_size = wg_dtype_size (a->dtype);
  int64_t b_size = wg_dtype_size (b->dtype);

  return a->storage == b->storage && a->numel > 0 && b->numel > 0
         && a->offset * a_size < (b->offset + wg_layout_get_span (&b->layout)) * b_size
         && b->offset * b_size < (a->offset + wg_layout_get_span (&a->layout)) * a_size;
}

static gboolean
same_elements (const WgTensor *input, const WgTensor *out)
{
  for (int i = 0; i < out->ndim; i++)
    if (broadcast_stride (input, i, out->ndim) != broadcast_stride (out, i, out->ndim))
      return FALSE;
  return input->offset == out->offset && input->dtype == out->dtype;
}

WgTensor *
wg_separate (WgScope *s, WgTensor *input, WgTensor *out)
{
  if (s->error)
    return NULL;
  if (input == out || !wg_overlaps (input, out) || same_elements (input, out))
    return input;
  if (wg_layout_is_dense (&input->layout) && wg_layout_is_dense (&out->layout))
    return wg_scope_fail (
        s, WG_ERROR_SHAPE,
        _ ("The tensor being written overlaps one being read. Clone the input first."));

  WgTensor *copy = wg_empty (s, input->device, input->dtype, input->shape, input->ndim);
  return wg_launch_map (s, WG_MAP_COPY, input->dtype, &input, 1, NULL, copy);
}

gboolean
wg_prepare_out (WgScope *s, WgTensor *out, WgDevice *device, WgDtype dtype, const WgLayout *shape)
{
  WgLayout layout;
  int64_t numel;

  if (out->device != device)
    return wg_check_same_device (s, out, &(WgTensor){ .device = device });
  if (!wg_can_cast (dtype, out->dtype))
    wg_scope_fail (s, WG_ERROR_TYPE, _ ("A %s result cannot be stored in a tensor of type %s."),
                   wg_dtype_name (dtype), wg_dtype_name (out->dtype));
  if (s->error || wg_layout_same_shape (&out->layout, shape)
      || !wg_shape_check (shape->shape, shape->ndim, out->dtype, &numel, &s->error))
    return !s->error;

  wg_layout_init (&layout, shape->shape, shape->ndim);
  if (numel > 0 && wg_layout_is_dense (shape))
    wg_layout_copy (&layout, shape);
  return wg_tensor_resize (out, &layout, &s->error);
}

gboolean
wg_fits_out (const WgTensor *out, WgDtype dtype, const WgLayout *shape, const WgTensor *a,
             const WgTensor *b)
{
  return out && out->dtype == dtype && out->device == a->device && out->storage != a->storage
         && (!b || out->storage != b->storage) && wg_layout_same_shape (&out->layout, shape)
         && wg_layout_is_contiguous (&out->layout);
}

/* Positive if dimension @a should lie outside @b in memory, and 0 if no input says. */
static int
compare_dims (const WgLayout *shape, const WgLayout *inputs, int count, int a, int b)
{
  for (int i = 0; i < count; i++)
    {
      const WgLayout *x = &inputs[i];
      int skipped = shape->ndim - x->ndim;
      int64_t stride_a;
      int64_t stride_b;

      if (a < skipped || b < skipped || x->shape[a - skipped] != shape->shape[a]
          || x->shape[b - skipped] != shape->shape[b])
        continue;
      stride_a = x->strides[a - skipped];
      stride_b = x->strides[b - skipped];
      if (stride_a == 0 || stride_b == 0)
        continue;
      if (stride_a != stride_b)
        return stride_a > stride_b ? 1 : -1;
      if (shape->shape[a] > shape->shape[b])
        return 1;
    }
  return 0;
}

void
wg_layout_follow (WgLayout *shape, const WgLayout *inputs, int count)
{
  int inner_first[WG_MAX_DIMS];
  uint64_t stride = 1; /* unsigned, since the shape is checked only when it is allocated */

  for (int i = 0; i < shape->ndim; i++)
    inner_first[i] = shape->ndim - 1 - i;

  /* An insertion sort that passes over the pairs which no input orders, as PyTorch's does. */
  for (int next = 1; next < shape->ndim; next++)
    {
      int at = next;

      for (int other = next - 1; other >= 0; other--)
        {
          int moving = inner_first[at];
          int order = compare_dims (shape, inputs, count, inner_first[other], moving);

          if (order < 0)
            break;
          if (order > 0)
            {
              inner_first[at] = inner_first[other];
              inner_first[other] = moving;
              at = other;
            }
        }
    }
  shape->offset = 0;
  for (int i = 0; i < shape->ndim; i++)
    {
      shape->strides[inner_first[i]] = stride;
      stride *= MAX (shape->shape[inner_first[i]], 1);
    }
}

WgTensor *
wg_empty_with_layout (WgScope *s, WgDevice *device, WgDtype dtype, const WgLayout *layout)
{
  WgTensor *x =
      s->error ? NULL : wg_tensor_new (device, dtype, layout->shape, layout->ndim, &s->error);

  if (x)
    memcpy (x->strides, layout->strides, layout->ndim * sizeof (int64_t));
  return wg_scope_take (s, x);
}
