/* Sparse arrays, read as the dense arrays that they stand for. */
#pragma once

#include "formats/source/wg-source.h"

/* How the indices say where the values belong, as in PyTorch. */
typedef enum
{
  WG_SPARSE_COORDINATES,        /* indices [sparse axes, n] */
  WG_SPARSE_COMPRESSED_ROWS,    /* starts [batch..., rows + 1] and indices [batch..., n] */
  WG_SPARSE_COMPRESSED_COLUMNS, /* the same, with rows and columns exchanged */
} WgSparseLayout;

typedef struct
{
  WgSparseLayout layout;
  gboolean has_blocks; /* in a compressed layout, each index stands for a small matrix */
  WgSource *starts;    /* NULL for coordinates */
  WgSource *indices;
  WgSource *values; /* [batch..., n, block rows, block columns, dense axes...] */
} WgSparseParts;

/* Values at the same place are summed. The first read sorts them into a part of @spool, which is
 * reserved now. Fails with WG_ERROR_LIMIT if the dense array would be too large to scan. */
WgSource *wg_sparse_new_source (const WgSparseParts *parts, int ndim, const int64_t *shape,
                                WgStore *spool, GError **error);

/* The rest is for wg-sparse.c. */

/* Whether the shapes of the parts fit each other and the array. */
gboolean wg_sparse_check (const WgSparseParts *parts, int ndim, const int64_t *shape,
                          GError **error);

/* Calls @func with the row-major position of each element of the values, in their order. */
typedef gboolean (*WgPositionFunc) (int64_t position, void *user_data, GError **error);
gboolean wg_sparse_visit (const WgSparseParts *parts, int ndim, const int64_t *shape,
                          WgPositionFunc func, void *user_data, GError **error);
