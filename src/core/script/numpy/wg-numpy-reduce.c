/* Reductions of arrays. */
#include "ops/wg-statistics.h"
#include "script/numpy/wg-numpy.h"

/* Reductions that are not a WgReduceOp. */
enum
{
  MEAN = -1,
  DEVIATION = -2,
};

static WgTensor *
reduce (WgScope *s, int op, WgTensor *x, WgDims dims, gboolean keep, double ddof)
{
  WgTensor *real = op < 0 || op == WG_REDUCE_VARIANCE ? wg_to_float (s, x) : NULL;

  switch (op)
    {
    case MEAN:
      return wg_mean (s, real, dims, keep);
    case DEVIATION:
      return wg_deviation (s, real, dims, keep, ddof);
    case WG_REDUCE_VARIANCE:
      return real ? wg_cast (s, wg_variance (s, real, dims, keep, ddof), real->dtype) : NULL;
    case WG_REDUCE_ANY:
    case WG_REDUCE_ALL:
      return wg_reduce (s, op, wg_cast (s, x, WG_DTYPE_BOOL), dims, keep, NULL);
    case WG_REDUCE_ARGMIN:
    case WG_REDUCE_ARGMAX:
      /* Unlike PyTorch, NumPy has these for bools. */
      if (x->dtype == WG_DTYPE_BOOL)
        x = wg_cast (s, x, WG_DTYPE_UINT8);
      return wg_reduce (s, op, x, dims, keep, NULL);
    default:
      return wg_reduce (s, op, x, dims, keep, NULL);
    }
}

/* NumPy would call the tensor's own method, with arguments that it does not take. */
static WgTensor *
operand_from (WgScope *s, WgValue value)
{
  if (value.type == &wg_tensor_type)
    return wg_scope_fail (
        s, WG_ERROR_UNSUPPORTED,
        _ ("the notation's NumPy reductions take no tensor; call .numpy() first"));
  return wg_array_from (s, value);
}

static WgValue
numpy_reduce (const WgCall *call, GError **error)
{
  g_auto (WgScope) s = WG_NUMPY_SCOPE;
  int op = call->function->data;
  gboolean keep = FALSE;
  gboolean spread = op == DEVIATION || op == WG_REDUCE_VARIANCE;
  WgIntegers axes = { .count = -1 };
  double ddof = 0;
  WgValue value;

  if (!wg_call_parse (call, error,
                      spread ? "v:a | I:axis * b:keepdims f:ddof" : "v:a | I:axis * b:keepdims",
                      &value, &axes, &keep, &ddof))
    return WG_NO_VALUE;

  WgTensor *x = operand_from (&s, value);
  if (x == NULL)
    return wg_array_finish (&s, NULL, error);

  /* In NumPy, axis=() reduces nothing. */
  WgDims dims = 0;
  if (axes.count < 0)
    dims = WG_ALL_DIMS;
  else if (axes.count > 0)
    dims = wg_dims_from_list (&s, axes.values, axes.count, x->ndim);
  return wg_array_finish_reduced (&s, reduce (&s, op, x, dims, keep, ddof), error);
}

static WgValue
numpy_cumsum (const WgCall *call, GError **error)
{
  g_auto (WgScope) s = WG_NUMPY_SCOPE;
  int64_t axis = 0;
  WgValue value;

  if (!wg_call_parse (call, error, "v:a | i:axis", &value, &axis))
    return WG_NO_VALUE;

  WgTensor *x = operand_from (&s, value);
  if (wg_value_is_none (wg_call_peek (call, 1, "axis")))
    x = wg_flatten (&s, x, 0, -1);
  return wg_array_finish (&s, wg_scan (&s, WG_SCAN_SUM, x, axis, NULL), error);
}

const WgFunction wg_array_reductions[] = {
  { "all", numpy_reduce, WG_REDUCE_ALL },
  { "any", numpy_reduce, WG_REDUCE_ANY },
  { "argmax", numpy_reduce, WG_REDUCE_ARGMAX },
  { "argmin", numpy_reduce, WG_REDUCE_ARGMIN },
  { "cumsum", numpy_cumsum },
  { "max", numpy_reduce, WG_REDUCE_MAX },
  { "mean", numpy_reduce, MEAN },
  { "min", numpy_reduce, WG_REDUCE_MIN },
  { "prod", numpy_reduce, WG_REDUCE_PRODUCT },
  { "std", numpy_reduce, DEVIATION },
  { "sum", numpy_reduce, WG_REDUCE_SUM },
  { "var", numpy_reduce, WG_REDUCE_VARIANCE },
  { NULL },
};
