/* The members of a zip archive, as stores. */
#pragma once

#include "formats/store/wg-store.h"

typedef struct WgZip WgZip;

/* The archives that were saved one after another into @store, as stores. Usually there is one.
 * They lie from @first up to @end. */
GPtrArray *wg_zip_split (WgStore *store, int64_t *first, int64_t *end, GError **error);

WgZip *wg_zip_open (WgStore *store, GError **error);
void wg_zip_unref (WgZip *self);

int64_t wg_zip_count (WgZip *self);

/* The name's bytes, which last as long as the archive. */
const char *wg_zip_get_name (WgZip *self, int64_t index);

/* The index of that name, or -1. */
int64_t wg_zip_find (WgZip *self, const char *name);

/* A stored member is read in place; a compressed one is unpacked once, as far as it is read. All
 * members must be opened before other threads read any. */
WgStore *wg_zip_open_member (WgZip *self, int64_t index, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WgZip, wg_zip_unref)
