/* Gives the lines of a text file without their comments. */
#include "formats/table/wg-table-text.h"

#define SAMPLE_LINES 300
#define SAMPLE_BYTES WG_MIB

/* What str() or repr() makes of one value: tensor(1.5, device='cuda:0'), np.float32(1.5). */
#define SCALAR_CALL                                                                                \
  "\\b(?:tensor|[aA]rray|np\\.\\w{1,12})\\(([^,()\\[\\]]{1,100})(?:, \\w+=[^()]{0,200})?\\)"

/* The first piece reports no progress, so that a file that is no table at all reports none. */
static gboolean
read_store (void *text, int64_t offset, int64_t length, void *buffer, GError **error)
{
  const WgTableText *self = text;
  double fraction = (double) offset / (double) self->store->size;

  return (offset == 0 || wg_progress_report (self->file->progress, fraction, error))
         && wg_store_read (self->store, offset, length, buffer, error);
}

static gboolean
ends_in_value (const char *line, const char *end)
{
  const char *start;
  WgTableValue value;

  while (end > line && strchr (" \t,;", end[-1]) != NULL)
    end--;
  for (start = end; start > line && strchr (" \t,;", start[-1]) == NULL;)
    start--;

  g_autofree char *last = g_strndup (start, end - start);
  return g_str_has_suffix (last, "]") || wg_table_value_parse (last, '.', &value);
}

/* Cuts off a comment at the end of a line, but only after a value. A label such as "Run # 2" may
 * have data after it. */
static void
cut_comment (char *line)
{
  char *hash = strchr (line, '#');

  if (hash != NULL && hash > line && g_ascii_isspace (hash[-1])
      && (hash[1] == '\0' || hash[1] == ' ') && ends_in_value (line, hash))
    {
      hash[-1] = '\0';
      g_strchomp (line);
    }
}

/* Replaces each call such as tensor(1.5) with its value. */
static char *
unwrap_scalars (WgTableText *self, char *line)
{
  if (strchr (line, '(') == NULL)
    return line;
  if (self->scalar_call == NULL)
    self->scalar_call = g_regex_new (SCALAR_CALL, G_REGEX_RAW, 0, NULL);
  g_free (self->unwrapped);
  self->unwrapped = g_regex_replace (self->scalar_call, line, -1, 0, "\\1", 0, NULL);
  return self->unwrapped != NULL ? self->unwrapped : line;
}

static WgTableLine *
copy_line (const WgTableText *self, const char *text)
{
  size_t size = strlen (text) + 1;
  WgTableLine *line = g_malloc (sizeof *line + size);

  line->number = wg_lines_get_number (self->lines);
  memcpy (line->text, text, size);
  return line;
}

/* Keeps @line if it is a comment, and gives whether it is. */
static gboolean
take_comment (WgTableText *self, const char *line)
{
  if (!wg_fields_is_comment (line))
    return FALSE;
  if (self->comments->len == 0)
    self->comment_bytes = 0;
  if (self->comment_bytes < SAMPLE_BYTES)
    {
      g_ptr_array_add (self->comments, copy_line (self, line));
      self->comment_bytes += (int64_t) (sizeof (WgTableLine) + strlen (line));
    }
  return TRUE;
}

/* Passes over comments and blank lines. A line of tabs is kept: it may be a row of empty fields. */
static gboolean
read_line (WgTableText *self, char **line, GError **error)
{
  while (wg_lines_next (self->lines, line, error))
    {
      if (*line == NULL)
        return TRUE;

      gboolean is_blank = (*line)[strspn (*line, " \f")] == '\0';
      if (is_blank || take_comment (self, *line))
        continue;
      cut_comment (*line);
      *line = unwrap_scalars (self, *line);
      return TRUE;
    }
  return FALSE;
}

/* A header is told from the data by the two rows after it, so very long lines get a larger
 * sample. */
static gboolean
needs_more_sample (const WgTableText *self, int64_t bytes)
{
  if (self->sample->len < 3)
    return bytes < 8 * SAMPLE_BYTES;
  return self->sample->len < SAMPLE_LINES && bytes < SAMPLE_BYTES;
}

static gboolean
take_sample (WgTableText *self, GError **error)
{
  for (int64_t bytes = 0; needs_more_sample (self, bytes);)
    {
      char *text;

      if (!read_line (self, &text, error))
        return FALSE;
      if (text == NULL)
        break;
      if (self->sample->len == 0 && g_str_has_prefix (text, "sep=")
          && strlen (text) == strlen ("sep=;"))
        {
          self->separator = text[strlen ("sep=")];
          continue;
        }
      g_ptr_array_add (self->sample, copy_line (self, text));
      bytes += (int64_t) strlen (text) + 1;
    }
  return self->sample->len > 0
         || wg_fail (error, WG_ERROR_FORMAT,
                     _ ("The file is empty, apart from blanks and comments."));
}

WgTableText *
wg_table_text_new (WgFile *file, WgStore *store, GError **error)
{
  g_autoptr (WgTableText) self = g_new0 (WgTableText, 1);
  g_autoptr (GError) failure = NULL;

  self->file = file;
  self->store = store;
  self->lines = wg_lines_new (store->size, read_store, self);
  self->sample = g_ptr_array_new_with_free_func (g_free);
  self->comments = g_ptr_array_new_with_free_func (g_free);
  if (take_sample (self, &failure))
    return g_steal_pointer (&self);

  /* Every other format has been ruled out by now. */
  if (failure->code == WG_ERROR_UNSUPPORTED)
    return wg_fail_null (
        error, WG_ERROR_UNSUPPORTED,
        /* Translators: %s is a sentence that says why the file could not be read as text. */
        _ ("The format is not recognised. %s If this is a raw dump, give its type and shape, such as float32:1024x768."),
        failure->message);
  g_propagate_error (error, g_steal_pointer (&failure));
  return NULL;
}

void
wg_table_text_free (WgTableText *self)
{
  wg_lines_free (self->lines);
  g_ptr_array_unref (self->sample);
  g_ptr_array_unref (self->comments);
  g_clear_pointer (&self->scalar_call, g_regex_unref);
  g_free (self->unwrapped);
  g_free (self);
}

void
wg_table_text_skip (WgTableText *self, guint count)
{
  self->n_replayed = count;
}

gboolean
wg_table_text_next (WgTableText *self, char **line, int64_t *number, GError **error)
{
  if (self->n_replayed < self->sample->len)
    {
      WgTableLine *sampled = self->sample->pdata[self->n_replayed++];

      *line = sampled->text;
      *number = sampled->number;
      return TRUE;
    }
  if (!read_line (self, line, error))
    return FALSE;
  *number = wg_lines_get_number (self->lines);
  return TRUE;
}
