/* The control loops. Results of different releases are compared by them, so they must not change.
 */
#include "bench/wg-control.h"

#include <math.h>

#include "base/wg-system.h"
#include "bench/wg-stopwatch.h"

#define STEPS 200000
#define CHAINS 10
#define CACHED_BYTES (1 << 20)
#define COPY_BYTES ((int64_t) 32 << 20)
#define RECENT_SECONDS 0.1
#define UNTIMED_COPIES 2
#define TIMED_COPIES 4

struct WgControl
{
  WgDevice *device;
  char *cached; /* a source, then a destination */
  gboolean has_tried_memory;
  char *memory; /* the copy's source, then its destination; NULL if there was no room */
  double copy_seconds;
  double copied_at;
};

WgControl *
wg_control_new (WgDevice *device)
{
  WgControl *self = g_new (WgControl, 1);

  *self = (WgControl){ .device = device,
                       .cached = g_aligned_alloc0 (2, CACHED_BYTES, 4096),
                       .copied_at = -INFINITY };
  return self;
}

void
wg_control_free (WgControl *self)
{
  if (self->memory != NULL)
    self->device->backend->free (self->device->index, self->memory, 2 * COPY_BYTES);
  g_aligned_free (self->cached);
  g_free (self);
}

/* Independent chains of the simplest instructions fill the core. So a neighbour on the same core,
 * as on a cloud machine, slows this loop as much as it can slow any code. */
static double
time_arithmetic (void)
{
  uint64_t chains[CHAINS] = { 0 };
  double start = wg_system_seconds ();

#pragma GCC unroll 8
  for (uint64_t step = 0; step < STEPS; step++)
#pragma GCC unroll 10
    for (int i = 0; i < CHAINS; i++)
      {
        chains[i] += step;

        /* Keeps the compiler from merging or dropping the additions. */
        __asm__ volatile("" : "+r"(chains[i]));
      }
  return wg_system_seconds () - start;
}

/* The first two copies bring the arrays into the cache, and are not timed. */
static double
time_cache (WgControl *self)
{
  void *(*volatile copy) (void *, const void *, size_t) = memcpy;
  double start = 0;

  for (int i = 0; i < UNTIMED_COPIES + TIMED_COPIES; i++)
    {
      if (i == UNTIMED_COPIES)
        start = wg_system_seconds ();
      copy (self->cached + CACHED_BYTES, self->cached, CACHED_BYTES);
    }
  return wg_system_seconds () - start;
}

/* On the CPU this is the C library's copy, and on a GPU the driver's. */
static gboolean
copy_memory (WgControl *self, GError **error)
{
  WgDevice *device = self->device;
  WgCopyPlan plan = { .kind = WG_COPY_ON_DEVICE,
                      .to = self->memory + COPY_BYTES,
                      .from = self->memory,
                      .from_device = device->index,
                      .bytes = COPY_BYTES };

  if (!wg_device_is_cpu (device))
    return device->backend->copy (device->index, &plan, NULL, error);
  memcpy (plan.to, plan.from, plan.bytes);
  return TRUE;
}

static gboolean
time_memory (WgControl *self, double *seconds, GError **error)
{
  WgDevice *device = self->device;
  g_auto (WgStopwatch) watch = { .device = device };

  if (!self->has_tried_memory)
    {
      self->has_tried_memory = TRUE;
      self->memory = device->backend->allocate (device->index, 2 * COPY_BYTES, NULL);

      /* The system provides a page only when it is first written. */
      if (self->memory != NULL && wg_device_is_cpu (device))
        memset (self->memory, 1, 2 * COPY_BYTES);
    }
  *seconds = NAN;
  if (self->memory == NULL)
    return TRUE;
  return wg_stopwatch_prepare (&watch, 2, error) && wg_stopwatch_mark (&watch, 0, error)
         && copy_memory (self, error) && wg_stopwatch_stop (&watch, 1, seconds, error);
}

gboolean
wg_control_read (WgControl *self, WgControlReading *reading, GError **error)
{
  if (wg_system_seconds () - self->copied_at > RECENT_SECONDS)
    {
      if (!time_memory (self, &self->copy_seconds, error))
        return FALSE;
      self->copied_at = wg_system_seconds ();
    }
  *reading = (WgControlReading){ .arithmetic = time_arithmetic (),
                                 .cache = time_cache (self),
                                 .memory = self->copy_seconds };
  return TRUE;
}
