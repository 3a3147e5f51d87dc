/* Finds where the members of a JSON object lie, and leaves their parsing to Jansson. */
#include "formats/readers/wg-json-members.h"

#include "formats/wg-reader.h"

static const char *
skip_space (const char *at, const char *end)
{
  while (at < end && (g_ascii_isspace (*at) || *at == '\0'))
    at++;
  return at;
}

/* From a string's opening quote to its closing one, or to @end. */
static const char *
skip_string (const char *at, const char *end)
{
  for (at++; at < end && *at != '"'; at++)
    if (*at == '\\' && at + 1 < end)
      at++;
  return at;
}

/* The comma, colon or bracket that ends the value at @at; @end if none does, or NULL if it nests
 * too deeply. Counts the commas and brackets inside in @parts. */
static const char *
skip_value (const char *at, const char *end, int64_t *parts)
{
  int depth = 0;

  for (; at < end; at++)
    switch (*at)
      {
      case '"':
        at = skip_string (at, end);
        if (at == end)
          return end;
        break;
      case '{':
      case '[':
        ++*parts;
        if (++depth >= WG_MAX_NESTING)
          return NULL;
        break;
      case '}':
      case ']':
        if (depth-- == 0)
          return at;
        break;
      case ',':
      case ':':
        if (depth == 0)
          return at;
        *parts += *at == ',';
        break;
      default:
        break;
      }
  return end;
}

json_t *
wg_json_parse_span (WgJsonSpan value, GError **error)
{
  int64_t parts = 0;
  json_error_t problem;

  if (value.length > WG_MAX_JSON_VALUE)
    return wg_fail_null (error, WG_ERROR_LIMIT,
                         _ ("A value in the header is longer than the limit of %d MiB."),
                         (int) (WG_MAX_JSON_VALUE / WG_MIB));
  if (value.length > WG_MAX_METADATA
      && (skip_value (value.text, value.text + value.length, &parts) == NULL
          || parts > WG_MAX_METADATA))
    return wg_fail_null (error, WG_ERROR_LIMIT,
                         _ ("A value in the header has more than the limit of %d parts."),
                         WG_MAX_METADATA);

  json_t *json = json_loadb (value.text, value.length, JSON_DECODE_ANY | JSON_ALLOW_NUL, &problem);
  if (json == NULL)
    {
      g_autofree char *cause = g_utf8_make_valid (problem.text, -1);

      return wg_fail_null (error, WG_ERROR_FORMAT, _ ("The header is not valid JSON: %s."), cause);
    }
  return json;
}

/* @at is what skip_value() or skip_space() returned. */
static gboolean
fail_syntax (const char *at, const char *end, GError **error)
{
  if (at == NULL)
    return wg_fail_nesting (WG_MAX_NESTING, error);
  return wg_fail (error, WG_ERROR_FORMAT,
                  at == end ? _ ("The header's JSON is truncated.")
                            : _ ("The header is not a JSON object."));
}

static gboolean
visit (WgJsonSpan key, WgJsonSpan value, WgMemberFunc func, void *user_data, GError **error)
{
  /* Most keys have nothing to unescape. */
  if (key.length < WG_MIB && key.text[key.length - 1] == '"'
      && memchr (key.text, '\\', key.length) == NULL)
    {
      g_autofree char *plain = g_strndup (key.text + 1, key.length - 2);

      return func (plain, value, user_data, error);
    }

  g_autoptr (json_t) name = wg_json_parse_span (key, error);
  return name != NULL && func (json_string_value (name), value, user_data, error);
}

typedef struct
{
  int64_t members;
  int64_t name_bytes;
  gboolean has_metadata; /* that member does not count as a tensor */
} Tally;

/* Counts a member towards the limits on tensors and on their names. */
static gboolean
tally_key (Tally *self, const char *key, const char *colon, GError **error)
{
  static const char metadata[] = "\"__metadata__\"";
  int64_t length = skip_string (key, colon) - key - 1;

  self->members++;
  self->has_metadata |=
      length + 2 == (int64_t) strlen (metadata) && memcmp (key, metadata, strlen (metadata)) == 0;
  /* An escape may spell one byte with six. */
  self->name_bytes += memchr (key, '\\', length) != NULL ? length / 6 : length;
  return wg_check_entry_count (self->members - self->has_metadata, error)
         && wg_check_name_bytes (self->name_bytes, error);
}

/* Calls @func for each member of @object. If @func is NULL, this only checks the syntax and the
 * limits. */
static gboolean
walk (WgJsonSpan object, WgMemberFunc func, void *user_data, GError **error)
{
  const char *end = object.text + object.length;
  const char *at = skip_space (object.text, end);
  int64_t parts = 0;

  if (at == end || *at != '{')
    return fail_syntax (at, end, error);
  at = skip_space (at + 1, end);

  Tally tally = { 0 };
  while (at < end && *at == '"')
    {
      const char *key = at;
      const char *colon = skip_value (key, end, &parts);

      if (colon == NULL || colon == end || *colon != ':')
        return fail_syntax (colon, end, error);
      at = skip_value (colon + 1, end, &parts);
      if (at == NULL || at == end)
        return fail_syntax (at, end, error);
      if (!tally_key (&tally, key, colon, error))
        return FALSE;

      WgJsonSpan quoted_key = { .text = key, .length = colon - key };
      WgJsonSpan value = { .text = colon + 1, .length = at - colon - 1 };
      if (func != NULL && !visit (quoted_key, value, func, user_data, error))
        return FALSE;
      if (*at == ',')
        at = skip_space (at + 1, end);
    }
  if (at == end || *at != '}')
    return fail_syntax (at, end, error);
  return TRUE;
}

gboolean
wg_json_visit_members (WgJsonSpan object, WgMemberFunc func, void *user_data, GError **error)
{
  return walk (object, NULL, NULL, error) && walk (object, func, user_data, error);
}

char *
wg_json_read_text (WgStore *store, int64_t offset, int64_t length, GError **error)
{
  if (!wg_store_require (store, offset, length, error))
    return NULL;
  if (length > WG_MAX_JSON_HEADER)
    return wg_fail_null (error, WG_ERROR_LIMIT, _ ("The header is longer than the limit of %d MB."),
                         (int) (WG_MAX_JSON_HEADER / 1000000));

  g_autofree char *text = g_malloc (length + 1);
  text[length] = '\0';
  if (!wg_store_read (store, offset, length, text, error))
    return NULL;
  return g_steal_pointer (&text);
}

gboolean
wg_json_add_metadata (WgFile *file, WgJsonSpan object, GError **error)
{
  g_autoptr (json_t) metadata = wg_json_parse_span (object, error);
  const char *key;
  json_t *value;

  json_object_foreach (metadata, key, value)
    {
      g_autofree char *text = json_is_string (value) ? NULL : wg_json_to_line (value);

      if (!wg_file_add_metadata (file, key, text != NULL ? text : json_string_value (value), error))
        return FALSE;
    }
  return metadata != NULL;
}
