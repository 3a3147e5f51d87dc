/* Slices as NumPy writes them: "3, :, 10:20", "[..., ::-2]". */
#pragma once

#include "formats/source/wg-source.h"

typedef struct
{
  int64_t start;
  int64_t count;
  int64_t step;
  gboolean dropped; /* a single index, which removes the axis */
} WgSliceAxis;

typedef struct
{
  int ndim;
  WgSliceAxis axes[WG_MAX_RANK]; /* one for each axis of the shape */
} WgSlice;

/* Resolves @text against a shape. NULL or blank text selects everything. */
gboolean wg_slice_parse (const char *text, int ndim, const int64_t *shape, WgSlice *slice,
                         GError **error);

/* A new view of @source, whose shape @slice was resolved against. */
WgSource *wg_slice_apply (const WgSlice *slice, WgSource *source);

/* Both steps at once. */
WgSource *wg_source_slice (WgSource *source, const char *text, GError **error);
