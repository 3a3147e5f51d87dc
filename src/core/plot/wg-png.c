/* Encodes a picture as PNG, with libpng. */
#include "plot/wg-png.h"

#include <png.h>

#define FASTEST_LEVEL 1

static void
append_bytes (png_structp png, png_bytep data, size_t length)
{
  g_string_append_len (png_get_io_ptr (png), (const char *) data, (gssize) length);
}

static void
flush_nothing (png_structp png)
{
}

/* libpng's own handler would print the message. */
G_NORETURN static void
give_up (png_structp png, png_const_charp message)
{
  png_longjmp (png, 1);
}

static void
ignore_warning (png_structp png, png_const_charp message)
{
}

static void
write_image (png_structp png, png_infop info, cairo_surface_t *image)
{
  const guint8 *pixels = cairo_image_surface_get_data (image);
  size_t stride = cairo_image_surface_get_stride (image);
  int height = cairo_image_surface_get_height (image);

  png_set_IHDR (png, info, cairo_image_surface_get_width (image), height, 8, PNG_COLOR_TYPE_RGB,
                PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);

  /* Filters pay off on photographs. Charts and heatmaps repeat whole colours, which deflate finds
   * better without them. */
  png_set_filter (png, PNG_FILTER_TYPE_DEFAULT, PNG_FILTER_NONE);
  png_set_compression_level (png, FASTEST_LEVEL);
  png_write_info (png, info);

  /* A cairo pixel is one number, 0xAARRGGBB, in the processor's byte order. */
  if (G_BYTE_ORDER == G_LITTLE_ENDIAN)
    png_set_bgr (png);
  png_set_filler (png, 0, G_BYTE_ORDER == G_LITTLE_ENDIAN ? PNG_FILLER_AFTER : PNG_FILLER_BEFORE);
  for (int y = 0; y < height; y++)
    png_write_row (png, pixels + y * stride);
  png_write_end (png, NULL);
}

/* libpng jumps back here when it fails. */
static cairo_status_t
try_to_write (png_structp png, png_infop info, cairo_surface_t *image)
{
  if (setjmp (png_jmpbuf (png)) != 0)
    return CAIRO_STATUS_WRITE_ERROR;
  write_image (png, info, image);
  return CAIRO_STATUS_SUCCESS;
}

cairo_status_t
wg_png_encode (cairo_surface_t *image, GString *file)
{
  png_structp png = png_create_write_struct (PNG_LIBPNG_VER_STRING, NULL, give_up, ignore_warning);
  png_infop info = png_create_info_struct (png);
  cairo_status_t status = CAIRO_STATUS_NO_MEMORY;

  if (info != NULL)
    {
      cairo_surface_flush (image);
      png_set_write_fn (png, file, append_bytes, flush_nothing);
      status = try_to_write (png, info, image);
    }
  png_destroy_write_struct (&png, &info);
  return status;
}
