/* The files that are open, and how a request names a source. */
#include "server/wg-sources.h"

#include <math.h>
#include <pthread.h>

#include "inspect/wg-difference.h"
#include "inspect/wg-selection.h"

#define REPORT_INTERVAL (120 * G_TIME_SPAN_MILLISECOND)

static const char *const error_views[] = { [WG_ERROR_VIEW_SIGNED] = "signed",
                                           [WG_ERROR_VIEW_ABSOLUTE] = "absolute",
                                           [WG_ERROR_VIEW_RELATIVE] = "relative",
                                           [WG_ERROR_VIEW_MISMATCHES] = "mismatches" };

/* The last error sources are kept, one for each view, because an overview belongs to one very
 * source. */
typedef struct
{
  WgSource *of, *against, *error;
  json_t *name;
} KeptError;

typedef struct
{
  pthread_mutex_t lock;
  GHashTable *files; /* by number */

  KeptError kept[G_N_ELEMENTS (error_views)];
} Sources;

static void
kept_error_clear (KeptError *self)
{
  g_clear_pointer (&self->of, wg_source_unref);
  g_clear_pointer (&self->against, wg_source_unref);
  g_clear_pointer (&self->error, wg_source_unref);
  g_clear_pointer (&self->name, json_decref);
}

static void
forget_errors (Sources *self)
{
  for (size_t i = 0; i < G_N_ELEMENTS (self->kept); i++)
    kept_error_clear (&self->kept[i]);
}

static void *
sources_new (WgServer *server)
{
  Sources *self = g_new0 (Sources, 1);

  pthread_mutex_init (&self->lock, NULL);
  self->files = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) wg_file_unref);
  return self;
}

static void
sources_free (void *data)
{
  Sources *self = data;

  forget_errors (self);
  g_hash_table_unref (self->files);
  pthread_mutex_destroy (&self->lock);
  g_free (self);
}

static Sources *
lock_sources (WgServer *server)
{
  static const WgStateType type = { sources_new, sources_free };
  Sources *self = wg_server_get_state (server, &type);

  pthread_mutex_lock (&self->lock);
  return self;
}

static void *
file_key (int64_t number)
{
  return GINT_TO_POINTER ((int) CLAMP (number, 0, G_MAXINT));
}

void
wg_sources_add_file (WgServer *server, int64_t number, WgFile *file)
{
  Sources *self = lock_sources (server);

  g_hash_table_insert (self->files, file_key (number), wg_file_ref (file));
  pthread_mutex_unlock (&self->lock);
}

void
wg_sources_remove_file (WgServer *server, int64_t number)
{
  Sources *self = lock_sources (server);

  g_hash_table_remove (self->files, file_key (number));
  pthread_mutex_unlock (&self->lock);
  wg_sources_drop_caches (server);
}

void
wg_sources_drop_caches (WgServer *server)
{
  Sources *self = lock_sources (server);

  forget_errors (self);
  pthread_mutex_unlock (&self->lock);
  wg_overviews_clear (wg_sources_get_overviews (server));
}

static void *
overviews_new (WgServer *server)
{
  return wg_overviews_new ();
}

WgOverviews *
wg_sources_get_overviews (WgServer *server)
{
  static const WgStateType type = { overviews_new, (GDestroyNotify) wg_overviews_free };

  return wg_server_get_state (server, &type);
}

static WgFile *
find_file (WgServer *server, int64_t number, GError **error)
{
  Sources *self = lock_sources (server);
  WgFile *file = g_hash_table_lookup (self->files, file_key (number));

  if (file != NULL)
    wg_file_ref (file);
  pthread_mutex_unlock (&self->lock);
  return file != NULL ? file
                      : wg_fail_null (error, WG_ERROR_NOT_FOUND, _ ("The file is no longer open."));
}

WgFile *
wg_request_get_file (WgRequest *request, const char *member, GError **error)
{
  return find_file (request->server, wg_json_get_int (request->body, member, 0), error);
}

static WgSource *
resolve_stored (WgServer *server, const json_t *name, GError **error)
{
  const char *key = wg_json_get_text (name, "key", NULL);
  int64_t index = wg_json_get_int (name, "entry", -1);
  g_autoptr (WgFile) file = NULL;
  WgSource *source;

  if (key != NULL)
    return wg_server_find_source (server, key, error);
  if ((file = find_file (server, wg_json_get_int (name, "file", 0), error)) == NULL)
    return NULL;
  if (wg_selection_get (file, index) == NULL)
    return wg_fail_null (error, WG_ERROR_NOT_FOUND, _ ("The file has no such tensor."));
  source = wg_entry_get_source (wg_selection_get (file, index), error);
  return source != NULL ? wg_source_ref (source) : NULL;
}

WgTolerance
wg_sources_get_tolerance (const json_t *object)
{
  return (WgTolerance){ wg_json_get_number (object, "rtol", NAN),
                        wg_json_get_number (object, "atol", NAN),
                        wg_json_get_bool (object, "equal_nan", FALSE),
                        wg_json_get_bool (object, "by_block", FALSE) };
}

gboolean
wg_sources_check_output (WgServer *server, const json_t *name, const char *output, GError **error)
{
  g_autoptr (WgFile) file = find_file (server, wg_json_get_int (name, "file", 0), NULL);

  return file == NULL || wg_check_not_part_of (output, file, error);
}

static WgSource *
resolve_error (WgServer *server, const json_t *name, WgErrorView view, GError **error)
{
  g_autoptr (WgSource) of = resolve_stored (server, json_object_get (name, "of"), error);
  g_autoptr (WgSource) against =
      of != NULL ? resolve_stored (server, json_object_get (name, "against"), error) : NULL;
  WgTolerance tolerance = wg_sources_get_tolerance (name);
  WgSource *source;
  KeptError *kept;
  Sources *self;

  if (against == NULL)
    return NULL;
  self = lock_sources (server);
  kept = &self->kept[view];
  if (kept->of == of && kept->against == against && json_equal (kept->name, name))
    source = wg_source_ref (kept->error);
  else if ((source = wg_diff_new_error_source (of, against, &tolerance, view, error)) != NULL)
    {
      kept_error_clear (kept);
      *kept = (KeptError){ wg_source_ref (of), wg_source_ref (against), wg_source_ref (source),
                           json_deep_copy (name) };
    }
  pthread_mutex_unlock (&self->lock);
  return source;
}

WgSource *
wg_sources_resolve (WgServer *server, const json_t *name, GError **error)
{
  for (size_t view = 0; view < G_N_ELEMENTS (error_views); view++)
    if (g_str_equal (wg_json_get_text (name, "error", ""), error_views[view]))
      return resolve_error (server, name, view, error);
  return resolve_stored (server, name, error);
}

gboolean
wg_reporter_is_due (WgReporter *self)
{
  gint64 now = g_get_monotonic_time ();

  if (now - self->last_sent < REPORT_INTERVAL)
    return FALSE;
  self->last_sent = now;
  return TRUE;
}

static gboolean
report (double fraction, void *user_data)
{
  WgReporter *self = user_data;

  if (wg_reporter_is_due (self))
    wg_request_send_progress (
        self->request,
        json_pack ("{so}", "fraction", wg_json_number (self->from + fraction * self->share)), NULL);
  return wg_request_check (self->request, NULL);
}

void
wg_reporter_init (WgReporter *self, WgRequest *request)
{
  *self =
      (WgReporter){ { report, self }, request, .share = 1, .last_sent = g_get_monotonic_time () };
}
