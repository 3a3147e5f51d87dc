/* The files that a running benchmark writes. However it ends, they hold the points so far, and a
 * file that was there before is replaced only by a finished run. */
#pragma once

#include "results/wg-results.h"

typedef struct WgBenchOutputs WgBenchOutputs;

/* Prints a run that is over. After a signal it is called on another thread. */
typedef void (*WgBenchReportFunc) (WgResults *run, const void *user_data);

/* Checks every name before any file is written. @patterns may be NULL. From now on, SIGINT, SIGTERM
 * and SIGHUP finish the files, call @report and end the process. */
WgBenchOutputs *wg_bench_outputs_new (WgResults *run, char **patterns, gboolean keep_in_history,
                                      WgBenchReportFunc report, const void *user_data,
                                      GError **error);

/* Puts @measurement, which it takes, at its @position in the run and the files. */
gboolean wg_bench_outputs_put (WgBenchOutputs *self, guint position, WgMeasurement *measurement,
                               GError **error);

/* Finishes the files, calls the report and frees @self. Unless the run is @complete, its points
 * stay provisional. */
gboolean wg_bench_outputs_finish (WgBenchOutputs *self, gboolean complete, GError **error);
