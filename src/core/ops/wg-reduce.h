/* Reductions and scans. */
#pragma once

#include "ops/wg-scope.h"

/* A set of dimensions, a bit each. Bits past a tensor's last dimension are ignored. */
typedef guint32 WgDims;
#define WG_ALL_DIMS G_MAXUINT32
#define WG_DIM(dim) ((WgDims) 1 << ((dim) &31))

/* Checks and wraps a list of dimensions. An empty list means all. */
WgDims wg_dims_from_list (WgScope *s, const int64_t *dims, int count, int ndim);

/* The number of elements that reducing @dims folds into one. */
int64_t wg_dims_count (const WgTensor *x, WgDims dims);

/* Fails with WG_ERROR_INDEX if @dims hold no element to take a minimum or maximum of. wg_reduce()
 * refuses that too, but as WG_ERROR_SHAPE. PyTorch raises the one or the other, depending on the
 * op. */
void wg_check_can_select (WgScope *s, const WgTensor *x, WgDims dims);

/* Runs a row of backend/wg-reduce-ops.def, with a divisor of 1. @out may be NULL. */
WgTensor *wg_reduce (WgScope *s, WgReduceOp op, WgTensor *x, WgDims dims, gboolean keepdim,
                     WgTensor *out);
#define wg_sum(s, x, dims, keepdim) wg_reduce ((s), WG_REDUCE_SUM, (x), (dims), (keepdim), NULL)

WgTensor *wg_mean (WgScope *s, WgTensor *x, WgDims dims, gboolean keepdim);

/* The sum and the mean of the elements that are not NaN. */
WgTensor *wg_nansum (WgScope *s, WgTensor *x, WgDims dims, gboolean keepdim);
WgTensor *wg_nanmean (WgScope *s, WgTensor *x, WgDims dims, gboolean keepdim);

/* For an @order of 1 or -1, the largest or smallest sum of magnitudes down a column. For infinity
 * or its negative, the same along a row. */
WgTensor *wg_matrix_norm (WgScope *s, WgTensor *x, double order, int64_t row_dim,
                          int64_t column_dim, gboolean keepdim);

/* The norm of a - b + epsilon along the last dimension. */
WgTensor *wg_pairwise_distance (WgScope *s, WgTensor *a, WgTensor *b, double order, double epsilon,
                                gboolean keepdim);

/* The differences of neighbours along @dim, taken @order times. */
WgTensor *wg_diff (WgScope *s, WgTensor *x, int64_t order, int64_t dim);

/* The result is float64, so that a deviation is rounded only once. */
WgTensor *wg_variance (WgScope *s, WgTensor *x, WgDims dims, gboolean keepdim, double correction);

/* Undoes a broadcast: sums @x down to @shape. */
WgTensor *wg_sum_to (WgScope *s, WgTensor *x, const int64_t *shape, int ndim);

/* Puts the @dims of @shape back, with size 1, into @x: a reduction's result or its gradient. */
WgTensor *wg_unreduce (WgScope *s, WgTensor *x, const WgLayout *shape, WgDims dims);

/* Running sums and products, softmax and its logarithm. @out may be NULL. */
WgTensor *wg_scan (WgScope *s, WgScanOp op, WgTensor *x, int64_t dim, WgTensor *out);

/* The sum of the squares of a floating @x. Halves give float32. */
WgTensor *wg_sum_squares (WgScope *s, WgTensor *x, WgDims dims, gboolean keepdim);
