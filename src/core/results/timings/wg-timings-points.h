/* Gathers timings into points. Only timings that agree in everything become one point's samples. */
#pragma once

#include "results/wg-results.h"

#define WG_TIMINGS_MAX_COLUMNS 256

/* One row of a table, or one run of a benchmark. Its texts are borrowed, and may be NULL. */
typedef struct
{
  const char *variant;
  const char *workload;
  const char *device;
  const char *dtype;
  WgExtent extent;
  gboolean is_amount; /* the size is not a matrix's side, so no rate follows from it */
  int64_t block_size;
  int64_t threads;

  /* An object of texts: whatever else describes the timing. Those members that tell two points
   * apart are added to the variants' names. */
  const json_t *others;

  WgStatus status;
  const char *reason;
  double seconds;

  /* Where @seconds summarises samples that the file does not hold, their quartiles; otherwise 0. */
  double seconds_low;
  double seconds_high;
} WgImportedTiming;

typedef struct WgTimingPoints WgTimingPoints;

WgTimingPoints *wg_timing_points_new (void);
gboolean wg_timing_points_add (WgTimingPoints *self, const WgImportedTiming *timing,
                               GError **error);
guint wg_timing_points_count (const WgTimingPoints *self);

/* Names the points, and adds them to @results. */
void wg_timing_points_finish (WgTimingPoints *self, WgResults *results);
void wg_timing_points_free (WgTimingPoints *self);

/* Appends " name=value" to a variant's name, or " value" if @name is empty. */
void wg_timing_append_parameter (GString *variant, const char *name, const char *value);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WgTimingPoints, wg_timing_points_free)
