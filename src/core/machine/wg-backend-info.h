/* The table of back ends: what is known of each without loading its module. */
#pragma once

#include "machine/wg-listing.h"

typedef struct WgBackendInfo
{
  /* Lower-case letters and digits, at most ten. It names the module, libwarpglass-NAME.so, and the
   * devices, NAME:0 and so on. */
  const char *name;
  const char *title; /* as users read it, marked with N_() */
  WgDeviceKind kind;

  /* NVML watches its GPUs, and its failures are explained as those of NVIDIA's driver. */
  gboolean uses_nvidia_driver;

  /* For each peak, a list of the variants that come closest to it. NULL means the usual ones. */
  const char *peak_variants[WG_N_PEAKS];
} WgBackendInfo;

/* The CPU comes first, and the table ends with a NULL name. */
extern const WgBackendInfo wg_backend_infos[];

#define WG_CPU_BACKEND_INFO (&wg_backend_infos[0])

/* Gives NULL for an unknown name, which a record from another release may hold. */
const WgBackendInfo *wg_backend_info_find (const char *name);

/* Gives the translated title of the back end @name, or @name itself if it is unknown. */
const char *wg_backend_get_title (const char *name);

/* Whether @device is an NVIDIA GPU, even one that only NVML can see. */
gboolean wg_device_info_is_nvidia (const WgDeviceInfo *device);
