/* Layers that normalise their input. Their results have its shape, unless stated. */
#pragma once

#include "ops/wg-reduce.h"

typedef struct
{
  const int64_t *shape; /* the input's last sizes, which each mean is taken over */
  int ndim;
  WgTensor *weight; /* of that shape, or NULL */
  WgTensor *bias;   /* of that shape, or NULL */
  double eps;
} WgLayerNormOptions;

/* Each tensor is (channels), or NULL. Outside training, the running statistics are required. */
typedef struct
{
  WgTensor *running_mean;
  WgTensor *running_variance;
  WgTensor *weight;
  WgTensor *bias;
  gboolean is_training; /* use the batch's statistics, and move the running ones towards them */
  double momentum;
  double eps;
} WgBatchNormOptions;

/* (x - mean) / sqrt (variance + eps) * weight + bias.
 *   x  (..., options->shape) */
WgTensor *wg_layer_norm (WgScope *s, WgTensor *x, const WgLayerNormOptions *options);

/* x / sqrt (mean (x²) + eps) * weight + bias.
 *   x  (..., options->shape) */
WgTensor *wg_rms_norm (WgScope *s, WgTensor *x, const WgLayerNormOptions *options);

/* The machine epsilon of the type in which wg_rms_norm() computes on @dtype. */
double wg_rms_norm_default_eps (WgDtype dtype);

/* Normalises each channel over all the other dimensions.
 *   x  (batch, channels, ...) */
WgTensor *wg_batch_norm (WgScope *s, WgTensor *x, const WgBatchNormOptions *options);

/* x / max (norm, eps), with the norm of that @order taken over @dims. */
WgTensor *wg_normalize (WgScope *s, WgTensor *x, double order, WgDims dims, double eps);

/* The cosine of the angle between vectors along @dim. @a and @b broadcast, and the result lacks
 * that dimension. */
WgTensor *wg_cosine_similarity (WgScope *s, WgTensor *a, WgTensor *b, int64_t dim, double eps);
