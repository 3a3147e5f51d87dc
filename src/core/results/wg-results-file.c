/* Reads and writes files of results. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#include "base/wg-decoder.h"
#include "base/wg-saver.h"
#include "base/wg-system.h"
#include "base/wg-text.h"
#include "results/timings/wg-timings.h"

/* Many files are read by several threads, if there are enough to repay starting them. */
#define MAX_READERS 15
#define FILES_PER_READER 8

static gboolean
is_blank (const char *text, const char *end)
{
  while (text < end && (g_ascii_isspace (*text) || *text == '\0'))
    text++;
  return text == end;
}

static gboolean
read_line (WgResults **self, const char *line, size_t length, gboolean unfinished, GError **error)
{
  if (length > WG_RESULTS_MAX_LINE)
    return wg_fail (error, WG_ERROR_LIMIT, _ ("It is longer than the limit of %d MiB."),
                    WG_RESULTS_MAX_LINE >> 20);

  g_autoptr (GError) cause = NULL;
  g_autoptr (json_t) json = wg_json_parse_saved (line, length, &cause);

  if (json == NULL && (!unfinished || cause->code == WG_ERROR_LIMIT))
    {
      g_propagate_error (error, g_steal_pointer (&cause));
      return FALSE;
    }
  if (json == NULL && *self == NULL)
    return wg_fail (error, WG_ERROR_FORMAT, _ ("The header is truncated."));
  if (json == NULL)
    {
      (*self)->cut_line = TRUE;
      return TRUE;
    }
  if (*self != NULL)
    return wg_results_add_json (*self, json, error);
  *self = wg_results_new (json, error);
  return *self != NULL;
}

/* Counts the measurement lines that are spelled as Warpglass writes them. That is quick, so a file
 * with too many is refused before any is parsed. */
static guint
count_measurements (const char *data, const char *end)
{
  static const char start[] = "\n{\"type\": \"measurement\",";
  guint count = 0;

  for (; (data = memmem (data, end - data, start, strlen (start))) != NULL; data++)
    count++;
  return count;
}

static WgResults *
parse_lines (const char *data, const char *end, GError **error)
{
  g_autoptr (WgResults) self = NULL;
  char line_end = memchr (data, '\n', end - data) != NULL ? '\n' : '\r';

  if (!wg_results_check_count (count_measurements (data, end), error))
    return NULL;
  for (int number = 1; data < end; number++)
    {
      const char *newline = memchr (data, line_end, end - data);
      const char *stop = newline != NULL ? newline : end;

      if (!is_blank (data, stop)
          && !read_line (&self, data, stop - data, is_blank (stop, end), error))
        {
          if (self != NULL)
            g_prefix_error (error, _ ("line %d: "), number);
          return NULL;
        }
      data = newline != NULL ? newline + 1 : end;
    }
  return g_steal_pointer (&self);
}

static WgResults *
parse (const char *data, size_t length, const char *workload, GError **error)
{
  g_autoptr (GString) text = wg_decode (data, length, error);

  if (text == NULL)
    return NULL;
  if (is_blank (text->str, text->str + text->len))
    return wg_fail_null (error, WG_ERROR_FORMAT, _ ("The file is empty."));
  if (wg_timings_is_json (text))
    return wg_timings_parse (text, workload, error);
  if (text->str[strspn (text->str, " \t\r\n")] == '{')
    return parse_lines (text->str, text->str + text->len, error);
  if (g_strstr_len (text->str, (gssize) MIN (text->len, 4096), "\"" WG_RESULTS_FORMAT "\"") != NULL)
    return wg_fail_null (error, WG_ERROR_FORMAT,
                         _ ("Other text comes before the header of these results. Remove it."));
  return wg_timings_parse (text, workload, error);
}

WgResults *
wg_results_parse (const char *data, size_t length, GError **error)
{
  return parse (data, length, NULL, error);
}

static gboolean
read_file (const char *path, gboolean first_line, GString *text, GError **error)
{
  int fd = open (path, O_RDONLY | O_CLOEXEC);
  char block[16384];
  ssize_t got = -1;

  while (fd >= 0 && text->len <= WG_RESULTS_MAX_BYTES
         && (got = TEMP_FAILURE_RETRY (read (fd, block, sizeof block))) > 0)
    {
      const char *newline = first_line ? memchr (block, '\n', got) : NULL;

      g_string_append_len (text, block, newline != NULL ? newline - block : got);
      if (newline != NULL)
        break;
    }

  int cause = errno;

  if (fd >= 0)
    close (fd);
  if (got < 0)
    return wg_fail (error, WG_ERROR_IO, "%s.", g_strerror (cause));
  if (text->len > WG_RESULTS_MAX_BYTES)
    return wg_fail (error, WG_ERROR_LIMIT, _ ("A file of results may have at most %d MiB."),
                    WG_RESULTS_MAX_BYTES >> 20);
  return TRUE;
}

/* Gives an empty run that was cut short if @text ends inside its header, and otherwise NULL. */
static WgResults *
parse_cut_header (const GString *text)
{
  g_autoptr (json_t) header = wg_results_create_header ();
  g_autoptr (json_t) whole = wg_json_parse (text->str, text->len, NULL);
  WgResults *self = NULL;

  if (text->len == 0
      || (text->str[0] == '{' && whole == NULL && memchr (text->str, '\n', text->len) == NULL))
    {
      self = wg_results_new (header, NULL);
      self->cut_line = TRUE;
    }
  return self;
}

typedef enum
{
  LOAD_WHOLE,
  LOAD_HEADER,
  LOAD_ALLOWING_CUT_HEADER
} LoadMode;

static WgResults *
load (const char *path, LoadMode mode, const char *workload, GError **error)
{
  g_autoptr (GString) text = g_string_new (NULL);
  WgResults *self = NULL;

  if (read_file (path, mode == LOAD_HEADER, text, error))
    {
      self = parse (text->str, text->len, workload, error);
      if (self == NULL && mode == LOAD_ALLOWING_CUT_HEADER)
        self = parse_cut_header (text);
      if (self != NULL)
        g_clear_error (error);
    }
  if (self == NULL)
    {
      g_autofree char *name = wg_text_printable (path);

      g_prefix_error (error, "%s: ", name);
      return NULL;
    }
  self->path = g_strdup (path);
  return self;
}

WgResults *
wg_results_load (const char *path, GError **error)
{
  return load (path, LOAD_WHOLE, NULL, error);
}

WgResults *
wg_results_load_header (const char *path, GError **error)
{
  return load (path, LOAD_HEADER, NULL, error);
}

typedef struct
{
  char *path;
  WgResults *run;
  GError *error;
} Loading;

static void
clear_loading (void *data)
{
  Loading *loading = data;

  g_free (loading->path);
  g_clear_pointer (&loading->run, wg_results_unref);
  g_clear_error (&loading->error);
}

static int
compare_paths (const void *left, const void *right)
{
  return strverscmp (((const Loading *) left)->path, ((const Loading *) right)->path);
}

static gboolean
add_path (GArray *loadings, const char *path, GError **error)
{
  g_autoptr (GDir) folder = g_dir_open (path, 0, NULL);
  guint first = loadings->len;

  if (folder == NULL)
    g_array_append_vals (loadings, &(Loading){ .path = g_strdup (path) }, 1);
  for (const char *name; folder != NULL && (name = g_dir_read_name (folder)) != NULL;)
    if (name[0] != '.' && wg_text_has_extension (name, ".jsonl"))
      g_array_append_vals (loadings, &(Loading){ .path = g_build_filename (path, name, NULL) }, 1);
  if (loadings->len == first)
    {
      g_autofree char *name = wg_text_printable (path);

      return wg_fail (error, WG_ERROR_NOT_FOUND, _ ("The folder “%s” holds no .jsonl files."),
                      name);
    }
  qsort (&g_array_index (loadings, Loading, first), loadings->len - first, sizeof (Loading),
         compare_paths);
  return TRUE;
}

typedef struct
{
  GArray *loadings;
  const char *workload;
  atomic_uint next;
} Queue;

static void *
work_through (void *data)
{
  Queue *queue = data;

  /* In a fleet, one rank that died early must not keep the rest from being compared. */
  LoadMode mode = queue->loadings->len > 2 ? LOAD_ALLOWING_CUT_HEADER : LOAD_WHOLE;

  for (guint i; (i = queue->next++) < queue->loadings->len;)
    {
      Loading *loading = &g_array_index (queue->loadings, Loading, i);

      loading->run = load (loading->path, mode, queue->workload, &loading->error);
    }
  return NULL;
}

GPtrArray *
wg_results_load_many (const char *const *paths, GError **error)
{
  return wg_results_load_many_of (paths, NULL, error);
}

GPtrArray *
wg_results_load_many_of (const char *const *paths, const char *workload, GError **error)
{
  g_autoptr (GArray) loadings = g_array_new (FALSE, FALSE, sizeof (Loading));
  g_autoptr (GPtrArray) runs = g_ptr_array_new_with_free_func ((GDestroyNotify) wg_results_unref);
  Queue queue = { .loadings = loadings, .workload = workload };
  pthread_t threads[MAX_READERS];
  int n_threads = 0;

  g_array_set_clear_func (loadings, clear_loading);
  for (; *paths != NULL; paths++)
    if (!add_path (loadings, *paths, error))
      return NULL;

  int wanted = MIN (MIN (wg_system_usable_cores () - 1, MAX_READERS),
                    (int) (loadings->len / FILES_PER_READER));

  while (n_threads < wanted
         && pthread_create (&threads[n_threads], NULL, work_through, &queue) == 0)
    n_threads++;
  work_through (&queue);
  while (n_threads > 0)
    pthread_join (threads[--n_threads], NULL);
  for (guint i = 0; i < loadings->len; i++)
    {
      Loading *loading = &g_array_index (loadings, Loading, i);

      if (loading->run == NULL)
        {
          g_propagate_error (error, g_steal_pointer (&loading->error));
          return NULL;
        }
      g_ptr_array_add (runs, g_steal_pointer (&loading->run));
    }
  return g_steal_pointer (&runs);
}

gboolean
wg_results_can_save_as (const char *path)
{
  return wg_text_has_extension (path, ".jsonl") || wg_text_has_extension (path, ".csv");
}

static void
append_json (GString *text, const json_t *json)
{
  g_autofree char *line = wg_json_to_line (json);

  g_string_append_printf (text, "%s\n", line);
}

void
wg_results_append_start (const WgResults *self, gboolean csv, GString *text)
{
  if (csv)
    wg_measurement_append_csv_header (text);
  else
    append_json (text, self->header);
}

void
wg_results_append_point (const WgResults *self, const WgMeasurement *measurement, gboolean csv,
                         GString *text)
{
  g_autoptr (json_t) json = csv ? NULL : wg_measurement_to_json (measurement);

  if (csv)
    wg_measurement_append_csv (measurement, self->host, text);
  else
    append_json (text, json);
}

gboolean
wg_results_save (WgResults *const *runs, guint count, const char *path, GError **error)
{
  gboolean csv = wg_text_has_extension (path, ".csv");
  g_autoptr (GString) text = g_string_new (NULL);

  g_return_val_if_fail (count > 0, FALSE);
  if (!wg_results_can_save_as (path))
    return wg_fail (error, WG_ERROR_USAGE,
                    _ ("The name of a file of results must end in .jsonl or .csv."));
  if (!csv && count > 1)
    return wg_fail (error, WG_ERROR_USAGE,
                    _ ("A .jsonl file holds one run. Choose one, or save them all as .csv."));
  wg_results_append_start (runs[0], csv, text);
  for (guint run = 0; run < count; run++)
    for (guint i = 0; i < runs[run]->measurements->len; i++)
      wg_results_append_point (runs[run], wg_results_get (runs[run], i), csv, text);
  return wg_save_bytes (path, text->str, text->len, error);
}
