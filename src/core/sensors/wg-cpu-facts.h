/* What the processor is, and how much of it this process may use. */
#pragma once

#include "machine/wg-listing.h"

/* Adds the CPU's properties, its cores and its architecture. */
void wg_cpu_facts_add (WgDeviceInfo *device);
