/* The type str. */
#include "script/types/wg-types.h"

gboolean
wg_str_check_size (double bytes, GError **error)
{
  if (bytes <= WG_STR_MAX_BYTES)
    return TRUE;

  /* Python has the same two classes: for what cannot be counted, and for what does not fit. */
  WgRaise kind = bytes >= 0x1p63 ? WG_RAISE_OVERFLOW : WG_RAISE_MEMORY;
  return wg_raise_false (error, kind, _ ("a string may hold at most %d MiB"),
                         WG_STR_MAX_BYTES >> 20);
}

/* Python counts a few more control characters as spaces than GLib does. */
gboolean
wg_str_is_space (gunichar character)
{
  return g_unichar_isspace (character) || character == '\v' || character == 0x85
         || (character >= 0x1c && character <= 0x1f);
}

WgValue
wg_str_new_sized (const char *text, int64_t bytes)
{
  WgStr *self = wg_object_new (&wg_str_type, sizeof *self + bytes + 1);

  memcpy (self->text, text, bytes);
  self->bytes = bytes;
  /* Every byte begins a character, except those of the form 10xxxxxx. */
  for (int64_t i = 0; i < bytes; i++)
    self->length += (text[i] & 0xc0) != 0x80;
  return wg_value_object (self);
}

WgValue
wg_str_new (const char *text)
{
  return wg_str_new_sized (text, strlen (text));
}

WgValue
wg_str_take (GString *text, gboolean ok)
{
  WgValue result = ok ? wg_str_new_sized (text->str, text->len) : WG_NO_VALUE;

  g_string_free (text, TRUE);
  return result;
}

/* @count times @first, and then @last if there is one. */
static WgValue
concatenate (const WgStr *first, int64_t count, const WgStr *last, GError **error)
{
  if (count < 0 || first->bytes == 0)
    count = 0;

  double bytes = (double) first->bytes * count + (last ? last->bytes : 0);
  if (!wg_str_check_size (bytes, error))
    return WG_NO_VALUE;

  WgStr *self = wg_object_try_new (&wg_str_type, sizeof *self + (size_t) bytes + 1, error);
  if (self == NULL)
    return WG_NO_VALUE;
  self->bytes = bytes;
  self->length = first->length * count + (last ? last->length : 0);

  /* Each step doubles what is there. */
  int64_t repeated = count * first->bytes;
  memcpy (self->text, first->text, MIN (first->bytes, repeated));
  for (int64_t done = first->bytes; done < repeated; done *= 2)
    memcpy (self->text + done, self->text, MIN (done, repeated - done));
  if (last)
    memcpy (self->text + repeated, last->text, last->bytes);
  return wg_value_object (self);
}

static WgValue
str_binary (WgBinary op, WgValue left, WgValue right, GError **error)
{
  gboolean is_left = left.type == &wg_str_type;
  int64_t count;

  if (op == WG_BINARY_MOD && is_left)
    return wg_format_percent (wg_str_text (left), right, error);
  if (op == WG_BINARY_MUL)
    {
      WgValue text = is_left ? left : right;
      WgValue factor = is_left ? right : left;

      if (wg_value_to_index (factor, &count, NULL))
        return concatenate (text.pointer, count, NULL, error);
    }
  if (left.type != right.type)
    return WG_DECLINED;
  if (op >= WG_BINARY_EQ)
    return wg_order_answer (op, strcmp (wg_str_text (left), wg_str_text (right)));
  return op == WG_BINARY_ADD ? concatenate (left.pointer, 1, right.pointer, error) : WG_DECLINED;
}

static int64_t
str_length (WgValue self, GError **error)
{
  return ((WgStr *) self.pointer)->length;
}

/* Moves by a number of characters, which takes no walk if the string is all ASCII. */
static const char *
move (const WgStr *self, const char *at, int64_t characters)
{
  return self->bytes == self->length ? at + characters : g_utf8_offset_to_pointer (at, characters);
}

static WgValue
str_get_item (WgValue value, WgValue key, GError **error)
{
  const WgStr *self = value.pointer;
  WgSpan span = { .count = 1 };
  gboolean ok;

  if (key.type == &wg_slice_type)
    ok = wg_slice_resolve (key, self->length, &span, error);
  else
    ok = wg_index_resolve (value, key, self->length, &span.start, error);
  if (!ok)
    return WG_NO_VALUE;

  GString *out = g_string_new (NULL);
  const char *at = self->text;
  for (int64_t i = 0; i < span.count; i++)
    {
      at = move (self, at, i == 0 ? span.start : span.step);
      g_string_append_len (out, at, g_utf8_next_char (at) - at);
    }
  return wg_str_take (out, TRUE);
}

static WgValue
str_contains (WgValue self, WgValue item, GError **error)
{
  if (item.type != &wg_str_type)
    return wg_raise (error, WG_RAISE_TYPE,
                     _ ("'in <string>' requires a string on its left, not %s"),
                     wg_value_type_name (item));
  return wg_value_bool (strstr (wg_str_text (self), wg_str_text (item)));
}

static WgValue
next_character (WgValue value, GError **error)
{
  WgIterator *self = value.pointer;
  const char *at = wg_str_text (self->source) + self->position;

  if (*at == '\0')
    return WG_DECLINED;
  self->position += g_utf8_next_char (at) - at;
  return wg_str_new_sized (at, g_utf8_next_char (at) - at);
}

static WgValue
str_iterate (WgValue self, GError **error)
{
  static const WgType type = { .name = "str_iterator", WG_ITERATOR_SLOTS, .next = next_character };

  return wg_iterator_new (&type, (WgIterator){ .source = wg_value_ref (self) });
}

static gboolean
is_printable (gunichar character)
{
  return character == ' '
         || (g_unichar_isgraph (character) && !g_unichar_isspace (character)
             && g_unichar_type (character) != G_UNICODE_PRIVATE_USE);
}

static void
append_escape (GString *out, gunichar character)
{
  if (character == '\n')
    g_string_append (out, "\\n");
  else if (character == '\r')
    g_string_append (out, "\\r");
  else if (character == '\t')
    g_string_append (out, "\\t");
  else if (character <= 0xff)
    g_string_append_printf (out, "\\x%02x", character);
  else if (character <= 0xffff)
    g_string_append_printf (out, "\\u%04x", character);
  else
    g_string_append_printf (out, "\\U%08x", character);
}

static gboolean
str_repr (WgValue self, GString *out, GError **error)
{
  const char *text = wg_str_text (self);
  char quote = strchr (text, '\'') && !strchr (text, '"') ? '"' : '\'';

  g_string_append_c (out, quote);
  for (const char *at = text; *at; at = g_utf8_next_char (at))
    {
      gunichar character = g_utf8_get_char (at);

      if (*at == quote || *at == '\\')
        g_string_append_c (out, '\\');
      if (is_printable (character))
        g_string_append_unichar (out, character);
      else
        append_escape (out, character);
    }
  g_string_append_c (out, quote);
  return TRUE;
}

static gboolean
str_str (WgValue self, GString *out, GError **error)
{
  g_string_append (out, wg_str_text (self));
  return TRUE;
}

static gboolean
str_hash (WgValue self, guint *hash, GError **error)
{
  *hash = g_str_hash (wg_str_text (self));
  return TRUE;
}

static WgValue
str_construct (const WgCall *call, GError **error)
{
  WgValue value = WG_NO_VALUE;
  GString *out = g_string_new (NULL);

  return wg_str_take (out, wg_call_parse (call, error, "| v:object", &value)
                               && (!value.type || wg_value_str (value, out, error)));
}

const WgType wg_str_type = {
  .name = "str",
  WG_OBJECT_SLOTS,
  .methods = (const WgFunction *const[]){ wg_str_search_methods, wg_str_change_methods, NULL },
  .construct = { .name = "str", .run = str_construct },
  .binary = str_binary,
  .length = str_length,
  .get_item = str_get_item,
  .contains = str_contains,
  .iterate = str_iterate,
  .repr = str_repr,
  .str = str_str,
  .format = wg_str_format,
  .hash = str_hash,
};
