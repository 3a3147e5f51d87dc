/* A tensor that can be looked at: where it lives, and what is known without reading it. */
#pragma once

#include "client/wg-host.h"
#include "protocol/wg-view-messages.h"

/* It never changes; new contents are a new subject. */
typedef struct
{
  WgHost *host;
  char *dtype;
  int ndim;
  int64_t shape[WG_MAX_RANK];

  WgTensorId id;
} WgSubject;

/* Copies the untrusted @info. Gives NULL if that is NULL, or if its shape makes no sense. */
WgSubject *wg_subject_new (WgHost *host, const WgTensorInfo *info);

WgSubject *wg_subject_ref (WgSubject *self);
void wg_subject_unref (WgSubject *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (WgSubject, wg_subject_unref)

/* Replaces *@slot, taking a reference to @subject; either may be NULL. */
void wg_subject_set (WgSubject **slot, WgSubject *subject);

WgConnection *wg_subject_get_connection (const WgSubject *self);

/* What a request needs to name a @view of it. That borrows from the subject. */
WgViewTarget wg_subject_get_target (const WgSubject *self, const WgView *view);

gboolean wg_subject_has_shape_of (const WgSubject *self, const WgSubject *other);
int64_t wg_subject_count (const WgSubject *self);

/* "float32 [768, 2304]". Free with g_free(). */
char *wg_subject_describe (const WgSubject *self);

/* Cancels and clears *@slot, which may be NULL. */
void wg_request_slot_clear (GCancellable **slot);

/* The same, and then puts a new cancellable in it, so that the newest request wins. */
GCancellable *wg_request_slot_renew (GCancellable **slot);
