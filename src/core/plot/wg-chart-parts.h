/* What the files that draw a chart share. */
#pragma once

#include "plot/wg-chart-plot.h"
#include "plot/wg-label.h"
#include "plot/wg-ticks.h"

#define WG_TICK_FONT 11
#define WG_AXIS_FONT 12

/* An axis's range, laid from one coordinate to another. */
typedef struct
{
  const WgAxis *axis;
  double low;
  double high; /* NaN until it includes something */
  double from;
  double to;
} WgRuler;

void wg_ruler_include (WgRuler *self, double value);

/* Widens the range a little; a linear one also to 0, if @from_zero. */
void wg_ruler_pad (WgRuler *self, double fraction, gboolean from_zero);
double wg_ruler_map (const WgRuler *self, double value);
void wg_ruler_get_ticks (const WgRuler *self, double spacing, WgTicks *ticks);

/* The grid lines, tick labels and title of an axis along the bottom of @area. */
void wg_ruler_draw_across (const WgRuler *self, cairo_t *cr, const WgTheme *theme, WgBox area);
#define WG_ACROSS_HEIGHT 40

/* A crisp horizontal or vertical line. */
void wg_draw_rule (cairo_t *cr, WgColor color, double x0, double y0, double x1, double y1);

/* Sets the colour, width and dashes of a series' line. */
void wg_series_set_line (const WgSeries *self, cairo_t *cr, const WgTheme *theme);
void wg_series_draw_marker (const WgSeries *self, cairo_t *cr, const WgTheme *theme, double x,
                            double y, gboolean hollow);

/* A cross for a wrong result, a barred circle for a refused launch. */
void wg_draw_fault (cairo_t *cr, const WgTheme *theme, WgStatus status, double x, double y);

void wg_chart_plot_add_region (const WgChartPlot *plot, WgBox box, const WgSeries *series,
                               const WgChartPoint *point);

/* Each gives FALSE if there was nothing to draw. */
gboolean wg_lines_draw (const WgChartPlot *plot, cairo_t *cr, const WgChartPanel *panel, WgBox box);
gboolean wg_rows_draw (const WgChartPlot *plot, cairo_t *cr, const WgChartPanel *panel, WgBox box);
gboolean wg_timeline_draw (const WgChartPlot *plot, cairo_t *cr, const WgChartPanel *panel,
                           WgBox box);
