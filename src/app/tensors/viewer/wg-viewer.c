/* Looks at one tensor, or at a tensor beside its reference and their error. */
#include "app/tensors/browser/wg-metrics.h"
#include "app/tensors/compare/wg-comparison.h"
#include "app/tensors/viewer/wg-viewer-private.h"
#include "base/wg-text.h"

G_DEFINE_FINAL_TYPE (WgViewer, wg_viewer, GTK_TYPE_BOX)

WgCanvas *
wg_viewer_get_canvas (WgViewer *self, WgPane pane)
{
  return (WgCanvas *[]){ self->canvas_a, self->canvas_b, self->canvas_error }[pane];
}

WgCanvas *
wg_viewer_get_active_canvas (WgViewer *self)
{
  for (int pane = WG_PANE_B; pane < WG_N_PANES; pane++)
    if (self->view_state->active == self->caches[pane])
      return wg_viewer_get_canvas (self, pane);
  return self->canvas_a;
}

static WgTensorRef *
tensor_of (WgGridCache *cache)
{
  return wg_grid_cache_get_data (cache)->tensor;
}

WgTensorRef *
wg_viewer_get_tensor (WgViewer *self)
{
  return tensor_of (self->view_state->active);
}

const char *
wg_viewer_get_choice (WgViewer *self, const char *action)
{
  g_autoptr (GVariant) state =
      g_action_group_get_action_state (G_ACTION_GROUP (self->actions), action);

  return g_variant_get_string (state, NULL);
}

/* A narrow heading has room for one button with words: the likeliest next step. */
static void
show_next_step (WgViewer *self, const WgStats *stats)
{
  gboolean nonfinite = stats != NULL && wg_stats_count_nonfinite (stats) > 0;
  gboolean differs = self->view_state->active == self->caches[WG_PANE_ERROR] && self->row != NULL
                     && self->row->n_faulty > 0;

  gtk_widget_set_visible (self->fault_button, nonfinite || differs);
  gtk_widget_set_visible (self->compare_button,
                          !nonfinite && self->row != NULL && wg_comparison_accepts (self->row));
  gtk_button_set_label (GTK_BUTTON (self->fault_button), !nonfinite       ? _ ("Find Worst")
                                                         : stats->nan > 0 ? _ ("Find NaN")
                                                                          : _ ("Find Infinity"));
  gtk_widget_set_tooltip_text (self->fault_button, nonfinite
                                                       ? _ ("Go to the Next NaN or Infinity (F3)")
                                                       : _ ("Go to the Worst Mismatch (W)"));
  gtk_actionable_set_action_target (GTK_ACTIONABLE (self->fault_button), "s",
                                    nonfinite ? "next" : "worst");
}

static void
show_health (WgViewer *self)
{
  const WgGridCacheData *data = wg_grid_cache_get_data (self->view_state->active);
  const WgStats *stats = self->row != NULL && self->row->stats != NULL ? self->row->stats
                         : data->has_stats                             ? &data->stats
                                                                       : NULL;
  const GError *error = NULL;

  /* A change of the file or of the variable is followed by new contents, not by a complaint. */
  for (int pane = 0; pane < WG_N_PANES; pane++)
    if (wg_grid_cache_get_data (self->caches[pane])->error != NULL
        && wg_grid_cache_get_data (self->caches[pane])->error->code != WG_ERROR_CHANGED)
      error = wg_grid_cache_get_data (self->caches[pane])->error;
  gtk_label_set_label (self->problem_label, error != NULL ? error->message : "");
  gtk_widget_set_visible (GTK_WIDGET (self->problem_label), error != NULL);

  show_next_step (self, stats);
}

static void
on_view_state_changed (WgViewer *self, guint what)
{
  const char *const titles[] = { _ ("Statistics of A"), _ ("Statistics of B"),
                                 _ ("Statistics of the Error") };
  gboolean is_pair = tensor_of (self->caches[WG_PANE_ERROR]) != NULL;

  for (int pane = 0; (what & WG_VIEW_STATE_ACTIVE) && pane < WG_N_PANES; pane++)
    if (self->view_state->active == self->caches[pane])
      {
        wg_details_set_cache (self->details, self->caches[pane],
                              is_pair ? titles[pane] : _ ("Statistics"));
        show_health (self);
      }
}

/* "auto" shows any mismatches, since they may be far smaller than errors that pass. */
static WgErrorView
choose_error_view (WgViewer *self)
{
  const char *choice = wg_viewer_get_choice (self, "error-view");
  int view;

  if (wg_codec_find_name (&wg_error_view_codec, choice, &view))
    return view;
  return self->row->diff->status == WG_DIFF_MISMATCH ? WG_ERROR_VIEW_MISMATCHES
                                                     : WG_ERROR_VIEW_ABSOLUTE;
}

static void
show_error (WgViewer *self)
{
  const WgRow *row = self->row;
  WgTensorRef *shown = tensor_of (self->caches[WG_PANE_ERROR]);
  const char *const labels[WG_N_ERROR_VIEWS] = {
    [WG_ERROR_VIEW_SIGNED] = "A − B",
    [WG_ERROR_VIEW_ABSOLUTE] = "|A − B|",
    [WG_ERROR_VIEW_RELATIVE] = "|A − B| / |B|",
    [WG_ERROR_VIEW_MISMATCHES] = _ ("Mismatches, |A − B|"),
  };
  WgTensorId id = {
    .kind = WG_TENSOR_ID_ERROR,
    .error_view = choose_error_view (self),
    .tolerance = row->diff->tolerance,
    .of = &row->tensor->id,
    .against = &row->reference->id,
  };
  WgTensorInfo info = {
    .id = id,
    .dtype = "float64",
    .shape = { .items = row->tensor->shape, .count = row->tensor->ndim },
  };
  g_autoptr (WgTensorRef) errors = wg_tensor_ref_new (row->tensor->host, &info);

  if (shown == NULL || !wg_tensor_id_equal (&shown->id, &id))
    wg_grid_cache_set_tensor (self->caches[WG_PANE_ERROR], errors);
  wg_canvas_set_cache (self->canvas_error, self->caches[WG_PANE_ERROR], labels[id.error_view]);
  wg_diff_panel_show (self->diff_panel, row->diff);
}

static void
show_panes (WgViewer *self, gboolean has_b, gboolean has_error)
{
  const char *panes = has_error ? wg_viewer_get_choice (self, "panes") : "all";
  gboolean all = g_str_equal (panes, "all");
  gboolean shown[] = { all || g_str_equal (panes, "a"), has_b && (all || g_str_equal (panes, "b")),
                       has_error && (all || g_str_equal (panes, "error")) };
  g_autoptr (GVariant) details = g_action_group_get_action_state (
      G_ACTION_GROUP (self->actions), has_b ? "pair-details" : "details");
  WgPane active = shown[WG_PANE_ERROR] ? WG_PANE_ERROR : shown[WG_PANE_A] ? WG_PANE_A : WG_PANE_B;

  for (int pane = 0; pane < WG_N_PANES; pane++)
    gtk_widget_set_visible (GTK_WIDGET (wg_viewer_get_canvas (self, pane)), shown[pane]);
  gtk_widget_set_visible (self->top_row, shown[WG_PANE_A] || shown[WG_PANE_B]);
  gtk_widget_set_visible (self->bottom_row, shown[WG_PANE_ERROR]);
  gtk_widget_set_visible (GTK_WIDGET (self->diff_panel), all);
  gtk_widget_set_visible (self->panes_button, has_error);
  gtk_widget_set_visible (self->details_box, g_variant_get_boolean (details));
  gtk_actionable_set_action_name (GTK_ACTIONABLE (self->details_button),
                                  has_b ? "viewer.pair-details" : "viewer.details");
  self->view_state->active = self->caches[active];
  self->view_state->hover = (WgArea){ 0 };
  wg_readout_set_caches (self->readout, self->view_state, self->caches, has_error ? WG_N_PANES : 1);
  wg_view_state_changed (self->view_state, WG_VIEW_STATE_ACTIVE);
}

static char *
label_side (const WgRow *row, int side)
{
  if (row->diff == NULL)
    return NULL;
  return g_strdup_printf ("%s: %s", side == 0 ? "A" : "B",
                          wg_comparison_get_label (WG_COMPARISON (row->collection), side));
}

void
wg_viewer_arrange (WgViewer *self)
{
  const WgRow *row = self->row;
  gboolean has_b;
  gboolean linked;
  gboolean has_error;
  g_autofree char *label_a = NULL, *label_b = NULL;

  if (row == NULL || row->collection == NULL || (row->tensor == NULL && row->reference == NULL))
    return;
  has_b = row->tensor != NULL && row->reference != NULL;
  linked = has_b && wg_tensor_ref_has_shape_of (row->tensor, row->reference);
  has_error = linked && row->diff->status != WG_DIFF_UNSUPPORTED;
  label_a = label_side (row, row->tensor == NULL);
  label_b = label_side (row, 1);

  if (has_b && !linked && row->reference != tensor_of (self->unlinked))
    wg_view_state_reset (wg_grid_cache_get_view_state (self->unlinked), row->reference->shape,
                         row->reference->ndim);
  wg_grid_cache_set_tensor (self->caches[WG_PANE_A],
                            row->tensor != NULL ? row->tensor : row->reference);
  wg_grid_cache_set_tensor (self->caches[WG_PANE_B], linked ? row->reference : NULL);
  wg_grid_cache_set_tensor (self->unlinked, linked || !has_b ? NULL : row->reference);
  wg_canvas_set_cache (self->canvas_a, self->caches[WG_PANE_A], label_a);
  wg_canvas_set_cache (self->canvas_b, linked ? self->caches[WG_PANE_B] : self->unlinked, label_b);
  if (has_error)
    show_error (self);
  else
    wg_grid_cache_set_tensor (self->caches[WG_PANE_ERROR], NULL);
  show_panes (self, has_b, has_error);
}

static void
show_heading (WgViewer *self, const WgRow *row)
{
  g_autofree char *title = wg_text_printable (row->name), *kind = wg_row_describe (row);

  gtk_label_set_label (self->title_label, title);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->title_label), title);
  gtk_label_set_label (self->subtitle_label, kind);
  gtk_label_set_label (self->sentence_label,
                       row->diff != NULL && row->diff->summary != NULL ? row->diff->summary : "");
  gtk_widget_set_visible (GTK_WIDGET (self->sentence_label), row->diff != NULL);
  wg_widget_set_css_class (self->sentence_label, "failed", row->n_faulty > 0);
}

static void
enable_actions (WgViewer *self, gboolean enabled)
{
  g_auto (GStrv) names = g_action_group_list_actions (G_ACTION_GROUP (self->actions));

  for (char **name = names; *name != NULL; name++)
    g_simple_action_set_enabled (
        G_SIMPLE_ACTION (g_action_map_lookup_action (G_ACTION_MAP (self->actions), *name)),
        enabled);
}

static void
drop_tensors (WgViewer *self)
{
  wg_request_slot_clear (&self->find_request);
  for (int pane = 0; pane < WG_N_PANES; pane++)
    wg_grid_cache_set_tensor (self->caches[pane], NULL);
  wg_grid_cache_set_tensor (self->unlinked, NULL);
}

void
wg_viewer_show (WgViewer *self, WgRow *row)
{
  WgTensorRef *tensor = row == NULL ? NULL : row->tensor != NULL ? row->tensor : row->reference;
  WgTensorRef *shown = tensor_of (self->caches[WG_PANE_A]);
  gboolean is_another = g_set_object (&self->row, row);

  enable_actions (self, row != NULL);
  if (row == NULL)
    {
      drop_tensors (self);
      return;
    }
  show_heading (self, row);
  if (!is_another && tensor == shown)
    {
      for (int pane = 0; pane < WG_N_PANES; pane++)
        wg_grid_cache_retry (self->caches[pane]);
      show_health (self);
      return;
    }

  is_another |= !wg_tensor_ref_has_shape_of (tensor, shown);
  drop_tensors (self);
  if (is_another)
    wg_view_state_reset (self->view_state, tensor->shape, tensor->ndim);
  wg_viewer_arrange (self);
}

void
wg_viewer_set_narrow (WgViewer *self, gboolean is_narrow)
{
  g_action_group_change_action_state (G_ACTION_GROUP (self->actions), "details",
                                      g_variant_new_boolean (!is_narrow));
}

void
wg_viewer_set_up (WgViewer *self, WgWorkspace *workspace, GtkWidget *page)
{
  self->workspace = g_object_ref (workspace);
  gtk_widget_insert_action_group (page, "viewer", G_ACTION_GROUP (self->actions));
}

static void
wg_viewer_dispose (GObject *object)
{
  WgViewer *self = WG_VIEWER (object);

  if (self->view_state != NULL)
    {
      g_signal_handlers_disconnect_by_data (self->view_state, self);
      for (int pane = 0; pane < WG_N_PANES; pane++)
        g_signal_handlers_disconnect_by_data (self->caches[pane], self);
      enable_actions (self, FALSE);
      drop_tensors (self);
      self->view_state->active = self->view_state->hovered = NULL;
    }
  wg_request_slot_clear (&self->copy_request);
  for (int pane = 0; pane < WG_N_PANES; pane++)
    g_clear_object (&self->caches[pane]);
  g_clear_object (&self->unlinked);
  g_clear_object (&self->view_state);
  g_clear_object (&self->row);
  g_clear_object (&self->actions);
  g_clear_object (&self->workspace);
  G_OBJECT_CLASS (wg_viewer_parent_class)->dispose (object);
}

static void
wg_viewer_class_init (WgViewerClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  const GType parts[] = { WG_TYPE_AXES_BAR, WG_TYPE_CANVAS, WG_TYPE_DETAILS, WG_TYPE_DIFF_PANEL,
                          WG_TYPE_READOUT };

  for (size_t i = 0; i < G_N_ELEMENTS (parts); i++)
    g_type_ensure (parts[i]);
  G_OBJECT_CLASS (klass)->dispose = wg_viewer_dispose;
  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/org/warpglass/Warpglass/ui/wg-viewer.ui");
  gtk_widget_class_bind_template_child (widget_class, WgViewer, title_label);
  gtk_widget_class_bind_template_child (widget_class, WgViewer, subtitle_label);
  gtk_widget_class_bind_template_child (widget_class, WgViewer, sentence_label);
  gtk_widget_class_bind_template_child (widget_class, WgViewer, problem_label);
  gtk_widget_class_bind_template_child (widget_class, WgViewer, fault_button);
  gtk_widget_class_bind_template_child (widget_class, WgViewer, compare_button);
  gtk_widget_class_bind_template_child (widget_class, WgViewer, panes_button);
  gtk_widget_class_bind_template_child (widget_class, WgViewer, details_button);
  gtk_widget_class_bind_template_child (widget_class, WgViewer, details_box);
  gtk_widget_class_bind_template_child (widget_class, WgViewer, top_row);
  gtk_widget_class_bind_template_child (widget_class, WgViewer, bottom_row);
  gtk_widget_class_bind_template_child (widget_class, WgViewer, canvas_a);
  gtk_widget_class_bind_template_child (widget_class, WgViewer, canvas_b);
  gtk_widget_class_bind_template_child (widget_class, WgViewer, canvas_error);
  gtk_widget_class_bind_template_child (widget_class, WgViewer, axes_bar);
  gtk_widget_class_bind_template_child (widget_class, WgViewer, readout);
  gtk_widget_class_bind_template_child (widget_class, WgViewer, details);
  gtk_widget_class_bind_template_child (widget_class, WgViewer, diff_panel);
}

static void
wg_viewer_init (WgViewer *self)
{
  g_autoptr (WgViewState) own_view_state = wg_view_state_new ();

  gtk_widget_init_template (GTK_WIDGET (self));
  self->view_state = wg_view_state_new ();
  for (int pane = 0; pane < WG_N_PANES; pane++)
    {
      self->caches[pane] = wg_grid_cache_new (self->view_state);
      wg_canvas_set_cache (wg_viewer_get_canvas (self, pane), self->caches[pane], NULL);
      g_signal_connect_swapped (self->caches[pane], "changed", G_CALLBACK (show_health), self);
    }
  self->unlinked = wg_grid_cache_new (own_view_state);
  self->view_state->active = self->caches[WG_PANE_A];
  wg_grid_cache_share_scale (self->caches[WG_PANE_A], self->caches[WG_PANE_B]);
  wg_grid_cache_ignore_limits (self->caches[WG_PANE_ERROR]);
  wg_axes_bar_set_view_state (self->axes_bar, self->view_state);
  g_signal_connect_swapped (self->view_state, "changed", G_CALLBACK (on_view_state_changed), self);

  self->actions = g_simple_action_group_new ();
  wg_viewer_add_actions (self);
  wg_viewer_add_export_actions (self);
  enable_actions (self, FALSE);
}
