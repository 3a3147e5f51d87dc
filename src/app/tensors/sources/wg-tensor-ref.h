/* A tensor that can be looked at: where it lives, and what is known without reading it. */
#pragma once

#include "client/wg-host.h"
#include "protocol/wg-view-messages.h"

/* It never changes; new contents are a new tensor. */
typedef struct
{
  WgHost *host;
  char *dtype;
  int ndim;
  int64_t shape[WG_MAX_RANK];

  WgTensorId id;
} WgTensorRef;

/* Copies the untrusted @info. Gives NULL if that is NULL, or if its shape makes no sense. */
WgTensorRef *wg_tensor_ref_new (WgHost *host, const WgTensorInfo *info);

WgTensorRef *wg_tensor_ref_ref (WgTensorRef *self);
void wg_tensor_ref_unref (WgTensorRef *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (WgTensorRef, wg_tensor_ref_unref)

/* Replaces *@slot, taking a reference to @tensor; either may be NULL. */
void wg_tensor_ref_set (WgTensorRef **slot, WgTensorRef *tensor);

WgConnection *wg_tensor_ref_get_connection (const WgTensorRef *self);

/* What a request needs to name a @view of it. That borrows from the tensor. */
WgViewTarget wg_tensor_ref_get_target (const WgTensorRef *self, const WgView *view);

gboolean wg_tensor_ref_has_shape_of (const WgTensorRef *self, const WgTensorRef *other);
int64_t wg_tensor_ref_count (const WgTensorRef *self);

/* "float32 [768, 2304]". Free with g_free(). */
char *wg_tensor_ref_describe (const WgTensorRef *self);

/* Cancels and clears *@slot, which may be NULL. */
void wg_request_slot_clear (GCancellable **slot);

/* The same, and then puts a new cancellable in it, so that the newest request wins. */
GCancellable *wg_request_slot_renew (GCancellable **slot);
