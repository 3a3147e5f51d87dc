/* A transposed copy that turns each tile in shared memory, so that both its reads and its writes
 * run along rows. */
#include "cuda/kernels/wg-kernel.cuh"

constexpr int TILE = WG_TRANSPOSE_TILE;
constexpr int PASS_ROWS = WG_BLOCK_THREADS / TILE;

/* The odd pitch, in words, puts the elements of a column in different banks. */
template <typename T> using Tile = T[TILE][TILE + (sizeof (T) < 4 ? 4 / sizeof (T) : 1)];

template <typename T>
static __global__ void
__launch_bounds__ (WG_BLOCK_THREADS) transpose (const WgTransposeArgs __grid_constant__ args)
{
  __shared__ Tile<T> tile;
  const unsigned across = (args.columns + TILE - 1) / TILE;
  const unsigned down = (args.rows + TILE - 1) / TILE;
  const int64_t column = (int64_t) (blockIdx.x % across) * TILE;
  const int64_t row = (int64_t) (blockIdx.x / across % down) * TILE;
  const int64_t batch = blockIdx.x / across / down;
  const int columns = args.columns - column < TILE ? args.columns - column : TILE;
  const int rows = args.rows - row < TILE ? args.rows - row : TILE;
  const T *in = (const T *) args.in + batch * args.in_batch_pitch + column * args.in_pitch + row;
  T *out = (T *) args.out + batch * args.out_batch_pitch + row * args.out_pitch + column;
  const int x = threadIdx.x % TILE;
  const int y = threadIdx.x / TILE;
  T loaded[TILE / PASS_ROWS];

#pragma unroll
  for (int i = 0; i < TILE; i += PASS_ROWS)
    loaded[i / PASS_ROWS] = y + i < columns && x < rows ? in[(y + i) * args.in_pitch + x] : 0;
#pragma unroll
  for (int i = 0; i < TILE; i += PASS_ROWS)
    tile[y + i][x] = loaded[i / PASS_ROWS];
  __syncthreads ();
#pragma unroll
  for (int i = 0; i < TILE; i += PASS_ROWS)
    if (y + i < rows && x < columns)
      out[(y + i) * args.out_pitch + x] = tile[x][y + i];
}

#define KERNEL(T) WG_KERNEL ("transpose", sizeof (Tile<T>), transpose<T>)

const WgKernel wg_kernels_transpose[] = { KERNEL (uint8_t), KERNEL (uint16_t), KERNEL (uint32_t),
                                          KERNEL (uint64_t) };
