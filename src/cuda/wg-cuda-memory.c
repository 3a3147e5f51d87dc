/* Device and pinned memory, and copies between them and the host. */
#include <stdatomic.h>

#include "cuda/wg-cuda.h"

static void *
fail_to_allocate (cudaError_t status, gboolean pinned, int64_t bytes, GError **error)
{
  g_autofree char *size = g_format_size_full (bytes, G_FORMAT_SIZE_IEC_UNITS);

  if (status != cudaErrorMemoryAllocation)
    wg_cuda_fail (status, pinned ? "cudaHostAlloc" : "cudaMalloc", error);
  else
    g_set_error (error, WG_ERROR, WG_ERROR_NO_MEMORY,
                 pinned ? _ ("The driver cannot pin %s of host memory.")
                        : _ ("The GPU is out of memory: %s could not be allocated."),
                 size);
  return NULL;
}

void *
wg_cuda_allocate (int device, int64_t bytes, GError **error)
{
  cudaError_t status;
  void *data;

  if (!wg_cuda_select (device, error))
    return NULL;

  /* Round up to whole words, since an atomic addition of a narrower type rewrites its whole word.
   */
  status = cudaMalloc (&data, ((size_t) MAX (bytes, 1) + 3) / 4 * 4);
  return status == cudaSuccess ? data : fail_to_allocate (status, FALSE, bytes, error);
}

/* The runtime only says that releasing memory "may" wait for the work that uses it. These calls can
 * only fail with an earlier kernel's sticky error, which the next checked call reports. */
void
wg_cuda_free (int device, void *data, int64_t bytes)
{
  wg_cuda_synchronize (device, NULL);
  cudaFree (data);
}

gboolean
wg_cuda_memory_info (int device, int64_t *free_bytes, int64_t *total_bytes, GError **error)
{
  size_t available;
  size_t total;

  if (!wg_cuda_select (device, error) || !wg_cuda_call (error, cudaMemGetInfo, &available, &total))
    return FALSE;
  *free_bytes = (int64_t) available;
  *total_bytes = (int64_t) total;
  return TRUE;
}

/* Lines in the persisting part of the L2 survive any amount of ordinary traffic. */
gboolean
wg_cuda_unpin_cache (int device, GError **error)
{
  const WgCudaLimits *limits = wg_cuda_select (device, error);
  cudaError_t status;

  if (limits == NULL)
    return FALSE;
  if (limits->persisting_cache_bytes == 0)
    return TRUE;

  /* Under MPS only the server may size that part, but its lines can still be reset. */
  status = cudaDeviceSetLimit (cudaLimitPersistingL2CacheSize, 0);
  if (status != cudaErrorUnsupportedLimit && status != cudaErrorNotSupported
      && !wg_cuda_check (status, "cudaDeviceSetLimit", error))
    return FALSE;
  return wg_cuda_call (error, cudaCtxResetPersistingL2Cache, );
}

void *
wg_cuda_pinned_allocate (int device, int64_t bytes, GError **error)
{
  cudaError_t status;
  void *data;

  if (!wg_cuda_select (device, error))
    return NULL;
  status = cudaHostAlloc (&data, MAX (bytes, 1), cudaHostAllocPortable);
  return status == cudaSuccess ? data : fail_to_allocate (status, TRUE, bytes, error);
}

void
wg_cuda_pinned_free (int device, void *data)
{
  if (data == NULL)
    return;
  wg_cuda_synchronize (device, NULL);
  cudaFreeHost (data);
}

/* The runtime only says that a copy of pageable memory "might" be synchronous, so we wait. */
static gboolean
copy_with_host (const WgCopyPlan *plan, cudaStream_t stream, GError **error)
{
  gboolean upload = plan->kind == WG_COPY_TO_DEVICE;
  struct cudaPointerAttributes host;

  if (!wg_cuda_call (error, cudaPointerGetAttributes, &host, upload ? plan->from : plan->to))
    return FALSE;
  if (!wg_cuda_call (error, cudaMemcpyAsync, plan->to, plan->from, plan->bytes,
                     upload ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost, stream))
    return FALSE;
  if (host.type == cudaMemoryTypeHost)
    return TRUE;
  return wg_cuda_call (error, cudaStreamSynchronize, stream);
}

/* Lets copies take the direct link, where there is one. Otherwise they pass through the host, so a
 * failure costs only speed. */
static void
offer_peer_access (int device, int peer)
{
  static atomic_bool offered[WG_CUDA_MAX_DEVICES][WG_CUDA_MAX_DEVICES];
  int possible;

  if (!atomic_exchange (&offered[device][peer], true)
      && cudaDeviceCanAccessPeer (&possible, device, peer) == cudaSuccess && possible)
    cudaDeviceEnablePeerAccess (peer, 0);
}

gboolean
wg_cuda_copy (int device, const WgCopyPlan *plan, WgStream *stream, GError **error)
{
  cudaStream_t handle = wg_cuda_stream_handle (stream);

  if (!wg_cuda_select (device, error))
    return FALSE;
  if (plan->bytes == 0)
    return TRUE;
  if (plan->kind != WG_COPY_ON_DEVICE)
    return copy_with_host (plan, handle, error);
  if (plan->from_device == device)
    return wg_cuda_call (error, cudaMemcpyAsync, plan->to, plan->from, plan->bytes,
                         cudaMemcpyDeviceToDevice, handle);
  offer_peer_access (device, plan->from_device);
  return wg_cuda_call (error, cudaMemcpyPeerAsync, plan->to, device, plan->from, plan->from_device,
                       plan->bytes, handle);
}
