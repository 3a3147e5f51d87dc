/* Decodes the strings in which old protocols keep binary data. */
#include "formats/pickle/wg-checkpoint.h"
#include "formats/store/wg-spool.h"

#define PIECE 16384

static gboolean
read_hexadecimal (WgStoreCursor *cursor, int digits, gunichar *code, GError **error)
{
  char text[9] = "";

  if (!wg_store_cursor_read (cursor, digits, text, error))
    return FALSE;
  *code = (gunichar) MIN (g_ascii_strtoull (text, NULL, 16), 0x10ffff);
  return TRUE;
}

/* In text, the only escapes are \uXXXX and \UXXXXXXXX. Bytes have the escapes of Python 2's
 * repr(). */
gboolean
wg_pickle_read_character (WgStoreCursor *cursor, const WgPickled *string, gunichar *code,
                          GError **error)
{
  gboolean is_text = string->kind == WG_PICKLED_TEXT;
  uint64_t byte;

  if (!wg_store_cursor_read_uint (cursor, 1, &byte, error))
    return FALSE;
  *code = byte;
  if (byte != '\\')
    return TRUE;
  if (!wg_store_cursor_read_uint (cursor, 1, &byte, error))
    return FALSE;

  int digits = 0;
  if (is_text && (byte == 'u' || byte == 'U'))
    digits = byte == 'u' ? 4 : 8;
  else if (!is_text && byte == 'x')
    digits = 2;
  if (digits > 0 && cursor->position + digits <= string->offset + string->length)
    return read_hexadecimal (cursor, digits, code, error);

  if (is_text)
    cursor->position--;
  else if (byte == 'n')
    *code = '\n';
  else if (byte == 'r')
    *code = '\r';
  else if (byte == 't')
    *code = '\t';
  else
    *code = byte;
  return TRUE;
}

static gboolean
spool_escaped (WgCheckpoint *self, const WgPickled *string, GError **error)
{
  WgStoreCursor cursor = { .store = self->pickle, .position = string->offset };
  int64_t end = string->offset + string->length;
  guint8 piece[PIECE];

  while (cursor.position < end)
    {
      int length = 0;

      while (length < PIECE && cursor.position < end)
        {
          gunichar code;

          if (!wg_pickle_read_character (&cursor, string, &code, error))
            return FALSE;
          piece[length++] = code;
        }
      if (!wg_spool_append (self->spool, length, piece, error))
        return FALSE;
    }
  return TRUE;
}

/* Before protocol 3, bytes are pickled as text with a character for each byte. In UTF-8, a byte
 * from 0x80 up is a lead byte with its two high bits, and then a byte with its six low bits. */
static gboolean
spool_latin1 (WgCheckpoint *self, const WgPickled *text, GError **error)
{
  guint8 piece[PIECE];
  guint8 lead = 0;

  for (int64_t done = 0; done < text->length; done += PIECE)
    {
      int64_t length = MIN (PIECE, text->length - done);
      int64_t kept = 0;

      if (!wg_store_read (self->pickle, text->offset + done, length, piece, error))
        return FALSE;
      for (int64_t i = 0; i < length; i++)
        if (piece[i] >= 0xc0)
          lead = piece[i];
        else
          piece[kept++] = piece[i] < 0x80 ? piece[i] : (guint8) (lead << 6 | (piece[i] & 0x3f));
      if (!wg_spool_append (self->spool, kept, piece, error))
        return FALSE;
    }
  return TRUE;
}

static WgStore *
open_string (WgCheckpoint *self, const WgPickled *string, GError **error)
{
  int64_t start = self->spool->size;

  if (string->kind == WG_PICKLED_BYTES && !string->escaped)
    return wg_store_new_range (self->pickle, string->offset, string->length);

  gboolean is_spooled;
  if (string->escaped)
    is_spooled = spool_escaped (self, string, error);
  else
    is_spooled = spool_latin1 (self, string, error);
  if (!is_spooled)
    return NULL;
  return wg_store_new_range (self->spool, start, self->spool->size - start);
}

WgStore *
wg_checkpoint_get_bytes (WgCheckpoint *self, const WgPickled *value, GError **error)
{
  static const WgPickled empty = { .kind = WG_PICKLED_BYTES };

  if (g_str_equal (wg_pickled_get_callee (value), "bytearray")
      || g_str_equal (wg_pickled_get_callee (value), "bytes"))
    {
      value = wg_pickled_get_argument (value, 0);
      if (value == NULL)
        value = &empty;
    }
  if (g_str_equal (wg_pickled_get_callee (value), "encode"))
    value = wg_pickled_get_argument (value, 0);
  if (!wg_pickled_is (value, WG_PICKLED_BYTES) && !wg_pickled_is (value, WG_PICKLED_TEXT))
    return wg_fail_null (error, WG_ERROR_FORMAT, _ ("Its data are not in the pickle."));

  WgStore *store = g_hash_table_lookup (self->embedded, value);
  if (store != NULL)
    return store;
  store = open_string (self, value, error);
  if (store != NULL)
    g_hash_table_insert (self->embedded, (void *) value, store);
  return store;
}
