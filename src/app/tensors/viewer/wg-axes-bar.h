/* What each axis of a tensor of high rank does in the picture. It hides itself for a matrix. */
#pragma once

#include <adwaita.h>

#include "app/tensors/viewer/wg-view-state.h"

#define WG_TYPE_AXES_BAR (wg_axes_bar_get_type ())
G_DECLARE_FINAL_TYPE (WgAxesBar, wg_axes_bar, WG, AXES_BAR, AdwBin)

/* Call this once. The bar then follows @view_state, and changes it. */
void wg_axes_bar_set_view_state (WgAxesBar *self, WgViewState *view_state);
