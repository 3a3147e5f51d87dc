/* Files that are compressed as a whole: gzip, zlib, bzip2, xz, LZMA, LZ4 and Zstandard. */
#pragma once

#include "formats/store/wg-store.h"
#include "formats/wg-progress.h"

/* Whether @path ends in .gz or the like. */
gboolean wg_has_compressed_extension (const char *path);

/* Unpacks all of such a file into a spool. @progress may be NULL. */
WgStore *wg_unpack (WgStore *store, const WgProgress *progress, GError **error);
