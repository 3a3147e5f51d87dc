/* As much of CUDA C++ as our kernels use, for an ordinary C++ compiler. */
#pragma once

#include <math.h>
#include <stdint.h>
#include <string.h>

extern "C"
{
#include "wg-sim-threads.h"
}

#define __global__
#define __device__
#define __forceinline__ inline __attribute__ ((always_inline))
#define __launch_bounds__(...)
#define __grid_constant__ &/* every thread reads the one copy */
#define __shared__ static  /* blocks run one after another */

#define threadIdx (wg_sim_position.thread)
#define blockIdx (wg_sim_position.block)
#define blockDim (wg_sim_position.block_size)
#define gridDim (wg_sim_position.grid_size)

#define __syncthreads wg_sim_sync_block
#define __syncwarp wg_sim_sync_warp

/* Without an FMA instruction in the baseline, the C library's would be a call per element. */
#define fma(a, b, c) ((a) * (b) + (c))

enum
{
  WG_SIM_ILLEGAL_INSTRUCTION = 715,
  WG_SIM_MISALIGNED_ADDRESS = 716,
};

static inline void
wg_sim_check_alignment (const void *address, uintptr_t alignment)
{
  /* Hides what the compiler takes for granted about the address's type. */
  __asm__("" : "+r"(address));
  if ((uintptr_t) address % alignment != 0)
    wg_sim_abort_kernel (WG_SIM_MISALIGNED_ADDRESS);
}

/* A GPU moves one of these only between addresses that are aligned to its size. */
struct uint4
{
  unsigned words[4];

  uint4 () = default;

  __forceinline__
  uint4 (const uint4 &other)
  {
    wg_sim_check_alignment (&other, sizeof other);
    memcpy (words, other.words, sizeof words);
  }

  __forceinline__ void
  operator= (const uint4 &other)
  {
    wg_sim_check_alignment (this, sizeof other);
    memcpy (words, other.words, sizeof words);
  }
};

static inline unsigned
__shfl_xor_sync (unsigned mask, unsigned value, int lanes)
{
  return (unsigned) wg_sim_exchange (value, wg_sim_position.linear_thread ^ lanes);
}

/* Threads only take turns at barriers, so these need nothing special. */
template <typename T>
static inline T
atomicAdd (T *address, T value)
{
  const T old = *address;

  *address = old + value;
  return old;
}

template <typename T>
static inline T
atomicCAS (T *address, T expected, T value)
{
  const T old = *address;

  *address = old == expected ? value : old;
  return old;
}

template <typename Args> Args wg_args_of (void (*kernel) (const Args &));

template <auto Function>
static const void *
wg_sim_describe_kernel (const char *name, size_t shared_bytes)
{
  using Args = decltype (wg_args_of (Function));
  static const WgSimKernel kernel = {
    .run = [] (const void *args) { Function (*(const Args *) args); },
    .name = name,
    .args_bytes = sizeof (Args),
    .shared_bytes = shared_bytes,
  };

  return &kernel;
}

#define WG_KERNEL_ADDRESS(name, shared_bytes, ...)                                                 \
  wg_sim_describe_kernel<__VA_ARGS__> (name, shared_bytes)
