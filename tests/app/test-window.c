/* The window's shell: pages, the compute device, and the application's dialogs. */
#include "app/support/wg-app-test.h"
#include "app/wg-compat.h"
#include "app/wg-settings.h"
#include "support/wg-test-sshd.h"

static void
test_pages_are_remembered (void)
{
  WgWindow *window = wg_app_test_open_window ();
  AdwViewStack *stack;

  gtk_widget_activate_action (GTK_WIDGET (window), "win.page", "s", "bench");
  gtk_window_destroy (GTK_WINDOW (window));
  window = wg_app_test_open_window ();
  stack = wg_app_test_find_named (window, "page_stack");
  g_assert_cmpstr (adw_view_stack_get_visible_child_name (stack), ==, "bench");
  wg_app_test_close_window (window);
}

static void
test_first_page_and_menu_follow (void)
{
  WgWindow *window = wg_app_test_open_window ();
  GtkMenuButton *menu = wg_app_test_find_named (window, "menu_button");

  wg_test_wait (wg_app_test_find_text (window, "Run Benchmarks") != NULL);
  g_assert_null (gtk_menu_button_get_popover (menu));
  gtk_menu_button_popup (menu);
  wg_test_wait (wg_app_test_find_text (menu, "Connect to Host") != NULL);
  gtk_menu_button_popdown (menu);
  wg_app_test_close_window (window);
}

static void
test_names_get_their_extension (void)
{
  static const struct
  {
    const char *typed;
    const char *extension;
    const char *expected;
  } cases[] = {
    { "figure", ".pdf", "figure.pdf" },
    { "figure.svg", ".pdf", "figure.svg" },
    { "figure", NULL, "figure" },
    { "taken", ".pdf", "taken" },
  };

  wg_test_write ("taken.pdf", "", -1);
  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *path =
          wg_compat_complete_name (wg_test_scratch_path (cases[i].typed), cases[i].extension);

      g_assert_cmpstr (path, ==, wg_test_scratch_path (cases[i].expected));
    }
}

static void
test_dialogs (void)
{
  static const struct
  {
    const char *action;
    const char *text;
  } dialogs[] = {
    { "app.preferences", "Follow the System" },
    { "app.shortcuts", "Open a file" },
    { "win.connect", "Launch prefix" },
  };
  WgWindow *window = wg_app_test_open_window ();

  for (size_t i = 0; i < G_N_ELEMENTS (dialogs); i++)
    {
      gtk_widget_activate_action (GTK_WIDGET (window), dialogs[i].action, NULL);
      wg_test_wait (wg_app_test_find_dialog (window) != NULL);
      wg_test_wait (wg_app_test_find_text (wg_app_test_find_dialog (window), dialogs[i].text));
      gtk_window_destroy (wg_app_test_find_dialog (window));
    }
  wg_app_test_close_window (window);
}

static void
test_toast_is_plain_text (void)
{
  WgWindow *window = wg_app_test_open_window ();

  wg_workspace_toast (wg_window_get_workspace (window), "first");
  wg_workspace_toast (wg_window_get_workspace (window), "%s", "<b>a & b");
  wg_test_wait (wg_app_test_find_text (window, "<b>a & b"));
  wg_app_test_close_window (window);
}

static WgWindow *
reopen_with (WgWindow *window, const char *visible_devices)
{
  gtk_window_destroy (GTK_WINDOW (window));
  g_setenv ("CUDA_VISIBLE_DEVICES", visible_devices, TRUE);
  return wg_app_test_open_window ();
}

static void
test_compute_follows_uuid (void)
{
  WgWindow *window;

  if (!wg_test_simulate_gpus ("A100,T4"))
    return;
  window = wg_app_test_open_window ();
  g_assert_cmpstr (wg_workspace_get_compute_id (wg_window_get_workspace (window)), ==, "cuda:0");
  gtk_drop_down_set_selected (wg_app_test_find_named (window, "compute-selector"), 2);
  g_assert_cmpstr (wg_workspace_get_compute_id (wg_window_get_workspace (window)), ==, "cuda:1");

  window = reopen_with (window, "1,0");
  g_assert_cmpstr (wg_workspace_get_compute_id (wg_window_get_workspace (window)), ==, "cuda:0");
  wg_test_wait (wg_app_test_find_text (wg_app_test_find_named (window, "compute-selector"), "T4"));

  window = reopen_with (window, "0");
  g_assert_cmpstr (wg_workspace_get_compute_id (wg_window_get_workspace (window)), ==, "cpu");
  wg_test_wait (wg_app_test_find_text (window, "has gone, so the CPU computes instead"));
  wg_app_test_click (window, "Keep the CPU");
  g_assert_null (wg_app_test_find_text (window, "so the CPU computes instead"));

  wg_app_test_close_window (window);
  g_unsetenv ("CUDA_VISIBLE_DEVICES");
  wg_test_simulate_gpus (NULL);
}

static void
count_call (guint *count)
{
  (*count)++;
}

/* A new listing replaces the selector's items, which must not pass for a choice by the user. */
static void
test_new_listing_keeps_the_choice (void)
{
  if (!wg_test_simulate_gpus ("A100,T4"))
    return;

  WgWindow *window = wg_app_test_open_window ();
  WgWorkspace *workspace = wg_window_get_workspace (window);
  WgHost *host = wg_workspace_get_local_host (workspace);
  GtkDropDown *selector = wg_app_test_find_named (window, "compute-selector");
  g_autoptr (GVariant) stored =
      g_settings_get_user_value (wg_settings_get (NULL), "compute-device");
  guint n_changes = 0;

  g_assert_null (stored);
  g_assert_cmpuint (g_list_model_get_n_items (wg_workspace_get_usable_devices (workspace)), ==, 3);
  g_signal_connect_swapped (workspace, "notify::compute-device", G_CALLBACK (count_call),
                            &n_changes);
  wg_workspace_set_compute (workspace, host, "cuda:1");
  g_assert_cmpuint (n_changes, ==, 1);

  wg_host_refresh (host);
  wg_test_wait (!wg_host_is_busy (host));
  g_assert_cmpuint (n_changes, ==, 1);
  g_assert_cmpuint (gtk_drop_down_get_selected (selector), ==, 2);
  wg_app_test_close_window (window);
  wg_test_simulate_gpus (NULL);
}

static void
connect_by_dialog (WgWindow *window, const char *name)
{
  GtkWindow *dialog;

  gtk_widget_activate_action (GTK_WIDGET (window), "win.connect", NULL);
  dialog = wg_app_test_await_dialog (window);
  gtk_editable_set_text (wg_app_test_find_named (dialog, "host-entry"), "-oProxyCommand=x");
  wg_app_test_click (dialog, "Connect");
  wg_test_wait (wg_app_test_find_text (dialog, "is not a host name"));
  gtk_editable_set_text (wg_app_test_find_named (dialog, "host-entry"), name);
  wg_app_test_click (dialog, "Connect");
}

static void
test_hosts (void)
{
  WgWorkspace *workspace;
  WgWindow *window;
  WgHost *box;

  if (!wg_test_sshd_start ())
    {
      g_test_skip ("sshd is not installed");
      return;
    }
  window = wg_app_test_open_window ();
  workspace = wg_window_get_workspace (window);
  connect_by_dialog (window, "bare");
  wg_test_wait (wg_app_test_find_text (window, "bare has no warpglass-cli"));
  g_assert_nonnull (wg_app_test_find_text (window, "Copy Bundle"));
  wg_app_test_click (window, "Disconnect");

  connect_by_dialog (window, "box");
  box = wg_workspace_find_host (workspace, "box");
  wg_test_wait (wg_host_get_listing (box) != NULL);
  gtk_drop_down_set_selected (wg_app_test_find_named (window, "compute-selector"), 1);
  g_assert_true (wg_workspace_is_compute (workspace, box, "cpu"));

  /* The page watches the host's sensors until the host goes. */
  wg_test_wait (wg_test_sshd_count_processes () > 0);
  gtk_widget_activate_action (GTK_WIDGET (window), "win.disconnect", "s", "box");
  g_assert_true (
      wg_workspace_is_compute (workspace, wg_workspace_get_local_host (workspace), "cpu"));
  wg_test_wait (wg_test_sshd_count_processes () == 0);
  wg_app_test_close_window (window);
  wg_test_sshd_stop ();
}

int
main (int argc, char **argv)
{
  wg_app_test_init (&argc, &argv);
  g_test_add_func ("/window/pages-are-remembered", test_pages_are_remembered);
  g_test_add_func ("/window/first-page-and-menu-follow", test_first_page_and_menu_follow);
  g_test_add_func ("/window/names-get-their-extension", test_names_get_their_extension);
  g_test_add_func ("/window/dialogs", test_dialogs);
  g_test_add_func ("/window/toast-is-plain-text", test_toast_is_plain_text);
  g_test_add_func ("/window/compute-follows-uuid", test_compute_follows_uuid);
  g_test_add_func ("/window/new-listing-keeps-the-choice", test_new_listing_keeps_the_choice);
  g_test_add_func ("/window/hosts", test_hosts);
  return g_test_run ();
}
