/* Opens, closes and scans files, and tells whether one has been rewritten. */
#include <sys/stat.h>

#include "inspect/wg-selection.h"
#include "inspect/wg-statistics.h"
#include "protocol/wg-file-messages.h"
#include "server/wg-handlers.h"
#include "server/wg-reporter.h"
#include "server/wg-sources.h"

#define ENTRIES_PER_PART 500
#define SCANS_PER_PART 200
#define MOST_METADATA 200
#define LONGEST_METADATUM 300

/* Scanning even an empty tensor costs about as much as this many elements. */
#define WORK_PER_ENTRY 4096.0

static char *
abridge (const char *text)
{
  if (g_utf8_strlen (text, -1) <= LONGEST_METADATUM)
    return g_strdup (text);

  g_autofree char *start = g_utf8_substring (text, 0, LONGEST_METADATUM);

  return g_strconcat (start, "…", NULL);
}

static WgMetadata
abridge_metadata (json_t *metadata)
{
  WgMetadata abridged = { .items = g_new (WgMetadatum, MOST_METADATA) };
  const char *key;
  json_t *value;

  json_object_foreach (metadata, key, value)
    {
      if (abridged.count == MOST_METADATA)
        break;
      if (json_is_string (value) && strlen (key) <= LONGEST_METADATUM)
        abridged.items[abridged.count++] = (WgMetadatum){
          .key = g_strdup (key),
          .value = abridge (json_string_value (value)),
        };
    }
  return abridged;
}

static int
order_by_name (const void *a, const void *b, void *file)
{
  return strverscmp (wg_file_get_entry (file, *(const guint *) a)->name,
                     wg_file_get_entry (file, *(const guint *) b)->name);
}

/* The indices of the entries, in the order in which they are listed. */
static GArray *
list_entries (WgFile *file)
{
  GArray *order = g_array_new (FALSE, FALSE, sizeof (guint));

  for (guint i = 0; i < file->entries->len; i++)
    g_array_append_val (order, i);

  /* Where the order in the file means nothing, sort it with layer 2 before layer 10. */
  if (file->flags & WG_FORMAT_UNORDERED)
    g_array_sort_with_data (order, order_by_name, file);

  /* A checkpoint's Python numbers are listed only if they are not finite, as a NaN loss is. */
  for (guint i = file->entries->len; wg_selection_get (file, i) != NULL; i++)
    if (wg_number_is_nonfinite (wg_selection_get (file, i)))
      g_array_append_val (order, i);
  return order;
}

static const WgEntry *
get_listed (const WgFile *file, const GArray *order, size_t position)
{
  return wg_selection_get (file, g_array_index (order, guint, position));
}

/* Sends one part, which begins at position @first of the listing. */
static void
send_entries (WgRequest *request, const WgFile *file, const GArray *order, guint first)
{
  WgListedEntry listed[ENTRIES_PER_PART];
  WgEntryProblem problems[ENTRIES_PER_PART];
  WgFileOpenPart part = {
    .entries = { .items = listed, .count = MIN (ENTRIES_PER_PART, order->len - first) },
  };

  for (size_t i = 0; i < part.entries.count; i++)
    {
      const WgEntry *entry = get_listed (file, order, first + i);

      listed[i] = (WgListedEntry){
        .name = entry->name,
        .entry = (int) g_array_index (order, guint, first + i),
        .dtype = entry->dtype,
      };
      if (entry->unsupported == NULL)
        listed[i].shape = (WgIntegers){ .items = entry->shape, .count = entry->ndim };
      else
        {
          problems[i] =
              (WgEntryProblem){ .message = entry->unsupported, .is_text = entry->is_text };
          listed[i].problem = &problems[i];
        }
    }
  wg_request_send_progress (request, (double) first / order->len, &part);
}

static gboolean
is_wanted (double fraction, void *request)
{
  return wg_request_check (request, NULL);
}

static gboolean
open_file (WgRequest *request, const WgFileOpenRequest *body, WgFileOpenReply *reply,
           GError **error)
{
  WgProgress progress = { .report = is_wanted, .user_data = request };
  WgFileOptions options = { .raw = body->raw, .offset = body->offset, .progress = &progress };
  g_autoptr (WgFile) file = wg_file_open (body->path, &options, error);

  if (file == NULL)
    return FALSE;

  g_autoptr (GArray) order = list_entries (file);

  wg_sources_add_file (request->server, body->file, file);
  for (guint first = 0; first < order->len; first += ENTRIES_PER_PART)
    send_entries (request, file, order, first);
  if (!wg_request_check (request, error))
    {
      wg_sources_remove_file (request->server, body->file);
      return FALSE;
    }
  reply->format = g_strdup (file->format);
  reply->metadata = abridge_metadata (file->metadata);
  reply->notice = g_strdup (file->notice->str);
  return TRUE;
}

static gboolean
close_file (WgRequest *request, const WgFileRequest *body, WgNothing *reply, GError **error)
{
  wg_sources_remove_file (request->server, body->file);
  return TRUE;
}

/* A number that changes whenever the file at @path is written or replaced. */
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

static gboolean
check_file (WgRequest *request, const WgFileCheckRequest *body, WgFileCheckReply *reply,
            GError **error)
{
  g_autoptr (WgFile) file = wg_sources_find_file (request->server, body->file, NULL);

  reply->stamp = stamp_path (body->path);
  if (file != NULL)
    {
      g_autofree const char **paths = wg_file_list_paths (file);

      for (const char **path = paths; *path != NULL; path++)
        reply->stamp += stamp_path (*path);
    }
  reply->changed = file == NULL || wg_file_has_changed (file);
  return TRUE;
}

static double
count_work (const WgEntry *entry)
{
  return WORK_PER_ENTRY + (entry->source != NULL ? entry->source->count : 0);
}

/* An entry that cannot be read stops no other. So this fails only if the whole scan must end. */
static gboolean
scan_entry (const WgEntry *entry, const WgProgress *progress, WgScannedEntry *scanned,
            GError **error)
{
  g_autoptr (GError) failure = NULL;

  if (entry->source == NULL)
    scanned->outcome = WG_SCAN_SKIPPED;
  else if (wg_stats_compute (entry->source, progress, &scanned->stats, &failure))
    scanned->outcome = WG_SCAN_DONE;
  else if (failure->code != WG_ERROR_CANCELLED && failure->code != WG_ERROR_CHANGED)
    {
      scanned->outcome = WG_SCAN_FAILED;
      scanned->problem = g_strdup (failure->message);
    }
  else
    {
      g_propagate_error (error, g_steal_pointer (&failure));
      return FALSE;
    }
  return TRUE;
}

static void
clear_scanned (void *data)
{
  WgScannedEntry *scanned = data;

  g_free ((char *) scanned->problem);
}

/* Sends and empties @unsent, whose entries end before position @end of the listing. */
static void
send_scanned (WgRequest *request, GArray *unsent, guint end, double fraction)
{
  WgFileScanPart part = {
    .first = (int) (end - unsent->len),
    .entries = { .items = &g_array_index (unsent, WgScannedEntry, 0), .count = unsent->len },
  };

  wg_request_send_progress (request, fraction, &part);
  g_array_set_size (unsent, 0);
}

static gboolean
scan_file (WgRequest *request, const WgFileRequest *body, WgNothing *reply, GError **error)
{
  g_autoptr (WgFile) file = wg_sources_find_file (request->server, body->file, error);

  if (file == NULL)
    return FALSE;

  g_autoptr (GArray) order = list_entries (file);
  g_autoptr (GArray) unsent = g_array_new (FALSE, FALSE, sizeof (WgScannedEntry));
  WgReporter reporter;
  WgReporter part_timer;
  double total_work = 0;

  g_array_set_clear_func (unsent, clear_scanned);
  for (guint i = 0; i < order->len; i++)
    total_work += count_work (get_listed (file, order, i));
  wg_reporter_init (&reporter, request);
  wg_reporter_init (&part_timer, request);

  for (guint i = 0; i < order->len; i++)
    {
      const WgEntry *entry = get_listed (file, order, i);
      WgScannedEntry scanned = { 0 };
      gboolean is_last = i + 1 == order->len;

      reporter.share = count_work (entry) / total_work;
      if (!wg_request_check (request, error)
          || !scan_entry (entry, &reporter.progress, &scanned, error))
        return FALSE;
      reporter.done += reporter.share;
      g_array_append_val (unsent, scanned);
      if (wg_reporter_is_due (&part_timer) || unsent->len == SCANS_PER_PART || is_last)
        send_scanned (request, unsent, i + 1, reporter.done);
    }
  return TRUE;
}

const WgHandler wg_file_handlers[] = {
  WG_HANDLER (wg_file_open_request, WG_LANE_VIEW, open_file),
  WG_HANDLER (wg_file_close_request, WG_LANE_QUICK, close_file),
  WG_HANDLER (wg_file_check_request, WG_LANE_QUICK, check_file),
  WG_HANDLER (wg_file_scan_request, WG_LANE_SCAN, scan_file),
  { NULL },
};
