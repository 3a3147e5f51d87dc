/* The devices of this process, their current streams, and copies between them. */
#include "device/wg-device.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#include "base/wg-system.h"
#include "cpu/wg-cpu.h"
#include "device/wg-cuda-loader.h"
#include "device/wg-pool-private.h"
#include "machine/wg-diagnosis.h"

#define MAX_GPUS (WG_LISTING_MAX_DEVICES - 1)
#define STREAMS_PER_GPU 32

/* Other programs need the host's memory too, so its cache is bounded. */
#define CPU_CACHE_SHARE 4

typedef struct
{
  WgDevice device;
  atomic_bool known_usable;
  WgStream *streams[STREAMS_PER_GPU];
  int next_stream;
} Gpu;

static WgDevice cpu = { .id = "cpu" };
static Gpu *gpus;
static atomic_int n_gpus;
static atomic_int current_gpu;
static pthread_mutex_t streams_lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local WgStream *current_streams[MAX_GPUS];

static void
create_cpu (void)
{
  int64_t total;

  wg_system_memory (NULL, &total);
  cpu.backend = wg_cpu_backend ();
  cpu.pool = wg_pool_new (total / CPU_CACHE_SHARE);
}

WgDevice *
wg_device_cpu (void)
{
  static pthread_once_t once = PTHREAD_ONCE_INIT;

  pthread_once (&once, create_cpu);
  return &cpu;
}

static int
read_local_rank (void)
{
  /* Slurm's comes last: under mpirun inside a job it is the daemon's, not the rank's. */
  static const char *const variables[] = {
    "OMPI_COMM_WORLD_LOCAL_RANK",
    "MPI_LOCALRANKID",
    "MV2_COMM_WORLD_LOCAL_RANK",
    "LOCAL_RANK",
    "SLURM_LOCALID",
  };
  guint64 rank;

  for (size_t i = 0; i < G_N_ELEMENTS (variables); i++)
    if (g_getenv (variables[i]) != NULL
        && g_ascii_string_to_unsigned (g_getenv (variables[i]), 10, 0, G_MAXINT, &rank, NULL))
      return (int) rank;
  return 0;
}

static void
create_gpus (void)
{
  const WgProbe *probe = wg_cuda_get_probe ();
  int count;

  if (probe == NULL || probe->status != 0 || probe->n_devices <= 0)
    return;
  count = MIN (probe->n_devices, MAX_GPUS);
  gpus = g_new0 (Gpu, count);
  for (int i = 0; i < count; i++)
    {
      WgDevice *device = &gpus[i].device;

      device->backend = wg_cuda_get_backend ();
      device->index = i;
      device->pool = wg_pool_new (INT64_MAX);
      g_snprintf (device->id, sizeof device->id, "cuda:%d", i);
    }
  current_gpu = read_local_rank () % count;
  n_gpus = count;
}

int
wg_device_count_gpus (void)
{
  static pthread_once_t once = PTHREAD_ONCE_INIT;

  pthread_once (&once, create_gpus);
  return n_gpus;
}

WgDevice *
wg_device_get_gpu (int index)
{
  int count = wg_device_count_gpus ();

  g_return_val_if_fail (index >= 0 && index < count, NULL);
  return &gpus[index].device;
}

void
wg_device_foreach_known (void (*func) (WgDevice *device, void *user_data), void *user_data)
{
  func (wg_device_cpu (), user_data);
  for (int i = 0; i < n_gpus; i++)
    func (&gpus[i].device, user_data);
}

int
wg_device_get_current_gpu (void)
{
  wg_device_count_gpus ();
  return current_gpu;
}

void
wg_device_set_current_gpu (int index)
{
  int count = wg_device_count_gpus ();

  g_return_if_fail (index >= 0 && index < count);
  current_gpu = index;
}

static void
note_compute_mode (const char *key, const int64_t *values, int n_values, const char *text,
                   void *mode)
{
  if (n_values == 1 && g_str_equal (key, "computeMode"))
    *(int *) mode = (int) values[0];
}

static gboolean
check_usable (Gpu *gpu, GError **error)
{
  const WgDevice *device = &gpu->device;
  g_auto (WgProblem) problem = { NULL };
  WgIdentity identity;
  int mode = 0;

  if (gpu->known_usable)
    return TRUE;
  if (!device->backend->identify (device->index, &identity, error))
    return FALSE;
  if (device->backend->describe != NULL
      && !device->backend->describe (device->index, note_compute_mode, &mode, error))
    return FALSE;
  if (wg_diagnose_capability (identity.name, identity.capability,
                              wg_cuda_get_probe ()->lowest_capability, &problem)
      || wg_diagnose_compute_mode (identity.name, mode, &problem))
    return wg_problem_fail (&problem, error);
  gpu->known_usable = TRUE;
  return TRUE;
}

static WgDevice *
find_gpu (int index, GError **error)
{
  g_auto (WgProblem) problem = { NULL };
  int count = wg_device_count_gpus ();

  if (wg_cuda_get_load_error () != NULL)
    return wg_fail_null (error, WG_ERROR_NO_DEVICE, "%s", wg_cuda_get_load_error ());
  if (count == 0
      && wg_diagnose_cuda (wg_cuda_get_probe (), g_getenv ("CUDA_VISIBLE_DEVICES"), &problem))
    {
      wg_problem_fail (&problem, error);
      return NULL;
    }
  if (index >= count)
    return wg_fail_null (error, WG_ERROR_NO_DEVICE,
                         ngettext ("There is no cuda:%d: %d GPU was found.",
                                   "There is no cuda:%d: %d GPUs were found.", count),
                         index, count);
  return check_usable (&gpus[index], error) ? &gpus[index].device : NULL;
}

WgDevice *
wg_device_find (const char *name, GError **error)
{
  guint64 index;

  if (g_str_equal (name, "cpu"))
    return wg_device_cpu ();
  if (g_str_equal (name, "cuda"))
    return find_gpu (wg_device_get_current_gpu (), error);
  if (g_str_has_prefix (name, "cuda:")
      && g_ascii_string_to_unsigned (name + strlen ("cuda:"), 10, 0, G_MAXINT, &index, NULL))
    return find_gpu ((int) index, error);
  return wg_fail_null (error, WG_ERROR_USAGE, _ ("“%s” is not a device. Use cpu, cuda or cuda:N."),
                       name);
}

WgStream *
wg_device_get_stream (const WgDevice *self)
{
  return self == &cpu ? NULL : current_streams[self->index];
}

void
wg_device_set_stream (WgDevice *self, WgStream *stream)
{
  WgStream *previous = wg_device_get_stream (self);

  if (self == &cpu || stream == previous)
    return;
  wg_pool_count_side_streams (self->pool, (stream != NULL) - (previous != NULL));
  current_streams[self->index] = stream;
}

WgStream *
wg_device_take_stream (WgDevice *self, GError **error)
{
  WgStream *stream;
  Gpu *gpu;

  if (self == &cpu)
    return wg_fail_null (error, WG_ERROR_UNSUPPORTED, _ ("The CPU has no streams."));

  gpu = &gpus[self->index];
  pthread_mutex_lock (&streams_lock);
  if (gpu->streams[gpu->next_stream] == NULL)
    gpu->streams[gpu->next_stream] = self->backend->streams->stream_new (self->index, error);
  stream = gpu->streams[gpu->next_stream];
  if (stream != NULL)
    gpu->next_stream = (gpu->next_stream + 1) % STREAMS_PER_GPU;
  pthread_mutex_unlock (&streams_lock);
  return stream;
}

gboolean
wg_device_synchronize (WgDevice *self, GError **error)
{
  return self == &cpu || wg_pool_synchronize (self, error);
}

static gboolean
finish_stream (WgDevice *self, GError **error)
{
  return self->backend->streams->stream_synchronize (self->index, wg_device_get_stream (self),
                                                     error);
}

static gboolean
run_copy (WgDevice *self, const WgCopyPlan *plan, GError **error)
{
  return self->backend->copy (self->index, plan, wg_device_get_stream (self), error);
}

gboolean
wg_device_copy (WgDevice *to_device, void *to, WgDevice *from_device, const void *from,
                int64_t bytes, GError **error)
{
  WgCopyPlan plan = { .kind = WG_COPY_ON_DEVICE,
                      .to = to,
                      .from = from,
                      .from_device = from_device->index,
                      .bytes = bytes };

  if (bytes == 0)
    return TRUE;
  if (to_device == from_device)
    return run_copy (to_device, &plan, error);
  if (to_device == &cpu)
    {
      plan.kind = WG_COPY_TO_HOST;
      return run_copy (from_device, &plan, error) && finish_stream (from_device, error);
    }
  if (from_device == &cpu)
    plan.kind = WG_COPY_TO_DEVICE;
  else if (!finish_stream (from_device, error))
    return FALSE;
  return run_copy (to_device, &plan, error) && finish_stream (to_device, error);
}
