/* Runs in progress. A child measures, and what it writes goes into the list and the history. */
#include "client/wg-runs-private.h"

#include "base/wg-text.h"
#include "client/wg-history.h"

#define MOST_NOTICE_BYTES 1000
#define LONGEST_NOTICE 400

/* A run that ends before its first point leaves nothing behind. */
static void
finish_entry (WgRunEntry *entry)
{
  WgResults *run = wg_run_entry_get_first (entry);

  wg_run_entry_stop (entry);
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
    wg_runs_report (self, message);
  wg_runs_emit_listed (self);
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
  wg_runs_report (entry->owner, message);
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
  if (wg_run_entry_get_first (entry) == NULL)
    return take_header (entry, line, error);
  return wg_results_add_json (wg_run_entry_get_first (entry), line, error);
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
  wg_runs_hide_ended (self, FALSE);
  g_clear_pointer (&self->label, g_free);

  g_auto (GStrv) arguments = g_strv_builder_end (builder);
  WgRunEntry *entry = wg_runs_add_entry (self, 0, NULL);

  entry->shown = TRUE;
  entry->loaded = TRUE;
  entry->destination = g_strdup (route->destination);
  entry->child = wg_child_new_command (route, (const char *const *) arguments);
  g_signal_connect (entry->child, "object", G_CALLBACK (on_object), entry);
  g_signal_connect (entry->child, "notice", G_CALLBACK (on_notice), entry);
  g_signal_connect (entry->child, "finished", G_CALLBACK (on_finished), entry);
  wg_runs_emit_listed (self);
}

void
wg_runs_cancel (WgRuns *self)
{
  for (guint i = self->entries->len; i-- > 0;)
    if (wg_runs_get (self, i)->child != NULL)
      finish_entry (wg_runs_get (self, i));
  wg_runs_emit_listed (self);
}

void
wg_runs_cancel_entry (WgRuns *self, WgRunEntry *entry)
{
  finish_entry (entry);
  wg_runs_emit_listed (self);
}

gboolean
wg_runs_is_running (WgRuns *self)
{
  for (guint i = 0; i < self->entries->len; i++)
    if (wg_runs_get (self, i)->child != NULL)
      return TRUE;
  return FALSE;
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
