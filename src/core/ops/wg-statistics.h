/* Summaries and comparisons that are built from reductions. */
#pragma once

#include "ops/wg-reduce.h"

WgTensor *wg_deviation (WgScope *s, WgTensor *x, WgDims dims, gboolean keepdim, double correction);

/* The vector norm of any @order, infinite or zero too. */
WgTensor *wg_norm (WgScope *s, WgTensor *x, double order, WgDims dims, gboolean keepdim);

/* What wg_norm() calls when @x requires grad. */
WgTensor *wg_norm_with_gradient (WgScope *s, WgTensor *x, double order, WgDims dims,
                                 gboolean keepdim);

WgTensor *wg_logsumexp (WgScope *s, WgTensor *x, WgDims dims, gboolean keepdim);

/* Interpolates linearly. @fractions is a number or a vector, which becomes the first dimension. */
WgTensor *wg_quantile (WgScope *s, WgTensor *x, WgTensor *fractions, int64_t dim, gboolean keepdim);

WgTensor *wg_isclose (WgScope *s, WgTensor *a, WgTensor *b, double rtol, double atol,
                      gboolean equal_nan);

/* Marks the elements of @x that a maximum or a median came from. */
WgTensor *wg_is_equal_or_nan (WgScope *s, WgTensor *x, WgTensor *chosen);

/* Whether no element is zero; FALSE after a failure. */
gboolean wg_all (WgScope *s, WgTensor *x);

/* As wg_quantile(), over all the elements. With @keepdim, the result has a size of 1 for each of
 * @x's. */
WgTensor *wg_quantile_of_all (WgScope *s, WgTensor *x, WgTensor *fractions, gboolean keepdim);

/* Whether the shapes and all the elements are equal; FALSE after a failure. */
gboolean wg_equal (WgScope *s, WgTensor *a, WgTensor *b);

/* How many pairs wg_isclose() rejects, once @b has @a's device and both have their common type.
 * They must have one shape. */
int64_t wg_count_mismatches (WgScope *s, WgTensor *a, WgTensor *b, double rtol, double atol,
                             gboolean equal_nan);
