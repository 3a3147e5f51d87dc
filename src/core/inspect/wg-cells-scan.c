/* The one pass over a tensor that fills cells.
 *
 * Each thread owns a band of cells. Runs that fall on the same cells are first folded together
 * element by element, which vectorises, and only the folded line is shared out among the cells. */
#include <math.h>
#include <stdatomic.h>

#include "cpu/wg-parallel.h"
#include "inspect/wg-cells.h"
#include "inspect/wg-folding.h"
#include "inspect/wg-scan.h"
#include "inspect/wg-walk.h"

#define ELEMENTS_PER_BAND (1 << 20)
#define MOST_BANDS 64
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

/* Where a run falls: element i is in cell base + stride * wg_cell_of (offset + i, length, cells),
 * or in @base itself if @stride is 0. */
typedef struct
{
  int64_t base;
  int64_t stride;
  int64_t offset;
  int64_t length;
  int64_t count;
  int cells;
} Track;

typedef struct
{
  Scan *scan;
  gboolean reports;
  int64_t unreported;
  int64_t part_x;
  int64_t part_y; /* of the part being walked, from the corner of the cells' area */
  Track track;    /* of the folded line; its count is 0 if there is none */
  void *lows;
  void *highs;
  int64_t capacity;
  const void *waiting[WG_FOLDED_LINES]; /* runs on that track that are yet to be folded */
  int n_waiting;
} Band;

static Track
track_run (Band *band, const WgRun *run)
{
  const WgCells *cells = band->scan->cells;
  const WgView *part = run->part;
  int64_t x =
      band->part_x + (part->column_axis != WG_NO_AXIS ? run->position[part->column_axis] : 0);
  int64_t y = band->part_y + (part->row_axis != WG_NO_AXIS ? run->position[part->row_axis] : 0);
  int64_t column = wg_cell_of (x, cells->area.width, cells->columns);
  int64_t row = wg_cell_of (y, cells->area.height, cells->rows);

  if (run->axis == WG_NO_AXIS || wg_view_is_hidden_axis (part, run->axis))
    return (Track){ .base = row * cells->columns + column, .count = run->count };
  if (run->axis == part->column_axis)
    return (Track){ .base = row * cells->columns,
                    .stride = 1,
                    .offset = x,
                    .length = cells->area.width,
                    .count = run->count,
                    .cells = cells->columns };
  return (Track){ .base = column,
                  .stride = cells->columns,
                  .offset = y,
                  .length = cells->area.height,
                  .count = run->count,
                  .cells = cells->rows };
}

/* Elements @from up to @to of a line fall in @cell. The line is @first, or its extremes are in
 * @first and @second. */
typedef void (*ShareFunc) (const Scan *scan, int64_t cell, const void *first, const void *second,
                           int64_t from, int64_t to);

static void
add_carefully (const Scan *scan, int64_t cell, const void *values, const void *unused, int64_t from,
               int64_t to)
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
                      (WgTotals){ .first = value * scan->weight, .second = scan->weight });
      else
        wg_cells_add (scan->cells, cell, (WgTotals){ .first = value, .second = value });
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
                  (WgTotals){ .first = sum, .second = (to - from) * scan->weight });
  else
    add_carefully (scan, cell, values, NULL, from, to);
}

static void
add_extremes (const Scan *scan, int64_t cell, const void *lows, const void *highs, int64_t from,
              int64_t to)
{
  WgTotals extremes = scan->folding->extremes (lows, highs, from, to);

  /* Otherwise nothing was folded there. */
  if (extremes.first <= extremes.second)
    wg_cells_add (scan->cells, cell, extremes);
}

/* Shares the elements from @from up to @end of a line out among their cells. */
static inline void
share_out (const Scan *scan, const Track *track, ShareFunc add, const void *first,
           const void *second, int64_t from, int64_t end)
{
  if (track->stride == 0)
    {
      add (scan, track->base, first, second, from, end);
      return;
    }

  /* This steps through wg_cell_start() as a quotient and a remainder, to save dividing. */
  int64_t along = wg_cell_of (track->offset + from, track->length, track->cells);
  int64_t to = wg_cell_start (along + 1, track->length, track->cells) - track->offset;
  int64_t whole_step = track->length / track->cells;
  int64_t part_step = track->length % track->cells;
  int64_t remainder = ((along + 1) * part_step + track->cells - 1) % track->cells;

  for (; from < end; along++)
    {
      add (scan, track->base + along * track->stride, first, second, from, MIN (to, end));
      from = to;
      remainder += part_step;

      gboolean carries = remainder >= track->cells;
      to += whole_step + carries;
      remainder -= carries ? track->cells : 0;
    }
}

static void
fold_waiting (Band *band)
{
  const Scan *scan = band->scan;

  /* Folding a line twice changes nothing. */
  for (int i = band->n_waiting; i < WG_FOLDED_LINES; i++)
    band->waiting[i] = band->waiting[0];
  for (int64_t from = 0; band->n_waiting > 0 && from < band->track.count; from += PIECE)
    {
      int64_t to = MIN (from + PIECE, band->track.count);

      if (!scan->folding->fold (band->lows, band->highs, band->waiting, from, to))
        for (int i = 0; i < band->n_waiting; i++)
          share_out (scan, &band->track, add_carefully, band->waiting[i], NULL, from, to);
    }
  band->n_waiting = 0;
}

static void
flush (Band *band)
{
  fold_waiting (band);
  if (band->track.count > 0)
    share_out (band->scan, &band->track, add_extremes, band->lows, band->highs, 0,
               band->track.count);
  band->track.count = 0;
}

static void
start_track (Band *band, const Track *track)
{
  const WgFolding *folding = band->scan->folding;

  flush (band);
  if (track->count > band->capacity)
    {
      g_aligned_free (band->lows);
      band->lows = wg_scan_new_buffer (2 * track->count * folding->size);
      band->highs = (char *) band->lows + track->count * folding->size;
      band->capacity = track->count;
    }
  folding->clear (band->lows, band->highs, track->count);
  band->track = *track;
}

static void
fold_run (Band *band, const Track *track, const WgRun *run)
{
  if (track->base != band->track.base || track->stride != band->track.stride
      || track->offset != band->track.offset || track->count != band->track.count)
    start_track (band, track);
  band->waiting[band->n_waiting++] = run->values;
  if (band->n_waiting == WG_FOLDED_LINES || run->ends_block)
    fold_waiting (band);
}

static gboolean
keep_going (Band *band, int64_t count, GError **error)
{
  Scan *scan = band->scan;
  int64_t done;

  if ((band->unreported += count) < ELEMENTS_PER_REPORT)
    return TRUE;
  done = atomic_fetch_add (&scan->done, band->unreported);
  band->unreported = 0;
  return atomic_load (&scan->error) == NULL
         && (!band->reports
             || wg_progress_report (scan->progress, fmin (done / scan->total, 1), error));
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
  Track track;

  if (is_first_run (run))
    {
      wg_view_point_of (scan->view, run->part->start, &band->part_x, &band->part_y);
      band->part_x -= scan->cells->area.x;
      band->part_y -= scan->cells->area.y;
    }
  track = track_run (band, run);
  if (scan->cells->means)
    share_out (scan, &track, add_sum, run->values, NULL, 0, run->count);
  else
    fold_run (band, &track, run);
  return keep_going (band, run->count, error);
}

static void
scan_band (int64_t index, int thread, void *user_data)
{
  Scan *scan = user_data;
  Band band = { .scan = scan, .reports = thread == 0 };
  WgArea area = scan->cells->area;
  int64_t *start = scan->bands_of_rows ? &area.y : &area.x;
  int64_t *length = scan->bands_of_rows ? &area.height : &area.width;
  int cells = scan->bands_of_rows ? scan->cells->rows : scan->cells->columns;
  int64_t from = wg_cell_start (index * cells / scan->n_bands, *length, cells);
  int64_t to = wg_cell_start ((index + 1) * cells / scan->n_bands, *length, cells);
  GError *error = NULL;
  GError *none = NULL;

  *start += from;
  *length = to - from;
  if (atomic_load (&scan->error) == NULL
      && wg_walk (scan->source, scan->view, &area, scan->folding == &wg_folding_floats, add_run,
                  &band, &error))
    flush (&band);
  if (error != NULL && !atomic_compare_exchange_strong (&scan->error, &none, error))
    g_error_free (error);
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
  int most = MIN (scan.bands_of_rows ? self->rows : self->columns, MOST_BANDS);

  scan.weight = ldexp (1, -ilogb (scan.total) - 1);
  scan.n_bands = (int) CLAMP (scan.total / ELEMENTS_PER_BAND, 1, most);
  wg_parallel_for (scan.n_bands, scan_band, &scan);
  if (scan.error == NULL)
    return TRUE;
  g_propagate_error (error, scan.error);
  return FALSE;
}
