/* What the general reduction and the fast sums share, so that one can merge the other's work. */
#pragma once

#include "cuda/kernels/wg-group.cuh"

#define WG_NO_INDEX (-1)

/* The reduction of some of a row's elements. Floating ones are carried in float64. */
template <typename Wide> struct WgPartial
{
  Wide value;    /* for a variance, the mean */
  double spread; /* for a variance, the sum of squared distances from that mean */
  int64_t index; /* an extreme's position, or WG_NO_INDEX; for a variance, the count */
};

static_assert (sizeof (WgPartial<double>) == WG_PARTIAL_BYTES);

template <typename Wide>
WG_DEVICE WgPartial<Wide> &
wg_partial_at (const WgReduceArgs &args, int64_t output, int64_t split)
{
  return ((WgPartial<Wide> *) args.partials)[output * args.splits + split];
}

static WG_DEVICE const char *
wg_reduce_input (const WgReducePlan &plan, int64_t output)
{
  return (const char *) plan.input.data
         + wg_offset (plan.input, output, plan.shape, 0, plan.n_kept);
}

static WG_DEVICE void *
wg_reduce_output (const WgReducePlan &plan, int64_t output)
{
  return (char *) plan.out.data + wg_offset (plan.out, output, plan.shape, 0, plan.n_kept);
}
