/* Pointwise ops that take several steps, or more checks than wg_map() makes. */
#include "ops/wg-arithmetic.h"

#include <math.h>

#include "ops/wg-clamp.h"
#include "ops/wg-copy.h"
#include "ops/wg-create.h"
#include "ops/wg-pointwise.h"
#include "ops/wg-record.h"
#include "ops/wg-view.h"

static gboolean
is_half (WgDtype dtype)
{
  return dtype == WG_DTYPE_FLOAT16 || dtype == WG_DTYPE_BFLOAT16;
}

/* @x times the number @factor, which may be NULL. The factor may not change the type of an op on
 * @other and @x. */
static WgTensor *
scale (WgScope *s, WgTensor *other, WgTensor *x, WgTensor *factor)
{
  if (s->error || factor == NULL)
    return x;

  WgDtype dtype = wg_result_dtype (s, (WgTensor *[]){ other, x }, 2);
  if (wg_dtype_is_float (factor->dtype) && !wg_dtype_is_float (dtype))
    return wg_scope_fail (s, WG_ERROR_TYPE, _ ("The factor for %s tensors must be an integer."),
                          wg_dtype_name (dtype));
  if (factor->dtype == WG_DTYPE_BOOL && dtype != WG_DTYPE_BOOL)
    return wg_scope_fail (s, WG_ERROR_TYPE, _ ("The factor for %s tensors cannot be a bool."),
                          wg_dtype_name (dtype));
  if (!wg_check_number_fits (s, factor, dtype))
    return NULL;

  if (x->is_number && wg_dtype_is_float (dtype))
    return wg_float (s, wg_item_double (s, x) * wg_item_double (s, factor));
  return wg_cast (s, wg_mul (s, wg_cast (s, x, dtype), factor), dtype);
}

WgTensor *
wg_add_scaled (WgScope *s, WgMapOp op, WgTensor *a, WgTensor *b, WgTensor *alpha, WgTensor *out)
{
  WgTensor *operands[] = { a, b };

  if (s->error || alpha == NULL)
    return wg_map (s, op, operands, NULL, out);

  WgDtype dtype = wg_result_dtype (s, operands, 2);
  if (!is_half (dtype))
    return wg_map (s, op, (WgTensor *[]){ a, scale (s, a, b, alpha) }, NULL, out);

  /* The scaled term alone may overflow a half, or vanish. */
  wg_check_number_fits (s, alpha, dtype);
  a = wg_widen (s, wg_cast (s, a, dtype));
  b = wg_widen (s, wg_cast (s, b, dtype));
  return wg_cast (s, wg_map2 (s, op, a, scale (s, a, b, alpha)), dtype);
}

WgTensor *
wg_subtract_from (WgScope *s, WgTensor *x, WgTensor *other, WgTensor *alpha)
{
  if (s->error)
    return NULL;
  return wg_named (wg_sub (s, other, scale (s, other, x, alpha)),
                   other->is_number ? "RsubBackward1" : "RsubBackward0");
}

/* x + factor * op (a, b). */
static WgTensor *
add_combination (WgScope *s, const char *name, WgMapOp op, WgTensor *x, WgTensor *a, WgTensor *b,
                 WgTensor *factor)
{
  WgTensor *operands[] = { x, a, b };
  WgLayout shape = { 0 };

  if (s->error)
    return NULL;

  WgDtype dtype = wg_result_dtype (s, operands, 3);
  if (dtype == WG_DTYPE_BOOL)
    return wg_refuse_dtype (s, name, dtype);
  for (int i = 0; i < 3; i++)
    wg_broadcast_shape (s, &shape, operands[i]->shape, operands[i]->ndim);

  /* They are expanded so that each element's gradient is worked out before any are summed. */
  for (int i = 0; i < 3; i++)
    operands[i] =
        wg_expand (s, wg_widen (s, wg_cast (s, operands[i], dtype)), shape.shape, shape.ndim);

  WgTensor *term = wg_map2 (s, op, scale (s, x, operands[1], factor), operands[2]);
  return wg_cast (s, wg_add (s, operands[0], term), dtype);
}

WgTensor *
wg_addcmul (WgScope *s, WgTensor *x, WgTensor *a, WgTensor *b, WgTensor *factor)
{
  return add_combination (s, "addcmul", WG_MAP_MUL, x, a, b, factor);
}

WgTensor *
wg_addcdiv (WgScope *s, WgTensor *x, WgTensor *a, WgTensor *b, WgTensor *factor)
{
  if (!s->error && !wg_dtype_is_float (a->dtype))
    wg_check_float (s, "addcdiv", b);
  return add_combination (s, "addcdiv", WG_MAP_DIV, x, a, b, factor);
}

WgTensor *
wg_divide_and_round (WgScope *s, WgMapOp op, WgTensor *a, WgTensor *b, WgTensor *out)
{
  WgTensor *operands[] = { a, b };

  if (s->error || !wg_is_recording (s, operands, 2))
    return wg_map (s, op, operands, NULL, out);

  WgFormula flat = { .result = wg_map (s, op, operands, NULL, NULL), .inputs = { a, b } };
  return wg_named (wg_record_formula (s, &flat), "DivBackward2");
}

WgTensor *
wg_round_to_decimals (WgScope *s, WgTensor *x, int64_t decimals)
{
  WgTensor *factor = wg_float (s, pow (10, fabs ((double) decimals)));
  WgTensor *result;

  if (!wg_check_float (s, "round", x))
    return NULL;
  if (decimals < 0)
    result = wg_mul (s, wg_map1 (s, WG_MAP_ROUND, wg_div (s, wg_widen (s, x), factor)), factor);
  else
    result = wg_div (s, wg_map1 (s, WG_MAP_ROUND, wg_mul (s, wg_widen (s, x), factor)), factor);
  return wg_cast (s, result, x->dtype);
}

gboolean
wg_check_mask (WgScope *s, const WgTensor *mask)
{
  if (!s->error && mask->dtype != WG_DTYPE_BOOL)
    wg_scope_fail (s, WG_ERROR_TYPE, _ ("A mask or a condition must be a bool tensor, not %s."),
                   wg_dtype_name (mask->dtype));
  return !s->error;
}

WgTensor *
wg_checked_where (WgScope *s, WgTensor *condition, WgTensor *a, WgTensor *b, WgTensor *out)
{
  if (s->error)
    return NULL;

  WgDtype dtype = wg_result_dtype (s, (WgTensor *[]){ a, b }, 2);
  if (condition->dtype != WG_DTYPE_UINT8)
    wg_check_mask (s, condition);
  if (!is_half (dtype))
    {
      wg_check_number_fits (s, a, dtype);
      wg_check_number_fits (s, b, dtype);
    }
  return wg_map (s, WG_MAP_WHERE, (WgTensor *[]){ condition, a, b }, NULL, out);
}

WgTensor *
wg_masked_fill (WgScope *s, WgTensor *x, WgTensor *mask, WgTensor *value)
{
  if (!wg_check_mask (s, mask) || !wg_check_ndim (s, "masked_fill", value, 0, 0)
      || !wg_check_number_fits (s, value, x->dtype))
    return NULL;

  WgTensor *result = wg_contiguous (s, wg_where (s, mask, wg_cast (s, value, x->dtype), x));
  return wg_named (result, value->is_number ? "MaskedFillBackward0" : "MaskedFillBackward1");
}

WgTensor *
wg_lerp (WgScope *s, WgTensor *start, WgTensor *end, WgTensor *weight, WgTensor *out)
{
  if (wg_check_float (s, "lerp", start) && weight->ndim > 0)
    wg_check_same_dtype (s, "lerp", start, weight);
  wg_check_same_dtype (s, "lerp", start, end);
  return wg_map (s, WG_MAP_LERP, (WgTensor *[]){ start, end, weight }, NULL, out);
}

WgTensor *
wg_is_positive_infinity (WgScope *s, WgTensor *x)
{
  return wg_mul (s, wg_map1 (s, WG_MAP_ISINF, x), wg_map2 (s, WG_MAP_GT, x, wg_int (s, 0)));
}

WgTensor *
wg_is_negative_infinity (WgScope *s, WgTensor *x)
{
  return wg_mul (s, wg_map1 (s, WG_MAP_ISINF, x), wg_map2 (s, WG_MAP_LT, x, wg_int (s, 0)));
}

WgTensor *
wg_degrees_to_radians (WgScope *s, WgTensor *x)
{
  return wg_mul (s, wg_to_float (s, x), wg_float (s, G_PI / 180));
}

WgTensor *
wg_radians_to_degrees (WgScope *s, WgTensor *x)
{
  return wg_mul (s, wg_to_float (s, x), wg_float (s, 180 / G_PI));
}

WgTensor *
wg_float_power (WgScope *s, WgTensor *base, WgTensor *exponent)
{
  if (!s->error && !exponent->is_number)
    exponent = wg_cast (s, exponent, WG_DTYPE_FLOAT64);
  return wg_map2 (s, WG_MAP_POW, wg_cast (s, base, WG_DTYPE_FLOAT64), exponent);
}

WgTensor *
wg_heaviside (WgScope *s, WgTensor *x, WgTensor *at_zero)
{
  if (!wg_check_same_dtype (s, "heaviside", x, at_zero))
    return NULL;
  return wg_where (s, x, wg_cast (s, wg_map2 (s, WG_MAP_GT, x, wg_int (s, 0)), x->dtype), at_zero);
}

WgTensor *
wg_logit (WgScope *s, WgTensor *x, const double *eps)
{
  double margin = eps ? *eps : 0;
  WgTensor *one = wg_int (s, 1);
  WgTensor *least = wg_float (s, margin);
  WgTensor *most = wg_float (s, 1 - margin);

  x = wg_to_float (s, x);

  WgTensor *p = wg_detach (s, x);
  if (eps)
    p = wg_where (s, wg_map2 (s, WG_MAP_LT, p, least), least, wg_clamp (s, p, NULL, most));

  WgTensor *result = wg_map1 (s, WG_MAP_LOG, wg_div (s, p, wg_sub (s, one, p)));
  if (s->error || !wg_is_recording (s, &x, 1))
    return result;

  WgTensor *slope = wg_map1 (s, WG_MAP_RECIPROCAL, wg_mul (s, x, wg_sub (s, one, x)));
  WgTensor *is_outside =
      wg_add (s, wg_map2 (s, WG_MAP_LT, x, least), wg_map2 (s, WG_MAP_GT, x, most));
  WgTensor *slope_outside = wg_float (s, eps ? 0 : NAN);
  return wg_with_slope (s, result, x, wg_where (s, is_outside, slope_outside, slope));
}

static WgTensor *
logaddexp_gradient (WgScope *s, const WgFormula *op, WgTensor *grad, int input)
{
  WgTensor *lead = wg_sub (s, op->inputs[input], op->inputs[1 - input]);

  return wg_mul (s, grad, wg_map1 (s, WG_MAP_SIGMOID, lead));
}

WgTensor *
wg_logaddexp (WgScope *s, WgTensor *a, WgTensor *b)
{
  if (s->error)
    return NULL;

  WgDtype dtype = wg_result_dtype (s, (WgTensor *[]){ a, b }, 2);
  a = wg_widen (s, wg_cast (s, a, dtype));
  b = wg_widen (s, wg_cast (s, b, dtype));

  WgTensor *larger = wg_map2 (s, WG_MAP_MAXIMUM, a, b);
  if (!wg_check_float (s, "logaddexp", larger))
    return NULL;

  WgTensor *distance = wg_map1 (s, WG_MAP_ABS, wg_sub (s, a, b));
  WgTensor *rest = wg_map1 (s, WG_MAP_LOG1P, wg_map1 (s, WG_MAP_EXP, wg_neg (s, distance)));
  WgFormula formula = {
    .result = wg_where (s, wg_map1 (s, WG_MAP_ISINF, larger), larger, wg_add (s, larger, rest)),
    .inputs = { a, b },
    .gradient = logaddexp_gradient,
  };
  return wg_cast (s, wg_record_formula (s, &formula), dtype);
}

WgTensor *
wg_extreme_without_nan (WgScope *s, WgMapOp op, WgTensor *a, WgTensor *b)
{
  WgTensor *unless_b_is_nan = wg_where (s, wg_map1 (s, WG_MAP_ISNAN, a), b, wg_map2 (s, op, a, b));

  return wg_where (s, wg_map1 (s, WG_MAP_ISNAN, b), a, unless_b_is_nan);
}
