/* The history that ops record for autograd/: a node per result, with an edge to each input. */
#pragma once

#include "tensor/wg-tensor.h"

/* The ops that have a gradient of their own. Every other op is built from these. */
typedef enum
{
  WG_NODE_MAP,     /* op, numbers */
  WG_NODE_SLOPE,   /* the second input is the derivative by the first */
  WG_NODE_FORMULA, /* formula, numbers, integers: dimensions; see ops/wg-record.h */
  WG_NODE_COPY,    /* also casts and broadcasts */
  WG_NODE_RESHAPE,
  WG_NODE_PERMUTE,        /* integers: the inverse order */
  WG_NODE_SLICE,          /* integers: dimension, start, stop, step */
  WG_NODE_STRIDED,        /* window: the result within the input's storage */
  WG_NODE_OVERWRITE,      /* the first input was replaced by the second */
  WG_NODE_OVERWRITE_VIEW, /* window: the part that was replaced */
  WG_NODE_REDUCE,         /* op, integers: dimensions; numbers: divisor */
  WG_NODE_SCAN,           /* op, integers: dimension */
  WG_NODE_MATMUL,
  WG_NODE_CAT,     /* integers: dimension */
  WG_NODE_GATHER,  /* positions; integers: the number of dimensions indexed */
  WG_NODE_SCATTER, /* the same; op: whether it accumulates */
  WG_NODE_INVERSE,
  WG_NODE_DETERMINANT,
  WG_N_NODE_KINDS
} WgNodeKind;

/* PyTorch refuses to mix the last two with changes in place, since their history would be lost. */
typedef enum
{
  WG_VIEW_PLAIN,
  WG_VIEW_WITHOUT_GRAD, /* made under no_grad */
  WG_VIEW_ONE_OF_MANY,  /* from split or unbind */
} WgViewKind;

typedef struct
{
  WgTensor *tensor; /* an alias, so that it holds no history; or NULL */
  int64_t version;
} WgSaved;

typedef struct
{
  WgNode *node;   /* where the input's gradient goes: here, */
  WgTensor *leaf; /* or here, or nowhere */
  WgSaved value;
  WgDevice *device;
  WgDtype dtype;
  WgLayout layout;
  int64_t start; /* within a concatenation */
} WgEdge;

struct WgNode
{
  atomic_int references;
  WgNodeKind kind;
  const char *name; /* PyTorch's, such as "AddBackward0" */
  int64_t sequence; /* greater than that of any node it leads to */
  gboolean released;
  WgTensor *retained; /* not owned: the result, if it keeps its gradient */

  int op;
  void (*formula) (void); /* a WgGradientFunc */
  double numbers[WG_MAX_PARAMETERS];
  union
  {
    int64_t integers[WG_MAX_DIMS];
    WgLayout window;
  };
  WgSaved result;
  WgTensor *positions;

  /* Scratch for a backward pass, and for freeing. */
  gboolean visited;
  gboolean needed;
  WgTensor *gradient;
  WgNode *next;

  int n_edges;
  WgEdge edges[];
};

WgNode *wg_node_new (WgNodeKind kind, const char *name, WgTensor *const *inputs, int count);
WgNode *wg_node_ref (WgNode *self);
void wg_node_unref (WgNode *self);

/* Frees the saved tensors. If there were any, the node cannot run again. */
void wg_node_release (WgNode *self);

void wg_saved_set (WgSaved *self, const WgTensor *tensor);

static inline gboolean
wg_edge_is_live (const WgEdge *self)
{
  return self->node || self->leaf;
}

static inline gboolean
wg_tensor_requires_grad (const WgTensor *self)
{
  return self->requires_grad || self->node
         || (self->base && (self->base->requires_grad || self->base->node));
}

/* Whether this is a view whose history predates a change to its base. */
gboolean wg_tensor_is_stale_view (const WgTensor *self);

/* The node that made @self, or NULL for a leaf. A stale view's is rebuilt from its base's. */
WgNode *wg_tensor_get_node (WgTensor *self);

/* Takes the reference to @node, which may be NULL. */
void wg_tensor_set_node (WgTensor *self, WgNode *node);
