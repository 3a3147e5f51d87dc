/* A reference to a tensor that a server holds. */
#include "app/tensors/sources/wg-tensor-ref.h"

#include "base/wg-checked.h"
#include "base/wg-format.h"

G_DEFINE_BOXED_TYPE (WgTensorRef, wg_tensor_ref, wg_tensor_ref_acquire, wg_tensor_ref_release)

WgTensorRef *
wg_tensor_ref_new (WgHost *host, const WgTensorInfo *info)
{
  int64_t count;

  if (info == NULL || !wg_checked_count (info->shape.items, (int) info->shape.count, &count))
    return NULL;

  WgTensorRef *self = g_rc_box_new0 (WgTensorRef);

  self->host = g_object_ref (host);
  self->dtype = g_strdup (info->dtype);
  self->ndim = (int) info->shape.count;
  for (int axis = 0; axis < self->ndim; axis++)
    self->shape[axis] = info->shape.items[axis];
  self->id = wg_tensor_id_copy (&info->id);
  return self;
}

WgTensorRef *
wg_tensor_ref_acquire (WgTensorRef *self)
{
  return g_rc_box_acquire (self);
}

static void
clear (void *data)
{
  WgTensorRef *self = data;

  g_object_unref (self->host);
  g_free (self->dtype);
  wg_tensor_id_clear (&self->id);
}

void
wg_tensor_ref_release (WgTensorRef *self)
{
  g_rc_box_release_full (self, clear);
}

void
wg_tensor_ref_set (WgTensorRef **slot, WgTensorRef *tensor)
{
  WgTensorRef *old = *slot;

  *slot = tensor != NULL ? wg_tensor_ref_acquire (tensor) : NULL;
  if (old != NULL)
    wg_tensor_ref_release (old);
}

WgConnection *
wg_tensor_ref_get_connection (const WgTensorRef *self)
{
  return wg_host_get_connection (self->host);
}

WgViewTarget
wg_tensor_ref_get_target (const WgTensorRef *self, const WgView *view)
{
  return (WgViewTarget){ .tensor = self->id, .view = *view };
}

gboolean
wg_tensor_ref_has_shape_of (const WgTensorRef *self, const WgTensorRef *other)
{
  return other != NULL && self->ndim == other->ndim
         && memcmp (self->shape, other->shape, self->ndim * sizeof (int64_t)) == 0;
}

int64_t
wg_tensor_ref_count (const WgTensorRef *self)
{
  int64_t count = 0;

  wg_checked_count (self->shape, self->ndim, &count);
  return count;
}

char *
wg_tensor_ref_describe (const WgTensorRef *self)
{
  g_autofree char *shape = wg_format_integers (self->shape, self->ndim);

  return g_strdup_printf ("%s %s", self->dtype, shape);
}
