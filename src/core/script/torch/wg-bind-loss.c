/* Loss functions. */
#include "ops/nn/wg-binary-cross-entropy.h"
#include "ops/nn/wg-cross-entropy.h"
#include "ops/nn/wg-loss.h"
#include "script/torch/wg-binding.h"

/* The choices are in the order of WgLossReduction. */
static WgLossReduction
read_reduction (WgScope *s, const WgArg *reduction)
{
  return wg_choose_value_from (s, reduction, "mean", "sum", "none");
}

WG_DEFINE_BINDING (mse_loss, input, target, reduction)
{
  return wg_mse_loss (s, args->input.tensor, args->target.tensor,
                      read_reduction (s, &args->reduction));
}

WG_DEFINE_BINDING (l1_loss, input, target, reduction)
{
  return wg_l1_loss (s, args->input.tensor, args->target.tensor,
                     read_reduction (s, &args->reduction));
}

WG_DEFINE_BINDING (huber_loss, input, target, reduction, delta)
{
  return wg_huber_loss (s, args->input.tensor, args->target.tensor, args->delta.real,
                        read_reduction (s, &args->reduction));
}

WG_DEFINE_BINDING (smooth_l1_loss, input, target, reduction, beta)
{
  return wg_smooth_l1_loss (s, args->input.tensor, args->target.tensor, args->beta.real,
                            read_reduction (s, &args->reduction));
}

WG_DEFINE_BINDING (binary_cross_entropy, input, target, weight, reduction)
{
  WgBinaryLossOptions options = {
    .weight = args->weight.tensor,
    .reduction = read_reduction (s, &args->reduction),
  };

  return wg_binary_cross_entropy (s, args->input.tensor, args->target.tensor, &options);
}

WG_DEFINE_BINDING (binary_cross_entropy_with_logits, input, target, weight, reduction, pos_weight)
{
  WgBinaryLossOptions options = {
    .weight = args->weight.tensor,
    .positive_weight = args->pos_weight.tensor,
    .reduction = read_reduction (s, &args->reduction),
  };

  return wg_binary_cross_entropy_with_logits (s, args->input.tensor, args->target.tensor, &options);
}

WG_DEFINE_BINDING (kl_div, input, target, reduction, log_target)
{
  WgTensor *x = args->input.tensor;
  WgTensor *target = args->target.tensor;

  if (strcmp (args->reduction.text, "batchmean") == 0)
    return wg_kl_divergence_per_sample (s, x, target, args->log_target.integer);
  return wg_kl_divergence (s, x, target, args->log_target.integer,
                           read_reduction (s, &args->reduction));
}

WG_DEFINE_BINDING (nll_loss, input, target, weight, ignore_index, reduction)
{
  WgClassLossOptions options = {
    .weights = args->weight.tensor,
    .ignored_label = args->ignore_index.integer,
    .reduction = read_reduction (s, &args->reduction),
  };

  return wg_nll_loss (s, args->input.tensor, args->target.tensor, &options);
}

WG_DEFINE_BINDING (cross_entropy, input, target, weight, ignore_index, reduction, label_smoothing)
{
  WgClassLossOptions options = {
    .weights = args->weight.tensor,
    .ignored_label = args->ignore_index.integer,
    .smoothing = args->label_smoothing.real,
    .reduction = read_reduction (s, &args->reduction),
  };

  return wg_cross_entropy (s, args->input.tensor, args->target.tensor, &options);
}

#define PAIR "Tensor input, Tensor target, "
#define REDUCTION "str reduction='mean'"
#define CLASSES PAIR "Tensor weight=None, *, int ignore_index=-100, " REDUCTION

/* clang-format off */
const WgBinding wg_loss_bindings[] = {
  { "mse_loss", PAIR "*, " REDUCTION,
    .run = mse_loss, .forms = WG_IN_FUNCTIONAL, .grad_fn = "MseLossBackward0" },
  { "l1_loss", PAIR "*, " REDUCTION, .run = l1_loss, .forms = WG_IN_FUNCTIONAL },
  { "huber_loss", PAIR REDUCTION ", float delta=1",
    .run = huber_loss, .forms = WG_IN_FUNCTIONAL, .grad_fn = "HuberLossBackward0" },
  { "smooth_l1_loss", PAIR "*, " REDUCTION ", float beta=1",
    .run = smooth_l1_loss, .forms = WG_IN_FUNCTIONAL, .grad_fn = "SmoothL1LossBackward0" },
  { "binary_cross_entropy", PAIR "Tensor weight=None, *, " REDUCTION,
    .run = binary_cross_entropy, .forms = WG_IN_FUNCTIONAL,
    .grad_fn = "BinaryCrossEntropyBackward0" },
  { "binary_cross_entropy_with_logits",
    PAIR "Tensor weight=None, *, " REDUCTION ", Tensor pos_weight=None",
    .run = binary_cross_entropy_with_logits, .forms = WG_IN_FUNCTIONAL,
    .grad_fn = "BinaryCrossEntropyWithLogitsBackward0" },
  { "kl_div", PAIR "*, " REDUCTION ", bool log_target=False",
    .run = kl_div, .forms = WG_IN_FUNCTIONAL },
  { "nll_loss", CLASSES, .run = nll_loss, .forms = WG_IN_FUNCTIONAL },
  { "cross_entropy", CLASSES ", float label_smoothing=0",
    .run = cross_entropy, .forms = WG_IN_FUNCTIONAL },
  { NULL },
};
/* clang-format on */
