/* The running totals behind a grid, which can still be merged into coarser ones. */
#pragma once

#include "formats/wg-progress.h"
#include "formats/wg-source.h"
#include "view/wg-grid.h"

/* Of a cell's finite elements: the least and the greatest; or for means, their sum and their
 * number, both scaled alike. */
typedef struct
{
  double first;
  double second;
} WgTotals;

typedef struct
{
  WgArea area;
  int columns;
  int rows; /* laid over the area as in a WgGrid */
  gboolean means;
  WgTotals *totals;
  uint8_t *flags;
} WgCells;

/* Cells that cover nothing yet. */
WgCells *wg_cells_new (const WgArea *area, int columns, int rows, gboolean means);
void wg_cells_free (WgCells *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (WgCells, wg_cells_free)

static inline void
wg_cells_add (WgCells *self, int64_t cell, WgTotals added)
{
  WgTotals *totals = &self->totals[cell];

  if (!(self->flags[cell] & WG_CELL_FINITE))
    *totals = added;
  else if (self->means)
    *totals =
        (WgTotals){ .first = totals->first + added.first, .second = totals->second + added.second };
  else
    *totals = (WgTotals){ .first = MIN (totals->first, added.first),
                          .second = MAX (totals->second, added.second) };
  self->flags[cell] |= WG_CELL_FINITE;
}

/* Adds every element of @view in the area, in one pass on all cores. */
gboolean wg_cells_scan (WgCells *self, WgSource *source, const WgView *view,
                        const WgProgress *progress, GError **error);

/* Adds the cells of @finer that lie in the area. None of them may straddle a cell of @self. */
void wg_cells_merge (WgCells *self, const WgCells *finer);

/* Of a cell that has a finite element. */
double wg_cells_get_value (const WgCells *self, int64_t cell, WgReduction reduction);

/* For a line, the grid has both extremes, unless the cells hold means. */
WgGrid *wg_cells_to_grid (const WgCells *self, WgReduction reduction, gboolean is_line);
