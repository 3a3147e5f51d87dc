/* Writes a source to a file, block by block. A failure leaves the old file whole. */
#pragma once

#include "formats/source/wg-source.h"
#include "formats/wg-progress.h"

/* Format 1.0, row-major and little-endian. Types that NumPy lacks are widened to float32. */
gboolean wg_write_npy (WgSource *source, const char *path, const WgProgress *progress,
                       GError **error);

/* What precedes the elements in such a file. */
GString *wg_write_npy_header (const WgSource *source);

/* That file, or by @path's extension a CSV: exact values, with a line for each run of the last
 * axis. A vector is one column. */
gboolean wg_write_source (WgSource *source, const char *path, const WgProgress *progress,
                          GError **error);

/* Hands the bytes of such a file to @func instead, piece by piece. */
typedef gboolean (*WgWriteFunc) (void *user_data, const void *data, size_t length, GError **error);
gboolean wg_write_pieces (WgSource *source, gboolean as_csv, WgWriteFunc func, void *user_data,
                          const WgProgress *progress, GError **error);
