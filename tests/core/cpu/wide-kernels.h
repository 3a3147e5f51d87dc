/* The kernels of AVX-512 with its bfloat16 extension, for any processor. The compiler builds the
 * 64-byte vectors from whatever there is, and a function here stands for the one instruction. */
#pragma once

#include <math.h>
#include <stdatomic.h>

#include "backend/wg-half.h"

static atomic_bool has_used_pairs;

static float
flush_subnormal (float value)
{
  return fpclassify (value) == FP_SUBNORMAL ? copysignf (0, value) : value;
}

/* VDPBF16PS adds the product of the upper halves and then that of the lower ones. It rounds to
 * nearest after each, and treats subnormal inputs and results as zero. */
__attribute__ ((noinline)) static void
emulate_vdpbf16ps (void *sums, const void *a, const void *b)
{
  float lanes[16];
  uint16_t as[32];
  uint16_t bs[32];

  memcpy (lanes, sums, sizeof lanes);
  memcpy (as, a, sizeof as);
  memcpy (bs, b, sizeof bs);
  for (int i = 31; i >= 0; i--)
    lanes[i / 2] = flush_subnormal (fmaf (flush_subnormal (wg_bfloat16_to_float (as[i])),
                                          flush_subnormal (wg_bfloat16_to_float (bs[i])),
                                          flush_subnormal (lanes[i / 2])));
  memcpy (sums, lanes, sizeof lanes);
  atomic_store_explicit (&has_used_pairs, true, memory_order_relaxed);
}

#define WG_SET_SYMBOL wide_kernels
#define WG_SET_NAME "wide"
#define WG_VECTOR_BYTES 64
#define WG_TILE_VECTORS 4
#define add_product_pairs(sum, a, b) emulate_vdpbf16ps (&(sum), &(a), &(b))
#include "cpu/kernels/wg-kernel-set.h"
