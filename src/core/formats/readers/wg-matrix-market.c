/* Reads Matrix Market: a banner, comments, a line of sizes, and a line for each entry. */
#include "base/wg-checked.h"
#include "base/wg-fields.h"
#include "formats/source/wg-sparse.h"
#include "formats/store/wg-spool.h"
#include "formats/wg-reader.h"

#define BUFFERED 2048

typedef struct
{
  const char *name;
  WgElement element;
  int n_numbers;
} Field;

/* A symmetric matrix stores one triangle. The other is its mirror image, with the real and the
 * imaginary parts multiplied by @factors. */
typedef struct
{
  const char *name;
  gboolean is_mirrored;
  gboolean has_diagonal;
  int factors[2];
} Symmetry;

typedef struct
{
  int64_t index[2];
  union
  {
    int64_t integer;
    uint64_t unsigned_integer;
    double parts[2];
  };
} Entry;

typedef struct
{
  WgFile *file;
  WgStore *store;
  WgLines *lines;
  GPtrArray *words;

  gboolean has_coordinates; /* otherwise every entry is listed, column by column */
  const Field *field;
  const Symmetry *symmetry;
  int64_t shape[2];
  int64_t n_lines;

  WgStore *spool;  /* of entries */
  GArray *entries; /* not yet in the spool */
} Reader;

static void
clear_reader (Reader *self)
{
  wg_lines_free (self->lines);
  g_ptr_array_unref (self->words);
  wg_store_unref (self->spool);
  g_array_unref (self->entries);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Reader, clear_reader)

static gboolean
read_store (void *reader, int64_t offset, int64_t length, void *buffer, GError **error)
{
  const Reader *self = reader;

  return wg_progress_report (self->file->progress, (double) offset / self->store->size, error)
         && wg_store_read (self->store, offset, length, buffer, error);
}

/* Splits the next line that has words. At the end, there are none. */
static gboolean
next_words (Reader *self, gboolean skips_comments, GError **error)
{
  char *line;

  g_ptr_array_set_size (self->words, 0);
  while (self->words->len == 0)
    {
      char *rest;

      if (!wg_lines_next (self->lines, &line, error))
        return FALSE;
      if (line == NULL)
        return TRUE;
      if (skips_comments && line[strspn (line, " \t")] == '%')
        continue;
      for (char *word = strtok_r (line, " \t", &rest); word != NULL;
           word = strtok_r (NULL, " \t", &rest))
        g_ptr_array_add (self->words, word);
    }
  return TRUE;
}

static gboolean
is_word (const Reader *self, guint index, const char *word)
{
  return index < self->words->len && g_ascii_strcasecmp (self->words->pdata[index], word) == 0;
}

static gboolean
read_banner (Reader *self, GError **error)
{
  static const Field fields[] = {
    { "real", WG_ELEMENT_FLOAT64, 1 },       { "double", WG_ELEMENT_FLOAT64, 1 },
    { "integer", WG_ELEMENT_INT64, 1 },      { "unsigned-integer", WG_ELEMENT_UINT64, 1 },
    { "complex", WG_ELEMENT_COMPLEX128, 2 }, { "pattern", WG_ELEMENT_FLOAT64, 0 },
  };
  static const Symmetry symmetries[] = {
    { .name = "general", .has_diagonal = TRUE },
    { .name = "symmetric", .is_mirrored = TRUE, .has_diagonal = TRUE, .factors = { 1, 1 } },
    { .name = "skew-symmetric", .is_mirrored = TRUE, .factors = { -1, -1 } },
    { .name = "hermitian", .is_mirrored = TRUE, .has_diagonal = TRUE, .factors = { 1, -1 } },
  };

  /* The words are "%%MatrixMarket", "matrix", the layout, the field and the symmetry. */
  if (!next_words (self, FALSE, error))
    return FALSE;
  self->has_coordinates = is_word (self, 2, "coordinate");
  for (size_t i = 0; i < G_N_ELEMENTS (fields); i++)
    if (is_word (self, 3, fields[i].name))
      self->field = &fields[i];
  for (size_t i = 0; i < G_N_ELEMENTS (symmetries); i++)
    if (is_word (self, 4, symmetries[i].name))
      self->symmetry = &symmetries[i];

  if (is_word (self, 1, "matrix") && self->field != NULL && self->symmetry != NULL
      && (self->has_coordinates || (is_word (self, 2, "array") && self->field->n_numbers > 0)))
    return TRUE;
  return wg_fail (error, WG_ERROR_FORMAT,
                  _ ("The banner does not name a kind of matrix, as “%s” does."),
                  "%%MatrixMarket matrix coordinate real general");
}

static gboolean
parse_integer (const Reader *self, guint index, int64_t least, int64_t most, int64_t *value)
{
  return least <= most
         && g_ascii_string_to_signed (self->words->pdata[index], 10, least, most, value, NULL);
}

/* The line has the rows and the columns. With coordinates, it also has the number of entries. */
static gboolean
parse_sizes (Reader *self)
{
  int64_t *shape = self->shape;
  guint n_words = self->has_coordinates ? 3 : 2;

  if (self->words->len != n_words || !parse_integer (self, 0, 0, G_MAXINT64, &shape[0])
      || !parse_integer (self, 1, 0, G_MAXINT64, &shape[1]))
    return FALSE;
  if (self->symmetry->is_mirrored && shape[0] != shape[1])
    return FALSE;
  if (self->has_coordinates)
    return parse_integer (self, 2, 0, G_MAXINT64, &self->n_lines);
  return wg_checked_count (shape, 2, &self->n_lines);
}

static gboolean
read_sizes (Reader *self, GError **error)
{
  const Symmetry *symmetry = self->symmetry;
  int64_t *shape = self->shape;

  if (!next_words (self, TRUE, error))
    return FALSE;
  if (self->words->len == 0)
    return wg_fail (error, WG_ERROR_FORMAT,
                    _ ("The file is truncated: it ends before its header."));

  if (!parse_sizes (self))
    return wg_fail (error, WG_ERROR_FORMAT, _ ("The matrix has no valid sizes on line %lld."),
                    (long long) wg_lines_get_number (self->lines));
  if (!self->has_coordinates && symmetry->is_mirrored)
    self->n_lines = (self->n_lines - shape[0]) / 2 + (symmetry->has_diagonal ? shape[0] : 0);
  return TRUE;
}

/* Fortran writes D for an exponent. */
static gboolean
parse_real (char *word, double *value)
{
  char *end;

  *value = g_ascii_strtod (g_strdelimit (word, "dD", 'e'), &end);
  return *end == '\0';
}

static gboolean
parse_entry (const Reader *self, Entry *entry)
{
  guint first = self->has_coordinates ? 2 : 0;
  char **words = (char **) self->words->pdata;

  if (self->words->len != first + self->field->n_numbers)
    return FALSE;
  for (guint axis = 0; axis < first; axis++)
    {
      if (!parse_integer (self, axis, 1, self->shape[axis], &entry->index[axis]))
        return FALSE;
      entry->index[axis]--;
    }

  if (self->field->element == WG_ELEMENT_INT64)
    return parse_integer (self, first, -G_MAXINT64, G_MAXINT64, &entry->integer);
  if (self->field->element == WG_ELEMENT_UINT64)
    return g_ascii_string_to_unsigned (words[first], 10, 0, G_MAXUINT64, &entry->unsigned_integer,
                                       NULL);

  /* A pattern has no numbers, and each of its entries is 1. */
  entry->parts[0] = 1;
  for (int i = 0; i < self->field->n_numbers; i++)
    if (!parse_real (words[first + i], &entry->parts[i]))
      return FALSE;
  return TRUE;
}

static gboolean
flush (Reader *self, GError **error)
{
  gboolean written = wg_spool_append (self->spool, self->entries->len * (int64_t) sizeof (Entry),
                                      self->entries->data, error);

  g_array_set_size (self->entries, 0);
  return written;
}

static gboolean
add_entry (Reader *self, const Entry *entry, GError **error)
{
  const int *factors = self->symmetry->factors;
  Entry mirror = { .index = { entry->index[1], entry->index[0] } };

  g_array_append_val (self->entries, *entry);
  if (wg_element_kind (self->field->element) < WG_KIND_FLOAT)
    mirror.unsigned_integer = entry->unsigned_integer * factors[0];
  else
    for (int i = 0; i < 2; i++)
      mirror.parts[i] = entry->parts[i] * factors[i];
  if (self->symmetry->is_mirrored && entry->index[0] != entry->index[1])
    g_array_append_val (self->entries, mirror);
  return self->entries->len < BUFFERED || flush (self, error);
}

/* Without coordinates, entries are listed column by column. This gives the first row that is listed
 * of @column. */
static int64_t
find_first_row (const Reader *self, int64_t column)
{
  if (!self->symmetry->is_mirrored)
    return 0;
  return self->symmetry->has_diagonal ? column : column + 1;
}

static gboolean
read_entries (Reader *self, GError **error)
{
  int64_t row = find_first_row (self, 0);
  int64_t column = 0;

  for (int64_t done = 0; done < self->n_lines; done++)
    {
      Entry entry = { .index = { row, column } };

      if (!next_words (self, TRUE, error))
        return FALSE;
      if (self->words->len == 0)
        return wg_fail (
            error, WG_ERROR_FORMAT,
            _ ("The file is truncated: it has %lld of the %lld entries that it promises."),
            (long long) done, (long long) self->n_lines);
      if (!parse_entry (self, &entry))
        return wg_fail (error, WG_ERROR_FORMAT,
                        _ ("The entry on line %lld does not fit the matrix's type or sizes."),
                        (long long) wg_lines_get_number (self->lines));
      if (!add_entry (self, &entry, error))
        return FALSE;
      if (++row == self->shape[0])
        row = find_first_row (self, ++column);
    }

  if (!flush (self, error) || !next_words (self, TRUE, error))
    return FALSE;
  return self->words->len == 0
         || wg_fail (error, WG_ERROR_FORMAT,
                     _ ("The file goes on after its last entry, on line %lld."),
                     (long long) wg_lines_get_number (self->lines));
}

static gboolean
add_part (Reader *self, const char *matrix, const char *name, WgSource *source, GError **error)
{
  g_autofree char *full = wg_join_names (matrix, name);

  return wg_file_add (self->file, full, wg_source_ref (source), error);
}

static gboolean
add_matrix (Reader *self, GError **error)
{
  const int64_t size = sizeof (Entry);
  const int64_t count = self->spool->size / size;
  g_autofree char *name = wg_file_dup_stem (self->file);
  WgElement element = self->field->element;

  if (!self->has_coordinates && !self->symmetry->is_mirrored)
    {
      int64_t strides[2] = { size, count > 0 ? size * self->shape[0] : 0 };
      WgSource *source = wg_source_new (self->spool, element, 2, self->shape, strides,
                                        offsetof (Entry, parts), error);

      return source != NULL && wg_file_add (self->file, name, source, error);
    }

  g_autoptr (WgSource) indices =
      wg_source_new (self->spool, WG_ELEMENT_INT64, 2, (int64_t[]){ 2, count },
                     (int64_t[]){ sizeof (int64_t), size }, 0, NULL);
  g_autoptr (WgSource) values =
      wg_source_new (self->spool, element, 1, &count, &size, offsetof (Entry, parts), NULL);
  WgSparseParts parts = { .layout = WG_SPARSE_COORDINATES, .indices = indices, .values = values };
  WgSource *dense = wg_sparse_new_source (&parts, 2, self->shape, self->spool, NULL);
  if (dense != NULL)
    return wg_file_add (self->file, name, dense, error);

  /* The matrix is too large to be read as a dense one. */
  return add_part (self, name, "indices", indices, error)
         && add_part (self, name, "values", values, error);
}

static gboolean
read_matrix_market (WgFile *file, WgStore *store, GError **error)
{
  g_auto (Reader) self = {
    .file = file,
    .store = store,
    .lines = wg_lines_new (store->size, read_store, &self),
    .words = g_ptr_array_new (),
    .spool = wg_spool_new (),
    .entries = g_array_new (FALSE, FALSE, sizeof (Entry)),
  };

  return read_banner (&self, error) && read_sizes (&self, error) && read_entries (&self, error)
         && add_matrix (&self, error);
}

static gboolean
is_matrix_market (const WgHead *head)
{
  return g_ascii_strncasecmp (head->text, "%%MatrixMarket", strlen ("%%MatrixMarket")) == 0;
}

const WgFileFormat wg_file_format_matrix_market = {
  .name = "mtx",
  .flags = WG_FORMAT_BARE_ARRAY,
  .matches = is_matrix_market,
  .signature = WG_SIGNATURE_CERTAIN,
  .read = read_matrix_market,
};
