/* Floating sums along one dimension at memory speed. A thread keeps several loads in flight and
 * adds them as a tree; only each tree's total goes to the float64 accumulator. So the error does
 * not grow with the length, and a GPU with slow float64 still keeps up with its memory. */
#include "cuda/kernels/wg-reduction.cuh"

/* Adds @get (first) to @get (first + Count - 1) in pairs. Count is a power of two. */
template <int Count, typename Get>
static WG_DEVICE auto
sum_tree (Get get, int first = 0)
{
  if constexpr (Count == 1)
    return get (first);
  else
    return sum_tree<Count / 2> (get, first) + sum_tree<Count / 2> (get, first + Count / 2);
}

/* Adds items @first, @first + @step... below @count. @read (i) loads one; @total (item) sums it. */
template <int Unroll, typename Read, typename Total>
static WG_DEVICE double
sum_items (int64_t first, int64_t step, int64_t count, Read read, Total total)
{
  double sum = 0;

#pragma unroll 1
  for (int64_t i = first; i < count; i += Unroll * step)
    {
      decltype (read (0)) items[Unroll] = {};

#pragma unroll
      for (int u = 0; u < Unroll; u++)
        if (i + u * step < count)
          items[u] = read (i + u * step);
      sum += sum_tree<Unroll> ([&] (int u) { return total (items[u]); });
    }
  return sum;
}

/* The calling thread's share of its row. A Dense row is read in vectors, and then what is left. */
template <typename Dtype, bool Dense>
static WG_DEVICE double
sum_share (const WgReduceArgs &args, const WgGroup &group)
{
  using Stored = typename Dtype::Stored;
  using Vector = WgVector<Stored>;
  const char *row = wg_reduce_input (args.plan, group.row);
  const int64_t first = (int64_t) blockIdx.y * group.lanes + group.lane;
  const int64_t step = (int64_t) gridDim.y * group.lanes;
  const int64_t stride = args.plan.input.strides[args.plan.n_kept];
  const auto read = [&] (int64_t i) { return *(const Stored *) (row + i * stride); };
  const auto widen = [] (Stored element) { return Dtype::widen (element); };

  if constexpr (!Dense)
    return sum_items<8> (first, step, args.length, read, widen);
  else
    {
      const int64_t vectors = (uint64_t) args.length / Vector::length;
      const auto read_vector = [&] (int64_t i) {
        return wg_load_vector<Stored> ((const Vector *) row + i);
      };
      const auto total = [&] (const Vector &vector) {
        return sum_tree<Vector::length> ([&] (int j) { return widen (vector.items[j]); });
      };

      return sum_items<4> (first, step, vectors, read_vector, total)
             + sum_items<1> (vectors * Vector::length + first, step, args.length, read, widen);
    }
}

template <typename Dtype, bool Dense>
static __global__ void
__launch_bounds__ (WG_BLOCK_THREADS) sum (const WgReduceArgs __grid_constant__ args)
{
  __shared__ double slots[WG_BLOCK_THREADS];
  const WgGroup group (args.groups);
  const bool has_row = group.row < args.outputs;
  const double total =
      wg_group_sum (group, has_row ? sum_share<Dtype, Dense> (args, group) : 0.0, slots);

  if (!has_row || group.lane != 0)
    return;
  if (gridDim.y > 1)
    wg_partial_at<double> (args, group.row, blockIdx.y) = { total, /* spread */ 0, WG_NO_INDEX };
  else
    wg_store (wg_reduce_output (args.plan, group.row), args.plan.out.dtype,
              total / args.plan.divisor);
}

#define KERNEL(Dtype, name, dense)                                                                 \
  WG_KERNEL (name, WG_BLOCK_THREADS * sizeof (double), sum<Dtype, dense>)

const WgKernel wg_kernels_sum_strided[] = { WG_FOR_FLOAT_DTYPES (KERNEL, "sum-strided", false) };
const WgKernel wg_kernels_sum_dense[] = { WG_FOR_FLOAT_DTYPES (KERNEL, "sum-dense", true) };
