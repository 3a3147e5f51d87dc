/* The % operator on strings. Each directive is rewritten as a format specification. */
#include "script/types/wg-types.h"

typedef struct
{
  const char *at;
  WgValue mapping;
  const WgValue *values;
  int64_t n_left;
} Template;

typedef struct
{
  char *flags;
  int64_t width;
  int64_t precision; /* 0 and -1 where left out */
  char type;
} Directive;

/* Lends the next value. */
static WgValue
take_value (Template *self, GError **error)
{
  if (self->n_left == 0)
    return wg_raise (error, WG_RAISE_TYPE, _ ("not enough arguments for format string"));
  self->n_left--;
  return *self->values++;
}

static WgValue
take_named (Template *self, GError **error)
{
  const char *end = strchr (self->at, ')');

  if (end == NULL)
    return wg_raise (error, WG_RAISE_VALUE, _ ("incomplete format"));
  if (self->mapping.type != &wg_dict_type)
    return wg_raise (error, WG_RAISE_TYPE, _ ("format requires a mapping"));

  g_auto (WgValue) key = wg_str_new_sized (self->at + 1, end - self->at - 1);
  self->at = end + 1;
  return wg_value_get_item (self->mapping, key, error);
}

static gboolean
take_count (Template *self, int64_t *count, GError **error)
{
  if (*self->at == '*')
    {
      WgValue value = take_value (self, error);

      self->at++;
      if (value.type == NULL || !wg_value_to_index (value, count, error))
        return FALSE;
      *count = CLAMP (*count, -G_MAXINT, G_MAXINT);
      return TRUE;
    }
  for (*count = 0; g_ascii_isdigit (*self->at); self->at++)
    *count = MIN (*count * 10 + (*self->at - '0'), G_MAXINT);
  return TRUE;
}

static char *
make_spec (const Directive *directive, gboolean numeric, int64_t precision, char type)
{
  const char *flags = directive->flags;
  gboolean left = strchr (flags, '-') || directive->width < 0;
  GString *spec = g_string_new (left ? "<" : numeric && strchr (flags, '0') ? "0=" : ">");

  if (numeric && strpbrk (flags, "+ "))
    g_string_append_c (spec, strchr (flags, '+') ? '+' : ' ');
  if (numeric && strchr (flags, '#'))
    g_string_append_c (spec, '#');
  if (directive->width != 0)
    g_string_append_printf (spec, "%d", (int) ABS (directive->width));
  if (precision >= 0)
    g_string_append_printf (spec, ".%d", (int) precision);
  return g_string_free (g_string_append_c (spec, type), FALSE);
}

/* An integer's precision is its least number of digits. */
static gboolean
append_integer (const Directive *directive, WgValue number, char type, GString *out, GError **error)
{
  int64_t marks = (number.integer < 0 || strpbrk (directive->flags, "+ "))
                  + (type != 'd' && strchr (directive->flags, '#') ? 2 : 0);
  g_autofree char *zero_flags = g_strdelimit (g_strconcat (directive->flags, "0", NULL), "-", '0');
  Directive digits = { .flags = zero_flags, .width = MAX (directive->precision, 0) + marks };
  gboolean zero_padded = strchr (directive->flags, '0') && !strchr (directive->flags, '-')
                         && directive->width > digits.width;
  g_autofree char *inner = make_spec (zero_padded ? directive : &digits, TRUE, -1, type);
  g_autofree char *outer = make_spec (directive, FALSE, -1, 's');
  GString *text = g_string_new (NULL);
  g_auto (WgValue) unpadded = wg_str_take (text, wg_value_format (number, inner, text, error));

  return unpadded.type && wg_value_format (unpadded, outer, out, error);
}

static gboolean
append_value (const Directive *directive, WgValue value, GString *out, GError **error)
{
  char type = directive->type;
  gboolean textual = type == 's' || type == 'r';

  if (type == 'a' || type == 'c')
    return wg_raise_false (error, WG_RAISE_MISSING, _ ("the notation has no format '%c'"), type);
  if (type == '\0' || !strchr ("srdiuoxXeEfFgG", type))
    return wg_raise_false (error, WG_RAISE_VALUE, _ ("incomplete format"));
  if (strchr ("diuoxX", type))
    {
      gboolean decimal = strchr ("diu", type) != NULL;
      WgValue number = wg_value_unary (decimal ? WG_UNARY_INT : WG_UNARY_INDEX, value, error);

      return number.type && append_integer (directive, number, decimal ? 'd' : type, out, error);
    }

  g_autofree char *spec =
      make_spec (directive, !textual, directive->precision, textual ? 's' : type);
  if (!textual)
    value = wg_value_unary (WG_UNARY_FLOAT, value, error);
  return value.type && wg_format_field (value, textual ? type : 0, spec, out, error);
}

static gboolean
append_directive (Template *self, GString *out, GError **error)
{
  gboolean is_named = *self->at == '(';
  g_auto (WgValue) named = is_named ? take_named (self, error) : WG_NONE;
  g_autofree char *flags = g_strndup (self->at, strspn (self->at, "-+ #0"));
  Directive directive = { .flags = flags, .precision = -1 };

  self->at += strlen (flags);
  if (named.type == NULL || !take_count (self, &directive.width, error))
    return FALSE;
  if (*self->at == '.')
    {
      self->at++;
      if (!take_count (self, &directive.precision, error))
        return FALSE;
      directive.precision = MAX (directive.precision, 0);
    }
  self->at += *self->at && strchr ("hlL", *self->at);
  directive.type = *self->at;
  self->at += directive.type != '\0';

  WgValue value = is_named ? named : take_value (self, error);
  return value.type && append_value (&directive, value, out, error);
}

WgValue
wg_format_percent (const char *text, WgValue values, GError **error)
{
  const WgSequence *tuple = wg_value_is_a (values, &wg_tuple_type) ? values.pointer : NULL;
  Template template = { .at = text,
                        .mapping = values,
                        .values = tuple ? tuple->items : &values,
                        .n_left = tuple ? tuple->length : 1 };
  gboolean may_be_mapping = !tuple && values.type != &wg_str_type && values.type->get_item;
  GString *out = g_string_new (NULL);
  gboolean ok = TRUE;

  while (ok && *template.at)
    if (*template.at++ != '%' || *template.at == '%')
      {
        g_string_append_c (out, template.at[-1]);
        template.at += template.at[-1] == '%';
      }
    else
      ok = append_directive (&template, out, error);
  if (ok && template.n_left > 0 && !may_be_mapping)
    ok = wg_raise_false (error, WG_RAISE_TYPE,
                         _ ("not all arguments converted during string formatting"));
  return wg_str_take (out, ok);
}
