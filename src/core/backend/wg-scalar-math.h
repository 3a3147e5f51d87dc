/* The functions that F () and I () name in wg-map-ops.def, with PyTorch's meaning. None of them
 * traps or overflows, whatever its arguments. nvcc reads this header too. */
#pragma once

#include <math.h>

#include "backend/wg-dtype.h"

/* The functions that the C library has, as X (the name here, its name for double). */
/* clang-format off */
#define WG_LIBM_UNARY(X)                                                                           \
  X (abs, fabs) X (floor, floor) X (ceil, ceil) X (rint, rint) X (trunc, trunc) X (sqrt, sqrt)     \
  X (exp, exp) X (exp2, exp2) X (expm1, expm1) X (log, log) X (log2, log2) X (log10, log10)        \
  X (log1p, log1p) X (sin, sin) X (cos, cos) X (tan, tan) X (asin, asin) X (acos, acos)            \
  X (atan, atan) X (sinh, sinh) X (cosh, cosh) X (tanh, tanh) X (asinh, asinh) X (acosh, acosh)    \
  X (atanh, atanh) X (erf, erf) X (erfc, erfc)
#define WG_LIBM_BINARY(X)                                                                          \
  X (fmod, fmod) X (pow, pow) X (atan2, atan2) X (hypot, hypot) X (copysign, copysign)

#define WG_DEFINE_UNARY(name, libm)                                                                \
  WG_INLINE float wg_##name##_f32 (float a) { return libm##f (a); }                                \
  WG_INLINE double wg_##name##_f64 (double a) { return libm (a); }
#define WG_DEFINE_BINARY(name, libm)                                                               \
  WG_INLINE float wg_##name##_f32 (float a, float b) { return libm##f (a, b); }                    \
  WG_INLINE double wg_##name##_f64 (double a, double b) { return libm (a, b); }

WG_LIBM_UNARY (WG_DEFINE_UNARY)
WG_LIBM_BINARY (WG_DEFINE_BINARY)
/* clang-format on */

/* Python's % and //. The quotient comes from the exact remainder, because floor (a / b) is one too
 * high where the division rounds up to a whole number, as in 1 // 0.1. */
#define WG_DEFINE_DIVISION(suffix, T)                                                              \
  WG_INLINE T wg_remainder_##suffix (T a, T b)                                                     \
  {                                                                                                \
    T rest = wg_fmod_##suffix (a, b);                                                              \
    return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;                                   \
  }                                                                                                \
  WG_INLINE T wg_floor_divide_##suffix (T a, T b)                                                  \
  {                                                                                                \
    T rest = wg_fmod_##suffix (a, b);                                                              \
    T near = (a - rest) / b - (T) (rest != 0 && (rest < 0) != (b < 0));                            \
    T whole = wg_floor_##suffix (near);                                                            \
    if (b == 0)                                                                                    \
      return a / b;                                                                                \
    if (near == 0)                                                                                 \
      return wg_copysign_##suffix (0, a / b);                                                      \
    return near - whole > (T) 0.5 ? whole + 1 : whole;                                             \
  }

/* clang-format off */
WG_DEFINE_DIVISION (f32, float)
WG_DEFINE_DIVISION (f64, double)
/* clang-format on */

#undef WG_DEFINE_UNARY
#undef WG_DEFINE_BINARY
#undef WG_DEFINE_DIVISION

WG_INLINE int64_t
wg_add_i64 (int64_t a, int64_t b)
{
  return (int64_t) ((uint64_t) a + (uint64_t) b);
}

WG_INLINE int64_t
wg_sub_i64 (int64_t a, int64_t b)
{
  return (int64_t) ((uint64_t) a - (uint64_t) b);
}

WG_INLINE int64_t
wg_mul_i64 (int64_t a, int64_t b)
{
  return (int64_t) ((uint64_t) a * (uint64_t) b);
}

/* A kernel cannot raise an error, so in these four a zero divisor gives 0. */
WG_INLINE int64_t
wg_trunc_divide_i64 (int64_t a, int64_t b)
{
  return b == 0 || b == -1 ? wg_mul_i64 (a, b) : a / b;
}

WG_INLINE int64_t
wg_fmod_i64 (int64_t a, int64_t b)
{
  return b == 0 || b == -1 ? 0 : a % b;
}

WG_INLINE int64_t
wg_floor_divide_i64 (int64_t a, int64_t b)
{
  return wg_trunc_divide_i64 (a, b) - (wg_fmod_i64 (a, b) != 0 && (a < 0) != (b < 0));
}

WG_INLINE int64_t
wg_remainder_i64 (int64_t a, int64_t b)
{
  int64_t rest = wg_fmod_i64 (a, b);

  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

/* A negative power is truncated to 0, except of 1 and -1. */
WG_INLINE int64_t
wg_pow_i64 (int64_t a, int64_t b)
{
  int64_t result = 1;

  if (b < 0 && a != 1 && a != -1)
    return 0;
  for (uint64_t bits = (uint64_t) b; bits != 0; bits >>= 1)
    {
      if (bits & 1)
        result = wg_mul_i64 (result, a);
      a = wg_mul_i64 (a, a);
    }
  return result;
}

/* A negative or excessive count shifts every bit out. */
WG_INLINE int64_t
wg_left_shift_i64 (int64_t a, int64_t b)
{
  return (uint64_t) b > 63 ? 0 : (int64_t) ((uint64_t) a << b);
}

WG_INLINE int64_t
wg_right_shift_i64 (int64_t a, int64_t b)
{
  return a >> ((uint64_t) b > 63 ? 63 : b);
}
