/* Shows one tensor, or a tensor beside its reference and their error.
 *
 * Properties: row, and the read-only tensor. */
#pragma once

#include "app/tensors/sources/wg-row.h"
#include "app/wg-workspace.h"

#define WG_TYPE_VIEWER (wg_viewer_get_type ())
G_DECLARE_FINAL_TYPE (WgViewer, wg_viewer, WG, VIEWER, GtkBox)

/* Call this once. The "viewer" actions are inserted on @page, so that its shortcuts reach them. */
void wg_viewer_set_up (WgViewer *self, WgWorkspace *workspace, GtkWidget *page);

/* Shows a tensor's row, or nothing for NULL. When the row gets new contents of the same shape, the
 * viewer shows them with the same zoom and cursor. */
void wg_viewer_set_row (WgViewer *self, WgRow *row);

/* In a narrow window the statistics make way for the picture. */
void wg_viewer_set_narrow (WgViewer *self, gboolean is_narrow);

/* The tensor that commands act on, or NULL. */
WgTensorRef *wg_viewer_get_tensor (WgViewer *self);
