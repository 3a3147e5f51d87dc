/* Layers that normalise their input. Their results have its shape, unless stated. */
#include "ops/nn/wg-norm.h"

#include "ops/wg-clamp.h"
#include "ops/wg-copy.h"
#include "ops/wg-create.h"
#include "ops/wg-pointwise.h"
#include "ops/wg-record.h"
#include "ops/wg-reduce.h"
#include "ops/wg-statistics.h"
#include "ops/wg-view.h"

/* The weight and the bias may each be NULL. */
static WgTensor *
scale_and_shift (WgScope *s, WgTensor *x, WgTensor *weight, WgTensor *bias)
{
  if (weight)
    x = wg_mul (s, x, weight);
  if (bias)
    x = wg_add (s, x, bias);
  return x;
}

static WgTensor *
divide_by_deviation (WgScope *s, WgTensor *x, WgTensor *variance, double eps)
{
  return wg_mul (s, x, wg_map1 (s, WG_MAP_RSQRT, wg_add (s, variance, wg_float (s, eps))));
}

static gboolean
check_layer_shapes (WgScope *s, const char *op, const WgTensor *x,
                    const WgLayerNormOptions *options)
{
  if (!wg_check_float (s, op, x))
    return FALSE;

  int first = x->ndim - options->ndim;
  if (options->ndim == 0 || first < 0
      || memcmp (x->shape + first, options->shape, options->ndim * sizeof (int64_t)) != 0)
    {
      wg_scope_fail (s, WG_ERROR_SHAPE, _ ("normalized_shape is not the end of the shape %s."),
                     wg_shape_text (x));
      return FALSE;
    }

  const WgTensor *parameters[] = { options->weight, options->bias };
  WgLayout wanted;
  wg_layout_init (&wanted, options->shape, options->ndim);
  for (size_t i = 0; i < G_N_ELEMENTS (parameters); i++)
    if (parameters[i] && !wg_layout_same_shape (&parameters[i]->layout, &wanted))
      wg_scope_fail (s, WG_ERROR_SHAPE, _ ("Expected values of shape %s, not %s."),
                     wg_shape_text (&wanted), wg_shape_text (parameters[i]));
  return !s->error;
}

static WgTensor *
divide_by_root_mean_square (WgScope *s, WgTensor *x, WgDims dims, const WgLayerNormOptions *options)
{
  WgTensor *mean_square = wg_mean (s, wg_map1 (s, WG_MAP_SQUARE, x), dims, TRUE);

  x = divide_by_deviation (s, x, mean_square, options->eps);
  return scale_and_shift (s, x, options->weight, options->bias);
}

WgTensor *
wg_layer_norm (WgScope *s, WgTensor *x, const WgLayerNormOptions *options)
{
  if (!check_layer_shapes (s, "layer_norm", x, options))
    return NULL;

  WgDims dims = WG_ALL_DIMS << (x->ndim - options->ndim);
  WgTensor *wide = wg_widen (s, wg_contiguous (s, x));
  WgTensor *centred = wg_sub (s, wide, wg_mean (s, wide, dims, TRUE));
  return wg_cast (s, divide_by_root_mean_square (s, centred, dims, options), x->dtype);
}

WgTensor *
wg_rms_norm (WgScope *s, WgTensor *x, const WgLayerNormOptions *options)
{
  if (!check_layer_shapes (s, "rms_norm", x, options))
    return NULL;

  WgDims dims = WG_ALL_DIMS << (x->ndim - options->ndim);
  WgTensor *wide = wg_widen (s, wg_contiguous (s, x));
  return wg_cast (s, divide_by_root_mean_square (s, wide, dims, options), x->dtype);
}

double
wg_rms_norm_default_eps (WgDtype dtype)
{
  return dtype == WG_DTYPE_FLOAT64 ? DBL_EPSILON : FLT_EPSILON;
}

static gboolean
fits_channels (const WgTensor *x, const WgBatchNormOptions *options)
{
  const WgTensor *vectors[] = { options->running_mean, options->running_variance, options->weight,
                                options->bias };

  for (size_t i = 0; i < G_N_ELEMENTS (vectors); i++)
    if (vectors[i] && (vectors[i]->ndim != 1 || vectors[i]->numel != x->shape[1]))
      return FALSE;
  return options->is_training || (options->running_mean && options->running_variance);
}

static void
update_running (WgScope *s, WgTensor *running, WgTensor *batch, double momentum)
{
  if (running)
    wg_copy (s, running,
             wg_map3 (s, WG_MAP_LERP, running, wg_detach (s, batch), wg_float (s, momentum)));
}

WgTensor *
wg_batch_norm (WgScope *s, WgTensor *x, const WgBatchNormOptions *options)
{
  const WgDims others = ~WG_DIM (1);
  WgTensor *mean = options->running_mean;
  WgTensor *variance = options->running_variance;

  if (!wg_check_ndim (s, "batch_norm", x, 2, WG_MAX_DIMS) || !wg_check_float (s, "batch_norm", x))
    return NULL;
  if (!fits_channels (x, options))
    return wg_scope_fail (
        s, WG_ERROR_SHAPE,
        _ ("Expected statistics, weights and biases for each channel of shape %s."),
        wg_shape_text (x));
  if (options->is_training && wg_dims_count (x, others) < 2)
    return wg_scope_fail (s, WG_ERROR_VALUE, _ ("Training needs more than one value per channel."));

  WgTensor *wide = wg_widen (s, x);
  if (wide == NULL)
    return NULL;
  if (options->is_training)
    {
      mean = wg_mean (s, wide, others, FALSE);
      variance = wg_cast (s, wg_variance (s, wide, others, FALSE, 0), wide->dtype);

      /* Unlike the variance that divides, the running one is unbiased. */
      WgTensor *unbiased = wg_variance (s, wide, others, FALSE, 1);
      update_running (s, options->running_mean, mean, options->momentum);
      update_running (s, options->running_variance, unbiased, options->momentum);
    }

  /* With the channels last, the vectors broadcast. */
  WgTensor *result = wg_sub (s, wg_movedim (s, wide, 1, -1), mean);
  result = divide_by_deviation (s, result, wg_widen (s, variance), options->eps);
  result = scale_and_shift (s, result, options->weight, options->bias);
  return wg_own (wg_movedim (s, wg_cast (s, result, x->dtype), -1, 1));
}

WgTensor *
wg_normalize (WgScope *s, WgTensor *x, double order, WgDims dims, double eps)
{
  WgTensor *length = wg_norm (s, x, order, dims, TRUE);

  return wg_div (s, x, wg_clamp (s, length, wg_float (s, eps), NULL));
}

/* Unlike in wg_normalize(), the gradient takes no notice of @eps. */
static WgTensor *
to_unit_length (WgScope *s, WgTensor *x, WgDims dims, double eps)
{
  WgTensor *length = wg_norm (s, x, 2, dims, TRUE);
  WgTensor *divisor = wg_clamp (s, wg_detach (s, length), wg_float (s, eps), NULL);

  return wg_div (s, x, wg_with_slope (s, divisor, length, wg_int (s, 1)));
}

WgTensor *
wg_cosine_similarity (WgScope *s, WgTensor *a, WgTensor *b, int64_t dim, double eps)
{
  if (s->error)
    return NULL;

  WgLayout shape = a->layout;
  wg_broadcast_shape (s, &shape, b->shape, b->ndim);

  WgDims dims = wg_dims_from_list (s, &dim, 1, shape.ndim);
  a = to_unit_length (s, wg_expand (s, a, shape.shape, shape.ndim), dims, eps);
  b = to_unit_length (s, wg_expand (s, b, shape.shape, shape.ndim), dims, eps);
  return wg_sum (s, wg_mul (s, a, b), dims, FALSE);
}
