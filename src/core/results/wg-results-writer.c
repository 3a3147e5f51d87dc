/* Writes a run as it goes. */
#include "results/wg-results-writer.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/wg-text.h"

struct WgResultsWriter
{
  WgResults *results;
  char *path;
  int fd;
  gboolean csv;
  guint written;
  guint replacements; /* of the results, as far as the file has them */
  off_t length;
};

static gboolean
fail_to_write (const WgResultsWriter *self, int cause, GError **error)
{
  g_autofree char *name = wg_text_printable (self->path);

  return wg_fail (error, WG_ERROR_IO, _ ("Could not write “%s”: %s."), name, g_strerror (cause));
}

static void
close_file (WgResultsWriter *self)
{
  if (self->fd >= 0)
    close (self->fd);
  self->fd = -1;
}

/* Replaces the file in one step, and opens the new one for further lines. */
static gboolean
write_anew (WgResultsWriter *self, GError **error)
{
  if (!wg_results_save (&self->results, 1, self->path, error))
    return FALSE;
  self->written = self->results->measurements->len;
  self->replacements = self->results->replacements;

  close_file (self);
  self->fd = open (self->path, O_WRONLY | O_APPEND | O_CLOEXEC);
  if (self->fd < 0)
    return fail_to_write (self, errno, error);
  self->length = lseek (self->fd, 0, SEEK_END);
  return TRUE;
}

WgResultsWriter *
wg_results_writer_new (WgResults *results, const char *path, GError **error)
{
  g_autoptr (WgResultsWriter) self = g_new (WgResultsWriter, 1);

  *self = (WgResultsWriter){ .results = wg_results_ref (results),
                             .path = g_strdup (path),
                             .fd = -1,
                             .csv = wg_text_has_extension (path, ".csv") };
  return write_anew (self, error) ? g_steal_pointer (&self) : NULL;
}

static gboolean
append_line (WgResultsWriter *self, const GString *line, GError **error)
{
  for (size_t done = 0; done < line->len;)
    {
      ssize_t count = TEMP_FAILURE_RETRY (write (self->fd, line->str + done, line->len - done));

      if (count < 0)
        {
          int cause = errno;

          /* If this fails too, readers cope with the cut line. */
          G_GNUC_UNUSED int ignored = ftruncate (self->fd, self->length);

          return fail_to_write (self, cause, error);
        }
      done += count;
    }
  self->length += (off_t) line->len;
  return TRUE;
}

gboolean
wg_results_writer_flush (WgResultsWriter *self, GError **error)
{
  guint outdated = self->results->replacements - self->replacements;

  /* About once a round, so that the cost does not grow with the square of the points. */
  if (outdated > 0 && outdated >= self->written)
    return write_anew (self, error);

  for (; self->written < self->results->measurements->len; self->written++)
    {
      g_autoptr (GString) line = g_string_new (NULL);

      wg_results_append_point (self->results, wg_results_get (self->results, self->written),
                               self->csv, line);
      if (!append_line (self, line, error))
        return FALSE;
    }
  return TRUE;
}

gboolean
wg_results_writer_finish (WgResultsWriter *self, GError **error)
{
  if (self->replacements != self->results->replacements)
    return write_anew (self, error);
  return wg_results_writer_flush (self, error);
}

void
wg_results_writer_free (WgResultsWriter *self)
{
  close_file (self);
  wg_results_unref (self->results);
  g_free (self->path);
  g_free (self);
}
