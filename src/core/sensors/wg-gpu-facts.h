/* What NVML knows of a GPU that does not change. Call these between wg_nvml_start() and
 * wg_nvml_stop(). */
#pragma once

#include "machine/wg-listing.h"

/* Adds to a GPU's properties; its serial number only if @identifying. FALSE if the GPU is lost. */
gboolean wg_gpu_facts_add (WgDeviceInfo *device, gboolean identifying);

int wg_gpu_facts_count_cards (void);

/* The card at NVML's own @index, for when CUDA cannot describe it. NULL if it is lost or, as
 * @lost then tells, merely out of this process's reach. */
WgDeviceInfo *wg_gpu_facts_describe_card (int index, gboolean *lost);

/* The address as sysfs spells it, as a new JSON string. */
json_t *wg_gpu_facts_pci_address (int64_t domain, int64_t bus, int64_t device);

/* Gives an empty record of a card that no back end can use. Without a @name, it goes by its id. */
WgDeviceInfo *wg_gpu_facts_new_card (int index, const char *name, const char *uuid);
