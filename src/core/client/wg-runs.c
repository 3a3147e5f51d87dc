/* The list of runs. wg-runs-live.c adds those in progress, and wg-runs-files.c those in files. */
#include "client/wg-runs-private.h"

#include "client/wg-history.h"

enum
{
  PROP_0,
  PROP_RUNNING,
  PROP_PROGRESS,
  PROP_PROGRESS_LABEL,
  N_PROPS
};

static GParamSpec *properties[N_PROPS];
static guint changed_signal;
static guint problem_signal;

static GType
get_item_type (GListModel *model)
{
  return WG_TYPE_RUN_ENTRY;
}

static guint
get_n_items (GListModel *model)
{
  return wg_runs_count (WG_RUNS (model));
}

static void *
get_item (GListModel *model, guint position)
{
  if (position >= get_n_items (model))
    return NULL;
  return g_object_ref (wg_runs_get (WG_RUNS (model), position));
}

static void
list_model_init (GListModelInterface *iface)
{
  iface->get_item_type = get_item_type;
  iface->get_n_items = get_n_items;
  iface->get_item = get_item;
}

G_DEFINE_FINAL_TYPE_WITH_CODE (WgRuns, wg_runs, G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (G_TYPE_LIST_MODEL, list_model_init))

void
wg_runs_emit_changed (WgRuns *self)
{
  g_signal_emit (self, changed_signal, 0);
}

void
wg_runs_emit_problem (WgRuns *self, const char *message)
{
  g_signal_emit (self, problem_signal, 0, message);
}

void
wg_runs_notify_progress (WgRuns *self)
{
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_PROGRESS]);
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_PROGRESS_LABEL]);
}

void
wg_runs_notify_running (WgRuns *self)
{
  wg_runs_notify_progress (self);
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_RUNNING]);
}

static void
on_entry_shown (WgRunEntry *entry, GParamSpec *spec, WgRuns *self)
{
  if (entry->shown && !entry->loaded && !entry->loading)
    wg_runs_read_entry (self, entry);
  wg_runs_emit_changed (self);
}

void
wg_runs_insert (WgRuns *self, guint position, WgRunEntry *entry)
{
  g_signal_connect_object (entry, "notify::shown", G_CALLBACK (on_entry_shown), self, 0);
  g_ptr_array_insert (self->entries, (int) position, entry);
  g_list_model_items_changed (G_LIST_MODEL (self), position, 0, 1);
}

void
wg_runs_drop (WgRuns *self, WgRunEntry *entry)
{
  guint position;

  if (!g_ptr_array_find (self->entries, entry, &position))
    return;
  g_ptr_array_remove_index (self->entries, position);
  g_list_model_items_changed (G_LIST_MODEL (self), position, 1, 0);
}

void
wg_runs_rename (WgRuns *self, WgRunEntry *entry, const char *name)
{
  WgResults *run = wg_run_entry_get_first (entry);
  g_autoptr (GError) error = NULL;

  g_return_if_fail (!wg_run_entry_is_running (entry));

  if (entry->in_history && !wg_history_rename (run->path, name, &error))
    {
      wg_runs_emit_problem (self, error->message);
      return;
    }
  wg_results_set_name (run, name);
  wg_run_entry_notify_results (entry);
  wg_runs_emit_changed (self);
}

void
wg_runs_remove (WgRuns *self, WgRunEntry *entry)
{
  g_autoptr (GError) error = NULL;

  g_return_if_fail (!wg_run_entry_is_running (entry));

  if (entry->in_history && !wg_history_delete (wg_run_entry_get_first (entry)->path, &error))
    {
      wg_runs_emit_problem (self, error->message);
      return;
    }
  wg_runs_drop (self, entry);
  wg_runs_emit_changed (self);
}

GPtrArray *
wg_runs_list_shown (WgRuns *self)
{
  GPtrArray *shown = g_ptr_array_new_with_free_func ((GDestroyNotify) wg_results_unref);

  for (guint i = self->entries->len; i-- > 0;)
    {
      const WgRunEntry *entry = wg_runs_get (self, i);

      if (!entry->shown || !entry->loaded)
        continue;
      for (guint j = 0; j < entry->results->len; j++)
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

static double
get_progress (WgRuns *self)
{
  double slowest = 1;

  for (guint i = 0; i < self->entries->len; i++)
    {
      WgRunEntry *entry = wg_runs_get (self, i);

      if (wg_run_entry_is_running (entry))
        slowest = MIN (slowest, entry->progress);
    }
  return MAX (slowest, 0);
}

static void
wg_runs_finalize (GObject *object)
{
  WgRuns *self = WG_RUNS (object);

  for (guint i = 0; i < self->entries->len; i++)
    wg_run_entry_stop (wg_runs_get (self, i));
  g_cancellable_cancel (self->cancellable);
  g_object_unref (self->cancellable);
  g_clear_handle_id (&self->pending_source, g_source_remove);
  g_ptr_array_unref (self->entries);
  g_ptr_array_unref (self->pending_paths);
  g_free (self->point_label);
  G_OBJECT_CLASS (wg_runs_parent_class)->finalize (object);
}

static void
wg_runs_get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  WgRuns *self = WG_RUNS (object);

  switch (id)
    {
    case PROP_RUNNING:
      g_value_set_boolean (value, wg_runs_is_running (self));
      break;
    case PROP_PROGRESS:
      g_value_set_double (value, get_progress (self));
      break;
    case PROP_PROGRESS_LABEL:
      g_value_set_string (value, self->point_label ?: _ ("Starting…"));
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, spec);
    }
}

static void
wg_runs_class_init (WgRunsClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->finalize = wg_runs_finalize;
  object_class->get_property = wg_runs_get_property;

  properties[PROP_RUNNING] = g_param_spec_boolean ("running", NULL, NULL, FALSE,
                                                   G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);
  properties[PROP_PROGRESS] = g_param_spec_double ("progress", NULL, NULL, 0, 1, 0,
                                                   G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);
  properties[PROP_PROGRESS_LABEL] = g_param_spec_string ("progress-label", NULL, NULL, NULL,
                                                         G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);
  g_object_class_install_properties (object_class, N_PROPS, properties);

  changed_signal = g_signal_new ("changed", WG_TYPE_RUNS, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                 G_TYPE_NONE, 0);
  problem_signal = g_signal_new ("problem", WG_TYPE_RUNS, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                 G_TYPE_NONE, 1, G_TYPE_STRING);
}

static void
wg_runs_init (WgRuns *self)
{
  self->entries = g_ptr_array_new_with_free_func (g_object_unref);
  self->pending_paths = g_ptr_array_new_with_free_func (g_free);
  self->cancellable = g_cancellable_new ();
  wg_runs_read_history (self);
}
