/* A grid cache's histogram, with limits that can be dragged. */
#include "app/tensors/viewer/wg-histogram-view.h"

#include <math.h>

#include "app/wg-workspace.h"
#include "base/wg-format.h"
#include "plot/wg-label.h"

/* In pixels. From the top, the widget has bars, a strip of the heatmap's colours, and labels. */
#define INSET 7.0
#define STRIP_HEIGHT 6.0
#define LABEL_HEIGHT 16.0
#define HANDLE_RADIUS 5.0

#define BINS_PER_BAR 4

enum
{
  N_BARS = WG_HISTOGRAM_BINS / BINS_PER_BAR
};

/* An arrow key moves a limit by this share of the histogram. */
#define KEY_STEP 0.02

typedef enum
{
  LIMIT_LOW,
  LIMIT_HIGH,
} Limit;

struct _WgHistogramView
{
  GtkDrawingArea parent_instance;

  WgGridCache *cache;
  Limit dragged;

  /* What is drawn. These copies spare a redraw for each grid that arrives during a pan. */
  gboolean has_histogram;
  WgHistogram histogram;
  WgScale scale;
};

G_DEFINE_FINAL_TYPE (WgHistogramView, wg_histogram_view, GTK_TYPE_DRAWING_AREA)

/* A share runs from 0 at the histogram's low end to 1 at its high end. The values are halved so
 * that their differences cannot overflow. */
static double
share_of (const WgHistogram *histogram, double value)
{
  double share = (value / 2 - histogram->low / 2) / (histogram->high / 2 - histogram->low / 2);

  return share > 0 ? fmin (share, 1) : 0;
}

static double
value_at (const WgHistogram *histogram, double share)
{
  return histogram->low * (1 - share) + histogram->high * share;
}

static void
set_color_at (cairo_t *cr, WgHistogramView *self, double share)
{
  uint32_t pixel = wg_scale_get_color (&self->scale, value_at (&self->histogram, share));

  wg_color_set (cr, (WgColor) WG_RGB (pixel));
}

/* Heights are logarithmic, so that a single outlier has a bar that can be seen. */
static void
draw_bars (cairo_t *cr, WgHistogramView *self, const WgTheme *theme, double width, double baseline)
{
  double counts[N_BARS] = { 0 };
  double largest_count = 1;
  double from = share_of (&self->histogram, self->scale.low);
  double to = share_of (&self->histogram, self->scale.high);

  for (int bin = 0; bin < WG_HISTOGRAM_BINS; bin++)
    counts[bin / BINS_PER_BAR] += (double) self->histogram.bins[bin];
  for (int bar = 0; bar < N_BARS; bar++)
    largest_count = fmax (largest_count, counts[bar]);
  for (int bar = 0; bar < N_BARS; bar++)
    {
      double left = round (INSET + width * bar / N_BARS);
      double right = round (INSET + width * (bar + 1) / N_BARS);
      double share = (bar + 0.5) / N_BARS;
      double height =
          counts[bar] > 0
              ? fmax (round ((baseline - 2) * log1p (counts[bar]) / log1p (largest_count)), 2)
              : 0;

      wg_color_set_alpha (cr, theme->text, share >= from && share <= to ? 0.55 : 0.2);
      cairo_rectangle (cr, left, baseline - height, right - left, height);
      cairo_fill (cr);
      set_color_at (cr, self, share);
      cairo_rectangle (cr, left, baseline + 2, right - left, STRIP_HEIGHT);
      cairo_fill (cr);
    }
}

static void
draw_handle (cairo_t *cr, const WgTheme *theme, double x, double baseline)
{
  wg_color_set (cr, theme->accent);
  cairo_rectangle (cr, round (x) - 1, 0, 2, baseline);
  cairo_fill (cr);
  cairo_arc (cr, round (x), baseline + 2 + STRIP_HEIGHT / 2, HANDLE_RADIUS, 0, 2 * G_PI);
  cairo_set_line_width (cr, 3);
  cairo_stroke_preserve (cr);
  wg_color_set (cr, theme->background);
  cairo_fill (cr);
}

static void
draw (GtkDrawingArea *area, cairo_t *cr, int width, int height, void *user_data)
{
  WgHistogramView *self = WG_HISTOGRAM_VIEW (area);
  const WgTheme *theme = wg_workspace_get_theme ();
  double inner = width - 2 * INSET;
  double baseline = height - LABEL_HEIGHT - STRIP_HEIGHT - 6;
  WgLabelStyle style = { .size = 10, .color = theme->dim_text, .align_y = 1 };
  g_autofree char *low = NULL;
  g_autofree char *high = NULL;

  if (!self->has_histogram)
    return;
  draw_bars (cr, self, theme, inner, baseline);
  draw_handle (cr, theme, INSET + inner * share_of (&self->histogram, self->scale.low), baseline);
  draw_handle (cr, theme, INSET + inner * share_of (&self->histogram, self->scale.high), baseline);
  low = wg_scale_format (&self->scale, self->histogram.low);
  high = wg_scale_format (&self->scale, self->histogram.high);
  wg_label_draw (cr, &style, 0, height, low);
  style.align_x = 1;
  wg_label_draw (cr, &style, width, height, high);
}

/* A limit never passes the other one. */
static void
move_limit (WgHistogramView *self, Limit limit, double share)
{
  double value = value_at (&self->histogram, CLAMP (share, 0, 1));
  double low = limit == LIMIT_LOW ? value : self->scale.low;
  double high = limit == LIMIT_HIGH ? value : self->scale.high;

  if (low < high)
    wg_view_state_set_limits (wg_grid_cache_get_view_state (self->cache), low, high);
}

static double
share_under (WgHistogramView *self, double x)
{
  return (x - INSET) / (gtk_widget_get_width (GTK_WIDGET (self)) - 2 * INSET);
}

/* A drag moves whichever limit is nearer. */
static void
on_drag_begin (WgHistogramView *self, double x)
{
  double low = share_of (&self->histogram, self->scale.low);
  double high = share_of (&self->histogram, self->scale.high);

  self->dragged = share_under (self, x) > (low + high) / 2 ? LIMIT_HIGH : LIMIT_LOW;
}

static void
on_drag_update (WgHistogramView *self, double dx, double dy, GtkGestureDrag *gesture)
{
  double x;
  double y;

  if (self->has_histogram && gtk_gesture_drag_get_start_point (gesture, &x, &y))
    move_limit (self, self->dragged, share_under (self, x + dx));
}

static gboolean
on_key (WgHistogramView *self, guint key, guint code, GdkModifierType modifiers)
{
  int direction = (key == GDK_KEY_Right) - (key == GDK_KEY_Left);
  Limit limit = (modifiers & GDK_SHIFT_MASK) ? LIMIT_HIGH : LIMIT_LOW;
  double value = limit == LIMIT_HIGH ? self->scale.high : self->scale.low;

  if (direction == 0 || !self->has_histogram)
    return GDK_EVENT_PROPAGATE;
  move_limit (self, limit, share_of (&self->histogram, value) + direction * KEY_STEP);
  return GDK_EVENT_STOP;
}

/* Whether the widget already shows this. @histogram may be NULL. */
static gboolean
is_up_to_date (WgHistogramView *self, const WgHistogram *histogram, const WgScale *scale)
{
  if (histogram == NULL || !self->has_histogram)
    return histogram == NULL && !self->has_histogram;
  return scale->map == self->scale.map && scale->low == self->scale.low
         && scale->high == self->scale.high && scale->span == self->scale.span
         && histogram->low == self->histogram.low && histogram->high == self->histogram.high
         && memcmp (histogram->bins, self->histogram.bins, sizeof histogram->bins) == 0;
}

static void
on_scale_changed (WgHistogramView *self)
{
  const WgHistogram *histogram = wg_grid_cache_get_histogram (self->cache);
  WgScale scale = wg_grid_cache_get_scale (self->cache);

  /* A constant tensor has no range to draw. */
  if (histogram != NULL && !(histogram->low < histogram->high))
    histogram = NULL;
  if (is_up_to_date (self, histogram, &scale))
    return;
  self->has_histogram = histogram != NULL;
  if (histogram != NULL)
    self->histogram = *histogram;
  self->scale = scale;
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

void
wg_histogram_view_set_cache (WgHistogramView *self, WgGridCache *cache)
{
  if (self->cache != NULL)
    g_signal_handlers_disconnect_by_data (self->cache, self);
  g_set_object (&self->cache, cache);
  g_signal_connect_object (cache, "notify::scale", G_CALLBACK (on_scale_changed), self,
                           G_CONNECT_SWAPPED);
  on_scale_changed (self);
}

static void
wg_histogram_view_finalize (GObject *object)
{
  g_clear_object (&WG_HISTOGRAM_VIEW (object)->cache);
  G_OBJECT_CLASS (wg_histogram_view_parent_class)->finalize (object);
}

static void
wg_histogram_view_class_init (WgHistogramViewClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = wg_histogram_view_finalize;
  gtk_widget_class_set_css_name (GTK_WIDGET_CLASS (klass), "histogram");
  gtk_widget_class_set_accessible_role (GTK_WIDGET_CLASS (klass), GTK_ACCESSIBLE_ROLE_IMG);
}

static void
wg_histogram_view_init (WgHistogramView *self)
{
  void *drag = gtk_gesture_drag_new ();
  void *keys = gtk_event_controller_key_new ();

  gtk_drawing_area_set_draw_func (GTK_DRAWING_AREA (self), draw, NULL, NULL);
  gtk_widget_set_cursor_from_name (GTK_WIDGET (self), "ew-resize");
  g_signal_connect_swapped (drag, "drag-begin", G_CALLBACK (on_drag_begin), self);
  g_signal_connect_swapped (drag, "drag-update", G_CALLBACK (on_drag_update), self);
  g_signal_connect_swapped (keys, "key-pressed", G_CALLBACK (on_key), self);
  gtk_widget_add_controller (GTK_WIDGET (self), drag);
  gtk_widget_add_controller (GTK_WIDGET (self), keys);
}
