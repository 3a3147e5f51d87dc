/* Rung 3: a block copies tiles of a and b to shared memory, and all its threads use them.
 *
 * Each element now comes from global memory once per block instead of once per thread. A warp
 * reads one address of a's tile and one row of b's, so no two of its threads compete for a bank.
 *
 *   matrices   c[batch, m, n] = a[batch, m, k] b[batch, k, n], in any dtype but bool
 *   block      1024 threads, for a [32, 32] tile of c
 *   shared     [32, 32] of a and [32, 32] of b, for 32 steps of k
 *   thread     computes one element */
#include "cuda/kernels/wg-matmul.cuh"

constexpr int TILE = 32;
constexpr int THREADS = (TILE * TILE);

/* With Converts, the matrices hold any dtype: this rung also serves integers, and halves where
 * there are no tensor cores. */
template <typename T, bool Converts>
static WG_DEVICE T
read (const WgView<T> &matrix, int64_t row, int64_t column, WgDtype dtype)
{
  if (Converts)
    return matrix.contains (row, column) ? wg_load<T> (matrix.at (row, column), dtype) : 0;
  return matrix.get_or_zero (row, column);
}

template <typename T, bool Converts>
static __global__ void
__launch_bounds__ (THREADS) shared (const WgMatmulArgs __grid_constant__ args)
{
  __shared__ T a[TILE][TILE];
  __shared__ T b[TILE][TILE];
  const WgBlockTile<T> tile (args, TILE);
  const int x = threadIdx.x % TILE;
  const int y = threadIdx.x / TILE;
  const int64_t row = tile.row + y;
  const int64_t column = tile.column + x;
  T sum = 0;

  for (int64_t start = 0; start < args.plan.k; start += TILE)
    {
      a[y][x] = read<T, Converts> (tile.a, row, start + x, args.plan.dtype);
      b[y][x] = read<T, Converts> (tile.b, start + y, column, args.plan.dtype);
      __syncthreads (); /* the tiles are complete */
#pragma unroll
      for (int i = 0; i < TILE; i++)
        sum = wg_multiply_add (a[y][i], b[i][x], sum);
      __syncthreads (); /* the tiles may be overwritten */
    }

  if (!tile.c.contains (row, column))
    return;
  if (Converts)
    wg_store (tile.c.at (row, column), args.plan.dtype, sum);
  else
    *tile.c.at (row, column) = sum;
}

#define KERNEL(T, converts)                                                                        \
  {                                                                                                \
    WG_KERNEL ("matmul-shared", sizeof (T[2][TILE][TILE]), shared<T, converts>), TILE, THREADS     \
  }

const WgMatmulKernel wg_kernels_matmul_shared[] = { KERNEL (float, false), KERNEL (double, false) };
const WgMatmulKernel wg_kernels_matmul_converting[] = { KERNEL (float, true),
                                                        KERNEL (int64_t, true) };
