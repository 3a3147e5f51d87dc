/* What the files of WgRuns share. */
#pragma once

#include <gio/gio.h>

#include "client/wg-runs.h"

struct _WgRuns
{
  GObject parent_instance;
  GPtrArray *entries;
  GPtrArray *pending; /* paths that were opened since the last idle moment */
  guint pending_source;
  guint n_loads; /* threads that are reading files */
  GCancellable *cancellable;
  char *label; /* of the point that is being measured */
};

/* Emits "listed" and "changed". */
void wg_runs_emit_listed (WgRuns *self);

/* Emits "problem". */
void wg_runs_report (WgRuns *self, const char *message);

/* NULL until its child has written a header. */
WgResults *wg_run_entry_get_first (const WgRunEntry *entry);

/* Ends its child, if it has one, and finishes its file in the history. */
void wg_run_entry_stop (WgRunEntry *entry);

/* Takes over @run, which may be NULL. A @position of -1 is the end. */
WgRunEntry *wg_runs_add_entry (WgRuns *self, int position, WgResults *run);

/* Hides the runs that have ended. A single opened file stays, unless @files_too. */
void wg_runs_hide_ended (WgRuns *self, gboolean files_too);

/* Takes @paths; NULL stands for the history. */
void wg_runs_start_reading (WgRuns *self, char **paths);
