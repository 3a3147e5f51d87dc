/* Positions in a shape. A position counts elements in row-major order. */
#pragma once

#include "base/wg-json.h"

/* The most dimensions that an array in a file may have. */
#define WG_MAX_RANK 32

/* For a position inside the shape. */
static inline void
wg_shape_unravel (const int64_t *shape, int ndim, int64_t position, int64_t *index)
{
  for (int axis = ndim - 1; axis >= 0; axis--)
    {
      index[axis] = position % shape[axis];
      position /= shape[axis];
    }
}

static inline int64_t
wg_shape_ravel (const int64_t *shape, int ndim, const int64_t *index)
{
  int64_t position = 0;

  for (int axis = 0; axis < ndim; axis++)
    position = position * shape[axis] + index[axis];
  return position;
}

gboolean wg_shape_equal (const int64_t *a, int a_ndim, const int64_t *b, int b_ndim);

/* A position's index as "[2, 3]", for g_free(). */
char *wg_position_format (const int64_t *shape, int ndim, int64_t position);

/* A position's index as an array; null for -1. */
json_t *wg_position_to_json (const int64_t *shape, int ndim, int64_t position);
