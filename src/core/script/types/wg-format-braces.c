/* str.format(). */
#include "script/types/wg-types.h"

/* Fields may nest this deep in specs, as in {:{width}}. */
#define MAX_SPEC_DEPTH 2

typedef struct
{
  const WgCall *call;
  const char *at;
  int next_automatic;
  gboolean has_numbered;
} Template;

static gboolean append_text (Template *self, int depth, GString *out, GError **error);

static gboolean
fail_malformed (GError **error)
{
  return wg_raise_false (error, WG_RAISE_VALUE,
                         _ ("the format string has an unmatched or malformed field"));
}

/* A word up to one of @stops: an int if it is all digits, else a str. */
static WgValue
take_word (Template *self, const char *stops)
{
  const char *start = self->at;
  size_t length = strcspn (start, stops);

  self->at += length;
  if (length > 0 && strspn (start, "0123456789") == length)
    return wg_value_int (g_ascii_strtoll (start, NULL, 10));
  return wg_str_new_sized (start, length);
}

static WgValue
take_argument (Template *self, GError **error)
{
  g_auto (WgValue) word = take_word (self, ".[!:}");

  if (word.type == &wg_str_type && *wg_str_text (word))
    {
      WgValue value = wg_call_peek (self->call, -1, wg_str_text (word));

      return value.type ? wg_value_ref (value) : wg_dict_fail_key (word, error);
    }

  int64_t index = word.type == &wg_int_type ? word.integer : self->next_automatic++;
  self->has_numbered |= word.type == &wg_int_type;
  if (self->has_numbered && self->next_automatic > 0)
    return wg_raise (error, WG_RAISE_VALUE,
                     _ ("the format string mixes numbered fields with automatic ones"));
  if (index >= self->call->n_args - 1)
    return wg_raise (error, WG_RAISE_INDEX, _ ("the format string needs more arguments"));
  return wg_value_ref (self->call->args[index + 1]);
}

/* Reads what follows the dot in {0.name}. */
static WgValue
take_attribute (Template *self, WgValue owner, GError **error)
{
  g_auto (WgValue) name = take_word (self, ".[!:}");

  if (name.type != &wg_str_type)
    return wg_value_done (fail_malformed (error));
  return wg_value_get_attribute (owner, wg_str_text (name), error);
}

/* Reads what follows the opening bracket in {0[key]}. */
static WgValue
take_item (Template *self, WgValue owner, GError **error)
{
  g_auto (WgValue) key = take_word (self, "]");

  if (*self->at != ']')
    return wg_value_done (fail_malformed (error));
  self->at++;
  return wg_value_get_item (owner, key, error);
}

/* An argument, and the attributes and items that are taken from it. */
static WgValue
take_value (Template *self, GError **error)
{
  WgValue value = take_argument (self, error);

  while (value.type && (*self->at == '.' || *self->at == '['))
    {
      char mark = *self->at++;

      if (mark == '.')
        wg_value_store (&value, take_attribute (self, value, error));
      else
        wg_value_store (&value, take_item (self, value, error));
    }
  return value;
}

static gboolean
append_field (Template *self, int depth, GString *out, GError **error)
{
  if (strchr (self->at, '}') == NULL)
    return fail_malformed (error);

  g_auto (WgValue) value = take_value (self, error);
  g_autoptr (GString) spec = g_string_new (NULL);
  char conversion = 0;

  if (value.type == NULL)
    return FALSE;
  if (self->at[0] == '!' && (self->at[1] == 'r' || self->at[1] == 's'))
    {
      conversion = self->at[1];
      self->at += 2;
    }
  if (*self->at == ':' && depth < MAX_SPEC_DEPTH)
    {
      self->at++;
      if (!append_text (self, depth + 1, spec, error))
        return FALSE;
    }
  if (*self->at != '}')
    return fail_malformed (error);
  self->at++;
  return wg_format_field (value, conversion, spec->str, out, error);
}

/* Inside a spec, where @depth is above 0, it stops before the closing brace. */
static gboolean
append_text (Template *self, int depth, GString *out, GError **error)
{
  gboolean in_spec = depth > 0;

  while (*self->at && !(in_spec && *self->at == '}'))
    {
      char character = *self->at++;

      if (character != '{' && character != '}')
        g_string_append_c (out, character);
      else if (!in_spec && *self->at == character)
        {
          /* A doubled brace stands for one. */
          g_string_append_c (out, character);
          self->at++;
        }
      else if (character == '}')
        return fail_malformed (error);
      else if (!append_field (self, depth, out, error))
        return FALSE;
    }
  return TRUE;
}

WgValue
wg_format_braces (const WgCall *call, GError **error)
{
  Template template = { .call = call, .at = wg_str_text (wg_call_self (call)) };
  GString *out = g_string_new (NULL);

  return wg_str_take (out, append_text (&template, 0, out, error));
}
