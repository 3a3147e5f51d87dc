/* Adds runs to the figures of a comparison.
 *
 * Any tile can be added exactly, in float64. Where both types fit float32, a faster screen comes
 * first. It sums and counts the ordinary pairs, and leaves only the few others to the exact code.
 */
#include "inspect/wg-tally.h"

#include <float.h>
#include <math.h>
#include <pthread.h>

#include "base/wg-simd.h"
#include "inspect/wg-screen.h"

/* Covers the rounding of a tolerance that is worked out backwards. */
#define ROUNDING 0x1p-50

/* If the screen picks out more pairs than this, the whole tile is added exactly. */
#define MOST_UNUSUAL (WG_TILE / 8)

/* For each binary exponent, the bin where it starts, and the power of ten where the next does. */
static struct
{
  int bin;
  double next;
} decades[2048];

/* The least float32 in each bin, from the third on. */
static float bin_starts[WG_DIFF_BINS];

static void
fill_decades (void)
{
  double powers[WG_DIFF_BINS];

  for (int bin = 2; bin < WG_DIFF_BINS; bin++)
    {
      g_autofree char *text = g_strdup_printf ("1e%d", WG_DIFF_FIRST_DECADE + bin - 1);

      powers[bin] = g_ascii_strtod (text, NULL);
      bin_starts[bin] = (float) powers[bin];
      if (bin_starts[bin] < powers[bin])
        bin_starts[bin] = nextafterf (bin_starts[bin], INFINITY);
    }
  for (int exponent = 0, bin = 1; exponent < 2048; exponent++)
    {
      while (bin + 1 < WG_DIFF_BINS && ldexp (1, exponent - 1023) >= powers[bin + 1])
        bin++;
      decades[exponent].bin = bin;
      decades[exponent].next = bin + 1 < WG_DIFF_BINS ? powers[bin + 1] : NAN;
    }
}

static inline int
find_bin (double error)
{
  uint64_t bits;

  memcpy (&bits, &error, sizeof bits);
  return error == 0 ? 0 : decades[bits >> 52].bin + (error >= decades[bits >> 52].next);
}

static void
add_mismatch (WgTally *self, const WgPairTile *tile, int i)
{
  double severity = isnan (tile->scale[i]) ? INFINITY : fabs (tile->error[i]);
  int64_t position = wg_pair_tile_get_position (tile, i);

  wg_places_add (&self->places, self->marks, position);
  self->nonfinite += isnan (tile->scale[i]) != 0;
  self->nan += isnan (tile->value[i]) != 0;
  self->zero += tile->value[i] == 0;
  if (severity > self->worst)
    {
      self->worst = severity;
      self->worst_at = position;
    }
}

/* They are listed first, since a branch on each element would often be mispredicted. */
static void
add_mismatches (WgTally *self, const WgPair *pair, const WgPairTile *tile)
{
  double rtol = pair->tolerance.rtol;
  int found[WG_TILE];
  int count = 0;

  for (int i = 0; i < tile->count; i++)
    {
      found[count] = i;
      count += wg_pair_tile_is_mismatch (tile, i, rtol);
    }
  for (int i = 0; i < count; i++)
    add_mismatch (self, tile, found[i]);
}

/* Of a tile's finite pairs, but for the count of mismatches. */
typedef struct
{
  int64_t mismatches;
  int64_t finite;
  double max_abs;
  double max_scale;
  double error_squares;
  double reference_squares;
} Survey;

WG_SIMD_CLONES static Survey
survey_tile (const WgPair *pair, const WgPairTile *tile)
{
  double max_abs = 0;
  double max_scale = 0;
  double error_squares = 0;
  double reference_squares = 0;
  double rtol = pair->tolerance.rtol;
  int64_t mismatches = 0;
  int64_t finite = 0;

#pragma omp simd reduction(max : max_abs, max_scale) reduction(+ : error_squares, reference_squares, mismatches, finite)
  for (int i = 0; i < tile->count; i++)
    {
      double error = fabs (tile->error[i]);
      double scale = tile->scale[i];

      mismatches += wg_pair_tile_is_mismatch (tile, i, rtol);
      finite += scale >= 0;
      error = scale >= 0 ? error : 0;
      scale = scale >= 0 ? scale : 0;
      max_abs = error > max_abs ? error : max_abs;
      max_scale = scale > max_scale ? scale : max_scale;
      error_squares += error * error;
      reference_squares += scale * scale;
    }
  return (Survey){ .mismatches = mismatches,
                   .finite = finite,
                   .max_abs = max_abs,
                   .max_scale = max_scale,
                   .error_squares = error_squares,
                   .reference_squares = reference_squares };
}

/* A NaN never wins a comparison, which leaves out both 0 / 0 and the pairs that are not finite. */
WG_SIMD_CLONES static void
add_ratios (WgRecords *records, const WgPair *pair, const WgPairTile *tile)
{
  double max_rel = records->max_rel;
  double passing_atol = records->passing_atol;
  double passing_rtol = records->passing_rtol;
  double rtol = pair->tolerance.rtol;
  double slack = rtol > 0 ? ROUNDING : 0;

#pragma omp simd reduction(max : max_rel, passing_atol, passing_rtol)
  for (int i = 0; i < tile->count; i++)
    {
      double error = fabs (tile->error[i]);
      double scale = tile->scale[i];
      double relative = error / scale;
      double atol = tile->atol[i];
      double needed_atol = error * (1 + slack) - rtol * scale;
      double needed_rtol = (error > atol ? error * (1 + ROUNDING) - atol : 0) / scale;

      max_rel = relative > max_rel ? relative : max_rel;
      passing_atol = needed_atol > passing_atol ? needed_atol : passing_atol;
      passing_rtol = needed_rtol > passing_rtol ? needed_rtol : passing_rtol;
    }
  records->max_rel = max_rel;
  records->passing_atol = passing_atol;
  records->passing_rtol = passing_rtol;
}

static void
add_errors (WgTally *self, const WgPairTile *tile, double largest)
{
  /* Neighbours often share a bin; counting them apart lets the increments overlap. */
  int counts[4][WG_DIFF_BINS] = { 0 };

  for (int i = 0; i < tile->count; i++)
    counts[i % 4][find_bin (fabs (tile->error[i]))] += tile->scale[i] >= 0;
  for (int bin = 0; bin < WG_DIFF_BINS; bin++)
    self->errors[bin] += counts[0][bin] + counts[1][bin] + counts[2][bin] + counts[3][bin];

  for (int i = 0; largest > self->records.max_abs; i++)
    if (fabs (tile->error[i]) == largest && tile->scale[i] >= 0)
      {
        self->records.max_abs = largest;
        self->max_abs_at = wg_pair_tile_get_position (tile, i);
      }
}

/* Adds everything about a tile but its sums of squares, which are in the survey that it returns. */
static Survey
add_elements (WgTally *self, const WgPair *pair, const WgPairTile *tile)
{
  Survey survey = survey_tile (pair, tile);

  if (survey.mismatches > 0)
    add_mismatches (self, pair, tile);
  if (survey.max_abs == 0)
    self->errors[0] += survey.finite;
  else
    {
      add_ratios (&self->records, pair, tile);
      add_errors (self, tile, survey.max_abs);
    }
  return survey;
}

/* @sum is that of the squares of the finite pairs' @values, unless they left a double's range. */
static long double
check_squares (const WgPairTile *tile, const double *values, double largest, double sum)
{
  long double exact = 0;

  if (largest == 0 || (largest > 1e-140 && largest < 1e140))
    return sum;
  for (int i = 0; i < tile->count; i++)
    exact += tile->scale[i] >= 0 ? (long double) values[i] * values[i] : 0;
  return exact;
}

static void
add_exactly (WgTally *self, const WgPair *pair, const WgPairRun *run, int64_t done)
{
  WgPairTile tile;

  wg_pair_decode_tile (pair, run, done, &tile);

  Survey survey = add_elements (self, pair, &tile);
  self->error_squares += check_squares (&tile, tile.error, survey.max_abs, survey.error_squares);
  self->reference_squares +=
      check_squares (&tile, tile.scale, survey.max_scale, survey.reference_squares);
}

/* Lists the unusual pairs, and clears their errors. Returns -1 if there are too many. */
static int
take_unusual (WgScreened *screened, int *offsets)
{
  int count = 0;

  for (int word = 0; word < WG_TILE / 64; word++)
    for (uint64_t bits = screened->unusual[word]; bits != 0; bits &= bits - 1)
      {
        int offset = 64 * word + __builtin_ctzll (bits);

        if (count == MOST_UNUSUAL)
          return -1;
        offsets[count++] = offset;
        screened->errors[offset] = 0;
      }
  return count;
}

/* Errors span few decades, so one pass for each is faster than finding the bin of each error. */
static void
count_into_bins (WgTally *self, const WgScreened *screened, const WgErrorRange *range)
{
  int lowest = find_bin (range->least);
  int counted = 0;

  for (int bin = find_bin (range->greatest); bin > lowest; bin--)
    {
      int reaching = wg_screen_count_reaching (screened, bin_starts[bin]);

      self->errors[bin] += reaching - counted;
      counted = reaching;
    }
  self->errors[lowest] += range->n_nonzero - counted;
}

/* Adds the ordinary pairs, and the few others exactly. Returns FALSE, having added nothing, if the
 * whole tile needs an exact look. */
static gboolean
add_mostly_ordinary (WgTally *self, const WgPair *pair, int64_t first, WgScreened *screened)
{
  int offsets[MOST_UNUSUAL];
  int n_unusual = take_unusual (screened, offsets);
  WgPairTile tile;

  if (n_unusual < 0)
    return FALSE;

  WgErrorRange range = wg_screen_find_range (screened);
  if (range.greatest > self->records.max_abs || (range.n_nonzero > 0 && range.least < FLT_MIN))
    return FALSE;
  self->errors[0] += WG_TILE - range.n_nonzero - n_unusual;
  count_into_bins (self, screened, &range);
  if (n_unusual > 0)
    {
      wg_pair_gather_tile (pair, first, screened->a, screened->b, offsets, n_unusual, &tile);
      add_elements (self, pair, &tile);
    }
  return TRUE;
}

/* Returns FALSE, having added nothing, if an element is not finite. The sums never depend on what
 * the screen picks out, since that depends on which runs were merged before this one began. */
static gboolean
add_screened (WgTally *self, const WgPair *pair, const WgPairRun *run, int64_t done)
{
  WgScreen screen = wg_screen_make (&pair->tolerance, &self->records);
  WgScreened screened;
  WgPairTile tile;

  if (!wg_screen_tile (&screen, pair, run, done, &screened))
    return FALSE;
  self->error_squares += screened.error_squares;
  self->reference_squares += screened.reference_squares;
  if (!add_mostly_ordinary (self, pair, run->first + done, &screened))
    {
      wg_pair_decode_tile (pair, run, done, &tile);
      add_elements (self, pair, &tile);
    }
  return TRUE;
}

void
wg_tally_add_run (WgTally *self, const WgPair *pair, const WgPairRun *run)
{
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  gboolean can_screen = wg_screen_accepts (pair) && run->allowances == NULL;

  pthread_once (&once, fill_decades);
  for (int64_t done = 0; done < run->count; done += WG_TILE)
    {
      /* After one tile that is not finite, as under a mask, more are likely, so screening ends. */
      can_screen =
          can_screen && run->count - done >= WG_TILE && add_screened (self, pair, run, done);
      if (!can_screen)
        add_exactly (self, pair, run, done);
    }
}

void
wg_tally_merge (WgTally *self, const WgTally *next)
{
  WgRecords *records = &self->records;

  wg_places_merge (&self->places, &next->places, next->marks->ndim);
  self->nonfinite += next->nonfinite;
  self->nan += next->nan;
  self->zero += next->zero;
  for (int bin = 0; bin < WG_DIFF_BINS; bin++)
    self->errors[bin] += next->errors[bin];
  if (next->records.max_abs > records->max_abs)
    {
      records->max_abs = next->records.max_abs;
      self->max_abs_at = next->max_abs_at;
    }
  if (next->worst > self->worst)
    {
      self->worst = next->worst;
      self->worst_at = next->worst_at;
    }
  records->max_rel = MAX (records->max_rel, next->records.max_rel);
  records->passing_atol = MAX (records->passing_atol, next->records.passing_atol);
  records->passing_rtol = MAX (records->passing_rtol, next->records.passing_rtol);
  self->error_squares += next->error_squares;
  self->reference_squares += next->reference_squares;
}
