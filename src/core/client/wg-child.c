/* Starts a child, and moves its bytes without ever blocking the main loop. */
#include "client/wg-child.h"

#include <errno.h>
#include <glib-unix.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "client/wg-child-records.h"
#include "protocol/wg-request-type.h"

#define CHUNK_BYTES (1 << 16)
#define COMPLAINT_BYTES 2000

typedef enum
{
  OUTPUT_LINES,
  OUTPUT_DOCUMENT,
  OUTPUT_MESSAGES,
} Output;

typedef struct
{
  int fd;
  guint watch;
} Channel;

struct _WgChild
{
  GObject parent_instance;
  WgRoute *route;
  Output output;
  GPid pid;
  guint exit_watch;
  Channel in;
  Channel out;
  Channel err;
  GString *unsent;
  WgReader *reader;
  gboolean greeted;   /* it has written the protocol's greeting */
  gboolean over;      /* no more signals may be emitted */
  GString *complaint; /* the end of standard error */
  GString *notice;    /* the unfinished line of standard error */
  GError *start_error;
};

enum
{
  SIGNAL_OBJECT,
  SIGNAL_MESSAGE,
  SIGNAL_NOTICE,
  SIGNAL_FINISHED,
  N_SIGNALS
};

static guint signals[N_SIGNALS];

G_DEFINE_FINAL_TYPE (WgChild, wg_child, G_TYPE_OBJECT)

static void
close_channel (Channel *channel)
{
  g_clear_handle_id (&channel->watch, g_source_remove);
  if (channel->fd >= 0)
    close (channel->fd);
  channel->fd = -1;
}

static void
reap (GPid pid, int status, void *user_data)
{
  g_spawn_close_pid (pid);
}

void
wg_child_cancel (WgChild *self)
{
  self->over = TRUE;
  g_clear_handle_id (&self->exit_watch, g_source_remove);
  if (self->pid > 0 && waitpid (self->pid, NULL, WNOHANG) == 0)
    {
      /* ssh needs a moment to close its connection, which is what ends the far side. */
      kill (self->pid, self->route->destination != NULL ? SIGTERM : SIGKILL);
      g_child_watch_add (self->pid, reap, NULL);
    }
  self->pid = 0;
  close_channel (&self->in);
  close_channel (&self->out);
  close_channel (&self->err);
}

static void
finish (WgChild *self, const GError *error)
{
  if (self->over)
    return;
  wg_child_cancel (self);
  g_signal_emit (self, signals[SIGNAL_FINISHED], 0, error);
}

static gboolean
emit_object (WgChild *self, const json_t *object, GError **error)
{
  g_signal_emit (self, signals[SIGNAL_OBJECT], 0, object);
  if (self->over)
    return TRUE;
  return wg_child_records_emit (self, object, error);
}

static gboolean
deliver_message (WgChild *self, GError **error)
{
  g_autoptr (WgMessage) message = wg_reader_take_message (self->reader, error);

  if (message == NULL)
    return FALSE;
  g_signal_emit (self, signals[SIGNAL_MESSAGE], 0, message);
  return TRUE;
}

static gboolean
deliver_line (WgChild *self, GError **error)
{
  g_autoptr (json_t) object = wg_reader_take_object (self->reader, error);

  if (object == NULL)
    return FALSE;
  return emit_object (self, object, error);
}

static void
deliver_document (WgChild *self, GError **error)
{
  g_autoptr (json_t) document = wg_reader_take_document (self->reader, error);

  if (document != NULL)
    emit_object (self, document, error);
}

/* Handles the next piece of standard output. Gives FALSE once there is none, and after an error. */
static gboolean
deliver_one (WgChild *self, GError **error)
{
  if (!self->greeted)
    {
      self->greeted = wg_reader_take_hello (self->reader, error);
      return self->greeted;
    }
  if (self->output == OUTPUT_MESSAGES)
    return deliver_message (self, error);
  if (self->output == OUTPUT_LINES)
    return deliver_line (self, error);

  /* A document is read when the child has ended. */
  wg_reader_check_size (self->reader, error);
  return FALSE;
}

static void
receive_output (WgChild *self, const char *data, size_t length)
{
  g_autoptr (GError) error = NULL;

  wg_reader_feed (self->reader, data, length);
  while (!self->over && deliver_one (self, &error))
    ;
  if (error != NULL)
    finish (self, error);
}

static void
receive_complaint (WgChild *self, const char *data, size_t length)
{
  g_string_append_len (self->complaint, data, length);
  if (self->complaint->len > COMPLAINT_BYTES)
    g_string_erase (self->complaint, 0, self->complaint->len - COMPLAINT_BYTES);

  for (size_t i = 0; i < length && !self->over; i++)
    if (data[i] == '\n')
      {
        g_autofree char *line = g_utf8_make_valid (self->notice->str, -1);

        g_string_truncate (self->notice, 0);
        g_debug ("child: %s", line);
        g_signal_emit (self, signals[SIGNAL_NOTICE], 0, line);
      }
    else if (self->notice->len < COMPLAINT_BYTES)
      g_string_append_c (self->notice, data[i]);
}

/* Whether there may be more to read at once. */
static gboolean
read_channel (WgChild *self, Channel *channel)
{
  char chunk[CHUNK_BYTES];
  ssize_t length = channel->fd >= 0 ? read (channel->fd, chunk, sizeof chunk) : 0;

  if (length > 0 && channel == &self->out)
    receive_output (self, chunk, length);
  else if (length > 0)
    receive_complaint (self, chunk, length);
  else if (length == 0 || (errno != EAGAIN && errno != EINTR))
    close_channel (channel);
  return length > 0;
}

static gboolean
on_readable (int fd, GIOCondition condition, void *user_data)
{
  g_autoptr (WgChild) self = g_object_ref (user_data);

  read_channel (self, fd == self->out.fd ? &self->out : &self->err);
  return G_SOURCE_CONTINUE;
}

static gboolean
on_writable (int fd, GIOCondition condition, void *user_data)
{
  WgChild *self = user_data;
  ssize_t sent = send (fd, self->unsent->str, self->unsent->len, MSG_NOSIGNAL | MSG_DONTWAIT);

  /* After a real error the child has gone, and its exit will say why. */
  if (sent >= 0)
    g_string_erase (self->unsent, 0, sent);
  else if (errno != EAGAIN && errno != EINTR)
    g_string_truncate (self->unsent, 0);
  if (self->unsent->len == 0)
    g_clear_handle_id (&self->in.watch, g_source_remove);
  else if (self->in.watch == 0)
    self->in.watch = g_unix_fd_add (fd, G_IO_OUT, on_writable, self);
  return G_SOURCE_CONTINUE;
}

gboolean
wg_child_send (WgChild *self, const WgMessage *message, GError **error)
{
  g_autofree char *line = wg_message_to_line (message, error);

  if (line != NULL && self->in.fd >= 0)
    {
      g_string_append (self->unsent, line);
      on_writable (self->in.fd, G_IO_OUT, self);
    }
  return line != NULL;
}

static void
on_exit_of_child (GPid pid, int wait_status, void *user_data)
{
  g_autoptr (WgChild) self = g_object_ref (user_data);
  int status = WIFEXITED (wait_status) ? WEXITSTATUS (wait_status) : -WTERMSIG (wait_status);
  g_autoptr (GError) error = NULL;
  g_autofree char *complaint = NULL;

  self->exit_watch = 0;
  self->pid = 0;
  while (read_channel (self, &self->out) || read_channel (self, &self->err))
    ;

  /* Status 1 is a command's verdict, such as a wrong result. A server should never end at all. */
  gboolean has_failed =
      !self->greeted || status < 0 || status > 1 || self->output == OUTPUT_MESSAGES;

  complaint = g_utf8_make_valid (self->complaint->str, -1);
  if (has_failed)
    error = wg_route_explain (self->route, status, self->greeted, g_strstrip (complaint));
  else if (self->output == OUTPUT_DOCUMENT && !self->over)
    deliver_document (self, &error);
  finish (self, error);
}

static gboolean
on_failed_start (void *user_data)
{
  g_autoptr (WgChild) self = g_object_ref (user_data);

  self->exit_watch = 0;
  finish (self, self->start_error);
  return G_SOURCE_REMOVE;
}

static void
watch_channel (WgChild *self, Channel *channel)
{
  g_unix_set_fd_nonblocking (channel->fd, TRUE, NULL);
  channel->watch = g_unix_fd_add (channel->fd, G_IO_IN | G_IO_HUP, on_readable, self);
}

static gboolean
spawn (WgChild *self, GError **error)
{
  g_auto (GStrv) argv = wg_route_build_serve (self->route, self->output != OUTPUT_MESSAGES, error);
  g_autoptr (GError) problem = NULL;
  int input[2];

  if (argv == NULL)
    return FALSE;
  /* The input is a socket, because writing to a pipe that nobody reads raises SIGPIPE. */
  if (socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, input) != 0)
    return wg_fail (error, WG_ERROR_CONNECTION, _ ("Cannot start %s: %s"), argv[0],
                    g_strerror (errno));
  self->in.fd = input[0];

  /* These flags let GLib use posix_spawn, which does not copy the window's page tables. */
  g_spawn_async_with_pipes_and_fds (NULL, (const char *const *) argv, NULL,
                                    G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_SEARCH_PATH
                                        | G_SPAWN_LEAVE_DESCRIPTORS_OPEN | G_SPAWN_CLOEXEC_PIPES,
                                    NULL, NULL, input[1], -1, -1, NULL, NULL, 0, &self->pid, NULL,
                                    &self->out.fd, &self->err.fd, &problem);
  close (input[1]);
  if (problem != NULL)
    return wg_fail (error, WG_ERROR_CONNECTION, _ ("Cannot start %s: %s"), argv[0],
                    problem->message);

  watch_channel (self, &self->out);
  watch_channel (self, &self->err);
  self->exit_watch = g_child_watch_add (self->pid, on_exit_of_child, self);
  return TRUE;
}

static void
send_arguments (WgChild *self, const char *const *arguments)
{
  WgCommandRequest body = {
    .words = { .items = (const char **) arguments, .count = g_strv_length ((char **) arguments) },
  };
  g_autoptr (WgMessage) message = wg_message_new_request (1, &wg_command_request, &body);

  wg_child_send (self, message, NULL);
}

static WgChild *
start (WgRoute *route, Output output, const char *const *arguments)
{
  WgChild *self = g_object_new (WG_TYPE_CHILD, NULL);

  self->route = wg_route_ref (route);
  self->output = output;
  if (!spawn (self, &self->start_error))
    self->exit_watch = g_idle_add (on_failed_start, self);
  else if (arguments != NULL)
    send_arguments (self, arguments);
  return self;
}

WgChild *
wg_child_new_command (WgRoute *route, const char *const *arguments)
{
  return start (route, OUTPUT_LINES, arguments);
}

WgChild *
wg_child_new_document (WgRoute *route, const char *const *arguments)
{
  return start (route, OUTPUT_DOCUMENT, arguments);
}

WgChild *
wg_child_new_server (WgRoute *route)
{
  return start (route, OUTPUT_MESSAGES, NULL);
}

GPid
wg_child_get_pid (WgChild *self)
{
  return self->pid;
}

static void
wg_child_finalize (GObject *object)
{
  WgChild *self = WG_CHILD (object);

  wg_child_cancel (self);
  wg_route_unref (self->route);
  wg_reader_free (self->reader);
  g_string_free (self->unsent, TRUE);
  g_string_free (self->complaint, TRUE);
  g_string_free (self->notice, TRUE);
  g_clear_error (&self->start_error);
  G_OBJECT_CLASS (wg_child_parent_class)->finalize (object);
}

static guint
add_signal (const char *name, GType parameter)
{
  return g_signal_new (name, WG_TYPE_CHILD, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
                       parameter);
}

static void
wg_child_class_init (WgChildClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = wg_child_finalize;
  signals[SIGNAL_OBJECT] = add_signal ("object", G_TYPE_POINTER);
  signals[SIGNAL_MESSAGE] = add_signal ("message", G_TYPE_POINTER);
  signals[SIGNAL_NOTICE] = add_signal ("notice", G_TYPE_STRING);
  signals[SIGNAL_FINISHED] = add_signal ("finished", G_TYPE_ERROR);
  wg_child_records_add_signals ();
}

static void
wg_child_init (WgChild *self)
{
  self->in.fd = -1;
  self->out.fd = -1;
  self->err.fd = -1;
  self->reader = wg_reader_new ();
  self->unsent = g_string_new (NULL);
  self->complaint = g_string_new (NULL);
  self->notice = g_string_new (NULL);
}
