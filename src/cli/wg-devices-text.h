/* Prints devices and their sensors for people. */
#pragma once

#include "machine/wg-listing.h"

/* A line per device, the number of GPUs, and whatever is wrong. */
void wg_devices_print_summary (const WgListing *listing);

/* Every device's readings from @samples and its properties, each explained if @explain. */
void wg_devices_print_details (const WgListing *listing, const GArray *samples, gboolean explain);

/* A line of readings per device, and the processes on the GPUs. */
void wg_devices_print_samples (const WgListing *listing, const GArray *samples);
