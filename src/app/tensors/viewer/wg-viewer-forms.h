/* The viewer's dialogs. */
#pragma once

#include <gtk/gtk.h>

#include "app/tensors/sources/wg-tensor-ref.h"

/* Asks for an index into @tensor, and activates "viewer.go-to-index" on @parent. */
void wg_index_form_present (GtkWidget *parent, WgTensorRef *tensor);

/* Asks for the size of the tile grid, and activates "viewer.tiles" on @parent. */
void wg_tiles_form_present (GtkWidget *parent, int rows, int columns);
