/* A tensor that can be looked at: where it lives, and what is known without reading it. */
#pragma once

#include "client/wg-host.h"
#include "view/wg-view.h"

/* It never changes; new contents are a new subject. */
typedef struct
{
  WgHost *host;
  char *dtype;
  int ndim;
  int64_t shape[WG_MAX_RANK];

  /* One of these says which source it is. */
  int file, entry;
  json_t *source;
} WgSubject;

/* From the "dtype" and "shape" of an untrusted @description; NULL if they make no sense. The second
 * form takes over @source, a name as the server resolves it. */
WgSubject *wg_subject_new_entry (WgHost *host, const json_t *description, int file, int entry);
WgSubject *wg_subject_new (WgHost *host, const json_t *description, json_t *source);

WgSubject *wg_subject_ref (WgSubject *self);
void wg_subject_unref (WgSubject *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (WgSubject, wg_subject_unref)

/* Replaces *@slot, taking a reference to @subject; either may be NULL. */
void wg_subject_set (WgSubject **slot, WgSubject *subject);

/* The source's name in requests, as a new reference. */
json_t *wg_subject_dup_source (const WgSubject *self);

gboolean wg_subject_has_shape_of (const WgSubject *self, const WgSubject *other);
int64_t wg_subject_count (const WgSubject *self);

/* "float32 [768, 2304]". Free with g_free(). */
char *wg_subject_describe (const WgSubject *self);

/* Sends a request whose @body, which is taken over, gains this "source" and @view. The request that
 * *@slot stood for is cancelled: the newest wins. */
void wg_subject_request (const WgSubject *self, const WgView *view, const char *name, json_t *body,
                         GCancellable **slot, WgReplyFunc func, void *user_data);

/* Cancels and clears *@slot, which may be NULL. */
void wg_request_slot_clear (GCancellable **slot);

/* The same, and then puts a new cancellable in it. */
GCancellable *wg_request_slot_renew (GCancellable **slot);
