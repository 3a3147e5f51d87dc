/* Recognises the right data in the wrong arrangement. */
#include "inspect/wg-pair.h"

#include <math.h>

/* Most wrong guesses fail within this many elements, so those are tried before a whole scan. */
#define PROBE_ELEMENTS 64

typedef struct
{
  gboolean differs;
  double error_squares;
  double reference_squares;
} Findings;

typedef struct
{
  WgPair pair;
  Findings total;
} Trial;

static void
check_tile (const WgPair *pair, const WgPairTile *tile, void *user_data)
{
  Findings *findings = user_data;

  for (int i = 0; i < tile->count; i++)
    findings->differs |= wg_pair_tile_is_mismatch (tile, i, pair->tolerance.rtol);
  for (int i = 0; i < tile->count && pair->tolerance.by_block; i++)
    if (!isnan (tile->scale[i]))
      {
        findings->error_squares += tile->error[i] * tile->error[i];
        findings->reference_squares += tile->scale[i] * tile->scale[i];
      }
}

static gboolean
check_run (void *user_data, int64_t first, int64_t count, void *scratch, void *result,
           GError **error)
{
  return wg_pair_read (&((Trial *) user_data)->pair, first, count, scratch, check_tile, result,
                       error);
}

static gboolean
merge_run (void *user_data, const void *result)
{
  Findings *total = &((Trial *) user_data)->total;
  const Findings *next = result;

  total->differs = next->differs;
  total->error_squares += next->error_squares;
  total->reference_squares += next->reference_squares;
  return !total->differs;
}

/* Sets @matches to whether @view has the reference's elements in row-major order. */
static gboolean
try_view (const WgPair *pair, WgSource *view, const WgProgress *progress, gboolean *matches,
          GError **error)
{
  Trial trial = {
    .pair = { .source = view, .reference = pair->reference, .tolerance = pair->tolerance }
  };
  WgScan scan = wg_pair_plan_scan (&trial.pair);
  g_autofree void *scratch = g_malloc (PROBE_ELEMENTS * scan.scratch_size);
  Findings probe = { 0 };

  scan.result_size = sizeof (Findings);
  scan.visit = check_run;
  scan.merge = merge_run;
  scan.user_data = &trial;
  if (!check_run (&trial, 0, MIN (PROBE_ELEMENTS, view->count), scratch, &probe, error))
    return FALSE;
  if (!probe.differs && !wg_scan_run (&scan, progress, error))
    return FALSE;

  double relative_l2 = sqrt (trial.total.error_squares / trial.total.reference_squares);
  *matches = !probe.differs && !trial.total.differs && !wg_pair_exceeds_l2 (pair, relative_l2);
  return TRUE;
}

static gboolean
try_axes (const WgPair *pair, const int *axes, const WgProgress *progress, gboolean *matches,
          GError **error)
{
  g_autoptr (WgSource) view = wg_source_permute (pair->source, axes);

  if (!wg_shape_equal (view->shape, view->ndim, pair->reference->shape, pair->reference->ndim))
    return TRUE;
  return try_view (pair, view, progress, matches, error);
}

gboolean
wg_pair_find_rearrangement (const WgPair *self, const WgProgress *progress, gboolean *transposed,
                            const char **remark, GError **error)
{
  WgSource *source = self->source;
  WgSource *reference = self->reference;
  int ndim = source->ndim;
  int swapped[WG_MAX_RANK];
  int reversed[WG_MAX_RANK];
  gboolean reverses = FALSE;
  gboolean reshapes = FALSE;

  if (source->count != reference->count || source->count == 0)
    return TRUE;
  for (int i = 0; i < ndim; i++)
    {
      swapped[i] = i;
      reversed[i] = ndim - 1 - i;
    }
  if (ndim >= 2)
    {
      swapped[ndim - 2] = ndim - 1;
      swapped[ndim - 1] = ndim - 2;
    }

  if (ndim >= 2 && !try_axes (self, swapped, progress, transposed, error))
    return FALSE;
  if (ndim >= 3 && !*transposed && !try_axes (self, reversed, progress, &reverses, error))
    return FALSE;
  if (!*transposed && !reverses
      && !wg_shape_equal (source->shape, ndim, reference->shape, reference->ndim)
      && !try_view (self, source, progress, &reshapes, error))
    return FALSE;

  if (*transposed)
    *remark = _ ("The data match when transposed.");
  else if (reverses)
    *remark = _ ("The data match when all axes are reversed, as between C and Fortran order.");
  else if (reshapes)
    *remark = _ ("The data match when reshaped.");
  return TRUE;
}
