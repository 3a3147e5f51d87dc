/* Grids, checked against a plain loop over every element. */
#include <math.h>

#include "inspect/wg-grids.h"
#include "protocol/wg-view-codecs.h"
#include "support/wg-test-loop.h"
#include "support/wg-test.h"

#define ROUNDS 400

typedef struct
{
  double min;
  double max;
  double sum;
  double count;
  unsigned flags;
} Expected;

static int
pick (int from, int to)
{
  return g_test_rand_int_range (from, to + 1);
}

static WgSource *
wrap (const double *values, WgElement element, int ndim, const int64_t *shape, int64_t count)
{
  g_autofree float *floats = g_new (float, count);
  g_autoptr (GBytes) bytes = NULL;
  g_autoptr (WgStore) store = NULL;

  for (int64_t i = 0; i < count; i++)
    floats[i] = (float) values[i];
  bytes = g_bytes_new (element == WG_ELEMENT_FLOAT32 ? (const void *) floats : values,
                       count * wg_element_size (element));
  store = wg_store_new_bytes (bytes);
  return wg_source_new (store, element, ndim, shape, NULL, 0, NULL);
}

/* Fills @items with the numbers below @count, in a random order. */
static void
shuffle (int *items, int count)
{
  for (int i = 0; i < count; i++)
    {
      int other = pick (0, i);

      items[i] = i;
      items[i] = items[other];
      items[other] = i;
    }
}

/* Stored in any order of its axes, with a few elements that are not finite. */
static WgSource *
random_source (void)
{
  static const double faults[] = { NAN, INFINITY, -INFINITY };
  int ndim = pick (0, 4);
  int order[4];
  int64_t shape[4];
  int64_t count = 1;
  g_autofree double *values = NULL;
  g_autoptr (WgSource) stored = NULL;

  for (int axis = 0; axis < ndim; axis++)
    {
      shape[axis] = pick (1, ndim < 3 ? 70 : 9);
      count *= shape[axis];
    }
  values = g_new (double, count);
  for (int64_t i = 0; i < count; i++)
    values[i] = pick (0, 200) == 0 ? faults[pick (0, 2)] : pick (-5000, 5000) / 8.0;
  stored = wrap (values, g_test_rand_bit () ? WG_ELEMENT_FLOAT32 : WG_ELEMENT_FLOAT64, ndim, shape,
                 count);
  shuffle (order, ndim);
  return wg_source_permute (stored, order);
}

static WgView
random_view (const WgSource *source)
{
  WgView view;
  int *roles[] = { &view.column_axis, &view.row_axis, &view.panel_axis };
  int order[4];

  wg_view_init (&view, source->shape, source->ndim);
  shuffle (order, view.ndim);
  for (int i = 0; i < 3; i++)
    *roles[i] = i < view.ndim && pick (0, 4) > 0 ? order[i] : WG_NO_AXIS;
  for (int axis = 0; axis < view.ndim; axis++)
    if (pick (0, 2) == 0)
      {
        int64_t step = (int64_t[]){ 1, 1, 2, -1 }[pick (0, 3)];
        int64_t start = pick (0, (int) source->shape[axis] - 1);

        view.start[axis] = start;
        view.step[axis] = step;
        view.count[axis] =
            pick (1, (int) (step > 0 ? (source->shape[axis] - 1 - start) / step : start) + 1);
      }
  g_assert_true (wg_view_fits (&view, source->shape, source->ndim));
  return view;
}

static WgGridRequest
random_request (const WgView *view)
{
  WgPlane plane = wg_view_get_plane (view);
  WgGridRequest request = { .view = *view,
                            .area = { .width = plane.width, .height = plane.height },
                            .columns = pick (1, 40),
                            .rows = pick (1, 40),
                            .reduction = pick (0, WG_N_REDUCTIONS - 1) };

  if (g_test_rand_bit ())
    {
      request.area.x = pick (0, (int) plane.width - 1);
      request.area.y = pick (0, (int) plane.height - 1);
      request.area.width = pick (1, (int) (plane.width - request.area.x));
      request.area.height = pick (1, (int) (plane.height - request.area.y));
    }
  return request;
}

static double
read_at (WgSource *source, const int64_t *index)
{
  double value = 0;

  g_assert_true (wg_source_read_doubles (
      source, wg_shape_ravel (source->shape, source->ndim, index), 1, &value, NULL));
  return value;
}

static unsigned
get_flag (double value)
{
  if (isfinite (value))
    return WG_CELL_FINITE;
  if (isnan (value))
    return WG_CELL_NAN;
  return value > 0 ? WG_CELL_POSINF : WG_CELL_NEGINF;
}

static Expected *
reduce_plainly (WgSource *source, const WgView *view, const WgArea *area, int columns, int rows)
{
  Expected *cells = g_new0 (Expected, (size_t) columns * rows);
  int64_t count = 1;
  int64_t index[WG_MAX_RANK];
  int64_t x;
  int64_t y;

  for (int axis = 0; axis < view->ndim; axis++)
    count *= view->count[axis];
  for (int64_t i = 0; i < count; i++)
    {
      Expected *cell;
      double value;

      wg_shape_unravel (view->count, view->ndim, i, index);
      for (int axis = 0; axis < view->ndim; axis++)
        index[axis] = view->start[axis] + index[axis] * view->step[axis];
      wg_view_point_of (view, index, &x, &y);
      if (!wg_area_covers (area, &(WgArea){ .x = x, .y = y, .width = 1, .height = 1 }))
        continue;
      cell = &cells[(y - area->y) * rows / area->height * columns
                    + (x - area->x) * columns / area->width];
      value = read_at (source, index);
      cell->flags |= get_flag (value);
      if (isfinite (value))
        *cell = (Expected){ .min = cell->count > 0 ? fmin (cell->min, value) : value,
                            .max = cell->count > 0 ? fmax (cell->max, value) : value,
                            .sum = cell->sum + value,
                            .count = cell->count + 1,
                            .flags = cell->flags };
    }
  return cells;
}

static void
check_grid (WgSource *source, const WgGridRequest *request, const WgGrid *grid)
{
  g_autofree Expected *cells =
      reduce_plainly (source, &request->view, &grid->area, grid->columns, grid->rows);

  g_assert_true (wg_area_covers (&grid->area, &request->area));
  g_assert_true (grid->columns <= request->columns + 1 && grid->rows <= request->rows + 1);
  for (int64_t i = 0; i < wg_grid_get_size (grid); i++)
    {
      const Expected *cell = &cells[i];
      const double reduced[] = {
        [WG_REDUCTION_MAGNITUDE] = -cell->min > cell->max ? cell->min : cell->max,
        [WG_REDUCTION_MEAN] = cell->sum / cell->count,
        [WG_REDUCTION_MIN] = cell->min,
        [WG_REDUCTION_MAX] = cell->max,
      };
      gboolean is_band = grid->lows != NULL && request->reduction != WG_REDUCTION_MEAN;

      g_assert_cmpuint (grid->flags[i], ==, cell->flags);
      if (cell->count > 0)
        g_assert_cmpfloat_with_epsilon (grid->origin + grid->unit * grid->values[i],
                                        is_band ? cell->max : reduced[request->reduction], 1e-4);
      if (cell->count > 0 && is_band)
        g_assert_cmpfloat (grid->origin + grid->unit * grid->lows[i], ==, cell->min);
    }
}

static void
test_every_element_counts (void)
{
  g_autoptr (WgOverviews) overviews = wg_overviews_new ();

  for (int round = 0; round < ROUNDS; round++)
    {
      g_autoptr (WgSource) source = random_source ();
      WgView view = random_view (source);

      /* Later requests of a view are cut from the overview of an earlier one. */
      for (int again = 0; again < 4; again++)
        {
          WgGridRequest request = random_request (&view);
          g_autoptr (WgGrid) exact = wg_grid_compute (source, &request, NULL, NULL);
          g_autoptr (WgGrid) aligned =
              wg_overviews_get_grid (overviews, source, &request, NULL, NULL);

          check_grid (source, &request, exact);
          check_grid (source, &request, aligned);
        }
    }
}

static void
test_found_element_is_the_pixels (void)
{
  for (int round = 0; round < ROUNDS; round++)
    {
      g_autoptr (WgSource) source = random_source ();
      WgView view = random_view (source);
      WgGridRequest request = random_request (&view);
      g_autofree Expected *cell = reduce_plainly (source, &view, &request.area, 1, 1);
      int64_t index[WG_MAX_RANK];
      g_autoptr (GError) error = NULL;
      gboolean found = wg_grid_find_element (source, &view, &request.area, WG_REDUCTION_MAGNITUDE,
                                             NULL, index, &error);

      g_assert_cmpint (found, ==, cell->flags != 0);
      if (!found)
        g_assert_error (error, WG_ERROR, WG_ERROR_NOT_FOUND);
      if (cell->flags & WG_CELL_NAN)
        g_assert_true (isnan (read_at (source, index)));
      else if (cell->flags & WG_CELL_NONFINITE)
        g_assert_true (isinf (read_at (source, index)));
      else if (found)
        g_assert_cmpfloat (fabs (read_at (source, index)), ==, fmax (-cell->min, cell->max));
    }
}

static gboolean
make_ramp (int64_t first, int64_t count, double *values, void *reads, GError **error)
{
  g_atomic_int_inc ((int *) reads);
  for (int64_t i = 0; i < count; i++)
    values[i] = (double) ((first + i) * 7919 % 100003);
  return TRUE;
}

static gboolean
cancel (double fraction, void *user_data)
{
  return FALSE;
}

/* Large enough for several bands, and so for several threads. */
static void
test_large_scan (void)
{
  int reads = 0;
  g_autoptr (WgSource) source =
      wg_source_new_computed (2, (int64_t[]){ 1501, 2111 }, make_ramp, &reads, NULL);
  g_autoptr (WgOverviews) overviews = wg_overviews_new ();
  g_autoptr (WgGrid) whole = NULL;
  g_autoptr (WgGrid) half = NULL;
  g_autoptr (GError) error = NULL;
  WgGridRequest request = { .area = { .x = 0, .y = 0, .width = 2111, .height = 1501 },
                            .columns = 97,
                            .rows = 61 };

  wg_view_init (&request.view, source->shape, 2);
  g_assert_null (wg_overviews_get_grid (overviews, source, &request,
                                        &(WgProgress){ .report = cancel }, &error));
  g_assert_error (error, WG_ERROR, WG_ERROR_CANCELLED);
  whole = wg_overviews_get_grid (overviews, source, &request, NULL, NULL);
  check_grid (source, &request, whole);

  reads = 0;
  request.area = (WgArea){ .x = 500, .y = 400, .width = 1100, .height = 800 };
  half = wg_overviews_get_grid (overviews, source, &request, NULL, NULL);
  g_assert_cmpint (reads, ==, 0);
}

static void
test_float64_keeps_its_contrast (void)
{
  static const double cases[][3] = { { 1e9, 1e9 + 0.25, 1e9 + 1 },
                                     { -1.7e308, 1e300, 1.7e308 },
                                     { 1e-310, 2e-310, 5e-310 } };

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (WgSource) source = wrap (cases[i], WG_ELEMENT_FLOAT64, 1, (int64_t[]){ 3 }, 3);
      WgGridRequest request = { .area = { .x = 0, .y = 0, .width = 3, .height = 1 },
                                .columns = 3,
                                .rows = 1 };
      g_autoptr (WgGrid) grid = NULL;

      wg_view_init (&request.view, source->shape, 1);
      grid = wg_grid_compute (source, &request, NULL, NULL);
      for (int cell = 0; cell < 3; cell++)
        g_assert_cmpfloat (fabs (grid->origin + grid->unit * grid->values[cell] - cases[i][cell]),
                           <=, (cases[i][2] / 2 - cases[i][0] / 2) * 1e-6);
    }
}

static void
test_small_beside_large (void)
{
  static const double values[] = { 0, 1e-200, 1, 0, 0, 0, 0, 0 };
  g_autoptr (WgSource) source = wrap (values, WG_ELEMENT_FLOAT64, 3, (int64_t[]){ 2, 2, 2 }, 8);
  WgGridRequest request = {
    .area = { .x = 0, .y = 0, .width = 2, .height = 2 }, .columns = 2, .rows = 2, .labels = TRUE
  };
  g_autoptr (WgGrid) grid = NULL;

  wg_view_init (&request.view, source->shape, 3);
  request.view.panel_axis = WG_NO_AXIS;
  grid = wg_grid_compute (source, &request, NULL, NULL);
  g_assert_true (grid->values[0] == 0 && grid->values[1] > 0);
  g_assert_cmpstr (grid->labels[1], ==, "1e-200");
}

static void
test_encoding (void)
{
  g_autoptr (WgSource) source =
      wrap ((double[]){ 0.1, NAN, -3, 4 }, WG_ELEMENT_FLOAT32, 2, (int64_t[]){ 2, 2 }, 4);
  WgGridRequest request = {
    .area = { .x = 0, .y = 0, .width = 2, .height = 2 }, .columns = 2, .rows = 2, .labels = TRUE
  };
  g_autoptr (WgGrid) grid = NULL;
  g_autoptr (WgGrid) copy = NULL;

  wg_view_init (&request.view, source->shape, 2);
  grid = wg_grid_compute (source, &request, NULL, NULL);
  wg_test_copy_through (&wg_grid_codec, &grid, &copy);
  check_grid (source, &request, copy);
  g_assert_cmpstrv (copy->labels, ((const char *[]){ "0.1", "nan", "-3.0", "4.0", NULL }));
}

int
main (int argc, char **argv)
{
  wg_test_init (&argc, &argv);
  g_test_add_func ("/grids/every-element-counts", test_every_element_counts);
  g_test_add_func ("/grids/found-element-is-the-pixels", test_found_element_is_the_pixels);
  g_test_add_func ("/grids/large-scan", test_large_scan);
  g_test_add_func ("/grids/float64-keeps-its-contrast", test_float64_keeps_its_contrast);
  g_test_add_func ("/grids/small-beside-large", test_small_beside_large);
  g_test_add_func ("/grids/encoding", test_encoding);
  return g_test_run ();
}
