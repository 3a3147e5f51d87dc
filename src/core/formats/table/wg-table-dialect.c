/* Tells a table's data from its titles, header, index and labels. In doubt, a line counts as data.
 * A wrong guess then ends in an error, whereas data taken for a header would be dropped
 * silently. */
#include "formats/table/wg-table-dialect.h"

#include <math.h>

typedef enum
{
  CELL_EMPTY,
  CELL_MISSING,
  CELL_WORD,
  CELL_NUMERIC_WORD, /* a word that starts like a number: a name, or a typing error */
  CELL_CONSTANT,     /* true or false, which may be a name too */
  CELL_WHOLE,
  CELL_FRACTION,
  N_CELLS,
} Cell;

typedef struct
{
  guint of[N_CELLS];
  guint words;
  guint numbers;
  guint total;
} Counts;

typedef struct
{
  WgDialect *dialect;
  const GPtrArray *lines;
  WgTableRow *rows;
  gboolean *full; /* whether each has the usual number of fields */
} Sample;

static const char *
get_field (const Sample *self, guint row, guint column)
{
  const GPtrArray *fields = self->rows[row].fields;

  return column < fields->len ? fields->pdata[column] : "";
}

static const WgTableLine *
get_line (const Sample *self, guint row)
{
  return self->lines->pdata[row];
}

static WgColumnRole
get_role (const Sample *self, guint column)
{
  return column < self->dialect->n_fields ? self->dialect->roles->data[column] : WG_COLUMN_NUMBERS;
}

/* Whether @word starts with a digit, or with one other character and then a fraction, as $1.5 and
 * O.5 do. */
static gboolean
starts_like_number (const char *word)
{
  if (*word == '\0')
    return FALSE;

  const char *point = word + 1 + strspn (word + 1, "0123456789");
  const char *first_digit = *word == '.' ? word + 1 : word;
  return g_ascii_isdigit (*first_digit) || (*point == '.' && g_ascii_isdigit (point[1]));
}

static Cell
classify (const Sample *self, guint row, guint column)
{
  const char *field = get_field (self, row, column);
  const char *digits = field + strspn (field, "+-");
  WgTableValue value;

  if (*field == '\0')
    return CELL_EMPTY;
  if (!wg_table_value_parse (field, self->dialect->mark, &value))
    {
      if (wg_fields_is_missing (field))
        return CELL_MISSING;
      return starts_like_number (digits) ? CELL_NUMERIC_WORD : CELL_WORD;
    }
  if (g_ascii_isalpha (*digits) && isfinite (value.real))
    return CELL_CONSTANT;
  return digits[strspn (digits, "0123456789")] == '\0' ? CELL_WHOLE : CELL_FRACTION;
}

static void
count_cell (Counts *counts, Cell cell)
{
  counts->of[cell]++;
  counts->words += cell == CELL_WORD || cell == CELL_NUMERIC_WORD;
  counts->numbers += cell >= CELL_CONSTANT;
  counts->total++;
}

/* Counts only the cells in columns that hold numbers. */
static Counts
count_in_row (const Sample *self, guint row)
{
  Counts counts = { 0 };

  for (guint column = 0; column < self->rows[row].fields->len; column++)
    if (get_role (self, column) == WG_COLUMN_NUMBERS)
      count_cell (&counts, classify (self, row, column));
  return counts;
}

static Counts
count_in_column (const Sample *self, guint column, guint from)
{
  Counts counts = { 0 };

  for (guint row = from; row < self->lines->len; row++)
    if (self->full[row])
      count_cell (&counts, classify (self, row, column));
  return counts;
}

/* Whether a column without any value is no column at all. If it has a name, it is a column of NaN.
 * Without a header, it is padding only if a separator ends each line, or a bar or a tab starts
 * each. */
static gboolean
is_padding (const Sample *self, guint column, guint from)
{
  const WgDialect *dialect = self->dialect;

  if (from > 0 && self->full[from - 1])
    return *get_field (self, from - 1, column) == '\0';
  return column == dialect->n_fields - 1
         || (column == 0 && strchr ("|\t", dialect->separator) != NULL);
}

static void
assign_roles (const Sample *self, guint from)
{
  for (guint column = 0; column < self->dialect->n_fields; column++)
    {
      Counts counts = count_in_column (self, column, from);
      WgColumnRole role = counts.words > counts.numbers ? WG_COLUMN_LABELS : WG_COLUMN_NUMBERS;

      if (counts.of[CELL_EMPTY] == counts.total && is_padding (self, column, from))
        role = WG_COLUMN_EMPTY;
      self->dialect->roles->data[column] = role;
    }
}

/* The first full line that has a number. The columns' roles are first judged from there on. */
static guint
find_first_number (const Sample *self)
{
  for (guint row = 0; row < self->lines->len; row++)
    for (guint column = 0; self->full[row] && column < self->dialect->n_fields; column++)
      if (classify (self, row, column) >= CELL_CONSTANT)
        return row;
  return 0;
}

/* A title needs a word of more than one character. MATLAB and libtorch print a common factor as
 * "1.0e+03 *", which must not be dropped as a title. */
static gboolean
has_proper_word (const Sample *self, guint row)
{
  for (guint column = 0; column < self->rows[row].fields->len; column++)
    if (classify (self, row, column) == CELL_WORD && strlen (get_field (self, row, column)) > 1)
      return TRUE;
  return FALSE;
}

static gboolean
looks_like_data (const Sample *self, guint row)
{
  Counts counts = count_in_row (self, row);

  if (!self->full[row])
    return counts.numbers > counts.words || (counts.numbers > 0 && !has_proper_word (self, row));
  if (counts.of[CELL_WORD] > 0)
    return counts.of[CELL_WHOLE] + counts.of[CELL_FRACTION] > 0;
  return counts.numbers + counts.of[CELL_NUMERIC_WORD] > 0;
}

/* A line of only dashes does not count: it is a horizontal rule, or says that the columns have no
 * units. */
static gboolean
has_only_missing_values (const Sample *self, guint row)
{
  Counts counts = count_in_row (self, row);
  const char *text = get_line (self, row)->text;

  if (strchr (text, '-') != NULL && text[strspn (text, "-:,;| \t")] == '\0')
    return FALSE;
  return self->full[row] && counts.words == 0 && counts.numbers == 0;
}

static gboolean
is_integer (const Sample *self, guint row, guint column, gint64 *value)
{
  return g_ascii_string_to_signed (get_field (self, row, column), 10, 0, G_MAXINT32, value, NULL);
}

/* Whether a row counts up from @first, from @column on. pandas names columns 0, 1, 2... */
static gboolean
counts_across (const Sample *self, guint row, guint column, gint64 first)
{
  gint64 value;

  for (guint i = column; i < self->dialect->n_fields; i++)
    if (!is_integer (self, row, i, &value) || value != first++)
      return FALSE;
  return TRUE;
}

/* Whether the first column counts up from 0 or 1, from @row on. */
static gboolean
counts_down (const Sample *self, guint row)
{
  gint64 first;
  gint64 value;

  if (row >= self->lines->len || !is_integer (self, row, 0, &first) || first > 1)
    return FALSE;
  for (guint i = row; i < self->lines->len; i++)
    if (self->full[i] && is_integer (self, i, 0, &value) && value != first++)
      return FALSE;
  return TRUE;
}

/* Above pandas' index, which has no name, the columns' names may be numbers such as years. */
static gboolean
is_header_above_index (const Sample *self, guint row)
{
  if (!self->full[row] || *get_field (self, row, 0) != '\0' || row + 1 == self->lines->len
      || get_role (self, 0) == WG_COLUMN_EMPTY || count_in_row (self, row).of[CELL_FRACTION] > 0)
    return FALSE;
  return (counts_across (self, row, 1, 0) && *get_field (self, row + 1, 0) != '\0')
         || get_role (self, 0) == WG_COLUMN_LABELS
         || (counts_down (self, row + 1) && row + 2 < self->lines->len);
}

/* pandas prints the names flush right above their columns, and none above the index. */
static gboolean
is_printed_header (const Sample *self, guint row)
{
  const char *text = get_line (self, row)->text;

  /* Only the first two rows tell, since a shortened print skips others. */
  if (row + 1 == self->lines->len || !g_str_equal (get_field (self, row + 1, 0), "0")
      || (row + 2 < self->lines->len && !g_str_equal (get_field (self, row + 2, 0), "1")))
    return FALSE;
  return self->dialect->separator == ' ' && *text == ' '
         && self->rows[row].fields->len == self->dialect->n_fields - 1
         && count_in_row (self, row).of[CELL_FRACTION] == 0
         && strlen (text) == strlen (get_line (self, row + 1)->text);
}

/* How the numbers below a line are written. */
typedef enum
{
  BELOW_MIXED,     /* some column has whole numbers and fractions, which pandas never writes */
  BELOW_FRACTIONS, /* no column has whole numbers */
  BELOW_WHOLES,    /* at least one column has only whole numbers */
} Below;

static Below
classify_below (const Sample *self, guint row)
{
  Below below = BELOW_FRACTIONS;

  for (guint column = 0; column < self->dialect->n_fields; column++)
    {
      Counts counts = count_in_column (self, column, row + 1);

      if (counts.of[CELL_WHOLE] > 0 && counts.of[CELL_WHOLE] < counts.total - counts.words)
        return BELOW_MIXED;
      if (counts.of[CELL_WHOLE] > 0)
        below = BELOW_WHOLES;
    }
  return below;
}

/* A first line 0,1,2 may be pandas' header. The fewer its columns, the likelier it is data. */
static gboolean
settle_counting_line (const Sample *self, WgFile *file, GError **error)
{
  WgDialect *dialect = self->dialect;
  gboolean is_wide = dialect->n_fields >= 3;

  if (self->lines->len < 2 || !self->full[0] || !counts_across (self, 0, 0, 0))
    return TRUE;

  Below below = classify_below (self, 0);
  if (below == BELOW_MIXED)
    return TRUE;
  if (below == BELOW_FRACTIONS && is_wide)
    {
      wg_file_add_notice (file, _ ("The first line, which counts from 0, was taken for a header."));
      dialect->first_row = 1;
      return TRUE;
    }
  if (below == BELOW_WHOLES && (!is_wide || counts_across (self, 1, 0, dialect->n_fields)))
    {
      wg_file_add_notice (
          file,
          _ ("The first line, which counts from 0, was taken for data. If it is pandas’ header, start it with #."));
      return TRUE;
    }
  return wg_fail (
      error, WG_ERROR_FORMAT,
      _ ("The numbers on line %lld count from 0, so they may be pandas’ header. If so, start the line with #. If they are data, write the first as 0.0."),
      (long long) get_line (self, 0)->number);
}

/* Whether the first column is the index of pandas or R. pandas gives its index an empty name, and R
 * writes a header that is one field short. */
static gboolean
has_index (const Sample *self)
{
  const WgDialect *dialect = self->dialect;

  if (dialect->first_row == 0 || dialect->n_fields < 2 || get_role (self, 0) == WG_COLUMN_EMPTY)
    return FALSE;

  guint header = dialect->first_row - 1;
  const char *name = get_field (self, header, 0);

  if (self->full[header])
    return (*name == '\0' && *get_field (self, header, 1) != '\0')
           || g_str_equal (name, "Unnamed: 0")
           || (g_ascii_strcasecmp (name, "index") == 0 && counts_down (self, header + 1));

  if (is_printed_header (self, header))
    return TRUE;

  /* A title may happen to be one word short of a row too. But R quotes the rows' names, and pandas
   * indents its header. */
  gboolean is_marked = *get_line (self, header + 1)->text == '"';
  gboolean is_aligned = dialect->separator != ' ' || *get_line (self, header)->text == ' ';
  guint last = dialect->n_fields - 1;

  return self->rows[header].fields->len == last && get_role (self, last) != WG_COLUMN_EMPTY
         && counts_down (self, header + 1) && (is_marked || (is_aligned && last > 1));
}

static void
mention_numbers_in_titles (const Sample *self, guint n_titles, WgFile *file)
{
  for (guint row = 0; row < n_titles; row++)
    if (count_in_row (self, row).of[CELL_FRACTION] > 0)
      wg_file_add_notice (file, _ ("Line %lld was taken for a header."),
                          (long long) get_line (self, row)->number);
}

static gboolean
find_first_row (const Sample *self, WgFile *file, GError **error)
{
  guint row = 0;

  while (row < self->lines->len && !looks_like_data (self, row))
    {
      /* The numbers are inside a program's list or call. */
      if (wg_table_count_open_brackets (get_line (self, row)->text) > 0)
        return wg_table_fail_no_numbers (error);
      row++;
    }
  if (row == self->lines->len)
    return wg_table_fail_no_numbers (error);
  mention_numbers_in_titles (self, row, file);
  if (is_header_above_index (self, row) || is_printed_header (self, row))
    {
      self->dialect->first_row = row + 1;
      return TRUE;
    }
  while (row > 0 && has_only_missing_values (self, row - 1))
    row--;
  self->dialect->first_row = row;
  if (row == 0)
    return settle_counting_line (self, file, error);
  return TRUE;
}

/* Prose has numbers too, but it has at least as many words. */
static gboolean
is_prose (const Sample *self, guint n_labels, guint n_numbers)
{
  gboolean has_one_row = count_in_column (self, 0, self->dialect->first_row).total < 2;

  return self->dialect->separator == ' '
         && (n_labels > n_numbers || (n_labels == n_numbers && has_one_row));
}

static gboolean
find_data (const Sample *self, WgFile *file, GError **error)
{
  WgDialect *dialect = self->dialect;
  guint n_labels = 0;
  guint n_numbers = 0;

  assign_roles (self, find_first_number (self));
  if (!find_first_row (self, file, error))
    return FALSE;
  assign_roles (self, dialect->first_row);
  if (has_index (self))
    dialect->roles->data[0] = WG_COLUMN_INDEX;

  for (guint column = 0; column < dialect->n_fields; column++)
    {
      n_labels += get_role (self, column) == WG_COLUMN_LABELS;
      n_numbers += get_role (self, column) == WG_COLUMN_NUMBERS;
    }
  if (n_numbers == 0 || is_prose (self, n_labels, n_numbers))
    return wg_table_fail_no_numbers (error);
  if (n_labels > 0)
    wg_file_add_notice (
        file,
        ngettext ("%u column of text was left out.", "%u columns of text were left out.", n_labels),
        n_labels);
  return TRUE;
}

gboolean
wg_dialect_guess (WgDialect *self, const GPtrArray *lines, WgFile *file, GError **error)
{
  if (!wg_dialect_guess_syntax (self, lines, error))
    return FALSE;

  g_autofree WgTableRow *rows = g_new (WgTableRow, lines->len);
  g_autofree gboolean *full = g_new (gboolean, lines->len);
  for (guint i = 0; i < lines->len; i++)
    {
      rows[i] = wg_table_row_split (lines->pdata[i], self->separator);
      full[i] = wg_table_count_fields (rows[i].fields, self->n_fields) == self->n_fields;
    }
  self->roles = g_byte_array_set_size (g_byte_array_new (), self->n_fields);

  Sample sample = { .dialect = self, .lines = lines, .rows = rows, .full = full };
  gboolean found = find_data (&sample, file, error);
  for (guint i = 0; i < lines->len; i++)
    wg_table_row_clear (&rows[i]);
  return found;
}
