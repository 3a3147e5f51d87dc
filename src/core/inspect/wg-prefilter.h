/* A fast first pass over a tile of a comparison. It works in float32, and picks out the few pairs
 * that need the exact code. */
#pragma once

#include "inspect/wg-diff-totals.h"

/* A pair is ordinary if it matches, raises neither the largest relative error nor a passing
 * tolerance, and subtracts exactly in float32. That is certain if its error is not subnormal, and
 * is within these three limits:
 *
 *   relative * |b|
 *   fixed_atol + passing_rtol * |b|
 *   passing_atol + fixed_rtol * |b|
 *
 * The fixed numbers come from the tolerance, and the others from the maxima so far. */
typedef struct
{
  float relative;
  float fixed_atol;
  float passing_rtol;
  float passing_atol;
  float fixed_rtol;
} WgPrefilterLimits;

typedef struct
{
  _Alignas(64) float a[WG_TILE];
  float b[WG_TILE];
  float errors[WG_TILE];          /* |a - b| */
  uint64_t unusual[WG_TILE / 64]; /* a bit for each pair that may not be ordinary */

  /* These are summed in float64. */
  double error_squares;
  double reference_squares;
} WgPrefilteredTile;

/* Whether this processor has the loops for the pair's types. Call the rest only if it can. */
gboolean wg_prefilter_accepts (const WgPair *pair);

WgPrefilterLimits wg_prefilter_make_limits (const WgTolerance *tolerance,
                                            const WgErrorMaxima *maxima);

/* Filters the WG_TILE elements that start @done into @run. Returns FALSE if one is not finite. */
gboolean wg_prefilter_tile (const WgPrefilterLimits *self, const WgPair *pair, const WgPairRun *run,
                            int64_t done, WgPrefilteredTile *result);

/* The errors of a tile that are not zero. */
typedef struct
{
  int n_nonzero;
  float least;
  float greatest;
} WgErrorRange;

WgErrorRange wg_prefilter_find_range (const WgPrefilteredTile *tile);

/* The number of errors that are at least @edge. */
int wg_prefilter_count_reaching (const WgPrefilteredTile *tile, float edge);
