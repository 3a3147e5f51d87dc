/* Turns bytes into UTF-8 with GLib's converter. */
#include "base/wg-decoder.h"

#include <gio/gio.h>

/* The most bytes that one character takes, in any of the encodings. */
#define LONGEST_CHARACTER 4

typedef struct
{
  const char *mark;
  size_t mark_length;
  const char *name;
  size_t unit; /* the bytes of a code unit */
} Encoding;

/* The first match counts, and the last row matches anything. */
static const Encoding encodings[] = {
  { .name = "UTF-32LE", .unit = 4, .mark = "\xff\xfe\0\0", .mark_length = 4 },
  { .name = "UTF-32BE", .unit = 4, .mark = "\0\0\xfe\xff", .mark_length = 4 },
  { .name = "UTF-16LE", .unit = 2, .mark = "\xff\xfe", .mark_length = 2 },
  { .name = "UTF-16BE", .unit = 2, .mark = "\xfe\xff", .mark_length = 2 },
  { .name = "UTF-8", .unit = 1, .mark = "\xef\xbb\xbf", .mark_length = 3 },
  { .name = "UTF-8", .unit = 1, .mark = "", .mark_length = 0 },
};

struct WgDecoder
{
  const Encoding *encoding; /* NULL until the first piece */
  GCharsetConverter *converter;
  GString *pending;     /* bytes that are not converted yet */
  gssize first_invalid; /* where the code of the first invalid byte went in the text, or -1 */
};

WgDecoder *
wg_decoder_new (void)
{
  WgDecoder *self = g_new0 (WgDecoder, 1);

  self->pending = g_string_new (NULL);
  self->first_invalid = -1;
  return self;
}

void
wg_decoder_free (WgDecoder *self)
{
  g_clear_object (&self->converter);
  g_string_free (self->pending, TRUE);
  g_free (self);
}

static gboolean
read_mark (WgDecoder *self, GError **error)
{
  const Encoding *encoding = encodings;

  while (self->pending->len < encoding->mark_length
         || memcmp (self->pending->str, encoding->mark, encoding->mark_length) != 0)
    encoding++;
  g_string_erase (self->pending, 0, (gssize) encoding->mark_length);
  self->encoding = encoding;
  self->converter = g_charset_converter_new ("UTF-8", encoding->name, NULL);
  return self->converter != NULL
         || wg_fail (error, WG_ERROR_UNSUPPORTED,
                     _ ("This system cannot convert from %s. Save the file as UTF-8."),
                     encoding->name);
}

static void
append_byte_codes (GString *text, const char *bytes, size_t count)
{
  for (size_t i = 0; i < count; i++)
    g_string_append_printf (text, "<%02X>", (guchar) bytes[i]);
}

gboolean
wg_decoder_append (WgDecoder *self, const char *data, size_t length, gboolean is_last,
                   GString *text, GError **error)
{
  size_t done = 0;

  g_string_append_len (self->pending, data, (gssize) length);
  if (self->encoding == NULL && !read_mark (self, error))
    return FALSE;

  while (done < self->pending->len)
    {
      const char *bytes = self->pending->str + done;
      size_t left = self->pending->len - done;
      char converted[16384];
      gsize n_read = 0;
      gsize n_written = 0;

      GConverterResult result =
          g_converter_convert (G_CONVERTER (self->converter), bytes, left, converted,
                               sizeof converted, G_CONVERTER_NO_FLAGS, &n_read, &n_written, NULL);
      if (result != G_CONVERTER_ERROR)
        g_string_append_len (text, converted, (gssize) n_written);
      else if (!is_last && left < LONGEST_CHARACTER)
        break; /* The next piece may complete this character. */
      else
        {
          if (self->first_invalid < 0)
            self->first_invalid = (gssize) text->len;
          n_read = MIN (left, self->encoding->unit);
          append_byte_codes (text, bytes, n_read);
        }
      done += n_read;
    }
  g_string_erase (self->pending, 0, (gssize) done);
  return TRUE;
}

static GString *
decode_all (WgDecoder *decoder, const char *data, size_t length, GError **error)
{
  const size_t piece = 65536;
  g_autoptr (GString) text = g_string_sized_new (length);

  for (size_t at = 0; at < length; at += piece)
    if (!wg_decoder_append (decoder, data + at, MIN (piece, length - at), length - at <= piece,
                            text, error))
      return NULL;
  return g_steal_pointer (&text);
}

GString *
wg_decode (const char *data, size_t length, GError **error)
{
  g_autoptr (WgDecoder) decoder = wg_decoder_new ();

  return decode_all (decoder, data, length, error);
}

GString *
wg_decode_until_invalid (const char *data, size_t length, gboolean *is_whole, GError **error)
{
  g_autoptr (WgDecoder) decoder = wg_decoder_new ();
  GString *text = decode_all (decoder, data, length, error);

  *is_whole = decoder->first_invalid < 0;
  if (text != NULL && !*is_whole)
    g_string_truncate (text, decoder->first_invalid);
  return text;
}
