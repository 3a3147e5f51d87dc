/* Reads requests, runs them on their lanes and writes the answers. */
#include "server/wg-server.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define MOST_THREADS_PER_LANE 3

/* Scripts recurse on the C stack, and a thread's default follows the user's ulimit. */
#define STACK_BYTES (64 << 20)

typedef struct
{
  WgRequest request;
  const WgRequestType *type;
} Job;

typedef struct
{
  WgServer *server;
  GQueue waiting;
  pthread_cond_t changed;
  pthread_t threads[MOST_THREADS_PER_LANE];
  int n_threads, n_idle;
} Lane;

typedef struct
{
  const WgStateType *type;
  void *value;
} State;

struct WgServer
{
  int output;
  pthread_mutex_t output_lock;

  pthread_mutex_t lock;
  Lane lanes[WG_N_LANES];
  GHashTable *jobs; /* waiting or running, by id */
  GHashTable *sources;
  gboolean closing;

  pthread_mutex_t states_lock; /* recursive: one state may ask for another as it is made */
  GArray *states;
};

static const int lane_widths[WG_N_LANES] = {
  [WG_LANE_CONSOLE] = 1,
  [WG_LANE_QUICK] = 1,
  [WG_LANE_VIEW] = MOST_THREADS_PER_LANE,
  [WG_LANE_SCAN] = MOST_THREADS_PER_LANE,
};

/* Pictures and scans use every core, and must yield them to the window. */
static const int lane_niceness[WG_N_LANES] = { [WG_LANE_VIEW] = 5, [WG_LANE_SCAN] = 15 };

/* A failure means that the client has gone, which the reader notices. */
static void
write_all (int fd, const char *data, size_t length)
{
  while (length > 0)
    {
      ssize_t written = write (fd, data, length);

      if (written < 0 && errno != EINTR)
        return;
      data += MAX (written, 0);
      length -= MAX (written, 0);
    }
}

/* Takes over @message. */
static void
send_message (WgServer *self, WgMessage *message)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *line = wg_message_to_line (message, &error);

  if (line != NULL)
    {
      pthread_mutex_lock (&self->output_lock);
      write_all (self->output, line, strlen (line));
      if (message->payload != NULL)
        write_all (self->output, g_bytes_get_data (message->payload, NULL),
                   g_bytes_get_size (message->payload));
      pthread_mutex_unlock (&self->output_lock);
    }
  else if (message->kind != WG_MESSAGE_ERROR)
    send_message (self, wg_message_new_error (message->id, error));
  wg_message_free (message);
}

void
wg_request_send_progress (WgRequest *self, json_t *body, GBytes *payload)
{
  send_message (self->server, wg_message_new (WG_MESSAGE_PROGRESS, self->id, NULL, body, payload));
  json_decref (body);
}

gboolean
wg_request_check (WgRequest *self, GError **error)
{
  if (g_cancellable_is_cancelled (self->cancellable))
    return wg_fail (error, WG_ERROR_CANCELLED, _ ("Cancelled."));
  return TRUE;
}

static void
free_job (void *data)
{
  Job *job = data;

  json_decref (job->request.body);
  g_object_unref (job->request.cancellable);
  g_clear_pointer (&job->request.reply_payload, g_bytes_unref);
  g_free (job);
}

static WgMessage *
answer (Job *job)
{
  WgRequest *request = &job->request;
  g_autoptr (GError) error = NULL;
  g_autoptr (json_t) body =
      wg_request_check (request, &error) ? job->type->handle (request, &error) : NULL;

  if (error != NULL)
    return wg_message_new_error (request->id, error);
  return wg_message_new (WG_MESSAGE_RESULT, request->id, NULL, body, request->reply_payload);
}

static void *
run_lane (void *data)
{
  Lane *lane = data;
  WgServer *self = lane->server;

  /* The lane's worker threads inherit this. */
  setpriority (PRIO_PROCESS, gettid (),
               getpriority (PRIO_PROCESS, gettid ()) + lane_niceness[lane - self->lanes]);

  pthread_mutex_lock (&self->lock);
  while (!self->closing || lane->waiting.length > 0)
    {
      Job *job = g_queue_pop_head (&lane->waiting);

      if (job == NULL)
        {
          lane->n_idle++;
          pthread_cond_wait (&lane->changed, &self->lock);
          lane->n_idle--;
          continue;
        }
      pthread_mutex_unlock (&self->lock);
      send_message (self, answer (job));
      pthread_mutex_lock (&self->lock);
      g_hash_table_remove (self->jobs, &job->request.id);
    }
  pthread_mutex_unlock (&self->lock);
  return NULL;
}

static void
start_thread (Lane *lane)
{
  pthread_attr_t attributes;

  pthread_attr_init (&attributes);
  pthread_attr_setstacksize (&attributes, STACK_BYTES);
  if (pthread_create (&lane->threads[lane->n_threads], &attributes, run_lane, lane) == 0)
    lane->n_threads++;
  pthread_attr_destroy (&attributes);
}

static const WgRequestType *
find_request_type (const char *name)
{
#define TABLE_ADDRESS(area) wg_##area##_requests,
  static const WgRequestType *const tables[] = { WG_REQUEST_TABLES (TABLE_ADDRESS) };

  for (size_t i = 0; i < G_N_ELEMENTS (tables); i++)
    for (const WgRequestType *type = tables[i]; type->name != NULL; type++)
      if (g_str_equal (type->name, name))
        return type;
  return NULL;
}

/* Call with the lock held. */
static gboolean
queue_request (WgServer *self, const WgMessage *message, GError **error)
{
  const WgRequestType *type = find_request_type (message->name);
  Lane *lane;
  Job *job;

  if (type == NULL)
    return wg_fail (error, WG_ERROR_USAGE, _ ("There is no request “%s”."), message->name);
  if (g_hash_table_contains (self->jobs, &message->id))
    return wg_fail (error, WG_ERROR_USAGE, _ ("A request with this number is still running."));

  lane = &self->lanes[type->lane];
  if (lane->n_idle <= (int) lane->waiting.length && lane->n_threads < lane_widths[type->lane])
    start_thread (lane);
  if (lane->n_threads == 0)
    return wg_fail (error, WG_ERROR_NO_MEMORY, _ ("The system refuses to start another thread."));

  job = g_new (Job, 1);
  *job = (Job){ { self, message->id, json_incref (message->body), g_cancellable_new () }, type };
  g_hash_table_insert (self->jobs, &job->request.id, job);
  g_queue_push_tail (&lane->waiting, job);
  pthread_cond_signal (&lane->changed);
  return TRUE;
}

static void
receive (WgServer *self, WgMessage *message)
{
  g_autoptr (GCancellable) unwanted = NULL;
  g_autoptr (GError) error = NULL;
  int64_t id = message->id;
  Job *job;

  pthread_mutex_lock (&self->lock);
  if (message->kind == WG_MESSAGE_REQUEST)
    queue_request (self, message, &error);
  else if (message->kind == WG_MESSAGE_CANCEL
           && (job = g_hash_table_lookup (self->jobs, &id)) != NULL)
    unwanted = g_object_ref (job->request.cancellable);
  wg_message_free (message);
  pthread_mutex_unlock (&self->lock);

  /* Outside the lock, since handlers connect callbacks of their own. */
  g_cancellable_cancel (unwanted);
  if (error != NULL)
    send_message (self, wg_message_new_error (id, error));
}

gboolean
wg_server_run (WgServer *self, int input, GError **error)
{
  g_autoptr (WgReader) reader = wg_reader_new ();
  GError *problem = NULL;

  while (problem == NULL)
    {
      char chunk[1 << 16];
      ssize_t length = read (input, chunk, sizeof chunk);
      WgMessage *message;

      if (length < 0 && errno == EINTR)
        continue;
      if (length <= 0)
        return TRUE;
      wg_reader_feed (reader, chunk, length);
      while ((message = wg_reader_take_message (reader, &problem)) != NULL)
        receive (self, message);
    }
  g_propagate_error (error, problem);
  return FALSE;
}

void *
wg_server_get_state (WgServer *self, const WgStateType *type)
{
  State state = { type };

  pthread_mutex_lock (&self->states_lock);
  for (guint i = 0; i < self->states->len; i++)
    if (g_array_index (self->states, State, i).type == type)
      state = g_array_index (self->states, State, i);
  if (state.value == NULL)
    {
      state.value = type->create (self);
      g_array_append_val (self->states, state);
    }
  pthread_mutex_unlock (&self->states_lock);
  return state.value;
}

void
wg_server_publish (WgServer *self, const char *key, WgSource *source)
{
  /* Released after the lock: freeing a tensor may wait for its device. */
  g_autoptr (WgSource) previous = NULL;
  g_autofree char *previous_key = NULL;

  pthread_mutex_lock (&self->lock);
  g_hash_table_steal_extended (self->sources, key, (void **) &previous_key, (void **) &previous);
  if (source != NULL)
    g_hash_table_insert (self->sources, g_strdup (key), wg_source_ref (source));
  pthread_mutex_unlock (&self->lock);
}

WgSource *
wg_server_find_source (WgServer *self, const char *key, GError **error)
{
  WgSource *source;

  pthread_mutex_lock (&self->lock);
  source = g_hash_table_lookup (self->sources, key != NULL ? key : "");
  if (source != NULL)
    wg_source_ref (source);
  pthread_mutex_unlock (&self->lock);
  if (source == NULL)
    g_set_error (error, WG_ERROR, WG_ERROR_NOT_FOUND, _ ("This tensor is no longer available."));
  return source;
}

WgServer *
wg_server_new (int output)
{
  WgServer *self = g_new0 (WgServer, 1);

  self->output = output;
  self->output_lock = self->lock = (pthread_mutex_t) PTHREAD_MUTEX_INITIALIZER;
  self->states_lock = (pthread_mutex_t) PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
  self->jobs = g_hash_table_new_full (g_int64_hash, g_int64_equal, NULL, free_job);
  self->sources =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) wg_source_unref);
  self->states = g_array_new (FALSE, FALSE, sizeof (State));
  for (int i = 0; i < WG_N_LANES; i++)
    self->lanes[i] = (Lane){ .server = self, .changed = PTHREAD_COND_INITIALIZER };
  return self;
}

static void
close_lanes (WgServer *self)
{
  g_autoptr (GPtrArray) unwanted = g_ptr_array_new_with_free_func (g_object_unref);
  GHashTableIter jobs;
  void *job;

  pthread_mutex_lock (&self->lock);
  self->closing = TRUE;
  g_hash_table_iter_init (&jobs, self->jobs);
  while (g_hash_table_iter_next (&jobs, NULL, &job))
    g_ptr_array_add (unwanted, g_object_ref (((Job *) job)->request.cancellable));
  for (int i = 0; i < WG_N_LANES; i++)
    pthread_cond_broadcast (&self->lanes[i].changed);
  pthread_mutex_unlock (&self->lock);

  for (guint i = 0; i < unwanted->len; i++)
    g_cancellable_cancel (g_ptr_array_index (unwanted, i));
  for (int i = 0; i < WG_N_LANES; i++)
    for (int j = 0; j < self->lanes[i].n_threads; j++)
      pthread_join (self->lanes[i].threads[j], NULL);
}

void
wg_server_free (WgServer *self)
{
  close_lanes (self);
  for (guint i = self->states->len; i-- > 0;)
    {
      const State *state = &g_array_index (self->states, State, i);

      state->type->destroy (state->value);
    }
  g_array_unref (self->states);
  g_hash_table_unref (self->sources);
  g_hash_table_unref (self->jobs);
  g_free (self);
}
