/* The distribution of a tensor's finite elements. */
#pragma once

#include <glib.h>
#include <stdint.h>

#define WG_HISTOGRAM_BINS 256
#define WG_HISTOGRAM_PERCENTILES 9

/* 0.1, 1, 5, 25, 50, 75, 95, 99 and 99.9. */
extern const double wg_histogram_percents[WG_HISTOGRAM_PERCENTILES];

typedef struct
{
  /* Bins of equal width span this range, and include both of its ends. */
  double low;
  double high;
  int64_t bins[WG_HISTOGRAM_BINS];

  /* The numbers of finite elements that are outside the range. */
  int64_t below;
  int64_t above;

  /* Of all finite elements, in range or not; NaN if there are none. */
  double percentiles[WG_HISTOGRAM_PERCENTILES];
  gboolean sampled;          /* the percentiles are estimates, from an even sample */
  double smallest_magnitude; /* the least that is not zero, for log scales; NaN if none */
} WgHistogram;
