/* Python's operators and conversions, dispatched on the operands' types. */
#include "script/types/wg-types.h"

/* The bits of a quiet NaN that may hold anything. */
#define NAN_SPARE_BITS (((int64_t) 1 << 51) - 1)

G_DEFINE_QUARK (wg - script - error - quark, wg_script_error)

const char *
wg_value_type_name (WgValue value)
{
  const char *dot = strrchr (value.type->name, '.');

  return dot ? dot + 1 : value.type->name;
}

const char *
wg_binary_symbol (WgBinary op)
{
  static const char *const symbols[] = {
    [WG_BINARY_ADD] = "+",          [WG_BINARY_SUB] = "-",        [WG_BINARY_MUL] = "*",
    [WG_BINARY_DIV] = "/",          [WG_BINARY_FLOOR_DIV] = "//", [WG_BINARY_MOD] = "%",
    [WG_BINARY_POW] = "**",         [WG_BINARY_MATMUL] = "@",     [WG_BINARY_AND] = "&",
    [WG_BINARY_OR] = "|",           [WG_BINARY_XOR] = "^",        [WG_BINARY_SHIFT_LEFT] = "<<",
    [WG_BINARY_SHIFT_RIGHT] = ">>", [WG_BINARY_EQ] = "==",        [WG_BINARY_NE] = "!=",
    [WG_BINARY_LT] = "<",           [WG_BINARY_LE] = "<=",        [WG_BINARY_GT] = ">",
    [WG_BINARY_GE] = ">=",
  };

  return symbols[op];
}

WgValue
wg_value_binary (WgBinary op, WgValue left, WgValue right, GError **error)
{
  WgValue result = left.type->binary ? left.type->binary (op, left, right, error) : WG_DECLINED;

  if (result.type == &wg_declined_type && right.type->binary
      && right.type->binary != left.type->binary)
    result = right.type->binary (op, left, right, error);
  if (G_LIKELY (result.type != &wg_declined_type))
    return result;
  if (op == WG_BINARY_EQ || op == WG_BINARY_NE)
    return wg_value_bool (wg_value_is_same (left, right) == (op == WG_BINARY_EQ));
  return wg_raise (error, WG_RAISE_TYPE, _ ("unsupported operand type(s) for %s: '%s' and '%s'"),
                   wg_binary_symbol (op), wg_value_type_name (left), wg_value_type_name (right));
}

WgValue
wg_value_new_nan (double nan)
{
  static _Thread_local int64_t serial;
  WgValue self = { .type = &wg_float_type, .real = copysign (NAN, nan) };

  self.integer |= ++serial & NAN_SPARE_BITS;
  return self;
}

WgValue
wg_value_in_place (WgBinary op, WgValue left, WgValue right, GError **error)
{
  WgValue result = left.type->in_place ? left.type->in_place (op, left, right, error) : WG_DECLINED;

  return result.type == &wg_declined_type ? wg_value_binary (op, left, right, error) : result;
}

WgValue
wg_value_unary (WgUnary op, WgValue value, GError **error)
{
  static const char *const names[] = {
    [WG_UNARY_MINUS] = "-", [WG_UNARY_PLUS] = "+", [WG_UNARY_INVERT] = "~", [WG_UNARY_ABS] = "abs()"
  };
  WgValue result = value.type->unary ? value.type->unary (op, value, error) : WG_DECLINED;

  if (result.type != &wg_declined_type)
    return result;
  if (op == WG_UNARY_BOOL && value.type->length == NULL)
    return wg_value_bool (value.type != &wg_none_type);
  if (op == WG_UNARY_BOOL)
    {
      int64_t length = value.type->length (value, error);

      return length < 0 ? WG_NO_VALUE : wg_value_bool (length);
    }
  if (op == WG_UNARY_INDEX)
    return wg_raise (error, WG_RAISE_TYPE, _ ("'%s' object cannot be interpreted as an integer"),
                     wg_value_type_name (value));
  if (op == WG_UNARY_INT || op == WG_UNARY_FLOAT)
    return wg_raise (error, WG_RAISE_TYPE, _ ("a number is required, not '%s'"),
                     wg_value_type_name (value));
  return wg_raise (error, WG_RAISE_TYPE, _ ("bad operand type for %s: '%s'"), names[op],
                   wg_value_type_name (value));
}

gboolean
wg_value_to_bool (WgValue value, gboolean *result, GError **error)
{
  WgValue truth = wg_value_unary (WG_UNARY_BOOL, value, error);

  *result = truth.integer != 0;
  return truth.type != NULL;
}

gboolean
wg_value_to_index (WgValue value, int64_t *result, GError **error)
{
  if (value.type != &wg_int_type)
    value = wg_value_unary (WG_UNARY_INDEX, value, error);
  *result = value.integer;
  return value.type != NULL;
}

gboolean
wg_value_to_double (WgValue value, double *result, GError **error)
{
  if (value.type != &wg_float_type)
    value = wg_value_unary (WG_UNARY_FLOAT, value, error);
  *result = wg_float_get (value);
  return value.type != NULL;
}

gboolean
wg_value_compare (WgBinary op, WgValue left, WgValue right, gboolean *result, GError **error)
{
  g_auto (WgValue) answer = wg_value_binary (op, left, right, error);

  return answer.type && wg_value_to_bool (answer, result, error);
}

int
wg_value_matches (WgValue a, WgValue b, GError **error)
{
  gboolean equal;

  if (wg_value_is_same (a, b))
    return 1;
  if (!wg_value_compare (WG_BINARY_EQ, a, b, &equal, error))
    return -1;
  return equal;
}

WgValue
wg_order_answer (WgBinary op, int order)
{
  switch (op)
    {
    case WG_BINARY_EQ:
      return wg_value_bool (order == 0);
    case WG_BINARY_NE:
      return wg_value_bool (order != 0);
    case WG_BINARY_LT:
      return wg_value_bool (order < 0);
    case WG_BINARY_LE:
      return wg_value_bool (order <= 0);
    case WG_BINARY_GT:
      return wg_value_bool (order > 0);
    default:
      return wg_value_bool (order >= 0);
    }
}

gboolean
wg_value_hash (WgValue value, guint *hash, GError **error)
{
  if (value.type->hash)
    return value.type->hash (value, hash, error);
  *hash = g_direct_hash (value.pointer);
  return TRUE;
}

gboolean
wg_value_refuse_hash (WgValue self, guint *hash, GError **error)
{
  return wg_raise_false (error, WG_RAISE_TYPE, _ ("unhashable type: '%s'"),
                         wg_value_type_name (self));
}

int64_t
wg_value_length (WgValue value, GError **error)
{
  if (value.type->length)
    return value.type->length (value, error);
  g_set_error (error, WG_SCRIPT_ERROR, WG_RAISE_TYPE, _ ("object of type '%s' has no len()"),
               wg_value_type_name (value));
  return -1;
}

WgValue
wg_value_contains (WgValue container, WgValue item, GError **error)
{
  if (container.type->contains)
    return container.type->contains (container, item, error);
  return wg_iterable_contains (container, item, error);
}

WgValue
wg_value_get_item (WgValue value, WgValue key, GError **error)
{
  if (value.type->get_item)
    return value.type->get_item (value, key, error);
  return wg_raise (error, WG_RAISE_TYPE, _ ("'%s' object is not subscriptable"),
                   wg_value_type_name (value));
}

gboolean
wg_value_set_item (WgValue value, WgValue key, WgValue item, GError **error)
{
  if (value.type->set_item)
    return value.type->set_item (value, key, item, error);
  return wg_raise_false (error, WG_RAISE_TYPE, _ ("'%s' object does not support item assignment"),
                         wg_value_type_name (value));
}

gboolean
wg_value_repr (WgValue value, GString *out, GError **error)
{
  if (value.type->repr)
    return value.type->repr (value, out, error) && wg_str_check_size (out->len, error);
  g_string_append_printf (out, "<%s object at %p>", value.type->name, value.pointer);
  return TRUE;
}

gboolean
wg_value_str (WgValue value, GString *out, GError **error)
{
  if (value.type->str)
    return value.type->str (value, out, error) && wg_str_check_size (out->len, error);
  return wg_value_repr (value, out, error);
}

gboolean
wg_value_format (WgValue value, const char *spec, GString *out, GError **error)
{
  if (value.type->format)
    return value.type->format (value, spec, out, error) && wg_str_check_size (out->len, error);
  if (*spec)
    return wg_raise_false (error, WG_RAISE_TYPE,
                           _ ("unsupported format string passed to %s.__format__"),
                           wg_value_type_name (value));
  return wg_value_str (value, out, error);
}

gboolean
wg_value_is_instance (WgValue value, WgValue classes, gboolean *result, GError **error)
{
  *result = classes.type == &wg_type_type && wg_value_is_a (value, classes.pointer);
  if (classes.type == &wg_type_type)
    {
      /* A WgType has one base, but NumPy's float64 is also a Python float. */
      *result |= classes.pointer == &wg_float_type && value.type == wg_array_float64_type;
      return TRUE;
    }
  /* PyTorch has classes where the notation has a function or a value, such as torch.FloatTensor. */
  if (classes.type->call && classes.type->visit == NULL)
    return wg_raise_false (error, WG_RAISE_MISSING, _ ("the notation cannot use '%s' as a type"),
                           classes.type == &wg_native_type ? ((WgFunction *) classes.pointer)->name
                                                           : classes.type->name);
  if (classes.type != &wg_tuple_type)
    return wg_raise_false (error, WG_RAISE_TYPE,
                           _ ("a type or a tuple of types is required, not '%s'"),
                           wg_value_type_name (classes));

  const WgSequence *tuple = classes.pointer;
  for (int64_t i = 0; !*result && i < tuple->length; i++)
    if (!wg_runtime_check_stack (error) || !wg_runtime_check_cancel (error)
        || !wg_value_is_instance (value, tuple->items[i], result, error))
      return FALSE;
  return TRUE;
}

static gboolean
singleton_repr (WgValue self, GString *out, GError **error)
{
  g_string_append (out, self.type == &wg_none_type ? "None" : "Ellipsis");
  return TRUE;
}

const WgType wg_none_type = { .name = "NoneType", .repr = singleton_repr };
const WgType wg_ellipsis_type = { .name = "ellipsis", .repr = singleton_repr };
const WgType wg_declined_type = { .name = "NotImplementedType" };
