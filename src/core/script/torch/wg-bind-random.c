/* Random tensors, and torch.nn.init. */
#include "ops/nn/wg-init.h"
#include "ops/nn/wg-layers.h"
#include "ops/wg-random.h"
#include "script/torch/wg-factory.h"

/* The generator that the call names, or else that of @x's device. @x is NULL after a failure. */
static WgGenerator *
generator_for (const WgArg *generator, const WgTensor *x)
{
  if (generator->generator || x == NULL)
    return generator->generator;
  return wg_torch_get_generator (x->device);
}

/* Fills @x. @first and @second are the ends of a uniform distribution, or the mean and the
 * deviation of a normal one. Wherever a row's data is passed here, it is a WgGenerateOp. */
static WgTensor *
draw (WgScope *s, WgTensor *x, WgGenerateOp distribution, double first, double second,
      const WgArg *generator)
{
  if (distribution == WG_GENERATE_NORMAL)
    return wg_fill_normal (s, x, generator_for (generator, x), first, second);
  return wg_fill_uniform (s, x, generator_for (generator, x), first, second);
}

static WgTensor *
draw_integers (WgScope *s, WgTensor *x, int64_t low, int64_t high, const WgArg *generator)
{
  return wg_fill_integers (s, x, generator_for (generator, x), low, high);
}

WG_DEFINE_BINDING (manual_seed, seed)
{
  wg_torch_seed (wg_item_int (s, args->seed.tensor), TRUE);
  return wg_give (call, wg_default_generator_new ());
}

WG_DEFINE_BINDING (seed_gpus, seed)
{
  wg_torch_seed (wg_item_int (s, args->seed.tensor), FALSE);
  return NULL;
}

WG_DEFINE_BINDING (initial_seed)
{
  return wg_give (call, wg_value_int (wg_torch_get_generator (wg_device_cpu ())->seed));
}

WG_DEFINE_BINDING (standard, size, generator, WG_FACTORY_NAMES)
{
  WgFactory factory = WG_FACTORY_OF (args, call);
  WgTensor *x = wg_factory_empty (s, &factory, &args->size, s->float_dtype);

  return wg_factory_finish (s, &factory, draw (s, x, call->data, 0, 1, &args->generator));
}

WG_DEFINE_BINDING (standard_like, input, generator, WG_FACTORY_NAMES)
{
  WgFactory factory = WG_FACTORY_OF (args, call);
  WgTensor *x = wg_factory_empty_like (s, &factory, args->input.tensor);

  return wg_factory_finish (s, &factory, draw (s, x, call->data, 0, 1, &args->generator));
}

WG_DEFINE_BINDING (randint_from_zero, high, size, generator, WG_FACTORY_NAMES)
{
  WgFactory factory = WG_FACTORY_OF (args, call);
  WgTensor *x = wg_factory_empty (s, &factory, &args->size, WG_DTYPE_INT64);

  draw_integers (s, x, 0, args->high.integer, &args->generator);
  return wg_factory_finish (s, &factory, x);
}

WG_DEFINE_BINDING (randint, low, high, size, generator, WG_FACTORY_NAMES)
{
  WgFactory factory = WG_FACTORY_OF (args, call);
  WgTensor *x = wg_factory_empty (s, &factory, &args->size, WG_DTYPE_INT64);

  draw_integers (s, x, args->low.integer, args->high.integer, &args->generator);
  return wg_factory_finish (s, &factory, x);
}

WG_DEFINE_BINDING (randint_like_from_zero, input, high, generator, WG_FACTORY_NAMES)
{
  WgFactory factory = WG_FACTORY_OF (args, call);
  WgTensor *x = wg_factory_empty_like (s, &factory, args->input.tensor);

  draw_integers (s, x, 0, args->high.integer, &args->generator);
  return wg_factory_finish (s, &factory, x);
}

WG_DEFINE_BINDING (randint_like, input, low, high, generator, WG_FACTORY_NAMES)
{
  WgFactory factory = WG_FACTORY_OF (args, call);
  WgTensor *x = wg_factory_empty_like (s, &factory, args->input.tensor);

  draw_integers (s, x, args->low.integer, args->high.integer, &args->generator);
  return wg_factory_finish (s, &factory, x);
}

WG_DEFINE_BINDING (fill_integers_from_zero, input, to, generator)
{
  return draw_integers (s, args->input.tensor, 0, args->to.integer, &args->generator);
}

WG_DEFINE_BINDING (fill_integers, input, from, to, generator)
{
  return draw_integers (s, args->input.tensor, args->from.integer, args->to.integer,
                        &args->generator);
}

WG_DEFINE_BINDING (fill_uniform, input, from, to, generator)
{
  return draw (s, args->input.tensor, WG_GENERATE_UNIFORM, args->from.real, args->to.real,
               &args->generator);
}

WG_DEFINE_BINDING (fill_normal, input, mean, std, generator)
{
  return draw (s, args->input.tensor, WG_GENERATE_NORMAL, args->mean.real, args->std.real,
               &args->generator);
}

WG_DEFINE_BINDING (randperm, n, generator, WG_FACTORY_NAMES)
{
  WgFactory factory = WG_FACTORY_OF (args, call);
  WgDevice *device = wg_factory_device (&factory, NULL);
  WgDtype dtype = wg_factory_dtype (&factory, WG_DTYPE_INT64);
  WgGenerator *generator = args->generator.generator;

  if (generator == NULL)
    generator = wg_torch_get_generator (device);
  return wg_factory_finish (s, &factory,
                            wg_random_permutation (s, device, dtype, args->n.integer, generator));
}

WG_DEFINE_BINDING (normal_of_size, mean, std, size, generator, WG_FACTORY_NAMES)
{
  WgFactory factory = WG_FACTORY_OF (args, call);
  WgTensor *x = wg_factory_empty (s, &factory, &args->size, s->float_dtype);

  draw (s, x, WG_GENERATE_NORMAL, args->mean.real, args->std.real, &args->generator);
  return wg_factory_finish (s, &factory, x);
}

WG_DEFINE_BINDING (normal, mean, std, generator)
{
  WgTensor *mean = args->mean.tensor;
  WgTensor *std = args->std.tensor;

  if (mean->is_number && std->is_number)
    return wg_scope_raise (s, WG_RAISE_TYPE,
                           _ ("normal needs a size if its mean and std are numbers."));

  /* If either is on a GPU, so is the result. */
  const WgTensor *placed = wg_device_is_cpu (mean->device) ? std : mean;
  return wg_random_normal (s, mean, std, generator_for (&args->generator, placed));
}

WG_DEFINE_BINDING (bernoulli, input, generator)
{
  WgTensor *p = args->input.tensor;

  return wg_bernoulli_like (s, p, p, generator_for (&args->generator, p));
}

WG_DEFINE_BINDING (bernoulli_like, input, p, generator)
{
  WgTensor *x = args->input.tensor;
  WgTensor *p = wg_given (args->p) ? args->p.tensor : wg_float (s, 0.5);

  return wg_bernoulli_like (s, x, p, generator_for (&args->generator, x));
}

WG_DEFINE_BINDING (exponential, input, lambd, generator)
{
  WgTensor *x = args->input.tensor;

  return wg_exponential_like (s, x, args->lambd.real, generator_for (&args->generator, x));
}

WG_DEFINE_BINDING (multinomial, input, num_samples, replacement, generator)
{
  WgTensor *weights = args->input.tensor;

  return wg_multinomial (s, weights, args->num_samples.integer, args->replacement.integer,
                         generator_for (&args->generator, weights));
}

WG_DEFINE_BINDING (dropout, input, p, training)
{
  WgTensor *x = args->input.tensor;
  double p = args->p.real;

  /* A probability that is out of range is refused outside training too. */
  gboolean is_out_of_range = p < 0 || p > 1;
  if (!args->training.integer && !is_out_of_range)
    return x;
  return wg_dropout (s, x, p, wg_torch_get_generator (x->device));
}

/* The functions of torch.nn.init change parameters without recording history. */

WG_DEFINE_BINDING (init_uniform, tensor, a, b, generator)
{
  s->no_grad = TRUE;
  return draw (s, args->tensor.tensor, WG_GENERATE_UNIFORM, args->a.real, args->b.real,
               &args->generator);
}

WG_DEFINE_BINDING (init_normal, tensor, mean, std, generator)
{
  s->no_grad = TRUE;
  return draw (s, args->tensor.tensor, WG_GENERATE_NORMAL, args->mean.real, args->std.real,
               &args->generator);
}

WG_DEFINE_BINDING (init_zeros, tensor)
{
  s->no_grad = TRUE;
  return wg_fill (s, args->tensor.tensor, wg_int (s, 0));
}

WG_DEFINE_BINDING (init_ones, tensor)
{
  s->no_grad = TRUE;
  return wg_fill (s, args->tensor.tensor, wg_int (s, 1));
}

WG_DEFINE_BINDING (init_constant, tensor, val)
{
  s->no_grad = TRUE;
  return wg_fill (s, args->tensor.tensor, args->val.tensor);
}

WG_DEFINE_BINDING (init_xavier, tensor, gain, generator)
{
  WgInitOptions options = {
    .distribution = call->data,
    .fan = WG_FAN_MEAN,
    .gain = args->gain.real,
    .generator = generator_for (&args->generator, args->tensor.tensor),
  };

  s->no_grad = TRUE;
  return wg_init_weight (s, call->name, args->tensor.tensor, &options);
}

WG_DEFINE_BINDING (init_kaiming, tensor, a, mode, nonlinearity, generator)
{
  /* The choices are in the order of WgFan and of WgNonlinearity. */
  int fan = wg_choose_value_from (s, &args->mode, "fan_in", "fan_out");
  int nonlinearity = wg_choose_value_from (s, &args->nonlinearity, "leaky_relu", "relu", "tanh",
                                           "linear", "sigmoid");
  WgInitOptions options = {
    .distribution = call->data,
    .fan = fan,
    .gain = wg_init_gain (nonlinearity, args->a.real),
    .generator = generator_for (&args->generator, args->tensor.tensor),
  };

  s->no_grad = TRUE;
  return wg_init_weight (s, call->name, args->tensor.tensor, &options);
}

#define GENERATOR "Generator generator=None"
#define NEW (WG_IN_TORCH | WG_TAKES_OUT)
#define KAIMING                                                                                    \
  "Tensor tensor, float a=0, str mode='fan_in', str nonlinearity='leaky_relu', " GENERATOR

/* clang-format off */
const WgBinding wg_random_bindings[] = {
  { "manual_seed", "Number seed", .run = manual_seed, .forms = WG_IN_TORCH | WG_IN_RANDOM },
  { "manual_seed manual_seed_all", "Number seed", .run = seed_gpus, .forms = WG_IN_CUDA },
  { "initial_seed", "", .run = initial_seed, .forms = WG_IN_TORCH | WG_IN_RANDOM },
  { "rand", "ints... size, *, " GENERATOR ", " WG_FACTORY,
    .run = standard, .data = WG_GENERATE_UNIFORM, .forms = NEW },
  { "randn", "ints... size, *, " GENERATOR ", " WG_FACTORY,
    .run = standard, .data = WG_GENERATE_NORMAL, .forms = NEW },
  { "rand_like", "Tensor input, *, " GENERATOR ", " WG_FACTORY,
    .run = standard_like, .data = WG_GENERATE_UNIFORM, .forms = WG_IN_TORCH },
  { "randn_like", "Tensor input, *, " GENERATOR ", " WG_FACTORY,
    .run = standard_like, .data = WG_GENERATE_NORMAL, .forms = WG_IN_TORCH },
  { "randint", "int high, shape size, *, " GENERATOR ", " WG_FACTORY,
    .run = randint_from_zero, .forms = NEW },
  { "randint", "int low, int high, shape size, *, " GENERATOR ", " WG_FACTORY,
    .run = randint, .forms = NEW },
  { "randint_like", "Tensor input, int high, *, " GENERATOR ", " WG_FACTORY,
    .run = randint_like_from_zero, .forms = WG_IN_TORCH },
  { "randint_like", "Tensor input, int low, int high, *, " GENERATOR ", " WG_FACTORY,
    .run = randint_like, .forms = WG_IN_TORCH },
  { "randperm", "int n, *, " GENERATOR ", " WG_FACTORY, .run = randperm, .forms = NEW },
  { "normal", "float mean, float std, shape size, *, " GENERATOR ", " WG_FACTORY,
    .run = normal_of_size, .forms = NEW },
  { "normal", "Operand mean, Operand std=1, *, " GENERATOR, .run = normal, .forms = NEW },
  { "bernoulli", "Tensor input, *, " GENERATOR, .run = bernoulli, .forms = WG_BOTH_OUT },
  { "bernoulli", "Tensor input, Operand p=None, *, " GENERATOR,
    .run = bernoulli_like, .forms = WG_BOTH | WG_IN_PLACE },
  { "multinomial", "Tensor input, int num_samples, bool replacement=False, *, " GENERATOR,
    .run = multinomial, .forms = WG_BOTH_OUT },
  { "exponential", "Tensor input, float lambd=1, *, " GENERATOR,
    .run = exponential, .forms = WG_IN_PLACE },
  { "random_", "Tensor input, int to, *, " GENERATOR,
    .run = fill_integers_from_zero, .forms = WG_METHOD },
  { "random_", "Tensor input, int from, int to, *, " GENERATOR,
    .run = fill_integers, .forms = WG_METHOD },
  { "uniform_", "Tensor input, float from=0, float to=1, *, " GENERATOR,
    .run = fill_uniform, .forms = WG_METHOD },
  { "uniform_", "Tensor tensor, float a=0, float b=1, " GENERATOR,
    .run = init_uniform, .forms = WG_IN_INIT },
  { "normal_", "Tensor input, float mean=0, float std=1, *, " GENERATOR,
    .run = fill_normal, .forms = WG_METHOD },
  { "normal_", "Tensor tensor, float mean=0, float std=1, " GENERATOR,
    .run = init_normal, .forms = WG_IN_INIT },
  { "dropout", "Tensor input, float p=0.5, bool training=True, bool inplace=False",
    .run = dropout, .forms = WG_IN_FUNCTIONAL | WG_TAKES_INPLACE },
  { "zeros_", "Tensor tensor", .run = init_zeros, .forms = WG_IN_INIT },
  { "ones_", "Tensor tensor", .run = init_ones, .forms = WG_IN_INIT },
  { "constant_", "Tensor tensor, Number val", .run = init_constant, .forms = WG_IN_INIT },
  { "xavier_uniform_", "Tensor tensor, float gain=1, " GENERATOR,
    .run = init_xavier, .data = WG_GENERATE_UNIFORM, .forms = WG_IN_INIT },
  { "xavier_normal_", "Tensor tensor, float gain=1, " GENERATOR,
    .run = init_xavier, .data = WG_GENERATE_NORMAL, .forms = WG_IN_INIT },
  { "kaiming_uniform_", KAIMING,
    .run = init_kaiming, .data = WG_GENERATE_UNIFORM, .forms = WG_IN_INIT },
  { "kaiming_normal_", KAIMING,
    .run = init_kaiming, .data = WG_GENERATE_NORMAL, .forms = WG_IN_INIT },
  { NULL },
};
/* clang-format on */
