/* The panel beside a heatmap. */
#include "app/tensors/viewer/wg-details.h"

#include <math.h>

#include "app/tensors/browser/wg-figures.h"
#include "app/tensors/viewer/wg-histogram-view.h"

struct _WgDetails
{
  AdwBin parent_instance;

  GtkLabel *title_label;
  GtkLabel *selection_label;
  GtkGrid *figures;
  GtkGrid *selection_figures;
  GtkWidget *selection_box;
  GtkWidget *colors_box;
  WgHistogramView *histogram;
  GtkEditable *low_entry;
  GtkEditable *high_entry;

  WgLayer *layer;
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
show_layer (WgDetails *self)
{
  const WgLayerData *data = wg_layer_get_data (self->layer);
  WgScale scale = wg_layer_get_scale (self->layer);

  wg_figures_show (wg_stats_figures, data->has_stats ? &data->stats : NULL, self->figures);
  wg_histogram_view_show (self->histogram, self->layer);
  enable_limits (self, wg_layer_takes_limits (self->layer));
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
    wg_figures_show (wg_stats_figures, &reply->stats, self->selection_figures);
}

static void
show_selection (WgDetails *self)
{
  const WgScene *scene = wg_layer_get_scene (self->layer);
  WgSubject *subject = wg_layer_get_data (self->layer)->subject;
  g_autofree char *slice = NULL, *text = NULL;
  WgView part;
  gboolean selected = subject != NULL && wg_scene_get_part (scene, &scene->selection, &part);

  gtk_widget_set_visible (self->selection_box, selected);
  wg_request_slot_clear (&self->request);
  if (!selected)
    return;
  slice = wg_view_to_text (&part, scene->shape);
  text = g_strdup_printf ("[%s]", slice);
  gtk_label_set_label (self->selection_label, text);
  wg_figures_show (wg_stats_figures, NULL, self->selection_figures);

  WgViewSummaryRequest request = { .target = wg_subject_get_target (subject, &part) };

  wg_connection_request (wg_subject_get_connection (subject), wg_view_summary_request, &request,
                         wg_request_slot_renew (&self->request), NULL, on_selection_summed, self);
}

static void
on_scene_changed (WgDetails *self, guint what)
{
  if (what & WG_SCENE_LOOK)
    show_layer (self);
  if (what & WG_SCENE_SELECTION)
    show_selection (self);
}

static void
on_limit_entered (WgDetails *self, GtkWidget *entry)
{
  WgScene *scene = wg_layer_get_scene (self->layer);
  double low = wg_entry_get_number (self->low_entry);
  double high = wg_entry_get_number (self->high_entry);

  wg_widget_set_css_class (entry, "error", !(low < high));
  if (!(low < high))
    return;
  scene->choice.range = WG_RANGE_MANUAL;
  scene->choice.low = low;
  scene->choice.high = high;
  wg_scene_changed (scene, WG_SCENE_LOOK);
}

void
wg_details_set_layer (WgDetails *self, WgLayer *layer, const char *title)
{
  if (self->layer != NULL)
    {
      g_signal_handlers_disconnect_by_data (wg_layer_get_scene (self->layer), self);
      g_signal_handlers_disconnect_by_data (self->layer, self);
    }
  wg_request_slot_clear (&self->request);
  g_set_object (&self->layer, layer);
  if (layer == NULL)
    return;

  gtk_label_set_label (self->title_label, title);
  g_signal_connect_swapped (layer, "changed", G_CALLBACK (show_layer), self);
  g_signal_connect_swapped (layer, "rescaled", G_CALLBACK (show_layer), self);
  g_signal_connect_swapped (wg_layer_get_scene (layer), "changed", G_CALLBACK (on_scene_changed),
                            self);
  show_layer (self);
  show_selection (self);
}

static void
wg_details_dispose (GObject *object)
{
  wg_details_set_layer (WG_DETAILS (object), NULL, NULL);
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
  gtk_widget_class_bind_template_child (widget_class, WgDetails, figures);
  gtk_widget_class_bind_template_child (widget_class, WgDetails, selection_figures);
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
