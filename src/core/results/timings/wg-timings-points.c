/* Gathers timings into points, and gives each point a name of its own. */
#include "results/timings/wg-timings-points.h"

#include <math.h>

/* The workload of sizes that are not sides. It is unknown to the charts, which show only times. */
#define AMOUNT_WORKLOAD "Times only"

typedef struct
{
  WgMeasurement *measurement;
  json_t *others;
  GArray *samples;
  double seconds_low;
  double seconds_high;
  guint group; /* points of one group cannot be told apart yet */
} Point;

struct WgTimingPoints
{
  GPtrArray *points;
  GHashTable *by_key;  /* by all that describes them */
  GHashTable *groups;  /* what a measurement can say of itself, to its group's number */
  json_t *other_names; /* an object whose keys are those of every point's others */
};

static void
free_point (void *data)
{
  Point *point = data;

  wg_measurement_unref (point->measurement);
  json_decref (point->others);
  g_array_unref (point->samples);
  g_free (point);
}

static GHashTable *
new_text_table (void)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
}

WgTimingPoints *
wg_timing_points_new (void)
{
  WgTimingPoints *self = g_new (WgTimingPoints, 1);

  self->points = g_ptr_array_new_with_free_func (free_point);
  self->by_key = new_text_table ();
  self->groups = new_text_table ();
  self->other_names = json_object ();
  return self;
}

void
wg_timing_points_free (WgTimingPoints *self)
{
  g_ptr_array_unref (self->points);
  g_hash_table_unref (self->by_key);
  g_hash_table_unref (self->groups);
  json_decref (self->other_names);
  g_free (self);
}

guint
wg_timing_points_count (const WgTimingPoints *self)
{
  return self->points->len;
}

void
wg_timing_append_parameter (GString *variant, const char *name, const char *value)
{
  if (variant->len > 0)
    g_string_append_c (variant, ' ');
  if (*name != '\0')
    g_string_append_printf (variant, "%s=", name);
  g_string_append (variant, value);
}

/* Gives each different @text a number of its own, from 1. */
static guint
number_text (GHashTable *numbers, const char *text)
{
  if (!g_hash_table_contains (numbers, text))
    g_hash_table_insert (numbers, g_strdup (text),
                         GUINT_TO_POINTER (g_hash_table_size (numbers) + 1));
  return GPOINTER_TO_UINT (g_hash_table_lookup (numbers, text));
}

static const char *
or_empty (const char *text)
{
  return text != NULL ? text : "";
}

static char *
name_workload (const WgImportedTiming *timing)
{
  const char *name = or_empty (timing->workload);
  const WgWorkload *workload = wg_workload_find (name);

  if (timing->is_amount && *name == '\0')
    return g_strdup (AMOUNT_WORKLOAD);
  if (timing->is_amount && workload != NULL && !workload->kind->is_sized_in_bytes)
    return g_strconcat (name, " (times only)", NULL);
  return g_strdup (name);
}

static Point *
add_point (WgTimingPoints *self, const WgImportedTiming *timing, const char *workload)
{
  Point *point = g_new0 (Point, 1);
  WgMeasurement *measurement = wg_measurement_new ();

  wg_measurement_set_text (&measurement->variant, timing->variant);
  wg_measurement_set_text (&measurement->workload, workload);
  wg_measurement_set_text (&measurement->device, timing->device);
  wg_measurement_set_device_type (measurement, wg_device_type_from_id (measurement->device));
  wg_measurement_set_text (&measurement->dtype, timing->dtype);
  measurement->extent = timing->extent;
  measurement->size = wg_extent_get_size (timing->extent);
  measurement->block_size = timing->block_size;
  measurement->threads = timing->threads;
  measurement->status = WG_STATUS_SKIPPED;

  point->measurement = measurement;
  point->others = timing->others != NULL ? json_deep_copy (timing->others) : json_object ();
  point->samples = g_array_new (FALSE, FALSE, sizeof (double));
  json_object_update (self->other_names, point->others);
  g_ptr_array_add (self->points, point);
  return point;
}

static Point *
find_point (WgTimingPoints *self, const WgImportedTiming *timing)
{
  g_autofree char *workload = name_workload (timing);
  g_autofree char *description = g_strdup_printf (
      "%lld %lld %lld %lld %lld\n%s\n%s\n%s\n%s", (long long) timing->extent.m,
      (long long) timing->extent.n, (long long) timing->extent.k, (long long) timing->block_size,
      (long long) timing->threads, workload, or_empty (timing->device), or_empty (timing->dtype),
      or_empty (timing->variant));
  char *others =
      json_object_size (timing->others) > 0 ? json_dumps (timing->others, JSON_SORT_KEYS) : NULL;
  g_autofree char *key = g_strconcat (description, "\n", others, NULL);
  Point *point = g_hash_table_lookup (self->by_key, key);

  free (others);
  if (point != NULL)
    return point;
  point = add_point (self, timing, workload);
  point->group = number_text (self->groups, description);
  g_hash_table_insert (self->by_key, g_steal_pointer (&key), point);
  return point;
}

/* One repetition that failed spoils its point, and one that was skipped does not. */
static void
update_status (WgMeasurement *measurement, const WgImportedTiming *timing)
{
  static const int weights[WG_N_STATUSES] = {
    [WG_STATUS_SKIPPED] = 0, [WG_STATUS_OK] = 1,    [WG_STATUS_REFUSED] = 2,
    [WG_STATUS_FAILED] = 3,  [WG_STATUS_WRONG] = 4,
  };

  if (weights[timing->status] < weights[measurement->status])
    return;
  measurement->status = timing->status;
  wg_measurement_set_text (&measurement->reason, timing->reason);
}

gboolean
wg_timing_points_add (WgTimingPoints *self, const WgImportedTiming *timing, GError **error)
{
  if (timing->status == WG_STATUS_OK && !(timing->seconds >= 1e-15 && timing->seconds <= 1e15))
    return wg_fail (error, WG_ERROR_FORMAT, _ ("%g s is not a time above 0."), timing->seconds);

  Point *point = find_point (self, timing);

  if (self->points->len > WG_RESULTS_MAX_POINTS || point->samples->len >= WG_MAX_SAMPLES)
    return wg_fail (error, WG_ERROR_LIMIT,
                    _ ("A table may have at most %d points of %d timings each."),
                    WG_RESULTS_MAX_POINTS, WG_MAX_SAMPLES);
  if (json_object_size (self->other_names) > WG_TIMINGS_MAX_COLUMNS)
    return wg_fail (error, WG_ERROR_LIMIT, _ ("Timings may have at most %d columns."),
                    WG_TIMINGS_MAX_COLUMNS);
  update_status (point->measurement, timing);
  if (timing->status != WG_STATUS_OK)
    return TRUE;
  g_array_append_val (point->samples, timing->seconds);
  point->seconds_low = timing->seconds_low;
  point->seconds_high = timing->seconds_high;
  return TRUE;
}

typedef struct
{
  const char *name;
  guint n_values;
  guint position;
} Other;

static int
compare_others (const void *left, const void *right)
{
  const Other *a = left;
  const Other *b = right;

  if (a->n_values != b->n_values)
    return a->n_values < b->n_values ? -1 : 1;
  return (a->position > b->position) - (a->position < b->position);
}

/* A parameter such as a tile's size has few values, and something measured has many. */
static GArray *
list_others_by_variety (const WgTimingPoints *self)
{
  GArray *others = g_array_new (FALSE, FALSE, sizeof (Other));
  const char *name;
  json_t *unused;

  json_object_foreach (self->other_names, name, unused)
    {
      g_autoptr (GHashTable) values = g_hash_table_new (g_str_hash, g_str_equal);

      for (guint i = 0; i < self->points->len; i++)
        {
          const Point *point = self->points->pdata[i];

          g_hash_table_add (values, (char *) wg_json_get_text (point->others, name, ""));
        }

      Other other = { .name = name,
                      .n_values = g_hash_table_size (values),
                      .position = others->len };
      g_array_append_val (others, other);
    }
  g_array_sort (others, compare_others);
  return others;
}

/* Splits the groups by their value of @name, and gives their new number. */
static guint
split_groups (WgTimingPoints *self, const char *name)
{
  g_autoptr (GHashTable) numbers = new_text_table ();

  for (guint i = 0; i < self->points->len; i++)
    {
      Point *point = self->points->pdata[i];
      g_autofree char *key =
          g_strdup_printf ("%u %s", point->group, wg_json_get_text (point->others, name, ""));

      point->group = number_text (numbers, key);
    }
  return g_hash_table_size (numbers);
}

static void
add_to_names (WgTimingPoints *self, const char *name)
{
  for (guint i = 0; i < self->points->len; i++)
    {
      Point *point = self->points->pdata[i];
      const char *value = wg_json_get_text (point->others, name, "");
      g_autoptr (GString) variant = g_string_new (point->measurement->variant);

      if (*value != '\0')
        wg_timing_append_parameter (variant, name, value);
      wg_measurement_set_text (&point->measurement->variant, variant->str);
    }
}

/* Only what is needed goes into the names: a column of temperatures beside one row for each size
 * must not turn a curve into single points. */
static void
tell_points_apart (WgTimingPoints *self)
{
  g_autoptr (GArray) others = list_others_by_variety (self);
  guint n_groups = g_hash_table_size (self->groups);

  for (guint i = 0; i < others->len && n_groups < self->points->len; i++)
    {
      const char *name = g_array_index (others, Other, i).name;
      guint n_before = n_groups;

      n_groups = split_groups (self, name);
      if (n_groups > n_before)
        add_to_names (self, name);
    }
}

static void
set_time (Point *point)
{
  WgMeasurement *measurement = point->measurement;

  if (point->samples->len > 1 || !(point->seconds_high > 0))
    {
      wg_measurement_take_samples (measurement, g_array_ref (point->samples));
      return;
    }
  measurement->seconds = g_array_index (point->samples, double, 0);
  measurement->seconds_low = point->seconds_low;
  measurement->seconds_high = point->seconds_high;
  wg_measurement_derive_rates (measurement);
}

void
wg_timing_points_finish (WgTimingPoints *self, WgResults *results)
{
  tell_points_apart (self);
  for (guint i = 0; i < self->points->len; i++)
    {
      Point *point = self->points->pdata[i];

      if (point->measurement->status == WG_STATUS_OK)
        set_time (point);
      g_ptr_array_add (results->measurements, wg_measurement_ref (point->measurement));
    }
}
