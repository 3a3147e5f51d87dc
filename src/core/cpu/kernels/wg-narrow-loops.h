/* Dense loops for the usual ops on bools and narrow integers. Each is written as loading int64,
 * computing and storing. The compiler then sees that the narrow type gives the same result. */
#pragma once

#include "backend/wg-convert.h"
#include "backend/wg-scalar-math.h"
#include "cpu/kernels/wg-vector.h"
#include "cpu/wg-kernels.h"

#define I(name) wg_##name##_i64
#define WG_MAP_OP(id, name, n_inputs, rule, floating, integer)                                     \
  WG_INLINE MAYBE_UNUSED void narrow_##id (char *out, const void *const *inputs, WgDtype dtype,    \
                                           int64_t n)                                              \
  {                                                                                                \
    WgDtype result = WG_MAP_RULE_##rule == WG_MAP_RULE_BOOL ? WG_DTYPE_BOOL : dtype;               \
    const char *as = inputs[0];                                                                    \
    const char *bs = inputs[n_inputs > 1 ? 1 : 0];                                                 \
    const char *cs = inputs[n_inputs > 2 ? 2 : 0];                                                 \
    INDEPENDENT                                                                                    \
    for (int64_t i = 0; i < n; i++)                                                                \
      {                                                                                            \
        int64_t at = i * wg_dtype_size (dtype);                                                    \
        MAYBE_UNUSED int64_t a = wg_load_i64 (as + at, dtype);                                     \
        MAYBE_UNUSED int64_t b = wg_load_i64 (bs + at, dtype);                                     \
        MAYBE_UNUSED int64_t c = wg_load_i64 (cs + at, dtype);                                     \
        wg_store_i64 (out + i * wg_dtype_size (result), result, integer);                          \
      }                                                                                            \
  }
#include "backend/wg-map-ops.def"
#undef WG_MAP_OP
#undef I

/* clang-format off */
#define FOR_EACH_NARROW_OP(X, dtype)                                                               \
  X (NEG, dtype) X (ADD, dtype) X (SUB, dtype) X (MUL, dtype) X (MAXIMUM, dtype)                   \
  X (MINIMUM, dtype) X (CLAMP_MIN, dtype) X (CLAMP_MAX, dtype) X (EQ, dtype) X (NE, dtype)         \
  X (LT, dtype) X (LE, dtype) X (GT, dtype) X (GE, dtype) X (LOGICAL_NOT, dtype)                   \
  X (LOGICAL_AND, dtype) X (LOGICAL_OR, dtype) X (LOGICAL_XOR, dtype) X (BITWISE_NOT, dtype)       \
  X (BITWISE_AND, dtype) X (BITWISE_OR, dtype) X (BITWISE_XOR, dtype)
#define FOR_EACH_NARROW_LOOP(X)                                                                    \
  FOR_EACH_NARROW_OP (X, BOOL) FOR_EACH_NARROW_OP (X, UINT8) FOR_EACH_NARROW_OP (X, INT8)          \
  FOR_EACH_NARROW_OP (X, INT16) FOR_EACH_NARROW_OP (X, INT32)

#define DEFINE_LOOP(id, dtype)                                                                     \
  static void narrow_##id##_##dtype (void *out, const void *const *inputs,                         \
                                     const WgImmediate *parameters, int64_t n, bool streams)       \
  {                                                                                                \
    narrow_##id (out, inputs, WG_DTYPE_##dtype, n);                                                \
  }
#define LIST_LOOP(id, dtype) [WG_DTYPE_##dtype][WG_MAP_##id] = narrow_##id##_##dtype,

FOR_EACH_NARROW_LOOP (DEFINE_LOOP)

static const WgMapLoop narrow_loops[WG_N_DTYPES][WG_N_MAP_OPS] = { FOR_EACH_NARROW_LOOP (LIST_LOOP) };
/* clang-format on */

#undef FOR_EACH_NARROW_OP
#undef FOR_EACH_NARROW_LOOP
#undef DEFINE_LOOP
#undef LIST_LOOP
