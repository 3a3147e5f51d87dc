/* Runs a kernel's threads on the host. The shim, which is C++, reads this header too. */
#pragma once

#include <stddef.h>

typedef struct
{
  unsigned x;
  unsigned y;
  unsigned z;
} WgSimIndex;

/* What a kernel's address points to in the double. */
typedef struct
{
  void (*run) (const void *args); /* as one thread */
  const char *name;
  size_t args_bytes;
  size_t shared_bytes;
} WgSimKernel;

typedef struct
{
  WgSimIndex thread;
  WgSimIndex block;
  WgSimIndex block_size;
  WgSimIndex grid_size;
  unsigned linear_thread;
} WgSimPosition;

/* The position of the running thread. Only one runs at a time, in the whole process. */
extern WgSimPosition wg_sim_position __attribute__ ((visibility ("hidden")));

/* Gives 0, or the CUDA error with which the kernel ended. */
int wg_sim_run_grid (const WgSimKernel *kernel, WgSimIndex grid, WgSimIndex size, const void *args);

/* These are for kernels. Every thread of the block, or of the warp, must take part. */
void wg_sim_sync_block (void);
void wg_sim_sync_warp (void);
/* Offers @value to the warp, and gives the one that lane @from_lane offered. */
size_t wg_sim_exchange (size_t value, unsigned from_lane);

/* Ends the kernel with a CUDA error. */
void wg_sim_abort_kernel (int status) __attribute__ ((noreturn));
