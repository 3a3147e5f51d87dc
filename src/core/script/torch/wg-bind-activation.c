/* Activation functions. */
#include "ops/nn/wg-activation.h"
#include "script/torch/wg-binding.h"

/* The row's data is a WgMapOp. */
WG_DEFINE_BINDING (unary, input)
{
  return wg_map (s, call->data, &args->input.tensor, NULL, call->out);
}

WG_DEFINE_BINDING (gelu, input, approximate)
{
  if (wg_choose_from (s, &args->approximate, "none", "tanh") == 1)
    return wg_gelu_tanh (s, args->input.tensor);
  return wg_map1 (s, WG_MAP_GELU, args->input.tensor);
}

WG_DEFINE_BINDING (leaky_relu, input, negative_slope, inplace)
{
  return wg_named (wg_leaky_relu (s, args->input.tensor, args->negative_slope.real),
                   args->inplace.integer ? "LeakyReluBackward1" : "LeakyReluBackward0");
}

WG_DEFINE_BINDING (elu, input, alpha)
{
  return wg_elu (s, args->input.tensor, args->alpha.real);
}

WG_DEFINE_BINDING (celu, input, alpha)
{
  return wg_celu (s, args->input.tensor, args->alpha.real);
}

WG_DEFINE_BINDING (selu, input)
{
  return wg_selu (s, args->input.tensor);
}

WG_DEFINE_BINDING (softplus, input, beta, threshold)
{
  return wg_softplus (s, args->input.tensor, args->beta.real, args->threshold.real);
}

WG_DEFINE_BINDING (softsign, input)
{
  return wg_softsign (s, args->input.tensor);
}

WG_DEFINE_BINDING (hardtanh, input, min_val, max_val)
{
  return wg_hardtanh (s, args->input.tensor, args->min_val.real, args->max_val.real);
}

WG_DEFINE_BINDING (relu6, input)
{
  return wg_hardtanh (s, args->input.tensor, 0, 6);
}

WG_DEFINE_BINDING (hardsigmoid, input)
{
  return wg_hardsigmoid (s, args->input.tensor);
}

WG_DEFINE_BINDING (hardswish, input)
{
  return wg_hardswish (s, args->input.tensor);
}

WG_DEFINE_BINDING (mish, input)
{
  return wg_mish (s, args->input.tensor);
}

WG_DEFINE_BINDING (logsigmoid, input)
{
  return wg_log_sigmoid (s, args->input.tensor);
}

WG_DEFINE_BINDING (glu, input, dim)
{
  return wg_glu (s, args->input.tensor, args->dim.integer);
}

#define INPLACE ", bool inplace=False"
#define MAY_OVERWRITE (WG_IN_FUNCTIONAL | WG_TAKES_INPLACE)

/* clang-format off */
const WgBinding wg_activation_bindings[] = {
  { "relu", "Tensor input",
    .run = unary, .data = WG_MAP_RELU, .forms = WG_BOTH | WG_IN_PLACE | WG_WRITES_DIRECTLY },
  { "relu", "Tensor input" INPLACE,
    .run = unary, .data = WG_MAP_RELU, .forms = MAY_OVERWRITE | WG_WRITES_DIRECTLY },
  { "silu", "Tensor input" INPLACE,
    .run = unary, .data = WG_MAP_SILU, .forms = MAY_OVERWRITE | WG_WRITES_DIRECTLY },
  { "gelu", "Tensor input, *, str approximate='none'",
    .run = gelu, .forms = WG_IN_FUNCTIONAL, .grad_fn = "GeluBackward0" },
  { "leaky_relu", "Tensor input, float negative_slope=0.01" INPLACE,
    .run = leaky_relu, .forms = MAY_OVERWRITE },
  { "elu", "Tensor input, float alpha=1" INPLACE, .run = elu, .forms = MAY_OVERWRITE },
  { "celu", "Tensor input, float alpha=1" INPLACE,
    .run = celu, .forms = MAY_OVERWRITE, .grad_fn = "CeluBackward0" },
  { "selu", "Tensor input" INPLACE, .run = selu, .forms = MAY_OVERWRITE },
  { "softplus", "Tensor input, float beta=1, float threshold=20",
    .run = softplus, .forms = WG_IN_FUNCTIONAL },
  { "softsign", "Tensor input", .run = softsign, .forms = WG_IN_FUNCTIONAL },
  { "hardtanh", "Tensor input, float min_val=-1, float max_val=1" INPLACE,
    .run = hardtanh, .forms = MAY_OVERWRITE, .grad_fn = "HardtanhBackward0" },
  { "relu6", "Tensor input" INPLACE,
    .run = relu6, .forms = MAY_OVERWRITE, .grad_fn = "HardtanhBackward0" },
  { "hardsigmoid", "Tensor input" INPLACE,
    .run = hardsigmoid, .forms = MAY_OVERWRITE, .grad_fn = "HardsigmoidBackward0" },
  { "hardswish", "Tensor input" INPLACE,
    .run = hardswish, .forms = MAY_OVERWRITE, .grad_fn = "HardswishBackward0" },
  { "mish", "Tensor input" INPLACE,
    .run = mish, .forms = MAY_OVERWRITE, .grad_fn = "MishBackward0" },
  { "logsigmoid", "Tensor input",
    .run = logsigmoid, .forms = WG_IN_FUNCTIONAL, .grad_fn = "LogSigmoidBackward0" },
  { "glu", "Tensor input, int dim=-1",
    .run = glu, .forms = WG_IN_FUNCTIONAL, .grad_fn = "GluBackward0" },
  { NULL },
};
/* clang-format on */
