/* x[...] to read and to assign. */
#pragma once

#include "ops/wg-scope.h"

typedef enum
{
  WG_INDEX_INTEGER, /* start */
  WG_INDEX_SLICE,   /* start, stop and step; a missing stop is G_MAXINT64 */
  WG_INDEX_ELLIPSIS,
  WG_INDEX_NEW_AXIS,
  WG_INDEX_TENSOR, /* positions or a mask, on the CPU or on the indexed tensor's device */
} WgIndexKind;

typedef struct
{
  WgIndexKind kind;
  int64_t start;
  int64_t stop;
  int64_t step;
  WgTensor *tensor;
} WgIndex;

/* A view, unless there is a tensor among the indices. */
WgTensor *wg_index (WgScope *s, WgTensor *x, const WgIndex *indices, int count);

/* Assigns or adds @value, a number or a tensor that broadcasts. Returns @x. */
WgTensor *wg_index_put (WgScope *s, WgTensor *x, const WgIndex *indices, int count, WgTensor *value,
                        gboolean accumulate);
