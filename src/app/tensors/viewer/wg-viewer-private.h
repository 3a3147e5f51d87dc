/* What the viewer's files share. */
#pragma once

#include "app/tensors/compare/wg-diff-panel.h"
#include "app/tensors/viewer/wg-axes-bar.h"
#include "app/tensors/viewer/wg-canvas.h"
#include "app/tensors/viewer/wg-details.h"
#include "app/tensors/viewer/wg-readout.h"
#include "app/tensors/viewer/wg-viewer.h"

typedef enum
{
  WG_PANE_A,
  WG_PANE_B,
  WG_PANE_ERROR
} WgPane;

#define WG_N_PANES (WG_PANE_ERROR + 1)

struct _WgViewer
{
  GtkBox parent_instance;

  GtkLabel *title_label;
  GtkLabel *subtitle_label;
  GtkLabel *sentence_label;
  GtkLabel *problem_label;
  GtkWidget *fault_button;
  GtkWidget *compare_button;
  GtkWidget *panes_button;
  GtkWidget *details_button;
  GtkWidget *details_box;
  GtkWidget *top_row;
  GtkWidget *bottom_row;
  WgCanvas *canvas_a;
  WgCanvas *canvas_b;
  WgCanvas *canvas_error;
  WgAxesBar *axes_bar;
  WgReadout *readout;
  WgDetails *details;
  WgDiffPanel *diff_panel;

  WgWorkspace *workspace;
  GSimpleActionGroup *actions;
  WgRow *row;

  WgViewState *view_state;
  WgGridCache *caches[WG_N_PANES];
  WgGridCache *unlinked; /* a reference of another shape, in a view state of its own */

  GCancellable *find_request;
  GCancellable *copy_request;
  gboolean finds_extreme;
};

WgCanvas *wg_viewer_get_canvas (WgViewer *self, WgPane pane);

/* The shown canvas whose grid cache commands act on. */
WgCanvas *wg_viewer_get_active_canvas (WgViewer *self);

/* The state of an action whose state is a string; it lasts until that changes. */
const char *wg_viewer_get_choice (WgViewer *self, const char *action);

/* Applies the "panes", "error-view" and "details" actions' states. */
void wg_viewer_arrange (WgViewer *self);

/* In wg-viewer-actions.c and wg-viewer-export.c. */
void wg_viewer_add_actions (WgViewer *self);
void wg_viewer_add_export_actions (WgViewer *self);
