/* Buffers the many small reads of a header. */
#include "formats/store/wg-store-cursor.h"

static gboolean
is_buffered (const WgStoreCursor *self, int64_t length)
{
  return self->position >= self->buffered_from && length <= self->buffered_to - self->position;
}

gboolean
wg_store_cursor_skip (WgStoreCursor *self, int64_t length, GError **error)
{
  if (!wg_store_require (self->store, self->position, length, error))
    return FALSE;
  self->position += length;
  return TRUE;
}

gboolean
wg_store_cursor_read (WgStoreCursor *self, int64_t length, void *data, GError **error)
{
  const int64_t capacity = sizeof self->buffer;

  if (length <= 0 || length > capacity)
    return wg_store_read (self->store, self->position, length, data, error)
           && wg_store_cursor_skip (self, length, error);
  if (!is_buffered (self, length))
    {
      int64_t wanted = CLAMP (self->store->size - self->position, length, capacity);

      self->buffered_from = self->position;
      self->buffered_to = self->position;
      if (!wg_store_read (self->store, self->position, wanted, self->buffer, error))
        return FALSE;
      self->buffered_to += wanted;
    }
  memcpy (data, self->buffer + (self->position - self->buffered_from), length);
  self->position += length;
  return TRUE;
}

gboolean
wg_store_cursor_read_uint (WgStoreCursor *self, int size, uint64_t *value, GError **error)
{
  guint8 copy[8];
  const guint8 *bytes = copy;

  if (is_buffered (self, size))
    {
      bytes = self->buffer + (self->position - self->buffered_from);
      self->position += size;
    }
  else if (!wg_store_cursor_read (self, size, copy, error))
    return FALSE;
  *value = wg_decode_uint (bytes, size, self->big_endian);
  return TRUE;
}
