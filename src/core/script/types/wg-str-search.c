/* The methods of str that search, test and split. */
#include "script/types/wg-types.h"

enum
{
  FROM_RIGHT = 1,
  MUST_FIND = 2,
};

/* The part of the receiver that a method's optional start and end select. */
typedef struct
{
  WgValue needle;
  char *text; /* NULL if the start is past the end */
  int64_t start;
} Window;

static void
window_clear (Window *self)
{
  g_free (self->text);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Window, window_clear)

static gboolean
window_parse (Window *self, const WgCall *call, GError **error)
{
  int64_t length = ((WgStr *) wg_call_self (call).pointer)->length;
  int64_t end = length;
  const char *text;

  if (!wg_call_parse (call, error, "s v | i i", &text, &self->needle, &self->start, &end))
    return FALSE;
  self->start = self->start < 0 ? MAX (self->start + length, 0) : self->start;
  end = end < 0 ? MAX (end + length, 0) : MIN (end, length);
  self->text = self->start <= end ? g_utf8_substring (text, self->start, end) : NULL;
  return TRUE;
}

static gboolean
check_str (WgValue value, GError **error)
{
  return value.type == &wg_str_type
         || wg_raise_false (error, WG_RAISE_TYPE, _ ("must be str, not %s"),
                            wg_value_type_name (value));
}

static const char *
find_last (const char *text, const char *needle)
{
  return *needle ? g_strrstr (text, needle) : text + strlen (text);
}

static WgValue
str_find (const WgCall *call, GError **error)
{
  g_auto (Window) window = { 0 };

  if (!window_parse (&window, call, error) || !check_str (window.needle, error))
    return WG_NO_VALUE;

  const char *text = window.text;
  const char *needle = wg_str_text (window.needle);
  const char *found = !text                               ? NULL
                      : call->function->data & FROM_RIGHT ? find_last (text, needle)
                                                          : strstr (text, needle);
  if (found)
    return wg_value_int (window.start + g_utf8_pointer_to_offset (text, found));
  return call->function->data & MUST_FIND
             ? wg_raise (error, WG_RAISE_VALUE, _ ("substring not found"))
             : wg_value_int (-1);
}

static WgValue
str_count (const WgCall *call, GError **error)
{
  g_auto (Window) window = { 0 };
  int64_t count = 0;

  if (!window_parse (&window, call, error) || !check_str (window.needle, error))
    return WG_NO_VALUE;

  const WgStr *needle = window.needle.pointer;
  if (window.text && needle->bytes == 0)
    return wg_value_int (g_utf8_strlen (window.text, -1) + 1);
  for (const char *at = window.text; at && (at = strstr (at, needle->text)); at += needle->bytes)
    count++;
  return wg_value_int (count);
}

static WgValue
str_has_affix (const WgCall *call, GError **error)
{
  g_auto (Window) window = { 0 };

  if (!window_parse (&window, call, error))
    return WG_NO_VALUE;

  const WgSequence *tuple = window.needle.type == &wg_tuple_type ? window.needle.pointer : NULL;
  for (int64_t i = 0; i < (tuple ? tuple->length : 1); i++)
    {
      WgValue affix = tuple ? tuple->items[i] : window.needle;

      if (!check_str (affix, error))
        return WG_NO_VALUE;
      if (window.text
          && (call->function->data ? g_str_has_suffix : g_str_has_prefix) (window.text,
                                                                           wg_str_text (affix)))
        return wg_value_bool (TRUE);
    }
  return wg_value_bool (FALSE);
}

/* The data is the first letter of the class of characters; 'n' stands for letters and numbers. */
static WgValue
str_classify (const WgCall *call, GError **error)
{
  char class = call->function->data;
  gboolean any = FALSE;
  const char *text;

  if (!wg_call_parse (call, error, "s", &text))
    return WG_NO_VALUE;
  for (; *text; text = g_utf8_next_char (text))
    {
      gunichar c = g_utf8_get_char (text);
      gboolean ignored =
          (class == 'l' || class == 'u') && !g_unichar_islower (c) && !g_unichar_isupper (c);
      gboolean member = class == 'a'   ? g_unichar_isalpha (c)
                        : class == 'd' ? g_unichar_isdigit (c)
                        : class == 'n' ? g_unichar_isalnum (c)
                        : class == 's' ? wg_str_is_space (c)
                        : class == 'l' ? g_unichar_islower (c)
                                       : g_unichar_isupper (c);

      if (!member && !ignored)
        return wg_value_bool (FALSE);
      any |= member;
    }
  return wg_value_bool (any);
}

/* Passes over the characters that are spaces, or those that are not. */
static const char *
skip (const char *at, gboolean spaces)
{
  while (*at && wg_str_is_space (g_utf8_get_char (at)) == spaces)
    at = g_utf8_next_char (at);
  return at;
}

static gboolean
add_piece (WgValue list, const char *start, const char *end, gboolean mirrored, GError **error)
{
  g_autofree char *reversed = mirrored ? g_utf8_strreverse (start, end - start) : NULL;

  return wg_runtime_check_cancel (error)
         && wg_list_append (list, wg_str_new_sized (mirrored ? reversed : start, end - start),
                            error);
}

static gboolean
split (WgValue list, const char *at, const char *separator, int64_t most, gboolean mirrored,
       GError **error)
{
  for (uint64_t left = most; separator || *(at = skip (at, TRUE)); left--)
    {
      const char *end = left == 0 ? NULL : separator ? strstr (at, separator) : skip (at, FALSE);

      if (!add_piece (list, at, end ? end : at + strlen (at), mirrored, error))
        return FALSE;
      if (end == NULL)
        break;
      at = end + (separator ? strlen (separator) : 0);
    }
  return TRUE;
}

/* rsplit() splits the mirror image. */
static WgValue
str_split (const WgCall *call, GError **error)
{
  gboolean mirrored = call->function->data;
  const char *text;
  const char *separator = NULL;
  int64_t most = -1;

  if (!wg_call_parse (call, error, "s | s:sep i:maxsplit", &text, &separator, &most))
    return WG_NO_VALUE;
  if (separator && *separator == '\0')
    return wg_raise (error, WG_RAISE_VALUE, _ ("empty separator"));

  g_autofree char *text_image = mirrored ? g_utf8_strreverse (text, -1) : NULL;
  g_autofree char *separator_image =
      mirrored && separator ? g_utf8_strreverse (separator, -1) : NULL;
  g_auto (WgValue) list = wg_sequence_take (&wg_list_type, NULL, 0);
  if (!split (list, mirrored ? text_image : text, mirrored ? separator_image : separator, most,
              mirrored, error))
    return WG_NO_VALUE;
  if (mirrored)
    wg_list_reverse (list);
  return wg_value_steal (&list);
}

static gboolean
ends_line (gunichar c)
{
  return (c >= '\n' && c <= '\r') || (c >= 0x1c && c <= 0x1e) || c == 0x85 || c == 0x2028
         || c == 0x2029;
}

static WgValue
str_splitlines (const WgCall *call, GError **error)
{
  g_auto (WgValue) list = wg_sequence_take (&wg_list_type, NULL, 0);
  gboolean keep_ends = FALSE;
  const char *at;

  if (!wg_call_parse (call, error, "s | b:keepends", &at, &keep_ends))
    return WG_NO_VALUE;
  while (*at)
    {
      const char *start = at;
      const char *end = at;

      while (*end && !ends_line (g_utf8_get_char (end)))
        end = g_utf8_next_char (end);
      at = *end ? g_utf8_next_char (end) + (end[0] == '\r' && end[1] == '\n') : end;
      if (!add_piece (list, start, keep_ends ? at : end, FALSE, error))
        return WG_NO_VALUE;
    }
  return wg_value_steal (&list);
}

static WgValue
str_partition (const WgCall *call, GError **error)
{
  gboolean from_right = call->function->data;
  const char *text;
  const char *separator;

  if (!wg_call_parse (call, error, "s s", &text, &separator))
    return WG_NO_VALUE;
  if (*separator == '\0')
    return wg_raise (error, WG_RAISE_VALUE, _ ("empty separator"));

  const char *found = from_right ? g_strrstr (text, separator) : strstr (text, separator);
  if (found == NULL)
    {
      found = from_right ? text : text + strlen (text);
      separator = "";
    }
  return wg_tuple_of (wg_str_new_sized (text, found - text), wg_str_new (separator),
                      wg_str_new (found + strlen (separator)));
}

const WgFunction wg_str_search_methods[] = {
  { "count", str_count },
  { "endswith", str_has_affix, FROM_RIGHT },
  { "find", str_find },
  { "index", str_find, MUST_FIND },
  { "isalnum", str_classify, 'n' },
  { "isalpha", str_classify, 'a' },
  { "isdigit", str_classify, 'd' },
  { "islower", str_classify, 'l' },
  { "isspace", str_classify, 's' },
  { "isupper", str_classify, 'u' },
  { "partition", str_partition },
  { "rfind", str_find, FROM_RIGHT },
  { "rindex", str_find, FROM_RIGHT | MUST_FIND },
  { "rpartition", str_partition, FROM_RIGHT },
  { "rsplit", str_split, FROM_RIGHT },
  { "split", str_split },
  { "splitlines", str_splitlines },
  { "startswith", str_has_affix },
  { NULL },
};
