/* Reads text piece by piece, and finds the ends of its lines. */
#include "base/wg-decoder.h"
#include "base/wg-fields.h"

#define PIECE 65536

/* A quote that does not close this soon is taken for a stray character. */
#define LONGEST_QUOTED 4096

struct WgLines
{
  WgLinesRead read;
  void *user_data;
  int64_t size;
  int64_t offset;

  WgDecoder *decoder;
  GString *text;
  size_t start; /* of the next line in @text */
  int64_t number;
  int64_t next_number;
};

WgLines *
wg_lines_new (int64_t size, WgLinesRead read, void *user_data)
{
  WgLines *self = g_new (WgLines, 1);

  *self = (WgLines){ .read = read,
                     .user_data = user_data,
                     .size = size,
                     .decoder = wg_decoder_new (),
                     .text = g_string_new (NULL),
                     .next_number = 1 };
  return self;
}

static gboolean
read_memory (void *data, int64_t offset, int64_t length, void *buffer, GError **error)
{
  memcpy (buffer, (const char *) data + offset, length);
  return TRUE;
}

WgLines *
wg_lines_new_for_data (const char *data, int64_t size)
{
  return wg_lines_new (size, read_memory, (void *) data);
}

void
wg_lines_free (WgLines *self)
{
  wg_decoder_free (self->decoder);
  g_string_free (self->text, TRUE);
  g_free (self);
}

int64_t
wg_lines_get_number (const WgLines *self)
{
  return self->number;
}

/* No text has the control characters that come before the tab. */
static gboolean
is_binary (const char *text, size_t length)
{
  gboolean found = FALSE;

  for (size_t i = 0; i < length; i++)
    found |= (guint8) text[i] < '\t';
  return found;
}

static gboolean
decode_piece (WgLines *self, GError **error)
{
  int64_t length = MIN (PIECE, self->size - self->offset);
  g_autofree char *bytes = g_malloc (length);
  size_t before = self->text->len;

  if (!self->read (self->user_data, self->offset, length, bytes, error))
    return FALSE;
  self->offset += length;
  if (!wg_decoder_append (self->decoder, bytes, length, self->offset == self->size, self->text,
                          error))
    return FALSE;

  /* DOS ends a file with Ctrl-Z. */
  if (self->offset == self->size && self->text->len > before
      && self->text->str[self->text->len - 1] == '\x1a')
    g_string_truncate (self->text, self->text->len - 1);

  if (is_binary (self->text->str + before, self->text->len - before))
    return wg_fail (error, WG_ERROR_UNSUPPORTED,
                    _ ("The file is not text, or it is UTF-16 without a byte order mark."));
  return TRUE;
}

/* @line has a quote at @at. If that opens a quoted field, gives the field's length with its quotes.
 * Otherwise it is an ordinary character, and the length is 1. */
static size_t
measure_quoted (const char *line, size_t at)
{
  gboolean starts_field = at == 0 || strchr (",;\t| ", line[at - 1]) != NULL;

  if (!starts_field)
    return 1;
  for (size_t i = at + 1; line[i] != '\0' && i - at < LONGEST_QUOTED; i++)
    {
      if (line[i] != '"')
        continue;

      /* Two quotes in a row stand for one, inside the field. */
      i++;
      if (line[i] == '"')
        continue;

      gboolean ends_field = line[i] == '\0' || strchr (",;\t| \r\n", line[i]) != NULL;
      return ends_field ? i - at : 1;
    }
  return 1;
}

/* Sets @length to that of the next line. A line break inside quotes does not end a line, so this
 * decodes far enough ahead to see where any quote closes. */
static gboolean
find_line_end (WgLines *self, size_t *length, GError **error)
{
  for (*length = 0;;)
    {
      const char *line = self->text->str + self->start;
      size_t available = self->text->len - self->start;

      *length += strcspn (line + *length, "\r\n\"");
      if ((int64_t) *length > WG_MAX_LINE)
        return wg_fail (error, WG_ERROR_LIMIT,
                        _ ("The text of line %lld is longer than the limit of %d MiB."),
                        (long long) self->next_number, (int) (WG_MAX_LINE >> 20));
      if (available - *length <= LONGEST_QUOTED + 2 && self->offset < self->size)
        {
          g_string_erase (self->text, 0, (gssize) self->start);
          self->start = 0;
          if (!decode_piece (self, error))
            return FALSE;
        }
      else if (line[*length] == '"')
        *length += measure_quoted (line, *length);
      else
        return TRUE;
    }
}

static size_t
measure_line_break (const char *text)
{
  /* Python's csv module on Windows ends lines with two returns and a feed. */
  if (strncmp (text, "\r\r\n", 3) == 0)
    return 3;
  if (strncmp (text, "\r\n", 2) == 0)
    return 2;
  return *text != '\0' ? 1 : 0;
}

gboolean
wg_lines_next (WgLines *self, char **line, GError **error)
{
  size_t length;

  if (!find_line_end (self, &length, error))
    return FALSE;
  *line = self->start < self->text->len ? self->text->str + self->start : NULL;
  if (*line == NULL)
    return TRUE;

  self->start += length + measure_line_break (*line + length);
  (*line)[length] = '\0';
  self->number = self->next_number++;

  /* A quoted field may span several of the file's lines. */
  for (const char *feed = strchr (*line, '\n'); feed != NULL; feed = strchr (feed + 1, '\n'))
    self->next_number++;
  return TRUE;
}
