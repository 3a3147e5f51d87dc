/* A thread that wakes many times a second, to send what a script has printed and to stop it. */
#include "server/wg-console-output.h"

#include <pthread.h>

#include "protocol/wg-console-messages.h"

#define NANOSECONDS_PER_SECOND 1000000000
#define TICK_NANOSECONDS 30000000

/* A script waits for the next tick once this much is unsent. */
#define BATCH_BYTES (16 << 10)

/* A longer text from one call of print() is cut short. */
#define MOST_BYTES_AT_ONCE (128 << 10)

struct WgConsoleOutput
{
  WgRequest *request;
  WgInterpreter *interpreter;
  pthread_t thread;
  pthread_mutex_t lock;
  pthread_cond_t changed;
  GString *batch;
  gboolean is_notice; /* whether the batch is */
  gboolean finishing;
};

/* Call with the lock held. */
static void
send_batch (WgConsoleOutput *self)
{
  WgConsoleRunPart part = { .text = self->batch->str, .is_notice = self->is_notice };

  if (self->batch->len > 0)
    wg_request_send_progress (self->request, 0, &part);
  g_string_truncate (self->batch, 0);
}

static void *
tick (void *data)
{
  WgConsoleOutput *self = data;
  struct timespec until;

  pthread_mutex_lock (&self->lock);
  while (!self->finishing)
    {
      clock_gettime (CLOCK_REALTIME, &until);
      until.tv_sec += (until.tv_nsec + TICK_NANOSECONDS) / NANOSECONDS_PER_SECOND;
      until.tv_nsec = (until.tv_nsec + TICK_NANOSECONDS) % NANOSECONDS_PER_SECOND;
      pthread_cond_timedwait (&self->changed, &self->lock, &until);
      if (g_cancellable_is_cancelled (self->request->cancellable))
        wg_interpreter_cancel (self->interpreter);
      send_batch (self);
      pthread_cond_broadcast (&self->changed);
    }
  send_batch (self);
  pthread_mutex_unlock (&self->lock);
  return NULL;
}

static void
output_free (WgConsoleOutput *self)
{
  g_string_free (self->batch, TRUE);
  g_free (self);
}

WgConsoleOutput *
wg_console_output_start (WgRequest *request, WgInterpreter *interpreter, GError **error)
{
  WgConsoleOutput *self = g_new (WgConsoleOutput, 1);

  *self = (WgConsoleOutput){
    .request = request,
    .interpreter = interpreter,
    .lock = PTHREAD_MUTEX_INITIALIZER,
    .changed = PTHREAD_COND_INITIALIZER,
    .batch = g_string_new (NULL),
  };
  if (pthread_create (&self->thread, NULL, tick, self) == 0)
    return self;
  output_free (self);
  return wg_fail_null (error, WG_ERROR_NO_MEMORY,
                       _ ("The system refuses to start another thread."));
}

void
wg_console_output_write (WgConsoleOutput *self, const char *text, size_t length, gboolean is_notice)
{
  const char *end =
      length > MOST_BYTES_AT_ONCE ? g_utf8_prev_char (text + MOST_BYTES_AT_ONCE) : text + length;

  pthread_mutex_lock (&self->lock);
  while (self->batch->len >= BATCH_BYTES)
    pthread_cond_wait (&self->changed, &self->lock);
  if (is_notice != self->is_notice)
    send_batch (self);
  self->is_notice = is_notice;
  g_string_append_len (self->batch, text, end - text);
  if (end < text + length)
    g_string_append_printf (self->batch, "\n%s\n", _ ("… The rest is too long to show here."));
  pthread_mutex_unlock (&self->lock);
}

void
wg_console_output_finish (WgConsoleOutput *self)
{
  pthread_mutex_lock (&self->lock);
  self->finishing = TRUE;
  pthread_cond_broadcast (&self->changed);
  pthread_mutex_unlock (&self->lock);
  pthread_join (self->thread, NULL);
  output_free (self);
}
