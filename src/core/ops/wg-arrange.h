/* Arrangements that are built on those of wg-join.h. Those that take @parts overwrite that array.
 */
#pragma once

#include "ops/wg-scope.h"

/* Joins along the first dimension. A vector is a row. */
WgTensor *wg_vstack (WgScope *s, WgTensor **parts, int count);

/* Joins along the second dimension, or vectors end to end. */
WgTensor *wg_hstack (WgScope *s, WgTensor **parts, int count);

/* Joins along the third dimension. */
WgTensor *wg_dstack (WgScope *s, WgTensor **parts, int count);

/* Joins along the second dimension. A vector is a column. */
WgTensor *wg_column_stack (WgScope *s, WgTensor **parts, int count);

/* A matrix with the matrices @parts along its diagonal, and zeros elsewhere. */
WgTensor *wg_block_diag (WgScope *s, WgTensor **parts, int count);

/* As wg_repeat(), but @counts may leave out the first dimensions. */
WgTensor *wg_tile (WgScope *s, WgTensor *x, const int64_t *counts, int n_counts);

/* Turns @x by right angles, from dimension @from towards dimension @to. */
WgTensor *wg_rot90 (WgScope *s, WgTensor *x, int64_t turns, int64_t from, int64_t to);

/* Rolls the elements as one row, and keeps the shape. */
WgTensor *wg_roll_flat (WgScope *s, WgTensor *x, int64_t shift);

/* A matrix with the vector @x on a diagonal, or a copy of that diagonal of the matrix @x. */
WgTensor *wg_diag (WgScope *s, WgTensor *x, int64_t offset);

/* The positions that wg_triangle() keeps of a matrix, as (2, count): the rows, then the columns. */
WgTensor *wg_triangle_indices (WgScope *s, WgDevice *device, int64_t rows, int64_t columns,
                               gboolean upper, int64_t diagonal);
