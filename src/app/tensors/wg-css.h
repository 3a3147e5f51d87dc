/* Styling that the widgets of the Tensors page share. */
#pragma once

#include <gtk/gtk.h>

/* Adds or removes a style class. */
static inline void
wg_widget_set_css_class (void *widget, const char *name, gboolean wanted)
{
  if (wanted)
    gtk_widget_add_css_class (widget, name);
  else
    gtk_widget_remove_css_class (widget, name);
}
