/* Writes a file through a temporary one beside it. */
#include "base/wg-saver.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_LINKS 40

struct WgSaver
{
  char *path;
  char *unnamed;   /* the entry in /proc of a temporary file that has no name yet */
  char *temporary; /* both are NULL for a pipe or a device, which a rename would replace */
  FILE *stream;
};

static gboolean
fail_with_errno (const char *path, GError **error)
{
  const char *cause = g_strerror (errno);
  g_autofree char *name = g_filename_display_name (path);

  return wg_fail (error, WG_ERROR_IO, _ ("Cannot write “%s”: %s"), name, cause);
}

static char *
make_temporary_name (const WgSaver *self)
{
  g_autofree char *folder = g_path_get_dirname (self->path);
  g_autofree char *unique = g_uuid_string_random ();

  return g_strconcat (folder, "/.warpglass-", unique, NULL);
}

/* A file without a name leaves nothing behind when the process is killed. */
static int
open_unnamed (WgSaver *self)
{
  g_autofree char *folder = g_path_get_dirname (self->path);

  /* Without /proc, the file could not be given a name later. */
  if (!g_file_test ("/proc/self/fd", G_FILE_TEST_IS_DIR))
    return -1;

  int fd = open (folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
  if (fd >= 0)
    self->unnamed = g_strdup_printf ("/proc/self/fd/%d", fd);
  return fd;
}

static int
open_temporary (WgSaver *self)
{
  int fd = open_unnamed (self);

  if (fd >= 0)
    return fd;

  /* Network file systems have no unnamed files. */
  g_autofree char *name = make_temporary_name (self);
  fd = open (name, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
  if (fd >= 0)
    self->temporary = g_steal_pointer (&name);
  return fd;
}

static gboolean
name_temporary (WgSaver *self)
{
  g_autofree char *name = make_temporary_name (self);

  if (linkat (AT_FDCWD, self->unnamed, AT_FDCWD, name, AT_SYMLINK_FOLLOW) != 0)
    return FALSE;
  self->temporary = g_steal_pointer (&name);
  return TRUE;
}

/* Saving through a symbolic link keeps the link, and replaces or creates its target. */
static void
follow_links (WgSaver *self)
{
  for (int i = 0; i < MAX_LINKS; i++)
    {
      g_autofree char *target = g_file_read_link (self->path, NULL);
      g_autofree char *folder = g_path_get_dirname (self->path);

      if (target == NULL)
        return;
      g_free (self->path);
      self->path =
          g_path_is_absolute (target) ? g_strdup (target) : g_build_filename (folder, target, NULL);
    }
}

static int
open_destination (WgSaver *self)
{
  struct stat old;
  gboolean exists = stat (self->path, &old) == 0;
  int fd;

  if (exists && !S_ISREG (old.st_mode))
    return open (self->path, O_WRONLY | O_CLOEXEC);
  if (!exists && errno != ENOENT)
    return -1;

  /* A rename would replace even a read-only file, so check for that. */
  if (exists && access (self->path, W_OK) != 0)
    return -1;
  follow_links (self);
  fd = open_temporary (self);
  if (fd >= 0 && exists)
    fchmod (fd, old.st_mode & 0777);
  return fd;
}

WgSaver *
wg_saver_new (const char *path, GError **error)
{
  g_autoptr (WgSaver) self = g_new0 (WgSaver, 1);
  int fd;

  self->path = g_strdup (path);
  fd = open_destination (self);
  if (fd >= 0)
    self->stream = fdopen (fd, "wb");
  if (self->stream == NULL)
    {
      fail_with_errno (path, error);
      if (fd >= 0)
        close (fd);
      return NULL;
    }
  return g_steal_pointer (&self);
}

gboolean
wg_saver_write (WgSaver *self, const void *data, size_t length, GError **error)
{
  if (length > 0 && fwrite (data, 1, length, self->stream) != length)
    return fail_with_errno (self->path, error);
  return TRUE;
}

gboolean
wg_saver_seek (WgSaver *self, int64_t position, GError **error)
{
  return fseeko (self->stream, position, SEEK_SET) == 0 || fail_with_errno (self->path, error);
}

gboolean
wg_saver_commit (WgSaver *self, GError **error)
{
  if (fflush (self->stream) != 0 || ferror (self->stream))
    return fail_with_errno (self->path, error);
  if (self->unnamed == NULL && self->temporary == NULL)
    return TRUE;
  if (fsync (fileno (self->stream)) != 0 || (self->unnamed != NULL && !name_temporary (self))
      || rename (self->temporary, self->path) != 0)
    return fail_with_errno (self->path, error);
  g_clear_pointer (&self->temporary, g_free);
  return TRUE;
}

void
wg_saver_free (WgSaver *self)
{
  if (self == NULL)
    return;
  if (self->stream != NULL)
    fclose (self->stream);
  if (self->temporary != NULL)
    unlink (self->temporary);
  g_free (self->temporary);
  g_free (self->unnamed);
  g_free (self->path);
  g_free (self);
}

gboolean
wg_save_bytes (const char *path, const void *data, size_t length, GError **error)
{
  g_autoptr (WgSaver) saver = wg_saver_new (path, error);

  return saver != NULL && wg_saver_write (saver, data, length, error)
         && wg_saver_commit (saver, error);
}

/* Pipes and devices are not replaced by a write, so only regular files count. */
static gboolean
is_same_regular_file (const char *path, const char *other_path)
{
  struct stat file;
  struct stat other;

  if (stat (path, &file) != 0 || stat (other_path, &other) != 0)
    return FALSE;
  return S_ISREG (file.st_mode) && file.st_dev == other.st_dev && file.st_ino == other.st_ino;
}

gboolean
wg_check_not_input (const char *output, const char *input, GError **error)
{
  if (output == NULL || input == NULL || !is_same_regular_file (output, input))
    return TRUE;

  g_autofree char *output_name = g_filename_display_name (output);
  g_autofree char *input_name = g_filename_display_name (input);

  return wg_fail (error, WG_ERROR_USAGE,
                  _ ("The output “%s” would replace the input “%s”. Choose another name."),
                  output_name, input_name);
}
