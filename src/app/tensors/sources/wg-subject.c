/* A tensor that can be looked at. */
#include "app/tensors/sources/wg-subject.h"

#include "base/wg-checked.h"
#include "base/wg-format.h"

WgSubject *
wg_subject_new_entry (WgHost *host, const json_t *description, int file, int entry)
{
  WgSubject subject = { .file = file, .entry = entry };
  int64_t count;

  subject.ndim = wg_json_get_integers (description, "shape", subject.shape, WG_MAX_RANK);
  if (subject.ndim < 0 || !wg_checked_count (subject.shape, subject.ndim, &count))
    return NULL;
  subject.host = g_object_ref (host);
  subject.dtype = g_strdup (wg_json_get_text (description, "dtype", "?"));
  return g_rc_box_dup (sizeof subject, &subject);
}

WgSubject *
wg_subject_new (WgHost *host, const json_t *description, json_t *source)
{
  WgSubject *self = source != NULL ? wg_subject_new_entry (host, description, 0, 0) : NULL;

  if (self != NULL)
    self->source = source;
  else
    json_decref (source);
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
  json_decref (self->source);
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

json_t *
wg_subject_dup_source (const WgSubject *self)
{
  return self->source != NULL ? json_incref (self->source)
                              : json_pack ("{si si}", "file", self->file, "entry", self->entry);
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

void
wg_subject_request (const WgSubject *self, const WgView *view, const char *name, json_t *body,
                    GCancellable **slot, WgReplyFunc func, void *user_data)
{
  json_object_set_new (body, "source", wg_subject_dup_source (self));
  json_object_set_new (body, "view", wg_view_to_json (view));
  wg_connection_request (wg_host_get_connection (self->host), name, body,
                         wg_request_slot_renew (slot), func, user_data);
}
