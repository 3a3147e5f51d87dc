/* Grids for heatmaps, and the overviews that they are cut from. */
#include "inspect/wg-grids.h"

#include <pthread.h>

#include "base/wg-checked.h"
#include "base/wg-format.h"
#include "inspect/wg-cells.h"

/* An overview is a scan of a whole view, from which coarser grids can be cut without reading.
 *
 * This is its usual number of cells along a side; one side may have more if the other needs fewer.
 * It does not depend on the first request, so that a tensor and its reference are cut alike. */
#define OVERVIEW_SIDE 1440
#define OVERVIEW_LONGEST_SIDE 8192

/* Enough for both sides of a comparison and their error. */
#define N_OVERVIEWS 3

typedef struct
{
  WgSource *source;
  WgView view;
  WgCells *cells;
} Overview;

struct WgOverviews
{
  pthread_mutex_t lock;
  GQueue kept; /* of Overview, the latest used first */
};

static char *
label_cell (WgSource *source, const WgGridRequest *request, const WgCells *cells, int64_t cell,
            GError **error)
{
  int64_t x = cells->area.x + cell % cells->columns;
  int64_t y = cells->area.y + cell / cells->columns;
  int64_t index[WG_MAX_RANK];
  char *text = NULL;

  if (!wg_view_index_at (&request->view, x, y, index))
    return g_strdup ("");
  if (wg_view_get_depth (&request->view) == 1)
    {
      int64_t position = wg_shape_ravel (source->shape, source->ndim, index);

      if (!wg_source_read_text (source, position, &text, NULL, error))
        return NULL;
      return text;
    }
  if (cells->flags[cell] & WG_CELL_NAN)
    return g_strdup ("nan");
  if (cells->flags[cell] & WG_CELL_POSINF)
    return g_strdup ("inf");
  if (cells->flags[cell] & WG_CELL_NEGINF)
    return g_strdup ("-inf");
  return wg_format_significant (wg_cells_get_value (cells, cell, request->reduction), 6);
}

static WgGrid *
finish_grid (const WgCells *cells, WgSource *source, const WgGridRequest *request, GError **error)
{
  g_autoptr (WgGrid) grid =
      wg_cells_to_grid (cells, request->reduction, wg_view_is_line (&request->view));
  int64_t size = wg_grid_get_size (grid);

  if (request->labels && size <= WG_GRID_MAX_LABELS && grid->columns == grid->area.width
      && grid->rows == grid->area.height)
    {
      grid->labels = g_new0 (char *, size + 1);
      for (int64_t cell = 0; cell < size; cell++)
        {
          grid->labels[cell] = label_cell (source, request, cells, cell, error);
          if (grid->labels[cell] == NULL)
            return NULL;
        }
    }
  return g_steal_pointer (&grid);
}

static gboolean
check_size (int64_t columns, int64_t rows, GError **error)
{
  if (columns * rows <= WG_GRID_MAX_CELLS)
    return TRUE;
  return wg_fail (error, WG_ERROR_LIMIT, _ ("A heatmap can have at most %lld cells."),
                  (long long) WG_GRID_MAX_CELLS);
}

WgGrid *
wg_grid_compute (WgSource *source, const WgGridRequest *request, const WgProgress *progress,
                 GError **error)
{
  int columns = (int) MIN (request->columns, request->area.width);
  int rows = (int) MIN (request->rows, request->area.height);
  g_autoptr (WgCells) cells = NULL;

  if (!check_size (columns, rows, error))
    return NULL;
  cells = wg_cells_new (&request->area, columns, rows, request->reduction == WG_REDUCTION_MEAN);
  if (!wg_cells_scan (cells, source, &request->view, progress, error))
    return NULL;
  return finish_grid (cells, source, request, error);
}

WgOverviews *
wg_overviews_new (void)
{
  WgOverviews *self = g_new0 (WgOverviews, 1);

  pthread_mutex_init (&self->lock, NULL);
  return self;
}

static void
overview_free (void *data)
{
  Overview *overview = data;

  wg_source_unref (overview->source);
  wg_cells_free (overview->cells);
  g_free (overview);
}

void
wg_overviews_clear (WgOverviews *self)
{
  pthread_mutex_lock (&self->lock);
  g_queue_clear_full (&self->kept, overview_free);
  pthread_mutex_unlock (&self->lock);
}

void
wg_overviews_free (WgOverviews *self)
{
  wg_overviews_clear (self);
  pthread_mutex_destroy (&self->lock);
  g_free (self);
}

/* Cells of @bin_x by @bin_y elements, at multiples of that size, which cover @area. */
static WgCells *
new_aligned_cells (const WgArea *area, int64_t bin_x, int64_t bin_y, gboolean means)
{
  int64_t left = area->x / bin_x;
  int64_t top = area->y / bin_y;
  int columns = (int) (wg_div_up (area->x + area->width, bin_x) - left);
  int rows = (int) (wg_div_up (area->y + area->height, bin_y) - top);

  return wg_cells_new (
      &(WgArea){
          .x = left * bin_x, .y = top * bin_y, .width = columns * bin_x, .height = rows * bin_y },
      columns, rows, means);
}

/* The cells for @request out of an overview's, or NULL if those are too coarse. */
static WgCells *
cut (const WgCells *overview, const WgGridRequest *request)
{
  int64_t bin_x = wg_div_up (request->area.width, request->columns);
  int64_t bin_y = wg_div_up (request->area.height, request->rows);
  int64_t kept_x = overview->area.width / overview->columns;
  int64_t kept_y = overview->area.height / overview->rows;
  WgCells *cells;

  if (bin_x < kept_x || bin_y < kept_y)
    return NULL;
  cells = new_aligned_cells (&request->area, wg_div_up (bin_x, kept_x) * kept_x,
                             wg_div_up (bin_y, kept_y) * kept_y, overview->means);
  wg_cells_merge (cells, overview);
  return cells;
}

static gboolean
overview_suits (const Overview *self, const WgSource *source, const WgGridRequest *request)
{
  return self->source == source && self->cells->means == (request->reduction == WG_REDUCTION_MEAN)
         && wg_view_equal (&self->view, &request->view);
}

static WgCells *
cut_from_kept (WgOverviews *self, WgSource *source, const WgGridRequest *request)
{
  WgCells *cells = NULL;

  pthread_mutex_lock (&self->lock);
  for (GList *link = self->kept.head; link != NULL; link = link->next)
    {
      Overview *overview = link->data;

      if (overview_suits (overview, source, request))
        cells = cut (overview->cells, request);
      if (cells != NULL)
        {
          g_queue_unlink (&self->kept, link);
          g_queue_push_head_link (&self->kept, link);
          break;
        }
    }
  pthread_mutex_unlock (&self->lock);
  return cells;
}

static void
keep (WgOverviews *self, WgSource *source, const WgView *view, WgCells *cells)
{
  Overview *overview = g_new (Overview, 1);

  *overview = (Overview){ .source = wg_source_ref (source), .view = *view, .cells = cells };
  pthread_mutex_lock (&self->lock);
  g_queue_push_head (&self->kept, overview);
  if (self->kept.length > N_OVERVIEWS)
    overview_free (g_queue_pop_tail (&self->kept));
  pthread_mutex_unlock (&self->lock);
}

static int64_t
overview_side (int64_t other_side)
{
  return CLAMP (OVERVIEW_SIDE * OVERVIEW_SIDE / other_side, OVERVIEW_SIDE, OVERVIEW_LONGEST_SIDE);
}

/* A scan of the whole plane is made finer than was asked, and kept. */
static WgCells *
scan (WgOverviews *self, WgSource *source, const WgGridRequest *request, const WgProgress *progress,
      GError **error)
{
  WgPlane plane = wg_view_get_plane (&request->view);
  const WgArea *area = &request->area;
  gboolean is_whole =
      area->x == 0 && area->y == 0 && area->width == plane.width && area->height == plane.height;
  int64_t columns = MAX (request->columns, is_whole ? overview_side (plane.height) : 1);
  int64_t rows = MAX (request->rows, is_whole ? overview_side (plane.width) : 1);
  g_autoptr (WgCells) scanned =
      new_aligned_cells (area, wg_div_up (area->width, columns), wg_div_up (area->height, rows),
                         request->reduction == WG_REDUCTION_MEAN);
  WgCells *cells;

  if (!wg_cells_scan (scanned, source, &request->view, progress, error))
    return NULL;
  if (!is_whole)
    return g_steal_pointer (&scanned);
  cells = cut (scanned, request);
  keep (self, source, &request->view, g_steal_pointer (&scanned));
  return cells;
}

WgGrid *
wg_overviews_get_grid (WgOverviews *self, WgSource *source, const WgGridRequest *request,
                       const WgProgress *progress, GError **error)
{
  g_autoptr (WgCells) cells = NULL;

  if (!check_size ((int64_t) request->columns + 1, (int64_t) request->rows + 1, error))
    return NULL;
  cells = cut_from_kept (self, source, request);
  if (cells == NULL)
    cells = scan (self, source, request, progress, error);
  if (cells == NULL)
    return NULL;
  return finish_grid (cells, source, request, error);
}
