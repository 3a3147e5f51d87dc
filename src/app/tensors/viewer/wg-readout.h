/* The lines under a heatmap: the index, exact value and bits of the element that is pointed at. */
#pragma once

#include <gtk/gtk.h>

#include "app/tensors/viewer/wg-grid-cache.h"

#define WG_TYPE_READOUT (wg_readout_get_type ())
G_DECLARE_FINAL_TYPE (WgReadout, wg_readout, WG, READOUT, GtkBox)

/* Reads from one cache, or from three: a tensor, its reference and their error. They share one view
 * state. Call this again when they have been given other tensors. */
void wg_readout_set_caches (WgReadout *self, WgGridCache *const *caches, int count);
