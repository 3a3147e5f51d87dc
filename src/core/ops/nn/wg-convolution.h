/* Convolution over one or two dimensions. */
#pragma once

#include "ops/nn/wg-window.h"

typedef struct
{
  WgWindow window; /* its size is ignored, since the weight gives it */
  int64_t groups;  /* each group of output channels reads only its own group of input channels */
} WgConvolutionOptions;

/* As conv2d. For conv1d there are no heights. The batch dimension may be left out.
 *   x       (batch, in_channels, height, width)
 *   weight  (out_channels, in_channels / groups, kernel_height, kernel_width)
 *   bias    (out_channels), or NULL
 *   result  (batch, out_channels, out_height, out_width) */
WgTensor *wg_convolve (WgScope *s, WgTensor *x, WgTensor *weight, WgTensor *bias,
                       const WgConvolutionOptions *options);
