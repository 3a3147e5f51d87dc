/* Makes sure that a column of text, which is left out, holds no data. */
#include "base/wg-text.h"
#include "formats/table/wg-table-dialect.h"

/* Dates, times and versions, which are labels: 2024-01-31, 2024-01, 12:30, 1.2.3, and "7:" before a
 * row. */
#define DATE "^(?:\\d+([-/.])\\d+\\1\\d|\\d{4}-\\d\\d\\b|\\d+:(?:\\d\\d|$))"

/* The next five patterns match text that is probably data. */

/* A number with only punctuation around it: 50%, (2), [1 2]. */
#define NO_LETTER "^\\PL*$"
/* A number and a unit: 1.5f, 12 ms, 3GB/s. */
#define WITH_UNIT "^\\W*\\d(?:[\\d.,]|e[-+]?\\d)*+\\s*\\pL{1,3}(?:/s)?\\W*$"
/* A fraction that anything follows: 1.5 GFLOPS, 1.0_dp. */
#define FRACTION_FIRST "^[-+]?\\d*\\.\\d"
/* A value with a name: loss=0.5, tensor([1]), x = 1. */
#define NAMED "[=:(\\[]\\s*[-+]?\\d*\\.\\d| = -?\\d|\\(\\[+\\s*-?\\d"
/* A NaN or an infinity in any such form: loss=nan, [inf], nan%, nan ms. */
#define NONFINITE                                                                                  \
  "[=:(\\[]\\s*[-+]?" WG_NONFINITE_WORD "|^[-+]?" WG_NONFINITE_WORD "(?:\\W*|\\s+\\pL{1,3}(?:/s)?)$"

/* The first column names the rows, often by a number: 7B, 1st, #2, NaN. */
#define ROW_NAME "^(?:#?\\d+\\pL*|[-+]?\\pL+)$"

struct WgLabelCheck
{
  GRegex *date;
  GRegex *data;
  GRegex *row_name;
};

WgLabelCheck *
wg_label_check_new (void)
{
  return g_new0 (WgLabelCheck, 1);
}

void
wg_label_check_free (WgLabelCheck *self)
{
  g_clear_pointer (&self->date, g_regex_unref);
  g_clear_pointer (&self->data, g_regex_unref);
  g_clear_pointer (&self->row_name, g_regex_unref);
  g_free (self);
}

int
wg_table_count_open_brackets (const char *text)
{
  int count = 0;

  for (const char *at = strpbrk (text, "([{)]}"); at != NULL; at = strpbrk (at + 1, "([{)]}"))
    count += strchr ("([{", *at) != NULL ? 1 : -1;
  return count;
}

/* Compiles @pattern at its first use, since most tables have no text. */
static gboolean
matches (GRegex **regex, const char *pattern, const char *field)
{
  if (*regex == NULL)
    *regex = g_regex_new (pattern, G_REGEX_DEFAULT, 0, NULL);
  return g_regex_match (*regex, field, 0, NULL);
}

static gboolean
looks_like_data (WgLabelCheck *self, const char *field, guint column)
{
  WgTableValue value;

  if (wg_table_is_ellipsis (field))
    return TRUE;
  if (!wg_table_mentions_number (field))
    return column > 0 && wg_table_value_parse (field, '.', &value);
  /* The separator has cut a list or a call in two. */
  if (wg_table_count_open_brackets (field) != 0)
    return TRUE;
  if (!wg_table_value_parse (field, '.', &value)
      && !matches (&self->data, NO_LETTER "|" WITH_UNIT "|" FRACTION_FIRST "|" NAMED "|" NONFINITE,
                   field))
    return FALSE;
  return !matches (&self->date, DATE, field)
         && !(column == 0 && matches (&self->row_name, ROW_NAME, field));
}

gboolean
wg_label_check_field (WgLabelCheck *self, const char *field, guint column, int64_t line,
                      GError **error)
{
  WgTableValue value;

  if (!looks_like_data (self, field, column))
    return TRUE;
  if (!wg_table_value_parse (field, '.', &value))
    return wg_table_fail_not_a_number (field, column + 1, line, error);
  return wg_fail (error, WG_ERROR_FORMAT,
                  _ ("Field %u of line %lld is a number, but most of its column is text."),
                  column + 1, (long long) line);
}
