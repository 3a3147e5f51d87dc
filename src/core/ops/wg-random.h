/* Random numbers from the distributions that are built on uniform and normal ones. */
#pragma once

#include "ops/wg-create.h"

/* Float64 numbers from 0 up to 1, with the shape and the device of @model. */
WgTensor *wg_uniform_like (WgScope *s, const WgTensor *model, WgGenerator *generator);

/* The numbers from 0 to @count - 1, in a random order. */
WgTensor *wg_random_permutation (WgScope *s, WgDevice *device, WgDtype dtype, int64_t count,
                                 WgGenerator *generator);

/* A normal number for each pair of @mean and @std, which broadcast. */
WgTensor *wg_random_normal (WgScope *s, WgTensor *mean, WgTensor *std, WgGenerator *generator);

/* Ones with the probabilities @p, and otherwise zeros, with the shape and the type of @model. */
WgTensor *wg_bernoulli_like (WgScope *s, const WgTensor *model, WgTensor *p,
                             WgGenerator *generator);

/* Exponential numbers with the shape and the type of @model. */
WgTensor *wg_exponential_like (WgScope *s, const WgTensor *model, double rate,
                               WgGenerator *generator);

/* Draws classes. @weights is (classes) or (rows, classes), and the result (count) or (rows, count).
 */
WgTensor *wg_multinomial (WgScope *s, WgTensor *weights, int64_t count, gboolean replacement,
                          WgGenerator *generator);
