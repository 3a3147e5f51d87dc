/* An item of WgRuns. */
#include "client/wg-runs-private.h"

enum
{
  PROP_0,
  PROP_TITLE,
  PROP_SUBTITLE,
  PROP_HAS_RESULTS,
  PROP_RUNNING,
  PROP_SHOWN,
  N_PROPS
};

static GParamSpec *properties[N_PROPS];

G_DEFINE_FINAL_TYPE (WgRunEntry, wg_run_entry, G_TYPE_OBJECT)

WgResults *
wg_run_entry_get_first (WgRunEntry *self)
{
  return self->results->len > 0 ? g_ptr_array_index (self->results, 0) : NULL;
}

gboolean
wg_run_entry_is_fleet (WgRunEntry *self)
{
  return self->results->len > 1;
}

gboolean
wg_run_entry_is_in_history (WgRunEntry *self)
{
  return self->in_history;
}

gboolean
wg_run_entry_is_opened_file (WgRunEntry *self)
{
  return !self->in_history && self->results->len == 1
         && wg_run_entry_get_first (self)->path != NULL;
}

gboolean
wg_run_entry_is_running (WgRunEntry *self)
{
  return self->child != NULL;
}

const char *
wg_run_entry_get_host_name (WgRunEntry *self)
{
  return self->destination;
}

WgChild *
wg_run_entry_get_child (WgRunEntry *self)
{
  return self->child;
}

/* @target names a preset or a workload, perhaps one that only another release has. */
static const char *
get_target_title (const char *target)
{
  const WgPreset *preset = wg_preset_find (target);
  const WgWorkload *workload = wg_workload_find (target);

  if (preset != NULL)
    return _ (preset->title);
  if (workload != NULL)
    return _ (workload->title);
  return target;
}

char *
wg_run_entry_dup_title (WgRunEntry *self)
{
  const WgResults *run = wg_run_entry_get_first (self);

  if (run == NULL)
    return g_strdup ("");
  if (wg_run_entry_is_fleet (self))
    {
      g_autofree char *folder = g_path_get_dirname (run->path);

      return g_filename_display_basename (folder);
    }
  if (*run->name != '\0' || wg_run_entry_is_opened_file (self))
    return wg_results_get_label (run);
  return g_strdup (get_target_title (run->target));
}

char *
wg_run_entry_dup_subtitle (WgRunEntry *self)
{
  const WgResults *run = wg_run_entry_get_first (self);
  guint n_files = self->results->len;

  if (run == NULL)
    return g_strdup ("");
  if (wg_run_entry_is_fleet (self))
    return g_strdup_printf (ngettext ("%u file", "%u files", n_files), n_files);

  g_autofree char *time = wg_results_format_time (run);

  if (*time == '\0')
    return g_strdup (_ ("Your own timings"));
  return g_strdup_printf ("%s · %s", time, wg_results_get_place (run));
}

void
wg_run_entry_set_shown (WgRunEntry *self, gboolean shown)
{
  if (self->shown == shown)
    return;
  self->shown = shown;
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_SHOWN]);
}

void
wg_run_entry_notify_results (WgRunEntry *self)
{
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_TITLE]);
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_SUBTITLE]);
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_HAS_RESULTS]);
}

void
wg_run_entry_stop (WgRunEntry *self)
{
  /* If this fails, the history still has the run as it stood a round earlier. */
  if (self->writer != NULL)
    wg_results_writer_finish (self->writer, NULL);
  g_clear_pointer (&self->writer, wg_results_writer_free);

  if (self->child == NULL)
    return;
  wg_child_cancel (self->child);
  g_clear_object (&self->child);
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_RUNNING]);
}

static void
wg_run_entry_finalize (GObject *object)
{
  WgRunEntry *self = WG_RUN_ENTRY (object);

  g_ptr_array_unref (self->results);
  g_string_free (self->notices, TRUE);
  g_free (self->destination);
  G_OBJECT_CLASS (wg_run_entry_parent_class)->finalize (object);
}

static void
wg_run_entry_set_property (GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  if (id == PROP_SHOWN)
    wg_run_entry_set_shown (WG_RUN_ENTRY (object), g_value_get_boolean (value));
  else
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, spec);
}

static void
wg_run_entry_get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  WgRunEntry *self = WG_RUN_ENTRY (object);

  switch (id)
    {
    case PROP_TITLE:
      g_value_take_string (value, wg_run_entry_dup_title (self));
      break;
    case PROP_SUBTITLE:
      g_value_take_string (value, wg_run_entry_dup_subtitle (self));
      break;
    case PROP_HAS_RESULTS:
      g_value_set_boolean (value, self->results->len > 0);
      break;
    case PROP_RUNNING:
      g_value_set_boolean (value, wg_run_entry_is_running (self));
      break;
    case PROP_SHOWN:
      g_value_set_boolean (value, self->shown);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, spec);
    }
}

static void
wg_run_entry_class_init (WgRunEntryClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->finalize = wg_run_entry_finalize;
  object_class->set_property = wg_run_entry_set_property;
  object_class->get_property = wg_run_entry_get_property;

  properties[PROP_TITLE] =
      g_param_spec_string ("title", NULL, NULL, NULL, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);
  properties[PROP_SUBTITLE] =
      g_param_spec_string ("subtitle", NULL, NULL, NULL, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);
  properties[PROP_HAS_RESULTS] = g_param_spec_boolean ("has-results", NULL, NULL, FALSE,
                                                       G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);
  properties[PROP_RUNNING] = g_param_spec_boolean ("running", NULL, NULL, FALSE,
                                                   G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);
  properties[PROP_SHOWN] =
      g_param_spec_boolean ("shown", NULL, NULL, FALSE,
                            G_PARAM_READWRITE | G_PARAM_EXPLICIT_NOTIFY | G_PARAM_STATIC_STRINGS);
  g_object_class_install_properties (object_class, N_PROPS, properties);
}

static void
wg_run_entry_init (WgRunEntry *self)
{
  self->results = g_ptr_array_new_with_free_func ((GDestroyNotify) wg_results_unref);
  self->notices = g_string_new (NULL);
}
