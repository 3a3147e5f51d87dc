/* Rung 2: neighbouring threads take neighbouring columns.
 *
 * Only x and y change places. A warp now reads one element of a, which is broadcast, and a run of
 * b, which the memory system serves as a few wide transactions.
 *
 *   matrices   c[batch, m, n] = a[batch, m, k] b[batch, k, n], in float32 or float64
 *   block      a square of threads, whose side the user chooses, for a tile of c as large
 *   thread     (x, y) computes row y and column x of the tile */
#include "cuda/kernels/wg-matmul.cuh"

template <typename T>
static __global__ void
__launch_bounds__ (WG_MAX_BLOCK_THREADS) coalesced (const WgMatmulArgs __grid_constant__ args)
{
  const WgBlockTile<T> tile (args, blockDim.x);
  const int64_t row = tile.row + threadIdx.y;
  const int64_t column = tile.column + threadIdx.x;

  wg_compute_element (tile, row, column);
}

const WgMatmulKernel wg_kernels_matmul_coalesced[] = {
  { WG_KERNEL ("matmul-coalesced", 0, coalesced<float>), WG_CHOSEN_AT_LAUNCH, WG_CHOSEN_AT_LAUNCH },
  { WG_KERNEL ("matmul-coalesced", 0, coalesced<double>), WG_CHOSEN_AT_LAUNCH,
    WG_CHOSEN_AT_LAUNCH },
};
