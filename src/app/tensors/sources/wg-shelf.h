/* Tensors that belong together in the sidebar. A file, a comparison and the published sources each
 * derive from it.
 *
 *   void changed (WgShelf *);  its rows, their health or its state did
 *   void updated (WgShelf *);  an update has ended, so its subjects may be new
 */
#pragma once

#include "app/tensors/sources/wg-row.h"
#include "protocol/wg-file-messages.h"

#define WG_TYPE_SHELF (wg_shelf_get_type ())
G_DECLARE_FINAL_TYPE (WgShelf, wg_shelf, WG, SHELF, GObject)

/* Read-only, except to the types that derive from it. */
struct _WgShelf
{
  GObject parent_instance;

  WgHost *host;
  WgRow *root;        /* its name is the shelf's title */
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
void wg_shelf_set_up (WgShelf *self, WgHost *host, const char *title, gboolean is_tree);
WgConnection *wg_shelf_get_connection (WgShelf *self);
void wg_shelf_changed (WgShelf *self);
void wg_shelf_set_activity (WgShelf *self, const char *activity, double fraction);
void wg_shelf_set_notice (WgShelf *self, const char *notice);

/* An update names each tensor in turn. Rows that it names again are kept, and with them the user's
 * selection; the others go when it ends. One that fails keeps them all. */
void wg_shelf_begin_update (WgShelf *self);
WgRow *wg_shelf_put (WgShelf *self, const char *name);
void wg_shelf_end_update (WgShelf *self);
void wg_shelf_fail_update (WgShelf *self, const GError *error);

/* These are for anyone. */
WgRow *wg_shelf_find (WgShelf *self, const char *name);

/* "Scanning… 40%". Free with g_free(). */
char *wg_shelf_describe_activity (const WgShelf *self);

/* Appends the tensors at or below @row. */
void wg_shelf_collect (WgShelf *self, const WgRow *row, GPtrArray *rows);
