/* What the subclasses of WgTensorCollection use to fill it. */
#pragma once

#include "app/tensors/sources/wg-request-slot.h"
#include "app/tensors/sources/wg-row-private.h"
#include "app/tensors/sources/wg-tensor-collection.h"

/* An update lists every tensor with wg_tensor_collection_put(), which returns its row. A row that
 * is listed again is kept, and with it the user's selection. The others go when the update ends.
 * An update that fails keeps them all. */
void wg_tensor_collection_begin_update (WgTensorCollection *self);
WgRow *wg_tensor_collection_put (WgTensorCollection *self, const char *name);
void wg_tensor_collection_end_update (WgTensorCollection *self);
void wg_tensor_collection_fail_update (WgTensorCollection *self, const GError *error);

/* Emits "items-changed" soon. Call it after changing rows outside an update or an activity. */
void wg_tensor_collection_queue_items_changed (WgTensorCollection *self);

/* @activity is a static string, or NULL for none. @progress runs from 0 to 1. */
void wg_tensor_collection_set_activity (WgTensorCollection *self, const char *activity,
                                        double progress);

/* A NULL or empty @notice removes it. */
void wg_tensor_collection_set_notice (WgTensorCollection *self, const char *notice);

/* A reference to a tensor of the collection's host; see wg_tensor_ref_new(). */
WgTensorRef *wg_tensor_collection_make_ref (WgTensorCollection *self, const WgTensorInfo *info);
