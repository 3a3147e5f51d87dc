/* Arithmetic on the sum of two doubles, which has about twice the precision of one. The float64
 * functions use it where one rounding would be too many. It needs a fused multiply-add. */
#pragma once

#include "cpu/kernels/wg-math-common.h"

typedef struct
{
  double high;
  double low;
} Precise;

WG_INLINE Precise
precise (double x)
{
  return (Precise){ .high = x, .low = 0 };
}

WG_INLINE double
precise_round (Precise x)
{
  return x.high + x.low;
}

WG_INLINE Precise
precise_select (bool condition, Precise a, Precise b)
{
  return (Precise){ .high = condition ? a.high : b.high, .low = condition ? a.low : b.low };
}

/* @factor is a power of two, its negative, or zero. */
WG_INLINE Precise
precise_scale (Precise x, double factor)
{
  return (Precise){ .high = x.high * factor, .low = x.low * factor };
}

/* Dekker's exact sum. @larger must be at least as large as @smaller, or zero. */
WG_INLINE Precise
ordered_sum (double larger, double smaller)
{
  double sum = larger + smaller;

  return (Precise){ .high = sum, .low = smaller - (sum - larger) };
}

/* Knuth's exact sum. */
WG_INLINE Precise
exact_sum (double a, double b)
{
  double sum = a + b;
  double taken = sum - a;

  return (Precise){ .high = sum, .low = (a - (sum - taken)) + (b - taken) };
}

WG_INLINE Precise
exact_product (double a, double b)
{
  double product = a * b;

  return (Precise){ .high = product, .low = fma (a, b, -product) };
}

WG_INLINE Precise
precise_add (Precise a, Precise b)
{
  Precise sum = exact_sum (a.high, b.high);

  return (Precise){ .high = sum.high, .low = sum.low + (a.low + b.low) };
}

/* The same in fewer steps, where @larger is at least as large as @smaller, or zero. */
WG_INLINE Precise
precise_add_smaller (Precise larger, Precise smaller)
{
  Precise sum = ordered_sum (larger.high, smaller.high);

  return (Precise){ .high = sum.high, .low = sum.low + (larger.low + smaller.low) };
}

WG_INLINE Precise
precise_multiply (Precise a, Precise b)
{
  Precise product = exact_product (a.high, b.high);

  return (Precise){ .high = product.high,
                    .low = fma (a.low, b.high, fma (a.high, b.low, product.low)) };
}

WG_INLINE Precise
precise_divide (Precise a, Precise b)
{
  double inverse = 1 / b.high;
  double quotient = a.high * inverse;
  double rest = fma (-quotient, b.high, a.high) + fma (-quotient, b.low, a.low);

  return (Precise){ .high = quotient, .low = rest * inverse };
}

/* The bound keeps the root of zero from being NaN. */
WG_INLINE Precise
precise_sqrt (Precise x)
{
  double root = sqrt (x.high);

  return (Precise){ .high = root,
                    .low = (fma (-root, root, x.high) + x.low) / at_least (2 * root, 0x1p-1000) };
}
