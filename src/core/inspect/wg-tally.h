/* The running figures of a comparison. */
#pragma once

#include "inspect/wg-pair.h"
#include "inspect/wg-places.h"

/* The greatest of each, over the pairs of finite elements. WgDiff says what they mean. */
typedef struct
{
  double max_abs;
  double max_rel;
  double passing_atol;
  double passing_rtol;
} WgRecords;

typedef struct
{
  const WgMarks *marks;
  WgPlaces places;
  int64_t nonfinite;
  int64_t nan;
  int64_t zero; /* mismatches with a non-finite side; with NaN, or 0, in the file */
  int64_t errors[WG_DIFF_BINS];
  WgRecords records;
  int64_t max_abs_at;
  double worst; /* the largest error of a mismatch; infinite for a non-finite one */
  int64_t worst_at;
  long double error_squares;
  long double reference_squares;
} WgTally;

/* Start @self zeroed but for its marks. If it also starts with the records of earlier runs, the
 * merged result is the same, and comes sooner. */
void wg_tally_add_run (WgTally *self, const WgPair *pair, const WgPairRun *run);

/* @next is of a later run. */
void wg_tally_merge (WgTally *self, const WgTally *next);
