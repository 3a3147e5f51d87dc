/* warpglass-cli serve: the window's child, on this machine or behind ssh. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "cli/wg-cli.h"
#include "server/wg-server.h"

/* A handler that is stuck in a driver must not keep the process alive. */
#define SECONDS_TO_FINISH 3

/* Ends the process when its input closes, so that a command cannot outlive the window. */
static void *
end_with_input (void *data)
{
  char byte;
  ssize_t length;

  do
    length = read (STDIN_FILENO, &byte, 1);
  while (length > 0 || (length < 0 && errno == EINTR));
  _exit (WG_EXIT_CANNOT_RUN);
}

static WgMessage *
read_one_message (GError **error)
{
  g_autoptr (WgReader) reader = wg_reader_new ();
  WgMessage *message = NULL;

  while (message == NULL && *error == NULL)
    {
      char chunk[4096];
      ssize_t length = read (STDIN_FILENO, chunk, sizeof chunk);

      if (length <= 0)
        return wg_fail_null (error, WG_ERROR_CONNECTION,
                             _ ("The input ended before a command arrived."));
      wg_reader_feed (reader, chunk, length);
      message = wg_reader_take_message (reader, error);
    }
  return message;
}

/* The arguments arrive as data, so that no shell ever sees them. */
static WgExit
run_sent_command (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (WgMessage) message = read_one_message (&error);

  if (message == NULL)
    return wg_cli_fail (error);

  WgCommandRequest *command = wg_message_decode (message, wg_command_request.body, &error);

  if (command == NULL)
    return wg_cli_fail (error);

  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();

  for (size_t i = 0; i < command->words.count; i++)
    g_strv_builder_add (builder, command->words.items[i]);
  wg_value_free (wg_command_request.body, command);

  g_auto (GStrv) words = g_strv_builder_end (builder);
  pthread_t watcher;

  if (pthread_create (&watcher, NULL, end_with_input, NULL) == 0)
    pthread_detach (watcher);
  return wg_cli_run_command ((int) g_strv_length (words), words);
}

static WgExit
serve_requests (void)
{
  /* Whatever a library prints must not land among the messages. */
  int output = fcntl (STDOUT_FILENO, F_DUPFD_CLOEXEC, 3);
  g_autoptr (WgServer) server = wg_server_new (output);
  g_autoptr (GError) error = NULL;

  dup2 (STDERR_FILENO, STDOUT_FILENO);
  signal (SIGPIPE, SIG_IGN);
  wg_server_run (server, STDIN_FILENO, &error);
  alarm (SECONDS_TO_FINISH);
  return error != NULL ? wg_cli_fail (error) : WG_EXIT_OK;
}

static WgExit
run (int argc, char **argv)
{
  gboolean command = FALSE;
  const GOptionEntry entries[] = {
    { "command", 0, 0, G_OPTION_ARG_NONE, &command,
      N_ ("Run the one command that arrives on standard input, until that closes") },
    { NULL },
  };
  g_auto (GStrv) rest = wg_cli_parse (&wg_command_serve, entries, 0, 0, argv);
  g_autofree char *hello = wg_message_hello_line ();

  if (rest == NULL)
    return WG_EXIT_CANNOT_RUN;
  fputs (hello, stdout);
  fflush (stdout);
  return command ? run_sent_command () : serve_requests ();
}

const WgCommand wg_command_serve = {
  .name = "serve",
  .arguments = "",
  .summary = N_ ("Work for the window, over standard input and output (internal)"),
  .examples = "ssh gpu-box warpglass-cli serve",
  .run = run,
};
