/* Fake launches: the checks that the real runtime makes, then the kernel queued on its stream. */
#include "cuda/kernels/wg-kernels.h"
#include "wg-sim.h"

#define MAX_ARGS_BYTES 4096 /* the real limit */

typedef struct
{
  const WgSimKernel *kernel;
  WgSimIndex grid;
  WgSimIndex block;
  const void
      *words[MAX_ARGS_BYTES / sizeof (void *)]; /* the argument, to be searched for pointers */
} Launch;

static const char *last_kernel;

const char *
wg_sim_last_kernel (void)
{
  return last_kernel;
}

/* A kernel may touch the allocations of its own device that its argument points into. */
static cudaError_t
run_launch (int device, const void *data)
{
  const Launch *launch = data;

  for (size_t i = 0; i < launch->kernel->args_bytes / sizeof (void *); i++)
    if (launch->words[i] != NULL)
      wg_sim_memory_open (launch->words[i], device);
  return wg_sim_run_grid (launch->kernel, launch->grid, launch->block, launch->words);
}

static gboolean
has_image (int device)
{
  static int lowest;

  if (lowest == 0)
    lowest = wg_kernels_lowest_capability ();
  return wg_sim_capability (device) >= lowest;
}

static gboolean
is_within_limits (dim3 grid, dim3 block)
{
  const WgSimGpu *gpu = wg_sim_device (wg_sim_current_device ());
  uint64_t threads = (uint64_t) block.x * block.y * block.z;
  uint64_t most_threads = wg_sim_gpu_fact (gpu, "maxThreadsPerBlock", 0, 1024);

  if (threads == 0 || threads > most_threads || block.z > 64)
    return FALSE;
  if (grid.x == 0 || grid.y == 0 || grid.z == 0)
    return FALSE;
  return grid.x <= G_MAXINT32 && grid.y <= G_MAXUINT16 && grid.z <= G_MAXUINT16;
}

cudaError_t
cudaLaunchKernel (const void *func, dim3 gridDim, dim3 blockDim, void **args, size_t sharedMem,
                  cudaStream_t stream)
{
  WG_SIM_CALL (WG_SIM_NEEDS_CONTEXT);
  Launch launch;

  if (!has_image (wg_sim_current_device ()))
    return cudaErrorNoKernelImageForDevice;
  if (!is_within_limits (gridDim, blockDim))
    return cudaErrorInvalidConfiguration;

  launch.kernel = func;
  launch.grid = (WgSimIndex){ .x = gridDim.x, .y = gridDim.y, .z = gridDim.z };
  launch.block = (WgSimIndex){ .x = blockDim.x, .y = blockDim.y, .z = blockDim.z };
  g_assert (sharedMem == 0 && launch.kernel->args_bytes <= MAX_ARGS_BYTES);
  memcpy (launch.words, args[0], launch.kernel->args_bytes);
  last_kernel = launch.kernel->name;
  wg_sim_log ("kernel %s", last_kernel);
  return wg_sim_stream_queue (stream, run_launch, &launch,
                              offsetof (Launch, words) + launch.kernel->args_bytes);
}

/* The register count is a stand-in: only ptxas knows the real one. */
cudaError_t
cudaFuncGetAttributes (struct cudaFuncAttributes *attr, const void *func)
{
  WG_SIM_CALL (WG_SIM_NEEDS_CONTEXT);
  int device = wg_sim_current_device ();

  if (!has_image (device))
    return cudaErrorNoKernelImageForDevice;
  *attr = (struct cudaFuncAttributes){
    .sharedSizeBytes = ((const WgSimKernel *) func)->shared_bytes,
    .maxThreadsPerBlock = 1024,
    .numRegs = 32,
    .ptxVersion = MIN (wg_sim_capability (device), 80),
    .binaryVersion = wg_sim_capability (device),
  };
  return cudaSuccess;
}
