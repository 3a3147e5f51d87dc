/* Evaluates the gradients of ops/wg-reduce-gradients.def. */
#include "autograd/wg-gradients.h"
#include "backend/wg-reduce-steps.h"
#include "ops/wg-copy.h"
#include "ops/wg-create.h"
#include "ops/wg-pointwise.h"
#include "ops/wg-view.h"

static WgTensor *
sum_gradient (WgScope *s, const WgNode *node, WgTensor *grad, double divisor)
{
  const WgLayout *input = &node->edges[0].layout;

  if (divisor != 1)
    grad = wg_div (s, grad, wg_float (s, divisor));
  return wg_expand (s, grad, input->shape, input->ndim);
}

/* The elements that equal the result share its gradient evenly. A NaN equals nothing, so it makes
 * its whole row of gradients NaN, as in PyTorch. */
static WgTensor *
share_among_ties (WgScope *s, WgTensor *grad, WgTensor *x, WgTensor *result, WgDims dims)
{
  WgTensor *is_selected = wg_map2 (s, WG_MAP_EQ, x, result);
  WgTensor *share = wg_div (s, grad, wg_sum (s, is_selected, dims, TRUE));

  return wg_mul (s, share, is_selected);
}

/* A variance is float64 whatever its input is, and so is @grad. */
static WgTensor *
variance_gradient (WgScope *s, WgTensor *grad, WgTensor *x, WgDims dims, double divisor)
{
  WgTensor *distances = wg_sub (s, x, wg_mean (s, x, dims, TRUE));
  WgTensor *scale = wg_mul (s, grad, wg_float (s, 2 / divisor));

  return wg_mul (s, wg_cast (s, scale, x->dtype), distances);
}

WgTensor *
wg_reduce_differentiate (WgScope *s, WgNode *node, WgTensor *grad, int input)
{
  const WgLayout *shape = &node->edges[0].layout;
  WgDims dims = node->integers[0];
  double divisor = node->numbers[0];
  WgTensor *x = NULL;
  WgTensor *y = NULL;

  grad = wg_unreduce (s, grad, shape, dims);
  if (node->edges[0].value.tensor != NULL)
    x = wg_node_get_input (s, node, 0);
  if (node->result.tensor != NULL)
    y = wg_unreduce (s, wg_node_get_result (s, node), shape, dims);
  if (s->error)
    return NULL;

  switch (node->op)
    {
#define WG_REDUCE_GRADIENT(id, name, name_over_all, reads, expression)                             \
  case WG_REDUCE_##id:                                                                             \
    return expression;
#include "ops/wg-reduce-gradients.def"
#undef WG_REDUCE_GRADIENT
    default:
      return wg_scope_fail (s, WG_ERROR_FAILED, _ ("%s has no derivative."),
                            wg_reduce_name (node->op));
    }
}
