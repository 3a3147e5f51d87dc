/* The bfloat16 product, for processors that multiply and add two such terms in one instruction.
 * Part of wg-kernel-set.h. A packed element is a pair of consecutive terms, and sums are float32.
 */
#pragma once

#define TYPED(name) name##_pairs
#define Vector Vector_f32
#define Wrapping float
#define SIZE ((int64_t) sizeof (float))
#define LANES ((int) (WG_VECTOR_BYTES / SIZE))
#define PAIRS_ACROSS (WG_TILE_VECTORS * LANES)

typedef uint32_t Pair __attribute__ ((may_alias));
typedef uint16_t Half __attribute__ ((may_alias));
typedef uint32_t Pairs __attribute__ ((vector_size (WG_VECTOR_BYTES)));

WG_INLINE void
spread_pairs (Vector *to, const char *element)
{
  *to = (Vector) (*(const Pair *) element + (Pairs){ 0 });
}

#include "cpu/kernels/wg-tile-loops.h"

/* The instruction treats subnormal inputs and sums as zero, so very small values are unsafe. A
 * bfloat16 of at least 2^-56 is a multiple of 2^-63. Sums of products of those are multiples of
 * 2^-126, so none is subnormal. */
#define LEAST_SAFE_BITS ((127 - 56) << 7)

static bool
are_safe (const Half *values, int64_t count)
{
  uint16_t least = UINT16_MAX;

  /* Taking one away makes zero, which is safe, the largest. */
  for (int64_t i = 0; i < count; i++)
    {
      uint16_t below = (uint16_t) ((values[i] & 0x7fff) - 1);

      least = LESSER (least, below);
    }
  return least >= LEAST_SAFE_BITS - 1;
}

static bool
pack_a_pairs (void *packed, int64_t pitch, const WgPanel *a, WgDtype dtype, int64_t rows,
              int64_t depth)
{
  bool safe = true;

  move (&(WgPanel){ .data = packed, .row_stride = pitch, .column_stride = sizeof (Half) }, a,
        sizeof (Half), rows, depth);
  for (int64_t row = 0; row < rows; row++)
    {
      Half *terms = (Half *) ((char *) packed + row * pitch);

      if (depth % 2 == 1)
        terms[depth] = 0;
      safe = safe && are_safe (terms, depth);
    }
  return safe;
}

static bool
pack_b_pairs (void *packed, const WgPanel *b, WgDtype dtype, int64_t depth, int64_t columns)
{
  enum
  {
    ROWS_AT_ONCE = 32
  };
  int64_t n_pairs = (depth + 1) / 2;
  bool safe = true;

  for (int64_t first = 0; first < depth; first += ROWS_AT_ONCE)
    for (int64_t column = 0; column < columns; column += PAIRS_ACROSS)
      {
        Half terms[ROWS_AT_ONCE][PAIRS_ACROSS];
        int64_t rows = LESSER (ROWS_AT_ONCE, depth - first);
        int64_t width = LESSER (PAIRS_ACROSS, columns - column);
        WgPanel from = wg_panel_at (b, first, column);
        Pair *to = (Pair *) packed + column * n_pairs + first / 2 * PAIRS_ACROSS;

        if (rows < ROWS_AT_ONCE || width < PAIRS_ACROSS)
          memset (terms, 0, sizeof terms);
        move (&(WgPanel){ .data = (char *) terms,
                          .row_stride = sizeof terms[0],
                          .column_stride = sizeof (Half) },
              &from, sizeof (Half), rows, width);
        safe = safe && are_safe ((const Half *) terms, ROWS_AT_ONCE * PAIRS_ACROSS);

        for (int64_t row = 0; row < rows; row += 2, to += PAIRS_ACROSS)
          for (int j = 0; j < PAIRS_ACROSS; j++)
            to[j] = terms[row][j] | (uint32_t) terms[row + 1][j] << 16;
      }
  return safe;
}

static const WgProductKernels product_pairs = {
  .terms_per_element = 2,
  .lanes = LANES,
  .tile_columns = PAIRS_ACROSS,
  .pack_a = pack_a_pairs,
  .pack_b = pack_b_pairs,
  .multiply_block = multiply_block_pairs,
  .spin = spin_pairs,
};

#undef TYPED
#undef Vector
#undef Wrapping
#undef SIZE
#undef LANES
#undef PAIRS_ACROSS
