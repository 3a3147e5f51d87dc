/* Perceptually uniform colour maps, and the colours that are kept for what is not finite. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* Colours are 0xAARRGGBB, as in a cairo image. No map comes near these three. */
#define WG_COLOR_NAN 0xFFFF00FFu
#define WG_COLOR_POSINF 0xFF00FF00u
#define WG_COLOR_NEGINF 0xFF00FFFFu

/* In a picture of mismatches, the colour of the elements that match. */
#define WG_COLOR_BLANK 0xFFE2E2E4u

/* Odd, so that a diverging map has one colour for zero. */
#define WG_COLORMAP_SIZE 511

typedef enum
{
  WG_COLORMAP_AUTO, /* blue-red for signed data, else viridis */
  WG_COLORMAP_VIRIDIS,
  WG_COLORMAP_HEAT,
  WG_COLORMAP_GREY,
  WG_COLORMAP_BLUE_RED,
  WG_COLORMAP_TEAL_BROWN,
} WgColormap;

#define WG_N_COLORMAPS (WG_COLORMAP_TEAL_BROWN + 1)

gboolean wg_colormap_from_name (const char *name, WgColormap *map);
gboolean wg_colormap_is_diverging (WgColormap map);

/* WG_COLORMAP_SIZE colours from low to high, in equal steps of lightness. */
const uint32_t *wg_colormap_get_colors (WgColormap map);

/* Oklab lightness, from 0 to 1. */
double wg_color_get_lightness (uint32_t color);

/* The colour of a cell whose WG_CELL_ @flags include a non-finite one. NaN comes before +inf, and
 * +inf before -inf. */
uint32_t wg_color_of_nonfinite (unsigned flags);
