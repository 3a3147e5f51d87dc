/* Weighs a change of time against its noise. Shares are kept as logarithms, so that they add up.
 * scripts/measure-verdicts.py gives the error rates that follow from these constants. */
#include "results/wg-change.h"

#include <math.h>

#include "results/wg-estimates.h"

/* The chance that noise alone makes any point of a comparison slower. */
#define FALSE_ALARM 0.02
/* One burst of samples says nothing about the next run, so such a point gets a wide allowance. */
#define UNSEEN_IN_BURST 0.09
/* A point that barely followed the control within a run may still follow it this far between runs.
 */
#define LEAST_SENSITIVITY 0.5
/* How many times as long a call may take on a device that is shared or throttled. */
#define DISTURBED_FACTOR 4.0
/* A point is the same only if a slowdown of this share would have been found. */
#define SHARP_ENOUGH 0.25
/* A control that moved by less is not worth naming. */
#define NOTABLE_MACHINE_CHANGE 0.1
/* From this many devices or points, their scatter is known well enough to count as noise too. */
#define FEWEST_FOR_SCATTER 8
/* The worst of a run's bursts lies this much further out than a normal distribution's would. */
#define BURST_TAILS 3.0
/* Real changes to many points widen the scatter too, and must not hide one of over about twice. */
#define MOST_BURST_SCATTER 0.22
/* Student's test can tell little from a few rounds. But a second run does not take this many times
 * as long in its fastest round as the first did in its slowest. */
#define BEYOND_ALL_ROUNDS 1.5
#define FEWEST_REPETITIONS 3
#define MOST_DEGREES 100

struct WgChangeTest
{
  double tail;
  double threshold;
  double widths[MOST_DEGREES + 1]; /* standard errors, by degrees of freedom; 0 until needed */
};

/* A user's own repetitions were each started anew, so they stand in for rounds. */
static const GArray *
find_rounds (const WgMeasurement *point)
{
  if (point->round_seconds != NULL)
    return point->round_seconds->len > 1 ? point->round_seconds : NULL;
  if (!point->verified && point->samples != NULL && point->samples->len >= FEWEST_REPETITIONS)
    return point->samples;
  return NULL;
}

WgTiming
wg_timing_from_point (const WgMeasurement *point)
{
  const GArray *rounds = find_rounds (point);
  WgTiming timing = {
    .seconds = point->seconds,
    .fast_seconds = point->seconds_low,
    .controls = { point->control_arithmetic, point->control_cache, point->control_memory,
                  1 / point->clock_hertz, 1 / point->memory_clock_hertz },
    .above = NAN,
    .below = NAN,
    .threads = point->threads,
    .throttled = wg_measurement_is_throttled (point),
    .shared = wg_measurement_is_shared (point),
  };

  /* A file's time may differ from the median of its samples. The time counts, so the quartile is
   * scaled to it. */
  if (point->samples != NULL)
    timing.fast_seconds *= point->seconds / wg_array_quantile (point->samples, 0.5);
  if (rounds != NULL)
    {
      timing.error = wg_array_quantile_error (rounds, 0.25);
      timing.degrees = rounds->len - 1;
      timing.has_rounds = TRUE;
      timing.unseen = wg_rounds_estimate_bias (rounds);
      timing.spread = wg_array_spread (rounds);
      timing.drift = log1p (fmax (point->control_drift, 0));

      double quartile = wg_array_quantile (rounds, 0.25);

      timing.above = log (wg_array_quantile (rounds, 1) / quartile);
      timing.below = log (quartile / wg_array_quantile (rounds, 0));
    }
  else if (point->rounds > 1 && point->uncertainty >= 0)
    {
      /* A CSV has no rounds, only the uncertainty that was worked out from them. */
      timing.degrees = MOST_DEGREES;
      timing.has_rounds = TRUE;
      timing.unseen = point->uncertainty;
    }
  else
    {
      timing.error = fmax (wg_measurement_get_noise (point), 0);
      timing.degrees = MOST_DEGREES;
      timing.unseen = UNSEEN_IN_BURST;
    }
  return timing;
}

/* Gives the median of the double at @offset in each WgTiming, leaving out those that are NaN. */
static double
find_median (const GArray *timings, glong offset)
{
  g_autoptr (GArray) values = g_array_sized_new (FALSE, FALSE, sizeof (double), timings->len);

  for (guint i = 0; i < timings->len; i++)
    {
      double value = G_STRUCT_MEMBER (double, &g_array_index (timings, WgTiming, i), offset);

      if (!isnan (value))
        g_array_append_val (values, value);
    }
  return wg_array_quantile (values, 0.5);
}

/* Gives the deviation of positive @values as a share of their median. A few wild ones do not move
 * it. */
static double
find_deviation (const GArray *values)
{
  g_autoptr (GArray) distances = g_array_sized_new (FALSE, FALSE, sizeof (double), values->len);
  double median = wg_array_quantile (values, 0.5);

  for (guint i = 0; i < values->len; i++)
    {
      double distance = fabs (log (g_array_index (values, double, i) / median));

      g_array_append_val (distances, distance);
    }

  /* A normal distribution's deviation, from its median distance. */
  return 1.4826 * wg_array_quantile (distances, 0.5);
}

static double
find_fleet_scatter (const GArray *timings)
{
  g_autoptr (GArray) times = g_array_sized_new (FALSE, FALSE, sizeof (double), timings->len);

  for (guint i = 0; i < timings->len; i++)
    g_array_append_val (times, g_array_index (timings, WgTiming, i).seconds);
  return find_deviation (times);
}

WgTiming
wg_timing_find_typical (const GArray *timings)
{
  const WgTiming *first = &g_array_index (timings, WgTiming, 0);
  const WgTiming *last = &g_array_index (timings, WgTiming, timings->len - 1);

  /* The median of two would lie halfway to the slow one, and hide half of its fault. */
  if (timings->len <= 2)
    return first->seconds <= last->seconds ? *first : *last;

  WgTiming typical = {
    .seconds = find_median (timings, offsetof (WgTiming, seconds)),
    .fast_seconds = find_median (timings, offsetof (WgTiming, fast_seconds)),
    .error = find_median (timings, offsetof (WgTiming, error)),
    .degrees = find_median (timings, offsetof (WgTiming, degrees)),
    .unseen = find_median (timings, offsetof (WgTiming, unseen)),
    .spread = find_median (timings, offsetof (WgTiming, spread)),
    .drift = find_median (timings, offsetof (WgTiming, drift)),
    .above = find_median (timings, offsetof (WgTiming, above)),
    .below = find_median (timings, offsetof (WgTiming, below)),
  };
  guint throttled = 0;
  guint shared = 0;

  for (int i = 0; i < WG_N_CONTROLS; i++)
    typical.controls[i] =
        find_median (timings, offsetof (WgTiming, controls) + i * sizeof (double));
  for (guint i = 0; i < timings->len; i++)
    {
      const WgTiming *timing = &g_array_index (timings, WgTiming, i);

      typical.has_rounds |= timing->has_rounds;
      throttled += timing->throttled;
      shared += timing->shared;
      typical.threads = MAX (typical.threads, timing->threads);
    }
  typical.throttled = 2 * throttled >= timings->len;
  typical.shared = 2 * shared >= timings->len;
  if (timings->len >= FEWEST_FOR_SCATTER)
    typical.scatter = find_fleet_scatter (timings);
  return typical;
}

double
wg_timing_find_burst_scatter (const GArray *ratios)
{
  if (ratios->len < FEWEST_FOR_SCATTER)
    return 0;
  return fmin (BURST_TAILS * find_deviation (ratios), MOST_BURST_SCATTER);
}

/* Gives the slowdown of the control that slowed most, or NaN if the two have none in common. */
static double
find_machine_slowdown (const WgTiming *self, const WgTiming *reference)
{
  double slowdown = NAN;

  for (int i = 0; i < WG_N_CONTROLS; i++)
    slowdown = fmax (slowdown, log (self->controls[i] / reference->controls[i]));
  return slowdown;
}

double
wg_timing_get_machine_ratio (const WgTiming *self, const WgTiming *reference)
{
  double slowdown = find_machine_slowdown (self, reference);
  double speedup = find_machine_slowdown (reference, self);

  return exp (slowdown >= speedup ? slowdown : -speedup);
}

WgChangeTest *
wg_change_test_new (guint n_points, double threshold)
{
  WgChangeTest *self = g_new0 (WgChangeTest, 1);

  self->tail = FALSE_ALARM / MAX (n_points, 1);
  self->threshold = log1p (threshold);
  return self;
}

void
wg_change_test_free (WgChangeTest *self)
{
  g_free (self);
}

static double
get_width (WgChangeTest *self, double degrees)
{
  int whole = (int) CLAMP (degrees, 1, MOST_DEGREES);

  if (self->widths[whole] == 0)
    self->widths[whole] = wg_student_quantile (self->tail, whole);
  return self->widths[whole];
}

static gboolean
has_fewer_threads (const WgTiming *self, const WgTiming *other)
{
  return self->threads > 0 && self->threads < other->threads;
}

/* Welch's test, since the two may have different noise and different numbers of rounds. */
static double
find_noise (WgChangeTest *self, const WgTiming *slower, const WgTiming *faster)
{
  double error = hypot (slower->error, faster->error);
  double degrees = MOST_DEGREES;

  if (error > 0)
    degrees = 1
              / (pow (slower->error / error, 4) / slower->degrees
                 + pow (faster->error / error, 4) / faster->degrees);

  double by_test = get_width (self, degrees) * error;
  double by_range = slower->below + log (BEYOND_ALL_ROUNDS) + faster->above;
  double within_runs = fmin (by_test, by_range) + slower->unseen + faster->unseen;
  double by_scatter = get_width (self, MOST_DEGREES) * fmax (slower->scatter, faster->scatter);
  double noise = fmax (within_runs, by_scatter);

  /* With fewer threads a slowdown is likely from the start, so it needs less proof. */
  return has_fewer_threads (slower, faster) ? fmin (noise, log1p (SHARP_ENOUGH)) : noise;
}

/* Estimates how much of a slowdown the machine's own slowdown explains. Code follows the machine
 * more or less closely. As far as the control moved within a run, the rounds show how closely this
 * point does. Beyond that, the point is taken to follow it fully. */
static double
find_machine_effect (const WgTiming *self, const WgTiming *other)
{
  double slowdown = fmax (find_machine_slowdown (self, other), 0);
  double drift = fmax (self->drift, other->drift);

  if (drift == 0)
    return slowdown;

  double sensitivity = fmax (fmax (self->spread, other->spread) / drift, LEAST_SENSITIVITY);
  double seen = fmin (slowdown, drift);

  return sensitivity * seen + (slowdown - seen);
}

/* Gives how much slower than @other @self may be for reasons other than what is being judged. */
static double
find_allowance (const WgTiming *self, const WgTiming *other, gboolean judges_machine)
{
  /* Lost threads are a known cause, so the slowdown is not put down to a slow spell. */
  if (has_fewer_threads (self, other))
    return 0;

  double allowance = judges_machine ? 0 : find_machine_effect (self, other);

  if (self->shared || (self->throttled && !judges_machine))
    allowance = fmax (allowance, log (DISTURBED_FACTOR));
  return allowance;
}

static const char *
explain (const WgTiming *timing, const WgTiming *reference, WgStanding standing)
{
  double machine = log (wg_timing_get_machine_ratio (timing, reference));

  if (standing == WG_STANDING_SLOWER && has_fewer_threads (timing, reference))
    return _ ("It ran on fewer threads.");
  if (timing->shared)
    return _ ("The device was shared with other work.");
  if (timing->throttled)
    return _ ("The device was throttled.");
  if (reference->shared || reference->throttled)
    return _ ("The reference was timed on a shared or throttled device.");
  if (machine > NOTABLE_MACHINE_CHANGE)
    return _ ("The machine itself was slower, by its control loops or clocks.");
  if (machine < -NOTABLE_MACHINE_CHANGE)
    return _ ("The machine itself was faster, by its control loops or clocks.");
  if (standing != WG_STANDING_INCONCLUSIVE)
    return NULL;
  if (!timing->has_rounds || !reference->has_rounds)
    return _ ("It was not timed in several rounds on both sides.");
  return _ ("A second run could differ by as much.");
}

WgChange
wg_change_test_run (WgChangeTest *self, const WgTiming *timing, const WgTiming *reference,
                    gboolean judges_machine)
{
  double change = log (timing->seconds / reference->seconds);
  double fast_change = log (timing->fast_seconds / reference->fast_seconds);

  if (isnan (fast_change))
    fast_change = change;

  double noise = find_noise (self, timing, reference);
  double slower_allowance = find_allowance (timing, reference, judges_machine);
  double faster_allowance = find_allowance (reference, timing, judges_machine);

  /* What slowed the reference can hide a slowdown of that size. */
  double smallest = fmax (noise + slower_allowance + faster_allowance, self->threshold);
  gboolean is_sharp = smallest <= fmax (log1p (SHARP_ENOUGH), self->threshold);
  WgStanding standing = WG_STANDING_INCONCLUSIVE;

  if (change > self->threshold && fast_change > noise + slower_allowance)
    standing = WG_STANDING_SLOWER;
  else if (-change > self->threshold
           && -fast_change > find_noise (self, reference, timing) + faster_allowance)
    standing = WG_STANDING_FASTER;
  else if (fabs (change) <= self->threshold && is_sharp)
    standing = WG_STANDING_SAME;
  return (WgChange){ .standing = standing,
                     .smallest_change = expm1 (smallest),
                     .reason = explain (timing, reference, standing) };
}
