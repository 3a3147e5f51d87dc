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

static WgValue
str_change_case (const WgCall *call, GError **error)
{
  Case wanted = call->function->data;
  gboolean starts = TRUE;
  const char *text;

  if (!wg_call_parse (call, error, "s", &text))
    return WG_NO_VALUE;

  GString *out = g_string_new (NULL);
  for (; *text; text = g_utf8_next_char (text))
    {
      gunichar c = g_utf8_get_char (text);
      gboolean upper = wanted == CASE_UPPER || (wanted != CASE_LOWER && starts);

      /* GLib's string functions follow the locale, which must not touch ASCII: Turkish has its own
       * I. */
      g_autofree char *special =
          c < 0x80 ? NULL
                   : (upper ? g_utf8_strup : g_utf8_strdown) (text, g_utf8_next_char (text) - text);
      if (special)
        g_string_append (out, special);
      else
        g_string_append_c (out, upper ? g_ascii_toupper (*text) : g_ascii_tolower (*text));
      starts = wanted == CASE_TITLE && !g_unichar_isupper (c) && !g_unichar_islower (c);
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
str_remove_affix (const WgCall *call, GError **error)
{
  gboolean left = call->function->data == LEFT;
  const char *text;
  const char *affix;

  if (!wg_call_parse (call, error, "s s", &text, &affix))
    return WG_NO_VALUE;

  size_t cut = (left ? g_str_has_prefix : g_str_has_suffix) (text, affix) ? strlen (affix) : 0;
  return wg_str_new_sized (left ? text + cut : text, strlen (text) - cut);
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

  int64_t spare = MAX (MAX (width, 0) - g_utf8_strlen (text, -1), 0);
  int64_t before = call->function->data == LEFT    ? spare
                   : call->function->data == RIGHT ? 0
                                                   : spare / 2 + (spare & width & 1);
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

  g_autofree char *zeros = g_strnfill (MAX (MAX (width, 0) - g_utf8_strlen (text, -1), 0), '0');
  return wg_str_take (g_string_insert (g_string_new (text), *text == '-' || *text == '+', zeros),
                      TRUE);
}

static WgValue
str_replace (const WgCall *call, GError **error)
{
  const char *at;
  const char *old;
  const char *new;
  const char *found;
  int64_t most = -1;

  if (!wg_call_parse (call, error, "s s s | i", &at, &old, &new, &most))
    return WG_NO_VALUE;

  GString *out = g_string_new (NULL);
  for (uint64_t left = most; left > 0 && out->len <= WG_STR_MAX_BYTES && (found = strstr (at, old));
       left--)
    {
      g_string_append (g_string_append_len (out, at, found - at), new);
      at = found + strlen (old);
      if (*at == '\0')
        break;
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
  const WgSequence *pieces = list.pointer;
  GString *out = g_string_new (NULL);
  gboolean ok = list.type != NULL;
  for (int64_t i = 0; ok && i < pieces->length; i++)
    if (pieces->items[i].type == &wg_str_type)
      ok = wg_value_str (pieces->items[i], g_string_append (out, i > 0 ? separator : ""), error);
    else
      ok = wg_raise_false (error, WG_RAISE_TYPE,
                           _ ("join() needs strings, but item %lld is of type '%s'"), (long long) i,
                           wg_value_type_name (pieces->items[i]));
  return wg_str_take (out, ok);
}

const WgFunction wg_str_change_methods[] = {
  { "capitalize", str_change_case, CASE_CAPITALIZE },
  { "center", str_justify, LEFT | RIGHT },
  { "format", wg_format_braces },
  { "join", str_join },
  { "ljust", str_justify, RIGHT },
  { "lower", str_change_case, CASE_LOWER },
  { "lstrip", str_strip, LEFT },
  { "removeprefix", str_remove_affix, LEFT },
  { "removesuffix", str_remove_affix, RIGHT },
  { "replace", str_replace },
  { "rjust", str_justify, LEFT },
  { "rstrip", str_strip, RIGHT },
  { "strip", str_strip, LEFT | RIGHT },
  { "title", str_change_case, CASE_TITLE },
  { "upper", str_change_case, CASE_UPPER },
  { "zfill", str_zfill },
  { NULL },
};
