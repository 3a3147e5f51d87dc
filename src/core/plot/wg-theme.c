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

static const WgTheme themes[2][2] = {
  {
      { FALSE, FALSE, WG_RGB (0xffffff), WG_RGB (0x222226), WG_RGB (0x5e5c64), WG_RGB (0x8a8990),
        WG_RGB (0xdddde0), WG_RGB (0xf2f2f4), WG_RGB (0x1c71d8), WG_RGB (0x9c6e03),
        WG_RGB (0xc01c28), on_light },
      { FALSE, TRUE, WG_RGB (0xffffff), WG_RGB (0x000000), WG_RGB (0x000000), WG_RGB (0x000000),
        WG_RGB (0x9a9996), WG_RGB (0xe2e2e2), WG_RGB (0x0b4ea2), WG_RGB (0x6f4e00),
        WG_RGB (0xa50f1b), on_light },
  },
  {
      { TRUE, FALSE, WG_RGB (0x1e1e1e), WG_RGB (0xf2f2f2), WG_RGB (0xb4b3b8), WG_RGB (0x85848a),
        WG_RGB (0x404043), WG_RGB (0x2a2a2c), WG_RGB (0x78aeed), WG_RGB (0xf8e45c),
        WG_RGB (0xff7b63), on_dark },
      { TRUE, TRUE, WG_RGB (0x1e1e1e), WG_RGB (0xffffff), WG_RGB (0xffffff), WG_RGB (0xffffff),
        WG_RGB (0x808080), WG_RGB (0x3c3c3c), WG_RGB (0xa6ccff), WG_RGB (0xfff08a),
        WG_RGB (0xffa192), on_dark },
  },
};

const WgTheme *
wg_theme_get (gboolean dark, gboolean high_contrast)
{
  return &themes[!!dark][!!high_contrast];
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

  /* Where the contrast ratios with black and with white are equal. */
  return luminance > 0.179 ? (WgColor){ .red = 0, .green = 0, .blue = 0 }
                           : (WgColor){ .red = 1, .green = 1, .blue = 1 };
}
