/* Losses over several classes. A single sample may leave out the batch dimension. */
#include "ops/nn/wg-cross-entropy.h"

#include <math.h>

#include "ops/nn/wg-loss.h"
#include "ops/wg-copy.h"
#include "ops/wg-create.h"
#include "ops/wg-gather.h"
#include "ops/wg-pointwise.h"
#include "ops/wg-record.h"
#include "ops/wg-reduce.h"
#include "ops/wg-view.h"

static int
class_dim (const WgTensor *x)
{
  return x->ndim > 1 ? 1 : 0;
}

static gboolean
check_operands (WgScope *s, const char *op, const WgTensor *x, const WgTensor *target,
                const WgClassLossOptions *options)
{
  const WgTensor *weights = options->weights;

  if (!wg_check_ndim (s, op, x, 1, WG_MAX_DIMS) || !wg_check_float (s, op, x)
      || !wg_check_same_device (s, x, target))
    return FALSE;

  gboolean weights_fit = !weights
                         || (weights->ndim == 1 && weights->numel == x->shape[class_dim (x)]
                             && weights->dtype == x->dtype);
  if (options->smoothing > 1 || !weights_fit)
    wg_scope_fail (
        s, WG_ERROR_SHAPE,
        _ ("Expected a weight of the input's type for each class, and a smoothing of at most 1."));
  return !s->error;
}

/* Gives the weighted log-probabilities, with the classes last: (batch, ..., classes). */
static WgTensor *
weigh_classes (WgScope *s, WgTensor *log_probabilities, WgTensor *weights)
{
  WgTensor *scores = wg_movedim (s, log_probabilities, class_dim (log_probabilities), -1);

  return weights ? wg_mul (s, scores, weights) : scores;
}

static gboolean
check_labels (WgScope *s, const WgTensor *labels, const WgTensor *scores, const WgTensor *input)
{
  if (s->error)
    return FALSE;
  if (labels->dtype != WG_DTYPE_INT64 && labels->dtype != WG_DTYPE_UINT8)
    wg_scope_fail (s, WG_ERROR_TYPE, _ ("Class labels must be int64, not %s."),
                   wg_dtype_name (labels->dtype));
  else if (labels->ndim != scores->ndim - 1
           || memcmp (labels->shape, scores->shape, labels->ndim * sizeof (int64_t)) != 0)
    wg_scope_fail (s, WG_ERROR_VALUE, _ ("Labels of shape %s do not fit an input of shape %s."),
                   wg_shape_text (labels), wg_shape_text (input));
  return !s->error;
}

/* The mean over the samples that count, each by the weight of its class. */
static WgTensor *
weighted_mean (WgScope *s, WgTensor *losses, WgTensor *labels, WgTensor *is_counted,
               const WgClassLossOptions *options)
{
  WgTensor *shares = is_counted;

  if (options->weights)
    shares = wg_mul (s, wg_gather_at (s, options->weights, &labels, 1), is_counted);

  WgTensor *total = wg_sum (s, wg_widen (s, losses), WG_ALL_DIMS, FALSE);
  WgTensor *count = wg_sum (s, wg_widen (s, shares), WG_ALL_DIMS, FALSE);

  /* If the weights sum to zero, the smoothed part would make the mean infinite. This makes it NaN.
   */
  if (options->smoothing > 0 && options->weights)
    total = wg_add (s, total, wg_div (s, wg_int (s, 0), wg_detach (s, count)));
  return wg_div (s, total, count);
}

static const char *
name_label_loss (const WgTensor *input, double smoothing)
{
  if (smoothing > 0)
    return "AddBackward0";
  return input->ndim > 2 ? "NllLoss2DBackward0" : "NllLossBackward0";
}

static WgTensor *
loss_of_labels (WgScope *s, WgTensor *log_probabilities, WgTensor *labels,
                const WgClassLossOptions *options)
{
  double smoothing = options->smoothing;
  WgTensor *scores = weigh_classes (s, log_probabilities, options->weights);

  if (!check_labels (s, labels, scores, log_probabilities))
    return NULL;
  labels = wg_cast (s, labels, WG_DTYPE_INT64);

  /* An ignored label may be out of bounds, so class 0 stands in for it. */
  WgTensor *is_counted = wg_map2 (s, WG_MAP_NE, labels, wg_int (s, options->ignored_label));
  labels = wg_mul (s, labels, is_counted);

  WgTensor *picked = wg_select (s, wg_gather (s, scores, -1, wg_unsqueeze (s, labels, -1)), -1, 0);
  if (smoothing > 0)
    {
      int last = scores->ndim - 1;
      WgTensor *of_all_classes = wg_sum (s, scores, WG_DIM (last), FALSE);

      picked = wg_add (s, wg_mul (s, picked, wg_float (s, 1 - smoothing)),
                       wg_mul (s, of_all_classes, wg_float (s, smoothing / scores->shape[last])));
    }

  WgTensor *losses = wg_where (s, is_counted, wg_neg (s, picked), wg_int (s, 0));
  if (options->reduction == WG_LOSS_MEAN)
    losses = wg_cast (s, weighted_mean (s, losses, labels, is_counted, options), scores->dtype);
  else
    losses = wg_reduce_losses (s, losses, options->reduction);
  return wg_named (losses, name_label_loss (log_probabilities, smoothing));
}

static WgTensor *
loss_of_probabilities (WgScope *s, WgTensor *log_probabilities, WgTensor *target,
                       const WgClassLossOptions *options)
{
  if (!wg_check_float (s, "cross_entropy", target))
    return NULL;
  if (options->ignored_label >= 0)
    {
      wg_scope_fail (s, WG_ERROR_SHAPE, _ ("ignore_index needs class labels, not probabilities."));
      return NULL;
    }

  int dim = class_dim (target);
  int64_t n_classes = target->shape[dim];
  gboolean is_mean = options->reduction == WG_LOSS_MEAN;
  WgTensor *scores = weigh_classes (s, log_probabilities, options->weights);
  WgTensor *smoothed = wg_add (s, wg_mul (s, target, wg_float (s, 1 - options->smoothing)),
                               wg_float (s, options->smoothing / n_classes));
  WgTensor *products = wg_mul (s, scores, wg_movedim (s, smoothed, dim, -1));
  WgTensor *sums = wg_sum (s, products, WG_DIM (target->ndim - 1), FALSE);

  /* Without a class, PyTorch's mean is NaN. */
  if (n_classes == 0 && is_mean)
    sums = wg_mul (s, sums, wg_float (s, NAN));
  return wg_named (wg_reduce_losses (s, wg_neg (s, sums), options->reduction),
                   is_mean ? "DivBackward1" : "NegBackward0");
}

WgTensor *
wg_nll_loss (WgScope *s, WgTensor *log_probabilities, WgTensor *labels,
             const WgClassLossOptions *options)
{
  if (!check_operands (s, "nll_loss", log_probabilities, labels, options))
    return NULL;
  return loss_of_labels (s, log_probabilities, labels, options);
}

WgTensor *
wg_cross_entropy (WgScope *s, WgTensor *logits, WgTensor *target, const WgClassLossOptions *options)
{
  if (!check_operands (s, "cross_entropy", logits, target, options))
    return NULL;

  WgTensor *log_probabilities = wg_scan (s, WG_SCAN_LOG_SOFTMAX, logits, class_dim (logits), NULL);
  if (log_probabilities == NULL)
    return NULL;
  if (wg_layout_same_shape (&logits->layout, &target->layout))
    return loss_of_probabilities (s, log_probabilities, target, options);
  return loss_of_labels (s, log_probabilities, target, options);
}
