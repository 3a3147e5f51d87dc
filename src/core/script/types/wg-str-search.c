/* The methods of str that search, test and split. */
#include "script/types/wg-types.h"

/* Flags in a method's data. */
enum
{
  FROM_RIGHT = 1 << 0,
  MUST_FIND = 1 << 1,
};

/* What the methods such as isalpha() ask of each character. */
typedef enum
{
  CLASS_ALNUM,
  CLASS_ALPHA,
  CLASS_DIGIT,
  CLASS_LOWER,
  CLASS_SPACE,
  CLASS_UPPER,
} Class;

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
  /* The start is not clamped at the end, since past it not even an empty string is found. */
  if (self->start < 0)
    self->start = wg_index_clamp (self->start, length);
  end = wg_index_clamp (end, length);
  if (self->start <= end)
    self->text = g_utf8_substring (text, self->start, end);
  return TRUE;
}

static gboolean
check_str (WgValue value, GError **error)
{
  if (value.type != &wg_str_type)
    return wg_raise_false (error, WG_RAISE_TYPE, _ ("must be str, not %s"),
                           wg_value_type_name (value));
  return TRUE;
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
  const char *found = NULL;
  if (text && (call->function->data & FROM_RIGHT))
    found = find_last (text, needle);
  else if (text)
    found = strstr (text, needle);
  if (found)
    return wg_value_int (window.start + g_utf8_pointer_to_offset (text, found));
  if (call->function->data & MUST_FIND)
    return wg_raise (error, WG_RAISE_VALUE, _ ("substring not found"));
  return wg_value_int (-1);
}

static WgValue
str_count (const WgCall *call, GError **error)
{
  g_auto (Window) window = { 0 };
  int64_t count = 0;

  if (!window_parse (&window, call, error) || !check_str (window.needle, error))
    return WG_NO_VALUE;

  const WgStr *needle = window.needle.pointer;
  if (window.text == NULL)
    return wg_value_int (0);
  if (needle->bytes == 0)
    return wg_value_int (g_utf8_strlen (window.text, -1) + 1);
  for (const char *at = strstr (window.text, needle->text); at;
       at = strstr (at + needle->bytes, needle->text))
    count++;
  return wg_value_int (count);
}

static gboolean
has_affix (const char *text, const char *affix, gboolean at_end)
{
  return at_end ? g_str_has_suffix (text, affix) : g_str_has_prefix (text, affix);
}

static WgValue
str_has_affix (const WgCall *call, GError **error)
{
  gboolean at_end = call->function->data & FROM_RIGHT;
  g_auto (Window) window = { 0 };

  if (!window_parse (&window, call, error))
    return WG_NO_VALUE;

  const WgSequence *tuple = window.needle.type == &wg_tuple_type ? window.needle.pointer : NULL;
  const WgValue *affixes = tuple ? tuple->items : &window.needle;
  int64_t n_affixes = tuple ? tuple->length : 1;
  for (int64_t i = 0; i < n_affixes; i++)
    {
      if (!check_str (affixes[i], error))
        return WG_NO_VALUE;
      if (window.text && has_affix (window.text, wg_str_text (affixes[i]), at_end))
        return wg_value_bool (TRUE);
    }
  return wg_value_bool (FALSE);
}

/* True if every character is in the class, and there is at least one. */
static WgValue
str_classify (const WgCall *call, GError **error)
{
  static const struct
  {
    gboolean (*contains) (gunichar character);
    gboolean ignores_caseless;
  } classes[] = {
    [CLASS_ALNUM] = { .contains = g_unichar_isalnum },
    [CLASS_ALPHA] = { .contains = g_unichar_isalpha },
    [CLASS_DIGIT] = { .contains = g_unichar_isdigit },
    [CLASS_LOWER] = { .contains = g_unichar_islower, .ignores_caseless = TRUE },
    [CLASS_SPACE] = { .contains = wg_str_is_space },
    [CLASS_UPPER] = { .contains = g_unichar_isupper, .ignores_caseless = TRUE },
  };
  Class class = call->function->data;
  gboolean has_any = FALSE;
  const char *text;

  if (!wg_call_parse (call, error, "s", &text))
    return WG_NO_VALUE;
  for (const char *at = text; *at; at = g_utf8_next_char (at))
    {
      gunichar character = g_utf8_get_char (at);
      gboolean has_case = g_unichar_islower (character) || g_unichar_isupper (character);

      if (classes[class].contains (character))
        has_any = TRUE;
      else if (has_case || !classes[class].ignores_caseless)
        return wg_value_bool (FALSE);
    }
  return wg_value_bool (has_any);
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

/* Makes up to @most cuts at runs of spaces. No piece is empty. */
static gboolean
split_at_spaces (WgValue list, const char *text, int64_t most, gboolean mirrored, GError **error)
{
  const char *at = skip (text, TRUE);

  for (int64_t i = 0; *at; i++)
    {
      const char *end = i == most ? at + strlen (at) : skip (at, FALSE);

      if (!add_piece (list, at, end, mirrored, error))
        return FALSE;
      at = skip (end, TRUE);
    }
  return TRUE;
}

/* Makes up to @most cuts, or all if that is negative. Without @separator, it cuts at spaces. */
static gboolean
split (WgValue list, const char *at, const char *separator, int64_t most, gboolean mirrored,
       GError **error)
{
  if (separator == NULL)
    return split_at_spaces (list, at, most, mirrored, error);
  for (int64_t i = 0; i != most; i++)
    {
      const char *end = strstr (at, separator);

      if (end == NULL)
        break;
      if (!add_piece (list, at, end, mirrored, error))
        return FALSE;
      at = end + strlen (separator);
    }
  return add_piece (list, at, at + strlen (at), mirrored, error);
}

/* rsplit() reverses the text, splits that, and reverses the pieces and their order. */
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
ends_line (gunichar character)
{
  /* Besides \n to \r: the separators of files, groups and records, and Unicode's three. */
  return (character >= '\n' && character <= '\r') || (character >= 0x1c && character <= 0x1e)
         || character == 0x85 || character == 0x2028 || character == 0x2029;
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
      if (g_str_has_prefix (end, "\r\n"))
        at = end + strlen ("\r\n");
      else
        at = *end ? g_utf8_next_char (end) : end;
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
  { "isalnum", str_classify, CLASS_ALNUM },
  { "isalpha", str_classify, CLASS_ALPHA },
  { "isdigit", str_classify, CLASS_DIGIT },
  { "islower", str_classify, CLASS_LOWER },
  { "isspace", str_classify, CLASS_SPACE },
  { "isupper", str_classify, CLASS_UPPER },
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
