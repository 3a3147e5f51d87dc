/* Losses that compare two tensors element by element. Unless stated, the two broadcast. */
#include "ops/nn/wg-loss.h"

#include "ops/wg-copy.h"
#include "ops/wg-create.h"
#include "ops/wg-pointwise.h"
#include "ops/wg-reduce.h"

WgTensor *
wg_reduce_losses (WgScope *s, WgTensor *losses, WgLossReduction reduction)
{
  if (reduction == WG_LOSS_NONE)
    return losses;
  if (reduction == WG_LOSS_SUM)
    return wg_sum (s, losses, WG_ALL_DIMS, FALSE);
  return wg_mean (s, losses, WG_ALL_DIMS, FALSE);
}

WgTensor *
wg_mse_loss (WgScope *s, WgTensor *x, WgTensor *target, WgLossReduction reduction)
{
  WgTensor *errors = wg_sub (s, x, target);

  if (!wg_check_float (s, "mse_loss", errors))
    return NULL;
  return wg_reduce_losses (s, wg_map1 (s, WG_MAP_SQUARE, errors), reduction);
}

WgTensor *
wg_l1_loss (WgScope *s, WgTensor *x, WgTensor *target, WgLossReduction reduction)
{
  return wg_reduce_losses (s, wg_map1 (s, WG_MAP_ABS, wg_sub (s, x, target)), reduction);
}

static WgTensor *
refuse_threshold (WgScope *s)
{
  return wg_scope_fail (s, WG_ERROR_FAILED, _ ("The threshold must be greater than zero."));
}

/* A parabola up to @threshold, and from there a line with that @slope. */
static WgTensor *
parabola_then_line (WgScope *s, WgTensor *errors, double threshold, double slope)
{
  WgTensor *sizes = wg_map1 (s, WG_MAP_ABS, errors);

  if (!(threshold > 0))
    return sizes;

  /* A NaN counts as small, so that it reaches the gradient. */
  WgTensor *is_small =
      wg_map1 (s, WG_MAP_LOGICAL_NOT, wg_map2 (s, WG_MAP_GE, sizes, wg_float (s, threshold)));

  /* The square's gradient must not meet an infinite error. */
  WgTensor *squares = wg_map1 (s, WG_MAP_SQUARE, wg_where (s, is_small, errors, wg_int (s, 0)));
  WgTensor *parabola = wg_mul (s, squares, wg_float (s, slope / threshold / 2));
  WgTensor *line = wg_mul (s, wg_sub (s, sizes, wg_float (s, threshold / 2)), wg_float (s, slope));
  return wg_where (s, is_small, parabola, line);
}

WgTensor *
wg_huber_loss (WgScope *s, WgTensor *x, WgTensor *target, double delta, WgLossReduction reduction)
{
  WgTensor *errors = wg_sub (s, x, target);

  if (!wg_check_float (s, "huber_loss", errors))
    return NULL;
  if (delta <= 0)
    return refuse_threshold (s);

  /* Unlike smooth_l1_loss, PyTorch's huber_loss has the strides of its input. */
  WgTensor *losses = parabola_then_line (s, errors, delta, delta);
  if (losses && wg_layout_same_shape (&losses->layout, &x->layout))
    {
      WgTensor *model = wg_empty_like (s, x, losses->device, losses->dtype);

      if (model == NULL)
        return NULL;
      losses = wg_with_strides (s, losses, &model->layout);
    }
  return wg_reduce_losses (s, losses, reduction);
}

WgTensor *
wg_smooth_l1_loss (WgScope *s, WgTensor *x, WgTensor *target, double beta,
                   WgLossReduction reduction)
{
  WgTensor *errors = wg_sub (s, x, target);

  if (!wg_check_float (s, "smooth_l1_loss", errors))
    return NULL;
  if (beta < 0)
    return refuse_threshold (s);
  return wg_reduce_losses (s, parabola_then_line (s, errors, beta, 1), reduction);
}

WgTensor *
wg_kl_divergence (WgScope *s, WgTensor *log_input, WgTensor *target, gboolean is_log_target,
                  WgLossReduction reduction)
{
  WgTensor *losses;

  if (!wg_check_float (s, "kl_div", log_input) || !wg_check_float (s, "kl_div", target))
    return NULL;
  if (is_log_target)
    losses = wg_mul (s, wg_map1 (s, WG_MAP_EXP, target), wg_sub (s, target, log_input));
  else
    losses = wg_sub (s, wg_map2 (s, WG_MAP_XLOGY, target, target), wg_mul (s, target, log_input));
  return wg_reduce_losses (s, losses, reduction);
}

WgTensor *
wg_kl_divergence_per_sample (WgScope *s, WgTensor *log_input, WgTensor *target,
                             gboolean is_log_target)
{
  WgTensor *total = wg_kl_divergence (s, log_input, target, is_log_target, WG_LOSS_SUM);

  if (total == NULL)
    return NULL;
  return wg_div (s, total, wg_int (s, log_input->ndim > 0 ? log_input->shape[0] : 1));
}
