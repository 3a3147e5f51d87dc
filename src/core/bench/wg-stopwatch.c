/* Times a device's work by its own clock. */
#include "bench/wg-stopwatch.h"

#include <math.h>

#include "base/wg-system.h"

gboolean
wg_stopwatch_prepare (WgStopwatch *self, int n_marks, GError **error)
{
  for (int i = 0; i < n_marks && !wg_device_is_cpu (self->device); i++)
    {
      self->events[i] = self->device->backend->streams->event_new (self->device->index, error);
      if (self->events[i] == NULL)
        return FALSE;
    }
  return TRUE;
}

void
wg_stopwatch_clear (WgStopwatch *self)
{
  for (int i = 0; i < WG_STOPWATCH_MARKS; i++)
    if (self->events[i] != NULL)
      self->device->backend->streams->event_free (self->device->index, self->events[i]);
}

gboolean
wg_stopwatch_mark (WgStopwatch *self, int mark, GError **error)
{
  self->times[mark] = wg_system_seconds ();
  if (self->events[mark] == NULL)
    return TRUE;
  return self->device->backend->streams->event_record (self->device->index, self->events[mark],
                                                       NULL, error);
}

gboolean
wg_stopwatch_read (WgStopwatch *self, int mark, int64_t calls, double *seconds, GError **error)
{
  *seconds = self->times[mark] - self->times[mark - 1];
  if (self->events[mark] != NULL
      && !self->device->backend->streams->event_elapsed (
          self->device->index, self->events[mark - 1], self->events[mark], seconds, error))
    return FALSE;
  *seconds = fmax (*seconds, 1e-9) / (double) calls;
  return TRUE;
}

gboolean
wg_stopwatch_stop (WgStopwatch *self, int64_t calls, double *seconds, GError **error)
{
  return wg_stopwatch_mark (self, 1, error) && wg_device_synchronize (self->device, error)
         && wg_stopwatch_read (self, 1, calls, seconds, error);
}
