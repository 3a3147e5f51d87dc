/* float16 and bfloat16, held in uint16_t. No branches, so that loops over these vectorise.
 * Narrowing rounds to nearest, ties to even, and keeps NaN a NaN. nvcc reads this header too. */
#pragma once

#include <string.h>

#include "backend/wg-dtype.h"

WG_INLINE float
wg_float_from_bits (uint32_t bits)
{
  float value;

  memcpy (&value, &bits, sizeof value);
  return value;
}

WG_INLINE uint32_t
wg_float_to_bits (float value)
{
  uint32_t bits;

  memcpy (&bits, &value, sizeof bits);
  return bits;
}

/* A float16 has 5 bits of exponent with a bias of 15, and 10 of fraction. A float has 8 with a bias
 * of 127, and 23. Magnitudes below 0x400 are subnormal, and those from 0x7c00 infinite or NaN. */
WG_INLINE float
wg_float16_to_float (uint16_t half)
{
  const uint32_t rebias = (127U - 15U) << 23;
  int32_t magnitude = half & 0x7fff;
  uint32_t normal = ((uint32_t) magnitude << 13) + (magnitude >= 0x7c00 ? 2 * rebias : rebias);
  uint32_t subnormal = wg_float_to_bits ((float) magnitude * 0x1p-24F);

  return wg_float_from_bits ((magnitude < 0x400 ? subnormal : normal) | (half & 0x8000U) << 16);
}

/* As bits of a float, 0x38800000 is the smallest normal float16, 0x47800000 is 65536, which is too
 * large for one, and 0x7f800000 is infinity. */
WG_INLINE uint16_t
wg_float_to_float16 (float value)
{
  const uint32_t rebias = (127U - 15U) << 23;
  uint32_t bits = wg_float_to_bits (value);
  int32_t magnitude = (int32_t) (bits & 0x7fffffffU);
  uint32_t normal = ((uint32_t) magnitude - rebias + 0xfff + (bits >> 13 & 1)) >> 13;
  /* Floats just above 0.5 are as far apart as subnormal halves, so the addition rounds for us. */
  uint32_t subnormal = wg_float_to_bits (wg_float_from_bits (magnitude) + 0.5F) - 0x3f000000U;
  uint32_t finite = magnitude < 0x38800000 ? subnormal : normal;
  uint32_t beyond = magnitude > 0x7f800000 ? 0x7e00 : 0x7c00;

  return (uint16_t) ((magnitude < 0x47800000 ? finite : beyond) | (bits >> 16 & 0x8000));
}

WG_INLINE float
wg_bfloat16_to_float (uint16_t half)
{
  return wg_float_from_bits ((uint32_t) half << 16);
}

WG_INLINE uint16_t
wg_float_to_bfloat16 (float value)
{
  uint32_t bits = wg_float_to_bits (value);
  uint32_t rounded = bits + 0x7fff + (bits >> 16 & 1);
  int32_t magnitude = (int32_t) (bits & 0x7fffffffU);
  uint32_t quiet_nan = bits | 0x400000;

  return (uint16_t) ((magnitude > 0x7f800000 ? quiet_nan : rounded) >> 16);
}
