/* How long work reports its progress and is cancelled. */
#pragma once

#include "base/wg-error.h"

/* @report is called every few milliseconds, on the thread that started the work. If it returns
 * FALSE, the work fails with WG_ERROR_CANCELLED. Functions accept NULL for no reports. */
typedef struct
{
  gboolean (*report) (double fraction, void *user_data);
  void *user_data;
} WgProgress;

static inline gboolean
wg_progress_report (const WgProgress *self, double fraction, GError **error)
{
  if (self == NULL || self->report (fraction, self->user_data))
    return TRUE;
  return wg_fail (error, WG_ERROR_CANCELLED, _ ("Cancelled."));
}

/* Reports one step of longer work. The step begins at the fraction @start of the whole, and takes
 * @share of it. */
typedef struct
{
  WgProgress progress;
  const WgProgress *whole;
  double start;
  double share;
} WgProgressPart;

static inline gboolean
wg_progress_part_report (double fraction, void *user_data)
{
  const WgProgressPart *part = user_data;

  return wg_progress_report (part->whole, part->start + fraction * part->share, NULL);
}

/* Moves @part on to the next step, which takes @share of @whole, and returns the progress to pass
 * to that step. Zero @part before the first step. */
static inline const WgProgress *
wg_progress_part_next (WgProgressPart *part, const WgProgress *whole, double share)
{
  *part = (WgProgressPart){ .progress = { .report = wg_progress_part_report, .user_data = part },
                            .whole = whole,
                            .start = part->start + part->share,
                            .share = share };
  return &part->progress;
}
