/* Losses over several classes. A single sample may leave out the batch dimension. */
#pragma once

#include "ops/nn/wg-loss.h"

typedef struct
{
  WgTensor *weights;     /* (classes), or NULL */
  int64_t ignored_label; /* samples with this label do not count; PyTorch's default is -100 */
  double smoothing;      /* the share of the target that is spread over all classes */
  WgLossReduction reduction;
} WgClassLossOptions;

/* Minus the log-probability of each sample's label.
 *   log_probabilities  (batch, classes, ...)
 *   labels             (batch, ...)
 *   the single losses  (batch, ...) */
WgTensor *wg_nll_loss (WgScope *s, WgTensor *log_probabilities, WgTensor *labels,
                       const WgClassLossOptions *options);

/* The same after a log_softmax over the classes.
 *   logits  (batch, classes, ...)
 *   target  (batch, ...) for labels, or (batch, classes, ...) for probabilities */
WgTensor *wg_cross_entropy (WgScope *s, WgTensor *logits, WgTensor *target,
                            const WgClassLossOptions *options);
