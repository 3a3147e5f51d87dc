/* Sends a request's progress a few times a second, and stops the work when it is cancelled. */
#include "server/wg-reporter.h"

#define REPORT_INTERVAL (120 * G_TIME_SPAN_MILLISECOND)

gboolean
wg_reporter_is_due (WgReporter *self)
{
  gint64 now = g_get_monotonic_time ();

  if (now - self->last_sent < REPORT_INTERVAL)
    return FALSE;
  self->last_sent = now;
  return TRUE;
}

static gboolean
report (double fraction, void *user_data)
{
  WgReporter *self = user_data;

  if (wg_reporter_is_due (self))
    wg_request_send_progress (self->request, self->done + fraction * self->share, NULL);
  return wg_request_check (self->request, NULL);
}

void
wg_reporter_init (WgReporter *self, WgRequest *request)
{
  *self = (WgReporter){
    .progress = { .report = report, .user_data = self },
    .request = request,
    .share = 1,
    .last_sent = g_get_monotonic_time (),
  };
}
