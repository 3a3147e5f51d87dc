/* One row of a scan's input and output, of any dtypes and strides. */
#pragma once

#include "cuda/kernels/wg-group.cuh"

template <typename T> struct WgRow
{
  const WgScanPlan &plan;
  const int last;
  const char *in = nullptr;
  char *out = nullptr;
  int64_t length = 0; /* stays 0 for a group past the last row */

  WG_DEVICE
  WgRow (const WgScanArgs &args, int64_t row) : plan (args.plan), last (plan.ndim - 1)
  {
    if (row >= args.rows)
      return;
    in = (const char *) plan.input.data + wg_offset (plan.input, row, plan.shape, 0, last);
    out = (char *) plan.out.data + wg_offset (plan.out, row, plan.shape, 0, last);
    length = plan.shape[last];
  }

  WG_DEVICE T
  read (int64_t i) const
  {
    return wg_load<T> (in + i * plan.input.strides[last], plan.input.dtype);
  }

  template <typename Value>
  WG_DEVICE void
  write (int64_t i, Value value) const
  {
    wg_store (out + i * plan.out.strides[last], plan.out.dtype, value);
  }
};
