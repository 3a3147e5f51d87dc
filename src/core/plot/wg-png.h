/* Encodes a picture as PNG. */
#pragma once

#include <cairo.h>
#include <glib.h>

/* Appends the file of an opaque ARGB32 @image. Cairo's own encoder searches for the best filter and
 * packing, which takes longer than reading and drawing a large tensor; this one does not. */
cairo_status_t wg_png_encode (cairo_surface_t *image, GString *file);
