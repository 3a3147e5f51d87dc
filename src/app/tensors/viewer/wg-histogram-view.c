/* A grid cache's histogram, with limits that can be dragged. */
#include "app/tensors/viewer/wg-histogram-view.h"

#include <math.h>

#include "app/wg-workspace.h"
#include "base/wg-format.h"
#include "plot/wg-label.h"

#define INSET 7.0
#define FOOT 16.0
#define STRIP 6.0
#define HANDLE_RADIUS 5.0
#define BINS_PER_BAR 4
#define KEY_STEP 0.02

struct _WgHistogramView
{
  GtkDrawingArea parent_instance;

  WgGridCache *cache;
  gboolean has_histogram; /* these three are what is drawn */
  WgHistogram histogram;
  WgScale scale;
  gboolean moves_high; /* which limit is being dragged */
};

G_DEFINE_FINAL_TYPE (WgHistogramView, wg_histogram_view, GTK_TYPE_DRAWING_AREA)

/* Shares run from 0 at the histogram's low end to 1 at its high end. */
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
draw_bars (cairo_t *cr, WgHistogramView *self, const WgTheme *theme, double width, double base)
{
  enum
  {
    N_BARS = WG_HISTOGRAM_BINS / BINS_PER_BAR
  };
  double counts[N_BARS] = { 0 };
  double most = 1;
  double from = share_of (&self->histogram, self->scale.low);
  double to = share_of (&self->histogram, self->scale.high);

  for (int bin = 0; bin < WG_HISTOGRAM_BINS; bin++)
    most = fmax (most, counts[bin / BINS_PER_BAR] += (double) self->histogram.bins[bin]);
  for (int bar = 0; bar < N_BARS; bar++)
    {
      double left = round (INSET + width * bar / N_BARS);
      double right = round (INSET + width * (bar + 1) / N_BARS);
      double share = (bar + 0.5) / N_BARS;
      double height =
          counts[bar] > 0 ? fmax (round ((base - 2) * log1p (counts[bar]) / log1p (most)), 2) : 0;

      wg_color_set_alpha (cr, theme->text, share >= from && share <= to ? 0.55 : 0.2);
      cairo_rectangle (cr, left, base - height, right - left, height);
      cairo_fill (cr);
      set_color_at (cr, self, share);
      cairo_rectangle (cr, left, base + 2, right - left, STRIP);
      cairo_fill (cr);
    }
}

static void
draw_handle (cairo_t *cr, const WgTheme *theme, double x, double base)
{
  wg_color_set (cr, theme->accent);
  cairo_rectangle (cr, round (x) - 1, 0, 2, base);
  cairo_fill (cr);
  cairo_arc (cr, round (x), base + 2 + STRIP / 2, HANDLE_RADIUS, 0, 2 * G_PI);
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
  double base = height - FOOT - STRIP - 6;
  WgLabelStyle style = { .size = 10, .color = theme->dim_text, .align_y = 1 };
  g_autofree char *low = NULL, *high = NULL;

  if (!self->has_histogram)
    return;
  draw_bars (cr, self, theme, inner, base);
  draw_handle (cr, theme, INSET + inner * share_of (&self->histogram, self->scale.low), base);
  draw_handle (cr, theme, INSET + inner * share_of (&self->histogram, self->scale.high), base);
  low = wg_scale_format (&self->scale, self->histogram.low);
  high = wg_scale_format (&self->scale, self->histogram.high);
  wg_label_draw (cr, &style, 0, height, low);
  style.align_x = 1;
  wg_label_draw (cr, &style, width, height, high);
}

static void
move_limit (WgHistogramView *self, gboolean high, double share)
{
  WgViewState *view_state = wg_grid_cache_get_view_state (self->cache);
  double value = value_at (&self->histogram, CLAMP (share, 0, 1));

  if (high ? value <= self->scale.low : value >= self->scale.high)
    return;
  view_state->choice.range = WG_RANGE_MANUAL;
  view_state->choice.low = high ? self->scale.low : value;
  view_state->choice.high = high ? value : self->scale.high;
  wg_view_state_changed (view_state, WG_VIEW_STATE_LOOK);
}

static double
share_under (WgHistogramView *self, double x)
{
  return (x - INSET) / (gtk_widget_get_width (GTK_WIDGET (self)) - 2 * INSET);
}

static void
on_drag_begin (WgHistogramView *self, double x)
{
  self->moves_high =
      2 * share_under (self, x) > share_of (&self->histogram, self->scale.low)
                                      + share_of (&self->histogram, self->scale.high);
}

static void
on_drag_update (WgHistogramView *self, double dx, double dy, GtkGestureDrag *gesture)
{
  double x;
  double y;

  if (self->has_histogram && gtk_gesture_drag_get_start_point (gesture, &x, &y))
    move_limit (self, self->moves_high, share_under (self, x + dx));
}

static gboolean
on_key (WgHistogramView *self, guint key, guint code, GdkModifierType state)
{
  int direction = (key == GDK_KEY_Right) - (key == GDK_KEY_Left);
  gboolean high = (state & GDK_SHIFT_MASK) != 0;

  if (direction == 0 || !self->has_histogram)
    return GDK_EVENT_PROPAGATE;
  move_limit (self, high,
              share_of (&self->histogram, high ? self->scale.high : self->scale.low)
                  + direction * KEY_STEP);
  return GDK_EVENT_STOP;
}

void
wg_histogram_view_show (WgHistogramView *self, WgGridCache *cache)
{
  const WgGridCacheData *data = wg_grid_cache_get_data (cache);
  gboolean has_histogram = data->has_histogram && data->histogram.low < data->histogram.high;
  WgScale scale = wg_grid_cache_get_scale (cache);

  g_set_object (&self->cache, cache);
  if (has_histogram == self->has_histogram && scale.map == self->scale.map
      && scale.low == self->scale.low && scale.high == self->scale.high
      && scale.span == self->scale.span
      && memcmp (data->histogram.bins, self->histogram.bins, sizeof self->histogram.bins) == 0)
    return;
  self->has_histogram = has_histogram;
  self->histogram = data->histogram;
  self->scale = scale;
  gtk_widget_queue_draw (GTK_WIDGET (self));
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
