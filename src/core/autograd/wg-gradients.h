/* The gradient table. */
#pragma once

#include "ops/wg-reduce.h"
#include "ops/wg-scope.h"
#include "tensor/wg-node.h"

/* The gradient of one input of @node, from @grad, that of its result. It may still have the shape
 * that the input was broadcast to, and any type or device. NULL without an error means none. */
WgTensor *wg_node_differentiate (WgScope *s, WgNode *node, WgTensor *grad, int input);
WgTensor *wg_map_differentiate (WgScope *s, WgNode *node, WgTensor *grad, int input);
WgTensor *wg_reduce_differentiate (WgScope *s, WgNode *node, WgTensor *grad, int input);

/* What @node saved, unless that has since been changed in place. */
WgTensor *wg_node_get_input (WgScope *s, WgNode *node, int input);
WgTensor *wg_node_get_result (WgScope *s, WgNode *node);

/* The gradient of a running sum. */
WgTensor *wg_sums_from_end (WgScope *s, WgTensor *x, int dim);

/* For each element of @x, the product of the others over @dims, which is one dimension or all. */
WgTensor *wg_product_slopes (WgScope *s, WgTensor *x, WgTensor *result, WgDims dims);

WgTensor *wg_running_product_gradient (WgScope *s, WgTensor *x, WgTensor *result, WgTensor *grad,
                                       int dim);
