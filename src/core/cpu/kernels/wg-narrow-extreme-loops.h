/* The extremes of integers below 64 bits, found without widening them. Part of wg-kernel-set.h. */
#pragma once

/* As offer_extreme_i64(), for @n elements of @dtype that lie @pitch apart. */
WG_INLINE void
offer_narrow_extreme (WgReduceOp op, WgPartial *into, int64_t best, const char *data, WgDtype dtype,
                      int64_t pitch, int64_t n, int64_t position)
{
  if (wg_partial_is_beaten (into, op, WG_COMPUTE_I64, (WgImmediate){ .i = best }))
    {
      int64_t i = 0;

      if (op == WG_REDUCE_ARGMIN || op == WG_REDUCE_ARGMAX)
        while (i < n - 1 && wg_load_i64 (data + i * pitch, dtype) != best)
          i++;
      into->value.i = best;
      into->extra.i = position + i;
    }
  into->count += n;
}

#define GREATER(a, b) ((a) > (b) ? (a) : (b))

/* clang-format off */
#define DEFINE_FOLDS(dtype, T)                                                                     \
  static void extreme_rows_##dtype (WgReduceOp op, WgPartial *into, const char *data,              \
                                    int64_t pitch, int64_t rows, int64_t n, int64_t position)      \
  {                                                                                                \
    for (int64_t i = 0; i < rows; i++, data += pitch)                                              \
      {                                                                                            \
        const T *row = (const T *) data;                                                           \
        T best = row[0];                                                                           \
        if (wg_reduce_seeks_maximum (op))                                                          \
          {                                                                                        \
            PRAGMA (GCC unroll 4)                                                                  \
            for (int64_t j = 0; j < n; j++)                                                        \
              best = GREATER (best, row[j]);                                                       \
          }                                                                                        \
        else                                                                                       \
          {                                                                                        \
            PRAGMA (GCC unroll 4)                                                                  \
            for (int64_t j = 0; j < n; j++)                                                        \
              best = LESSER (best, row[j]);                                                        \
          }                                                                                        \
        offer_narrow_extreme (op, &into[i], best, data, WG_DTYPE_##dtype, sizeof (T), n,           \
                              position);                                                           \
      }                                                                                            \
  }                                                                                                \
  static void extreme_columns_##dtype (WgReduceOp op, WgPartial *into, const char *data,           \
                                       int64_t pitch, int64_t rows, int64_t n, int64_t position)   \
  {                                                                                                \
    T best[WG_FOLD_MAX_COLUMNS];                                                                   \
    memcpy (best, data, n * sizeof (T));                                                           \
    for (int64_t i = 1; i < rows; i++)                                                             \
      {                                                                                            \
        const T *row = (const T *) (data + i * pitch);                                             \
        if (wg_reduce_seeks_maximum (op))                                                          \
          for (int64_t j = 0; j < n; j++)                                                          \
            best[j] = GREATER (best[j], row[j]);                                                   \
        else                                                                                       \
          for (int64_t j = 0; j < n; j++)                                                          \
            best[j] = LESSER (best[j], row[j]);                                                    \
      }                                                                                            \
    for (int64_t j = 0; j < n; j++)                                                                \
      offer_narrow_extreme (op, &into[j], best[j], data + j * sizeof (T), WG_DTYPE_##dtype, pitch, \
                            rows, position);                                                       \
  }
#define LIST_FOLDS(dtype, T)                                                                       \
  [WG_DTYPE_##dtype] = { .rows = extreme_rows_##dtype, .columns = extreme_columns_##dtype },
#define FOR_EACH_TYPE(X) X (UINT8, uint8_t) X (INT8, int8_t) X (INT16, int16_t) X (INT32, int32_t)

FOR_EACH_TYPE (DEFINE_FOLDS)

static const WgFolds narrow_extremes[WG_N_DTYPES] = { FOR_EACH_TYPE (LIST_FOLDS) };
/* clang-format on */

#undef GREATER
#undef DEFINE_FOLDS
#undef LIST_FOLDS
#undef FOR_EACH_TYPE
