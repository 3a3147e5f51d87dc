/* Numbers as text, always with a decimal point. */
#include "base/wg-format.h"

#include <float.h>
#include <math.h>
#include <string.h>

#define BUFFER_SIZE 48

static char *
format_non_finite (double value)
{
  if (isnan (value))
    return g_strdup ("nan");
  return g_strdup (value > 0 ? "inf" : "-inf");
}

static const char *
print_scientific (char buffer[BUFFER_SIZE], double value, int digits)
{
  char format[16];

  g_snprintf (format, sizeof format, "%%.%de", digits - 1);
  return g_ascii_formatd (buffer, BUFFER_SIZE, format, value);
}

/* Rewrites a number such as "-1.2500e+02" without its trailing zeros. An exponent from -4 up to
 * @positional_below is written out, and a whole number then gets @whole_suffix. */
static char *
lay_out (const char *scientific, int positional_below, const char *whole_suffix)
{
  const char *mark = strchr (scientific, 'e');
  int exponent = (int) g_ascii_strtoll (mark + 1, NULL, 10);
  GString *text = g_string_new (scientific[0] == '-' ? "-" : "");
  char digits[BUFFER_SIZE] = "";
  int count = 0;

  for (const char *c = scientific; c < mark; c++)
    if (g_ascii_isdigit (*c))
      digits[count++] = *c;
  while (count > 1 && digits[count - 1] == '0')
    digits[--count] = '\0';

  if (exponent < -4 || exponent >= positional_below)
    g_string_append_printf (text, "%c%s%s%s", digits[0], count > 1 ? "." : "", digits + 1, mark);
  else if (exponent < 0)
    g_string_append_printf (text, "0.%.*s%s", -exponent - 1, "000", digits);
  else if (count > exponent + 1)
    g_string_append_printf (text, "%.*s.%s", exponent + 1, digits, digits + exponent + 1);
  else
    g_string_append_printf (text, "%s%.*s%s", digits, exponent + 1 - count, "0000000000000000",
                            whole_suffix);
  return g_string_free (text, FALSE);
}

char *
wg_format_double (double value)
{
  char buffer[BUFFER_SIZE];
  /* Start at DBL_DIG digits: if fewer would do, the others are zeros, which lay_out() drops. That
   * does not hold for subnormal numbers. */
  int digits = fabs (value) < DBL_MIN ? 1 : DBL_DIG;

  if (!isfinite (value))
    return format_non_finite (value);
  while (g_ascii_strtod (print_scientific (buffer, value, digits), NULL) != value)
    digits++;
  return lay_out (buffer, 16, ".0");
}

char *
wg_format_float (float value)
{
  char buffer[BUFFER_SIZE];
  int digits = fabsf (value) < FLT_MIN ? 1 : FLT_DIG;

  if (!isfinite (value))
    return format_non_finite (value);
  while ((float) g_ascii_strtod (print_scientific (buffer, value, digits), NULL) != value)
    digits++;
  return lay_out (buffer, 16, ".0");
}

char *
wg_format_significant (double value, int digits)
{
  char buffer[BUFFER_SIZE];

  if (!isfinite (value))
    return format_non_finite (value);
  digits = CLAMP (digits, 1, DBL_DECIMAL_DIG);
  return lay_out (print_scientific (buffer, value, digits), MAX (digits, 6), "");
}

/* Divides @value by @step, and moves on to the next of @prefixes, until it rounds to less than
 * @step. */
static char *
format_with_prefix (double value, double step, const char *const *prefixes, const char *unit)
{
  g_autofree char *number = NULL;

  for (; isfinite (value) && fabs (value) >= step - 0.5 && prefixes[1] != NULL; prefixes++)
    value /= step;
  number = wg_format_significant (value, fabs (value) >= 1000 ? 4 : 3);
  return g_strchomp (g_strconcat (number, " ", *prefixes, unit, NULL));
}

char *
wg_format_quantity (double value, const char *unit)
{
  static const char *const prefixes[] = { "", "k", "M", "G", "T", "P", "E", NULL };

  return format_with_prefix (value, 1000, prefixes, unit);
}

char *
wg_format_seconds (double seconds)
{
  static const char *const prefixes[] = { "n", "µ", "m", "", NULL };

  if (seconds == 0 || !isfinite (seconds))
    return format_with_prefix (seconds, 1000, prefixes + 3, "s");
  return format_with_prefix (seconds * 1e9, 1000, prefixes, "s");
}

char *
wg_format_bytes (double bytes)
{
  static const char *const prefixes[] = { "", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei", NULL };

  return format_with_prefix (bytes, 1024, prefixes, "B");
}

char *
wg_format_count (int64_t count)
{
  GString *text = g_string_new (NULL);

  g_string_printf (text, "%" G_GINT64_FORMAT, count);

  gssize first_digit = count < 0 ? 1 : 0;
  for (gssize at = (gssize) text->len - 3; at > first_digit; at -= 3)
    g_string_insert_c (text, at, ',');
  return g_string_free (text, FALSE);
}

char *
wg_format_integers (const int64_t *values, int count)
{
  GString *text = g_string_new ("[");

  for (int i = 0; i < count; i++)
    g_string_append_printf (text, "%s%" G_GINT64_FORMAT, i > 0 ? ", " : "", values[i]);
  g_string_append_c (text, ']');
  return g_string_free (text, FALSE);
}

char *
wg_format_rounded (double value)
{
  if (value >= 1000 && value < 1e15)
    return wg_format_count (llround (value));
  return wg_format_significant (value, 3);
}

char *
wg_format_share (double share)
{
  double percent = share * 100;
  g_autofree char *number = NULL;

  if (share > 0 && share < 0.001)
    return g_strdup ("<0.1%");
  if (percent < 100)
    number = wg_format_significant (percent, 2);
  else
    number = wg_format_rounded (percent);
  return g_strconcat (number, "%", NULL);
}
