/* Arithmetic, comparisons and the other elementwise functions. */
#include "ops/wg-arithmetic.h"
#include "ops/wg-sparse.h"
#include "ops/wg-statistics.h"
#include "script/torch/wg-binding.h"

/* Wherever a binding of this file reads the row's data, that is a WgMapOp. */

WG_DEFINE_BINDING (unary, input)
{
  return wg_map (s, call->data, &args->input.tensor, NULL, call->out);
}

WG_DEFINE_BINDING (binary, input, other)
{
  WgTensor *operands[] = { args->input.tensor, args->other.tensor };

  return wg_map (s, call->data, operands, NULL, call->out);
}

/* PyTorch's autograd overlooks the logical ops, even in place. */
WG_DEFINE_BINDING (logical, input, other)
{
  WgTensor *operands[] = { args->input.tensor, args->other.tensor };

  s->no_grad = TRUE;
  return wg_map (s, call->data, operands, NULL, call->out);
}

WG_DEFINE_BINDING (logical_not, input)
{
  s->no_grad = TRUE;
  return wg_map (s, WG_MAP_LOGICAL_NOT, &args->input.tensor, NULL, call->out);
}

WG_DEFINE_BINDING (unary_of_any_layout, input)
{
  if (wg_tensor_is_sparse (args->input.tensor))
    return wg_sparse_map (s, call->data, args->input.tensor);
  return wg_map1 (s, call->data, args->input.tensor);
}

WG_DEFINE_BINDING (binary_of_any_layout, input, other)
{
  WgTensor *a = args->input.tensor;
  WgTensor *b = args->other.tensor;

  if (wg_tensor_is_sparse (a) || wg_tensor_is_sparse (b))
    return wg_sparse_arithmetic (s, call->data, a, b);
  return wg_map2 (s, call->data, a, b);
}

WG_DEFINE_BINDING (add_scaled, input, other, alpha)
{
  return wg_add_scaled (s, call->data, args->input.tensor, args->other.tensor, args->alpha.tensor,
                        call->out);
}

WG_DEFINE_BINDING (rsub, input, other, alpha)
{
  return wg_subtract_from (s, args->input.tensor, args->other.tensor, args->alpha.tensor);
}

WG_DEFINE_BINDING (addcmul, input, tensor1, tensor2, value)
{
  return wg_addcmul (s, args->input.tensor, args->tensor1.tensor, args->tensor2.tensor,
                     args->value.tensor);
}

WG_DEFINE_BINDING (addcdiv, input, tensor1, tensor2, value)
{
  return wg_addcdiv (s, args->input.tensor, args->tensor1.tensor, args->tensor2.tensor,
                     args->value.tensor);
}

WG_DEFINE_BINDING (divide, input, other, rounding_mode)
{
  WgTensor *a = args->input.tensor;
  WgTensor *b = args->other.tensor;

  if (!wg_given (args->rounding_mode))
    return wg_map (s, WG_MAP_DIV, (WgTensor *[]){ a, b }, NULL, call->out);

  gboolean is_floor = wg_choose_from (s, &args->rounding_mode, "trunc", "floor") == 1;
  return wg_divide_and_round (s, is_floor ? WG_MAP_FLOOR_DIVIDE : WG_MAP_TRUNC_DIVIDE, a, b,
                              call->out);
}

WG_DEFINE_BINDING (round_to, input, decimals)
{
  return wg_round_to_decimals (s, args->input.tensor, args->decimals.integer);
}

WG_DEFINE_BINDING (nan_to_num, input, nan, posinf, neginf)
{
  WgDtype dtype = args->input.tensor->dtype;
  double replacements[] = {
    args->nan.real,
    wg_given (args->posinf) ? args->posinf.real : wg_dtype_get_max (dtype),
    wg_given (args->neginf) ? args->neginf.real : wg_dtype_get_min (dtype),
  };

  return wg_map (s, WG_MAP_NAN_TO_NUM, &args->input.tensor, replacements, call->out);
}

WG_DEFINE_BINDING (where, condition, input, other)
{
  return wg_checked_where (s, args->condition.tensor, args->input.tensor, args->other.tensor,
                           call->out);
}

WG_DEFINE_BINDING (where_as_method, input, condition, other)
{
  return wg_checked_where (s, args->condition.tensor, args->input.tensor, args->other.tensor, NULL);
}

WG_DEFINE_BINDING (where_true, condition)
{
  return wg_give (call, wg_nonzero_as_tuple (s, args->condition.tensor));
}

WG_DEFINE_BINDING (masked_fill, input, mask, value)
{
  return wg_masked_fill (s, args->input.tensor, args->mask.tensor, args->value.tensor);
}

WG_DEFINE_BINDING (lerp, input, end, weight)
{
  return wg_lerp (s, args->input.tensor, args->end.tensor, args->weight.tensor, call->out);
}

WG_DEFINE_BINDING (isposinf, input)
{
  return wg_is_positive_infinity (s, args->input.tensor);
}

WG_DEFINE_BINDING (isneginf, input)
{
  return wg_is_negative_infinity (s, args->input.tensor);
}

WG_DEFINE_BINDING (deg2rad, input)
{
  return wg_degrees_to_radians (s, args->input.tensor);
}

WG_DEFINE_BINDING (rad2deg, input)
{
  return wg_radians_to_degrees (s, args->input.tensor);
}

WG_DEFINE_BINDING (float_power, input, exponent)
{
  return wg_float_power (s, args->input.tensor, args->exponent.tensor);
}

WG_DEFINE_BINDING (heaviside, input, values)
{
  return wg_heaviside (s, args->input.tensor, args->values.tensor);
}

WG_DEFINE_BINDING (logit, input, eps)
{
  return wg_logit (s, args->input.tensor, wg_given (args->eps) ? &args->eps.real : NULL);
}

WG_DEFINE_BINDING (logaddexp, input, other)
{
  return wg_logaddexp (s, args->input.tensor, args->other.tensor);
}

WG_DEFINE_BINDING (extreme_without_nan, input, other)
{
  return wg_extreme_without_nan (s, call->data, args->input.tensor, args->other.tensor);
}

WG_DEFINE_BINDING (isclose, input, other, rtol, atol, equal_nan)
{
  return wg_isclose (s, args->input.tensor, args->other.tensor, args->rtol.real, args->atol.real,
                     args->equal_nan.integer);
}

WG_DEFINE_BINDING (allclose, input, other, rtol, atol, equal_nan)
{
  WgTensor *is_close = wg_isclose (s, args->input.tensor, args->other.tensor, args->rtol.real,
                                   args->atol.real, args->equal_nan.integer);

  return wg_give (call, wg_value_bool (wg_all (s, is_close)));
}

WG_DEFINE_BINDING (equal, input, other)
{
  return wg_give (call, wg_value_bool (wg_equal (s, args->input.tensor, args->other.tensor)));
}

typedef struct
{
  double relative;
  double absolute;
} Tolerance;

/* Those of torch.testing.assert_close. Integers and bools must be equal. */
static const Tolerance usual_tolerances[WG_N_DTYPES] = {
  [WG_DTYPE_FLOAT16] = { .relative = 1e-3, .absolute = 1e-5 },
  [WG_DTYPE_BFLOAT16] = { .relative = 1.6e-2, .absolute = 1e-5 },
  [WG_DTYPE_FLOAT32] = { .relative = 1.3e-6, .absolute = 1e-5 },
  [WG_DTYPE_FLOAT64] = { .relative = 1e-7, .absolute = 1e-7 },
};

WG_DEFINE_BINDING (assert_close, actual, expected, rtol, atol, equal_nan, check_device, check_dtype)
{
  WgTensor *x = args->actual.tensor;
  WgTensor *y = args->expected.tensor;
  Tolerance tolerance = usual_tolerances[wg_promote_dtypes (x->dtype, y->dtype)];

  if (wg_given (args->rtol) != wg_given (args->atol))
    return wg_scope_fail (s, WG_ERROR_VALUE, _ ("Give both rtol and atol, or neither."));
  if (wg_given (args->rtol))
    tolerance = (Tolerance){ .relative = args->rtol.real, .absolute = args->atol.real };
  if (x->is_number != y->is_number || !wg_layout_same_shape (&x->layout, &y->layout)
      || (args->check_device.integer && x->device != y->device)
      || (args->check_dtype.integer && x->dtype != y->dtype))
    return wg_scope_raise (s, WG_RAISE_ASSERTION,
                           _ ("The tensors are not alike: %s %s on %s, and %s %s on %s."),
                           wg_dtype_name (x->dtype), wg_shape_text (x), x->device->id,
                           wg_dtype_name (y->dtype), wg_shape_text (y), y->device->id);

  int64_t mismatches = wg_count_mismatches (s, x, y, tolerance.relative, tolerance.absolute,
                                            args->equal_nan.integer);
  if (mismatches > 0)
    wg_scope_raise (s, WG_RAISE_ASSERTION,
                    _ ("The tensors are not close. Mismatched elements: %lld / %lld."),
                    (long long) mismatches, (long long) x->numel);
  return NULL;
}

#define DIRECT (WG_EVERY_FORM | WG_WRITES_DIRECTLY)
#define TWO_TENSORS "Tensor input, Tensor other"
#define TOLERANCES TWO_TENSORS ", float rtol=1e-5, float atol=1e-8, bool equal_nan=False"

/* clang-format off */

/* The rows of the ops that are one step of backend/wg-map-ops.def. */
#define UNARY_IN(names, op, where) \
  { names, "Tensor input", .run = unary, .data = WG_MAP_##op, .forms = (where) }
#define BINARY_IN(names, signature, op, where) \
  { names, signature, .run = binary, .data = WG_MAP_##op, .forms = (where) }
#define UNARY(names, op) UNARY_IN (names, op, DIRECT)
#define OF_TENSORS(names, op) BINARY_IN (names, TWO_TENSORS, op, DIRECT)
#define OF_OPERANDS(names, op) BINARY_IN (names, "Operand input, Operand other", op, DIRECT)
#define TENSOR_FIRST(names, op) BINARY_IN (names, "Tensor input, Operand other", op, DIRECT)
#define EITHER_FIRST(names, op) \
  TENSOR_FIRST (names, op), \
  BINARY_IN (names, "Number self, Tensor other", op, WG_IN_TORCH | WG_TAKES_OUT)

#define SPARSE_TOO (WG_BOTH | WG_TAKES_SPARSE)

/* The row for a public op of the list, by its number of inputs. */
#define WITH_INPUTS_1 UNARY
#define WITH_INPUTS_2 OF_TENSORS

const WgBinding wg_pointwise_bindings[] = {
#define WG_MAP_OP(...)
#define WG_PUBLIC_MAP_OP(id, name, inputs, ...) WITH_INPUTS_##inputs (name, id),
#include "backend/wg-map-ops.def"
#undef WG_MAP_OP

  { "add", TWO_TENSORS, .run = binary_of_any_layout, .data = WG_MAP_ADD, .forms = SPARSE_TOO },
  { "add", "Operand input, Operand other, *, Number alpha=None",
    .run = add_scaled, .data = WG_MAP_ADD, .forms = DIRECT },
  { "sub subtract", TWO_TENSORS,
    .run = binary_of_any_layout, .data = WG_MAP_SUB, .forms = SPARSE_TOO },
  { "sub subtract", "Operand input, Operand other, *, Number alpha=None",
    .run = add_scaled, .data = WG_MAP_SUB, .forms = DIRECT },
  { "mul multiply", "Tensor input, Operand other",
    .run = binary_of_any_layout, .data = WG_MAP_MUL, .forms = SPARSE_TOO },
  OF_OPERANDS ("mul multiply", MUL),
  { "div divide", "Operand input, Operand other, *, str rounding_mode=None",
    .run = divide, .forms = DIRECT },
  { "rsub", "Tensor input, Operand other, *, Number alpha=None",
    .run = rsub, .forms = WG_IN_TORCH },
  BINARY_IN ("pow", "Tensor input, Operand exponent", POW, DIRECT),
  BINARY_IN ("pow", "Number self, Tensor exponent", POW, WG_IN_TORCH | WG_TAKES_OUT),
  OF_OPERANDS ("true_divide", DIV),
  OF_OPERANDS ("floor_divide", FLOOR_DIVIDE),
  EITHER_FIRST ("remainder", REMAINDER),
  TENSOR_FIRST ("fmod", FMOD),
  TENSOR_FIRST ("copysign", COPYSIGN),
  EITHER_FIRST ("xlogy", XLOGY),
  OF_TENSORS ("atan2 arctan2", ATAN2),
  BINARY_IN ("maximum", TWO_TENSORS, MAXIMUM, WG_BOTH_OUT),
  BINARY_IN ("minimum", TWO_TENSORS, MINIMUM, WG_BOTH_OUT),
  { "float_power", "Tensor input, Operand exponent", .run = float_power, .forms = WG_BOTH_OUT },
  { "heaviside", "Tensor input, Tensor values",
    .run = heaviside, .forms = WG_EVERY_FORM | WG_POINTWISE },
  { "fmax", TWO_TENSORS,
    .run = extreme_without_nan, .data = WG_MAP_MAXIMUM, .forms = WG_BOTH_OUT | WG_POINTWISE,
    .grad_fn = "FmaxBackward0" },
  { "fmin", TWO_TENSORS,
    .run = extreme_without_nan, .data = WG_MAP_MINIMUM, .forms = WG_BOTH_OUT | WG_POINTWISE,
    .grad_fn = "FminBackward0" },
  { "logaddexp", TWO_TENSORS,
    .run = logaddexp, .forms = WG_BOTH_OUT | WG_POINTWISE, .grad_fn = "LogaddexpBackward0" },
  { "addcmul", "Tensor input, Tensor tensor1, Tensor tensor2, *, Number value=None",
    .run = addcmul, .forms = WG_EVERY_FORM | WG_POINTWISE, .grad_fn = "AddcmulBackward0" },
  { "addcdiv", "Tensor input, Tensor tensor1, Tensor tensor2, *, Number value=None",
    .run = addcdiv, .forms = WG_EVERY_FORM | WG_POINTWISE, .grad_fn = "AddcdivBackward0" },
  { "lerp", "Tensor input, Tensor end, Operand weight", .run = lerp, .forms = DIRECT },
  TENSOR_FIRST ("eq", EQ),
  TENSOR_FIRST ("ne not_equal", NE),
  TENSOR_FIRST ("lt less", LT),
  TENSOR_FIRST ("le less_equal", LE),
  TENSOR_FIRST ("gt greater", GT),
  TENSOR_FIRST ("ge greater_equal", GE),
  { "logical_and", TWO_TENSORS, .run = logical, .data = WG_MAP_LOGICAL_AND, .forms = DIRECT },
  { "logical_or", TWO_TENSORS, .run = logical, .data = WG_MAP_LOGICAL_OR, .forms = DIRECT },
  { "logical_xor", TWO_TENSORS, .run = logical, .data = WG_MAP_LOGICAL_XOR, .forms = DIRECT },
  { "logical_not", "Tensor input", .run = logical_not, .forms = DIRECT },
  EITHER_FIRST ("bitwise_and", BITWISE_AND),
  EITHER_FIRST ("bitwise_or", BITWISE_OR),
  EITHER_FIRST ("bitwise_xor", BITWISE_XOR),
  EITHER_FIRST ("bitwise_left_shift", LEFT_SHIFT),
  EITHER_FIRST ("bitwise_right_shift", RIGHT_SHIFT),
  UNARY_IN ("isnan", ISNAN, WG_BOTH),
  UNARY_IN ("isinf", ISINF, WG_BOTH),
  UNARY_IN ("isfinite", ISFINITE, WG_BOTH),
  UNARY_IN ("signbit", SIGNBIT, WG_BOTH),
  { "isposinf", "Tensor input", .run = isposinf, .forms = WG_BOTH_OUT },
  { "isneginf", "Tensor input", .run = isneginf, .forms = WG_BOTH_OUT },
  { "isclose", TOLERANCES, .run = isclose, .forms = WG_BOTH },
  { "allclose", TOLERANCES, .run = allclose, .forms = WG_BOTH },
  { "equal", TWO_TENSORS, .run = equal, .forms = WG_BOTH },
  { "assert_close", "Operand actual, Operand expected, *, float rtol=None, float atol=None, "
    "bool equal_nan=False, bool check_device=True, bool check_dtype=True",
    .run = assert_close, .forms = WG_IN_TESTING },
  { "neg negative", "Tensor input",
    .run = unary_of_any_layout, .data = WG_MAP_NEG, .forms = SPARSE_TOO },
  UNARY ("neg negative", NEG),
  { "abs absolute", "Tensor input",
    .run = unary_of_any_layout, .data = WG_MAP_ABS, .forms = SPARSE_TOO },
  UNARY ("abs absolute", ABS),
  UNARY ("sign sgn", SIGN),
  UNARY ("trunc fix", TRUNC),
  UNARY ("round", ROUND),
  { "round", "Tensor input, *, int decimals",
    .run = round_to, .forms = WG_EVERY_FORM, .grad_fn = "RoundBackward1" },
  UNARY ("asin arcsin", ASIN),
  UNARY ("acos arccos", ACOS),
  UNARY ("atan arctan", ATAN),
  UNARY ("asinh arcsinh", ASINH),
  UNARY ("acosh arccosh", ACOSH),
  UNARY ("atanh arctanh", ATANH),
  UNARY_IN ("exp2", EXP2, DIRECT | WG_IN_SPECIAL),
  UNARY_IN ("expm1", EXPM1, DIRECT | WG_IN_SPECIAL),
  UNARY_IN ("log1p", LOG1P, DIRECT | WG_IN_SPECIAL),
  UNARY_IN ("erf", ERF, DIRECT | WG_IN_SPECIAL),
  UNARY_IN ("erfc", ERFC, DIRECT | WG_IN_SPECIAL),
  UNARY_IN ("tanh", TANH, DIRECT | WG_IN_FUNCTIONAL),
  UNARY_IN ("sigmoid", SIGMOID, DIRECT | WG_IN_FUNCTIONAL),
  UNARY_IN ("expit", SIGMOID, WG_IN_SPECIAL | WG_TAKES_OUT),
  { "logit", "Tensor input, float eps=None",
    .run = logit, .forms = WG_EVERY_FORM | WG_IN_SPECIAL, .grad_fn = "LogitBackward0" },
  { "deg2rad", "Tensor input",
    .run = deg2rad, .forms = WG_EVERY_FORM, .grad_fn = "Deg2RadBackward0" },
  { "rad2deg", "Tensor input",
    .run = rad2deg, .forms = WG_EVERY_FORM, .grad_fn = "Rad2DegBackward0" },
  { "nan_to_num", "Tensor input, float nan=None, float posinf=None, float neginf=None",
    .run = nan_to_num, .forms = DIRECT },
  { "masked_fill", "Tensor input, Tensor mask, Operand value",
    .run = masked_fill, .forms = WG_BOTH | WG_IN_PLACE },
  { "where", "Tensor condition, Operand input, Operand other",
    .run = where, .forms = WG_IN_TORCH | WG_TAKES_OUT },
  { "where", "Tensor input, Tensor condition, Operand other",
    .run = where_as_method, .forms = WG_METHOD },
  { "where", "Tensor condition", .run = where_true, .forms = WG_IN_TORCH },
  { NULL },
};
/* clang-format on */
