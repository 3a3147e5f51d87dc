/* The searchable tree of every collection's tensors.
 *
 *   void chosen (WgSidebar *, WgRow *row);  the user selected a row
 *   void search-changed (WgSidebar *);
 */
#pragma once

#include <adwaita.h>

#include "app/tensors/sources/wg-tensor-collection.h"

#define WG_TYPE_SIDEBAR (wg_sidebar_get_type ())
G_DECLARE_FINAL_TYPE (WgSidebar, wg_sidebar, WG, SIDEBAR, GtkBox)

/* Keeps a reference to @collections, which its owner changes in place; refresh afterwards. */
void wg_sidebar_set_collections (WgSidebar *self, GPtrArray *collections, GMenuModel *menu);
void wg_sidebar_refresh (WgSidebar *self);

/* Opens the groups above @row, which may be NULL, and selects it without emitting "chosen". */
void wg_sidebar_select (WgSidebar *self, WgRow *row);

void wg_sidebar_focus_search (WgSidebar *self);

/* What is searched for, folded; empty if nothing is. */
const char *wg_sidebar_get_search (WgSidebar *self);
