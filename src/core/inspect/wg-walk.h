/* Visits the elements of a view in runs, in the order in which they are stored. */
#pragma once

#include "formats/source/wg-source.h"
#include "view/wg-view.h"

typedef struct
{
  const void *values; /* floats or doubles, as was asked */
  int64_t count;
  int axis;                /* along which the run lies; WG_NO_AXIS for a single element */
  const int64_t *position; /* of its first element, counted from the part's start on each axis */
  const WgView *part;

  /* The values of earlier runs stay valid too, until the function has returned from a run with this
   * set. */
  gboolean ends_block;
} WgRun;

/* Returning FALSE ends the walk; the visitor sets @error. */
typedef gboolean (*WgRunFunc) (const WgRun *run, void *user_data, GError **error);

/* Walks what @area of @view covers, one panel after another, in constant memory. */
gboolean wg_walk (WgSource *source, const WgView *view, const WgArea *area, gboolean as_floats,
                  WgRunFunc func, void *user_data, GError **error);

/* The tensor's index of a run's element. */
void wg_run_get_index (const WgRun *self, int64_t offset, int64_t *index);

/* A new source of the same rank, holding what @view takes. @view must fit @source. */
WgSource *wg_view_apply (const WgView *view, WgSource *source);
