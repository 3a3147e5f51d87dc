/* Native functions, methods and types as values that can be called. */
#include "script/types/wg-types.h"

typedef struct
{
  WgObject object;
  const WgFunction *function;
  WgValue self; /* a type for an unbound method, as in str.upper */
} Method;

WgValue
wg_value_call (WgValue callee, const WgCall *call, GError **error)
{
  if (callee.type->call)
    return callee.type->call (callee, call, error);
  return wg_raise (error, WG_RAISE_TYPE, _ ("'%s' object is not callable"),
                   wg_value_type_name (callee));
}

WgValue
wg_value_call_with (WgValue callee, const WgValue *args, int n_args, GError **error)
{
  if (!wg_runtime_check_stack (error))
    return WG_NO_VALUE;
  return wg_value_call (callee, &(WgCall){ .args = args, .n_args = n_args }, error);
}

WgValue
wg_value_call_method (WgValue owner, const char *name, const WgValue *args, int n_args,
                      GError **error)
{
  g_auto (WgValue) method = wg_value_get_attribute (owner, name, error);

  if (method.type == NULL)
    return WG_NO_VALUE;
  return wg_value_call_with (method, args, n_args, error);
}

static WgValue
run (const WgFunction *function, WgCall call, GError **error)
{
  call.function = function;
  return function->run (&call, error);
}

static WgValue
native_call (WgValue self, const WgCall *call, GError **error)
{
  return run (self.pointer, *call, error);
}

static gboolean
native_repr (WgValue self, GString *out, GError **error)
{
  g_string_append_printf (out, "<built-in function %s>", ((const WgFunction *) self.pointer)->name);
  return TRUE;
}

static WgValue
get_name (WgValue self, int data, GError **error)
{
  if (self.type == &wg_type_type)
    return wg_str_new (wg_value_type_name ((WgValue){ .type = self.pointer }));
  return wg_str_new (((const WgFunction *) self.pointer)->name);
}

static const WgNativeProperty name_properties[] = { { "__name__", get_name }, { NULL } };

const WgType wg_native_type = { .name = "builtin_function_or_method",
                                .properties = name_properties,
                                .repr = native_repr,
                                .call = native_call };

static WgValue
method_call (WgValue value, const WgCall *call, GError **error)
{
  const Method *self = value.pointer;
  WgCall full = *call;

  full.is_method = TRUE;
  if (self->self.type == &wg_type_type)
    {
      const WgType *type = self->self.pointer;

      if (call->n_args == 0 || !wg_value_is_a (call->args[0], type))
        return wg_raise (error, WG_RAISE_TYPE, _ ("%s() needs a '%s' as its first argument"),
                         self->function->name, type->name);
      return run (self->function, full, error);
    }

  g_autofree WgValue *args = g_new (WgValue, call->n_args + call->n_keywords + 1);
  args[0] = self->self;
  for (int i = 0; i < call->n_args + call->n_keywords; i++)
    args[i + 1] = call->args[i];
  full.args = args;
  full.n_args++;
  return run (self->function, full, error);
}

static gboolean
method_repr (WgValue value, GString *out, GError **error)
{
  const Method *self = value.pointer;

  g_string_append_printf (out, "<built-in method %s of %s object at %p>", self->function->name,
                          wg_value_type_name (self->self), self->self.pointer);
  return TRUE;
}

static void
method_visit (void *object, WgVisit visit, void *user_data)
{
  visit (((Method *) object)->self, user_data);
}

static const WgType method_type = { .name = "builtin_function_or_method",
                                    WG_OBJECT_SLOTS,
                                    .repr = method_repr,
                                    .call = method_call,
                                    .visit = method_visit };

WgValue
wg_method_new (const WgFunction *function, WgValue self)
{
  Method *method = wg_object_new (&method_type, sizeof *method);

  method->function = function;
  method->self = wg_value_ref (self);
  return wg_value_object (method);
}

static WgValue
type_call (WgValue self, const WgCall *call, GError **error)
{
  const WgType *type = self.pointer;

  if (type->construct.run == NULL)
    return wg_raise (error, WG_RAISE_MISSING, _ ("the notation cannot call '%s'"), type->name);
  return run (&type->construct, *call, error);
}

static gboolean
type_repr (WgValue self, GString *out, GError **error)
{
  g_string_append_printf (out, "<class '%s'>", ((const WgType *) self.pointer)->name);
  return TRUE;
}

static WgValue
type_of (const WgCall *call, GError **error)
{
  WgValue value;

  if (!wg_call_parse (call, error, "v", &value))
    return WG_NO_VALUE;
  return wg_value_class (value.type);
}

const WgType wg_type_type = { .name = "type",
                              .properties = name_properties,
                              .construct = { .name = "type", .run = type_of },
                              .repr = type_repr,
                              .call = type_call };
