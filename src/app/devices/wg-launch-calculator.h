/* Whether a kernel can launch on a GPU, its occupancy, and what limits it. */
#pragma once

#include <adwaita.h>

#include "machine/wg-listing.h"

#define WG_TYPE_LAUNCH_CALCULATOR (wg_launch_calculator_get_type ())
G_DECLARE_FINAL_TYPE (WgLaunchCalculator, wg_launch_calculator, WG, LAUNCH_CALCULATOR, GtkBox)

GtkWidget *wg_launch_calculator_new (WgDeviceInfo *device);
