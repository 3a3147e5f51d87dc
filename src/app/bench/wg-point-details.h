/* One point in a dialog: its samples, its numbers, and ways to its result and error heatmaps. */
#pragma once

#include "app/wg-workspace.h"
#include "results/wg-chart.h"

#define WG_TYPE_POINT_DETAILS (wg_point_details_get_type ())
G_DECLARE_FINAL_TYPE (WgPointDetails, wg_point_details, WG, POINT_DETAILS, AdwBin)

void wg_point_details_present (GtkWidget *parent, WgWorkspace *workspace, const WgChartPoint *point,
                               const char *series);
