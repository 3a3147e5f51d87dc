/* Panels with a row for each thing: the points of one size, and the streams of a timeline. */
#include <math.h>

#include "base/wg-format.h"
#include "plot/wg-chart-parts.h"

#define MAX_ROW_HEIGHT 44
#define VALUE_ROOM 84

static const WgChartPoint *
only_point (const WgChartPanel *panel, guint row)
{
  return &g_array_index (((WgCurve *) panel->curves->pdata[row])->points, WgChartPoint, 0);
}

static const WgSeries *
row_series (const WgChartPanel *panel, guint row)
{
  return ((WgCurve *) panel->curves->pdata[row])->series;
}

static void
draw_fault_row (const WgChartPlot *plot, cairo_t *cr, const WgMeasurement *point, WgBox row)
{
  g_autofree char *text =
      g_strdup_printf (_ ("%s: %s"), wg_status_get_label (point->status), point->reason);
  WgLabelStyle style = { .size = WG_TICK_FONT,
                         .color = point->status == WG_STATUS_WRONG ? plot->theme->error
                                                                   : plot->theme->dim_text,
                         .align_x = 0,
                         .align_y = 0.5,
                         .max_width = MAX (row.width - 26, 1),
                         .max_lines = row.height >= 28 ? 2 : 1 };
  double middle = row.y + row.height / 2;

  wg_color_set (cr, plot->theme->background);
  cairo_rectangle (cr, row.x + 1, row.y + 1, row.width, row.height - 2);
  cairo_fill (cr);
  if (point->status != WG_STATUS_SKIPPED)
    wg_draw_fault (cr, plot->theme, point->status, row.x + 12, middle);
  wg_label_draw (cr, &style, row.x + 24, middle, text);
}

/* Stems rather than bars, since a bar's length means nothing on a log axis. */
static void
draw_value_row (const WgChartPlot *plot, cairo_t *cr, const WgSeries *series,
                const WgChartPoint *point, const WgRuler *ruler, WgBox row)
{
  g_autofree char *text = wg_quantity_format (ruler->axis->unit, point->y);
  WgLabelStyle style = {
    .size = WG_TICK_FONT, .color = plot->theme->text, .align_x = 0, .align_y = 0.5, .bold = TRUE
  };
  double middle = row.y + row.height / 2;
  double x = wg_ruler_map (ruler, point->y);
  double end = x;

  wg_series_set_line (series, cr, plot->theme);
  cairo_move_to (cr, row.x, middle);
  cairo_line_to (cr, x, middle);
  cairo_stroke (cr);
  if (!isnan (point->low))
    {
      end = fmax (end, wg_ruler_map (ruler, point->high));
      cairo_rectangle (cr, wg_ruler_map (ruler, point->low), middle - 2.5,
                       wg_ruler_map (ruler, point->high) - wg_ruler_map (ruler, point->low), 5);
      cairo_fill (cr);
    }
  if (!isnan (point->cold))
    {
      double cold = wg_ruler_map (ruler, point->cold);
      g_autofree char *time = wg_format_seconds (point->cold);
      g_autofree char *first = g_strdup_printf (_ ("first call %s"), time);

      wg_series_draw_marker (series, cr, plot->theme, cold, middle, TRUE);
      wg_label_draw (
          cr,
          &(WgLabelStyle){
              .size = WG_TICK_FONT, .color = plot->theme->dim_text, .align_x = 0, .align_y = 0.5 },
          fmax (end, cold) + 10, middle, first);
    }
  wg_series_draw_marker (series, cr, plot->theme, x, middle, series->companion);
  if (isnan (point->cold))
    wg_label_draw (cr, &style, end + 10, middle, text);
  else
    wg_label_draw (cr,
                   &(WgLabelStyle){ .size = WG_TICK_FONT,
                                    .color = style.color,
                                    .align_x = x - row.x > 30 ? 0.5 : 0,
                                    .align_y = 1,
                                    .bold = TRUE },
                   x, middle - 3, text);
}

gboolean
wg_rows_draw (const WgChartPlot *plot, cairo_t *cr, const WgChartPanel *panel, WgBox box)
{
  guint count = panel->curves->len;
  WgRuler ruler = { .axis = &panel->y, .low = NAN, .high = NAN };
  WgLabelStyle style = { .size = WG_AXIS_FONT,
                         .color = plot->theme->text,
                         .align_x = 1,
                         .align_y = 0.5,
                         .max_width = box.width * 0.42 };
  double height = CLAMP ((box.height - WG_ACROSS_HEIGHT) / MAX (count, 1), 1, MAX_ROW_HEIGHT);
  double widest = 0;
  gboolean has_cold = FALSE;

  style.size = CLAMP (height - 2, 5, WG_AXIS_FONT);
  style.max_lines = height >= 30 ? 2 : 1;
  for (guint i = 0; i < count; i++)
    {
      wg_ruler_include (&ruler, only_point (panel, i)->y);
      wg_ruler_include (&ruler, only_point (panel, i)->high);
      wg_ruler_include (&ruler, only_point (panel, i)->cold);
      has_cold |= !isnan (only_point (panel, i)->cold);
      widest = fmax (widest, wg_label_measure (cr, &style, row_series (panel, i)->label, NULL));
    }
  if (count == 0)
    return FALSE;

  WgBox area = { .x = round (box.x + widest + 10),
                 .y = box.y,
                 .width = MAX (box.width - widest - 14, 1),
                 .height = height * count };

  wg_ruler_include (&ruler, panel->guide);
  wg_ruler_include (&ruler, ruler.low / 2);
  ruler.from = area.x;
  ruler.to = area.x + MAX (area.width - VALUE_ROOM * (has_cold ? 1.3 : 1), 1);
  wg_ruler_pad (&ruler, 0.03, TRUE);
  wg_ruler_draw_across (&ruler, cr, plot->theme, area);
  for (guint i = 0; i < count; i++)
    {
      const WgChartPoint *point = only_point (panel, i);
      WgBox row = { .x = area.x, .y = area.y + i * height, .width = area.width, .height = height };

      wg_label_draw (cr, &style, area.x - 8, row.y + height / 2, row_series (panel, i)->label);
      if (isnan (point->y))
        draw_fault_row (plot, cr, point->measurement, row);
      else
        draw_value_row (plot, cr, row_series (panel, i), point, &ruler, row);
      wg_chart_plot_add_region (
          plot, (WgBox){ .x = box.x, .y = row.y, .width = box.width, .height = height },
          row_series (panel, i), point);
    }
  wg_draw_rule (cr, plot->theme->axis, area.x, area.y, area.x, area.y + area.height);
  return TRUE;
}

static int
count_streams (const GArray *timeline)
{
  int count = 1;

  for (guint i = 0; i < timeline->len; i++)
    count = MAX (count, g_array_index (timeline, WgStreamSpan, i).stream + 1);
  return count;
}

static WgColor
span_color (const WgTheme *theme, int kind)
{
  static const guint styles[WG_N_SPAN_KINDS] = { 5, 4, 2 };

  return wg_theme_series_color (theme, styles[kind]);
}

static void
draw_span_key (cairo_t *cr, const WgTheme *theme, double x, double y)
{
  static const char *const names[WG_N_SPAN_KINDS] = { N_ ("Copy to the GPU"), N_ ("Kernel"),
                                                      N_ ("Copy to the host") };

  for (int kind = 0; kind < WG_N_SPAN_KINDS; kind++)
    {
      wg_color_set (cr, span_color (theme, kind));
      cairo_rectangle (cr, x, y - 5, 14, 10);
      cairo_fill (cr);
      x += 36
           + wg_label_draw (
               cr,
               &(WgLabelStyle){
                   .size = WG_TICK_FONT, .color = theme->text, .align_x = 0, .align_y = 0.5 },
               x + 19, y, _ (names[kind]));
    }
}

/* @lanes has one lane's height; the streams follow it downwards. */
static void
draw_call (const WgChartPlot *plot, cairo_t *cr, const WgMeasurement *point, const WgRuler *ruler,
           WgBox lanes, double label_room)
{
  int streams = count_streams (point->timeline);
  WgLabelStyle style = { .size = CLAMP (lanes.height - 2, 5, WG_TICK_FONT),
                         .color = plot->theme->text,
                         .align_x = 1,
                         .align_y = 0.5,
                         .max_width = label_room - 8 };

  for (int i = 0; i < streams; i++)
    {
      g_autofree char *name = streams > 1 ? g_strdup_printf (_ ("Stream %d of %d"), i + 1, streams)
                                          : g_strdup (_ ("One stream"));

      wg_label_draw (cr, &style, lanes.x - 8, lanes.y + (i + 0.5) * lanes.height, name);
    }
  for (guint i = 0; i < point->timeline->len; i++)
    {
      const WgStreamSpan *span = &g_array_index (point->timeline, WgStreamSpan, i);
      double start = wg_ruler_map (ruler, span->start);

      wg_color_set (cr, span_color (plot->theme, (int) span->kind));
      cairo_rectangle (cr, start, lanes.y + (span->stream + 0.15) * lanes.height,
                       fmax (wg_ruler_map (ruler, span->end) - start - 1, 1), lanes.height * 0.7);
      cairo_fill (cr);
    }
}

gboolean
wg_timeline_draw (const WgChartPlot *plot, cairo_t *cr, const WgChartPanel *panel, WgBox box)
{
  g_autofree char *title = g_strdup (_ ("Time from the start"));
  WgAxis axis = { .title = title, .unit = WG_QUANTITY_SECONDS, .log = FALSE };
  WgBox area = { .x = box.x + 100,
                 .y = box.y + 20,
                 .width = MAX (box.width - 108, 1),
                 .height = MAX (box.height - 20 - WG_ACROSS_HEIGHT, 1) };
  WgRuler ruler = {
    .axis = &axis, .low = NAN, .high = NAN, .from = area.x, .to = area.x + area.width
  };
  double lanes = 0;
  double y = area.y;

  for (guint i = 0; i < panel->curves->len; i++)
    {
      const GArray *timeline = only_point (panel, i)->measurement->timeline;

      lanes += count_streams (timeline) + (i > 0 ? 0.6 : 0);
      for (guint j = 0; j < timeline->len; j++)
        wg_ruler_include (&ruler, g_array_index (timeline, WgStreamSpan, j).end);
    }

  double height = MIN (area.height / MAX (lanes, 1), MAX_ROW_HEIGHT);

  area.height = height * lanes;
  wg_ruler_pad (&ruler, 0.02, TRUE);
  wg_ruler_draw_across (&ruler, cr, plot->theme, area);
  draw_span_key (cr, plot->theme, area.x, box.y + 8);
  for (guint i = 0; i < panel->curves->len; i++)
    {
      const WgChartPoint *point = only_point (panel, i);
      double all = height * count_streams (point->measurement->timeline);

      draw_call (plot, cr, point->measurement, &ruler,
                 (WgBox){ .x = area.x, .y = y, .width = area.width, .height = height },
                 area.x - box.x);
      wg_chart_plot_add_region (plot,
                                (WgBox){ .x = box.x, .y = y, .width = box.width, .height = all },
                                row_series (panel, i), point);
      y += all + height * 0.6;
    }
  return panel->curves->len > 0;
}
