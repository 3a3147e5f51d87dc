/* Copies and casts. */
#include "ops/wg-copy.h"

#include "ops/wg-create.h"
#include "ops/wg-launch.h"
#include "ops/wg-pointwise.h"
#include "ops/wg-record.h"

static WgTensor *
convert (WgScope *s, WgTensor *to, WgTensor *from)
{
  return s->error ? NULL : wg_launch_map (s, WG_MAP_COPY, from->dtype, &from, 1, NULL, to);
}

/* Whether one block of bytes holds the same elements for both. */
static gboolean
same_bytes (const WgTensor *a, const WgTensor *b)
{
  if (a->dtype != b->dtype || !wg_layout_same_shape (&a->layout, &b->layout))
    return FALSE;
  for (int i = 0; i < a->ndim; i++)
    if (a->shape[i] > 1 && a->strides[i] != b->strides[i])
      return FALSE;
  return wg_layout_is_dense (&a->layout);
}

/* Devices exchange only dense blocks, so either side may need a staging copy. */
static WgTensor *
transfer (WgScope *s, WgTensor *to, WgTensor *from)
{
  WgTensor *sent = from;
  WgTensor *received = to;

  if (to->numel == 0)
    return to;
  if (!wg_layout_is_dense (&from->layout))
    sent = convert (s, wg_empty_like (s, from, from->device, from->dtype), from);
  if (sent && !same_bytes (to, sent))
    received = wg_empty_like (s, sent, to->device, sent->dtype);
  if (s->error
      || !wg_device_copy (to->device, wg_tensor_get_data (received), from->device,
                          wg_tensor_get_data (sent), sent->numel * wg_dtype_size (sent->dtype),
                          &s->error))
    return NULL;
  return received == to ? to : convert (s, to, received);
}

static WgTensor *
copy_elements (WgScope *s, WgTensor *to, WgTensor *from)
{
  if (s->error)
    return NULL;
  if (to->device == from->device || wg_is_host_scalar (from))
    return convert (s, to, wg_separate (s, from, to));
  return transfer (s, to, from);
}

static WgTensor *
overwrite (WgScope *s, WgTensor *to, WgTensor *from, const char *name)
{
  if (!wg_check_writable (s, to, from) || !wg_check_broadcasts_to (s, from, &to->layout)
      || !copy_elements (s, to, from))
    return NULL;
  wg_record_overwrite (s, to, from, name);
  wg_tensor_mark_changed (to);
  return s->error ? NULL : to;
}

WgTensor *
wg_copy (WgScope *s, WgTensor *to, WgTensor *from)
{
  return overwrite (s, to, from, "CopyBackwards");
}

/* A view of each distinct element of an expanded tensor, which may be filled like any other. */
static WgTensor *
without_repeats (WgScope *s, WgTensor *x)
{
  WgLayout layout;

  wg_layout_copy (&layout, &x->layout);
  for (int i = 0; i < x->ndim; i++)
    if (x->strides[i] == 0)
      layout.shape[i] = MIN (x->shape[i], 1);
  if (wg_layout_same_shape (&layout, &x->layout) || wg_is_recording (s, &x, 1))
    return x;
  return wg_scope_take (s,
                        wg_tensor_new_for_storage (wg_storage_ref (x->storage), x->dtype, &layout));
}

WgTensor *
wg_fill (WgScope *s, WgTensor *x, WgTensor *value)
{
  if (!wg_check_ndim (s, "fill", value, 0, 0) || !wg_check_number_fits (s, value, x->dtype))
    return NULL;
  if (value->storage == x->storage)
    value = wg_clone (s, value);
  if (value)
    overwrite (s, without_repeats (s, x), value,
               value->is_number ? "FillBackward2" : "FillBackward3");
  return s->error ? NULL : x;
}

static WgTensor *
copy_to_new (WgScope *s, WgTensor *result, WgTensor *x, const char *name)
{
  wg_record (s, copy_elements (s, result, x), WG_NODE_COPY, name, &x, 1);
  return s->error ? NULL : result;
}

WgTensor *
wg_clone (WgScope *s, WgTensor *x)
{
  if (s->error)
    return NULL;
  return copy_to_new (s, wg_empty_like (s, x, x->device, x->dtype), x, "CloneBackward0");
}

WgTensor *
wg_to (WgScope *s, WgTensor *x, WgDevice *device, WgDtype dtype)
{
  if (s->error)
    return NULL;
  if (x->device == device && x->dtype == dtype && !x->is_number)
    return x;
  return copy_to_new (s, wg_empty_like (s, x, device, dtype), x, "ToCopyBackward0");
}

WgTensor *
wg_cast (WgScope *s, WgTensor *x, WgDtype dtype)
{
  return s->error ? NULL : wg_to (s, x, x->device, dtype);
}

WgTensor *
wg_widen (WgScope *s, WgTensor *x)
{
  if (s->error)
    return NULL;
  return x->dtype == WG_DTYPE_FLOAT16 || x->dtype == WG_DTYPE_BFLOAT16
             ? wg_cast (s, x, WG_DTYPE_FLOAT32)
             : x;
}

WgTensor *
wg_to_float (WgScope *s, WgTensor *x)
{
  if (s->error)
    return NULL;
  return wg_dtype_is_float (x->dtype) ? x : wg_cast (s, x, s->float_dtype);
}

WgTensor *
wg_contiguous (WgScope *s, WgTensor *x)
{
  if (s->error)
    return NULL;
  if (wg_layout_is_contiguous (&x->layout))
    return x;
  return copy_to_new (s, wg_empty (s, x->device, x->dtype, x->shape, x->ndim), x, "CloneBackward0");
}

WgTensor *
wg_with_strides (WgScope *s, WgTensor *x, const WgLayout *layout)
{
  if (s->error)
    return NULL;
  for (int i = 0; i < x->ndim; i++)
    if (x->shape[i] > 1 && x->strides[i] != layout->strides[i])
      return copy_to_new (s, wg_empty_with_layout (s, x->device, x->dtype, layout), x,
                          "CloneBackward0");
  return x;
}

WgTensor *
wg_to_host (WgScope *s, WgTensor *x, WgDtype dtype)
{
  if (s->error)
    return NULL;
  if (wg_device_is_cpu (x->device) && x->dtype == dtype && wg_layout_is_contiguous (&x->layout))
    return wg_tensor_requires_grad (x) ? wg_scope_take (s, wg_tensor_alias (x)) : x;
  return copy_elements (s, wg_empty (s, wg_device_cpu (), dtype, x->shape, x->ndim), x);
}

static WgTensor *
only_element (WgScope *s, WgTensor *x)
{
  if (s->error)
    return NULL;
  if (x->numel != 1)
    return wg_scope_fail (
        s, WG_ERROR_SHAPE,
        _ ("Only a tensor of one element can become a number; this one has shape %s."),
        wg_shape_text (x));
  return wg_to_host (s, x, x->dtype);
}

double
wg_item_double (WgScope *s, WgTensor *x)
{
  x = only_element (s, x);
  return x ? wg_tensor_read_double (x, 0) : 0;
}

int64_t
wg_item_int (WgScope *s, WgTensor *x)
{
  x = only_element (s, x);
  return x ? wg_tensor_read_int (x, 0) : 0;
}

WgTensor *
wg_before_update (WgScope *s, WgTensor *x, gboolean others_require_grad)
{
  if (!wg_check_writable (s, x, NULL))
    return NULL;
  if (wg_is_recording (s, &x, 1) || (others_require_grad && !s->no_grad))
    return wg_clone (s, x);
  return x;
}

WgTensor *
wg_update (WgScope *s, WgTensor *x, WgTensor *result)
{
  WgNode *node;

  if (s->error)
    return NULL;
  if (!wg_layout_same_shape (&x->layout, &result->layout))
    return wg_scope_fail (
        s, WG_ERROR_SHAPE,
        _ ("A result of shape %s cannot be stored in place in a tensor of shape %s."),
        wg_shape_text (result), wg_shape_text (x));
  node = result->node;
  if (!wg_prepare_out (s, x, result->device, result->dtype, &result->layout)
      || !overwrite (s, x, result, node ? node->name : "CopyBackwards"))
    return NULL;

  /* The result now lives in @x, and a later change to it must be noticed. */
  if (node && node->result.tensor && node->result.tensor->storage == result->storage
      && result->is_temporary && wg_layout_same_shape (&node->result.tensor->layout, &x->layout))
    wg_saved_set (&node->result, x);
  return x;
}

WgTensor *
wg_store (WgScope *s, WgTensor *out, WgTensor *result)
{
  if (s->error)
    return NULL;
  if (result == out)
    return out;
  if (!wg_prepare_out (s, out, result->device, result->dtype, &result->layout))
    return NULL;
  return wg_copy (s, out, result);
}
