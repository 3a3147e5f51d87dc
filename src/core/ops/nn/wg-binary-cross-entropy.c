/* Cross-entropy for two classes. The target has the input's shape, and the weights broadcast to it.
 */
#include "ops/nn/wg-binary-cross-entropy.h"

#include "ops/nn/wg-activation.h"
#include "ops/nn/wg-loss.h"
#include "ops/wg-clamp.h"
#include "ops/wg-copy.h"
#include "ops/wg-create.h"
#include "ops/wg-pointwise.h"
#include "ops/wg-record.h"
#include "ops/wg-view.h"

/* PyTorch stops a logarithm, and the divisor of the slope, at these. */
#define LEAST_LOGARITHM (-100)
#define LEAST_DIVISOR 1e-12

/* The order of the inputs in logits_gradient(). */
enum
{
  LOGITS,
  TARGET,
  POSITIVE_WEIGHT
};

static gboolean
check_operands (WgScope *s, const char *op, const WgTensor *x, const WgTensor *target)
{
  return wg_check_same_shape (s, op, x, target) && wg_check_float (s, op, x)
         && wg_check_float (s, op, target);
}

static WgTensor *
weigh_and_reduce (WgScope *s, WgTensor *losses, WgDtype dtype, const WgBinaryLossOptions *options)
{
  if (options->weight)
    losses = wg_mul (s, losses, options->weight);
  return wg_reduce_losses (s, wg_cast (s, losses, dtype), options->reduction);
}

/* The logarithms are cut off, so the slopes by @p and by @target are given separately. */
static WgTensor *
loss_of_probabilities (WgScope *s, WgTensor *p, WgTensor *target)
{
  WgTensor *one = wg_int (s, 1);
  WgTensor *least = wg_int (s, LEAST_LOGARITHM);
  WgTensor *fixed_p = wg_detach (s, p);
  WgTensor *fixed_target = wg_detach (s, target);
  WgTensor *log_yes = wg_clamp (s, wg_map1 (s, WG_MAP_LOG, fixed_p), least, NULL);
  WgTensor *log_no = wg_clamp (s, wg_map1 (s, WG_MAP_LOG1P, wg_neg (s, fixed_p)), least, NULL);
  WgTensor *losses = wg_sub (s, wg_mul (s, wg_sub (s, fixed_target, one), log_no),
                             wg_mul (s, fixed_target, log_yes));

  if (s->error || !wg_is_recording (s, (WgTensor *[]){ p, target }, 2))
    return losses;

  WgTensor *divisor =
      wg_clamp (s, wg_mul (s, p, wg_sub (s, one, p)), wg_float (s, LEAST_DIVISOR), NULL);
  losses = wg_with_slope (s, losses, p, wg_div (s, wg_sub (s, p, target), divisor));
  if (s->error || !wg_is_recording (s, &target, 1))
    return losses;

  WgTensor *logits =
      wg_sub (s, wg_map1 (s, WG_MAP_LOG, p), wg_map1 (s, WG_MAP_LOG1P, wg_neg (s, p)));
  return wg_sub (s, losses, wg_with_slope (s, wg_zeros_like (s, losses), target, logits));
}

WgTensor *
wg_binary_cross_entropy (WgScope *s, WgTensor *p, WgTensor *target,
                         const WgBinaryLossOptions *options)
{
  const char *op = "binary_cross_entropy";

  if (!check_operands (s, op, p, target) || !wg_check_same_dtype (s, op, p, target)
      || !wg_check_probabilities (s, p) || !wg_check_probabilities (s, target))
    return NULL;

  WgTensor *losses = loss_of_probabilities (s, wg_widen (s, p), wg_widen (s, target));
  return weigh_and_reduce (s, losses, target->dtype, options);
}

static WgTensor *
logits_gradient (WgScope *s, const WgFormula *op, WgTensor *grad, int input)
{
  WgTensor *x = op->inputs[LOGITS];
  WgTensor *target = op->inputs[TARGET];
  WgTensor *weight = op->inputs[POSITIVE_WEIGHT];

  if (input == POSITIVE_WEIGHT)
    return wg_neg (s, wg_mul (s, grad, wg_mul (s, target, wg_map_log_sigmoid (s, x))));
  if (input == TARGET && !weight)
    return wg_mul (s, grad, wg_neg (s, x));
  if (input == TARGET)
    {
      WgTensor *log_yes = wg_map_log_sigmoid (s, x);
      WgTensor *log_no = wg_map_log_sigmoid (s, wg_neg (s, x));

      return wg_mul (s, grad, wg_sub (s, log_no, wg_mul (s, weight, log_yes)));
    }

  /* There are two terms, since 1 - sigmoid (x) would lose the digits of a confident answer. */
  WgTensor *yes = weight ? wg_mul (s, weight, target) : target;
  WgTensor *no = wg_sub (s, wg_int (s, 1), target);
  WgTensor *rise = wg_mul (s, no, wg_map1 (s, WG_MAP_SIGMOID, x));
  WgTensor *fall = wg_mul (s, yes, wg_map1 (s, WG_MAP_SIGMOID, wg_neg (s, x)));
  return wg_mul (s, grad, wg_sub (s, rise, fall));
}

WgTensor *
wg_binary_cross_entropy_with_logits (WgScope *s, WgTensor *logits, WgTensor *target,
                                     const WgBinaryLossOptions *options)
{
  if (!check_operands (s, "binary_cross_entropy_with_logits", logits, target))
    return NULL;

  WgTensor *one = wg_int (s, 1);
  WgTensor *logs = wg_map_log_sigmoid (s, logits);
  if (options->positive_weight)
    {
      WgTensor *extra = wg_mul (s, wg_sub (s, options->positive_weight, one), target);

      logs = wg_mul (s, logs, wg_add (s, extra, one));
    }

  WgFormula formula = {
    .result = wg_sub (s, wg_mul (s, wg_sub (s, one, target), logits), logs),
    .inputs = { logits, target, options->positive_weight },
    .gradient = logits_gradient,
  };
  return weigh_and_reduce (s, wg_record_formula (s, &formula), target->dtype, options);
}
