/* Requests about whole files: open, close, scan, and whether one has been rewritten. Long lists go
 * out as progress, in batches that the window can parse between two frames. */
#include <sys/stat.h>

#include "inspect/wg-selection.h"
#include "inspect/wg-statistics.h"
#include "server/wg-sources.h"

#define ENTRIES_PER_BATCH 500
#define STATS_PER_BATCH 200
#define MOST_METADATA 200
#define LONGEST_METADATUM 300

static json_t *
abridge_metadata (json_t *metadata)
{
  json_t *abridged = json_object (), *value;
  const char *key;

  json_object_foreach (metadata, key, value)
    if (json_object_size (abridged) < MOST_METADATA && json_is_string (value)
        && strlen (key) <= LONGEST_METADATUM)
      {
        const char *text = json_string_value (value);
        gboolean is_long = g_utf8_strlen (text, -1) > LONGEST_METADATUM;

        json_object_set_new (
            abridged, key,
            is_long ? json_sprintf (
                "%.*s…", (int) (g_utf8_offset_to_pointer (text, LONGEST_METADATUM) - text), text)
                    : json_string (text));
      }
  return abridged;
}

static int
order_by_name (const void *a, const void *b, void *file)
{
  return strverscmp (wg_file_get_entry (file, *(const guint *) a)->name,
                     wg_file_get_entry (file, *(const guint *) b)->name);
}

/* The entries' indices as they are listed. The order of a safetensors file means nothing, so there
 * layer 2 comes before layer 10. Python numbers come last, and only if they are not finite. */
static GArray *
list_entries (WgFile *file)
{
  GArray *order = g_array_new (FALSE, FALSE, sizeof (guint));
  const WgEntry *number;

  for (guint i = 0; i < file->entries->len; i++)
    g_array_append_val (order, i);
  if (g_str_equal (file->format, "safetensors") || g_str_equal (file->format, "sharded"))
    g_array_sort_with_data (order, order_by_name, file);
  for (guint i = file->entries->len; (number = wg_selection_get (file, i)) != NULL; i++)
    if (wg_number_is_nonfinite (number))
      g_array_append_val (order, i);
  return order;
}

static json_t *
describe_entry (const WgFile *file, guint index)
{
  const WgEntry *entry = wg_selection_get (file, index);
  json_t *object = wg_entry_to_json (entry);

  json_object_set_new (object, "entry", json_integer (index));
  if (entry->is_text)
    json_object_set_new (object, "text", json_true ());
  return object;
}

static gboolean
is_wanted (double fraction, void *request)
{
  return wg_request_check (request, NULL);
}

/* {"path", "raw", "offset"} opens a file under the number {"file"}. It sends {"tensors"} in
 * batches, and gives {"format", "metadata", "notice"}. */
static json_t *
open_file (WgRequest *request, GError **error)
{
  g_autofree char *path = wg_json_dup_path (request->body, "path");
  WgFileOptions options = { wg_json_get_text (request->body, "raw", NULL),
                            wg_json_get_int (request->body, "offset", 0),
                            &(WgProgress){ is_wanted, request } };
  int64_t number = wg_json_get_int (request->body, "file", 0);
  g_autoptr (WgFile) file = NULL;
  g_autoptr (GArray) order = NULL;

  if (path == NULL)
    return wg_fail_null (error, WG_ERROR_USAGE, _ ("The request names no file."));
  if ((file = wg_file_open (path, &options, error)) == NULL)
    return NULL;

  wg_sources_add_file (request->server, number, file);
  order = list_entries (file);
  for (guint first = 0; first < order->len; first += ENTRIES_PER_BATCH)
    {
      json_t *batch = json_array ();

      for (guint i = first; i < MIN (first + ENTRIES_PER_BATCH, order->len); i++)
        json_array_append_new (batch, describe_entry (file, g_array_index (order, guint, i)));
      wg_request_send_progress (request, json_pack ("{so}", "tensors", batch), NULL);
    }
  if (!wg_request_check (request, error))
    {
      wg_sources_remove_file (request->server, number);
      return NULL;
    }
  return json_pack ("{so ss so}", "notice", wg_json_text (file->notice->str), "format",
                    file->format, "metadata", abridge_metadata (file->metadata));
}

/* {"file"}. */
static json_t *
close_file (WgRequest *request, GError **error)
{
  wg_sources_remove_file (request->server, wg_json_get_int (request->body, "file", 0));

  return json_object ();
}

static guint
stamp_path (const char *path)
{
  struct stat status;
  g_autofree char *text = NULL;

  if (stat (path, &status) != 0)
    return 0;
  text = g_strdup_printf ("%s %lld %lld %lld.%ld", path, (long long) status.st_ino,
                          (long long) status.st_size, (long long) status.st_ctim.tv_sec,
                          status.st_ctim.tv_nsec);
  return g_str_hash (text);
}

/* {"path", "file"} gives {"changed", "stamp"}. The stamp stays the same once writing has stopped.
 * The window asks rather than being told, since network file systems send no notifications. */
static json_t *
check_file (WgRequest *request, GError **error)
{
  g_autofree char *path = wg_json_dup_path (request->body, "path");
  g_autoptr (WgFile) file = wg_request_get_file (request, "file", NULL);
  json_int_t stamp = path != NULL ? stamp_path (path) : 0;
  GHashTableIter iter;
  void *part;

  if (file != NULL)
    for (g_hash_table_iter_init (&iter, file->stores); g_hash_table_iter_next (&iter, &part, NULL);)
      stamp += stamp_path (part);
  return json_pack ("{sb sI}", "changed", file == NULL || wg_file_has_changed (file), "stamp",
                    stamp);
}

static double
count_work (const WgEntry *entry)
{
  /* Even an empty tensor costs about as much as this many elements. */
  return 4096.0 + (entry->source != NULL ? entry->source->count : 0);
}

/* An entry that cannot be read gives {"unsupported"} and stops no other. */
static json_t *
scan_entry (const WgEntry *entry, WgReporter *reporter, GError **error)
{
  g_autoptr (GError) failure = NULL;
  json_t *object;
  WgStats stats;

  if (entry->source == NULL)
    return json_object ();
  if (!wg_stats_compute (entry->source, &reporter->progress, &stats, &failure))
    {
      if (failure->code != WG_ERROR_CANCELLED && failure->code != WG_ERROR_CHANGED)
        return json_pack ("{so}", "unsupported", wg_json_text (failure->message));
      g_propagate_error (error, g_steal_pointer (&failure));
      return NULL;
    }
  object = json_object ();
  wg_stats_to_json (&stats, entry->ndim, entry->shape, object);
  return object;
}

/* {"file"} sends {"first", "stats", "fraction"} in batches, in the order of the listing. */
static json_t *
scan_file (WgRequest *request, GError **error)
{
  g_autoptr (WgFile) file = wg_request_get_file (request, "file", error);
  g_autoptr (json_t) batch = json_array ();
  g_autoptr (GArray) order = file != NULL ? list_entries (file) : NULL;
  WgReporter reporter, batches;
  double total = 0;

  if (file == NULL)
    return NULL;
  for (guint i = 0; i < order->len; i++)
    total += count_work (wg_selection_get (file, g_array_index (order, guint, i)));
  wg_reporter_init (&reporter, request);
  wg_reporter_init (&batches, request);

  for (guint i = 0; i < order->len; i++)
    {
      const WgEntry *entry = wg_selection_get (file, g_array_index (order, guint, i));
      json_t *stats;

      reporter.share = count_work (entry) / total;
      if (!wg_request_check (request, error)
          || (stats = scan_entry (entry, &reporter, error)) == NULL)
        return NULL;
      reporter.from += reporter.share;
      json_array_append_new (batch, stats);
      if (wg_reporter_is_due (&batches) || json_array_size (batch) == STATS_PER_BATCH
          || i + 1 == order->len)
        {
          int first = (int) (i + 1 - json_array_size (batch));

          wg_request_send_progress (
              request,
              json_pack ("{si so sf}", "first", first, "stats", batch, "fraction", reporter.from),
              NULL);
          batch = json_array ();
        }
    }
  return json_object ();
}

const WgRequestType wg_file_requests[] = {
  { "file-open", WG_LANE_VIEW, open_file },
  { "file-close", WG_LANE_QUICK, close_file },
  { "file-check", WG_LANE_QUICK, check_file },
  { "file-scan", WG_LANE_SCAN, scan_file },
  { NULL },
};
