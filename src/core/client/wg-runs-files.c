/* Runs that are read from the history or from opened files, on another thread. */
#include "client/wg-runs-private.h"

#include "client/wg-history.h"

/* Only the newest runs of the history are listed. */
#define MOST_LISTED 200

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

static void
read_in_thread (GTask *task, void *source, void *paths, GCancellable *cancellable)
{
  GError *error = NULL;
  GPtrArray *runs = paths != NULL ? wg_results_load_many (paths, &error) : wg_history_list ();

  if (runs != NULL)
    g_task_return_pointer (task, runs, (GDestroyNotify) g_ptr_array_unref);
  else
    g_task_return_error (task, error);
}

static void
take_history (WgRuns *self, GPtrArray *runs)
{
  for (guint i = 0; i < MIN (runs->len, MOST_LISTED); i++)
    {
      WgResults *run = g_ptr_array_index (runs, i);

      if (find_entry (self, run->path) == NULL)
        {
          WgRunEntry *entry = wg_runs_add_entry (self, -1, wg_results_ref (run));

          entry->in_history = TRUE;
        }
    }
}

static void
hide_fleets (WgRuns *self)
{
  for (guint i = 0; i < self->entries->len; i++)
    {
      WgRunEntry *entry = wg_runs_get (self, i);

      if (entry->results->len > 1)
        entry->shown = FALSE;
    }
}

/* Makes @entry ready for runs that have just been read. */
static void
empty_entry (WgRunEntry *entry)
{
  g_ptr_array_set_size (entry->results, 0);

  /* An entry that was loading is shown already, unless the user has hidden it meanwhile. */
  if (!entry->loading)
    entry->shown = TRUE;
  entry->loaded = TRUE;
  entry->loading = FALSE;
}

/* A file that is listed already is replaced, unless it is still being written. */
static void
take_file (WgRuns *self, WgResults *run)
{
  WgRunEntry *entry = find_entry (self, run->path);

  if (entry != NULL && entry->child != NULL)
    return;
  if (entry == NULL)
    entry = wg_runs_add_entry (self, 0, NULL);
  empty_entry (entry);
  g_ptr_array_add (entry->results, wg_results_ref (run));
}

/* The @runs become one entry, which replaces a fleet that begins with the same file. */
static void
take_fleet (WgRuns *self, GPtrArray *runs)
{
  const WgResults *first = g_ptr_array_index (runs, 0);
  WgRunEntry *entry = find_entry (self, first->path);

  wg_runs_hide_ended (self, TRUE);
  if (entry == NULL || entry->results->len == 1)
    entry = wg_runs_add_entry (self, 0, NULL);
  empty_entry (entry);
  for (guint i = 0; i < runs->len; i++)
    g_ptr_array_add (entry->results, wg_results_ref (g_ptr_array_index (runs, i)));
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
on_read (GObject *source, GAsyncResult *result, void *user_data)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) runs = g_task_propagate_pointer (G_TASK (result), &error);
  char **paths = g_task_get_task_data (G_TASK (result));
  WgRuns *self = user_data;

  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return;
  if (paths != NULL)
    self->n_loads--;
  if (paths == NULL)
    take_history (self, runs);
  else if (runs != NULL)
    take_files (self, runs, paths);
  else
    {
      WgRunEntry *entry = find_entry (self, paths[0]);

      if (entry != NULL && entry->loading)
        {
          entry->shown = FALSE;
          entry->loading = FALSE;
        }
      wg_runs_report (self, error->message);
    }
  wg_runs_emit_listed (self);
}

void
wg_runs_start_reading (WgRuns *self, char **paths)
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
  g_ptr_array_add (self->pending, NULL);
  wg_runs_start_reading (self, (char **) g_ptr_array_steal (self->pending, NULL));
}

void
wg_runs_open (WgRuns *self, const char *path)
{
  g_ptr_array_add (self->pending, g_strdup (path));
  if (self->pending_source == 0)
    self->pending_source = g_idle_add_once (read_pending, self);
  g_signal_emit_by_name (self, "changed");
}

void
wg_runs_set_shown (WgRuns *self, WgRunEntry *entry, gboolean shown)
{
  entry->shown = shown;
  if (shown && !entry->loaded && !entry->loading)
    {
      entry->loading = TRUE;
      wg_runs_start_reading (self,
                             g_strdupv ((char *[]){ wg_run_entry_get_first (entry)->path, NULL }));
    }
  wg_runs_emit_listed (self);
}

gboolean
wg_runs_is_loading (WgRuns *self)
{
  return self->n_loads > 0 || self->pending->len > 0;
}
