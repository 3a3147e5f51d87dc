/* Looks at one tensor, or at a tensor beside its reference and their error. */
#pragma once

#include "app/tensors/sources/wg-row.h"
#include "app/wg-workspace.h"

#define WG_TYPE_VIEWER (wg_viewer_get_type ())
G_DECLARE_FINAL_TYPE (WgViewer, wg_viewer, WG, VIEWER, GtkBox)

/* Once. The "viewer" actions are inserted on @page, so that its shortcuts reach them. */
void wg_viewer_set_up (WgViewer *self, WgWorkspace *workspace, GtkWidget *page);

/* Shows a row that has a tensor or a reference, or for NULL nothing. Showing the same row again
 * takes up its new contents and keeps the view. */
void wg_viewer_show (WgViewer *self, WgRow *row);

/* In a narrow window the statistics make way for the picture. */
void wg_viewer_set_narrow (WgViewer *self, gboolean is_narrow);

/* The tensor that commands act on, or NULL. */
WgTensorRef *wg_viewer_get_tensor (WgViewer *self);
