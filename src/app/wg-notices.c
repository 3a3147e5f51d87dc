/* The bars under the header. */
#include "app/wg-notices.h"

#include "app/wg-widgets.h"

/* Gives the bar, to which buttons can be added. */
static GtkBox *
add_bar (GtkBox *bars, GtkWidget *icon, const char *text, const char *classes)
{
  GtkBox *bar = wg_widgets_new_box (GTK_ORIENTATION_HORIZONTAL, 12, classes);

  gtk_box_append (bar, icon);
  gtk_box_append (bar, g_object_new (GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "hexpand", TRUE,
                                     "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR, "lines", 3,
                                     "ellipsize", PANGO_ELLIPSIZE_END, "tooltip-text", text, NULL));
  gtk_box_append (bars, GTK_WIDGET (bar));
  return bar;
}

static GtkBox *
add_busy_bar (GtkBox *bars, const char *text)
{
  return add_bar (bars, g_object_new (GTK_TYPE_SPINNER, "spinning", TRUE, NULL), text,
                  "notice-bar");
}

static GtkBox *
add_problem_bar (GtkBox *bars, const char *text)
{
  return add_bar (bars, gtk_image_new_from_icon_name ("dialog-warning-symbolic"), text,
                  "notice-bar problem");
}

static void
add_button (GtkBox *bar, const char *label, const char *action, const char *target)
{
  GtkWidget *button = gtk_button_new_with_label (label);

  gtk_widget_set_valign (button, GTK_ALIGN_CENTER);
  gtk_actionable_set_action_target (GTK_ACTIONABLE (button), "s", target);
  gtk_actionable_set_action_name (GTK_ACTIONABLE (button), action);
  gtk_box_append (bar, button);
}

static void
add_host_bar (GtkBox *bars, WgHost *host)
{
  const char *name = wg_host_get_name (host);
  const GError *error = wg_host_get_error (host);

  if (wg_host_is_busy (host) && (error != NULL || wg_host_get_listing (host) == NULL))
    {
      g_autofree char *text = g_strdup_printf (_ ("Connecting to %s…"), name);

      add_button (add_busy_bar (bars, text), _ ("Cancel"), "win.disconnect", name);
    }
  else if (error != NULL)
    {
      GtkBox *bar = add_problem_bar (bars, error->message);

      /* The host has no warpglass-cli. */
      if (g_error_matches (error, WG_ERROR, WG_ERROR_NOT_FOUND))
        add_button (bar, _ ("Copy Bundle"), "win.copy-bundle", name);
      add_button (bar, _ ("Try Again"), "win.connect-to", name);
      add_button (bar, _ ("Disconnect"), "win.disconnect", name);
    }
}

static WgWorkspace *
get_workspace (GtkBox *bars)
{
  return g_object_get_data (G_OBJECT (bars), "workspace");
}

static void
update (GtkBox *bars)
{
  WgWorkspace *workspace = get_workspace (bars);
  const char *notice = wg_workspace_get_compute_notice (workspace);
  GtkWidget *old;

  while ((old = gtk_widget_get_first_child (GTK_WIDGET (bars))) != NULL)
    gtk_box_remove (bars, old);
  if (notice != NULL)
    add_button (add_problem_bar (bars, notice), _ ("Keep the CPU"), "win.compute-device",
                wg_workspace_get_compute_id (workspace));
  for (guint i = 0; i < wg_workspace_count_hosts (workspace); i++)
    {
      WgHost *host = wg_workspace_get_host (workspace, i);

      /* The Devices page shows this machine's problems. */
      if (!wg_host_is_local (host))
        add_host_bar (bars, host);
    }
}

static void
on_hosts_changed (GListModel *hosts, guint position, guint n_removed, guint n_added, GtkBox *bars)
{
  for (guint i = position; i < position + n_added; i++)
    {
      g_autoptr (WgHost) host = g_list_model_get_item (hosts, i);

      g_signal_connect_object (host, "notify", G_CALLBACK (update), bars, G_CONNECT_SWAPPED);
    }
  update (bars);
}

GtkWidget *
wg_notices_new (WgWorkspace *workspace)
{
  GtkWidget *bars = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0);

  g_object_set_data_full (G_OBJECT (bars), "workspace", g_object_ref (workspace), g_object_unref);
  g_signal_connect_object (wg_workspace_get_hosts (workspace), "items-changed",
                           G_CALLBACK (on_hosts_changed), bars, 0);
  g_signal_connect_object (workspace, "notify::compute-notice", G_CALLBACK (update), bars,
                           G_CONNECT_SWAPPED);
  return bars;
}
