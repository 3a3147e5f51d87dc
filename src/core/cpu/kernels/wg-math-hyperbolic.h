/* The float64 exponentials, logarithms and hyperbolic functions. */
#pragma once

#include "cpu/kernels/wg-math-precise.h"

#define PRECISE_LN_2 ((Precise){ .high = LN_2, .low = 0x1.abc9e3b39803fp-56 })
#define PRECISE_LOG2_E ((Precise){ .high = LOG2_E, .low = 0x1.777d0ffda0d24p-56 })
#define PRECISE_LOG10_E ((Precise){ .high = LOG10_E, .low = 0x1.95355baaafad3p-57 })

/* Below this, sinh x, tanh x and their inverses round to x. */
#define NEARLY_ZERO 0x1p-28

/* Subtracting 1 from 2 to this power, or more, changes nothing that a double can show. */
#define HUGE_POWER 60

/* e^r - 1, for |r| <= ln 2 / 2. */
WG_INLINE Precise
small_expm1 (Precise r)
{
  static const double inverse_factorials[] = {
    1.0 / 87178291200, 1.0 / 6227020800, 1.0 / 479001600, 1.0 / 39916800, 1.0 / 3628800,
    1.0 / 362880,      1.0 / 40320,      1.0 / 5040,      1.0 / 720,      1.0 / 120,
    1.0 / 24,          1.0 / 6,          1.0 / 2,
  };
  double rest =
      fma (r.high * r.high, POLYNOMIAL (inverse_factorials, r.high), fma (r.low, r.high, r.low));

  return ordered_sum (r.high, rest);
}

/* e^x - 1 is the result times *scale, for x from -40 to 720. *scale is 1 until x is so large that
 * the -1 does not count, and keeps the result from overflowing. */
WG_INLINE Precise
scaled_expm1 (double x, double *scale)
{
  double n = round_product (x, LOG2_E);
  double kept = at_most (n, HUGE_POWER);
  double power = power_of_two_f64 (kept);
  Precise r = ordered_sum (fma (n, -PRECISE_LN_2.high, x), n * -PRECISE_LN_2.low);

  *scale = power_of_two_f64 (n - kept);
  return precise_add_smaller (exact_sum (power, -1), precise_scale (small_expm1 (r), power));
}

WG_INLINE double
vector_expm1_f64 (double x)
{
  double scale;
  Precise excess = scaled_expm1 (at_least (at_most (x, 720), -40), &scale);

  return copysign (precise_round (excess) * scale, x);
}

WG_INLINE double
vector_exp2_f64 (double unbounded)
{
  double x = at_least (at_most (unbounded, 1100), -1100);
  double n = round_product (x, 1);
  double half = round_product (n, 0.5);
  Precise excess = small_expm1 (precise_multiply (precise (x - n), PRECISE_LN_2));
  Precise sum = ordered_sum (1, excess.high);

  return (sum.high + (sum.low + excess.low)) * power_of_two_f64 (half)
         * power_of_two_f64 (n - half);
}

/* The next three take @m and @scale from scaled_expm1() of |x|, or for tanh of 2 |x|.
 * Twice sinh x is m + m / (m + 1), which does not cancel. */
WG_INLINE double
sinh_from_expm1 (double x, Precise m, double scale)
{
  Precise twice = precise_add_smaller (m, precise_divide (m, precise_add (m, precise (1))));
  double usual = copysign (precise_round (twice) * (0.5 * scale), x);

  return fabs (x) < NEARLY_ZERO ? x : usual;
}

WG_INLINE double
cosh_from_expm1 (double x, Precise m, double scale)
{
  Precise e = precise_add (m, precise (1));

  return precise_round (precise_add_smaller (e, precise_divide (precise (1), e))) * (0.5 * scale);
}

WG_INLINE double
tanh_from_expm1 (double x, Precise m, double scale)
{
  double usual = copysign (precise_round (precise_divide (m, precise_add (m, precise (2)))), x);

  return fabs (x) < NEARLY_ZERO ? x : usual;
}

/* The logarithm of @x times 2^@extra_power, for a positive and normal @x. That of its mantissa m is
 * 2 atanh ((m - 1) / (m + 1)), and the polynomial is a Chebyshev fit. */
WG_INLINE Precise
precise_log (Precise x, double extra_power)
{
  static const double atanh_terms[] = {
    0x1.2b58f4c8d5f63p-4, 0x1.39fe52a20dc69p-4, 0x1.7462b5152e8a6p-4, 0x1.c71c62e40b94ep-4,
    0x1.2492492df26cep-3, 0x1.99999999952d8p-3, 0x1.5555555555558p-2,
  };
  double power;
  double mantissa = split_power_of_two (x.high, &power);
  double low = x.low * power_of_two_f64 (-at_most (power, 1023));
  Precise above = ordered_sum (1, mantissa);
  Precise s = precise_divide (ordered_sum (mantissa - 1, low),
                              (Precise){ .high = above.high, .low = above.low + low });
  double square = s.high * s.high;
  double rest = fma (square, fma (s.high, POLYNOMIAL (atanh_terms, square), s.low), s.low);
  Precise whole = exact_product (power + extra_power, PRECISE_LN_2.high);
  Precise sum = ordered_sum (whole.high, 2 * s.high);

  return (Precise){ .high = sum.high,
                    .low = fma (2, rest,
                                sum.low + fma (power + extra_power, PRECISE_LN_2.low, whole.low)) };
}

/* For any positive, finite @x. */
WG_INLINE Precise
natural_log (double x)
{
  bool is_subnormal = x < 0x1p-1022;

  return precise_log (precise (is_subnormal ? x * 0x1p54 : x), is_subnormal ? -54 : 0);
}

WG_INLINE double
vector_log_f64 (double x)
{
  return complete_logarithm (x, precise_round (natural_log (x)));
}

WG_INLINE double
vector_log2_f64 (double x)
{
  return complete_logarithm (x, precise_round (precise_multiply (natural_log (x), PRECISE_LOG2_E)));
}

WG_INLINE double
vector_log10_f64 (double x)
{
  return complete_logarithm (x,
                             precise_round (precise_multiply (natural_log (x), PRECISE_LOG10_E)));
}

WG_INLINE double
vector_log1p_f64 (double x)
{
  double usual = complete_logarithm (1 + x, precise_round (precise_log (exact_sum (1, x), 0)));

  return fabs (x) < 0x1p-54 ? x : usual;
}

/* log (x + √(x² + @offset)), for x >= 0. Where x² could overflow, that is log (2 x). */
WG_INLINE double
log_of_sum_with_root (double x, double offset)
{
  bool is_large = x > 0x1p32;
  Precise square = precise_add (exact_product (x, x), precise (offset));
  Precise sum = precise_add (precise (x), precise_sqrt (ordered_sum (square.high, square.low)));
  Precise logarithm = precise_log (precise_select (is_large, precise (x), sum), is_large ? 1 : 0);

  return x < INFINITY ? precise_round (logarithm) : x;
}

WG_INLINE double
vector_asinh_f64 (double x)
{
  double usual = copysign (log_of_sum_with_root (fabs (x), 1), x);

  return fabs (x) < NEARLY_ZERO ? x : usual;
}

WG_INLINE double
vector_acosh_f64 (double x)
{
  double usual = log_of_sum_with_root (x, -1);

  return x >= 1 ? usual : NAN;
}

WG_INLINE double
vector_atanh_f64 (double x)
{
  double size = fabs (x);
  Precise ratio = precise_divide (ordered_sum (1, size), ordered_sum (1, -size));
  double usual = 0.5 * precise_round (precise_log (ordered_sum (ratio.high, ratio.low), 0));
  double beyond = size == 1 ? INFINITY : NAN;

  usual = size < NEARLY_ZERO ? size : usual;
  return copysign (size < 1 ? usual : beyond, x);
}
