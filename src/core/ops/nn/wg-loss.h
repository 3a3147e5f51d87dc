/* Losses that compare two tensors element by element. Unless stated, the two broadcast. */
#pragma once

#include "ops/wg-scope.h"

/* What becomes of the single losses. */
typedef enum
{
  WG_LOSS_MEAN,
  WG_LOSS_SUM,
  WG_LOSS_NONE, /* they are returned as they are */
} WgLossReduction;

WgTensor *wg_reduce_losses (WgScope *s, WgTensor *losses, WgLossReduction reduction);

WgTensor *wg_mse_loss (WgScope *s, WgTensor *x, WgTensor *target, WgLossReduction reduction);

WgTensor *wg_l1_loss (WgScope *s, WgTensor *x, WgTensor *target, WgLossReduction reduction);

/* error² / 2 up to @delta, and delta * (|error| - delta / 2) beyond. */
WgTensor *wg_huber_loss (WgScope *s, WgTensor *x, WgTensor *target, double delta,
                         WgLossReduction reduction);

/* The Huber loss divided by its threshold, @beta, which may be 0 here. */
WgTensor *wg_smooth_l1_loss (WgScope *s, WgTensor *x, WgTensor *target, double beta,
                             WgLossReduction reduction);

/* target * (log (target) - log_input). With @is_log_target, @target holds logarithms too. */
WgTensor *wg_kl_divergence (WgScope *s, WgTensor *log_input, WgTensor *target,
                            gboolean is_log_target, WgLossReduction reduction);

/* The sum of those losses, divided by the size of the first dimension. */
WgTensor *wg_kl_divergence_per_sample (WgScope *s, WgTensor *log_input, WgTensor *target,
                                       gboolean is_log_target);
