/* Keeps a closed standard output from costing a command its files. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "cli/wg-cli.h"

static gboolean has_files_to_write;

/* After `>&-`, the next file to be opened would get the stream's number, and with it everything
 * that is printed. A read-only stand-in keeps the number, and writing to it still fails. */
static void
reserve_standard_descriptors (void)
{
  for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
    if (fcntl (fd, F_GETFD) < 0 && open ("/dev/null", O_RDONLY) != fd)
      return;
}

void
wg_cli_streams_init (void)
{
  reserve_standard_descriptors ();
  /* Some launchers pass this signal on as ignored. */
  signal (SIGPIPE, SIG_DFL);
  /* A file size limit is then an error like a full disk. */
  signal (SIGXFSZ, SIG_IGN);
}

void
wg_cli_streams_expect_files (void)
{
  has_files_to_write = TRUE;
  signal (SIGPIPE, SIG_IGN);
}

gboolean
wg_cli_streams_are_lost (void)
{
  return !has_files_to_write && ferror (stdout);
}

static gboolean
reader_has_left (void)
{
  struct pollfd output = { .fd = STDOUT_FILENO };

  return poll (&output, 1, 0) > 0 && (output.revents & (POLLERR | POLLHUP)) != 0;
}

WgExit
wg_cli_streams_finish (WgExit status)
{
  if (fflush (stdout) == 0 && !ferror (stdout))
    return status;

  int cause = errno != 0 ? errno : EIO;

  if (reader_has_left ())
    return status;
  return wg_cli_refuse (_ ("Cannot write the output: %s"), g_strerror (cause));
}
