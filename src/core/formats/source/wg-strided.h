/* Reads a row-major run of a strided array with few system calls, whatever its order in the
 * store. */
#pragma once

#include "formats/source/wg-source.h"

/* Copies the elements' bytes as they are stored. */
gboolean wg_strided_read (const WgSource *source, int64_t first, int64_t count, void *raw,
                          GError **error);
