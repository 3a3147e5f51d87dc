/* float32 functions that are computed in float64, to about 35 bits, and rounded once. That makes
 * them as good as exact: log2 (8) is 3. The polynomials are Chebyshev fits. */
#pragma once

#include "cpu/kernels/wg-math-common.h"

/* For a positive, finite @x. The logarithm of m is 2 atanh ((m - 1) / (m + 1)). */
WG_INLINE double
short_log (double x)
{
  static const double atanh_terms[] = {
    0x1.8c8cac2ff1febp-4, 0x1.c67ad2107e9d4p-4, 0x1.249323f4dad55p-3,
    0x1.999998cae7df2p-3, 0x1.5555555564eb5p-2,
  };
  double power;
  double mantissa = split_power_of_two (x, &power);
  double s = (mantissa - 1) / (mantissa + 1);
  double half = fused_f64 (s * s * s, POLYNOMIAL (atanh_terms, s * s), s);

  return fused_f64 (power, LN_2, half + half);
}

/* e^x is (1 + the result) times *scale. Past the bounds, float32 has only zero or infinity. */
WG_INLINE double
short_exp_excess (double unbounded, double *scale)
{
  static const double terms[] = {
    0x1.a112b494433f8p-16, 0x1.a151784485267p-13, 0x1.6c1685cbe7a87p-10, 0x1.1110c63364ed2p-7,
    0x1.5555555c7491fp-5,  0x1.5555556752e4fp-3,  0x1.0000000000018p-1,
  };
  double x = at_least (at_most (unbounded, 128), -128);
  double n = round_product (x, LOG2_E);
  double r = fused_f64 (n, -LN_2, x);

  *scale = power_of_two_f64 (n);
  return fused_f64 (r * r, POLYNOMIAL (terms, r), r);
}

WG_INLINE float
short_exp (double x)
{
  double scale;
  double excess = short_exp_excess (x, &scale);

  return (float) fused_f64 (excess, scale, scale);
}

WG_INLINE float
widened_exp2 (float x)
{
  return short_exp (x * LN_2);
}

WG_INLINE float
widened_expm1 (float x)
{
  double scale;
  double excess = short_exp_excess (x, &scale);

  return copysignf ((float) fused_f64 (excess, scale, scale - 1), x);
}

/* As complete_logarithm(), in float32, of which a vector holds twice as many. */
WG_INLINE float
round_logarithm (float x, double usual)
{
  float beyond = x == 0 ? -INFINITY : NAN;
  float rounded = (float) usual;
  float positive = x < INFINITY ? rounded : x;

  return x > 0 ? positive : beyond;
}

WG_INLINE float
widened_log (float x)
{
  return round_logarithm (x, short_log (x));
}

WG_INLINE float
widened_log2 (float x)
{
  return round_logarithm (x, short_log (x) * LOG2_E);
}

WG_INLINE float
widened_log10 (float x)
{
  return round_logarithm (x, short_log (x) * LOG10_E);
}

/* 1 + x is exact in float64, unless x is so small that it is the answer, or so large that the 1
 * does not matter. */
WG_INLINE float
widened_log1p (float x)
{
  float usual = round_logarithm (1 + x, short_log (1.0 + x));

  return fabsf (x) < 0x1p-26F ? x : usual;
}

WG_INLINE float
widened_atanh (float x)
{
  float size = fabsf (x);
  float usual = (float) (0.5 * short_log ((1.0 + x) / (1.0 - x)));
  float beyond = size == 1 ? x * INFINITY : NAN;

  usual = size < 0x1p-14F ? x : usual;
  return size < 1 ? usual : beyond;
}

/* The logarithm of |x|^y. Zero, infinity and NaN make it infinite or NaN. */
WG_INLINE double
log_of_power (float x, float y)
{
  float size = fabsf (x);
  float extreme = size == 0 ? -INFINITY : size;
  float offset = ((size > 0) & (size < INFINITY)) ? 0 : extreme;

  return y * (short_log (size) + offset);
}

/* x^y, given e to the power of log_of_power(). */
WG_INLINE float
complete_power (float x, float y, float power)
{
  float size = fabsf (x);
  bool is_whole = rintf (y) == y;
  bool is_odd = is_whole & (rintf (y * 0.5F) * 2 != y);

  power = ((size == 1) & (y == y)) ? 1 : power;
  power = is_odd ? copysignf (power, x) : power;
  power = ((x < 0) & (size < INFINITY) & !is_whole) ? NAN : power;
  return ((x == 1) | (y == 0)) ? 1 : power;
}
