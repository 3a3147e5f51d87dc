/* The parts of the .npy reader that archives and pickles use too. */
#pragma once

#include "formats/wg-reader.h"

/* What a type string such as "<f4" means. */
typedef struct
{
  int64_t size; /* -1 for Python objects, which are pickled */
  gboolean swapped;
  WgElement element;
  const char *unsupported; /* static and translated, or NULL */
  gboolean is_text;
  const char *name; /* static */
} WgNumpyType;

gboolean wg_numpy_type_parse (const char *text, WgNumpyType *type);

/* The strides of a dense array. Those that would overflow are 0: no store can hold the array. */
void wg_numpy_strides (int ndim, const int64_t *shape, int64_t size, gboolean fortran,
                       int64_t *strides);

/* Adds the array in @store under @name, and its fields under that as a prefix. */
gboolean wg_npy_add_member (WgFile *file, WgStore *store, const char *name, GError **error);
