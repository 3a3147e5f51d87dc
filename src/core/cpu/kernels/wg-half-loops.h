/* Dense arithmetic on float16 and bfloat16, which widens, computes and rounds within registers. The
 * second input is NULL where it is a number, and that is then the first parameter. */
#pragma once

#include "backend/wg-convert.h"
#include "cpu/kernels/wg-vector.h"

WG_INLINE float
combine_floats (WgMapOp op, float a, float b)
{
  if (op == WG_MAP_ADD || op == WG_MAP_SUB)
    return op == WG_MAP_ADD ? a + b : a - b;
  return op == WG_MAP_MUL ? a * b : a / b;
}

/* Leaves the nearest bfloat16 in the upper 16 bits. A NaN stays one only if its lower 16 bits are
 * zero, as they are in a NaN that comes from arithmetic on bfloat16. */
WG_INLINE uint32_t
round_to_upper_half (float value)
{
  uint32_t bits = wg_float_to_bits (value);

  return bits + 0x7fff + (bits >> 16 & 1);
}

/* This and the next give the number of elements that they have done. A 32-bit word holds two
 * bfloat16 values, and each needs only a shift or a mask to become a float32 in the same lane. */
WG_INLINE int64_t
combine_bfloat16 (WgMapOp op, char *out, const char *a, const char *b, float number, int64_t n)
{
  const uint32_t upper = 0xffff0000;

  INDEPENDENT
  for (int64_t i = 0; i < n / 2; i++)
    {
      uint32_t as;
      uint32_t bs = 0;
      uint32_t result;

      memcpy (&as, a + i * sizeof as, sizeof as);
      if (b != NULL)
        memcpy (&bs, b + i * sizeof bs, sizeof bs);

      float low = combine_floats (op, wg_float_from_bits (as << 16),
                                  b != NULL ? wg_float_from_bits (bs << 16) : number);
      float high = combine_floats (op, wg_float_from_bits (as & upper),
                                   b != NULL ? wg_float_from_bits (bs & upper) : number);

      result = round_to_upper_half (low) >> 16 | (round_to_upper_half (high) & upper);
      memcpy (out + i * sizeof result, &result, sizeof result);
    }
  return n / 2 * 2;
}

WG_INLINE int64_t
combine_float16 (WgMapOp op, char *out, const char *a, const char *b, float number, int64_t n)
{
  int64_t done = 0;

#ifdef HAS_X86_VECTORS
  for (; n - done >= 8; done += 8)
    {
      float as[8];
      float bs[8];

      widen_eight_halves (as, a + 2 * done);
      if (b != NULL)
        widen_eight_halves (bs, b + 2 * done);
      PRAGMA (GCC unroll 1)
      for (int i = 0; i < 8; i++)
        as[i] = combine_floats (op, as[i], b != NULL ? bs[i] : number);
      narrow_eight_floats (out + 2 * done, as);
    }
#endif
  return done;
}

WG_INLINE void
combine_halves (WgMapOp op, WgDtype dtype, char *out, const char *a, const char *b, float number,
                int64_t n)
{
  int64_t done = dtype == WG_DTYPE_BFLOAT16 ? combine_bfloat16 (op, out, a, b, number, n)
                                            : combine_float16 (op, out, a, b, number, n);

  INDEPENDENT
  for (int64_t i = done; i < n; i++)
    {
      float second = b != NULL ? wg_load_f32 (b + 2 * i, dtype) : number;

      wg_store_f32 (out + 2 * i, dtype,
                    combine_floats (op, wg_load_f32 (a + 2 * i, dtype), second));
    }
}

/* clang-format off */
#define FOR_EACH_HALF_OP(X, dtype) X (ADD, dtype) X (SUB, dtype) X (MUL, dtype) X (DIV, dtype)
#define FOR_EACH_HALF_LOOP(X) FOR_EACH_HALF_OP (X, FLOAT16) FOR_EACH_HALF_OP (X, BFLOAT16)

#define DEFINE_LOOP(id, dtype)                                                                     \
  static void half_##id##_##dtype (void *out, const void *const *inputs,                           \
                                   const WgImmediate *parameters, int64_t n, bool streams)         \
  {                                                                                                \
    const char *a = inputs[0];                                                                     \
    const char *b = inputs[1];                                                                     \
    if (b != NULL)                                                                                 \
      combine_halves (WG_MAP_##id, WG_DTYPE_##dtype, out, a, b, 0, n);                             \
    else                                                                                           \
      combine_halves (WG_MAP_##id, WG_DTYPE_##dtype, out, a, NULL, (float) parameters[0].f, n);    \
  }
#define LIST_LOOP(id, dtype) [WG_DTYPE_##dtype][WG_MAP_##id] = half_##id##_##dtype,

FOR_EACH_HALF_LOOP (DEFINE_LOOP)

static const WgMapLoop half_loops[WG_N_DTYPES][WG_N_MAP_OPS] = { FOR_EACH_HALF_LOOP (LIST_LOOP) };
/* clang-format on */

#undef FOR_EACH_HALF_OP
#undef FOR_EACH_HALF_LOOP
#undef DEFINE_LOOP
#undef LIST_LOOP
