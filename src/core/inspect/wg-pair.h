/* Reads two sources of equal length side by side, and subtracts them. */
#pragma once

#include "inspect/wg-scan.h"
#include "view/wg-diff.h"

/* The sources are borrowed. The tolerance has its defaults filled in. */
typedef struct
{
  WgSource *source;
  WgSource *reference;
  WgTolerance tolerance;
} WgPair;

/* A run of both sides, as they are stored. */
typedef struct
{
  int64_t first;
  int64_t count;
  const char *source;
  const char *reference;
  const float *allowances; /* the error that quantisation explains in each element, or NULL */
} WgPairRun;

/* Up to WG_TILE pairs, decoded and subtracted: a is the source's element and b the reference's. If
 * either is not finite, @scale is NaN; @error is then 0 for a match, or else NaN or an infinity. */
typedef struct
{
  int64_t first;
  int count;
  const int *offsets;    /* of each element from @first, ascending; NULL if they are 0, 1, 2... */
  double value[WG_TILE]; /* a, or its magnitude */
  double error[WG_TILE]; /* a - b, or its magnitude */
  double scale[WG_TILE]; /* |b| */
  double atol[WG_TILE];  /* with the error that quantisation explains */
} WgPairTile;

typedef void (*WgPairFunc) (const WgPair *pair, const WgPairTile *tile, void *user_data);

/* A scan over the pair, without its functions. */
WgScan wg_pair_plan_scan (const WgPair *self);

/* How far the relative L2 error may exceed rtol. It is infinite unless the tolerance is by block.
 * With one or two bits an element, a block's error is as large as its values, so any element passes
 * and only this limit can fail. */
double wg_pair_get_explained_l2 (const WgPair *self);

/* Reads a run into @scratch, which is as large as that plan says. */
gboolean wg_pair_read_run (const WgPair *self, int64_t first, int64_t count, void *scratch,
                           WgPairRun *run, GError **error);

/* Decodes the tile that starts @done elements into @run. */
void wg_pair_decode_tile (const WgPair *self, const WgPairRun *run, int64_t done, WgPairTile *tile);

/* Makes a tile of the @count elements of @a and @b at @offsets, which it borrows. */
void wg_pair_gather_tile (const WgPair *self, int64_t first, const float *a, const float *b,
                          const int *offsets, int count, WgPairTile *tile);

/* Reads a run, and calls @func for each of its tiles. */
gboolean wg_pair_read (const WgPair *self, int64_t first, int64_t count, void *scratch,
                       WgPairFunc func, void *user_data, GError **error);

/* Looks for another order of axes, or another shape, in which the pair matches. If there is one,
 * sets @remark to a static sentence, and @transposed to whether it swaps the last two axes. */
gboolean wg_pair_find_rearrangement (const WgPair *self, const WgProgress *progress,
                                     gboolean *transposed, const char **remark, GError **error);

static inline gboolean
wg_pair_tile_is_mismatch (const WgPairTile *tile, int i, double rtol)
{
  double allowed = tile->atol[i] + rtol * tile->scale[i];

  return (tile->error[i] != 0) & !(__builtin_fabs (tile->error[i]) <= allowed);
}

static inline gboolean
wg_pair_exceeds_l2 (const WgPair *self, double relative_l2)
{
  return relative_l2 - wg_pair_get_explained_l2 (self) > self->tolerance.rtol;
}

static inline int64_t
wg_pair_tile_get_position (const WgPairTile *tile, int i)
{
  return tile->first + (tile->offsets != NULL ? tile->offsets[i] : i);
}
