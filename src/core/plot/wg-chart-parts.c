/* Rulers, rules and markers. */
#include "plot/wg-chart-parts.h"

#include <math.h>

#define MARKER_RADIUS 3.4

void
wg_ruler_include (WgRuler *self, double value)
{
  if (!isfinite (value) || (self->axis->log && value <= 0))
    return;
  self->low = fmin (self->low, value);
  self->high = fmax (self->high, value);
}

void
wg_ruler_pad (WgRuler *self, double fraction, gboolean from_zero)
{
  if (isnan (self->low))
    {
      self->low = 1;
      self->high = 1;
    }
  if (self->axis->log)
    {
      double span = log (self->high) - log (self->low);
      /* A narrow range is widened to a factor of four, so that it has ticks. */
      double margin = exp (MAX (span * fraction, (G_LN2 * 2 - span) / 2));

      self->low /= margin;
      self->high *= margin;
      return;
    }
  if (from_zero)
    self->low = 0;

  double margin = (self->high > self->low ? self->high - self->low : 1) * fraction;

  if (!from_zero)
    self->low -= margin;
  self->high += margin;
}

double
wg_ruler_map (const WgRuler *self, double value)
{
  double part = self->axis->log ? log (value / self->low) / log (self->high / self->low)
                                : (value - self->low) / (self->high - self->low);

  /* Cairo's coordinates are fixed-point, and wrap around far from the origin. */
  return self->from + (self->to - self->from) * fmin (fmax (part, -100), 100);
}

void
wg_ruler_get_ticks (const WgRuler *self, double spacing, WgTicks *ticks)
{
  int most = (int) MAX (fabs (self->to - self->from) / spacing + 1, 3);
  gboolean is_size = self->axis->unit == WG_QUANTITY_SIDE || self->axis->unit == WG_QUANTITY_BYTES;

  if (is_size && self->axis->log)
    wg_ticks_log2 (ticks, MAX (self->low, 1), self->high, most);
  else if (is_size)
    wg_ticks_integer (ticks, MAX (self->low, 1), self->high, most);
  else if (self->axis->log)
    wg_ticks_log (ticks, self->low, self->high, most);
  else
    wg_ticks_linear (ticks, self->low, self->high, most);
}

void
wg_draw_rule (cairo_t *cr, WgColor color, double x0, double y0, double x1, double y1)
{
  wg_color_set (cr, color);
  cairo_rectangle (cr, floor (MIN (x0, x1)), floor (MIN (y0, y1)),
                   fabs (floor (x1) - floor (x0)) + 1, fabs (floor (y1) - floor (y0)) + 1);
  cairo_fill (cr);
}

/* The width that a tick's label needs, which depends on how long such numbers are. */
static double
get_label_spacing (WgQuantity unit)
{
  switch (unit)
    {
    case WG_QUANTITY_SIDE:
      return 38;
    case WG_QUANTITY_FLOP_RATE:
      return 100;
    default:
      return 66;
    }
}

void
wg_ruler_draw_x_axis (const WgRuler *self, cairo_t *cr, const WgTheme *theme, WgRect area)
{
  WgLabelStyle style = { .size = WG_TICK_FONT, .color = theme->dim_text, .align_x = 0.5 };
  double bottom = area.y + area.height;
  WgQuantity unit = self->axis->unit;
  WgTicks ticks;

  wg_ruler_get_ticks (self, get_label_spacing (unit), &ticks);
  for (int i = 0; i < ticks.count; i++)
    {
      g_autofree char *text = wg_quantity_format (unit, ticks.values[i]);
      double x = wg_ruler_map (self, ticks.values[i]);
      /* The last label moves left if it would leave the panel. */
      double overhang =
          x + wg_label_measure (cr, &style, text, NULL) / 2 - (area.x + area.width + 12);

      wg_draw_rule (cr, theme->grid, x, area.y, x, bottom);
      wg_draw_rule (cr, theme->axis, x, bottom, x, bottom + 4);
      wg_label_draw (cr, &style, x - MAX (overhang, 0), bottom + 6, text);
    }
  wg_draw_rule (cr, theme->axis, area.x, bottom, area.x + area.width, bottom);
  wg_label_draw (cr,
                 &(WgLabelStyle){ .size = WG_AXIS_FONT,
                                  .color = theme->text,
                                  .align_x = 0.5,
                                  .align_y = 0,
                                  .max_width = area.width + 24 },
                 area.x + area.width / 2, bottom + 23, self->axis->title);
}

void
wg_series_set_line (const WgSeries *self, cairo_t *cr, const WgTheme *theme)
{
  static const double dots[] = { 2, 3 };
  static const double dashes[] = { 8, 3 };
  /* Once the colours repeat, dashes tell the series apart. */
  gboolean repeats = self->style / WG_N_SERIES_COLORS % 2 == 1;

  wg_color_set (cr, wg_theme_series_color (theme, self->style));
  cairo_set_line_width (cr, theme->high_contrast ? 2.5 : 1.75);
  cairo_set_line_join (cr, CAIRO_LINE_JOIN_ROUND);
  if (self->companion)
    cairo_set_dash (cr, dots, G_N_ELEMENTS (dots), 0);
  else if (repeats)
    cairo_set_dash (cr, dashes, G_N_ELEMENTS (dashes), 0);
  else
    cairo_set_dash (cr, NULL, 0, 0);
}

/* A regular polygon, or a circle if it has no corners. */
typedef struct
{
  int corners;
  double turn; /* as a share of the angle between two corners */
  double size; /* makes the shapes look equally large */
} MarkerShape;

/* Seven shapes and eight colours give 56 different markers before any repeats. */
static const MarkerShape marker_shapes[] = {
  { .corners = 0, .turn = 0, .size = 1 },      { .corners = 4, .turn = 0.5, .size = 1.25 },
  { .corners = 3, .turn = 0, .size = 1.4 },    { .corners = 4, .turn = 0, .size = 1.3 },
  { .corners = 3, .turn = 0.5, .size = 1.4 },  { .corners = 5, .turn = 0, .size = 1.2 },
  { .corners = 3, .turn = 0.25, .size = 1.4 },
};

static void
trace_marker (cairo_t *cr, guint style, double x, double y)
{
  const MarkerShape *shape = &marker_shapes[style % G_N_ELEMENTS (marker_shapes)];
  double radius = MARKER_RADIUS * shape->size;

  cairo_new_path (cr);
  if (shape->corners == 0)
    cairo_arc (cr, x, y, radius, 0, 2 * G_PI);
  for (int i = 0; i < shape->corners; i++)
    {
      double angle = 2 * G_PI * (i + shape->turn) / shape->corners;

      cairo_line_to (cr, x + radius * sin (angle), y - radius * cos (angle));
    }
  cairo_close_path (cr);
}

void
wg_series_draw_marker (const WgSeries *self, cairo_t *cr, const WgTheme *theme, double x, double y,
                       gboolean hollow)
{
  WgColor color = wg_theme_series_color (theme, self->style);

  trace_marker (cr, self->style, x, y);
  wg_color_set (cr, hollow ? theme->background : color);
  cairo_fill_preserve (cr);
  wg_color_set (cr, color);
  cairo_set_dash (cr, NULL, 0, 0);
  cairo_set_line_width (cr, hollow ? 1.4 : 0.6);
  cairo_stroke (cr);
}

void
wg_draw_fault (cairo_t *cr, const WgTheme *theme, WgStatus status, double x, double y)
{
  double reach = status == WG_STATUS_WRONG ? 4.5 : 3.5;

  cairo_new_path (cr);
  if (status == WG_STATUS_WRONG)
    {
      cairo_move_to (cr, x - reach, y - reach);
      cairo_line_to (cr, x + reach, y + reach);
    }
  else
    cairo_arc (cr, x, y, 5, 0, 2 * G_PI);
  cairo_move_to (cr, x - reach, y + reach);
  cairo_line_to (cr, x + reach, y - reach);
  wg_color_set (cr, status == WG_STATUS_WRONG ? theme->error : theme->warning);
  cairo_set_dash (cr, NULL, 0, 0);
  cairo_set_line_width (cr, 2);
  cairo_stroke (cr);
}

void
wg_chart_plot_add_region (const WgChartPlot *plot, WgRect box, const WgSeries *series,
                          const WgChartPoint *point)
{
  WgChartRegion region = { .box = box, .series = series, .point = point };

  if (plot->regions != NULL)
    g_array_append_val (plot->regions, region);
}
