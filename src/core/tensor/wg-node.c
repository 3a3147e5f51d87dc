/* Nodes of the autograd graph. */
#include "tensor/wg-node.h"
#include "tensor/wg-growth.h"

static atomic_int_fast64_t next_sequence;

static void
edge_init (WgEdge *self, WgTensor *input)
{
  WgNode *node = wg_tensor_get_node (input);

  if (node)
    self->node = wg_node_ref (node);
  else if (input->requires_grad)
    self->leaf = wg_tensor_ref (input);
  self->device = input->device;
  self->dtype = input->dtype;
  wg_layout_copy (&self->layout, &input->layout);
}

static size_t
node_size (int n_edges)
{
  return sizeof (WgNode) + n_edges * sizeof (WgEdge);
}

WgNode *
wg_node_new (WgNodeKind kind, const char *name, WgTensor *const *inputs, int count)
{
  WgNode *self = g_malloc0 (node_size (count));

  wg_growth_add (node_size (count));
  atomic_init (&self->references, 1);
  self->kind = kind;
  self->name = name;
  self->n_edges = count;
  for (int i = 0; i < count; i++)
    edge_init (&self->edges[i], inputs[i]);
  self->sequence = atomic_fetch_add (&next_sequence, 1);
  return self;
}

WgNode *
wg_node_ref (WgNode *self)
{
  atomic_fetch_add_explicit (&self->references, 1, memory_order_relaxed);
  return self;
}

void
wg_node_release (WgNode *self)
{
  self->released |= self->result.tensor || self->positions;
  g_clear_pointer (&self->result.tensor, wg_tensor_unref);
  g_clear_pointer (&self->positions, wg_tensor_unref);
  for (int i = 0; i < self->n_edges; i++)
    {
      self->released |= self->edges[i].value.tensor != NULL;
      g_clear_pointer (&self->edges[i].value.tensor, wg_tensor_unref);
    }
}

/* Works from a list, since a graph can be millions of nodes deep. */
void
wg_node_unref (WgNode *self)
{
  if (!wg_drop_reference (&self->references))
    return;
  self->next = NULL;
  while (self)
    {
      WgNode *rest = self->next;

      wg_node_release (self);
      for (int i = 0; i < self->n_edges; i++)
        {
          WgNode *input = self->edges[i].node;

          g_clear_pointer (&self->edges[i].leaf, wg_tensor_unref);
          if (input && wg_drop_reference (&input->references))
            {
              input->next = rest;
              rest = input;
            }
        }
      wg_growth_remove (node_size (self->n_edges));
      g_free (self);
      self = rest;
    }
}

void
wg_saved_set (WgSaved *self, const WgTensor *tensor)
{
  g_clear_pointer (&self->tensor, wg_tensor_unref);
  self->tensor = wg_tensor_alias (tensor);
  self->version = wg_tensor_get_tracked_version (tensor);
}

gboolean
wg_tensor_is_stale_view (const WgTensor *self)
{
  return self->base && self->base->storage == self->storage && wg_tensor_requires_grad (self->base)
         && self->node_version != wg_tensor_get_tracked_version (self);
}

WgNode *
wg_tensor_get_node (WgTensor *self)
{
  if (self->view_kind == WG_VIEW_PLAIN && wg_tensor_is_stale_view (self))
    {
      WgNode *node = wg_node_new (WG_NODE_STRIDED, "AsStridedBackward0", &self->base, 1);

      wg_layout_copy (&node->window, &self->layout);
      wg_tensor_set_node (self, node);
    }
  return self->node;
}

void
wg_tensor_set_node (WgTensor *self, WgNode *node)
{
  WgNode *old = self->node;

  self->node = node;
  self->node_version = wg_tensor_get_tracked_version (self);
  if (!old)
    return;
  if (old->retained == self)
    {
      old->retained = NULL;
      if (node)
        node->retained = self;
    }
  wg_node_unref (old);
}
