/* Sorts measurements into sweeps, and names each by what sets it apart. */
#include "results/wg-sweeps.h"

#include <math.h>

#include "base/wg-text.h"

/* What the sweeps differ in, and what their labels must therefore name. */
typedef struct
{
  gboolean dtypes;
  gboolean threads;
  gboolean gpus;
  gboolean cpu_runs;      /* several runs have measured a CPU */
  gboolean other_runs;    /* several runs have measured something else */
  GHashTable *run_labels; /* from a WgResults to what tells it from the others, if it needs that */
} Differences;

static void
free_sweep (void *data)
{
  WgSweep *sweep = data;

  g_ptr_array_unref (sweep->points);
  g_free (sweep->device);
  g_free (sweep->label);
  g_free (sweep);
}

static void
add_run (GPtrArray *sweeps, WgResults *run)
{
  g_autoptr (GHashTable) known = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint i = 0; i < run->measurements->len; i++)
    {
      WgMeasurement *point = wg_results_get (run, i);
      g_autofree char *key =
          g_strdup_printf ("%s\n%s\n%s\n%s\n%lld %lld %d", point->workload, point->device,
                           point->variant, point->dtype, (long long) point->block_size,
                           (long long) point->threads, point->calls > 0);
      WgSweep *sweep = g_hash_table_lookup (known, key);

      if (sweep == NULL)
        {
          sweep = g_new (WgSweep, 1);
          *sweep = (WgSweep){ .run = run, .first = point, .points = g_ptr_array_new () };
          g_ptr_array_add (sweeps, sweep);
          g_hash_table_insert (known, g_steal_pointer (&key), sweep);
        }
      g_ptr_array_add (sweep->points, point);
    }
}

static int
compare_sizes (const void *left, const void *right)
{
  int64_t a = (*(WgMeasurement *const *) left)->size;
  int64_t b = (*(WgMeasurement *const *) right)->size;

  return (a > b) - (a < b);
}

static gboolean
is_users_own (const WgResults *run)
{
  return json_object_get (run->header, "devices") == NULL;
}

/* An unnamed run of the history goes by its host alone, if no other is from there. */
static char *
label_briefly (GPtrArray *runs, const WgResults *run)
{
  const char *place = wg_results_get_place (run);
  char *label = wg_results_get_label (run);
  guint alike = 0;

  for (guint i = 0; i < runs->len; i++)
    alike += g_str_equal (wg_results_get_place (runs->pdata[i]), place);
  if (alike == 1 && *run->name == '\0' && *place != '\0' && g_str_has_prefix (label, place)
      && label[strlen (place)] == ' ')
    label[strlen (place)] = '\0';
  return label;
}

/* A user's own timings are already marked "not verified". So a run gets a label only if there are
 * several of its sort: the user's own, or Warpglass's. */
static GHashTable *
label_runs (GPtrArray *runs)
{
  GHashTable *labels = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  g_autoptr (GHashTable) taken = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  guint counts[2] = { 0 };

  for (guint i = 0; i < runs->len; i++)
    counts[is_users_own (runs->pdata[i])]++;
  for (guint i = 0; i < runs->len; i++)
    if (counts[is_users_own (runs->pdata[i])] > 1)
      {
        g_autofree char *own = label_briefly (runs, runs->pdata[i]);
        char *label = *own == '\0' || g_hash_table_contains (taken, own)
                          ? g_strdup_printf ("%s #%u", own, i + 1)
                          : g_strdup (own);

        g_hash_table_add (taken, g_strdup (label));
        g_hash_table_insert (labels, runs->pdata[i], label);
      }
  return labels;
}

/* A transfer copies plain bytes, so its labels name no type. */
static gboolean
has_dtype (const WgMeasurement *point)
{
  const WgWorkload *workload = wg_workload_find (point->workload);

  return *point->dtype != '\0' && (workload == NULL || !workload->kind->is_sized_in_bytes);
}

static gboolean
are_different_gpus (const WgSweep *a, const WgSweep *b)
{
  const char *a_model = wg_results_get_model (a->run, a->first->device);
  const char *b_model = wg_results_get_model (b->run, b->first->device);

  return !g_str_equal (a_model, b_model) || (a->run == b->run && !wg_sweep_same_device (a, b));
}

/* Compares each sweep with the last one before it that has the same property. */
static void
find_differences (GPtrArray *sweeps, Differences *differences)
{
  const char *last_dtype = NULL;
  int64_t last_threads = 0;
  const WgSweep *last_gpu = NULL;
  const WgResults *last_cpu_run = NULL;
  const WgResults *last_other_run = NULL;

  for (guint i = 0; i < sweeps->len; i++)
    {
      const WgSweep *sweep = sweeps->pdata[i];
      const WgMeasurement *point = sweep->first;

      if (wg_sweep_is_cpu (sweep))
        {
          differences->cpu_runs |= last_cpu_run != NULL && last_cpu_run != sweep->run;
          last_cpu_run = sweep->run;
        }
      else
        {
          differences->other_runs |= last_other_run != NULL && last_other_run != sweep->run;
          last_other_run = sweep->run;
        }
      if (wg_sweep_is_gpu (sweep))
        {
          differences->gpus |= last_gpu != NULL && are_different_gpus (last_gpu, sweep);
          last_gpu = sweep;
        }
      if (has_dtype (point))
        {
          differences->dtypes |= last_dtype != NULL && !g_str_equal (last_dtype, point->dtype);
          last_dtype = point->dtype;
        }
      if (point->threads > 0)
        {
          differences->threads |= last_threads > 0 && last_threads != point->threads;
          last_threads = point->threads;
        }
    }
}

static char *
name_device (const WgSweep *sweep)
{
  const json_t *devices = json_object_get (sweep->run->header, "devices");
  const char *id = sweep->first->device;
  const char *model = wg_results_get_model (sweep->run, id);
  int alike = 0;

  if (wg_sweep_is_cpu (sweep))
    return g_strdup (_ ("CPU"));
  for (size_t i = 0; i < json_array_size (devices); i++)
    alike += g_str_equal (wg_json_get_text (json_array_get (devices, i), "name", ""), model);

  g_autofree char *name =
      wg_text_printable (g_str_has_prefix (model, "NVIDIA ") ? model + strlen ("NVIDIA ") : model);

  return alike > 1 ? g_strdup_printf ("%s [%s]", name, id) : g_steal_pointer (&name);
}

static void
name_sweep (WgSweep *sweep, const Differences *differences)
{
  const WgMeasurement *point = sweep->first;
  gboolean names_run = wg_sweep_is_cpu (sweep) ? differences->cpu_runs : differences->other_runs;
  const char *run = names_run ? g_hash_table_lookup (differences->run_labels, sweep->run) : NULL;
  g_autofree char *device = name_device (sweep);
  GString *label =
      g_string_new (wg_sweep_is_gpu (sweep) && !differences->gpus ? _ ("GPU") : device);

  g_string_append_printf (label, *device != '\0' && *point->variant != '\0' ? " %s" : "%s",
                          point->variant);
  if (differences->dtypes && has_dtype (point))
    g_string_append_printf (label, ", %s", point->dtype);
  if (point->block_size > 0)
    g_string_append_printf (label, _ (", block %lld"), (long long) point->block_size);
  if (differences->threads && point->threads > 0)
    g_string_append_printf (label, ngettext (", %lld thread", ", %lld threads", point->threads),
                            (long long) point->threads);
  if (run != NULL)
    g_string_append_printf (label, " · %s", run);
  if (is_users_own (sweep->run) || (point->status == WG_STATUS_OK && !point->verified))
    g_string_append (label, _ (" (not verified)"));
  sweep->label = g_string_free (label, FALSE);
  sweep->device =
      run != NULL ? g_strdup_printf (_ ("%s in “%s”"), device, run) : g_steal_pointer (&device);
}

GPtrArray *
wg_sweeps_new (GPtrArray *runs)
{
  GPtrArray *sweeps = g_ptr_array_new_with_free_func (free_sweep);
  g_autoptr (GHashTable) run_labels = label_runs (runs);
  Differences differences = { .run_labels = run_labels };

  for (guint i = 0; i < runs->len; i++)
    add_run (sweeps, runs->pdata[i]);
  find_differences (sweeps, &differences);
  for (guint i = 0; i < sweeps->len; i++)
    {
      WgSweep *sweep = sweeps->pdata[i];

      g_ptr_array_sort (sweep->points, compare_sizes);
      name_sweep (sweep, &differences);
    }
  return sweeps;
}

GPtrArray *
wg_sweeps_group (GPtrArray *sweeps)
{
  GPtrArray *groups = g_ptr_array_new_with_free_func ((GDestroyNotify) g_ptr_array_unref);
  g_autoptr (GHashTable) known = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint i = 0; i < sweeps->len; i++)
    {
      WgSweep *sweep = sweeps->pdata[i];
      g_autofree char *key =
          g_strdup_printf ("%d%s", sweep->first->calls > 0, sweep->first->workload);
      GPtrArray *group = g_hash_table_lookup (known, key);

      if (group == NULL)
        {
          group = g_ptr_array_new ();
          g_ptr_array_add (groups, group);
          g_hash_table_insert (known, g_steal_pointer (&key), group);
        }
      g_ptr_array_add (group, sweep);
    }
  return groups;
}

gboolean
wg_sweep_is_cpu (const WgSweep *self)
{
  return self->first->kind == WG_DEVICE_KIND_CPU;
}

gboolean
wg_sweep_is_gpu (const WgSweep *self)
{
  return self->first->kind == WG_DEVICE_KIND_GPU;
}

static int64_t
get_size (const WgSweep *self, guint position)
{
  return ((const WgMeasurement *) self->points->pdata[position])->size;
}

const WgMeasurement *
wg_sweep_find (const WgSweep *self, WgExtent extent)
{
  int64_t size = wg_extent_get_size (extent);
  guint first = 0;
  guint end = self->points->len;

  /* A binary search finds the first point of that size. Several shapes may share it. */
  while (first < end)
    {
      guint middle = (first + end) / 2;

      if (get_size (self, middle) < size)
        first = middle + 1;
      else
        end = middle;
    }
  for (guint i = first; i < self->points->len && get_size (self, i) == size; i++)
    {
      const WgMeasurement *point = self->points->pdata[i];

      if (point->status == WG_STATUS_OK && point->extent.m == extent.m
          && point->extent.n == extent.n && point->extent.k == extent.k)
        return point;
    }
  return NULL;
}

const WgMeasurement *
wg_sweep_get_largest (const WgSweep *self)
{
  for (guint i = self->points->len; i-- > 0;)
    if (((WgMeasurement *) self->points->pdata[i])->status == WG_STATUS_OK)
      return self->points->pdata[i];
  return NULL;
}

gboolean
wg_sweep_same_device (const WgSweep *a, const WgSweep *b)
{
  return a->run == b->run && g_str_equal (a->first->device, b->first->device);
}

/* The time at @size on the straight line that a log-log chart draws between the points on either
 * side of it. NaN outside the sizes that were timed. */
static double
interpolate_seconds (const WgSweep *self, int64_t size)
{
  const WgMeasurement *below = NULL;

  for (guint i = 0; i < self->points->len; i++)
    {
      const WgMeasurement *point = self->points->pdata[i];

      if (point->status != WG_STATUS_OK)
        continue;
      if (point->size == size)
        return point->seconds;
      if (point->size < size)
        {
          below = point;
          continue;
        }
      if (below == NULL)
        break;

      double share = log ((double) size / below->size) / log ((double) point->size / below->size);

      return below->seconds * pow (point->seconds / below->seconds, share);
    }
  return NAN;
}

double
wg_sweep_measure_lead (const WgSweep *self, const WgSweep *other, gboolean *is_estimate)
{
  const WgMeasurement *own_last = wg_sweep_get_largest (self);
  const WgMeasurement *other_last = wg_sweep_get_largest (other);
  const WgMeasurement *own_there = wg_sweep_find (self, other_last->extent);
  const WgMeasurement *other_there = wg_sweep_find (other, own_last->extent);
  int64_t size = MIN (own_last->size, other_last->size);

  *is_estimate = own_there == NULL && other_there == NULL;
  if (own_there != NULL)
    return other_last->seconds / own_there->seconds;
  if (other_there != NULL)
    return other_there->seconds / own_last->seconds;
  return interpolate_seconds (other, size) / interpolate_seconds (self, size);
}

static gboolean
is_better (const WgSweep *sweep, const WgSweep *other)
{
  gboolean is_estimate;
  double lead = wg_sweep_measure_lead (sweep, other, &is_estimate);

  if (!isnan (lead))
    return lead > 1;
  return wg_measurement_get_rate (wg_sweep_get_largest (sweep))
         > wg_measurement_get_rate (wg_sweep_get_largest (other));
}

const WgSweep *
wg_sweeps_find_best (GPtrArray *sweeps, const WgSweep *like)
{
  const WgSweep *best = NULL;

  for (guint i = 0; i < sweeps->len; i++)
    {
      const WgSweep *sweep = sweeps->pdata[i];

      if ((like == NULL || wg_sweep_same_device (sweep, like))
          && wg_sweep_get_largest (sweep) != NULL && (best == NULL || is_better (sweep, best)))
        best = sweep;
    }
  return best;
}

const char *
wg_sweep_get_title (const WgSweep *self)
{
  const WgWorkload *workload = wg_workload_find (self->first->workload);

  if (workload != NULL)
    return _ (workload->title);
  return *self->first->workload != '\0' ? self->first->workload : _ ("Timings");
}
