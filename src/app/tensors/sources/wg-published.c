/* The shelf of what a server has published by key. */
#include "app/tensors/sources/wg-published.h"

/* Sharing is named with at most this many other variables. */
#define MOST_SHARERS 3

struct _WgPublished
{
  WgShelf shelf;

  json_t *items;
  json_t *awaited; /* the items that are being described, in order */
  int n_added;
  WgRow *scanned; /* whose health is being asked for */
  guint next_to_scan;
  GCancellable *scan_request, *lifetime;
};

G_DEFINE_FINAL_TYPE (WgPublished, wg_published, WG_TYPE_SHELF)

static guint added_signal;

static void scan_next (WgPublished *self);

static void
on_scanned (const WgMessage *reply, const GError *error, void *user_data)
{
  WgPublished *self = user_data;

  if (reply != NULL && reply->kind != WG_MESSAGE_RESULT)
    return;
  if (reply != NULL)
    wg_row_set_stats (self->scanned, json_object_get (reply->body, "stats"));
  wg_shelf_changed (&self->shelf);
  if (reply != NULL || error->code != WG_ERROR_CONNECTION)
    scan_next (self);
}

/* A GPU's tensor is copied to the host only when the user looks at it. */
static void
scan_next (WgPublished *self)
{
  while (self->next_to_scan < self->shelf.tensors->len)
    {
      WgRow *row = g_ptr_array_index (self->shelf.tensors, self->next_to_scan++);
      WgView whole;

      if (row->stats != NULL || row->subject == NULL
          || (row->note != NULL && g_str_has_prefix (row->note, "cuda")))
        continue;
      g_set_object (&self->scanned, row);
      wg_view_init (&whole, row->subject->shape, row->subject->ndim);
      wg_subject_request (row->subject, &whole, "view-summary", json_object (), &self->scan_request,
                          on_scanned, self);
      return;
    }
}

/* From each storage's number to the names that use it. */
static GHashTable *
group_by_storage (const json_t *items)
{
  GHashTable *users = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_ptr_array_unref);
  const json_t *item;
  size_t i;

  json_array_foreach (items, i, item)
    {
      void *storage = GSIZE_TO_POINTER (wg_json_get_int (item, "storage", 0));

      if (storage == NULL)
        continue;
      if (!g_hash_table_contains (users, storage))
        g_hash_table_insert (users, storage, g_ptr_array_new ());
      g_ptr_array_add (g_hash_table_lookup (users, storage),
                       (char *) wg_json_get_text (item, "name", ""));
    }
  return users;
}

static char *
make_note (const json_t *item, GHashTable *users)
{
  const GPtrArray *names =
      g_hash_table_lookup (users, GSIZE_TO_POINTER (wg_json_get_int (item, "storage", 0)));
  const char *device = wg_json_get_text (item, "device", NULL);
  g_autoptr (GString) others = g_string_new (NULL);
  int count = 0;

  for (guint i = 0; names != NULL && i < names->len && count <= MOST_SHARERS; i++)
    if (!g_str_equal (names->pdata[i], wg_json_get_text (item, "name", "")))
      {
        g_string_append_printf (others, "%s%s", count > 0 ? ", " : "",
                                count < MOST_SHARERS ? (char *) names->pdata[i] : "…");
        count++;
      }
  return count > 0 && device != NULL
             ? g_strdup_printf (_ ("%s · shares memory with %s"), device, others->str)
             : g_strdup (device);
}

/* The version is part of the source's name, so that what is made from it is new as well. */
static void
put_item (WgPublished *self, json_t *item, GHashTable *users)
{
  WgRow *row = wg_shelf_put (&self->shelf, wg_json_get_text (item, "name", ""));
  const char *key = wg_json_get_text (item, "key", NULL);
  g_autoptr (json_t) source =
      json_pack ("{ss sO? sO? sO?}", "key", key != NULL ? key : "", "version",
                 json_object_get (item, "version"), "storage", json_object_get (item, "storage"),
                 "shape", json_object_get (item, "shape"));

  g_free (row->note);
  row->note = make_note (item, users);
  if (key == NULL)
    wg_row_set_problem (row, wg_json_get_text (item, "unsupported", NULL), TRUE);
  else if (row->subject == NULL || !json_equal (row->subject->source, source))
    wg_row_reset (row, wg_subject_new (self->shelf.host, item, json_incref (source)));
  wg_row_changed (row);
}

void
wg_published_set (WgPublished *self, json_t *items)
{
  g_autoptr (GHashTable) users = group_by_storage (items);

  json_t *item;
  size_t i;

  json_incref (items);
  json_decref (self->items);
  self->items = items;
  wg_request_slot_clear (&self->scan_request);
  wg_shelf_begin_update (&self->shelf);
  json_array_foreach (items, i, item)
    put_item (self, item, users);
  self->next_to_scan = 0;
  scan_next (self);
  wg_shelf_end_update (&self->shelf);
}

static void
on_described (const WgMessage *reply, const GError *error, void *user_data)
{
  WgPublished *self = user_data;
  g_autoptr (json_t) added = json_incref (json_array_get (self->awaited, 0)), items = json_array ();
  json_t *item;
  size_t i;

  if (reply != NULL && reply->kind != WG_MESSAGE_RESULT)
    return;
  json_array_remove (self->awaited, 0);
  if (added == NULL)
    return;
  json_array_foreach (self->items, i, item)
    if (!json_equal (json_object_get (item, "key"), json_object_get (added, "key"))
        && !json_equal (json_object_get (item, "name"), json_object_get (added, "name")))
      json_array_append (items, item);
  if (reply != NULL)
    json_object_update_missing (added, reply->body);
  else
    {
      json_object_del (added, "key");
      json_object_set_new (added, "unsupported", wg_json_text (error->message));
    }
  json_array_append (items, added);
  wg_published_set (self, items);
  g_signal_emit (self, added_signal, 0,
                 wg_shelf_find (&self->shelf, wg_json_get_text (added, "name", "")));
}

void
wg_published_add (WgPublished *self, const char *key, const char *name)
{
  json_array_append_new (self->awaited,
                         json_pack ("{so so si}", "key", wg_json_text (key), "name",
                                    wg_json_text (name), "version", ++self->n_added));
  wg_connection_request (wg_shelf_get_connection (&self->shelf), "view-describe",
                         json_pack ("{s{so}}", "source", "key", wg_json_text (key)), self->lifetime,
                         on_described, self);
}

static void
on_lost (WgPublished *self)
{
  wg_published_set (self, NULL);
}

WgPublished *
wg_published_new (WgHost *host, const char *title)
{
  WgPublished *self = g_object_new (WG_TYPE_PUBLISHED, NULL);

  wg_shelf_set_up (&self->shelf, host, title, FALSE);
  g_signal_connect_object (wg_host_get_connection (host), "lost", G_CALLBACK (on_lost), self,
                           G_CONNECT_SWAPPED);
  return self;
}

static void
wg_published_finalize (GObject *object)
{
  WgPublished *self = WG_PUBLISHED (object);

  wg_request_slot_clear (&self->scan_request);
  wg_request_slot_clear (&self->lifetime);
  g_clear_object (&self->scanned);
  json_decref (self->items);
  json_decref (self->awaited);
  G_OBJECT_CLASS (wg_published_parent_class)->finalize (object);
}

static void
wg_published_class_init (WgPublishedClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = wg_published_finalize;
  added_signal = g_signal_new ("added", WG_TYPE_PUBLISHED, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                               G_TYPE_NONE, 1, WG_TYPE_ROW);
}

static void
wg_published_init (WgPublished *self)
{
  self->awaited = json_array ();
  self->lifetime = g_cancellable_new ();
}
