/* What the rungs of the matrix product share: a block's view of the three matrices.
 *
 * Every rung computes c = a b, and is faster than the one before by one idea. Each takes a
 * WgMatmulArgs, whose plan holds:
 *
 *   a   [batch, m, k], with any strides
 *   b   [batch, k, n], with any strides
 *   c   [batch, m, n], dense and row-major
 *
 * The grid has one dimension, with a block for each square tile of c. */
#pragma once

#include "cuda/kernels/wg-kernel.cuh"

#define WG_MAX_BLOCK_THREADS 1024

/* The tile and the threads of a WgMatmulKernel that works with a square block of any side. */
#define WG_CHOSEN_AT_LAUNCH 0

/* One matrix of a batch, with byte strides. */
template <typename T> struct WgView
{
  char *data;
  int64_t rows;
  int64_t columns;
  int64_t row_stride;
  int64_t column_stride;

  WG_DEVICE
  WgView (const WgMatrix &matrix, int64_t batch, int64_t n_rows, int64_t n_columns)
      : data ((char *) matrix.data + batch * matrix.batch_stride), rows (n_rows),
        columns (n_columns), row_stride (matrix.row_stride), column_stride (matrix.column_stride)
  {
  }

  WG_DEVICE T *
  at (int64_t row, int64_t column) const
  {
    return (T *) (data + row * row_stride + column * column_stride);
  }

  WG_DEVICE bool
  contains (int64_t row, int64_t column) const
  {
    return row < rows && column < columns;
  }

  /* Tiles overhang the edges, where zeros leave the sums as they are. */
  WG_DEVICE T
  get_or_zero (int64_t row, int64_t column) const
  {
    return contains (row, column) ? *at (row, column) : 0;
  }

  /* Whether a vector's worth of the row, from this element on, can move in one access. */
  WG_DEVICE bool
  has_vector_at (int64_t row, int64_t column) const
  {
    return contains (row, column + WgVector<T>::length - 1) && column_stride == sizeof (T)
           && (uintptr_t) at (row, column) % WG_VECTOR_BYTES == 0;
  }

  /* Stores as much of @vector as lies inside. */
  WG_DEVICE void
  put_vector (int64_t row, int64_t column, const WgVector<T> &vector) const
  {
    if (has_vector_at (row, column))
      {
        wg_store_vector (at (row, column), vector);
        return;
      }
#pragma unroll
    for (int i = 0; i < WgVector<T>::length; i++)
      if (contains (row, column + i))
        *at (row, column + i) = vector.items[i];
  }
};

/* The calling block's part of the product: the square tile of c that starts at (row, column). */
template <typename T> struct WgBlockTile
{
  int64_t number; /* among all the tiles of the batch */
  int64_t batch;
  int64_t row;
  int64_t column;
  WgView<T> a;
  WgView<T> b;
  WgView<T> c;

  WG_DEVICE
  WgBlockTile (const WgMatmulArgs &args, int side)
      : number (args.first_tile + blockIdx.x), batch (number / args.tile_columns / args.tile_rows),
        row ((number / args.tile_columns - batch * args.tile_rows) * side),
        column (number % args.tile_columns * side),
        a (args.plan.a, batch, args.plan.m, args.plan.k),
        b (args.plan.b, batch, args.plan.k, args.plan.n),
        c (args.plan.c, batch, args.plan.m, args.plan.n)
  {
  }
};

/* a * b + sum. The build turns nvcc's own fusing off, so that maps round as on the CPU. */
template <typename T>
WG_DEVICE T
wg_multiply_add (T a, T b, T sum)
{
  if constexpr (wg_is_integer<T>)
    return (T) ((uint64_t) a * (uint64_t) b + (uint64_t) sum);
  else
    return fma (a, b, sum);
}

/* Computes c[row, column] from a row of a and a column of b. In the first two rungs, that is all
 * that a thread does. */
template <typename T>
WG_DEVICE void
wg_compute_element (const WgBlockTile<T> &tile, int64_t row, int64_t column)
{
  T sum = 0;

  if (!tile.c.contains (row, column))
    return;
  for (int64_t i = 0; i < tile.a.columns; i++)
    sum = wg_multiply_add (*tile.a.at (row, i), *tile.b.at (i, column), sum);
  *tile.c.at (row, column) = sum;
}
