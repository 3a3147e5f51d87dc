/* Past runs, kept as files of results in the user's data folder. */
#include "client/wg-history.h"

#include <errno.h>
#include <unistd.h>

#include "base/wg-saver.h"
#include "base/wg-text.h"

static char *
get_folder (void)
{
  return g_build_filename (g_get_user_data_dir (), WG_HISTORY_FOLDER, NULL);
}

WgResultsWriter *
wg_history_start (WgResults *run, GError **error)
{
  g_autofree char *folder = get_folder ();
  g_autoptr (GDateTime) now = g_date_time_new_now_utc ();
  g_autofree char *stamp = g_date_time_format (now, "%Y%m%d-%H%M%S-%f");
  g_autofree char *path = g_strdup_printf ("%s/%s-%d.jsonl", folder, stamp, (int) getpid ());

  if (g_mkdir_with_parents (folder, 0700) != 0)
    return wg_fail_null (error, WG_ERROR_IO, _ ("The history’s folder could not be made: %s."),
                         g_strerror (errno));

  WgResultsWriter *writer = wg_results_writer_new (run, path, error);

  if (writer != NULL)
    {
      g_free (run->path);
      run->path = g_steal_pointer (&path);
    }
  return writer;
}

/* The name of a run's file begins with its time. */
static int
compare_newest_first (const void *left, const void *right)
{
  return strcmp ((*(WgResults *const *) right)->path, (*(WgResults *const *) left)->path);
}

GPtrArray *
wg_history_list (void)
{
  g_autofree char *path = get_folder ();
  g_autoptr (GDir) folder = g_dir_open (path, 0, NULL);
  GPtrArray *runs = g_ptr_array_new_with_free_func ((GDestroyNotify) wg_results_unref);
  const char *name;

  while (folder != NULL && (name = g_dir_read_name (folder)) != NULL)
    {
      if (name[0] == '.' || !g_str_has_suffix (name, ".jsonl"))
        continue;

      g_autofree char *file = g_build_filename (path, name, NULL);
      WgResults *run = wg_results_load_header (file, NULL);

      if (run != NULL)
        g_ptr_array_add (runs, run);
    }
  g_ptr_array_sort (runs, compare_newest_first);
  return runs;
}

char *
wg_history_find (const char *name, GError **error)
{
  g_autoptr (GPtrArray) runs = wg_history_list ();
  g_autofree char *shown = wg_text_printable (name);
  guint64 position;

  for (guint i = 0; *name != '\0' && i < runs->len; i++)
    {
      const WgResults *run = g_ptr_array_index (runs, i);

      if (g_str_equal (run->name, shown))
        return g_strdup (run->path);
    }
  if (runs->len > 0 && g_ascii_string_to_unsigned (name, 10, 1, runs->len, &position, NULL))
    {
      const WgResults *run = g_ptr_array_index (runs, position - 1);

      return g_strdup (run->path);
    }
  return wg_fail_null (
      error, WG_ERROR_NOT_FOUND,
      _ ("The history has no run “%s”. “warpglass-cli bench --history” lists them."), name);
}

gboolean
wg_history_rename (const char *path, const char *name, GError **error)
{
  g_autoptr (WgResults) run = wg_results_load_header (path, error);
  g_autoptr (GString) text = g_string_new (NULL);
  g_autofree char *old = NULL;
  gsize length;

  if (run == NULL || !g_file_get_contents (path, &old, &length, error))
    return FALSE;

  const char *newline = memchr (old, '\n', length);

  wg_results_set_name (run, name);
  wg_results_append_start (run, FALSE, text);
  if (newline != NULL)
    g_string_append_len (text, newline + 1, old + length - newline - 1);
  return wg_save_bytes (path, text->str, text->len, error);
}

gboolean
wg_history_delete (const char *path, GError **error)
{
  if (unlink (path) != 0 && errno != ENOENT)
    return wg_fail (error, WG_ERROR_IO, _ ("The run could not be deleted: %s."),
                    g_strerror (errno));
  return TRUE;
}
