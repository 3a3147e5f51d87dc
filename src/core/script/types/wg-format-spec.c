/* Python's format specifications, such as >10,.3f, for numbers and strings. */
#include <math.h>

#include "base/wg-format.h"
#include "script/types/wg-types.h"

#define MAX_PRECISION 100000
#define MAX_CHARACTER_BYTES 4.0

/* Enough for the whole part of any double, with its sign and its point. */
#define MAX_WHOLE_BYTES 320

typedef struct
{
  gunichar fill;
  char align;
  char sign; /* this and the next two are 0 where left out */
  char grouping;
  char type;
  gboolean no_negative_zero;
  gboolean alternate;
  int64_t width;
  int64_t precision; /* -1 where left out */
} Spec;

static char
take_one_of (const char **at, const char *choices)
{
  char character = **at;

  if (character == '\0' || !strchr (choices, character))
    return 0;
  (*at)++;
  return character;
}

static int64_t
take_count (const char **at)
{
  int64_t count = -1;

  for (; g_ascii_isdigit (**at); ++*at)
    count = MIN (MAX (count, 0) * 10 + (**at - '0'), G_MAXINT);
  return count;
}

static gboolean
parse_spec (const char *text, gboolean numeric, Spec *spec, GError **error)
{
  const char *at = text;
  const char *second = *at ? g_utf8_next_char (at) : at;

  *spec = (Spec){ .precision = -1 };
  if (*second && strchr ("<>=^", *second))
    {
      spec->fill = g_utf8_get_char (at);
      at = second;
    }
  spec->align = take_one_of (&at, "<>=^");
  spec->sign = take_one_of (&at, "+- ");
  spec->no_negative_zero = take_one_of (&at, "z") != 0;
  spec->alternate = take_one_of (&at, "#") != 0;

  gboolean zeros = *at == '0' && spec->fill == 0;
  spec->width = take_count (&at);
  spec->grouping = take_one_of (&at, ",_");

  gboolean has_point = take_one_of (&at, ".") != 0;
  if (has_point)
    spec->precision = take_count (&at);
  spec->type = take_one_of (&at, "bcdeEfFgGnosxX%");
  if (spec->fill == 0)
    spec->fill = zeros ? '0' : ' ';
  if (spec->align == 0 && !numeric)
    spec->align = '<';
  if (spec->align == 0)
    spec->align = zeros ? '=' : '>';

  gboolean lacks_precision = has_point && spec->precision < 0;
  if (*at || lacks_precision || (numeric && spec->precision > MAX_PRECISION))
    return wg_raise_false (error, WG_RAISE_VALUE, _ ("invalid format specifier '%s'"), text);
  return wg_str_check_size (MAX_CHARACTER_BYTES * spec->width, error);
}

static gboolean
fail_unsuitable (const char *text, WgValue value, GError **error)
{
  return wg_raise_false (error, WG_RAISE_VALUE,
                         _ ("format '%s' does not suit an object of type '%s'"), text,
                         wg_value_type_name (value));
}

static void
append_fill (GString *out, gunichar fill, int64_t count)
{
  for (; count > 0; count--)
    g_string_append_unichar (out, fill);
}

static void
append_padded (const Spec *spec, const char *prefix, const char *body, GString *out)
{
  int64_t spare = MAX (spec->width - (int64_t) strlen (prefix) - g_utf8_strlen (body, -1), 0);
  int64_t before = 0;
  int64_t between = 0; /* the prefix and the body */

  if (spec->align == '>')
    before = spare;
  else if (spec->align == '^')
    before = spare / 2;
  else if (spec->align == '=')
    between = spare;

  append_fill (out, spec->fill, before);
  g_string_append (out, prefix);
  append_fill (out, spec->fill, between);
  g_string_append (out, body);
  append_fill (out, spec->fill, spare - before - between);
}

/* Separates the first @n_digits characters of @body into groups of @group. Zeros that pad the
 * number are grouped too: 0,001,234. */
static void
append_number (const Spec *spec, const char *prefix, const char *body, int64_t n_digits, int group,
               GString *out)
{
  g_autoptr (GString) grouped = g_string_new (NULL);
  int64_t total = n_digits;

  if (spec->grouping && n_digits > 0 && spec->fill == '0' && spec->align == '=')
    {
      int64_t room = spec->width - (int64_t) (strlen (prefix) + strlen (body)) + n_digits;

      while (total + (total - 1) / group < room)
        total++;
    }
  for (int64_t left = total; left > 0; left--)
    {
      g_string_append_c (grouped, left > n_digits ? '0' : body[n_digits - left]);
      if (spec->grouping && left > 1 && (left - 1) % group == 0)
        g_string_append_c (grouped, spec->grouping);
    }
  g_string_append (grouped, body + n_digits);
  append_padded (spec, prefix, grouped->str, out);
}

static const char *
sign_of (const Spec *spec, gboolean negative)
{
  if (negative)
    return "-";
  if (spec->sign == '+')
    return "+";
  return spec->sign == ' ' ? " " : "";
}

static int
base_of (char type)
{
  switch (type)
    {
    case 'b':
      return 2;
    case 'o':
      return 8;
    case 'x':
    case 'X':
      return 16;
    default:
      return 10;
    }
}

static void
format_int (const Spec *spec, int64_t number, GString *out)
{
  int base = base_of (spec->type);
  const char *alphabet = spec->type == 'X' ? "0123456789ABCDEF" : "0123456789abcdef";
  uint64_t rest = number < 0 ? -(uint64_t) number : (uint64_t) number;
  char digits[64 + 1] = "";
  char *first = digits + 64;
  char prefix[sizeof "-0x"];

  do
    {
      first--;
      *first = alphabet[rest % base];
      rest /= base;
    }
  while (rest > 0);
  if (spec->alternate && base != 10)
    g_snprintf (prefix, sizeof prefix, "%s0%c", sign_of (spec, number < 0), spec->type);
  else
    g_strlcpy (prefix, sign_of (spec, number < 0), sizeof prefix);
  append_number (spec, prefix, first, strlen (first), base == 10 ? 3 : 4, out);
}

static char *
print_double (double size, gboolean alternate, int precision, char type)
{
  int capacity = precision + MAX_WHOLE_BYTES;
  char format[24];

  g_snprintf (format, sizeof format, "%%%s.%d%c", alternate ? "#" : "", precision, type);
  return g_ascii_formatd (g_malloc (capacity), capacity, format, size);
}

/* A spec without a type prints as `g` does, but always with a digit after the point, which counts
 * toward the precision. */
static char *
print_general (double size, const Spec *spec)
{
  if (spec->precision < 0)
    {
      g_autofree char *shortest = wg_format_double (size);

      return spec->alternate && shortest[1] == 'e'
                 ? g_strdup_printf ("%c.%s", *shortest, shortest + 1)
                 : g_steal_pointer (&shortest);
    }

  g_autofree char *text = print_double (size, spec->alternate, spec->precision, 'g');
  if (!isfinite (size) || strpbrk (text, ".e"))
    return g_steal_pointer (&text);
  if ((int64_t) strlen (text) < spec->precision)
    return g_strconcat (text, ".0", NULL);

  /* There is no room for that digit, so use an exponent, and drop the zeros before it. */
  char *scientific = print_double (size, FALSE, MAX (spec->precision - 1, 0), 'e');
  char *exponent = strchr (scientific, 'e');
  char *end = exponent;
  while (end > scientific + 1 && (end[-1] == '0' || end[-1] == '.'))
    end--;
  memmove (end, exponent, strlen (exponent) + 1);
  return scientific;
}

/* The digits of a number that is not negative. */
static char *
print_size (double size, const Spec *spec)
{
  int precision = spec->precision < 0 ? 6 : spec->precision;

  switch (spec->type)
    {
    case 0:
      return print_general (size, spec);
    case '%':
      return print_double (size * 100, spec->alternate, precision, 'f');
    case 'n':
      return print_double (size, spec->alternate, precision, 'g');
    default:
      return print_double (size, spec->alternate, precision, spec->type);
    }
}

static void
format_float (const Spec *spec, double real, GString *out)
{
  g_autofree char *digits = print_size (fabs (real), spec);
  g_autofree char *body = g_strconcat (digits, spec->type == '%' ? "%" : "", NULL);
  gboolean drops_sign =
      isnan (real) || (spec->no_negative_zero && g_ascii_strtod (digits, NULL) == 0);
  const char *sign = sign_of (spec, signbit (real) && !drops_sign);

  append_number (spec, sign, body, strspn (body, "0123456789"), 3, out);
}

gboolean
wg_number_format (WgValue self, const char *text, GString *out, GError **error)
{
  Spec spec;

  if (*text == '\0')
    return wg_value_repr (self, out, error);
  if (!parse_spec (text, TRUE, &spec, error))
    return FALSE;
  if (self.type == &wg_float_type && (spec.type == 0 || strchr ("eEfFgGn%", spec.type)))
    format_float (&spec, self.real, out);
  else if (spec.type && strchr ("eEfFgG%", spec.type))
    format_float (&spec, self.integer, out);
  else if (self.type == &wg_float_type || spec.type == 's' || spec.precision >= 0
           || spec.no_negative_zero || (spec.grouping == ',' && spec.type && spec.type != 'd'))
    return fail_unsuitable (text, self, error);
  else if (spec.type == 'c')
    return wg_raise_false (error, WG_RAISE_MISSING, _ ("the notation has no format '%c'"), 'c');
  else
    format_int (&spec, self.integer, out);
  return TRUE;
}

gboolean
wg_str_format (WgValue self, const char *text, GString *out, GError **error)
{
  const WgStr *str = self.pointer;
  Spec spec;

  if (!parse_spec (text, FALSE, &spec, error))
    return FALSE;
  if ((spec.type && spec.type != 's') || spec.sign || spec.alternate || spec.grouping
      || spec.no_negative_zero || spec.align == '=')
    return fail_unsuitable (text, self, error);

  g_autofree char *cut = spec.precision >= 0 && spec.precision < str->length
                             ? g_utf8_substring (str->text, 0, spec.precision)
                             : NULL;
  append_padded (&spec, "", cut ? cut : str->text, out);
  return TRUE;
}

gboolean
wg_format_field (WgValue value, int conversion, const char *spec, GString *out, GError **error)
{
  if (conversion == 0)
    return wg_value_format (value, spec, out, error);

  GString *text = g_string_new (NULL);
  gboolean ok =
      conversion == 'r' ? wg_value_repr (value, text, error) : wg_value_str (value, text, error);
  g_auto (WgValue) converted = wg_str_take (text, ok);
  return converted.type && wg_value_format (converted, spec, out, error);
}
