/* The processor's load, memory, clock and temperature, from /proc and /sys. */
#pragma once

#include "machine/wg-sample.h"

typedef struct WgCpuSensors WgCpuSensors;

WgCpuSensors *wg_cpu_sensors_new (void);
void wg_cpu_sensors_free (WgCpuSensors *self);

/* Fills in a sample that wg_sample_init() has prepared. Loads cover the time since the last
 * reading, or since the sensors were made. */
void wg_cpu_sensors_read (WgCpuSensors *self, WgSample *sample);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WgCpuSensors, wg_cpu_sensors_free)
