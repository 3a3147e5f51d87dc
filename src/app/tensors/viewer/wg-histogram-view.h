/* A grid cache's histogram, in the heatmap's colours, with limits that can be dragged. */
#pragma once

#include <gtk/gtk.h>

#include "app/tensors/viewer/wg-grid-cache.h"

#define WG_TYPE_HISTOGRAM_VIEW (wg_histogram_view_get_type ())
G_DECLARE_FINAL_TYPE (WgHistogramView, wg_histogram_view, WG, HISTOGRAM_VIEW, GtkDrawingArea)

/* Shows and follows the histogram and the colour scale of @cache. */
void wg_histogram_view_set_cache (WgHistogramView *self, WgGridCache *cache);
