/* Records where mismatches lie, in constant memory, and puts that into words. */
#pragma once

#include <stdatomic.h>

#include "view/wg-shape.h"

/* What one run, or all of them, saw. It starts zeroed; only @count holds until that is positive. */
typedef struct
{
  int64_t count;
  int64_t first;
  int64_t last; /* positions */
  int64_t least_diagonal;
  int64_t most_diagonal;           /* column minus row */
  int64_t bounds[2 * WG_MAX_RANK]; /* the first and last index on each axis in turn */
  int64_t line_start;
  int64_t line_end;
  int64_t line_row; /* the line of the last axis that was marked last */
} WgPlaces;

/* Which indices of each axis have a mismatch, shared by all threads. Long axes wrap around. */
#define WG_MARKS_PERIOD ((int64_t) 1 << 24)

typedef struct
{
  int ndim;
  const int64_t *shape;
  atomic_uchar *bits[WG_MAX_RANK];
} WgMarks;

/* Borrows @shape. */
void wg_marks_init (WgMarks *self, int ndim, const int64_t *shape);
void wg_marks_clear (WgMarks *self);

static inline gboolean
wg_marks_has (const WgMarks *self, int axis, int64_t index)
{
  return atomic_load_explicit (&self->bits[axis][index % WG_MARKS_PERIOD / 8], memory_order_relaxed)
             >> index % 8
         & 1;
}

/* Positions must ascend, and so must the runs that are merged. */
void wg_places_add (WgPlaces *self, const WgMarks *marks, int64_t position);
void wg_places_merge (WgPlaces *self, const WgPlaces *next, int ndim);

/* Words such as "all in the last 8 columns", for two or more mismatches. Free with g_free(). */
char *wg_places_describe (const WgPlaces *self, const WgMarks *marks);
