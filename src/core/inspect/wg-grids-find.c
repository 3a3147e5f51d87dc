/* Finds the element behind a pixel. */
#include <math.h>

#include "inspect/wg-grids.h"
#include "inspect/wg-walk.h"

#define ELEMENTS_PER_REPORT (1 << 18)

/* Of the elements behind a pixel, it shows the one with the highest priority. */
typedef enum
{
  PRIORITY_NONE,
  PRIORITY_FINITE,
  PRIORITY_NEGINF,
  PRIORITY_POSINF,
  PRIORITY_NAN
} Priority;

typedef struct
{
  WgReduction reduction;
  const WgProgress *progress;
  int64_t unreported;
  Priority priority;
  double score;
  int64_t *index;
} Search;

static Priority
priority_of (double value)
{
  if (isfinite (value))
    return PRIORITY_FINITE;
  if (isnan (value))
    return PRIORITY_NAN;
  return value > 0 ? PRIORITY_POSINF : PRIORITY_NEGINF;
}

static double
score_of (double value, WgReduction reduction)
{
  if (reduction == WG_REDUCTION_MIN)
    return -value;
  return reduction == WG_REDUCTION_MAX ? value : fabs (value);
}

static gboolean
search_run (const WgRun *run, void *user_data, GError **error)
{
  Search *search = user_data;
  const double *values = run->values;
  int64_t best = -1;

  for (int64_t i = 0; i < run->count; i++)
    {
      Priority priority = priority_of (values[i]);
      double score = score_of (values[i], search->reduction);

      if (priority > search->priority || (priority == search->priority && score > search->score))
        {
          search->priority = priority;
          search->score = score;
          best = i;
        }
    }
  if (best >= 0)
    wg_run_get_index (run, best, search->index);
  search->unreported += run->count;
  if (search->unreported < ELEMENTS_PER_REPORT)
    return TRUE;
  search->unreported = 0;
  return wg_progress_report (search->progress, 0, error);
}

gboolean
wg_grid_find_element (WgSource *source, const WgView *view, const WgArea *area,
                      WgReduction reduction, const WgProgress *progress, int64_t *index,
                      GError **error)
{
  Search search = { .reduction = reduction, .progress = progress, .index = index };

  if (!wg_walk (source, view, area, FALSE, search_run, &search, error))
    return FALSE;
  if (search.priority == PRIORITY_NONE)
    return wg_fail (error, WG_ERROR_NOT_FOUND, _ ("There is no element here."));
  return TRUE;
}
