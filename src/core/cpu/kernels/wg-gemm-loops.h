/* The `simd` product of one compute type, and the packing that feeds it. Part of wg-typed-loops.h.
 * Packed B is a run of panels, each one tile wide and padded with zeros. */

/* Subtracting zero changes no value, not even -0, so it compiles to a broadcast alone. */
WG_INLINE void
TYPED (spread) (Vector *to, const char *element)
{
  *to = *(const Wrapping *) element - (Vector){ 0 };
}

#include "cpu/kernels/wg-tile-loops.h"

#define TILE_COLUMNS (WG_TILE_VECTORS * LANES)
#define ROWS_AT_ONCE 8

static bool
TYPED (pack_a) (void *packed, int64_t pitch, const WgPanel *a, WgDtype dtype, int64_t rows,
                int64_t depth)
{
  TYPED (load) (packed, pitch, a, dtype, rows, depth);
  return true;
}

static bool
TYPED (pack_b) (void *packed, const WgPanel *b, WgDtype dtype, int64_t depth, int64_t columns)
{
  /* Whole panels that need no converting are copied as vectors. */
  int64_t whole = dtype == DTYPE && b->column_stride == SIZE ? columns / TILE_COLUMNS : 0;
  int64_t stride = b->row_stride;
  const char *data = b->data;

  /* Taking a few rows at a time reads along B, which suits the prefetcher, and still writes several
   * cache lines to each panel. */
  for (int64_t first = 0; first < depth && whole > 0; first += ROWS_AT_ONCE)
    for (int64_t panel = 0; panel < whole; panel++)
      for (int64_t p = first; p < LESSER (first + ROWS_AT_ONCE, depth); p++)
        {
          const Vector *from = (const Vector *) (data + p * stride) + WG_TILE_VECTORS * panel;
          Vector *to = (Vector *) packed + WG_TILE_VECTORS * (panel * depth + p);

          prefetch_bytes ((const char *) from + ROWS_AT_ONCE * stride, TILE_COLUMNS * SIZE);
          UNROLLED
          for (int j = 0; j < WG_TILE_VECTORS; j++)
            to[j] = from[j];
        }

  for (int64_t column = whole * TILE_COLUMNS; column < columns; column += TILE_COLUMNS)
    {
      WgPanel from = wg_panel_at (b, 0, column);
      T *to = (T *) packed + column * depth;
      int64_t width = LESSER (TILE_COLUMNS, columns - column);

      if (width < TILE_COLUMNS)
        memset (to, 0, depth * TILE_COLUMNS * SIZE);
      TYPED (load) (to, TILE_COLUMNS * SIZE, &from, dtype, depth, width);
    }
  return true;
}

static const WgProductKernels TYPED (product) = {
  .terms_per_element = 1,
  .lanes = LANES,
  .tile_columns = TILE_COLUMNS,
  .pack_a = TYPED (pack_a),
  .pack_b = TYPED (pack_b),
  .multiply_block = TYPED (multiply_block),
  .spin = TYPED (spin),
};

#undef TILE_COLUMNS
#undef ROWS_AT_ONCE
