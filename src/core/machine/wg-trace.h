/* The last minutes of a device's graphed sensors, in a ring of fixed size. */
#pragma once

#include "machine/wg-sample.h"

#define WG_TRACE_CAPACITY 302

typedef struct
{
  double time; /* on the receiver's monotonic clock, since a host's own may be wrong */
  float values[WG_N_SENSORS];
} WgTracePoint;

/* Starts zeroed. */
typedef struct
{
  WgTracePoint points[WG_TRACE_CAPACITY];
  guint first;
  guint length;
} WgTrace;

static inline void
wg_trace_add (WgTrace *self, double time, const WgSample *sample)
{
  WgTracePoint *point = &self->points[(self->first + self->length) % WG_TRACE_CAPACITY];

  if (self->length < WG_TRACE_CAPACITY)
    self->length++;
  else
    self->first = (self->first + 1) % WG_TRACE_CAPACITY;
  point->time = time;
  for (int i = 0; i < WG_N_SENSORS; i++)
    point->values[i] = (float) sample->values[i];
}

/* The newest point has an @age of 0, and the oldest one of length - 1. */
static inline const WgTracePoint *
wg_trace_get (const WgTrace *self, guint age)
{
  return &self->points[(self->first + self->length - 1 - age) % WG_TRACE_CAPACITY];
}
