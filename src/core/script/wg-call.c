/* Matches a call's arguments to a native function's signature. */
#include "script/wg-call.h"

#include "script/wg-containers.h"

typedef struct
{
  const WgCall *call;
  int position;           /* the next positional argument */
  uint64_t used_keywords; /* a bit each */
  gboolean optional;
  gboolean keyword_only;
} Matcher;

/* One word of a signature. */
typedef struct
{
  char code;
  const char *names;
  const char *end; /* the spellings, with slashes between */
  WgConverter convert;
  void *result;
} Parameter;

WgValue
wg_call_peek (const WgCall *call, int position, const char *keyword)
{
  if (position >= 0 && position < call->n_args)
    return call->args[position];
  for (int i = 0; keyword && i < call->n_keywords; i++)
    if (strcmp (call->keywords[i], keyword) == 0)
      return call->args[call->n_args + i];
  return WG_NO_VALUE;
}

static gboolean
read_integers (const WgValue *values, int64_t count, WgIntegers *result, GError **error)
{
  if (count > WG_INTEGERS_MAX)
    return wg_fail (error, WG_ERROR_LIMIT, _ ("at most %d sizes or dimensions can be given"),
                    WG_INTEGERS_MAX);
  result->count = count;
  for (int i = 0; i < count; i++)
    if (!wg_value_to_index (values[i], &result->values[i], error))
      return FALSE;
  return TRUE;
}

gboolean
wg_value_to_integers (WgValue value, void *result, GError **error)
{
  const WgSequence *sequence = wg_value_get_sequence (value);

  return sequence ? read_integers (sequence->items, sequence->length, result, error)
                  : read_integers (&value, 1, result, error);
}

static gboolean
convert (const Parameter *parameter, WgValue value, GError **error)
{
  switch (parameter->code)
    {
    case 'v':
      *(WgValue *) parameter->result = value;
      return TRUE;
    case 'i':
      return wg_value_to_index (value, parameter->result, error);
    case 'f':
      return wg_value_to_double (value, parameter->result, error);
    case 'b':
      *(gboolean *) parameter->result = value.integer != 0;
      return wg_value_is_integer (value)
             || wg_raise_false (error, WG_RAISE_TYPE, _ ("must be bool, not %s"),
                                wg_value_type_name (value));
    case 's':
      if (value.type != &wg_str_type)
        return wg_raise_false (error, WG_RAISE_TYPE, _ ("must be str, not %s"),
                               wg_value_type_name (value));
      *(const char **) parameter->result = wg_str_text (value);
      return TRUE;
    case '&':
      return parameter->convert (value, parameter->result, error);
    default:
      return wg_value_to_integers (value, parameter->result, error);
    }
}

static gboolean
is_spelling (const Parameter *parameter, const char *keyword)
{
  size_t length = strlen (keyword);

  for (const char *name = parameter->names; name < parameter->end; name += strcspn (name, "/ ") + 1)
    if (strncmp (name, keyword, length) == 0
        && (name + length == parameter->end || name[length] == '/'))
      return TRUE;
  return FALSE;
}

/* For messages: the parameter's name in quotes, or else its position. */
static char *
describe (const Matcher *self, const Parameter *parameter, int position)
{
  if (parameter->names == parameter->end)
    return g_strdup_printf ("%d", position + !self->call->is_method);
  return g_strdup_printf ("'%.*s'", (int) strcspn (parameter->names, "/ "), parameter->names);
}

static gboolean
fail_parameter (const Matcher *self, const Parameter *parameter, int position, const char *format,
                GError **error)
{
  g_autofree char *name = describe (self, parameter, position);

  if (format)
    return wg_raise_false (error, WG_RAISE_TYPE, format, self->call->function->name, name);
  if (error && g_error_matches (*error, WG_SCRIPT_ERROR, WG_RAISE_TYPE))
    g_prefix_error (error, _ ("%s(): argument %s: "), self->call->function->name, name);
  return FALSE;
}

static gboolean
match (Matcher *self, const Parameter *parameter, GError **error)
{
  const WgCall *call = self->call;
  int position = self->position;
  int left = self->keyword_only ? 0 : call->n_args - position;
  WgValue value = left > 0 ? call->args[self->position++] : WG_NO_VALUE;

  if (parameter->code == 'R' || (parameter->code == 'S' && left > 1))
    {
      self->position = call->n_args;
      if (parameter->code == 'S')
        return read_integers (call->args + position, left, parameter->result, error)
               || fail_parameter (self, parameter, position, NULL, error);
      *(WgRest *) parameter->result = (WgRest){ .count = left, .values = call->args + position };
      return TRUE;
    }
  for (int i = 0; i < MIN (call->n_keywords, 64); i++)
    if (is_spelling (parameter, call->keywords[i]))
      {
        if (value.type)
          return fail_parameter (self, parameter, position,
                                 _ ("%s() got multiple values for argument %s"), error);
        value = call->args[call->n_args + i];
        self->used_keywords |= UINT64_C (1) << i;
      }
  if (self->optional
      && (value.type == NULL || (value.type == &wg_none_type && parameter->code != 'v')))
    return TRUE;
  if (value.type == NULL)
    return fail_parameter (self, parameter, position, _ ("%s() is missing argument %s"), error);
  return convert (parameter, value, error)
         || fail_parameter (self, parameter, position, NULL, error);
}

static gboolean
check_leftovers (const Matcher *self, GError **error)
{
  const WgCall *call = self->call;
  int most = self->position - call->is_method;

  if (self->position < call->n_args)
    return wg_raise_false (error, WG_RAISE_TYPE,
                           ngettext ("%s() takes at most %d positional argument, but got %d",
                                     "%s() takes at most %d positional arguments, but got %d",
                                     most),
                           call->function->name, most, call->n_args - call->is_method);
  for (int i = 0; i < call->n_keywords; i++)
    if (i >= 64 || !(self->used_keywords >> i & 1))
      return wg_raise_false (error, WG_RAISE_MISSING,
                             _ ("%s() has no argument '%s' in the notation"), call->function->name,
                             call->keywords[i]);
  return TRUE;
}

gboolean
wg_call_parse (const WgCall *call, GError **error, const char *signature, ...)
{
  Matcher matcher = { .call = call };
  gboolean ok = TRUE;
  va_list results;

  va_start (results, signature);
  for (const char *at = signature; ok && *at;)
    {
      Parameter parameter = { .code = *at++ };

      if (parameter.code == ' ' || parameter.code == '|' || parameter.code == '*')
        {
          matcher.optional |= parameter.code != ' ';
          matcher.keyword_only |= parameter.code == '*';
          continue;
        }
      parameter.names = at + (*at == ':');
      while (*at && *at != ' ')
        at++;
      parameter.end = at;
      if (parameter.code == '&')
        parameter.convert = va_arg (results, WgConverter);
      parameter.result = va_arg (results, void *);
      ok = match (&matcher, &parameter, error);
    }
  va_end (results);
  return ok && check_leftovers (&matcher, error);
}
