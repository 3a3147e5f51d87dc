/* The gradients of products and running products. The quotient rule is cheap, but fails at a zero.
 */
#include "autograd/wg-gradients.h"
#include "ops/wg-copy.h"
#include "ops/wg-create.h"
#include "ops/wg-join.h"
#include "ops/wg-pointwise.h"
#include "ops/wg-statistics.h"
#include "ops/wg-view.h"

WgTensor *
wg_sums_from_end (WgScope *s, WgTensor *x, int dim)
{
  WgTensor *sums = wg_scan (s, WG_SCAN_SUM, wg_flip (s, x, WG_DIM (dim)), dim, NULL);

  return wg_flip (s, sums, WG_DIM (dim));
}

/* Moves each row of the last dimension @distance places toward its end, and fills the gap. */
static WgTensor *
shift (WgScope *s, WgTensor *x, int64_t distance, int64_t filling)
{
  return wg_pad (s, x, (int64_t[]){ distance, -distance }, 2, WG_PAD_CONSTANT, wg_int (s, filling));
}

/* Along the last dimension. */
static WgTensor *
products_of_earlier (WgScope *s, WgTensor *x)
{
  return wg_scan (s, WG_SCAN_PRODUCT, shift (s, x, 1, 1), -1, NULL);
}

/* Along the last dimension. */
static WgTensor *
products_of_others (WgScope *s, WgTensor *x)
{
  WgDims last = s->error ? 0 : WG_DIM (x->ndim - 1);
  WgTensor *later = wg_flip (s, products_of_earlier (s, wg_flip (s, x, last)), last);

  return wg_mul (s, products_of_earlier (s, x), later);
}

WgTensor *
wg_product_slopes (WgScope *s, WgTensor *x, WgTensor *result, WgDims dims)
{
  if (s->error || (x->ndim > 0 && wg_all (s, x)))
    return wg_div (s, result, x);
  /* Two zeros outweigh an infinity or a NaN, as in PyTorch. */
  if (dims == WG_ALL_DIMS && s->no_grad
      && wg_item_int (s, wg_sum (s, wg_map1 (s, WG_MAP_LOGICAL_NOT, x), dims, FALSE)) > 1)
    return wg_zeros_like (s, x);
  if (dims == WG_ALL_DIMS || x->ndim == 0)
    return wg_reshape (s, products_of_others (s, wg_flatten (s, x, 0, -1)), x->shape, x->ndim);

  int dim = g_bit_nth_lsf (dims, -1);
  return wg_movedim (s, products_of_others (s, wg_movedim (s, x, dim, -1)), -1, dim);
}

/* Without a division, so that it can be differentiated again at a zero. Element i needs
 * grad[i] + x[i + 1] * (grad[i + 1] + x[i + 2] * ...), and each round doubles the terms it has. */
static WgTensor *
differentiable_gradient (WgScope *s, WgTensor *x, WgTensor *grad)
{
  WgTensor *factors = shift (s, x, -1, 0);

  for (int64_t reach = 1; !s->error && reach < x->shape[x->ndim - 1]; reach *= 2)
    {
      grad = wg_add (s, grad, wg_mul (s, factors, shift (s, grad, -reach, 0)));
      factors = wg_mul (s, factors, shift (s, factors, -reach, 0));
    }
  return wg_mul (s, products_of_earlier (s, x), grad);
}

/* Before a row's first zero the quotient rule holds. At that zero, the products up to the next one
 * are taken without it. After it, nothing matters. */
static WgTensor *
gradient_around_zeros (WgScope *s, WgTensor *x, WgTensor *result, WgTensor *grad)
{
  WgTensor *zero = wg_int (s, 0);
  WgTensor *one = wg_int (s, 1);
  WgTensor *is_zero = wg_map1 (s, WG_MAP_LOGICAL_NOT, x);
  WgTensor *zeros_so_far = wg_scan (s, WG_SCAN_SUM, is_zero, -1, NULL);
  WgTensor *is_before = wg_map2 (s, WG_MAP_EQ, zeros_so_far, zero);
  WgTensor *is_between = wg_map2 (s, WG_MAP_EQ, zeros_so_far, one);

  WgTensor *terms = wg_where (s, is_before, wg_mul (s, grad, result), zero);
  WgTensor *before =
      wg_where (s, is_before, wg_div (s, wg_sums_from_end (s, terms, x->ndim - 1), x), zero);

  WgTensor *factors = wg_where (s, wg_map2 (s, WG_MAP_LOGICAL_AND, is_between, x), x, one);
  WgTensor *products = wg_scan (s, WG_SCAN_PRODUCT, factors, -1, NULL);
  WgTensor *rest = wg_sum (s, wg_mul (s, products, wg_where (s, is_between, grad, zero)),
                           WG_DIM (x->ndim - 1), TRUE);
  WgTensor *at_zero = wg_mul (s, rest, shift (s, result, 1, 1));

  return wg_where (s, wg_map2 (s, WG_MAP_LOGICAL_AND, is_between, is_zero), at_zero, before);
}

WgTensor *
wg_running_product_gradient (WgScope *s, WgTensor *x, WgTensor *result, WgTensor *grad, int dim)
{
  if (s->error || x->ndim == 0 || x->shape[dim] == 1)
    return grad;
  if (wg_all (s, x))
    return wg_div (s, wg_sums_from_end (s, wg_mul (s, grad, result), dim), x);

  x = wg_movedim (s, x, dim, -1);
  result = wg_movedim (s, result, dim, -1);
  grad = wg_movedim (s, grad, dim, -1);
  if (s->error)
    return NULL;
  grad = s->no_grad ? gradient_around_zeros (s, x, result, grad)
                    : differentiable_gradient (s, x, grad);
  return wg_movedim (s, grad, -1, dim);
}
