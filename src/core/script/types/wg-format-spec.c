/* Python's format specifications, such as >10,.3f, for numbers and strings. */
#include <math.h>

#include "base/wg-format.h"
#include "script/types/wg-types.h"

#define MAX_PRECISION 100000

typedef struct
{
  gunichar fill;
  char align;
  char sign;
  char grouping;
  char type; /* 0 where left out */
  gboolean no_negative_zero;
  gboolean alternate;
  int64_t width;
  int64_t precision; /* -1 where left out */
} Spec;

static char
take_one_of (const char **at, const char *choices)
{
  return **at && strchr (choices, **at) ? *(*at)++ : 0;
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

  gboolean lacks_precision = take_one_of (&at, ".") && (spec->precision = take_count (&at)) < 0;
  spec->type = take_one_of (&at, "bcdeEfFgGnosxX%");
  if (spec->fill == 0)
    spec->fill = zeros ? '0' : ' ';
  if (spec->align == 0)
    spec->align = !numeric ? '<' : zeros ? '=' : '>';
  if (*at || lacks_precision || (numeric && spec->precision > MAX_PRECISION))
    return wg_raise_false (error, WG_RAISE_VALUE, _ ("invalid format specifier '%s'"), text);
  return wg_str_check_size (4.0 * spec->width, error);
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
  int64_t before = spec->align == '>' ? spare : spec->align == '^' ? spare / 2 : 0;
  int64_t between = spec->align == '=' ? spare : 0;

  append_fill (out, spec->fill, before);
  g_string_append (out, prefix);
  append_fill (out, spec->fill, between);
  g_string_append (out, body);
  append_fill (out, spec->fill, spare - before - between);
}

/* Separates the first @n_digits characters of @body into groups. Padding zeros join in. */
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
  append_padded (spec, prefix, g_string_append (grouped, body + n_digits)->str, out);
}

static const char *
sign_of (const Spec *spec, gboolean negative)
{
  return negative ? "-" : spec->sign == '+' ? "+" : spec->sign == ' ' ? " " : "";
}

static void
format_int (const Spec *spec, int64_t number, GString *out)
{
  int base = spec->type == 'b'                     ? 2
             : spec->type == 'o'                   ? 8
             : g_ascii_tolower (spec->type) == 'x' ? 16
                                                   : 10;
  const char *alphabet = spec->type == 'X' ? "0123456789ABCDEF" : "0123456789abcdef";
  uint64_t rest = number < 0 ? -(uint64_t) number : (uint64_t) number;
  char digits[65] = "";
  char *first = digits + 64;
  char prefix[4];

  do
    *--first = alphabet[rest % base];
  while (rest /= base);
  g_snprintf (prefix, sizeof prefix, spec->alternate && base != 10 ? "%s0%c" : "%s",
              sign_of (spec, number < 0), spec->type);
  append_number (spec, prefix, first, strlen (first), base == 10 ? 3 : 4, out);
}

static char *
print_double (double size, gboolean alternate, int precision, char type)
{
  int capacity = precision + 320;
  char format[24];

  g_snprintf (format, sizeof format, "%%%s.%d%c", alternate ? "#" : "", precision, type);
  return g_ascii_formatd (g_malloc (capacity), capacity, format, size);
}

/* Without a type: as `g`, but with a digit after the point, which counts toward the precision. */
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

  char *scientific = print_double (size, FALSE, MAX (spec->precision - 1, 0), 'e');
  char *exponent = strchr (scientific, 'e');
  char *end = exponent;
  while (end > scientific + 1 && (end[-1] == '0' || end[-1] == '.'))
    end--;
  memmove (end, exponent, strlen (exponent) + 1);
  return scientific;
}

static void
format_float (const Spec *spec, double real, GString *out)
{
  gboolean percent = spec->type == '%';
  char type = percent ? 'f' : spec->type == 'n' ? 'g' : spec->type;
  double size = fabs (percent ? real * 100 : real);
  g_autofree char *digits =
      type ? print_double (size, spec->alternate, spec->precision < 0 ? 6 : spec->precision, type)
           : print_general (size, spec);
  g_autofree char *body = g_strconcat (digits, percent ? "%" : "", NULL);
  gboolean negative = signbit (real) && !isnan (real)
                      && !(spec->no_negative_zero && g_ascii_strtod (digits, NULL) == 0);

  append_number (spec, sign_of (spec, negative), body, strspn (body, "0123456789"), 3, out);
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
  g_auto (WgValue) converted =
      wg_str_take (text, (conversion == 'r' ? wg_value_repr : wg_value_str) (value, text, error));
  return converted.type && wg_value_format (converted, spec, out, error);
}
