/* Products that are built on the matrix product. */
#include "ops/wg-products.h"

#include "ops/wg-copy.h"
#include "ops/wg-join.h"
#include "ops/wg-matmul.h"
#include "ops/wg-pointwise.h"
#include "ops/wg-record.h"
#include "ops/wg-reduce.h"
#include "ops/wg-reshape.h"
#include "ops/wg-sparse.h"
#include "ops/wg-view.h"

static WgTensor *
refuse_dense_gradient (WgScope *s, const WgFormula *op, WgTensor *grad, int input)
{
  return wg_scope_fail (
      s, WG_ERROR_UNSUPPORTED,
      _ ("The gradient of this product's sparse operand would be dense. Use torch.sparse.mm() for the stored entries only, or .to_dense() for all."));
}

/* PyTorch's plain products give a gradient to entries that are not stored. A sparse tensor here has
 * no place for that, so the backward pass is made to fail. */
static WgTensor *
guard_gradient (WgScope *s, WgTensor *x)
{
  if (s->error || !x->needs_dense_grad || s->no_grad)
    return x;
  if (x->is_coalesced && x->sparse_values->numel == x->numel)
    return x;

  WgFormula guard = { .result = wg_detach (s, x->sparse_values),
                      .inputs = { x->sparse_values },
                      .gradient = refuse_dense_gradient };
  return wg_sparse_with_values (s, x, wg_record_formula (s, &guard));
}

WgTensor *
wg_any_matmul (WgScope *s, WgTensor *a, WgTensor *b, WgTensor *out)
{
  if (!s->error && (wg_tensor_is_sparse (a) || wg_tensor_is_sparse (b)))
    return wg_sparse_matmul (s, guard_gradient (s, a), guard_gradient (s, b));
  return wg_matmul (s, a, b, &(WgMatmulOptions){ .out = out });
}

WgTensor *
wg_widen_factor (WgScope *s, WgTensor *x)
{
  if (s->error || !wg_device_is_cpu (x->device))
    return x;
  return wg_widen (s, x);
}

WgTensor *
wg_strict_product (WgScope *s, const char *op, WgProductKind kind, WgTensor *a, WgTensor *b,
                   WgTensor *out)
{
  static const struct
  {
    int a;
    int b;
  } ranks[] = {
    [WG_PRODUCT_OF_VECTORS] = { 1, 1 },
    [WG_PRODUCT_WITH_VECTOR] = { 2, 1 },
    [WG_PRODUCT_OF_MATRICES] = { 2, 2 },
    [WG_PRODUCT_OF_BATCHES] = { 3, 3 },
  };

  if (!wg_check_ndim (s, op, a, ranks[kind].a, ranks[kind].a)
      || !wg_check_ndim (s, op, b, ranks[kind].b, ranks[kind].b))
    return NULL;
  if (kind == WG_PRODUCT_OF_BATCHES && a->shape[0] != b->shape[0])
    return wg_scope_fail (s, WG_ERROR_SHAPE, _ ("The batches of shapes %s and %s differ in size."),
                          wg_shape_text (a), wg_shape_text (b));
  return wg_any_matmul (s, a, b, out);
}

WgTensor *
wg_add_product (WgScope *s, WgTensor *x, WgTensor *a, WgTensor *b,
                const WgAddProductOptions *options)
{
  if (!wg_check_same_dtype (s, options->name, x, a)
      || !wg_check_same_dtype (s, options->name, x, b))
    return NULL;

  /* A product may overflow a half before it is scaled. */
  WgDtype dtype = x->dtype;
  if (options->alpha || options->beta)
    {
      x = wg_widen (s, x);
      a = wg_widen (s, a);
      b = wg_widen (s, b);
    }
  a = wg_widen_factor (s, a);
  b = wg_widen_factor (s, b);

  WgTensor *result = wg_strict_product (s, options->name, options->kind, a, b, NULL);
  if (!result || !wg_check_broadcasts_to (s, x, &result->layout))
    return NULL;
  if (options->alpha)
    result = wg_mul (s, result, wg_cast (s, options->alpha, x->dtype));
  if (options->beta == NULL)
    result = wg_add (s, result, x);
  else if (wg_item_double (s, options->beta) != 0)
    result = wg_add (s, result, wg_mul (s, x, wg_cast (s, options->beta, x->dtype)));
  return wg_cast (s, result, dtype);
}

WgTensor *
wg_outer (WgScope *s, WgTensor *a, WgTensor *b)
{
  if (!wg_check_ndim (s, "outer", a, 1, 1) || !wg_check_ndim (s, "outer", b, 1, 1))
    return NULL;
  return wg_mul (s, wg_unsqueeze (s, a, 1), b);
}

/* Gives @x as a matrix whose columns run over the listed dimensions, and whose rows run over the
 * others. The sizes of those others are appended to @shape. */
static WgTensor *
as_matrix (WgScope *s, WgTensor *x, const int64_t *dims, int count, int64_t *shape, int *ndim)
{
  WgDims summed = count > 0 ? wg_dims_from_list (s, dims, count, x->ndim) : 0;
  int64_t order[WG_MAX_DIMS];
  int next = 0;

  if (!wg_check_ndim (s, "tensordot", x, count, WG_MAX_DIMS))
    return NULL;
  for (int i = 0; i < x->ndim; i++)
    if (!(summed & WG_DIM (i)))
      {
        order[next++] = i;
        shape[(*ndim)++] = x->shape[i];
      }
  memcpy (order + next, dims, count * sizeof *dims);
  return wg_reshape_to (s, wg_permute (s, x, order, x->ndim), wg_dims_count (x, ~summed),
                        wg_dims_count (x, summed));
}

WgTensor *
wg_tensordot (WgScope *s, WgTensor *a, WgTensor *b, const int64_t *a_dims, const int64_t *b_dims,
              int count)
{
  int64_t shape[2 * WG_MAX_DIMS];
  int ndim = 0;

  if (s->error)
    return NULL;

  WgTensor *left = as_matrix (s, a, a_dims, count, shape, &ndim);
  WgTensor *right = as_matrix (s, b, b_dims, count, shape, &ndim);
  for (int i = 0; i < count && !s->error; i++)
    if (a->shape[wg_wrap_dim_of (s, a, a_dims[i])] != b->shape[wg_wrap_dim_of (s, b, b_dims[i])])
      wg_scope_fail (s, WG_ERROR_SHAPE,
                     _ ("The contracted dimensions of shapes %s and %s differ in size."),
                     wg_shape_text (a), wg_shape_text (b));

  WgTensor *product = wg_matmul (s, left, wg_transpose (s, right, 0, 1), NULL);
  return wg_own (wg_view (s, product, shape, ndim));
}

WgTensor *
wg_inner (WgScope *s, WgTensor *a, WgTensor *b)
{
  const int64_t last = -1;

  if (s->error || a->ndim == 0 || b->ndim == 0)
    return wg_mul (s, a, b);
  return wg_tensordot (s, a, b, &last, &last, 1);
}

WgTensor *
wg_kron (WgScope *s, WgTensor *a, WgTensor *b)
{
  if (s->error)
    return NULL;

  int ndim = MAX (a->ndim, b->ndim);
  a = wg_with_leading_dims (s, a, ndim);
  b = wg_with_leading_dims (s, b, ndim);

  /* The dimensions of the two take turns, and then each pair becomes one. */
  for (int dim = ndim - 1; dim >= 0; dim--)
    {
      a = wg_unsqueeze (s, a, dim + 1);
      b = wg_unsqueeze (s, b, dim);
    }

  WgTensor *result = wg_mul (s, a, b);
  for (int dim = 0; dim < ndim; dim++)
    result = wg_flatten (s, result, dim, dim + 1);
  return wg_own (result);
}

WgTensor *
wg_cross (WgScope *s, WgTensor *a, WgTensor *b, int64_t dim)
{
  dim = wg_wrap_dim_of (s, a, dim);
  if (s->error || !wg_check_ndim (s, "cross", b, MAX (a->ndim, 1), a->ndim)
      || !wg_check_same_dtype (s, "cross", a, b))
    return NULL;
  if (a->shape[dim] != 3 || b->shape[dim] != 3)
    return wg_scope_fail (s, WG_ERROR_SHAPE,
                          _ ("A cross product needs a dimension of size 3, not shapes %s and %s."),
                          wg_shape_text (a), wg_shape_text (b));

  WgTensor *forwards = wg_mul (s, wg_roll (s, a, -1, dim), wg_roll (s, b, 1, dim));
  WgTensor *backwards = wg_mul (s, wg_roll (s, a, 1, dim), wg_roll (s, b, -1, dim));
  return wg_sub (s, forwards, backwards);
}
