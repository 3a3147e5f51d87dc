/* Changes of shape that are built on the views of wg-view.h. */
#pragma once

#include "ops/wg-scope.h"

/* Puts dimensions of size 1 before those of @x, until it has @ndim. */
WgTensor *wg_with_leading_dims (WgScope *s, WgTensor *x, int ndim);

/* As atleast_1d, atleast_2d and atleast_3d. A third dimension goes last, and the others first. */
WgTensor *wg_at_least (WgScope *s, WgTensor *x, int ndim);

/* Splits dimension @dim into several of these @sizes, one of which may be -1. */
WgTensor *wg_unflatten (WgScope *s, WgTensor *x, int64_t dim, const int64_t *sizes, int count);

/* Moves each of @sources to its place in @destinations. The other dimensions keep their order. */
WgTensor *wg_move_dims (WgScope *s, WgTensor *x, const int64_t *sources,
                        const int64_t *destinations, int count);

/* Gives @x itself another shape, and returns it. It keeps the storage's elements in order, as far
 * as they go, and new ones are zero. */
WgTensor *wg_resize (WgScope *s, WgTensor *x, const int64_t *shape, int ndim);

/* Replaces each of @tensors by a view of their common shape. */
void wg_broadcast_together (WgScope *s, WgTensor **tensors, int count);

/* Replaces each of the vectors @axes by its coordinates in their grid. If @is_cartesian, the first
 * two dimensions of the grid change places. */
void wg_meshgrid (WgScope *s, WgTensor **axes, int count, gboolean is_cartesian);

/* As wg_sum_to(), but it fails unless @shape broadcasts to that of @x. */
WgTensor *wg_sum_to_size (WgScope *s, WgTensor *x, const int64_t *shape, int ndim);
