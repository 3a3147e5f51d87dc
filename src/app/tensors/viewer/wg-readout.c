/* The lines under a heatmap. */
#include "app/tensors/viewer/wg-readout.h"

#include "base/wg-checked.h"
#include "base/wg-format.h"

#define MOST_CACHES 3

struct _WgReadout
{
  GtkBox parent_instance;

  GtkLabel *value_label;
  GtkLabel *note_label;
  GtkLabel *bits_label;
  GtkLabel *tile_label;
  WgViewState *view_state;
  WgGridCache *caches[MOST_CACHES];
  int n_caches;
  int64_t n_covered; /* the elements behind the pixel that was asked about */
  GCancellable *request;
};

G_DEFINE_FINAL_TYPE (WgReadout, wg_readout, GTK_TYPE_BOX)

static void
show_hint (WgReadout *self)
{
  gtk_label_set_label (self->value_label, "");
  gtk_label_set_label (self->note_label, "");
  gtk_label_set_label (self->tile_label, "");
  gtk_label_set_label (self->bits_label, _ ("Scroll to zoom, drag to pan, Shift+drag to select"));
  gtk_widget_remove_css_class (GTK_WIDGET (self->bits_label), "monospace");
}

/* As CUDA counts them: x along the columns, y along the rows. */
static void
show_tile (WgReadout *self, const int64_t *index)
{
  const WgViewState *view_state = self->view_state;
  long long x =
      view_state->view.column_axis != WG_NO_AXIS ? index[view_state->view.column_axis] : 0;
  long long y = view_state->view.row_axis != WG_NO_AXIS ? index[view_state->view.row_axis] : 0;
  g_autofree char *text = NULL;

  if (view_state->tile_rows > 0)
    text = g_strdup_printf (_ ("block (x %lld, y %lld), thread (x %lld, y %lld)"),
                            x / view_state->tile_columns, y / view_state->tile_rows,
                            x % view_state->tile_columns, y % view_state->tile_rows);
  gtk_label_set_label (self->tile_label, text != NULL ? text : "");
}

static void
show_note (WgReadout *self)
{
  g_autofree char *count = wg_format_count (self->n_covered);
  g_autofree char *text = g_strdup_printf (_ ("one of %s in this pixel"), count);

  gtk_label_set_label (self->note_label, self->n_covered > 1 ? text : "");
}

static void
show_values (WgReadout *self, const WgViewProbeReply *reply)
{
  g_autofree char *place = wg_format_integers (reply->index.items, self->view_state->ndim),
                  *line = NULL, *bits_line = NULL;
  const char *texts[MOST_CACHES];
  const char *bits[MOST_CACHES];

  for (size_t i = 0; i < MOST_CACHES; i++)
    {
      texts[i] = i < reply->values.count ? reply->values.items[i].text : "";
      bits[i] = i < reply->values.count ? reply->values.items[i].bits : "";
    }
  if (self->n_caches == 1)
    line = g_strdup_printf ("%s = %s", place, texts[0]);
  else
    {
      line = g_strdup_printf ("%s  A %s  B %s  A−B %s", place, texts[0], texts[1], texts[2]);
      bits_line = g_strdup_printf ("A %s  B %s", bits[0], bits[1]);
    }
  gtk_label_set_label (self->value_label, line);
  gtk_label_set_label (self->bits_label, bits_line != NULL ? bits_line : bits[0]);
  gtk_widget_add_css_class (GTK_WIDGET (self->bits_label), "monospace");
}

static void
on_probed (WgViewProbeReply *reply, const GError *error, void *user_data)
{
  WgReadout *self = user_data;

  if (reply == NULL || (int) reply->index.count != self->view_state->ndim)
    {
      show_hint (self);
      return;
    }
  show_values (self, reply);
  show_note (self);
  show_tile (self, reply->index.items);
}

/* Whichever error is drawn, the difference is what is read: a zero would pass for equality. */
static WgTensorId
get_id_to_read (const WgTensorRef *tensor)
{
  WgTensorId id = tensor->id;

  if (id.kind == WG_TENSOR_ID_ERROR)
    id.error_view = WG_ERROR_VIEW_SIGNED;
  return id;
}

static void
update (WgReadout *self)
{
  const WgViewState *view_state = self->view_state;
  const WgArea *area = view_state->hover.width > 0 ? &view_state->hover : &view_state->cursor;
  WgGridCache *cache = view_state->hover.width > 0 ? view_state->hovered : view_state->active;
  WgTensorRef *tensor =
      cache != NULL && area->width > 0 ? wg_grid_cache_get_data (cache)->tensor : NULL;
  WgTensorId ids[MOST_CACHES];
  size_t n_ids = 0;
  WgView part;

  if (tensor == NULL)
    {
      wg_request_slot_clear (&self->request);
      show_hint (self);
      return;
    }
  for (int i = 0; i < self->n_caches; i++)
    if (wg_grid_cache_get_data (self->caches[i])->tensor != NULL)
      ids[n_ids++] = get_id_to_read (wg_grid_cache_get_data (self->caches[i])->tensor);
  self->n_covered = 0;
  if (wg_view_state_get_part (view_state, area, &part))
    wg_checked_count (part.count, part.ndim, &self->n_covered);

  WgViewProbeRequest request = {
    .target = wg_tensor_ref_get_target (tensor, &view_state->view),
    .area = *area,
    .reduction = wg_grid_cache_get_reduction (cache),
    .read = { .items = ids, .count = n_ids },
  };

  wg_connection_request (wg_tensor_ref_get_connection (tensor), wg_view_probe_request, &request,
                         wg_request_slot_renew (&self->request), NULL, on_probed, self);
}

static void
on_view_state_changed (WgReadout *self, guint what)
{
  if (what & (WG_VIEW_STATE_HOVER | WG_VIEW_STATE_CURSOR | WG_VIEW_STATE_LOOK))
    update (self);
}

void
wg_readout_set_caches (WgReadout *self, WgViewState *view_state, WgGridCache *const *caches,
                       int count)
{
  if (self->view_state != NULL)
    g_signal_handlers_disconnect_by_data (self->view_state, self);
  g_set_object (&self->view_state, view_state);
  for (int i = 0; i < MOST_CACHES; i++)
    g_set_object (&self->caches[i], (i < count ? caches[i] : NULL));
  self->n_caches = count;
  wg_request_slot_clear (&self->request);
  if (view_state == NULL)
    return;
  g_signal_connect_swapped (view_state, "changed", G_CALLBACK (on_view_state_changed), self);
  update (self);
}

static void
wg_readout_dispose (GObject *object)
{
  wg_readout_set_caches (WG_READOUT (object), NULL, NULL, 0);
  G_OBJECT_CLASS (wg_readout_parent_class)->dispose (object);
}

static void
wg_readout_class_init (WgReadoutClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = wg_readout_dispose;
  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/org/warpglass/Warpglass/ui/wg-readout.ui");
  gtk_widget_class_bind_template_child (widget_class, WgReadout, value_label);
  gtk_widget_class_bind_template_child (widget_class, WgReadout, note_label);
  gtk_widget_class_bind_template_child (widget_class, WgReadout, bits_label);
  gtk_widget_class_bind_template_child (widget_class, WgReadout, tile_label);
}

static void
wg_readout_init (WgReadout *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
