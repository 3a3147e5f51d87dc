/* The Tensors page: opening, looking and exporting, through its actions. */
#include <math.h>
#include <signal.h>
#include <unistd.h>

#include "app/console/wg-console-editor.h"
#include "app/support/wg-tensors-fixture.h"
#include "app/tensors/wg-tensors-page.h"
#include "support/wg-test-sshd.h"

static void
test_find_the_nan (Fixture *fixture, const void *data)
{
  g_auto (WgTestMatrix) matrix = wg_test_matrix_new ("1500x2000");
  WgCanvas *canvas;

  matrix.values[931 * 2000 + 1717] = NAN;
  matrix.values[1400 * 2000] = -INFINITY;
  canvas = open_matrix (fixture, &matrix, "<b>&.npy");
  see ("<b>&");
  assert_saved (fixture, "viewer.export-picture-path", "overview.png", "PNG");
  g_assert_cmpint (
      wg_test_count_pixels (wg_test_scratch_path ("overview.png"), WG_COLOR_NAN, NULL, NULL), >, 0);

  wg_app_test_click (fixture->page, "Find NaN");
  see ("[931, 1717] = nan");
  see ("0 11111111 1");
  settle (fixture, "canvas_a");
  g_assert_nonnull (wg_canvas_get_heatmap (canvas).grid->labels);
  assert_saved (fixture, "viewer.export-picture-path", "cells.svg", ">nan</text>");
  act ("viewer.find", "s", "next");
  see ("[1400, 0] = -inf");
  act ("viewer.find", "s", "max");
  see ("[0, 999] = 499.0");
  act ("viewer.tiles", "s", "16x32");
  act ("viewer.go-to-index", "s", "35, 70");
  see ("block (x 2, y 2), thread (x 6, y 3)");
}

static void
test_selection (Fixture *fixture, const void *data)
{
  g_auto (WgTestMatrix) matrix = wg_test_matrix_new ("20x30");

  wg_view_state_select (get_view_state (open_matrix (fixture, &matrix, "region.npy")), 3, 1, 1, 0);
  see ("[0:2, 1:4]");
  see ("-483");
  act ("viewer.copy", NULL);
  see ("Copied as text");
  assert_saved (fixture, "viewer.export-slice-path", "region.csv", "-499.0,-498.0,-497.0\n-469.0,");
  act ("viewer.export-slice-path", "^ay", wg_test_scratch_path ("missing/region.npy"));
  see ("No such file");
}

static void *
find_controller (void *widget, GType type)
{
  g_autoptr (GListModel) controllers = gtk_widget_observe_controllers (widget);

  for (guint i = 0; i < g_list_model_get_n_items (controllers); i++)
    {
      g_autoptr (GObject) controller = g_list_model_get_item (controllers, i);

      if (G_OBJECT_TYPE (controller) == type)
        return controller;
    }
  g_assert_not_reached ();
}

static void
press (void *widget, guint key, GdkModifierType state)
{
  g_autoptr (GListModel) controllers = gtk_widget_observe_controllers (widget);
  gboolean handled = FALSE;

  for (guint i = 0; !handled && i < g_list_model_get_n_items (controllers); i++)
    {
      g_autoptr (GObject) controller = g_list_model_get_item (controllers, i);

      if (GTK_IS_EVENT_CONTROLLER_KEY (controller))
        g_signal_emit_by_name (controller, "key-pressed", key, 0, state, &handled);
    }
  g_assert_true (handled);
}

static void
test_pointer_and_keys (Fixture *fixture, const void *data)
{
  g_auto (WgTestMatrix) matrix = wg_test_matrix_new ("1200x1300");
  WgProjection projection;
  WgCanvas *canvas;

  matrix.values[700 * 1300 + 900] = NAN;
  canvas = open_matrix (fixture, &matrix, "pointed.npy");
  projection = wg_canvas_get_projection (canvas);
  g_signal_emit_by_name (find_controller (canvas, GTK_TYPE_EVENT_CONTROLLER_MOTION), "motion",
                         wg_projection_page_x (&projection, 900) + 3,
                         wg_projection_page_y (&projection, 700) - 2);
  see ("[700, 900] = nan");

  act ("viewer.go-to-index", "s", "0, 0");
  for (int i = 0; i < 30; i++)
    press (canvas, GDK_KEY_Right, 0);
  press (canvas, GDK_KEY_Down, GDK_SHIFT_MASK);
  see ("[1, 30] = -170.0");
  see ("[0:2, 30]");
  projection = wg_canvas_get_projection (canvas);
  g_assert_cmpfloat (projection.left, >, 0);

  press (wg_app_test_find_named (fixture->page, "histogram"), GDK_KEY_Left, GDK_SHIFT_MASK);
  g_assert_cmpfloat_with_epsilon (wg_canvas_get_heatmap (canvas).scale.high, 479, 1);
}

static void
test_any_rank (Fixture *fixture, const void *data)
{
  static const char *const shapes[] = { "", "7", "0x3", "1x1x9" };
  g_auto (WgTestMatrix) heads = wg_test_matrix_new ("3x4x5x6");
  WgViewState *view_state = get_view_state (open_matrix (fixture, &heads, "heads.npy"));

  g_assert_true (view_state->view.panel_axis == 1 && wg_view_get_depth (&view_state->view) == 3);
  act ("viewer.go-to-index", "s", "1, 2, 3, 4");
  see ("[1, 2, 3, 4] = -298.0");
  act ("viewer.step", "i", 1);
  see ("[2, 2, 3, 4] = -178.0");
  wg_view_state_assign_axis (view_state, 0, &view_state->view.row_axis, -1);
  g_assert_true (view_state->view.row_axis == 0 && wg_view_get_depth (&view_state->view) == 5);
  settle (fixture, "canvas_a");

  for (size_t i = 0; i < G_N_ELEMENTS (shapes); i++)
    {
      g_auto (WgTestMatrix) matrix = wg_test_matrix_new (shapes[i]);

      act ("tensors.close", NULL);
      open_matrix (fixture, &matrix, "rank.npy");
      g_assert_cmpint (view_state->ndim, ==, matrix.ndim);
      act ("viewer.find", "s", "min");
      see (matrix.count > 0 ? "] = -500.0" : "no finite element");
    }
}

static void
test_health_table (Fixture *fixture, const void *data)
{
  float values[300];

  for (int i = 0; i < 300; i++)
    values[i] = i == 123 ? NAN : (float) (i * 7 % 300);
  act ("win.open-path", "^ay", write_checkpoint ("model.safetensors", values, 300));
  see ("300 tensors · 1 holds NaN or infinity");
  g_assert_true (table_has (fixture, 0, "layer.123.bias")
                 && table_has (fixture, 3, "layer.2.bias"));

  gtk_widget_activate_action (wg_app_test_find_named (fixture->page, "table"), "table.sort-by", "u",
                              7);
  wg_test_wait (table_has (fixture, 0, "layer.257.bias"));
  gtk_editable_set_text (wg_app_test_find_named (fixture->page, "search_entry"), "LAYER.29");
  wg_test_wait (get_table (fixture)->len == 11);
  press (wg_app_test_find_type (wg_app_test_find_named (fixture->page, "table"), WG_TYPE_ROW_VIEW),
         GDK_KEY_Return, 0);
  see ("layer.299.bias");
  act ("tensors.show", "s", "layer.123.bias");
  see ("Find NaN");
}

static void
enter (void *root, const char *entry, const char *text)
{
  gtk_editable_set_text (wg_app_test_find_named (root, entry), text);
  g_signal_emit_by_name (wg_app_test_find_named (root, entry), "activate");
}

static void
test_search (Fixture *fixture, const void *data)
{
  float values[300] = { [7] = NAN };
  void *search;

  act ("win.open-path", "^ay", write_checkpoint ("model.safetensors", values, 300));
  see ("1 holds NaN or infinity");
  wg_app_test_settle (100);
  search = wg_app_test_find_named (fixture->page, "search_entry");
  gtk_editable_set_text (search, "nothing");
  wg_test_wait (wg_app_test_find_text (wg_app_test_find_named (fixture->page, "table"),
                                       "No tensor has such a name")
                != NULL);
  wg_app_test_settle (100);
  gtk_editable_set_text (search, "7.");
  wg_test_wait (get_table (fixture)->len == 30);
  g_assert_true (table_has (fixture, 0, "layer.7.bias") && table_has (fixture, 1, "layer.17.bias"));
  enter (fixture->page, "search_entry", "217");
  settle (fixture, "canvas_a");
  see ("layer.217.bias");
}

static void
test_sidebar (Fixture *fixture, const void *data)
{
  float values[300] = { 0 };
  WgRowView *list;

  act ("win.open-path", "^ay", write_checkpoint ("model.safetensors", values, 300));
  see ("no NaN or infinity");
  list =
      wg_app_test_find_type (wg_app_test_find_named (fixture->page, "sidebar"), WG_TYPE_ROW_VIEW);
  g_assert_cmpuint (wg_row_view_get_rows (list)->len, ==, 302);
  press (list, GDK_KEY_Down, 0);
  press (list, GDK_KEY_Return, 0);
  g_assert_cmpuint (wg_row_view_get_rows (list)->len, ==, 2);
  press (list, GDK_KEY_Right, 0);
  press (list, GDK_KEY_End, 0);
  see ("layer.299.bias");

  /* Opened again with fewer tensors, it must not touch the rows that have gone. */
  act ("win.open-path", "^ay", write_checkpoint ("model.safetensors", values, 1));
  see ("layer.0.bias");
  wg_test_wait (wg_row_view_get_rows (list)->len == 2);
}

/* A checkpoint of one-byte tensors with these names, which need no escapes in JSON. */
static const char *
write_named (const char *name, const char *const *names)
{
  g_autoptr (GString) file = g_string_new ("12345678{\"__metadata__\": {\"<i>\": \"&amp;\"}");
  guint64 length;
  int count = 0;

  for (; names[count] != NULL; count++)
    g_string_append_printf (
        file, ", \"%s\": {\"dtype\": \"U8\", \"shape\": [1], \"data_offsets\": [%d, %d]}",
        names[count], count, count + 1);
  length = g_string_append_c (file, '}')->len - sizeof length;
  memcpy (file->str, &length, sizeof length);
  while (count-- > 0)
    g_string_append_c (file, 1);
  return wg_test_write (name, file->str, (gssize) file->len);
}

static void
test_names (Fixture *fixture, const void *data)
{
  const char *longest = "model.layers.27.post_attention_layernorm.weight";
  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (fixture->page, longest);
  GtkWidget *table;
  int width;

  act ("win.open-path", "^ay",
       write_named ("<u>_&.safetensors", (const char *[]){ "<b>", "=1+1", longest, NULL }));
  see ("no NaN or infinity");
  table = wg_app_test_find_named (fixture->page, "table");
  g_assert_nonnull (wg_app_test_find_text (table, "<u>_&.safetensors"));
  g_assert_nonnull (wg_app_test_find_text (table, "<b>"));
  pango_layout_get_pixel_size (layout, &width, NULL);
  wg_test_wait (gtk_widget_get_width (wg_app_test_find_text (table, longest)) >= width);
  gtk_menu_button_popup (wg_app_test_find_named (table, "metadata_button"));
  see ("<i>  &amp;");
  gtk_menu_button_popdown (wg_app_test_find_named (table, "metadata_button"));

  act ("tensors.show", "s", "<b>");
  settle (fixture, "canvas_a");
  assert_saved (fixture, "viewer.export-picture-path", "<b>.svg", ">&lt;b&gt;</text>");
  g_assert_nonnull (
      wg_app_test_find_text (open_dialog (fixture, "tensors.compare"), "<b> — <u>_&.safetensors"));
  wg_app_test_click (wg_app_test_find_dialog (fixture->window), "Compare");
  see ("<b> against =1+1");

  act ("win.open-path", "^ay", wg_test_scratch_path ("<s>.npy"));
  see ("Cannot Read “<s>.npy”");
}

static void
test_drop (Fixture *fixture, const void *data)
{
  g_auto (WgTestMatrix) first = wg_test_matrix_new ("2x3");
  g_auto (WgTestMatrix) second = wg_test_matrix_new ("4x5");
  g_autoptr (GFile) a = g_file_new_for_path (wg_test_matrix_save (&first, "first.npy"));
  g_autoptr (GFile) b = g_file_new_for_path (wg_test_matrix_save (&second, "second one.npy"));
  g_auto (GValue) files = G_VALUE_INIT;
  gboolean taken = FALSE;

  wg_window_show_page (fixture->window, "devices");
  g_value_take_boxed (g_value_init (&files, GDK_TYPE_FILE_LIST),
                      gdk_file_list_new_from_array ((GFile *[]){ a, b }, 2));
  g_signal_emit_by_name (find_controller (fixture->window, GTK_TYPE_DROP_TARGET), "drop", &files,
                         0.0, 0.0, &taken);
  g_assert_true (taken);
  see ("float32 [2, 3]");
  g_assert_cmpint (get_view_state (settle (fixture, "canvas_a"))->shape[1], ==, 5);
  act ("tensors.close", NULL);
  g_assert_cmpint (get_view_state (settle (fixture, "canvas_a"))->shape[1], ==, 3);
}

static void
test_wheel_and_drag (Fixture *fixture, const void *data)
{
  g_auto (WgTestMatrix) matrix = wg_test_matrix_new ("1000x1000");
  WgCanvas *canvas = open_matrix (fixture, &matrix, "moved.npy");
  WgProjection before = wg_canvas_get_projection (canvas);
  WgProjection after;
  double x = wg_projection_page_x (&before, 400);
  double y = wg_projection_page_y (&before, 600);
  void *drag = find_controller (canvas, GTK_TYPE_GESTURE_DRAG);
  gboolean handled;

  g_signal_emit_by_name (find_controller (canvas, GTK_TYPE_EVENT_CONTROLLER_MOTION), "motion", x,
                         y);
  g_signal_emit_by_name (find_controller (canvas, GTK_TYPE_EVENT_CONTROLLER_SCROLL), "scroll", 0.0,
                         -6.0, &handled);
  after = wg_canvas_get_projection (canvas);
  g_assert_cmpfloat (after.scale_x, >, 7 * before.scale_x);
  g_assert_cmpfloat_with_epsilon (wg_projection_page_x (&after, 400), x, 1);

  g_signal_emit_by_name (drag, "drag-begin", x, y);
  g_signal_emit_by_name (drag, "drag-update", 30.0, -20.0);
  g_signal_emit_by_name (drag, "drag-end", 30.0, -20.0);
  after = wg_canvas_get_projection (canvas);
  g_assert_cmpfloat_with_epsilon (wg_projection_page_x (&after, 400), x + 30, 1);
  g_assert_cmpfloat_with_epsilon (wg_projection_page_y (&after, 600), y - 20, 1);

  act ("viewer.zoom-fit", NULL);
  act ("viewer.zoom-in", NULL);
  g_assert_cmpfloat (get_view_state (canvas)->viewport.zoom, ==, 2);
}

static void
test_forms (Fixture *fixture, const void *data)
{
  g_auto (WgTestMatrix) matrix = wg_test_matrix_new ("40x50");
  WgCanvas *canvas = open_matrix (fixture, &matrix, "asked.npy");
  GtkWindow *dialog = open_dialog (fixture, "viewer.choose-tiles");

  gtk_spin_button_set_value (wg_app_test_find_named (dialog, "rows"), 8);
  wg_app_test_click (dialog, "Show");
  dialog = open_dialog (fixture, "viewer.go-to");
  gtk_editable_set_text (wg_app_test_find_named (dialog, "index"), "40, 0");
  wg_app_test_click (dialog, "Go");
  g_assert_true (gtk_widget_has_css_class (wg_app_test_find_named (dialog, "hint"), "error"));
  gtk_editable_set_text (wg_app_test_find_named (dialog, "index"), "9, 33");
  wg_app_test_click (dialog, "Go");
  see ("block (x 1, y 1), thread (x 1, y 1)");

  enter (fixture->page, "low_entry", "-2,5");
  enter (fixture->page, "high_entry", "-3");
  g_assert_true (
      gtk_widget_has_css_class (wg_app_test_find_named (fixture->page, "high_entry"), "error"));
  g_assert_cmpfloat (wg_canvas_get_heatmap (canvas).scale.low, ==, -2.5);
  g_assert_cmpfloat (wg_canvas_get_heatmap (canvas).scale.high, ==, 499);

  matrix.values[0] += 0.25f;
  act ("tensors.compare-path", "^ay", wg_test_matrix_save (&matrix, "other.npy"));
  see ("1 of 2,000 elements differs");
  dialog = open_dialog (fixture, "tensors.choose-tolerance");
  gtk_editable_set_text (wg_app_test_find_named (dialog, "atol"), "-1");
  wg_app_test_click (dialog, "Compare");
  g_assert_nonnull (wg_app_test_find_text (dialog, "not negative"));
  gtk_editable_set_text (wg_app_test_find_named (dialog, "atol"), "0.25");
  wg_app_test_click (dialog, "Compare");
  see ("All elements match within the tolerance");
}

/* The window's stack gives the focus back to whatever had it, shown or not. */
static void
test_hidden_entry (Fixture *fixture, const void *data)
{
  g_auto (WgTestMatrix) matrix = wg_test_matrix_new ("4x5");
  GtkWidget *entry;
  GtkWidget *focus;

  open_matrix (fixture, &matrix, "limits.npy");
  entry = wg_app_test_find_named (fixture->page, "low_entry");
  gtk_entry_grab_focus_without_selecting (GTK_ENTRY (entry));
  wg_window_show_page (fixture->window, "devices");
  act ("viewer.toggle-details", NULL);
  wg_app_test_settle (100);
  wg_window_show_page (fixture->window, "tensors");
  wg_test_wait ((focus = gtk_root_get_focus (GTK_ROOT (fixture->window))) != NULL
                && gtk_widget_get_mapped (focus));
}

/* The limits do not apply to errors, and their entries may be disabled in the middle of typing. */
static void
test_disabled_entry (Fixture *fixture, const void *data)
{
  g_auto (WgTestMatrix) matrix = wg_test_matrix_new ("4x5");
  GtkWidget *entry;

  open_matrix (fixture, &matrix, "limits.npy");
  act ("tensors.compare-path", "^ay", wg_test_matrix_save (&matrix, "same.npy"));
  settle (fixture, "canvas_error");
  act ("viewer.toggle-details", NULL);
  act ("viewer.panes", "s", "a");
  entry = wg_app_test_find_named (fixture->page, "low_entry");
  g_assert_true (gtk_entry_grab_focus_without_selecting (GTK_ENTRY (entry)));
  wg_app_test_settle (100);
  act ("viewer.panes", "s", "all");
  wg_app_test_settle (300);
  g_assert_false (gtk_widget_is_sensitive (entry));
  g_assert_nonnull (gtk_root_get_focus (GTK_ROOT (fixture->window)));
}

static void
test_rewritten (Fixture *fixture, const void *data)
{
  g_auto (WgTestMatrix) matrix = wg_test_matrix_new ("200x300");
  WgViewState *view_state = get_view_state (open_matrix (fixture, &matrix, "live.npy"));
  double zoom;

  act ("viewer.go-to-index", "s", "100, 7");
  see ("[100, 7] = -493.0");
  zoom = view_state->viewport.zoom;
  g_assert_cmpint (truncate (wg_test_scratch_path ("live.npy"), 5000), ==, 0);
  see ("truncated");
  matrix.values[100 * 300 + 7] = 42;
  wg_test_matrix_save (&matrix, "live.npy");
  see ("[100, 7] = 42.0");
  g_assert_cmpfloat (view_state->viewport.zoom, ==, zoom);
  wg_test_wait (!shows ("truncated"));
}

static void
test_raw_dump_and_recent (Fixture *fixture, const void *data)
{
  g_auto (WgTestMatrix) matrix = wg_test_matrix_new ("6x5");
  GtkWindow *dialog;

  act ("win.open-path", "^ay", wg_test_write ("kernel.out", matrix.values, 120));
  wg_app_test_click (fixture->page, "Read as a Raw");
  wg_test_wait ((dialog = wg_app_test_find_dialog (fixture->window)) != NULL
                && wg_app_test_find_named (dialog, "shape") != NULL);
  gtk_editable_set_text (wg_app_test_find_named (dialog, "shape"), "six");
  wg_app_test_click (dialog, "Read");
  wg_test_wait (wg_app_test_find_text (dialog, "A shape is whole numbers") != NULL);
  gtk_editable_set_text (wg_app_test_find_named (dialog, "shape"), "(6, 5)");
  wg_app_test_click (dialog, "Read");
  see ("float32 [6, 5]");

  act ("tensors.close", NULL);
  see ("Look Inside a Tensor");
  gtk_widget_activate (wg_app_test_find_type (fixture->page, ADW_TYPE_ACTION_ROW));
  see ("float32 [6, 5]");
}

static void
run_in_console (Fixture *fixture, const char *script)
{
  GtkWidget *editor;

  wg_test_wait ((editor = wg_app_test_find_type (fixture->page, WG_TYPE_CONSOLE_EDITOR)) != NULL);
  gtk_text_buffer_set_text (gtk_text_view_get_buffer (GTK_TEXT_VIEW (editor)), script, -1);
  gtk_widget_activate_action (editor, "console.run", NULL);
}

static void
test_variables (Fixture *fixture, const void *data)
{
  g_auto (WgTestMatrix) matrix = wg_test_matrix_new ("3x4");

  open_matrix (fixture, &matrix, "weights.npy");
  act ("tensors.send-to-console", NULL);
  see ("float32 [3, 4] · cpu");
  run_in_console (fixture, "turned = weights.t()");
  see ("float32 [4, 3] · cpu · shares memory with weights");
  act ("viewer.go-to-index", "s", "2, 1");
  see ("[2, 1] = -494.0");
  run_in_console (fixture, "weights[1, 2] = 7");
  see ("[2, 1] = 7.0");

  wg_workspace_show_source (
      wg_window_get_workspace (fixture->window),
      wg_grid_cache_get_data (wg_canvas_get_cache (settle (fixture, "canvas_a")))->tensor->host,
      "gone", "A result");
  see ("Cannot Read “A result”");
}

static void
test_server_restart (Fixture *fixture, const void *data)
{
  g_auto (WgTestMatrix) matrix = wg_test_matrix_new ("4x4");
  WgConnection *connection = wg_host_get_connection (
      wg_workspace_get_local_host (wg_window_get_workspace (fixture->window)));

  open_matrix (fixture, &matrix, "kept.npy");
  kill (wg_connection_get_pid (connection), SIGKILL);
  wg_app_test_click (fixture->page, "Read Again");
  wg_test_wait (!shows ("read earlier"));
  act ("viewer.find", "s", "max");
  see ("[3, 3] = -485.0");
}

static void
test_remote (Fixture *fixture, const void *data)
{
  g_auto (WgTestMatrix) matrix = wg_test_matrix_new ("2x3");
  WgWorkspace *workspace = wg_window_get_workspace (fixture->window);
  WgHost *host;

  if (!wg_test_sshd_start ())
    {
      g_test_skip ("sshd is not installed");
      return;
    }
  host = wg_workspace_connect (workspace, "box", NULL, NULL);
  wg_workspace_open_file (workspace, host, wg_test_matrix_save (&matrix, "far.npy"));
  settle (fixture, "canvas_a");
  assert_saved (fixture, "viewer.export-slice-path", "near.csv", "-497.0,-496.0,-495.0\n");
  matrix.values[0] = NAN;
  wg_test_matrix_save (&matrix, "far.npy");
  see ("Find NaN");

  matrix.values[0] = 1;
  wg_workspace_open_file (workspace, host, wg_test_matrix_save (&matrix, "farther.npy"));
  see ("Compare…");
  wg_app_test_click (open_dialog (fixture, "tensors.compare"), "Compare");
  see ("1 of 6 elements differs, at [0, 0]");
  settle (fixture, "canvas_error");
  wg_workspace_disconnect (workspace, host);
  see ("Look Inside a Tensor");
  wg_test_sshd_stop ();
}

int
main (int argc, char **argv)
{
  static const struct
  {
    const char *path;
    void (*test) (Fixture *, const void *);
  } tests[] = {
    { "/tensors/find-the-nan", test_find_the_nan },
    { "/tensors/selection", test_selection },
    { "/tensors/pointer-and-keys", test_pointer_and_keys },
    { "/tensors/any-rank", test_any_rank },
    { "/tensors/health-table", test_health_table },
    { "/tensors/search", test_search },
    { "/tensors/sidebar", test_sidebar },
    { "/tensors/names", test_names },
    { "/tensors/drop", test_drop },
    { "/tensors/wheel-and-drag", test_wheel_and_drag },
    { "/tensors/forms", test_forms },
    { "/tensors/hidden-entry", test_hidden_entry },
    { "/tensors/disabled-entry", test_disabled_entry },
    { "/tensors/rewritten", test_rewritten },
    { "/tensors/raw-dump-and-recent", test_raw_dump_and_recent },
    { "/tensors/variables", test_variables },
    { "/tensors/server-restart", test_server_restart },
    { "/tensors/remote", test_remote },
  };

  wg_app_test_init (&argc, &argv);
  for (size_t i = 0; i < G_N_ELEMENTS (tests); i++)
    g_test_add (tests[i].path, Fixture, NULL, set_up, tests[i].test, tear_down);
  return g_test_run ();
}
