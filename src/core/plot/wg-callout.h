/* The box of numbers that follows the pointer over a drawing. */
#pragma once

#include "plot/wg-rect.h"
#include "plot/wg-theme.h"

/* Draws beside @anchor and within @width by @height. @facts alternates names and values. */
void wg_callout_draw (cairo_t *cr, const WgTheme *theme, double width, double height, WgRect anchor,
                      const char *title, char **facts);

/* The same as one line, for a screen reader. Free with g_free(). */
char *wg_callout_describe (const char *title, char **facts);
