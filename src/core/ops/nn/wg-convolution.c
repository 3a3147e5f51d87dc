/* Convolution over one or two dimensions. */
#include "ops/nn/wg-convolution.h"

#include "ops/nn/wg-window.h"
#include "ops/wg-copy.h"
#include "ops/wg-create.h"
#include "ops/wg-linalg.h"
#include "ops/wg-pointwise.h"
#include "ops/wg-reduce.h"
#include "ops/wg-view.h"

static gboolean
fits_weight (int64_t in_channels, const WgTensor *weight, const WgTensor *bias, int64_t groups)
{
  int64_t out_channels = weight->shape[0];

  if (groups < 1 || weight->numel == 0 || out_channels % groups != 0)
    return FALSE;
  if (in_channels != weight->shape[1] * groups)
    return FALSE;
  return !bias || (bias->ndim == 1 && bias->numel == out_channels && bias->dtype == weight->dtype);
}

/* Multiplies each window by each filter of its group.
 *   windows  (batch, in_channels, out_height, out_width, kernel_height, kernel_width)
 *   result   (batch, out_channels, out_height, out_width) */
static WgTensor *
apply_filters (WgScope *s, WgTensor *windows, WgTensor *weight, int64_t groups)
{
  if (s->error)
    return NULL;

  int64_t batch = windows->shape[0];
  int64_t out_channels = weight->shape[0];
  int64_t group_channels = weight->shape[1];
  int64_t kernel_area = weight->numel / out_channels / group_channels;

  /* One dimension is treated as a height, with a width of 1. */
  int64_t height = windows->shape[2];
  int64_t width = weight->ndim == 4 ? windows->shape[3] : 1;
  WgTensor *factors[] = {
    wg_reshape_to (s, windows, batch, groups, group_channels, height, width, kernel_area),
    wg_reshape_to (s, weight, groups, out_channels / groups, group_channels, kernel_area),
  };
  WgTensor *result = wg_einsum (s, "ngchwk,gock->ngohw", factors, 2);
  int64_t shape[] = { batch, out_channels, height, width };

  return wg_reshape (s, wg_contiguous (s, result), shape, weight->ndim);
}

WgTensor *
wg_convolve (WgScope *s, WgTensor *x, WgTensor *weight, WgTensor *bias,
             const WgConvolutionOptions *options)
{
  WgWindow window = options->window;
  const char *op = window.ndim == 1 ? "conv1d" : "conv2d";
  int batched_ndim = window.ndim + 2;

  if (!wg_check_ndim (s, op, x, batched_ndim - 1, batched_ndim)
      || !wg_check_ndim (s, op, weight, batched_ndim, batched_ndim)
      || !wg_check_same_dtype (s, op, x, weight))
    return NULL;

  gboolean is_batched = x->ndim == batched_ndim;
  if (!fits_weight (x->shape[is_batched ? 1 : 0], weight, bias, options->groups))
    return wg_scope_fail (
        s, WG_ERROR_SHAPE,
        _ ("A weight of shape %s does not fit an input of shape %s, the bias or the groups."),
        wg_shape_text (weight), wg_shape_text (x));
  memcpy (window.size, weight->shape + 2, window.ndim * sizeof (int64_t));
  if (!wg_check_window (s, &window))
    return NULL;

  if (!is_batched)
    x = wg_unsqueeze (s, x, 0);

  WgTensor *windows = wg_slide_window (s, x, &window, wg_int (s, 0));
  WgTensor *result = apply_filters (s, windows, weight, options->groups);
  if (bias)
    result = wg_add (s, result, wg_along (s, bias, 0, window.ndim + 1));
  if (!is_batched)
    result = wg_squeeze (s, result, WG_DIM (0));
  return wg_own (result);
}
