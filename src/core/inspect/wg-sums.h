/* The inner loops of statistics, over one tile. */
#pragma once

#include "formats/source/wg-element.h"

/* If any value is not finite, neither is @sum, and the rest means nothing. */
typedef struct
{
  double min;
  double max;
  int64_t zeros;
  double origin;  /* near the values, so that little cancels */
  double sum;     /* of value - origin */
  double squares; /* of the same */
} WgSums;

/* @values has room for at least one element. */
WgSums wg_sums_of_doubles (const double *values, int count);

/* Twice as fast, for values of at most 16 bits. Those need no origin: wherever they are close
 * enough to cancel, their sums are exact. */
WgSums wg_sums_of_short_floats (const float *values, int count);

#define WG_SUMS_MAX_RAW 16384

/* The fastest, for 1 to WG_SUMS_MAX_RAW elements as they are stored. Returns FALSE if one is not
 * finite, or if this processor has no loop for that type and count. */
gboolean wg_sums_try_raw (WgElement element, const void *raw, int count, WgSums *sums);

/* The squares of magnitudes in this range, and sums of them, stay within the range of a double. */
#define WG_SQUARES_SAFE_MIN 1e-140
#define WG_SQUARES_SAFE_MAX 1e140
