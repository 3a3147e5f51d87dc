/* Runs the opcodes of a pickle that push one plain value: a number, a string or a name. */
#include "formats/pickle/wg-pickle-machine.h"

/* A longer string stays in the store, and is read from there when it is needed. */
#define LONGEST_KEPT 4096

static gboolean
push_integer (WgUnpickler *self, WgPickledKind kind, int64_t integer)
{
  gboolean shared = kind == WG_PICKLED_INT && integer >= 0 && integer < WG_PICKLE_SHARED_INTEGERS;

  if (shared && self->integers[integer] != NULL)
    return wg_unpickler_push (self, self->integers[integer]);

  WgPickled *value = wg_pickle_heap_new_value (self->heap, kind);
  value->integer = integer;
  if (shared)
    self->integers[integer] = value;
  return wg_unpickler_push (self, value);
}

static gboolean
push_real (WgUnpickler *self, double real)
{
  WgPickled *value = wg_pickle_heap_new_value (self->heap, WG_PICKLED_FLOAT);

  value->real = real;
  return wg_unpickler_push (self, value);
}

static gboolean
push_named (WgUnpickler *self, WgPickledKind kind, const char *text)
{
  WgPickled *value = wg_pickle_heap_new_value (self->heap, kind);

  value->text = text;
  return wg_unpickler_push (self, value);
}

gboolean
wg_unpickler_push_global (WgUnpickler *self, const char *module, const char *name)
{
  if (module == NULL || name == NULL || strlen (module) + strlen (name) > WG_PICKLE_LONGEST_LINE)
    return FALSE;

  size_t size = strlen (module) + strlen (name) + 2;
  char *text = wg_pickle_heap_alloc (self->heap, (int64_t) size);
  g_snprintf (text, size, "%s.%s", module, name);
  return push_named (self, WG_PICKLED_GLOBAL, text);
}

static gboolean
read_string (WgUnpickler *self, WgPickledKind kind, int64_t length)
{
  WgPickled *value = wg_pickle_heap_new_value (self->heap, kind);

  value->offset = self->cursor.position;
  value->length = length;
  if (length < 0 || length > LONGEST_KEPT)
    return wg_store_cursor_skip (&self->cursor, length, &self->error)
           && wg_unpickler_push (self, value);

  char *text = wg_pickle_heap_alloc (self->heap, length + 1);
  value->text = text;
  return wg_store_cursor_read (&self->cursor, length, text, &self->error)
         && wg_unpickler_push (self, value);
}

/* Protocol 0 spells a string as a line with escapes, and Python 2's bytes also with quotes. */
static gboolean
read_escaped (WgUnpickler *self, WgPickledKind kind)
{
  WgPickled *value = wg_pickle_heap_new_value (self->heap, kind);
  int64_t start = self->cursor.position;
  int64_t quote = kind == WG_PICKLED_BYTES ? 1 : 0;

  for (uint64_t byte = 0; byte != '\n';)
    if (!wg_store_cursor_read_uint (&self->cursor, 1, &byte, &self->error))
      return FALSE;

  int64_t end = self->cursor.position;
  value->escaped = TRUE;
  value->offset = start + quote;
  value->length = end - 1 - quote - value->offset;
  if (value->length < 0)
    return FALSE;
  if (value->length > LONGEST_KEPT)
    return wg_unpickler_push (self, value);

  /* A byte of Latin-1 takes at most two in UTF-8. */
  char *text = wg_pickle_heap_alloc (self->heap, 2 * value->length + 1);
  value->text = text;
  for (self->cursor.position = value->offset; self->cursor.position < end - 1 - quote;)
    {
      gunichar code;

      if (!wg_pickle_read_character (&self->cursor, value, &code, &self->error))
        return FALSE;
      if (kind == WG_PICKLED_TEXT)
        text += g_unichar_to_utf8 (code, text);
      else
        *text++ = (char) code;
    }
  self->cursor.position = end;
  return wg_unpickler_push (self, value);
}

/* An integer of more than 64 bits, which was spelled from @start up to the cursor. */
static gboolean
push_huge_integer (WgUnpickler *self, int64_t start)
{
  WgPickled *value = wg_pickle_heap_new_value (self->heap, WG_PICKLED_OTHER);

  value->text = "int";
  value->offset = start;
  value->length = self->cursor.position - start;
  return wg_unpickler_push (self, value);
}

static gboolean
read_long (WgUnpickler *self, int64_t length)
{
  int64_t start = self->cursor.position;
  uint64_t bits;

  if (length > 8)
    return wg_store_cursor_skip (&self->cursor, length, &self->error)
           && push_huge_integer (self, start);
  return wg_store_cursor_read_uint (&self->cursor, (int) length, &bits, &self->error)
         && push_integer (self, WG_PICKLED_INT, wg_extend_sign (bits, (int) length));
}

gboolean
wg_unpickler_read_line (WgUnpickler *self, char *line)
{
  for (int i = 0; i < WG_PICKLE_LONGEST_LINE
                  && wg_store_cursor_read (&self->cursor, 1, &line[i], &self->error);
       i++)
    if (line[i] == '\n')
      {
        line[i] = '\0';
        return TRUE;
      }
  return FALSE;
}

/* Protocol 0 spells True and False as 01 and 00, and ends a LONG with an L. */
static gboolean
read_decimal (WgUnpickler *self, Opcode opcode)
{
  int64_t start = self->cursor.position;
  char line[WG_PICKLE_LONGEST_LINE];
  gint64 integer;

  if (!wg_unpickler_read_line (self, line))
    return FALSE;
  line[strcspn (line, "L")] = '\0';
  if (!g_ascii_string_to_signed (line, 10, G_MININT64, G_MAXINT64, &integer, NULL))
    return opcode == LONG && push_huge_integer (self, start);

  gboolean is_bool = g_str_equal (line, "00") || g_str_equal (line, "01");
  return push_integer (self, is_bool ? WG_PICKLED_BOOL : WG_PICKLED_INT, integer);
}

static gboolean
read_real (WgUnpickler *self)
{
  char line[WG_PICKLE_LONGEST_LINE];

  return wg_unpickler_read_line (self, line) && push_real (self, g_ascii_strtod (line, NULL));
}

static gboolean
read_global (WgUnpickler *self)
{
  char module[WG_PICKLE_LONGEST_LINE];
  char name[WG_PICKLE_LONGEST_LINE];

  return wg_unpickler_read_line (self, module) && wg_unpickler_read_line (self, name)
         && wg_unpickler_push_global (self, module, name);
}

/* A float is the one operand that is big-endian. */
static double
decode_real (uint64_t operand)
{
  uint64_t bits = GUINT64_SWAP_LE_BE (operand);
  double real;

  memcpy (&real, &bits, sizeof real);
  return real;
}

gboolean
wg_unpickler_push_literal (WgUnpickler *self, Opcode opcode, uint64_t operand)
{
  switch (opcode)
    {
    case NONE:
      return push_integer (self, WG_PICKLED_NONE, 0);
    case NEWTRUE:
    case NEWFALSE:
      return push_integer (self, WG_PICKLED_BOOL, opcode == NEWTRUE);
    case INT:
    case LONG:
      return read_decimal (self, opcode);
    case BININT:
      return push_integer (self, WG_PICKLED_INT, wg_extend_sign (operand, 4));
    case BININT1:
    case BININT2:
      return push_integer (self, WG_PICKLED_INT, (int64_t) operand);
    case LONG1:
    case LONG4:
      return read_long (self, (int64_t) operand);
    case FLOAT:
      return read_real (self);
    case BINFLOAT:
      return push_real (self, decode_real (operand));
    case UNICODE:
      return read_escaped (self, WG_PICKLED_TEXT);
    case BINUNICODE:
    case SHORT_BINUNICODE:
    case BINUNICODE8:
      return read_string (self, WG_PICKLED_TEXT, (int64_t) operand);
    case STRING:
      return read_escaped (self, WG_PICKLED_BYTES);
    case BINSTRING:
    case SHORT_BINSTRING:
    case BINBYTES:
    case SHORT_BINBYTES:
    case BINBYTES8:
    case BYTEARRAY8:
      return read_string (self, WG_PICKLED_BYTES, (int64_t) operand);
    case GLOBAL:
      return read_global (self);
    case EXT1:
    case EXT2:
    case EXT4:
    case NEXT_BUFFER: /* These name something that is not in the pickle. */
      return push_named (self, WG_PICKLED_OTHER, "object");
    default:
      return FALSE;
    }
}
