/* Sensors inside this process: what spoils a benchmark, the CPU's load, and memory over time. */
#include <malloc.h>
#include <math.h>

#include "base/wg-system.h"
#include "device/wg-survey.h"
#include "sensors/wg-cpu-sensors.h"
#include "sensors/wg-gpu-sensors.h"
#include "support/wg-test.h"

static WgGpuSensors *
open_sensors (void)
{
  g_autoptr (WgDeviceInfo) gpu =
      wg_test_simulate_gpus ("A100") ? wg_survey_device (wg_device_get_gpu (0)) : NULL;

  return gpu ? wg_gpu_sensors_new (gpu->uuid, NULL) : NULL;
}

static void
test_throttling (void)
{
  static const struct
  {
    const char *reasons;
    gboolean power_capped;
    gboolean throttled;
  } cases[] = {
    { "4", TRUE, FALSE },  { "64", FALSE, TRUE },
    { "36", TRUE, TRUE },  { "3", FALSE, FALSE }, /* idle, and clocks that were set on purpose */
    { "0", FALSE, FALSE },
  };
  g_autoptr (WgGpuSensors) sensors = open_sensors ();

  for (guint i = 0; sensors != NULL && i < G_N_ELEMENTS (cases); i++)
    {
      WgGpuConditions conditions;

      g_setenv ("WG_SIM_NVML_THROTTLE", cases[i].reasons, TRUE);
      wg_gpu_sensors_read_conditions (sensors, &conditions);
      g_assert_cmpint (conditions.power_capped, ==, cases[i].power_capped);
      g_assert_cmpint (conditions.throttled, ==, cases[i].throttled);
    }
}

static void
test_sharing (void)
{
  static const struct
  {
    const char *computing;
    const char *drawing;
    const char *loads;
    const char *own_pid;
    gboolean shared;
  } cases[] = {
    /* An idle console and a window. */
    { .computing = "2", .drawing = "1", .loads = "90,0,1", .own_pid = "1", .shared = FALSE },
    /* Two programs compute. */
    { .computing = "2", .drawing = "0", .loads = "50,50", .own_pid = "1", .shared = TRUE },
    /* A game draws. */
    { .computing = "1", .drawing = "1", .loads = "60,40", .own_pid = "1", .shared = TRUE },
    /* Our own kernels are too small to show. */
    { .computing = "2", .drawing = "0", .loads = "0,99", .own_pid = "1", .shared = TRUE },
    /* The driver gives an absurd load. */
    { .computing = "2", .drawing = "0", .loads = "90,37100", .own_pid = "1", .shared = FALSE },
    /* In a container, two programs compute. */
    { .computing = "2", .drawing = "0", .loads = "50,50", .own_pid = "0", .shared = TRUE },
    /* In a container, the others are idle. */
    { .computing = "2", .drawing = "1", .loads = "90,0,1", .own_pid = "0", .shared = FALSE },
    /* In a container, nothing runs. */
    { .computing = "1", .drawing = "0", .loads = "0", .own_pid = "0", .shared = FALSE },
  };
  g_autoptr (WgGpuSensors) sensors = open_sensors ();

  for (guint i = 0; sensors != NULL && i < G_N_ELEMENTS (cases); i++)
    {
      WgGpuConditions conditions;

      g_setenv ("WG_SIM_NVML_PROCESSES", cases[i].computing, TRUE);
      g_setenv ("WG_SIM_NVML_DRAWING", cases[i].drawing, TRUE);
      g_setenv ("WG_SIM_NVML_PROCESS_LOADS", cases[i].loads, TRUE);
      g_setenv ("WG_SIM_NVML_OWN_PID", cases[i].own_pid, TRUE);
      wg_gpu_sensors_read_conditions (sensors, &conditions);
      g_assert_cmpint (conditions.shared, ==, cases[i].shared);
    }
}

static void
test_cpu_load (void)
{
  g_autoptr (WgCpuSensors) sensors = wg_cpu_sensors_new ();
  double start = wg_system_seconds ();
  double busiest = 0;
  clock_t ticks = clock ();
  WgSample sample;

  /* A tenth of a second of real work, however busy the machine is. */
  while (clock () - ticks < CLOCKS_PER_SEC / 10)
    g_assert_cmpfloat (wg_system_seconds (), >=, start);
  wg_sample_init (&sample, "cpu");
  wg_cpu_sensors_read (sensors, &sample);
  g_assert_cmpint (sample.n_cores, >=, g_get_num_processors ());
  for (int i = 0; i < sample.n_cores; i++)
    busiest = fmax (busiest, sample.core_loads[i]);
  g_assert_true (busiest > 0 && busiest <= 1);
  g_assert_cmpfloat (sample.values[WG_SENSOR_MEMORY_USED], >, 0);
  g_assert_cmpfloat (sample.values[WG_SENSOR_MEMORY_USED], <=,
                     sample.values[WG_SENSOR_MEMORY_TOTAL]);
  g_assert_true (isnan (sample.values[WG_SENSOR_POWER]));
}

static void
test_memory_is_flat (void)
{
  g_autoptr (WgGpuSensors) sensors = open_sensors ();
  size_t settled = 0;

  if (sensors == NULL)
    return;
  for (int i = 0; i < 100000; i++)
    {
      g_autoptr (json_t) json = NULL;
      WgSample sample;
      WgSample received;

      if (i == 100)
        settled = mallinfo2 ().uordblks;
      wg_sample_init (&sample, "cuda:0");
      wg_gpu_sensors_read (sensors, &sample, TRUE);
      json = wg_sample_to_json (&sample);
      g_assert_true (wg_sample_from_json (&received, json));
      g_assert_cmpstr (received.processes[0].name, ==, "python3");
    }
  g_assert_cmpuint (mallinfo2 ().uordblks, <=, settled + 32768);
}

int
main (int argc, char **argv)
{
  wg_test_init (&argc, &argv);
  g_test_add_func ("/sensors/throttling", test_throttling);
  g_test_add_func ("/sensors/sharing", test_sharing);
  g_test_add_func ("/sensors/cpu-load", test_cpu_load);
  g_test_add_func ("/sensors/memory-is-flat", test_memory_is_flat);
  return g_test_run ();
}
