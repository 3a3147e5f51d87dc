/* The collection of a file. */
#include "app/tensors/sources/wg-open-file.h"

struct _WgOpenFile
{
  WgTensorCollection collection;

  char *path;
  char *raw;
  int64_t offset;
  int number;      /* of the version that is open, or 0 */
  int next_number; /* of the one that is being opened, or 0 */

  gboolean is_cut_off; /* from its server, so that checking would only start another */

  int64_t stamp;       /* at the last check */
  int64_t tried_stamp; /* of a version that could not be opened */
  GCancellable *work;
  GCancellable *check;
};

G_DEFINE_FINAL_TYPE (WgOpenFile, wg_open_file, WG_TYPE_TENSOR_COLLECTION)

static void
close_version (WgOpenFile *self, int *number)
{
  WgConnection *connection = wg_tensor_collection_get_connection (&self->collection);
  WgFileRequest request = { .file = *number };

  if (*number != 0 && wg_connection_is_running (connection))
    wg_connection_request (connection, wg_file_close_request, &request, NULL, NULL, NULL, NULL);
  *number = 0;
}

static void
on_scan_progress (WgFileScanPart *part, double fraction, void *user_data)
{
  WgTensorCollection *collection = user_data;
  size_t count = part != NULL ? part->entries.count : 0;

  for (size_t i = 0; i < count && part->first + i < collection->tensors->len; i++)
    {
      const WgScannedEntry *scanned = &part->entries.items[i];
      WgRow *row = g_ptr_array_index (collection->tensors, part->first + i);

      if (scanned->outcome == WG_SCAN_DONE)
        wg_row_set_stats (row, &scanned->stats);
      else if (scanned->outcome == WG_SCAN_FAILED)
        wg_row_set_problem (row, scanned->problem, FALSE);
    }
  wg_tensor_collection_set_activity (collection, _ ("Scanning"), fraction);
}

static void
on_scanned (WgNothing *reply, const GError *error, void *collection)
{
  wg_tensor_collection_set_activity (collection, NULL, 0);
}

static void
add_entry (WgOpenFile *self, const WgListedEntry *entry)
{
  WgRow *row = wg_tensor_collection_put (&self->collection, entry->name);
  WgTensorInfo info = {
    .id = { .kind = WG_TENSOR_ID_ENTRY, .file = self->next_number, .entry = entry->entry },
    .dtype = entry->dtype,
    .shape = entry->shape,
  };

  if (entry->problem != NULL)
    wg_row_set_problem (row, entry->problem->message, entry->problem->is_text);
  else
    {
      wg_row_reset (row, wg_tensor_ref_new (self->collection.host, &info));
      wg_row_changed (row);
    }
}

static void
on_entries (WgFileOpenPart *part, double fraction, void *user_data)
{
  WgOpenFile *self = user_data;

  for (size_t i = 0; part != NULL && i < part->entries.count; i++)
    add_entry (self, &part->entries.items[i]);
  wg_tensor_collection_changed (&self->collection);
}

static void
finish_opening (WgOpenFile *self, WgFileOpenReply *reply)
{
  WgTensorCollection *collection = &self->collection;
  WgFileRequest scan = { .file = self->next_number };

  close_version (self, &self->number);
  self->number = self->next_number;
  self->next_number = 0;
  g_free (collection->subtitle);
  collection->subtitle = g_strdup (reply->format);
  wg_codec_clear (&wg_metadata_codec, &collection->metadata);
  collection->metadata = reply->metadata;
  reply->metadata = (WgMetadata){ 0 };
  wg_tensor_collection_set_notice (collection, reply->notice);
  wg_connection_request (wg_tensor_collection_get_connection (collection), wg_file_scan_request,
                         &scan, wg_request_slot_renew (&self->work), on_scan_progress, on_scanned,
                         collection);
  wg_tensor_collection_end_update (collection);
  wg_tensor_collection_set_activity (collection, _ ("Scanning"), 0);
}

static void
on_opened (WgFileOpenReply *reply, const GError *error, void *user_data)
{
  WgOpenFile *self = user_data;

  if (reply == NULL)
    {
      self->next_number = 0;
      wg_tensor_collection_set_notice (&self->collection, NULL);
      wg_tensor_collection_fail_update (&self->collection, error);
    }
  else
    finish_opening (self, reply);
}

static void
on_checked (WgFileCheckReply *reply, const GError *error, void *user_data)
{
  WgOpenFile *self = user_data;
  int64_t stamp = reply != NULL ? reply->stamp : 0;
  gboolean is_quiet = stamp == self->stamp;

  g_clear_object (&self->check);
  self->stamp = stamp;
  if (reply == NULL || self->next_number != 0 || !reply->changed)
    return;
  if (!is_quiet && self->collection.error == NULL)
    wg_tensor_collection_set_notice (
        &self->collection,
        _ ("The file is being rewritten. It will be read again when the writing stops."));
  else if (is_quiet && (self->collection.error == NULL || stamp != self->tried_stamp))
    {
      self->tried_stamp = stamp;
      wg_open_file_load (self, NULL, 0);
    }
}

void
wg_open_file_check (WgOpenFile *self)
{
  WgFileCheckRequest request = { .file = self->number, .path = self->path };

  if (self->check == NULL && self->next_number == 0 && !self->is_cut_off)
    wg_connection_request (wg_tensor_collection_get_connection (&self->collection),
                           wg_file_check_request, &request, wg_request_slot_renew (&self->check),
                           NULL, on_checked, self);
}

void
wg_open_file_load (WgOpenFile *self, const char *raw, int64_t offset)
{
  static int last_number;

  if (raw != NULL)
    {
      g_free (self->raw);
      self->raw = g_strdup (raw);
      self->offset = offset;
    }
  wg_request_slot_clear (&self->check);
  wg_request_slot_clear (&self->work);
  close_version (self, &self->next_number);
  self->next_number = ++last_number;

  self->is_cut_off = FALSE;

  WgFileOpenRequest request = {
    .file = self->next_number,
    .path = self->path,
    .raw = *self->raw != '\0' ? self->raw : NULL,
    .offset = self->offset,
  };

  wg_tensor_collection_begin_update (&self->collection);
  wg_connection_request (wg_tensor_collection_get_connection (&self->collection),
                         wg_file_open_request, &request, wg_request_slot_renew (&self->work),
                         on_entries, on_opened, self);
  wg_tensor_collection_set_activity (&self->collection, _ ("Opening"), 0);
}

/* After a fault the user decides, since this very file may have caused it. */
static void
on_lost (WgOpenFile *self, const GError *error)
{
  self->number = self->next_number = 0;
  self->is_cut_off = TRUE;
  if (error == NULL)
    wg_open_file_load (self, NULL, 0);
  else
    wg_tensor_collection_fail_update (&self->collection, error);
}

WgOpenFile *
wg_open_file_new (WgHost *host, const char *path)
{
  WgOpenFile *self = g_object_new (WG_TYPE_OPEN_FILE, NULL);
  g_autofree char *name = g_filename_display_basename (path);
  g_autofree char *title = wg_host_get_name (host) != NULL
                               ? g_strdup_printf ("%s:%s", wg_host_get_name (host), name)
                               : g_strdup (name);

  self->path = g_strdup (path);
  self->raw = g_strdup ("");
  wg_tensor_collection_set_up (&self->collection, host, title, TRUE);
  g_signal_connect_object (wg_host_get_connection (host), "lost", G_CALLBACK (on_lost), self,
                           G_CONNECT_SWAPPED);
  return self;
}

WgFileAddress
wg_open_file_get_address (WgOpenFile *self)
{
  return (WgFileAddress){ .path = self->path, .raw = self->raw, .offset = self->offset };
}

int
wg_open_file_get_number (WgOpenFile *self)
{
  return self->number;
}

static void
wg_open_file_finalize (GObject *object)
{
  WgOpenFile *self = WG_OPEN_FILE (object);

  wg_request_slot_clear (&self->work);
  wg_request_slot_clear (&self->check);
  close_version (self, &self->number);
  close_version (self, &self->next_number);
  g_free (self->path);
  g_free (self->raw);
  G_OBJECT_CLASS (wg_open_file_parent_class)->finalize (object);
}

static void
wg_open_file_class_init (WgOpenFileClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = wg_open_file_finalize;
}

static void
wg_open_file_init (WgOpenFile *self)
{
}
