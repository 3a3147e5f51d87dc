/* Jansson with GLib's ownership and errors. */
#include "base/wg-json.h"

#include <math.h>
#include <string.h>

#include "base/wg-format.h"

json_t *
wg_json_parse (const char *text, size_t length, GError **error)
{
  json_error_t problem;
  json_t *value = json_loadb (text, length, 0, &problem);

  if (value == NULL)
    {
      g_autofree char *cause = g_utf8_make_valid (problem.text, -1);

      g_set_error (error, WG_ERROR, WG_ERROR_FORMAT, _ ("Not valid JSON: %s"), cause);
    }
  return value;
}

/* Estimates how many values the JSON holds, from the commas and opening brackets outside
 * strings. */
static size_t
count_parts (const char *text, size_t length)
{
  gboolean quoted = FALSE;
  size_t parts = 0;

  for (size_t i = 0; i < length; i++)
    if (quoted && text[i] == '\\')
      i++;
    else if (text[i] == '"')
      quoted = !quoted;
    else
      parts += !quoted && (text[i] == ',' || text[i] == '{' || text[i] == '[');
  return parts;
}

/* Turns each whole real, such as 2.0, into an integer. Returns a new reference. */
static json_t *
restore_integers (json_t *json)
{
  double real = json_real_value (json);

  if (json_is_real (json) && real == floor (real) && fabs (real) < 0x1p53)
    return json_integer ((json_int_t) real);
  for (size_t i = 0; i < json_array_size (json); i++)
    json_array_set_new (json, i, restore_integers (json_array_get (json, i)));
  for (void *at = json_object_iter (json); at != NULL; at = json_object_iter_next (json, at))
    json_object_iter_set_new (json, at, restore_integers (json_object_iter_value (at)));
  return json_incref (json);
}

json_t *
wg_json_parse_saved (const char *text, size_t length, GError **error)
{
  if (length > WG_JSON_MAX_PARTS && count_parts (text, length) > WG_JSON_MAX_PARTS)
    return wg_fail_null (error, WG_ERROR_LIMIT, _ ("The JSON has more than the limit of %d parts."),
                         WG_JSON_MAX_PARTS);

  g_autoptr (json_t) json = wg_json_parse (text, length, error);
  return restore_integers (json);
}

static void
append_string (GString *out, const char *text, size_t length)
{
  g_string_append_c (out, '"');
  for (size_t i = 0; i < length; i++)
    {
      guchar c = text[i];

      if (c == '\n')
        g_string_append (out, "\\n");
      else if (c < 0x20 || c == 0x7f)
        g_string_append_printf (out, "\\u%04x", c);
      else
        {
          if (c == '"' || c == '\\')
            g_string_append_c (out, '\\');
          g_string_append_c (out, c);
        }
    }
  g_string_append_c (out, '"');
}

/* A negative @depth keeps everything on one line. */
static void
append_break (GString *out, int depth)
{
  if (depth >= 0)
    g_string_append_printf (out, "\n%*s", 2 * depth, "");
}

static void
append_separator (GString *out, size_t position, int depth)
{
  if (position > 0)
    g_string_append (out, depth < 0 ? ", " : ",");
  append_break (out, depth);
}

static void append_value (GString *out, const json_t *value, int depth);

static void
append_object (GString *out, const json_t *object, int depth)
{
  int inner = depth < 0 ? -1 : depth + 1;
  size_t position = 0;
  const char *key;
  json_t *member;

  g_string_append_c (out, '{');
  json_object_foreach ((json_t *) object, key, member)
    {
      append_separator (out, position++, inner);
      append_string (out, key, strlen (key));
      g_string_append (out, ": ");
      append_value (out, member, inner);
    }
  append_break (out, position > 0 ? depth : -1);
  g_string_append_c (out, '}');
}

static void
append_array (GString *out, const json_t *array, int depth)
{
  /* Shapes and samples read best on one line. */
  gboolean flat = depth < 0 || !json_is_object (json_array_get (array, 0));
  int inner = flat ? -1 : depth + 1;

  g_string_append_c (out, '[');
  for (size_t i = 0; i < json_array_size (array); i++)
    {
      append_separator (out, i, inner);
      append_value (out, json_array_get (array, i), inner);
    }
  append_break (out, flat ? -1 : depth);
  g_string_append_c (out, ']');
}

/* This does not use Jansson's own writer, which spells 0.1 as 0.10000000000000001. */
static void
append_value (GString *out, const json_t *value, int depth)
{
  if (json_is_object (value))
    append_object (out, value, depth);
  else if (json_is_array (value))
    append_array (out, value, depth);
  else if (json_is_string (value))
    append_string (out, json_string_value (value), json_string_length (value));
  else if (json_is_integer (value))
    g_string_append_printf (out, "%lld", json_integer_value (value));
  else if (json_is_real (value))
    {
      g_autofree char *number = wg_format_double (json_real_value (value));

      g_string_append (out, number);
    }
  else if (json_is_boolean (value))
    g_string_append (out, json_is_true (value) ? "true" : "false");
  else
    g_string_append (out, "null");
}

char *
wg_json_to_line (const json_t *value)
{
  GString *out = g_string_new (NULL);

  append_value (out, value, -1);
  return g_string_free (out, FALSE);
}

char *
wg_json_to_indented (const json_t *value)
{
  GString *out = g_string_new (NULL);

  append_value (out, value, 0);
  return g_string_free (out, FALSE);
}

json_t *
wg_json_number (double value)
{
  return isfinite (value) ? json_real (value) : json_null ();
}

json_t *
wg_json_text (const char *text)
{
  g_autofree char *valid = NULL;

  if (text == NULL)
    return json_null ();
  valid = g_utf8_make_valid (text, -1);
  return json_string_nocheck (valid);
}

json_t *
wg_json_integers (const int64_t *values, int count)
{
  json_t *array = json_array ();

  for (int i = 0; i < count; i++)
    json_array_append_new (array, json_integer (values[i]));
  return array;
}

json_t *
wg_json_path (const char *path)
{
  g_autofree char *escaped = path != NULL ? g_uri_escape_string (path, "/", FALSE) : NULL;

  return wg_json_text (escaped);
}

const char *
wg_json_get_text (const json_t *object, const char *key, const char *fallback)
{
  const json_t *member = json_object_get (object, key);

  return json_is_string (member) ? json_string_value (member) : fallback;
}

int64_t
wg_json_get_int (const json_t *object, const char *key, int64_t fallback)
{
  const json_t *member = json_object_get (object, key);

  return json_is_integer (member) ? json_integer_value (member) : fallback;
}

double
wg_json_get_number (const json_t *object, const char *key, double fallback)
{
  const json_t *member = json_object_get (object, key);

  return json_is_number (member) ? json_number_value (member) : fallback;
}

gboolean
wg_json_get_bool (const json_t *object, const char *key, gboolean fallback)
{
  const json_t *member = json_object_get (object, key);

  return json_is_boolean (member) ? json_is_true (member) : fallback;
}

int
wg_json_get_integers (const json_t *object, const char *key, int64_t *values, int capacity)
{
  const json_t *array = json_object_get (object, key);

  if (!json_is_array (array) || json_array_size (array) > (size_t) capacity)
    return -1;
  for (size_t i = 0; i < json_array_size (array); i++)
    {
      const json_t *item = json_array_get (array, i);

      if (!json_is_integer (item))
        return -1;
      values[i] = json_integer_value (item);
    }
  return (int) json_array_size (array);
}
