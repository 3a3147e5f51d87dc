/* Rung 4: each thread keeps a small tile of c in registers.
 *
 * With 8 by 8 sums, 16 reads of shared memory feed 64 multiply-adds, where the last rung needed
 * 128. A thread's rows and columns are 16 apart, so that a warp reads neighbouring words.
 *
 *   matrices   c[batch, m, n] = a[batch, m, k] b[batch, k, n], in float32 or float64
 *   block      256 threads, for a [128, 128] tile of c ([64, 64] in float64)
 *   shared     [128, 8] of a, transposed, and [8, 128] of b, for 8 steps of k
 *   thread     computes [8, 8] elements ([4, 4] in float64) */
#include "cuda/kernels/wg-matmul.cuh"

constexpr int SIDE = 16; /* of the block, in threads */
constexpr int THREADS = (SIDE * SIDE);
constexpr int DEPTH = 8; /* steps of k in shared memory */

/* float64 sums take twice the registers, so a thread holds 4 by 4 of them. */
template <typename T> constexpr int PER_THREAD = 32 / sizeof (T);
template <typename T> constexpr int TILE = (SIDE * PER_THREAD<T>);

/* a is transposed, and padded so that the stores of a warp fall in different banks. */
template <typename T> struct Tiles
{
  T a[DEPTH][TILE<T> + 16 / sizeof (T)];
  T b[DEPTH][TILE<T>];
};

/* sums[i][j] belongs at c[row + i * SIDE, column + j * SIDE]. */
template <typename T, int Count>
static WG_DEVICE void
store_sums (const WgView<T> &c, int64_t row, int64_t column, const T (&sums)[Count][Count])
{
#pragma unroll
  for (int i = 0; i < Count; i++, row += SIDE)
    {
      if (!c.contains (row, column))
        return;

      T *first = c.at (row, column);

#pragma unroll
      for (int j = 0; j < Count; j++)
        if (column + j * SIDE < c.columns)
          first[j * SIDE] = sums[i][j];
    }
}

template <typename T>
static __global__ void
__launch_bounds__ (THREADS, 2) registers (const WgMatmulArgs __grid_constant__ args)
{
  constexpr int count = PER_THREAD<T>;
  constexpr int side = TILE<T>;
  __shared__ Tiles<T> tiles;
  const WgBlockTile<T> tile (args, side);
  const int x = threadIdx.x % SIDE;
  const int y = threadIdx.x / SIDE;
  T sums[count][count] = {};

  for (int64_t start = 0; start < args.plan.k; start += DEPTH)
    {
      /* The block's threads copy the next DEPTH columns of a and rows of b together. */
#pragma unroll 2
      for (int first = 0; first < side * DEPTH; first += THREADS)
        {
          const unsigned i = first + threadIdx.x;

          tiles.a[i % DEPTH][i / DEPTH] =
              tile.a.get_or_zero (tile.row + i / DEPTH, start + i % DEPTH);
          tiles.b[i / side][i % side] =
              tile.b.get_or_zero (start + i / side, tile.column + i % side);
        }
      __syncthreads ();

/* Each step of k adds the outer product of a column of a and a row of b. */
#pragma unroll 2
      for (int k = 0; k < DEPTH; k++)
        {
          T a[count];
          T b[count];

#pragma unroll
          for (int i = 0; i < count; i++)
            {
              a[i] = tiles.a[k][y + i * SIDE];
              b[i] = tiles.b[k][x + i * SIDE];
            }
#pragma unroll
          for (int i = 0; i < count; i++)
#pragma unroll
            for (int j = 0; j < count; j++)
              sums[i][j] = wg_multiply_add (a[i], b[j], sums[i][j]);
        }
      __syncthreads ();
    }

  store_sums (tile.c, tile.row + y, tile.column + x, sums);
}

#define KERNEL(T)                                                                                  \
  {                                                                                                \
    WG_KERNEL ("matmul-registers", sizeof (Tiles<T>), registers<T>), TILE<T>, THREADS              \
  }

const WgMatmulKernel wg_kernels_matmul_registers[] = { KERNEL (float), KERNEL (double) };
