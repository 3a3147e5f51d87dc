/* Cross-entropy for two classes. The target has the input's shape, and the weights broadcast to it.
 */
#pragma once

#include "ops/nn/wg-loss.h"

typedef struct
{
  WgTensor *weight;          /* of each loss, or NULL */
  WgTensor *positive_weight; /* of the positive class, or NULL; only for logits */
  WgLossReduction reduction;
} WgBinaryLossOptions;

/* -target * log (p) - (1 - target) * log (1 - p). */
WgTensor *wg_binary_cross_entropy (WgScope *s, WgTensor *p, WgTensor *target,
                                   const WgBinaryLossOptions *options);

/* The same for p = sigmoid (logits), without the rounding of that step. */
WgTensor *wg_binary_cross_entropy_with_logits (WgScope *s, WgTensor *logits, WgTensor *target,
                                               const WgBinaryLossOptions *options);
