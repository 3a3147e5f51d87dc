/* backward, gradients and the modes that switch recording off and on. */
#include <pthread.h>

#include "autograd/wg-autograd.h"
#include "script/eval/wg-evaluator.h"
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

  if (!wg_call_parse (call, error, "v", &self))
    return WG_NO_VALUE;
  return wg_str_new (((WgNode *) self.pointer)->name);
}

static const WgFunction node_methods[] = { { "name", grad_fn_name }, { NULL } };

static const WgType node_type = {
  .name = "torch.autograd.graph.Node",
  .ref = node_ref,
  .unref = node_unref,
  .methods = (const WgFunction *const[]){ node_methods, NULL },
  .repr = grad_fn_repr,
};

/* As in PyTorch, each name of a node is a type of its own. */
WgValue
wg_value_grad_fn (WgNode *node)
{
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  static GHashTable *types;
  WgType *type;

  pthread_mutex_lock (&lock);
  if (types == NULL)
    types = g_hash_table_new (g_str_hash, g_str_equal);
  type = g_hash_table_lookup (types, node->name);
  if (type == NULL)
    {
      type = g_memdup2 (&node_type, sizeof node_type);
      type->name = node->name;
      g_hash_table_insert (types, (char *) node->name, type);
    }
  pthread_mutex_unlock (&lock);
  return wg_value_take (type, wg_node_ref (node));
}

/* The context that torch.no_grad() and its relatives return. */
typedef struct
{
  WgObject object;
  gboolean no_grad;
  gboolean applied;   /* set_grad_enabled() acts when it is called, not when it is entered */
  GByteArray *before; /* the modes to go back to; a decorated function may call itself */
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

static const WgType mode_type = {
  .name = "torch.no_grad",
  WG_OBJECT_SLOTS,
  .enter = mode_enter,
  .exit = mode_exit,
  .finalize = mode_finalize,
};

static WgValue
mode_new (gboolean no_grad)
{
  GradMode *self = wg_object_new (&mode_type, sizeof *self);

  self->no_grad = no_grad;
  self->before = g_byte_array_new ();
  return wg_value_object (self);
}

/* Whether the call is a decoration without brackets, such as @torch.no_grad. */
static gboolean
is_bare_decorator (const WgCall *call)
{
  return call->n_args == 1 && call->n_keywords == 0 && call->args[0].type->call;
}

/* Gives the context, or the decorated function. @format may read one bool, which if false turns the
 * mode round. */
static WgValue
make_mode (const WgCall *call, const char *format, gboolean no_grad, GError **error)
{
  gboolean is_on = TRUE;

  if (is_bare_decorator (call))
    {
      g_auto (WgValue) context = mode_new (no_grad);

      return wg_evaluate_decorator (context, call->args[0], error);
    }
  if (!wg_call_parse (call, error, format, &is_on))
    return WG_NO_VALUE;
  return mode_new (is_on ? no_grad : !no_grad);
}

static WgValue
call_no_grad (const WgCall *call, GError **error)
{
  return make_mode (call, "", TRUE, error);
}

static WgValue
call_enable_grad (const WgCall *call, GError **error)
{
  return make_mode (call, "", FALSE, error);
}

static WgValue
call_inference_mode (const WgCall *call, GError **error)
{
  return make_mode (call, "| b:mode", TRUE, error);
}

static WgValue
call_set_grad_enabled (const WgCall *call, GError **error)
{
  gboolean is_enabled;

  if (!wg_call_parse (call, error, "b:mode", &is_enabled))
    return WG_NO_VALUE;

  WgValue context = mode_new (!is_enabled);
  mode_enter (context, NULL);
  ((GradMode *) context.pointer)->applied = TRUE;
  return context;
}

void
wg_torch_fill_grad_modes (WgModule *torch)
{
  static const WgFunction modes[] = {
    { "no_grad", call_no_grad },
    { "enable_grad", call_enable_grad },
    { "inference_mode", call_inference_mode },
    { "set_grad_enabled", call_set_grad_enabled },
    { NULL },
  };

  wg_module_add_functions (torch, modes);
  wg_module_add_functions (wg_module_get_child (torch, "autograd"), modes);
}

WG_DEFINE_BINDING (is_grad_enabled)
{
  return wg_give (call, wg_value_bool (!s->no_grad));
}

/* A tensor or a sequence of them, in which None is allowed if @optional. Free with g_free(). */
static WgTensor **
list_tensors (WgScope *s, WgValue value, gboolean optional, int *count)
{
  const WgSequence *items = wg_value_get_sequence (value);
  WgTensor **tensors;

  if (items)
    *count = MIN (items->length, G_MAXINT - 1);
  else
    *count = value.type ? 1 : 0;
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

/* A WgBackward, with the arrays that it points to. */
typedef struct
{
  WgBackward request;
  WgTensor **outputs;
  WgTensor **seeds;
} Backward;

static void
backward_clear (Backward *self)
{
  g_free (self->outputs);
  g_free (self->seeds);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Backward, backward_clear)

static Backward
read_backward (WgScope *s, WgValue outputs, WgValue seeds, const WgArg *retain_graph,
               gboolean create_graph)
{
  Backward self = { .request.create_graph = create_graph };
  int n_seeds;

  self.outputs = list_tensors (s, outputs, FALSE, &self.request.n_outputs);
  self.seeds = list_tensors (s, seeds, TRUE, &n_seeds);
  if (n_seeds > 0 && n_seeds != self.request.n_outputs)
    wg_scope_fail (s, WG_ERROR_VALUE, _ ("Expected one gradient for each output."));
  self.request.outputs = self.outputs;
  self.request.seeds = n_seeds > 0 ? self.seeds : NULL;
  self.request.retain_graph = wg_given (*retain_graph) ? retain_graph->integer : create_graph;
  return self;
}

WG_DEFINE_BINDING (backward, tensors, gradient, retain_graph, create_graph)
{
  g_auto (Backward) pass = read_backward (s, args->tensors.value, args->gradient.value,
                                          &args->retain_graph, args->create_graph.integer);

  wg_backward (s, &pass.request);
  return NULL;
}

WG_DEFINE_BINDING (grad, outputs, inputs, grad_outputs, retain_graph, create_graph, only_inputs,
                   allow_unused)
{
  g_auto (Backward) pass = read_backward (s, args->outputs.value, args->grad_outputs.value,
                                          &args->retain_graph, args->create_graph.integer);
  int count;
  g_autofree WgTensor **inputs = list_tensors (s, args->inputs.value, FALSE, &count);
  g_autofree WgTensor **gradients = g_new0 (WgTensor *, count + 1);

  wg_find_gradients (s, &pass.request, inputs, count, gradients);
  for (int i = 0; i < count; i++)
    if (!gradients[i] && !args->allow_unused.integer)
      wg_scope_fail (
          s, WG_ERROR_FAILED,
          _ ("Input %d was not used in the graph. Pass allow_unused=True to get None for it."), i);
  return wg_give_tensors (s, call, &wg_tuple_type, gradients, count);
}

WG_DEFINE_BINDING (requires_grad, input, requires_grad)
{
  return wg_set_requires_grad (s, args->input.tensor, args->requires_grad.integer)
             ? args->input.tensor
             : NULL;
}

WG_DEFINE_BINDING (retain_grad, input)
{
  wg_retain_grad (s, args->input.tensor);
  return NULL;
}

WG_DEFINE_BINDING (detach, input)
{
  return wg_detach (s, args->input.tensor);
}

WG_DEFINE_BINDING (variable, data, requires_grad)
{
  WgTensor *leaf = wg_detach (s, args->data.tensor);

  return wg_set_requires_grad (s, leaf, args->requires_grad.integer) ? leaf : NULL;
}

WG_DEFINE_BINDING (parameter, data, requires_grad)
{
  WgTensor *leaf = wg_detach (s, args->data.tensor);

  leaf->is_parameter = true;
  return wg_set_requires_grad (s, leaf, args->requires_grad.integer) ? leaf : NULL;
}

WG_DEFINE_BINDING (detach_in_place, input)
{
  WgTensor *x = args->input.tensor;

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
    .run = backward, .forms = WG_METHOD },
  { "backward", "object tensors, object grad_tensors=None, bool retain_graph=None, "
    "bool create_graph=False",
    .run = backward, .forms = WG_IN_AUTOGRAD },
  { "grad", "object outputs, object inputs, object grad_outputs=None, bool retain_graph=None, "
    "bool create_graph=False, bool only_inputs=True, bool allow_unused=None",
    .run = grad, .forms = WG_IN_AUTOGRAD },
  { "requires_grad_", "Tensor input, bool requires_grad=True",
    .run = requires_grad, .forms = WG_METHOD | WG_TAKES_SPARSE },
  { "retain_grad", "Tensor input", .run = retain_grad, .forms = WG_METHOD },
  { "detach", "Tensor input", .run = detach, .forms = WG_BOTH | WG_TAKES_SPARSE },
  { "detach_", "Tensor input", .run = detach_in_place, .forms = WG_METHOD },
  { "Variable", "Tensor data, bool requires_grad=False", .run = variable, .forms = WG_IN_AUTOGRAD },
  { "Parameter", "Tensor data, bool requires_grad=True", .run = parameter, .forms = WG_IN_NN },
  { "is_grad_enabled", "", .run = is_grad_enabled, .forms = WG_IN_TORCH },
  { NULL },
};
/* clang-format on */
