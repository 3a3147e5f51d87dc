/* The gradient of each kind of node. They are written with ops, and so can be differentiated too.
 */
#include "autograd/wg-gradients.h"

#include "ops/wg-copy.h"
#include "ops/wg-create.h"
#include "ops/wg-gather.h"
#include "ops/wg-linalg.h"
#include "ops/wg-matmul.h"
#include "ops/wg-pointwise.h"
#include "ops/wg-record.h"
#include "ops/wg-reduce.h"
#include "ops/wg-view.h"

typedef WgTensor *(*Rule) (WgScope *s, WgNode *node, WgTensor *grad, int input);

/* Gives a saved tensor, unless it has been changed since. For a higher derivative it gets its
 * history back: the node @maker, or the @leaf that it was saved from. */
static WgTensor *
unpack (WgScope *s, const WgNode *node, const WgSaved *saved, WgNode *maker, WgTensor *leaf)
{
  WgTensor *x = saved->tensor;

  if (s->error)
    return NULL;
  if (wg_tensor_get_tracked_version (x) != saved->version)
    return wg_scope_fail (
        s, WG_ERROR_FAILED,
        _ ("A %s tensor of shape %s that %s needs for its gradient has been modified by an in-place operation."),
        wg_dtype_name (x->dtype), wg_shape_text (x), node->name);
  if (s->no_grad || (!maker && !leaf))
    return x;
  if (leaf && leaf->storage == x->storage)
    return leaf;
  x = wg_detach (s, x);
  x->node = maker ? wg_node_ref (maker) : NULL;
  return x;
}

WgTensor *
wg_node_get_input (WgScope *s, WgNode *node, int input)
{
  const WgEdge *edge = &node->edges[input];

  return unpack (s, node, &edge->value, edge->node, edge->leaf);
}

WgTensor *
wg_node_get_result (WgScope *s, WgNode *node)
{
  return unpack (s, node, &node->result, node, NULL);
}

static WgTensor *
zeros_for (WgScope *s, const WgTensor *grad, const WgLayout *shape)
{
  return wg_zeros (s, grad->device, grad->dtype, shape->shape, shape->ndim);
}

static WgTensor *
shaped_like (WgScope *s, WgTensor *grad, const WgEdge *edge)
{
  return wg_reshape (s, grad, edge->layout.shape, edge->layout.ndim);
}

/* The slope's own history serves only higher derivatives. */
static WgTensor *
slope_rule (WgScope *s, WgNode *node, WgTensor *grad, int input)
{
  return input == 0 ? wg_mul (s, grad, wg_node_get_input (s, node, 1)) : NULL;
}

static WgTensor *
formula_rule (WgScope *s, WgNode *node, WgTensor *grad, int input)
{
  WgFormula op = { .gradient = (WgGradientFunc) node->formula, .dims = node->integers[0] };

  if (op.gradient == NULL)
    return zeros_for (s, grad, &node->edges[input].layout);
  memcpy (op.numbers, node->numbers, sizeof op.numbers);
  for (int i = 0; i < node->n_edges; i++)
    op.inputs[i] = wg_node_get_input (s, node, i);
  if (node->result.tensor)
    op.result = wg_node_get_result (s, node);
  return s->error ? NULL : op.gradient (s, &op, grad, input);
}

static WgTensor *
copy_rule (WgScope *s, WgNode *node, WgTensor *grad, int input)
{
  return grad;
}

static WgTensor *
reshape_rule (WgScope *s, WgNode *node, WgTensor *grad, int input)
{
  return shaped_like (s, grad, &node->edges[0]);
}

static WgTensor *
permute_rule (WgScope *s, WgNode *node, WgTensor *grad, int input)
{
  return wg_permute (s, grad, node->integers, grad->ndim);
}

static WgTensor *
slice_rule (WgScope *s, WgNode *node, WgTensor *grad, int input)
{
  int64_t dim = node->integers[0];
  int64_t start = node->integers[1];
  int64_t stop = node->integers[2];
  int64_t step = node->integers[3];
  WgTensor *whole = zeros_for (s, grad, &node->edges[0].layout);

  if (grad->ndim < node->edges[0].layout.ndim)
    grad = wg_unsqueeze (s, grad, dim);
  wg_copy (s, wg_slice (s, whole, dim, start, stop, step), grad);
  return s->error ? NULL : whole;
}

/* The stretch of storage that holds a node's input and its window, and both of them within it. */
typedef struct
{
  int64_t length;
  WgLayout input;
  WgLayout window;
} Stretch;

static Stretch
stretch_of (const WgNode *node)
{
  Stretch self = { .length = 0, .input = node->edges[0].layout, .window = node->window };
  int64_t first = MIN (self.input.offset, self.window.offset);

  self.input.offset -= first;
  self.window.offset -= first;
  self.length = MAX (self.input.offset + wg_layout_get_span (&self.input),
                     self.window.offset + wg_layout_get_span (&self.window));
  return self;
}

/* Sums @values, laid out as @layout, into the stretch. */
static WgTensor *
sum_into_stretch (WgScope *s, const Stretch *stretch, const WgLayout *layout, WgTensor *values,
                  const WgTensor *like)
{
  WgTensor *positions = wg_as_strided (s, wg_iota (s, like->device, stretch->length), layout);

  return wg_scatter_at (s, wg_zeros (s, like->device, like->dtype, &stretch->length, 1), &positions,
                        1, values, TRUE);
}

/* Elements of the input that share a location share its gradient. */
static WgTensor *
strided_rule (WgScope *s, WgNode *node, WgTensor *grad, int input)
{
  Stretch stretch = stretch_of (node);
  WgTensor *sums = wg_as_strided (s, sum_into_stretch (s, &stretch, &stretch.window, grad, grad),
                                  &stretch.input);

  if (wg_layout_is_dense (&stretch.input))
    return sums;

  WgTensor *counts = sum_into_stretch (s, &stretch, &stretch.input, wg_int (s, 1), grad);
  return wg_div (s, sums, wg_as_strided (s, counts, &stretch.input));
}

static WgTensor *
overwrite_rule (WgScope *s, WgNode *node, WgTensor *grad, int input)
{
  return input == 0 ? wg_zeros_like (s, grad) : grad;
}

static WgTensor *
overwrite_view_rule (WgScope *s, WgNode *node, WgTensor *grad, int input)
{
  Stretch stretch = stretch_of (node);
  WgTensor *memory = wg_zeros (s, grad->device, grad->dtype, &stretch.length, 1);

  wg_copy (s, wg_as_strided (s, memory, &stretch.input), grad);
  if (input == 1)
    return wg_as_strided (s, memory, &stretch.window);
  wg_fill (s, wg_as_strided (s, memory, &stretch.window), wg_int (s, 0));
  return wg_as_strided (s, memory, &stretch.input);
}

static WgTensor *
scan_rule (WgScope *s, WgNode *node, WgTensor *grad, int input)
{
  int dim = node->integers[0];
  WgTensor *result;

  if (node->op == WG_SCAN_SUM)
    return wg_sums_from_end (s, grad, dim);
  result = wg_node_get_result (s, node);
  if (node->op == WG_SCAN_PRODUCT)
    return wg_running_product_gradient (s, wg_node_get_input (s, node, 0), result, grad, dim);
  if (node->op == WG_SCAN_SOFTMAX)
    return wg_mul (s, result,
                   wg_sub (s, grad, wg_sum (s, wg_mul (s, grad, result), WG_DIM (dim), TRUE)));
  return wg_sub (s, grad,
                 wg_mul (s, wg_map1 (s, WG_MAP_EXP, result), wg_sum (s, grad, WG_DIM (dim), TRUE)));
}

static WgTensor *
matmul_rule (WgScope *s, WgNode *node, WgTensor *grad, int input)
{
  WgTensor *other = wg_node_get_input (s, node, 1 - input);

  if (input == 0)
    return wg_matmul (s, grad, wg_transpose (s, other, -2, -1), NULL);

  /* A matrix that served a whole batch gets its sum from one product. */
  if (node->edges[1].layout.ndim == 2)
    {
      other = wg_flatten (s, other, 0, -2);
      grad = wg_flatten (s, grad, 0, -2);
    }
  return wg_matmul (s, wg_transpose (s, other, -2, -1), grad, NULL);
}

static WgTensor *
cat_rule (WgScope *s, WgNode *node, WgTensor *grad, int input)
{
  const WgEdge *edge = &node->edges[input];

  if (wg_layout_get_span (&edge->layout) == 0)
    return zeros_for (s, grad, &edge->layout);
  return wg_narrow (s, grad, node->integers[0], edge->start, edge->layout.shape[node->integers[0]]);
}

/* @x with the dimensions that the node indexed as one. */
static WgTensor *
as_rows (WgScope *s, const WgNode *node, WgTensor *x)
{
  return wg_flatten (s, x, 0, node->integers[0] - 1);
}

static WgTensor *
gather_rule (WgScope *s, WgNode *node, WgTensor *grad, int input)
{
  WgTensor *rows = wg_own (as_rows (s, node, zeros_for (s, grad, &node->edges[0].layout)));

  return shaped_like (s, wg_scatter_at (s, rows, &node->positions, 1, grad, TRUE), &node->edges[0]);
}

static WgTensor *
scatter_rule (WgScope *s, WgNode *node, WgTensor *grad, int input)
{
  if (input == 1)
    return wg_gather_at (s, as_rows (s, node, grad), &node->positions, 1);

  /* What was added to keeps its gradient, and what was overwritten has none. */
  gboolean accumulates = node->op;
  if (accumulates)
    return grad;
  grad = wg_scatter_at (s, wg_clone (s, as_rows (s, node, grad)), &node->positions, 1,
                        wg_int (s, 0), FALSE);
  return shaped_like (s, grad, &node->edges[0]);
}

static WgTensor *
inverse_rule (WgScope *s, WgNode *node, WgTensor *grad, int input)
{
  WgTensor *inverse = wg_transpose (s, wg_node_get_result (s, node), -2, -1);

  return wg_neg (s, wg_matmul (s, wg_matmul (s, inverse, grad, NULL), inverse, NULL));
}

static WgTensor *
determinant_rule (WgScope *s, WgNode *node, WgTensor *grad, int input)
{
  WgTensor *scale = wg_mul (s, grad, wg_node_get_result (s, node));

  return wg_mul (s, wg_unsqueeze (s, wg_unsqueeze (s, scale, -1), -1),
                 wg_transpose (s, wg_inverse (s, wg_node_get_input (s, node, 0)), -2, -1));
}

WgTensor *
wg_node_differentiate (WgScope *s, WgNode *node, WgTensor *grad, int input)
{
  static const Rule rules[WG_N_NODE_KINDS] = {
    [WG_NODE_MAP] = wg_map_differentiate,
    [WG_NODE_SLOPE] = slope_rule,
    [WG_NODE_FORMULA] = formula_rule,
    [WG_NODE_COPY] = copy_rule,
    [WG_NODE_RESHAPE] = reshape_rule,
    [WG_NODE_PERMUTE] = permute_rule,
    [WG_NODE_SLICE] = slice_rule,
    [WG_NODE_STRIDED] = strided_rule,
    [WG_NODE_OVERWRITE] = overwrite_rule,
    [WG_NODE_OVERWRITE_VIEW] = overwrite_view_rule,
    [WG_NODE_REDUCE] = wg_reduce_differentiate,
    [WG_NODE_SCAN] = scan_rule,
    [WG_NODE_MATMUL] = matmul_rule,
    [WG_NODE_CAT] = cat_rule,
    [WG_NODE_GATHER] = gather_rule,
    [WG_NODE_SCATTER] = scatter_rule,
    [WG_NODE_INVERSE] = inverse_rule,
    [WG_NODE_DETERMINANT] = determinant_rule,
  };

  return s->error ? NULL : rules[node->kind](s, node, grad, input);
}
