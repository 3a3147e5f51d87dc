/* An array that is stored as boxes which together fill it. */
#pragma once

#include "formats/source/wg-source.h"

typedef struct
{
  WgSource *source;
  int64_t corner[WG_MAX_RANK]; /* the index of its first element in the whole array */
} WgChunk;

/* An empty array of WgChunk that owns their sources. */
GArray *wg_chunks_new (void);

/* Takes a reference to @chunks, which must not be empty. */
WgSource *wg_chunks_new_source (GArray *chunks, int ndim, const int64_t *shape, GError **error);
