/* Pairs requests with their replies. */
#include "client/wg-connection.h"

/* A request that is waiting for its result. */
typedef struct
{
  WgConnection *connection;
  const WgRequestType *type;
  int64_t id;
  GCancellable *cancellable;
  gulong cancelled_handler;
  WgProgressFunc on_progress;
  WgReplyFunc on_reply;
  void *user_data;
  GError *refusal; /* why it could not be sent */
  guint refusal_idle;
} Pending;

struct _WgConnection
{
  GObject parent_instance;
  WgRoute *route;
  WgChild *child;
  GHashTable *pending; /* by id */
  int64_t last_id;
};

static guint lost_signal;

G_DEFINE_FINAL_TYPE (WgConnection, wg_connection, G_TYPE_OBJECT)

static void
free_pending (void *data)
{
  Pending *pending = data;

  if (pending->cancellable != NULL)
    g_clear_signal_handler (&pending->cancelled_handler, pending->cancellable);
  g_clear_object (&pending->cancellable);
  g_clear_handle_id (&pending->refusal_idle, g_source_remove);
  g_clear_error (&pending->refusal);
  g_free (pending);
}

static void
send_cancel (WgConnection *self, int64_t id)
{
  g_autoptr (WgMessage) message = wg_message_new (WG_MESSAGE_CANCEL, id, NULL, NULL, NULL);

  if (self->child != NULL)
    wg_child_send (self->child, message, NULL);
}

/* Forgets the request before its callback runs, since that may cancel it or make another. */
static void
complete (WgConnection *self, int64_t id, void *reply, const GError *error)
{
  const Pending *pending = g_hash_table_lookup (self->pending, &id);

  if (pending == NULL)
    return;

  WgReplyFunc on_reply = pending->on_reply;
  void *user_data = pending->user_data;

  g_hash_table_remove (self->pending, &id);
  if (on_reply != NULL)
    on_reply (reply, error, user_data);
}

static void
receive_progress (WgConnection *self, const Pending *pending, const WgMessage *message)
{
  const WgRequestType *type = pending->type;
  g_autoptr (GError) error = NULL;
  WgProgressBody progress;

  /* Without one of its parts the answer would be wrong, so the whole request fails. */
  if (!wg_message_decode_progress (message, type, &progress, &error))
    {
      send_cancel (self, message->id);
      complete (self, message->id, NULL, error);
      return;
    }
  if (pending->on_progress != NULL)
    pending->on_progress (progress.part, progress.fraction, pending->user_data);
  wg_value_free (type->part, progress.part);
}

static void
receive_result (WgConnection *self, const Pending *pending, const WgMessage *message)
{
  const WgCodec *codec = pending->type->reply;
  g_autoptr (GError) error = NULL;
  void *reply = wg_message_decode (message, codec, &error);

  complete (self, message->id, reply, error);
  wg_value_free (codec, reply);
}

static void
receive_error (WgConnection *self, const WgMessage *message)
{
  g_autoptr (GError) error = wg_message_to_error (message);

  complete (self, message->id, NULL, error);
}

static void
on_message (WgChild *child, const WgMessage *message, void *user_data)
{
  g_autoptr (WgConnection) self = g_object_ref (user_data);
  const Pending *pending = g_hash_table_lookup (self->pending, &message->id);

  if (pending == NULL)
    return;
  if (message->kind == WG_MESSAGE_PROGRESS)
    receive_progress (self, pending, message);
  else if (message->kind == WG_MESSAGE_RESULT)
    receive_result (self, pending, message);
  else if (message->kind == WG_MESSAGE_ERROR)
    receive_error (self, message);
}

static void
drop_child (WgConnection *self)
{
  if (self->child != NULL)
    wg_child_cancel (self->child);
  g_clear_object (&self->child);
}

static void
fail_pending (WgConnection *self, const GError *error)
{
  g_autoptr (GArray) ids = g_array_new (FALSE, FALSE, sizeof (int64_t));
  GHashTableIter iter;
  void *id;

  /* A callback may cancel other requests or make new ones, so the ids are collected first. */
  g_hash_table_iter_init (&iter, self->pending);
  while (g_hash_table_iter_next (&iter, &id, NULL))
    g_array_append_vals (ids, id, 1);
  for (guint i = 0; i < ids->len; i++)
    complete (self, g_array_index (ids, int64_t, i), NULL, error);
}

static void
on_finished (WgChild *child, const GError *error, void *user_data)
{
  g_autoptr (WgConnection) self = g_object_ref (user_data);

  drop_child (self);
  fail_pending (self, error);
  g_signal_emit (self, lost_signal, 0, error);
}

void
wg_connection_restart (WgConnection *self)
{
  g_autoptr (GError) error = g_error_new_literal (WG_ERROR, WG_ERROR_CANCELLED, _ ("Cancelled."));

  if (self->child == NULL)
    return;
  drop_child (self);
  fail_pending (self, error);
  g_signal_emit (self, lost_signal, 0, NULL);
}

static void
on_cancelled (GCancellable *cancellable, void *user_data)
{
  const Pending *pending = user_data;
  int64_t id = pending->id;

  send_cancel (pending->connection, id);
  g_hash_table_remove (pending->connection->pending, &id);
}

void
wg_connection_interrupt (WgConnection *self, GCancellable *cancellable)
{
  GHashTableIter iter;
  void *pending;

  g_hash_table_iter_init (&iter, self->pending);
  while (g_hash_table_iter_next (&iter, NULL, &pending))
    if (((Pending *) pending)->cancellable == cancellable)
      send_cancel (self, ((Pending *) pending)->id);
}

static gboolean
on_refused (void *user_data)
{
  Pending *pending = user_data;
  g_autoptr (GError) refusal = g_steal_pointer (&pending->refusal);

  pending->refusal_idle = 0;
  complete (pending->connection, pending->id, NULL, refusal);
  return G_SOURCE_REMOVE;
}

static void
start_server (WgConnection *self)
{
  self->child = wg_child_new_server (self->route);
  g_signal_connect (self->child, "message", G_CALLBACK (on_message), self);
  g_signal_connect (self->child, "finished", G_CALLBACK (on_finished), self);
}

void
wg_connection_send (WgConnection *self, const WgRequestType *type, const void *body,
                    GCancellable *cancellable, WgProgressFunc on_progress, WgReplyFunc on_reply,
                    void *user_data)
{
  if (g_cancellable_is_cancelled (cancellable))
    return;
  if (self->child == NULL)
    start_server (self);

  g_autoptr (WgMessage) message = wg_message_new_request (++self->last_id, type, body);
  Pending *pending = g_new (Pending, 1);

  *pending = (Pending){
    .connection = self,
    .type = type,
    .id = message->id,
    .on_progress = on_progress,
    .on_reply = on_reply,
    .user_data = user_data,
  };
  if (cancellable != NULL)
    {
      pending->cancellable = g_object_ref (cancellable);
      pending->cancelled_handler =
          g_signal_connect (cancellable, "cancelled", G_CALLBACK (on_cancelled), pending);
    }
  g_hash_table_insert (self->pending, &pending->id, pending);
  if (!wg_child_send (self->child, message, &pending->refusal))
    pending->refusal_idle = g_idle_add (on_refused, pending);
}

gboolean
wg_connection_is_running (WgConnection *self)
{
  return self->child != NULL;
}

guint
wg_connection_count_pending (WgConnection *self)
{
  return g_hash_table_size (self->pending);
}

GPid
wg_connection_get_pid (WgConnection *self)
{
  return self->child != NULL ? wg_child_get_pid (self->child) : 0;
}

WgConnection *
wg_connection_new (WgRoute *route)
{
  WgConnection *self = g_object_new (WG_TYPE_CONNECTION, NULL);

  self->route = wg_route_ref (route);
  return self;
}

static void
wg_connection_finalize (GObject *object)
{
  WgConnection *self = WG_CONNECTION (object);

  drop_child (self);
  g_hash_table_unref (self->pending);
  wg_route_unref (self->route);
  G_OBJECT_CLASS (wg_connection_parent_class)->finalize (object);
}

static void
wg_connection_class_init (WgConnectionClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = wg_connection_finalize;
  lost_signal = g_signal_new ("lost", WG_TYPE_CONNECTION, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                              G_TYPE_NONE, 1, G_TYPE_ERROR);
}

static void
wg_connection_init (WgConnection *self)
{
  self->pending = g_hash_table_new_full (g_int64_hash, g_int64_equal, NULL, free_pending);
}
