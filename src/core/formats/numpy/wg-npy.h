/* The parts of the .npy reader that archives and pickles use too. */
#pragma once

#include "formats/wg-reader.h"

/* NumPy's own limit. An array between WG_MAX_RANK and this is listed as unsupported. */
#define WG_NUMPY_MAX_RANK 64

/* Where the elements of an array, or of one of its fields, lie. */
typedef struct
{
  int ndim;
  int64_t shape[WG_NUMPY_MAX_RANK];
  int64_t strides[WG_NUMPY_MAX_RANK];
  int64_t offset;
} WgNumpyLayout;

/* Appends @ndim dense axes over items of @size bytes, and multiplies @size by their extents.
 * Returns FALSE if they are too many, negative or impossibly large. */
gboolean wg_numpy_layout_append (WgNumpyLayout *self, int ndim, const int64_t *shape,
                                 gboolean fortran, int64_t *size);

/* One of the ml_dtypes package's types of at most a byte that no WgElement matches. */
typedef struct WgSmallType WgSmallType;

/* The type of that name, or NULL. Sets @static_name to a copy of @name that is never freed. */
const WgSmallType *wg_small_type_find (const char *name, const char **static_name);

typedef enum
{
  WG_NUMPY_ELEMENTS,
  WG_NUMPY_SMALL,
  WG_NUMPY_LONG_DOUBLE, /* read as the type's element, float64 or complex128 */
  WG_NUMPY_TEXT,
  WG_NUMPY_VOID,
  WG_NUMPY_TIME,
  WG_NUMPY_OBJECTS,
} WgNumpyKind;

/* What a type string such as "<f4" means. */
typedef struct
{
  WgNumpyKind kind;
  const char *name; /* static */
  int64_t size;     /* -1 for Python objects, which are pickled */
  gboolean swapped;
  WgElement element;
  const WgSmallType *small;
} WgNumpyType;

gboolean wg_numpy_type_parse (const char *text, WgNumpyType *type);

/* Fails with the reason if the type holds no numbers. */
WgSource *wg_numpy_new_source (const WgNumpyType *type, WgStore *store, const WgNumpyLayout *layout,
                               GError **error);

/* @values with NaN wherever the boolean @mask is set. */
WgSource *wg_numpy_new_masked (WgSource *values, WgSource *mask, GError **error);

/* Whether @store starts as a .npy does. */
gboolean wg_is_npy (WgStore *store);

/* Adds the array in @store under @name, and its fields under that as a prefix. */
gboolean wg_npy_add_member (WgFile *file, WgStore *store, const char *name, GError **error);
