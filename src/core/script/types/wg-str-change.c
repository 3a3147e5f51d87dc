/* The methods of str that make a changed copy. */
#include "script/types/wg-types.h"

enum
{
  LEFT = 1,
  RIGHT = 2,
};

typedef enum
{
  CASE_LOWER,
  CASE_UPPER,
  CASE_CAPITALIZE,
  CASE_TITLE,
} Case;

/* Appends the character at @at in upper or lower case. It may become several: ß becomes SS. */
static void
append_in_case (GString *out, const char *at, gboolean upper)
{
  /* GLib's functions follow the locale, which must not touch ASCII: Turkish has its own I. */
  if (g_utf8_get_char (at) < 0x80)
    {
      g_string_append_c (out, upper ? g_ascii_toupper (*at) : g_ascii_tolower (*at));
      return;
    }

  size_t bytes = g_utf8_next_char (at) - at;
  g_autofree char *changed = upper ? g_utf8_strup (at, bytes) : g_utf8_strdown (at, bytes);
  g_string_append (out, changed);
}

static WgValue
str_change_case (const WgCall *call, GError **error)
{
  Case wanted = call->function->data;
  gboolean upper = wanted != CASE_LOWER;
  const char *text;

  if (!wg_call_parse (call, error, "s", &text))
    return WG_NO_VALUE;

  GString *out = g_string_new (NULL);
  for (const char *at = text; *at; at = g_utf8_next_char (at))
    {
      gunichar character = g_utf8_get_char (at);

      append_in_case (out, at, upper);

      /* In a title, a word begins after any character that has no case. */
      if (wanted == CASE_TITLE)
        upper = !g_unichar_isupper (character) && !g_unichar_islower (character);
      else if (wanted == CASE_CAPITALIZE)
        upper = FALSE;
    }
  return wg_str_take (out, TRUE);
}

static gboolean
is_stripped (const char *at, const char *characters)
{
  gunichar c = g_utf8_get_char (at);

  return characters ? g_utf8_strchr (characters, -1, c) != NULL : wg_str_is_space (c);
}

static WgValue
str_strip (const WgCall *call, GError **error)
{
  const char *start;
  const char *characters = NULL;

  if (!wg_call_parse (call, error, "s | s", &start, &characters))
    return WG_NO_VALUE;

  const char *end = start + strlen (start);
  while ((call->function->data & LEFT) && start < end && is_stripped (start, characters))
    start = g_utf8_next_char (start);
  while ((call->function->data & RIGHT) && start < end
         && is_stripped (g_utf8_prev_char (end), characters))
    end = g_utf8_prev_char (end);
  return wg_str_new_sized (start, end - start);
}

static WgValue
str_removeprefix (const WgCall *call, GError **error)
{
  const char *text;
  const char *prefix;

  if (!wg_call_parse (call, error, "s s", &text, &prefix))
    return WG_NO_VALUE;
  return wg_str_new (g_str_has_prefix (text, prefix) ? text + strlen (prefix) : text);
}

static WgValue
str_removesuffix (const WgCall *call, GError **error)
{
  const char *text;
  const char *suffix;

  if (!wg_call_parse (call, error, "s s", &text, &suffix))
    return WG_NO_VALUE;

  size_t cut = g_str_has_suffix (text, suffix) ? strlen (suffix) : 0;
  return wg_str_new_sized (text, strlen (text) - cut);
}

/* How many characters @text is short of @width. */
static int64_t
count_spare (const char *text, int64_t width)
{
  int64_t length = g_utf8_strlen (text, -1);

  return width > length ? width - length : 0;
}

/* The data says where the padding goes. */
static WgValue
str_justify (const WgCall *call, GError **error)
{
  const char *text;
  const char *fill = " ";
  int64_t width;

  if (!wg_call_parse (call, error, "s i | s", &text, &width, &fill)
      || !wg_str_check_size ((double) width * strlen (fill), error))
    return WG_NO_VALUE;
  if (g_utf8_strlen (fill, -1) != 1)
    return wg_raise (error, WG_RAISE_TYPE, _ ("the fill must be exactly one character"));

  int64_t spare = count_spare (text, width);
  int64_t before = 0;
  if (call->function->data == LEFT)
    before = spare;
  else if (call->function->data == (LEFT | RIGHT))
    before = spare / 2 + (spare & width & 1); /* Python puts an odd one left in an odd width */
  GString *out = g_string_new (NULL);
  for (int64_t i = 0; i <= spare; i++)
    g_string_append (out, i == before ? text : fill);
  return wg_str_take (out, TRUE);
}

static WgValue
str_zfill (const WgCall *call, GError **error)
{
  const char *text;
  int64_t width;

  if (!wg_call_parse (call, error, "s i", &text, &width) || !wg_str_check_size (width, error))
    return WG_NO_VALUE;

  g_autofree char *zeros = g_strnfill (count_spare (text, width), '0');
  gboolean has_sign = *text == '-' || *text == '+';
  GString *out = g_string_new (text);
  g_string_insert (out, has_sign ? 1 : 0, zeros);
  return wg_str_take (out, TRUE);
}

/* g_string_replace() will not do: it cannot stop at the limit on a string's size, and it puts an
 * empty @old between the bytes of a character. */
static WgValue
str_replace (const WgCall *call, GError **error)
{
  const char *at;
  const char *old;
  const char *new;
  int64_t most = -1;

  if (!wg_call_parse (call, error, "s s s | i", &at, &old, &new, &most))
    return WG_NO_VALUE;
  if (most < 0)
    most = INT64_MAX;

  GString *out = g_string_new (NULL);
  for (int64_t i = 0; i < most && out->len <= WG_STR_MAX_BYTES; i++)
    {
      const char *found = strstr (at, old);

      if (found == NULL)
        break;
      g_string_append_len (out, at, found - at);
      g_string_append (out, new);
      at = found + strlen (old);
      if (*at == '\0')
        break;

      /* An empty string is found everywhere, so move on by a character. */
      if (*old == '\0')
        {
          g_string_append_unichar (out, g_utf8_get_char (at));
          at = g_utf8_next_char (at);
        }
    }
  g_string_append (out, at);
  return wg_str_take (out, wg_str_check_size (out->len, error));
}

static WgValue
str_join (const WgCall *call, GError **error)
{
  const char *separator;
  WgValue iterable;

  if (!wg_call_parse (call, error, "s v", &separator, &iterable))
    return WG_NO_VALUE;

  g_auto (WgValue) list = wg_sequence_collect (&wg_list_type, iterable, error);
  if (list.type == NULL)
    return WG_NO_VALUE;

  const WgSequence *pieces = list.pointer;
  g_autoptr (GString) out = g_string_new (NULL);
  for (int64_t i = 0; i < pieces->length; i++)
    {
      if (pieces->items[i].type != &wg_str_type)
        return wg_raise (error, WG_RAISE_TYPE,
                         _ ("join() needs strings, but item %lld is of type '%s'"), (long long) i,
                         wg_value_type_name (pieces->items[i]));
      if (i > 0)
        g_string_append (out, separator);
      if (!wg_value_str (pieces->items[i], out, error))
        return WG_NO_VALUE;
    }
  return wg_str_new_sized (out->str, out->len);
}

const WgFunction wg_str_change_methods[] = {
  { "capitalize", str_change_case, CASE_CAPITALIZE },
  { "center", str_justify, LEFT | RIGHT },
  { "format", wg_format_braces },
  { "join", str_join },
  { "ljust", str_justify, RIGHT },
  { "lower", str_change_case, CASE_LOWER },
  { "lstrip", str_strip, LEFT },
  { "removeprefix", str_removeprefix },
  { "removesuffix", str_removesuffix },
  { "replace", str_replace },
  { "rjust", str_justify, LEFT },
  { "rstrip", str_strip, RIGHT },
  { "strip", str_strip, LEFT | RIGHT },
  { "title", str_change_case, CASE_TITLE },
  { "upper", str_change_case, CASE_UPPER },
  { "zfill", str_zfill },
  { NULL },
};
