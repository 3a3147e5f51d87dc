/* A tensor that can be looked at. */
#include "app/tensors/sources/wg-subject.h"

#include "base/wg-checked.h"
#include "base/wg-format.h"

WgSubject *
wg_subject_new (WgHost *host, const WgTensorInfo *info)
{
  int64_t count;

  if (info == NULL || !wg_checked_count (info->shape.items, (int) info->shape.count, &count))
    return NULL;

  WgSubject *self = g_rc_box_new0 (WgSubject);

  self->host = g_object_ref (host);
  self->dtype = g_strdup (info->dtype);
  self->ndim = (int) info->shape.count;
  for (int axis = 0; axis < self->ndim; axis++)
    self->shape[axis] = info->shape.items[axis];
  self->id = wg_tensor_id_copy (&info->id);
  return self;
}

WgSubject *
wg_subject_ref (WgSubject *self)
{
  return g_rc_box_acquire (self);
}

static void
clear (void *data)
{
  WgSubject *self = data;

  g_object_unref (self->host);
  g_free (self->dtype);
  wg_tensor_id_clear (&self->id);
}

void
wg_subject_unref (WgSubject *self)
{
  g_rc_box_release_full (self, clear);
}

void
wg_subject_set (WgSubject **slot, WgSubject *subject)
{
  g_autoptr (WgSubject) old = *slot;

  if (old != subject)
    *slot = subject != NULL ? wg_subject_ref (subject) : NULL;
  else
    old = NULL;
}

WgConnection *
wg_subject_get_connection (const WgSubject *self)
{
  return wg_host_get_connection (self->host);
}

WgViewTarget
wg_subject_get_target (const WgSubject *self, const WgView *view)
{
  return (WgViewTarget){ .tensor = self->id, .view = *view };
}

gboolean
wg_subject_has_shape_of (const WgSubject *self, const WgSubject *other)
{
  return other != NULL && self->ndim == other->ndim
         && memcmp (self->shape, other->shape, self->ndim * sizeof (int64_t)) == 0;
}

int64_t
wg_subject_count (const WgSubject *self)
{
  int64_t count = 0;

  wg_checked_count (self->shape, self->ndim, &count);
  return count;
}

char *
wg_subject_describe (const WgSubject *self)
{
  g_autofree char *shape = wg_format_integers (self->shape, self->ndim);

  return g_strdup_printf ("%s %s", self->dtype, shape);
}

void
wg_request_slot_clear (GCancellable **slot)
{
  g_autoptr (GCancellable) cancellable = g_steal_pointer (slot);

  g_cancellable_cancel (cancellable);
}

GCancellable *
wg_request_slot_renew (GCancellable **slot)
{
  wg_request_slot_clear (slot);
  return *slot = g_cancellable_new ();
}
