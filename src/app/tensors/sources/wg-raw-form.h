/* The dialog that asks how to read a file with no header. */
#pragma once

#include <gtk/gtk.h>

#include "app/tensors/sources/wg-open-file.h"

/* Starts from the layout in @address, and activates "tensors.read-raw" on @parent. */
void wg_raw_form_present (GtkWidget *parent, const WgFileAddress *address);
