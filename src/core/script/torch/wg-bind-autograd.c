/* backward, gradients and the modes that switch recording off and on. */
#include <pthread.h>

#include "autograd/wg-autograd.h"
#include "script/eval/wg-machine.h"
#include "script/torch/wg-binding.h"

static void
node_ref (void *node)
{
  wg_node_ref (node);
}

static void
node_unref (void *node)
{
  wg_node_unref (node);
}

static gboolean
grad_fn_repr (WgValue self, GString *out, GError **error)
{
  g_string_append_printf (out, "<%s object at %p>", ((WgNode *) self.pointer)->name, self.pointer);
  return TRUE;
}

static WgValue
grad_fn_name (const WgCall *call, GError **error)
{
  WgValue self;

  return wg_call_parse (call, error, "v", &self) ? wg_str_new (((WgNode *) self.pointer)->name)
                                                 : WG_NO_VALUE;
}

static const WgType node_type = {
  .name = "torch.autograd.graph.Node",
  .ref = node_ref,
  .unref = node_unref,
  .methods =
      (const WgFunction *const[]){ (const WgFunction[]){ { "name", grad_fn_name }, { NULL } },
                                   NULL },
  .repr = grad_fn_repr,
};

/* As in PyTorch, each name is a type of its own. */
WgValue
wg_value_grad_fn (WgNode *node)
{
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  static GHashTable *types;
  WgType *type;

  pthread_mutex_lock (&lock);
  types = types ? types : g_hash_table_new (g_str_hash, g_str_equal);
  if (!(type = g_hash_table_lookup (types, node->name)))
    {
      type = g_memdup2 (&node_type, sizeof node_type);
      type->name = node->name;
      g_hash_table_insert (types, (char *) node->name, type);
    }
  pthread_mutex_unlock (&lock);
  return wg_value_take (type, wg_node_ref (node));
}

typedef struct
{
  WgObject object;
  gboolean no_grad;
  gboolean applied;   /* set_grad_enabled() acts when it is called, not when it is entered */
  GByteArray *before; /* a stack, since a decorated function may call itself */
} GradMode;

static WgValue
mode_enter (WgValue value, GError **error)
{
  GradMode *self = value.pointer;

  if (!self->applied)
    g_byte_array_append (self->before, &(guint8){ wg_torch_state.no_grad }, 1);
  self->applied = FALSE;
  wg_torch_state.no_grad = self->no_grad;
  return WG_NONE;
}

static void
mode_exit (WgValue value)
{
  GByteArray *before = ((GradMode *) value.pointer)->before;

  wg_torch_state.no_grad = before->data[before->len - 1];
  g_byte_array_set_size (before, before->len - 1);
}

static void
mode_finalize (void *object)
{
  g_byte_array_unref (((GradMode *) object)->before);
}

static const WgType mode_type = { "torch.no_grad", WG_OBJECT_SLOTS, .enter = mode_enter,
                                  .exit = mode_exit, .finalize = mode_finalize };

enum
{
  NO_GRAD,
  ENABLE_GRAD,
  INFERENCE_MODE,
  SET_GRAD_ENABLED
};

static WgValue
mode_new (const WgCall *call, GError **error)
{
  static const char *const signatures[] = { "", "", "| b:mode", "b:mode" };
  int kind = call->function->data;
  gboolean mode = TRUE;
  GradMode *self;

  /* @torch.no_grad, without brackets. */
  if (kind != SET_GRAD_ENABLED && call->n_args == 1 && call->n_keywords == 0
      && call->args[0].type->call)
    {
      g_auto (WgValue) context = mode_new (&(WgCall){ .function = call->function }, error);

      return wg_evaluate_decorator (context, call->args[0], error);
    }
  if (!wg_call_parse (call, error, signatures[kind], &mode))
    return WG_NO_VALUE;
  self = wg_object_new (&mode_type, sizeof *self);
  self->no_grad = kind == NO_GRAD || kind == INFERENCE_MODE ? mode : !mode;
  self->before = g_byte_array_new ();
  if (kind == SET_GRAD_ENABLED)
    {
      mode_enter (wg_value_object (self), NULL);
      self->applied = TRUE;
    }
  return wg_value_object (self);
}

void
wg_torch_fill_grad_modes (WgModule *torch)
{
  static const WgFunction modes[] = { { "no_grad", mode_new, NO_GRAD },
                                      { "enable_grad", mode_new, ENABLE_GRAD },
                                      { "inference_mode", mode_new, INFERENCE_MODE },
                                      { "set_grad_enabled", mode_new, SET_GRAD_ENABLED },
                                      { NULL } };

  wg_module_add_functions (torch, modes);
  wg_module_add_functions (wg_module_get_child (torch, "autograd"), modes);
}

WG_BINDING (is_grad_enabled)
{
  return wg_give (call, wg_value_bool (!s->no_grad));
}

/* A tensor or a sequence of them, in which None is allowed if @optional. Free with g_free(). */
static WgTensor **
list_tensors (WgScope *s, WgValue value, gboolean optional, int *count)
{
  const WgSequence *items = wg_value_get_sequence (value);
  WgTensor **tensors;

  *count = items ? MIN (items->length, G_MAXINT - 1) : value.type != NULL;
  tensors = g_new0 (WgTensor *, *count + 1);
  for (int i = 0; i < *count; i++)
    {
      WgValue item = items ? items->items[i] : value;

      if (item.type == &wg_tensor_type && !wg_tensor_is_sparse (item.pointer))
        tensors[i] = item.pointer;
      else if (!optional || item.type != &wg_none_type)
        wg_scope_raise (s, WG_RAISE_TYPE, _ ("Expected a dense tensor, not this %s."),
                        wg_value_type_name (item));
    }
  return tensors;
}

static void
give_gradients (WgScope *s, const WgBackward *request, WgValue by, gboolean allow_unused,
                WgOpCall *call)
{
  int count;
  g_autofree WgTensor **inputs = list_tensors (s, by, FALSE, &count);
  g_autofree WgTensor **gradients = g_new0 (WgTensor *, count + 1);

  wg_find_gradients (s, request, inputs, count, gradients);
  for (int i = 0; i < count; i++)
    if (!gradients[i] && !allow_unused)
      wg_scope_fail (
          s, WG_ERROR_FAILED,
          _ ("Input %d was not used in the graph. Pass allow_unused=True to get None for it."), i);
  wg_give_tensors (s, call, &wg_tuple_type, gradients, count);
}

/* The data is 1 for autograd.grad, whose second argument is the inputs. */
WG_BINDING (backward)
{
  const WgArg *rest = a + 1 + call->data;
  int n_outputs;
  int n_seeds;
  g_autofree WgTensor **outputs = list_tensors (s, a[0].value, FALSE, &n_outputs);
  g_autofree WgTensor **seeds = list_tensors (s, rest[0].value, TRUE, &n_seeds);
  WgBackward request = { .outputs = outputs,
                         .seeds = n_seeds > 0 ? seeds : NULL,
                         .n_outputs = n_outputs,
                         .retain_graph = wg_given (rest[1]) ? rest[1].integer : rest[2].integer,
                         .create_graph = rest[2].integer };

  if (n_seeds > 0 && n_seeds != n_outputs)
    return wg_scope_fail (s, WG_ERROR_VALUE, _ ("Expected one gradient for each output."));
  if (call->data)
    give_gradients (s, &request, a[1].value, rest[4].integer, call);
  else
    wg_backward (s, &request);
  return NULL;
}

WG_BINDING (requires_grad)
{
  return wg_set_requires_grad (s, a[0].tensor, a[1].integer) ? a[0].tensor : NULL;
}

WG_BINDING (retain_grad)
{
  wg_retain_grad (s, a[0].tensor);
  return NULL;
}

WG_BINDING (detach)
{
  return wg_detach (s, a[0].tensor);
}

/* The data is 1 for a Parameter. */
WG_BINDING (new_leaf)
{
  WgTensor *leaf = wg_detach (s, a[0].tensor);

  leaf->is_parameter = call->data;
  return wg_set_requires_grad (s, leaf, a[1].integer) ? leaf : NULL;
}

WG_BINDING (detach_in_place)
{
  WgTensor *x = a[0].tensor;

  if (x->base)
    return wg_scope_fail (s, WG_ERROR_FAILED,
                          _ ("A view cannot be detached in place. Use .detach() instead."));
  wg_tensor_set_node (x, NULL);
  x->requires_grad = false;
  return x;
}

/* clang-format off */
const WgBinding wg_autograd_bindings[] = {
  { "backward",
    "object tensors, object gradient=None, bool retain_graph=None, bool create_graph=False",
    backward, 0, WG_METHOD },
  { "backward", "object tensors, object grad_tensors=None, bool retain_graph=None, "
    "bool create_graph=False", backward, 0, WG_IN_AUTOGRAD },
  { "grad", "object outputs, object inputs, object grad_outputs=None, bool retain_graph=None, "
    "bool create_graph=False, bool only_inputs=True, bool allow_unused=None", backward, 1,
    WG_IN_AUTOGRAD },
  { "requires_grad_", "Tensor input, bool requires_grad=True", requires_grad, 0, WG_METHOD |
    WG_TAKES_SPARSE },
  { "retain_grad", "Tensor input", retain_grad, 0, WG_METHOD },
  { "detach", "Tensor input", detach, 0, WG_BOTH | WG_TAKES_SPARSE },
  { "detach_", "Tensor input", detach_in_place, 0, WG_METHOD },
  { "Variable", "Tensor data, bool requires_grad=False", new_leaf, 0, WG_IN_AUTOGRAD },
  { "Parameter", "Tensor data, bool requires_grad=True", new_leaf, 1, WG_IN_NN },
  { "is_grad_enabled", "", is_grad_enabled, 0, WG_IN_TORCH },
  { NULL },
};
/* clang-format on */
