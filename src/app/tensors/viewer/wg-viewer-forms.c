/* The viewer's dialogs. */
#include "app/tensors/viewer/wg-viewer-forms.h"

#include "app/tensors/wg-form.h"

#define DEFAULT_TILE_SIZE 32

static gboolean
accept_index (GtkWindow *dialog, void *form)
{
  const WgTensorRef *tensor = g_object_get_data (form, "tensor");
  const char *text = gtk_editable_get_text (wg_form_get_field (form, "index"));
  g_autoptr (GError) error = NULL;
  int64_t index[WG_MAX_RANK];

  if (!wg_index_parse (text, tensor->shape, tensor->ndim, index, &error))
    return wg_form_reject (form, "index", error->message);
  return wg_form_submit (form, "viewer.go-to-index", g_variant_new_string (text));
}

void
wg_index_form_present (GtkWidget *parent, WgTensorRef *tensor)
{
  GtkBuilder *form = wg_form_present (parent, "index", _ ("Go to Index"), _ ("_Go"), accept_index);
  g_autofree char *kind = wg_tensor_ref_describe (tensor);
  g_autofree char *hint = g_strdup_printf (
      _ ("The tensor is %s. Give a number for each axis, or a single row-major position."), kind);

  gtk_label_set_label (wg_form_get_field (form, "hint"), hint);
  g_object_set_data_full (G_OBJECT (form), "tensor", wg_tensor_ref_acquire (tensor),
                          (GDestroyNotify) wg_tensor_ref_release);
}

static gboolean
accept_tiles (GtkWindow *dialog, void *form)
{
  return wg_form_submit (form, "viewer.tiles",
                         g_variant_new_printf ("%dx%d", (int) wg_form_get_integer (form, "rows"),
                                               (int) wg_form_get_integer (form, "columns")));
}

void
wg_tiles_form_present (GtkWidget *parent, int rows, int columns)
{
  GtkBuilder *form = wg_form_present (parent, "tiles", _ ("Tile Grid"), _ ("_Show"), accept_tiles);

  gtk_spin_button_set_value (wg_form_get_field (form, "rows"), rows > 0 ? rows : DEFAULT_TILE_SIZE);
  gtk_spin_button_set_value (wg_form_get_field (form, "columns"),
                             columns > 0 ? columns : DEFAULT_TILE_SIZE);
}
