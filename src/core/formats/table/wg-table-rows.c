/* Reads the rows of a table. Every line from the first row on is a row, or is refused. */
#include "formats/table/wg-table-dialect.h"

typedef struct
{
  WgTableValues *values;
  WgDialect dialect;
  GPtrArray *fields;
  char *header; /* the line before the data, which may come again where files were joined */
  int64_t top;  /* the number of that line, or else of the first row's */
  WgLabelCheck *labels;

  int64_t shape[2];
  int64_t n_empty_rows;
  gboolean ends_in_total;
  int64_t n_footer_lines;
  GError *footer; /* what is wrong with a line of words, should more rows follow it */
} Rows;

static void
clear_rows (Rows *self)
{
  g_clear_pointer (&self->dialect.roles, g_byte_array_unref);
  g_ptr_array_unref (self->fields);
  g_free (self->header);
  wg_label_check_free (self->labels);
  g_clear_error (&self->footer);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Rows, clear_rows)

static gboolean
check_count (const Rows *self, int64_t number, GError **error)
{
  const WgDialect *dialect = &self->dialect;
  guint count = wg_table_count_fields (self->fields, dialect->n_fields);
  gboolean last_is_optional = dialect->roles->data[dialect->n_fields - 1] == WG_COLUMN_EMPTY;

  if (count == dialect->n_fields || (last_is_optional && count == dialect->n_fields - 1))
    return TRUE;
  for (guint i = 0; i < count; i++)
    if (wg_table_is_ellipsis (self->fields->pdata[i]))
      return wg_table_fail_not_a_number ("...", i + 1, number, error);
  return wg_fail (error, WG_ERROR_FORMAT,
                  ngettext ("The table is uneven: line %lld has %u field, but most have %u.",
                            "The table is uneven: line %lld has %u fields, but most have %u.",
                            count),
                  (long long) number, count, dialect->n_fields);
}

static gboolean
add_field (Rows *self, guint column, int64_t number, GError **error)
{
  const char *field = self->fields->pdata[column];

  switch ((WgColumnRole) self->dialect.roles->data[column])
    {
    case WG_COLUMN_NUMBERS:
      return wg_table_values_add (self->values, field, self->dialect.mark, column + 1, number,
                                  error);
    case WG_COLUMN_LABELS:
      return wg_label_check_field (self->labels, field, column, number, error);
    case WG_COLUMN_EMPTY:
      return *field == '\0'
             || wg_fail (
                 error, WG_ERROR_FORMAT,
                 _ ("The table is uneven: line %lld has a value in a column that was empty until then."),
                 (long long) number);
    case WG_COLUMN_INDEX:
    default:
      return TRUE;
    }
}

/* Whether the line has only words, such as a note on the source. */
static gboolean
could_be_footer (const Rows *self)
{
  for (guint i = 0; i < self->fields->len; i++)
    {
      const char *field = self->fields->pdata[i];
      WgTableValue value;

      if (wg_table_mentions_number (field) || wg_table_value_parse (field, '.', &value)
          || wg_table_is_ellipsis (field))
        return FALSE;
    }
  return !wg_fields_is_missing (self->fields->pdata[0]);
}

static gboolean
add_line (Rows *self, char *text, int64_t number, GError **error)
{
  g_autoptr (GError) failure = NULL;
  gboolean is_blank = text[strspn (text, " \t")] == '\0';

  /* With tabs as the separator, a blank line may be a row of empty fields. */
  if (g_strcmp0 (text, self->header) == 0 || (is_blank && self->dialect.separator != '\t'))
    return TRUE;
  wg_fields_split (text, self->dialect.separator, self->fields);

  /* A line of words is a footer only if no row follows it, so its error waits until one does. */
  if (!check_count (self, number, &failure) && (is_blank || could_be_footer (self)))
    {
      self->n_footer_lines += !is_blank;
      if (self->footer == NULL && !is_blank)
        self->footer = g_steal_pointer (&failure);
      return TRUE;
    }
  if (failure != NULL || self->footer != NULL)
    {
      g_propagate_error (error, g_error_copy (self->footer != NULL ? self->footer : failure));
      return FALSE;
    }

  for (guint column = 0; column < MIN (self->fields->len, self->dialect.n_fields); column++)
    if (!add_field (self, column, number, error))
      return FALSE;
  self->n_empty_rows += wg_table_count_fields (self->fields, 0) == 0;
  self->ends_in_total = g_ascii_strcasecmp (self->fields->pdata[0], "total") == 0;
  self->shape[0]++;
  return TRUE;
}

/* Whether a comment would make a whole row, with its mark as the start of the row's name. */
static gboolean
could_be_row (const Rows *self, const WgTableLine *comment)
{
  const WgDialect *dialect = &self->dialect;

  if (dialect->roles->data[0] == WG_COLUMN_NUMBERS || comment->number < self->top)
    return FALSE;

  g_auto (WgTableRow) row = wg_table_row_split (comment, dialect->separator);
  gboolean has_number = FALSE;

  if (wg_table_count_fields (row.fields, dialect->n_fields) != dialect->n_fields)
    return FALSE;
  for (guint column = 1; column < dialect->n_fields; column++)
    {
      const char *field = row.fields->pdata[column];
      WgTableValue value;

      if (dialect->roles->data[column] != WG_COLUMN_NUMBERS)
        continue;
      if (!wg_fields_is_missing (field) && !wg_table_value_parse (field, dialect->mark, &value))
        return FALSE;
      has_number = TRUE;
    }
  return has_number;
}

/* Refuses a comment that could be a row. If the rows have names, "#2" or "% done" may be one of
 * them. */
static gboolean
check_comments (const Rows *self, GPtrArray *comments, GError **error)
{
  for (guint i = 0; i < comments->len; i++)
    {
      const WgTableLine *comment = comments->pdata[i];

      if (could_be_row (self, comment))
        return wg_fail (
            error, WG_ERROR_FORMAT,
            _ ("Line %lld starts like a comment, but has the values of a row. If it is a row, put its first field in quotes. If not, delete it."),
            (long long) comment->number);
    }
  g_ptr_array_set_size (comments, 0);
  return TRUE;
}

/* An error in the first row gets a hint, since that row may be a header with a number among its
 * names. */
static gboolean
fail_row (const Rows *self, const GError *failure, GError **error)
{
  if (self->shape[0] > 0 || failure->code != WG_ERROR_FORMAT)
    return wg_fail (error, failure->code, "%s", failure->message);
  return wg_fail (error, WG_ERROR_FORMAT,
                  _ ("%s If that line is a header or a title, start it with #."), failure->message);
}

static gboolean
add_lines (Rows *self, WgTableText *text, GError **error)
{
  g_autoptr (GError) failure = NULL;
  char *line;
  int64_t number;

  wg_table_text_skip (text, self->dialect.first_row);
  while (wg_table_text_next (text, &line, &number, error))
    {
      if (!check_comments (self, text->comments, error))
        return FALSE;
      if (line == NULL)
        return TRUE;
      if (!add_line (self, line, number, &failure))
        return fail_row (self, failure, error);
    }
  return FALSE;
}

static void
add_notices (const Rows *self, WgFile *file)
{
  if (self->ends_in_total)
    wg_file_add_notice (file,
                        _ ("The last row is labelled as a total, but was read like the others."));
  if (self->footer != NULL)
    wg_file_add_notice (file, _ ("Text after the last row was left out."));
  if (self->n_empty_rows > 0)
    wg_file_add_notice (file,
                        ngettext ("%lld row without any value was read as NaN.",
                                  "%lld rows without any value were read as NaN.",
                                  self->n_empty_rows),
                        (long long) self->n_empty_rows);
}

/* A program or a document may have a few lines of numbers among many others, and is no table. */
static gboolean
is_mostly_text (const Rows *self)
{
  const int64_t ordinary_text_lines = 8;
  int64_t n_text_lines = self->dialect.first_row + self->n_footer_lines;

  return n_text_lines > ordinary_text_lines && n_text_lines > self->shape[0];
}

gboolean
wg_table_read_rows (WgTableText *text, WgTableValues *values, GArray *shape, GError **error)
{
  g_auto (Rows) self = {
    .values = values,
    .dialect.separator = text->separator,
    .fields = g_ptr_array_new (),
    .labels = wg_label_check_new (),
  };

  if (!wg_dialect_guess (&self.dialect, text->sample, text->file, error))
    return FALSE;

  const WgTableLine *top = text->sample->pdata[MAX (self.dialect.first_row, 1) - 1];
  self.top = top->number;
  if (self.dialect.first_row > 0)
    self.header = g_strdup (top->text);
  if (!add_lines (&self, text, error))
    return FALSE;
  if (is_mostly_text (&self))
    return wg_fail (
        error, WG_ERROR_FORMAT,
        _ ("The file has more lines of text than rows of numbers. If it is a table, start the other lines with #."));

  add_notices (&self, text->file);
  for (guint column = 0; column < self.dialect.n_fields; column++)
    self.shape[1] += self.dialect.roles->data[column] == WG_COLUMN_NUMBERS;
  g_array_append_vals (shape, self.shape, 2);
  return TRUE;
}
