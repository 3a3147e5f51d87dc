/* The sortable table of a collection's or a group's tensors, under a sentence that sums it up.
 *
 *   void chosen (WgHealthTable *, WgRow *row);
 */
#pragma once

#include <adwaita.h>

#include "app/tensors/sources/wg-tensor-collection.h"

#define WG_TYPE_HEALTH_TABLE (wg_health_table_get_type ())
G_DECLARE_FINAL_TYPE (WgHealthTable, wg_health_table, WG, HEALTH_TABLE, GtkBox)

/* Shows the tensors below @row; or, for NULL, nothing. Call it again when they have changed. */
void wg_health_table_show (WgHealthTable *self, WgRow *row);

/* From now on, shows only those whose names contain @folded, which may be empty. */
void wg_health_table_search (WgHealthTable *self, const char *folded);
