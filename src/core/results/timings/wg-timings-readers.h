/* One reader for each kind of file. Each adds measurements to @results. */
#pragma once

#include "results/timings/wg-timings-points.h"

/* @text is UTF-8. @workload, which may be NULL, turns rates into times. */
gboolean wg_timings_read_table (const GString *text, const char *workload, WgResults *results,
                                GError **error);

/* The JSON of Google Benchmark or of nvbench. */
gboolean wg_timings_read_json (const GString *text, WgResults *results, GError **error);

/* These add the timings of one element of the file's "benchmarks". For Google Benchmark, @timed is
 * the set of the names that have had a time already. */
gboolean wg_timings_add_google_run (const json_t *benchmarks, size_t position, GHashTable *timed,
                                    WgTimingPoints *points, GError **error);
gboolean wg_timings_add_nvbench (const json_t *benchmark, WgTimingPoints *points, GError **error);

/* Finds @timing's size among @parameters, an array of [name, value], in which a name may be empty.
 * The other parameters are appended to @variant. */
void wg_timing_take_parameters (WgImportedTiming *timing, const json_t *parameters,
                                GString *variant);

/* Sets the quartiles that a normal distribution with that relative @deviation would have. */
void wg_timing_set_deviation (WgImportedTiming *timing, double deviation);
