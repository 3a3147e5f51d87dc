/* Scaled dot-product attention. */
#pragma once

#include "ops/wg-create.h"

typedef struct
{
  /* NULL, or it broadcasts to (..., n_queries, n_keys). A bool mask says which keys each query may
   * see, and any other is added to the scores. */
  WgTensor *mask;
  gboolean is_causal;  /* query i sees keys 0 to i */
  const double *scale; /* NULL for 1 / sqrt (head_size) */
  double dropout;
  WgGenerator *generator; /* needed only for dropout */
} WgAttentionOptions;

/* softmax (query @ key.T * scale) @ value.
 *   query   (..., n_queries, head_size)
 *   key     (..., n_keys, head_size)
 *   value   (..., n_keys, value_size)
 *   result  (..., n_queries, value_size) */
WgTensor *wg_attention (WgScope *s, WgTensor *query, WgTensor *key, WgTensor *value,
                        const WgAttentionOptions *options);
