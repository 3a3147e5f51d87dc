/* The launch calculator: whether a kernel fits a GPU, and how much of it the kernel can fill. */
#pragma once

#include "machine/wg-listing.h"

typedef struct
{
  int threads_per_block;
  int registers;    /* per thread */
  int shared_bytes; /* per block, static and dynamic together */
} WgKernelResources;

typedef enum
{
  WG_LIMITER_WARPS,
  WG_LIMITER_REGISTERS,
  WG_LIMITER_SHARED,
  WG_LIMITER_BLOCKS,
} WgLimiter;

#define WG_N_LIMITERS (WG_LIMITER_BLOCKS + 1)

/* Counts are for one multiprocessor. */
typedef struct
{
  int blocks;
  int warps;
  int max_warps;
  double fraction;            /* warps over max_warps */
  int allowed[WG_N_LIMITERS]; /* the blocks that each resource has room for; G_MAXINT if unused */
  gboolean needs_opt_in;      /* to more shared memory than a block gets by default */
} WgOccupancy;

/* Fails with WG_ERROR_REFUSED and the limit if the kernel cannot launch, or with
 * WG_ERROR_UNSUPPORTED if the device's limits are not known. */
gboolean wg_occupancy_compute (const WgDeviceInfo *device, const WgKernelResources *kernel,
                               WgOccupancy *occupancy, GError **error);

/* A translated sentence on what limits it. Free with g_free(). */
char *wg_occupancy_explain (const WgOccupancy *occupancy);
