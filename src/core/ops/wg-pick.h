/* Picking and placing elements, built on wg-gather.h and wg-index.h. */
#pragma once

#include "ops/wg-scope.h"

/* The elements of @x, taken as one row, at the positions @index. */
WgTensor *wg_take (WgScope *s, WgTensor *x, WgTensor *index);

/* As wg_gather(), but @x and @index broadcast in the other dimensions. */
WgTensor *wg_take_along_dim (WgScope *s, WgTensor *x, WgTensor *index, int64_t dim);

/* As wg_scatter(), with PyTorch's history. The result may be a copy of @x. */
WgTensor *wg_scatter_with_history (WgScope *s, WgTensor *x, int64_t dim, WgTensor *index,
                                   WgTensor *source, gboolean accumulate);

/* Adds alpha * source to the slices @index of @x, and returns @x. @alpha is a number or NULL. */
WgTensor *wg_index_add (WgScope *s, WgTensor *x, int64_t dim, WgTensor *index, WgTensor *source,
                        WgTensor *alpha);

/* Sets the slices @index of @x to one @value, and returns @x. */
WgTensor *wg_index_fill (WgScope *s, WgTensor *x, int64_t dim, WgTensor *index, WgTensor *value);

/* A vector of the elements where @mask is true. */
WgTensor *wg_masked_select (WgScope *s, WgTensor *x, WgTensor *mask);

/* A copy of @x with the first elements of @source, in order, where @mask is true. */
WgTensor *wg_masked_scatter (WgScope *s, WgTensor *x, WgTensor *mask, WgTensor *source);
