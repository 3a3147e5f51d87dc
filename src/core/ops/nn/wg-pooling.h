/* The maximum or the mean of each window. The batch dimension may be left out. */
#pragma once

#include "ops/nn/wg-window.h"

/* The padding never wins.
 *   x       (batch, channels, height, width)
 *   result  (batch, channels, out_height, out_width) */
WgTensor *wg_max_pool (WgScope *s, WgTensor *x, const WgWindow *window);

/* The padding counts as zeros. The shapes are those of wg_max_pool(). */
WgTensor *wg_average_pool (WgScope *s, WgTensor *x, const WgWindow *window);
