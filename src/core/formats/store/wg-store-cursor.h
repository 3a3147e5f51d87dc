/* Reads a store from front to back, through a buffer. */
#pragma once

#include "formats/store/wg-store.h"

/* Start one as `WgStoreCursor cursor = { .store = store, .position = offset };`. It owns nothing.
 */
typedef struct
{
  WgStore *store;
  int64_t position;
  gboolean big_endian;

  int64_t buffered_from;
  int64_t buffered_to;
  guint8 buffer[8192];
} WgStoreCursor;

/* Each fails as "truncated" at the end of the store. */
gboolean wg_store_cursor_read (WgStoreCursor *self, int64_t length, void *data, GError **error);
gboolean wg_store_cursor_skip (WgStoreCursor *self, int64_t length, GError **error);

/* An unsigned integer of up to 8 bytes. */
gboolean wg_store_cursor_read_uint (WgStoreCursor *self, int size, uint64_t *value, GError **error);

static inline uint64_t
wg_decode_uint (const guint8 *bytes, int size, gboolean big_endian)
{
  uint64_t value = 0;

  for (int i = 0; i < size; i++)
    value = value << 8 | bytes[big_endian ? i : size - 1 - i];
  return value;
}

/* The signed integer whose @size bytes are @bits. */
static inline int64_t
wg_extend_sign (uint64_t bits, int size)
{
  return size == 0 ? 0 : (int64_t) (bits << (64 - 8 * size)) >> (64 - 8 * size);
}
