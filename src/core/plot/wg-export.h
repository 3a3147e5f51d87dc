/* Saves a drawing as PNG, SVG or PDF. */
#pragma once

#include <cairo.h>

#include "base/wg-error.h"

#define WG_EXPORT_MAX_SIDE 16384

/* Paints all of @width by @height, background included. */
typedef void (*WgDrawFunc) (cairo_t *cr, double width, double height, void *user_data);

typedef struct
{
  /* In the drawing's units, which are pixels in SVG and points in PDF. */
  int width;
  int height;

  double scale; /* PNG pixels per unit; 0 for 1 */
  WgDrawFunc draw;
  void *user_data;
} WgPicture;

/* Whether @path ends in .png, .svg or .pdf. */
gboolean wg_export_is_picture (const char *path);

/* The format follows the extension. A failure leaves an existing file as it was. */
gboolean wg_export_picture (const WgPicture *picture, const char *path, GError **error);

/* An ARGB32 image, for the clipboard. Free with cairo_surface_destroy(). */
cairo_surface_t *wg_export_render (const WgPicture *picture);

/* Reads "800x600". */
gboolean wg_export_parse_size (const char *text, int *width, int *height, GError **error);
