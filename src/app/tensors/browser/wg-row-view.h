/* A scrolling list of WgRow, all of one height. It has widgets only for the rows in sight.
 *
 * GtkListView would rebuild 200 rows for each change of a search, which takes a dozen frames. For
 * the same reason this takes a plain array rather than a GListModel: a search through 100,000 rows
 * cannot afford a reference to each.
 *
 *   void picked (WgRowView *, WgRow *row, guint how);  the user selected @row; @how is a WgPick
 */
#pragma once

#include <gtk/gtk.h>

#include "app/tensors/sources/wg-row.h"

#define WG_TYPE_ROW_VIEW (wg_row_view_get_type ())
G_DECLARE_FINAL_TYPE (WgRowView, wg_row_view, WG, ROW_VIEW, GtkWidget)

typedef enum
{
  WG_PICK_MOVE, /* with an arrow key or the like */
  WG_PICK_CLICK,
  WG_PICK_ENTER, /* with Enter or Space */
} WgPick;

typedef GtkWidget *(*WgRowCreateFunc) (void *user_data);
typedef void (*WgRowShowFunc) (GtkWidget *widget, WgRow *row, void *user_data);

/* Discards the widgets that were made before. @show fills in a widget from @create: when it gets a
 * row, when a property of that row changes, and when the list is replaced. */
void wg_row_view_set_factory (WgRowView *self, WgRowCreateFunc create, WgRowShowFunc show,
                              void *user_data);

/* Takes over the array, which holds no references to its rows. So replace it whenever a collection
 * that they belong to emits "items-changed" or goes away. */
void wg_row_view_set_rows (WgRowView *self, GPtrArray *rows);
const GPtrArray *wg_row_view_get_rows (WgRowView *self);

/* Selects @row, which may be NULL, and brings it into sight. */
void wg_row_view_select (WgRowView *self, WgRow *row);
WgRow *wg_row_view_get_selected (WgRowView *self);
