/* Running sums and products. A group takes its row a stretch at a time: each thread totals a few
 * neighbours, the totals are scanned in shared memory, and each thread goes over its own again. */
#include "backend/wg-scalar-math.h"
#include "cuda/kernels/wg-row.cuh"

constexpr int PER_THREAD = 16;

template <typename Wide>
static WG_DEVICE Wide
combine (bool product, Wide a, Wide b)
{
  if constexpr (wg_is_integer<Wide>)
    return product ? wg_mul_i64 (a, b) : wg_add_i64 (a, b);
  else
    return product ? a * b : a + b;
}

/* Leaves in each thread's slot the combined totals of its group's lanes up to its own. */
template <typename Wide>
static WG_DEVICE void
scan_totals (const WgGroup &group, bool product, Wide total, Wide *slots)
{
  slots[threadIdx.x] = total;
  __syncthreads ();
#pragma unroll 1
  for (int distance = 1; distance < group.lanes; distance *= 2)
    {
      if (group.lane >= distance)
        total = combine (product, slots[group.thread_of (group.lane - distance)], total);
      __syncthreads ();
      slots[threadIdx.x] = total;
      __syncthreads ();
    }
}

template <typename T, typename Wide>
static __global__ void
__launch_bounds__ (WG_BLOCK_THREADS) cumulate (const WgScanArgs __grid_constant__ args)
{
  __shared__ Wide slots[WG_BLOCK_THREADS];
  const WgGroup group (args.groups);
  const WgRow<T> row (args, group.row);
  const bool product = args.plan.op == WG_SCAN_PRODUCT;
  const Wide identity = product ? 1 : 0;
  Wide carry = identity; /* the total of the stretches before this one */

  /* The loop uses the plan's length and not row.length, because a group without a row must reach
   * the barriers as often as the others. */
  for (int64_t start = 0; start < args.plan.shape[row.last]; start += group.lanes * PER_THREAD)
    {
      const int64_t first = start + group.lane * PER_THREAD;
      const int64_t end = first + PER_THREAD < row.length ? first + PER_THREAD : row.length;
      Wide total = identity;
      Wide running = carry;

#pragma unroll 1
      for (int64_t i = first; i < end; i++)
        total = combine<Wide> (product, total, row.read (i));
      scan_totals (group, product, total, slots);
      if (group.lane > 0)
        running = combine (product, carry, slots[group.thread_of (group.lane - 1)]);
      carry = combine (product, carry, slots[group.thread_of (group.lanes - 1)]);
      __syncthreads ();

#pragma unroll 1
      for (int64_t i = first; i < end; i++)
        {
          running = combine<Wide> (product, running, row.read (i));
          row.write (i, running);
        }
    }
}

#define KERNEL(T, Wide) WG_KERNEL ("cumulate", WG_BLOCK_THREADS * sizeof (Wide), cumulate<T, Wide>)

const WgKernel wg_kernels_cumulate[] = { KERNEL (float, double), KERNEL (double, double),
                                         KERNEL (int64_t, int64_t) };
