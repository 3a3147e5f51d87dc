/* The Tensors page's dialogs. Each checks what was typed, and then activates an action on @parent.
 */
#pragma once

#include <gtk/gtk.h>

#include "app/tensors/sources/wg-open-file.h"

/* "viewer.go-to-index". */
void wg_forms_ask_for_index (GtkWidget *parent, WgTensorRef *tensor);

/* "viewer.tiles". */
void wg_forms_ask_for_tiles (GtkWidget *parent, int rows, int columns);

/* "tensors.read-raw". */
void wg_forms_ask_for_raw (GtkWidget *parent, const WgFileAddress *address);

/* "tensors.set-tolerance". */
void wg_forms_ask_for_tolerance (GtkWidget *parent, const WgTolerance *tolerance);

/* "tensors.compare-to", with one of @candidates; or else, for a file of
 * this machine, "tensors.compare-file". */
void wg_forms_ask_for_reference (GtkWidget *parent, WgRow *row, GPtrArray *candidates,
                                 GPtrArray *collections);
