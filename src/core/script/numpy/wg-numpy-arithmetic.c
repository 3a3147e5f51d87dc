/* Operators and pointwise functions of arrays, with NumPy's promotion. */
#include <math.h>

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

/* wg_array_unify() for two operands. It sets both to NULL on failure. */
static gboolean
unify_pair (WgScope *s, WgValue first, WgValue second, WgTensor **a, WgTensor **b)
{
  WgTensor *operands[2];
  gboolean ok = wg_array_unify (s, (WgValue[]){ first, second }, 2, operands);

  *a = ok ? operands[0] : NULL;
  *b = ok ? operands[1] : NULL;
  return ok;
}

static WgTensor *
dot (WgScope *s, WgValue left, WgValue right)
{
  WgTensor *a;
  WgTensor *b;

  /* Here a Python number keeps its own type, so it is made an array first. */
  left = wg_value_take (&wg_array_type, wg_array_from (s, left));
  right = wg_value_take (&wg_array_type, wg_array_from (s, right));
  if (s->error || !unify_pair (s, left, right, &a, &b))
    return NULL;
  if (b->ndim > 2)
    return wg_scope_fail (s, WG_ERROR_UNSUPPORTED,
                          _ ("the notation's dot() takes at most a matrix on the right; use @"));
  if (a->ndim == 0 || b->ndim == 0)
    return wg_mul (s, a, b);
  return wg_matmul (s, a, b, NULL);
}

static WgValue
numpy_dot (const WgCall *call, GError **error)
{
  g_auto (WgScope) s = WG_NUMPY_SCOPE;
  WgValue left;
  WgValue right;

  if (!wg_call_parse (call, error, "v:a v:b", &left, &right))
    return WG_NO_VALUE;
  return wg_array_finish_reduced (&s, dot (&s, left, right), error);
}

static WgValue
numpy_where (const WgCall *call, GError **error)
{
  g_auto (WgScope) s = WG_NUMPY_SCOPE;
  WgValue condition;
  WgValue if_true;
  WgValue if_false;
  WgTensor *a;
  WgTensor *b;

  if (call->n_args == 1)
    return wg_raise (error, WG_RAISE_MISSING,
                     _ ("the notation's np.where() needs three arguments"));
  if (!wg_call_parse (call, error, "v v v", &condition, &if_true, &if_false))
    return WG_NO_VALUE;
  unify_pair (&s, if_true, if_false, &a, &b);

  WgTensor *mask = wg_cast (&s, wg_array_from (&s, condition), WG_DTYPE_BOOL);
  return wg_array_finish (&s, wg_where (&s, mask, a, b), error);
}

static WgValue
numpy_clip (const WgCall *call, GError **error)
{
  enum
  {
    ARRAY,
    LOW,
    HIGH,
    N_OPERANDS
  };
  g_auto (WgScope) s = WG_NUMPY_SCOPE;
  WgValue array;
  WgValue low = WG_NONE;
  WgValue high = WG_NONE;
  WgTensor *operands[N_OPERANDS] = { NULL };

  if (!wg_call_parse (call, error, "v:a | v:a_min/min v:a_max/max", &array, &low, &high))
    return WG_NO_VALUE;

  /* The array stands in for a missing bound, so that it changes neither the type nor the result. */
  gboolean has_high = !wg_value_is_none (high);
  WgValue values[] = {
    [ARRAY] = array, [LOW] = wg_value_is_none (low) ? array : low, [HIGH] = has_high ? high : array
  };
  wg_array_unify (&s, values, N_OPERANDS, operands);

  WgTensor *result = wg_map2 (&s, WG_MAP_MAXIMUM, operands[ARRAY], operands[LOW]);
  if (has_high)
    result = wg_map2 (&s, WG_MAP_MINIMUM, result, operands[HIGH]);
  return wg_array_finish_reduced (&s, result, error);
}

static WgValue
numpy_round (const WgCall *call, GError **error)
{
  g_auto (WgScope) s = WG_NUMPY_SCOPE;
  int64_t decimals = 0;
  WgValue value;

  if (!wg_call_parse (call, error, "v:a | i:decimals", &value, &decimals))
    return WG_NO_VALUE;

  WgTensor *x = wg_array_from (&s, value);
  if (x == NULL || (!wg_dtype_is_float (x->dtype) && decimals >= 0))
    return wg_array_finish_reduced (&s, wg_clone (&s, x), error);

  /* As NumPy does, scale by a whole power of ten, round, and scale back. */
  WgTensor *unit = wg_float (&s, exp10 (fabs ((double) decimals)));
  WgTensor *scaled = wg_map2 (&s, decimals < 0 ? WG_MAP_DIV : WG_MAP_MUL, x, unit);
  WgTensor *whole = wg_map1 (&s, WG_MAP_ROUND, scaled);
  WgTensor *result = wg_map2 (&s, decimals < 0 ? WG_MAP_MUL : WG_MAP_DIV, whole, unit);
  return wg_array_finish_reduced (&s, wg_cast (&s, result, x->dtype), error);
}

static WgTensor *
find_close (WgScope *s, const WgCall *call)
{
  double rtol = 1e-5;
  double atol = 1e-8;
  gboolean equal_nan = FALSE;
  WgValue left;
  WgValue right;
  WgTensor *operands[3] = { NULL };

  if (!wg_call_parse (call, &s->error, "v:a v:b | f:rtol f:atol b:equal_nan", &left, &right, &rtol,
                      &atol, &equal_nan))
    return NULL;

  /* A float as a third operand makes integers be compared as floats. */
  wg_array_unify (s, (WgValue[]){ left, right, wg_value_float (1) }, 3, operands);
  return wg_isclose (s, operands[0], operands[1], rtol, atol, equal_nan);
}

static WgValue
numpy_allclose (const WgCall *call, GError **error)
{
  g_auto (WgScope) s = WG_NUMPY_SCOPE;
  WgTensor *close = find_close (&s, call);

  if (close == NULL)
    return wg_array_finish (&s, NULL, error);
  return wg_scope_finish_value (&s, wg_value_bool (wg_all (&s, close)), error);
}

/* Which elements of two arrays are nearly equal. */
static WgValue
numpy_isclose (const WgCall *call, GError **error)
{
  g_auto (WgScope) s = WG_NUMPY_SCOPE;

  return wg_array_finish_reduced (&s, find_close (&s, call), error);
}

static WgValue
numpy_array_equal (const WgCall *call, GError **error)
{
  g_auto (WgScope) s = WG_NUMPY_SCOPE;
  WgValue left;
  WgValue right;
  WgTensor *a;
  WgTensor *b;

  if (!wg_call_parse (call, error, "v:a1 v:a2", &left, &right))
    return WG_NO_VALUE;

  gboolean equal = unify_pair (&s, left, right, &a, &b)
                   && wg_layout_same_shape (&a->layout, &b->layout)
                   && wg_all (&s, wg_map2 (&s, WG_MAP_EQ, a, b));
  return wg_scope_finish_value (&s, wg_value_bool (equal), error);
}

const WgFunction wg_array_arithmetic[] = {
  { "clip", numpy_clip }, { "dot", numpy_dot }, { "round", numpy_round }, { NULL }
};

static const WgFunction functions[] = {
  { "abs", numpy_map, WG_MAP_ABS },
  { "add", numpy_map, WG_MAP_ADD },
  { "allclose", numpy_allclose },
  { "array_equal", numpy_array_equal },
  { "ceil", numpy_map, WG_MAP_CEIL },
  { "cos", numpy_map, WG_MAP_COS },
  { "divide", numpy_map, WG_MAP_DIV },
  { "exp", numpy_map, WG_MAP_EXP },
  { "floor", numpy_map, WG_MAP_FLOOR },
  { "isclose", numpy_isclose },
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
  { "where", numpy_where },
  { NULL },
};

void
wg_numpy_fill_arithmetic (WgModule *numpy)
{
  wg_module_add_functions (numpy, wg_array_arithmetic);
  wg_module_add_functions (numpy, functions);
}
