/* What has arrived from the server about one tensor in a view state: grids, statistics, a
 * histogram.
 *
 *   void changed (WgGridCache *);
 *   void rescaled (WgGridCache *);  the grid cache that it shares its scale with changed
 */
#pragma once

#include "app/tensors/sources/wg-tensor-ref.h"
#include "app/tensors/viewer/wg-view-state.h"
#include "view/wg-histogram.h"
#include "view/wg-stats.h"

#define WG_TYPE_GRID_CACHE (wg_grid_cache_get_type ())
G_DECLARE_FINAL_TYPE (WgGridCache, wg_grid_cache, WG, GRID_CACHE, GObject)

/* All of it is of one version of the tensor, and of the view state's present view. */
typedef struct
{
  WgTensorRef *tensor; /* or NULL */
  WgGrid *overview;    /* of the whole plane; NULL until it has arrived */
  WgGrid *detail;      /* of a part; or NULL */
  double progress;     /* of an overview that is taking a while; otherwise negative */
  GError *error;       /* why the last grid did not come */
  gboolean has_stats;
  gboolean has_histogram;
  WgStats stats; /* positions count within the view */
  WgHistogram histogram;
} WgGridCacheData;

WgGridCache *wg_grid_cache_new (WgViewState *view_state);
WgViewState *wg_grid_cache_get_view_state (WgGridCache *self);
const WgGridCacheData *wg_grid_cache_get_data (WgGridCache *self);

/* @tensor, which may be NULL, has the view state's shape. */
void wg_grid_cache_set_tensor (WgGridCache *self, WgTensorRef *tensor);

/* Makes a colour mean the same on both caches. Neither owns the other. */
void wg_grid_cache_share_scale (WgGridCache *self, WgGridCache *twin);

/* A grid cache of errors has other units than the limits that the user sets, and so ignores them.
 */
void wg_grid_cache_ignore_limits (WgGridCache *self);
gboolean wg_grid_cache_takes_limits (WgGridCache *self);

/* Fetches what is missing to draw @projection sharply. */
void wg_grid_cache_want (WgGridCache *self, const WgProjection *projection, double pixel_scale);

/* Asks again if the source was away, as a GPU's variables are while a script runs. */
void wg_grid_cache_retry (WgGridCache *self);

/* Whether there is enough to draw. */
gboolean wg_grid_cache_has_picture (WgGridCache *self);

gboolean wg_grid_cache_is_busy (WgGridCache *self);
WgScale wg_grid_cache_get_scale (WgGridCache *self);

/* The view state's, but for mismatches: the least of a pixel's errors would paint it as a match. */
WgReduction wg_grid_cache_get_reduction (WgGridCache *self);
