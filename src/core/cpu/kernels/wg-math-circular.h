/* The float64 trigonometric functions and their inverses. */
#pragma once

#include "cpu/kernels/wg-math-precise.h"

#define PRECISE_HALF_PI ((Precise){ .high = 0x1.921fb54442d18p+0, .low = 0x1.1a62633145c07p-54 })
#define REST_OF_HALF_PI (-0x1.f1976b7ed8fbcp-110)

/* Larger angles need more digits of π than the three above hold. */
#define LARGEST_ANGLE 0x1p30

typedef struct
{
  Precise sine;
  Precise cosine;
} Direction;

/* For |r| <= π / 4, by Taylor's series. */
WG_INLINE Direction
small_direction (Precise r)
{
  static const double sine_terms[] = {
    1.0 / 355687428096000, -1.0 / 1307674368000, 1.0 / 6227020800, -1.0 / 39916800,
    1.0 / 362880,          -1.0 / 5040,          1.0 / 120,        -1.0 / 6,
  };
  static const double cosine_terms[] = {
    1.0 / 20922789888000, -1.0 / 87178291200, 1.0 / 479001600, -1.0 / 3628800,
    1.0 / 40320,          -1.0 / 720,         1.0 / 24,
  };
  Precise square = exact_product (r.high, r.high);
  double z = square.high;
  Precise start = ordered_sum (1, -0.5 * z);
  double sine_rest = fma (z * r.high, POLYNOMIAL (sine_terms, z), r.low * start.high);
  double cosine_rest = fma (z * z, POLYNOMIAL (cosine_terms, z),
                            fma (-r.high, r.low, fma (-0.5, square.low, start.low)));

  return (Direction){ .sine = ordered_sum (r.high, sine_rest),
                      .cosine = ordered_sum (start.high, cosine_rest) };
}

/* Takes whole quarter turns off @angle, and turns the direction of what is left by as many. */
WG_INLINE Direction
find_direction (double angle)
{
  double quarters = round_product (angle, 0x1.45f306dc9c883p-1);
  Precise second = exact_product (-quarters, PRECISE_HALF_PI.low);
  Precise r = ordered_sum (fma (-quarters, PRECISE_HALF_PI.high, angle), second.high);

  r.low += fma (-quarters, REST_OF_HALF_PI, second.low);

  Direction small = small_direction (r);
  uint64_t count = double_to_bits (quarters + ROUNDER_F64);
  double sine_sign = double_from_bits (double_to_bits (1) | count >> 1 << 63);
  double cosine_sign = double_from_bits (double_to_bits (1) | (count + 1) >> 1 << 63);
  bool is_odd = sine_sign != cosine_sign;

  return (Direction){
    .sine = precise_scale (precise_select (is_odd, small.cosine, small.sine), sine_sign),
    .cosine = precise_scale (precise_select (is_odd, small.sine, small.cosine), cosine_sign),
  };
}

/* These three are for angles up to LARGEST_ANGLE. */
WG_INLINE double
moderate_sin (double x)
{
  double sine = find_direction (x).sine.high;

  return x == 0 ? x : sine;
}

WG_INLINE double
moderate_cos (double x)
{
  return find_direction (x).cosine.high;
}

WG_INLINE double
moderate_tan (double x)
{
  Direction direction = find_direction (x);
  double tangent = precise_round (precise_divide (direction.sine, direction.cosine));

  return x == 0 ? x : tangent;
}

/* The angle of the point (@x, @y) in the first quadrant. The point is first turned to within π / 8
 * of the axis, where a Chebyshev fit of atan holds. */
WG_INLINE Precise
find_angle (Precise x, Precise y)
{
  static const double atan_terms[] = {
    -0x1.3a27dd63af0a7p-6, 0x1.415ebcba15fd3p-5, -0x1.a09838b71a7cfp-5, 0x1.dfe60585956a5p-5,
    -0x1.10fa73c8057afp-4, 0x1.3b1262bf324fdp-4, -0x1.745d0b25982f3p-4, 0x1.c71c71852a359p-4,
    -0x1.2492492436016p-3, 0x1.9999999999349p-3, -0x1.5555555555555p-2,
  };
  const double tan_of_eighth_pi = 0.41421356237309503;
  double along = x.high < tan_of_eighth_pi * y.high ? 0 : 1;
  double across = y.high < tan_of_eighth_pi * x.high ? 0 : 1;
  Precise t = precise_divide (precise_add (precise_scale (y, along), precise_scale (x, -across)),
                              precise_add (precise_scale (x, along), precise_scale (y, across)));
  Precise turn = precise_scale (PRECISE_HALF_PI, across * fma (-0.5, along, 1));
  double square = t.high * t.high;
  double rest = fma (square, fma (t.high, POLYNOMIAL (atan_terms, square), -t.low), t.low);
  Precise sum = ordered_sum (turn.high, t.high);

  return (Precise){ .high = sum.high, .low = sum.low + (turn.low + rest) };
}

/* √(1 - x²), which is NaN if |x| > 1. */
WG_INLINE Precise
other_side (double x)
{
  Precise square = exact_product (x, x);
  Precise difference = ordered_sum (1, -square.high);

  return precise_sqrt (ordered_sum (difference.high, difference.low - square.low));
}

WG_INLINE double
vector_atan_f64 (double x)
{
  Precise height = precise (at_most (fabs (x), 0x1p100));

  return copysign (precise_round (find_angle (precise (1), height)), x);
}

WG_INLINE double
vector_asin_f64 (double x)
{
  return copysign (precise_round (find_angle (other_side (x), precise (fabs (x)))), x);
}

WG_INLINE double
vector_acos_f64 (double x)
{
  Precise acute = find_angle (precise (fabs (x)), other_side (x));
  Precise obtuse = precise_add (precise_scale (PRECISE_HALF_PI, 2), precise_scale (acute, -1));

  return precise_round (precise_select (x < 0, obtuse, acute));
}
