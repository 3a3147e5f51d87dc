/* The fake driver: its state, the GPUs that it shows, their contexts, and peer access. */
#include <pthread.h>

#include "cuda/kernels/wg-kernels.h"
#include "wg-sim.h"

static const WgSimGpu *visible[WG_SIM_MAX_GPUS];
static int n_visible;
static int driver_version;
static cudaError_t driver_status;
static gboolean has_context[WG_SIM_MAX_GPUS];
static _Thread_local int current_device;

int
wg_kernels_lowest_capability (void)
{
  return (int) wg_sim_setting ("WG_SIM_LOWEST_CAPABILITY", 70);
}

static const WgSimGpu *
find_gpu (const char *entry)
{
  int count;
  const WgSimGpu *gpus = wg_sim_gpus (&count);
  guint64 position;

  if (g_ascii_string_to_unsigned (entry, 10, 0, WG_SIM_MAX_GPUS, &position, NULL))
    return (int) position < count ? &gpus[position] : NULL;
  for (int i = 0; i < count && strlen (entry) > strlen ("GPU-"); i++)
    if (g_str_has_prefix (gpus[i].uuid_text, entry))
      return &gpus[i];
  return NULL;
}

static void
list_visible (void)
{
  const char *filter = g_getenv ("CUDA_VISIBLE_DEVICES");
  g_auto (GStrv) entries = NULL;

  if (filter == NULL)
    {
      const WgSimGpu *gpus = wg_sim_gpus (&n_visible);

      for (int i = 0; i < n_visible; i++)
        visible[i] = &gpus[i];
      return;
    }

  /* As with the real driver, the list ends at the first bad entry. */
  entries = g_strsplit (filter, ",", WG_SIM_MAX_GPUS);
  for (char **entry = entries; *entry != NULL; entry++)
    {
      const WgSimGpu *gpu = find_gpu (g_strstrip (*entry));

      if (gpu == NULL)
        return;
      visible[n_visible++] = gpu;
    }
}

static void
start_driver (void)
{
  cudaError_t planted = wg_sim_setting ("WG_SIM_STATUS", cudaSuccess);

  list_visible ();
  driver_version = (int) wg_sim_setting ("WG_SIM_DRIVER_VERSION", CUDART_VERSION);
  if (planted != cudaSuccess)
    driver_status = planted;
  else if (driver_version / 1000 < CUDART_VERSION / 1000)
    driver_status = cudaErrorInsufficientDriver;
  else if (n_visible == 0)
    driver_status = cudaErrorNoDevice;
}

cudaError_t
wg_sim_driver_status (void)
{
  static pthread_once_t once = PTHREAD_ONCE_INIT;

  pthread_once (&once, start_driver);
  return driver_status;
}

const WgSimGpu *
wg_sim_device (int device)
{
  return device >= 0 && device < n_visible ? visible[device] : NULL;
}

int
wg_sim_current_device (void)
{
  return current_device;
}

int
wg_sim_capability (int device)
{
  return (int) (10 * wg_sim_gpu_fact (visible[device], "major", 0, 0)
                + wg_sim_gpu_fact (visible[device], "minor", 0, 0));
}

int
wg_sim_compute_mode (const WgSimGpu *gpu)
{
  return (int) wg_sim_setting ("WG_SIM_COMPUTE_MODE", wg_sim_gpu_fact (gpu, "computeMode", 0, 0));
}

cudaError_t
wg_sim_ensure_context (int device)
{
  if (has_context[device])
    return cudaSuccess;
  if (wg_sim_setting ("WG_SIM_FORBID_CONTEXT", 0))
    g_error ("A CUDA context was created on device %d", device);
  if (wg_sim_compute_mode (visible[device]) >= cudaComputeModeProhibited)
    return cudaErrorDevicesUnavailable;
  wg_sim_log ("context %d", device);
  wg_sim_counts.contexts++;
  has_context[device] = TRUE;
  return cudaSuccess;
}

cudaError_t
cudaDriverGetVersion (int *driverVersion)
{
  WG_SIM_CALL (WG_SIM_NEEDS_NOTHING);
  wg_sim_driver_status ();
  *driverVersion = driver_version;
  return cudaSuccess;
}

cudaError_t
cudaRuntimeGetVersion (int *runtimeVersion)
{
  WG_SIM_CALL (WG_SIM_NEEDS_NOTHING);
  *runtimeVersion = CUDART_VERSION;
  return cudaSuccess;
}

cudaError_t
cudaGetDeviceCount (int *count)
{
  WG_SIM_CALL (WG_SIM_NEEDS_DRIVER);
  *count = n_visible;
  return cudaSuccess;
}

cudaError_t
cudaSetDevice (int device)
{
  WG_SIM_CALL (WG_SIM_NEEDS_DRIVER);
  if (wg_sim_device (device) == NULL)
    return cudaErrorInvalidDevice;
  current_device = device;
  return wg_sim_ensure_context (device);
}

/* Peers are two separate cards of one model. */
static gboolean
are_peers (int device, int peer)
{
  return device != peer && g_str_equal (visible[device]->name, visible[peer]->name)
         && !wg_sim_gpu_fact (visible[device], "integrated", 0, 0);
}

cudaError_t
cudaDeviceCanAccessPeer (int *canAccessPeer, int device, int peerDevice)
{
  WG_SIM_CALL (WG_SIM_NEEDS_DRIVER);
  if (wg_sim_device (device) == NULL || wg_sim_device (peerDevice) == NULL)
    return cudaErrorInvalidDevice;
  *canAccessPeer = are_peers (device, peerDevice);
  return cudaSuccess;
}

/* Kernels still may not touch a peer's memory: the module must work where there are no peers. */
cudaError_t
cudaDeviceEnablePeerAccess (int peerDevice, unsigned int flags)
{
  WG_SIM_CALL (WG_SIM_NEEDS_CONTEXT);
  if (wg_sim_device (peerDevice) == NULL || !are_peers (current_device, peerDevice))
    return cudaErrorInvalidDevice;
  return wg_sim_ensure_context (peerDevice);
}

static gboolean
has_persisting_cache (void)
{
  return wg_sim_capability (current_device) >= 80;
}

cudaError_t
cudaDeviceSetLimit (enum cudaLimit limit, size_t value)
{
  WG_SIM_CALL (WG_SIM_NEEDS_CONTEXT);
  if (limit != cudaLimitPersistingL2CacheSize || !has_persisting_cache ())
    return cudaErrorUnsupportedLimit;
  return cudaSuccess;
}

cudaError_t
cudaCtxResetPersistingL2Cache (void)
{
  WG_SIM_CALL (WG_SIM_NEEDS_CONTEXT);
  return has_persisting_cache () ? cudaSuccess : cudaErrorNotSupported;
}
