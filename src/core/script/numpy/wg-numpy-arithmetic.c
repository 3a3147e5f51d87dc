/* Operators and pointwise functions of arrays, with NumPy's promotion. */
#include <math.h>

#include "ops/wg-matmul.h"
#include "ops/wg-statistics.h"
#include "script/numpy/wg-numpy.h"

/* Not a WgMapOp. */
#define MATMUL (-1)

/* Bool, integer or floating: 0, 1 or 2. */
static int
kind_of (WgDtype dtype)
{
  return (dtype != WG_DTYPE_BOOL) + wg_dtype_is_float (dtype);
}

gboolean
wg_array_unify (WgScope *s, const WgValue *values, int count, WgTensor **operands)
{
  WgDtype strong = WG_DTYPE_BOOL;
  WgDtype weak = WG_DTYPE_BOOL;

  for (int i = 0; i < count; i++)
    {
      WgDtype *dtype = wg_value_is_number (values[i]) ? &weak : &strong;

      if (!(operands[i] = wg_array_from (s, values[i])))
        return FALSE;
      *dtype = wg_array_promote (*dtype, operands[i]->dtype);
    }

  WgDtype common = kind_of (weak) > kind_of (strong) ? weak : strong;
  for (int i = 0; i < count && !s->error; i++)
    if (values[i].type == &wg_int_type && kind_of (common) == 1
        && (values[i].integer < wg_dtype_get_min (common)
            || values[i].integer > wg_dtype_get_max (common)))
      g_set_error (&s->error, WG_SCRIPT_ERROR, WG_RAISE_OVERFLOW,
                   _ ("the integer %lld is out of bounds for %s"), (long long) values[i].integer,
                   wg_dtype_name (common));
    else
      operands[i] = wg_cast (s, operands[i], common);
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
  WgTensor *result =
      wg_map (s, op == WG_MAP_ABS && x[0] && x[0]->dtype == WG_DTYPE_BOOL ? WG_MAP_COPY : op, x,
              NULL, NULL);

  if (result && op == WG_MAP_REMAINDER && wg_dtype_is_float (result->dtype))
    return wg_map2 (s, WG_MAP_COPYSIGN, result, x[1]);
  return result;
}

static WgTensor *
compute (WgScope *s, int op, const WgValue *values)
{
  int count = op == MATMUL ? 2 : wg_map_get_info (op)->n_inputs;
  gboolean exact =
      op == WG_MAP_DIV || (op != MATMUL && wg_map_get_info (op)->rule == WG_MAP_RULE_BOOL);
  WgTensor *x[2];

  if (!wg_array_unify (s, values, count, x))
    {
      /* Comparisons and division take any of Python's integers, whatever the array's type. */
      if (!exact || !g_error_matches (s->error, WG_SCRIPT_ERROR, WG_RAISE_OVERFLOW))
        return NULL;
      g_clear_error (&s->error);
      for (int i = 0; i < count; i++)
        x[i] = wg_cast (s, x[i], WG_DTYPE_INT64);
    }
  if (op == MATMUL || s->error)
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
  return value.type == &wg_array_type || wg_value_is_a (value, &wg_array_scalar_type)
         || wg_value_is_number (value) || wg_value_get_sequence (value)
         || value.type == &wg_range_type;
}

static WgTensor *
apply_operator (WgScope *s, WgBinary op, WgValue left, WgValue right)
{
  static const int ops[] = {
    WG_MAP_ADD,          WG_MAP_SUB,        WG_MAP_MUL,         WG_MAP_DIV,
    WG_MAP_FLOOR_DIVIDE, WG_MAP_REMAINDER,  WG_MAP_POW,         MATMUL,
    WG_MAP_BITWISE_AND,  WG_MAP_BITWISE_OR, WG_MAP_BITWISE_XOR, WG_MAP_LEFT_SHIFT,
    WG_MAP_RIGHT_SHIFT,  WG_MAP_EQ,         WG_MAP_NE,          WG_MAP_LT,
    WG_MAP_LE,           WG_MAP_GT,         WG_MAP_GE,
  };

  return compute (s, ops[op], (WgValue[]){ left, right });
}

WgValue
wg_array_binary (WgBinary op, WgValue left, WgValue right, GError **error)
{
  g_auto (WgScope) s = WG_NUMPY_SCOPE;

  if (is_operand (left) && is_operand (right))
    return wg_array_finish_reduced (&s, apply_operator (&s, op, left, right), error);

  /* NumPy would compare each element with the object. */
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

  return is_operand (right) ? store (&s, self, apply_operator (&s, op, self, right), error)
                            : WG_DECLINED;
}

WgValue
wg_array_unary (WgUnary op, WgValue self, GError **error)
{
  static const WgMapOp ops[] = { WG_MAP_NEG, WG_MAP_COPY, WG_MAP_BITWISE_NOT, WG_MAP_ABS };
  g_auto (WgScope) s = WG_NUMPY_SCOPE;
  const WgTensor *x = self.pointer;

  if (op <= WG_UNARY_ABS)
    return wg_array_finish_reduced (&s, compute (&s, ops[op], &self), error);
  if (op == WG_UNARY_BOOL && x->numel != 1)
    return wg_raise (error, WG_RAISE_VALUE,
                     _ ("the truth of an array is ambiguous; use any() or all()"));
  if (op != WG_UNARY_BOOL && x->ndim > 0)
    return WG_DECLINED;
  return op == WG_UNARY_INDEX && kind_of (x->dtype) != 1
             ? WG_DECLINED
             : wg_value_unary (op, wg_tensor_to_number (&s, self.pointer), error);
}

/* As in NumPy, a tensor among the arguments makes the result one. */
static WgValue
finish_map (WgScope *s, WgTensor *result, const WgCall *call, GError **error)
{
  for (int i = 0; result && i < call->n_args; i++)
    if (call->args[i].type == &wg_tensor_type)
      return wg_scope_finish_value (s,
                                    wg_value_tensor (result->dtype == WG_DTYPE_BOOL
                                                         ? wg_cast (s, result, WG_DTYPE_UINT8)
                                                         : result),
                                    error);
  return wg_array_finish_reduced (s, result, error);
}

static WgValue
numpy_map (const WgCall *call, GError **error)
{
  g_auto (WgScope) s = WG_NUMPY_SCOPE;
  int op = call->function->data;
  WgValue values[2];
  WgValue out = WG_NONE;

  if (!(op != MATMUL && wg_map_get_info (op)->n_inputs == 1
            ? wg_call_parse (call, error, "v | v:out", &values[0], &out)
            : wg_call_parse (call, error, "v v | v:out", &values[0], &values[1], &out)))
    return WG_NO_VALUE;
  if (wg_value_is_none (out))
    return finish_map (&s, compute (&s, op, values), call, error);
  if (out.type != &wg_array_type)
    return wg_raise (error, WG_RAISE_TYPE, _ ("must be %s, not %s"), "ndarray",
                     wg_value_type_name (out));
  return store (&s, out, compute (&s, op, values), error);
}

static WgValue
numpy_dot (const WgCall *call, GError **error)
{
  g_auto (WgScope) s = WG_NUMPY_SCOPE;
  WgValue values[2];
  WgTensor *x[2] = { NULL };
  WgTensor *result = NULL;

  if (!wg_call_parse (call, error, "v:a v:b", &values[0], &values[1]))
    return WG_NO_VALUE;

  /* Here Python's numbers do not yield. */
  for (int i = 0; i < 2; i++)
    values[i] = wg_value_take (&wg_array_type, wg_array_from (&s, values[i]));
  if (!s.error && wg_array_unify (&s, values, 2, x) && x[1]->ndim > 2)
    wg_scope_fail (&s, WG_ERROR_UNSUPPORTED,
                   _ ("the notation's dot() takes at most a matrix on the right; use @"));
  if (s.error == NULL)
    result = x[0]->ndim && x[1]->ndim ? wg_matmul (&s, x[0], x[1], NULL) : wg_mul (&s, x[0], x[1]);
  return wg_array_finish_reduced (&s, result, error);
}

static WgValue
numpy_where (const WgCall *call, GError **error)
{
  g_auto (WgScope) s = WG_NUMPY_SCOPE;
  WgValue condition;
  WgValue values[2];
  WgTensor *x[2] = { NULL };

  if (call->n_args == 1)
    return wg_raise (error, WG_RAISE_MISSING,
                     _ ("the notation's np.where() needs three arguments"));
  if (!wg_call_parse (call, error, "v v v", &condition, &values[0], &values[1]))
    return WG_NO_VALUE;
  wg_array_unify (&s, values, 2, x);
  return wg_array_finish (
      &s, wg_where (&s, wg_cast (&s, wg_array_from (&s, condition), WG_DTYPE_BOOL), x[0], x[1]),
      error);
}

static WgValue
numpy_clip (const WgCall *call, GError **error)
{
  g_auto (WgScope) s = WG_NUMPY_SCOPE;
  WgValue values[] = { WG_NONE, WG_NONE, WG_NONE };
  WgTensor *x[3] = { NULL };

  if (!wg_call_parse (call, error, "v:a | v:a_min/min v:a_max/max", &values[0], &values[1],
                      &values[2]))
    return WG_NO_VALUE;

  /* A missing bound must not take part in promotion, or in the result. */
  gboolean has_low = !wg_value_is_none (values[1]);
  gboolean has_high = !wg_value_is_none (values[2]);
  wg_array_unify (&s, (WgValue[]){ values[0], values[has_low], values[2 * has_high] }, 3, x);

  WgTensor *raised = wg_map2 (&s, WG_MAP_MAXIMUM, x[0], x[1]);
  return wg_array_finish_reduced (
      &s, has_high ? wg_map2 (&s, WG_MAP_MINIMUM, raised, x[2]) : raised, error);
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
  WgTensor *unit = wg_float (&s, exp10 (fabs ((double) decimals)));
  if (x == NULL || (!wg_dtype_is_float (x->dtype) && decimals >= 0))
    return wg_array_finish_reduced (&s, wg_clone (&s, x), error);

  WgTensor *whole =
      wg_map1 (&s, WG_MAP_ROUND, wg_map2 (&s, decimals < 0 ? WG_MAP_DIV : WG_MAP_MUL, x, unit));
  return wg_array_finish_reduced (
      &s, wg_cast (&s, wg_map2 (&s, decimals < 0 ? WG_MAP_MUL : WG_MAP_DIV, whole, unit), x->dtype),
      error);
}

/* The data is TRUE for allclose(). */
static WgValue
numpy_isclose (const WgCall *call, GError **error)
{
  g_auto (WgScope) s = WG_NUMPY_SCOPE;
  double rtol = 1e-5;
  double atol = 1e-8;
  gboolean equal_nan = FALSE;
  WgValue values[3] = { [2] = wg_value_float (1) };
  WgTensor *x[3] = { NULL };

  if (!wg_call_parse (call, error, "v:a v:b | f:rtol f:atol b:equal_nan", &values[0], &values[1],
                      &rtol, &atol, &equal_nan))
    return WG_NO_VALUE;
  wg_array_unify (&s, values, 3, x);

  WgTensor *close = wg_isclose (&s, x[0], x[1], rtol, atol, equal_nan);
  if (close && call->function->data)
    return wg_scope_finish_value (&s, wg_value_bool (wg_all (&s, close)), error);
  return wg_array_finish_reduced (&s, close, error);
}

static WgValue
numpy_array_equal (const WgCall *call, GError **error)
{
  g_auto (WgScope) s = WG_NUMPY_SCOPE;
  WgValue values[2];
  WgTensor *x[2];

  if (!wg_call_parse (call, error, "v:a1 v:a2", &values[0], &values[1]))
    return WG_NO_VALUE;

  gboolean equal = wg_array_unify (&s, values, 2, x)
                   && wg_layout_same_shape (&x[0]->layout, &x[1]->layout)
                   && wg_all (&s, wg_map2 (&s, WG_MAP_EQ, x[0], x[1]));
  return wg_scope_finish_value (&s, wg_value_bool (equal), error);
}

const WgFunction wg_array_arithmetic[] = {
  { "clip", numpy_clip }, { "dot", numpy_dot }, { "round", numpy_round }, { NULL }
};

static const WgFunction functions[] = {
  { "abs", numpy_map, WG_MAP_ABS },
  { "add", numpy_map, WG_MAP_ADD },
  { "allclose", numpy_isclose, TRUE },
  { "array_equal", numpy_array_equal },
  { "ceil", numpy_map, WG_MAP_CEIL },
  { "cos", numpy_map, WG_MAP_COS },
  { "divide", numpy_map, WG_MAP_DIV },
  { "exp", numpy_map, WG_MAP_EXP },
  { "floor", numpy_map, WG_MAP_FLOOR },
  { "isclose", numpy_isclose, FALSE },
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
