/* Guesses a table's separator and decimal mark: those under which most of it reads as numbers. */
#include "formats/table/wg-table-dialect.h"

/* The start of a very long line tells as much as all of it. */
#define MAX_TRIED_FIELDS 10000

/* What the lines with the commonest number of fields look like under one separator. */
typedef struct
{
  char separator;
  guint n_fields;
  int64_t n_lines;
  int64_t digits;        /* in fields that are numbers */
  int64_t words;         /* fields that are not */
  int64_t only_point;    /* numbers that need a decimal point */
  int64_t only_comma;    /* numbers that need a decimal comma */
  int64_t doubtful_line; /* the first with a number such as 1,234, which reads both ways */
} Trial;

WgTableRow
wg_table_row_split (const WgTableLine *line, char separator)
{
  WgTableRow row = { .text = g_strdup (line->text), .fields = g_ptr_array_new () };

  wg_fields_split (row.text, separator, row.fields);
  return row;
}

void
wg_table_row_clear (WgTableRow *self)
{
  g_free (self->text);
  g_ptr_array_unref (self->fields);
}

guint
wg_table_count_fields (const GPtrArray *fields, guint expected)
{
  guint count = fields->len;

  while (count > expected && *(char *) fields->pdata[count - 1] == '\0')
    count--;
  return count;
}

gboolean
wg_table_fail_no_numbers (GError **error)
{
  return wg_fail (
      error, WG_ERROR_UNSUPPORTED,
      _ ("The format is not recognised: the file is text, but has no rows of numbers."));
}

/* Letters count too, for "nan" and "1e5". So does the first byte of each character beyond ASCII. */
static gboolean
counts_as_digit (char byte)
{
  return g_ascii_isalnum (byte) || (guchar) byte >= 0xc0;
}

static void
add_field (Trial *self, const char *field, int64_t line_number)
{
  WgTableValue with_point;
  WgTableValue with_comma;
  gboolean point = wg_table_value_parse (field, '.', &with_point);
  gboolean has_mark = strpbrk (field, ".,") != NULL;
  gboolean comma = has_mark ? wg_table_value_parse (field, ',', &with_comma) : point;

  /* Blanks inside a field may group digits, but more often they separate numbers. */
  if (strchr (field, ' ') == NULL || self->n_fields > 1)
    for (const char *c = field; *c != '\0' && (point || comma); c++)
      self->digits += counts_as_digit (*c);
  self->words += !point && !comma && !wg_fields_is_missing (field);
  self->only_point += point && !comma;
  self->only_comma += comma && !point;
  if (point && comma && strchr (field, ',') != NULL && self->doubtful_line == 0)
    self->doubtful_line = line_number;
}

static Trial
try_line (const WgTableLine *line, char separator)
{
  g_auto (WgTableRow) row = wg_table_row_split (line, separator);
  Trial trial = { .separator = separator, .n_fields = row.fields->len, .n_lines = 1 };

  for (guint i = 0; i < MIN (row.fields->len, MAX_TRIED_FIELDS); i++)
    add_field (&trial, row.fields->pdata[i], line->number);
  return trial;
}

static void
add_to_group (Trial *group, const Trial *line)
{
  group->separator = line->separator;
  group->n_fields = line->n_fields;
  group->n_lines++;
  group->digits += line->digits;
  group->words += line->words;
  group->only_point += line->only_point;
  group->only_comma += line->only_comma;
  if (group->doubtful_line == 0)
    group->doubtful_line = line->doubtful_line;
}

/* Groups the lines that have numbers by their number of fields, and gives the largest group. */
static Trial
try_separator (const GPtrArray *lines, char separator)
{
  g_autofree Trial *groups = g_new0 (Trial, lines->len);
  Trial best = { .separator = separator };

  for (guint i = 0; i < lines->len; i++)
    {
      Trial line = try_line (lines->pdata[i], separator);
      Trial *group = groups;

      if (line.digits == 0)
        continue;
      while (group->n_lines > 0 && group->n_fields != line.n_fields)
        group++;
      add_to_group (group, &line);

      /* A title with a number in it must not outvote a single row of data. */
      if (group->n_lines > best.n_lines
          || (group->n_lines == best.n_lines && group->words < best.words))
        best = *group;
    }
  return best;
}

/* Whether a line such as "-0,5" or "1,05" shows a decimal comma. Nobody would write "-0" or "05" as
 * a column of its own. */
static gboolean
has_split_fractions (const GPtrArray *lines)
{
  gboolean seen = FALSE;

  for (guint i = 0; i < lines->len; i++)
    {
      const char *text = ((WgTableLine *) lines->pdata[i])->text;
      const char *comma = strchr (text, ',');
      double value;

      if (comma != NULL && wg_fields_parse_number (text, ',', &value))
        seen |= g_str_has_prefix (text, "-0,") || (comma[1] == '0' && g_ascii_isdigit (comma[2]));
    }
  return seen;
}

/* The line right above the first number, if it could name one column; or NULL. */
static const WgTableLine *
find_lone_heading (const GPtrArray *lines)
{
  for (guint i = 0; i < lines->len; i++)
    {
      const WgTableLine *line = lines->pdata[i];
      const WgTableLine *above = i > 0 ? lines->pdata[i - 1] : NULL;

      if (try_line (line, ' ').words > 0)
        continue;
      if (above == NULL || above->number != line->number - 1 || strchr (above->text, ',') != NULL)
        return NULL;
      return above;
    }
  return NULL;
}

/* Lines such as 1,5 are two columns, or one with decimal commas. */
static gboolean
settle_lone_commas (const GPtrArray *lines, gboolean *are_decimal, GError **error)
{
  const WgTableLine *heading = find_lone_heading (lines);

  *are_decimal = has_split_fractions (lines);
  if (*are_decimal || heading == NULL)
    return TRUE;

  /* One word, perhaps with a unit, names a column. Several may be a title. */
  *are_decimal =
      g_regex_match_simple ("^\\s*\\S+\\s*([(\\[]\\S+)?\\s*$", heading->text, G_REGEX_RAW, 0);
  return *are_decimal
         || wg_fail (
             error, WG_ERROR_FORMAT,
             _ ("From line %lld on, the commas may separate two columns or be decimal marks. Add a first line “sep=,” for columns, or “sep=;” for decimals."),
             (long long) heading->number + 1);
}

static gboolean
choose_separator (const GPtrArray *lines, Trial *chosen, GError **error)
{
  Trial best = { 0 };
  Trial blanks = try_separator (lines, ' ');
  gboolean by_blanks;

  for (const char *separator = "\t;|,"; *separator != '\0'; separator++)
    {
      Trial trial = try_separator (lines, *separator);

      if (trial.n_fields > 1 && trial.digits > best.digits)
        best = trial;
    }

  /* Labels have blanks in them too. So blanks win only if they give more digits, and leave no
   * words. */
  by_blanks =
      best.digits == 0 || (blanks.words == 0 && blanks.n_fields > 1 && blanks.digits > best.digits);

  gboolean has_lone_commas = best.separator == ',' && best.n_fields == 2 && blanks.n_fields == 1
                             && blanks.words == 0 && blanks.n_lines >= best.n_lines;
  if (has_lone_commas && !settle_lone_commas (lines, &by_blanks, error))
    return FALSE;
  *chosen = by_blanks ? blanks : best;
  return TRUE;
}

gboolean
wg_dialect_guess_syntax (WgDialect *self, const GPtrArray *lines, GError **error)
{
  Trial trial;

  if (self->separator != 0)
    trial = try_separator (lines, self->separator);
  else if (!choose_separator (lines, &trial, error))
    return FALSE;
  if (trial.digits == 0)
    return wg_table_fail_no_numbers (error);
  self->separator = trial.separator;
  self->n_fields = trial.n_fields;
  self->mark = trial.only_comma > trial.only_point ? ',' : '.';
  if (trial.only_comma + trial.only_point > 0 || trial.doubtful_line == 0)
    return TRUE;

  /* Every number reads both ways. Those who separate by semicolons write decimal commas, and those
   * who separate by commas write decimal points. */
  self->mark = trial.separator == ';' ? ',' : '.';
  return trial.separator == ';' || trial.separator == ','
         || wg_fail (
             error, WG_ERROR_FORMAT,
             _ ("The comma in a number on line %lld could be a decimal mark or could group thousands. Save the table with decimal points and without grouping."),
             (long long) trial.doubtful_line);
}
