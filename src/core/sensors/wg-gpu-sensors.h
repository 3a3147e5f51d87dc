/* A GPU's sensors, through NVML. Nothing here creates a CUDA context or takes GPU memory. */
#pragma once

#include "machine/wg-sample.h"

typedef struct WgGpuSensors WgGpuSensors;

/* Finds a card or a MIG instance by @uuid, or else by @pci_address ("0000:3b:00.0"; may be NULL).
 * Never NULL: without NVML or a match, everything reads as unavailable. For one thread at a time.
 */
WgGpuSensors *wg_gpu_sensors_new (const char *uuid, const char *pci_address);
void wg_gpu_sensors_free (WgGpuSensors *self);

/* Fills in a sample that wg_sample_init() has prepared; its processes get names only if
 * @with_names. A sleeping GPU is left asleep. */
void wg_gpu_sensors_read (WgGpuSensors *self, WgSample *sample, gboolean with_names);

/* The state of a card that this process is working on. A number is NaN where it is not known. */
typedef struct
{
  double clock_hertz;
  double memory_clock_hertz;
  double temperature_celsius;
  double power_watts; /* of the moment; a slice of a card has none */
  gboolean power_capped;
  gboolean throttled; /* by heat, the power supply or the hardware's protection */
  gboolean shared;    /* another process has computed or drawn on it in the last second */
} WgGpuConditions;

/* It may take milliseconds, so call it straight after the timed samples. */
void wg_gpu_sensors_read_conditions (WgGpuSensors *self, WgGpuConditions *conditions);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WgGpuSensors, wg_gpu_sensors_free)
