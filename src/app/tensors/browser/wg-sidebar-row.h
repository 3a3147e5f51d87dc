/* One line of the sidebar.
 *
 *   void toggled (WgSidebarRow *, WgRow *row);  its arrow was clicked
 */
#pragma once

#include <gtk/gtk.h>

#include "app/tensors/sources/wg-row.h"

#define WG_TYPE_SIDEBAR_ROW (wg_sidebar_row_get_type ())
G_DECLARE_FINAL_TYPE (WgSidebarRow, wg_sidebar_row, WG, SIDEBAR_ROW, GtkBox)

/* Shows @row as @label, indented by @depth levels. */
void wg_sidebar_row_show (WgSidebarRow *self, WgRow *row, const char *label, int depth);
