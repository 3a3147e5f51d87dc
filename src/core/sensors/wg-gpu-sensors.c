/* A GPU's sensors, through NVML. */
#include "sensors/wg-gpu-sensors.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/wg-system.h"
#include "sensors/wg-nvml.h"
#include "sensors/wg-sysfs.h"

/* Being polled keeps a laptop's GPU awake, so after this many idle readings it gets a rest that is
 * longer than the driver waits before it powers the card down. */
#define IDLE_READINGS 10
#define REST_SECONDS 30

/* A process that keeps the multiprocessors busy for less of the time does not move a median. */
#define ACTIVE_PERCENT 5
#define MOST_LOADS 1024

struct WgGpuSensors
{
  char *uuid;
  char *pci_address;
  gint64 created; /* microseconds since 1970 */
  gboolean started;
  WgNvmlMatch match;
  int idle_readings;
  double rest_until;
};

WgGpuSensors *
wg_gpu_sensors_new (const char *uuid, const char *pci_address)
{
  WgGpuSensors *self = g_new0 (WgGpuSensors, 1);

  self->created = g_get_real_time ();
  self->uuid = g_strdup (uuid);
  self->pci_address = g_strdup (pci_address);
  return self;
}

static void
detach (WgGpuSensors *self)
{
  if (self->started)
    wg_nvml_stop ();
  self->started = FALSE;
  self->match = (WgNvmlMatch){ .card = NULL, .instance = NULL };
}

void
wg_gpu_sensors_free (WgGpuSensors *self)
{
  detach (self);
  g_free (self->uuid);
  g_free (self->pci_address);
  g_free (self);
}

static int
attach (WgGpuSensors *self)
{
  int status = self->started ? WG_NVML_OK : wg_nvml_start ();

  self->started = status == WG_NVML_OK;
  if (self->started && self->match.card == NULL)
    status = wg_nvml_find (self->uuid, self->pci_address, &self->match);
  return status;
}

/* Gives a reading in our unit, or NaN if @status is a failure. It takes a pointer so that the call
 * which fills in *@value can be its first argument. */
static double
scaled (int status, const unsigned *value, double numerator, double denominator)
{
  return status == WG_NVML_OK ? *value * numerator / denominator : NAN;
}

static void
read_gauges (WgNvmlDevice *card, double *values)
{
  unsigned raw = 0;

#define READ(sensor, numerator, denominator, function, ...)                                        \
  values[WG_SENSOR_##sensor] =                                                                     \
      scaled (WG_NVML (function, __VA_ARGS__, &raw), &raw, numerator, denominator)
  READ (TEMPERATURE_LIMIT, 1, 1, DeviceGetTemperatureThreshold, card, WG_NVML_THRESHOLD_SLOWDOWN);
  READ (POWER, 1, 1000, DeviceGetPowerUsage, card);
  READ (POWER_LIMIT, 1, 1000, DeviceGetEnforcedPowerLimit, card);
  READ (CLOCK, 1e6, 1, DeviceGetClockInfo, card, WG_NVML_CLOCK_SM);
  READ (CLOCK_MAX, 1e6, 1, DeviceGetMaxClockInfo, card, WG_NVML_CLOCK_SM);
  READ (MEMORY_CLOCK, 1e6, 1, DeviceGetClockInfo, card, WG_NVML_CLOCK_MEMORY);
  READ (FAN, 1, 100, DeviceGetFanSpeed, card);
  READ (PCIE_GENERATION, 1, 1, DeviceGetCurrPcieLinkGeneration, card);
  READ (PCIE_GENERATION_MAX, 1, 1, DeviceGetMaxPcieLinkGeneration, card);
  READ (PCIE_WIDTH, 1, 1, DeviceGetCurrPcieLinkWidth, card);
  READ (PCIE_WIDTH_MAX, 1, 1, DeviceGetMaxPcieLinkWidth, card);
#undef READ
}

static double
read_temperature (WgNvmlDevice *card)
{
  WgNvmlTemperature reading = { .version = WG_NVML_STRUCT_VERSION (WgNvmlTemperature, 1),
                                .sensor = WG_NVML_TEMPERATURE_GPU };
  unsigned celsius = 0;

  if (WG_NVML (DeviceGetTemperatureV, card, &reading) == WG_NVML_OK)
    return reading.celsius;
  return scaled (WG_NVML (DeviceGetTemperature, card, WG_NVML_TEMPERATURE_GPU, &celsius), &celsius,
                 1, 1);
}

static double
read_ecc (WgNvmlDevice *card, int kind)
{
  unsigned long long count = 0;

  return WG_NVML (DeviceGetTotalEccErrors, card, kind, WG_NVML_ECC_VOLATILE, &count) == WG_NVML_OK
             ? (double) count
             : NAN;
}

static int
read_throttle (WgNvmlDevice *card)
{
  unsigned long long reasons = 0;

  if (WG_NVML (DeviceGetCurrentClocksEventReasons, card, &reasons) == WG_NVML_OK
      || WG_NVML (DeviceGetCurrentClocksThrottleReasons, card, &reasons) == WG_NVML_OK)
    return (int) (reasons & G_MAXINT);
  return -1;
}

static void
read_memory (WgNvmlDevice *instance, double *values)
{
  WgNvmlMemory2 memory = { .version = WG_NVML_STRUCT_VERSION (WgNvmlMemory2, 2) };
  WgNvmlMemory old = { 0 };

  if (WG_NVML (DeviceGetMemoryInfo_v2, instance, &memory) == WG_NVML_OK)
    {
      /* NVML's documents disagree on whether "used" includes the reserve, so do not rely on it. */
      values[WG_SENSOR_MEMORY_USED] =
          fmax ((double) memory.total - (double) memory.reserved - (double) memory.free, 0);
      values[WG_SENSOR_MEMORY_TOTAL] = (double) memory.total;
      values[WG_SENSOR_MEMORY_RESERVED] = (double) memory.reserved;
    }
  else if (WG_NVML (DeviceGetMemoryInfo, instance, &old) == WG_NVML_OK)
    {
      values[WG_SENSOR_MEMORY_USED] = (double) old.used;
      values[WG_SENSOR_MEMORY_TOTAL] = (double) old.total;
    }
}

static gboolean
is_listed (const GArray *processes, int64_t pid)
{
  for (guint i = 0; i < processes->len; i++)
    if (g_array_index (processes, WgProcess, i).pid == pid)
      return TRUE;
  return FALSE;
}

typedef int (*ListProcessesFunc) (WgNvmlDevice *device, unsigned *count, WgNvmlProcess *processes);

/* Gives the newest version of the function that the driver has, or NULL. */
static ListProcessesFunc
find_process_lister (gboolean compute)
{
  const WgNvml *nvml = wg_nvml_get ();

  if (compute && nvml->DeviceGetComputeRunningProcesses_v3 != NULL)
    return nvml->DeviceGetComputeRunningProcesses_v3;
  if (compute)
    return nvml->DeviceGetComputeRunningProcesses_v2;
  if (nvml->DeviceGetGraphicsRunningProcesses_v3 != NULL)
    return nvml->DeviceGetGraphicsRunningProcesses_v3;
  return nvml->DeviceGetGraphicsRunningProcesses_v2;
}

/* Appends the processes that compute, or else those that only draw. Gives FALSE if NVML refuses. */
static gboolean
list_processes (WgNvmlDevice *instance, gboolean compute, GArray *processes)
{
  ListProcessesFunc list = find_process_lister (compute);
  g_autofree WgNvmlProcess *found = NULL;
  int status = list ? WG_NVML_INSUFFICIENT_SIZE : WG_NVML_FUNCTION_NOT_FOUND;
  unsigned count = 0;

  /* More may start between two calls. */
  for (int attempt = 0; attempt < 3 && status == WG_NVML_INSUFFICIENT_SIZE; attempt++)
    {
      count += 32;
      found = g_renew (WgNvmlProcess, found, count);
      status = list (instance, &count, found);
    }
  for (unsigned i = 0; status == WG_NVML_OK && i < count; i++)
    {
      WgProcess process = { .pid = found[i].pid,
                            .memory_bytes =
                                found[i].memory > INT64_MAX ? -1 : (int64_t) found[i].memory,
                            .compute = compute };

      if (compute || !is_listed (processes, process.pid))
        g_array_append_val (processes, process);
    }
  return status == WG_NVML_OK;
}

static int
compare_processes (const void *a, const void *b)
{
  const WgProcess *first = a;
  const WgProcess *second = b;

  return (first->memory_bytes < second->memory_bytes)
         - (first->memory_bytes > second->memory_bytes);
}

static void
name_process (WgProcess *process)
{
  char path[512] = "";

  if (WG_NVML (SystemGetProcessName, (unsigned) process->pid, path, sizeof path - 1) != WG_NVML_OK)
    return;
  /* Some programs append their arguments to their name. */
  if (strstr (path, " -") != NULL)
    *strstr (path, " -") = '\0';
  wg_process_set_name (process, strrchr (path, '/') ? strrchr (path, '/') + 1 : path);
}

static void
read_processes (WgNvmlDevice *instance, WgSample *sample, gboolean with_names)
{
  g_autoptr (GArray) processes = g_array_new (FALSE, FALSE, sizeof (WgProcess));

  if (!list_processes (instance, TRUE, processes))
    return;
  list_processes (instance, FALSE, processes);
  g_array_sort (processes, compare_processes);
  sample->n_processes = (int) MIN (processes->len, WG_SAMPLE_MAX_PROCESSES);
  for (int i = 0; i < sample->n_processes; i++)
    {
      sample->processes[i] = g_array_index (processes, WgProcess, i);
      if (with_names)
        name_process (&sample->processes[i]);
    }
}

static WgSampleState
read_sensors (WgGpuSensors *self, WgSample *sample, gboolean with_names)
{
  WgNvmlUtilization utilization = { 0 };
  double *values = sample->values;
  int status = attach (self);
  WgNvmlDevice *card = self->match.card;

  if (status == WG_NVML_OK)
    status = WG_NVML (DeviceGetUtilizationRates, card, &utilization);
  if (status == WG_NVML_GPU_IS_LOST)
    return WG_SAMPLE_LOST;
  if (card == NULL)
    return WG_SAMPLE_NO_SENSORS;

  /* A whole card's load says nothing about one of its slices. */
  if (status == WG_NVML_OK && self->match.instance == card)
    {
      values[WG_SENSOR_UTILIZATION] = utilization.gpu / 100.0;
      values[WG_SENSOR_MEMORY_UTILIZATION] = utilization.memory / 100.0;
    }
  read_gauges (card, values);
  values[WG_SENSOR_TEMPERATURE] = read_temperature (card);
  values[WG_SENSOR_ECC_CORRECTED] = read_ecc (card, WG_NVML_ECC_CORRECTED);
  values[WG_SENSOR_ECC_UNCORRECTED] = read_ecc (card, WG_NVML_ECC_UNCORRECTED);
  sample->throttle = read_throttle (card);
  if (self->match.instance != NULL)
    {
      read_memory (self->match.instance, values);
      read_processes (self->match.instance, sample, with_names);
    }
  return WG_SAMPLE_OK;
}

static void
rest_if_idle (WgGpuSensors *self, const WgSample *sample)
{
  gboolean idle = sample->values[WG_SENSOR_UTILIZATION] == 0;

  for (int i = 0; i < sample->n_processes; i++)
    idle &= !sample->processes[i].compute;
  self->idle_readings = idle ? MIN (self->idle_readings + 1, IDLE_READINGS) : 0;
  if (self->idle_readings == IDLE_READINGS && wg_sysfs_has_slept (self->pci_address))
    {
      detach (self);
      self->rest_until = wg_system_seconds () + REST_SECONDS;
    }
}

void
wg_gpu_sensors_read (WgGpuSensors *self, WgSample *sample, gboolean with_names)
{
  if (self->pci_address != NULL && wg_sysfs_is_asleep (self->pci_address))
    {
      detach (self);
      self->rest_until = 0;
      self->idle_readings = 0;
      sample->state = WG_SAMPLE_ASLEEP;
    }
  else if (wg_system_seconds () < self->rest_until)
    sample->state = WG_SAMPLE_RESTING;
  else
    {
      sample->state = read_sensors (self, sample, with_names);
      if (self->pci_address != NULL)
        rest_if_idle (self, sample);
    }
}

/* From capability 8.6 on, the usual reading is the mean of the last second. That would mix in the
 * work that came before. */
static double
read_instant_power (WgNvmlDevice *card)
{
  WgNvmlField field = { .id = WG_NVML_FIELD_POWER_INSTANT };
  unsigned milliwatts = 0;
  int major = 0;
  int minor = 0;

  if (WG_NVML (DeviceGetFieldValues, card, 1, &field) == WG_NVML_OK && field.status == WG_NVML_OK
      && field.type == WG_NVML_VALUE_UNSIGNED)
    return field.value.whole / 1e3;
  if (WG_NVML (DeviceGetCudaComputeCapability, card, &major, &minor) != WG_NVML_OK
      || 10 * major + minor > 80)
    return NAN;
  return scaled (WG_NVML (DeviceGetPowerUsage, card, &milliwatts), &milliwatts, 1, 1000);
}

static double
read_clock (WgNvmlDevice *card, int clock)
{
  unsigned megahertz = 0;

  return scaled (WG_NVML (DeviceGetClockInfo, card, clock, &megahertz), &megahertz, 1e6, 1);
}

/* Whether another process has run work lately. An idle console or window that only holds a context
 * does not count. */
static gboolean
is_another_process_active (WgGpuSensors *self)
{
  g_autoptr (GArray) processes = g_array_new (FALSE, FALSE, sizeof (WgProcess));
  g_autofree WgNvmlProcessLoad *loads = g_new0 (WgNvmlProcessLoad, MOST_LOADS);
  gint64 since = MAX (g_get_real_time () - G_USEC_PER_SEC, self->created);
  unsigned count = MOST_LOADS;
  unsigned first_active = 0;

  list_processes (self->match.card, TRUE, processes);
  list_processes (self->match.card, FALSE, processes);
  if (WG_NVML (DeviceGetProcessUtilization, self->match.card, loads, &count, since) != WG_NVML_OK)
    return FALSE;

  for (unsigned i = 0; i < MIN (count, MOST_LOADS); i++)
    {
      unsigned pid = loads[i].pid;

      /* Drivers have given loads above 100% for processes that had died. */
      if (loads[i].multiprocessors < ACTIVE_PERCENT || loads[i].multiprocessors > 100)
        continue;
      if (pid != (unsigned) getpid () && is_listed (processes, pid)
          && is_listed (processes, getpid ()))
        return TRUE;

      /* In a container, NVML's process ids differ from ours. So only a second active id proves that
       * there is another process. */
      if (first_active != 0 && pid != first_active)
        return TRUE;
      first_active = pid;
    }
  return FALSE;
}

void
wg_gpu_sensors_read_conditions (WgGpuSensors *self, WgGpuConditions *conditions)
{
  *conditions = (WgGpuConditions){
    .clock_hertz = NAN, .memory_clock_hertz = NAN, .temperature_celsius = NAN, .power_watts = NAN
  };
  if (attach (self) != WG_NVML_OK)
    return;

  WgNvmlDevice *card = self->match.card;
  int reasons = read_throttle (card);

  conditions->clock_hertz = read_clock (card, WG_NVML_CLOCK_SM);
  conditions->memory_clock_hertz = read_clock (card, WG_NVML_CLOCK_MEMORY);
  conditions->temperature_celsius = read_temperature (card);
  conditions->power_capped = reasons > 0 && (reasons & WG_THROTTLE_POWER_CAP);
  conditions->throttled = reasons > 0 && (reasons & WG_THROTTLE_SLOWING);

  /* NVML has neither the power nor the processes' loads for a slice. */
  if (self->match.instance != card)
    return;
  conditions->power_watts = read_instant_power (card);
  conditions->shared = is_another_process_active (self);
}
