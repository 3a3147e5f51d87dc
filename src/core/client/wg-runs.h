/* The runs that the Benchmarks page can show: those in progress, the history and opened files.
 * Signals, always from the main loop:
 *
 *   void listed (WgRuns *);                 an entry came or went, or was shown, hidden or renamed
 *   void changed (WgRuns *);                what is shown changed, or whether it is busy
 *   void progressed (WgRuns *);             only the progress changed
 *   void problem (WgRuns *, const char *);  something to tell the user
 */
#pragma once

#include "client/wg-child.h"
#include "results/wg-results-writer.h"

/* More runs than this make a fleet, which is compared rather than charted. */
#define WG_MOST_CHARTED_RUNS 12

#define WG_TYPE_RUNS (wg_runs_get_type ())
G_DECLARE_FINAL_TYPE (WgRuns, wg_runs, WG, RUNS, GObject)

/* One run, or a fleet's files. Read-only, and good until the next "listed". */
typedef struct
{
  GPtrArray *results; /* of WgResults; one header until a run of the history has been shown */
  gboolean shown;
  gboolean in_history;
  gboolean loaded; /* its measurements are there, and not only its header */
  WgChild *child;  /* while it runs */

  /* The rest is private. */
  WgRuns *owner;
  char *destination;       /* of the route that it runs on */
  WgResultsWriter *writer; /* keeps it in the history while it runs */
  double progress;
  gboolean loading;
  GString *notices; /* what the child has said, to show when it ends */
} WgRunEntry;

/* Starts reading the history. */
WgRuns *wg_runs_new (void);

/* The newest comes first. An entry has no results until its child has started. */
guint wg_runs_count (WgRuns *self);
WgRunEntry *wg_runs_get (WgRuns *self, guint position);

/* Runs `bench` with these @options, in place of the finished runs and fleets that are shown. */
void wg_runs_start (WgRuns *self, WgRoute *route, const char *const *options);

/* Ends every child at once, and keeps what they finished. */
void wg_runs_cancel (WgRuns *self);

/* The same for one entry that is running. */
void wg_runs_cancel_entry (WgRuns *self, WgRunEntry *entry);

gboolean wg_runs_is_running (WgRuns *self);
gboolean wg_runs_is_loading (WgRuns *self);

/* How far the slowest run is, from 0 to 1. *@label names the point that is being measured. */
double wg_runs_get_progress (WgRuns *self, const char **label);

/* Shows a file beside the runs that are shown. A folder, or many files opened together, become one
 * entry. */
void wg_runs_open (WgRuns *self, const char *path);

void wg_runs_set_shown (WgRuns *self, WgRunEntry *entry, gboolean shown);
gboolean wg_runs_rename (WgRuns *self, WgRunEntry *entry, const char *name, GError **error);

/* Deletes a run of the history; an opened file is only closed. */
gboolean wg_runs_remove (WgRuns *self, WgRunEntry *entry, GError **error);

/* A new array of the shown WgResults, the oldest entry first. */
GPtrArray *wg_runs_list_shown (WgRuns *self);
