/* A window on the Tensors page, and the steps that its tests share. */
#pragma once

#include "app/support/wg-app-test.h"
#include "app/tensors/browser/wg-row-view.h"
#include "app/tensors/viewer/wg-canvas.h"
#include "support/wg-test-matrix.h"

typedef struct
{
  WgWindow *window;
  GtkWidget *page;
} Fixture;

/* A row of a test program's table of tests. */
typedef struct
{
  const char *path;
  void (*test) (Fixture *fixture, const void *data);
} TestCase;

/* These activate an action, wait until the window shows a text, and ask whether it does now. */
#define act(name, ...) g_assert_true (gtk_widget_activate_action (fixture->page, name, __VA_ARGS__))
#define see(text) wg_test_wait (wg_app_test_find_text (fixture->window, text) != NULL)
#define shows(text) (wg_app_test_find_text (fixture->window, text) != NULL)

static inline void
set_up (Fixture *fixture, const void *data)
{
  fixture->window = wg_app_test_open_window ();
  fixture->page = wg_window_show_page (fixture->window, "tensors");
}

static inline void
tear_down (Fixture *fixture, const void *data)
{
  wg_app_test_close_window (fixture->window);
}

/* The whole of a test program's main(). */
static inline int
run_tests (int argc, char **argv, const TestCase *tests, size_t count)
{
  wg_app_test_init (&argc, &argv);
  for (size_t i = 0; i < count; i++)
    g_test_add (tests[i].path, Fixture, NULL, set_up, tests[i].test, tear_down);
  return g_test_run ();
}

static inline gboolean
is_settled (WgCanvas *canvas)
{
  return canvas != NULL && wg_canvas_is_settled (canvas);
}

/* Waits until the canvas called @name shows its final picture, and returns it. */
static inline WgCanvas *
settle (Fixture *fixture, const char *name)
{
  wg_test_wait (is_settled (wg_app_test_find_named (fixture->page, name)));
  return wg_app_test_find_named (fixture->page, name);
}

static inline WgCanvas *
open_matrix (Fixture *fixture, const WgTestMatrix *matrix, const char *name)
{
  act ("win.open-path", "^ay", wg_test_matrix_save (matrix, name));
  return settle (fixture, "canvas_a");
}

/* Saves with @action to the scratch file @name, and checks that the file contains @part. */
static inline void
assert_saved (Fixture *fixture, const char *action, const char *name, const char *part)
{
  g_autofree char *toast = g_strdup_printf ("Saved “%s”", name);
  g_autofree char *contents = NULL;

  act (action, "^ay", wg_test_scratch_path (name));
  see (toast);
  g_assert_true (g_file_get_contents (wg_test_scratch_path (name), &contents, NULL, NULL));
  wg_assert_contains (contents, part);
}

/* Writes a safetensors file of two-element tensors called layer.N.bias. The second element of
 * tensor N is @values[N]. The first eight bytes are a placeholder for the header's length. */
static inline const char *
write_checkpoint (const char *name, const float *values, int count)
{
  g_autoptr (GString) file = g_string_new ("12345678{");
  guint64 length;

  for (int i = count - 1; i >= 0; i--)
    g_string_append_printf (
        file,
        "\"layer.%d.bias\": {\"dtype\": \"F32\", \"shape\": [2], \"data_offsets\": [%d, %d]}%s", i,
        8 * i, 8 * i + 8, i > 0 ? "," : "}");
  length = file->len - sizeof length;
  memcpy (file->str, &length, sizeof length);
  for (int i = 0; i < count; i++)
    g_string_append_len (file, (const char *) ((float[]){ 0, values[i] }), 8);
  return wg_test_write (name, file->str, (gssize) file->len);
}

static inline const GPtrArray *
get_table (Fixture *fixture)
{
  return wg_row_view_get_rows (
      wg_app_test_find_type (wg_app_test_find_named (fixture->page, "table"), WG_TYPE_ROW_VIEW));
}

static inline gboolean
table_has (Fixture *fixture, guint position, const char *name)
{
  return position < get_table (fixture)->len
         && g_str_equal (wg_row_get_name (get_table (fixture)->pdata[position]), name);
}

static inline GtkWindow *
open_dialog (Fixture *fixture, const char *action)
{
  wg_test_wait (wg_app_test_find_dialog (fixture->window) == NULL);
  act (action, NULL);
  wg_test_wait (wg_app_test_find_dialog (fixture->window) != NULL);
  wg_app_test_settle (50);
  return wg_app_test_find_dialog (fixture->window);
}

static inline void *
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

/* Offers the key to each of the widget's key controllers, and checks that one handles it. */
static inline void
press_key (void *widget, guint key, GdkModifierType state)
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

/* Types @text into the entry with that name, and presses Enter. */
static inline void
enter_text (void *root, const char *entry, const char *text)
{
  gtk_editable_set_text (wg_app_test_find_named (root, entry), text);
  g_signal_emit_by_name (wg_app_test_find_named (root, entry), "activate");
}
