/* Random weights whose spread follows the size of their layer, as in torch.nn.init. */
#include "ops/nn/wg-init.h"

#include <math.h>

#include "ops/wg-create.h"

static double
count_fan (const WgTensor *weight, WgFan fan)
{
  double fan_in = (double) weight->numel / weight->shape[0];
  double fan_out = (double) weight->numel / weight->shape[1];

  if (fan == WG_FAN_MEAN)
    return (fan_in + fan_out) / 2;
  return fan == WG_FAN_IN ? fan_in : fan_out;
}

WgTensor *
wg_init_weight (WgScope *s, const char *op, WgTensor *weight, const WgInitOptions *options)
{
  if (!wg_check_ndim (s, op, weight, 2, WG_MAX_DIMS))
    return NULL;
  if (weight->numel == 0)
    return weight;

  double std = options->gain / sqrt (count_fan (weight, options->fan));
  if (options->distribution == WG_GENERATE_NORMAL)
    return wg_fill_normal (s, weight, options->generator, 0, std);

  double bound = sqrt (3) * std;
  return wg_fill_uniform (s, weight, options->generator, -bound, bound);
}

double
wg_init_gain (WgNonlinearity nonlinearity, double negative_slope)
{
  switch (nonlinearity)
    {
    case WG_NONLINEARITY_LEAKY_RELU:
      return sqrt (2 / (1 + negative_slope * negative_slope));
    case WG_NONLINEARITY_RELU:
      return G_SQRT2;
    case WG_NONLINEARITY_TANH:
      return 5.0 / 3;
    default:
      return 1;
    }
}
