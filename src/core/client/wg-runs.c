/* The runs that the Benchmarks page can show. */
#include "client/wg-runs.h"

#include <gio/gio.h>

#include "base/wg-text.h"
#include "client/wg-history.h"

#define MOST_LISTED 200
#define MOST_NOTICE_BYTES 1000
#define LONGEST_NOTICE 400

struct _WgRuns
{
  GObject parent_instance;
  GPtrArray *entries;
  GPtrArray *pending; /* paths that were opened since the last idle moment */
  guint pending_source;
  guint n_loads; /* threads that are reading files */
  GCancellable *cancellable;
  char *label; /* of the point that is being measured */
};

G_DEFINE_FINAL_TYPE (WgRuns, wg_runs, G_TYPE_OBJECT)

static void
emit_listed (WgRuns *self)
{
  g_signal_emit_by_name (self, "listed");
  g_signal_emit_by_name (self, "changed");
}

static void
report (WgRuns *self, const char *message)
{
  g_signal_emit_by_name (self, "problem", message);
}

static WgResults *
first_run (const WgRunEntry *entry)
{
  return entry->results->len > 0 ? entry->results->pdata[0] : NULL;
}

static void
stop_child (WgRunEntry *entry)
{
  /* If this fails, the history still has the run as it stood a round earlier. */
  if (entry->writer != NULL)
    wg_results_writer_finish (entry->writer, NULL);
  if (entry->child != NULL)
    wg_child_cancel (entry->child);
  g_clear_object (&entry->child);
  g_clear_pointer (&entry->writer, wg_results_writer_free);
}

static void
free_entry (void *data)
{
  WgRunEntry *entry = data;

  stop_child (entry);
  g_ptr_array_unref (entry->results);
  g_string_free (entry->notices, TRUE);
  g_free (entry->destination);
  g_free (entry);
}

/* Takes over @run, which may be NULL. A @position of -1 is the end. */
static WgRunEntry *
add_entry (WgRuns *self, int position, WgResults *run)
{
  WgRunEntry *entry = g_new (WgRunEntry, 1);

  *entry = (WgRunEntry){
    .results = g_ptr_array_new_with_free_func ((GDestroyNotify) wg_results_unref),
    .owner = self,
    .notices = g_string_new (NULL),
  };
  if (run != NULL)
    g_ptr_array_add (entry->results, run);
  g_ptr_array_insert (self->entries, position, entry);
  return entry;
}

static WgRunEntry *
find_entry (WgRuns *self, const char *path)
{
  for (guint i = 0; i < self->entries->len; i++)
    {
      WgRunEntry *entry = wg_runs_get (self, i);
      const WgResults *run = first_run (entry);

      if (run != NULL && g_strcmp0 (run->path, path) == 0)
        return entry;
    }
  return NULL;
}

/* Hides the runs that have ended. A single opened file stays, unless @files_too. */
static void
hide_entries (WgRuns *self, gboolean files_too)
{
  for (guint i = 0; i < self->entries->len; i++)
    {
      WgRunEntry *entry = self->entries->pdata[i];
      gboolean is_file =
          !entry->in_history && entry->results->len == 1 && first_run (entry)->path != NULL;

      if (entry->child == NULL && (files_too || !is_file))
        entry->shown = FALSE;
    }
}

/* A run that ends before its first point leaves nothing behind. */
static void
finish_entry (WgRunEntry *entry)
{
  WgResults *run = first_run (entry);

  stop_child (entry);
  if (run != NULL && run->measurements->len > 0)
    return;
  if (entry->in_history)
    wg_history_delete (run->path, NULL);
  g_ptr_array_remove (entry->owner->entries, entry);
}

static void
on_finished (WgChild *child, const GError *error, WgRunEntry *entry)
{
  WgRuns *self = entry->owner;
  g_autofree char *message = g_strdup (error != NULL ? error->message : entry->notices->str);

  finish_entry (entry);
  if (*message != '\0')
    report (self, message);
  emit_listed (self);
}

/* Keeps the messages of warpglass-cli, and passes over those of a login or a launcher. */
static void
on_notice (WgChild *child, const char *line, WgRunEntry *entry)
{
  const char *colon = strstr (line, ": ");

  if (g_str_has_prefix (line, "warpglass-cli") && colon != NULL
      && entry->notices->len < MOST_NOTICE_BYTES)
    g_string_append_printf (entry->notices, "%.*s ", LONGEST_NOTICE, colon + strlen (": "));
}

static void
lose_history (WgRunEntry *entry, const GError *error)
{
  g_autofree char *message =
      g_strdup_printf (_ ("This run is not kept in the history. %s"), error->message);

  g_clear_pointer (&entry->writer, wg_results_writer_free);
  report (entry->owner, message);
}

static gboolean
take_header (WgRunEntry *entry, json_t *header, GError **error)
{
  g_autoptr (GError) cause = NULL;

  /* Under srun each child may land on another node, so the destination identifies the host. */
  if (entry->destination != NULL)
    json_object_set_new (header, "via", wg_json_text (entry->destination));

  WgResults *run = wg_results_new (header, error);

  if (run == NULL)
    return FALSE;
  g_ptr_array_add (entry->results, run);
  entry->writer = wg_history_start (run, &cause);
  entry->in_history = entry->writer != NULL;
  if (entry->writer == NULL)
    lose_history (entry, cause);
  g_signal_emit_by_name (entry->owner, "listed");
  return TRUE;
}

/* The first line of a run is its header. */
static gboolean
take_line (WgRunEntry *entry, json_t *line, GError **error)
{
  if (first_run (entry) == NULL)
    return take_header (entry, line, error);
  return wg_results_add_json (first_run (entry), line, error);
}

static void
take_progress (WgRunEntry *entry, const json_t *line)
{
  WgRuns *self = entry->owner;
  g_autofree char *point = wg_text_printable (wg_json_get_text (line, "label", ""));
  int round = (int) wg_json_get_int (line, "round", 1);

  g_free (self->label);
  self->label = g_strdup_printf (_ ("Round %d: %s"), round, point);
  entry->progress = wg_json_get_number (line, "fraction", 0);
  g_signal_emit_by_name (self, "progressed");
}

static void
on_object (WgChild *child, json_t *line, WgRunEntry *entry)
{
  g_autoptr (GError) error = NULL;

  if (!take_line (entry, line, &error))
    {
      on_finished (child, error, entry);
      return;
    }
  if (entry->writer != NULL && !wg_results_writer_flush (entry->writer, &error))
    lose_history (entry, error);
  if (g_str_equal (wg_json_get_text (line, "type", ""), "progress"))
    take_progress (entry, line);
  else
    g_signal_emit_by_name (entry->owner, "changed");
}

void
wg_runs_start (WgRuns *self, WgRoute *route, const char *const *options)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();

  g_strv_builder_add_many (builder, "bench", "--json", "--progress", NULL);
  g_strv_builder_addv (builder, (const char **) options);
  hide_entries (self, FALSE);
  g_clear_pointer (&self->label, g_free);

  g_auto (GStrv) arguments = g_strv_builder_end (builder);
  WgRunEntry *entry = add_entry (self, 0, NULL);

  entry->shown = TRUE;
  entry->loaded = TRUE;
  entry->destination = g_strdup (route->destination);
  entry->child = wg_child_new_command (route, (const char *const *) arguments);
  g_signal_connect (entry->child, "object", G_CALLBACK (on_object), entry);
  g_signal_connect (entry->child, "notice", G_CALLBACK (on_notice), entry);
  g_signal_connect (entry->child, "finished", G_CALLBACK (on_finished), entry);
  emit_listed (self);
}

void
wg_runs_cancel (WgRuns *self)
{
  for (guint i = self->entries->len; i-- > 0;)
    if (wg_runs_get (self, i)->child != NULL)
      finish_entry (wg_runs_get (self, i));
  emit_listed (self);
}

void
wg_runs_cancel_entry (WgRuns *self, WgRunEntry *entry)
{
  finish_entry (entry);
  emit_listed (self);
}

gboolean
wg_runs_is_running (WgRuns *self)
{
  for (guint i = 0; i < self->entries->len; i++)
    if (wg_runs_get (self, i)->child != NULL)
      return TRUE;
  return FALSE;
}

gboolean
wg_runs_is_loading (WgRuns *self)
{
  return self->n_loads > 0 || self->pending->len > 0;
}

double
wg_runs_get_progress (WgRuns *self, const char **label)
{
  double least = 1;

  for (guint i = 0; i < self->entries->len; i++)
    if (wg_runs_get (self, i)->child != NULL)
      least = MIN (least, MAX (wg_runs_get (self, i)->progress, 0));
  *label = self->label != NULL ? self->label : _ ("Starting…");
  return least;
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
          WgRunEntry *entry = add_entry (self, -1, wg_results_ref (run));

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
    entry = add_entry (self, 0, NULL);
  empty_entry (entry);
  g_ptr_array_add (entry->results, wg_results_ref (run));
}

/* The @runs become one entry, which replaces a fleet that begins with the same file. */
static void
take_fleet (WgRuns *self, GPtrArray *runs)
{
  const WgResults *first = g_ptr_array_index (runs, 0);
  WgRunEntry *entry = find_entry (self, first->path);

  hide_entries (self, TRUE);
  if (entry == NULL || entry->results->len == 1)
    entry = add_entry (self, 0, NULL);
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
      report (self, error->message);
    }
  emit_listed (self);
}

/* Takes @paths; NULL stands for the history. */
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
  g_ptr_array_add (self->pending, NULL);
  start_reading (self, (char **) g_ptr_array_steal (self->pending, NULL));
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
      start_reading (self, g_strdupv ((char *[]){ first_run (entry)->path, NULL }));
    }
  emit_listed (self);
}

gboolean
wg_runs_rename (WgRuns *self, WgRunEntry *entry, const char *name, GError **error)
{
  g_return_val_if_fail (entry->child == NULL, FALSE);
  if (entry->in_history && !wg_history_rename (first_run (entry)->path, name, error))
    return FALSE;
  wg_results_set_name (first_run (entry), name);
  emit_listed (self);
  return TRUE;
}

gboolean
wg_runs_remove (WgRuns *self, WgRunEntry *entry, GError **error)
{
  if (entry->in_history && !wg_history_delete (first_run (entry)->path, error))
    return FALSE;
  g_ptr_array_remove (self->entries, entry);
  emit_listed (self);
  return TRUE;
}

GPtrArray *
wg_runs_list_shown (WgRuns *self)
{
  GPtrArray *shown = g_ptr_array_new_with_free_func ((GDestroyNotify) wg_results_unref);

  for (guint i = self->entries->len; i-- > 0;)
    {
      const WgRunEntry *entry = wg_runs_get (self, i);

      for (guint j = 0; entry->shown && entry->loaded && j < entry->results->len; j++)
        g_ptr_array_add (shown, wg_results_ref (entry->results->pdata[j]));
    }
  return shown;
}

guint
wg_runs_count (WgRuns *self)
{
  return self->entries->len;
}

WgRunEntry *
wg_runs_get (WgRuns *self, guint position)
{
  return g_ptr_array_index (self->entries, position);
}

WgRuns *
wg_runs_new (void)
{
  return g_object_new (WG_TYPE_RUNS, NULL);
}

static void
wg_runs_finalize (GObject *object)
{
  WgRuns *self = WG_RUNS (object);

  g_cancellable_cancel (self->cancellable);
  g_object_unref (self->cancellable);
  g_clear_handle_id (&self->pending_source, g_source_remove);
  g_ptr_array_unref (self->entries);
  g_ptr_array_unref (self->pending);
  g_free (self->label);
  G_OBJECT_CLASS (wg_runs_parent_class)->finalize (object);
}

static void
wg_runs_class_init (WgRunsClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = wg_runs_finalize;
  g_signal_new ("listed", WG_TYPE_RUNS, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  g_signal_new ("changed", WG_TYPE_RUNS, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  g_signal_new ("progressed", WG_TYPE_RUNS, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  g_signal_new ("problem", WG_TYPE_RUNS, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
                G_TYPE_STRING);
}

static void
wg_runs_init (WgRuns *self)
{
  self->entries = g_ptr_array_new_with_free_func (free_entry);
  self->pending = g_ptr_array_new_with_free_func (g_free);
  self->cancellable = g_cancellable_new ();
  start_reading (self, NULL);
}
