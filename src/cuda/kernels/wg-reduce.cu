/* Any reduction, on any dtype and strides. Partial results merge in a fixed order, with no atomics,
 * so a device gives the same answer every time. */
#include "backend/wg-scalar-math.h"
#include "cuda/kernels/wg-reduction.cuh"

template <typename Wide>
static WG_DEVICE WgPartial<Wide>
identity (WgReduceOp op)
{
  return { (Wide) (op == WG_REDUCE_PRODUCT || op == WG_REDUCE_ALL), 0,
           op == WG_REDUCE_VARIANCE ? 0 : -1 };
}

/* NaN beats any number, and the earlier of equals wins. */
template <typename Wide>
static WG_DEVICE bool
beats (const WgPartial<Wide> &a, const WgPartial<Wide> &b, bool smallest)
{
  const bool a_is_nan = a.value != a.value;
  const bool b_is_nan = b.value != b.value;

  if (a.index < 0 || b.index < 0)
    return b.index < 0;
  if (a_is_nan != b_is_nan)
    return a_is_nan;
  if (a_is_nan || a.value == b.value)
    return a.index < b.index;
  return (a.value < b.value) == smallest;
}

/* By the pairwise formula of Chan, Golub and LeVeque. */
static WG_DEVICE WgPartial<double>
merge_spreads (const WgPartial<double> &a, const WgPartial<double> &b)
{
  if (a.index == 0 || b.index == 0)
    return a.index == 0 ? b : a;

  const double distance = b.value - a.value;
  const double share = (double) b.index / (double) (a.index + b.index);

  return { a.value + distance * share,
           a.spread + b.spread + distance * distance * share * (double) a.index,
           a.index + b.index };
}

template <typename Wide>
static WG_DEVICE WgPartial<Wide>
merge (WgReduceOp op, WgPartial<Wide> a, const WgPartial<Wide> &b)
{
  switch (op)
    {
    case WG_REDUCE_SUM:
    case WG_REDUCE_PRODUCT:
      if constexpr (wg_is_integer<Wide>)
        a.value =
            op == WG_REDUCE_SUM ? wg_add_i64 (a.value, b.value) : wg_mul_i64 (a.value, b.value);
      else
        a.value = op == WG_REDUCE_SUM ? a.value + b.value : a.value * b.value;
      return a;
    case WG_REDUCE_ANY:
      a.value = a.value != 0 || b.value != 0;
      return a;
    case WG_REDUCE_ALL:
      a.value = a.value != 0 && b.value != 0;
      return a;
    case WG_REDUCE_VARIANCE:
      if constexpr (!wg_is_integer<Wide>)
        a = merge_spreads (a, b);
      return a;
    default:
      return beats (a, b, op == WG_REDUCE_MIN || op == WG_REDUCE_ARGMIN) ? a : b;
    }
}

/* The calling thread's share of its row. */
template <typename T, typename Wide>
static WG_DEVICE WgPartial<Wide>
reduce_elements (const WgReduceArgs &args, const WgGroup &group)
{
  const WgReducePlan &plan = args.plan;
  const char *row = wg_reduce_input (plan, group.row);
  const int64_t step = (int64_t) group.lanes * gridDim.y;
  WgPartial<Wide> partial = identity<Wide> (plan.op);

#pragma unroll 1
  for (int64_t i = (int64_t) blockIdx.y * group.lanes + group.lane; i < args.length; i += step)
    {
      const char *element = row + wg_offset (plan.input, i, plan.shape, plan.n_kept, plan.ndim);
      const Wide value = wg_load<T> (element, plan.input.dtype);
      WgPartial<Wide> one = { value, 0, i };

      /* value - value is NaN for an infinity, as its variance is. */
      if (plan.op == WG_REDUCE_VARIANCE)
        one = { value, (double) (value - value), 1 };
      partial = merge (plan.op, partial, one);
    }
  return partial;
}

template <typename Wide>
static WG_DEVICE WgPartial<Wide>
reduce_partials (const WgReduceArgs &args, const WgGroup &group)
{
  WgPartial<Wide> partial = identity<Wide> (args.plan.op);

#pragma unroll 1
  for (int split = group.lane; split < args.splits; split += group.lanes)
    partial = merge (args.plan.op, partial, wg_partial_at<Wide> (args, group.row, split));
  return partial;
}

template <typename Wide>
static WG_DEVICE void
store_result (const WgReducePlan &plan, int64_t output, const WgPartial<Wide> &result)
{
  void *out = wg_reduce_output (plan, output);

  if (plan.op == WG_REDUCE_ARGMIN || plan.op == WG_REDUCE_ARGMAX)
    wg_store (out, plan.out.dtype, result.index);
  else if (!wg_is_integer<Wide> && (plan.op == WG_REDUCE_SUM || plan.op == WG_REDUCE_VARIANCE))
    wg_store (out, plan.out.dtype,
              (plan.op == WG_REDUCE_SUM ? (double) result.value : result.spread) / plan.divisor);
  else
    wg_store (out, plan.out.dtype, result.value);
}

template <typename T, typename Wide>
static __global__ void
__launch_bounds__ (WG_BLOCK_THREADS) reduce (const WgReduceArgs __grid_constant__ args)
{
  using Partial = WgPartial<Wide>;
  __shared__ Partial slots[WG_BLOCK_THREADS];
  const WgReduceOp op = args.plan.op;
  const WgGroup group (args.groups);
  const bool has_row = group.row < args.outputs;
  Partial partial = identity<Wide> (op);

  if (has_row)
    partial =
        args.merging ? reduce_partials<Wide> (args, group) : reduce_elements<T, Wide> (args, group);
  partial = wg_group_merge (group, partial, slots,
                            [op] (const Partial &a, const Partial &b) { return merge (op, a, b); });
  if (!has_row || group.lane != 0)
    return;
  if (gridDim.y > 1)
    wg_partial_at<Wide> (args, group.row, blockIdx.y) = partial;
  else
    store_result (args.plan, group.row, partial);
}

#define KERNEL(T, Wide) WG_KERNEL ("reduce", (WG_BLOCK_THREADS * WG_PARTIAL_BYTES), reduce<T, Wide>)

const WgKernel wg_kernels_reduce[] = { KERNEL (float, double), KERNEL (double, double),
                                       KERNEL (int64_t, int64_t) };
