/* Loops for any row of wg-reduce-ops.def. They serve the reductions that wg-reduce-loops.h has no
 * tuned loop for. Part of wg-typed-loops.h. */

#if IS_FLOATING
#define Total double
#define STEP(name) wg_reduce_##name##_f64
#else
#define Total int64_t
#define STEP(name) wg_reduce_##name##_i64
#endif

/* A row is reduced in this many independent totals, so that the loop fills several vectors. */
#define N_TOTALS 16

/* In the next three, @op is a constant. */
WG_INLINE Total
TYPED (take_element) (WgReduceOp op, Total total, T element)
{
  return STEP (combine) (op, total, STEP (element) (op, element));
}

WG_INLINE Total
TYPED (reduce_row) (WgReduceOp op, const T *row, int64_t n)
{
  Total totals[N_TOTALS];
  Total total = STEP (identity) (op);
  int64_t done = 0;

  for (int j = 0; j < N_TOTALS; j++)
    totals[j] = total;
  for (; n - done >= N_TOTALS; done += N_TOTALS)
    for (int j = 0; j < N_TOTALS; j++)
      totals[j] = TYPED (take_element) (op, totals[j], row[done + j]);

  for (int j = 0; j < N_TOTALS; j++)
    total = STEP (combine) (op, total, totals[j]);
  for (; done < n; done++)
    total = TYPED (take_element) (op, total, row[done]);
  return total;
}

WG_INLINE void
TYPED (reduce_columns) (WgReduceOp op, Total *restrict totals, const char *data, int64_t pitch,
                        int64_t rows, int64_t columns)
{
  for (int64_t j = 0; j < columns; j++)
    totals[j] = STEP (identity) (op);
  for (int64_t i = 0; i < rows; i++)
    {
      const T *row = (const T *) (data + i * pitch);

      for (int64_t j = 0; j < columns; j++)
        totals[j] = TYPED (take_element) (op, totals[j], row[j]);
    }
}

static void
TYPED (merge_total) (WgReduceOp op, WgPartial *into, Total total, int64_t count)
{
  WgPartial later = { .value.NUMBER = total, .count = count };

  wg_partial_merge (into, op, COMPUTE, &later);
}

static void
TYPED (general_fold_rows) (WgReduceOp op, WgPartial *into, const char *data, int64_t pitch,
                           int64_t rows, int64_t n, int64_t position)
{
  for (int64_t i = 0; i < rows; i++)
    {
      const T *row = (const T *) (data + i * pitch);
      Total total = 0;

      switch (op)
        {
#define WG_REDUCE_OP(id, ...)                                                                      \
  case WG_REDUCE_##id:                                                                             \
    total = TYPED (reduce_row) (WG_REDUCE_##id, row, n);                                           \
    break;
#include "backend/wg-reduce-ops.def"
#undef WG_REDUCE_OP
        default:
          break;
        }
      TYPED (merge_total) (op, &into[i], total, n);
    }
}

static void
TYPED (general_fold_columns) (WgReduceOp op, WgPartial *into, const char *data, int64_t pitch,
                              int64_t rows, int64_t columns, int64_t position)
{
  _Alignas(64) Total totals[WG_FOLD_MAX_COLUMNS];

  switch (op)
    {
#define WG_REDUCE_OP(id, ...)                                                                      \
  case WG_REDUCE_##id:                                                                             \
    TYPED (reduce_columns) (WG_REDUCE_##id, totals, data, pitch, rows, columns);                   \
    break;
#include "backend/wg-reduce-ops.def" /* NOLINT(readability-duplicate-include) */
#undef WG_REDUCE_OP
    default:
      return;
    }
  for (int64_t j = 0; j < columns; j++)
    TYPED (merge_total) (op, &into[j], totals[j], rows);
}

#undef Total
#undef STEP
#undef N_TOTALS
