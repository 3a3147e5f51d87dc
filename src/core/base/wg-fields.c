/* Splits lines into fields, and reads numbers as programs and spreadsheets spell them. */
#include "base/wg-fields.h"

#include <math.h>

#define LONGEST_NUMBER 400

#define NO_BREAK_SPACE "\xc2\xa0"
#define NARROW_NO_BREAK_SPACE "\xe2\x80\xaf"
#define THIN_SPACE "\xe2\x80\x89"
#define TYPOGRAPHIC_MINUS "−"

static gboolean
is_blank (char c, char separator)
{
  return c == ' ' || (c == '\t' && separator != '\t');
}

static gboolean
ends_field (char c, char separator)
{
  return c == '\0' || c == separator || (separator == ' ' && c == '\t');
}

/* Removes the quotes from the field at @from, in place. Sets @end to where its text now ends, and
 * returns where the field ended in the line. */
static char *
unquote (char *from, char separator, char **end)
{
  char *to = from;

  if (*from == '"')
    for (from++; *from != '\0'; from++)
      {
        /* A quote closes the field, unless a second one follows it. */
        if (*from == '"')
          {
            from++;
            if (*from != '"')
              break;
          }
        *to++ = *from;
      }
  while (!ends_field (*from, separator))
    *to++ = *from++;
  *end = to;
  return from;
}

/* Strips white space, and also no-break spaces, which come with text pasted from the web. */
static char *
trim (char *start, char *end)
{
  const int wide = sizeof NO_BREAK_SPACE - 1;

  while (start < end)
    {
      if (g_ascii_isspace (*start))
        start++;
      else if (end - start >= wide && memcmp (start, NO_BREAK_SPACE, wide) == 0)
        start += wide;
      else
        break;
    }
  while (start < end)
    {
      if (g_ascii_isspace (end[-1]))
        end--;
      else if (end - start >= wide && memcmp (end - wide, NO_BREAK_SPACE, wide) == 0)
        end -= wide;
      else
        break;
    }
  *end = '\0';
  return start;
}

void
wg_fields_split (char *line, char separator, GPtrArray *fields)
{
  g_ptr_array_set_size (fields, 0);
  for (gboolean more = TRUE; more; line++)
    {
      char *start;
      char *end;

      while (is_blank (*line, separator))
        line++;
      if (*line == '\0' && separator == ' ')
        return;
      start = line;
      line = unquote (start, separator, &end);
      more = *line != '\0';
      g_ptr_array_add (fields, trim (start, end));
    }
}

static gboolean
is_one_of (const char *field, const char *const *words)
{
  for (; *words != NULL; words++)
    if (g_ascii_strcasecmp (field, *words) == 0)
      return TRUE;
  return FALSE;
}

/* Spreadsheets translate their errors, but keep the form: #REF!, #NAME?, #WERT!, #DIV/0!. */
static gboolean
is_spreadsheet_error (const char *text, size_t length)
{
  static const char *const not_available[] = { "#N/A", "#NV", "#N/D", "#N/B" };

  if (length < 3 || text[0] != '#')
    return FALSE;
  for (size_t i = 0; i < G_N_ELEMENTS (not_available); i++)
    if (strlen (not_available[i]) == length && memcmp (text, not_available[i], length) == 0)
      return TRUE;
  for (size_t i = 1; i < length; i++)
    if (g_ascii_islower (text[i]) || text[i] == ' ')
      return FALSE;
  return text[length - 1] == '!' || text[length - 1] == '?';
}

gboolean
wg_fields_is_missing (const char *field)
{
  static const char *const words[] = { "",        "NA", "N/A", "<NA>", "null", "None",
                                       "missing", "-",  "--",  "?",    NULL };

  return is_one_of (field, words) || is_spreadsheet_error (field, strlen (field));
}

gboolean
wg_fields_is_comment (const char *line)
{
  line += strspn (line, " \t\f");
  if (*line != '#')
    return *line == '%' || g_str_has_prefix (line, "//");

  /* A spreadsheet shows a number that is too wide for its cell as ####. */
  size_t hashes = strspn (line, "#");
  if (hashes >= 3 && line[hashes] != '\0' && strchr (",;\t", line[hashes]) != NULL)
    return FALSE;
  return !is_spreadsheet_error (line, strcspn (line, ",;|\t "));
}

static gboolean
has_prefix (const char *text, const char *prefix)
{
  return g_ascii_strncasecmp (text, prefix, strlen (prefix)) == 0;
}

/* Reads infinity, NaN, true, false or a hexadecimal number. Microsoft's C libraries before 2015
 * print forms such as 1.#INF and 1.#QNAN. */
static gboolean
parse_word (const char *text, double *value)
{
  static const char *const infinities[] = { "inf", "infinity", "∞", NULL };

  if (is_one_of (text, infinities) || has_prefix (text, "1.#INF"))
    *value = INFINITY;
  else if (g_ascii_strcasecmp (text, "nan") == 0 || has_prefix (text, "nan(")
           || has_prefix (text, "1.#"))
    *value = NAN;
  else if (g_ascii_strcasecmp (text, "true") == 0 || g_ascii_strcasecmp (text, "false") == 0)
    *value = g_ascii_tolower (*text) == 't';
  else if (has_prefix (text, "0x"))
    {
      char *end;

      *value = g_ascii_strtod (text, &end);
      return *end == '\0';
    }
  else
    return FALSE;
  return TRUE;
}

static size_t
count_digits (const char *text)
{
  size_t count = 0;

  while (g_ascii_isdigit (text[count]))
    count++;
  return count;
}

/* The length of the group separator at @text, if exactly three digits follow it. */
static size_t
match_group (const char *text, char mark)
{
  const char *const separators[] = { mark == '.' ? "," : ".", " ",        "'", NO_BREAK_SPACE,
                                     NARROW_NO_BREAK_SPACE,   THIN_SPACE, "’" };

  if (*text == mark || *text == '\0')
    return 0;
  for (size_t i = 0; i < G_N_ELEMENTS (separators); i++)
    if (has_prefix (text, separators[i]) && count_digits (text + strlen (separators[i])) == 3)
      return strlen (separators[i]);
  return 0;
}

/* Appends the digits at *@text to @digits, and moves past them. */
static size_t
take_digits (const char **text, char *digits, size_t *count)
{
  size_t taken = count_digits (*text);

  memcpy (digits + *count, *text, taken);
  *count += taken;
  *text += taken;
  return taken;
}

/* The value of @digits times ten to the @exponent. Up to 15 digits and a power of ten up to 22 are
 * both exact as doubles, so one multiplication or division rounds correctly. That is much faster
 * than strtod(), which gets the other cases. */
static double
scale_digits (char *digits, size_t count, int64_t exponent)
{
  static const double powers[] = { 1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                   1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                   1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22 };
  int64_t whole = 0;

  if (count > 15 || ABS (exponent) > 22)
    {
      char *end = digits + count;

      *end++ = 'e';
      *end++ = exponent < 0 ? '-' : '+';
      for (int place = 100000; place > 0; place /= 10)
        *end++ = (char) ('0' + ABS (exponent) / place % 10);
      *end = '\0';
      return g_ascii_strtod (digits, NULL);
    }
  for (size_t i = 0; i < count; i++)
    whole = whole * 10 + (digits[i] - '0');
  return exponent < 0 ? (double) whole / powers[-exponent] : (double) whole * powers[exponent];
}

static gboolean
parse_decimal (const char *text, char mark, double *value)
{
  char digits[LONGEST_NUMBER + 16];
  size_t count = 0;
  size_t leading = take_digits (&text, digits, &count);
  int64_t exponent = 0;

  /* One to three digits may be followed by groups of three, as in 12,345,678. */
  if (leading >= 1 && leading <= 3 && digits[0] != '0')
    for (size_t gap = match_group (text, mark); gap > 0; gap = match_group (text, mark))
      {
        text += gap;
        take_digits (&text, digits, &count);
      }
  if (*text == mark)
    {
      text++;
      exponent = -(int64_t) take_digits (&text, digits, &count);
    }

  /* Fortran writes D for the exponent of a double. */
  if (g_ascii_tolower (*text) == 'e' || g_ascii_tolower (*text) == 'd')
    {
      text++;

      int sign = *text == '-' ? -1 : 1;
      int64_t power = 0;

      if (*text == '-' || *text == '+')
        text++;
      if (!g_ascii_isdigit (*text))
        return FALSE;
      for (; g_ascii_isdigit (*text); text++)
        power = MIN (power * 10 + (*text - '0'), 99999);
      exponent += sign * power;
    }
  if (count == 0 || *text != '\0')
    return FALSE;
  *value = scale_digits (digits, count, exponent);
  return TRUE;
}

static gboolean
parse_signed (const char *field, char mark, double *value)
{
  gboolean is_typographic = strncmp (field, TYPOGRAPHIC_MINUS, strlen (TYPOGRAPHIC_MINUS)) == 0;
  gboolean is_negative = is_typographic || *field == '-';
  const char *text = field;

  if (is_typographic)
    text += strlen (TYPOGRAPHIC_MINUS);
  else if (*text == '-' || *text == '+')
    text++;

  if (strlen (text) > LONGEST_NUMBER)
    return FALSE;
  if (!parse_decimal (text, mark, value) && !parse_word (text, value))
    return FALSE;
  if (is_negative)
    *value = -*value;
  return TRUE;
}

gboolean
wg_fields_parse_number (const char *field, char mark, double *value)
{
  if (parse_signed (field, mark, value))
    return TRUE;

  /* East Asian keyboards type full-width digits, whose UTF-8 starts with these bytes. */
  if (strstr (field, "\xef\xbc") == NULL || strlen (field) > LONGEST_NUMBER
      || !g_utf8_validate (field, -1, NULL))
    return FALSE;

  g_autofree char *narrow = g_utf8_normalize (field, -1, G_NORMALIZE_NFKC);
  return parse_signed (narrow, mark, value);
}
