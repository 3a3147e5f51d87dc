/* Sends a request's progress a few times a second, and stops the work when it is cancelled. */
#pragma once

#include "formats/wg-progress.h"
#include "server/wg-server.h"

typedef struct
{
  WgProgress progress; /* give this to whatever does the work */
  WgRequest *request;
  double done;  /* the fraction of the request that came before the present step */
  double share; /* the fraction that the present step stands for */
  gint64 last_sent;
} WgReporter;

/* Starts with one step, which is the whole request. */
void wg_reporter_init (WgReporter *self, WgRequest *request);

/* Whether it is time for another message; if so, the wait starts again. */
gboolean wg_reporter_is_due (WgReporter *self);
