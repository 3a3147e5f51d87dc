/* Compares a whole tile in float32, and picks out the few pairs that need an exact look. */
#pragma once

#include "inspect/wg-tally.h"

/* A pair is ordinary if it matches, sets no record of a ratio or a tolerance, and subtracts exactly
 * in float32. That is certain if its error is within three limits, which these numbers give, and is
 * not subnormal. */
typedef struct
{
  float relative; /* times |b| */
  float fixed_atol;
  float record_rtol; /* the first, plus |b| times the second */
  float record_atol;
  float fixed_rtol; /* likewise */
} WgScreen;

typedef struct
{
  _Alignas(64) float a[WG_TILE];
  float b[WG_TILE];
  float errors[WG_TILE];          /* |a - b| */
  uint64_t unusual[WG_TILE / 64]; /* a bit for each pair that may not be ordinary */
  double error_squares;
  double reference_squares; /* summed in float64 */
} WgScreened;

/* Whether this processor can screen the pair's types. Call the rest only if it can. */
gboolean wg_screen_accepts (const WgPair *pair);

WgScreen wg_screen_make (const WgTolerance *tolerance, const WgRecords *records);

/* Screens WG_TILE elements, from @done elements into @run. Returns FALSE if one is not finite. */
gboolean wg_screen_tile (const WgScreen *self, const WgPair *pair, const WgPairRun *run,
                         int64_t done, WgScreened *result);

typedef struct
{
  int n_nonzero;
  float least;
  float greatest; /* of those that are not zero */
} WgErrorRange;

WgErrorRange wg_screen_find_range (const WgScreened *tile);

/* The number of errors that are at least @edge. */
int wg_screen_count_reaching (const WgScreened *tile, float edge);
