/* Saves a drawing as PNG, SVG or PDF. */
#include "plot/wg-export.h"

#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <math.h>

#include "base/wg-saver.h"
#include "base/wg-text.h"
#include "plot/wg-label.h"
#include "plot/wg-png.h"

static double
png_scale (const WgPicture *picture)
{
  return picture->scale > 0 ? picture->scale : 1;
}

static cairo_status_t
append_bytes (void *file, const unsigned char *data, unsigned int length)
{
  g_string_append_len (file, (const char *) data, length);
  return CAIRO_STATUS_SUCCESS;
}

static cairo_status_t
draw_on (cairo_surface_t *surface, const WgPicture *picture, double scale, GString *svg_text)
{
  cairo_t *cr = cairo_create (surface);

  cairo_scale (cr, scale, scale);
  if (svg_text != NULL)
    wg_label_divert_to_svg (cr, svg_text);
  picture->draw (cr, picture->width, picture->height, picture->user_data);

  cairo_status_t status = cairo_status (cr);

  cairo_destroy (cr);
  return status;
}

static cairo_surface_t *
create_image (const WgPicture *picture)
{
  return cairo_image_surface_create (CAIRO_FORMAT_ARGB32,
                                     (int) lround (picture->width * png_scale (picture)),
                                     (int) lround (picture->height * png_scale (picture)));
}

cairo_surface_t *
wg_export_render (const WgPicture *picture)
{
  cairo_surface_t *surface = create_image (picture);

  draw_on (surface, picture, png_scale (picture), NULL);
  cairo_surface_flush (surface);
  return surface;
}

/* Destroys @surface. Returns @status if that is a failure already, and otherwise the surface's. */
static cairo_status_t
finish (cairo_surface_t *surface, cairo_status_t status)
{
  cairo_surface_finish (surface);
  if (status == CAIRO_STATUS_SUCCESS)
    status = cairo_surface_status (surface);
  cairo_surface_destroy (surface);
  return status;
}

static cairo_status_t
encode_png (const WgPicture *picture, GString *file)
{
  cairo_surface_t *surface = create_image (picture);
  cairo_status_t status = draw_on (surface, picture, png_scale (picture), NULL);

  if (status == CAIRO_STATUS_SUCCESS)
    status = wg_png_encode (surface, file);
  return finish (surface, status);
}

static cairo_status_t
encode_pdf (const WgPicture *picture, GString *file)
{
  cairo_surface_t *surface =
      cairo_pdf_surface_create_for_stream (append_bytes, file, picture->width, picture->height);

  cairo_pdf_surface_set_metadata (surface, CAIRO_PDF_METADATA_CREATOR, "Warpglass");
  return finish (surface, draw_on (surface, picture, 1, NULL));
}

static cairo_status_t
encode_svg (const WgPicture *picture, GString *file)
{
  cairo_surface_t *surface =
      cairo_svg_surface_create_for_stream (append_bytes, file, picture->width, picture->height);
  g_autoptr (GString) text = g_string_new (NULL);

  cairo_svg_surface_set_document_unit (surface, CAIRO_SVG_UNIT_PX);

  cairo_status_t status = finish (surface, draw_on (surface, picture, 1, text));
  /* cairo knows nothing of the labels, so they are added before the closing tag. */
  const char *end = g_strrstr (file->str, "</svg>");

  if (end != NULL)
    g_string_insert (file, end - file->str, text->str);
  return status;
}

typedef struct
{
  const char *extension;
  gboolean is_raster; /* its size in pixels follows the picture's scale */
  cairo_status_t (*encode) (const WgPicture *picture, GString *file);
} Format;

static const Format formats[] = {
  { .extension = ".png", .is_raster = TRUE, .encode = encode_png },
  { .extension = ".svg", .encode = encode_svg },
  { .extension = ".pdf", .encode = encode_pdf },
};

static const Format *
find_format (const char *path)
{
  for (size_t i = 0; i < G_N_ELEMENTS (formats); i++)
    if (wg_text_has_extension (path, formats[i].extension))
      return &formats[i];
  return NULL;
}

gboolean
wg_export_is_picture (const char *path)
{
  return find_format (path) != NULL;
}

static gboolean
check_size (double width, double height, GError **error)
{
  if (width >= 1 && height >= 1 && width <= WG_EXPORT_MAX_SIDE && height <= WG_EXPORT_MAX_SIDE)
    return TRUE;
  return wg_fail (error, WG_ERROR_LIMIT, _ ("Each side of a picture must be from 1 to %d pixels."),
                  WG_EXPORT_MAX_SIDE);
}

gboolean
wg_export_picture (const WgPicture *picture, const char *path, GError **error)
{
  const Format *format = find_format (path);
  g_autofree char *name = g_filename_display_name (path);
  g_autoptr (GString) file = g_string_new (NULL);

  if (format == NULL)
    return wg_fail (error, WG_ERROR_USAGE,
                    _ ("The name of a picture must end in .png, .svg or .pdf, and “%s” does not."),
                    name);

  double scale = format->is_raster ? png_scale (picture) : 1;
  if (!check_size (picture->width * scale, picture->height * scale, error))
    return FALSE;

  cairo_status_t status = format->encode (picture, file);

  if (status != CAIRO_STATUS_SUCCESS)
    return wg_fail (error, WG_ERROR_FAILED, _ ("Could not draw “%s”: %s."), name,
                    cairo_status_to_string (status));
  return wg_save_bytes (path, file->str, file->len, error);
}

gboolean
wg_export_parse_size (const char *text, int *width, int *height, GError **error)
{
  g_auto (GStrv) sides = g_strsplit_set (text, "xX", -1);
  gint64 parsed_width;
  gint64 parsed_height;

  if (g_strv_length (sides) != 2
      || !g_ascii_string_to_signed (sides[0], 10, 0, G_MAXINT64, &parsed_width, NULL)
      || !g_ascii_string_to_signed (sides[1], 10, 0, G_MAXINT64, &parsed_height, NULL))
    return wg_fail (error, WG_ERROR_USAGE, _ ("“%s” is not a size such as 800x600."), text);
  if (!check_size ((double) parsed_width, (double) parsed_height, error))
    return FALSE;
  *width = (int) parsed_width;
  *height = (int) parsed_height;
  return TRUE;
}
