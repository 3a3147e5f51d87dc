/* A small modal window that Escape closes. */
#include "app/wg-dialog.h"

#include <glib/gi18n.h>

#define DIALOG_WIDTH 480

typedef struct
{
  GtkWindow *dialog;
  WgAcceptFunc accept;
  void *user_data;
} AcceptHandler;

static void
on_accept (GtkButton *button, const AcceptHandler *handler)
{
  g_autoptr (GtkWindow) dialog = g_object_ref (handler->dialog);

  if (handler->accept (dialog, handler->user_data))
    gtk_window_destroy (dialog);
}

static void
add_buttons (AdwHeaderBar *header, const char *accept_label, AcceptHandler handler)
{
  GtkWidget *cancel = gtk_button_new_with_mnemonic (_ ("_Cancel"));
  GtkWidget *accept = gtk_button_new_with_mnemonic (accept_label);
  AcceptHandler *kept = g_memdup2 (&handler, sizeof handler);

  g_object_set_data_full (G_OBJECT (accept), "handler", kept, g_free);
  g_signal_connect (accept, "clicked", G_CALLBACK (on_accept), kept);
  gtk_widget_add_css_class (accept, "suggested-action");
  gtk_actionable_set_action_name (GTK_ACTIONABLE (cancel), "window.close");
  adw_header_bar_set_show_start_title_buttons (header, FALSE);
  adw_header_bar_set_show_end_title_buttons (header, FALSE);
  adw_header_bar_pack_start (header, cancel);
  adw_header_bar_pack_end (header, accept);
  gtk_window_set_default_widget (handler.dialog, accept);
}

GtkWindow *
wg_dialog_present (GtkWidget *widget, const char *title, GtkWidget *content,
                   const char *accept_label, WgAcceptFunc accept, void *user_data)
{
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0);
  GtkWidget *header = adw_header_bar_new ();
  GtkEventController *keys = gtk_shortcut_controller_new ();
  GtkWindow *dialog = g_object_new (
      ADW_TYPE_WINDOW, "title", title, "modal", TRUE, "destroy-with-parent", TRUE, "transient-for",
      gtk_widget_get_root (widget), "default-width", DIALOG_WIDTH, "content", box, NULL);

  gtk_shortcut_controller_add_shortcut (
      GTK_SHORTCUT_CONTROLLER (keys), gtk_shortcut_new (gtk_keyval_trigger_new (GDK_KEY_Escape, 0),
                                                        gtk_named_action_new ("window.close")));
  gtk_widget_add_controller (GTK_WIDGET (dialog), keys);
  gtk_widget_set_vexpand (content, TRUE);
  gtk_box_append (GTK_BOX (box), header);
  gtk_box_append (GTK_BOX (box), content);
  if (accept_label != NULL)
    add_buttons (ADW_HEADER_BAR (header), accept_label,
                 (AcceptHandler){ .dialog = dialog, .accept = accept, .user_data = user_data });
  gtk_window_present (dialog);

  /* A form starts with the focus in its first field. */
  if (accept_label != NULL)
    gtk_widget_child_focus (content, GTK_DIR_TAB_FORWARD);
  return dialog;
}
