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
  gboolean pads_right;      /* - */
  gboolean pads_with_zeros; /* 0 */
  gboolean alternate;       /* # */
  char sign;                /* for a number that is not negative: '+', ' ' or 0 */
  int64_t width;            /* 0 where left out */
  int64_t precision;        /* -1 where left out */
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
make_spec (const Directive *directive)
{
  GString *spec = g_string_new (NULL);

  if (directive->pads_right)
    g_string_append (spec, "<");
  else if (directive->pads_with_zeros)
    g_string_append (spec, "0=");
  else
    g_string_append (spec, ">");
  if (directive->sign)
    g_string_append_c (spec, directive->sign);
  if (directive->alternate)
    g_string_append_c (spec, '#');
  if (directive->width > 0)
    g_string_append_printf (spec, "%d", (int) directive->width);
  if (directive->precision >= 0)
    g_string_append_printf (spec, ".%d", (int) directive->precision);
  g_string_append_c (spec, directive->type);
  return g_string_free (spec, FALSE);
}

/* The spec for a string, which ignores the flags that are about numbers. */
static char *
make_text_spec (const Directive *directive, int64_t precision)
{
  return make_spec (&(Directive){ .pads_right = directive->pads_right,
                                  .width = directive->width,
                                  .precision = precision,
                                  .type = 's' });
}

/* An integer's precision is its least number of digits, which a spec cannot say. So the number is
 * first filled with zeros up to that many digits, and then padded as a string. */
static gboolean
append_integer (const Directive *directive, WgValue number, char type, GString *out, GError **error)
{
  Directive digits = { .pads_with_zeros = TRUE,
                       .alternate = directive->alternate,
                       .sign = directive->sign,
                       .width = MAX (directive->precision, 0),
                       .precision = -1,
                       .type = type };

  if (number.integer < 0 || directive->sign)
    digits.width += strlen ("-");
  if (directive->alternate && type != 'd')
    digits.width += strlen ("0x");
  if (directive->pads_with_zeros && !directive->pads_right)
    digits.width = MAX (digits.width, directive->width);
  digits.width = MIN (digits.width, G_MAXINT);

  g_autofree char *digits_spec = make_spec (&digits);
  g_autofree char *padding_spec = make_text_spec (directive, -1);
  GString *text = g_string_new (NULL);
  g_auto (WgValue) unpadded =
      wg_str_take (text, wg_value_format (number, digits_spec, text, error));
  return unpadded.type && wg_value_format (unpadded, padding_spec, out, error);
}

static gboolean
append_value (const Directive *directive, WgValue value, GString *out, GError **error)
{
  g_autofree char *spec = NULL;
  char type = directive->type;
  WgValue number;

  switch (type)
    {
    case 's':
    case 'r':
      spec = make_text_spec (directive, directive->precision);
      return wg_format_field (value, type, spec, out, error);
    case 'd':
    case 'i':
    case 'u':
      number = wg_value_unary (WG_UNARY_INT, value, error);
      return number.type && append_integer (directive, number, 'd', out, error);
    case 'o':
    case 'x':
    case 'X':
      number = wg_value_unary (WG_UNARY_INDEX, value, error);
      return number.type && append_integer (directive, number, type, out, error);
    case 'e':
    case 'E':
    case 'f':
    case 'F':
    case 'g':
    case 'G':
      spec = make_spec (directive);
      number = wg_value_unary (WG_UNARY_FLOAT, value, error);
      return number.type && wg_value_format (number, spec, out, error);
    case 'a':
    case 'c':
      return wg_raise_false (error, WG_RAISE_MISSING, _ ("the notation has no format '%c'"), type);
    default:
      return wg_raise_false (error, WG_RAISE_VALUE, _ ("incomplete format"));
    }
}

static void
take_flags (Template *self, Directive *directive)
{
  g_autofree char *flags = g_strndup (self->at, strspn (self->at, "-+ #0"));

  self->at += strlen (flags);
  directive->pads_right = strchr (flags, '-') != NULL;
  directive->pads_with_zeros = strchr (flags, '0') != NULL;
  directive->alternate = strchr (flags, '#') != NULL;
  if (strchr (flags, '+'))
    directive->sign = '+';
  else if (strchr (flags, ' '))
    directive->sign = ' ';
}

static gboolean
take_directive (Template *self, Directive *directive, GError **error)
{
  *directive = (Directive){ .precision = -1 };
  take_flags (self, directive);
  if (!take_count (self, &directive->width, error))
    return FALSE;

  /* A width that comes from a `*` may be negative, which means the flag `-`. */
  directive->pads_right |= directive->width < 0;
  directive->width = ABS (directive->width);
  if (*self->at == '.')
    {
      self->at++;
      if (!take_count (self, &directive->precision, error))
        return FALSE;
      directive->precision = MAX (directive->precision, 0);
    }

  /* Python accepts C's length modifiers, and ignores them. */
  if (*self->at && strchr ("hlL", *self->at))
    self->at++;
  if (*self->at)
    directive->type = *self->at++;
  return TRUE;
}

static gboolean
append_directive (Template *self, GString *out, GError **error)
{
  g_auto (WgValue) value = WG_NO_VALUE;
  gboolean is_named = *self->at == '(';
  Directive directive;

  if (is_named)
    {
      value = take_named (self, error);
      if (value.type == NULL)
        return FALSE;
    }
  if (!take_directive (self, &directive, error))
    return FALSE;
  if (!is_named)
    value = wg_value_ref (take_value (self, error));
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
    {
      char character = *template.at++;

      if (character != '%')
        g_string_append_c (out, character);
      else if (*template.at == '%')
        {
          g_string_append_c (out, '%');
          template.at++;
        }
      else
        ok = append_directive (&template, out, error);
    }
  if (ok && template.n_left > 0 && !may_be_mapping)
    ok = wg_raise_false (error, WG_RAISE_TYPE,
                         _ ("not all arguments converted during string formatting"));
  return wg_str_take (out, ok);
}
