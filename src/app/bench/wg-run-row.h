/* One entry in the list of runs. It can be laid over the chart, named and removed. */
#pragma once

#include <adwaita.h>

#include "client/wg-runs.h"

#define WG_TYPE_RUN_ROW (wg_run_row_get_type ())
G_DECLARE_FINAL_TYPE (WgRunRow, wg_run_row, WG, RUN_ROW, AdwActionRow)

GtkWidget *wg_run_row_new (WgRuns *runs, WgRunEntry *entry);
