/* Which grid to ask the server for. */
#include "app/tensors/viewer/wg-grid-query.h"

#include <math.h>

#include "base/wg-checked.h"

/* At five bytes a cell, this keeps a grid small enough for a slow connection. */
#define MAX_CELLS 1000000.0

/* An overview may have this many cells along each side, however few are on the screen. */
#define MIN_OVERVIEW_SIDE 600

/* A grid reaches this share of the visible part beyond each edge, so that a short pan is covered.
 */
#define MARGIN 0.125

/* This keeps a rounding error from making a bin one element larger. */
#define ROUNDING_SLACK 1e-9

static void
add_margin (int64_t *start, int64_t *length, int64_t plane_size)
{
  int64_t margin = (int64_t) ceil (*length * MARGIN);
  int64_t end = MIN (*start + *length + margin, plane_size);

  *start = MAX (*start - margin, 0);
  *length = end - *start;
}

static int64_t
choose_bin (double cells_per_element)
{
  return (int64_t) fmax (ceil (1 / cells_per_element - ROUNDING_SLACK), 1);
}

WgGridQuery
wg_grid_query_for_projection (const WgProjection *projection, double pixel_scale)
{
  double plot_area = projection->plot.width * projection->plot.height;
  double cells_per_unit = fmin (pixel_scale, sqrt (MAX_CELLS / plot_area));
  WgArea visible = wg_projection_get_visible (projection);
  WgGridQuery query = {
    .visible = visible,
    .area = visible,
    .bin_x = choose_bin (projection->scale_x * cells_per_unit),
    .bin_y = choose_bin (projection->scale_y * cells_per_unit),
    .labels = wg_projection_has_room_for_numbers (projection),
  };

  add_margin (&query.area.x, &query.area.width, projection->plane.width);
  add_margin (&query.area.y, &query.area.height, projection->plane.height);
  return query;
}

WgGridQuery
wg_grid_query_to_overview (const WgGridQuery *self, const WgPlane *plane)
{
  if (wg_grid_query_covers_plane (self, plane))
    return *self;

  int64_t columns = MAX (self->visible.width / self->bin_x, MIN_OVERVIEW_SIDE);
  int64_t rows = MAX (self->visible.height / self->bin_y, MIN_OVERVIEW_SIDE);

  return (WgGridQuery){
    .area = { .width = plane->width, .height = plane->height },
    .bin_x = wg_div_up (plane->width, columns),
    .bin_y = wg_div_up (plane->height, rows),
  };
}

gboolean
wg_grid_query_is_empty (const WgGridQuery *self)
{
  return self->area.width == 0;
}

gboolean
wg_grid_query_covers_plane (const WgGridQuery *self, const WgPlane *plane)
{
  return self->area.width == plane->width && self->area.height == plane->height;
}

gboolean
wg_grid_query_satisfies (const WgGridQuery *self, const WgGridQuery *wanted)
{
  if (wg_grid_query_is_empty (self) || !wg_area_covers (&self->area, &wanted->visible))
    return FALSE;
  if (wanted->labels && !self->labels)
    return FALSE;
  return self->bin_x == wanted->bin_x && self->bin_y == wanted->bin_y;
}
