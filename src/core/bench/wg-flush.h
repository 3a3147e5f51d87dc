/* Takes a fixture's operands out of every cache, for samples that start cold. */
#pragma once

#include "bench/wg-fixture.h"

/* The device's last cache has @cache_bytes, or 0 if that is unknown. On a GPU the flush is queued,
 * in order with the default stream. */
gboolean wg_flush_caches (WgFixture *fixture, int64_t cache_bytes, GError **error);
