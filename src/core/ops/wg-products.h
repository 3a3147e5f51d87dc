/* Products that are built on the matrix product. */
#pragma once

#include "ops/wg-scope.h"

/* The dimensions that a product requires of its two factors. */
typedef enum
{
  WG_PRODUCT_OF_VECTORS,  /* (k) and (k) */
  WG_PRODUCT_WITH_VECTOR, /* (m, k) and (k) */
  WG_PRODUCT_OF_MATRICES, /* (m, k) and (k, n) */
  WG_PRODUCT_OF_BATCHES,  /* (batch, m, k) and (batch, k, n) */
} WgProductKind;

typedef struct
{
  const char *name; /* for messages */
  WgProductKind kind;
  WgTensor *beta;  /* a number, or NULL for 1 */
  WgTensor *alpha; /* a number, or NULL for 1 */
} WgAddProductOptions;

/* As wg_matmul(), but one operand may be sparse. @out, which may be NULL, is only for dense ones.
 */
WgTensor *wg_any_matmul (WgScope *s, WgTensor *a, WgTensor *b, WgTensor *out);

/* Readies a factor of a product that something is added to. On the CPU halves become float32, so
 * that the sum is rounded once. On a GPU they stay, or it could not use its tensor cores. */
WgTensor *wg_widen_factor (WgScope *s, WgTensor *x);

/* As wg_any_matmul(), without broadcasting. */
WgTensor *wg_strict_product (WgScope *s, const char *op, WgProductKind kind, WgTensor *a,
                             WgTensor *b, WgTensor *out);

/* beta * x + alpha * (a @ b). @x broadcasts to the product, and is ignored if beta is 0. */
WgTensor *wg_add_product (WgScope *s, WgTensor *x, WgTensor *a, WgTensor *b,
                          const WgAddProductOptions *options);

/* Vectors of (m) and (n) give a matrix of (m, n). */
WgTensor *wg_outer (WgScope *s, WgTensor *a, WgTensor *b);

/* Sums the products over @count pairs of dimensions. The result has the other dimensions of @a, and
 * then those of @b. */
WgTensor *wg_tensordot (WgScope *s, WgTensor *a, WgTensor *b, const int64_t *a_dims,
                        const int64_t *b_dims, int count);

/* wg_tensordot() over the last dimensions. A 0-d tensor just multiplies. */
WgTensor *wg_inner (WgScope *s, WgTensor *a, WgTensor *b);

/* The Kronecker product: each element of @a times the whole of @b. */
WgTensor *wg_kron (WgScope *s, WgTensor *a, WgTensor *b);

/* The cross products of vectors along @dim, whose size must be 3. */
WgTensor *wg_cross (WgScope *s, WgTensor *a, WgTensor *b, int64_t dim);
