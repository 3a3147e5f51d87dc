/* NumPy's dtypes as a pickle has them, and the arrays that they make of pickled data. */
#pragma once

#include "formats/pickle/wg-checkpoint.h"

/* An array's data: bytes in a store, or a list of Python objects. */
typedef struct
{
  WgStore *store;
  WgNumpyLayout layout;
  const WgPickled *objects;
} WgNumpyData;

/* Whether @dtype is that of a structured array. */
gboolean wg_pickled_dtype_has_fields (const WgPickled *dtype);

/* Appends the axes of @shape to @layout, over items of @dtype. Sets @bytes to the size of them all.
 */
gboolean wg_pickled_dtype_append_axes (WgNumpyLayout *layout, const WgPickled *shape,
                                       const WgPickled *dtype, gboolean fortran, int64_t *bytes);

/* Reads @data as @dtype into @array, which gets a source, or a part for each field. @depth counts
 * the records around it. */
void wg_pickled_dtype_make_array (WgCheckpoint *self, const WgPickled *dtype,
                                  const WgNumpyData *data, int depth, WgPickledArray *array);
