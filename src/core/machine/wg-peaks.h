/* What a device's properties imply: its architecture, cores and peak rates. */
#pragma once

#include "backend/wg-dtype.h"
#include "machine/wg-listing.h"

/* Fills in a GPU's architecture, cores and peaks, leaving unknown what its properties and the
 * documented capabilities do not settle. A CPU's peaks are measured, never derived. */
void wg_peaks_derive (WgDeviceInfo *device);

/* Whether a GPU is known to have the units behind @peak, even if their rate is not known. */
gboolean wg_peaks_has_units (const WgDeviceInfo *device, WgPeak peak);

/* The FLOP/s that bound a product of @dtype on the ordinary cores, or on @tensor_cores (where
 * float32 means TF32); NaN if unknown. Ordinary cores work on halves as float32. */
double wg_peaks_get_flops (const WgDeviceInfo *device, WgDtype dtype, gboolean tensor_cores);
