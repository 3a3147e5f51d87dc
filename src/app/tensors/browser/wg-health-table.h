/* The sortable table of a collection's or a group's tensors, under a sentence that sums it up. It
 * follows the collection by itself.
 *
 * Properties: row, and search, the folded text that the names shown must contain.
 *
 *   void chosen (WgHealthTable *, WgRow *row);  the user wants to see this tensor
 */
#pragma once

#include <adwaita.h>

#include "app/tensors/sources/wg-row.h"

#define WG_TYPE_HEALTH_TABLE (wg_health_table_get_type ())
G_DECLARE_FINAL_TYPE (WgHealthTable, wg_health_table, WG, HEALTH_TABLE, GtkBox)

/* Shows the tensors below @row, or nothing if that is NULL. */
void wg_health_table_set_row (WgHealthTable *self, WgRow *row);
