/* The list of runs. wg-runs-live.c adds those in progress, and wg-runs-files.c those in files. */
#include "client/wg-runs-private.h"

#include "client/wg-history.h"

G_DEFINE_FINAL_TYPE (WgRuns, wg_runs, G_TYPE_OBJECT)

void
wg_runs_emit_listed (WgRuns *self)
{
  g_signal_emit_by_name (self, "listed");
  g_signal_emit_by_name (self, "changed");
}

void
wg_runs_report (WgRuns *self, const char *message)
{
  g_signal_emit_by_name (self, "problem", message);
}

WgResults *
wg_run_entry_get_first (const WgRunEntry *entry)
{
  return entry->results->len > 0 ? entry->results->pdata[0] : NULL;
}

void
wg_run_entry_stop (WgRunEntry *entry)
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

  wg_run_entry_stop (entry);
  g_ptr_array_unref (entry->results);
  g_string_free (entry->notices, TRUE);
  g_free (entry->destination);
  g_free (entry);
}

WgRunEntry *
wg_runs_add_entry (WgRuns *self, int position, WgResults *run)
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

void
wg_runs_hide_ended (WgRuns *self, gboolean files_too)
{
  for (guint i = 0; i < self->entries->len; i++)
    {
      WgRunEntry *entry = self->entries->pdata[i];
      gboolean is_file = !entry->in_history && entry->results->len == 1
                         && wg_run_entry_get_first (entry)->path != NULL;

      if (entry->child == NULL && (files_too || !is_file))
        entry->shown = FALSE;
    }
}

gboolean
wg_runs_rename (WgRuns *self, WgRunEntry *entry, const char *name, GError **error)
{
  g_return_val_if_fail (entry->child == NULL, FALSE);
  if (entry->in_history && !wg_history_rename (wg_run_entry_get_first (entry)->path, name, error))
    return FALSE;
  wg_results_set_name (wg_run_entry_get_first (entry), name);
  wg_runs_emit_listed (self);
  return TRUE;
}

gboolean
wg_runs_remove (WgRuns *self, WgRunEntry *entry, GError **error)
{
  if (entry->in_history && !wg_history_delete (wg_run_entry_get_first (entry)->path, error))
    return FALSE;
  g_ptr_array_remove (self->entries, entry);
  wg_runs_emit_listed (self);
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
  wg_runs_start_reading (self, NULL);
}
