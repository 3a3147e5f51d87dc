/* Activation functions that take parameters or several steps. All but wg_glu() keep the shape. */
#include "ops/nn/wg-activation.h"

#include "ops/wg-clamp.h"
#include "ops/wg-copy.h"
#include "ops/wg-create.h"
#include "ops/wg-pointwise.h"
#include "ops/wg-view.h"

#define SELU_ALPHA 1.6732632423543772
#define SELU_SCALE 1.0507009873554805
#define GELU_CUBIC_FACTOR 0.044715
#define SQRT_2_OVER_PI 0.7978845608028654

/* Beyond this, softplus (x) and x are the same double. */
#define SOFTPLUS_LINEAR_FROM 40

WgTensor *
wg_leaky_relu (WgScope *s, WgTensor *x, double negative_slope)
{
  return wg_map (s, WG_MAP_LEAKY_RELU, &x, (double[WG_MAX_PARAMETERS]){ negative_slope }, NULL);
}

/* scale * x where x is positive, and otherwise scale * alpha * (exp (input_scale * x) - 1). */
static WgTensor *
scaled_elu (WgScope *s, WgTensor *x, double alpha, double scale, double input_scale)
{
  return wg_map (s, WG_MAP_ELU, &x, (double[WG_MAX_PARAMETERS]){ alpha, scale, input_scale }, NULL);
}

WgTensor *
wg_elu (WgScope *s, WgTensor *x, double alpha)
{
  return scaled_elu (s, x, alpha, 1, 1);
}

WgTensor *
wg_celu (WgScope *s, WgTensor *x, double alpha)
{
  if (alpha == 0)
    return wg_scope_fail (s, WG_ERROR_FAILED, _ ("alpha cannot be 0."));
  return scaled_elu (s, x, alpha, 1, 1 / alpha);
}

WgTensor *
wg_selu (WgScope *s, WgTensor *x)
{
  return scaled_elu (s, x, SELU_ALPHA, SELU_SCALE, 1);
}

WgTensor *
wg_softplus (WgScope *s, WgTensor *x, double beta, double threshold)
{
  return wg_map (s, WG_MAP_SOFTPLUS, &x, (double[WG_MAX_PARAMETERS]){ beta, threshold }, NULL);
}

WgTensor *
wg_map_log_sigmoid (WgScope *s, WgTensor *x)
{
  return wg_softplus (s, x, -1, SOFTPLUS_LINEAR_FROM);
}

WgTensor *
wg_log_sigmoid (WgScope *s, WgTensor *x)
{
  if (!wg_check_float (s, "logsigmoid", x))
    return NULL;

  /* Adding zero turns -0 into 0. */
  WgTensor *logs = wg_map_log_sigmoid (s, wg_contiguous (s, wg_widen (s, x)));
  return wg_cast (s, wg_add (s, logs, wg_int (s, 0)), x->dtype);
}

WgTensor *
wg_hardtanh (WgScope *s, WgTensor *x, double least, double most)
{
  if (s->error || least > most)
    return wg_scope_fail (s, WG_ERROR_VALUE, _ ("min_val cannot be greater than max_val."));
  if (x->dtype == WG_DTYPE_BOOL)
    return wg_refuse_dtype (s, "hardtanh", x->dtype);
  return wg_cast (s, wg_clamp (s, x, wg_float (s, least), wg_float (s, most)), x->dtype);
}

/* Rises from 0 at x = -3 to 6 at x = 3. */
static WgTensor *
ramp_to_six (WgScope *s, WgTensor *x)
{
  return wg_hardtanh (s, wg_add (s, x, wg_int (s, 3)), 0, 6);
}

WgTensor *
wg_hardsigmoid (WgScope *s, WgTensor *x)
{
  if (!wg_check_float (s, "hardsigmoid", x))
    return NULL;
  return wg_cast (s, wg_div (s, ramp_to_six (s, wg_widen (s, x)), wg_int (s, 6)), x->dtype);
}

WgTensor *
wg_hardswish (WgScope *s, WgTensor *x)
{
  if (!wg_check_float (s, "hardswish", x))
    return NULL;

  WgTensor *wide = wg_widen (s, x);
  return wg_cast (s, wg_div (s, wg_mul (s, wide, ramp_to_six (s, wide)), wg_int (s, 6)), x->dtype);
}

WgTensor *
wg_gelu_tanh (WgScope *s, WgTensor *x)
{
  if (!wg_check_float (s, "gelu", x))
    return NULL;

  WgTensor *wide = wg_widen (s, x);
  WgTensor *cube = wg_mul (s, wg_mul (s, wide, wide), wide);
  WgTensor *inner = wg_add (s, wide, wg_mul (s, cube, wg_float (s, GELU_CUBIC_FACTOR)));
  WgTensor *curve = wg_map1 (s, WG_MAP_TANH, wg_mul (s, inner, wg_float (s, SQRT_2_OVER_PI)));
  WgTensor *result =
      wg_mul (s, wg_mul (s, wide, wg_float (s, 0.5)), wg_add (s, curve, wg_int (s, 1)));
  return wg_cast (s, result, x->dtype);
}

WgTensor *
wg_mish (WgScope *s, WgTensor *x)
{
  if (!wg_check_float (s, "mish", x))
    return NULL;

  WgTensor *wide = wg_widen (s, x);
  WgTensor *gate = wg_map1 (s, WG_MAP_TANH, wg_softplus (s, wide, 1, SOFTPLUS_LINEAR_FROM));
  return wg_cast (s, wg_mul (s, wide, gate), x->dtype);
}

WgTensor *
wg_softsign (WgScope *s, WgTensor *x)
{
  return wg_div (s, x, wg_add (s, wg_map1 (s, WG_MAP_ABS, x), wg_int (s, 1)));
}

WgTensor *
wg_glu (WgScope *s, WgTensor *x, int64_t dim)
{
  if (!wg_check_ndim (s, "glu", x, 1, WG_MAX_DIMS))
    return NULL;
  dim = wg_wrap_dim (s, dim, x->ndim);
  if (!wg_check_float (s, "glu", x))
    return NULL;
  if (x->shape[dim] % 2 != 0)
    return wg_scope_fail (s, WG_ERROR_SHAPE, _ ("A tensor of shape %s cannot be split into %lld."),
                          wg_shape_text (x), 2LL);

  int64_t half = x->shape[dim] / 2;
  WgTensor *gate = wg_map1 (s, WG_MAP_SIGMOID, wg_narrow (s, x, dim, half, half));
  return wg_mul (s, wg_narrow (s, x, dim, 0, half), gate);
}
