/* What wg-view.c and wg-slice.c share. */
#pragma once

#include "ops/wg-record.h"

/* A view of @x with that @layout. If history is recorded, its node has that @kind and @name. */
WgTensor *wg_view_new (WgScope *s, WgTensor *x, const WgLayout *layout, WgNodeKind kind,
                       const char *name);

/* Fails if a tensor cannot have @ndim dimensions. */
gboolean wg_check_rank (WgScope *s, int ndim);

static inline void
wg_layout_append_dim (WgLayout *layout, int64_t size, int64_t stride)
{
  layout->shape[layout->ndim] = size;
  layout->strides[layout->ndim] = stride;
  layout->ndim++;
}

/* Makes @layout a copy of @from without @dims, which has a bit for each. The two may be the same.
 */
static inline void
wg_layout_drop_dims (WgLayout *layout, const WgLayout *from, guint32 dims)
{
  int ndim = from->ndim;

  layout->offset = from->offset;
  layout->ndim = 0;
  for (int i = 0; i < ndim; i++)
    if (!(dims >> i & 1))
      wg_layout_append_dim (layout, from->shape[i], from->strides[i]);
}
