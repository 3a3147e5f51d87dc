/* The numbers of a WgGeneratePlan, from Philox 4x32-10 (Salmon, Moraes, Dror and Shaw, 2011).
 * Sequences, uniform and integer numbers are the same to the bit on every device; normal ones
 * differ by the rounding of log, sin and cos. nvcc reads this header too. */
#pragma once

#include <math.h>

#include "backend/wg-convert.h"
#include "backend/wg-plan.h"

#define WG_PHILOX_ROUNDS 10
#define WG_PHILOX_MULTIPLIER_0 0xD2511F53U
#define WG_PHILOX_MULTIPLIER_1 0xCD9E8D57U
#define WG_PHILOX_KEY_STEP_0 0x9E3779B9U
#define WG_PHILOX_KEY_STEP_1 0xBB67AE85U

/* 128 bits, low word first: a counter going in, and the bits of two elements coming out. */
typedef struct
{
  uint32_t w0;
  uint32_t w1;
  uint32_t w2;
  uint32_t w3;
} WgPhiloxBlock;

WG_INLINE WgPhiloxBlock
wg_philox (WgPhiloxBlock block, uint64_t key)
{
  uint32_t key0 = (uint32_t) key;
  uint32_t key1 = (uint32_t) (key >> 32);

#if defined(__GNUC__) && !defined(__CUDACC__)
#pragma GCC unroll 10
#endif
  for (int i = 0; i < WG_PHILOX_ROUNDS; i++)
    {
      uint64_t low = (uint64_t) WG_PHILOX_MULTIPLIER_0 * block.w0;
      uint64_t high = (uint64_t) WG_PHILOX_MULTIPLIER_1 * block.w2;

      block.w0 = (uint32_t) (high >> 32) ^ block.w1 ^ key0;
      block.w1 = (uint32_t) high;
      block.w2 = (uint32_t) (low >> 32) ^ block.w3 ^ key1;
      block.w3 = (uint32_t) low;
      key0 += WG_PHILOX_KEY_STEP_0;
      key1 += WG_PHILOX_KEY_STEP_1;
    }
  return block;
}

/* The bits for positions 2 * @pair and the next. The op is part of the counter, so that two
 * plans of different ops get unrelated numbers even where they use the same pair. */
WG_INLINE WgPhiloxBlock
wg_philox_pair (uint64_t seed, WgGenerateOp op, uint64_t pair)
{
  WgPhiloxBlock counter = {
    .w0 = (uint32_t) pair, .w1 = (uint32_t) (pair >> 32), .w2 = (uint32_t) op, .w3 = 0
  };

  return wg_philox (counter, seed);
}

WG_INLINE uint64_t
wg_philox_bits (WgPhiloxBlock block, bool odd)
{
  return odd ? (uint64_t) block.w3 << 32 | block.w2 : (uint64_t) block.w1 << 32 | block.w0;
}

/* The top @precision bits as a number in [0, 1). Built from pieces that fit int32, which more
 * processors can convert in vectors. */
WG_INLINE double
wg_philox_fraction (uint64_t bits, int precision)
{
  uint64_t kept = bits & ~(UINT64_MAX >> precision);

  return (int32_t) (kept >> 33) * 0x1p-31 + (int32_t) (kept >> 11 & 0x3fffff) * 0x1p-53;
}

/* offset + scale * x, rounded twice on every device. Left to itself, nvcc would round once. */
WG_INLINE double
wg_generate_affine (double offset, double scale, double x)
{
#ifdef __CUDA_ARCH__
  return __dadd_rn (offset, __dmul_rn (scale, x));
#else
  return offset + scale * x;
#endif
}

WG_INLINE double
wg_generate_uniform (uint64_t bits, double low, double high, WgDtype dtype)
{
  double fraction = wg_philox_fraction (bits, wg_dtype_precision (dtype));
  double value = wg_round_to_dtype (wg_generate_affine (low, high - low, fraction), dtype);

  return value < wg_round_to_dtype (high, dtype) ? value : low;
}

WG_INLINE int64_t
wg_generate_integer (uint64_t bits, int64_t low, int64_t high)
{
  uint64_t range = (uint64_t) high - (uint64_t) low;

#ifdef __CUDA_ARCH__
  return (int64_t) ((uint64_t) low + __umul64hi (bits, range));
#else
  return (int64_t) ((uint64_t) low + (uint64_t) ((unsigned __int128) bits * range >> 64));
#endif
}

/* The Box-Muller transform: a pair is sqrt (-2 log level) times cos (angle) and sin (angle). */
WG_INLINE double
wg_generate_normal_level (WgPhiloxBlock block)
{
  return 1 - wg_philox_fraction (wg_philox_bits (block, false), 53);
}

WG_INLINE double
wg_generate_normal_angle (WgPhiloxBlock block)
{
  return 6.283185307179586 * wg_philox_fraction (wg_philox_bits (block, true), 53);
}

/* Computes element @i of @plan and stores it at @to. */
WG_INLINE void
wg_generate_element (const WgGeneratePlan *plan, int64_t i, void *to)
{
  uint64_t position = plan->position + (uint64_t) i;
  bool odd = position & 1;
  WgPhiloxBlock block;

  if (plan->op == WG_GENERATE_SEQUENCE)
    {
      if (wg_dtype_is_float (plan->dtype))
        wg_store_f64 (to, plan->dtype,
                      wg_generate_affine (plan->first.f, plan->second.f, (double) i));
      else
        wg_store_i64 (
            to, plan->dtype,
            (int64_t) ((uint64_t) plan->first.i + (uint64_t) plan->second.i * (uint64_t) i));
      return;
    }

  block = wg_philox_pair (plan->seed, plan->op, position / 2);
  if (plan->op == WG_GENERATE_UNIFORM)
    wg_store_f64 (to, plan->dtype,
                  wg_generate_uniform (wg_philox_bits (block, odd), plan->first.f, plan->second.f,
                                       plan->dtype));
  else if (plan->op == WG_GENERATE_INTEGER)
    wg_store_i64 (to, plan->dtype,
                  wg_generate_integer (wg_philox_bits (block, odd), plan->first.i, plan->second.i));
  else
    {
      double angle = wg_generate_normal_angle (block);
      double normal =
          sqrt (-2 * log (wg_generate_normal_level (block))) * (odd ? sin (angle) : cos (angle));

      wg_store_f64 (to, plan->dtype, wg_generate_affine (plan->first.f, plan->second.f, normal));
    }
}
