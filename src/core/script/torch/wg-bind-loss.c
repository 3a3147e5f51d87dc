/* Loss functions. */
#include "ops/wg-create.h"
#include "ops/wg-gather.h"
#include "ops/wg-statistics.h"
#include "script/torch/wg-binding.h"
#include <math.h>

enum
{
  MEAN,
  SUM,
  NONE
};

static int
read_reduction (WgScope *s, const WgArg *reduction)
{
  return wg_choose_from (s, reduction, "mean", "sum", "none");
}

static WgTensor *
reduce (WgScope *s, WgTensor *losses, const WgArg *reduction)
{
  int how = read_reduction (s, reduction);

  return how == NONE  ? losses
         : how == SUM ? wg_sum (s, losses, WG_ALL_DIMS, FALSE)
                      : wg_mean (s, losses, WG_ALL_DIMS, FALSE);
}

WG_BINDING (distance_loss)
{
  WgTensor *errors = wg_sub (s, a[0].tensor, a[1].tensor);

  return call->data == WG_MAP_ABS || wg_check_float (s, call->name, errors)
             ? reduce (s, wg_map1 (s, call->data, errors), &a[2])
             : NULL;
}

/* The data is 1 for smooth_l1_loss, which is huber_loss over its threshold. */
WG_BINDING (huber_loss)
{
  WgTensor *errors = wg_sub (s, a[0].tensor, a[1].tensor);
  WgTensor *sizes = wg_map1 (s, WG_MAP_ABS, errors);
  double threshold = a[3].real;
  double scale = call->data ? 1 : threshold;

  if (!wg_check_float (s, call->name, errors) || threshold < 0 || (threshold == 0 && !call->data))
    return wg_scope_fail (s, WG_ERROR_FAILED, _ ("The threshold must be greater than zero."));
  if (threshold > 0)
    {
      /* A NaN counts as small, so that it reaches the gradient. */
      WgTensor *is_small =
          wg_map1 (s, WG_MAP_LOGICAL_NOT, wg_map2 (s, WG_MAP_GE, sizes, wg_float (s, threshold)));

      /* The square's gradient must not meet an infinite error. */
      errors = wg_where (s, is_small, errors, wg_int (s, 0));
      sizes = wg_where (
          s, is_small,
          wg_mul (s, wg_map1 (s, WG_MAP_SQUARE, errors), wg_float (s, scale / threshold / 2)),
          wg_mul (s, wg_sub (s, sizes, wg_float (s, threshold / 2)), wg_float (s, scale)));
    }

  /* Unlike smooth_l1_loss, huber_loss lays its result out as its input is. */
  if (sizes && !call->data && wg_layout_same_shape (&sizes->layout, &a[0].tensor->layout))
    {
      WgTensor *model = wg_empty_like (s, a[0].tensor, sizes->device, sizes->dtype);

      sizes = model ? wg_with_strides (s, sizes, &model->layout) : NULL;
    }
  return reduce (s, sizes, &a[2]);
}

static WgTensor *
mix_logs (WgScope *s, WgTensor *target, WgTensor *yes, WgTensor *no)
{
  return wg_sub (s, wg_mul (s, wg_sub (s, target, wg_int (s, 1)), no), wg_mul (s, target, yes));
}

static WgTensor *
log_sigmoid (WgScope *s, WgTensor *x)
{
  static const double negated_softplus[WG_MAX_PARAMETERS] = { -1, 40 };

  return wg_map (s, WG_MAP_SOFTPLUS, &x, negated_softplus, NULL);
}

/* The inputs are the logits, the targets, and perhaps the weight of the positive class. */
static WgTensor *
logits_gradient (WgScope *s, const WgFormula *op, WgTensor *grad, int input)
{
  WgTensor *x = op->inputs[0];
  WgTensor *target = op->inputs[1];
  WgTensor *weight = op->inputs[2];

  if (input == 2)
    return wg_neg (s, wg_mul (s, grad, wg_mul (s, target, log_sigmoid (s, x))));
  if (input == 1 && !weight)
    return wg_mul (s, grad, wg_neg (s, x));
  if (input == 1)
    return wg_mul (
        s, grad,
        wg_sub (s, log_sigmoid (s, wg_neg (s, x)), wg_mul (s, weight, log_sigmoid (s, x))));

  /* As two terms, since 1 - sigmoid (x) would lose the digits of a confident answer. */
  WgTensor *yes = weight ? wg_mul (s, weight, target) : target;
  WgTensor *no = wg_sub (s, wg_int (s, 1), target);
  WgTensor *rise = wg_mul (s, no, wg_map1 (s, WG_MAP_SIGMOID, x));
  WgTensor *fall = wg_mul (s, yes, wg_map1 (s, WG_MAP_SIGMOID, wg_neg (s, x)));
  return wg_mul (s, grad, wg_sub (s, rise, fall));
}

static WgTensor *
loss_of_logits (WgScope *s, WgTensor *x, WgTensor *target, WgTensor *positive_weight)
{
  WgTensor *one = wg_int (s, 1);
  WgTensor *logs = log_sigmoid (s, x);
  WgTensor *losses;

  if (positive_weight)
    logs = wg_mul (s, logs, wg_add (s, wg_mul (s, wg_sub (s, positive_weight, one), target), one));
  losses = wg_sub (s, wg_mul (s, wg_sub (s, one, target), x), logs);
  return wg_record_formula (s, &(WgFormula){ .result = losses,
                                             .inputs = { x, target, positive_weight },
                                             .gradient = logits_gradient });
}

/* PyTorch stops a logarithm at -100, and the slope's divisor at 1e-12. */
static WgTensor *
loss_of_probabilities (WgScope *s, WgTensor *p, WgTensor *target)
{
  WgTensor *least = wg_int (s, -100);
  WgTensor *losses;
  WgTensor *spread;
  WgTensor *yes = wg_clamp (s, wg_map1 (s, WG_MAP_LOG, wg_detach (s, p)), least, NULL);
  WgTensor *no = wg_clamp (s, wg_map1 (s, WG_MAP_LOG1P, wg_neg (s, wg_detach (s, p))), least, NULL);

  losses = mix_logs (s, wg_detach (s, target), yes, no);
  if (s->error || !wg_is_recording (s, (WgTensor *[]){ p, target }, 2))
    return losses;
  spread = wg_clamp (s, wg_mul (s, p, wg_sub (s, wg_int (s, 1), p)), wg_float (s, 1e-12), NULL);
  losses = wg_with_slope (s, losses, p, wg_div (s, wg_sub (s, p, target), spread));
  if (s->error || !wg_is_recording (s, &target, 1))
    return losses;
  return wg_sub (s, losses,
                 wg_with_slope (s, wg_zeros_like (s, losses), target,
                                wg_sub (s, wg_map1 (s, WG_MAP_LOG, p),
                                        wg_map1 (s, WG_MAP_LOG1P, wg_neg (s, p)))));
}

static gboolean
check_probabilities (WgScope *s, WgTensor *p)
{
  if (!wg_all (s, wg_mul (s, wg_map2 (s, WG_MAP_GE, p, wg_int (s, 0)),
                          wg_map2 (s, WG_MAP_LE, p, wg_int (s, 1)))))
    wg_scope_fail (s, WG_ERROR_FAILED, _ ("A probability must be from 0 to 1."));
  return !s->error;
}

/* The data is 1 if the input is logits. */
WG_BINDING (binary_cross_entropy)
{
  WgTensor *x = a[0].tensor;
  WgTensor *target = a[1].tensor;
  WgTensor *losses;

  if (!wg_check_same_shape (s, call->name, x, target) || !wg_check_float (s, call->name, x)
      || !wg_check_float (s, call->name, target)
      || (!call->data
          && !(wg_check_same_dtype (s, call->name, x, target) && check_probabilities (s, x)
               && check_probabilities (s, target))))
    return NULL;
  losses = call->data ? loss_of_logits (s, x, target, a[4].tensor)
                      : loss_of_probabilities (s, wg_widen (s, x), wg_widen (s, target));
  return reduce (
      s, wg_cast (s, a[2].tensor ? wg_mul (s, losses, a[2].tensor) : losses, target->dtype), &a[3]);
}

WG_BINDING (kl_div)
{
  WgTensor *x = a[0].tensor;
  WgTensor *target = a[1].tensor;
  WgTensor *losses;

  if (!wg_check_float (s, call->name, x) || !wg_check_float (s, call->name, target))
    return NULL;
  if (a[3].integer)
    losses = wg_mul (s, wg_map1 (s, WG_MAP_EXP, target), wg_sub (s, target, x));
  else
    losses = wg_sub (s, wg_map2 (s, WG_MAP_XLOGY, target, target), wg_mul (s, target, x));
  if (strcmp (a[2].text, "batchmean") != 0)
    return reduce (s, losses, &a[2]);
  return wg_div (s, wg_sum (s, losses, WG_ALL_DIMS, FALSE),
                 wg_int (s, x->ndim > 0 ? x->shape[0] : 1));
}

/* @scores are weighted log-probabilities, with the classes last. */
static WgTensor *
loss_of_labels (WgScope *s, const WgArg *a, WgTensor *scores, double smoothing)
{
  WgTensor *labels = a[1].tensor;
  WgTensor *weights = a[2].tensor;
  WgTensor *counts;
  WgTensor *losses;
  int64_t classes = scores->shape[scores->ndim - 1];

  if (labels->dtype != WG_DTYPE_INT64 && labels->dtype != WG_DTYPE_UINT8)
    return wg_scope_fail (s, WG_ERROR_TYPE, _ ("Class labels must be int64, not %s."),
                          wg_dtype_name (labels->dtype));
  if (labels->ndim != scores->ndim - 1
      || memcmp (labels->shape, scores->shape, labels->ndim * sizeof (int64_t)) != 0)
    return wg_scope_fail (s, WG_ERROR_VALUE,
                          _ ("Labels of shape %s do not fit an input of shape %s."),
                          wg_shape_text (labels), wg_shape_text (a[0].tensor));
  labels = wg_cast (s, labels, WG_DTYPE_INT64);
  counts = wg_map2 (s, WG_MAP_NE, labels, wg_int (s, a[3].integer));
  labels = wg_mul (s, labels, counts);
  losses = wg_select (s, wg_gather (s, scores, -1, wg_unsqueeze (s, labels, -1)), -1, 0);
  if (smoothing > 0)
    losses = wg_add (s, wg_mul (s, losses, wg_float (s, 1 - smoothing)),
                     wg_mul (s, wg_sum (s, scores, WG_DIM (scores->ndim - 1), FALSE),
                             wg_float (s, smoothing / classes)));
  losses = wg_where (s, counts, wg_neg (s, losses), wg_int (s, 0));
  if (read_reduction (s, &a[4]) != MEAN)
    return reduce (s, losses, &a[4]);
  if (weights)
    counts = wg_mul (s, wg_gather_at (s, weights, &labels, 1), counts);

  WgTensor *total = wg_sum (s, wg_widen (s, losses), WG_ALL_DIMS, FALSE);
  WgTensor *count = wg_sum (s, wg_widen (s, counts), WG_ALL_DIMS, FALSE);

  /* With no weight at all, the smoothed part alone would make the mean infinite. */
  if (smoothing > 0 && weights)
    total = wg_add (s, total, wg_div (s, wg_int (s, 0), wg_detach (s, count)));
  return wg_cast (s, wg_div (s, total, count), scores->dtype);
}

/* The data is 1 for cross_entropy, whose input is logits. */
WG_BINDING (class_loss)
{
  WgTensor *x = a[0].tensor;
  WgTensor *target = a[1].tensor;
  WgTensor *weights = a[2].tensor;
  WgTensor *scores;
  double smoothing = call->data ? a[5].real : 0;
  int dim = x->ndim > 1;

  if (!wg_check_ndim (s, call->name, x, 1, WG_MAX_DIMS) || !wg_check_float (s, call->name, x)
      || !wg_check_same_device (s, x, target))
    return NULL;
  if (smoothing > 1
      || (weights
          && (weights->ndim != 1 || weights->numel != x->shape[dim] || weights->dtype != x->dtype)))
    return wg_scope_fail (
        s, WG_ERROR_SHAPE,
        _ ("Expected a weight of the input's type for each class, and a smoothing of at most 1."));
  scores = wg_movedim (s, call->data ? wg_scan (s, WG_SCAN_LOG_SOFTMAX, x, dim, NULL) : x, dim, -1);
  if (!(scores = weights ? wg_mul (s, scores, weights) : scores))
    return NULL;
  if (!call->data || !wg_layout_same_shape (&x->layout, &target->layout))
    return wg_named (loss_of_labels (s, a, scores, smoothing), smoothing > 0 ? "AddBackward0"
                                                               : x->ndim > 2 ? "NllLoss2DBackward0"
                                                                             : "NllLossBackward0");
  if (!wg_check_float (s, call->name, target))
    return NULL;
  target = wg_add (s, wg_mul (s, target, wg_float (s, 1 - smoothing)),
                   wg_float (s, smoothing / x->shape[dim]));
  scores =
      wg_sum (s, wg_mul (s, scores, wg_movedim (s, target, dim, -1)), WG_DIM (x->ndim - 1), FALSE);
  if (x->shape[dim] == 0 && read_reduction (s, &a[4]) == MEAN)
    scores = wg_mul (s, scores, wg_float (s, NAN));
  return wg_named (reduce (s, wg_neg (s, scores), &a[4]),
                   strcmp (a[4].text, "mean") == 0 ? "DivBackward1" : "NegBackward0");
}

#define PAIR "Tensor input, Tensor target, "
#define REDUCTION "str reduction='mean'"
#define CLASSES PAIR "Tensor weight=None, *, int ignore_index=-100, " REDUCTION

/* clang-format off */
const WgBinding wg_loss_bindings[] = {
  { "mse_loss", PAIR "*, " REDUCTION, distance_loss, WG_MAP_SQUARE, WG_IN_FUNCTIONAL,
    "MseLossBackward0" },
  { "l1_loss", PAIR "*, " REDUCTION, distance_loss, WG_MAP_ABS, WG_IN_FUNCTIONAL },
  { "huber_loss", PAIR REDUCTION ", float delta=1", huber_loss, 0, WG_IN_FUNCTIONAL,
    "HuberLossBackward0" },
  { "smooth_l1_loss", PAIR "*, " REDUCTION ", float beta=1", huber_loss, 1, WG_IN_FUNCTIONAL,
    "SmoothL1LossBackward0" },
  { "binary_cross_entropy", PAIR "Tensor weight=None, *, " REDUCTION, binary_cross_entropy, 0,
    WG_IN_FUNCTIONAL, "BinaryCrossEntropyBackward0" },
  { "binary_cross_entropy_with_logits", PAIR "Tensor weight=None, *, " REDUCTION
    ", Tensor pos_weight=None", binary_cross_entropy, 1, WG_IN_FUNCTIONAL,
    "BinaryCrossEntropyWithLogitsBackward0" },
  { "kl_div", PAIR "*, " REDUCTION ", bool log_target=False", kl_div, 0, WG_IN_FUNCTIONAL },
  { "nll_loss", CLASSES, class_loss, 0, WG_IN_FUNCTIONAL },
  { "cross_entropy", CLASSES ", float label_smoothing=0", class_loss, 1, WG_IN_FUNCTIONAL },
  { NULL },
};
/* clang-format on */
