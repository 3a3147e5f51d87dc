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

static inline WgCanvas *
settle (Fixture *fixture, const char *name)
{
  WgCanvas *canvas;

  wg_test_wait ((canvas = wg_app_test_find_named (fixture->page, name)) != NULL
                && wg_canvas_is_settled (canvas));
  return canvas;
}

static inline WgViewState *
get_view_state (WgCanvas *canvas)
{
  return wg_grid_cache_get_view_state (wg_canvas_get_cache (canvas));
}

static inline WgCanvas *
open_matrix (Fixture *fixture, const WgTestMatrix *matrix, const char *name)
{
  act ("win.open-path", "^ay", wg_test_matrix_save (matrix, name));
  return settle (fixture, "canvas_a");
}

static inline void
assert_saved (Fixture *fixture, const char *action, const char *name, const char *part)
{
  g_autofree char *toast = g_strdup_printf ("Saved “%s”", name), *contents = NULL;

  act (action, "^ay", wg_test_scratch_path (name));
  see (toast);
  g_assert_true (g_file_get_contents (wg_test_scratch_path (name), &contents, NULL, NULL));
  wg_assert_contains (contents, part);
}

/* Tensors of two elements, named layer.N.bias; the second element of tensor N is @values[N]. */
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
         && g_str_equal (WG_ROW (get_table (fixture)->pdata[position])->name, name);
}

static inline GtkWindow *
open_dialog (Fixture *fixture, const char *action)
{
  GtkWindow *dialog;

  wg_test_wait (wg_app_test_find_dialog (fixture->window) == NULL);
  act (action, NULL);
  wg_test_wait ((dialog = wg_app_test_find_dialog (fixture->window)) != NULL);
  wg_app_test_settle (50);
  return dialog;
}
