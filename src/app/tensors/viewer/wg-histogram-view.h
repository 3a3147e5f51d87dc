/* A grid cache's histogram, in the heatmap's colours, with limits that can be dragged. */
#pragma once

#include <gtk/gtk.h>

#include "app/tensors/viewer/wg-grid-cache.h"

#define WG_TYPE_HISTOGRAM_VIEW (wg_histogram_view_get_type ())
G_DECLARE_FINAL_TYPE (WgHistogramView, wg_histogram_view, WG, HISTOGRAM_VIEW, GtkDrawingArea)

/* Call it again whenever the grid cache or its scale may have changed. */
void wg_histogram_view_show (WgHistogramView *self, WgGridCache *cache);
