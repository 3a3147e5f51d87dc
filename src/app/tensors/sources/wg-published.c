/* The shelf of what a server has published by key. */
#include "app/tensors/sources/wg-published.h"

/* Sharing is named with at most this many other variables. */
#define MOST_SHARERS 3

/* A tensor whose type and shape the server has been asked for. */
typedef struct
{
  WgTensorId id;
  char *name;
} Awaited;

struct _WgPublished
{
  WgShelf shelf;

  GQueue awaited; /* the server answers in this order */
  int n_added;
  WgRow *scanned; /* whose health is being asked for */
  guint next_to_scan;
  GCancellable *scan_request;
  GCancellable *lifetime;
};

G_DEFINE_FINAL_TYPE (WgPublished, wg_published, WG_TYPE_SHELF)

static guint added_signal;

static void scan_next (WgPublished *self);

static void
on_scanned (WgViewSummaryReply *reply, const GError *error, void *user_data)
{
  WgPublished *self = user_data;

  if (reply != NULL)
    wg_row_set_stats (self->scanned, &reply->stats);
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

      if (row->stats != NULL || row->subject == NULL || row->is_on_gpu)
        continue;
      g_set_object (&self->scanned, row);
      wg_view_init (&whole, row->subject->shape, row->subject->ndim);

      WgViewSummaryRequest request = { .target = wg_subject_get_target (row->subject, &whole) };

      wg_connection_request (wg_shelf_get_connection (&self->shelf), wg_view_summary_request,
                             &request, wg_request_slot_renew (&self->scan_request), NULL,
                             on_scanned, self);
      return;
    }
}

/* From each storage's number to the names that use it. */
static GHashTable *
group_by_storage (const WgConsoleVariableList *variables)
{
  GHashTable *users = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_ptr_array_unref);

  for (size_t i = 0; i < variables->count; i++)
    {
      void *storage = GINT_TO_POINTER (variables->items[i].storage);

      if (!g_hash_table_contains (users, storage))
        g_hash_table_insert (users, storage, g_ptr_array_new ());
      g_ptr_array_add (g_hash_table_lookup (users, storage), (char *) variables->items[i].name);
    }
  return users;
}

static char *
make_note (const WgConsoleVariable *variable, GHashTable *users)
{
  const GPtrArray *names = g_hash_table_lookup (users, GINT_TO_POINTER (variable->storage));
  g_autoptr (GString) others = g_string_new (NULL);
  int count = 0;

  for (guint i = 0; i < names->len && count <= MOST_SHARERS; i++)
    if (!g_str_equal (names->pdata[i], variable->name))
      {
        g_string_append_printf (others, "%s%s", count > 0 ? ", " : "",
                                count < MOST_SHARERS ? (char *) names->pdata[i] : "…");
        count++;
      }
  if (count == 0)
    return g_strdup (variable->device);
  return g_strdup_printf (_ ("%s · shares memory with %s"), variable->device, others->str);
}

static void
put_variable (WgPublished *self, const WgConsoleVariable *variable, GHashTable *users)
{
  WgRow *row = wg_shelf_put (&self->shelf, variable->name);

  g_free (row->note);
  row->note = make_note (variable, users);
  row->is_on_gpu = variable->device_kind == WG_CONSOLE_ON_GPU;
  if (row->subject == NULL || !wg_tensor_id_equal (&row->subject->id, &variable->tensor.id))
    wg_row_reset (row, wg_subject_new (self->shelf.host, &variable->tensor));
  wg_row_changed (row);
}

static void
begin_update (WgPublished *self)
{
  wg_request_slot_clear (&self->scan_request);
  wg_shelf_begin_update (&self->shelf);
}

static void
end_update (WgPublished *self)
{
  self->next_to_scan = 0;
  scan_next (self);
  wg_shelf_end_update (&self->shelf);
}

void
wg_published_set (WgPublished *self, const WgConsoleVariableList *variables)
{
  g_autoptr (GHashTable) users = group_by_storage (variables);

  begin_update (self);
  for (size_t i = 0; i < variables->count; i++)
    put_variable (self, &variables->items[i], users);
  end_update (self);
}

static void
awaited_free (void *data)
{
  Awaited *awaited = data;

  wg_tensor_id_clear (&awaited->id);
  g_free (awaited->name);
  g_free (awaited);
}

static gboolean
is_replaced_by (const WgRow *row, const Awaited *added)
{
  if (g_str_equal (row->name, added->name))
    return TRUE;
  return row->subject != NULL && g_strcmp0 (row->subject->id.key, added->id.key) == 0;
}

static void
on_described (WgViewDescribeReply *reply, const GError *error, void *user_data)
{
  WgPublished *self = user_data;
  WgShelf *shelf = &self->shelf;
  Awaited *added = g_queue_pop_head (&self->awaited);

  begin_update (self);
  for (guint i = 0; i < shelf->tensors->len; i++)
    {
      const WgRow *row = g_ptr_array_index (shelf->tensors, i);

      if (!is_replaced_by (row, added))
        wg_shelf_put (shelf, row->name);
    }

  WgRow *row = wg_shelf_put (shelf, added->name);

  if (reply != NULL)
    wg_row_reset (row, wg_subject_new (shelf->host, &reply->tensor));
  else
    wg_row_set_problem (row, error->message, TRUE);
  wg_row_changed (row);
  end_update (self);
  g_signal_emit (self, added_signal, 0, wg_shelf_find (shelf, added->name));
  awaited_free (added);
}

void
wg_published_add (WgPublished *self, const char *key, const char *name)
{
  WgViewDescribeRequest request = {
    .tensor = { .kind = WG_TENSOR_ID_PUBLISHED, .key = key, .version = ++self->n_added },
  };
  Awaited *awaited = g_new (Awaited, 1);

  *awaited = (Awaited){ .id = wg_tensor_id_copy (&request.tensor), .name = g_strdup (name) };
  g_queue_push_tail (&self->awaited, awaited);
  wg_connection_request (wg_shelf_get_connection (&self->shelf), wg_view_describe_request, &request,
                         self->lifetime, NULL, on_described, self);
}

static void
on_lost (WgPublished *self)
{
  begin_update (self);
  end_update (self);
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
  g_queue_clear_full (&self->awaited, awaited_free);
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
  self->lifetime = g_cancellable_new ();
}
