/* Linear layers, embeddings and dropout. */
#include "ops/nn/wg-layers.h"

#include "ops/wg-copy.h"
#include "ops/wg-create.h"
#include "ops/wg-gather.h"
#include "ops/wg-matmul.h"
#include "ops/wg-pointwise.h"
#include "ops/wg-products.h"
#include "ops/wg-random.h"
#include "ops/wg-record.h"
#include "ops/wg-reduce.h"
#include "ops/wg-view.h"

WgTensor *
wg_linear (WgScope *s, WgTensor *x, WgTensor *weight, WgTensor *bias)
{
  if (!wg_check_ndim (s, "linear", weight, 1, 2))
    return NULL;
  weight = wg_transpose (s, weight, 0, -1);
  if (bias == NULL)
    return wg_matmul (s, x, weight, NULL);
  if (!wg_check_same_dtype (s, "linear", x, bias) || !wg_check_same_dtype (s, "linear", x, weight))
    return NULL;

  WgTensor *product = wg_matmul (s, wg_widen_factor (s, x), wg_widen_factor (s, weight), NULL);
  if (!product || !wg_check_broadcasts_to (s, bias, &product->layout))
    return NULL;
  return wg_named (wg_cast (s, wg_add (s, product, bias), x->dtype),
                   x->ndim == 2 ? "AddmmBackward0" : "UnsafeViewBackward0");
}

WgTensor *
wg_embedding (WgScope *s, WgTensor *tokens, WgTensor *table, const int64_t *padding_row)
{
  if (!wg_check_ndim (s, "embedding", table, 2, 2) || !wg_check_same_device (s, tokens, table))
    return NULL;

  WgTensor *rows = wg_check_positions (s, tokens, table, 0, FALSE);
  WgTensor *result = wg_gather_at (s, table, &rows, 1);
  if (padding_row == NULL)
    return result;

  WgTensor *padding = wg_check_positions (s, wg_int (s, *padding_row), table, 0, TRUE);
  WgTensor *is_padding = wg_unsqueeze (s, wg_map2 (s, WG_MAP_EQ, rows, padding), -1);
  return wg_where (s, is_padding, wg_detach (s, result), result);
}

WgTensor *
wg_one_hot (WgScope *s, WgTensor *labels, int64_t n_classes)
{
  if (s->error)
    return NULL;
  if (labels->dtype != WG_DTYPE_INT64)
    return wg_scope_fail (s, WG_ERROR_TYPE, _ ("%s is not defined for %s tensors."), "one_hot",
                          wg_dtype_name (labels->dtype));
  if (n_classes == -1)
    {
      WgTensor *largest = wg_reduce (s, WG_REDUCE_MAX, labels, WG_ALL_DIMS, FALSE, NULL);

      n_classes = wg_item_int (s, wg_add (s, largest, wg_int (s, 1)));
    }

  WgTensor *classes = wg_iota (s, labels->device, n_classes);
  labels = wg_check_positions (s, labels, classes, 0, FALSE);
  return wg_cast (s, wg_map2 (s, WG_MAP_EQ, wg_unsqueeze (s, labels, -1), classes), WG_DTYPE_INT64);
}

WgTensor *
wg_dropout (WgScope *s, WgTensor *x, double p, WgGenerator *generator)
{
  if (s->error || !(p >= 0 && p <= 1))
    return wg_scope_fail (s, WG_ERROR_VALUE, _ ("A probability must be from 0 to 1."));
  if (p == 0)
    return x;
  if (!wg_check_float (s, "dropout", x))
    return NULL;

  WgTensor *is_kept = wg_map2 (s, WG_MAP_GE, wg_uniform_like (s, x, generator), wg_float (s, p));
  WgTensor *factors = wg_cast (s, is_kept, x->dtype);
  if (p < 1)
    factors = wg_div (s, factors, wg_float (s, 1 - p));
  return wg_mul (s, x, factors);
}
