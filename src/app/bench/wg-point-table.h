/* The table under the chart: every point, or what a comparison found.
 *
 *   void point-activated (WgPointTable *, const WgChartPoint *point, const char *series);
 */
#pragma once

#include <adwaita.h>

#include "results/wg-outliers.h"

#define WG_TYPE_POINT_TABLE (wg_point_table_get_type ())
G_DECLARE_FINAL_TYPE (WgPointTable, wg_point_table, WG, POINT_TABLE, AdwBin)

/* @runs holds WgResults. @workload, unless NULL, is the only one to list. */
void wg_point_table_show_points (WgPointTable *self, GPtrArray *runs, const char *workload);
void wg_point_table_show_findings (WgPointTable *self, const WgFindings *findings);
