/* What this process may use of the machine, control groups included. */
#include "base/wg-system.h"

#include <glib.h>
#include <math.h>
#include <sched.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* Version 1 of control groups writes "no limit" as a number near 2^63. */
#define UNLIMITED_BYTES 0x1p62

/* Reads one group's folder; INFINITY if it sets no limit. */
typedef double (*GroupReader) (const char *folder);

/* Tests point WARPGLASS_SYSTEM_ROOT at a folder with a /proc and a /sys of their own. */
static char *
system_path (const char *path)
{
  const char *root = g_getenv ("WARPGLASS_SYSTEM_ROOT");

  return g_strconcat (root != NULL ? root : "", path, NULL);
}

/* The number after @label ("" for the file's start), or @fallback. */
static double
read_number (const char *folder, const char *file, const char *label, double fallback)
{
  g_autofree char *path = g_build_filename (folder, file, NULL);
  g_autofree char *text = NULL;
  const char *start;
  char *end;
  double value;

  if (!g_file_get_contents (path, &text, NULL, NULL))
    return fallback;
  start = strstr (text, label);
  if (start == NULL)
    return fallback;
  start += strlen (label);
  value = g_ascii_strtod (start, &end);
  return end > start && value >= 0 ? value : fallback;
}

/* Version 2 of control groups has "QUOTA PERIOD" in one file, and version 1 has a file for each. */
static double
read_quota (const char *folder)
{
  double v2_quota = read_number (folder, "cpu.max", "", INFINITY);
  double v2_period = read_number (folder, "cpu.max", " ", 1);
  double v1_quota = read_number (folder, "cpu.cfs_quota_us", "", INFINITY);
  double v1_period = read_number (folder, "cpu.cfs_period_us", "", 1);

  return fmin (v2_quota / v2_period, v1_quota / v1_period);
}

static double
read_memory_limit (const char *folder)
{
  double limit = fmin (read_number (folder, "memory.max", "", INFINITY),
                       read_number (folder, "memory.limit_in_bytes", "", INFINITY));

  return limit < UNLIMITED_BYTES ? limit : INFINITY;
}

/* The usage includes the groups below this one, so the statistic must too. In version 1, that is
 * the line that starts with "total_". */
static double
read_statistic (const char *folder, const char *name)
{
  g_autofree char *own = g_strdup_printf ("\n%s ", name);
  g_autofree char *total = g_strdup_printf ("\ntotal_%s ", name);

  return read_number (folder, "memory.stat", total, read_number (folder, "memory.stat", own, 0));
}

static double
read_memory_room (const char *folder)
{
  double limit = read_memory_limit (folder);
  double used;
  double cached;

  if (isinf (limit))
    return limit;
  used = read_number (folder, "memory.current", "",
                      read_number (folder, "memory.usage_in_bytes", "", 0));
  /* The usage includes the page cache, which the kernel frees when memory is needed. */
  cached = read_statistic (folder, "inactive_file") + read_statistic (folder, "active_file");
  return CLAMP (limit - used + cached, 0, limit);
}

static double
least_along_path (const char *mount, const char *group, GroupReader reader)
{
  g_autofree char *folder = g_strconcat (mount, group, NULL);
  double least = INFINITY;

  while (TRUE)
    {
      least = fmin (least, reader (folder));
      if (strlen (folder) <= strlen (mount))
        return least;
      *strrchr (folder, '/') = '\0';
    }
}

/* The least that @reader finds in this process's group of @controller and in its parents. */
static double
least_in_groups (const char *controller, GroupReader reader)
{
  g_autofree char *listing = system_path ("/proc/self/cgroup");
  g_autofree char *root = system_path ("/sys/fs/cgroup");
  g_autofree char *text = NULL;
  g_auto (GStrv) lines = NULL;
  double least = INFINITY;

  if (!g_file_get_contents (listing, &text, NULL, NULL))
    return least;
  lines = g_strsplit (text, "\n", -1);
  for (char **line = lines; *line != NULL; line++)
    {
      g_auto (GStrv) fields = g_strsplit (*line, ":", 3);
      g_auto (GStrv) controllers = NULL;
      g_autofree char *mount = NULL;

      if (g_strv_length (fields) != 3 || fields[2][0] != '/')
        continue;
      controllers = g_strsplit (fields[1], ",", -1);
      if (fields[1][0] != '\0' && !g_strv_contains ((const char *const *) controllers, controller))
        continue;
      mount = g_build_filename (root, fields[1], NULL);
      least = fmin (least, least_along_path (mount, fields[2], reader));
    }
  return least;
}

double
wg_system_cpu_quota (void)
{
  double quota = least_in_groups ("cpu", read_quota);

  return isfinite (quota) ? quota : 0;
}

int64_t
wg_system_memory_limit (void)
{
  double limit = least_in_groups ("memory", read_memory_limit);

  return isfinite (limit) ? (int64_t) limit : 0;
}

int
wg_system_usable_cores (void)
{
  double quota = wg_system_cpu_quota ();
  cpu_set_t allowed;
  int cores;

  if (sched_getaffinity (0, sizeof allowed, &allowed) == 0)
    cores = CPU_COUNT (&allowed);
  else
    cores = (int) g_get_num_processors ();

  /* Rounded down: a thread that the quota stops holds up the others at every barrier. */
  if (quota > 0 && quota < cores)
    cores = (int) quota;
  return MAX (1, cores);
}

void
wg_system_memory (int64_t *available, int64_t *total)
{
  g_autofree char *proc = system_path ("/proc");
  double physical = (double) sysconf (_SC_PHYS_PAGES) * (double) sysconf (_SC_PAGESIZE);
  double all = 1024 * read_number (proc, "meminfo", "MemTotal:", physical / 1024);
  double unused = 1024 * read_number (proc, "meminfo", "MemAvailable:", all / 1024);

  if (total != NULL)
    *total = (int64_t) fmin (all, least_in_groups ("memory", read_memory_limit));
  if (available != NULL)
    *available = (int64_t) fmin (unused, least_in_groups ("memory", read_memory_room));
}

double
wg_system_seconds (void)
{
  struct timespec now;

  clock_gettime (CLOCK_MONOTONIC, &now);
  return (double) now.tv_sec + 1e-9 * (double) now.tv_nsec;
}
