/* Activations and losses, against the C library's functions and worked examples. */
#include "nn-checks.h"
#include "ops/nn/wg-activation.h"
#include "ops/nn/wg-binary-cross-entropy.h"
#include "ops/nn/wg-cross-entropy.h"

#define assert_item(s, result, wanted) assert_close (wg_item_double ((s), (result)), (wanted))

static double
sigmoid (double x)
{
  return 1 / (1 + exp (-x));
}

static void
check_activations (double value)
{
  g_auto (WgScope) s = WG_SCOPE_INIT;
  WgTensor *x = from_values (&s, &value, SHAPE (1));
  double positive = fmax (value, 0);
  double negative = fmin (value, 0);
  double ramp = CLAMP (value / 6 + 0.5, 0, 1);
  double cubic = value + 0.044715 * pow (value, 3);

  assert_item (&s, wg_leaky_relu (&s, x, 0.2), positive + 0.2 * negative);
  assert_item (&s, wg_elu (&s, x, 2), positive + 2 * expm1 (negative));
  assert_item (&s, wg_celu (&s, x, 2), positive + 2 * expm1 (negative / 2));
  assert_item (&s, wg_selu (&s, x),
               1.0507009873554805 * positive + 1.7580993408473766 * expm1 (negative));
  assert_item (&s, wg_softplus (&s, x, 2, 20), log1p (exp (2 * value)) / 2);
  assert_item (&s, wg_log_sigmoid (&s, x), log (sigmoid (value)));
  assert_item (&s, wg_hardtanh (&s, x, -1, 2), CLAMP (value, -1, 2));
  assert_item (&s, wg_hardsigmoid (&s, x), ramp);
  assert_item (&s, wg_hardswish (&s, x), value * ramp);
  assert_item (&s, wg_gelu_tanh (&s, x), value * sigmoid (2 * sqrt (2 / G_PI) * cubic));
  assert_item (&s, wg_mish (&s, x), value * tanh (log1p (exp (value))));
  assert_item (&s, wg_softsign (&s, x), value / (1 + fabs (value)));
  g_assert_no_error (s.error);
}

static void
test_activations (void)
{
  g_auto (WgScope) s = WG_SCOPE_INIT;
  WgTensor *pair = from_values (&s, (double[]){ 3, -1 }, SHAPE (1, 2));

  for (int quarters = -18; quarters <= 18; quarters += 3)
    check_activations (quarters / 4.0);
  assert_item (&s, wg_glu (&s, pair, -1), 3 * sigmoid (-1));
  assert_refused (&s, wg_glu (&s, pair, 0), WG_ERROR_SHAPE);
  assert_refused (&s, wg_hardtanh (&s, pair, 1, 0), WG_ERROR_VALUE);
  assert_refused (&s, wg_mish (&s, wg_cast (&s, pair, WG_DTYPE_INT64)), WG_ERROR_NOT_FOR_DTYPE);
}

/* The errors are 1 and -3. */
static void
test_distances (void)
{
  g_auto (WgScope) s = WG_SCOPE_INIT;
  WgTensor *x = from_values (&s, (double[]){ 2, -1 }, SHAPE (2));
  WgTensor *target = from_values (&s, (double[]){ 1, 2 }, SHAPE (2));

  assert_item (&s, wg_mse_loss (&s, x, target, WG_LOSS_MEAN), 5);
  assert_close (AT (wg_mse_loss (&s, x, target, WG_LOSS_NONE), 1), 9);
  assert_item (&s, wg_l1_loss (&s, x, target, WG_LOSS_SUM), 4);
  assert_item (&s, wg_huber_loss (&s, x, target, 2, WG_LOSS_SUM), 0.5 + 4);
  assert_item (&s, wg_smooth_l1_loss (&s, x, target, 2, WG_LOSS_SUM), 0.25 + 2);
  assert_item (&s, wg_smooth_l1_loss (&s, x, target, 0, WG_LOSS_SUM), 4);
  assert_refused (&s, wg_huber_loss (&s, x, target, 0, WG_LOSS_SUM), WG_ERROR_FAILED);
}

static void
test_kl_divergence (void)
{
  g_auto (WgScope) s = WG_SCOPE_INIT;
  WgTensor *logs = from_values (&s, (double[]){ log (0.25), log (0.75) }, SHAPE (1, 2));
  WgTensor *certain = from_values (&s, (double[]){ 1, 0 }, SHAPE (1, 2));
  WgTensor *even_logs = from_values (&s, (double[]){ log (0.5), log (0.5) }, SHAPE (1, 2));

  assert_item (&s, wg_kl_divergence (&s, logs, certain, FALSE, WG_LOSS_MEAN), log (4) / 2);
  assert_item (&s, wg_kl_divergence_per_sample (&s, logs, even_logs, TRUE), log (4.0 / 3) / 2);
}

static void
test_binary_cross_entropy (void)
{
  g_auto (WgScope) s = WG_SCOPE_INIT;
  WgTensor *p = from_values (&s, (double[]){ 0.8, 0 }, SHAPE (2));
  WgTensor *logits = from_values (&s, (double[]){ log (4), -200 }, SHAPE (2));
  WgTensor *target = from_values (&s, (double[]){ 0.25, 1 }, SHAPE (2));
  WgBinaryLossOptions options = {
    .weight = from_values (&s, (double[]){ 2, 1 }, SHAPE (2)),
    .reduction = WG_LOSS_NONE,
  };
  WgTensor *losses = wg_binary_cross_entropy (&s, p, target, &options);

  assert_shape (&s, losses, SHAPE (2));
  assert_close (AT (losses, 0), -2 * (0.25 * log (0.8) + 0.75 * log (0.2)));
  assert_close (AT (losses, 1), 100);
  assert_refused (&s, wg_binary_cross_entropy (&s, logits, target, &options), WG_ERROR_FAILED);

  options.positive_weight = from_values (&s, (double[]){ 3 }, SHAPE (1));
  losses = wg_binary_cross_entropy_with_logits (&s, logits, target, &options);
  assert_shape (&s, losses, SHAPE (2));
  assert_close (AT (losses, 0), -2 * (3 * 0.25 * log (0.8) + 0.75 * log (0.2)));
  assert_close (AT (losses, 1), 600);
}

/* The three samples' probabilities are [1/4, 3/4], [4/5, 1/5] and [1/2, 1/2]. */
static void
test_cross_entropy (void)
{
  g_auto (WgScope) s = WG_SCOPE_INIT;
  WgTensor *logits = from_values (&s, (double[]){ 0, log (3), log (4), 0, 7, 7 }, SHAPE (3, 2));
  WgTensor *labels =
      wg_cast (&s, from_values (&s, (double[]){ 1, 0, -100 }, SHAPE (3)), WG_DTYPE_INT64);
  WgTensor *shares = from_values (&s, (double[]){ 0, 1, 0.5, 0.5, 1, 0 }, SHAPE (3, 2));
  WgClassLossOptions options = { .ignored_label = -100, .reduction = WG_LOSS_MEAN };

  assert_item (&s, wg_cross_entropy (&s, logits, labels, &options), -log (0.75 * 0.8) / 2);
  assert_item (&s, wg_cross_entropy (&s, logits, shares, &options), -log (0.75 * 0.4 * 0.5) / 3);
  assert_item (&s, wg_nll_loss (&s, logits, labels, &options), -log (12) / 2);

  options.weights = from_values (&s, (double[]){ 2, 5 }, SHAPE (2));
  assert_item (&s, wg_cross_entropy (&s, logits, labels, &options),
               -(5 * log (0.75) + 2 * log (0.8)) / 7);

  options =
      (WgClassLossOptions){ .ignored_label = -100, .smoothing = 0.2, .reduction = WG_LOSS_NONE };
  assert_close (AT (wg_cross_entropy (&s, logits, labels, &options), 0),
                -0.1 * log (0.25) - 0.9 * log (0.75));

  assert_refused (&s, wg_nll_loss (&s, logits, shares, &options), WG_ERROR_TYPE);
  options.ignored_label = 0;
  assert_refused (&s, wg_cross_entropy (&s, logits, labels, &options), WG_ERROR_INDEX);
  assert_refused (&s, wg_cross_entropy (&s, logits, shares, &options), WG_ERROR_SHAPE);
}

int
main (int argc, char **argv)
{
  wg_test_init (&argc, &argv);
  g_test_add_func ("/nn/activations", test_activations);
  g_test_add_func ("/nn/distances", test_distances);
  g_test_add_func ("/nn/kl-divergence", test_kl_divergence);
  g_test_add_func ("/nn/binary-cross-entropy", test_binary_cross_entropy);
  g_test_add_func ("/nn/cross-entropy", test_cross_entropy);
  return g_test_run ();
}
