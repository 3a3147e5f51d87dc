/* Describes a run before it starts, and what this machine can run. */
#include <sys/utsname.h>

#include "bench/wg-bench-private.h"
#include "bench/wg-launcher.h"
#include "cpu/wg-parallel.h"
#include "device/wg-module-loader.h"
#include "results/wg-results.h"
#include "wg-config.h"

#ifdef __clang__
#define COMPILER "clang " __clang_version__
#else
#define COMPILER "gcc " __VERSION__
#endif

#ifdef __OPTIMIZE__
#define OPTIMIZED TRUE
#else
#define OPTIMIZED FALSE
#endif

/* Adds a field such as "cuda_driver": "13.0", unless the back end gave no version. */
static void
add_version (json_t *header, const char *backend, const char *part, int version)
{
  g_autofree char *key = g_strconcat (backend, "_", part, NULL);

  if (version > 0)
    json_object_set_new (header, key, json_sprintf ("%d.%d", version / 1000, version % 1000 / 10));
}

static void
add_backend_versions (json_t *header, const WgBackendInfo *backend)
{
  const WgProbe *probe = &wg_backend_module_get (backend)->probe;

  add_version (header, backend->name, "driver", probe->driver_version);
  add_version (header, backend->name, "runtime", probe->runtime_version);
}

static void
add_software (json_t *header, const GPtrArray *devices)
{
  struct utsname system;

  json_object_set_new (header, "warpglass", json_string (WG_VERSION));
  json_object_set_new (header, "build",
                       json_pack ("{sssb}", "compiler", COMPILER, "optimized", OPTIMIZED));
  if (uname (&system) == 0)
    json_object_set_new (header, "system",
                         json_sprintf ("%s %s %s", system.sysname, system.release, system.machine));
  for (guint i = 0; i < devices->len; i++)
    {
      const WgDevice *device = devices->pdata[i];

      if (!wg_device_is_cpu (device))
        add_backend_versions (header, device->backend_info);
    }
}

static json_t *
list_ideas (const GArray *points)
{
  json_t *ideas = json_object ();

  for (guint i = 0; i < points->len; i++)
    {
      const WgPoint *point = &g_array_index (points, WgPoint, i);
      g_autofree char *key = g_strjoin ("/", point->spec.workload->name,
                                        point->device->backend->name, point->variant->name, NULL);

      json_object_set_new (ideas, key, wg_json_text (point->variant->idea));
    }
  return ideas;
}

json_t *
wg_bench_create_header (WgBench *self)
{
  const WgSchedule *schedule = self->schedule;
  g_autoptr (GDateTime) now = g_date_time_new_now_utc ();
  g_autofree char *started = g_date_time_format (now, "%Y-%m-%dT%H:%M:%SZ");
  json_t *header = wg_results_create_header ();
  json_t *devices = json_array ();
  int rank;
  int world_size;
  int threads = 0;

  for (guint i = 0; i < schedule->devices->len; i++)
    json_array_append_new (devices, wg_device_info_to_json (self->devices[i].info));
  for (guint i = 0; i < schedule->points->len; i++)
    threads = MAX (threads, g_array_index (schedule->points, WgPoint, i).threads);
  json_object_set_new (header, "host", wg_json_text (g_get_host_name ()));
  json_object_set_new (header, "started", json_string (started));
  json_object_set_new (header, "target", wg_json_text (schedule->target));
  json_object_set_new (header, "planned", json_integer (schedule->points->len));
  json_object_set_new (header, "rounds", json_integer (schedule->rounds));
  json_object_set_new (header, "max_time", wg_json_number (schedule->max_time));
  json_object_set_new (header, "threads",
                       json_integer (threads > 0 ? threads : wg_parallel_get_threads ()));
  if (wg_launcher_get_rank (&rank, &world_size))
    {
      json_object_set_new (header, "rank", json_integer (rank));
      json_object_set_new (header, "world_size",
                           world_size > 0 ? json_integer (world_size) : json_null ());
    }
  add_software (header, schedule->devices);
  json_object_set_new (header, "devices", devices);
  json_object_set_new (header, "ideas", list_ideas (schedule->points));
  return header;
}

static void
add_variants (json_t *list, const WgWorkload *workload, const WgDevice *device)
{
  for (const WgVariant *variant = wg_variants_list (workload, device); variant->name != NULL;
       variant++)
    {
      json_t *dtypes = json_array ();

      for (int i = WG_DTYPE_FLOAT16; i < WG_N_DTYPES; i++)
        if (variant->dtypes & 1U << i)
          json_array_append_new (dtypes, json_string (wg_dtype_name ((WgDtype) i)));
      json_array_append_new (
          list, json_pack ("{sssssssssosb}", "workload", workload->name, "backend",
                           device->backend->name, "variant", variant->name, "idea", variant->idea,
                           "dtypes", dtypes, "takes_block_size", variant->takes_block_size));
    }
}

json_t *
wg_bench_list_variants (void)
{
  json_t *list = json_array ();

  for (const WgWorkload *workload = wg_workloads; workload->name != NULL; workload++)
    {
      add_variants (list, workload, wg_device_cpu ());

      /* The first GPU of a back end stands for all of them. */
      for (int i = 0; i < wg_device_count_gpus (); i++)
        if (wg_device_get_gpu (i)->index == 0)
          add_variants (list, workload, wg_device_get_gpu (i));
    }
  return json_pack ("{so}", "variants", list);
}
