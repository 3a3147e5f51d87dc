/* Finds the schemas beside the program, and keeps the values in a key file. */
#include "app/wg-settings.h"

#define G_SETTINGS_ENABLE_BACKEND
#include <gio/gsettingsbackend.h>
#include <unistd.h>

#include "app/wg-window.h"
#include "base/wg-key-file.h"
#include "base/wg-paths.h"
#include "wg-config.h"

/* The group of the application's own keys. The others are named after their areas. */
#define MAIN_GROUP "general"

static GSettingsSchemaSource *schemas;

static GSettingsSchemaSource *
find_schemas (void)
{
  g_autofree char *folder = wg_paths_find (WG_DATADIR "/warpglass/schemas", "data/schemas");
  g_autoptr (GError) error = NULL;
  GSettingsSchemaSource *source = g_settings_schema_source_new_from_directory (
      folder != NULL ? folder : "/nonexistent", NULL, TRUE, &error);

  if (source == NULL)
    g_error ("The installation is incomplete: %s", error->message);
  return source;
}

static GSettingsSchema *
find_schema (const char *area)
{
  g_autofree char *id = g_strjoin (".", WG_APP_ID, area, NULL);

  return g_settings_schema_source_lookup (schemas, id, FALSE);
}

/* A key that is not known is left as it is, and a string needs no quotes. */
static gboolean
is_valid_setting (const char *group, const char *name, const char *text)
{
  g_autoptr (GSettingsSchema) schema = find_schema (g_str_equal (group, MAIN_GROUP) ? NULL : group);

  if (schema == NULL || !g_settings_schema_has_key (schema, name))
    return TRUE;

  g_autoptr (GSettingsSchemaKey) key = g_settings_schema_get_key (schema, name);
  const GVariantType *type = g_settings_schema_key_get_value_type (key);
  g_autoptr (GVariant) value = g_variant_parse (type, text, NULL, NULL, NULL);

  if (value == NULL && g_variant_type_equal (type, G_VARIANT_TYPE_STRING)
      && strpbrk (text, "'\";#") == NULL)
    value = g_variant_ref_sink (g_variant_new_string (text));
  return value != NULL && g_settings_schema_key_range_check (key, value);
}

static gboolean
show_in_windows (void *message)
{
  GApplication *application = g_application_get_default ();
  if (application == NULL)
    return G_SOURCE_REMOVE;
  for (const GList *window = gtk_application_get_windows (GTK_APPLICATION (application));
       window != NULL; window = window->next)
    if (WG_IS_WINDOW (window->data))
      wg_workspace_toast (wg_window_get_workspace (window->data), "%s", (char *) message);
  return G_SOURCE_REMOVE;
}

/* Takes @message. The toast waits, since the settings are read before there is a window. */
static void
tell_user (char *message)
{
  g_printerr ("%s\n", message);
  g_idle_add_full (G_PRIORITY_DEFAULT_IDLE, show_in_windows, message, g_free);
}

/* Gives whether the file is now safe to write to. */
static gboolean
repair_file (const char *path)
{
  g_auto (WgKeyFileRepair) repair = { NULL };
  g_autoptr (GError) error = NULL;

  if (!wg_key_file_repair (path, is_valid_setting, &repair, &error))
    {
      tell_user (g_strdup_printf (_ ("The settings cannot be used. %s"), error->message));
      return FALSE;
    }
  if (repair.first_lost > 0)
    {
      g_autofree char *copy = g_filename_display_basename (repair.copy);

      tell_user (g_strdup_printf (
          _ ("Line %d of settings.ini cannot be read. The old file is kept as %s."),
          repair.first_lost, copy));
    }
  return TRUE;
}

static void
on_file_changed (GFileMonitor *monitor, GFile *file, GFile *other, GFileMonitorEvent event)
{
  if (event == G_FILE_MONITOR_EVENT_CHANGES_DONE_HINT)
    repair_file (g_file_peek_path (file));
}

/* The file may be edited while the window is open. */
static void
watch_file (const char *path)
{
  static GFileMonitor *monitor;
  g_autoptr (GFile) file = g_file_new_for_path (path);

  monitor = g_file_monitor_file (file, G_FILE_MONITOR_NONE, NULL, NULL);
  if (monitor != NULL)
    g_signal_connect (monitor, "changed", G_CALLBACK (on_file_changed), NULL);
}

/* This avoids dconf. Where that is absent, as on many servers, GSettings silently forgets
 * everything. If the file cannot be used, the settings last only as long as the process. */
static GSettingsBackend *
create_backend (void)
{
  g_autofree char *folder = g_build_filename (g_get_user_config_dir (), "warpglass", NULL);
  g_autofree char *path = g_build_filename (folder, "settings.ini", NULL);

  if (g_strcmp0 (g_getenv ("GSETTINGS_BACKEND"), "memory") == 0
      || g_mkdir_with_parents (folder, 0700) != 0 || access (folder, W_OK) != 0
      || !repair_file (path))
    return g_memory_settings_backend_new ();
  watch_file (path);
  return g_keyfile_settings_backend_new (path, "/org/warpglass/Warpglass/", MAIN_GROUP);
}

GSettings *
wg_settings_get (const char *area)
{
  static GSettingsBackend *backend;
  static GHashTable *settings_by_id;
  g_autofree char *id = g_strjoin (".", WG_APP_ID, area, NULL);
  g_autoptr (GSettingsSchema) schema = NULL;

  if (settings_by_id == NULL)
    {
      settings_by_id = g_hash_table_new (g_str_hash, g_str_equal);
      schemas = find_schemas ();
      backend = create_backend ();
    }
  if (!g_hash_table_contains (settings_by_id, id))
    {
      schema = find_schema (area);
      g_assert (schema != NULL);
      g_hash_table_insert (settings_by_id, g_strdup (id),
                           g_settings_new_full (schema, backend, NULL));
    }
  return g_hash_table_lookup (settings_by_id, id);
}
