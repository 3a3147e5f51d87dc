/* Decides whether one point's time differs from a reference by more than a second run could. */
#pragma once

#include "results/wg-fleet.h"
#include "results/wg-measurement.h"

/* The three control loops, and the periods of a GPU's two clocks. */
#define WG_N_CONTROLS 5

/* What a verdict needs of a timed point. A number is NaN where it is not known. */
typedef struct
{
  double seconds;

  /* The lower quartile, which other work on the machine moves far less than the median. */
  double fast_seconds;
  double error;   /* the standard error of fast_seconds, as a share of it */
  double degrees; /* the degrees of freedom of that error */
  double unseen;  /* the share by which a second run could differ without the rounds showing it */
  double spread;  /* the distance between the quartiles of its rounds, as a share */
  double drift;   /* the same for its control */
  double above;   /* the distance from the lower quartile of its rounds up to the slowest */
  double below;   /* and down to the fastest */
  double controls[WG_N_CONTROLS]; /* a larger one means a slower machine */
  double scatter; /* of a reference, the deviation among other devices or points; or 0 */
  int64_t threads;
  gboolean has_rounds;
  gboolean throttled;
  gboolean shared;
} WgTiming;

WgTiming wg_timing_from_point (const WgMeasurement *point);

/* The reference of a fleet, from an array of at least one WgTiming. */
WgTiming wg_timing_find_typical (const GArray *timings);

/* For points that lack rounds, the scatter that their @ratios between two runs show. */
double wg_timing_find_burst_scatter (const GArray *ratios);

/* The control that moved most, as its time in @self over that in @reference; NaN if there is none.
 */
double wg_timing_get_machine_ratio (const WgTiming *self, const WgTiming *reference);

typedef struct WgChangeTest WgChangeTest;

/* For @n_points comparisons, which share the chance of a false alarm. A change below @threshold
 * never counts. */
WgChangeTest *wg_change_test_new (guint n_points, double threshold);
void wg_change_test_free (WgChangeTest *self);

typedef struct
{
  WgStanding standing;    /* same, inconclusive, faster or slower */
  double smallest_change; /* the least slowdown that would have been found; 0.2 is 20% */
  const char *reason;     /* translated, or NULL */
} WgChange;

/* With @judges_machine, a device that was itself slow or throttled is a finding. Without, it is the
 * code that is judged, and that much of a change is put down to the machine. */
WgChange wg_change_test_run (WgChangeTest *self, const WgTiming *timing, const WgTiming *reference,
                             gboolean judges_machine);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WgChangeTest, wg_change_test_free)
