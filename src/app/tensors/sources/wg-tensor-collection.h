/* Tensors that belong together under one heading of the sidebar. This is the abstract base of
 * WgOpenFile, WgServerTensors and WgComparison.
 *
 * It is a GListModel of its tensors' rows. Rows and their results arrive by the thousand, so
 * "items-changed" is emitted for the whole list a few times a second while they do, and at once
 * when an update ends. Views that sort or count rows do so then.
 *
 * Properties: host, title and has-groups are set at construction. The others are read-only: ready,
 * busy, activity, progress, error and notice.
 *
 *   void updated (WgTensorCollection *);  an update has ended, so the rows' tensors may be new
 */
#pragma once

#include "app/tensors/sources/wg-row.h"

#define WG_TYPE_TENSOR_COLLECTION (wg_tensor_collection_get_type ())
G_DECLARE_DERIVABLE_TYPE (WgTensorCollection, wg_tensor_collection, WG, TENSOR_COLLECTION, GObject)

struct _WgTensorCollectionClass
{
  GObjectClass parent_class;

  /* Optional. The host's server has ended, and its tensors with it. @error is NULL if the user
   * restarted it. */
  void (*connection_lost) (WgTensorCollection *self, const GError *error);
};

WgHost *wg_tensor_collection_get_host (WgTensorCollection *self);
WgConnection *wg_tensor_collection_get_connection (WgTensorCollection *self);
const char *wg_tensor_collection_get_title (WgTensorCollection *self);

/* Whether tensors are grouped by the dots and slashes in their names. */
gboolean wg_tensor_collection_get_has_groups (WgTensorCollection *self);

/* The row of its heading, which is the root of its tree of rows. */
WgRow *wg_tensor_collection_get_root (WgTensorCollection *self);

/* The tensors' rows, for loops that are too long to take a reference to each item. It may end with
 * rows that "items-changed" has not announced yet. A copy is valid until that is next emitted. */
const GPtrArray *wg_tensor_collection_get_tensors (WgTensorCollection *self);

/* The row of the tensor called @name, or NULL. */
WgRow *wg_tensor_collection_find (WgTensorCollection *self, const char *name);

/* Appends to @rows the tensors at or below @row. */
void wg_tensor_collection_list_below (WgTensorCollection *self, WgRow *row, GPtrArray *rows);

/* Whether the last update has ended well, and no other is under way. */
gboolean wg_tensor_collection_get_ready (WgTensorCollection *self);

/* What it is busy with, such as "Scanning", or NULL. */
const char *wg_tensor_collection_get_activity (WgTensorCollection *self);

/* Such as "Scanning… 40%". Free with g_free(). */
char *wg_tensor_collection_describe_activity (WgTensorCollection *self);

/* Why the last update failed, or NULL. */
const GError *wg_tensor_collection_get_error (WgTensorCollection *self);

/* Something that the user should know, or NULL. */
const char *wg_tensor_collection_get_notice (WgTensorCollection *self);
