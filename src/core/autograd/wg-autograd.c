/* The backward pass. Nodes run in the reverse of the order in which they were made, so there is no
 * recursion, and each has its whole gradient before it runs. */
#include "autograd/wg-autograd.h"

#include "autograd/wg-gradients.h"
#include "ops/wg-copy.h"
#include "ops/wg-create.h"
#include "ops/wg-pointwise.h"
#include "ops/wg-reduce.h"
#include "ops/wg-view.h"
#include "tensor/wg-node.h"

typedef struct
{
  const WgBackward *request;
  WgScope scope;      /* emptied after every node */
  WgNode *root;       /* has an edge to each output */
  GPtrArray *nodes;   /* every node that the root leads to, the oldest first */
  GHashTable *found;  /* from a leaf or a wanted node to its gradient so far */
  GHashTable *wanted; /* the leaves and nodes whose gradients are asked for; NULL for all leaves */
} Pass;

static int
compare_age (const void *a, const void *b)
{
  int64_t first = (*(WgNode *const *) a)->sequence;
  int64_t second = (*(WgNode *const *) b)->sequence;

  return (first > second) - (first < second);
}

/* Whether a gradient that is sent along @edge reaches something that it is wanted for. */
static gboolean
leads_somewhere (const Pass *self, const WgEdge *edge)
{
  if (!self->wanted)
    return edge->node || (edge->leaf && edge->leaf->requires_grad);
  return (edge->node && edge->node->needed)
         || g_hash_table_contains (self->wanted, edge->node ? (void *) edge->node : edge->leaf);
}

static void
list_nodes (Pass *self)
{
  g_ptr_array_add (self->nodes, self->root);
  for (guint i = 0; i < self->nodes->len; i++)
    {
      WgNode *node = self->nodes->pdata[i];

      for (WgEdge *edge = node->edges; edge < node->edges + node->n_edges; edge++)
        if (edge->node && !edge->node->visited)
          {
            edge->node->visited = TRUE;
            g_ptr_array_add (self->nodes, edge->node);
          }
    }
  g_ptr_array_sort (self->nodes, compare_age);
  for (guint i = 0; i < self->nodes->len; i++)
    {
      WgNode *node = self->nodes->pdata[i];

      node->visited = FALSE;
      node->needed = FALSE;
      for (int j = 0; j < node->n_edges; j++)
        node->needed |= leads_somewhere (self, &node->edges[j]);
    }
}

/* Adds @grad to what has reached the end of @edge so far. */
static void
send (Pass *self, const WgEdge *edge, WgTensor *grad)
{
  WgScope *s = &self->scope;
  WgTensor *so_far =
      edge->node ? edge->node->gradient : g_hash_table_lookup (self->found, edge->leaf);

  if (!grad)
    return;
  grad = wg_to (s, wg_sum_to (s, grad, edge->layout.shape, edge->layout.ndim), edge->device,
                edge->dtype);
  if (so_far)
    grad = wg_add (s, so_far, grad);
  if (grad == NULL)
    return;
  wg_tensor_ref (grad);
  if (!edge->node)
    {
      g_hash_table_insert (self->found, edge->leaf, grad);
      return;
    }
  g_clear_pointer (&edge->node->gradient, wg_tensor_unref);
  edge->node->gradient = grad;
}

static void
accumulate (WgScope *s, WgTensor *x, WgTensor *grad)
{
  if (!wg_check_same_shape (s, "backward", x, grad))
    return;
  if (x->grad && x->node)
    wg_set_grad (s, x, wg_add (s, x->grad, grad));
  else if (x->grad)
    wg_map (s, WG_MAP_ADD, (WgTensor *[]){ x->grad, grad }, NULL, x->grad);
  else
    wg_set_grad (s, x, wg_copy (s, wg_empty_like (s, x, x->device, x->dtype), grad));
}

static void
run_node (Pass *self, WgNode *node, WgTensor *grad)
{
  WgScope *s = &self->scope;

  if (self->wanted && g_hash_table_contains (self->wanted, node))
    g_hash_table_insert (self->found, node, wg_tensor_ref (grad));
  if (node->retained)
    accumulate (s, node->retained, grad);
  if (!node->needed)
    return;
  if (node->released)
    wg_scope_fail (
        s, WG_ERROR_FAILED,
        _ ("Cannot go backward through the graph a second time: its saved tensors were freed. Pass retain_graph=True the first time."));
  if (node->result.tensor)
    wg_node_get_result (s, node); /* fails if it has been changed */
  for (int i = 0; i < node->n_edges && !s->error; i++)
    if (leads_somewhere (self, &node->edges[i]))
      send (self, &node->edges[i], wg_node_differentiate (s, node, grad, i));
  if (!self->request->retain_graph)
    wg_node_release (node);
}

static void
seed (Pass *self, int output)
{
  WgScope *s = &self->scope;
  WgTensor *x = self->request->outputs[output];
  WgTensor *grad = self->request->seeds ? self->request->seeds[output] : NULL;

  if (!wg_tensor_requires_grad (x))
    wg_scope_fail (
        s, WG_ERROR_FAILED,
        _ ("This tensor does not require grad and has no grad_fn, so there is nothing to differentiate."));
  else if (!grad && x->numel != 1)
    wg_scope_fail (
        s, WG_ERROR_SHAPE,
        _ ("A gradient is implied only for a scalar, and this output has shape %s. Reduce it, or pass a gradient."),
        wg_shape_text (x));
  if (!grad)
    grad = wg_fill (s, wg_empty_like (s, x, x->device, x->dtype), wg_int (s, 1));
  if (wg_check_same_shape (s, "backward", x, grad)
      && leads_somewhere (self, &self->root->edges[output]))
    send (self, &self->root->edges[output], grad);
}

static void
pass_run (WgScope *s, Pass *self, const WgBackward *request)
{
  self->request = request;
  self->scope = (WgScope) WG_SCOPE_INSIDE (s);
  self->scope.no_grad = !request->create_graph;
  self->root = wg_node_new (WG_NODE_COPY, "GraphRoot", request->outputs, request->n_outputs);
  self->nodes = g_ptr_array_new ();
  self->found = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) wg_tensor_unref);
  list_nodes (self);
  for (int i = 0; i < request->n_outputs; i++)
    seed (self, i);
  for (guint i = self->nodes->len; i-- > 0;)
    {
      WgNode *node = self->nodes->pdata[i];
      g_autoptr (WgTensor) grad = g_steal_pointer (&node->gradient);

      if (grad && !s->error)
        run_node (self, node, grad);
      wg_scope_leave (s, &self->scope, NULL);
    }
}

static void
pass_clear (Pass *self)
{
  g_clear_pointer (&self->found, g_hash_table_unref);
  g_clear_pointer (&self->wanted, g_hash_table_unref);
  g_clear_pointer (&self->nodes, g_ptr_array_unref);
  g_clear_pointer (&self->root, wg_node_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Pass, pass_clear)

gboolean
wg_backward (WgScope *s, const WgBackward *request)
{
  g_auto (Pass) self = { 0 };
  GHashTableIter leaves;
  void *leaf;
  void *grad;

  /* A grad with history would refer to its own leaf, and neither could be freed. */
  if (request->create_graph)
    wg_scope_fail (
        s, WG_ERROR_UNSUPPORTED,
        _ ("backward() does not take create_graph=True. Use torch.autograd.grad() for higher derivatives."));
  if (s->error)
    return FALSE;
  pass_run (s, &self, request);
  g_hash_table_iter_init (&leaves, self.found);
  while (!s->error && g_hash_table_iter_next (&leaves, &leaf, &grad))
    {
      accumulate (&self.scope, leaf, grad);
      wg_scope_leave (s, &self.scope, NULL);
    }
  return !s->error;
}

/* What stands for @x in a pass's tables: its node, or itself if it is a leaf. */
static void *
key_of (WgTensor *x)
{
  return wg_tensor_get_node (x) ? (void *) x->node : x;
}

gboolean
wg_find_gradients (WgScope *s, const WgBackward *request, WgTensor *const *inputs, int count,
                   WgTensor **gradients)
{
  g_auto (Pass) self = { .wanted = g_hash_table_new (NULL, NULL) };

  for (int i = 0; i < count && !s->error; i++)
    if (wg_tensor_requires_grad (inputs[i]))
      g_hash_table_add (self.wanted, key_of (inputs[i]));
    else
      wg_scope_fail (s, WG_ERROR_FAILED,
                     _ ("One of the tensors to differentiate by does not require grad."));
  if (s->error)
    return FALSE;
  pass_run (s, &self, request);
  for (int i = 0; i < count; i++)
    {
      WgTensor *grad = g_hash_table_lookup (self.found, key_of (inputs[i]));

      gradients[i] = grad ? wg_detach (s, grad) : NULL;
      if (gradients[i] && request->create_graph && wg_tensor_get_node (grad))
        gradients[i]->node = wg_node_ref (grad->node);
    }
  return !s->error;
}

gboolean
wg_check_differentiable (WgScope *s, const WgTensor *x)
{
  if (!s->error && !wg_dtype_is_float (x->dtype))
    wg_scope_fail (s, WG_ERROR_TYPE,
                   _ ("%s needs a floating-point tensor, not %s. Convert it with .float()."),
                   "requires_grad", wg_dtype_name (x->dtype));
  return !s->error;
}

gboolean
wg_set_requires_grad (WgScope *s, WgTensor *x, gboolean requires_grad)
{
  if (s->error || (requires_grad && !wg_check_differentiable (s, x)))
    return FALSE;
  if (wg_tensor_get_node (x) && !requires_grad)
    wg_scope_fail (s, WG_ERROR_FAILED,
                   _ ("Only a leaf's requires_grad can be changed. Use .detach() instead."));
  else if (!x->node)
    {
      x->requires_grad = requires_grad;
      if (wg_tensor_is_sparse (x))
        {
          x->sparse_values->requires_grad = requires_grad;
          x->needs_dense_grad = requires_grad;
        }
      x->was_view |= requires_grad && x->base;
      if (requires_grad)
        g_clear_pointer (&x->base, wg_tensor_unref);
    }
  return !s->error;
}

gboolean
wg_retain_grad (WgScope *s, WgTensor *x)
{
  if (!s->error && !wg_tensor_requires_grad (x))
    wg_scope_fail (s, WG_ERROR_FAILED,
                   _ ("A tensor that does not require grad cannot retain one."));
  if (!s->error && wg_tensor_get_node (x))
    x->node->retained = x;
  return !s->error;
}

gboolean
wg_set_grad (WgScope *s, WgTensor *x, WgTensor *grad)
{
  WgTensor *old;

  if (wg_tensor_is_sparse (x) && !grad)
    x = x->sparse_values;
  if (s->error
      || (grad
          && !(wg_check_same_shape (s, "grad", x, grad) && wg_check_same_dtype (s, "grad", x, grad)
               && wg_check_same_device (s, x, grad))))
    return FALSE;
  if (grad == x)
    {
      wg_scope_fail (s, WG_ERROR_FAILED, _ ("A tensor cannot be its own grad."));
      return FALSE;
    }

  /* A grad that leads back to @x would keep it alive for ever, so only its values are taken. */
  old = x->grad;
  if (grad && (grad->node || grad->base || grad->grad))
    x->grad = wg_tensor_alias (grad);
  else
    x->grad = grad ? wg_tensor_ref (grad) : NULL;
  g_clear_pointer (&old, wg_tensor_unref);
  return TRUE;
}
