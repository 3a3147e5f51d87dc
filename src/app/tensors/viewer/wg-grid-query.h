/* Which grid to ask the server for: which part of the picture's plane, and how finely. */
#pragma once

#include "plot/wg-viewport.h"

/* Zeroed, it is no query. */
typedef struct
{
  WgArea visible;  /* what is on the screen */
  WgArea area;     /* what the grid covers: the visible part and a margin */
  int64_t bin_x;   /* how many columns of elements a cell stands for */
  int64_t bin_y;   /* how many rows */
  gboolean labels; /* whether the cells' values are wanted as text */
} WgGridQuery;

/* The grid that draws @projection sharply, at @pixel_scale device pixels to a page unit. */
WgGridQuery wg_grid_query_for_projection (const WgProjection *projection, double pixel_scale);

/* A grid of the whole @plane, with about as many cells as @self has on the screen. */
WgGridQuery wg_grid_query_to_overview (const WgGridQuery *self, const WgPlane *plane);

gboolean wg_grid_query_is_empty (const WgGridQuery *self);
gboolean wg_grid_query_covers_plane (const WgGridQuery *self, const WgPlane *plane);

/* Whether the grid that answers @self would do for @wanted too. */
gboolean wg_grid_query_satisfies (const WgGridQuery *self, const WgGridQuery *wanted);
