/* A device of some host that work can run on. It never changes. */
#pragma once

#include "client/wg-host.h"

#define WG_TYPE_COMPUTE_DEVICE (wg_compute_device_get_type ())
G_DECLARE_FINAL_TYPE (WgComputeDevice, wg_compute_device, WG, COMPUTE_DEVICE, GObject)

/* A NULL @info stands for the CPU of a host that has not listed its devices yet. */
WgComputeDevice *wg_compute_device_new (WgHost *host, WgDeviceInfo *info);

WgHost *wg_compute_device_get_host (WgComputeDevice *self);
const WgDeviceInfo *wg_compute_device_get_info (WgComputeDevice *self);
const char *wg_compute_device_get_id (WgComputeDevice *self);
const char *wg_compute_device_get_label (WgComputeDevice *self);
gboolean wg_compute_device_is_gpu (WgComputeDevice *self);

/* Whether both are the same device of the same host. */
gboolean wg_compute_device_equal (WgComputeDevice *self, WgComputeDevice *other);
