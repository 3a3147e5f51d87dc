/* The maximum or the mean of each window. The batch dimension may be left out. */
#include "ops/nn/wg-pooling.h"

#include <math.h>

#include "ops/nn/wg-window.h"
#include "ops/wg-copy.h"
#include "ops/wg-create.h"
#include "ops/wg-gather.h"
#include "ops/wg-pointwise.h"
#include "ops/wg-record.h"
#include "ops/wg-reduce.h"
#include "ops/wg-view.h"

static gboolean
check_pool (WgScope *s, const char *op, const WgTensor *x, const WgWindow *window)
{
  wg_check_window (s, window);
  for (int i = 0; i < window->ndim; i++)
    if (window->padding[i] > window->size[i] / 2)
      wg_scope_fail (s, WG_ERROR_SHAPE, _ ("The padding can be at most half the kernel size."));
  return wg_check_ndim (s, op, x, window->ndim + 1, window->ndim + 2);
}

/* Gives (..., out_height, out_width, window_height * window_width). */
static WgTensor *
list_windows (WgScope *s, WgTensor *x, const WgWindow *window, WgTensor *fill)
{
  return wg_flatten (s, wg_slide_window (s, x, window, fill), -window->ndim, -1);
}

/* The place of the maximum in each of the listed @windows of @x. For the gradient it must be the
 * one that PyTorch picks: the last NaN, or else the first maximum that is not padding. */
static WgTensor *
find_maxima (WgScope *s, WgTensor *x, WgTensor *windows, const WgWindow *window)
{
  WgDims last = WG_DIM (windows->ndim - 1);

  if (!wg_is_recording (s, &x, 1))
    return wg_reduce (s, WG_REDUCE_ARGMAX, windows, last, TRUE, NULL);

  const int64_t *image_shape = x->shape + x->ndim - window->ndim;
  WgTensor *image = wg_empty (s, x->device, WG_DTYPE_BOOL, image_shape, window->ndim);
  WgTensor *is_inside =
      list_windows (s, wg_fill (s, image, wg_bool (s, TRUE)), window, wg_int (s, 0));
  WgTensor *maxima = wg_reduce (s, WG_REDUCE_MAX, wg_detach (s, windows), last, TRUE, NULL);
  WgTensor *is_maximum = wg_mul (s, wg_map2 (s, WG_MAP_EQ, windows, maxima), is_inside);
  WgTensor *places = wg_iota (s, x->device, windows->shape[windows->ndim - 1]);
  WgTensor *scores = wg_where (s, wg_map1 (s, WG_MAP_ISNAN, windows),
                               wg_add (s, places, wg_int (s, 1)), is_maximum);

  return wg_reduce (s, WG_REDUCE_ARGMAX, scores, last, TRUE, NULL);
}

WgTensor *
wg_max_pool (WgScope *s, WgTensor *x, const WgWindow *window)
{
  if (!check_pool (s, window->ndim == 1 ? "max_pool1d" : "max_pool2d", x, window))
    return NULL;

  WgTensor *lowest = wg_dtype_is_float (x->dtype) ? wg_float (s, -INFINITY)
                                                  : wg_int (s, wg_dtype_get_min (x->dtype));
  WgTensor *windows = list_windows (s, x, window, lowest);
  if (windows == NULL)
    return NULL;

  WgTensor *maxima = wg_gather (s, windows, -1, find_maxima (s, x, windows, window));
  return wg_own (wg_select (s, maxima, -1, 0));
}

WgTensor *
wg_average_pool (WgScope *s, WgTensor *x, const WgWindow *window)
{
  if (!check_pool (s, window->ndim == 1 ? "avg_pool1d" : "avg_pool2d", x, window))
    return NULL;

  WgTensor *windows = list_windows (s, x, window, wg_int (s, 0));
  if (windows == NULL)
    return NULL;
  return wg_mean (s, windows, WG_DIM (windows->ndim - 1), FALSE);
}
