/* The collection of what a server has published by key. */
#include "app/tensors/sources/wg-server-tensors.h"

/* Sharing is named with at most this many other variables. */
#define MOST_SHARERS 3

/* A tensor whose type and shape the server has been asked for. */
typedef struct
{
  WgTensorId id;
  char *name;
} Awaited;

struct _WgServerTensors
{
  WgTensorCollection collection;

  GQueue awaited; /* the server answers in this order */
  int n_added;
  WgRow *scanned; /* whose health is being asked for */
  guint next_to_scan;
  GCancellable *scan_request;
  GCancellable *lifetime;
};

G_DEFINE_FINAL_TYPE (WgServerTensors, wg_server_tensors, WG_TYPE_TENSOR_COLLECTION)

static guint added_signal;

static void scan_next (WgServerTensors *self);

static void
on_scanned (WgViewSummaryReply *reply, const GError *error, void *user_data)
{
  WgServerTensors *self = user_data;

  if (reply != NULL)
    wg_row_set_stats (self->scanned, &reply->stats);
  wg_tensor_collection_changed (&self->collection);
  if (reply != NULL || error->code != WG_ERROR_CONNECTION)
    scan_next (self);
}

/* A GPU's tensor is copied to the host only when the user looks at it. */
static void
scan_next (WgServerTensors *self)
{
  while (self->next_to_scan < self->collection.tensors->len)
    {
      WgRow *row = g_ptr_array_index (self->collection.tensors, self->next_to_scan++);
      WgView whole;

      if (row->stats != NULL || row->tensor == NULL || row->is_on_gpu)
        continue;
      g_set_object (&self->scanned, row);
      wg_view_init (&whole, row->tensor->shape, row->tensor->ndim);

      WgViewSummaryRequest request = { .target = wg_tensor_ref_get_target (row->tensor, &whole) };

      wg_connection_request (wg_tensor_collection_get_connection (&self->collection),
                             wg_view_summary_request, &request,
                             wg_request_slot_renew (&self->scan_request), NULL, on_scanned, self);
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
put_variable (WgServerTensors *self, const WgConsoleVariable *variable, GHashTable *users)
{
  WgRow *row = wg_tensor_collection_put (&self->collection, variable->name);

  g_free (row->note);
  row->note = make_note (variable, users);
  row->is_on_gpu = variable->device_kind == WG_CONSOLE_ON_GPU;
  if (row->tensor == NULL || !wg_tensor_id_equal (&row->tensor->id, &variable->tensor.id))
    wg_row_reset (row, wg_tensor_ref_new (self->collection.host, &variable->tensor));
  wg_row_changed (row);
}

static void
begin_update (WgServerTensors *self)
{
  wg_request_slot_clear (&self->scan_request);
  wg_tensor_collection_begin_update (&self->collection);
}

static void
end_update (WgServerTensors *self)
{
  self->next_to_scan = 0;
  scan_next (self);
  wg_tensor_collection_end_update (&self->collection);
}

void
wg_server_tensors_set (WgServerTensors *self, const WgConsoleVariableList *variables)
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
  return row->tensor != NULL && g_strcmp0 (row->tensor->id.key, added->id.key) == 0;
}

static void
on_described (WgViewDescribeReply *reply, const GError *error, void *user_data)
{
  WgServerTensors *self = user_data;
  WgTensorCollection *collection = &self->collection;
  Awaited *added = g_queue_pop_head (&self->awaited);

  begin_update (self);
  for (guint i = 0; i < collection->tensors->len; i++)
    {
      const WgRow *row = g_ptr_array_index (collection->tensors, i);

      if (!is_replaced_by (row, added))
        wg_tensor_collection_put (collection, row->name);
    }

  WgRow *row = wg_tensor_collection_put (collection, added->name);

  if (reply != NULL)
    wg_row_reset (row, wg_tensor_ref_new (collection->host, &reply->tensor));
  else
    wg_row_set_problem (row, error->message, TRUE);
  wg_row_changed (row);
  end_update (self);
  g_signal_emit (self, added_signal, 0, wg_tensor_collection_find (collection, added->name));
  awaited_free (added);
}

void
wg_server_tensors_add (WgServerTensors *self, const char *key, const char *name)
{
  WgViewDescribeRequest request = {
    .tensor = { .kind = WG_TENSOR_ID_PUBLISHED, .key = key, .version = ++self->n_added },
  };
  Awaited *awaited = g_new (Awaited, 1);

  *awaited = (Awaited){ .id = wg_tensor_id_copy (&request.tensor), .name = g_strdup (name) };
  g_queue_push_tail (&self->awaited, awaited);
  wg_connection_request (wg_tensor_collection_get_connection (&self->collection),
                         wg_view_describe_request, &request, self->lifetime, NULL, on_described,
                         self);
}

static void
on_lost (WgServerTensors *self)
{
  begin_update (self);
  end_update (self);
}

WgServerTensors *
wg_server_tensors_new (WgHost *host, const char *title)
{
  WgServerTensors *self = g_object_new (WG_TYPE_SERVER_TENSORS, NULL);

  wg_tensor_collection_set_up (&self->collection, host, title, FALSE);
  g_signal_connect_object (wg_host_get_connection (host), "lost", G_CALLBACK (on_lost), self,
                           G_CONNECT_SWAPPED);
  return self;
}

static void
wg_server_tensors_finalize (GObject *object)
{
  WgServerTensors *self = WG_SERVER_TENSORS (object);

  wg_request_slot_clear (&self->scan_request);
  wg_request_slot_clear (&self->lifetime);
  g_clear_object (&self->scanned);
  g_queue_clear_full (&self->awaited, awaited_free);
  G_OBJECT_CLASS (wg_server_tensors_parent_class)->finalize (object);
}

static void
wg_server_tensors_class_init (WgServerTensorsClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = wg_server_tensors_finalize;
  added_signal = g_signal_new ("added", WG_TYPE_SERVER_TENSORS, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                               NULL, G_TYPE_NONE, 1, WG_TYPE_ROW);
}

static void
wg_server_tensors_init (WgServerTensors *self)
{
  self->lifetime = g_cancellable_new ();
}
