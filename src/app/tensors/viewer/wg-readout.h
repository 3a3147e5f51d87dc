/* The lines under a heatmap: the index, exact value and bits of the element that is pointed at. */
#pragma once

#include <gtk/gtk.h>

#include "app/tensors/viewer/wg-layer.h"

#define WG_TYPE_READOUT (wg_readout_get_type ())
G_DECLARE_FINAL_TYPE (WgReadout, wg_readout, WG, READOUT, GtkBox)

/* Reads one layer, or a tensor, its reference and their error. The layers share @scene. */
void wg_readout_set_layers (WgReadout *self, WgScene *scene, WgLayer *const *layers, int count);
