/* Compares each device with the median of the devices of the same model. */
#include "results/wg-run-comparer.h"

static WgReference
find_typical (GPtrArray *holders, const void *key)
{
  g_autoptr (GArray) timings = g_array_new (FALSE, FALSE, sizeof (WgTiming));
  WgReference reference = { NULL };

  for (guint i = 0; i < holders->len; i++)
    {
      const WgMeasurement *point =
          g_hash_table_lookup (((WgRunDevice *) holders->pdata[i])->points, key);

      if (point->status != WG_STATUS_OK)
        continue;

      WgTiming timing = wg_timing_from_point (point);

      g_array_append_val (timings, timing);
      reference.example = point;
    }
  if (timings->len > 0)
    reference.timing = wg_timing_find_typical (timings);
  reference.is_alone = timings->len == 1;
  return reference;
}

/* Repeated runs of one device are not a fleet. Among those, a slow spell of the machine is not a
 * finding. */
static gboolean
has_several_devices (GPtrArray *peers)
{
  const WgRunDevice *first = peers->pdata[0];

  for (guint i = 1; i < peers->len; i++)
    {
      const WgRunDevice *device = peers->pdata[i];

      if (device->run->rank != first->run->rank
          || !g_str_equal (device->run->host, first->run->host)
          || !g_str_equal (device->id, first->id))
        return TRUE;
    }
  return FALSE;
}

/* @holders are those of @peers that have the point. If they are at least half, the others are
 * reported as missing it. */
static void
compare_point (WgRunComparer *self, GPtrArray *peers, GPtrArray *holders, const void *key)
{
  WgReference reference = find_typical (holders, key);
  GPtrArray *judged = reference.example != NULL && holders->len * 2 >= peers->len ? peers : holders;

  reference.judges_machine = has_several_devices (peers);
  for (guint i = 0; i < judged->len; i++)
    {
      WgRunDevice *device = judged->pdata[i];
      const WgMeasurement *point = g_hash_table_lookup (device->points, key);

      wg_run_comparer_compare_point (self, device, point, &reference);
    }
}

/* Adds @item to the array that @key has in @groups, noting a new key in @order. */
static void
group_under (GHashTable *groups, GPtrArray *order, const void *key, void *item)
{
  GPtrArray *group = g_hash_table_lookup (groups, key);

  if (group == NULL)
    {
      group = g_ptr_array_new ();
      g_hash_table_insert (groups, (void *) key, group);
      g_ptr_array_add (order, (void *) key);
    }
  g_ptr_array_add (group, item);
}

static void
compare_model (WgRunComparer *self, GPtrArray *peers)
{
  g_autoptr (GHashTable) holders =
      g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_ptr_array_unref);
  g_autoptr (GPtrArray) keys = g_ptr_array_new ();

  for (guint i = 0; i < peers->len; i++)
    {
      WgRunDevice *device = peers->pdata[i];

      for (guint j = 0; j < device->keys->len; j++)
        group_under (holders, keys, device->keys->pdata[j], device);
    }
  for (guint i = 0; i < keys->len; i++)
    compare_point (self, peers, g_hash_table_lookup (holders, keys->pdata[i]), keys->pdata[i]);
}

void
wg_run_comparer_compare_fleet (WgRunComparer *self, GPtrArray *runs)
{
  g_autoptr (GHashTable) peers =
      g_hash_table_new_full (g_str_hash, g_str_equal, NULL, (GDestroyNotify) g_ptr_array_unref);
  g_autoptr (GPtrArray) models = g_ptr_array_new ();

  for (guint i = 0; i < runs->len; i++)
    wg_run_comparer_add_run (self, runs->pdata[i]);
  for (guint i = 0; i < self->devices->len; i++)
    group_under (peers, models, ((WgRunDevice *) self->devices->pdata[i])->model,
                 self->devices->pdata[i]);
  for (guint i = 0; i < models->len; i++)
    compare_model (self, g_hash_table_lookup (peers, models->pdata[i]));
}
