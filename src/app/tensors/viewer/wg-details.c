/* The panel beside a heatmap. */
#include "app/tensors/viewer/wg-details.h"

#include <math.h>

#include "app/tensors/browser/wg-metrics.h"
#include "app/tensors/viewer/wg-histogram-view.h"

struct _WgDetails
{
  AdwBin parent_instance;

  GtkLabel *title_label;
  GtkLabel *selection_label;
  GtkGrid *metrics;
  GtkGrid *selection_metrics;
  GtkWidget *selection_box;
  GtkWidget *colors_box;
  WgHistogramView *histogram;
  GtkEditable *low_entry;
  GtkEditable *high_entry;

  WgGridCache *cache;
  double low;
  double high; /* as the entries were last set */
  GCancellable *request;
};

G_DEFINE_FINAL_TYPE (WgDetails, wg_details, ADW_TYPE_BIN)

static void
show_limit (GtkEditable *entry, const WgScale *scale, double value)
{
  g_autofree char *text = wg_scale_format (scale, value);

  gtk_editable_set_text (entry, text);
  gtk_widget_remove_css_class (GTK_WIDGET (entry), "error");
}

/* GTK never tells an entry that it has lost the focus by being disabled. */
static void
enable_limits (WgDetails *self, gboolean enabled)
{
  GtkRoot *root = gtk_widget_get_root (GTK_WIDGET (self));
  GtkWidget *focus = root != NULL ? gtk_root_get_focus (root) : NULL;

  if (!enabled && focus != NULL && gtk_widget_is_ancestor (focus, self->colors_box))
    gtk_widget_activate_action (GTK_WIDGET (self), "viewer.focus", NULL);
  gtk_widget_set_sensitive (self->colors_box, enabled);
}

static void
show_cache (WgDetails *self)
{
  const WgGridCacheData *data = wg_grid_cache_get_data (self->cache);
  WgScale scale = wg_grid_cache_get_scale (self->cache);

  wg_metrics_show (wg_stats_metrics, data->has_stats ? &data->stats : NULL, self->metrics);
  wg_histogram_view_show (self->histogram, self->cache);
  enable_limits (self, wg_grid_cache_takes_limits (self->cache));
  if (data->overview == NULL || (scale.low == self->low && scale.high == self->high))
    return;
  show_limit (self->low_entry, &scale, self->low = scale.low);
  show_limit (self->high_entry, &scale, self->high = scale.high);
}

static void
on_selection_summed (WgViewSummaryReply *reply, const GError *error, void *user_data)
{
  WgDetails *self = user_data;

  if (reply != NULL)
    wg_metrics_show (wg_stats_metrics, &reply->stats, self->selection_metrics);
}

static void
show_selection (WgDetails *self)
{
  const WgViewState *view_state = wg_grid_cache_get_view_state (self->cache);
  WgTensorRef *tensor = wg_grid_cache_get_data (self->cache)->tensor;
  g_autofree char *slice = NULL, *text = NULL;
  WgView part;
  gboolean selected =
      tensor != NULL && wg_view_state_get_part (view_state, &view_state->selection, &part);

  gtk_widget_set_visible (self->selection_box, selected);
  wg_request_slot_clear (&self->request);
  if (!selected)
    return;
  slice = wg_view_to_text (&part, view_state->shape);
  text = g_strdup_printf ("[%s]", slice);
  gtk_label_set_label (self->selection_label, text);
  wg_metrics_show (wg_stats_metrics, NULL, self->selection_metrics);

  WgViewSummaryRequest request = { .target = wg_tensor_ref_get_target (tensor, &part) };

  wg_connection_request (wg_tensor_ref_get_connection (tensor), wg_view_summary_request, &request,
                         wg_request_slot_renew (&self->request), NULL, on_selection_summed, self);
}

static void
on_view_state_changed (WgDetails *self, guint what)
{
  if (what & WG_VIEW_STATE_LOOK)
    show_cache (self);
  if (what & WG_VIEW_STATE_SELECTION)
    show_selection (self);
}

static void
on_limit_entered (WgDetails *self, GtkWidget *entry)
{
  WgViewState *view_state = wg_grid_cache_get_view_state (self->cache);
  double low = wg_entry_get_number (self->low_entry);
  double high = wg_entry_get_number (self->high_entry);

  wg_widget_set_css_class (entry, "error", !(low < high));
  if (!(low < high))
    return;
  view_state->choice.range = WG_RANGE_MANUAL;
  view_state->choice.low = low;
  view_state->choice.high = high;
  wg_view_state_changed (view_state, WG_VIEW_STATE_LOOK);
}

void
wg_details_set_cache (WgDetails *self, WgGridCache *cache, const char *title)
{
  if (self->cache != NULL)
    {
      g_signal_handlers_disconnect_by_data (wg_grid_cache_get_view_state (self->cache), self);
      g_signal_handlers_disconnect_by_data (self->cache, self);
    }
  wg_request_slot_clear (&self->request);
  g_set_object (&self->cache, cache);
  if (cache == NULL)
    return;

  gtk_label_set_label (self->title_label, title);
  g_signal_connect_swapped (cache, "changed", G_CALLBACK (show_cache), self);
  g_signal_connect_swapped (cache, "rescaled", G_CALLBACK (show_cache), self);
  g_signal_connect_swapped (wg_grid_cache_get_view_state (cache), "changed",
                            G_CALLBACK (on_view_state_changed), self);
  show_cache (self);
  show_selection (self);
}

static void
wg_details_dispose (GObject *object)
{
  wg_details_set_cache (WG_DETAILS (object), NULL, NULL);
  G_OBJECT_CLASS (wg_details_parent_class)->dispose (object);
}

static void
wg_details_class_init (WgDetailsClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = wg_details_dispose;
  g_type_ensure (WG_TYPE_HISTOGRAM_VIEW);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/org/warpglass/Warpglass/ui/wg-details.ui");
  gtk_widget_class_bind_template_child (widget_class, WgDetails, title_label);
  gtk_widget_class_bind_template_child (widget_class, WgDetails, selection_label);
  gtk_widget_class_bind_template_child (widget_class, WgDetails, metrics);
  gtk_widget_class_bind_template_child (widget_class, WgDetails, selection_metrics);
  gtk_widget_class_bind_template_child (widget_class, WgDetails, selection_box);
  gtk_widget_class_bind_template_child (widget_class, WgDetails, colors_box);
  gtk_widget_class_bind_template_child (widget_class, WgDetails, histogram);
  gtk_widget_class_bind_template_child (widget_class, WgDetails, low_entry);
  gtk_widget_class_bind_template_child (widget_class, WgDetails, high_entry);
  gtk_widget_class_bind_template_callback (widget_class, on_limit_entered);
}

static void
wg_details_init (WgDetails *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
