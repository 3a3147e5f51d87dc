/* A panel of curves over two axes, with a roofline's roofs. */
#include <math.h>

#include "plot/wg-chart-parts.h"

/* Past this many points, markers would hide the line. */
#define MAX_MARKERS 200

#define Y_TICK_SPACING 26

/* How far from a point the pointer still selects it. */
#define POINTER_REACH 12

typedef struct
{
  const WgChartPlot *plot;
  const WgChartPanel *panel;
  cairo_t *cr;
  WgRuler x;
  WgRuler y;
  WgRect area;
} Lines;

/* Fits both axes to the visible curves and the roofs. Returns FALSE if no point is visible. */
static gboolean
find_ranges (Lines *self)
{
  gboolean has_faults = FALSE;

  for (guint i = 0; i < self->panel->curves->len; i++)
    {
      const WgCurve *curve = self->panel->curves->pdata[i];

      if (curve->series->hidden)
        continue;
      for (guint j = 0; j < curve->points->len; j++)
        {
          const WgChartPoint *point = &g_array_index (curve->points, WgChartPoint, j);

          wg_ruler_include (&self->x, point->x);
          wg_ruler_include (&self->y, point->y);
          wg_ruler_include (&self->y, point->low);
          wg_ruler_include (&self->y, point->high);
          has_faults |= isnan (point->y);
        }
    }
  if (isnan (self->x.low))
    return FALSE;
  for (guint i = 0; i < self->panel->roofs->len; i++)
    {
      const WgRoof *roof = &g_array_index (self->panel->roofs, WgRoof, i);

      wg_ruler_include (&self->y, roof->flop_rate * 1.5);
      wg_ruler_include (&self->x, roof->flop_rate / roof->byte_rate / 2);
      wg_ruler_include (&self->x, roof->flop_rate / roof->byte_rate * 2);
    }
  wg_ruler_include (&self->y, self->panel->guide);
  wg_ruler_pad (&self->x, 0.04, FALSE);
  /* Failed points are marked along the bottom, and need room there. */
  wg_ruler_pad (&self->y, has_faults ? 0.1 : 0.05, TRUE);
  return TRUE;
}

/* Also lays out the plot's area, which begins after the widest label of the y axis. */
static void
draw_axes (Lines *self, WgRect box)
{
  const WgTheme *theme = self->plot->theme;
  WgLabelStyle style = {
    .size = WG_TICK_FONT, .color = theme->dim_text, .align_x = 1, .align_y = 0.5
  };
  char *texts[WG_MAX_TICKS];
  double widest = 0;
  WgTicks ticks;

  self->y.from = box.y + box.height - WG_X_AXIS_HEIGHT;
  self->y.to = MIN (box.y + 4, self->y.from - 1);
  wg_ruler_get_ticks (&self->y, Y_TICK_SPACING, &ticks);
  for (int i = 0; i < ticks.count; i++)
    {
      texts[i] = wg_quantity_format (self->panel->y.unit, ticks.values[i]);
      widest = fmax (widest, wg_label_measure (self->cr, &style, texts[i], NULL));
    }
  self->x.from = round (box.x + widest + 28);
  self->x.to = MAX (box.x + box.width - 4, self->x.from + 1);
  self->area = (WgRect){ .x = self->x.from,
                         .y = self->y.to,
                         .width = self->x.to - self->x.from,
                         .height = self->y.from - self->y.to };
  for (int i = 0; i < ticks.count; i++)
    {
      double y = wg_ruler_map (&self->y, ticks.values[i]);

      wg_draw_rule (self->cr, theme->grid, self->x.from, y, self->x.to, y);
      wg_draw_rule (self->cr, theme->axis, self->x.from - 4, y, self->x.from, y);
      wg_label_draw (self->cr, &style, self->x.from - 7, y, texts[i]);
      g_free (texts[i]);
    }
  wg_ruler_draw_x_axis (&self->x, self->cr, theme, self->area);
  wg_draw_rule (self->cr, theme->axis, self->x.from, self->y.to, self->x.from, self->y.from);
  wg_label_draw (self->cr,
                 &(WgLabelStyle){ .size = WG_AXIS_FONT,
                                  .color = theme->text,
                                  .align_x = 0.5,
                                  .align_y = 0,
                                  .max_width = box.height,
                                  .upright = TRUE },
                 box.x, self->area.y + self->area.height / 2, self->panel->y.title);
  if (!isnan (self->panel->guide))
    {
      double y = wg_ruler_map (&self->y, self->panel->guide);

      wg_draw_rule (self->cr, theme->dim_text, self->x.from, y, self->x.to, y);
    }
}

static void
draw_roof (Lines *self, const WgRoof *roof)
{
  double top = wg_ruler_map (&self->y, roof->flop_rate);
  WgColor color = self->plot->theme->dim_text;

  cairo_move_to (self->cr, self->x.to, top);
  if (isnan (roof->byte_rate))
    cairo_line_to (self->cr, self->x.from, top);
  else
    {
      cairo_line_to (self->cr, wg_ruler_map (&self->x, roof->flop_rate / roof->byte_rate), top);
      cairo_line_to (self->cr, self->x.from,
                     wg_ruler_map (&self->y, roof->byte_rate * self->x.low));
    }
  wg_color_set (self->cr, color);
  cairo_set_line_width (self->cr, 1.25);
  cairo_stroke (self->cr);
  wg_label_draw (self->cr,
                 &(WgLabelStyle){ .size = WG_TICK_FONT,
                                  .color = color,
                                  .align_x = 1,
                                  .align_y = 1,
                                  .max_width = self->area.width - 8 },
                 self->x.to - 4, top - 2, roof->label);
}

/* A point that has no time breaks the line. */
static void
draw_line (Lines *self, const WgCurve *curve)
{
  cairo_new_path (self->cr);
  for (guint i = 0; i < curve->points->len; i++)
    {
      const WgChartPoint *point = &g_array_index (curve->points, WgChartPoint, i);

      if (isnan (point->y))
        cairo_new_sub_path (self->cr);
      else
        cairo_line_to (self->cr, wg_ruler_map (&self->x, point->x),
                       wg_ruler_map (&self->y, point->y));
    }
  wg_series_set_line (curve->series, self->cr, self->plot->theme);
  cairo_stroke (self->cr);
}

/* A bar too short to see beside its marker is left out. */
static void
draw_error_bar (Lines *self, const WgSeries *series, const WgChartPoint *point, double x)
{
  double bottom = wg_ruler_map (&self->y, point->low);
  double top = wg_ruler_map (&self->y, point->high);

  if (isnan (point->low) || bottom - top < 4)
    return;
  wg_color_set (self->cr, wg_theme_series_color (self->plot->theme, series->style));
  cairo_rectangle (self->cr, x - 0.5, top, 1, bottom - top);
  cairo_rectangle (self->cr, x - 4, top - 0.5, 8, 1);
  cairo_rectangle (self->cr, x - 4, bottom - 0.5, 8, 1);
  cairo_fill (self->cr);
}

static void
draw_points (Lines *self, const WgCurve *curve)
{
  const WgTheme *theme = self->plot->theme;

  for (guint i = 0; i < curve->points->len; i++)
    {
      const WgChartPoint *point = &g_array_index (curve->points, WgChartPoint, i);
      double x = wg_ruler_map (&self->x, point->x);
      double y = isnan (point->y) ? self->y.from - 9 : wg_ruler_map (&self->y, point->y);

      if (isnan (point->y))
        wg_draw_fault (self->cr, theme, point->measurement->status, x, y);
      else if (curve->points->len <= MAX_MARKERS)
        {
          draw_error_bar (self, curve->series, point, x);
          wg_series_draw_marker (curve->series, self->cr, theme, x, y, curve->series->companion);
        }
      wg_chart_plot_add_region (self->plot,
                                (WgRect){ .x = x - POINTER_REACH,
                                          .y = y - POINTER_REACH,
                                          .width = 2 * POINTER_REACH,
                                          .height = 2 * POINTER_REACH },
                                curve->series, point);
    }
}

static void
draw_visible_curves (Lines *self, void (*draw) (Lines *self, const WgCurve *curve))
{
  for (guint i = 0; i < self->panel->curves->len; i++)
    {
      const WgCurve *curve = self->panel->curves->pdata[i];

      if (!curve->series->hidden)
        draw (self, curve);
    }
}

gboolean
wg_lines_draw (const WgChartPlot *plot, cairo_t *cr, const WgChartPanel *panel, WgRect box)
{
  Lines self = { .plot = plot,
                 .panel = panel,
                 .cr = cr,
                 .x = { .axis = &panel->x, .low = NAN, .high = NAN },
                 .y = { .axis = &panel->y, .low = NAN, .high = NAN } };

  if (!find_ranges (&self))
    return FALSE;
  draw_axes (&self, box);
  cairo_save (cr);
  cairo_rectangle (cr, self.area.x - 6, self.area.y - 6, self.area.width + 12,
                   self.area.height + 8);
  cairo_clip (cr);
  for (guint i = 0; i < panel->roofs->len; i++)
    draw_roof (&self, &g_array_index (panel->roofs, WgRoof, i));
  /* All the lines come first, so that none of them covers a marker. */
  draw_visible_curves (&self, draw_line);
  draw_visible_curves (&self, draw_points);
  cairo_restore (cr);
  return TRUE;
}
