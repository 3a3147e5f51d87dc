/* The functions that scripts define. */
#include "script/eval/wg-machine.h"

#define N_INLINE_SLOTS 12

typedef struct
{
  WgObject object;
  WgProgram *program;
  WgAst *node;
  int n_values;
  WgValue values[]; /* a default or WG_NO_VALUE per parameter, then a cell per capture */
} Closure;

/* A function that runs inside a context, as after @torch.no_grad(). */
typedef struct
{
  WgObject object;
  WgValue context;
  WgValue function;
} Guarded;

static void
cell_visit (void *object, WgVisit visit, void *user_data)
{
  visit (((WgCell *) object)->value, user_data);
}

const WgType wg_cell_type = { "cell", WG_OBJECT_SLOTS, .visit = cell_visit };

WgValue
wg_frame_capture (WgFrame *frame, int slot)
{
  if (frame->slots[slot].type != &wg_cell_type)
    {
      WgCell *cell = wg_object_new (&wg_cell_type, sizeof *cell);

      cell->value = frame->slots[slot];
      frame->slots[slot] = wg_value_object (cell);
    }
  return wg_value_ref (frame->slots[slot]);
}

WgValue
wg_evaluate_function (WgFrame *frame, WgAst *node, GError **error)
{
  int n_values = node->n_items + node->scope.n_captures;
  Closure *self = wg_object_new (&wg_closure_type, sizeof *self + n_values * sizeof (WgValue));
  g_auto (WgValue) result = wg_value_object (self);

  self->program = wg_program_ref (frame->program);
  self->node = node;
  self->n_values = n_values;
  for (int i = 0; i < node->n_items; i++)
    if (node->items[i]->a
        && (self->values[i] = wg_evaluate (frame, node->items[i]->a, error)).type == NULL)
      return WG_NO_VALUE;
  for (int i = 0; i < node->scope.n_captures; i++)
    self->values[node->n_items + i] = wg_frame_capture (frame, node->scope.captures[i].outer_slot);
  return wg_value_steal (&result);
}

static gboolean
bind_positional (const WgAst *node, const WgCall *call, WgValue *slots, GError **error)
{
  int n = 0;

  for (; n < node->n_items && node->items[n]->op <= WG_PARAMETER_EITHER; n++)
    if (n < call->n_args)
      slots[n] = wg_value_ref (call->args[n]);
  if (n < node->n_items && node->items[n]->op == WG_PARAMETER_REST)
    {
      slots[n] = wg_sequence_copy (&wg_tuple_type, call->args + MIN (n, call->n_args),
                                   MAX (call->n_args - n, 0), error);
      return slots[n].type != NULL;
    }
  return call->n_args <= n
         || wg_raise_false (error, WG_RAISE_TYPE,
                            ngettext ("%s() takes %d positional argument, but got %d",
                                      "%s() takes %d positional arguments, but got %d", n),
                            node->name, n, call->n_args);
}

static gboolean
bind_keyword (const WgAst *node, const char *name, WgValue value, WgValue *slots, GError **error)
{
  for (int i = 0; i < node->n_items; i++)
    {
      const WgAst *parameter = node->items[i];

      if (parameter->op == WG_PARAMETER_KEYWORDS)
        {
          g_auto (WgValue) key = wg_str_new (name);

          return wg_dict_set (slots[i], key, wg_value_ref (value), error);
        }
      if (parameter->op == WG_PARAMETER_POSITIONAL || parameter->op == WG_PARAMETER_REST
          || strcmp (parameter->name, name) != 0)
        continue;
      if (slots[i].type)
        return wg_raise_false (error, WG_RAISE_TYPE,
                               _ ("%s() got multiple values for argument '%s'"), node->name, name);
      slots[i] = wg_value_ref (value);
      return TRUE;
    }
  return wg_raise_false (error, WG_RAISE_TYPE, _ ("%s() got an unexpected keyword argument '%s'"),
                         node->name, name);
}

static gboolean
bind (const Closure *self, const WgCall *call, WgValue *slots, GError **error)
{
  const WgAst *node = self->node;
  int n = node->n_items;

  if (!bind_positional (node, call, slots, error))
    return FALSE;
  if (n > 0 && node->items[n - 1]->op == WG_PARAMETER_KEYWORDS)
    slots[n - 1] = wg_dict_new ();
  for (int i = 0; i < call->n_keywords; i++)
    if (!bind_keyword (node, call->keywords[i], call->args[call->n_args + i], slots, error))
      return FALSE;
  for (int i = 0; i < n; i++)
    if (slots[i].type == NULL && (slots[i] = wg_value_ref (self->values[i])).type == NULL)
      return wg_raise_false (error, WG_RAISE_TYPE, _ ("%s() is missing the argument '%s'"),
                             node->name, node->items[i]->name);
  for (int i = 0; i < node->scope.n_captures; i++)
    slots[node->scope.captures[i].inner_slot] = wg_value_ref (self->values[n + i]);
  return TRUE;
}

static WgValue
run_body (const Closure *self, WgValue *slots, GError **error)
{
  WgFrame frame = {
    .interpreter = wg_machine_get (), .program = self->program, .slots = slots, .result = WG_NONE
  };
  WgFlow flow = WG_FLOW_ERROR;

  if (++frame.interpreter->call_depth > WG_MAX_CALL_DEPTH)
    g_set_error (error, WG_SCRIPT_ERROR, WG_RAISE_RECURSION,
                 _ ("maximum recursion depth exceeded"));
  else if (wg_runtime_check_cancel (error))
    flow = wg_execute (&frame, self->node->a, error);
  frame.interpreter->call_depth--;
  if (flow == WG_FLOW_RETURN)
    return frame.result;
  wg_value_unref (frame.result);
  if (flow == WG_FLOW_ERROR)
    wg_frame_unwind (&frame, self->node->name);
  return wg_value_done (flow != WG_FLOW_ERROR);
}

static WgValue
closure_call (WgValue value, const WgCall *call, GError **error)
{
  const Closure *self = value.pointer;
  int n_slots = self->node->scope.n_slots;
  WgValue inline_slots[N_INLINE_SLOTS] = { 0 };
  g_autofree WgValue *allocated = n_slots > N_INLINE_SLOTS ? g_new0 (WgValue, n_slots) : NULL;
  WgValue *slots = allocated ? allocated : inline_slots;
  WgValue result = bind (self, call, slots, error) ? run_body (self, slots, error) : WG_NO_VALUE;

  for (int i = 0; i < n_slots; i++)
    wg_value_unref (slots[i]);
  return result;
}

static void
closure_visit (void *object, WgVisit visit, void *user_data)
{
  Closure *self = object;

  for (int i = 0; i < self->n_values; i++)
    visit (self->values[i], user_data);
}

static void
closure_finalize (void *object)
{
  wg_program_unref (((Closure *) object)->program);
}

static gboolean
closure_repr (WgValue self, GString *out, GError **error)
{
  g_string_append_printf (out, "<function %s at %p>", ((Closure *) self.pointer)->node->name,
                          self.pointer);
  return TRUE;
}

static WgValue
closure_get_name (WgValue self, int data, GError **error)
{
  return wg_str_new (((Closure *) self.pointer)->node->name);
}

static WgValue
closure_get_doc (WgValue self, int data, GError **error)
{
  const WgAst *body = ((Closure *) self.pointer)->node->a;
  const WgAst *first =
      body->n_items > 0 && body->items[0]->kind == WG_AST_EXPRESSION ? body->items[0]->a : body;

  return first->kind == WG_AST_CONSTANT && first->value.type == &wg_str_type
             ? wg_value_ref (first->value)
             : WG_NONE;
}

static const WgNativeProperty closure_properties[] = { { "__name__", closure_get_name },
                                                       { "__doc__", closure_get_doc },
                                                       { NULL } };

const WgType wg_closure_type = {
  "function",
  WG_OBJECT_SLOTS,
  .properties = closure_properties,
  .repr = closure_repr,
  .call = closure_call,
  .visit = closure_visit,
  .finalize = closure_finalize,
};

static WgValue
guarded_call (WgValue value, const WgCall *call, GError **error)
{
  Guarded *self = value.pointer;
  g_auto (WgValue) entered = wg_runtime_check_stack (error)
                                 ? self->context.type->enter (self->context, error)
                                 : WG_NO_VALUE;

  if (entered.type == NULL)
    return WG_NO_VALUE;

  WgValue result = wg_value_call (self->function, call, error);
  self->context.type->exit (self->context);
  return result;
}

static void
guarded_visit (void *object, WgVisit visit, void *user_data)
{
  visit (((Guarded *) object)->context, user_data);
  visit (((Guarded *) object)->function, user_data);
}

static const WgType guarded_type = { "function", WG_OBJECT_SLOTS, .call = guarded_call,
                                     .visit = guarded_visit };

WgValue
wg_evaluate_decorator (WgValue decorator, WgValue function, GError **error)
{
  if (decorator.type->call || decorator.type->enter == NULL)
    return wg_value_call_with (decorator, &function, 1, error);

  Guarded *self = wg_object_new (&guarded_type, sizeof *self);
  self->context = wg_value_ref (decorator);
  self->function = wg_value_ref (function);
  return wg_value_object (self);
}
