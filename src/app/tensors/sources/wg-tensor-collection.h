/* Tensors that belong together in the sidebar. A file, a comparison and the published sources each
 * derive from it.
 *
 *   void changed (WgTensorCollection *);  its rows, their health or its state did
 *   void updated (WgTensorCollection *);  an update has ended, so its tensors may be new
 */
#pragma once

#include "app/tensors/sources/wg-row.h"
#include "protocol/wg-file-messages.h"

#define WG_TYPE_TENSOR_COLLECTION (wg_tensor_collection_get_type ())
G_DECLARE_FINAL_TYPE (WgTensorCollection, wg_tensor_collection, WG, TENSOR_COLLECTION, GObject)

/* Read-only, except to the types that derive from it. */
struct _WgTensorCollection
{
  GObject parent_instance;

  WgHost *host;
  WgRow *root;        /* its name is the collection's title */
  GPtrArray *tensors; /* the rows, in the order of the last update; not owned */
  gboolean is_tree;   /* names are grouped by their dots */

  gboolean is_ready;    /* an update has ended, and none is under way */
  const char *activity; /* what it is busy with, or NULL */
  double fraction;      /* of that */
  GError *error;        /* why the last update failed */
  char *notice;         /* something that the user should know, or NULL */
  char *subtitle;       /* may be NULL */
  WgMetadata metadata;  /* of a file */

  GHashTable *by_name;
  GHashTable *groups;
  GPtrArray *arrivals; /* what becomes @tensors when the update ends */
  guint generation;
};

/* The rest is for the types that derive from it. */
void wg_tensor_collection_set_up (WgTensorCollection *self, WgHost *host, const char *title,
                                  gboolean is_tree);
WgConnection *wg_tensor_collection_get_connection (WgTensorCollection *self);
void wg_tensor_collection_changed (WgTensorCollection *self);
void wg_tensor_collection_set_activity (WgTensorCollection *self, const char *activity,
                                        double fraction);
void wg_tensor_collection_set_notice (WgTensorCollection *self, const char *notice);

/* An update names each tensor in turn. Rows that it names again are kept, and with them the user's
 * selection; the others go when it ends. One that fails keeps them all. */
void wg_tensor_collection_begin_update (WgTensorCollection *self);
WgRow *wg_tensor_collection_put (WgTensorCollection *self, const char *name);
void wg_tensor_collection_end_update (WgTensorCollection *self);
void wg_tensor_collection_fail_update (WgTensorCollection *self, const GError *error);

/* These are for anyone. */
WgRow *wg_tensor_collection_find (WgTensorCollection *self, const char *name);

/* "Scanning… 40%". Free with g_free(). */
char *wg_tensor_collection_describe_activity (const WgTensorCollection *self);

/* Appends the tensors at or below @row. */
void wg_tensor_collection_collect (WgTensorCollection *self, const WgRow *row, GPtrArray *rows);
