/* Linear layers, attention, norms and initialisation, against their definitions. */
#include "nn-checks.h"
#include "ops/nn/wg-attention.h"
#include "ops/nn/wg-init.h"
#include "ops/nn/wg-layers.h"
#include "ops/nn/wg-norm.h"

static void
test_linear (void)
{
  g_auto (WgScope) s = WG_SCOPE_INIT;
  WgTensor *x = from_values (&s, (double[]){ 1, 2, 3 }, SHAPE (1, 3));
  WgTensor *weight = from_values (&s, (double[]){ 1, 10, 100, -1, 0, 1 }, SHAPE (2, 3));
  WgTensor *bias = from_values (&s, (double[]){ 0.5, -2 }, SHAPE (2));
  WgTensor *result = wg_linear (&s, x, weight, bias);

  assert_shape (&s, result, SHAPE (1, 2));
  assert_close (AT (result, 0, 0), 321.5);
  assert_close (AT (result, 0, 1), 0);
  assert_refused (&s, wg_linear (&s, bias, weight, NULL), WG_ERROR_SHAPE);
}

static void
test_lookups (void)
{
  static const double labels[] = { 2, 0 };
  g_auto (WgScope) s = WG_SCOPE_INIT;
  WgTensor *tokens = wg_cast (&s, from_values (&s, labels, SHAPE (2)), WG_DTYPE_INT64);
  WgTensor *table = random_values (&s, 1, SHAPE (3, 3));
  WgTensor *rows = wg_embedding (&s, tokens, table, NULL);
  WgTensor *flags = wg_one_hot (&s, tokens, -1);

  assert_shape (&s, rows, SHAPE (2, 3));
  assert_shape (&s, flags, SHAPE (2, 3));
  for (int i = 0; i < 2; i++)
    for (int j = 0; j < 3; j++)
      {
        assert_close (AT (rows, i, j), AT (table, labels[i], j));
        assert_close (AT (flags, i, j), j == labels[i] ? 1 : 0);
      }
  assert_refused (&s, wg_one_hot (&s, tokens, 2), WG_ERROR_INDEX);
}

static void
test_dropout (void)
{
  g_auto (WgScope) s = WG_SCOPE_INIT;
  WgGenerator generator = { .seed = 5 };
  WgTensor *x = random_values (&s, 1, SHAPE (4000));
  WgTensor *result = wg_dropout (&s, x, 0.25, &generator);
  int n_dropped = 0;

  assert_shape (&s, result, SHAPE (4000));
  for (int i = 0; i < 4000; i++)
    if (AT (result, i) == 0)
      n_dropped++;
    else
      assert_close (AT (result, i), AT (x, i) / 0.75);

  /* The count's standard deviation is 27. */
  g_assert_cmpint (ABS (n_dropped - 1000), <, 110);
  assert_refused (&s, wg_dropout (&s, x, 1.5, &generator), WG_ERROR_VALUE);
}

typedef struct
{
  WgTensor *query;
  WgTensor *key;
  WgTensor *value;
} Heads;

/* One element of the result, for a query that sees the first @n_seen keys. */
static double
attend_by_definition (const Heads *heads, double scale, int n_seen, int head, int query,
                      int feature)
{
  double total_weight = 0;
  double sum = 0;

  for (int key = 0; key < n_seen; key++)
    {
      double score = 0;

      for (int i = 0; i < heads->key->shape[2]; i++)
        score += AT (heads->query, head, query, i) * AT (heads->key, head, key, i);
      total_weight += exp (score * scale);
      sum += exp (score * scale) * AT (heads->value, head, key, feature);
    }
  return n_seen > 0 ? sum / total_weight : 0;
}

static void
check_attention (WgScope *s, const WgAttentionOptions *options, double scale, const int n_seen[3])
{
  Heads heads = {
    .query = random_values (s, 1, SHAPE (2, 3, 16)),
    .key = random_values (s, 2, SHAPE (2, 4, 16)),
    .value = random_values (s, 3, SHAPE (2, 4, 5)),
  };
  WgTensor *result = wg_attention (s, heads.query, heads.key, heads.value, options);

  assert_shape (s, result, SHAPE (2, 3, 5));
  for (int head = 0; head < 2; head++)
    for (int query = 0; query < 3; query++)
      for (int feature = 0; feature < 5; feature++)
        assert_close (AT (result, head, query, feature),
                      attend_by_definition (&heads, scale, n_seen[query], head, query, feature));
}

static void
test_attention (void)
{
  static const double visible[] = { 1, 1, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1 };
  g_auto (WgScope) s = WG_SCOPE_INIT;
  WgTensor *mask = wg_cast (&s, from_values (&s, visible, SHAPE (3, 4)), WG_DTYPE_BOOL);
  WgTensor *x = random_values (&s, 1, SHAPE (4, 4));
  WgAttentionOptions both = { .mask = mask, .is_causal = TRUE };
  double scale = 0.1;

  check_attention (&s, &(WgAttentionOptions){ 0 }, 0.25, (int[]){ 4, 4, 4 });
  check_attention (&s, &(WgAttentionOptions){ .is_causal = TRUE }, 0.25, (int[]){ 1, 2, 3 });
  check_attention (&s, &(WgAttentionOptions){ .mask = mask, .scale = &scale }, scale,
                   (int[]){ 2, 0, 4 });
  assert_refused (&s, wg_attention (&s, x, x, x, &both), WG_ERROR_FAILED);
}

/* The row has mean 2, variance 6.5 and mean square 10.5. */
static void
test_layer_norms (void)
{
  static const double row[] = { -1, 1, 2, 6 };
  g_auto (WgScope) s = WG_SCOPE_INIT;
  WgTensor *x = from_values (&s, row, SHAPE (1, 4));
  WgLayerNormOptions options = {
    .shape = (int64_t[]){ 4 },
    .ndim = 1,
    .weight = random_values (&s, 1, SHAPE (4)),
    .bias = random_values (&s, 2, SHAPE (4)),
    .eps = 2.5,
  };
  WgTensor *centred = wg_layer_norm (&s, x, &options);
  WgTensor *scaled = wg_rms_norm (&s, x, &options);

  assert_shape (&s, centred, SHAPE (1, 4));
  for (int i = 0; i < 4; i++)
    {
      double weight = AT (options.weight, i);
      double bias = AT (options.bias, i);

      assert_close (AT (centred, 0, i), (row[i] - 2) / 3 * weight + bias);
      assert_close (AT (scaled, 0, i), row[i] / sqrt (13) * weight + bias);
    }
  options.shape = (int64_t[]){ 3 };
  assert_refused (&s, wg_layer_norm (&s, x, &options), WG_ERROR_SHAPE);
}

/* The channels are [1, 5] and [10, 10]. The first has variance 4, or unbiased 8. */
static void
test_batch_norm (void)
{
  g_auto (WgScope) s = WG_SCOPE_INIT;
  WgTensor *x = from_values (&s, (double[]){ 1, 10, 5, 10 }, SHAPE (2, 2));
  WgBatchNormOptions options = {
    .running_mean = from_values (&s, (double[]){ -1, 0 }, SHAPE (2)),
    .running_variance = from_values (&s, (double[]){ 12, 1 }, SHAPE (2)),
    .is_training = TRUE,
    .momentum = 0.25,
    .eps = 5,
  };
  WgTensor *result = wg_batch_norm (&s, x, &options);

  assert_shape (&s, result, SHAPE (2, 2));
  assert_close (AT (result, 0, 0), -2.0 / 3);
  assert_close (AT (result, 1, 1), 0);
  assert_close (AT (options.running_mean, 0), 0);
  assert_close (AT (options.running_mean, 1), 2.5);
  assert_close (AT (options.running_variance, 0), 11);

  options.is_training = FALSE;
  assert_close (AT (wg_batch_norm (&s, x, &options), 1, 0), 5.0 / 4);
  options.running_mean = NULL;
  assert_refused (&s, wg_batch_norm (&s, x, &options), WG_ERROR_SHAPE);
}

static void
test_directions (void)
{
  g_auto (WgScope) s = WG_SCOPE_INIT;
  WgTensor *a = from_values (&s, (double[]){ 3, 4 }, SHAPE (1, 2));
  WgTensor *b = from_values (&s, (double[]){ 12, -5, 0, 0 }, SHAPE (2, 2));
  WgTensor *cosines = wg_cosine_similarity (&s, a, b, 1, 1e-8);

  assert_shape (&s, cosines, SHAPE (2));
  assert_close (AT (cosines, 0), 16.0 / 65);
  assert_close (AT (cosines, 1), 0);
  assert_close (AT (wg_normalize (&s, a, 2, WG_DIM (1), 1e-12), 0, 1), 0.8);
  assert_close (AT (wg_normalize (&s, a, 1, WG_DIM (1), 10), 0, 1), 0.4);
}

static void
test_init (void)
{
  static const double fans[] = { [WG_FAN_IN] = 400, [WG_FAN_OUT] = 100, [WG_FAN_MEAN] = 250 };
  static const WgGenerateOp distributions[] = { WG_GENERATE_UNIFORM, WG_GENERATE_NORMAL };
  g_auto (WgScope) s = WG_SCOPE_INIT;
  WgGenerator generator = { .seed = 9 };
  WgTensor *weight = random_values (&s, 1, SHAPE (25, 100, 4));

  for (guint fan = 0; fan < G_N_ELEMENTS (fans); fan++)
    for (guint i = 0; i < G_N_ELEMENTS (distributions); i++)
      {
        WgInitOptions options = {
          .distribution = distributions[i],
          .fan = fan,
          .gain = 3,
          .generator = &generator,
        };
        double mean_square = 0;

        g_assert_nonnull (wg_init_weight (&s, "init", weight, &options));
        for (int n = 0; n < weight->numel; n++)
          mean_square += pow (wg_tensor_read_double (weight, n), 2) / weight->numel;
        g_assert_cmpfloat_with_epsilon (mean_square * fans[fan], 9, 0.5);
      }
}

int
main (int argc, char **argv)
{
  wg_test_init (&argc, &argv);
  g_test_add_func ("/nn/linear", test_linear);
  g_test_add_func ("/nn/lookups", test_lookups);
  g_test_add_func ("/nn/dropout", test_dropout);
  g_test_add_func ("/nn/attention", test_attention);
  g_test_add_func ("/nn/layer-norms", test_layer_norms);
  g_test_add_func ("/nn/batch-norm", test_batch_norm);
  g_test_add_func ("/nn/directions", test_directions);
  g_test_add_func ("/nn/init", test_init);
  return g_test_run ();
}
