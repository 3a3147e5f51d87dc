/* Convolutions and pools, against their definitions as loops. */
#include "nn-checks.h"
#include "ops/nn/wg-convolution.h"
#include "ops/nn/wg-pooling.h"

/* Where @step of the window at @position lies along @dim. Outside the input, that is padding. */
static int64_t
place_in_input (const WgWindow *window, int dim, int64_t position, int64_t step)
{
  return position * window->stride[dim] - window->padding[dim] + step * window->dilation[dim];
}

static gboolean
is_inside (const WgTensor *x, int64_t row, int64_t column)
{
  return row >= 0 && row < x->shape[2] && column >= 0 && column < x->shape[3];
}

/* An element of a result, which is (batch, channels, height, width). */
typedef struct
{
  int64_t sample;
  int64_t channel;
  int64_t row;
  int64_t column;
} Output;

static Output
nth_output (const WgTensor *result, int64_t n)
{
  int64_t area = result->shape[2] * result->shape[3];

  return (Output){
    .sample = n / area / result->shape[1],
    .channel = n / area % result->shape[1],
    .row = n % area / result->shape[3],
    .column = n % result->shape[3],
  };
}

static double
convolve_by_definition (const WgTensor *x, const WgTensor *weight,
                        const WgConvolutionOptions *options, Output at)
{
  int64_t group = at.channel / (weight->shape[0] / options->groups);
  double sum = 0;

  for (int64_t channel = 0; channel < weight->shape[1]; channel++)
    for (int64_t i = 0; i < weight->shape[2]; i++)
      for (int64_t j = 0; j < weight->shape[3]; j++)
        {
          int64_t row = place_in_input (&options->window, 0, at.row, i);
          int64_t column = place_in_input (&options->window, 1, at.column, j);

          if (is_inside (x, row, column))
            sum += AT (x, at.sample, group * weight->shape[1] + channel, row, column)
                   * AT (weight, at.channel, channel, i, j);
        }
  return sum;
}

static void
test_conv2d (void)
{
  g_auto (WgScope) s = WG_SCOPE_INIT;
  WgConvolutionOptions options = {
    .window = { .ndim = 2, .stride = { 2, 1 }, .padding = { 1, 2 }, .dilation = { 1, 3 } },
    .groups = 2,
  };
  WgTensor *x = random_values (&s, 1, SHAPE (2, 4, 7, 5));
  WgTensor *weight = random_values (&s, 2, SHAPE (6, 2, 3, 2));
  WgTensor *bias = random_values (&s, 3, SHAPE (6));
  WgTensor *result = wg_convolve (&s, x, weight, bias, &options);

  assert_shape (&s, result, SHAPE (2, 6, 4, 6));
  for (int64_t n = 0; n < result->numel; n++)
    {
      Output at = nth_output (result, n);

      assert_close (AT (result, at.sample, at.channel, at.row, at.column),
                    convolve_by_definition (x, weight, &options, at) + AT (bias, at.channel));
    }
}

/* The kernel is not reversed: [1, 10] over [0, 1, 2, 3, 0] gives 0 + 10, 1 + 20 and so on. */
static void
test_conv1d_without_batch (void)
{
  static const double wanted[] = { 10, 21, 32, 3 };
  g_auto (WgScope) s = WG_SCOPE_INIT;
  WgConvolutionOptions options = {
    .window = { .ndim = 1, .stride = { 1 }, .padding = { 1 }, .dilation = { 1 } },
    .groups = 1,
  };
  WgTensor *x = from_values (&s, (double[]){ 1, 2, 3 }, SHAPE (1, 3));
  WgTensor *weight = from_values (&s, (double[]){ 1, 10 }, SHAPE (1, 1, 2));
  WgTensor *result = wg_convolve (&s, x, weight, NULL, &options);

  assert_shape (&s, result, SHAPE (1, 4));
  for (int i = 0; i < 4; i++)
    assert_close (AT (result, 0, i), wanted[i]);

  options.groups = 2;
  assert_refused (&s, wg_convolve (&s, x, weight, NULL, &options), WG_ERROR_SHAPE);
  options.groups = 1;
  options.window.stride[0] = 0;
  assert_refused (&s, wg_convolve (&s, x, weight, NULL, &options), WG_ERROR_SHAPE);
}

static void
test_pools (void)
{
  g_auto (WgScope) s = WG_SCOPE_INIT;
  WgWindow window = {
    .ndim = 2,
    .size = { 3, 2 },
    .stride = { 2, 1 },
    .padding = { 1, 1 },
    .dilation = { 1, 1 },
  };
  WgTensor *x = random_values (&s, 4, SHAPE (2, 3, 5, 4));
  WgTensor *maxima = wg_max_pool (&s, x, &window);
  WgTensor *means = wg_average_pool (&s, x, &window);

  assert_shape (&s, maxima, SHAPE (2, 3, 3, 5));
  assert_shape (&s, means, SHAPE (2, 3, 3, 5));
  for (int64_t n = 0; n < maxima->numel; n++)
    {
      Output at = nth_output (maxima, n);
      double largest = -INFINITY;
      double sum = 0;

      for (int i = 0; i < window.size[0]; i++)
        for (int j = 0; j < window.size[1]; j++)
          {
            int64_t row = place_in_input (&window, 0, at.row, i);
            int64_t column = place_in_input (&window, 1, at.column, j);

            if (!is_inside (x, row, column))
              continue;
            largest = fmax (largest, AT (x, at.sample, at.channel, row, column));
            sum += AT (x, at.sample, at.channel, row, column);
          }
      assert_close (AT (maxima, at.sample, at.channel, at.row, at.column), largest);
      assert_close (AT (means, at.sample, at.channel, at.row, at.column), sum / 6);
    }

  window.padding[0] = 2;
  assert_refused (&s, wg_max_pool (&s, x, &window), WG_ERROR_SHAPE);
}

int
main (int argc, char **argv)
{
  wg_test_init (&argc, &argv);
  g_test_add_func ("/nn/conv2d", test_conv2d);
  g_test_add_func ("/nn/conv1d-without-batch", test_conv1d_without_batch);
  g_test_add_func ("/nn/pools", test_pools);
  return g_test_run ();
}
