/* Picking and placing elements, built on wg-gather.h and wg-index.h. */
#include "ops/wg-pick.h"

#include "ops/wg-arithmetic.h"
#include "ops/wg-copy.h"
#include "ops/wg-gather.h"
#include "ops/wg-index.h"
#include "ops/wg-pointwise.h"
#include "ops/wg-record.h"
#include "ops/wg-reduce.h"
#include "ops/wg-sort.h"
#include "ops/wg-view.h"

WgTensor *
wg_take (WgScope *s, WgTensor *x, WgTensor *index)
{
  WgTensor *flat = wg_flatten (s, x, 0, -1);
  WgTensor *positions = wg_check_positions (s, index, flat, 0, TRUE);

  return wg_gather_at (s, flat, &positions, 1);
}

WgTensor *
wg_take_along_dim (WgScope *s, WgTensor *x, WgTensor *index, int64_t dim)
{
  if (s->error || !wg_check_ndim (s, "take_along_dim", index, MAX (x->ndim, 1), x->ndim))
    return NULL;
  dim = wg_wrap_dim_of (s, x, dim);
  if (dim < 0)
    return NULL;

  WgLayout shape = x->layout;
  shape.shape[dim] = 1;
  wg_broadcast_shape (s, &shape, index->shape, index->ndim);
  index = wg_expand (s, wg_check_positions (s, index, x, dim, TRUE), shape.shape, shape.ndim);
  shape.shape[dim] = -1;
  return wg_gather (s, wg_expand (s, x, shape.shape, shape.ndim), dim, index);
}

WgTensor *
wg_scatter_with_history (WgScope *s, WgTensor *x, int64_t dim, WgTensor *index, WgTensor *source,
                         gboolean accumulate)
{
  WgTensor *result = wg_scatter (s, x, dim, index, source, accumulate);

  if (result == NULL)
    return NULL;

  /* Even if nothing was written, the result depends on the source. */
  if (index->numel == 0 && !wg_tensor_requires_grad (result) && wg_is_recording (s, &source, 1))
    {
      WgFormula flat = { .result = wg_clone (s, result), .inputs = { source } };

      result = wg_record_formula (s, &flat);
    }
  if (accumulate)
    return wg_named (result, "ScatterAddBackward0");
  return wg_named (result, source->is_number ? "ScatterBackward1" : "ScatterBackward0");
}

WgTensor *
wg_index_add (WgScope *s, WgTensor *x, int64_t dim, WgTensor *index, WgTensor *source,
              WgTensor *alpha)
{
  if (!wg_check_same_dtype (s, "index_add", x, source))
    return NULL;
  if (alpha)
    source = wg_mul (s, source, wg_cast (s, alpha, source->dtype));
  return wg_index_copy (s, x, dim, index, source, TRUE);
}

WgTensor *
wg_index_fill (WgScope *s, WgTensor *x, int64_t dim, WgTensor *index, WgTensor *value)
{
  WgTensor *counts;

  if (!wg_check_ndim (s, "index_fill", value, 0, 0))
    return NULL;

  /* A position that is listed twice must count once in the value's gradient. */
  if (index->ndim == 1 && wg_is_recording (s, &value, 1))
    index = wg_unique (s, index, TRUE, NULL, &counts);
  return wg_index_copy (s, x, dim, index, value, FALSE);
}

/* Broadcasts @x and @mask together, to one dimension at least. Returns the mask as an index. */
static WgIndex
align_mask (WgScope *s, WgTensor **x, WgTensor *mask)
{
  WgIndex index = { .kind = WG_INDEX_TENSOR };
  WgLayout shape = { .ndim = 1, .shape = { 1 } };

  if (!wg_check_mask (s, mask))
    return index;
  wg_broadcast_shape (s, &shape, (*x)->shape, (*x)->ndim);
  wg_broadcast_shape (s, &shape, mask->shape, mask->ndim);
  *x = wg_expand (s, *x, shape.shape, shape.ndim);
  index.tensor = wg_expand (s, mask, shape.shape, shape.ndim);
  return index;
}

WgTensor *
wg_masked_select (WgScope *s, WgTensor *x, WgTensor *mask)
{
  WgIndex index = align_mask (s, &x, mask);

  return wg_index (s, x, &index, 1);
}

WgTensor *
wg_masked_scatter (WgScope *s, WgTensor *x, WgTensor *mask, WgTensor *source)
{
  gboolean is_scalar = !s->error && x->ndim == 0 && mask->ndim == 0;
  WgIndex index = align_mask (s, &x, mask);
  int64_t count = wg_item_int (s, wg_sum (s, index.tensor, WG_ALL_DIMS, FALSE));
  WgTensor *values = wg_narrow (s, wg_flatten (s, source, 0, -1), 0, 0, count);
  WgTensor *result = wg_index_put (s, wg_clone (s, wg_contiguous (s, x)), &index, 1, values, FALSE);

  if (is_scalar)
    return wg_own (wg_view (s, result, NULL, 0));
  return result;
}
