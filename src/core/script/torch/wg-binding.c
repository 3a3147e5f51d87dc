/* Turns the table of operations into functions and methods, and runs their calls. */
#include "script/torch/wg-binding.h"

#include "ops/wg-sparse.h"
#include "script/torch/wg-signature.h"

/* A place is a module, the methods or the methods in place. Its number is its bit in WgForms. */
#define N_PLACES 13

/* The modules under torch, in the order of WgForms. */
static const char *const module_paths[N_PLACES][2] = {
  { NULL },     { "nn", "functional" }, { "linalg" },  { "special" }, { "nn", "init" },
  { "sparse" }, { "autograd" },         { "testing" }, { "nn" },      { "cuda" },
  { "random" },
};

const WgBinding *const wg_binding_tables[] = {
  wg_pointwise_bindings,
  wg_convert_bindings,
  wg_shape_bindings,
  wg_reduce_bindings,
  wg_autograd_bindings,
  wg_create_bindings,
  wg_random_bindings,
  wg_sort_bindings,
  wg_join_bindings,
  wg_index_bindings,
  wg_linalg_bindings,
  wg_activation_bindings,
  wg_layer_bindings,
  wg_loss_bindings,
  wg_sparse_bindings,
  wg_setting_bindings,
  wg_clamp_bindings,
  wg_split_bindings,
  NULL,
};

typedef struct
{
  const WgBinding *binding;
  const WgSignature *signature; /* parsed when first called */
} Entry;

/* These are built once, and only read afterwards. A function's data is the number of its first
 * entry times N_PLACES, plus its place. */
static GArray *entries;
static GArray *functions[N_PLACES];
const WgFunction *wg_tensor_methods[3];

WgTensor *
wg_give (WgOpCall *call, WgValue value)
{
  call->value = value;
  return NULL;
}

WgTensor *
wg_give_tensors (WgScope *s, WgOpCall *call, const WgType *type, WgTensor *const *tensors,
                 int count)
{
  WgValue tuple = s->error ? WG_NO_VALUE : wg_sequence_new (type, count, &s->error);

  for (int i = 0; tuple.type && i < count; i++)
    wg_value_get_sequence (tuple)->items[i] = tensors[i] ? wg_value_tensor (tensors[i]) : WG_NONE;
  return wg_give (call, tuple);
}

void *
wg_scope_raise (WgScope *s, WgRaise kind, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  if (!s->error)
    s->error = g_error_new_valist (WG_SCRIPT_ERROR, kind, format, arguments);
  va_end (arguments);
  return NULL;
}

WgValue
wg_scope_finish_value (WgScope *s, WgValue value, GError **error)
{
  if (wg_scope_check (s, error))
    return value;
  wg_value_unref (value);
  return WG_NO_VALUE;
}

int
wg_choose (WgScope *s, const WgArg *arg, WgRaise kind, const char *const *choices)
{
  g_autofree char *list = NULL;

  for (int i = 0; choices[i]; i++)
    if (strcmp (arg->text, choices[i]) == 0)
      return i;
  list = g_strjoinv ("', '", (char **) choices);
  wg_scope_raise (s, kind, _ ("'%s' is not one of '%s'."), arg->text, list);
  return -1;
}

WgDims
wg_arg_dims (WgScope *s, const WgArg *arg, const WgTensor *x)
{
  if (s->error || (!wg_given (*arg) && !arg->integers))
    return WG_ALL_DIMS;
  return arg->integers ? wg_dims_from_list (s, arg->integers, arg->count, x->ndim)
                       : wg_dims_from_list (s, &arg->integer, 1, x->ndim);
}

WgTensor *
wg_arg_cast (WgScope *s, const WgArg *dtype, WgTensor *x)
{
  return wg_given (*dtype) ? wg_cast (s, x, dtype->dtype) : x;
}

/* The overload of @first, from @at on, that is found in @place; or NULL. */
static Entry *
find_overload (const Entry *first, Entry *at, WgForms place)
{
  for (; at->binding && strcmp (at->binding->names, first->binding->names) == 0; at++)
    if (at->binding->forms & place)
      {
        if (g_once_init_enter (&at->signature))
          g_once_init_leave (&at->signature, wg_signature_parse (at->binding->signature));
        return at;
      }
  return NULL;
}

static gboolean
is_dense_tensor (WgValue value)
{
  return value.type == &wg_tensor_type && !wg_tensor_is_sparse (value.pointer);
}

static gboolean
fits_out (const WgBinding *binding, WgValue out)
{
  const WgSequence *pair = wg_value_get_sequence (out);

  if (binding->forms & WG_TAKES_OUT_PAIR)
    return wg_value_is_none (out)
           || (pair && pair->length == 2 && is_dense_tensor (pair->items[0])
               && is_dense_tensor (pair->items[1]));
  return binding->forms & WG_TAKES_OUT && (wg_value_is_none (out) || is_dense_tensor (out));
}

/* The number of the keyword that is an out= which @binding takes, or -1. */
static int
find_out (const WgBinding *binding, const WgCall *call)
{
  for (int i = 0; i < call->n_keywords && !call->is_method; i++)
    if (strcmp (call->keywords[i], "out") == 0 && fits_out (binding, call->args[call->n_args + i]))
      return i;
  return -1;
}

/* Copies a result of values and indices to out=, and puts those tensors in its place. */
static void
store_pair (WgScope *s, const WgSequence *out, WgSequence *results)
{
  for (int i = 0; i < 2; i++)
    {
      WgTensor *target = out->items[i].pointer;
      WgTensor *result = results->items[i].pointer;

      if (wg_check_same_dtype (s, "out=", target, result) && wg_check_out (s, target, &result, 1)
          && wg_store (s, target, result))
        wg_value_store (&results->items[i], wg_value_tensor (target));
    }
}

static WgValue
refuse_arguments (const WgCall *call, Entry *first, WgForms place, GError **error)
{
  g_autoptr (GString) text = g_string_new (NULL);
  WgArg args[WG_MAX_ARGUMENTS];

  for (Entry *at = first; (at = find_overload (first, at, place)); at++)
    {
      const char *shown = at->binding->signature;

      /* A method's first parameter is its receiver, which is not shown. */
      if (call->is_method)
        {
          const char *comma = strchr (shown, ',');

          shown = comma ? comma + strlen (", ") : "";
        }
      g_string_append_printf (text, "%s%s(%s) ", text->len ? "\n" : "", call->function->name,
                              shown);
      wg_signature_match (at->signature, call, find_out (at->binding, call), args, text);
    }
  return wg_raise (error, WG_RAISE_TYPE, "%s", text->str);
}

static gboolean
any_requires_grad (const WgArg *args, int count)
{
  for (const WgArg *arg = args; arg < args + count; arg++)
    if (arg->value.type == &wg_tensor_type && wg_tensor_requires_grad (arg->value.pointer))
      return TRUE;
  return FALSE;
}

static WgTensor *
run_in_place (WgScope *s, const WgBinding *binding, WgArg *args, WgOpCall *call)
{
  WgTensor *x = args[0].tensor;
  WgTensor *result;

  if (wg_tensor_is_sparse (x))
    return wg_scope_fail (s, WG_ERROR_UNSUPPORTED,
                          _ ("A sparse tensor cannot be changed in place."));
  if (binding->forms & WG_WRITES_DIRECTLY)
    call->out = x;
  else
    args->tensor = wg_before_update (s, x, any_requires_grad (args, call->n_args));
  if (s->error)
    return NULL;
  result = binding->run->call (s, args, call);
  if (result == x)
    return x;
  return wg_update (s, x, binding->grad_fn ? wg_named (result, binding->grad_fn) : result);
}

/* Gives @result the strides of one pointwise op on the arguments. A script can tell, since the
 * strides decide whether view() works and whether reshape() copies. */
static WgTensor *
follow_arguments (WgScope *s, const WgArg *args, int n_args, WgTensor *result)
{
  WgTensor *inputs[WG_MAX_INPUTS];
  int count = 0;

  for (int i = 0; i < n_args && count < WG_MAX_INPUTS; i++)
    if (args[i].value.type == &wg_tensor_type)
      inputs[count++] = args[i].tensor;
  return wg_as_pointwise_result (s, result, inputs, count);
}

static WgTensor *
run (WgScope *s, const WgBinding *binding, WgForms place, WgArg *args, WgOpCall *call)
{
  WgTensor *result;

  gboolean has_inplace_true = binding->forms & WG_TAKES_INPLACE && args[call->n_args - 1].integer;
  if (place == WG_IN_PLACE || has_inplace_true)
    return run_in_place (s, binding, args, call);

  for (int i = 0; call->out && i < call->n_args; i++)
    if (args[i].value.type == &wg_tensor_type
        && !wg_check_out (s, call->out, (WgTensor *[]){ args[i].value.pointer }, 1))
      return NULL;
  result = binding->run->call (s, args, call);
  if (binding->forms & WG_POINTWISE)
    result = follow_arguments (s, args, call->n_args, result);
  if (result && call->out && wg_check_out (s, call->out, &result, 1))
    return wg_store (s, call->out, wg_to_dense (s, result));
  return binding->grad_fn ? wg_named (result, binding->grad_fn) : result;
}

static WgValue
call_entry (const Entry *entry, WgForms place, const WgCall *call, WgValue out, WgArg *args,
            GError **error)
{
  g_auto (WgScope) s = WG_TORCH_SCOPE;
  WgOpCall op = { .name = call->function->name,
                  .data = entry->binding->data,
                  .out = is_dense_tensor (out) ? out.pointer : NULL };
  WgTensor *result = NULL;

  op.n_args = wg_signature_convert (entry->signature, call, &s,
                                    entry->binding->forms & WG_TAKES_SPARSE, args);
  if (!s.error)
    result = run (&s, entry->binding, place, args, &op);
  if (!s.error && wg_value_get_sequence (out))
    store_pair (&s, out.pointer, op.value.pointer);
  for (int i = 0; i < op.n_args; i++)
    g_free (args[i].integers);
  if (result)
    return wg_value_take (&wg_tensor_type, wg_scope_finish (&s, result, error));
  return wg_scope_finish_value (&s, op.value.type ? op.value : WG_NONE, error);
}

static WgValue
dispatch (const WgCall *call, GError **error)
{
  Entry *first = &g_array_index (entries, Entry, call->function->data / N_PLACES);
  WgForms place = 1 << (call->function->data % N_PLACES);
  WgArg args[WG_MAX_ARGUMENTS];

  for (Entry *at = first; (at = find_overload (first, at, place)); at++)
    {
      int out = find_out (at->binding, call);

      if (wg_signature_match (at->signature, call, out, args, NULL))
        return call_entry (at, place, call, out < 0 ? WG_NONE : call->args[call->n_args + out],
                           args, error);
    }
  return refuse_arguments (call, first, place, error);
}

static void
add_functions (const WgBinding *binding, int place)
{
  g_auto (GStrv) names = g_strsplit (binding->names, " ", -1);

  for (char **name = names; *name; name++)
    {
      g_autofree char *full = g_strconcat (*name, 1 << place == WG_IN_PLACE ? "_" : "", NULL);
      WgFunction function = { .name = g_intern_string (full),
                              .run = dispatch,
                              .data = entries->len * N_PLACES + place };

      g_array_append_val (functions[place], function);
    }
}

/* Adds an entry for each row, and a function for each place that an earlier overload has not taken.
 */
static void
add_table (const WgBinding *table)
{
  WgForms seen = 0;

  for (const WgBinding *binding = table; binding->names; binding++)
    {
      if (binding > table && strcmp (binding->names, binding[-1].names) != 0)
        seen = 0;
      for (int place = 0; place < N_PLACES; place++)
        if (binding->forms & ~seen & (1 << place))
          add_functions (binding, place);
      seen |= binding->forms;
      g_array_append_vals (entries, &(Entry){ .binding = binding }, 1);
    }
}

static void *
build_tables (void *unused)
{
  entries = g_array_new (TRUE, FALSE, sizeof (Entry));
  for (int place = 0; place < N_PLACES; place++)
    functions[place] = g_array_new (TRUE, FALSE, sizeof (WgFunction));
  for (int i = 0; wg_binding_tables[i]; i++)
    add_table (wg_binding_tables[i]);
  wg_tensor_methods[0] = &g_array_index (functions[g_bit_nth_lsf (WG_METHOD, -1)], WgFunction, 0);
  wg_tensor_methods[1] = &g_array_index (functions[g_bit_nth_lsf (WG_IN_PLACE, -1)], WgFunction, 0);
  return NULL;
}

void
wg_bindings_install (WgModule *torch)
{
  static GOnce once = G_ONCE_INIT;

  g_once (&once, build_tables, NULL);
  for (int place = 0; 1 << place < WG_METHOD; place++)
    {
      WgModule *module = torch;

      for (int depth = 0; depth < 2 && module_paths[place][depth]; depth++)
        module = wg_module_get_child (module, module_paths[place][depth]);
      wg_module_add_functions (module, &g_array_index (functions[place], WgFunction, 0));
    }
}
