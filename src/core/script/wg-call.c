/* Matches a call's arguments to a native function's signature. */
#include "script/wg-call.h"

#include "script/wg-containers.h"

/* As many as Matcher has bits for. No signature has more, so any beyond these are left over. */
#define MAX_KEYWORDS 64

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
  const char *names; /* its spellings, with slashes between them */
  const char *end;   /* of @names */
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

  if (sequence)
    return read_integers (sequence->items, sequence->length, result, error);
  return read_integers (&value, 1, result, error);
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
      if (!wg_value_is_integer (value))
        return wg_raise_false (error, WG_RAISE_TYPE, _ ("must be bool, not %s"),
                               wg_value_type_name (value));
      *(gboolean *) parameter->result = value.integer != 0;
      return TRUE;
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

/* @format has a %s for the function and one for the parameter. */
static gboolean
fail_parameter (const Matcher *self, const Parameter *parameter, int position, const char *format,
                GError **error)
{
  g_autofree char *name = describe (self, parameter, position);

  return wg_raise_false (error, WG_RAISE_TYPE, format, self->call->function->name, name);
}

/* Adds to a conversion's TypeError which argument it was about. */
static gboolean
blame_parameter (const Matcher *self, const Parameter *parameter, int position, GError **error)
{
  g_autofree char *name = describe (self, parameter, position);

  if (error && g_error_matches (*error, WG_SCRIPT_ERROR, WG_RAISE_TYPE))
    g_prefix_error (error, _ ("%s(): argument %s: "), self->call->function->name, name);
  return FALSE;
}

/* Gives all the remaining positional arguments to an R or an S. */
static gboolean
match_rest (Matcher *self, const Parameter *parameter, int n_left, GError **error)
{
  int position = self->position;
  const WgValue *rest = self->call->args + position;

  self->position = self->call->n_args;
  if (parameter->code == 'R')
    *(WgRest *) parameter->result = (WgRest){ .count = n_left, .values = rest };
  else if (!read_integers (rest, n_left, parameter->result, error))
    return blame_parameter (self, parameter, position, error);
  return TRUE;
}

static gboolean
match (Matcher *self, const Parameter *parameter, GError **error)
{
  const WgCall *call = self->call;
  int position = self->position;
  int n_left = self->keyword_only ? 0 : call->n_args - position;
  WgValue value = WG_NO_VALUE;

  if (parameter->code == 'R' || (parameter->code == 'S' && n_left > 1))
    return match_rest (self, parameter, n_left, error);
  if (n_left > 0)
    value = call->args[self->position++];
  for (int i = 0; i < MIN (call->n_keywords, MAX_KEYWORDS); i++)
    if (is_spelling (parameter, call->keywords[i]))
      {
        if (value.type)
          return fail_parameter (self, parameter, position,
                                 _ ("%s() got multiple values for argument %s"), error);
        value = call->args[call->n_args + i];
        self->used_keywords |= UINT64_C (1) << i;
      }

  gboolean is_left_out =
      value.type == NULL || (value.type == &wg_none_type && parameter->code != 'v');
  if (self->optional && is_left_out)
    return TRUE;
  if (value.type == NULL)
    return fail_parameter (self, parameter, position, _ ("%s() is missing argument %s"), error);
  if (!convert (parameter, value, error))
    return blame_parameter (self, parameter, position, error);
  return TRUE;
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
    if (i >= MAX_KEYWORDS || !(self->used_keywords >> i & 1))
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
      if (*at == ':')
        at++;
      parameter.names = at;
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
