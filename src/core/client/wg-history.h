/* Past runs, kept as files of results in the user's data folder. */
#pragma once

#include "results/wg-results-writer.h"

/* Starts keeping @run, whose path becomes the new file's. */
WgResultsWriter *wg_history_start (WgResults *run, GError **error);

/* WgResults with only their headers, the newest first. Files that cannot be read are left out. */
GPtrArray *wg_history_list (void);

/* The path of the newest run of this name, or for "1", "2"… of the newest, the one before it and
 * so on. Free with g_free(). */
char *wg_history_find (const char *name, GError **error);

/* Rewrites only the header, so that nothing a later version recorded is lost. */
gboolean wg_history_rename (const char *path, const char *name, GError **error);
gboolean wg_history_delete (const char *path, GError **error);
