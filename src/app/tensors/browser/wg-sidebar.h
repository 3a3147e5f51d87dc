/* The searchable tree of every collection's tensors.
 *
 * Read-only property: search, the folded text that is searched for, or an empty string.
 *
 *   void chosen (WgSidebar *, WgRow *row);  the user selected a row
 */
#pragma once

#include <adwaita.h>

#include "app/tensors/sources/wg-tensor-collection.h"

#define WG_TYPE_SIDEBAR (wg_sidebar_get_type ())
G_DECLARE_FINAL_TYPE (WgSidebar, wg_sidebar, WG, SIDEBAR, GtkBox)

/* Call this once, while the list of WgTensorCollection is empty. The sidebar then follows it. */
void wg_sidebar_bind_collections (WgSidebar *self, GListModel *collections);

void wg_sidebar_set_menu (WgSidebar *self, GMenuModel *menu);

/* Opens the groups above @row, which may be NULL, and selects it without emitting "chosen". */
void wg_sidebar_select (WgSidebar *self, WgRow *row);

void wg_sidebar_focus_search (WgSidebar *self);
