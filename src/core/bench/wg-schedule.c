/* Lists the points of a benchmark. */
#include <math.h>

#include "base/wg-system.h"
#include "bench/wg-choices.h"
#include "results/wg-results.h"

#define GIB ((int64_t) 1 << 30)

/* Start-up and the last turn come on top, and the CPU's whole must stay under 20 s. */
#define QUICK_CPU_BUDGET 16.0
/* Most of a GPU's share goes on keeping it warm. */
#define QUICK_GPU_BUDGET 30.0
#define QUICK_AIM 0.16
#define USUAL_AIM 0.5
/* A shorter run sees too few of a machine's moods to tell how a second run would differ. */
#define SHORTEST_RUN 3.0
#define ROUNDS 16

static gboolean
is_preset (const WgChoices *choices, const char *name)
{
  return g_str_equal (choices->preset, name);
}

static gboolean
is_quick (const WgChoices *choices)
{
  return is_preset (choices, "quick") || is_preset (choices, "threads");
}

static int64_t
find_largest_side (const WgChoices *choices, const WgWorkload *workload, WgDevice *device,
                   const WgIdentity *identity)
{
  gboolean quick = is_quick (choices);

  if (workload->kind == WG_WORK_BYTES)
    return 64 << 20;
  if (workload->kind == WG_WORK_PRODUCT && wg_device_is_cpu (device))
    return quick || wg_system_usable_cores () < 16 ? 2048 : 4096;
  return !quick && !workload->crosses_bus && identity->capability >= 80
                 && identity->memory_bytes >= 15 * GIB
             ? 8192
             : 4096;
}

/* Powers of two, as far as suits the device and takes at most a quarter of its memory. */
static GArray *
list_default_sizes (const WgChoices *choices, const WgWorkload *workload, WgDevice *device)
{
  GArray *sizes = g_array_new (FALSE, FALSE, sizeof (WgExtent));
  gboolean bytes = workload->kind == WG_WORK_BYTES;
  WgIdentity identity = { 0 };

  device->backend->identify (device->index, &identity, NULL);

  int64_t largest = find_largest_side (choices, workload, device, &identity);

  for (int64_t side = bytes                   ? 4096
                      : workload->crosses_bus ? 256
                      : is_quick (choices)    ? 16
                                              : 32;
       side <= largest; side *= bytes ? 4 : 2)
    {
      WgExtent extent = wg_extent_square (side);

      if (sizes->len == 0
          || wg_workload_count_bytes (workload, extent, wg_dtype_size (choices->spec.dtype))
                 <= (double) identity.memory_bytes / 4)
        g_array_append_val (sizes, extent);
    }
  return sizes;
}

/* A preset shows the rungs that make its point; too many would crowd its chart. */
static gboolean
is_in_preset (const WgChoices *choices, const WgPoint *point)
{
  static const char *const quick[] = { "naive",        "shared", "warp-tiles",
                                       "tensor-cores", "cublas", NULL };
  const char *name = point->variant->name;

  if (is_preset (choices, "block-size"))
    return wg_device_is_cpu (point->device) ? !g_str_equal (name, "blas")
                                            : g_str_equal (name, "coalesced");
  return !is_preset (choices, "quick") || wg_device_is_cpu (point->device)
         || point->spec.workload->kind != WG_WORK_PRODUCT || g_strv_contains (quick, name);
}

/* A variant that was asked for by name is tried whatever it needs, and refused with the reason. */
static gboolean
is_chosen (WgSchedule *self, const WgChoices *choices, const WgPoint *point)
{
  const WgVariant *variant = point->variant;
  g_autoptr (GError) cause = NULL;
  WgVariantFacts facts;

  if (choices->variants != NULL)
    return g_strv_contains ((const char *const *) choices->variants, variant->name);
  if (!(variant->dtypes & 1U << point->spec.dtype) || !is_in_preset (choices, point))
    return FALSE;
  if (g_str_equal (variant->name, "peer"))
    return wg_transfer_find_peer (point->device, NULL) != NULL;
  if (point->spec.workload->kind != WG_WORK_PRODUCT || self->time_first_call
      || point->device->backend->variant_facts (point->device->index, variant->name,
                                                point->spec.dtype, &facts, &cause)
      || cause->code != WG_ERROR_UNSUPPORTED)
    return TRUE;
  g_ptr_array_add (self->notices, g_strdup_printf (_ ("%s on %s is left out. %s"), variant->name,
                                                   point->device->id, cause->message));
  return FALSE;
}

static void
add_variant (WgSchedule *self, const WgChoices *choices, WgPoint point, const GArray *sizes)
{
  gboolean on_cpu = wg_device_is_cpu (point.device);
  gboolean one_thread = on_cpu && g_str_equal (point.variant->name, "naive");
  const GArray *settings = on_cpu ? choices->threads : choices->block_sizes;
  gboolean varies = on_cpu ? !one_thread : point.variant->takes_block_size;

  for (guint i = 0; i < (varies ? settings->len : 1); i++)
    for (guint j = 0; j < sizes->len && self->points->len <= WG_RESULTS_MAX_POINTS; j++)
      {
        *(on_cpu ? &point.threads : &point.block_size) = varies || (on_cpu && settings->len == 1)
                                                             ? g_array_index (settings, int, i)
                                                             : one_thread;
        point.spec.extent = g_array_index (sizes, WgExtent, j);
        if (point.spec.workload->kind == WG_WORK_PRODUCT || wg_extent_is_square (point.spec.extent))
          g_array_append_val (self->points, point);
      }
}

static void
add_points (WgSchedule *self, const WgChoices *choices, const WgWorkload *workload,
            WgDevice *device)
{
  g_autoptr (GArray) sizes = choices->sizes->len > 0
                                 ? g_array_ref (choices->sizes)
                                 : list_default_sizes (choices, workload, device);
  WgPoint point = { .spec = choices->spec, .device = device, .calls = choices->calls };
  guint before = self->points->len;

  point.spec.workload = workload;
  if (workload->kind == WG_WORK_BYTES)
    point.spec.dtype = WG_DTYPE_UINT8;
  for (point.variant = wg_variants_list (workload, device->backend); point.variant->name != NULL;
       point.variant++)
    if (is_chosen (self, choices, &point))
      add_variant (self, choices, point, sizes);
  if (self->points->len > before && !g_ptr_array_find (self->devices, device, NULL))
    g_ptr_array_add (self->devices, device);
}

/* The sort is stable, so the points that share a case stay together. */
static int
compare_points (const void *left, const void *right)
{
  int64_t a = wg_extent_get_size (((const WgPoint *) left)->spec.extent);
  int64_t b = wg_extent_get_size (((const WgPoint *) right)->spec.extent);

  return (a > b) - (a < b);
}

static void
share_out_time (WgSchedule *self, const WgChoices *choices)
{
  double aim = fmax (is_quick (choices) ? QUICK_AIM : USUAL_AIM, SHORTEST_RUN / self->points->len);

  self->rounds = ROUNDS;
  self->max_time = choices->max_time;
  self->aim = fmin (aim, choices->max_time / 2);
  self->budget = is_quick (choices) ? 0 : INFINITY;
  for (guint i = 0; i < self->devices->len; i++)
    self->budget +=
        wg_device_is_cpu (self->devices->pdata[i]) ? QUICK_CPU_BUDGET : QUICK_GPU_BUDGET;
}

WgSchedule *
wg_schedule_new (const WgBenchOptions *options, GError **error)
{
  g_autoptr (WgSchedule) self = g_new (WgSchedule, 1);
  g_auto (WgChoices) choices = { NULL };

  *self = (WgSchedule){ .target = g_strdup (options->target),
                        .points = g_array_new (FALSE, FALSE, sizeof (WgPoint)),
                        .devices = g_ptr_array_new (),
                        .notices = g_ptr_array_new_with_free_func (g_free) };
  if (!wg_choices_parse (&choices, options, self->notices, error))
    return NULL;
  self->flush_caches = choices.flush_caches;
  self->time_first_call = is_preset (&choices, "block-size") && options->sizes == NULL;
  for (guint i = 0; i < choices.workloads->len; i++)
    for (guint j = 0; j < choices.devices->len; j++)
      add_points (self, &choices, choices.workloads->pdata[i], choices.devices->pdata[j]);
  if (self->points->len == 0)
    return wg_fail_null (error, WG_ERROR_USAGE, _ ("None of these devices’ variants takes %s."),
                         wg_dtype_name (choices.spec.dtype));
  if (!wg_results_check_count (self->points->len, error))
    return NULL;
  if (is_preset (&choices, "block-size") && self->devices->len == 1
      && wg_device_is_cpu (self->devices->pdata[0]))
    g_ptr_array_add (
        self->notices,
        g_strdup (_ ("Block sizes apply to GPUs, so only the CPU’s side of this preset runs.")));
  if (choices.flush_caches && choices.calls > 0)
    g_ptr_array_add (
        self->notices,
        g_strdup (_ ("Nothing can come between the calls of a loop, so its caches stay warm.")));
  share_out_time (self, &choices);
  g_array_sort (self->points, compare_points);
  return g_steal_pointer (&self);
}

void
wg_schedule_free (WgSchedule *self)
{
  g_free (self->target);
  g_array_unref (self->points);
  g_ptr_array_unref (self->devices);
  g_ptr_array_unref (self->notices);
  g_free (self);
}
