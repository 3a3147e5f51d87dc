/* Shows a grid cache as a heatmap. The picture is painted on another thread; here it is only put on
 * the screen, under the marks that follow the pointer. */
#include "app/tensors/viewer/wg-canvas.h"

#include <math.h>

#include "app/tensors/viewer/wg-painter.h"
#include "app/wg-workspace.h"
#include "base/wg-format.h"

#define SMALLEST_MARK 9.0
#define PROGRESS_WIDTH 180.0

struct _WgCanvas
{
  GtkWidget parent_instance;

  WgGridCache *cache;
  char *label;

  GskRenderNode *picture;
  WgProjection shown; /* of the picture */

  /* Of the latest picture to be ordered. */
  WgProjection ordered;
  int ordered_width;
  int ordered_height;
  const WgTheme *theme;
  gboolean painting;
  gboolean outdated;
};

G_DEFINE_FINAL_TYPE (WgCanvas, wg_canvas, GTK_TYPE_WIDGET)

static void refresh (WgCanvas *self);

WgHeatmap
wg_canvas_get_heatmap (WgCanvas *self)
{
  const WgViewState *view_state = wg_grid_cache_get_view_state (self->cache);
  const WgGridCacheData *data = wg_grid_cache_get_data (self->cache);

  return (WgHeatmap){
    .view = view_state->view,
    .viewport = view_state->viewport,
    .grid = data->detail != NULL ? data->detail : data->overview,
    .backdrop = data->detail != NULL ? data->overview : NULL,
    .reduction = wg_grid_cache_get_reduction (self->cache),
    .scale = wg_grid_cache_get_scale (self->cache),
    .theme = wg_workspace_get_theme (),
    .label = self->label,
    .tile_rows = view_state->tile_rows,
    .tile_columns = view_state->tile_columns,
    .pixel_scale = gtk_widget_get_scale_factor (GTK_WIDGET (self)),
  };
}

WgProjection
wg_canvas_get_projection (WgCanvas *self)
{
  WgHeatmap heatmap = wg_canvas_get_heatmap (self);

  return wg_heatmap_project (&heatmap, gtk_widget_get_width (GTK_WIDGET (self)),
                             gtk_widget_get_height (GTK_WIDGET (self)));
}

static void
on_painted (GObject *object, GAsyncResult *result, void *user_data)
{
  WgCanvas *self = WG_CANVAS (object);

  g_clear_pointer (&self->picture, gsk_render_node_unref);
  self->picture = wg_painter_paint_finish (result);
  self->shown = self->ordered;
  self->painting = FALSE;
  gtk_widget_queue_draw (GTK_WIDGET (self));
  if (self->outdated)
    refresh (self);
}

static void
order_picture (WgCanvas *self)
{
  GtkWidget *widget = GTK_WIDGET (self);
  int width = gtk_widget_get_width (widget);
  int height = gtk_widget_get_height (widget);
  WgProjection projection;
  WgHeatmap heatmap;

  self->outdated = TRUE;
  if (self->cache == NULL || !gtk_widget_get_mapped (widget) || width < 1 || height < 1)
    return;
  projection = wg_canvas_get_projection (self);
  wg_grid_cache_want (self->cache, &projection, gtk_widget_get_scale_factor (widget));
  if (self->painting || !wg_grid_cache_has_picture (self->cache))
    return;

  heatmap = wg_canvas_get_heatmap (self);
  self->ordered = projection;
  self->ordered_width = width;
  self->ordered_height = height;
  self->theme = heatmap.theme;
  self->painting = TRUE;
  self->outdated = FALSE;
  wg_painter_paint_async (&heatmap, width, height, widget, on_painted);
}

/* A new tensor may come with a new layout, so its first grid waits for the canvas's size. */
static void
refresh (WgCanvas *self)
{
  self->outdated = TRUE;
  if (self->cache != NULL && wg_grid_cache_has_picture (self->cache))
    order_picture (self);
  else
    gtk_widget_queue_allocate (GTK_WIDGET (self));
}

static GdkRGBA
to_rgba (WgColor color, float alpha)
{
  return (GdkRGBA){ .red = (float) color.red,
                    .green = (float) color.green,
                    .blue = (float) color.blue,
                    .alpha = alpha };
}

/* From colour nodes alone, which every renderer draws at once. */
static void
append_outline (GtkSnapshot *snapshot, graphene_rect_t box, float outset, GdkRGBA color)
{
  float x = box.origin.x - outset;
  float y = box.origin.y - outset;
  float width = box.size.width + 2 * outset;
  float height = box.size.height + 2 * outset;

  gtk_snapshot_append_color (snapshot, &color, &GRAPHENE_RECT_INIT (x, y, width, 1));
  gtk_snapshot_append_color (snapshot, &color, &GRAPHENE_RECT_INIT (x, y + height - 1, width, 1));
  gtk_snapshot_append_color (snapshot, &color, &GRAPHENE_RECT_INIT (x, y, 1, height));
  gtk_snapshot_append_color (snapshot, &color, &GRAPHENE_RECT_INIT (x + width - 1, y, 1, height));
}

/* Outlines @area from outside, so that the mark covers nothing of what it marks. */
static void
append_mark (WgCanvas *self, GtkSnapshot *snapshot, const WgArea *area, GdkRGBA color,
             int thickness)
{
  const WgProjection *shown = &self->shown;
  const WgRect *plot = &shown->plot;
  double left = wg_projection_page_x (shown, area->x);
  double right = wg_projection_page_x (shown, area->x + area->width);
  double top = wg_projection_page_y (shown, area->y);
  double bottom = wg_projection_page_y (shown, area->y + area->height);
  double grow_x = fmax (SMALLEST_MARK - (right - left), 0) / 2;
  double grow_y = fmax (SMALLEST_MARK - (bottom - top), 0) / 2;
  graphene_rect_t box;

  if (area->width == 0 || right <= plot->x || left >= plot->x + plot->width || bottom <= plot->y
      || top >= plot->y + plot->height)
    return;
  left = round (fmax (left, plot->x) - grow_x);
  top = round (fmax (top, plot->y) - grow_y);
  box = GRAPHENE_RECT_INIT (left, top, round (fmin (right, plot->x + plot->width) + grow_x) - left,
                            round (fmin (bottom, plot->y + plot->height) + grow_y) - top);
  for (int i = 1; i <= thickness; i++)
    append_outline (snapshot, box, i, color);
  append_outline (snapshot, box, thickness + 1,
                  (GdkRGBA){ .red = 1, .green = 1, .blue = 1, .alpha = 0.9f });
}

static void
append_progress (GtkSnapshot *snapshot, const WgTheme *theme, double width, double height,
                 double fraction)
{
  GdkRGBA track = to_rgba (theme->axis, 0.4f);
  GdkRGBA bar = to_rgba (theme->accent, 1);
  double x = round ((width - PROGRESS_WIDTH) / 2);
  double y = round (height / 2);

  gtk_snapshot_append_color (snapshot, &track, &GRAPHENE_RECT_INIT (x, y, PROGRESS_WIDTH, 4));
  gtk_snapshot_append_color (snapshot, &bar,
                             &GRAPHENE_RECT_INIT (x, y, PROGRESS_WIDTH * fmin (fraction, 1), 4));
}

static void
wg_canvas_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  WgCanvas *self = WG_CANVAS (widget);
  const WgTheme *theme = wg_workspace_get_theme ();
  GdkRGBA background = to_rgba (theme->background, 1);
  GdkRGBA ink = { .red = 0.1f, .green = 0.1f, .blue = 0.1f, .alpha = 1 };
  int width = gtk_widget_get_width (widget);
  int height = gtk_widget_get_height (widget);
  const WgGridCacheData *data;
  const WgViewState *view_state;

  gtk_snapshot_append_color (snapshot, &background, &GRAPHENE_RECT_INIT (0, 0, width, height));
  if (self->cache == NULL)
    return;
  if (theme != self->theme)
    order_picture (self);
  data = wg_grid_cache_get_data (self->cache);
  view_state = wg_grid_cache_get_view_state (self->cache);

  /* The last picture stays for a moment, so that stepping does not flicker; but no longer. */
  if (!wg_grid_cache_has_picture (self->cache)
      && (data->progress >= 0 || data->error != NULL || data->tensor == NULL))
    g_clear_pointer (&self->picture, gsk_render_node_unref);
  if (data->progress >= 0)
    append_progress (snapshot, theme, width, height, data->progress);
  if (self->picture == NULL)
    return;

  gtk_snapshot_append_node (snapshot, self->picture);
  append_mark (self, snapshot, &view_state->selection, to_rgba (theme->accent, 1), 2);
  append_mark (self, snapshot, &view_state->hover, ink, 1);
  append_mark (self, snapshot, &view_state->cursor, ink, 2);
}

static void
describe (WgCanvas *self)
{
  const WgGridCacheData *data = wg_grid_cache_get_data (self->cache);
  g_autofree char *kind = NULL, *least = NULL, *greatest = NULL, *text = NULL;

  if (data->tensor == NULL || !data->has_stats)
    return;
  kind = wg_tensor_ref_describe (data->tensor);
  least = wg_format_significant (data->stats.min, 4);
  greatest = wg_format_significant (data->stats.max, 4);
  text = g_strdup_printf (
      _ ("%s. Values from %s to %s. Not finite: %lld. The arrow keys move among the elements."),
      kind, least, greatest, (long long) wg_stats_count_nonfinite (&data->stats));
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, text,
                                  -1);
}

static void
on_cache_changed (WgCanvas *self)
{
  describe (self);
  refresh (self);
  if (!wg_grid_cache_has_picture (self->cache))
    gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
on_view_state_changed (WgCanvas *self, guint what)
{
  if (what & (WG_VIEW_STATE_VIEWPORT | WG_VIEW_STATE_LOOK))
    refresh (self);
  else
    gtk_widget_queue_draw (GTK_WIDGET (self));
}

void
wg_canvas_set_cache (WgCanvas *self, WgGridCache *cache, const char *label)
{
  if (self->cache != NULL)
    {
      g_signal_handlers_disconnect_by_data (wg_grid_cache_get_view_state (self->cache), self);
      g_signal_handlers_disconnect_by_data (self->cache, self);
    }
  if (g_set_object (&self->cache, cache))
    g_clear_pointer (&self->picture, gsk_render_node_unref);
  g_free (self->label);
  self->label = g_strdup (label);
  if (cache == NULL)
    return;

  g_signal_connect_swapped (cache, "changed", G_CALLBACK (on_cache_changed), self);
  g_signal_connect_swapped (cache, "rescaled", G_CALLBACK (refresh), self);
  g_signal_connect_swapped (wg_grid_cache_get_view_state (cache), "changed",
                            G_CALLBACK (on_view_state_changed), self);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  label != NULL ? label : _ ("Heatmap"), -1);
  on_cache_changed (self);
}

WgGridCache *
wg_canvas_get_cache (WgCanvas *self)
{
  return self->cache;
}

gboolean
wg_canvas_is_settled (WgCanvas *self)
{
  return self->picture != NULL && !self->painting && !self->outdated
         && !wg_grid_cache_is_busy (self->cache);
}

static void
wg_canvas_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  WgCanvas *self = WG_CANVAS (widget);

  if (self->outdated || width != self->ordered_width || height != self->ordered_height)
    order_picture (self);
}

static void
wg_canvas_map (GtkWidget *widget)
{
  GTK_WIDGET_CLASS (wg_canvas_parent_class)->map (widget);
  refresh (WG_CANVAS (widget));
}

static void
wg_canvas_unmap (GtkWidget *widget)
{
  g_clear_pointer (&WG_CANVAS (widget)->picture, gsk_render_node_unref);
  GTK_WIDGET_CLASS (wg_canvas_parent_class)->unmap (widget);
}

static void
wg_canvas_dispose (GObject *object)
{
  wg_canvas_set_cache (WG_CANVAS (object), NULL, NULL);
  g_clear_pointer (&WG_CANVAS (object)->picture, gsk_render_node_unref);
  G_OBJECT_CLASS (wg_canvas_parent_class)->dispose (object);
}

static void
wg_canvas_class_init (WgCanvasClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = wg_canvas_dispose;
  widget_class->snapshot = wg_canvas_snapshot;
  widget_class->size_allocate = wg_canvas_size_allocate;
  widget_class->map = wg_canvas_map;
  widget_class->unmap = wg_canvas_unmap;
  gtk_widget_class_set_css_name (widget_class, "heatmap");
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_IMG);
}

static void
wg_canvas_init (WgCanvas *self)
{
  g_object_set (self, "focusable", TRUE, "hexpand", TRUE, "vexpand", TRUE, "overflow",
                GTK_OVERFLOW_HIDDEN, NULL);
  gtk_widget_set_cursor_from_name (GTK_WIDGET (self), "crosshair");
  g_signal_connect (self, "notify::scale-factor", G_CALLBACK (refresh), NULL);
  wg_canvas_add_input (self);
}
