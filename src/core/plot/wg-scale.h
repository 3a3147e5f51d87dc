/* From a number to a colour, and to a place on the colour bar. */
#pragma once

#include "plot/wg-colormap.h"
#include "plot/wg-ticks.h"
#include "view/wg-grid.h"

typedef enum
{
  WG_RANGE_FULL,
  WG_RANGE_PERCENTILE,
  WG_RANGE_MANUAL,
} WgRange;

/* What the user chose. Zeroed, it is the default. */
typedef struct
{
  WgColormap map;
  gboolean logarithmic;
  WgRange range;
  double low;
  double high;            /* for WG_RANGE_MANUAL */
  gboolean marks_nonzero; /* zero is blank, so that the smallest mismatch stands out */
} WgScaleChoice;

typedef struct
{
  WgColormap map; /* never WG_COLORMAP_AUTO */
  double low;
  double high;
  gboolean logarithmic;
  gboolean marks_nonzero;
  double threshold; /* a log scale that reaches zero is linear below this magnitude; else 0 */

  /* Derived from the above. */
  const uint32_t *colors;
  double from;
  double span; /* low and high, once transformed */
  double middle;
  double below;
  double above; /* the place of the map's middle, and the reach of each half */
} WgScale;

/* What a scale is fitted to. Any of it may be NaN. The percentiles are of cells, since those of the
 * elements would clip nearly every cell that shows the largest of many. */
typedef struct
{
  double min;
  double max;
  double low;
  double high;     /* the 1st and the 99th percentile */
  double smallest; /* the least magnitude but zero */
} WgSpread;

/* Of an even sample, if @grid is large. For NULL, all is NaN. */
WgSpread wg_spread_of_grid (const WgGrid *grid);
WgSpread wg_spread_join (WgSpread a, WgSpread b);

WgScale wg_scale_make (const WgScaleChoice *choice, WgSpread spread);

/* From 0 at low to 1 at high, and held between them. */
double wg_scale_get_position (const WgScale *self, double value);
double wg_scale_get_value (const WgScale *self, double position);

uint32_t wg_scale_get_color (const WgScale *self, double value);
void wg_scale_get_colors (const WgScale *self, const double *values, int count, uint32_t *colors);

void wg_scale_get_ticks (const WgScale *self, int most, WgTicks *ticks);

/* A tick's number, with enough digits to tell it from its neighbours. Free with g_free(). */
char *wg_scale_format (const WgScale *self, double value);
