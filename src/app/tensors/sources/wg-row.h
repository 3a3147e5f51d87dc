/* A line of the sidebar or of the table: a collection's heading, a group of names, or a tensor.
 *
 *   void changed (WgRow *);
 */
#pragma once

#include "app/tensors/sources/wg-tensor-ref.h"
#include "view/wg-diff.h"
#include "view/wg-stats.h"

#define WG_TYPE_ROW (wg_row_get_type ())
G_DECLARE_FINAL_TYPE (WgRow, wg_row, WG, ROW, GObject)

typedef enum
{
  WG_ROW_COLLECTION,
  WG_ROW_GROUP,
  WG_ROW_TENSOR
} WgRowKind;

struct _WgRow
{
  GObject parent_instance;

  WgRowKind kind;
  char *name;
  char *folded; /* the name, for searching */

  struct _WgTensorCollection *collection; /* not owned; NULL once the row has left it */
  WgRow *parent;                          /* not owned */
  GPtrArray *children;                    /* owned; NULL for a tensor */
  guint generation;                       /* of the collection's update that last named it */
  int n_faulty; /* the tensors at or below it that are not finite, do not match or are unread */

  /* How the sidebar shows it. */
  gboolean expanded;
  int depth;
  int label_offset; /* into the name */

  WgTensorRef *tensor; /* NULL if it cannot be read... */
  char *problem;       /* ...and then why */
  char *note;          /* a variable's device, and what it shares memory with; may be NULL */
  WgStats *stats;      /* NULL until it has been scanned */
  gboolean is_on_gpu;

  WgDiff *diff;           /* in a comparison */
  WgTensorRef *reference; /* may be NULL there too */
};

WgRow *wg_row_new (WgRowKind kind, const char *name);
void wg_row_changed (WgRow *self);

/* Forgets what was known of the tensor, and takes over @tensor, which may be NULL. */
void wg_row_reset (WgRow *self, WgTensorRef *tensor);

/* From a scan's untrusted reply. */
void wg_row_set_stats (WgRow *self, const WgStats *stats);

/* Takes over both; @reference may be NULL. */
void wg_row_set_diff (WgRow *self, WgDiff *diff, WgTensorRef *reference);

/* The tensor cannot be read. That is a fault, unless it @is_harmless, as text is. */
void wg_row_set_problem (WgRow *self, const char *problem, gboolean is_harmless);

/* Whether it is faulty because it could not be read. */
gboolean wg_row_is_unread (const WgRow *self);

/* Type and shape, or what stands in their way. Free each with g_free(). */
char *wg_row_describe (const WgRow *self);

/* A word or two on what is wrong with it, or NULL. */
char *wg_row_dup_badge (const WgRow *self);

/* Appends to @matches those of @tensors whose names contain @folded, which may be empty. */
void wg_rows_filter (GPtrArray *tensors, const char *folded, GPtrArray *matches);
