/* The sensors of every device in a listing of this machine. */
#pragma once

#include "machine/wg-listing.h"
#include "machine/wg-sample.h"

typedef struct WgMonitor WgMonitor;

/* Processes get their names only if @identifying. */
WgMonitor *wg_monitor_new (WgListing *listing, gboolean identifying);
void wg_monitor_free (WgMonitor *self);

/* A WgSample per device, in the listing's order. The array is the monitor's, and is reused. */
const GArray *wg_monitor_read (WgMonitor *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WgMonitor, wg_monitor_free)
