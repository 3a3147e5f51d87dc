/* The sliding windows of convolutions and pools. */
#pragma once

#include "ops/wg-scope.h"

#define WG_WINDOW_MAX_DIMS 2

/* How a window moves over the last one or two dimensions of a tensor. Along each, it takes
 * (length + 2 * padding - dilation * (size - 1) - 1) / stride + 1 positions. */
typedef struct
{
  int ndim;
  int64_t size[WG_WINDOW_MAX_DIMS];
  int64_t stride[WG_WINDOW_MAX_DIMS];
  int64_t padding[WG_WINDOW_MAX_DIMS];  /* on each side */
  int64_t dilation[WG_WINDOW_MAX_DIMS]; /* 1 for neighbouring elements */
} WgWindow;

/* Fails, saying that a window's numbers are out of range. Returns NULL. */
void *wg_refuse_window (WgScope *s);

/* Fails if a number of @window is out of range. */
gboolean wg_check_window (WgScope *s, const WgWindow *window);

/* Pads @x with the number @fill, and gives a view of the window at each of its positions.
 *   x       (..., height, width)
 *   result  (..., out_height, out_width, window_height, window_width)
 * A window of one dimension has no heights. */
WgTensor *wg_slide_window (WgScope *s, WgTensor *x, const WgWindow *window, WgTensor *fill);
