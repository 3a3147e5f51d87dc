/* An item of WgRuns: one run, or all the files of a fleet.
 *
 * Its properties are "title", "subtitle", "has-results", "running" and "shown". Only "shown" can be
 * set. */
#pragma once

#include "client/wg-child.h"
#include "results/wg-results-writer.h"

#define WG_TYPE_RUN_ENTRY (wg_run_entry_get_type ())
G_DECLARE_FINAL_TYPE (WgRunEntry, wg_run_entry, WG, RUN_ENTRY, GObject)

/* The results of its first run, or NULL until its child has written a header. A run of the history
 * has only its header until it has been shown. */
WgResults *wg_run_entry_get_first (WgRunEntry *self);

/* Plain text, which is empty while it has no results. Free with g_free(). */
char *wg_run_entry_dup_title (WgRunEntry *self);
char *wg_run_entry_dup_subtitle (WgRunEntry *self);

gboolean wg_run_entry_is_fleet (WgRunEntry *self);
gboolean wg_run_entry_is_in_history (WgRunEntry *self);
gboolean wg_run_entry_is_running (WgRunEntry *self);

/* The host that it was started on, as given to ssh. NULL for this machine and for files. */
const char *wg_run_entry_get_host_name (WgRunEntry *self);

/* The child that is measuring, or NULL. */
WgChild *wg_run_entry_get_child (WgRunEntry *self);

/* Whether it is on the chart. */
void wg_run_entry_set_shown (WgRunEntry *self, gboolean shown);
