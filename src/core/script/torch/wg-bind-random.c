/* Random tensors, and torch.nn.init. */
#include <math.h>

#include "backend/wg-convert.h"
#include "ops/wg-sort.h"
#include "ops/wg-statistics.h"
#include "script/torch/wg-factory.h"

#define GENERATOR "Generator generator=None"

static WgGenerator *
generator_for (const WgArg *a, const WgOpCall *call, const WgTensor *x)
{
  for (int i = 0; i < call->n_args; i++)
    if (a[i].value.type == &wg_generator_type && a[i].generator)
      return a[i].generator;
  return x ? wg_torch_get_generator (x->device) : NULL;
}

static WgTensor *
draw (WgScope *s, const WgArg *a, const WgOpCall *call, WgTensor *x, WgGenerateOp op, double first,
      double second)
{
  return (op == WG_GENERATE_NORMAL ? wg_fill_normal : wg_fill_uniform) (
      s, x, generator_for (a, call, x), first, second);
}

/* Uniform float64 numbers in the shape of @x. */
static WgTensor *
chances_like (WgScope *s, const WgArg *a, const WgOpCall *call, const WgTensor *x)
{
  return draw (s, a, call, wg_empty (s, x->device, WG_DTYPE_FLOAT64, x->shape, x->ndim),
               WG_GENERATE_UNIFORM, 0, 1);
}

/* The data is 0 to seed only the GPUs. */
WG_BINDING (manual_seed)
{
  wg_torch_seed (wg_item_int (s, a[0].tensor), call->data);
  return call->data ? wg_give (call, wg_default_generator_new ()) : NULL;
}

WG_BINDING (initial_seed)
{
  return wg_give (call, wg_value_int (wg_torch_get_generator (wg_device_cpu ())->seed));
}

WG_BINDING (standard)
{
  return wg_factory_finish (s, a, call,
                            draw (s, a, call,
                                  wg_factory_empty (s, a, call, &a[0], NULL, s->float_dtype),
                                  call->data, 0, 1));
}

WG_BINDING (standard_like)
{
  return wg_factory_finish (
      s, a, call,
      draw (s, a, call, wg_factory_empty (s, a, call, NULL, a[0].tensor, 0), call->data, 0, 1));
}

/* @a starts at the low end if the call's data says that there is one. */
static WgTensor *
draw_integers (WgScope *s, const WgArg *a, const WgOpCall *call, WgTensor *x, const WgArg *range)
{
  return wg_fill_integers (s, x, generator_for (a, call, x), call->data ? range[0].integer : 0,
                           range[call->data].integer);
}

WG_BINDING (randint)
{
  return wg_factory_finish (
      s, a, call,
      draw_integers (s, a, call,
                     wg_factory_empty (s, a, call, &a[1 + call->data], NULL, WG_DTYPE_INT64), a));
}

WG_BINDING (randint_like)
{
  return wg_factory_finish (
      s, a, call,
      draw_integers (s, a, call, wg_factory_empty (s, a, call, NULL, a[0].tensor, 0), a + 1));
}

WG_BINDING (fill_integers)
{
  return draw_integers (s, a, call, a[0].tensor, a + 1);
}

WG_BINDING (fill)
{
  return draw (s, a, call, a[0].tensor, call->data, a[1].real, a[2].real);
}

WG_BINDING (randperm)
{
  WgTensor *keys =
      wg_empty (s, wg_factory_device (a, call, NULL), WG_DTYPE_FLOAT64, &a[0].integer, 1);
  WgTensor *order = wg_argsort (s, draw (s, a, call, keys, WG_GENERATE_UNIFORM, 0, 1), 0, FALSE);
  WgDtype dtype = wg_factory_dtype (a, call, WG_DTYPE_INT64);

  if (order && wg_dtype_is_float (dtype)
      && order->numel - 1 > ldexp (1, wg_dtype_precision (dtype)))
    return wg_scope_fail (s, WG_ERROR_TYPE, _ ("%s cannot hold every whole number below %lld."),
                          wg_dtype_name (dtype), (long long) order->numel);
  if (order && order->numel > 0)
    wg_check_number_fits (s, wg_int (s, order->numel - 1), dtype);
  return wg_factory_finish (s, a, call, wg_cast (s, order, dtype));
}

WG_BINDING (normal_of_size)
{
  WgTensor *x = wg_factory_empty (s, a, call, &a[2], NULL, s->float_dtype);

  return wg_factory_finish (s, a, call,
                            draw (s, a, call, x, WG_GENERATE_NORMAL, a[0].real, a[1].real));
}

WG_BINDING (normal)
{
  WgTensor *mean = wg_detach (s, a[0].tensor);
  WgTensor *std = wg_detach (s, a[1].tensor);
  WgTensor *shape = wg_add (s, mean, std);

  if (a[0].tensor->is_number && a[1].tensor->is_number)
    return wg_scope_raise (s, WG_RAISE_TYPE,
                           _ ("normal needs a size if its mean and std are numbers."));
  if (!wg_all (s, wg_map2 (s, WG_MAP_GE, std, wg_int (s, 0))))
    return wg_scope_fail (s, WG_ERROR_FAILED, _ ("A standard deviation cannot be negative."));
  return wg_add (s, wg_mul (s, draw (s, a, call, shape, WG_GENERATE_NORMAL, 0, 1), std), mean);
}

/* The data is the position of the probabilities. */
WG_BINDING (bernoulli)
{
  WgTensor *x = a[0].tensor;
  WgTensor *p = wg_given (a[call->data]) ? a[call->data].tensor : wg_float (s, 0.5);

  if (!wg_all (s, wg_mul (s, wg_map2 (s, WG_MAP_GE, p, wg_int (s, 0)),
                          wg_map2 (s, WG_MAP_LE, p, wg_int (s, 1)))))
    return wg_scope_fail (s, WG_ERROR_FAILED, _ ("A probability must be from 0 to 1."));
  return wg_cast (s, wg_map2 (s, WG_MAP_LT, chances_like (s, a, call, x), p), x->dtype);
}

static WgTensor *
exponentials_like (WgScope *s, const WgArg *a, const WgOpCall *call, const WgTensor *x)
{
  return wg_neg (s, wg_map1 (s, WG_MAP_LOG1P, wg_neg (s, chances_like (s, a, call, x))));
}

WG_BINDING (exponential)
{
  if (!wg_check_float (s, call->name, a[0].tensor) || !(a[1].real > 0))
    return wg_scope_fail (s, WG_ERROR_FAILED, _ ("The rate must be greater than zero."));
  return wg_cast (s,
                  wg_div (s, exponentials_like (s, a, call, a[0].tensor), wg_float (s, a[1].real)),
                  a[0].tensor->dtype);
}

WG_BINDING (multinomial)
{
  WgTensor *weights = wg_cast (s, wg_detach (s, a[0].tensor), WG_DTYPE_FLOAT64);
  WgTensor *totals;
  WgTensor *points;
  int64_t count = a[1].integer;
  int64_t classes;

  if (!wg_check_float (s, call->name, a[0].tensor) || !wg_check_ndim (s, call->name, weights, 1, 2))
    return NULL;
  classes = weights->shape[weights->ndim - 1];
  totals = wg_sum (s, weights, WG_DIM (weights->ndim - 1), TRUE);
  if (count < 1 || (!a[2].integer && count > classes)
      || !wg_all (s, wg_map2 (s, WG_MAP_GE, weights, wg_int (s, 0))) || !wg_all (s, totals)
      || !wg_all (s, wg_map1 (s, WG_MAP_ISFINITE, totals)))
    return wg_scope_fail (
        s, WG_ERROR_FAILED,
        _ ("Cannot draw %lld from these weights. They must be finite, not negative and not all zero."),
        (long long) count);
  if (!a[2].integer)
    return wg_clone (
        s, wg_narrow (s,
                      wg_argsort (s, wg_div (s, weights, exponentials_like (s, a, call, weights)),
                                  -1, TRUE),
                      -1, 0, count));
  points = wg_empty (s, weights->device, WG_DTYPE_FLOAT64,
                     (int64_t[]){ weights->shape[0], count } + (2 - weights->ndim), weights->ndim);
  totals = wg_scan (s, WG_SCAN_SUM, weights, -1, NULL);
  points = wg_mul (s, draw (s, a, call, points, WG_GENERATE_UNIFORM, 0, 1),
                   wg_narrow (s, totals, -1, -1, 1));
  return wg_clamp (s, wg_searchsorted (s, totals, points, TRUE), NULL, wg_int (s, classes - 1));
}

WgTensor *
wg_dropout (WgScope *s, WgTensor *x, double p)
{
  WgTensor *kept;

  if (!(p >= 0 && p <= 1))
    return wg_scope_fail (s, WG_ERROR_VALUE, _ ("A probability must be from 0 to 1."));
  if (s->error || p == 0 || !wg_check_float (s, "dropout", x))
    return s->error ? NULL : x;
  kept = wg_cast (
      s, wg_map2 (s, WG_MAP_GE, chances_like (s, NULL, &(WgOpCall){ 0 }, x), wg_float (s, p)),
      x->dtype);
  return wg_mul (s, x, p < 1 ? wg_div (s, kept, wg_float (s, 1 - p)) : kept);
}

WG_BINDING (dropout)
{
  return wg_dropout (s, a[0].tensor,
                     a[2].integer || a[1].real < 0 || a[1].real > 1 ? a[1].real : 0);
}

WG_BINDING (init_random)
{
  s->no_grad = TRUE;
  return fill (s, a, call);
}

WG_BINDING (init_constant)
{
  s->no_grad = TRUE;
  return wg_fill (s, a[0].tensor, call->data < 0 ? a[1].tensor : wg_int (s, call->data));
}

/* Fills with mean 0 and the variance @gain squared over the mean fan, of the dimensions asked for.
 */
static WgTensor *
init_scaled (WgScope *s, const WgArg *a, const WgOpCall *call, double gain, gboolean fan_in,
             gboolean fan_out)
{
  WgTensor *x = a[0].tensor;
  double std;

  if (!wg_check_ndim (s, call->name, x, 2, WG_MAX_DIMS) || x->numel == 0)
    return s->error ? NULL : x;
  std = gain
        / sqrt ((fan_in * ((double) x->numel / x->shape[0])
                 + fan_out * ((double) x->numel / x->shape[1]))
                / (fan_in + fan_out));
  s->no_grad = TRUE;
  if (call->data == WG_GENERATE_NORMAL)
    return draw (s, a, call, x, call->data, 0, std);
  return draw (s, a, call, x, call->data, -sqrt (3) * std, sqrt (3) * std);
}

WG_BINDING (init_xavier)
{
  return init_scaled (s, a, call, a[1].real, TRUE, TRUE);
}

WG_BINDING (init_kaiming)
{
  double gains[] = { sqrt (2 / (1 + a[1].real * a[1].real)), G_SQRT2, 5.0 / 3, 1, 1 };
  int mode = wg_choose_from (s, &a[2], "fan_in", "fan_out");
  int kind = wg_choose_from (s, &a[3], "leaky_relu", "relu", "tanh", "linear", "sigmoid");

  return s->error ? NULL : init_scaled (s, a, call, gains[kind], mode == 0, mode == 1);
}

#define NEW (WG_IN_TORCH | WG_TAKES_OUT)
#define KAIMING                                                                                    \
  "Tensor tensor, float a=0, str mode='fan_in', str nonlinearity='leaky_relu', " GENERATOR

/* clang-format off */
const WgBinding wg_random_bindings[] = {
  { "manual_seed", "Number seed", manual_seed, 1, WG_IN_TORCH | WG_IN_RANDOM },
  { "manual_seed manual_seed_all", "Number seed", manual_seed, 0, WG_IN_CUDA },
  { "initial_seed", "", initial_seed, 0, WG_IN_TORCH | WG_IN_RANDOM },
  { "rand", "ints... size, *, " GENERATOR ", " WG_FACTORY, standard, WG_GENERATE_UNIFORM, NEW },
  { "randn", "ints... size, *, " GENERATOR ", " WG_FACTORY, standard, WG_GENERATE_NORMAL, NEW },
  { "rand_like", "Tensor input, *, " GENERATOR ", " WG_FACTORY, standard_like,
    WG_GENERATE_UNIFORM, WG_IN_TORCH },
  { "randn_like", "Tensor input, *, " GENERATOR ", " WG_FACTORY, standard_like,
    WG_GENERATE_NORMAL, WG_IN_TORCH },
  { "randint", "int high, shape size, *, " GENERATOR ", " WG_FACTORY, randint, 0, NEW },
  { "randint", "int low, int high, shape size, *, " GENERATOR ", " WG_FACTORY, randint, 1, NEW },
  { "randint_like", "Tensor input, int high, *, " GENERATOR ", " WG_FACTORY, randint_like, 0,
    WG_IN_TORCH },
  { "randint_like", "Tensor input, int low, int high, *, " GENERATOR ", " WG_FACTORY,
    randint_like, 1, WG_IN_TORCH },
  { "randperm", "int n, *, " GENERATOR ", " WG_FACTORY, randperm, 0, NEW },
  { "normal", "float mean, float std, shape size, *, " GENERATOR ", " WG_FACTORY, normal_of_size,
    0, NEW },
  { "normal", "Operand mean, Operand std=1, *, " GENERATOR, normal, 0, NEW },
  { "bernoulli", "Tensor input, *, " GENERATOR, bernoulli, 0, WG_BOTH_OUT },
  { "bernoulli", "Tensor input, Operand p=None, *, " GENERATOR, bernoulli, 1, WG_BOTH |
    WG_IN_PLACE },
  { "multinomial", "Tensor input, int num_samples, bool replacement=False, *, " GENERATOR,
    multinomial, 0, WG_BOTH_OUT },
  { "exponential", "Tensor input, float lambd=1, *, " GENERATOR, exponential, 0, WG_IN_PLACE },
  { "random_", "Tensor input, int to, *, " GENERATOR, fill_integers, 0, WG_METHOD },
  { "random_", "Tensor input, int from, int to, *, " GENERATOR, fill_integers, 1, WG_METHOD },
  { "uniform_", "Tensor input, float from=0, float to=1, *, " GENERATOR, fill,
    WG_GENERATE_UNIFORM, WG_METHOD },
  { "uniform_", "Tensor tensor, float a=0, float b=1, " GENERATOR, init_random,
    WG_GENERATE_UNIFORM, WG_IN_INIT },
  { "normal_", "Tensor input, float mean=0, float std=1, *, " GENERATOR, fill,
    WG_GENERATE_NORMAL, WG_METHOD },
  { "normal_", "Tensor tensor, float mean=0, float std=1, " GENERATOR, init_random,
    WG_GENERATE_NORMAL, WG_IN_INIT },
  { "dropout", "Tensor input, float p=0.5, bool training=True, bool inplace=False", dropout, 0,
    WG_IN_FUNCTIONAL | WG_TAKES_INPLACE },
  { "zeros_", "Tensor tensor", init_constant, 0, WG_IN_INIT },
  { "ones_", "Tensor tensor", init_constant, 1, WG_IN_INIT },
  { "constant_", "Tensor tensor, Number val", init_constant, -1, WG_IN_INIT },
  { "xavier_uniform_", "Tensor tensor, float gain=1, " GENERATOR, init_xavier,
    WG_GENERATE_UNIFORM, WG_IN_INIT },
  { "xavier_normal_", "Tensor tensor, float gain=1, " GENERATOR, init_xavier, WG_GENERATE_NORMAL,
    WG_IN_INIT },
  { "kaiming_uniform_", KAIMING, init_kaiming, WG_GENERATE_UNIFORM, WG_IN_INIT },
  { "kaiming_normal_", KAIMING, init_kaiming, WG_GENERATE_NORMAL, WG_IN_INIT },
  { NULL },
};
/* clang-format on */
