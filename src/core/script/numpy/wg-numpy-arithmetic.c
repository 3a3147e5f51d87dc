/* Operators and pointwise functions of arrays, with NumPy's promotion. */
#include "ops/wg-matmul.h"
#include "ops/wg-statistics.h"
#include "script/numpy/wg-numpy.h"

/* Stands beside the WgMapOps, since @ takes its operands as they do. */
#define MATMUL (-1)

typedef enum
{
  KIND_BOOL,
  KIND_INTEGER,
  KIND_FLOAT,
} Kind;

/* NumPy's kinds of type, from the lowest to the highest. */
static Kind
kind_of (WgDtype dtype)
{
  if (dtype == WG_DTYPE_BOOL)
    return KIND_BOOL;
  return wg_dtype_is_float (dtype) ? KIND_FLOAT : KIND_INTEGER;
}

gboolean
wg_array_unify (WgScope *s, const WgValue *values, int count, WgTensor **operands)
{
  WgDtype of_arrays = WG_DTYPE_BOOL;
  WgDtype of_numbers = WG_DTYPE_BOOL;

  for (int i = 0; i < count; i++)
    {
      operands[i] = wg_array_from (s, values[i]);
      if (operands[i] == NULL)
        return FALSE;
      if (wg_value_is_number (values[i]))
        of_numbers = wg_array_promote (of_numbers, operands[i]->dtype);
      else
        of_arrays = wg_array_promote (of_arrays, operands[i]->dtype);
    }

  WgDtype common = kind_of (of_numbers) > kind_of (of_arrays) ? of_numbers : of_arrays;
  for (int i = 0; i < count && !s->error; i++)
    {
      gboolean must_fit = values[i].type == &wg_int_type && kind_of (common) == KIND_INTEGER;

      if (must_fit && !wg_array_check_integer (s, values[i].integer, common))
        return FALSE;
      operands[i] = wg_cast (s, operands[i], common);
    }
  return s->error == NULL;
}

/* The type in which NumPy computes @op on operands of @dtype. */
static WgDtype
working_dtype (WgMapOp op, WgDtype dtype)
{
  WgMapRule rule = wg_map_get_info (op)->rule;

  if (op == WG_MAP_DIV && !wg_dtype_is_float (dtype))
    return WG_DTYPE_FLOAT64;
  if (rule == WG_MAP_RULE_FLOAT || rule == WG_MAP_RULE_FLOAT_ONLY)
    return wg_array_promote (dtype, WG_DTYPE_FLOAT16);
  if (op == WG_MAP_POW || op == WG_MAP_FLOOR_DIVIDE || op == WG_MAP_REMAINDER
      || op == WG_MAP_SQUARE)
    return dtype == WG_DTYPE_BOOL ? WG_DTYPE_INT8 : dtype;
  return dtype;
}

/* Unlike PyTorch, NumPy has abs() of bools, and gives a zero remainder the divisor's sign. */
static WgTensor *
map (WgScope *s, WgMapOp op, WgTensor *const *x)
{
  if (op == WG_MAP_ABS && x[0] && x[0]->dtype == WG_DTYPE_BOOL)
    op = WG_MAP_COPY;

  WgTensor *result = wg_map (s, op, x, NULL, NULL);
  if (result && op == WG_MAP_REMAINDER && wg_dtype_is_float (result->dtype))
    return wg_map2 (s, WG_MAP_COPYSIGN, result, x[1]);
  return result;
}

static int
count_operands (int op)
{
  return op == MATMUL ? 2 : wg_map_get_info (op)->n_inputs;
}

/* Comparisons and division take any of Python's integers, whatever the array's type. */
static gboolean
takes_any_integer (int op)
{
  return op == WG_MAP_DIV || (op != MATMUL && wg_map_get_info (op)->rule == WG_MAP_RULE_BOOL);
}

/* @op is a WgMapOp or MATMUL. */
static WgTensor *
compute (WgScope *s, int op, const WgValue *values)
{
  int count = count_operands (op);
  WgTensor *x[2] = { NULL };

  if (!wg_array_unify (s, values, count, x))
    {
      if (!takes_any_integer (op)
          || !g_error_matches (s->error, WG_SCRIPT_ERROR, WG_RAISE_OVERFLOW))
        return NULL;
      g_clear_error (&s->error);
      for (int i = 0; i < count; i++)
        x[i] = wg_cast (s, x[i], WG_DTYPE_INT64);
    }
  if (s->error)
    return NULL;
  if (op == MATMUL)
    return wg_matmul (s, x[0], x[1], NULL);
  if (op == WG_MAP_POW && !wg_dtype_is_float (x[1]->dtype)
      && !wg_all (s, wg_map2 (s, WG_MAP_GE, x[1], wg_int (s, 0))))
    return wg_scope_fail (s, WG_ERROR_VALUE,
                          _ ("integers cannot be raised to negative integer powers"));
  for (int i = 0; i < count; i++)
    x[i] = wg_cast (s, x[i], working_dtype (op, x[i]->dtype));
  return map (s, op, x);
}

static gboolean
is_operand (WgValue value)
{
  return wg_value_is_numpy (value) || wg_value_is_number (value) || wg_value_get_sequence (value)
         || value.type == &wg_range_type;
}

static WgTensor *
apply_operator (WgScope *s, WgBinary op, WgValue left, WgValue right)
{
  static const int ops[] = {
    [WG_BINARY_ADD] = WG_MAP_ADD,
    [WG_BINARY_SUB] = WG_MAP_SUB,
    [WG_BINARY_MUL] = WG_MAP_MUL,
    [WG_BINARY_DIV] = WG_MAP_DIV,
    [WG_BINARY_FLOOR_DIV] = WG_MAP_FLOOR_DIVIDE,
    [WG_BINARY_MOD] = WG_MAP_REMAINDER,
    [WG_BINARY_POW] = WG_MAP_POW,
    [WG_BINARY_MATMUL] = MATMUL,
    [WG_BINARY_AND] = WG_MAP_BITWISE_AND,
    [WG_BINARY_OR] = WG_MAP_BITWISE_OR,
    [WG_BINARY_XOR] = WG_MAP_BITWISE_XOR,
    [WG_BINARY_SHIFT_LEFT] = WG_MAP_LEFT_SHIFT,
    [WG_BINARY_SHIFT_RIGHT] = WG_MAP_RIGHT_SHIFT,
    [WG_BINARY_EQ] = WG_MAP_EQ,
    [WG_BINARY_NE] = WG_MAP_NE,
    [WG_BINARY_LT] = WG_MAP_LT,
    [WG_BINARY_LE] = WG_MAP_LE,
    [WG_BINARY_GT] = WG_MAP_GT,
    [WG_BINARY_GE] = WG_MAP_GE,
  };

  return compute (s, ops[op], (WgValue[]){ left, right });
}

WgValue
wg_array_binary (WgBinary op, WgValue left, WgValue right, GError **error)
{
  g_auto (WgScope) s = WG_NUMPY_SCOPE;

  if (is_operand (left) && is_operand (right))
    return wg_array_finish_reduced (&s, apply_operator (&s, op, left, right), error);

  /* Unless the other operand is a tensor, which compares itself, NumPy would compare each element
   * with the object. */
  if (op >= WG_BINARY_EQ && (left.type == &wg_array_type || right.type == &wg_array_type)
      && right.type != &wg_tensor_type)
    return wg_raise (error, WG_RAISE_MISSING,
                     _ ("the notation compares arrays only with numbers and arrays"));
  return WG_DECLINED;
}

static WgValue
store (WgScope *s, WgValue target, WgTensor *result, GError **error)
{
  WgTensor *x = target.pointer;

  if (result && !wg_can_cast (result->dtype, x->dtype))
    wg_scope_fail (s, WG_ERROR_TYPE, _ ("a result of type %s cannot be stored in an array of %s"),
                   wg_dtype_name (result->dtype), wg_dtype_name (x->dtype));

  g_auto (WgValue) stored = wg_array_finish (s, wg_copy (s, x, result), error);
  return stored.type ? wg_value_ref (target) : WG_NO_VALUE;
}

WgValue
wg_array_in_place (WgBinary op, WgValue self, WgValue right, GError **error)
{
  g_auto (WgScope) s = WG_NUMPY_SCOPE;

  if (!is_operand (right))
    return WG_DECLINED;
  return store (&s, self, apply_operator (&s, op, self, right), error);
}

WgValue
wg_array_unary (WgUnary op, WgValue self, GError **error)
{
  static const WgMapOp ops[] = { [WG_UNARY_MINUS] = WG_MAP_NEG,
                                 [WG_UNARY_PLUS] = WG_MAP_COPY,
                                 [WG_UNARY_INVERT] = WG_MAP_BITWISE_NOT,
                                 [WG_UNARY_ABS] = WG_MAP_ABS };
  g_auto (WgScope) s = WG_NUMPY_SCOPE;
  const WgTensor *x = self.pointer;

  if (op <= WG_UNARY_ABS)
    return wg_array_finish_reduced (&s, compute (&s, ops[op], &self), error);
  if (op == WG_UNARY_BOOL && x->numel != 1)
    return wg_raise (error, WG_RAISE_VALUE,
                     _ ("the truth of an array is ambiguous; use any() or all()"));
  if (op != WG_UNARY_BOOL && x->ndim > 0)
    return WG_DECLINED;
  if (op == WG_UNARY_INDEX && kind_of (x->dtype) != KIND_INTEGER)
    return WG_DECLINED;
  return wg_value_unary (op, wg_tensor_to_number (&s, self.pointer), error);
}

static gboolean
has_tensor_argument (const WgCall *call)
{
  for (int i = 0; i < call->n_args; i++)
    if (call->args[i].type == &wg_tensor_type)
      return TRUE;
  return FALSE;
}

/* As in NumPy, a tensor among the arguments makes the result a tensor, with uint8 for bool. */
static WgValue
finish_map (WgScope *s, WgTensor *result, const WgCall *call, GError **error)
{
  if (result == NULL || !has_tensor_argument (call))
    return wg_array_finish_reduced (s, result, error);
  if (result->dtype == WG_DTYPE_BOOL)
    result = wg_cast (s, result, WG_DTYPE_UINT8);
  return wg_scope_finish_value (s, wg_value_tensor (result), error);
}

static WgValue
numpy_map (const WgCall *call, GError **error)
{
  g_auto (WgScope) s = WG_NUMPY_SCOPE;
  int op = call->function->data;
  WgValue values[2];
  WgValue out = WG_NONE;
  gboolean ok;

  if (count_operands (op) == 1)
    ok = wg_call_parse (call, error, "v | v:out", &values[0], &out);
  else
    ok = wg_call_parse (call, error, "v v | v:out", &values[0], &values[1], &out);
  if (!ok)
    return WG_NO_VALUE;
  if (wg_value_is_none (out))
    return finish_map (&s, compute (&s, op, values), call, error);
  if (out.type != &wg_array_type)
    return wg_raise (error, WG_RAISE_TYPE, _ ("must be %s, not %s"), "ndarray",
                     wg_value_type_name (out));
  return store (&s, out, compute (&s, op, values), error);
}

static const WgFunction functions[] = {
  { "abs", numpy_map, WG_MAP_ABS },
  { "add", numpy_map, WG_MAP_ADD },
  { "ceil", numpy_map, WG_MAP_CEIL },
  { "cos", numpy_map, WG_MAP_COS },
  { "divide", numpy_map, WG_MAP_DIV },
  { "exp", numpy_map, WG_MAP_EXP },
  { "floor", numpy_map, WG_MAP_FLOOR },
  { "isfinite", numpy_map, WG_MAP_ISFINITE },
  { "isinf", numpy_map, WG_MAP_ISINF },
  { "isnan", numpy_map, WG_MAP_ISNAN },
  { "log", numpy_map, WG_MAP_LOG },
  { "log10", numpy_map, WG_MAP_LOG10 },
  { "log2", numpy_map, WG_MAP_LOG2 },
  { "logical_and", numpy_map, WG_MAP_LOGICAL_AND },
  { "logical_not", numpy_map, WG_MAP_LOGICAL_NOT },
  { "logical_or", numpy_map, WG_MAP_LOGICAL_OR },
  { "matmul", numpy_map, MATMUL },
  { "maximum", numpy_map, WG_MAP_MAXIMUM },
  { "minimum", numpy_map, WG_MAP_MINIMUM },
  { "multiply", numpy_map, WG_MAP_MUL },
  { "negative", numpy_map, WG_MAP_NEG },
  { "power", numpy_map, WG_MAP_POW },
  { "sin", numpy_map, WG_MAP_SIN },
  { "sqrt", numpy_map, WG_MAP_SQRT },
  { "square", numpy_map, WG_MAP_SQUARE },
  { "subtract", numpy_map, WG_MAP_SUB },
  { "tan", numpy_map, WG_MAP_TAN },
  { "tanh", numpy_map, WG_MAP_TANH },
  { NULL },
};

void
wg_numpy_fill_arithmetic (WgModule *numpy)
{
  wg_module_add_functions (numpy, functions);
}
