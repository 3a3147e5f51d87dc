/* Scaled dot-product attention. */
#include "ops/nn/wg-attention.h"

#include <math.h>

#include "ops/nn/wg-layers.h"
#include "ops/wg-copy.h"
#include "ops/wg-create.h"
#include "ops/wg-join.h"
#include "ops/wg-matmul.h"
#include "ops/wg-pointwise.h"
#include "ops/wg-reduce.h"
#include "ops/wg-view.h"

static gboolean
check_operand (WgScope *s, const WgTensor *operand, const WgTensor *query)
{
  const char *op = "scaled_dot_product_attention";

  return wg_check_ndim (s, op, operand, 2, WG_MAX_DIMS)
         && wg_check_same_dtype (s, op, query, operand) && wg_check_float (s, op, query);
}

/* A bool (n_queries, n_keys) matrix that is true on the diagonal and below it. */
static WgTensor *
causal_mask (WgScope *s, const WgTensor *scores)
{
  WgTensor *yes = wg_to (s, wg_bool (s, TRUE), scores->device, WG_DTYPE_BOOL);

  return wg_triangle (s, wg_expand (s, yes, scores->shape + scores->ndim - 2, 2), FALSE, 0);
}

static WgTensor *
apply_mask (WgScope *s, WgTensor *scores, WgTensor *mask)
{
  if (!wg_check_broadcasts_to (s, mask, &scores->layout))
    return NULL;
  if (mask->dtype == WG_DTYPE_BOOL)
    return wg_where (s, mask, scores, wg_float (s, -INFINITY));
  return wg_add (s, scores, mask);
}

/* The softmax over the keys. A query that may see no key gets zeros, not NaN. */
static WgTensor *
weigh_keys (WgScope *s, WgTensor *scores)
{
  if (s->error)
    return NULL;

  WgTensor *is_hidden = wg_map2 (s, WG_MAP_EQ, scores, wg_float (s, -INFINITY));
  WgTensor *sees_nothing =
      wg_reduce (s, WG_REDUCE_ALL, is_hidden, WG_DIM (scores->ndim - 1), TRUE, NULL);
  WgTensor *safe_scores = wg_where (s, sees_nothing, wg_int (s, 0), scores);
  WgTensor *weights = wg_scan (s, WG_SCAN_SOFTMAX, safe_scores, -1, NULL);
  return wg_where (s, sees_nothing, wg_int (s, 0), weights);
}

WgTensor *
wg_attention (WgScope *s, WgTensor *query, WgTensor *key, WgTensor *value,
              const WgAttentionOptions *options)
{
  if (!check_operand (s, query, query) || !check_operand (s, key, query)
      || !check_operand (s, value, query))
    return NULL;
  if (options->mask && options->is_causal)
    return wg_scope_fail (s, WG_ERROR_FAILED, _ ("Give attn_mask or is_causal, not both."));

  int64_t head_size = query->shape[query->ndim - 1];
  double scale = options->scale ? *options->scale : 1 / sqrt (MAX (head_size, 1));
  WgTensor *keys_as_columns = wg_transpose (s, wg_widen (s, key), -2, -1);
  WgTensor *scores = wg_matmul (s, wg_widen (s, query), keys_as_columns, NULL);

  scores = wg_mul (s, scores, wg_float (s, scale));
  if (s->error)
    return NULL;
  if (options->is_causal)
    scores = apply_mask (s, scores, causal_mask (s, scores));
  else if (options->mask)
    scores = apply_mask (s, scores, options->mask);

  WgTensor *weights = wg_dropout (s, weigh_keys (s, scores), options->dropout, options->generator);
  return wg_cast (s, wg_matmul (s, weights, wg_widen (s, value), NULL), query->dtype);
}
