/* Arithmetic, comparisons and the other elementwise functions. */
#include <math.h>

#include "ops/wg-statistics.h"
#include "script/torch/wg-binding.h"

WG_BINDING (map)
{
  WgTensor *inputs[WG_MAX_INPUTS] = { NULL };

  for (int i = 0; i < wg_map_get_info (call->data)->n_inputs; i++)
    inputs[i] = a[i].tensor;
  return wg_map (s, call->data, inputs, NULL, call->out);
}

/* PyTorch's autograd overlooks the logical ops, even in place. */
WG_BINDING (logical)
{
  s->no_grad = TRUE;
  return map (s, a, call);
}

/* For ops that may be given a sparse tensor. */
WG_BINDING (any_map)
{
  gboolean is_sparse =
      wg_tensor_is_sparse (a[0].tensor) || (call->n_args > 1 && wg_tensor_is_sparse (a[1].tensor));

  return is_sparse ? wg_sparse_arithmetic (s, call->data, a[0].tensor,
                                           call->n_args > 1 ? a[1].tensor : NULL)
                   : map (s, a, call);
}

/* @x times @factor, which may not make the op on @a and @x a floating one. */
static WgTensor *
scale (WgScope *s, WgTensor *a, WgTensor *x, const WgArg *factor)
{
  WgDtype dtype;

  if (s->error || !wg_given (*factor))
    return x;
  dtype = wg_result_dtype (s, (WgTensor *[]){ a, x }, 2);
  if (wg_dtype_is_float (factor->tensor->dtype) && !wg_dtype_is_float (dtype))
    return wg_scope_fail (s, WG_ERROR_TYPE, _ ("The factor for %s tensors must be an integer."),
                          wg_dtype_name (dtype));
  if (factor->tensor->dtype == WG_DTYPE_BOOL && dtype != WG_DTYPE_BOOL)
    return wg_scope_fail (s, WG_ERROR_TYPE, _ ("The factor for %s tensors cannot be a bool."),
                          wg_dtype_name (dtype));
  if (!wg_check_number_fits (s, factor->tensor, dtype))
    return NULL;
  if (x->is_number && wg_dtype_is_float (dtype))
    return wg_float (s, wg_item_double (s, x) * wg_item_double (s, factor->tensor));
  return wg_cast (s, wg_mul (s, wg_cast (s, x, dtype), factor->tensor), dtype);
}

WG_BINDING (add_scaled)
{
  WgTensor *operands[] = { a[0].tensor, a[1].tensor };
  WgDtype dtype = wg_given (a[2]) ? wg_result_dtype (s, operands, 2) : WG_DTYPE_FLOAT32;

  if (dtype != WG_DTYPE_FLOAT16 && dtype != WG_DTYPE_BFLOAT16)
    {
      operands[1] = scale (s, operands[0], operands[1], &a[2]);
      return wg_map (s, call->data, operands, NULL, call->out);
    }

  /* The scaled term alone may overflow a half, or vanish. */
  wg_check_number_fits (s, a[2].tensor, dtype);
  for (int i = 0; i < 2; i++)
    operands[i] = wg_widen (s, wg_cast (s, operands[i], dtype));
  return wg_cast (
      s, wg_map2 (s, call->data, operands[0], scale (s, operands[0], operands[1], &a[2])), dtype);
}

WG_BINDING (rsub)
{
  return wg_named (wg_sub (s, a[1].tensor, scale (s, a[1].tensor, a[0].tensor, &a[2])),
                   a[1].tensor->is_number ? "RsubBackward1" : "RsubBackward0");
}

WG_BINDING (add_product)
{
  WgTensor *x = a[0].tensor;
  WgTensor *operands[] = { x, a[1].tensor, a[2].tensor };
  WgDtype dtype = wg_result_dtype (s, operands, 3);
  WgLayout shape = { 0 };

  if (call->data == WG_MAP_DIV && !wg_dtype_is_float (a[1].tensor->dtype)
      && !wg_check_float (s, call->name, a[2].tensor))
    return NULL;
  if (dtype == WG_DTYPE_BOOL)
    return wg_refuse_dtype (s, call->name, dtype);
  for (int i = 0; i < 3; i++)
    wg_broadcast_shape (s, &shape, operands[i]->shape, operands[i]->ndim);

  /* Expanded, so that each element's gradient is worked out before any are summed. */
  for (int i = 0; i < 3; i++)
    operands[i] =
        wg_expand (s, wg_widen (s, wg_cast (s, operands[i], dtype)), shape.shape, shape.ndim);
  return wg_cast (s,
                  wg_add (s, operands[0],
                          wg_map2 (s, call->data, scale (s, x, operands[1], &a[3]), operands[2])),
                  dtype);
}

WG_BINDING (divide)
{
  static const WgMapOp ops[] = { WG_MAP_DIV, WG_MAP_TRUNC_DIVIDE, WG_MAP_FLOOR_DIVIDE };
  int mode = wg_given (a[2]) ? wg_choose_from (s, &a[2], "trunc", "floor") + 1 : 0;
  WgTensor *operands[] = { a[0].tensor, a[1].tensor };

  call->data = ops[mode];
  if (mode == 0 || !wg_is_recording (s, operands, 2))
    return map (s, a, call);

  /* Unlike floor_divide, a division that rounds has a gradient: zero. */
  WgFormula flat = { .result = wg_map (s, call->data, operands, NULL, NULL),
                     .inputs = { operands[0], operands[1] } };
  return wg_named (wg_record_formula (s, &flat), "DivBackward2");
}

WG_BINDING (round_to)
{
  WgTensor *x = a[0].tensor;
  WgTensor *factor = wg_float (s, pow (10, fabs ((double) a[1].integer)));
  gboolean coarse = a[1].integer < 0;

  if (!wg_check_float (s, call->name, x))
    return NULL;
  x = wg_map1 (s, WG_MAP_ROUND,
               wg_map2 (s, coarse ? WG_MAP_DIV : WG_MAP_MUL, wg_widen (s, x), factor));
  return wg_cast (s, wg_map2 (s, coarse ? WG_MAP_MUL : WG_MAP_DIV, x, factor), a[0].tensor->dtype);
}

WG_BINDING (nan_to_num)
{
  WgDtype dtype = a[0].tensor->dtype;
  double replacements[] = { a[1].real, wg_given (a[2]) ? a[2].real : wg_dtype_get_max (dtype),
                            wg_given (a[3]) ? a[3].real : wg_dtype_get_min (dtype) };

  return wg_map (s, WG_MAP_NAN_TO_NUM, &a[0].tensor, replacements, call->out);
}

static gboolean
check_mask (WgScope *s, const WgTensor *mask)
{
  if (mask->dtype != WG_DTYPE_BOOL)
    wg_scope_fail (s, WG_ERROR_TYPE, _ ("A mask or a condition must be a bool tensor, not %s."),
                   wg_dtype_name (mask->dtype));
  return !s->error;
}

/* The data is the position of the condition. */
WG_BINDING (where)
{
  WgTensor *inputs[] = { a[call->data].tensor, a[1 - call->data].tensor, a[2].tensor };
  WgDtype dtype = wg_result_dtype (s, inputs + 1, 2);

  if (inputs[0]->dtype != WG_DTYPE_UINT8)
    check_mask (s, inputs[0]);
  for (int i = 1; i <= 2 && dtype != WG_DTYPE_FLOAT16 && dtype != WG_DTYPE_BFLOAT16; i++)
    wg_check_number_fits (s, inputs[i], dtype);
  return wg_map (s, WG_MAP_WHERE, inputs, NULL, call->out);
}

WG_BINDING (masked_fill)
{
  WgTensor *x = a[0].tensor;
  WgTensor *value = a[2].tensor;

  if (!check_mask (s, a[1].tensor) || !wg_check_ndim (s, call->name, value, 0, 0)
      || !wg_check_number_fits (s, value, x->dtype))
    return NULL;
  return wg_named (wg_contiguous (s, wg_where (s, a[1].tensor, wg_cast (s, value, x->dtype), x)),
                   value->is_number ? "MaskedFillBackward0" : "MaskedFillBackward1");
}

WG_BINDING (lerp)
{
  if (wg_check_float (s, call->name, a[0].tensor) && a[2].tensor->ndim > 0)
    wg_check_same_dtype (s, call->name, a[0].tensor, a[2].tensor);
  return wg_check_same_dtype (s, call->name, a[0].tensor, a[1].tensor) ? map (s, a, call) : NULL;
}

WG_BINDING (is_infinity)
{
  WgTensor *x = a[0].tensor;

  return wg_mul (s, wg_map1 (s, WG_MAP_ISINF, x), wg_map2 (s, call->data, x, wg_int (s, 0)));
}

WG_BINDING (convert_angle)
{
  return wg_mul (s, wg_to_float (s, a[0].tensor),
                 wg_float (s, call->data ? 180 / G_PI : G_PI / 180));
}

WG_BINDING (float_power)
{
  WgTensor *exponent = a[1].tensor;

  if (!exponent->is_number)
    exponent = wg_cast (s, exponent, WG_DTYPE_FLOAT64);
  return wg_map2 (s, WG_MAP_POW, wg_cast (s, a[0].tensor, WG_DTYPE_FLOAT64), exponent);
}

WG_BINDING (heaviside)
{
  WgTensor *x = a[0].tensor;

  wg_check_same_dtype (s, call->name, x, a[1].tensor);
  return wg_where (s, x, wg_cast (s, wg_map2 (s, WG_MAP_GT, x, wg_int (s, 0)), x->dtype),
                   a[1].tensor);
}

WG_BINDING (logit)
{
  WgTensor *x = wg_to_float (s, a[0].tensor);
  WgTensor *p = wg_detach (s, x);
  WgTensor *result;
  WgTensor *slope;
  WgTensor *is_outside;
  WgTensor *one = wg_int (s, 1);
  WgTensor *least = wg_float (s, a[1].real);
  WgTensor *most = wg_float (s, 1 - a[1].real);

  if (wg_given (a[1]))
    p = wg_where (s, wg_map2 (s, WG_MAP_LT, p, least), least, wg_clamp (s, p, NULL, most));
  result = wg_map1 (s, WG_MAP_LOG, wg_div (s, p, wg_sub (s, one, p)));
  if (s->error || !wg_is_recording (s, &x, 1))
    return result;
  slope = wg_map1 (s, WG_MAP_RECIPROCAL, wg_mul (s, x, wg_sub (s, one, x)));
  is_outside = wg_add (s, wg_map2 (s, WG_MAP_LT, x, least), wg_map2 (s, WG_MAP_GT, x, most));
  return wg_with_slope (s, result, x,
                        wg_where (s, is_outside, wg_float (s, wg_given (a[1]) ? 0 : NAN), slope));
}

static WgTensor *
logaddexp_gradient (WgScope *s, const WgFormula *op, WgTensor *grad, int input)
{
  WgTensor *lead = wg_sub (s, op->inputs[input], op->inputs[1 - input]);

  return wg_mul (s, grad, wg_map1 (s, WG_MAP_SIGMOID, lead));
}

WG_BINDING (logaddexp)
{
  WgDtype dtype = wg_result_dtype (s, (WgTensor *[]){ a[0].tensor, a[1].tensor }, 2);
  WgTensor *x = wg_widen (s, wg_cast (s, a[0].tensor, dtype));
  WgTensor *y = wg_widen (s, wg_cast (s, a[1].tensor, dtype));
  WgTensor *larger = wg_map2 (s, WG_MAP_MAXIMUM, x, y);
  WgTensor *rest;

  if (!wg_check_float (s, call->name, larger))
    return NULL;
  rest = wg_map1 (s, WG_MAP_LOG1P,
                  wg_map1 (s, WG_MAP_EXP, wg_neg (s, wg_map1 (s, WG_MAP_ABS, wg_sub (s, x, y)))));

  WgTensor *result =
      wg_where (s, wg_map1 (s, WG_MAP_ISINF, larger), larger, wg_add (s, larger, rest));
  return wg_cast (
      s,
      wg_record_formula (
          s, &(WgFormula){ .result = result, .inputs = { x, y }, .gradient = logaddexp_gradient }),
      dtype);
}

/* fmax and fmin, in which a NaN loses. */
WG_BINDING (extreme_number)
{
  WgTensor *x = a[0].tensor;
  WgTensor *y = a[1].tensor;

  return wg_where (s, wg_map1 (s, WG_MAP_ISNAN, y), x,
                   wg_where (s, wg_map1 (s, WG_MAP_ISNAN, x), y, wg_map2 (s, call->data, x, y)));
}

/* The data is 1 for allclose. */
WG_BINDING (isclose)
{
  WgTensor *close = wg_isclose (s, a[0].tensor, a[1].tensor, a[2].real, a[3].real, a[4].integer);

  return call->data ? wg_give (call, wg_value_bool (wg_all (s, close))) : close;
}

WG_BINDING (equal)
{
  WgTensor *x = a[0].tensor;
  WgTensor *y = a[1].tensor;

  return wg_give (call, wg_value_bool (wg_check_same_device (s, x, y)
                                       && wg_layout_same_shape (&x->layout, &y->layout)
                                       && wg_all (s, wg_map2 (s, WG_MAP_EQ, x, y))));
}

WG_BINDING (assert_close)
{
  static const double rtols[WG_N_DTYPES] = { [WG_DTYPE_FLOAT16] = 1e-3, 1.6e-2, 1.3e-6, 1e-7 };
  static const double atols[WG_N_DTYPES] = { [WG_DTYPE_FLOAT16] = 1e-5, 1e-5, 1e-5, 1e-7 };
  WgTensor *x = a[0].tensor;
  WgTensor *y = a[1].tensor;
  WgTensor *close;
  WgDtype dtype = wg_promote_dtypes (x->dtype, y->dtype);
  int64_t mismatches;

  if (wg_given (a[2]) != wg_given (a[3]))
    return wg_scope_fail (s, WG_ERROR_VALUE, _ ("Give both rtol and atol, or neither."));
  if (x->is_number != y->is_number || !wg_layout_same_shape (&x->layout, &y->layout)
      || (a[5].integer && x->device != y->device) || (a[6].integer && x->dtype != y->dtype))
    return wg_scope_raise (s, WG_RAISE_ASSERTION,
                           _ ("The tensors are not alike: %s %s on %s, and %s %s on %s."),
                           wg_dtype_name (x->dtype), wg_shape_text (x), x->device->id,
                           wg_dtype_name (y->dtype), wg_shape_text (y), y->device->id);
  close = wg_isclose (s, wg_cast (s, x, dtype), wg_to (s, y, x->device, dtype),
                      wg_given (a[2]) ? a[2].real : rtols[dtype],
                      wg_given (a[3]) ? a[3].real : atols[dtype], a[4].integer);
  mismatches = x->numel - wg_item_int (s, wg_sum (s, close, WG_ALL_DIMS, FALSE));
  if (mismatches > 0)
    wg_scope_raise (s, WG_RAISE_ASSERTION,
                    _ ("The tensors are not close. Mismatched elements: %lld / %lld."),
                    (long long) mismatches, (long long) x->numel);
  return NULL;
}

#define DIRECT (WG_EVERY_FORM | WG_WRITES_DIRECTLY)
#define UNARY(names, op)                                                                           \
  {                                                                                                \
    names, "Tensor input", map, WG_MAP_##op, DIRECT                                                \
  }
#define TEST(names, op)                                                                            \
  {                                                                                                \
    names, "Tensor input", map, WG_MAP_##op, WG_BOTH                                               \
  }
#define BINARY(names, op)                                                                          \
  {                                                                                                \
    names, "Operand input, Operand other", map, WG_MAP_##op, DIRECT                                \
  }
#define EITHER_WAY(names, op)                                                                      \
  COMPARISON (names, op),                                                                          \
  {                                                                                                \
    names, "Number self, Tensor other", map, WG_MAP_##op, WG_IN_TORCH | WG_TAKES_OUT               \
  }
#define COMPARISON(names, op)                                                                      \
  {                                                                                                \
    names, "Tensor input, Operand other", map, WG_MAP_##op, DIRECT                                 \
  }
#define OF_TENSORS(names, op)                                                                      \
  {                                                                                                \
    names, "Tensor input, Tensor other", map, WG_MAP_##op, DIRECT                                  \
  }
#define ON_SPARSE(names, signature, op)                                                            \
  {                                                                                                \
    names, signature, any_map, WG_MAP_##op, WG_BOTH | WG_TAKES_SPARSE                              \
  }
#define TOLERANCES                                                                                 \
  "Tensor input, Tensor other, float rtol=1e-5, float atol=1e-8, bool equal_nan=False"

/* clang-format off */
const WgBinding wg_pointwise_bindings[] = {
  ON_SPARSE ("add", "Tensor input, Tensor other", ADD),
  { "add", "Operand input, Operand other, *, Number alpha=None", add_scaled, WG_MAP_ADD, DIRECT },
  ON_SPARSE ("sub subtract", "Tensor input, Tensor other", SUB),
  { "sub subtract", "Operand input, Operand other, *, Number alpha=None", add_scaled, WG_MAP_SUB,
    DIRECT },
  ON_SPARSE ("mul multiply", "Tensor input, Operand other", MUL),
  BINARY ("mul multiply", MUL),
  { "div divide", "Operand input, Operand other, *, str rounding_mode=None", divide, 0, DIRECT },
  { "rsub", "Tensor input, Operand other, *, Number alpha=None", rsub, 0, WG_IN_TORCH },
  { "pow", "Tensor input, Operand exponent", map, WG_MAP_POW, DIRECT },
  { "pow", "Number self, Tensor exponent", map, WG_MAP_POW, WG_IN_TORCH | WG_TAKES_OUT },
  BINARY ("true_divide", DIV), BINARY ("floor_divide", FLOOR_DIVIDE),
  EITHER_WAY ("remainder", REMAINDER),
  COMPARISON ("fmod", FMOD), COMPARISON ("copysign", COPYSIGN), EITHER_WAY ("xlogy", XLOGY),
  OF_TENSORS ("atan2 arctan2", ATAN2), OF_TENSORS ("hypot", HYPOT),
  { "maximum", "Tensor input, Tensor other", map, WG_MAP_MAXIMUM, WG_BOTH_OUT },
  { "minimum", "Tensor input, Tensor other", map, WG_MAP_MINIMUM, WG_BOTH_OUT },
  { "float_power", "Tensor input, Operand exponent", float_power, 0, WG_BOTH_OUT },
  { "heaviside", "Tensor input, Tensor values", heaviside, 0, WG_EVERY_FORM | WG_POINTWISE },
  { "fmax", "Tensor input, Tensor other", extreme_number, WG_MAP_MAXIMUM, WG_BOTH_OUT | WG_POINTWISE,
    "FmaxBackward0" },
  { "fmin", "Tensor input, Tensor other", extreme_number, WG_MAP_MINIMUM, WG_BOTH_OUT | WG_POINTWISE,
    "FminBackward0" },
  { "logaddexp", "Tensor input, Tensor other", logaddexp, 0, WG_BOTH_OUT | WG_POINTWISE, "LogaddexpBackward0" },
  { "addcmul", "Tensor input, Tensor tensor1, Tensor tensor2, *, Number value=None", add_product,
    WG_MAP_MUL, WG_EVERY_FORM | WG_POINTWISE, "AddcmulBackward0" },
  { "addcdiv", "Tensor input, Tensor tensor1, Tensor tensor2, *, Number value=None", add_product,
    WG_MAP_DIV, WG_EVERY_FORM | WG_POINTWISE, "AddcdivBackward0" },
  { "lerp", "Tensor input, Tensor end, Operand weight", lerp, WG_MAP_LERP, DIRECT },

  COMPARISON ("eq", EQ), COMPARISON ("ne not_equal", NE), COMPARISON ("lt less", LT),
  COMPARISON ("le less_equal", LE), COMPARISON ("gt greater", GT),
  COMPARISON ("ge greater_equal", GE),
  { "logical_and", "Tensor input, Tensor other", logical, WG_MAP_LOGICAL_AND, DIRECT }, { "logical_or", "Tensor input, Tensor other", logical, WG_MAP_LOGICAL_OR, DIRECT },
  { "logical_xor", "Tensor input, Tensor other", logical, WG_MAP_LOGICAL_XOR, DIRECT }, { "logical_not", "Tensor input", logical, WG_MAP_LOGICAL_NOT, DIRECT },
  EITHER_WAY ("bitwise_and", BITWISE_AND), EITHER_WAY ("bitwise_or", BITWISE_OR),
  EITHER_WAY ("bitwise_xor", BITWISE_XOR),
  EITHER_WAY ("bitwise_left_shift", LEFT_SHIFT), EITHER_WAY ("bitwise_right_shift", RIGHT_SHIFT),
  UNARY ("bitwise_not", BITWISE_NOT),
  TEST ("isnan", ISNAN), TEST ("isinf", ISINF),
  TEST ("isfinite", ISFINITE), TEST ("signbit", SIGNBIT),
  { "isposinf", "Tensor input", is_infinity, WG_MAP_GT, WG_BOTH_OUT },
  { "isneginf", "Tensor input", is_infinity, WG_MAP_LT, WG_BOTH_OUT },
  { "isclose", TOLERANCES, isclose, 0, WG_BOTH },
  { "allclose", TOLERANCES, isclose, 1, WG_BOTH },
  { "equal", "Tensor input, Tensor other", equal, 0, WG_BOTH },
  { "assert_close", "Operand actual, Operand expected, *, float rtol=None, float atol=None, "
    "bool equal_nan=False, bool check_device=True, bool check_dtype=True", assert_close, 0,
    WG_IN_TESTING },

  ON_SPARSE ("neg negative", "Tensor input", NEG), UNARY ("neg negative", NEG),
  ON_SPARSE ("abs absolute", "Tensor input", ABS), UNARY ("abs absolute", ABS),
  UNARY ("sign sgn", SIGN), UNARY ("floor", FLOOR),
  UNARY ("ceil", CEIL), UNARY ("trunc fix", TRUNC),
  UNARY ("frac", FRAC), UNARY ("round", ROUND),
  { "round", "Tensor input, *, int decimals", round_to, 0, WG_EVERY_FORM, "RoundBackward1" },
  UNARY ("square", SQUARE), UNARY ("reciprocal", RECIPROCAL),
  UNARY ("sqrt", SQRT), UNARY ("rsqrt", RSQRT),
  UNARY ("exp", EXP), UNARY ("log", LOG), UNARY ("log2", LOG2), UNARY ("log10", LOG10),
  UNARY ("sin", SIN), UNARY ("cos", COS),
  UNARY ("tan", TAN), UNARY ("sinh", SINH), UNARY ("cosh", COSH),
  UNARY ("asin arcsin", ASIN), UNARY ("acos arccos", ACOS), UNARY ("atan arctan", ATAN),
  UNARY ("asinh arcsinh", ASINH), UNARY ("acosh arccosh", ACOSH), UNARY ("atanh arctanh", ATANH),
  { "exp2", "Tensor input", map, WG_MAP_EXP2, DIRECT | WG_IN_SPECIAL },
  { "expm1", "Tensor input", map, WG_MAP_EXPM1, DIRECT | WG_IN_SPECIAL },
  { "log1p", "Tensor input", map, WG_MAP_LOG1P, DIRECT | WG_IN_SPECIAL },
  { "erf", "Tensor input", map, WG_MAP_ERF, DIRECT | WG_IN_SPECIAL },
  { "erfc", "Tensor input", map, WG_MAP_ERFC, DIRECT | WG_IN_SPECIAL },
  { "tanh", "Tensor input", map, WG_MAP_TANH, DIRECT | WG_IN_FUNCTIONAL },
  { "sigmoid", "Tensor input", map, WG_MAP_SIGMOID, DIRECT | WG_IN_FUNCTIONAL },
  { "expit", "Tensor input", map, WG_MAP_SIGMOID, WG_IN_SPECIAL | WG_TAKES_OUT },
  { "logit", "Tensor input, float eps=None", logit, 0, WG_EVERY_FORM | WG_IN_SPECIAL,
    "LogitBackward0" },
  { "deg2rad", "Tensor input", convert_angle, 0, WG_EVERY_FORM, "Deg2RadBackward0" },
  { "rad2deg", "Tensor input", convert_angle, 1, WG_EVERY_FORM, "Rad2DegBackward0" },

  { "nan_to_num", "Tensor input, float nan=None, float posinf=None, float neginf=None",
    nan_to_num, 0, DIRECT },
  { "masked_fill", "Tensor input, Tensor mask, Operand value", masked_fill, 0, WG_BOTH |
    WG_IN_PLACE },
  { "where", "Tensor condition, Operand input, Operand other", where, 0, WG_IN_TORCH |
    WG_TAKES_OUT },
  { "where", "Tensor input, Tensor condition, Operand other", where, 1, WG_METHOD },
  { "where", "Tensor condition", wg_bind_nonzero_tuple, 0, WG_IN_TORCH },
  { NULL },
};
/* clang-format on */
