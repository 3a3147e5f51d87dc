/* A group is the threads that share one row of a reduction or a scan. This finds a thread's place
 * in its group, and combines values across one. */
#pragma once

#include "cuda/kernels/wg-kernel.cuh"

/* The calling thread's place in the arrangement that a WgGroups describes. */
struct WgGroup
{
  int lanes;
  int pitch;
  int lane;    /* within the group */
  int64_t row; /* may lie past the last; such threads must still reach every barrier */

  WG_DEVICE
  WgGroup (WgGroups groups) : lanes (groups.lanes), pitch (groups.pitch)
  {
    const unsigned per_block = blockDim.x / lanes;
    const unsigned in_block = pitch == 1 ? threadIdx.x / lanes : threadIdx.x % pitch;

    lane = pitch == 1 ? threadIdx.x % lanes : threadIdx.x / pitch;
    row = (int64_t) blockIdx.x * per_block + in_block;
  }

  /* The thread that has lane @other of this group. */
  WG_DEVICE int
  thread_of (int other) const
  {
    return (int) threadIdx.x + (other - lane) * pitch;
  }
};

/* __shfl_xor_sync() among all of a warp's lanes, for a value of any size. */
template <typename T>
WG_DEVICE T
wg_shuffle_xor (T value, int mask)
{
  unsigned words[sizeof (T) / 4];

  memcpy (words, &value, sizeof value);
#pragma unroll
  for (unsigned &word : words)
    word = __shfl_xor_sync (0xffffffff, word, mask);
  memcpy (&value, words, sizeof value);
  return value;
}

/* Gives each thread its group's @value, combined by the commutative @merge: first within warps,
 * then through @slots, which has one per thread. Every thread of the block must call it. */
template <typename T, typename Merge>
WG_DEVICE T
wg_group_merge (const WgGroup &group, T value, T *slots, Merge merge)
{
  int merged = 1;

#pragma unroll 1
  for (; merged < group.lanes && merged * group.pitch < WG_WARP_SIZE; merged *= 2)
    value = merge (value, wg_shuffle_xor (value, merged * group.pitch));
  if (merged == group.lanes)
    return value;

  slots[threadIdx.x] = value;
  __syncthreads ();
  value = slots[group.thread_of (0)];
#pragma unroll 1
  for (int lane = merged; lane < group.lanes; lane += merged)
    value = merge (value, slots[group.thread_of (lane)]);
  __syncthreads ();
  return value;
}

template <typename T>
WG_DEVICE T
wg_group_sum (const WgGroup &group, T value, T *slots)
{
  return wg_group_merge (group, value, slots, [] (T a, T b) { return a + b; });
}
