/* Activation functions that take parameters or several steps. All but wg_glu() keep the shape. */
#pragma once

#include "ops/wg-scope.h"

WgTensor *wg_leaky_relu (WgScope *s, WgTensor *x, double negative_slope);

WgTensor *wg_elu (WgScope *s, WgTensor *x, double alpha);

WgTensor *wg_celu (WgScope *s, WgTensor *x, double alpha);

WgTensor *wg_selu (WgScope *s, WgTensor *x);

/* log (1 + exp (beta * x)) / beta, or x where beta * x is above @threshold. */
WgTensor *wg_softplus (WgScope *s, WgTensor *x, double beta, double threshold);

/* log (sigmoid (x)) in one step, for use inside other ops. */
WgTensor *wg_map_log_sigmoid (WgScope *s, WgTensor *x);

/* The same with the checks, the rounding and the strides of torch.nn.functional.logsigmoid. */
WgTensor *wg_log_sigmoid (WgScope *s, WgTensor *x);

WgTensor *wg_hardtanh (WgScope *s, WgTensor *x, double least, double most);

WgTensor *wg_hardsigmoid (WgScope *s, WgTensor *x);

WgTensor *wg_hardswish (WgScope *s, WgTensor *x);

/* GELU, approximated with tanh. The exact one is WG_MAP_GELU. */
WgTensor *wg_gelu_tanh (WgScope *s, WgTensor *x);

WgTensor *wg_mish (WgScope *s, WgTensor *x);

WgTensor *wg_softsign (WgScope *s, WgTensor *x);

/* The first half of @x along @dim, times the sigmoid of the second half. */
WgTensor *wg_glu (WgScope *s, WgTensor *x, int64_t dim);
