/* Hides the differences between the oldest GTK that we support and the newest. */
#include "app/wg-compat.h"

#include <glib/gi18n.h>

#include "wg-config.h"

typedef struct
{
  GtkWidget *widget;
  WgChoose mode;
  char *action;
  char *extension; /* of the suggested name, with its dot; or NULL */
} FileRequest;

char *
wg_compat_complete_name (const char *path, const char *extension)
{
  g_autofree char *name = g_path_get_basename (path);
  g_autofree char *completed = g_strconcat (path, extension, NULL);

  /* If the completed name exists, it is not used: the chooser has not asked about replacing it. */
  if (strchr (name, '.') != NULL || g_file_test (completed, G_FILE_TEST_EXISTS))
    return g_strdup (path);
  return g_steal_pointer (&completed);
}

static void
deliver_file (const FileRequest *request, GFile *file)
{
  /* The widget has no root if its window was closed meanwhile. */
  if (file == NULL || g_file_peek_path (file) == NULL
      || gtk_widget_get_root (request->widget) == NULL)
    return;

  g_autofree char *path = wg_compat_complete_name (g_file_peek_path (file), request->extension);

  gtk_widget_activate_action (request->widget, request->action, "^ay", path);
}

static void
deliver_files (const FileRequest *request, GListModel *files)
{
  for (guint i = 0; files != NULL && i < g_list_model_get_n_items (files); i++)
    {
      g_autoptr (GFile) file = g_list_model_get_item (files, i);

      deliver_file (request, file);
    }
}

static void
free_request (FileRequest *request)
{
  g_object_unref (request->widget);
  g_free (request->action);
  g_free (request->extension);
  g_free (request);
}

#if GTK_CHECK_VERSION(4, 10, 0)

static void
on_chosen (GObject *source, GAsyncResult *result, void *user_data)
{
  GtkFileDialog *dialog = GTK_FILE_DIALOG (source);
  FileRequest *request = user_data;
  g_autoptr (GListModel) files = NULL;
  g_autoptr (GFile) file = NULL;

  if (request->mode == WG_CHOOSE_OPEN_SEVERAL)
    files = gtk_file_dialog_open_multiple_finish (dialog, result, NULL);
  else if (request->mode == WG_CHOOSE_FOLDER)
    file = gtk_file_dialog_select_folder_finish (dialog, result, NULL);
  else if (request->mode == WG_CHOOSE_SAVE)
    file = gtk_file_dialog_save_finish (dialog, result, NULL);
  else
    file = gtk_file_dialog_open_finish (dialog, result, NULL);
  deliver_files (request, files);
  deliver_file (request, file);
  free_request (request);
}

static void
show_chooser (GtkWindow *parent, const char *title, const char *suggested_name,
              FileRequest *request)
{
  g_autoptr (GtkFileDialog) dialog = gtk_file_dialog_new ();

  gtk_file_dialog_set_title (dialog, title);
  gtk_file_dialog_set_initial_name (dialog, suggested_name);
  if (request->mode == WG_CHOOSE_OPEN_SEVERAL)
    gtk_file_dialog_open_multiple (dialog, parent, NULL, on_chosen, request);
  else if (request->mode == WG_CHOOSE_FOLDER)
    gtk_file_dialog_select_folder (dialog, parent, NULL, on_chosen, request);
  else if (request->mode == WG_CHOOSE_SAVE)
    gtk_file_dialog_save (dialog, parent, NULL, on_chosen, request);
  else
    gtk_file_dialog_open (dialog, parent, NULL, on_chosen, request);
}

#else

static void
on_response (GtkNativeDialog *dialog, int response, FileRequest *request)
{
  g_autoptr (GListModel) files = NULL;

  if (response == GTK_RESPONSE_ACCEPT)
    files = gtk_file_chooser_get_files (GTK_FILE_CHOOSER (dialog));
  deliver_files (request, files);
  free_request (request);
  g_object_unref (dialog);
}

static void
show_chooser (GtkWindow *parent, const char *title, const char *suggested_name,
              FileRequest *request)
{
  static const GtkFileChooserAction actions[] = {
    [WG_CHOOSE_OPEN] = GTK_FILE_CHOOSER_ACTION_OPEN,
    [WG_CHOOSE_OPEN_SEVERAL] = GTK_FILE_CHOOSER_ACTION_OPEN,
    [WG_CHOOSE_FOLDER] = GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER,
    [WG_CHOOSE_SAVE] = GTK_FILE_CHOOSER_ACTION_SAVE,
  };
  GtkFileChooserNative *dialog =
      gtk_file_chooser_native_new (title, parent, actions[request->mode], NULL, NULL);

  gtk_file_chooser_set_select_multiple (GTK_FILE_CHOOSER (dialog),
                                        request->mode == WG_CHOOSE_OPEN_SEVERAL);
  if (request->mode == WG_CHOOSE_SAVE && suggested_name != NULL)
    gtk_file_chooser_set_current_name (GTK_FILE_CHOOSER (dialog), suggested_name);
  gtk_native_dialog_set_modal (GTK_NATIVE_DIALOG (dialog), TRUE);
  g_signal_connect (dialog, "response", G_CALLBACK (on_response), request);
  gtk_native_dialog_show (GTK_NATIVE_DIALOG (dialog));
}

#endif

void
wg_compat_choose_file (GtkWidget *widget, WgChoose mode, const char *title,
                       const char *suggested_name, const char *action)
{
  FileRequest *request = g_new0 (FileRequest, 1);

  request->widget = g_object_ref (widget);
  request->mode = mode;
  request->action = g_strdup (action);
  if (suggested_name != NULL)
    request->extension = g_strdup (strrchr (suggested_name, '.'));
  show_chooser (GTK_WINDOW (gtk_widget_get_root (widget)), title, suggested_name, request);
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

/* The check waits for the main loop, since a search bar focuses its entry just before showing it.
 */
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
keep_focused_widget_alive (GtkWindow *window)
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
  g_signal_connect (window, "notify::focus-widget", G_CALLBACK (keep_focused_widget_alive), NULL);
  g_signal_connect_after (window, "map", G_CALLBACK (keep_focused_widget_alive), NULL);
  g_signal_connect_after (window, "unmap", G_CALLBACK (keep_focused_widget_alive), NULL);
  g_signal_connect (window, "notify::focus-widget", G_CALLBACK (on_focus_moved), NULL);
}
