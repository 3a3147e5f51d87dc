/* The exception classes. An exception keeps its class and its text. */
#include "script/types/wg-exception.h"

#include "script/types/wg-types.h"

typedef struct
{
  WgObject object;
  WgValue message;
} Exception;

static WgValue
exception_new (WgRaise kind, const char *message)
{
  Exception *self = wg_object_new (&wg_exception_types[kind], sizeof *self);
  g_autofree char *valid = g_utf8_make_valid (message, -1);

  self->message = wg_str_new (valid);
  return wg_value_object (self);
}

static WgValue
exception_construct (const WgCall *call, GError **error)
{
  g_autoptr (GString) text = g_string_new (NULL);
  WgRaise kind = call->function->data;
  WgValue message = WG_NO_VALUE;
  gboolean ok = TRUE;

  if (call->n_args > 1)
    return wg_raise (error, WG_RAISE_MISSING, _ ("the notation's exceptions take one message"));
  if (!wg_call_parse (call, error, "| v", &message))
    return WG_NO_VALUE;

  /* Python shows a KeyError's key in quotes. */
  if (message.type && kind == WG_RAISE_KEY)
    ok = wg_value_repr (message, text, error);
  else if (message.type)
    ok = wg_value_str (message, text, error);
  return ok ? exception_new (kind, text->str) : WG_NO_VALUE;
}

static gboolean
exception_str (WgValue self, GString *out, GError **error)
{
  return wg_value_str (((Exception *) self.pointer)->message, out, error);
}

static gboolean
exception_repr (WgValue self, GString *out, GError **error)
{
  WgValue message = ((Exception *) self.pointer)->message;
  gboolean has_quotes = self.type == &wg_exception_types[WG_RAISE_KEY];

  g_string_append_printf (out, "%s(", wg_value_type_name (self));
  if (has_quotes || *wg_str_text (message) == '\0')
    g_string_append (out, wg_str_text (message));
  else if (!wg_value_repr (message, out, error))
    return FALSE;
  g_string_append_c (out, ')');
  return TRUE;
}

static void
exception_visit (void *object, WgVisit visit, void *user_data)
{
  visit (((Exception *) object)->message, user_data);
}

#define EXCEPTION_SLOTS(kind, class_name)                                                          \
  .name = class_name, WG_OBJECT_SLOTS,                                                             \
  .construct = { .name = class_name, .run = exception_construct, .data = WG_RAISE_##kind },        \
  .repr = exception_repr, .str = exception_str, .visit = exception_visit

#define CLASS(kind, class_name, base_kind)                                                         \
  [WG_RAISE_##kind] = { EXCEPTION_SLOTS (kind, class_name),                                        \
                        .base = &wg_exception_types[WG_RAISE_##base_kind] }

const WgType wg_exception_types[] = {
  [WG_RAISE_EXCEPTION] = { EXCEPTION_SLOTS (EXCEPTION, "Exception") },
  CLASS (ARITHMETIC, "ArithmeticError", EXCEPTION),
  CLASS (ASSERTION, "AssertionError", EXCEPTION),
  CLASS (ATTRIBUTE, "AttributeError", EXCEPTION),
  CLASS (FILE_NOT_FOUND, "FileNotFoundError", OS),
  CLASS (INDEX, "IndexError", LOOKUP),
  CLASS (KEY, "KeyError", LOOKUP),
  CLASS (LOOKUP, "LookupError", EXCEPTION),
  CLASS (MEMORY, "MemoryError", EXCEPTION),
  CLASS (NAME, "NameError", EXCEPTION),
  CLASS (NOT_IMPLEMENTED, "NotImplementedError", RUNTIME),
  CLASS (OS, "OSError", EXCEPTION),
  CLASS (OUT_OF_MEMORY, "torch.OutOfMemoryError", RUNTIME),
  CLASS (OVERFLOW, "OverflowError", ARITHMETIC),
  CLASS (RECURSION, "RecursionError", RUNTIME),
  CLASS (RUNTIME, "RuntimeError", EXCEPTION),
  CLASS (STOP_ITERATION, "StopIteration", EXCEPTION),
  CLASS (TYPE, "TypeError", EXCEPTION),
  CLASS (UNBOUND_LOCAL, "UnboundLocalError", NAME),
  CLASS (VALUE, "ValueError", EXCEPTION),
  CLASS (ZERO_DIVISION, "ZeroDivisionError", ARITHMETIC),
  [WG_RAISE_MISSING] = { .name = "NotSupported" },
  [WG_RAISE_SYNTAX] = { .name = "SyntaxError" },
  [WG_RAISE_INTERRUPT] = { .name = "KeyboardInterrupt" },
  [WG_RAISE_DEVICE_LOST] = { .name = "DeviceLost" },
  [WG_RAISE_EXIT] = { .name = "SystemExit" },
};

WgRaise
wg_exception_classify (const GError *error)
{
  if (error->domain == WG_SCRIPT_ERROR)
    return error->code;
  switch (error->domain == WG_ERROR ? error->code : WG_ERROR_FAILED)
    {
    case WG_ERROR_INDEX:
      return WG_RAISE_INDEX;
    case WG_ERROR_VALUE:
      return WG_RAISE_VALUE;
    case WG_ERROR_NOT_FOR_DTYPE:
      return WG_RAISE_NOT_IMPLEMENTED;
    case WG_ERROR_IO:
      return WG_RAISE_OS;
    case WG_ERROR_NO_MEMORY:
      return WG_RAISE_OUT_OF_MEMORY;
    case WG_ERROR_UNSUPPORTED:
    case WG_ERROR_LIMIT:
      return WG_RAISE_MISSING;
    case WG_ERROR_CANCELLED:
      return WG_RAISE_INTERRUPT;
    case WG_ERROR_DEVICE_LOST:
      return WG_RAISE_DEVICE_LOST;
    default:
      return WG_RAISE_RUNTIME;
    }
}

gboolean
wg_exception_can_be_caught (const GError *error)
{
  return wg_exception_classify (error) < WG_RAISE_MISSING;
}

WgValue
wg_exception_catch (const GError *error)
{
  if (!wg_exception_can_be_caught (error))
    return WG_NO_VALUE;
  return exception_new (wg_exception_classify (error), error->message);
}

void
wg_exception_raise (WgValue raised, GError **error)
{
  gboolean is_class = raised.type == &wg_type_type;
  const WgType *type = is_class ? raised.pointer : raised.type;

  if (wg_value_is_a ((WgValue){ .type = type }, &wg_exception_types[WG_RAISE_EXCEPTION]))
    g_set_error_literal (error, WG_SCRIPT_ERROR, type->construct.data,
                         is_class ? "" : wg_str_text (((Exception *) raised.pointer)->message));
  else
    g_set_error (error, WG_SCRIPT_ERROR, WG_RAISE_TYPE,
                 _ ("only exceptions can be raised, not '%s'"), type->name);
}
