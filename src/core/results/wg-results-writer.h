/* Writes a run as it goes, so that a crash or a full disk keeps every finished point. */
#pragma once

#include "results/wg-results.h"

typedef struct WgResultsWriter WgResultsWriter;

/* Replaces @path, a .jsonl or .csv file, with the header of @results. */
WgResultsWriter *wg_results_writer_new (WgResults *results, const char *path, GError **error);

/* Appends the measurements that the results have gained, and now and then renews those that were
 * replaced. A failure leaves only whole lines. */
gboolean wg_results_writer_flush (WgResultsWriter *self, GError **error);

/* Brings every line up to date. */
gboolean wg_results_writer_finish (WgResultsWriter *self, GError **error);
void wg_results_writer_free (WgResultsWriter *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WgResultsWriter, wg_results_writer_free)
