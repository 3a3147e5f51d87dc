/* Panels with a row for each thing: the points of one size, and the streams of a timeline. */
#include <math.h>

#include "base/wg-format.h"
#include "plot/wg-chart-parts.h"

#define MAX_ROW_HEIGHT 44
/* Kept free after the longest stem, for its number. */
#define VALUE_ROOM 84

/* Between the streams of one call and those of the next, in lanes. */
#define CALL_GAP 0.6

static const struct
{
  const char *label;
  guint color; /* an index into the theme's series colours */
} span_kinds[WG_N_SPAN_KINDS] = {
  [WG_SPAN_UPLOAD] = { N_ ("Copy to the GPU"), 5 },
  [WG_SPAN_KERNEL] = { N_ ("Kernel"), 4 },
  [WG_SPAN_DOWNLOAD] = { N_ ("Copy to the host"), 2 },
};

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
draw_fault_row (const WgChartPlot *plot, cairo_t *cr, const WgMeasurement *point, WgRect row)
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

/* Marks the time of the first call, and labels it to the right of @stem_end. */
static void
draw_first_call (const WgChartPlot *plot, cairo_t *cr, const WgSeries *series, double seconds,
                 const WgRuler *ruler, double stem_end, double y)
{
  WgLabelStyle style = { .size = WG_TICK_FONT, .color = plot->theme->dim_text, .align_y = 0.5 };
  double x = wg_ruler_map (ruler, seconds);
  g_autofree char *time = wg_format_seconds (seconds);
  g_autofree char *text = g_strdup_printf (_ ("first call %s"), time);

  wg_series_draw_marker (series, cr, plot->theme, x, y, TRUE);
  wg_label_draw (cr, &style, fmax (stem_end, x) + 10, y, text);
}

/* A value is a stem with a marker. A bar's length would mean nothing on a log axis. */
static void
draw_value_row (const WgChartPlot *plot, cairo_t *cr, const WgSeries *series,
                const WgChartPoint *point, const WgRuler *ruler, WgRect row)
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
      double low = wg_ruler_map (ruler, point->low);
      double high = wg_ruler_map (ruler, point->high);

      end = fmax (end, high);
      cairo_rectangle (cr, low, middle - 2.5, high - low, 5);
      cairo_fill (cr);
    }
  if (!isnan (point->cold))
    draw_first_call (plot, cr, series, point->cold, ruler, end, middle);
  wg_series_draw_marker (series, cr, plot->theme, x, middle, series->companion);
  if (isnan (point->cold))
    wg_label_draw (cr, &style, end + 10, middle, text);
  else
    {
      /* The first call is to the right, so the number goes above the marker. */
      style.align_x = x - row.x > 30 ? 0.5 : 0;
      style.align_y = 1;
      wg_label_draw (cr, &style, x, middle - 3, text);
    }
}

gboolean
wg_rows_draw (const WgChartPlot *plot, cairo_t *cr, const WgChartPanel *panel, WgRect box)
{
  guint count = panel->curves->len;
  WgRuler ruler = { .axis = &panel->y, .low = NAN, .high = NAN };
  WgLabelStyle style = { .size = WG_AXIS_FONT,
                         .color = plot->theme->text,
                         .align_x = 1,
                         .align_y = 0.5,
                         .max_width = box.width * 0.42 };
  double height = CLAMP ((box.height - WG_X_AXIS_HEIGHT) / MAX (count, 1), 1, MAX_ROW_HEIGHT);
  double widest = 0;
  gboolean has_cold = FALSE;

  style.size = CLAMP (height - 2, 5, WG_AXIS_FONT);
  style.max_lines = height >= 30 ? 2 : 1;
  for (guint i = 0; i < count; i++)
    {
      const WgChartPoint *point = only_point (panel, i);

      wg_ruler_include (&ruler, point->y);
      wg_ruler_include (&ruler, point->high);
      wg_ruler_include (&ruler, point->cold);
      has_cold |= !isnan (point->cold);
      widest = fmax (widest, wg_label_measure (cr, &style, row_series (panel, i)->label, NULL));
    }
  if (count == 0)
    return FALSE;

  WgRect area = { .x = round (box.x + widest + 10),
                  .y = box.y,
                  .width = MAX (box.width - widest - 14, 1),
                  .height = height * count };

  wg_ruler_include (&ruler, panel->guide);
  /* On a log axis, this gives the smallest value a stem too. */
  wg_ruler_include (&ruler, ruler.low / 2);
  ruler.from = area.x;
  ruler.to = area.x + MAX (area.width - VALUE_ROOM * (has_cold ? 1.3 : 1), 1);
  wg_ruler_pad (&ruler, 0.03, TRUE);
  wg_ruler_draw_x_axis (&ruler, cr, plot->theme, area);
  for (guint i = 0; i < count; i++)
    {
      const WgChartPoint *point = only_point (panel, i);
      WgRect row = { .x = area.x, .y = area.y + i * height, .width = area.width, .height = height };

      wg_label_draw (cr, &style, area.x - 8, row.y + height / 2, row_series (panel, i)->label);
      if (isnan (point->y))
        draw_fault_row (plot, cr, point->measurement, row);
      else
        draw_value_row (plot, cr, row_series (panel, i), point, &ruler, row);
      wg_chart_plot_add_region (
          plot, (WgRect){ .x = box.x, .y = row.y, .width = box.width, .height = height },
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
  return wg_theme_series_color (theme, span_kinds[kind].color);
}

static void
draw_span_key (cairo_t *cr, const WgTheme *theme, double x, double y)
{
  WgLabelStyle style = { .size = WG_TICK_FONT, .color = theme->text, .align_y = 0.5 };

  for (int kind = 0; kind < WG_N_SPAN_KINDS; kind++)
    {
      wg_color_set (cr, span_color (theme, kind));
      cairo_rectangle (cr, x, y - 5, 14, 10);
      cairo_fill (cr);
      x += 36 + wg_label_draw (cr, &style, x + 19, y, _ (span_kinds[kind].label));
    }
}

/* Draws a lane for each stream of one call. @lanes is the first lane; the others are below it. */
static void
draw_call (const WgChartPlot *plot, cairo_t *cr, const WgMeasurement *point, const WgRuler *ruler,
           WgRect lanes, double label_room)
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
wg_timeline_draw (const WgChartPlot *plot, cairo_t *cr, const WgChartPanel *panel, WgRect box)
{
  g_autofree char *title = g_strdup (_ ("Time from the start"));
  WgAxis axis = { .title = title, .unit = WG_QUANTITY_SECONDS, .log = FALSE };
  WgRect area = { .x = box.x + 100,
                  .y = box.y + 20,
                  .width = MAX (box.width - 108, 1),
                  .height = MAX (box.height - 20 - WG_X_AXIS_HEIGHT, 1) };
  WgRuler ruler = {
    .axis = &axis, .low = NAN, .high = NAN, .from = area.x, .to = area.x + area.width
  };
  double lanes = 0;
  double y = area.y;

  for (guint i = 0; i < panel->curves->len; i++)
    {
      const GArray *timeline = only_point (panel, i)->measurement->timeline;

      lanes += count_streams (timeline) + (i > 0 ? CALL_GAP : 0);
      for (guint j = 0; j < timeline->len; j++)
        wg_ruler_include (&ruler, g_array_index (timeline, WgStreamSpan, j).end);
    }

  double height = MIN (area.height / MAX (lanes, 1), MAX_ROW_HEIGHT);

  area.height = height * lanes;
  wg_ruler_pad (&ruler, 0.02, TRUE);
  wg_ruler_draw_x_axis (&ruler, cr, plot->theme, area);
  draw_span_key (cr, plot->theme, area.x, box.y + 8);
  for (guint i = 0; i < panel->curves->len; i++)
    {
      const WgChartPoint *point = only_point (panel, i);
      double call_height = height * count_streams (point->measurement->timeline);

      draw_call (plot, cr, point->measurement, &ruler,
                 (WgRect){ .x = area.x, .y = y, .width = area.width, .height = height },
                 area.x - box.x);
      wg_chart_plot_add_region (
          plot, (WgRect){ .x = box.x, .y = y, .width = box.width, .height = call_height },
          row_series (panel, i), point);
      y += call_height + height * CALL_GAP;
    }
  return panel->curves->len > 0;
}
