/* The dialogs that start a comparison and change its tolerance. */
#pragma once

#include <gtk/gtk.h>

#include "app/tensors/sources/wg-row.h"

/* Activates "tensors.set-tolerance" on @parent. */
void wg_tolerance_form_present (GtkWidget *parent, const WgTolerance *tolerance);

/* Asks which of the rows in @candidates is the reference for @row, and activates
 * "tensors.compare-to" on @parent with its place in @collections. For a file of this machine the
 * user may choose another file instead, which activates "tensors.compare-file". */
void wg_reference_form_present (GtkWidget *parent, WgRow *row, GPtrArray *candidates,
                                GListStore *collections);
