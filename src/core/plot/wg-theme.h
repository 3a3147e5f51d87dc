/* The colours that charts, heatmaps and graphs share. */
#pragma once

#include <cairo.h>
#include <glib.h>

typedef struct
{
  double red;
  double green;
  double blue;
} WgColor;

#define WG_RGB(hex)                                                                                \
  {                                                                                                \
    ((hex) >> 16 & 255) / 255.0, ((hex) >> 8 & 255) / 255.0, ((hex) &255) / 255.0                  \
  }

#define WG_N_SERIES_COLORS 8

typedef struct
{
  gboolean dark;
  gboolean high_contrast;
  WgColor background;
  WgColor text;
  WgColor dim_text;
  WgColor axis;
  WgColor grid;
  WgColor faint; /* minor grid lines and empty cells */
  WgColor accent;
  WgColor warning;
  WgColor error;
  const WgColor *series; /* WG_N_SERIES_COLORS that colour-blind readers can tell apart */
} WgTheme;

const WgTheme *wg_theme_get (gboolean dark, gboolean high_contrast);

/* The colours repeat, so vary markers or dashes as well. */
WgColor wg_theme_series_color (const WgTheme *self, guint index);

void wg_color_set (cairo_t *cr, WgColor color);
void wg_color_set_alpha (cairo_t *cr, WgColor color, double alpha);

/* @from at 0 and @to at 1. */
WgColor wg_color_mix (WgColor from, WgColor to, double amount);

/* Black or white, whichever reads better on @background. */
WgColor wg_color_readable_on (WgColor background);
