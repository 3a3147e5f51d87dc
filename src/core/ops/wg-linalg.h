/* Linear algebra beyond the plain product. */
#pragma once

#include "ops/wg-scope.h"

WgTensor *wg_einsum (WgScope *s, const char *equation, WgTensor *const *operands, int count);

/* Of square matrices or batches of them. These are worked out on the host, in float64. */
WgTensor *wg_inverse (WgScope *s, WgTensor *x);
WgTensor *wg_determinant (WgScope *s, WgTensor *x);

/* The sum of a matrix's diagonal. */
WgTensor *wg_trace (WgScope *s, WgTensor *x);

/* Fails unless @x is a square matrix or a batch of them. */
gboolean wg_check_square (WgScope *s, const char *op, const WgTensor *x);

/* The matrices @x with each column contiguous, as PyTorch's inverses and solutions are. */
WgTensor *wg_column_major (WgScope *s, WgTensor *x);

/* Finds x in matrix @ x = b, in float64.
 *   matrix  (..., n, n)
 *   b       (..., n) or (..., n, k), and the result likewise */
WgTensor *wg_solve (WgScope *s, WgTensor *matrix, WgTensor *b);

/* @x is (..., n, n). A negative @exponent is a power of the inverse. */
WgTensor *wg_matrix_power (WgScope *s, WgTensor *x, int64_t exponent);

/* The distance, in the norm of that @order, between each point of @a and each point of @b.
 *   a       (..., m, features)
 *   b       (..., n, features)
 *   result  (..., m, n) */
WgTensor *wg_cdist (WgScope *s, WgTensor *a, WgTensor *b, double order);

/* @correction is taken off the number of observations in the divisor.
 *   x       (variables, observations), or (observations)
 *   result  (variables, variables), or 0-d for one variable */
WgTensor *wg_covariance (WgScope *s, WgTensor *x, double correction);

/* Pearson's coefficients, with the shapes of wg_covariance(). */
WgTensor *wg_correlation (WgScope *s, WgTensor *x);
