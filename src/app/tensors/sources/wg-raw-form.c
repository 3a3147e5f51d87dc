/* The dialog that asks how to read a file with no header. */
#include "app/tensors/sources/wg-raw-form.h"

#include "app/tensors/wg-form.h"

/* People write shapes as 1024x768, (1024, 768), [1024, 768] and so on. */
#define SHAPE_SEPARATORS "[\\s,xX×*()\\[\\]]+"

static gboolean
accept_raw (GtkWindow *dialog, void *form)
{
  GtkStringObject *type = gtk_drop_down_get_selected_item (wg_form_get_field (form, "type"));
  const char *shape = gtk_editable_get_text (wg_form_get_field (form, "shape"));
  g_auto (GStrv) sizes = g_regex_split_simple (SHAPE_SEPARATORS, shape, 0, 0);
  g_autoptr (GString) layout = g_string_new (gtk_string_object_get_string (type));
  char separator = ':';

  for (char **size = sizes; *size != NULL; size++)
    {
      if (**size == '\0')
        continue;

      /* A size of -1 stands for whatever fills the file. */
      if (!g_ascii_string_to_signed (*size, 10, -1, G_MAXINT64, NULL, NULL))
        return wg_form_reject (form, "shape", _ ("A shape is whole numbers, such as 1024x768."));
      g_string_append_printf (layout, "%c%s", separator, *size);
      separator = 'x';
    }

  gint64 offset = wg_form_get_integer (form, "offset");

  return wg_form_submit (form, "tensors.read-raw", g_variant_new ("(sx)", layout->str, offset));
}

void
wg_raw_form_present (GtkWidget *parent, const WgFileAddress *address)
{
  GtkBuilder *form =
      wg_form_present (parent, "raw", _ ("Read as a Raw Dump"), _ ("_Read"), accept_raw);
  GtkStringList *types = wg_form_get_field (form, "types");
  g_auto (GStrv) parts = g_strsplit (address->raw, ":", 2);
  const char *type = parts[0];
  const char *shape = type != NULL ? parts[1] : NULL;

  for (guint i = 0; gtk_string_list_get_string (types, i) != NULL; i++)
    if (g_strcmp0 (type, gtk_string_list_get_string (types, i)) == 0)
      gtk_drop_down_set_selected (wg_form_get_field (form, "type"), i);
  gtk_editable_set_text (wg_form_get_field (form, "shape"), shape != NULL ? shape : "");
  gtk_spin_button_set_value (wg_form_get_field (form, "offset"), (double) address->offset);
}
