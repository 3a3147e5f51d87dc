/* The header of a table of timings: which columns there are, and which of them are used. */
#pragma once

#include "base/wg-error.h"
#include "results/timings/wg-timings-column.h"

typedef struct
{
  char separator;
  GArray *columns;        /* of WgTimingsColumn */
  int chosen[WG_N_ROLES]; /* the position of each role's best column, or -1 */
  GArray *measures;       /* the positions of the times that are read, or else of the rates */
  gboolean names_series;  /* the measures are of different things, as in cpu_ms and gpu_ms */
  gboolean is_our_export; /* Warpglass wrote it */
  int n_understood;
} WgTimingsHeader;

/* Reads @line under the separator that makes the most sense of it. NULL if no name is understood.
 */
WgTimingsHeader *wg_timings_header_new (const char *line);

/* The same for names that are known, in the order of the columns. */
WgTimingsHeader *wg_timings_header_new_for_names (char separator, char **names, guint count);
void wg_timings_header_free (WgTimingsHeader *self);

/* Fails, with the cause, unless the header has a size and either a time or a rate. */
gboolean wg_timings_header_check (const WgTimingsHeader *self, GError **error);

static inline WgTimingsColumn *
wg_timings_header_get (const WgTimingsHeader *self, guint position)
{
  return &g_array_index (self->columns, WgTimingsColumn, position);
}

/* The fields of @line, without the empty ones at its end. Between blanks, a unit stays with the
 * field before it: "Time (ms)", "3.2 ms". */
GPtrArray *wg_timings_split (const char *line, char separator);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WgTimingsHeader, wg_timings_header_free)
