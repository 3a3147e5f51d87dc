/* The last minutes of a device's graphed sensors, in a ring of fixed size. */
#pragma once

#include "machine/wg-sample.h"

#define WG_SENSOR_HISTORY_CAPACITY 302

typedef struct
{
  double time; /* on the receiver's monotonic clock, since a host's own may be wrong */
  float values[WG_N_SENSORS];
} WgSensorReading;

/* Starts zeroed. */
typedef struct
{
  WgSensorReading points[WG_SENSOR_HISTORY_CAPACITY];
  guint first;
  guint length;
} WgSensorHistory;

static inline void
wg_sensor_history_add (WgSensorHistory *self, double time, const WgSample *sample)
{
  WgSensorReading *point = &self->points[(self->first + self->length) % WG_SENSOR_HISTORY_CAPACITY];

  if (self->length < WG_SENSOR_HISTORY_CAPACITY)
    self->length++;
  else
    self->first = (self->first + 1) % WG_SENSOR_HISTORY_CAPACITY;
  point->time = time;
  for (int i = 0; i < WG_N_SENSORS; i++)
    point->values[i] = (float) sample->values[i];
}

/* The newest point has an @age of 0, and the oldest one of length - 1. */
static inline const WgSensorReading *
wg_sensor_history_get (const WgSensorHistory *self, guint age)
{
  return &self->points[(self->first + self->length - 1 - age) % WG_SENSOR_HISTORY_CAPACITY];
}
