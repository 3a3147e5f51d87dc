/* Heatmaps side by side under one heading: a tensor, its reference and their error. */
#pragma once

#include "plot/wg-heatmap.h"

#define WG_HEATMAP_ROW_MAX 3

typedef struct
{
  WgHeatmap heatmaps[WG_HEATMAP_ROW_MAX];
  int count;
  const char *title;
  const char *caption; /* wrapped under the title */
} WgHeatmapRow;

/* The size of each heatmap's page, when the row has @width by @height; and the reverse. */
void wg_heatmap_row_get_page (const WgHeatmapRow *self, double width, double height,
                              double *page_width, double *page_height);
void wg_heatmap_row_get_size (const WgHeatmapRow *self, double page_width, double page_height,
                              double *width, double *height);

/* A WgDrawFunc whose data is a WgHeatmapRow. */
void wg_heatmap_row_draw (cairo_t *cr, double width, double height, void *row);
