/* The shelf of a file. */
#include "app/tensors/sources/wg-open-file.h"

struct _WgOpenFile
{
  WgShelf shelf;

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

G_DEFINE_FINAL_TYPE (WgOpenFile, wg_open_file, WG_TYPE_SHELF)

static void
close_version (WgOpenFile *self, int *number)
{
  WgConnection *connection = wg_shelf_get_connection (&self->shelf);
  WgFileRequest request = { .file = *number };

  if (*number != 0 && wg_connection_is_running (connection))
    wg_connection_request (connection, wg_file_close_request, &request, NULL, NULL, NULL, NULL);
  *number = 0;
}

static void
on_scan_progress (WgFileScanPart *part, double fraction, void *user_data)
{
  WgShelf *shelf = user_data;
  size_t count = part != NULL ? part->entries.count : 0;

  for (size_t i = 0; i < count && part->first + i < shelf->tensors->len; i++)
    {
      const WgScannedEntry *scanned = &part->entries.items[i];
      WgRow *row = g_ptr_array_index (shelf->tensors, part->first + i);

      if (scanned->outcome == WG_SCAN_DONE)
        wg_row_set_stats (row, &scanned->stats);
      else if (scanned->outcome == WG_SCAN_FAILED)
        wg_row_set_problem (row, scanned->problem, FALSE);
    }
  wg_shelf_set_activity (shelf, _ ("Scanning"), fraction);
}

static void
on_scanned (WgNothing *reply, const GError *error, void *shelf)
{
  wg_shelf_set_activity (shelf, NULL, 0);
}

static void
add_entry (WgOpenFile *self, const WgListedEntry *entry)
{
  WgRow *row = wg_shelf_put (&self->shelf, entry->name);
  WgTensorInfo info = {
    .id = { .kind = WG_TENSOR_ID_ENTRY, .file = self->next_number, .entry = entry->entry },
    .dtype = entry->dtype,
    .shape = entry->shape,
  };

  if (entry->problem != NULL)
    wg_row_set_problem (row, entry->problem->message, entry->problem->is_text);
  else
    {
      wg_row_reset (row, wg_subject_new (self->shelf.host, &info));
      wg_row_changed (row);
    }
}

static void
on_entries (WgFileOpenPart *part, double fraction, void *user_data)
{
  WgOpenFile *self = user_data;

  for (size_t i = 0; part != NULL && i < part->entries.count; i++)
    add_entry (self, &part->entries.items[i]);
  wg_shelf_changed (&self->shelf);
}

static void
finish_opening (WgOpenFile *self, WgFileOpenReply *reply)
{
  WgShelf *shelf = &self->shelf;
  WgFileRequest scan = { .file = self->next_number };

  close_version (self, &self->number);
  self->number = self->next_number;
  self->next_number = 0;
  g_free (shelf->subtitle);
  shelf->subtitle = g_strdup (reply->format);
  wg_codec_clear (&wg_metadata_codec, &shelf->metadata);
  shelf->metadata = reply->metadata;
  reply->metadata = (WgMetadata){ 0 };
  wg_shelf_set_notice (shelf, reply->notice);
  wg_connection_request (wg_shelf_get_connection (shelf), wg_file_scan_request, &scan,
                         wg_request_slot_renew (&self->work), on_scan_progress, on_scanned, shelf);
  wg_shelf_end_update (shelf);
  wg_shelf_set_activity (shelf, _ ("Scanning"), 0);
}

static void
on_opened (WgFileOpenReply *reply, const GError *error, void *user_data)
{
  WgOpenFile *self = user_data;

  if (reply == NULL)
    {
      self->next_number = 0;
      wg_shelf_set_notice (&self->shelf, NULL);
      wg_shelf_fail_update (&self->shelf, error);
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
  if (!is_quiet && self->shelf.error == NULL)
    wg_shelf_set_notice (
        &self->shelf,
        _ ("The file is being rewritten. It will be read again when the writing stops."));
  else if (is_quiet && (self->shelf.error == NULL || stamp != self->tried_stamp))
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
    wg_connection_request (wg_shelf_get_connection (&self->shelf), wg_file_check_request, &request,
                           wg_request_slot_renew (&self->check), NULL, on_checked, self);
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

  wg_shelf_begin_update (&self->shelf);
  wg_connection_request (wg_shelf_get_connection (&self->shelf), wg_file_open_request, &request,
                         wg_request_slot_renew (&self->work), on_entries, on_opened, self);
  wg_shelf_set_activity (&self->shelf, _ ("Opening"), 0);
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
    wg_shelf_fail_update (&self->shelf, error);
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
  wg_shelf_set_up (&self->shelf, host, title, TRUE);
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
