/* Draws a chart: its headings, panels, legend and caption. */
#pragma once

#include "plot/wg-rect.h"
#include "plot/wg-theme.h"
#include "results/wg-chart.h"

/* Where a point or a legend's entry was drawn. */
typedef struct
{
  WgRect box;
  const WgSeries *series;
  const WgChartPoint *point; /* NULL in the legend */
} WgChartRegion;

typedef struct
{
  const WgChart *chart;
  const WgTheme *theme;
  gboolean bare;   /* without the title and the sentence, which a window shows itself */
  GArray *regions; /* of WgChartRegion, filled anew by each drawing; or NULL */
} WgChartPlot;

/* A WgDrawFunc, whose @data is a WgChartPlot. */
void wg_chart_plot_draw (cairo_t *cr, double width, double height, void *data);

/* A size at which @chart's panels have room. */
void wg_chart_plot_suggest_size (const WgChart *chart, int *width, int *height);
