/* The metrics of one comparison, and the distribution of its errors. */
#pragma once

#include <adwaita.h>

#include "view/wg-diff.h"

#define WG_TYPE_DIFF_PANEL (wg_diff_panel_get_type ())
G_DECLARE_FINAL_TYPE (WgDiffPanel, wg_diff_panel, WG, DIFF_PANEL, AdwBin)

void wg_diff_panel_show (WgDiffPanel *self, const WgDiff *diff);
