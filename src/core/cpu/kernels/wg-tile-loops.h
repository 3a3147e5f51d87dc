/* The register tile of the `simd` product: WG_TILE_ROWS rows of WG_TILE_VECTORS vectors. Included
 * once for each type, with TYPED (), Vector, Wrapping, LANES and SIZE as in wg-typed-loops.h.
 * TYPED (spread) and TYPED (add_product) say what a term is. */

#define TILE_COLUMNS (WG_TILE_VECTORS * LANES)

/* @rows and @vectors are constants wherever they appear, so that the sums become registers. */
WG_INLINE void
TYPED (add_terms) (Vector sums[][WG_TILE_VECTORS], int rows, int vectors, const char *const *a,
                   int64_t term, const char *b)
{
  Vector b_row[WG_TILE_VECTORS];

  UNROLLED
  for (int j = 0; j < vectors; j++)
    b_row[j] = ((const Vector *) b)[j];

  UNROLLED
  for (int i = 0; i < rows; i++)
    {
      Vector factor;

      TYPED (spread) (&factor, a[i] + term * SIZE);
      UNROLLED
      for (int j = 0; j < vectors; j++)
        TYPED (add_product) (sums[i][j], factor, b_row[j]);
    }
}

/* @rows may be one more than @tile has. Then the first row is computed again, and not stored. */
WG_INLINE void
TYPED (multiply_tile) (int rows, int vectors, const WgProductBlock *tile)
{
  Vector sums[WG_TILE_ROWS][WG_TILE_VECTORS];
  const char *a[WG_TILE_ROWS];
  const char *b = tile->b;
  char *c = tile->c;
  int64_t b_stride = tile->b_stride;
  int64_t c_stride = tile->c_stride;
  int64_t depth = tile->depth;
  int64_t term = 0;
  bool has_last_row = tile->rows == rows;
  bool accumulate = tile->accumulate;

  UNROLLED
  for (int i = 0; i < rows; i++)
    {
      a[i] = i < rows - 1 || has_last_row ? tile->a + i * tile->a_stride : tile->a;
      UNROLLED
      for (int j = 0; j < vectors; j++)
        sums[i][j] = (Vector){ 0 };
    }

  for (; term + 4 <= depth; term += 4)
    {
      UNROLLED
      for (int step = 0; step < 4; step++, b += b_stride)
        TYPED (add_terms) (sums, rows, vectors, a, term + step, b);
    }
  for (; term < depth; term++, b += b_stride)
    TYPED (add_terms) (sums, rows, vectors, a, term, b);

  UNROLLED
  for (int i = 0; i < rows; i++)
    if (i < rows - 1 || has_last_row)
      {
        Vector *out = (Vector *) (c + i * c_stride);

        UNROLLED
        for (int j = 0; j < vectors; j++)
          if (accumulate)
            out[j] += sums[i][j];
          else
            out[j] = sums[i][j];
      }
}

WG_INLINE void
TYPED (multiply_tile_of_width) (int vectors, const WgProductBlock *tile)
{
  if (tile->rows > 4)
    TYPED (multiply_tile) (6, vectors, tile);
  else if (tile->rows > 2)
    TYPED (multiply_tile) (4, vectors, tile);
  else
    TYPED (multiply_tile) (2, vectors, tile);
}

/* Takes the smallest tile that covers the columns. It writes whole vectors. */
__attribute__ ((noinline)) static void
TYPED (multiply_vectors) (const WgProductBlock *tile)
{
#if WG_TILE_VECTORS == 4
  if (tile->columns > 3 * LANES)
    {
      TYPED (multiply_tile_of_width) (4, tile);
      return;
    }
  if (tile->columns > 2 * LANES)
    {
      TYPED (multiply_tile_of_width) (3, tile);
      return;
    }
#endif
  if (tile->columns > LANES)
    TYPED (multiply_tile_of_width) (2, tile);
  else
    TYPED (multiply_tile_of_width) (1, tile);
}

/* For a tile whose last vector reaches past the edge of C. */
__attribute__ ((noinline)) static void
TYPED (multiply_edge) (const WgProductBlock *tile)
{
  Wrapping sums[WG_TILE_ROWS][TILE_COLUMNS];
  WgProductBlock aside = *tile;

  aside.c = (char *) sums;
  aside.c_stride = sizeof sums[0];
  aside.accumulate = false;
  TYPED (multiply_vectors) (&aside);

  for (int64_t i = 0; i < tile->rows; i++)
    {
      Wrapping *out = (Wrapping *) (tile->c + i * tile->c_stride);

      for (int64_t j = 0; j < tile->columns; j++)
        out[j] = tile->accumulate ? out[j] + sums[i][j] : sums[i][j];
    }
}

/* Prefetches the next tile's part of C, which starts at @c, and a few lines of the next rows of A.
 * Prefetching all of those rows at once would stall the loads of B. */
WG_INLINE void
TYPED (prefetch_for_tile) (const char *c, int64_t c_stride, WgPrefetch *ahead)
{
  /* Where a row starts within a cache line, the tile before has that line already. */
  UNROLLED
  for (int i = 0; i < WG_TILE_ROWS; i++)
    prefetch_bytes (c + i * c_stride + WG_CACHE_LINE - 1, TILE_COLUMNS * SIZE);
  for (int64_t line = 0; line < ahead->lines_per_tile && ahead->rows_left > 0; line++)
    {
      __builtin_prefetch (ahead->row + ahead->done);
      ahead->done += WG_CACHE_LINE;
      if (ahead->done >= ahead->row_bytes)
        {
          ahead->row += ahead->row_stride;
          ahead->rows_left--;
          ahead->done = 0;
        }
    }
}

static void
TYPED (multiply_block) (const WgProductBlock *block, WgPrefetch *ahead)
{
  WgProductBlock tile = *block;

  for (int64_t row = 0; row < block->rows; row += tile.rows)
    {
      int64_t rows_left = block->rows - row;

      /* A tile of one or two rows cannot keep the adders busy, so the last 7 or 8 rows are split as
       * 4 and the rest. */
      tile.rows = rows_left == 7 || rows_left == 8 ? 4 : LESSER (rows_left, WG_TILE_ROWS);
      tile.a = block->a + row * block->a_stride;
      for (int64_t index = 0; index * TILE_COLUMNS < block->columns; index++)
        {
          tile.columns = LESSER (TILE_COLUMNS, block->columns - index * TILE_COLUMNS);
          tile.b = block->b + index * block->panel_stride;
          tile.c = block->c + row * block->c_stride + index * TILE_COLUMNS * SIZE;

          bool is_last = (index + 1) * TILE_COLUMNS >= block->columns;
          const char *below = block->c + (row + tile.rows) * block->c_stride;
          const char *next = is_last ? below : tile.c + TILE_COLUMNS * SIZE;

          if (ahead != NULL)
            TYPED (prefetch_for_tile) (next, tile.c_stride, ahead);
          if (tile.columns % LANES == 0)
            TYPED (multiply_vectors) (&tile);
          else
            TYPED (multiply_edge) (&tile);
        }
    }
}

/* Runs as many independent chains of multiply-adds as a tile has sums. They start from a volatile
 * and end in it, so that the compiler cannot leave them out. */
static double
TYPED (spin) (int64_t rounds)
{
  enum
  {
    N_CHAINS = WG_TILE_ROWS * WG_TILE_VECTORS
  };
  volatile Wrapping unknown = 0;
  Vector factor = (Vector){ 0 } + unknown;
  Vector total = { 0 };
  Vector chains[N_CHAINS];

  UNROLLED
  for (int i = 0; i < N_CHAINS; i++)
    chains[i] = (Vector){ 0 } + unknown;
  for (int64_t round = 0; round < rounds; round++)
    {
      UNROLLED
      for (int i = 0; i < N_CHAINS; i++)
        TYPED (add_product) (chains[i], chains[i], factor);
    }
  UNROLLED
  for (int i = 0; i < N_CHAINS; i++)
    total += chains[i];
  for (int lane = 0; lane < LANES; lane++)
    unknown = unknown + total[lane];
  return 2.0 * (double) rounds * N_CHAINS * LANES;
}

#undef TILE_COLUMNS
