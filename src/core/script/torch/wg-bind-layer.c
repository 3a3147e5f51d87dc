/* The layers of torch.nn.functional: linear, normalisations, attention, convolutions and pools. */
#include "ops/nn/wg-attention.h"
#include "ops/nn/wg-convolution.h"
#include "ops/nn/wg-layers.h"
#include "ops/nn/wg-norm.h"
#include "ops/nn/wg-pooling.h"
#include "ops/nn/wg-window.h"
#include "script/torch/wg-binding.h"

WG_DEFINE_BINDING (linear, input, weight, bias)
{
  return wg_linear (s, args->input.tensor, args->weight.tensor, args->bias.tensor);
}

WG_DEFINE_BINDING (layer_norm, input, normalized_shape, weight, bias, eps)
{
  WgLayerNormOptions options = {
    .shape = args->normalized_shape.integers,
    .ndim = args->normalized_shape.count,
    .weight = args->weight.tensor,
    .bias = args->bias.tensor,
    .eps = args->eps.real,
  };

  return wg_layer_norm (s, args->input.tensor, &options);
}

WG_DEFINE_BINDING (rms_norm, input, normalized_shape, weight, eps)
{
  WgTensor *x = args->input.tensor;
  WgLayerNormOptions options = {
    .shape = args->normalized_shape.integers,
    .ndim = args->normalized_shape.count,
    .weight = args->weight.tensor,
    .eps = wg_given (args->eps) ? args->eps.real : wg_rms_norm_default_eps (x->dtype),
  };

  return wg_rms_norm (s, x, &options);
}

WG_DEFINE_BINDING (batch_norm, input, running_mean, running_var, weight, bias, training, momentum,
                   eps)
{
  WgBatchNormOptions options = {
    .running_mean = args->running_mean.tensor,
    .running_variance = args->running_var.tensor,
    .weight = args->weight.tensor,
    .bias = args->bias.tensor,
    .is_training = args->training.integer,
    .momentum = args->momentum.real,
    .eps = args->eps.real,
  };

  return wg_batch_norm (s, args->input.tensor, &options);
}

WG_DEFINE_BINDING (normalize, input, p, dim, eps)
{
  WgTensor *x = args->input.tensor;

  return wg_normalize (s, x, args->p.real, wg_arg_dims (s, &args->dim, x), args->eps.real);
}

WG_DEFINE_BINDING (cosine_similarity, x1, x2, dim, eps)
{
  return wg_cosine_similarity (s, args->x1.tensor, args->x2.tensor, args->dim.integer,
                               args->eps.real);
}

WG_DEFINE_BINDING (attention, query, key, value, attn_mask, dropout_p, is_causal, scale)
{
  WgAttentionOptions options = {
    .mask = args->attn_mask.tensor,
    .is_causal = args->is_causal.integer,
    .scale = wg_given (args->scale) ? &args->scale.real : NULL,
    .dropout = args->dropout_p.real,
    .generator = wg_torch_get_generator (args->query.tensor->device),
  };

  return wg_attention (s, args->query.tensor, args->key.tensor, args->value.tensor, &options);
}

/* Reads a number for each of a window's dimensions. One number stands for all of them. */
static void
read_per_dimension (WgScope *s, const WgArg *arg, int ndim, int64_t *numbers)
{
  if (arg->count != 1 && arg->count != ndim)
    {
      wg_refuse_window (s);
      return;
    }
  for (int i = 0; i < ndim; i++)
    numbers[i] = arg->integers[arg->count == 1 ? 0 : i];
}

/* For convolutions and pools, the row's data is the number of dimensions to slide over. */
WG_DEFINE_BINDING (convolve, input, weight, bias, stride, padding, dilation, groups)
{
  int ndim = call->data;
  WgConvolutionOptions options = { .window.ndim = ndim, .groups = args->groups.integer };

  read_per_dimension (s, &args->stride, ndim, options.window.stride);
  read_per_dimension (s, &args->padding, ndim, options.window.padding);
  read_per_dimension (s, &args->dilation, ndim, options.window.dilation);
  return wg_convolve (s, args->input.tensor, args->weight.tensor, args->bias.tensor, &options);
}

/* Without a stride, the windows lie side by side. */
static WgWindow
read_pool_window (WgScope *s, int ndim, const WgArg *size, const WgArg *stride,
                  const WgArg *padding)
{
  WgWindow window = { .ndim = ndim, .dilation = { 1, 1 } };

  read_per_dimension (s, size, ndim, window.size);
  read_per_dimension (s, stride->count > 0 ? stride : size, ndim, window.stride);
  read_per_dimension (s, padding, ndim, window.padding);
  return window;
}

WG_DEFINE_BINDING (max_pool, input, kernel_size, stride, padding)
{
  WgWindow window =
      read_pool_window (s, call->data, &args->kernel_size, &args->stride, &args->padding);

  return wg_max_pool (s, args->input.tensor, &window);
}

WG_DEFINE_BINDING (average_pool, input, kernel_size, stride, padding)
{
  WgWindow window =
      read_pool_window (s, call->data, &args->kernel_size, &args->stride, &args->padding);

  return wg_average_pool (s, args->input.tensor, &window);
}

#define CONVOLUTION                                                                                \
  "Tensor input, Tensor weight, Tensor bias=None, ints stride=1, ints padding=0, ints dilation=1, int groups=1"
#define POOL "Tensor input, ints kernel_size, ints stride=None, ints padding=0"

/* clang-format off */
const WgBinding wg_layer_bindings[] = {
  { "linear", "Tensor input, Tensor weight, Tensor bias=None",
    .run = linear, .forms = WG_IN_FUNCTIONAL },
  { "layer_norm", "Tensor input, shape normalized_shape, Tensor weight=None, Tensor bias=None, "
    "float eps=1e-5",
    .run = layer_norm, .forms = WG_IN_FUNCTIONAL | WG_IN_TORCH,
    .grad_fn = "NativeLayerNormBackward0" },
  { "rms_norm", "Tensor input, shape normalized_shape, Tensor weight=None, float eps=None",
    .run = rms_norm, .forms = WG_IN_FUNCTIONAL },
  { "batch_norm", "Tensor input, Tensor? running_mean, Tensor? running_var, Tensor weight=None, "
    "Tensor bias=None, bool training=False, float momentum=0.1, float eps=1e-5",
    .run = batch_norm, .forms = WG_IN_FUNCTIONAL, .grad_fn = "NativeBatchNormBackward0" },
  { "normalize", "Tensor input, float p=2, ints dim=1, float eps=1e-12",
    .run = normalize, .forms = WG_IN_FUNCTIONAL },
  { "cosine_similarity", "Tensor x1, Tensor x2, int dim=1, float eps=1e-8",
    .run = cosine_similarity, .forms = WG_IN_FUNCTIONAL | WG_IN_TORCH },
  { "scaled_dot_product_attention", "Tensor query, Tensor key, Tensor value, "
    "Tensor attn_mask=None, float dropout_p=0, bool is_causal=False, *, float scale=None",
    .run = attention, .forms = WG_IN_FUNCTIONAL },
  { "conv1d", CONVOLUTION,
    .run = convolve, .data = 1, .forms = WG_IN_FUNCTIONAL | WG_IN_TORCH,
    .grad_fn = "ConvolutionBackward0" },
  { "conv2d", CONVOLUTION,
    .run = convolve, .data = 2, .forms = WG_IN_FUNCTIONAL | WG_IN_TORCH,
    .grad_fn = "ConvolutionBackward0" },
  { "max_pool1d", POOL,
    .run = max_pool, .data = 1, .forms = WG_IN_FUNCTIONAL, .grad_fn = "SqueezeBackward1" },
  { "max_pool2d", POOL,
    .run = max_pool, .data = 2, .forms = WG_IN_FUNCTIONAL,
    .grad_fn = "MaxPool2DWithIndicesBackward0" },
  { "avg_pool1d", POOL,
    .run = average_pool, .data = 1, .forms = WG_IN_FUNCTIONAL, .grad_fn = "SqueezeBackward1" },
  { "avg_pool2d", POOL,
    .run = average_pool, .data = 2, .forms = WG_IN_FUNCTIONAL, .grad_fn = "AvgPool2DBackward0" },
  { NULL },
};
/* clang-format on */
