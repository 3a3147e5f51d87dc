/* Replaces functions of wg-scalar-math.h with ones that vectorise. docs/performance.md states their
 * errors, and test-cpu-accuracy.c holds them to it. */
#pragma once

#include "backend/wg-scalar-math.h"
#include "cpu/kernels/wg-math-widened.h"

#ifdef HAS_FUSED_MULTIPLY_ADD
#include "cpu/kernels/wg-math-circular.h"
#include "cpu/kernels/wg-math-hyperbolic.h"
#endif

/* e^x is (1 + the result) times 2^*power. The polynomial is a minimax fit. */
WG_INLINE float
exp_excess_f32 (float x, int32_t *power)
{
  float rounded = fused_f32 (x, (float) LOG2_E, ROUNDER_F32);
  float n = rounded - ROUNDER_F32;
  float r = fused_f32 (n, -0x1.7f7d1cp-20F, fused_f32 (n, -0x1.62e4p-1F, x));
  float p = fused_f32 (0x1.6a509cp-10F, r, 0x1.123994p-7F);

  p = fused_f32 (p, r, 0x1.5558aep-5F);
  p = fused_f32 (p, r, 0x1.555492p-3F);
  p = fused_f32 (p, r, 0x1.fffffcp-2F);
  *power = (int32_t) (wg_float_to_bits (rounded) - wg_float_to_bits (ROUNDER_F32));
  return fused_f32 (p, r * r, r);
}

WG_INLINE float
power_of_two_f32 (int32_t power)
{
  return wg_float_from_bits (((uint32_t) power + 127) << 23);
}

/* Scaling in two steps reaches the subnormals and infinity with one rounding. */
WG_INLINE float
vector_exp_f32 (float x)
{
  int32_t power;
  float excess = exp_excess_f32 (fabsf (x) > 128 ? copysignf (128, x) : x, &power);
  float half = power_of_two_f32 (power >> 1);

  return fused_f32 (excess, half, half) * power_of_two_f32 (power - (power >> 1));
}

/* 2^64 e^x, for x <= 0. A softmax divides the factor out again. It keeps the result from being
 * subnormal, so one scaling step is enough. Below -128, e^x is too small to count. */
WG_INLINE float
softmax_weight_f32 (float x)
{
  int32_t power;
  float excess = exp_excess_f32 (x < -128 ? -128 : x, &power);
  float scale = power_of_two_f32 ((int32_t) ((uint32_t) power + 64));

  return fused_f32 (excess, scale, scale);
}

WG_INLINE double
vector_exp_f64 (double unbounded)
{
  static const double inverse_factorials[] = {
    1.0 / 479001600, 1.0 / 39916800, 1.0 / 3628800, 1.0 / 362880, 1.0 / 40320, 1.0 / 5040,
    1.0 / 720,       1.0 / 120,      1.0 / 24,      1.0 / 6,      1.0 / 2,
  };
  double x = fabs (unbounded) > 1024 ? copysign (1024, unbounded) : unbounded;
  double n = round_product (x, LOG2_E);
  double half = round_product (n, 0.5);
  double r = fused_f64 (n, -0x1.a39ef35793c76p-33, fused_f64 (n, -0x1.62e42feep-1, x));
  double p = 1.0 / 6227020800;

  UNROLLED
  for (size_t i = 0; i < sizeof inverse_factorials / sizeof (double); i++)
    p = fused_f64 (p, r, inverse_factorials[i]);
  return (1 + fused_f64 (p, r * r, r)) * power_of_two_f64 (half) * power_of_two_f64 (n - half);
}

/* 1 - 2 / (e^2x + 1) cancels near zero, so a minimax polynomial takes over there. */
WG_INLINE float
vector_tanh_f32 (float x)
{
  float magnitude = fabsf (x);
  float square = x * x;
  int32_t power;
  float mantissa = 1 + exp_excess_f32 (magnitude + magnitude, &power);
  float far = 1 - 2 / fused_f32 (mantissa, power_of_two_f32 (power), 1);
  float p = fused_f32 (-0x1.750ce2p-8F, square, 0x1.51f8cep-6F);

  p = fused_f32 (p, square, -0x1.b835a4p-5F);
  p = fused_f32 (p, square, 0x1.1106f6p-3F);
  p = fused_f32 (p, square, -0x1.555532p-2F);
  p = fused_f32 (p * square, magnitude, magnitude);
  far = magnitude > 10 ? 1 : far;
  return copysignf (magnitude >= 0.625F ? far : p, x);
}

#define wg_exp_f32 vector_exp_f32
#define wg_exp_f64 vector_exp_f64
#define softmax_weight_f64 vector_exp_f64
#define wg_tanh_f32 vector_tanh_f32

#ifdef HAS_FUSED_MULTIPLY_ADD
#define wg_exp2_f64 vector_exp2_f64
#define wg_expm1_f64 vector_expm1_f64
#define wg_log_f64 vector_log_f64
#define wg_log2_f64 vector_log2_f64
#define wg_log10_f64 vector_log10_f64
#define wg_log1p_f64 vector_log1p_f64
#define wg_asin_f64 vector_asin_f64
#define wg_acos_f64 vector_acos_f64
#define wg_atan_f64 vector_atan_f64
#define wg_asinh_f64 vector_asinh_f64
#define wg_acosh_f64 vector_acosh_f64
#define wg_atanh_f64 vector_atanh_f64
#else
#define moderate_sin sin
#define moderate_cos cos
#endif

/* glibc's float32 vector functions are off by up to 4 ULPs, which is too much. Its float64 ones,
 * rounded to float32, are as good as exact, and are still faster than a scalar call. */
#ifdef WG_HAVE_LIBMVEC
#define WG_VECTORISED __attribute__ ((simd ("notinbranch"), const, nothrow))
#else
#define WG_VECTORISED __attribute__ ((const, nothrow))
#endif

#define WG_WIDEN_UNARY(name)                                                                       \
  WG_VECTORISED double wide_##name (double) __asm__(#name);                                        \
  WG_INLINE float widened_##name (float a)                                                         \
  {                                                                                                \
    return (float) wide_##name (a);                                                                \
  }
#define WG_WIDEN_BINARY(name)                                                                      \
  WG_VECTORISED double wide_##name (double, double) __asm__(#name);                                \
  WG_INLINE float widened_##name (float a, float b)                                                \
  {                                                                                                \
    return (float) wide_##name (a, b);                                                             \
  }

/* clang-format off */
WG_WIDEN_UNARY (sin) WG_WIDEN_UNARY (cos) WG_WIDEN_UNARY (tan) WG_WIDEN_UNARY (asin)
WG_WIDEN_UNARY (acos) WG_WIDEN_UNARY (atan) WG_WIDEN_UNARY (sinh) WG_WIDEN_UNARY (cosh)
WG_WIDEN_UNARY (asinh) WG_WIDEN_UNARY (acosh) WG_WIDEN_UNARY (erf) WG_WIDEN_UNARY (erfc)
WG_WIDEN_BINARY (atan2) WG_WIDEN_BINARY (hypot)
/* clang-format on */

#define wg_exp2_f32 widened_exp2
#define wg_expm1_f32 widened_expm1
#define wg_log_f32 widened_log
#define wg_log2_f32 widened_log2
#define wg_log10_f32 widened_log10
#define wg_log1p_f32 widened_log1p
#define wg_sin_f32 widened_sin
#define wg_cos_f32 widened_cos
#define wg_tan_f32 widened_tan
#define wg_asin_f32 widened_asin
#define wg_acos_f32 widened_acos
#define wg_atan_f32 widened_atan
#define wg_sinh_f32 widened_sinh
#define wg_cosh_f32 widened_cosh
#define wg_asinh_f32 widened_asinh
#define wg_acosh_f32 widened_acosh
#define wg_atanh_f32 widened_atanh
#define wg_erf_f32 widened_erf
#define wg_erfc_f32 widened_erfc
#define wg_atan2_f32 widened_atan2
#define wg_hypot_f32 widened_hypot
