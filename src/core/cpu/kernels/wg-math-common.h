/* What the vectorisable functions are built from. None of them branches: each computes every case
 * and then selects one, so that the compiler can run a loop of them in vectors. */
#pragma once

#include "backend/wg-half.h"
#include "cpu/kernels/wg-vector.h"

#define LOG2_E 0x1.71547652b82fep+0
#define LOG10_E 0x1.bcb7b1526e50ep-2
#define LN_2 0x1.62e42fefa39efp-1

/* Adding one of these rounds to a whole number, and leaves it in the low bits. */
#define ROUNDER_F32 0x1.8p23F
#define ROUNDER_F64 0x1.8p52

WG_INLINE uint64_t
double_to_bits (double value)
{
  uint64_t bits;

  memcpy (&bits, &value, sizeof bits);
  return bits;
}

WG_INLINE double
double_from_bits (uint64_t bits)
{
  double value;

  memcpy (&value, &bits, sizeof value);
  return value;
}

WG_INLINE double
power_of_two_f64 (double whole)
{
  return double_from_bits (double_to_bits (whole + (ROUNDER_F64 + 1023)) << 52);
}

/* The whole number nearest to @x times @factor. */
WG_INLINE double
round_product (double x, double factor)
{
  return fused_f64 (x, factor, ROUNDER_F64) - ROUNDER_F64;
}

/* These two leave NaN as it is. */
WG_INLINE double
at_most (double x, double limit)
{
  return limit < x ? limit : x;
}

WG_INLINE double
at_least (double x, double limit)
{
  return limit > x ? limit : x;
}

/* The coefficients begin with the highest power's. The odd and the even ones are summed in two
 * independent chains, which takes half the time of Horner's rule. The last step follows that rule,
 * because it rounds best. */
WG_INLINE double
evaluate_polynomial (const double *coefficients, int count, double x)
{
  double chains[2] = { coefficients[0], coefficients[1] };
  double square = x * x;

  UNROLLED
  for (int i = 2; i < count - 1; i++)
    chains[i % 2] = fused_f64 (chains[i % 2], square, coefficients[i]);
  return fused_f64 (fused_f64 (chains[(count - 1) % 2], x, chains[count % 2]), x,
                    coefficients[count - 1]);
}

#define POLYNOMIAL(coefficients, x)                                                                \
  evaluate_polynomial (coefficients, (int) (sizeof (coefficients) / sizeof (double)), x)

/* A positive, normal @x is the result times 2^*power. The result lies between √½ and √2. */
WG_INLINE double
split_power_of_two (double x, double *power)
{
  uint64_t bias = double_to_bits (1) - double_to_bits (0x1.6a09e667f3bcdp-1);
  uint64_t exponent = (double_to_bits (x) + bias) >> 52;

  *power = double_from_bits (double_to_bits (0x1p52) | exponent) - (0x1p52 + 1023);
  return double_from_bits (double_to_bits (x) - (exponent << 52) + double_to_bits (1));
}

/* @usual is a logarithm of @x, which is right if @x is positive and finite. */
WG_INLINE double
complete_logarithm (double x, double usual)
{
  double beyond = x == 0 ? -INFINITY : NAN;
  double positive = x < INFINITY ? usual : x;

  return x > 0 ? positive : beyond;
}
