/* Runs that are read from the history or from opened files, on another thread. */
#include "client/wg-runs-private.h"

#include "client/wg-history.h"

/* Only the newest runs of the history are listed. */
#define MAX_HISTORY_ENTRIES 200

static WgRunEntry *
find_entry (WgRuns *self, const char *path)
{
  for (guint i = 0; i < self->entries->len; i++)
    {
      WgRunEntry *entry = wg_runs_get (self, i);
      const WgResults *run = wg_run_entry_get_first (entry);

      if (run != NULL && g_strcmp0 (run->path, path) == 0)
        return entry;
    }
  return NULL;
}

/* A NULL @paths stands for the history. */
static void
read_in_thread (GTask *task, void *source, void *paths, GCancellable *cancellable)
{
  GError *error = NULL;
  GPtrArray *runs;

  if (paths != NULL)
    runs = wg_results_load_many (paths, &error);
  else
    runs = wg_history_list ();

  if (runs != NULL)
    g_task_return_pointer (task, runs, (GDestroyNotify) g_ptr_array_unref);
  else
    g_task_return_error (task, error);
}

static void
take_history (WgRuns *self, GPtrArray *runs)
{
  for (guint i = 0; i < MIN (runs->len, MAX_HISTORY_ENTRIES); i++)
    {
      WgResults *run = g_ptr_array_index (runs, i);

      if (find_entry (self, run->path) == NULL)
        {
          WgRunEntry *entry = g_object_new (WG_TYPE_RUN_ENTRY, NULL);

          g_ptr_array_add (entry->results, wg_results_ref (run));
          entry->in_history = TRUE;
          wg_runs_insert (self, self->entries->len, entry);
        }
    }
}

static void
hide_fleets (WgRuns *self)
{
  for (guint i = 0; i < self->entries->len; i++)
    {
      WgRunEntry *entry = wg_runs_get (self, i);

      if (wg_run_entry_is_fleet (entry))
        wg_run_entry_set_shown (entry, FALSE);
    }
}

static WgRunEntry *
prepend_entry (WgRuns *self)
{
  WgRunEntry *entry = g_object_new (WG_TYPE_RUN_ENTRY, NULL);

  wg_runs_insert (self, 0, entry);
  return entry;
}

/* Replaces the results of @entry with @runs, which have just been read. */
static void
fill_entry (WgRunEntry *entry, WgResults **runs, guint n_runs)
{
  gboolean was_loading = entry->loading;

  g_ptr_array_set_size (entry->results, 0);
  for (guint i = 0; i < n_runs; i++)
    g_ptr_array_add (entry->results, wg_results_ref (runs[i]));
  entry->loaded = TRUE;
  entry->loading = FALSE;
  wg_run_entry_notify_results (entry);

  /* An entry that was loading is shown already, unless the user has hidden it meanwhile. */
  if (!was_loading)
    wg_run_entry_set_shown (entry, TRUE);
}

/* A file that is listed already is replaced, unless it is still being written. */
static void
take_file (WgRuns *self, WgResults *run)
{
  WgRunEntry *entry = find_entry (self, run->path);

  if (entry != NULL && wg_run_entry_is_running (entry))
    return;
  if (entry == NULL)
    entry = prepend_entry (self);
  fill_entry (entry, &run, 1);
}

/* The @runs become one entry, which replaces a fleet that begins with the same file. */
static void
take_fleet (WgRuns *self, GPtrArray *runs)
{
  const WgResults *first = g_ptr_array_index (runs, 0);
  WgRunEntry *entry = find_entry (self, first->path);

  for (guint i = 0; i < self->entries->len; i++)
    if (!wg_run_entry_is_running (wg_runs_get (self, i)))
      wg_run_entry_set_shown (wg_runs_get (self, i), FALSE);
  if (entry == NULL || !wg_run_entry_is_fleet (entry))
    entry = prepend_entry (self);
  fill_entry (entry, (WgResults **) runs->pdata, runs->len);
}

static void
take_files (WgRuns *self, GPtrArray *runs, char **paths)
{
  gboolean includes_folder = runs->len > g_strv_length (paths);

  hide_fleets (self);
  if (includes_folder || runs->len > WG_MOST_CHARTED_RUNS)
    take_fleet (self, runs);
  else
    for (guint i = 0; i < runs->len; i++)
      take_file (self, g_ptr_array_index (runs, i));
}

static void
report_unreadable (WgRuns *self, const char *path, const GError *error)
{
  WgRunEntry *entry = find_entry (self, path);

  if (entry != NULL && entry->loading)
    {
      entry->loading = FALSE;
      wg_run_entry_set_shown (entry, FALSE);
    }
  wg_runs_emit_problem (self, error->message);
}

static void
on_read (GObject *source, GAsyncResult *result, void *user_data)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) runs = g_task_propagate_pointer (G_TASK (result), &error);
  char **paths = g_task_get_task_data (G_TASK (result));
  WgRuns *self = user_data;

  /* If it was cancelled, @self has been freed. */
  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return;
  if (paths == NULL)
    {
      take_history (self, runs);
      return;
    }

  if (runs != NULL)
    take_files (self, runs, paths);
  else
    report_unreadable (self, paths[0], error);
  self->n_loads--;
  wg_runs_emit_changed (self);
}

/* Takes @paths. NULL stands for the history. */
static void
start_reading (WgRuns *self, char **paths)
{
  g_autoptr (GTask) task = g_task_new (NULL, self->cancellable, on_read, self);

  if (paths != NULL)
    self->n_loads++;
  g_task_set_task_data (task, paths, (GDestroyNotify) g_strfreev);
  g_task_run_in_thread (task, read_in_thread);
}

static void
read_pending (void *user_data)
{
  WgRuns *self = user_data;

  self->pending_source = 0;
  g_ptr_array_add (self->pending_paths, NULL);
  start_reading (self, (char **) g_ptr_array_steal (self->pending_paths, NULL));
}

void
wg_runs_open (WgRuns *self, const char *path)
{
  g_ptr_array_add (self->pending_paths, g_strdup (path));
  if (self->pending_source == 0)
    self->pending_source = g_idle_add_once (read_pending, self);
  wg_runs_emit_changed (self);
}

void
wg_runs_read_history (WgRuns *self)
{
  start_reading (self, NULL);
}

void
wg_runs_read_entry (WgRuns *self, WgRunEntry *entry)
{
  char *paths[] = { wg_run_entry_get_first (entry)->path, NULL };

  entry->loading = TRUE;
  start_reading (self, g_strdupv (paths));
}

gboolean
wg_runs_is_loading (WgRuns *self)
{
  return self->n_loads > 0 || self->pending_paths->len > 0;
}
