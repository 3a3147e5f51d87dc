/* The names that need no import. */
#include "script/modules/wg-builtins.h"

#include <math.h>

#include "script/types/wg-exception.h"
#include "script/types/wg-types.h"
#include "script/wg-module.h"

static WgValue
builtin_print (const WgCall *call, GError **error)
{
  g_autoptr (GString) line = g_string_new (NULL);
  const char *separator = " ";
  const char *end = "\n";
  WgValue flush;
  WgRest values;

  if (!wg_call_parse (call, error, "R * s:sep s:end v:flush", &values, &separator, &end, &flush))
    return WG_NO_VALUE;
  for (int i = 0; i < values.count; i++)
    {
      if (i > 0)
        g_string_append (line, separator);
      if (!wg_value_str (values.values[i], line, error))
        return WG_NO_VALUE;
    }
  g_string_append (line, end);
  wg_runtime_print (line->str, line->len);
  return WG_NONE;
}

static WgValue
builtin_len (const WgCall *call, GError **error)
{
  WgValue value;
  if (!wg_call_parse (call, error, "v", &value))
    return WG_NO_VALUE;

  int64_t length = wg_value_length (value, error);

  return length < 0 ? WG_NO_VALUE : wg_value_int (length);
}

static WgValue
builtin_repr (const WgCall *call, GError **error)
{
  GString *out = g_string_new (NULL);
  WgValue value;

  return wg_str_take (out, wg_call_parse (call, error, "v", &value)
                               && wg_value_repr (value, out, error));
}

static WgValue
builtin_format (const WgCall *call, GError **error)
{
  GString *out = g_string_new (NULL);
  const char *spec = "";
  WgValue value;

  return wg_str_take (out, wg_call_parse (call, error, "v | s", &value, &spec)
                               && wg_value_format (value, spec, out, error));
}

/* bin(), oct() and hex(). The data is the letter that a format has for the base. */
static WgValue
builtin_in_base (const WgCall *call, GError **error)
{
  GString *out = g_string_new (NULL);
  const char spec[] = { '#', call->function->data, '\0' };
  int64_t number;

  return wg_str_take (out, wg_call_parse (call, error, "i", &number)
                               && wg_value_format (wg_value_int (number), spec, out, error));
}

static WgValue
builtin_abs (const WgCall *call, GError **error)
{
  WgValue value;

  if (!wg_call_parse (call, error, "v", &value))
    return WG_NO_VALUE;
  return wg_value_unary (WG_UNARY_ABS, value, error);
}

static WgValue
builtin_pow (const WgCall *call, GError **error)
{
  WgValue base;
  WgValue exponent;

  if (call->n_args == 3)
    return wg_raise (error, WG_RAISE_MISSING, _ ("%s() has no argument '%s' in the notation"),
                     "pow", "mod");
  if (!wg_call_parse (call, error, "v:base v:exp", &base, &exponent))
    return WG_NO_VALUE;
  return wg_value_binary (WG_BINARY_POW, base, exponent, error);
}

static WgValue
builtin_divmod (const WgCall *call, GError **error)
{
  WgValue a;
  WgValue b;

  if (!wg_call_parse (call, error, "v v", &a, &b))
    return WG_NO_VALUE;
  if (a.type == &wg_tensor_type || b.type == &wg_tensor_type)
    return wg_raise (error, WG_RAISE_TYPE, _ ("bad operand type for %s: '%s'"), "divmod()",
                     "Tensor");

  WgValue quotient = wg_value_binary (WG_BINARY_FLOOR_DIV, a, b, error);
  return quotient.type ? wg_tuple_of (quotient, wg_value_binary (WG_BINARY_MOD, a, b, error))
                       : WG_NO_VALUE;
}

/* Without @digits, the result is a Python int. With them, it keeps its type. */
static WgValue
round_numpy_scalar (WgValue number, WgValue digits, GError **error)
{
  g_auto (WgValue) rounded = wg_value_call_method (number, "round", &digits, 1, error);

  if (rounded.type && wg_value_is_none (digits))
    return wg_value_unary (WG_UNARY_INT, rounded, error);
  return wg_value_steal (&rounded);
}

static WgValue
builtin_round (const WgCall *call, GError **error)
{
  WgValue number;
  WgValue digits = WG_NONE;
  int64_t places;

  if (!wg_call_parse (call, error, "v:number | v:ndigits", &number, &digits))
    return WG_NO_VALUE;
  if (wg_value_is_a (number, &wg_array_scalar_type))
    return round_numpy_scalar (number, digits, error);
  if (!wg_value_is_number (number))
    return wg_raise (error, WG_RAISE_TYPE, _ ("bad operand type for %s: '%s'"), "round()",
                     wg_value_type_name (number));
  if (wg_value_is_none (digits))
    return number.type == &wg_float_type ? wg_int_from_double (nearbyint (number.real), error)
                                         : wg_value_int (number.integer);
  return wg_value_to_index (digits, &places, error) ? wg_number_round (number, places, error)
                                                    : WG_NO_VALUE;
}

static WgValue
builtin_chr (const WgCall *call, GError **error)
{
  int64_t code;
  char text[8];

  if (!wg_call_parse (call, error, "i", &code))
    return WG_NO_VALUE;
  if (code < 0 || code > 0x10ffff)
    return wg_raise (error, WG_RAISE_VALUE, _ ("no character has that code"));
  if (code == 0 || !g_unichar_validate (code))
    return wg_raise (error, WG_RAISE_MISSING, _ ("the notation's strings cannot hold U+%04X"),
                     (int) code);
  return wg_str_new_sized (text, g_unichar_to_utf8 (code, text));
}

static WgValue
builtin_ord (const WgCall *call, GError **error)
{
  const char *text;

  if (!wg_call_parse (call, error, "s", &text))
    return WG_NO_VALUE;
  if (g_utf8_strlen (text, -1) != 1)
    return wg_raise (error, WG_RAISE_TYPE, _ ("ord() needs exactly one character"));
  return wg_value_int (g_utf8_get_char (text));
}

static WgValue
builtin_isinstance (const WgCall *call, GError **error)
{
  WgValue value;
  WgValue classes;
  gboolean result;

  if (!wg_call_parse (call, error, "v v", &value, &classes)
      || !wg_value_is_instance (value, classes, &result, error))
    return WG_NO_VALUE;
  return wg_value_bool (result);
}

/* Gives WG_DECLINED for an AttributeError. A member that Python may have but the notation lacks is
 * another error, and stops the script: answering that it is absent could be wrong. */
static WgValue
try_attribute (WgValue value, const char *name, GError **error)
{
  g_autoptr (GError) failure = NULL;
  WgValue found = wg_value_get_attribute (value, name, &failure);

  if (g_error_matches (failure, WG_SCRIPT_ERROR, WG_RAISE_ATTRIBUTE))
    return WG_DECLINED;
  if (failure)
    g_propagate_error (error, g_steal_pointer (&failure));
  return found;
}

static WgValue
builtin_hasattr (const WgCall *call, GError **error)
{
  WgValue value;
  const char *name;

  if (!wg_call_parse (call, error, "v s", &value, &name))
    return WG_NO_VALUE;

  g_auto (WgValue) found = try_attribute (value, name, error);
  return found.type ? wg_value_bool (found.type != &wg_declined_type) : WG_NO_VALUE;
}

/* getattr(value, name[, default]). */
static WgValue
builtin_getattr (const WgCall *call, GError **error)
{
  WgValue value;
  WgValue fallback = WG_NO_VALUE;
  const char *name;

  if (!wg_call_parse (call, error, "v s | v", &value, &name, &fallback))
    return WG_NO_VALUE;
  if (fallback.type == NULL)
    return wg_value_get_attribute (value, name, error);

  WgValue found = try_attribute (value, name, error);
  return found.type == &wg_declined_type ? wg_value_ref (fallback) : found;
}

static WgValue
builtin_callable (const WgCall *call, GError **error)
{
  WgValue value;

  if (!wg_call_parse (call, error, "v", &value))
    return WG_NO_VALUE;
  return wg_value_bool (value.type->call);
}

static WgValue
builtin_id (const WgCall *call, GError **error)
{
  WgValue value;

  if (!wg_call_parse (call, error, "v", &value))
    return WG_NO_VALUE;
  /* An object's identity is its address. Other values have none, so their type is mixed in. */
  if (value.type->ref)
    return wg_value_int (value.integer);
  return wg_value_int ((value.integer ^ (intptr_t) value.type) & INT64_MAX);
}

static const WgFunction functions[] = {
  { "abs", builtin_abs },
  { "bin", builtin_in_base, 'b' },
  { "callable", builtin_callable },
  { "chr", builtin_chr },
  { "divmod", builtin_divmod },
  { "format", builtin_format },
  { "getattr", builtin_getattr },
  { "hasattr", builtin_hasattr },
  { "hex", builtin_in_base, 'x' },
  { "id", builtin_id },
  { "isinstance", builtin_isinstance },
  { "len", builtin_len },
  { "oct", builtin_in_base, 'o' },
  { "ord", builtin_ord },
  { "pow", builtin_pow },
  { "print", builtin_print },
  { "repr", builtin_repr },
  { "round", builtin_round },
  { "exit", wg_builtin_exit },
  { "quit", wg_builtin_exit },
  { NULL },
};

void
wg_builtins_fill (WgModule *module)
{
  static const WgType *const types[] = {
    &wg_bool_type,  &wg_dict_type, &wg_enumerate_type, &wg_filter_type, &wg_float_type,
    &wg_int_type,   &wg_list_type, &wg_map_type,       &wg_range_type,  &wg_reversed_type,
    &wg_slice_type, &wg_str_type,  &wg_tuple_type,     &wg_type_type,   &wg_zip_type,
  };

  wg_module_add_functions (module, functions);
  wg_module_add_functions (module, wg_builtin_folds);
  for (size_t i = 0; i < G_N_ELEMENTS (types); i++)
    wg_module_add (module, types[i]->name, wg_value_class (types[i]));
  /* Every class that can be caught, except the one that belongs to torch. */
  for (int kind = 0; kind < WG_RAISE_MISSING; kind++)
    if (kind != WG_RAISE_OUT_OF_MEMORY)
      wg_module_add (module, wg_exception_types[kind].name,
                     wg_value_class (&wg_exception_types[kind]));
  wg_module_add (module, "Ellipsis", WG_ELLIPSIS);
  wg_module_add (module, "__name__", wg_str_new ("__main__"));
}
