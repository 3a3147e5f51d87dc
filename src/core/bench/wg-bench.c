/* Takes a schedule's points through their rounds. */
#include <math.h>

#include "base/wg-system.h"
#include "bench/wg-bench-private.h"
#include "cpu/wg-cpu.h"
#include "cpu/wg-parallel.h"
#include "device/wg-survey.h"
#include "machine/wg-backend-info.h"
#include "machine/wg-peaks.h"
#include "sensors/wg-gpu-facts.h"
#include "sensors/wg-nvml.h"

/* NVML adds the driver's release and the power limit. */
static void
add_nvml_facts (WgDeviceInfo *gpu)
{
  if (wg_nvml_start () != WG_NVML_OK)
    return;
  wg_gpu_facts_add (gpu, FALSE);
  wg_peaks_derive (gpu);
  wg_nvml_stop ();
}

static WgBenchDevice
start_device (WgDevice *device)
{
  WgBenchDevice started = { .info = wg_survey_device (device),
                            .control = wg_control_new (device),
                            .last_busy = -INFINITY };
  WgIdentity identity = { 0 };

  device->backend->identify (device->index, &identity, NULL);
  started.cache_bytes = identity.cache_bytes;
  if (!device->backend_info->uses_nvidia_driver)
    return started;
  add_nvml_facts (started.info);
  started.sensors = wg_gpu_sensors_new (
      started.info->uuid, wg_json_get_text (started.info->properties, "pciAddress", NULL));
  return started;
}

static WgPointRun
start_point (WgBench *self, const WgPoint *point)
{
  guint device = 0;

  g_ptr_array_find (self->schedule->devices, point->device, &device);
  return (WgPointRun){
    .point = point,
    .device = &self->devices[device],
    .facts = wg_bench_start_measurement (point),
    .turns = g_array_new (FALSE, FALSE, sizeof (WgTurn)),
    .samples = g_array_new (FALSE, FALSE, sizeof (double)),
  };
}

WgBench *
wg_bench_new (const WgSchedule *schedule)
{
  WgBench *self = g_new0 (WgBench, 1);

  self->schedule = schedule;
  self->started = wg_system_seconds ();
  self->deadline = self->started + schedule->budget;
  self->timed_work = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  self->random = g_rand_new ();
  self->devices = g_new (WgBenchDevice, schedule->devices->len);
  for (guint i = 0; i < schedule->devices->len; i++)
    self->devices[i] = start_device (schedule->devices->pdata[i]);
  self->points = g_new (WgPointRun, schedule->points->len);
  for (guint i = 0; i < schedule->points->len; i++)
    self->points[i] = start_point (self, &g_array_index (schedule->points, WgPoint, i));
  return self;
}

void
wg_bench_free (WgBench *self)
{
  for (guint i = 0; i < self->schedule->points->len; i++)
    {
      wg_measurement_unref (self->points[i].facts);
      g_array_unref (self->points[i].turns);
      g_array_unref (self->points[i].samples);
      g_clear_pointer (&self->points[i].timeline, g_array_unref);
    }
  for (guint i = 0; i < self->schedule->devices->len; i++)
    {
      wg_device_info_unref (self->devices[i].info);
      wg_control_free (self->devices[i].control);
      g_clear_pointer (&self->devices[i].sensors, wg_gpu_sensors_free);
    }
  for (size_t i = 0; i < G_N_ELEMENTS (self->spacers); i++)
    g_clear_pointer (&self->spacers[i], wg_tensor_unref);
  g_free (self->points);
  g_free (self->devices);
  g_hash_table_unref (self->timed_work);
  g_clear_pointer (&self->bench_case, wg_case_unref);
  g_rand_free (self->random);
  g_free (self->fault);
  g_free (self);
}

const char *
wg_bench_get_fault (WgBench *self)
{
  return self->fault;
}

static WgStatus
classify_failure (const GError *error)
{
  if (error->code == WG_ERROR_LIMIT || error->code == WG_ERROR_NO_MEMORY)
    return WG_STATUS_SKIPPED;
  if (error->code == WG_ERROR_REFUSED || error->code == WG_ERROR_UNSUPPORTED)
    return WG_STATUS_REFUSED;
  return WG_STATUS_FAILED;
}

/* A fault in a kernel ends the whole back end for this process, and not only its own GPU. */
static void
mark_backend_lost (WgBench *self, const WgBackendInfo *backend)
{
  for (guint i = 0; i < self->schedule->devices->len; i++)
    {
      const WgDevice *device = self->schedule->devices->pdata[i];

      if (device->backend_info == backend)
        self->devices[i].is_lost = TRUE;
    }
}

static void
record_failure (WgBench *self, WgPointRun *run, const GError *error)
{
  WgStatus status = classify_failure (error);

  /* Memory that ran short in a later round takes nothing away from the earlier ones. */
  if (status == WG_STATUS_SKIPPED && run->turns->len > 0)
    return;

  /* Start a new measurement, so that nothing of the half-finished one stays. */
  WgMeasurement *facts = wg_bench_start_measurement (run->point);

  facts->status = status;
  facts->estimated_seconds = run->facts->estimated_seconds;
  wg_measurement_set_text (&facts->reason, error->message);
  wg_measurement_unref (run->facts);
  run->facts = facts;

  if (error->code == WG_ERROR_DEVICE_LOST)
    mark_backend_lost (self, run->point->device->backend_info);
  if (status == WG_STATUS_FAILED && self->fault == NULL)
    self->fault = g_strdup (error->message);
}

static gboolean
wants_turn (const WgBench *self, const WgPointRun *run)
{
  if (self->round == 0)
    return TRUE;
  return run->facts->status == WG_STATUS_OK && !run->device->is_lost && wg_bench_is_due (self, run);
}

static void
move_on (WgBench *self)
{
  if (++self->position < self->schedule->points->len)
    return;
  self->position = 0;
  self->round++;
}

gboolean
wg_bench_find_turn (WgBench *self, guint *position, int *round)
{
  while (self->round < self->schedule->rounds && !wants_turn (self, &self->points[self->position]))
    move_on (self);
  *position = self->position;
  *round = self->round;
  return self->round < self->schedule->rounds;
}

void
wg_bench_take_turn (WgBench *self)
{
  WgPointRun *run = &self->points[self->position];
  g_autoptr (GError) error = NULL;

  wg_parallel_set_threads (run->point->threads);
  if (run->device->is_lost)
    g_set_error (&error, WG_ERROR, WG_ERROR_LIMIT, _ ("%s was lost at an earlier point."),
                 _ (run->point->device->backend_info->title));
  else
    wg_bench_run_turn (self, run, &error);
  if (error != NULL)
    record_failure (self, run, error);

  /* A forecast's trial calls and a wrong result leave threads spinning too. */
  wg_cpu_rest ();
  wg_parallel_set_threads (0);
  move_on (self);
}

double
wg_bench_get_progress (WgBench *self)
{
  double rounds_done = self->round + (double) self->position / self->schedule->points->len;
  double budget_spent = (wg_system_seconds () - self->started) / self->schedule->budget;

  return fmin (fmax (rounds_done / self->schedule->rounds, budget_spent), 1);
}
