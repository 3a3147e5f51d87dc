/* Reads a text table into a float64 matrix. */
#include <math.h>

#include "base/wg-fields.h"
#include "base/wg-text.h"
#include "formats/table/wg-table-dialect.h"
#include "formats/wg-spool.h"

#define SAMPLE_LINES 300
#define SAMPLE_BYTES WG_MIB
#define BUFFERED 8192

typedef struct
{
  WgFile *file;
  WgStore *store;
  WgLines *lines;
  GPtrArray *sample;
  WgDialect dialect;
  GPtrArray *fields;
  char *header; /* the line before the data, which may come again where files were joined */

  WgStore *spool;
  GArray *values; /* not yet in the spool */
  int64_t shape[2];
  gboolean ends_in_total;
  int64_t n_gaps; /* lines of bare separators */
  GError *footer; /* what is wrong with a line of words, should more rows follow it */
} Table;

static void
clear_table (Table *self)
{
  wg_lines_free (self->lines);
  g_ptr_array_unref (self->sample);
  g_clear_pointer (&self->dialect.roles, g_byte_array_unref);
  g_ptr_array_unref (self->fields);
  g_free (self->header);
  wg_store_unref (self->spool);
  g_array_unref (self->values);
  g_clear_error (&self->footer);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Table, clear_table)

/* A file that shows itself to be no table in its first piece reports nothing. */
static gboolean
read_store (void *table, int64_t offset, int64_t length, void *buffer, GError **error)
{
  const Table *self = table;

  return (offset == 0
          || wg_progress_report (self->file->progress, (double) offset / self->store->size, error))
         && wg_store_read (self->store, offset, length, buffer, error);
}

static gboolean
next_line (Table *self, char **line, GError **error)
{
  while (wg_lines_next (self->lines, line, error))
    {
      if (*line == NULL)
        return TRUE;

      const char *text = *line + strspn (*line, " \f");
      if (text[strspn (text, " \t,;|")] == '\0')
        self->n_gaps += *text != '\0';
      else if (!wg_fields_is_comment (text))
        return TRUE;
    }
  return FALSE;
}

static gboolean
take_sample (Table *self, GError **error)
{
  for (int64_t bytes = 0;
       self->sample->len < SAMPLE_LINES
       && (bytes < SAMPLE_BYTES || (self->sample->len < 3 && bytes < 8 * SAMPLE_BYTES));)
    {
      char *text;

      if (!next_line (self, &text, error))
        return FALSE;
      if (text == NULL)
        break;
      if (self->sample->len == 0 && g_str_has_prefix (text, "sep=") && strlen (text) == 5)
        {
          self->dialect.separator = text[4];
          continue;
        }

      size_t size = strlen (text) + 1;
      WgTableLine *line = g_malloc (sizeof *line + size);
      line->number = wg_lines_get_number (self->lines);
      memcpy (line->text, text, size);
      g_ptr_array_add (self->sample, line);
      bytes += (int64_t) size;
    }
  return TRUE;
}

static gboolean
flush (Table *self, GError **error)
{
  gboolean written = wg_spool_append (self->spool, self->values->len * (int64_t) sizeof (double),
                                      self->values->data, error);

  g_array_set_size (self->values, 0);
  return written;
}

static gboolean
has_number (const Table *self)
{
  double value;

  for (guint i = 0; i < self->fields->len; i++)
    if (wg_fields_parse_number (self->fields->pdata[i], self->dialect.mark, &value))
      return TRUE;
  return FALSE;
}

static gboolean
parse_row (Table *self, long long number, GError **error)
{
  const WgDialect *dialect = &self->dialect;
  guint count = wg_table_count_fields (self->fields, dialect->n_fields);
  gboolean last_is_optional = dialect->roles->data[dialect->n_fields - 1] == WG_COLUMN_EMPTY;

  if (count != dialect->n_fields && !(last_is_optional && count == dialect->n_fields - 1))
    return wg_fail (error, WG_ERROR_FORMAT,
                    ngettext ("The table is uneven: line %lld has %u field, but most have %u.",
                              "The table is uneven: line %lld has %u fields, but most have %u.",
                              count),
                    number, count, dialect->n_fields);

  for (guint i = 0; i < count; i++)
    {
      const char *field = self->fields->pdata[i];
      double value = NAN;

      if (dialect->roles->data[i] == WG_COLUMN_EMPTY && *field != '\0')
        return wg_fail (
            error, WG_ERROR_FORMAT,
            _ ("The table is uneven: line %lld has a value in a column that was empty until then."),
            number);
      if (dialect->roles->data[i] != WG_COLUMN_NUMBERS)
        continue;
      if (!wg_fields_parse_number (field, dialect->mark, &value) && !wg_fields_is_missing (field))
        {
          g_autofree char *start = g_strndup (field, 40), *shown = wg_text_printable (start);

          return wg_fail (error, WG_ERROR_FORMAT,
                          _ ("“%s” in field %u of line %lld is not a number."), shown, i + 1,
                          number);
        }
      g_array_append_val (self->values, value);
    }
  return TRUE;
}

static gboolean
add_line (Table *self, char *text, long long number, GError **error)
{
  g_autoptr (GError) failure = NULL;
  guint before = self->values->len;

  if (g_strcmp0 (text, self->header) == 0)
    return TRUE;
  wg_fields_split (text, self->dialect.separator, self->fields);
  if (self->fields->len > 1 && wg_table_count_fields (self->fields, 0) == 0)
    return TRUE;

  gboolean parsed = parse_row (self, number, &failure);
  if (!parsed && !has_number (self) && self->shape[0] > 0)
    {
      g_array_set_size (self->values, before);
      if (self->footer == NULL)
        self->footer = g_steal_pointer (&failure);
      return TRUE;
    }
  if (!parsed || self->footer != NULL)
    {
      g_propagate_error (error, g_error_copy (self->footer != NULL ? self->footer : failure));
      return FALSE;
    }
  self->ends_in_total = g_ascii_strcasecmp (self->fields->pdata[0], "total") == 0;
  self->shape[0]++;
  self->shape[1] = self->values->len - before;
  return self->values->len < BUFFERED || flush (self, error);
}

static gboolean
read_rows (Table *self, GError **error)
{
  char *text;

  for (guint i = self->dialect.first_row; i < self->sample->len; i++)
    {
      WgTableLine *line = self->sample->pdata[i];

      if (!add_line (self, line->text, line->number, error))
        return FALSE;
    }
  while (next_line (self, &text, error))
    if (text == NULL)
      return flush (self, error);
    else if (!add_line (self, text, wg_lines_get_number (self->lines), error))
      return FALSE;
  return FALSE;
}

gboolean
wg_read_table (WgFile *file, WgStore *store, GError **error)
{
  g_auto (Table) self = {
    file,
    store,
    wg_lines_new (store->size, read_store, &self),
    g_ptr_array_new_with_free_func (g_free),
    .fields = g_ptr_array_new (),
    .spool = wg_spool_new (),
    .values = g_array_new (FALSE, FALSE, sizeof (double)),
  };
  g_autoptr (GError) failure = NULL;

  if (!take_sample (&self, &failure))
    {
      if (failure->code == WG_ERROR_UNSUPPORTED)
        return wg_fail_unrecognised (error);
      g_propagate_error (error, g_steal_pointer (&failure));
      return FALSE;
    }
  if (self.sample->len == 0)
    return wg_fail (error, WG_ERROR_FORMAT,
                    _ ("The file is empty, apart from blanks and comments."));
  if (!wg_dialect_guess (&self.dialect, self.sample, file, error))
    return FALSE;
  if (self.dialect.first_row > 0)
    self.header = g_strdup (((WgTableLine *) self.sample->pdata[self.dialect.first_row - 1])->text);
  if (!read_rows (&self, error))
    return FALSE;

  if (self.ends_in_total)
    wg_file_add_notice (file,
                        _ ("The last row is labelled as a total, but was read like the others."));
  if (self.footer != NULL)
    wg_file_add_notice (file, _ ("Text after the last row was left out."));
  if (self.n_gaps > 0)
    wg_file_add_notice (file,
                        ngettext ("%lld row without any value was left out.",
                                  "%lld rows without any value were left out.", self.n_gaps),
                        (long long) self.n_gaps);

  g_autofree char *name = wg_file_dup_stem (file);
  WgSource *source = wg_source_new (self.spool, WG_ELEMENT_FLOAT64, 2, self.shape, NULL, 0, error);
  return source != NULL && wg_file_add (file, name, source, error);
}
