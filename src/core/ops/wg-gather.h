/* Reading and writing elements at computed positions. */
#pragma once

#include "ops/wg-scope.h"

/* x[positions[0], positions[1], ...]. The positions are int64, within bounds and on @x's device,
 * and they broadcast together. */
WgTensor *wg_gather_at (WgScope *s, WgTensor *x, WgTensor *const *positions, int count);

/* The same, laid out to be contiguous once the positions' dimensions are moved to @place. */
WgTensor *wg_gather_to_move (WgScope *s, WgTensor *x, WgTensor *const *positions, int count,
                             int place);

/* If the first @n_first dimensions change places with the @n_second after them, this is the one
 * that ends up at @dim. */
static inline int
wg_dim_before_swap (int dim, int n_first, int n_second)
{
  if (dim < n_second)
    return n_first + dim;
  return dim < n_first + n_second ? dim - n_second : dim;
}

/* Assigns or adds @values, which broadcast, at such positions. Returns @x. */
WgTensor *wg_scatter_at (WgScope *s, WgTensor *x, WgTensor *const *positions, int count,
                         WgTensor *values, gboolean accumulate);

/* Checks @index against dimension @dim of @x, and converts it to such positions. If @wrap, negative
 * ones count from the end. */
WgTensor *wg_check_positions (WgScope *s, WgTensor *index, const WgTensor *x, int dim,
                              gboolean wrap);

/* As in PyTorch. The last two change @x, and return it. */
WgTensor *wg_gather (WgScope *s, WgTensor *x, int64_t dim, WgTensor *index);
WgTensor *wg_index_select (WgScope *s, WgTensor *x, int64_t dim, WgTensor *index);
WgTensor *wg_scatter (WgScope *s, WgTensor *x, int64_t dim, WgTensor *index, WgTensor *source,
                      gboolean accumulate);
WgTensor *wg_index_copy (WgScope *s, WgTensor *x, int64_t dim, WgTensor *index, WgTensor *source,
                         gboolean accumulate);

/* A row of positions for each element that is not zero. */
WgTensor *wg_nonzero (WgScope *s, WgTensor *x);
