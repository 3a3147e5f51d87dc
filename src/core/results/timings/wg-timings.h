/* A user's own timings: a table, or the JSON of Google Benchmark or nvbench. They are never
 * verified. docs/own-timings.md says what is read. */
#pragma once

#include "results/wg-results.h"

/* Whether @text, which starts with a brace, is such JSON rather than Warpglass's results. */
gboolean wg_timings_is_json (const GString *text);

/* @text is UTF-8. A point's workload is empty unless the file gives it. A table that has only rates
 * needs one, and is taken to be of @workload, which may be NULL. */
WgResults *wg_timings_parse (const GString *text, const char *workload, GError **error);

/* Whether @line names the columns of a variant, a size, and a time or a rate. */
gboolean wg_timings_is_header (const char *line);

/* Gives @workload, and the rates that follow from it, to the measurements that have none. */
void wg_timings_assume_workload (WgResults *results, const char *workload);
