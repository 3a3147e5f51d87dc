/* Running sums and products, and softmax, along one dense row. Part of wg-typed-loops.h. */

#if IS_FLOATING

/* Taking away the maximum keeps the exponentials from overflowing. It may ignore a NaN, which
 * reaches the whole row through the sum. */
WG_INLINE T
TYPED (softmax_shift) (const T *row, int64_t n)
{
  const bool maximum = true;
  const bool minds_nan = false;

  return TYPED (extreme_towards) (maximum, minds_nan, row, n);
}

static void
TYPED (softmax) (T *out, const T *row, int64_t n)
{
  T maximum = TYPED (softmax_shift) (row, n);
  T scale;

  INDEPENDENT
  for (int64_t i = 0; i < n; i++)
    out[i] = TYPED (softmax_weight) (row[i] - maximum);
  scale = (T) (1 / TYPED (sum) (out, n));
  for (int64_t i = 0; i < n; i++)
    out[i] *= scale;
}

/* The exponentials are summed this many at a time, because @out may be @row and cannot hold them.
 */
#define EXPONENTIALS_AT_ONCE 1024

static void
TYPED (log_softmax) (T *out, const T *row, int64_t n)
{
  _Alignas(64) T exponentials[EXPONENTIALS_AT_ONCE];
  T maximum = TYPED (softmax_shift) (row, n);
  double total = 0;
  T logarithm;

  for (int64_t done = 0; done < n; done += EXPONENTIALS_AT_ONCE)
    {
      int64_t count = LESSER (EXPONENTIALS_AT_ONCE, n - done);

      for (int64_t i = 0; i < count; i++)
        exponentials[i] = F (exp) (row[done + i] - maximum);
      total += TYPED (sum) (exponentials, count);
    }

  logarithm = (T) log (total);
  INDEPENDENT
  for (int64_t i = 0; i < n; i++)
    out[i] = row[i] - maximum - logarithm;
}

#endif

static void
TYPED (scan) (WgScanOp op, void *out, const void *row, int64_t n)
{
  const T *elements = row;
  T *results = out;
  Wide running = op == WG_SCAN_PRODUCT ? 1 : 0;

  if (op == WG_SCAN_SUM)
    for (int64_t i = 0; i < n; i++)
      {
        running += (Wide) elements[i];
        results[i] = (T) running;
      }
  else if (op == WG_SCAN_PRODUCT)
    for (int64_t i = 0; i < n; i++)
      {
        running *= (Wide) elements[i];
        results[i] = (T) running;
      }
#if IS_FLOATING
  else if (op == WG_SCAN_SOFTMAX)
    TYPED (softmax) (out, row, n);
  else
    TYPED (log_softmax) (out, row, n);
#endif
}
