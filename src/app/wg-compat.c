/* The dialogs whose API differs between the oldest GTK that we support and the newest. */
#include "app/wg-compat.h"

#include <glib/gi18n.h>

#include "wg-config.h"

typedef struct
{
  GtkWidget *widget;
  WgChoose mode;
  char *action;
  char *extension; /* of the suggested name, with its dot; or NULL */
} Choice;

char *
wg_compat_complete_name (const char *path, const char *extension)
{
  g_autofree char *name = g_path_get_basename (path);
  g_autofree char *completed = g_strconcat (path, extension, NULL);

  /* The chooser has not asked whether that other file may be replaced. */
  if (strchr (name, '.') != NULL || g_file_test (completed, G_FILE_TEST_EXISTS))
    return g_strdup (path);
  return g_steal_pointer (&completed);
}

static void
deliver_file (const Choice *choice, GFile *file)
{
  const char *chosen = file != NULL ? g_file_peek_path (file) : NULL;
  g_autofree char *path =
      chosen != NULL ? wg_compat_complete_name (chosen, choice->extension) : NULL;

  if (path != NULL && gtk_widget_get_root (choice->widget) != NULL)
    gtk_widget_activate_action (choice->widget, choice->action, "^ay", path);
}

static void
deliver_files (const Choice *choice, GListModel *files)
{
  for (guint i = 0; files != NULL && i < g_list_model_get_n_items (files); i++)
    {
      g_autoptr (GFile) file = g_list_model_get_item (files, i);

      deliver_file (choice, file);
    }
}

static void
free_choice (Choice *choice)
{
  g_object_unref (choice->widget);
  g_free (choice->action);
  g_free (choice->extension);
  g_free (choice);
}

#if GTK_CHECK_VERSION(4, 10, 0)

static void
on_chosen (GObject *source, GAsyncResult *result, void *user_data)
{
  GtkFileDialog *dialog = GTK_FILE_DIALOG (source);
  Choice *choice = user_data;
  g_autoptr (GListModel) files = NULL;
  g_autoptr (GFile) file = NULL;

  if (choice->mode == WG_CHOOSE_OPEN_SEVERAL)
    files = gtk_file_dialog_open_multiple_finish (dialog, result, NULL);
  else if (choice->mode == WG_CHOOSE_FOLDER)
    file = gtk_file_dialog_select_folder_finish (dialog, result, NULL);
  else if (choice->mode == WG_CHOOSE_SAVE)
    file = gtk_file_dialog_save_finish (dialog, result, NULL);
  else
    file = gtk_file_dialog_open_finish (dialog, result, NULL);
  deliver_files (choice, files);
  deliver_file (choice, file);
  free_choice (choice);
}

static void
show_chooser (GtkWindow *parent, const char *title, const char *suggested_name, Choice *choice)
{
  g_autoptr (GtkFileDialog) dialog = gtk_file_dialog_new ();

  gtk_file_dialog_set_title (dialog, title);
  gtk_file_dialog_set_initial_name (dialog, suggested_name);
  if (choice->mode == WG_CHOOSE_OPEN_SEVERAL)
    gtk_file_dialog_open_multiple (dialog, parent, NULL, on_chosen, choice);
  else if (choice->mode == WG_CHOOSE_FOLDER)
    gtk_file_dialog_select_folder (dialog, parent, NULL, on_chosen, choice);
  else if (choice->mode == WG_CHOOSE_SAVE)
    gtk_file_dialog_save (dialog, parent, NULL, on_chosen, choice);
  else
    gtk_file_dialog_open (dialog, parent, NULL, on_chosen, choice);
}

#else

static void
on_response (GtkNativeDialog *dialog, int response, Choice *choice)
{
  g_autoptr (GListModel) files = NULL;

  if (response == GTK_RESPONSE_ACCEPT)
    files = gtk_file_chooser_get_files (GTK_FILE_CHOOSER (dialog));
  deliver_files (choice, files);
  free_choice (choice);
  g_object_unref (dialog);
}

static void
show_chooser (GtkWindow *parent, const char *title, const char *suggested_name, Choice *choice)
{
  GtkFileChooserAction action = choice->mode == WG_CHOOSE_SAVE ? GTK_FILE_CHOOSER_ACTION_SAVE
                                : choice->mode == WG_CHOOSE_FOLDER
                                    ? GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER
                                    : GTK_FILE_CHOOSER_ACTION_OPEN;
  GtkFileChooserNative *dialog = gtk_file_chooser_native_new (title, parent, action, NULL, NULL);

  gtk_file_chooser_set_select_multiple (GTK_FILE_CHOOSER (dialog),
                                        choice->mode == WG_CHOOSE_OPEN_SEVERAL);
  if (choice->mode == WG_CHOOSE_SAVE && suggested_name != NULL)
    gtk_file_chooser_set_current_name (GTK_FILE_CHOOSER (dialog), suggested_name);
  gtk_native_dialog_set_modal (GTK_NATIVE_DIALOG (dialog), TRUE);
  g_signal_connect (dialog, "response", G_CALLBACK (on_response), choice);
  gtk_native_dialog_show (GTK_NATIVE_DIALOG (dialog));
}

#endif

void
wg_compat_choose_file (GtkWidget *widget, WgChoose mode, const char *title,
                       const char *suggested_name, const char *action)
{
  Choice *choice = g_new (Choice, 1);

  *choice = (Choice){ .widget = g_object_ref (widget),
                      .mode = mode,
                      .action = g_strdup (action),
                      .extension = g_strdup (suggested_name != NULL ? strrchr (suggested_name, '.')
                                                                    : NULL) };
  show_chooser (GTK_WINDOW (gtk_widget_get_root (widget)), title, suggested_name, choice);
}

void
wg_compat_show_about (GtkWindow *parent)
{
#if ADW_CHECK_VERSION(1, 5, 0)
#define SHOW_ABOUT(parent, ...) adw_show_about_dialog (GTK_WIDGET (parent), __VA_ARGS__)
#else
#define SHOW_ABOUT adw_show_about_window
#endif
  SHOW_ABOUT (parent, "application-name", "Warpglass", "application-icon", WG_APP_ID, "version",
              WG_VERSION, "comments",
              _ ("What is this GPU, how fast is it really, and what is inside this tensor?"),
              "translator-credits", _ ("translator-credits"), NULL);
}

void
wg_compat_load_css (GtkCssProvider *provider, const char *css)
{
#if GTK_CHECK_VERSION(4, 12, 0)
  gtk_css_provider_load_from_string (provider, css);
#else
  gtk_css_provider_load_from_data (provider, css, -1);
#endif
}

static gboolean
leave_hidden_entry (void *window)
{
  GtkWidget *focus = gtk_window_get_focus (window);

  if (gtk_widget_get_mapped (window) && GTK_IS_TEXT (focus) && !gtk_widget_get_mapped (focus))
    {
      gtk_window_set_focus (window, NULL);
      gtk_widget_child_focus (window, GTK_DIR_TAB_FORWARD);
    }
  return G_SOURCE_REMOVE;
}

/* Not at once, since a search bar focuses its entry just before it shows it. */
static void
on_focus_moved (GtkWindow *window)
{
  if (GTK_IS_TEXT (gtk_window_get_focus (window)))
    g_idle_add_full (G_PRIORITY_HIGH, leave_hidden_entry, g_object_ref (window), g_object_unref);
}

static gboolean
do_nothing (void *data)
{
  return G_SOURCE_REMOVE;
}

/* In GTK 4.8 a label that takes the focus then looks at the widget that had it. If that one was
 * removed, losing the focus has just freed it; so it is kept until the main loop next runs. */
static void
hold_focused (GtkWindow *window)
{
  g_autoptr (GtkWidget) previous = g_object_steal_data (G_OBJECT (window), "held-focus");
  GtkWidget *focus = gtk_window_get_focus (window);

  if (!gtk_widget_get_mapped (GTK_WIDGET (window)))
    return;
  if (previous != NULL && gtk_widget_get_root (previous) == NULL)
    g_idle_add_full (G_PRIORITY_HIGH, do_nothing, g_steal_pointer (&previous), g_object_unref);
  if (focus != NULL)
    g_object_set_data_full (G_OBJECT (window), "held-focus", g_object_ref (focus), g_object_unref);
}

void
wg_compat_keep_focus_in_sight (GtkWindow *window)
{
  g_signal_connect (window, "notify::focus-widget", G_CALLBACK (hold_focused), NULL);
  g_signal_connect_after (window, "map", G_CALLBACK (hold_focused), NULL);
  g_signal_connect_after (window, "unmap", G_CALLBACK (hold_focused), NULL);
  g_signal_connect (window, "notify::focus-widget", G_CALLBACK (on_focus_moved), NULL);
}
