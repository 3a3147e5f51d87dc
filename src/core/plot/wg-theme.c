/* The colours that charts, heatmaps and graphs share. */
#include "plot/wg-theme.h"

#include <math.h>

/* After Okabe and Ito's palette, with the hues that vanish on each background adjusted. */
static const WgColor on_light[WG_N_SERIES_COLORS] = {
  WG_RGB (0x0072b2), WG_RGB (0xd55e00), WG_RGB (0x009e73), WG_RGB (0xcc79a7),
  WG_RGB (0xe69f00), WG_RGB (0x56b4e9), WG_RGB (0x222222), WG_RGB (0x882255),
};
static const WgColor on_dark[WG_N_SERIES_COLORS] = {
  WG_RGB (0x56b4e9), WG_RGB (0xf07a2a), WG_RGB (0x1fc496), WG_RGB (0xe093c0),
  WG_RGB (0xf0e442), WG_RGB (0x4a7fe0), WG_RGB (0xeeeeee), WG_RGB (0xa89a6a),
};

static const WgTheme light_theme = {
  .background = WG_RGB (0xffffff),
  .text = WG_RGB (0x222226),
  .dim_text = WG_RGB (0x5e5c64),
  .axis = WG_RGB (0x8a8990),
  .grid = WG_RGB (0xdddde0),
  .faint = WG_RGB (0xf2f2f4),
  .accent = WG_RGB (0x1c71d8),
  .warning = WG_RGB (0x9c6e03),
  .error = WG_RGB (0xc01c28),
  .series = on_light,
};

static const WgTheme light_contrast_theme = {
  .high_contrast = TRUE,
  .background = WG_RGB (0xffffff),
  .text = WG_RGB (0x000000),
  .dim_text = WG_RGB (0x000000),
  .axis = WG_RGB (0x000000),
  .grid = WG_RGB (0x9a9996),
  .faint = WG_RGB (0xe2e2e2),
  .accent = WG_RGB (0x0b4ea2),
  .warning = WG_RGB (0x6f4e00),
  .error = WG_RGB (0xa50f1b),
  .series = on_light,
};

static const WgTheme dark_theme = {
  .dark = TRUE,
  .background = WG_RGB (0x1e1e1e),
  .text = WG_RGB (0xf2f2f2),
  .dim_text = WG_RGB (0xb4b3b8),
  .axis = WG_RGB (0x85848a),
  .grid = WG_RGB (0x404043),
  .faint = WG_RGB (0x2a2a2c),
  .accent = WG_RGB (0x78aeed),
  .warning = WG_RGB (0xf8e45c),
  .error = WG_RGB (0xff7b63),
  .series = on_dark,
};

static const WgTheme dark_contrast_theme = {
  .dark = TRUE,
  .high_contrast = TRUE,
  .background = WG_RGB (0x1e1e1e),
  .text = WG_RGB (0xffffff),
  .dim_text = WG_RGB (0xffffff),
  .axis = WG_RGB (0xffffff),
  .grid = WG_RGB (0x808080),
  .faint = WG_RGB (0x3c3c3c),
  .accent = WG_RGB (0xa6ccff),
  .warning = WG_RGB (0xfff08a),
  .error = WG_RGB (0xffa192),
  .series = on_dark,
};

const WgTheme *
wg_theme_get (gboolean dark, gboolean high_contrast)
{
  if (dark)
    return high_contrast ? &dark_contrast_theme : &dark_theme;
  return high_contrast ? &light_contrast_theme : &light_theme;
}

WgColor
wg_theme_series_color (const WgTheme *self, guint index)
{
  return self->series[index % WG_N_SERIES_COLORS];
}

void
wg_color_set (cairo_t *cr, WgColor color)
{
  cairo_set_source_rgb (cr, color.red, color.green, color.blue);
}

void
wg_color_set_alpha (cairo_t *cr, WgColor color, double alpha)
{
  cairo_set_source_rgba (cr, color.red, color.green, color.blue, alpha);
}

WgColor
wg_color_mix (WgColor from, WgColor to, double amount)
{
  return (WgColor){ .red = from.red + (to.red - from.red) * amount,
                    .green = from.green + (to.green - from.green) * amount,
                    .blue = from.blue + (to.blue - from.blue) * amount };
}

WgColor
wg_color_readable_on (WgColor background)
{
  double luminance = 0.2126 * pow (background.red, 2.2) + 0.7152 * pow (background.green, 2.2)
                     + 0.0722 * pow (background.blue, 2.2);

  /* At this luminance, the contrast ratios with black and with white are equal. */
  return luminance > 0.179 ? (WgColor){ .red = 0, .green = 0, .blue = 0 }
                           : (WgColor){ .red = 1, .green = 1, .blue = 1 };
}
