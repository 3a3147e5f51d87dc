/* Arrangements that are built on those of wg-join.h. Those that take @parts overwrite that array.
 */
#include "ops/wg-arrange.h"

#include "ops/wg-copy.h"
#include "ops/wg-create.h"
#include "ops/wg-gather.h"
#include "ops/wg-join.h"
#include "ops/wg-pointwise.h"
#include "ops/wg-record.h"
#include "ops/wg-reduce.h"
#include "ops/wg-reshape.h"
#include "ops/wg-view.h"

WgTensor *
wg_vstack (WgScope *s, WgTensor **parts, int count)
{
  for (int i = 0; i < count; i++)
    parts[i] = wg_at_least (s, parts[i], 2);
  return wg_cat (s, parts, count, 0);
}

WgTensor *
wg_hstack (WgScope *s, WgTensor **parts, int count)
{
  for (int i = 0; i < count; i++)
    parts[i] = wg_at_least (s, parts[i], 1);

  gboolean are_vectors = !s->error && count > 0 && parts[0]->ndim == 1;
  return wg_cat (s, parts, count, are_vectors ? 0 : 1);
}

WgTensor *
wg_dstack (WgScope *s, WgTensor **parts, int count)
{
  for (int i = 0; i < count; i++)
    parts[i] = wg_at_least (s, parts[i], 3);
  return wg_cat (s, parts, count, 2);
}

WgTensor *
wg_column_stack (WgScope *s, WgTensor **parts, int count)
{
  for (int i = 0; i < count; i++)
    while (!s->error && parts[i]->ndim < 2)
      parts[i] = wg_unsqueeze (s, parts[i], -1);
  return wg_cat (s, parts, count, 1);
}

WgTensor *
wg_block_diag (WgScope *s, WgTensor **parts, int count)
{
  if (s->error)
    return NULL;

  /* Each width is capped so that their sum cannot overflow. */
  WgDtype dtype = wg_result_dtype (s, parts, count);
  int64_t width = 0;
  for (int i = 0; i < count; i++)
    {
      wg_check_ndim (s, "block_diag", parts[i], 0, 2);
      parts[i] = wg_with_leading_dims (s, parts[i], 2);
      if (parts[i] == NULL)
        return NULL;
      width += MIN (parts[i]->shape[1], G_MAXINT32);
    }

  int64_t before = 0;
  for (int i = 0; i < count; i++)
    {
      int64_t own = parts[i]->shape[1];
      int64_t widths[] = { before, width - before - own };

      parts[i] = wg_pad (s, parts[i], widths, 2, WG_PAD_CONSTANT, wg_int (s, 0));
      before += MIN (own, G_MAXINT32);
    }
  return wg_cast (s, wg_cat (s, parts, count, 0), dtype);
}

WgTensor *
wg_tile (WgScope *s, WgTensor *x, const int64_t *counts, int n_counts)
{
  int64_t all_counts[WG_MAX_DIMS];

  if (s->error || n_counts >= x->ndim)
    return wg_repeat (s, x, counts, n_counts);

  int missing = x->ndim - n_counts;
  for (int i = 0; i < x->ndim; i++)
    all_counts[i] = i < missing ? 1 : counts[i - missing];
  return wg_repeat (s, x, all_counts, x->ndim);
}

WgTensor *
wg_rot90 (WgScope *s, WgTensor *x, int64_t turns, int64_t from, int64_t to)
{
  if (s->error)
    return NULL;

  WgDims both = wg_dims_from_list (s, (int64_t[]){ from, to }, 2, x->ndim);
  turns &= 3;
  if (turns == 0)
    return wg_contiguous (s, wg_clone (s, x));
  if (turns == 2)
    return wg_flip (s, x, both);

  int reversed = wg_wrap_dim_of (s, x, turns == 1 ? to : from);
  return wg_own (wg_transpose (s, wg_flip (s, x, WG_DIM (reversed)), from, to));
}

WgTensor *
wg_roll_flat (WgScope *s, WgTensor *x, int64_t shift)
{
  WgTensor *row = wg_roll (s, wg_flatten (s, x, 0, -1), shift, 0);

  if (row == NULL)
    return NULL;
  return wg_own (wg_view (s, row, x->shape, x->ndim));
}

WgTensor *
wg_diag (WgScope *s, WgTensor *x, int64_t offset)
{
  if (!wg_check_ndim (s, "diag", x, 1, 2))
    return NULL;
  if (x->ndim == 1)
    return wg_diag_embed (s, x, offset);
  return wg_named (wg_clone (s, wg_diagonal (s, x, offset, 0, 1)), "DiagonalBackward0_copy");
}

WgTensor *
wg_triangle_indices (WgScope *s, WgDevice *device, int64_t rows, int64_t columns, gboolean upper,
                     int64_t diagonal)
{
  WgTensor *matrix = wg_empty (s, device, WG_DTYPE_BOOL, (int64_t[]){ rows, columns }, 2);
  WgTensor *is_kept = wg_triangle (s, wg_fill (s, matrix, wg_int (s, 1)), upper, diagonal);

  return wg_own (wg_transpose (s, wg_nonzero (s, is_kept), 0, 1));
}
