/* Limiting values to a range. */
#pragma once

#include "ops/wg-scope.h"

/* Either bound may be NULL. */
WgTensor *wg_clamp (WgScope *s, WgTensor *x, WgTensor *least, WgTensor *most);

/* As wg_clamp(), with PyTorch's gradient and strides for two bounds that are tensors. */
WgTensor *wg_clamp_between_tensors (WgScope *s, WgTensor *x, WgTensor *least, WgTensor *most);

/* Fails unless every element of @x is from 0 to 1. */
gboolean wg_check_probabilities (WgScope *s, WgTensor *x);
