/* Tuned loops that fold each row, or each column, into a partial result. Part of wg-typed-loops.h.
 * A reduction without one gets those of wg-general-reduce-loops.h. */

#define ROW(index) ((const T *) (data + (index) *pitch))
#define SUM_OF_EIGHT(at)                                                                           \
  (((at (0) + at (1)) + (at (2) + at (3))) + ((at (4) + at (5)) + (at (6) + at (7))))

/* A term of a sum. @squares is a constant, and the 1 gives both sides the same vector type. */
#define TERM(x) (squares ? (x) * (x) : (x) *1)

/* Memory is faster when two long stretches of it are read at once. So a sum takes two rows
 * together, or the two halves of a row that has at least LONG_SUM elements. */
#define STREAMS 2
#define LONG_SUM 8192

/* Sums @streams rows, a constant. It adds in a tree, and moves on to the wide type before rounding
 * errors can pile up. */
WG_INLINE void
TYPED (sum_together) (int streams, bool squares, Wide *totals, const char *data, int64_t pitch,
                      int64_t n)
{
  Wide lanes[STREAMS][LANES / 2] = { { 0 } };
  int64_t i = 0;

  while (n - i >= LANES)
    {
      int64_t end = LESSER (n, i + 128 * LANES);
      Vector sums[STREAMS] = { { 0 } };

#define AT(k) TERM (((const Vector *) (ROW (s) + i))[k])
      for (; end - i >= 8 * LANES; i += 8 * LANES)
        {
          UNROLLED
          for (int s = 0; s < streams; s++)
            sums[s] += SUM_OF_EIGHT (AT);
        }
      for (; end - i >= LANES; i += LANES)
        {
          UNROLLED
          for (int s = 0; s < streams; s++)
            sums[s] += AT (0);
        }
#undef AT
      UNROLLED
      for (int s = 0; s < streams; s++)
        for (int j = 0; j < LANES / 2; j++)
          lanes[s][j] += (Wide) sums[s][j] + (Wide) sums[s][j + LANES / 2];
    }

  for (int s = 0; s < streams; s++)
    {
      Wide total = 0;

      for (int j = 0; j < LANES / 2; j++)
        total += lanes[s][j];
      for (int64_t j = i; j < n; j++)
        total += (Wide) TERM ((Wrapping) ROW (s)[j]);
      totals[s] = total;
    }
}

static void
TYPED (sum_streams) (bool squares, Wide *totals, const char *data, int64_t pitch, int64_t n)
{
  if (squares)
    TYPED (sum_together) (STREAMS, true, totals, data, pitch, n);
  else
    TYPED (sum_together) (STREAMS, false, totals, data, pitch, n);
}

WG_INLINE Wide
TYPED (sum_terms) (bool squares, const T *row, int64_t n)
{
  int64_t half = n >= LONG_SUM ? n / (STREAMS * LANES) * LANES : 0;
  const char *after_halves = (const char *) (row + STREAMS * half);
  Wide halves[STREAMS] = { 0 };
  Wide rest;

  if (half > 0)
    TYPED (sum_streams) (squares, halves, (const char *) row, half * SIZE, half);
  TYPED (sum_together) (1, squares, &rest, after_halves, 0, n - STREAMS * half);
  return halves[0] + halves[1] + rest;
}

static inline Wide
TYPED (sum) (const T *row, int64_t n)
{
  return TYPED (sum_terms) (false, row, n);
}

WG_INLINE void
TYPED (add_to_partial) (WgPartial *into, Wide sum, int64_t count)
{
  wg_partial_add (into, COMPUTE, (WgImmediate){ .NUMBER = sum });
  into->count += count;
}

/* A row has the same sum whether it is read with others or alone. */
WG_INLINE void
TYPED (sum_rows) (bool squares, WgPartial *into, const char *data, int64_t pitch, int64_t rows,
                  int64_t n)
{
  int64_t apart = n < LONG_SUM ? rows / STREAMS : 0;
  Wide totals[STREAMS];

  for (int64_t row = 0; row < apart; row++)
    {
      TYPED (sum_streams) (squares, totals, data + row * pitch, apart * pitch, n);
      for (int s = 0; s < STREAMS; s++)
        TYPED (add_to_partial) (&into[row + s * apart], totals[s], n);
    }
  for (int64_t row = STREAMS * apart; row < rows; row++)
    TYPED (add_to_partial) (&into[row], TYPED (sum_terms) (squares, ROW (row), n), n);
}

WG_INLINE void
TYPED (sum_columns) (bool squares, WgPartial *into, const char *data, int64_t pitch, int64_t rows,
                     int64_t columns)
{
  _Alignas(64) Wrapping sums[WG_FOLD_MAX_COLUMNS];
  int64_t row = 0;

  memset (sums, 0, columns * SIZE);
#define AT(k) TERM ((Wrapping) ROW (row + (k))[j])
  for (; rows - row >= 8; row += 8)
    for (int64_t j = 0; j < columns; j++)
      sums[j] += SUM_OF_EIGHT (AT);
  for (; row < rows; row++)
    for (int64_t j = 0; j < columns; j++)
      sums[j] += AT (0);
#undef AT

  for (int64_t j = 0; j < columns; j++)
    TYPED (add_to_partial) (&into[j], sums[j], rows);
}

WG_INLINE bool
TYPED (has_nan) (T a, T b)
{
#if IS_FLOATING
  return isunordered (a, b);
#else
  return false;
#endif
}

/* A NaN replaces the best value, and then stays, because every comparison with it is false. */
WG_INLINE T
TYPED (better) (bool maximum, T best, T value)
{
  int is_beyond = maximum ? value > best : value < best;
  bool wins = (is_beyond | (int) TYPED (has_nan) (value, value)) != 0;

  return wins ? value : best;
}

static void
TYPED (column_extremes) (bool maximum, T *restrict best, const char *data, int64_t pitch,
                         int64_t rows, int64_t columns)
{
  memcpy (best, data, columns * SIZE);
  for (int64_t row = 1; row < rows; row++)
    if (maximum)
      for (int64_t j = 0; j < columns; j++)
        best[j] = TYPED (better) (true, best[j], ROW (row)[j]);
    else
      for (int64_t j = 0; j < columns; j++)
        best[j] = TYPED (better) (false, best[j], ROW (row)[j]);
}

/* The same without the care for NaN, which makes it one instruction. */
WG_INLINE T
TYPED (further) (bool maximum, T best, T value)
{
  if (maximum)
    return best > value ? best : value;
  return best < value ? best : value;
}

/* With @minds_nan, a NaN in the row gives NaN. Without, it may give any element. NaNs are tracked
 * in an array of their own, so that the loop over the extremes can use further(). */
WG_INLINE T
TYPED (extreme_towards) (bool maximum, bool minds_nan, const T *row, int64_t n)
{
  T lanes[4 * LANES];
  T nans[2 * LANES] = { 0 };
  T best = row[0];

  if (n < 4 * LANES)
    {
      for (int64_t i = 1; i < n; i++)
        best = TYPED (better) (maximum, best, row[i]);
      return best;
    }

  memcpy (lanes, row, sizeof lanes);
  for (int64_t i = 0; i < n; i += 4 * LANES)
    {
      /* The last step goes back over some elements, which changes no extreme. */
      const T *next = row + LESSER (i, n - 4 * LANES);

      PRAGMA (GCC unroll 4)
      for (int j = 0; j < 4 * LANES; j++)
        lanes[j] = TYPED (further) (maximum, lanes[j], next[j]);
      for (int j = 0; j < 2 * LANES && minds_nan; j++)
        nans[j] = TYPED (has_nan) (next[j], next[j + 2 * LANES]) ? 1 : nans[j];
    }

  UNROLLED
  for (int width = 2 * LANES; width > 0; width /= 2)
    for (int j = 0; j < width; j++)
      lanes[j] = TYPED (further) (maximum, lanes[j], lanes[j + width]);
#if IS_FLOATING
  for (int j = 0; j < 2 * LANES; j++)
    if (nans[j] != 0)
      return NAN;
#endif
  return lanes[0];
}

static T
TYPED (extreme) (bool maximum, const T *row, int64_t n)
{
  return maximum ? TYPED (extreme_towards) (true, true, row, n)
                 : TYPED (extreme_towards) (false, true, row, n);
}

/* Looks for the position only if this extreme is the best so far, which soon becomes rare. */
WG_INLINE void
TYPED (offer_extreme) (WgReduceOp op, WgPartial *into, T best, const char *data, int64_t pitch,
                       int64_t n, int64_t position)
{
  WgImmediate value = { .NUMBER = best };

  if (wg_partial_is_beaten (into, op, COMPUTE, value))
    {
      int64_t i = 0;

      if (op == WG_REDUCE_ARGMIN || op == WG_REDUCE_ARGMAX)
        while (i < n - 1 && *ROW (i) != best && !TYPED (has_nan) (*ROW (i), *ROW (i)))
          i++;
      into->value = value;
      into->extra.i = position + i;
    }
  into->count += n;
}

/* Measures from the first element, so that equal elements have a variance of exactly zero. */
WG_INLINE void
TYPED (find_moments) (WgPartial *moments, const char *data, int64_t pitch, int64_t n)
{
  double origin = (double) *ROW (0);
  double sum = 0;
  double squares = 0;
  double mean;

#pragma omp simd reduction(+ : sum)
  for (int64_t i = 0; i < n; i++)
    sum += (double) *ROW (i) - origin;
  mean = sum / (double) n;
#pragma omp simd reduction(+ : squares)
  for (int64_t i = 0; i < n; i++)
    squares += ((double) *ROW (i) - origin - mean) * ((double) *ROW (i) - origin - mean);
  moments->value.f = origin + mean;
  moments->extra.f = squares;
}

/* Products, any, all and variances, of @n elements @pitch apart. */
WG_INLINE void
TYPED (fold_line) (WgReduceOp op, WgPartial *into, const char *data, int64_t pitch, int64_t n)
{
  WgPartial line = { .count = n };
  Wide product = 1;
  int64_t nonzero = 0;

  if (op == WG_REDUCE_VARIANCE)
    TYPED (find_moments) (&line, data, pitch, n);
  else if (op == WG_REDUCE_PRODUCT)
    {
#pragma omp simd reduction(* : product)
      for (int64_t i = 0; i < n; i++)
        product *= (Wide) *ROW (i);
      line.value.NUMBER = product;
    }
  else
    {
      for (int64_t i = 0; i < n; i++)
        nonzero += *ROW (i) != 0;
      line.value.NUMBER = op == WG_REDUCE_ANY ? nonzero > 0 : nonzero == n;
    }
  wg_partial_merge (into, op, COMPUTE, &line);
}

static void
TYPED (fold_rows) (WgReduceOp op, WgPartial *into, const char *data, int64_t pitch, int64_t rows,
                   int64_t n, int64_t position)
{
  if (op == WG_REDUCE_SUM)
    TYPED (sum_rows) (false, into, data, pitch, rows, n);
  else if (wg_reduce_seeks_extreme (op))
    for (int64_t row = 0; row < rows; row++)
      {
        T best = TYPED (extreme) (wg_reduce_seeks_maximum (op), ROW (row), n);

        TYPED (offer_extreme) (op, &into[row], best, data + row * pitch, SIZE, n, position);
      }
  else
    for (int64_t row = 0; row < rows; row++)
      TYPED (fold_line) (op, &into[row], data + row * pitch, SIZE, n);
}

static void
TYPED (fold_columns) (WgReduceOp op, WgPartial *into, const char *data, int64_t pitch, int64_t rows,
                      int64_t columns, int64_t position)
{
  _Alignas(64) T best[WG_FOLD_MAX_COLUMNS];

  if (op == WG_REDUCE_SUM)
    TYPED (sum_columns) (false, into, data, pitch, rows, columns);
  else if (wg_reduce_seeks_extreme (op))
    {
      TYPED (column_extremes) (wg_reduce_seeks_maximum (op), best, data, pitch, rows, columns);
      for (int64_t j = 0; j < columns; j++)
        TYPED (offer_extreme) (op, &into[j], best[j], data + j * SIZE, pitch, rows, position);
    }
  else
    for (int64_t j = 0; j < columns; j++)
      TYPED (fold_line) (op, &into[j], data + j * SIZE, pitch, rows);
}

static void
TYPED (sum_squared_rows) (WgReduceOp op, WgPartial *into, const char *data, int64_t pitch,
                          int64_t rows, int64_t n, int64_t position)
{
  TYPED (sum_rows) (true, into, data, pitch, rows, n);
}

static void
TYPED (sum_squared_columns) (WgReduceOp op, WgPartial *into, const char *data, int64_t pitch,
                             int64_t rows, int64_t columns, int64_t position)
{
  TYPED (sum_columns) (true, into, data, pitch, rows, columns);
}

#undef TERM
#undef ROW
#undef SUM_OF_EIGHT
