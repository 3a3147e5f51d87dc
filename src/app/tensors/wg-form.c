/* What the dialogs of the Tensors page share. */
#include "app/tensors/wg-form.h"

#include <math.h>

GtkBuilder *
wg_form_present (GtkWidget *parent, const char *name, const char *title, const char *accept_label,
                 WgAcceptFunc accept)
{
  g_autofree char *resource = g_strdup_printf ("/org/warpglass/Warpglass/ui/wg-%s-form.ui", name);
  GtkBuilder *form = gtk_builder_new_from_resource (resource);
  GtkWindow *dialog =
      wg_dialog_present (parent, title, GTK_WIDGET (gtk_builder_get_object (form, "form")),
                         accept_label, accept, form);

  g_object_set_data (G_OBJECT (form), "parent", parent);
  g_object_set_data_full (G_OBJECT (dialog), "form", form, g_object_unref);
  return form;
}

void *
wg_form_get_field (GtkBuilder *form, const char *id)
{
  return gtk_builder_get_object (form, id);
}

int64_t
wg_form_get_integer (GtkBuilder *form, const char *id)
{
  gtk_spin_button_update (wg_form_get_field (form, id));
  return (int64_t) gtk_spin_button_get_value (wg_form_get_field (form, id));
}

gboolean
wg_form_submit (GtkBuilder *form, const char *action, GVariant *parameter)
{
  gtk_widget_activate_action_variant (g_object_get_data (G_OBJECT (form), "parent"), action,
                                      parameter);
  return TRUE;
}

gboolean
wg_form_reject (GtkBuilder *form, const char *id, const char *message)
{
  gtk_label_set_label (wg_form_get_field (form, "hint"), message);
  gtk_widget_set_css_classes (wg_form_get_field (form, "hint"), (const char *[]){ "error", NULL });
  gtk_widget_grab_focus (wg_form_get_field (form, id));
  return FALSE;
}

double
wg_entry_get_number (GtkEditable *entry)
{
  g_autofree char *text =
      g_strstrip (g_strdelimit (g_strdup (gtk_editable_get_text (entry)), ",", '.'));
  char *end;
  double value = g_ascii_strtod (text, &end);

  return end != text && *end == '\0' && isfinite (value) ? value : NAN;
}
