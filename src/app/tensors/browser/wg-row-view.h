/* A scrolling list of WgRow, all of one height. It has widgets only for the rows in sight, whereas
 * GtkListView rebuilds 200 rows for each change of a search, which takes a dozen frames.
 *
 *   void picked (WgRowView *, WgRow *row, guint how);  a WgPick; the row is then the selected one
 */
#pragma once

#include <gtk/gtk.h>

#include "app/tensors/sources/wg-row.h"

#define WG_TYPE_ROW_VIEW (wg_row_view_get_type ())
G_DECLARE_FINAL_TYPE (WgRowView, wg_row_view, WG, ROW_VIEW, GtkWidget)

typedef enum
{
  WG_PICK_MOVE,
  WG_PICK_CLICK,
  WG_PICK_ENTER
} WgPick;

/* @show fills a widget from @create, at first and whenever its row changes. */
typedef GtkWidget *(*WgRowCreateFunc) (void *user_data);
typedef void (*WgRowShowFunc) (GtkWidget *widget, WgRow *row, void *user_data);

/* Discards the widgets that were made before. */
void wg_row_view_set_factory (WgRowView *self, WgRowCreateFunc create, WgRowShowFunc show,
                              void *user_data);

/* Takes over the array, which holds no references: replace it as soon as a row leaves its
 * collection. */
void wg_row_view_set_rows (WgRowView *self, GPtrArray *rows);
const GPtrArray *wg_row_view_get_rows (WgRowView *self);

/* Selects @row, which may be NULL, and brings it into sight. */
void wg_row_view_select (WgRowView *self, WgRow *row);
WgRow *wg_row_view_get_selected (WgRowView *self);
