/* Pickle's opcodes and the encodings of their arguments. */
#include "formats/write/wg-pickler.h"

#include <string.h>

#include "formats/pickle/wg-pickle-opcodes.h"

static void
add_byte (WgPickler *self, guint8 byte)
{
  g_string_append_c (self->bytes, (char) byte);
}

static void
add_little_endian (WgPickler *self, uint64_t value, int n_bytes)
{
  for (int i = 0; i < n_bytes; i++)
    add_byte (self, value >> (8 * i));
}

void
wg_pickler_init (WgPickler *self)
{
  self->bytes = g_string_new (NULL);
  self->memo = g_hash_table_new (NULL, NULL);
  add_byte (self, PROTO);
  add_byte (self, 2);
}

void
wg_pickler_clear (WgPickler *self)
{
  g_string_free (self->bytes, TRUE);
  g_hash_table_unref (self->memo);
}

void
wg_pickler_add (WgPickler *self, WgPicklerOpcode opcode)
{
  add_byte (self, opcode);
}

void
wg_pickler_add_bool (WgPickler *self, gboolean value)
{
  add_byte (self, value ? WG_PICKLER_TRUE : WG_PICKLER_FALSE);
}

void
wg_pickler_add_int (WgPickler *self, int64_t value)
{
  if (value >= G_MININT32 && value <= G_MAXINT32)
    {
      add_byte (self, BININT);
      add_little_endian (self, value, 4);
      return;
    }
  add_byte (self, LONG1);
  add_byte (self, sizeof value);
  add_little_endian (self, value, sizeof value);
}

void
wg_pickler_add_float (WgPickler *self, double value)
{
  uint64_t bits;

  /* Floats alone are big-endian. */
  memcpy (&bits, &value, sizeof bits);
  add_byte (self, BINFLOAT);
  add_little_endian (self, GUINT64_SWAP_LE_BE (bits), sizeof bits);
}

void
wg_pickler_add_text (WgPickler *self, const char *text)
{
  add_byte (self, BINUNICODE);
  add_little_endian (self, strlen (text), 4);
  g_string_append (self->bytes, text);
}

void
wg_pickler_add_int_tuple (WgPickler *self, const int64_t *values, int count)
{
  add_byte (self, WG_PICKLER_MARK);
  for (int i = 0; i < count; i++)
    wg_pickler_add_int (self, values[i]);
  add_byte (self, WG_PICKLER_TUPLE);
}

void
wg_pickler_add_global (WgPickler *self, const char *module, const char *name)
{
  g_string_append_printf (self->bytes, "%c%s\n%s\n", GLOBAL, module, name);
}

void
wg_pickler_begin_call (WgPickler *self, const char *module, const char *name)
{
  wg_pickler_add_global (self, module, name);
  add_byte (self, WG_PICKLER_MARK);
}

void
wg_pickler_end_call (WgPickler *self)
{
  add_byte (self, WG_PICKLER_TUPLE);
  add_byte (self, WG_PICKLER_REDUCE);
}

void
wg_pickler_remember (WgPickler *self, const void *object)
{
  guint place = g_hash_table_size (self->memo);

  if (g_hash_table_contains (self->memo, object))
    return;
  g_hash_table_insert (self->memo, (void *) object, GUINT_TO_POINTER (place));
  add_byte (self, LONG_BINPUT);
  add_little_endian (self, place, 4);
}

gboolean
wg_pickler_recall (WgPickler *self, const void *object)
{
  void *place;

  if (!g_hash_table_lookup_extended (self->memo, object, NULL, &place))
    return FALSE;
  add_byte (self, LONG_BINGET);
  add_little_endian (self, GPOINTER_TO_UINT (place), 4);
  return TRUE;
}
