/* Files that are compressed as a whole: gzip, zlib, bzip2, xz, LZMA, LZ4 and Zstandard. */
#pragma once

#include "formats/store/wg-store.h"
#include "formats/wg-progress.h"

/* Whether a file that starts with these bytes is one. */
gboolean wg_is_compressed (const void *bytes, int64_t length);

gboolean wg_has_compressed_extension (const char *path);

/* Unpacks all of such a file into a spool. @progress may be NULL. */
WgStore *wg_unpack (WgStore *store, const WgProgress *progress, GError **error);
