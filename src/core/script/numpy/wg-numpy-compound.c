/* Functions of arrays that take several operations, such as dot, clip and isclose. */
#include <math.h>

#include "ops/wg-matmul.h"
#include "ops/wg-statistics.h"
#include "script/numpy/wg-numpy.h"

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

const WgFunction wg_array_compounds[] = {
  { "clip", numpy_clip }, { "dot", numpy_dot }, { "round", numpy_round }, { NULL }
};

void
wg_numpy_fill_compounds (WgModule *numpy)
{
  static const WgFunction functions[] = {
    { "allclose", numpy_allclose },
    { "array_equal", numpy_array_equal },
    { "isclose", numpy_isclose },
    { "where", numpy_where },
    { NULL },
  };

  wg_module_add_functions (numpy, wg_array_compounds);
  wg_module_add_functions (numpy, functions);
}
