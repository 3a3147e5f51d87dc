/* Tells a table's data from its titles, header, index and labels. */
#include "formats/table/wg-table-dialect.h"

#include "base/wg-fields.h"

typedef enum
{
  CELL_EMPTY,
  CELL_MISSING,
  CELL_WORD,
  CELL_WHOLE, /* a number that is written with digits alone */
  CELL_NUMBER,
  N_CELLS,
} Cell;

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

static const char *
get_line (const Sample *self, guint row)
{
  return ((WgTableLine *) self->lines->pdata[row])->text;
}

static Cell
classify (const Sample *self, guint row, guint column)
{
  const char *field = get_field (self, row, column);
  double value;

  if (wg_fields_parse_number (field, self->dialect->mark, &value))
    return field[strspn (field, "0123456789")] == '\0' ? CELL_WHOLE : CELL_NUMBER;
  return *field == '\0' ? CELL_EMPTY : wg_fields_is_missing (field) ? CELL_MISSING : CELL_WORD;
}

static gboolean
is_full (const Sample *self, guint row)
{
  return self->full[row];
}

/* Of the columns that hold numbers. */
static void
count_in_row (const Sample *self, guint row, guint *counts)
{
  const WgDialect *dialect = self->dialect;

  memset (counts, 0, N_CELLS * sizeof *counts);
  for (guint column = 0; column < self->rows[row].fields->len; column++)
    if (column >= dialect->n_fields || dialect->roles->data[column] == WG_COLUMN_NUMBERS)
      counts[classify (self, row, column)]++;
}

/* A line that is mostly numbers is data even if it is faulty, so that the fault is reported. */
static gboolean
looks_like_data (const Sample *self, guint row)
{
  guint counts[N_CELLS];

  count_in_row (self, row, counts);

  guint numbers = counts[CELL_WHOLE] + counts[CELL_NUMBER];
  if (counts[CELL_WORD] > 0)
    return is_full (self, row) && counts[CELL_NUMBER] > 0 && numbers >= counts[CELL_WORD];

  /* Dashes alone are a rule, or a row of units. */
  return numbers > 0 || (counts[CELL_MISSING] > 0 && strchr (get_line (self, row), '-') == NULL);
}

static void
assign_roles (const Sample *self, guint from)
{
  WgDialect *dialect = self->dialect;

  for (guint column = 0; column < dialect->n_fields; column++)
    {
      guint counts[N_CELLS] = { 0 }, total = 0;

      for (guint row = from; row < self->lines->len; row++)
        if (is_full (self, row))
          {
            counts[classify (self, row, column)]++;
            total++;
          }

      gboolean at_edge = column == 0 || column == dialect->n_fields - 1;
      gboolean named =
          from > 0 && is_full (self, from - 1) && *get_field (self, from - 1, column) != '\0';
      if (counts[CELL_WORD] > counts[CELL_WHOLE] + counts[CELL_NUMBER])
        dialect->roles->data[column] = WG_COLUMN_LABELS;
      else
        dialect->roles->data[column] =
            at_edge && !named && counts[CELL_EMPTY] == total ? WG_COLUMN_EMPTY : WG_COLUMN_NUMBERS;
    }
}

/* The first full line with any number: the roles are first judged from there on. */
static guint
find_first_number (const Sample *self)
{
  for (guint row = 0; row < self->lines->len; row++)
    for (guint column = 0; column < self->dialect->n_fields && is_full (self, row); column++)
      if (classify (self, row, column) >= CELL_WHOLE)
        return row;
  return 0;
}

static gboolean
is_integer (const Sample *self, guint row, guint column, gint64 *value)
{
  return g_ascii_string_to_signed (get_field (self, row, column), 10, 0, G_MAXINT32, value, NULL);
}

/* Whether a row counts 0, 1, 2... from @column on, as pandas names columns by default. */
static gboolean
counts_across (const Sample *self, guint row, guint column)
{
  gint64 value;

  for (guint i = column; i < self->dialect->n_fields; i++)
    if (!is_integer (self, row, i, &value) || value != i - column)
      return FALSE;
  return TRUE;
}

/* Whether the first column counts up from 0 or 1, from @row on. */
static gboolean
counts_down (const Sample *self, guint row)
{
  gint64 first, value;

  if (row >= self->lines->len || !is_integer (self, row, 0, &first) || first > 1)
    return FALSE;
  for (guint i = row; i < self->lines->len; i++)
    if (is_full (self, i) && is_integer (self, i, 0, &value) && value != first++)
      return FALSE;
  return TRUE;
}

static gboolean
has_only_fractions (const Sample *self, guint from)
{
  guint counts[N_CELLS];

  for (guint row = from; row < self->lines->len; row++)
    {
      count_in_row (self, row, counts);
      if (counts[CELL_WHOLE] > 0)
        return FALSE;
    }
  return from < self->lines->len;
}

/* A header may consist of numbers: pandas' own, or years above an index. */
static gboolean
is_numeric_header (const Sample *self, guint row, WgFile *file)
{
  guint counts[N_CELLS];
  gboolean has_labels = self->dialect->roles->data[0] == WG_COLUMN_LABELS;

  count_in_row (self, row, counts);
  if (!is_full (self, row) || counts[CELL_NUMBER] > 0 || row + 1 == self->lines->len)
    return FALSE;
  if (*get_field (self, row, 0) == '\0' && self->dialect->roles->data[0] != WG_COLUMN_EMPTY)
    return counts_across (self, row, 1) || counts_down (self, row + 1) || has_labels;
  if (row > 0 || !counts_across (self, row, has_labels) || !has_only_fractions (self, row + 1))
    return FALSE;
  wg_file_add_notice (file, _ ("The first line, which counts from 0, was taken for a header."));
  return TRUE;
}

/* pandas leaves its index without a name, and R leaves the name's field out. */
static gboolean
has_index (const Sample *self)
{
  const WgDialect *dialect = self->dialect;

  if (dialect->first_row == 0 || dialect->n_fields < 2)
    return FALSE;

  guint header = dialect->first_row - 1;
  const char *name = get_field (self, header, 0);
  if (is_full (self, header))
    return (*name == '\0' && *get_field (self, header, 1) != '\0')
           || g_str_equal (name, "Unnamed: 0")
           || (g_ascii_strcasecmp (name, "index") == 0 && counts_down (self, header + 1));
  return self->rows[header].fields->len == dialect->n_fields - 1 && counts_down (self, header + 1)
         && (dialect->n_fields > 2 || *get_line (self, header + 1) == '"');
}

static gboolean
find_data (const Sample *self, WgFile *file, GError **error)
{
  WgDialect *dialect = self->dialect;
  guint row = 0, n_labels = 0, n_numbers = 0;

  assign_roles (self, find_first_number (self));
  while (row < self->lines->len && !looks_like_data (self, row))
    row++;
  if (row == self->lines->len)
    return wg_table_fail_no_numbers (error);
  if (row > 1 && is_full (self, row - 1)
      && g_regex_match_simple ("(^|[\\s(])-?\\d+\\.\\d", get_line (self, row - 1), G_REGEX_RAW, 0))
    wg_file_add_notice (file, _ ("Line %lld was taken for a header."),
                        (long long) ((WgTableLine *) self->lines->pdata[row - 1])->number);

  dialect->first_row = row + is_numeric_header (self, row, file);
  assign_roles (self, dialect->first_row);

  gboolean indexed = has_index (self);
  for (guint column = indexed; column < dialect->n_fields; column++)
    {
      n_labels += dialect->roles->data[column] == WG_COLUMN_LABELS;
      n_numbers += dialect->roles->data[column] == WG_COLUMN_NUMBERS;
    }
  if (indexed)
    dialect->roles->data[0] = WG_COLUMN_LABELS;

  /* Prose has numbers too, among many more words. */
  if (n_numbers == 0 || (dialect->separator == ' ' && n_labels > n_numbers))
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

  gboolean found = find_data (&(Sample){ self, lines, rows, full }, file, error);
  for (guint i = 0; i < lines->len; i++)
    wg_table_row_clear (&rows[i]);
  return found;
}
