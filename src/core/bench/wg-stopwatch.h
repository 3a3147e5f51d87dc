/* Marks moments in a device's work: by its events on a GPU, by the clock on the CPU. */
#pragma once

#include "device/wg-device.h"

#define WG_STOPWATCH_MARKS 6

/* Start one with its device and zeros. */
typedef struct
{
  WgDevice *device;
  WgEvent *events[WG_STOPWATCH_MARKS];
  double times[WG_STOPWATCH_MARKS]; /* by the host's clock, when each mark was queued */
} WgStopwatch;

gboolean wg_stopwatch_prepare (WgStopwatch *self, int n_marks, GError **error);
void wg_stopwatch_clear (WgStopwatch *self);

gboolean wg_stopwatch_mark (WgStopwatch *self, int mark, GError **error);

/* The seconds per call up to @mark from the one before, once the device is idle. */
gboolean wg_stopwatch_read (WgStopwatch *self, int mark, int64_t calls, double *seconds,
                            GError **error);

/* Sets mark 1, waits for the device, and reads the seconds per call since mark 0. */
gboolean wg_stopwatch_stop (WgStopwatch *self, int64_t calls, double *seconds, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (WgStopwatch, wg_stopwatch_clear)
