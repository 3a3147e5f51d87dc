/* Draws a fleet as a heatmap of devices by workloads. */
#pragma once

#include "plot/wg-chart-plot.h"
#include "results/wg-fleet.h"

typedef struct
{
  const WgFleet *fleet;
  const WgTheme *theme;
  gboolean bare; /* without the title and the sentence */

  /* Set by each drawing. The first rows are tall and named; the rest share what is left. */
  WgRect grid;
  guint tall_rows;
  double tall_height;
  double thin_height;
} WgFleetPlot;

/* A WgDrawFunc, whose @plot is a WgFleetPlot. */
void wg_fleet_plot_draw (cairo_t *cr, double width, double height, void *plot);

void wg_fleet_plot_suggest_size (const WgFleet *fleet, int *width, int *height);

WgRect wg_fleet_plot_get_cell (const WgFleetPlot *self, guint row, guint column);

/* FALSE outside the grid. */
gboolean wg_fleet_plot_find_cell (const WgFleetPlot *self, double x, double y, guint *row,
                                  guint *column);
