/* Linear layers, embeddings and dropout. */
#pragma once

#include "ops/wg-create.h"

/* x @ weight.T + bias.
 *   x       (..., in_features)
 *   weight  (out_features, in_features), or (in_features)
 *   bias    (out_features), or NULL
 *   result  (..., out_features) */
WgTensor *wg_linear (WgScope *s, WgTensor *x, WgTensor *weight, WgTensor *bias);

/* Looks up a row of @table for each of @tokens. The row @padding_row, unless NULL, gets no
 * gradient. tokens  (...) table   (rows, features) result  (..., features) */
WgTensor *wg_embedding (WgScope *s, WgTensor *tokens, WgTensor *table, const int64_t *padding_row);

/* If @n_classes is -1, the largest label is the last class.
 *   labels  (...)
 *   result  (..., n_classes) */
WgTensor *wg_one_hot (WgScope *s, WgTensor *labels, int64_t n_classes);

/* Zeroes each element with probability @p, and scales the rest to keep the mean. If @p is 0, it
 * returns @x itself and does not use @generator. */
WgTensor *wg_dropout (WgScope *s, WgTensor *x, double p, WgGenerator *generator);
