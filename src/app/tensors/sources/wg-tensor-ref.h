/* A reference to a tensor that a server holds: where it is, and its type and shape. The window
 * never has the tensor's data. */
#pragma once

#include "client/wg-host.h"
#include "protocol/wg-view-messages.h"

/* This is a shared value that never changes. When a tensor gets new contents, it gets a new
 * WgTensorRef, so comparing two pointers tells whether a picture is out of date. */
typedef struct
{
  WgHost *host;
  WgTensorId id;
  char *dtype;
  int ndim;
  int64_t shape[WG_MAX_RANK];
} WgTensorRef;

#define WG_TYPE_TENSOR_REF (wg_tensor_ref_get_type ())
GType wg_tensor_ref_get_type (void);

/* Copies the untrusted @info. Returns NULL if that is NULL, or if its shape is invalid. */
WgTensorRef *wg_tensor_ref_new (WgHost *host, const WgTensorInfo *info);

WgTensorRef *wg_tensor_ref_acquire (WgTensorRef *self);
void wg_tensor_ref_release (WgTensorRef *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (WgTensorRef, wg_tensor_ref_release)

/* Acquires @tensor, stores it in *@slot and releases what was there. Either may be NULL. */
void wg_tensor_ref_set (WgTensorRef **slot, WgTensorRef *tensor);

WgConnection *wg_tensor_ref_get_connection (const WgTensorRef *self);

/* How a request names a @view of the tensor. The result points into @self. */
WgViewTarget wg_tensor_ref_get_target (const WgTensorRef *self, const WgView *view);

/* FALSE if @other is NULL. */
gboolean wg_tensor_ref_has_shape_of (const WgTensorRef *self, const WgTensorRef *other);

/* The number of elements. */
int64_t wg_tensor_ref_count (const WgTensorRef *self);

/* Such as "float32 [768, 2304]". Free with g_free(). */
char *wg_tensor_ref_describe (const WgTensorRef *self);
