/* Notices a file that is rewritten through a memory map, which need not change its time stamp. */
#pragma once

#include "formats/source/wg-source.h"
#include "formats/wg-progress.h"

/* A fingerprint of the bytes seen so far. Start it zeroed. */
typedef struct
{
  uint64_t lanes[4];
} WgDigest;

void wg_digest_add (WgDigest *self, const void *data, size_t length);

/* Reads all of @source again, and fails with WG_ERROR_CHANGED unless it still has the digest @self.
 * That must have been made from the raw elements, @run at a time. */
gboolean wg_digest_confirm (const WgDigest *self, WgSource *source, int64_t run,
                            const WgProgress *progress, GError **error);
