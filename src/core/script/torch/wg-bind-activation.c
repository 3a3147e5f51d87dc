/* Activation functions. */
#include "script/torch/wg-binding.h"

#define SELU_ALPHA 1.6732632423543772
#define SELU_SCALE 1.0507009873554805

static WgTensor *
map_with (WgScope *s, WgMapOp op, WgTensor *x, double p, double q, double r)
{
  return wg_map (s, op, &x, (double[]){ p, q, r }, NULL);
}

WG_BINDING (plain)
{
  return wg_map (s, call->data, &a[0].tensor, NULL, call->out);
}

WG_BINDING (leaky_relu)
{
  return wg_named (map_with (s, WG_MAP_LEAKY_RELU, a[0].tensor, a[1].real, 0, 0),
                   a[2].integer ? "LeakyReluBackward1" : "LeakyReluBackward0");
}

/* The data is 1 for celu. */
WG_BINDING (elu)
{
  if (call->data && a[1].real == 0)
    return wg_scope_fail (s, WG_ERROR_FAILED, _ ("alpha cannot be 0."));
  return map_with (s, WG_MAP_ELU, a[0].tensor, a[1].real, 1, call->data ? 1 / a[1].real : 1);
}

WG_BINDING (selu)
{
  return map_with (s, WG_MAP_ELU, a[0].tensor, SELU_ALPHA, SELU_SCALE, 1);
}

WG_BINDING (softplus)
{
  return map_with (s, WG_MAP_SOFTPLUS, a[0].tensor, a[1].real, a[2].real, 0);
}

static WgTensor *
saturate (WgScope *s, WgTensor *x, double least, double most)
{
  if (s->error || least > most)
    return wg_scope_fail (s, WG_ERROR_VALUE, _ ("min_val cannot be greater than max_val."));
  if (x->dtype == WG_DTYPE_BOOL)
    return wg_refuse_dtype (s, "hardtanh", x->dtype);
  return wg_cast (s, wg_clamp (s, x, wg_float (s, least), wg_float (s, most)), x->dtype);
}

WG_BINDING (hardtanh)
{
  return call->data ? saturate (s, a[0].tensor, 0, 6)
                    : saturate (s, a[0].tensor, a[1].real, a[2].real);
}

enum
{
  GELU_TANH,
  MISH,
  LOG_SIGMOID,
  HARD_SIGMOID,
  HARD_SWISH
};

static WgTensor *
formula (WgScope *s, int which, WgTensor *x)
{
  WgTensor *inner;

  switch (which)
    {
    case GELU_TANH:
      inner = wg_add (s, x, wg_mul (s, wg_mul (s, wg_mul (s, x, x), x), wg_float (s, 0.044715)));
      inner = wg_map1 (s, WG_MAP_TANH, wg_mul (s, inner, wg_float (s, 0.7978845608028654)));
      return wg_mul (s, wg_mul (s, x, wg_float (s, 0.5)), wg_add (s, inner, wg_int (s, 1)));
    case MISH:
      return wg_mul (s, x, wg_map1 (s, WG_MAP_TANH, map_with (s, WG_MAP_SOFTPLUS, x, 1, 40, 0)));
    case LOG_SIGMOID:
      inner = map_with (s, WG_MAP_SOFTPLUS, wg_contiguous (s, x), -1, 40, 0);
      return wg_add (s, inner, wg_int (s, 0)); /* never -0 */
    default:
      inner = saturate (s, wg_add (s, x, wg_int (s, 3)), 0, 6);
      return wg_div (s, which == HARD_SWISH ? wg_mul (s, x, inner) : inner, wg_int (s, 6));
    }
}

WG_BINDING (composite)
{
  WgTensor *x = a[0].tensor;

  return wg_check_float (s, call->name, x)
             ? wg_cast (s, formula (s, call->data, wg_widen (s, x)), x->dtype)
             : NULL;
}

WG_BINDING (gelu)
{
  return wg_choose_from (s, &a[1], "none", "tanh") == 1 ? composite (s, a, call)
                                                        : wg_map1 (s, WG_MAP_GELU, a[0].tensor);
}

WG_BINDING (softsign)
{
  return wg_div (s, a[0].tensor, wg_add (s, wg_map1 (s, WG_MAP_ABS, a[0].tensor), wg_int (s, 1)));
}

WG_BINDING (glu)
{
  WgTensor *x = a[0].tensor;
  int dim = wg_check_ndim (s, call->name, x, 1, WG_MAX_DIMS)
                ? wg_wrap_dim (s, a[1].integer, x->ndim)
                : -1;
  int64_t half = dim < 0 ? 0 : x->shape[dim] / 2;

  if (!wg_check_float (s, call->name, x) || x->shape[dim] % 2 != 0)
    return wg_scope_fail (s, WG_ERROR_SHAPE, _ ("A tensor of shape %s cannot be split into %lld."),
                          wg_shape_text (x), 2LL);
  return wg_mul (s, wg_narrow (s, x, dim, 0, half),
                 wg_map1 (s, WG_MAP_SIGMOID, wg_narrow (s, x, dim, half, half)));
}

#define INPLACE ", bool inplace=False"
#define MAY_OVERWRITE (WG_IN_FUNCTIONAL | WG_TAKES_INPLACE)

/* clang-format off */
const WgBinding wg_activation_bindings[] = {
  { "relu", "Tensor input", plain, WG_MAP_RELU, WG_BOTH | WG_IN_PLACE | WG_WRITES_DIRECTLY },
  { "relu", "Tensor input" INPLACE, plain, WG_MAP_RELU, MAY_OVERWRITE | WG_WRITES_DIRECTLY },
  { "silu", "Tensor input" INPLACE, plain, WG_MAP_SILU, MAY_OVERWRITE | WG_WRITES_DIRECTLY },
  { "gelu", "Tensor input, *, str approximate='none'", gelu, GELU_TANH, WG_IN_FUNCTIONAL,
    "GeluBackward0" },
  { "leaky_relu", "Tensor input, float negative_slope=0.01" INPLACE, leaky_relu, 0, MAY_OVERWRITE },
  { "elu", "Tensor input, float alpha=1" INPLACE, elu, 0, MAY_OVERWRITE },
  { "celu", "Tensor input, float alpha=1" INPLACE, elu, 1, MAY_OVERWRITE, "CeluBackward0" },
  { "selu", "Tensor input" INPLACE, selu, 0, MAY_OVERWRITE },
  { "softplus", "Tensor input, float beta=1, float threshold=20", softplus, 0, WG_IN_FUNCTIONAL },
  { "softsign", "Tensor input", softsign, 0, WG_IN_FUNCTIONAL },
  { "hardtanh", "Tensor input, float min_val=-1, float max_val=1" INPLACE, hardtanh, 0,
    MAY_OVERWRITE, "HardtanhBackward0" },
  { "relu6", "Tensor input" INPLACE, hardtanh, 1, MAY_OVERWRITE, "HardtanhBackward0" },
  { "hardsigmoid", "Tensor input" INPLACE, composite, HARD_SIGMOID, MAY_OVERWRITE,
    "HardsigmoidBackward0" },
  { "hardswish", "Tensor input" INPLACE, composite, HARD_SWISH, MAY_OVERWRITE,
    "HardswishBackward0" },
  { "mish", "Tensor input" INPLACE, composite, MISH, MAY_OVERWRITE, "MishBackward0" },
  { "logsigmoid", "Tensor input", composite, LOG_SIGMOID, WG_IN_FUNCTIONAL, "LogSigmoidBackward0" },
  { "glu", "Tensor input, int dim=-1", glu, 0, WG_IN_FUNCTIONAL, "GluBackward0" },
  { NULL },
};
/* clang-format on */
