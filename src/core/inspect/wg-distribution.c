/* Counts a histogram, and takes percentiles from an even sample gathered on the way. */
#include <math.h>

#include "base/wg-checked.h"
#include "base/wg-simd.h"
#include "inspect/wg-scan.h"
#include "inspect/wg-statistics.h"

#define SAMPLES (1 << 17)

/* 2^64 divided by the golden ratio, which scatters consecutive numbers well. */
#define HASH_MULTIPLIER 0x9e3779b97f4a7c15U

/* Neighbours often fall in one bin. Counting them in separate lanes lets the increments overlap. */
#define LANES 4

/* A slot is a bin of the histogram, or one of these. */
enum
{
  SLOT_BELOW = WG_HISTOGRAM_BINS,
  SLOT_ABOVE,
  SLOT_NONFINITE,
  N_SLOTS,
};

typedef struct
{
  int32_t slots[LANES][N_SLOTS];
  double smallest; /* the least magnitude that is not zero */
} Counts;

typedef struct
{
  WgSource *view;
  WgHistogram *histogram;
  int64_t stride; /* one element of each @stride is sampled */
  double *samples;
} Scan;

/* Sets the slot of each value, and returns the smallest magnitude that is not zero. Values are
 * halved so that the distance between any two is finite. */
WG_SIMD_CLONES static double
choose_slots (const double *values, int count, double low, double high, int32_t *slots)
{
  double half_range = high / 2 - low / 2;
  double smallest = INFINITY;
  double scale = half_range > 0 ? MIN (WG_HISTOGRAM_BINS / half_range, G_MAXDOUBLE) : 0;

#pragma omp simd reduction(min : smallest)
  for (int i = 0; i < count; i++)
    {
      double value = values[i];
      double magnitude = value == 0 ? INFINITY : fabs (value);
      double slot = (value / 2 - low / 2) * scale;

      slot = slot < WG_HISTOGRAM_BINS - 1 ? slot : WG_HISTOGRAM_BINS - 1;
      slot = value < low ? SLOT_BELOW : slot;
      slot = value > high ? SLOT_ABOVE : slot;
      slots[i] = (int32_t) (fabs (value) < INFINITY ? slot : SLOT_NONFINITE);
      smallest = magnitude < smallest ? magnitude : smallest;
    }
  return smallest;
}

/* The place within each stride varies, so that the sample does not follow one column. */
static void
take_samples (const Scan *scan, const double *values, int count, int64_t first)
{
  for (int64_t sample = first / scan->stride; sample * scan->stride < first + count; sample++)
    {
      uint64_t scrambled = (uint64_t) sample * HASH_MULTIPLIER >> 20;
      int64_t i = sample * scan->stride + (int64_t) (scrambled % scan->stride) - first;

      if (i >= 0 && i < count)
        scan->samples[sample] = values[i];
    }
}

static gboolean
visit_run (void *user_data, int64_t first, int64_t count, void *raw, void *result, GError **error)
{
  const Scan *scan = user_data;
  WgElement element = scan->view->element;
  Counts *counts = result;
  double values[WG_TILE];
  int32_t slots[WG_TILE];

  if (!wg_source_read_raw (scan->view, first, count, raw, error))
    return FALSE;
  counts->smallest = INFINITY;
  for (int64_t done = 0; done < count; done += WG_TILE)
    {
      int n = (int) MIN (WG_TILE, count - done);

      wg_element_to_doubles (element, (char *) raw + done * wg_element_size (element), n, values);
      counts->smallest = fmin (counts->smallest, choose_slots (values, n, scan->histogram->low,
                                                               scan->histogram->high, slots));
      for (int i = 0; i < n; i++)
        counts->slots[i % LANES][slots[i]]++;
      take_samples (scan, values, n, first + done);
    }
  return TRUE;
}

static gboolean
merge_run (void *user_data, const void *result)
{
  WgHistogram *histogram = ((Scan *) user_data)->histogram;
  const Counts *counts = result;

  for (int lane = 0; lane < LANES; lane++)
    {
      for (int bin = 0; bin < WG_HISTOGRAM_BINS; bin++)
        histogram->bins[bin] += counts->slots[lane][bin];
      histogram->below += counts->slots[lane][SLOT_BELOW];
      histogram->above += counts->slots[lane][SLOT_ABOVE];
    }
  if (isfinite (counts->smallest))
    histogram->smallest_magnitude = fmin (histogram->smallest_magnitude, counts->smallest);
  return TRUE;
}

static int
compare_doubles (const void *left_data, const void *right_data)
{
  double left = *(const double *) left_data;
  double right = *(const double *) right_data;

  return (left > right) - (left < right);
}

/* Interpolates between neighbours, as NumPy does by default. */
static void
set_percentiles (WgHistogram *histogram, double *samples, int64_t count)
{
  int64_t finite = 0;

  for (int64_t i = 0; i < count; i++)
    if (isfinite (samples[i]))
      samples[finite++] = samples[i];
  qsort (samples, finite, sizeof *samples, compare_doubles);

  for (int i = 0; i < WG_HISTOGRAM_PERCENTILES; i++)
    {
      double rank = wg_histogram_percents[i] / 100 * (double) MAX (finite - 1, 0);
      long double under = finite > 0 ? samples[(int64_t) rank] : NAN;
      long double over = finite > 0 ? samples[(int64_t) ceil (rank)] : NAN;

      histogram->percentiles[i] = (double) (under + (over - under) * (rank - floor (rank)));
    }
}

gboolean
wg_histogram_compute (WgSource *source, double low, double high, const WgProgress *progress,
                      WgHistogram *histogram, GError **error)
{
  int axes[WG_MAX_RANK];
  gboolean permuted;
  g_autoptr (WgSource) view = wg_scan_in_storage_order (source, axes, &permuted);
  int64_t stride = MAX (wg_div_up (view->count, SAMPLES), 1);
  int64_t n_samples = wg_div_up (view->count, stride);
  g_autofree double *samples = g_new (double, n_samples + 1);
  Scan scan = { .view = view, .histogram = histogram, .stride = stride, .samples = samples };
  WgScan plan = wg_scan_plan (view, sizeof (Counts), visit_run, merge_run, &scan);

  *histogram =
      (WgHistogram){ .low = low, .high = high, .sampled = stride > 1, .smallest_magnitude = NAN };

  /* The last stride may be too short to hold its sample. */
  samples[MAX (n_samples - 1, 0)] = NAN;
  if (!wg_scan_run (&plan, progress, error))
    return FALSE;
  set_percentiles (histogram, samples, n_samples);
  return TRUE;
}
