/* The dialogs that ask for a host, and for a file on one. */
#include "app/wg-host-dialogs.h"

#include "app/wg-dialog.h"
#include "app/wg-settings.h"
#include "client/wg-ssh-config.h"

#define HEIGHT_WITH_KNOWN_HOSTS 440

/* The builder lives as long as the dialog's content, and carries the dialog's state. */
static GtkBuilder *
present_form (GtkWidget *parent, WgWorkspace *workspace, const char *resource, const char *title,
              const char *accept_label, WgAcceptFunc accept)
{
  GtkBuilder *builder = gtk_builder_new_from_resource (resource);
  GtkWindow *dialog =
      wg_dialog_present (parent, title, GTK_WIDGET (gtk_builder_get_object (builder, "form")),
                         accept_label, accept, builder);

  g_object_set_data (G_OBJECT (builder), "workspace", workspace);
  g_object_set_data_full (G_OBJECT (dialog), "builder", builder, g_object_unref);
  return builder;
}

static GtkEditable *
get_entry (GtkBuilder *builder, const char *id)
{
  return GTK_EDITABLE (gtk_builder_get_object (builder, id));
}

static gboolean
accept_host (GtkWindow *dialog, void *builder)
{
  WgWorkspace *workspace = g_object_get_data (builder, "workspace");
  const char *prefix = gtk_editable_get_text (get_entry (builder, "prefix"));
  g_autofree char *name =
      g_strstrip (g_strdup (gtk_editable_get_text (get_entry (builder, "host"))));
  g_autoptr (GError) error = NULL;

  if (wg_workspace_connect (workspace, name, prefix, &error) != NULL)
    return TRUE;
  g_object_set (gtk_builder_get_object (builder, "problem"), "label", error->message, "visible",
                TRUE, NULL);
  return FALSE;
}

static void
on_host_typed (GtkEditable *entry, GtkBuilder *builder)
{
  g_autofree char *prefix = wg_workspace_dup_prefix (gtk_editable_get_text (entry));

  if (prefix[0] != '\0')
    gtk_editable_set_text (get_entry (builder, "prefix"), prefix);
}

static void
on_known_host (AdwPreferencesRow *row, GtkBuilder *builder)
{
  /* Emptying the name first makes it change, and so fill in the prefix, even if it is the same. */
  gtk_editable_set_text (get_entry (builder, "prefix"), "");
  gtk_editable_set_text (get_entry (builder, "host"), "");
  gtk_editable_set_text (get_entry (builder, "host"), adw_preferences_row_get_title (row));
  gtk_widget_grab_focus (GTK_WIDGET (get_entry (builder, "host")));
}

static void
add_known_host (GtkBuilder *builder, const char *name)
{
  GObject *group = gtk_builder_get_object (builder, "known");
  GtkWidget *row = g_object_new (ADW_TYPE_ACTION_ROW, "use-markup", FALSE, "title", name,
                                 "activatable", TRUE, NULL);

  g_signal_connect_object (row, "activated", G_CALLBACK (on_known_host), builder, 0);
  adw_preferences_group_add (ADW_PREFERENCES_GROUP (group), row);
  gtk_widget_set_visible (GTK_WIDGET (group), TRUE);
  g_object_set (gtk_builder_get_object (builder, "form"), "height-request", HEIGHT_WITH_KNOWN_HOSTS,
                NULL);
}

void
wg_host_dialogs_ask_for_host (GtkWidget *parent, WgWorkspace *workspace)
{
  GtkBuilder *builder =
      present_form (parent, workspace, "/org/warpglass/Warpglass/ui/wg-connect-form.ui",
                    _ ("Connect to Host"), _ ("C_onnect"), accept_host);
  g_autoptr (GVariant) used = g_settings_get_value (wg_settings_get (NULL), "hosts");
  g_autofree char *ssh_dir = g_build_filename (g_get_home_dir (), ".ssh", NULL);
  g_auto (GStrv) configured = wg_ssh_config_list_hosts (ssh_dir);
  GVariantIter iter;
  const char *name;

  g_signal_connect_object (get_entry (builder, "host"), "changed", G_CALLBACK (on_host_typed),
                           builder, 0);
  g_variant_iter_init (&iter, used);
  while (g_variant_iter_next (&iter, "{&s&s}", &name, NULL))
    add_known_host (builder, name);
  for (char **host = configured; *host != NULL; host++)
    if (!g_variant_lookup (used, *host, "&s", NULL))
      add_known_host (builder, *host);
}

static gboolean
accept_path (GtkWindow *dialog, void *builder)
{
  WgWorkspace *workspace = g_object_get_data (builder, "workspace");
  WgHost *host = wg_workspace_find_host (workspace, g_object_get_data (builder, "host"));
  const char *path = gtk_editable_get_text (get_entry (builder, "path"));

  if (path[0] == '\0')
    return FALSE;
  /* No shell expands "~/". The server starts in the home folder, so a relative path does as well.
   */
  if (g_str_has_prefix (path, "~/"))
    path += strlen ("~/");
  if (host != NULL)
    wg_workspace_open_file (workspace, host, path);
  return TRUE;
}

void
wg_host_dialogs_ask_for_path (GtkWidget *parent, WgWorkspace *workspace, WgHost *host)
{
  g_autofree char *title = g_strdup_printf (_ ("Open File on %s"), wg_host_get_name (host));
  GtkBuilder *builder =
      present_form (parent, workspace, "/org/warpglass/Warpglass/ui/wg-remote-path-form.ui", title,
                    _ ("_Open"), accept_path);

  g_object_set_data_full (G_OBJECT (builder), "host", g_strdup (wg_host_get_name (host)), g_free);
}
