/* The shelf of a file. */
#include "app/tensors/sources/wg-open-file.h"

struct _WgOpenFile
{
  WgShelf shelf;

  char *path, *raw;
  int64_t offset;
  int number;      /* of the version that is open, or 0 */
  int next_number; /* of the one that is being opened, or 0 */

  gboolean is_cut_off; /* from its server, so that checking would only start another */

  int64_t stamp;       /* at the last check */
  int64_t tried_stamp; /* of a version that could not be opened */
  GCancellable *work, *check;
};

G_DEFINE_FINAL_TYPE (WgOpenFile, wg_open_file, WG_TYPE_SHELF)

static void
close_version (WgOpenFile *self, int *number)
{
  WgConnection *connection = wg_shelf_get_connection (&self->shelf);

  if (*number != 0 && wg_connection_is_running (connection))
    wg_connection_request (connection, "file-close", json_pack ("{si}", "file", *number), NULL,
                           NULL, NULL);
  *number = 0;
}

static void
on_scanned (const WgMessage *reply, const GError *error, void *user_data)
{
  WgShelf *shelf = user_data;
  int64_t first;
  json_t *stats;
  size_t i;

  if (reply == NULL || reply->kind == WG_MESSAGE_RESULT)
    {
      wg_shelf_set_activity (shelf, NULL, 0);
      return;
    }
  first = wg_json_get_int (reply->body, "first", 0);
  json_array_foreach (json_object_get (reply->body, "stats"), i, stats)
    if (first >= 0 && first + i < shelf->tensors->len)
      {
        WgRow *row = g_ptr_array_index (shelf->tensors, first + i);
        const char *problem = wg_json_get_text (stats, "unsupported", NULL);

        if (problem != NULL)
          wg_row_set_problem (row, problem, FALSE);
        else
          wg_row_set_stats (row, stats);
      }
  wg_shelf_set_activity (shelf, _ ("Scanning"), wg_json_get_number (reply->body, "fraction", 0));
}

static void
add_entries (WgOpenFile *self, const json_t *entries)
{
  const json_t *entry;
  size_t i;

  json_array_foreach (entries, i, entry)
    {
      WgRow *row = wg_shelf_put (&self->shelf, wg_json_get_text (entry, "name", ""));
      const char *problem = wg_json_get_text (entry, "unsupported", NULL);

      if (problem != NULL)
        wg_row_set_problem (row, problem, wg_json_get_bool (entry, "text", FALSE));
      else
        {
          wg_row_reset (row, wg_subject_new_entry (self->shelf.host, entry, self->next_number,
                                                   (int) wg_json_get_int (entry, "entry", -1)));
          wg_row_changed (row);
        }
    }
  wg_shelf_changed (&self->shelf);
}

static void
finish_opening (WgOpenFile *self, const json_t *facts)
{
  WgShelf *shelf = &self->shelf;

  close_version (self, &self->number);
  self->number = self->next_number;
  self->next_number = 0;
  g_free (shelf->subtitle);
  shelf->subtitle = g_strdup (wg_json_get_text (facts, "format", NULL));
  json_decref (shelf->metadata);
  shelf->metadata = json_incref (json_object_get (facts, "metadata"));
  wg_shelf_set_notice (shelf, wg_json_get_text (facts, "notice", NULL));
  wg_connection_request (wg_shelf_get_connection (shelf), "file-scan",
                         json_pack ("{si}", "file", self->number),
                         wg_request_slot_renew (&self->work), on_scanned, shelf);
  wg_shelf_end_update (shelf);
  wg_shelf_set_activity (shelf, _ ("Scanning"), 0);
}

static void
on_opened (const WgMessage *reply, const GError *error, void *user_data)
{
  WgOpenFile *self = user_data;

  if (reply == NULL)
    {
      self->next_number = 0;
      wg_shelf_set_notice (&self->shelf, NULL);
      wg_shelf_fail_update (&self->shelf, error);
    }
  else if (reply->kind == WG_MESSAGE_PROGRESS)
    add_entries (self, json_object_get (reply->body, "tensors"));
  else
    finish_opening (self, reply->body);
}

static void
on_checked (const WgMessage *reply, const GError *error, void *user_data)
{
  WgOpenFile *self = user_data;
  int64_t stamp = reply != NULL ? wg_json_get_int (reply->body, "stamp", 0) : 0;
  gboolean is_quiet = stamp == self->stamp;

  g_clear_object (&self->check);
  self->stamp = stamp;
  if (reply == NULL || self->next_number != 0 || !wg_json_get_bool (reply->body, "changed", FALSE))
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
  if (self->check == NULL && self->next_number == 0 && !self->is_cut_off)
    wg_connection_request (
        wg_shelf_get_connection (&self->shelf), "file-check",
        json_pack ("{so si}", "path", wg_json_path (self->path), "file", self->number),
        wg_request_slot_renew (&self->check), on_checked, self);
}

void
wg_open_file_load (WgOpenFile *self, const char *raw, int64_t offset)
{
  static int last_number;
  json_t *body;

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

  body = json_pack ("{si so sI}", "file", self->next_number, "path", wg_json_path (self->path),
                    "offset", (json_int_t) self->offset);
  if (*self->raw != '\0')
    json_object_set_new (body, "raw", wg_json_text (self->raw));
  wg_shelf_begin_update (&self->shelf);
  wg_connection_request (wg_shelf_get_connection (&self->shelf), "file-open", body,
                         wg_request_slot_renew (&self->work), on_opened, self);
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
  return (WgFileAddress){ self->path, self->raw, self->offset };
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
