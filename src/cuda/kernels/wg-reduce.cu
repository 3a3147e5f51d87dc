/* Any row of wg-reduce-ops.def, on any dtype and strides. Partial results merge in a fixed order,
 * with no atomics, so a device gives the same answer every time.
 *
 * T is the compute type that elements are read as. Wide, which the steps compute in, is float64 or
 * int64. The op is the same for every thread, so switching on it never splits a warp. */
#include "backend/wg-reduce-steps.h"
#include "cuda/kernels/wg-reduction.cuh"

/* The partial result of no elements. */
template <typename Wide>
static WG_DEVICE WgPartial<Wide>
identity (WgReduceOp op)
{
  WgPartial<Wide> partial = {};

  if constexpr (wg_is_integer<Wide>)
    partial.value = wg_reduce_identity_i64 (op);
  else
    partial.value = wg_reduce_identity_f64 (op);
  if (op != WG_REDUCE_VARIANCE)
    partial.index = WG_NO_INDEX;
  return partial;
}

/* The partial result of the one element at @position. */
template <typename Wide>
static WG_DEVICE WgPartial<Wide>
from_element (WgReduceOp op, Wide element, int64_t position)
{
  WgPartial<Wide> partial = {};

  partial.index = position;
  if constexpr (wg_is_integer<Wide>)
    partial.value = wg_reduce_element_i64 (op, element);
  else if (op != WG_REDUCE_VARIANCE)
    partial.value = wg_reduce_element_f64 (op, element);
  else
    {
      partial.value = element;
      partial.spread = element - element; /* NaN for an infinity, as its variance is */
      partial.index = 1;
    }
  return partial;
}

/* NaN beats any number, and the earlier of equals wins. */
template <typename Wide>
static WG_DEVICE bool
beats (const WgPartial<Wide> &a, const WgPartial<Wide> &b, bool smallest)
{
  const bool a_is_nan = a.value != a.value;
  const bool b_is_nan = b.value != b.value;

  /* A partial result without an index has no elements. */
  if (a.index < 0 || b.index < 0)
    return b.index < 0;
  if (a_is_nan != b_is_nan)
    return a_is_nan;
  if (a_is_nan || a.value == b.value)
    return a.index < b.index;
  return (a.value < b.value) == smallest;
}

/* Merges the means and spreads of a variance, by the formula of Chan, Golub and LeVeque. */
static WG_DEVICE WgPartial<double>
merge_spreads (const WgPartial<double> &a, const WgPartial<double> &b)
{
  if (a.index == 0 || b.index == 0)
    return a.index == 0 ? b : a;

  const double distance = b.value - a.value;
  const double share = (double) b.index / (double) (a.index + b.index);
  WgPartial<double> merged;

  merged.value = a.value + distance * share;
  merged.spread = a.spread + b.spread + distance * distance * share * (double) a.index;
  merged.index = a.index + b.index;
  return merged;
}

template <typename Wide>
static WG_DEVICE WgPartial<Wide>
merge (WgReduceOp op, WgPartial<Wide> a, const WgPartial<Wide> &b)
{
  if (wg_reduce_seeks_extreme (op))
    return beats (a, b, !wg_reduce_seeks_maximum (op)) ? a : b;

  if constexpr (wg_is_integer<Wide>)
    a.value = wg_reduce_combine_i64 (op, a.value, b.value);
  else if (op == WG_REDUCE_VARIANCE)
    a = merge_spreads (a, b);
  else
    a.value = wg_reduce_combine_f64 (op, a.value, b.value);
  return a;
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

      partial = merge (plan.op, partial, from_element (plan.op, value, i));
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

  if (wg_reduce_rule (plan.op) == WG_REDUCE_RULE_POSITION)
    wg_store (out, plan.out.dtype, result.index);
  else if constexpr (wg_is_integer<Wide>)
    wg_store (out, plan.out.dtype, result.value);
  else
    {
      const double total = plan.op == WG_REDUCE_VARIANCE ? result.spread : result.value;

      wg_store (out, plan.out.dtype, wg_reduce_finish (plan.op, total, plan.divisor));
    }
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

  if (has_row && args.merging)
    partial = reduce_partials<Wide> (args, group);
  else if (has_row)
    partial = reduce_elements<T, Wide> (args, group);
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
