/* Encodes a picture as PNG. Strips of it are deflated side by side, and joined into one stream. */
#include "plot/wg-png.h"

#include <zlib.h>

#include "base/wg-system.h"

#define STRIP_PIXELS 65536

/* These make deflateInit2() write no header of its own, and use its default amount of memory. */
#define RAW_WINDOW_BITS (-15)
#define MEMORY_LEVEL 8

/* deflateBound() leaves out the empty block that ends a strip. */
#define FLUSH_BYTES 16

typedef struct
{
  int first_row, n_rows;
  gboolean is_last;
  GString *chunk; /* the finished IDAT */
  uLong checksum; /* the Adler-32 of its lines */
  size_t length;  /* of its lines */
} Strip;

static void
append_number (GString *file, guint32 number)
{
  number = GUINT32_TO_BE (number);
  g_string_append_len (file, (const char *) &number, sizeof number);
}

static void
append_chunk (GString *file, const char *type, const void *data, size_t length)
{
  append_number (file, length);
  g_string_append_len (g_string_append (file, type), data, (gssize) length);
  append_number (file, crc32_z (0, (Bytef *) file->str + file->len - length - 4, length + 4));
}

/* Each line is a zero, for no filter, and then three bytes a pixel. */
static guint8 *
make_lines (cairo_surface_t *image, Strip *strip)
{
  size_t width = cairo_image_surface_get_width (image);
  size_t stride = cairo_image_surface_get_stride (image);
  guint8 *lines, *next;

  strip->length = strip->n_rows * (1 + 3 * width);
  next = lines = g_malloc (strip->length);
  for (int y = strip->first_row; y < strip->first_row + strip->n_rows; y++)
    {
      const guint32 *pixels = (const guint32 *) (cairo_image_surface_get_data (image) + y * stride);

      *next++ = 0;
      for (size_t x = 0; x < width; x++)
        {
          guint32 pixel = pixels[x];

          *next++ = (guint8) (pixel >> 16);
          *next++ = (guint8) (pixel >> 8);
          *next++ = (guint8) pixel;
        }
    }
  return lines;
}

/* A flush ends on a whole byte, so the next strip can follow directly. */
static void
deflate_strip (void *data, void *image)
{
  Strip *strip = data;
  g_autofree guint8 *lines = make_lines (image, strip);
  z_stream stream = { .next_in = lines, .avail_in = strip->length };

  if (deflateInit2 (&stream, Z_BEST_SPEED, Z_DEFLATED, RAW_WINDOW_BITS, MEMORY_LEVEL,
                    Z_DEFAULT_STRATEGY)
      != Z_OK)
    g_error ("There is no memory left for zlib.");
  stream.avail_out = deflateBound (&stream, strip->length) + FLUSH_BYTES;

  g_autofree guint8 *packed = g_malloc (stream.avail_out);
  stream.next_out = packed;
  deflate (&stream, strip->is_last ? Z_FINISH : Z_SYNC_FLUSH);
  strip->chunk = g_string_new (NULL);
  append_chunk (strip->chunk, "IDAT", packed, stream.total_out);
  strip->checksum = adler32_z (adler32_z (0, NULL, 0), lines, strip->length);
  deflateEnd (&stream);
}

static void
append_pixels (GString *file, cairo_surface_t *image)
{
  int height = cairo_image_surface_get_height (image);
  int rows = MAX (STRIP_PIXELS / cairo_image_surface_get_width (image), 1);
  int n_strips = (height + rows - 1) / rows;
  g_autofree Strip *strips = g_new (Strip, n_strips);
  GThreadPool *pool =
      g_thread_pool_new (deflate_strip, image, wg_system_usable_cores (), FALSE, NULL);
  uLong checksum = adler32_z (0, NULL, 0);

  for (int i = 0; i < n_strips; i++)
    {
      strips[i] = (Strip){ i * rows, MIN (rows, height - i * rows), i == n_strips - 1 };
      g_thread_pool_push (pool, &strips[i], NULL);
    }
  g_thread_pool_free (pool, FALSE, TRUE);

  append_chunk (file, "IDAT", "\x78\x01", 2); /* zlib's header for its fastest level */
  for (int i = 0; i < n_strips; i++)
    {
      g_string_append_len (file, strips[i].chunk->str, (gssize) strips[i].chunk->len);
      g_string_free (strips[i].chunk, TRUE);
      checksum = adler32_combine (checksum, strips[i].checksum, (z_off_t) strips[i].length);
    }
  append_chunk (file, "IDAT", &(guint32){ GUINT32_TO_BE (checksum) }, 4);
}

void
wg_png_encode (cairo_surface_t *image, GString *file)
{
  g_autoptr (GString) header = g_string_new (NULL);

  cairo_surface_flush (image);
  append_number (header, cairo_image_surface_get_width (image));
  append_number (header, cairo_image_surface_get_height (image));
  g_string_append_len (header, "\10\2\0\0\0", 5); /* 8 bits each of red, green and blue */
  g_string_append (file, "\211PNG\r\n\32\n");
  append_chunk (file, "IHDR", header->str, header->len);
  append_pixels (file, image);
  append_chunk (file, "IEND", "", 0);
}
