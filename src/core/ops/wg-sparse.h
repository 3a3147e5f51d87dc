/* Sparse tensors in coordinate form. No other op takes one, except wg_print() and wg_detach(). */
#pragma once

#include "ops/wg-scope.h"

/* @indices has a row for each sparse dimension and a column for each of @values. Without a @shape,
 * it is the smallest that holds them. */
WgTensor *wg_sparse_new (WgScope *s, WgTensor *indices, WgTensor *values, const int64_t *shape,
                         int ndim);

/* @x with other values, and on their device. */
WgTensor *wg_sparse_with_values (WgScope *s, WgTensor *x, WgTensor *values);
WgTensor *wg_sparse_clone (WgScope *s, WgTensor *x);

/* Sorts the entries, and sums those at one position. */
WgTensor *wg_coalesce (WgScope *s, WgTensor *x);

/* The gradient of a sparse leaf, which collects in its values; NULL if it has none. */
WgTensor *wg_sparse_get_grad (WgScope *s, WgTensor *x);

/* These return @x itself if it is already in that form. */
WgTensor *wg_to_dense (WgScope *s, WgTensor *x);
WgTensor *wg_to_sparse (WgScope *s, WgTensor *x, int64_t sparse_dims);

WgTensor *wg_sparse_transpose (WgScope *s, WgTensor *x);

/* The dense product of a sparse matrix and a dense matrix or vector, in either order. */
WgTensor *wg_sparse_matmul (WgScope *s, WgTensor *a, WgTensor *b);

/* A pointwise op of one input that leaves zeros as they are. */
WgTensor *wg_sparse_map (WgScope *s, WgMapOp op, WgTensor *x);

/* Scales a sparse tensor by one value, or adds or subtracts a sparse @b. Other ops fail. */
WgTensor *wg_sparse_arithmetic (WgScope *s, WgMapOp op, WgTensor *a, WgTensor *b);

/* A sparse tensor with no entries. */
WgTensor *wg_sparse_zeros (WgScope *s, WgDevice *device, WgDtype dtype, const int64_t *shape,
                           int ndim);
