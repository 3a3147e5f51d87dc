/* Rung 5: warps take tiles of their own, data move 128 bits at a time, and the next data are on
 * their way while the present ones are multiplied.
 *
 *   matrices   c[batch, m, n] = a[batch, m, k] b[batch, k, n], in float32 or float64
 *   block      4 warps, 2 by 2, for a [128, 128] tile of c
 *   shared     two slabs, each [128, 8] of a, transposed, and [8, 128] of b, for 8 steps of k
 *   warp       32 lanes, 4 by 8, for [64, 64] of c
 *   thread     computes 4 by 2 squares of [4, 4] elements
 *
 * The side of a square is one 128-bit vector. So in float64, each side of a tile is half as long.
 *
 * One step of k takes a thread 6 vector reads for 128 float32 multiply-adds. Each read of a warp
 * covers 4 or 8 neighbouring vectors, which is at most one word per bank.
 *
 * Both levels are double-buffered. A slab goes from global memory, through registers, to the idle
 * half of shared memory. One step's vectors, its fragments, go from shared memory to the idle half
 * of the registers. One barrier per slab is then enough. */
#include "cuda/kernels/wg-matmul.cuh"

constexpr int THREADS = 128;
constexpr int DEPTH = 8;         /* steps of k in a slab */
constexpr int TILE_VECTORS = 32; /* the side of a block's tile */

/* How the lanes of a warp are arranged. */
constexpr int LANE_ROWS = 4;
constexpr int LANE_COLUMNS = 8;

/* How a thread's squares are arranged. */
constexpr int DOWN = 4;
constexpr int ACROSS = 2;

/* How many vectors of a, and of b, one thread loads for each slab. */
constexpr int PASSES = TILE_VECTORS * DEPTH / THREADS;

template <typename T> constexpr int WIDTH = WgVector<T>::length;
template <typename T> constexpr int TILE = (TILE_VECTORS * WIDTH<T>);

/* a is transposed, so that a thread's rows are a vector. Its padding sends the threads that store
 * different steps of one row to different banks. */
template <typename T> struct alignas (WG_VECTOR_BYTES) Slab
{
  T a[DEPTH][TILE<T> + WIDTH<T>];
  T b[DEPTH][TILE<T>];
};

template <typename T> struct Fragments
{
  WgVector<T> a[DOWN];
  WgVector<T> b[ACROSS];
};

template <typename T> struct Sums
{
  WgVector<T> rows[DOWN * WIDTH<T>][ACROSS];
};

static WG_DEVICE int64_t
at_most (int64_t value, int64_t limit)
{
  return value < limit ? value : limit;
}

/* Brings one thread's vectors of a and b from global to shared memory, slab by slab.
 *
 * The main loop checks no bounds. Past the last row or column, a thread reads the last one again.
 * That only affects sums that are never stored. If k is not a multiple of DEPTH, the short slab is
 * loaded first, before the loop. */
template <typename T, bool Aligned> struct Loader
{
  static constexpr int width = WIDTH<T>;

  /* The rows of a, and of b, from one of a thread's vectors to its next. */
  static constexpr int a_gap = TILE<T> / PASSES;
  static constexpr int b_gap = DEPTH / PASSES;

  const WgBlockTile<T> &tile;

  /* Where the thread's first vectors lie in a slab. */
  const int a_row = threadIdx.x / (DEPTH / width);
  const int a_step = threadIdx.x % (DEPTH / width) * width;
  const int b_step = threadIdx.x / TILE_VECTORS;
  const int b_column = threadIdx.x % TILE_VECTORS * width;

  const char *a_next[PASSES];
  const char *b_next[PASSES];
  int b_inside; /* how many of this thread's columns exist; at least 1 */
  WgVector<T> a[PASSES] = {};
  WgVector<T> b[PASSES] = {};

  WG_DEVICE
  Loader (const WgBlockTile<T> &block_tile) : tile (block_tile)
  {
    const int64_t column = at_most (tile.column + b_column, tile.b.columns - (Aligned ? width : 1));

    b_inside = Aligned ? width : (int) at_most (tile.b.columns - column, width);
#pragma unroll
    for (int pass = 0; pass < PASSES; pass++)
      {
        const int64_t row = at_most (tile.row + a_row + pass * a_gap, tile.a.rows - 1);

        a_next[pass] = (const char *) tile.a.at (row, a_step);
        b_next[pass] = (const char *) tile.b.at (b_step + pass * b_gap, column);
      }
  }

  static WG_DEVICE void
  read (WgVector<T> &vector, const char *from, int64_t stride, int count)
  {
    if (Aligned && count > 0)
      vector = wg_load_vector<T> (from);
#pragma unroll
    for (int i = 0; i < width; i++)
      if (!Aligned && i < count)
        vector.items[i] = *(const T *) (from + i * stride);
  }

  /* Reads the next @steps of k. Only the first call may take fewer than DEPTH, since it counts on
   * the vectors still being zero. */
  WG_DEVICE void
  fetch (int steps)
  {
    const bool whole = steps == DEPTH;

#pragma unroll
    for (int pass = 0; pass < PASSES; pass++)
      {
        read (a[pass], a_next[pass], tile.a.column_stride, whole ? width : steps - a_step);
        read (b[pass], b_next[pass], tile.b.column_stride,
              whole || b_step + pass * b_gap < steps ? b_inside : 0);
        a_next[pass] += steps * (Aligned ? (int64_t) sizeof (T) : tile.a.column_stride);
        b_next[pass] += steps * tile.b.row_stride;
      }
  }

  /* Stores what fetch() has read. */
  WG_DEVICE void
  deposit (Slab<T> &slab) const
  {
#pragma unroll
    for (int pass = 0; pass < PASSES; pass++)
      {
#pragma unroll
        for (int i = 0; i < width; i++)
          slab.a[a_step + i][a_row + pass * a_gap] = a[pass].items[i];
        wg_store_vector (&slab.b[b_step + pass * b_gap][b_column], b[pass]);
      }
  }
};

/* Where the calling thread's first square lies in the block's tile, and how far on the next. */
template <typename T> struct Place
{
  static constexpr int row_gap = LANE_ROWS * WIDTH<T>;
  static constexpr int column_gap = LANE_COLUMNS * WIDTH<T>;
  const unsigned warp = threadIdx.x / WG_WARP_SIZE;
  const unsigned lane = threadIdx.x % WG_WARP_SIZE;

  /* Lanes follow a zigzag, so that close ones ask for the same vector and share its broadcast. */
  const int row = warp / 2 * DOWN * row_gap + (lane / 16 * 2 + lane % 2) * WIDTH<T>;
  const int column = warp % 2 * ACROSS * column_gap + lane / 2 % LANE_COLUMNS * WIDTH<T>;

  WG_DEVICE Fragments<T>
  read (const Slab<T> &slab, int step) const
  {
    Fragments<T> fragments;

#pragma unroll
    for (int i = 0; i < DOWN; i++)
      fragments.a[i] = wg_load_vector<T> (&slab.a[step][row + i * row_gap]);
#pragma unroll
    for (int j = 0; j < ACROSS; j++)
      fragments.b[j] = wg_load_vector<T> (&slab.b[step][column + j * column_gap]);
    return fragments;
  }
};

/* It goes column by column, because that order has the fewest register bank conflicts. */
template <typename T>
static WG_DEVICE void
add_outer_product (Sums<T> &sums, const Fragments<T> &fragments)
{
  constexpr int width = WIDTH<T>;

#pragma unroll
  for (int j = 0; j < ACROSS * width; j++)
#pragma unroll
    for (int i = 0; i < DOWN * width; i++)
      {
        T &sum = sums.rows[i][j / width].items[j % width];

        sum = wg_multiply_add (fragments.a[i / width].items[i % width],
                               fragments.b[j / width].items[j % width], sum);
      }
}

template <typename T>
static WG_DEVICE void
store_sums (const WgBlockTile<T> &tile, const Place<T> &place, const Sums<T> &sums)
{
  constexpr int width = WIDTH<T>;

#pragma unroll
  for (int i = 0; i < DOWN * width; i++)
#pragma unroll
    for (int j = 0; j < ACROSS; j++)
      tile.c.put_vector (tile.row + place.row + i / width * place.row_gap + i % width,
                         tile.column + place.column + j * place.column_gap, sums.rows[i][j]);
}

/* Two blocks fit on a multiprocessor, so one computes while the other waits at its barrier. */
template <typename T, bool Aligned>
static __global__ void
__launch_bounds__ (THREADS, 2) warp_tiles (const WgMatmulArgs __grid_constant__ args)
{
  __shared__ Slab<T> slabs[2];
  const WgBlockTile<T> tile (args, TILE<T>);
  const Place<T> place;
  Loader<T, Aligned> loader (tile);
  Fragments<T> fragments[2];
  Sums<T> sums = {};
  int64_t unfetched = (args.plan.k - 1) / DEPTH; /* slabs after the first */
  int current = 1;

  /* Fetching before the barrier keeps ptxas from moving the loads down to where they are needed,
   * so they have a whole slab's time to arrive. */
  const auto turn_buffers = [&] {
    current ^= 1;
    loader.deposit (slabs[current]);
    if (unfetched > 0)
      loader.fetch (DEPTH);
    unfetched--;
    __syncthreads (); /* the next slab is complete, and the last one has been read */
  };

  loader.fetch ((int) ((args.plan.k - 1) % DEPTH) + 1);
  turn_buffers ();
  fragments[0] = place.read (slabs[current], 0);

#pragma unroll 1
  while (unfetched >= 0)
#pragma unroll
    for (int step = 0; step < DEPTH; step++)
      {
        if (step == DEPTH - 1)
          turn_buffers ();
        fragments[(step + 1) % 2] = place.read (slabs[current], (step + 1) % DEPTH);
        add_outer_product (sums, fragments[step % 2]);
      }

/* The last slab has nothing to load behind it. */
#pragma unroll 1
  for (int step = 0; step < DEPTH; step++)
    add_outer_product (sums, place.read (slabs[current], step));
  store_sums (tile, place, sums);
}

#define KERNEL(T, name, aligned)                                                                   \
  {                                                                                                \
    WG_KERNEL (name, sizeof (Slab<T>[2]), warp_tiles<T, aligned>), TILE<T>, THREADS                \
  }

const WgMatmulKernel wg_kernels_matmul_warp_tiles[] = {
  KERNEL (float, "matmul-warp-tiles", false),
  KERNEL (double, "matmul-warp-tiles", false),
};

const WgMatmulKernel wg_kernels_matmul_warp_tiles_aligned[] = {
  KERNEL (float, "matmul-warp-tiles-aligned", true),
  KERNEL (double, "matmul-warp-tiles-aligned", true),
};
