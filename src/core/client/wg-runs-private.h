/* What the files of WgRuns share. */
#pragma once

#include "client/wg-runs.h"

struct _WgRunEntry
{
  GObject parent_instance;
  GPtrArray *results; /* of WgResults */
  gboolean shown;
  gboolean in_history;
  gboolean loaded; /* its measurements are there, and not only its header */
  gboolean loading;

  /* The rest is only for a run that was started in this window. */
  WgRuns *owner;
  WgChild *child;
  char *destination;       /* of the route that it runs on */
  WgResultsWriter *writer; /* keeps it in the history while it runs */
  double progress;
  GString *notices; /* what the child has said, to show when it ends */
};

struct _WgRuns
{
  GObject parent_instance;
  GPtrArray *entries;
  GPtrArray *pending_paths; /* those that were opened since the main loop was last idle */
  guint pending_source;
  guint n_loads; /* how many threads are reading files */
  GCancellable *cancellable;
  char *point_label; /* of the point that is being measured */
};

/* Whether it is a single file that the user opened. */
gboolean wg_run_entry_is_opened_file (WgRunEntry *self);

/* Call this after adding, replacing or renaming its results. */
void wg_run_entry_notify_results (WgRunEntry *self);

/* Ends its child, if it has one, and finishes its file in the history. */
void wg_run_entry_stop (WgRunEntry *self);

void wg_runs_emit_changed (WgRuns *self);
void wg_runs_emit_problem (WgRuns *self, const char *message);
void wg_runs_notify_running (WgRuns *self);
void wg_runs_notify_progress (WgRuns *self);

/* Takes the reference to @entry. */
void wg_runs_insert (WgRuns *self, guint position, WgRunEntry *entry);

/* Takes @entry out of the list, if it is there, and leaves its file alone. */
void wg_runs_drop (WgRuns *self, WgRunEntry *entry);

/* These read on another thread. */
void wg_runs_read_history (WgRuns *self);
void wg_runs_read_entry (WgRuns *self, WgRunEntry *entry);
