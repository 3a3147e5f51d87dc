/* Compares a second run with a first, which is the reference. */
#include "results/wg-run-comparer.h"

/* Finds the second run's device of the same id, or else one of the same model whose id the first
 * run lacks. Failing both, it adds one with no points. The first run has @n_first devices. */
static WgRunDevice *
find_counterpart (WgRunComparer *self, guint n_first, const WgRunDevice *first,
                  const WgResults *second)
{
  WgRunDevice *alike = NULL;

  for (guint i = n_first; i < self->devices->len; i++)
    {
      WgRunDevice *device = self->devices->pdata[i];

      if (g_str_equal (device->id, first->id))
        return device;
      if (alike == NULL && device->row == NULL && g_str_equal (device->model, first->model)
          && wg_results_find_device (first->run, device->id) == NULL)
        alike = device;
    }
  return alike != NULL ? alike : wg_run_comparer_add_device (self, second, first->id);
}

static gboolean
lacks_rounds (const WgMeasurement *before, const WgMeasurement *after)
{
  return after != NULL && after->status == WG_STATUS_OK && before->status == WG_STATUS_OK
         && !(wg_timing_from_point (before).has_rounds && wg_timing_from_point (after).has_rounds);
}

/* Points without rounds cannot tell their own noise. It is estimated from how much all of them
 * changed between the two runs. */
static double
find_burst_scatter (const WgRunDevice *base, const WgRunDevice *device)
{
  g_autoptr (GArray) ratios = g_array_new (FALSE, FALSE, sizeof (double));

  for (guint i = 0; i < base->keys->len; i++)
    {
      const WgMeasurement *before = g_hash_table_lookup (base->points, base->keys->pdata[i]);
      const WgMeasurement *after = g_hash_table_lookup (device->points, base->keys->pdata[i]);

      if (lacks_rounds (before, after))
        {
          double ratio = after->seconds / before->seconds;

          g_array_append_val (ratios, ratio);
        }
    }
  return wg_timing_find_burst_scatter (ratios);
}

static const WgReference no_reference = { NULL };

/* Compares each point of @base with that of @device, from which it then removes the point. */
static void
compare_devices (WgRunComparer *self, WgRunDevice *base, WgRunDevice *device)
{
  double burst_scatter = find_burst_scatter (base, device);

  for (guint i = 0; i < base->keys->len; i++)
    {
      const void *key = base->keys->pdata[i];
      const WgMeasurement *before = g_hash_table_lookup (base->points, key);
      const WgMeasurement *after = g_hash_table_lookup (device->points, key);
      WgReference reference = no_reference;

      if (before->status == WG_STATUS_OK)
        reference = (WgReference){ .example = before, .timing = wg_timing_from_point (before) };
      if (lacks_rounds (before, after))
        reference.timing.scatter = burst_scatter;
      if (before->status == WG_STATUS_WRONG)
        wg_run_comparer_compare_point (self, base, before, &no_reference);
      if (after != NULL || before->status == WG_STATUS_OK)
        wg_run_comparer_compare_point (self, device, after, &reference);
      g_hash_table_remove (device->points, key);
    }
}

/* The points that are left have no reference, but they can still be wrong. */
static void
report_new_points (WgRunComparer *self, WgRunDevice *device)
{
  for (guint i = 0; i < device->keys->len; i++)
    {
      const WgMeasurement *point = g_hash_table_lookup (device->points, device->keys->pdata[i]);

      if (point != NULL)
        wg_run_comparer_compare_point (self, device, point, &no_reference);
    }
}

void
wg_run_comparer_compare_pair (WgRunComparer *self, const WgResults *first, const WgResults *second)
{
  wg_run_comparer_add_run (self, first);

  guint n_first = self->devices->len;

  wg_run_comparer_add_run (self, second);
  for (guint i = 0; i < n_first; i++)
    {
      WgRunDevice *base = self->devices->pdata[i];

      base->counterpart = find_counterpart (self, n_first, base, second);
      compare_devices (self, base, base->counterpart);
    }
  for (guint i = n_first; i < self->devices->len; i++)
    report_new_points (self, self->devices->pdata[i]);
}
