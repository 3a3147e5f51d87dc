/* Random weights whose spread follows the size of their layer, as in torch.nn.init. */
#pragma once

#include "ops/wg-create.h"

/* Which count the variance is divided by. */
typedef enum
{
  WG_FAN_IN,   /* the inputs of one output (Kaiming) */
  WG_FAN_OUT,  /* the outputs of one input (Kaiming) */
  WG_FAN_MEAN, /* the mean of the two (Xavier) */
} WgFan;

typedef struct
{
  WgGenerateOp distribution; /* WG_GENERATE_UNIFORM or WG_GENERATE_NORMAL */
  WgFan fan;
  double gain;
  WgGenerator *generator;
} WgInitOptions;

/* Fills @weight with numbers of mean 0 and variance gain² / fan, and returns it.
 *   weight  (out_channels, in_channels, ...) */
WgTensor *wg_init_weight (WgScope *s, const char *op, WgTensor *weight,
                          const WgInitOptions *options);

/* The function that follows a layer. */
typedef enum
{
  WG_NONLINEARITY_LEAKY_RELU,
  WG_NONLINEARITY_RELU,
  WG_NONLINEARITY_TANH,
  WG_NONLINEARITY_LINEAR,
  WG_NONLINEARITY_SIGMOID,
} WgNonlinearity;

/* The gain that PyTorch recommends. Only a leaky ReLU has a @negative_slope. */
double wg_init_gain (WgNonlinearity nonlinearity, double negative_slope);
