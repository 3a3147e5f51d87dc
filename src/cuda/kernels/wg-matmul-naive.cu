/* Rung 1: one thread per element of c.
 *
 * The threads of a warp have neighbouring x, which here means neighbouring rows. So they read a,
 * and write c, a whole row apart: each of their accesses is a memory transaction of its own.
 *
 *   matrices   c[batch, m, n] = a[batch, m, k] b[batch, k, n], in float32 or float64
 *   block      a square of threads, whose side the user chooses, for a tile of c as large
 *   thread     (x, y) computes row x and column y of the tile */
#include "cuda/kernels/wg-matmul.cuh"

template <typename T>
static __global__ void
__launch_bounds__ (WG_MAX_BLOCK_THREADS) naive (const WgMatmulArgs __grid_constant__ args)
{
  const WgBlockTile<T> tile (args, blockDim.x);
  const int64_t row = tile.row + threadIdx.x;
  const int64_t column = tile.column + threadIdx.y;

  wg_compute_element (tile, row, column);
}

const WgMatmulKernel wg_kernels_matmul_naive[] = {
  { WG_KERNEL ("matmul-naive", 0, naive<float>), WG_CHOSEN_AT_LAUNCH, WG_CHOSEN_AT_LAUNCH },
  { WG_KERNEL ("matmul-naive", 0, naive<double>), WG_CHOSEN_AT_LAUNCH, WG_CHOSEN_AT_LAUNCH },
};
