/* The one pass over a tensor that fills cells.
 *
 * The grid is cut into bands, and a thread fills one band at a time. It reads the band's elements
 * in runs, such as rows. Consecutive runs usually fall in the same cells, so they are first folded
 * into one line of minima and one of maxima, element by element, which vectorises. Only those two
 * lines are then distributed among the cells. */
#include <math.h>
#include <stdatomic.h>

#include "cpu/wg-parallel.h"
#include "inspect/wg-cells.h"
#include "inspect/wg-folding.h"
#include "inspect/wg-scan.h"
#include "inspect/wg-walk.h"

#define ELEMENTS_PER_BAND (1 << 20)
#define MAX_BANDS 64
#define ELEMENTS_PER_REPORT (1 << 19)

/* Lines are folded in pieces this long, so that a NaN slows down only its own piece. */
#define PIECE 512

typedef struct
{
  WgCells *cells;
  WgSource *source;
  const WgView *view;
  const WgProgress *progress;
  const WgFolding *folding;
  double weight; /* of an element in a sum: a power of two that keeps any sum finite */
  gboolean bands_of_rows;
  int n_bands;
  double total;
  atomic_int_fast64_t done;
  _Atomic (GError *) error;
} Scan;

/* Maps the @count elements of a run to cells. Element i falls in the cell
 * base + stride * wg_cell_of (offset + i, length, cells), or in @base itself if @stride is 0. */
typedef struct
{
  int64_t base;
  int64_t stride;
  int64_t offset;
  int64_t length;
  int64_t count;
  int cells;
} Mapping;

typedef struct
{
  Scan *scan;
  gboolean reports_progress;
  int64_t unreported;

  /* The corner of the panel's part that is being walked, from the corner of the cells' area. */
  int64_t part_x;
  int64_t part_y;

  /* The folded lines and their cells. Without any, the mapping's count is 0. */
  Mapping mapping;
  void *lows;
  void *highs;
  int64_t capacity;

  /* Runs with the same mapping that are yet to be folded. */
  const void *waiting[WG_FOLDED_LINES];
  int n_waiting;
} Band;

static Mapping
map_run (Band *band, const WgRun *run)
{
  const WgCells *cells = band->scan->cells;
  const WgView *part = run->part;
  int64_t x =
      band->part_x + (part->column_axis != WG_NO_AXIS ? run->position[part->column_axis] : 0);
  int64_t y = band->part_y + (part->row_axis != WG_NO_AXIS ? run->position[part->row_axis] : 0);
  int64_t column = wg_cell_of (x, cells->area.width, cells->columns);
  int64_t row = wg_cell_of (y, cells->area.height, cells->rows);

  if (run->axis == WG_NO_AXIS || wg_view_is_hidden_axis (part, run->axis))
    return (Mapping){ .base = row * cells->columns + column, .count = run->count };
  if (run->axis == part->column_axis)
    return (Mapping){ .base = row * cells->columns,
                      .stride = 1,
                      .offset = x,
                      .length = cells->area.width,
                      .count = run->count,
                      .cells = cells->columns };
  return (Mapping){ .base = column,
                    .stride = cells->columns,
                    .offset = y,
                    .length = cells->area.height,
                    .count = run->count,
                    .cells = cells->rows };
}

/* Elements @from up to @to of a line fall in @cell. The line is @first, or its extremes are in
 * @first and @second. */
typedef void (*AddFunc) (const Scan *scan, int64_t cell, const void *first, const void *second,
                         int64_t from, int64_t to);

/* The slow path, for elements that may not be finite. */
static void
add_one_by_one (const Scan *scan, int64_t cell, const void *values, const void *unused,
                int64_t from, int64_t to)
{
  for (int64_t i = from; i < to; i++)
    {
      double value = scan->folding->get (values, i);

      if (isnan (value))
        scan->cells->flags[cell] |= WG_CELL_NAN;
      else if (isinf (value))
        scan->cells->flags[cell] |= value > 0 ? WG_CELL_POSINF : WG_CELL_NEGINF;
      else if (scan->cells->means)
        wg_cells_add (scan->cells, cell,
                      (WgCellTotals){ .sum = value * scan->weight, .weight = scan->weight });
      else
        wg_cells_add (scan->cells, cell, (WgCellTotals){ .min = value, .max = value });
    }
}

static void
add_sum (const Scan *scan, int64_t cell, const void *values, const void *unused, int64_t from,
         int64_t to)
{
  double sum = 0;

  for (int64_t i = from; i < to; i++)
    sum += ((const double *) values)[i] * scan->weight;
  if (isfinite (sum))
    wg_cells_add (scan->cells, cell,
                  (WgCellTotals){ .sum = sum, .weight = (to - from) * scan->weight });
  else
    add_one_by_one (scan, cell, values, NULL, from, to);
}

static void
add_extremes (const Scan *scan, int64_t cell, const void *lows, const void *highs, int64_t from,
              int64_t to)
{
  WgCellTotals extremes = scan->folding->extremes (lows, highs, from, to);

  /* Where nothing was folded, the minimum is still +inf and the maximum -inf. */
  if (extremes.min <= extremes.max)
    wg_cells_add (scan->cells, cell, extremes);
}

/* Calls @add for each cell that the elements from @from up to @end of a line fall in. */
static inline void
distribute (const Scan *scan, const Mapping *mapping, AddFunc add, const void *first,
            const void *second, int64_t from, int64_t end)
{
  if (mapping->stride == 0)
    {
      add (scan, mapping->base, first, second, from, end);
      return;
    }

  /* This steps through wg_cell_start() as a quotient and a remainder, to save dividing. */
  int64_t along = wg_cell_of (mapping->offset + from, mapping->length, mapping->cells);
  int64_t to = wg_cell_start (along + 1, mapping->length, mapping->cells) - mapping->offset;
  int64_t whole_step = mapping->length / mapping->cells;
  int64_t part_step = mapping->length % mapping->cells;
  int64_t remainder = ((along + 1) * part_step + mapping->cells - 1) % mapping->cells;

  for (; from < end; along++)
    {
      add (scan, mapping->base + along * mapping->stride, first, second, from, MIN (to, end));
      from = to;
      remainder += part_step;

      gboolean carries = remainder >= mapping->cells;
      to += whole_step + carries;
      remainder -= carries ? mapping->cells : 0;
    }
}

static void
fold_waiting (Band *band)
{
  const Scan *scan = band->scan;

  /* A short batch is filled up with its first run, since folding a run twice changes nothing. */
  for (int i = band->n_waiting; i < WG_FOLDED_LINES; i++)
    band->waiting[i] = band->waiting[0];
  for (int64_t from = 0; band->n_waiting > 0 && from < band->mapping.count; from += PIECE)
    {
      int64_t to = MIN (from + PIECE, band->mapping.count);

      if (!scan->folding->fold (band->lows, band->highs, band->waiting, from, to))
        for (int i = 0; i < band->n_waiting; i++)
          distribute (scan, &band->mapping, add_one_by_one, band->waiting[i], NULL, from, to);
    }
  band->n_waiting = 0;
}

static void
flush (Band *band)
{
  fold_waiting (band);
  if (band->mapping.count > 0)
    distribute (band->scan, &band->mapping, add_extremes, band->lows, band->highs, 0,
                band->mapping.count);
  band->mapping.count = 0;
}

static void
start_lines (Band *band, const Mapping *mapping)
{
  const WgFolding *folding = band->scan->folding;

  flush (band);
  if (mapping->count > band->capacity)
    {
      g_aligned_free (band->lows);
      band->lows = wg_scan_new_buffer (2 * mapping->count * folding->size);
      band->highs = (char *) band->lows + mapping->count * folding->size;
      band->capacity = mapping->count;
    }
  folding->clear (band->lows, band->highs, mapping->count);
  band->mapping = *mapping;
}

static void
fold_run (Band *band, const Mapping *mapping, const WgRun *run)
{
  if (mapping->base != band->mapping.base || mapping->stride != band->mapping.stride
      || mapping->offset != band->mapping.offset || mapping->count != band->mapping.count)
    start_lines (band, mapping);
  band->waiting[band->n_waiting++] = run->values;
  if (band->n_waiting == WG_FOLDED_LINES || run->ends_block)
    fold_waiting (band);
}

/* Counts @count more elements as done. Returns FALSE if the scan was cancelled or has failed. */
static gboolean
keep_going (Band *band, int64_t count, GError **error)
{
  Scan *scan = band->scan;

  band->unreported += count;
  if (band->unreported < ELEMENTS_PER_REPORT)
    return TRUE;

  int64_t done = atomic_fetch_add (&scan->done, band->unreported);
  band->unreported = 0;
  if (atomic_load (&scan->error) != NULL)
    return FALSE;
  if (!band->reports_progress)
    return TRUE;
  return wg_progress_report (scan->progress, fmin (done / scan->total, 1), error);
}

static gboolean
is_first_run (const WgRun *run)
{
  for (int axis = run->part->ndim - 1; axis >= 0; axis--)
    if (run->position[axis] != 0)
      return FALSE;
  return TRUE;
}

static gboolean
add_run (const WgRun *run, void *user_data, GError **error)
{
  Band *band = user_data;
  Scan *scan = band->scan;
  Mapping mapping;

  if (is_first_run (run))
    {
      wg_view_point_of (scan->view, run->part->start, &band->part_x, &band->part_y);
      band->part_x -= scan->cells->area.x;
      band->part_y -= scan->cells->area.y;
    }
  mapping = map_run (band, run);
  if (scan->cells->means)
    distribute (scan, &mapping, add_sum, run->values, NULL, 0, run->count);
  else
    fold_run (band, &mapping, run);
  return keep_going (band, run->count, error);
}

/* The first element of band @index, of @length elements in @cells cells. Bands hold whole cells. */
static int64_t
get_band_start (const Scan *scan, int64_t index, int64_t length, int cells)
{
  return wg_cell_start (index * cells / scan->n_bands, length, cells);
}

static WgArea
get_band_area (const Scan *scan, int64_t index)
{
  const WgCells *cells = scan->cells;
  WgArea area = cells->area;

  if (scan->bands_of_rows)
    {
      int64_t top = get_band_start (scan, index, area.height, cells->rows);

      area.height = get_band_start (scan, index + 1, area.height, cells->rows) - top;
      area.y += top;
    }
  else
    {
      int64_t left = get_band_start (scan, index, area.width, cells->columns);

      area.width = get_band_start (scan, index + 1, area.width, cells->columns) - left;
      area.x += left;
    }
  return area;
}

/* Takes over @error. Only the first error of all the threads is kept. */
static void
set_error (Scan *scan, GError *error)
{
  GError *none = NULL;

  if (!atomic_compare_exchange_strong (&scan->error, &none, error))
    g_error_free (error);
}

static void
scan_band (int64_t index, int thread, void *user_data)
{
  Scan *scan = user_data;
  Band band = { .scan = scan, .reports_progress = thread == 0 };
  WgArea area = get_band_area (scan, index);
  gboolean as_floats = scan->folding == &wg_folding_floats;
  GError *error = NULL;

  if (atomic_load (&scan->error) != NULL)
    return;
  if (wg_walk (scan->source, scan->view, &area, as_floats, add_run, &band, &error))
    flush (&band);
  else if (error != NULL)
    set_error (scan, error);
  g_aligned_free (band.lows);
}

/* Bands cut the axis whose neighbours lie farther apart in the file, so that reads stay long. */
static gboolean
cuts_rows (WgSource *source, const WgView *view)
{
  if (view->row_axis == WG_NO_AXIS || view->column_axis == WG_NO_AXIS)
    return view->row_axis != WG_NO_AXIS;
  return llabs (source->strides[view->row_axis]) >= llabs (source->strides[view->column_axis]);
}

gboolean
wg_cells_scan (WgCells *self, WgSource *source, const WgView *view, const WgProgress *progress,
               GError **error)
{
  Scan scan = { .cells = self,
                .source = source,
                .view = view,
                .progress = progress,
                .folding = wg_element_fits_float (source->element) && !self->means
                               ? &wg_folding_floats
                               : &wg_folding_doubles,
                .bands_of_rows = cuts_rows (source, view),
                .total = (double) self->area.width * self->area.height
                         * MAX (wg_view_get_depth (view), 1) };
  int max_bands = MIN (scan.bands_of_rows ? self->rows : self->columns, MAX_BANDS);

  scan.weight = ldexp (1, -ilogb (scan.total) - 1);
  scan.n_bands = (int) CLAMP (scan.total / ELEMENTS_PER_BAND, 1, max_bands);
  wg_parallel_for (scan.n_bands, scan_band, &scan);
  if (scan.error == NULL)
    return TRUE;
  g_propagate_error (error, scan.error);
  return FALSE;
}
