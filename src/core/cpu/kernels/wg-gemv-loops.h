/* Products of a matrix and a vector, where a tile would be mostly padding. Part of
 * wg-typed-loops.h. */

/* Sums move on to the wide type after this many terms in each lane. */
#define TERMS_PER_LANE 64

#define AT(data, k) ((const Vector *) ((const T *) (data) + i))[k]

static void
TYPED (dot) (void *out, const void *a, const void *b, int64_t n)
{
  Wide lanes[LANES] = { 0 };
  Wide total = 0;
  int64_t i = 0;

  while (n - i >= LANES)
    {
      int64_t end = LESSER (n, i + 4 * TERMS_PER_LANE * LANES);
      Vector sum = { 0 };

      for (; end - i >= 4 * LANES; i += 4 * LANES)
        sum += (AT (a, 0) * AT (b, 0) + AT (a, 1) * AT (b, 1))
               + (AT (a, 2) * AT (b, 2) + AT (a, 3) * AT (b, 3));
      for (; end - i >= LANES; i += LANES)
        sum += AT (a, 0) * AT (b, 0);
      for (int lane = 0; lane < LANES; lane++)
        lanes[lane] += sum[lane];
    }
  for (int lane = 0; lane < LANES; lane++)
    total += lanes[lane];
  for (; i < n; i++)
    total += (Wide) ((const T *) a)[i] * (Wide) ((const T *) b)[i];
  *(T *) out = (T) total;
}

#undef AT
#define TERM(k) ((Wrapping) ((const T *) (matrix + (p + (k)) * pitch))[j] * weights[k])
#define WEIGHT(k) ((Wrapping) (*(const T *) (vector + (p + (k)) * stride)))

/* out[columns] = vector[rows] times matrix[rows][columns]. */
static void
TYPED (weigh_rows) (void *out, const char *vector, int64_t stride, const char *matrix,
                    int64_t pitch, int64_t rows, int64_t columns)
{
  Wide totals[WG_FOLD_MAX_COLUMNS];
  Wrapping sums[WG_FOLD_MAX_COLUMNS];

  memset (totals, 0, columns * sizeof (Wide));
  for (int64_t p = 0; p < rows;)
    {
      int64_t end = LESSER (rows, p + 4 * TERMS_PER_LANE);

      memset (sums, 0, columns * SIZE);
      for (; end - p >= 4; p += 4)
        {
          Wrapping weights[] = { WEIGHT (0), WEIGHT (1), WEIGHT (2), WEIGHT (3) };

          for (int64_t j = 0; j < columns; j++)
            sums[j] += (TERM (0) + TERM (1)) + (TERM (2) + TERM (3));
        }
      for (; p < end; p++)
        {
          Wrapping weights[] = { WEIGHT (0) };

          for (int64_t j = 0; j < columns; j++)
            sums[j] += TERM (0);
        }
      for (int64_t j = 0; j < columns; j++)
        totals[j] += sums[j];
    }
  for (int64_t j = 0; j < columns; j++)
    ((T *) out)[j] = (T) totals[j];
}

#undef TERM
#undef WEIGHT
#undef TERMS_PER_LANE
