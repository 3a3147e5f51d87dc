/* Reads the numbers of a text file, and keeps them without rounding an integer. */
#include "formats/table/wg-table-values.h"

#include <errno.h>
#include <math.h>

#include "base/wg-fields.h"
#include "base/wg-text.h"
#include "formats/store/wg-spool.h"

#define BUFFER_BYTES 65536
#define LONGEST_COMPLEX 200
#define LONGEST_SHOWN 40

/* Below this, float64 holds every integer. */
#define EXACT_LIMIT 0x1p53

struct WgTableValues
{
  WgElement element;
  WgStore *spool;
  guint8 buffer[BUFFER_BYTES];
  size_t n_buffered;

  gboolean has_complex;
  gboolean has_real; /* a number that is not written as an integer */
  gboolean fits_int64;
  gboolean fits_uint64;
  char *rounded; /* the first integer that float64 would round */
  int64_t rounded_line;
};

/* Where the imaginary part of "1e-3+2j" starts; 0 if there is no other part. */
static size_t
find_imaginary_part (const char *text)
{
  for (size_t i = 1; text[i] != '\0'; i++)
    if ((text[i] == '+' || text[i] == '-') && g_ascii_tolower (text[i - 1]) != 'e')
      return i;
  return 0;
}

static gboolean
parse_complex (const char *field, char mark, WgTableValue *value)
{
  size_t length = strlen (field);
  char text[LONGEST_COMPLEX];

  if (length > 2 && field[0] == '(' && field[length - 1] == ')')
    {
      field++;
      length -= 2;
    }
  if (length < 2 || length > sizeof text || strchr ("ji", field[length - 1]) == NULL)
    return FALSE;
  g_strlcpy (text, field, length);

  size_t split = find_imaginary_part (text);
  const char *imaginary = text + split;

  /* Older versions of np.savetxt write a negative part as "+-2". */
  if (g_str_has_prefix (imaginary, "+-"))
    imaginary++;

  value->real = 0;
  if (!wg_fields_parse_number (imaginary, mark, &value->imaginary))
    return FALSE;

  /* "2j" alone is a number, but "2i" is more likely a label. */
  if (split == 0)
    return field[length - 1] == 'j';
  text[split] = '\0';
  return wg_fields_parse_number (g_strchomp (text), mark, &value->real);
}

gboolean
wg_table_value_parse (const char *field, char mark, WgTableValue *value)
{
  value->imaginary = 0;
  value->is_complex = FALSE;
  if (wg_fields_parse_number (field, mark, &value->real))
    return TRUE;
  value->is_complex = TRUE;
  return parse_complex (field, mark, value);
}

gboolean
wg_table_is_ellipsis (const char *field)
{
  return g_str_equal (field, "...") || g_str_equal (field, "..") || g_str_equal (field, "…");
}

gboolean
wg_table_mentions_number (const char *text)
{
  if (strpbrk (text, "0123456789") != NULL)
    return TRUE;
  return (strcasestr (text, "nan") != NULL || strcasestr (text, "inf") != NULL)
         && g_regex_match_simple (WG_NONFINITE_WORD, text, G_REGEX_RAW, 0);
}

gboolean
wg_table_fail_not_a_number (const char *field, guint position, int64_t line, GError **error)
{
  g_autofree char *start = g_strndup (field, LONGEST_SHOWN);
  g_autofree char *shown = wg_text_printable (start);

  if (wg_table_is_ellipsis (field))
    return wg_fail (
        error, WG_ERROR_FORMAT,
        _ ("The print was shortened with “...” on line %lld, so values are missing. Save the array with np.save or torch.save, or print it with a higher threshold."),
        (long long) line);
  if (position == 0)
    return wg_fail (error, WG_ERROR_FORMAT, _ ("“%s” on line %lld is not a number."), shown,
                    (long long) line);
  return wg_fail (error, WG_ERROR_FORMAT, _ ("“%s” in field %u of line %lld is not a number."),
                  shown, position, (long long) line);
}

WgTableValues *
wg_table_values_new (WgElement element)
{
  WgTableValues *self = g_new0 (WgTableValues, 1);

  self->element = element;
  self->spool = wg_spool_new ();
  self->fits_int64 = TRUE;
  self->fits_uint64 = TRUE;
  return self;
}

void
wg_table_values_free (WgTableValues *self)
{
  wg_store_unref (self->spool);
  g_free (self->rounded);
  g_free (self);
}

static gboolean
flush (WgTableValues *self, GError **error)
{
  int64_t length = (int64_t) self->n_buffered;

  self->n_buffered = 0;
  return wg_spool_append (self->spool, length, self->buffer, error);
}

static gboolean
is_written_as_integer (const char *field, char mark)
{
  if (strpbrk (field, "xX") != NULL)
    return strpbrk (field, ".pP") == NULL;
  return strchr (field, mark) == NULL && strpbrk (field, "eEdD") == NULL;
}

/* The digits of a field that is written as an integer, without its sign and grouping; or NULL. */
static char *
dup_digits (const char *field, char mark)
{
  const char *hexadecimal = strcasestr (field, "0x");
  g_autoptr (GString) digits = NULL;

  if (!is_written_as_integer (field, mark))
    return NULL;
  if (hexadecimal != NULL)
    return g_strdup (hexadecimal);
  digits = g_string_new (NULL);
  for (; *field != '\0'; field++)
    if (g_ascii_isdigit (*field) && (*field != '0' || digits->len > 0))
      g_string_append_c (digits, *field);
  if (digits->len == 0)
    return NULL;
  return g_strdup (digits->str);
}

/* If @field is written as an integer that fits 64 bits, sets @magnitude to it exactly. Also notes
 * the first integer that its float64 @value does not equal. */
static gboolean
read_large_integer (WgTableValues *self, const char *field, char mark, double value, int64_t line,
                    uint64_t *magnitude)
{
  g_autofree char *digits = dup_digits (field, mark);

  if (digits == NULL)
    return FALSE;
  errno = 0;
  *magnitude = g_ascii_strtoull (digits, NULL, 0);

  gboolean fits = errno == 0;
  g_autofree char *held = g_strdup_printf ("%.0f", fabs (value));
  g_autofree char *written = fits ? g_strdup_printf ("%" G_GUINT64_FORMAT, *magnitude) : NULL;

  if (self->rounded == NULL && !g_str_equal (held, fits ? written : digits))
    {
      self->rounded = g_strndup (digits, LONGEST_SHOWN);
      self->rounded_line = line;
    }
  return fits;
}

/* Notes which integer types could hold the value, and gives its bits in them. */
static uint64_t
read_integer (WgTableValues *self, const char *field, char mark, double value, int64_t line)
{
  uint64_t magnitude = 0;
  gboolean is_integer = FALSE;

  if (fabs (value) < EXACT_LIMIT)
    {
      magnitude = (uint64_t) fabs (value);
      is_integer = (double) magnitude == fabs (value);
    }
  else if (isfinite (value))
    is_integer = read_large_integer (self, field, mark, value, line, &magnitude);

  uint64_t int64_limit = value < 0 ? (uint64_t) INT64_MAX + 1 : INT64_MAX;
  self->fits_int64 &= is_integer && magnitude <= int64_limit;
  self->fits_uint64 &= is_integer && value >= 0;
  return value < 0 ? -magnitude : magnitude;
}

static void
append (WgTableValues *self, const void *eight_bytes)
{
  memcpy (self->buffer + self->n_buffered, eight_bytes, 8);
  self->n_buffered += 8;
}

gboolean
wg_table_values_add (WgTableValues *self, const char *field, char mark, guint position,
                     int64_t line, GError **error)
{
  WgTableValue value;

  if (!wg_table_value_parse (field, mark, &value))
    {
      if (!wg_fields_is_missing (field))
        return wg_table_fail_not_a_number (field, position, line, error);
      value = (WgTableValue){ .real = NAN };
    }
  self->has_complex |= value.is_complex;
  self->has_real = self->has_real || value.is_complex || !is_written_as_integer (field, mark);

  uint64_t bits = value.is_complex ? 0 : read_integer (self, field, mark, value.real, line);

  if (self->element == WG_ELEMENT_INT64 || self->element == WG_ELEMENT_UINT64)
    append (self, &bits);
  else
    append (self, &value.real);
  if (self->element == WG_ELEMENT_COMPLEX128)
    append (self, &value.imaginary);
  return self->n_buffered < BUFFER_BYTES || flush (self, error);
}

gboolean
wg_table_values_choose_element (const WgTableValues *self, WgElement *element, GError **error)
{
  if (self->rounded == NULL)
    *element = self->has_complex ? WG_ELEMENT_COMPLEX128 : WG_ELEMENT_FLOAT64;
  else if (!self->has_complex && (self->fits_int64 || self->fits_uint64))
    *element = self->fits_int64 ? WG_ELEMENT_INT64 : WG_ELEMENT_UINT64;
  else
    return wg_fail (
        error, WG_ERROR_FORMAT,
        _ ("float64 would round the integer %s on line %lld, and no integer type holds all the values. If rounding it is fine, write it with a decimal point."),
        self->rounded, (long long) self->rounded_line);
  return TRUE;
}

WgSource *
wg_table_values_finish (WgTableValues *self, const GArray *shape, GError **error)
{
  if (!flush (self, error))
    return NULL;

  WgSource *source = wg_source_new (self->spool, self->element, (int) shape->len,
                                    (const int64_t *) (const void *) shape->data, NULL, 0, error);
  if (source != NULL)
    source->holds_integers = !self->has_real;
  return source;
}
