/* Three fixed loops, timed all through a run. They use none of the kernels under test and only one
 * thread, so when their times change it is the machine that has changed. */
#pragma once

#include "device/wg-device.h"

typedef struct
{
  double arithmetic; /* seconds for additions in the host's registers */
  double cache;      /* seconds for the host's copy of an array that stays in its last cache */
  double memory;     /* seconds for the system's copy within the device; NaN if it had no room */
} WgControlReading;

typedef struct WgControl WgControl;

WgControl *wg_control_new (WgDevice *device);
void wg_control_free (WgControl *self);

/* The copy takes milliseconds and disturbs the caches, so its last time serves for a while. */
gboolean wg_control_read (WgControl *self, WgControlReading *reading, GError **error);
