/* The processor's load, memory, clock and temperature. */
#include "sensors/wg-cpu-sensors.h"

#include <math.h>
#include <stdio.h>

#include "base/wg-system.h"
#include "sensors/wg-sysfs.h"

/* Reading a core's clock is slow, so on large machines only this many are averaged. */
#define MAX_CLOCKS 16

/* The columns of /proc/stat are user, nice, system, idle, iowait, irq, softirq and steal. */
#define N_COLUMNS 8
#define IDLE_COLUMN 3
#define IOWAIT_COLUMN 4

typedef struct
{
  uint64_t busy;
  uint64_t total;
} Ticks;

struct WgCpuSensors
{
  char *thermometer; /* a folder under class/hwmon, or NULL */
  Ticks all;
  Ticks cores[WG_SAMPLE_MAX_CORES];
};

static char *
find_thermometer (void)
{
  static const char *const drivers[] = { "coretemp", "k10temp", "zenpower", "cpu_thermal", NULL };
  g_auto (GStrv) monitors = wg_sysfs_list ("class/hwmon");

  for (int i = 0; monitors[i] != NULL; i++)
    {
      g_autofree char *driver = wg_sysfs_read ("class/hwmon/%s/name", monitors[i]);

      if (driver != NULL && g_strv_contains (drivers, driver))
        return g_strdup (monitors[i]);
    }
  return NULL;
}

/* Gives the busy share since @last, and brings that up to date. It is NaN if no tick has passed. */
static double
read_load (Ticks *last, char *columns)
{
  Ticks now = { .busy = 0, .total = 0 };
  double load = NAN;

  for (int i = 0; i < N_COLUMNS; i++)
    {
      uint64_t ticks = g_ascii_strtoull (columns, &columns, 10);

      now.total += ticks;
      if (i != IDLE_COLUMN && i != IOWAIT_COLUMN)
        now.busy += ticks;
    }
  if (last->total > 0 && now.total > last->total && now.busy >= last->busy)
    load = MIN ((double) (now.busy - last->busy) / (double) (now.total - last->total), 1);
  *last = now;
  return load;
}

static void
read_loads (WgCpuSensors *self, WgSample *sample)
{
  FILE *file = fopen ("/proc/stat", "re");
  char line[512];

  if (file == NULL)
    return;
  while (fgets (line, sizeof line, file) != NULL && g_str_has_prefix (line, "cpu"))
    {
      char *columns = line + strlen ("cpu");
      uint64_t core;

      if (*columns == ' ')
        {
          sample->values[WG_SENSOR_UTILIZATION] =
              round (read_load (&self->all, columns) * 1000) / 1000;
          continue;
        }
      core = g_ascii_strtoull (columns, &columns, 10);
      if (core >= WG_SAMPLE_MAX_CORES)
        break;
      /* A core that is offline has no line. */
      while (sample->n_cores <= (int) core)
        sample->core_loads[sample->n_cores++] = NAN;
      sample->core_loads[core] = (float) read_load (&self->cores[core], columns);
    }
  (void) fclose (file);
}

static double
read_clock (int n_cores)
{
  int n_read = MIN (n_cores, MAX_CLOCKS);
  int n_known = 0;
  double sum = 0;

  for (int i = 0; i < n_read; i++)
    {
      double kilohertz = wg_sysfs_read_number ("devices/system/cpu/cpu%d/cpufreq/scaling_cur_freq",
                                               i * n_cores / n_read);

      if (kilohertz > 0)
        {
          sum += kilohertz;
          n_known++;
        }
    }
  return n_known > 0 ? round (1e3 * sum / n_known) : NAN;
}

WgCpuSensors *
wg_cpu_sensors_new (void)
{
  WgCpuSensors *self = g_new0 (WgCpuSensors, 1);
  WgSample baseline;

  self->thermometer = find_thermometer ();
  wg_sample_init (&baseline, "cpu");
  read_loads (self, &baseline);
  return self;
}

void
wg_cpu_sensors_free (WgCpuSensors *self)
{
  g_free (self->thermometer);
  g_free (self);
}

void
wg_cpu_sensors_read (WgCpuSensors *self, WgSample *sample)
{
  double *values = sample->values;
  int64_t available = 0;
  int64_t total = 0;

  sample->state = WG_SAMPLE_OK;
  read_loads (self, sample);
  wg_system_memory (&available, &total);
  values[WG_SENSOR_MEMORY_USED] = (double) MAX (total - available, 0);
  values[WG_SENSOR_MEMORY_TOTAL] = (double) total;
  values[WG_SENSOR_CLOCK] = read_clock (sample->n_cores);
  values[WG_SENSOR_CLOCK_MAX] =
      1e3 * wg_sysfs_read_number ("devices/system/cpu/cpu0/cpufreq/cpuinfo_max_freq");
  if (self->thermometer == NULL)
    return;
  values[WG_SENSOR_TEMPERATURE] =
      wg_sysfs_read_number ("class/hwmon/%s/temp1_input", self->thermometer) / 1000;
  values[WG_SENSOR_TEMPERATURE_LIMIT] =
      wg_sysfs_read_number ("class/hwmon/%s/temp1_crit", self->thermometer) / 1000;
}
