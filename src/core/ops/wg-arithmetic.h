/* Pointwise ops that take several steps, or more checks than wg_map() makes. */
#pragma once

#include "ops/wg-pointwise.h"

/* a + alpha * b if @op is WG_MAP_ADD, and a - alpha * b if it is WG_MAP_SUB. @alpha is a number or
 * NULL. @out, which may be NULL, is used where that saves a copy. */
WgTensor *wg_add_scaled (WgScope *s, WgMapOp op, WgTensor *a, WgTensor *b, WgTensor *alpha,
                         WgTensor *out);

/* other - alpha * x. @alpha is a number or NULL. */
WgTensor *wg_subtract_from (WgScope *s, WgTensor *x, WgTensor *other, WgTensor *alpha);

/* x + factor * a * b. @factor is a number or NULL. */
WgTensor *wg_addcmul (WgScope *s, WgTensor *x, WgTensor *a, WgTensor *b, WgTensor *factor);

/* x + factor * a / b. One of @a and @b must be floating. */
WgTensor *wg_addcdiv (WgScope *s, WgTensor *x, WgTensor *a, WgTensor *b, WgTensor *factor);

/* @op is WG_MAP_TRUNC_DIVIDE or WG_MAP_FLOOR_DIVIDE. Unlike floor_divide, this has a gradient:
 * zero. @out is as for wg_add_scaled(). */
WgTensor *wg_divide_and_round (WgScope *s, WgMapOp op, WgTensor *a, WgTensor *b, WgTensor *out);

/* Negative @decimals round to tens, hundreds and so on. */
WgTensor *wg_round_to_decimals (WgScope *s, WgTensor *x, int64_t decimals);

/* Fails unless @mask is of bools. */
gboolean wg_check_mask (WgScope *s, const WgTensor *mask);

/* As wg_where(), but it refuses what torch.where does. @out may be NULL. */
WgTensor *wg_checked_where (WgScope *s, WgTensor *condition, WgTensor *a, WgTensor *b,
                            WgTensor *out);

/* @value is a number or a 0-d tensor. */
WgTensor *wg_masked_fill (WgScope *s, WgTensor *x, WgTensor *mask, WgTensor *value);

/* start + weight * (end - start). @out may be NULL. */
WgTensor *wg_lerp (WgScope *s, WgTensor *start, WgTensor *end, WgTensor *weight, WgTensor *out);

WgTensor *wg_is_positive_infinity (WgScope *s, WgTensor *x);

WgTensor *wg_is_negative_infinity (WgScope *s, WgTensor *x);

WgTensor *wg_degrees_to_radians (WgScope *s, WgTensor *x);

WgTensor *wg_radians_to_degrees (WgScope *s, WgTensor *x);

/* The power in float64. */
WgTensor *wg_float_power (WgScope *s, WgTensor *base, WgTensor *exponent);

/* 0 below zero, 1 above it, and @at_zero there. */
WgTensor *wg_heaviside (WgScope *s, WgTensor *x, WgTensor *at_zero);

/* log (x / (1 - x)). With an @eps, @x is first brought to between eps and 1 - eps. */
WgTensor *wg_logit (WgScope *s, WgTensor *x, const double *eps);

/* log (exp (a) + exp (b)), without overflow. */
WgTensor *wg_logaddexp (WgScope *s, WgTensor *a, WgTensor *b);

/* As fmax and fmin: @op is WG_MAP_MAXIMUM or WG_MAP_MINIMUM, and a NaN loses. */
WgTensor *wg_extreme_without_nan (WgScope *s, WgMapOp op, WgTensor *a, WgTensor *b);
