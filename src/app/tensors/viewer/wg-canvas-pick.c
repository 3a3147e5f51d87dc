/* Finds which elements lie under a point of a canvas. */
#include <math.h>

#include "app/tensors/viewer/wg-canvas-private.h"

/* The pointer snaps to a non-finite cell this many pixels away, since one pixel is hard to hit. */
#define SNAP_DISTANCE 6.0

/* Smaller cells count as this many pixels, which bounds the search for a non-finite one. */
#define MIN_CELL_SIZE 0.5

static WgArea
area_of_cell (const WgGrid *grid, int64_t column, int64_t row)
{
  int64_t left = wg_cell_start (column, grid->area.width, grid->columns);
  int64_t right = wg_cell_start (column + 1, grid->area.width, grid->columns);
  int64_t top = wg_cell_start (row, grid->area.height, grid->rows);
  int64_t bottom = wg_cell_start (row + 1, grid->area.height, grid->rows);

  return (WgArea){
    .x = grid->area.x + left,
    .y = grid->area.y + top,
    .width = right - left,
    .height = bottom - top,
  };
}

static int
count_cells_in_reach (double cell_size)
{
  return (int) (SNAP_DISTANCE / fmax (cell_size, MIN_CELL_SIZE));
}

/* The nearest non-finite cell within reach of @element, or else the cell that holds it. */
static WgArea
pick_cell (const WgGrid *grid, const WgProjection *projection, const WgArea *element)
{
  int64_t column = wg_cell_of (element->x - grid->area.x, grid->area.width, grid->columns);
  int64_t row = wg_cell_of (element->y - grid->area.y, grid->area.height, grid->rows);
  int reach_x = count_cells_in_reach (projection->scale_x * grid->area.width / grid->columns);
  int reach_y = count_cells_in_reach (projection->scale_y * grid->area.height / grid->rows);
  int64_t nearest = INT64_MAX;
  WgArea picked = WG_NO_AREA;

  /* A cell with no flags is empty, as in the gap between two panels. */
  if (grid->flags[row * grid->columns + column] != 0)
    picked = area_of_cell (grid, column, row);

  for (int64_t y = MAX (row - reach_y, 0); y <= MIN (row + reach_y, grid->rows - 1); y++)
    for (int64_t x = MAX (column - reach_x, 0); x <= MIN (column + reach_x, grid->columns - 1); x++)
      {
        int64_t distance = (x - column) * (x - column) + (y - row) * (y - row);

        if ((grid->flags[y * grid->columns + x] & WG_CELL_NONFINITE) && distance < nearest)
          {
            nearest = distance;
            picked = area_of_cell (grid, x, y);
          }
      }
  return picked;
}

WgArea
wg_canvas_find_element (WgCanvas *self, double x, double y)
{
  WgProjection projection = wg_canvas_get_projection (self);
  double plane_x = wg_projection_plane_x (&projection, x);
  double plane_y = wg_projection_plane_y (&projection, y);

  return (WgArea){
    .x = (int64_t) CLAMP (plane_x, 0, projection.plane.width - 1),
    .y = (int64_t) CLAMP (plane_y, 0, projection.plane.height - 1),
    .width = 1,
    .height = 1,
  };
}

/* The finest grid that covers @element, or NULL. */
static const WgGrid *
find_grid (WgGridCache *cache, const WgArea *element)
{
  const WgGrid *detail = wg_grid_cache_get_detail (cache);
  const WgGrid *overview = wg_grid_cache_get_overview (cache);

  if (detail != NULL && wg_area_covers (&detail->area, element))
    return detail;
  if (overview != NULL && wg_area_covers (&overview->area, element))
    return overview;
  return NULL;
}

static gboolean
is_inside (const WgRect *rect, double x, double y)
{
  return x >= rect->x && y >= rect->y && x < rect->x + rect->width && y < rect->y + rect->height;
}

WgArea
wg_canvas_pick (WgCanvas *self, double x, double y)
{
  WgProjection projection = wg_canvas_get_projection (self);
  WgArea element = wg_canvas_find_element (self, x, y);
  const WgGrid *grid = find_grid (wg_canvas_get_cache (self), &element);

  if (grid == NULL || !is_inside (&projection.plot, x, y))
    return WG_NO_AREA;

  /* Elements this large are easy to hit, so there is no snapping. */
  if (projection.scale_x >= 2 * SNAP_DISTANCE && projection.scale_y >= 2 * SNAP_DISTANCE)
    return element;
  return pick_cell (grid, &projection, &element);
}
