/* One run of a benchmark: its header, and the list of its measurements. */
#include "results/wg-results.h"

#include "base/wg-text.h"
#include "machine/wg-listing.h"

json_t *
wg_results_create_header (void)
{
  return json_pack ("{sssssi}", "type", "header", "format", WG_RESULTS_FORMAT, "version",
                    WG_RESULTS_VERSION);
}

static gboolean
check_header (const json_t *header, GError **error)
{
  int64_t version = wg_json_get_int (header, "version", 0);

  if (!g_str_equal (wg_json_get_text (header, "format", ""), WG_RESULTS_FORMAT) || version < 1)
    return wg_fail (error, WG_ERROR_FORMAT,
                    _ ("These are not Warpglass results: the first line is not their header."));
  if (version == WG_RESULTS_VERSION
      && json_array_size (json_object_get (header, "devices")) > WG_LISTING_MAX_DEVICES)
    return wg_fail (error, WG_ERROR_LIMIT, _ ("A run may have at most %d devices."),
                    WG_LISTING_MAX_DEVICES);
  if (version > WG_RESULTS_VERSION)
    return wg_fail (
        error, WG_ERROR_UNSUPPORTED,
        _ ("These results are in version %lld of the format, which is newer than the version %d that this Warpglass reads. Update Warpglass to open them."),
        (long long) version, WG_RESULTS_VERSION);
  return TRUE;
}

static char *
dup_text (const json_t *header, const char *key)
{
  return wg_text_printable (wg_json_get_text (header, key, ""));
}

WgResults *
wg_results_new (json_t *header, GError **error)
{
  if (!check_header (header, error))
    return NULL;

  WgResults *self = g_atomic_rc_box_new0 (WgResults);
  int64_t rank = wg_json_get_int (header, "rank", -1);
  int64_t world_size = wg_json_get_int (header, "world_size", 0);
  int64_t planned = wg_json_get_int (header, "planned", 0);

  self->header = json_incref (header);
  self->host = dup_text (header, "host");
  self->via = dup_text (header, "via");
  self->name = dup_text (header, "name");
  self->target = dup_text (header, "target");
  self->started = dup_text (header, "started");
  self->rank = rank >= 0 && rank < WG_RESULTS_MAX_RANKS ? (int) rank : -1;
  self->world_size = (int) CLAMP (world_size, 0, WG_RESULTS_MAX_RANKS);
  self->planned = (guint) CLAMP (planned, 0, WG_RESULTS_MAX_POINTS);
  self->measurements = g_ptr_array_new_with_free_func ((GDestroyNotify) wg_measurement_unref);
  return self;
}

WgResults *
wg_results_ref (WgResults *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear (void *data)
{
  WgResults *self = data;

  json_decref (self->header);
  g_free (self->host);
  g_free (self->via);
  g_free (self->name);
  g_free (self->target);
  g_free (self->started);
  g_free (self->path);
  g_ptr_array_unref (self->measurements);
}

void
wg_results_unref (WgResults *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

gboolean
wg_results_check_count (guint count, GError **error)
{
  if (count > WG_RESULTS_MAX_POINTS)
    return wg_fail (error, WG_ERROR_LIMIT, _ ("A run may have at most %d measurements."),
                    WG_RESULTS_MAX_POINTS);
  return TRUE;
}

void
wg_results_put (WgResults *self, guint position, WgMeasurement *measurement)
{
  g_return_if_fail (position <= self->measurements->len);

  if (position == self->measurements->len)
    {
      g_ptr_array_add (self->measurements, measurement);
      return;
    }
  wg_measurement_unref (self->measurements->pdata[position]);
  self->measurements->pdata[position] = measurement;
  self->replacements++;
}

json_t *
wg_results_create_update (const WgMeasurement *measurement, guint position)
{
  json_t *line = wg_measurement_to_json (measurement);

  json_object_set_new (line, "type", json_string ("update"));
  json_object_set_new (line, "position", json_integer (position));
  return line;
}

gboolean
wg_results_add_json (WgResults *self, const json_t *line, GError **error)
{
  const char *type = wg_json_get_text (line, "type", "");
  gboolean is_update = g_str_equal (type, "update");
  int64_t position = is_update ? wg_json_get_int (line, "position", -1) : self->final_lines;

  if (g_str_equal (type, "header"))
    return wg_fail (error, WG_ERROR_FORMAT,
                    _ ("A second run starts here. Keep each run in a file of its own."));
  if (!is_update && !g_str_equal (type, "measurement"))
    return TRUE;

  /* An update is out of place if the lines were sorted or filtered. It is then ignored, and it
   * never replaces a final measurement. */
  if (position < self->final_lines || position > self->measurements->len)
    return TRUE;
  if (!wg_results_check_count (position + 1, error))
    return FALSE;

  WgMeasurement *measurement = wg_measurement_from_json (line, error);

  if (measurement == NULL)
    return FALSE;
  wg_results_put (self, position, measurement);
  if (!is_update)
    self->final_lines++;
  return TRUE;
}

void
wg_results_set_name (WgResults *self, const char *name)
{
  json_object_set_new (self->header, "name", wg_json_text (name));
  g_free (self->name);
  self->name = dup_text (self->header, "name");
}

gboolean
wg_results_is_cut_short (const WgResults *self)
{
  for (guint i = 0; i < self->measurements->len; i++)
    if (wg_results_get (self, i)->provisional)
      return TRUE;
  return self->cut_line || self->measurements->len < self->planned;
}

gboolean
wg_results_sweeps_threads (const WgResults *self)
{
  g_autoptr (GHashTable) first_threads = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < self->measurements->len; i++)
    {
      WgMeasurement *point = wg_results_get (self, i);
      const int64_t *threads = g_hash_table_lookup (first_threads, point->variant);

      if (point->threads == 0)
        continue;
      if (threads != NULL && *threads != point->threads)
        return TRUE;
      g_hash_table_insert (first_threads, (char *) point->variant, &point->threads);
    }
  return FALSE;
}

const json_t *
wg_results_find_device (const WgResults *self, const char *id)
{
  const json_t *devices = json_object_get (self->header, "devices");

  for (size_t i = 0; i < json_array_size (devices); i++)
    if (g_str_equal (wg_json_get_text (json_array_get (devices, i), "id", ""), id))
      return json_array_get (devices, i);
  return NULL;
}

const char *
wg_results_get_model (const WgResults *self, const char *id)
{
  return wg_json_get_text (wg_results_find_device (self, id), "name", id);
}

const char *
wg_results_get_idea (const WgResults *self, const WgMeasurement *measurement)
{

  g_autofree char *key =
      g_strjoin ("/", measurement->workload, measurement->backend, measurement->variant, NULL);
  const char *idea = wg_json_get_text (json_object_get (self->header, "ideas"), key, "");

  return *idea != '\0' ? _ (idea) : NULL;
}

const char *
wg_results_get_place (const WgResults *self)
{
  return *self->via != '\0' ? self->via : self->host;
}

char *
wg_results_format_time (const WgResults *self)
{
  g_autoptr (GDateTime) started = g_date_time_new_from_iso8601 (self->started, NULL);
  g_autoptr (GDateTime) local = started != NULL ? g_date_time_to_local (started) : NULL;

  return local != NULL ? g_date_time_format (local, "%Y-%m-%d %H:%M") : g_strdup ("");
}

char *
wg_results_get_label (const WgResults *self)
{
  if (*self->name != '\0')
    return g_strdup (self->name);
  if (self->path == NULL || strstr (self->path, "/" WG_HISTORY_FOLDER "/") != NULL)
    {
      g_autofree char *time = wg_results_format_time (self);

      return g_strstrip (g_strjoin (" ", wg_results_get_place (self), time, NULL));
    }

  g_autofree char *base = g_path_get_basename (self->path);
  char *dot = strrchr (base, '.');

  if (dot != NULL && dot != base)
    *dot = '\0';
  return wg_text_printable (base);
}
