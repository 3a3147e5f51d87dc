/* A panel of curves over two axes, with a roofline's roofs. */
#include <math.h>

#include "plot/wg-chart-parts.h"

/* Past this many points, markers would hide the line. */
#define MAX_MARKERS 200

typedef struct
{
  const WgChartPlot *plot;
  const WgChartPanel *panel;
  cairo_t *cr;
  WgRuler x;
  WgRuler y;
  WgBox area;
} Lines;

static gboolean
find_ranges (Lines *self)
{
  gboolean has_faults = FALSE;

  for (guint i = 0; i < self->panel->curves->len; i++)
    {
      const WgCurve *curve = self->panel->curves->pdata[i];

      for (guint j = 0; !curve->series->hidden && j < curve->points->len; j++)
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
  wg_ruler_pad (&self->y, has_faults ? 0.1 : 0.05, TRUE);
  return TRUE;
}

static void
draw_axes (Lines *self, WgBox box)
{
  const WgTheme *theme = self->plot->theme;
  WgLabelStyle style = {
    .size = WG_TICK_FONT, .color = theme->dim_text, .align_x = 1, .align_y = 0.5
  };
  char *texts[WG_MAX_TICKS];
  double widest = 0;
  WgTicks ticks;

  self->y.from = box.y + box.height - WG_ACROSS_HEIGHT;
  self->y.to = MIN (box.y + 4, self->y.from - 1);
  wg_ruler_get_ticks (&self->y, 26, &ticks);
  for (int i = 0; i < ticks.count; i++)
    {
      texts[i] = wg_quantity_format (self->panel->y.unit, ticks.values[i]);
      widest = fmax (widest, wg_label_measure (self->cr, &style, texts[i], NULL));
    }
  self->x.from = round (box.x + widest + 28);
  self->x.to = MAX (box.x + box.width - 4, self->x.from + 1);
  self->area = (WgBox){ .x = self->x.from,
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
  wg_ruler_draw_across (&self->x, self->cr, theme, self->area);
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
    wg_draw_rule (self->cr, theme->dim_text, self->x.from,
                  wg_ruler_map (&self->y, self->panel->guide), self->x.to,
                  wg_ruler_map (&self->y, self->panel->guide));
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

static void
draw_spread (Lines *self, const WgSeries *series, const WgChartPoint *point, double x)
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
          draw_spread (self, curve->series, point, x);
          wg_series_draw_marker (curve->series, self->cr, theme, x, y, curve->series->companion);
        }
      wg_chart_plot_add_region (self->plot,
                                (WgBox){ .x = x - 12, .y = y - 12, .width = 24, .height = 24 },
                                curve->series, point);
    }
}

gboolean
wg_lines_draw (const WgChartPlot *plot, cairo_t *cr, const WgChartPanel *panel, WgBox box)
{
  Lines self = { .plot = plot,
                 .panel = panel,
                 .cr = cr,
                 .x = { &panel->x, NAN, NAN },
                 .y = { &panel->y, NAN, NAN } };

  if (!find_ranges (&self))
    return FALSE;
  draw_axes (&self, box);
  cairo_save (cr);
  cairo_rectangle (cr, self.area.x - 6, self.area.y - 6, self.area.width + 12,
                   self.area.height + 8);
  cairo_clip (cr);
  for (guint i = 0; i < panel->roofs->len; i++)
    draw_roof (&self, &g_array_index (panel->roofs, WgRoof, i));
  for (int pass = 0; pass < 2; pass++)
    for (guint i = 0; i < panel->curves->len; i++)
      if (!((WgCurve *) panel->curves->pdata[i])->series->hidden)
        (pass == 0 ? draw_line : draw_points) (&self, panel->curves->pdata[i]);
  cairo_restore (cr);
  return TRUE;
}
