/* Shows a chart or a fleet, and lets the pointer and the keys walk its parts.
 *
 *   void point-activated (WgChartView *, const WgChartPoint *point, const char *series);
 *   void series-toggled (WgChartView *, const char *label);
 */
#pragma once

#include <gtk/gtk.h>

#include "results/wg-chart.h"
#include "results/wg-fleet.h"

#define WG_TYPE_CHART_VIEW (wg_chart_view_get_type ())
G_DECLARE_FINAL_TYPE (WgChartView, wg_chart_view, WG, CHART_VIEW, GtkDrawingArea)

/* Borrows one of the two, or neither, until the next call. */
void wg_chart_view_show (WgChartView *self, const WgChart *chart, const WgFleet *fleet);
