/* What the files that draw a chart share. */
#pragma once

#include "plot/wg-chart-plot.h"
#include "plot/wg-label.h"
#include "plot/wg-ticks.h"

#define WG_TICK_FONT 11
#define WG_AXIS_FONT 12

/* The height that an x axis needs for its tick labels and its title. */
#define WG_X_AXIS_HEIGHT 40

/* Maps the values of an axis to coordinates on the page. */
typedef struct
{
  const WgAxis *axis;

  /* The range of values. Both are NaN until a value is included. */
  double low;
  double high;

  /* The coordinates that @low and @high map to. */
  double from;
  double to;
} WgRuler;

/* Widens the range to hold @value, unless the axis cannot show it. */
void wg_ruler_include (WgRuler *self, double value);

/* Widens the range by @fraction at each end. If @from_zero, a linear range starts at 0 instead. */
void wg_ruler_pad (WgRuler *self, double fraction, gboolean from_zero);
double wg_ruler_map (const WgRuler *self, double value);

/* Round values that lie about @spacing apart on the page, or farther. */
void wg_ruler_get_ticks (const WgRuler *self, double spacing, WgTicks *ticks);

/* The grid lines, tick labels and title of an axis along the bottom of @area. */
void wg_ruler_draw_x_axis (const WgRuler *self, cairo_t *cr, const WgTheme *theme, WgRect area);

/* A crisp horizontal or vertical line. */
void wg_draw_rule (cairo_t *cr, WgColor color, double x0, double y0, double x1, double y1);

/* Sets the colour, width and dashes of a series' line. */
void wg_series_set_line (const WgSeries *self, cairo_t *cr, const WgTheme *theme);
void wg_series_draw_marker (const WgSeries *self, cairo_t *cr, const WgTheme *theme, double x,
                            double y, gboolean hollow);

/* A cross for a wrong result, a barred circle for a refused launch. */
void wg_draw_fault (cairo_t *cr, const WgTheme *theme, WgStatus status, double x, double y);

void wg_chart_plot_add_region (const WgChartPlot *plot, WgRect box, const WgSeries *series,
                               const WgChartPoint *point);

/* Draws the legend at the bottom of @box, and takes its height out of @box. */
void wg_chart_legend_draw (const WgChartPlot *plot, cairo_t *cr, WgRect *box);

/* About the height that the legend needs in a picture of the suggested width. */
int wg_chart_legend_suggest_height (const WgChart *chart);

/* Each draws one kind of panel, and returns FALSE if there was nothing to draw. */
gboolean wg_lines_draw (const WgChartPlot *plot, cairo_t *cr, const WgChartPanel *panel,
                        WgRect box);
gboolean wg_rows_draw (const WgChartPlot *plot, cairo_t *cr, const WgChartPanel *panel, WgRect box);
gboolean wg_timeline_draw (const WgChartPlot *plot, cairo_t *cr, const WgChartPanel *panel,
                           WgRect box);
