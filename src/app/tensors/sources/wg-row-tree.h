/* A collection's rows, arranged in groups by the dots and slashes in their names, and indexed by
 * name. Only WgTensorCollection uses it. */
#pragma once

#include "app/tensors/sources/wg-row.h"

typedef struct _WgRowTree WgRowTree;

/* Without @has_groups, every tensor is a child of the root. */
WgRowTree *wg_row_tree_new (WgTensorCollection *collection, const char *title, gboolean has_groups);
void wg_row_tree_free (WgRowTree *self);

WgRow *wg_row_tree_get_root (WgRowTree *self);

/* The row of the tensor called @name, or NULL. */
WgRow *wg_row_tree_find (WgRowTree *self, const char *name);

/* Adds a row for a tensor that has none yet, and any groups that it needs. */
WgRow *wg_row_tree_add (WgRowTree *self, const char *name);

/* Moves to @removed the tensors of any other @generation, and the groups that are left empty. */
void wg_row_tree_prune (WgRowTree *self, guint generation, GPtrArray *removed);

/* Chooses which groups are open when the collection is first shown. */
void wg_row_tree_expand_initially (WgRowTree *self);
