/* Turns what the user asked for into the points to measure. */
#pragma once

#include "bench/wg-fixture.h"
#include "results/wg-preset.h"

typedef struct
{
  char *target;
  GArray *points;           /* of WgPoint, by rising size, so that the curves grow together */
  GPtrArray *devices;       /* those of the points */
  GPtrArray *notices;       /* translated sentences on what was left out */
  double max_time;          /* the limit for each point, in seconds */
  int rounds;               /* each point is timed once in each round */
  double seconds_per_point; /* how long to time each point for, over all its rounds */
  double budget;            /* the limit for the whole run, in seconds; may be infinite */
  gboolean flush_caches;
  gboolean time_first_call; /* nothing may run before a point's first call */
} WgSchedule;

/* Fails with WG_ERROR_USAGE, WG_ERROR_LIMIT or WG_ERROR_NO_DEVICE. */
WgSchedule *wg_schedule_new (const WgBenchOptions *options, GError **error);
void wg_schedule_free (WgSchedule *self);

/* Fails unless the inputs can be drawn from this range, and their products stay finite. */
gboolean wg_schedule_check_range (WgDtype dtype, double low, double high, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WgSchedule, wg_schedule_free)
