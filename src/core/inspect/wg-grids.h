/* Grids for heatmaps. Each cell reduces every element that it covers, so none can hide. */
#pragma once

#include "formats/source/wg-source.h"
#include "formats/wg-progress.h"
#include "view/wg-grid.h"

typedef struct
{
  WgView view; /* it must fit the source */
  WgArea area;

  /* The most cells that are wanted each way; at least 1. */
  int columns;
  int rows;

  WgReduction reduction;
  gboolean labels; /* asks for the numbers as text, if there are few cells and each is one point */
} WgGridRequest;

/* A grid over exactly the area, with as many cells as were asked for or as it has elements. */
WgGrid *wg_grid_compute (WgSource *source, const WgGridRequest *request, const WgProgress *progress,
                         GError **error);

/* Remembers a coarse scan of the last few views, so that zooming out again reads nothing. It keeps
 * their sources alive until it is cleared. Any thread may use it. */
typedef struct WgOverviews WgOverviews;

WgOverviews *wg_overviews_new (void);
void wg_overviews_clear (WgOverviews *self);
void wg_overviews_free (WgOverviews *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (WgOverviews, wg_overviews_free)

/* A grid over at least the area, with at most one more cell each way than was asked for. Its cells
 * are whole numbers of elements at fixed places, so that panning does not make them shimmer. */
WgGrid *wg_overviews_get_grid (WgOverviews *self, WgSource *source, const WgGridRequest *request,
                               const WgProgress *progress, GError **error);

/* Finds the element that a pixel over @area shows: a NaN, else an infinity, else the one that
 * @reduction picks (for a mean, the largest magnitude). Fails if the area holds none. */
gboolean wg_grid_find_element (WgSource *source, const WgView *view, const WgArea *area,
                               WgReduction reduction, const WgProgress *progress, int64_t *index,
                               GError **error);
