/* The processor's topology from hwloc, its extensions from /proc, and the limits on this process.
 */
#include "sensors/wg-cpu-facts.h"

#include <hwloc.h>
#include <math.h>
#include <stdio.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/wg-system.h"
#include "sensors/wg-sysfs.h"

static void
set_positive (json_t *properties, const char *key, int64_t value)
{
  if (value > 0)
    json_object_set_new (properties, key, json_integer (value));
}

/* Adds a list with a count and a size for each size of cache. A hybrid processor has several sizes.
 */
static void
add_cache (json_t *properties, const char *key, hwloc_topology_t topology, hwloc_obj_type_t type)
{
  int64_t pairs[16];
  int length = 0;

  for (hwloc_obj_t cache = NULL;
       (cache = hwloc_get_next_obj_by_type (topology, type, cache)) != NULL;)
    {
      int64_t size = (int64_t) cache->attr->cache.size;
      int at = 0;

      while (at < length && pairs[at + 1] != size)
        at += 2;
      if (size == 0 || at == G_N_ELEMENTS (pairs))
        continue;
      pairs[at] = at < length ? pairs[at] + 1 : 1;
      pairs[at + 1] = size;
      length = MAX (length, at + 2);
      if (type == HWLOC_OBJ_L1CACHE)
        set_positive (properties, "cacheLineSize", cache->attr->cache.linesize);
    }
  if (length > 0)
    json_object_set_new (properties, key, wg_json_integers (pairs, length));
}

static void
add_counts (json_t *properties, hwloc_topology_t topology)
{
  hwloc_obj_t package = hwloc_get_obj_by_type (topology, HWLOC_OBJ_PACKAGE, 0);
  const char *vendor = package ? hwloc_obj_get_info_by_name (package, "CPUVendor") : NULL;
  hwloc_bitmap_t allowed = hwloc_bitmap_alloc ();

  if (vendor != NULL)
    json_object_set_new (properties, "vendor", wg_json_text (vendor));
  set_positive (properties, "packages", hwloc_get_nbobjs_by_type (topology, HWLOC_OBJ_PACKAGE));
  set_positive (properties, "cores", hwloc_get_nbobjs_by_type (topology, HWLOC_OBJ_CORE));
  set_positive (properties, "logicalProcessors", hwloc_get_nbobjs_by_type (topology, HWLOC_OBJ_PU));
  set_positive (properties, "numaNodes", hwloc_get_nbobjs_by_type (topology, HWLOC_OBJ_NUMANODE));
  if (allowed != NULL && hwloc_get_cpubind (topology, allowed, HWLOC_CPUBIND_PROCESS) == 0)
    set_positive (properties, "allowedProcessors", hwloc_bitmap_weight (allowed));
  hwloc_bitmap_free (allowed);
}

static void
add_topology (json_t *properties)
{
  hwloc_topology_t topology;

  if (hwloc_topology_init (&topology) != 0)
    return;
  hwloc_topology_set_flags (topology, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
  hwloc_topology_set_icache_types_filter (topology, HWLOC_TYPE_FILTER_KEEP_ALL);
  if (hwloc_topology_load (topology) == 0)
    {
      add_counts (properties, topology);
      add_cache (properties, "l1DataCache", topology, HWLOC_OBJ_L1CACHE);
      add_cache (properties, "l1InstructionCache", topology, HWLOC_OBJ_L1ICACHE);
      add_cache (properties, "l2Cache", topology, HWLOC_OBJ_L2CACHE);
      add_cache (properties, "l3Cache", topology, HWLOC_OBJ_L3CACHE);
    }
  hwloc_topology_destroy (topology);
}

/* The words of the first processor's list of features. */
static char **
read_features (void)
{
  FILE *file = fopen ("/proc/cpuinfo", "re");
  char **features = NULL;
  char *line = NULL;
  size_t capacity = 0;

  while (file != NULL && features == NULL && getline (&line, &capacity, file) > 0)
    if (g_str_has_prefix (line, "flags") || g_str_has_prefix (line, "Features"))
      features = g_strsplit_set (line, " \n", -1);
  free (line);
  if (file != NULL)
    (void) fclose (file);
  return features != NULL ? features : g_new0 (char *, 1);
}

static void
add_extensions (json_t *properties)
{
  static const char *const names[][2] = {
    { "sse2", "SSE2" },
    { "sse4_2", "SSE4.2" },
    { "avx", "AVX" },
    { "avx2", "AVX2" },
    { "fma", "FMA" },
    { "f16c", "F16C" },
    { "avx_vnni", "AVX-VNNI" },
    { "avx512f", "AVX-512" },
    { "avx512_vnni", "AVX-512 VNNI" },
    { "avx512_bf16", "AVX-512 BF16" },
    { "avx512_fp16", "AVX-512 FP16" },
    { "amx_tile", "AMX" },
    { "asimd", "NEON" },
    { "bf16", "BF16" },
    { "sve", "SVE" },
    { "sve2", "SVE2" },
    { "sme", "SME" },
  };
  g_auto (GStrv) features = read_features ();
  g_autoptr (GString) text = g_string_new ("");

  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    if (g_strv_contains ((const char *const *) features, names[i][0]))
      g_string_append_printf (text, "%s%s", text->len ? ", " : "", names[i][1]);
  if (text->len > 0)
    json_object_set_new (properties, "vectorExtensions", json_string (text->str));
}

void
wg_cpu_facts_add (WgDeviceInfo *device)
{
  json_t *properties = device->properties;
  double kilohertz = wg_sysfs_read_number ("devices/system/cpu/cpu0/cpufreq/cpuinfo_max_freq");
  struct utsname system;

  add_topology (properties);
  add_extensions (properties);
  if (uname (&system) == 0)
    {
      g_autofree char *release = g_strdup_printf ("%s %s", system.sysname, system.release);

      json_object_set_new (properties, "machine", wg_json_text (system.machine));
      json_object_set_new (properties, "kernelRelease", wg_json_text (release));
      device->architecture = g_utf8_make_valid (system.machine, -1);
    }
  if (isfinite (kilohertz))
    set_positive (properties, "maxClockRate", (int64_t) kilohertz);
  set_positive (properties, "physicalMemory",
                (int64_t) sysconf (_SC_PHYS_PAGES) * sysconf (_SC_PAGESIZE));
  set_positive (properties, "usableCores", wg_system_usable_cores ());
  json_object_set_new (properties, "cpuQuota", wg_json_number (wg_system_cpu_quota ()));
  json_object_set_new (properties, "memoryLimit", json_integer (wg_system_memory_limit ()));
  device->cores = (int) wg_device_info_get (device, "cores", 0);
}
