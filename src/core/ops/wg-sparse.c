/* Sparse tensors, as gathers and scatters on their indices and values. */
#include "ops/wg-sparse.h"

#include "ops/wg-copy.h"
#include "ops/wg-create.h"
#include "ops/wg-gather.h"
#include "ops/wg-join.h"
#include "ops/wg-pointwise.h"
#include "ops/wg-record.h"
#include "ops/wg-reduce.h"
#include "ops/wg-sort.h"
#include "ops/wg-view.h"

/* Makes the sparse tensor. It shares the autograd node of its values, which gets that @name. */
static WgTensor *
assemble (WgScope *s, WgTensor *indices, WgTensor *values, const WgLayout *shape,
          gboolean coalesced, const char *name)
{
  WgTensor *x;
  WgLayout layout;
  int64_t numel;

  values = wg_named (wg_own (wg_alias (s, values)), name);
  if (s->error || !wg_shape_check (shape->shape, shape->ndim, WG_DTYPE_BOOL, &numel, &s->error))
    return NULL;
  wg_layout_init (&layout, shape->shape, shape->ndim);
  memset (layout.strides, 0, sizeof layout.strides);
  x = wg_tensor_new_for_storage (wg_storage_ref (values->storage), values->dtype, &layout);
  x->sparse_indices = wg_tensor_alias (indices);
  x->sparse_values = wg_tensor_ref (values);
  x->is_coalesced = coalesced || values->shape[0] < 2;
  x->node = values->node ? wg_node_ref (values->node) : NULL;
  return wg_scope_take (s, x);
}

/* Passes on what autograd must know about the sparse tensor @x, from which @result was made. */
static WgTensor *
inherit (WgTensor *result, const WgTensor *x)
{
  if (result)
    result->needs_dense_grad = x->needs_dense_grad;
  return result;
}

static gboolean
fit_together (const WgTensor *indices, const WgTensor *values, const int64_t *shape, int ndim)
{
  int64_t sparse_dims = indices->shape[0];
  int dense_dims = values->ndim - 1;

  if (sparse_dims < 1 || sparse_dims > WG_MAX_DIMS - dense_dims
      || indices->shape[1] != values->shape[0])
    return FALSE;
  if (shape == NULL)
    return TRUE;
  return ndim == sparse_dims + dense_dims
         && memcmp (shape + sparse_dims, values->shape + 1, dense_dims * sizeof *shape) == 0;
}

WgTensor *
wg_sparse_new (WgScope *s, WgTensor *indices, WgTensor *values, const int64_t *shape, int ndim)
{
  WgLayout layout = { 0 };
  int64_t sparse_dims;

  if (!wg_check_ndim (s, "sparse_coo_tensor", indices, 2, 2)
      || !wg_check_ndim (s, "sparse_coo_tensor", values, 1, WG_MAX_DIMS))
    return NULL;
  sparse_dims = indices->shape[0];
  if (!fit_together (indices, values, shape, ndim))
    return wg_scope_fail (
        s, WG_ERROR_SHAPE,
        _ ("Indices of shape %s and values of shape %s do not fit each other or the size."),
        wg_shape_text (indices), wg_shape_text (values));
  indices = wg_to (s, indices, values->device, WG_DTYPE_INT64);
  for (; layout.ndim < sparse_dims && !s->error; layout.ndim++)
    {
      WgTensor *row = wg_select (s, indices, 0, layout.ndim);
      int64_t least = 0;
      int64_t most = -1;

      if (values->shape[0] > 0)
        {
          least = wg_item_int (s, wg_reduce (s, WG_REDUCE_MIN, row, WG_ALL_DIMS, FALSE, NULL));
          most = wg_item_int (s, wg_reduce (s, WG_REDUCE_MAX, row, WG_ALL_DIMS, FALSE, NULL));
        }
      layout.shape[layout.ndim] = shape ? shape[layout.ndim] : MIN (most, G_MAXINT64 - 1) + 1;
      if (least < 0 || most >= layout.shape[layout.ndim])
        wg_refuse_index (s, least < 0 ? least : most, layout.ndim, layout.shape[layout.ndim]);
    }
  for (int i = 1; i < values->ndim; i++)
    layout.shape[layout.ndim++] = values->shape[i];
  return assemble (s, indices, values, &layout, FALSE,
                   "SparseCooTensorWithDimsAndTensorsBackward0");
}

WgTensor *
wg_sparse_with_values (WgScope *s, WgTensor *x, WgTensor *values)
{
  if (s->error)
    return NULL;

  WgTensor *indices = wg_to (s, x->sparse_indices, values->device, WG_DTYPE_INT64);
  if (indices == x->sparse_indices)
    indices = wg_clone (s, indices);

  const char *name = values->node ? values->node->name : "AliasBackward0";
  return inherit (assemble (s, indices, values, &x->layout, x->is_coalesced, name), x);
}

WgTensor *
wg_sparse_clone (WgScope *s, WgTensor *x)
{
  return s->error ? NULL : wg_sparse_with_values (s, x, wg_clone (s, x->sparse_values));
}

/* The indices may have been changed since they were checked, so they are checked again. */
static int
list_positions (WgScope *s, const WgTensor *x, WgTensor *indices, WgTensor **positions)
{
  int count = indices->shape[0];

  for (int i = 0; i < count; i++)
    positions[i] = wg_check_positions (s, wg_select (s, indices, 0, i), x, i, FALSE);
  return count;
}

WgTensor *
wg_coalesce (WgScope *s, WgTensor *x)
{
  WgTensor *rows;
  WgTensor *place;
  WgTensor *counts;
  WgTensor *values;
  WgLayout shape;

  if (s->error)
    return NULL;
  if (x->is_coalesced)
    return x;
  rows = wg_unique (s, wg_transpose (s, x->sparse_indices, 0, 1), TRUE, &place, &counts);
  if (rows == NULL)
    return NULL;
  wg_layout_copy (&shape, &x->sparse_values->layout);
  shape.shape[0] = rows->shape[0];
  values = wg_scatter_at (s, wg_zeros (s, x->device, x->dtype, shape.shape, shape.ndim), &place, 1,
                          x->sparse_values, TRUE);
  rows = wg_contiguous (s, wg_transpose (s, rows, 0, 1));
  return inherit (assemble (s, rows, values, &x->layout, TRUE, "CoalesceBackward0"), x);
}

/* Entries at one position each hold that position's whole gradient, so they are averaged. */
WgTensor *
wg_sparse_get_grad (WgScope *s, WgTensor *x)
{
  WgTensor *grad = x->sparse_values->grad;
  WgTensor *sums;
  WgTensor *counts;

  if (!grad)
    return NULL;
  sums = wg_coalesce (s, wg_sparse_with_values (s, x, grad));
  counts = wg_coalesce (
      s, wg_sparse_with_values (s, x, wg_fill (s, wg_zeros_like (s, grad), wg_int (s, 1))));
  if (s->error)
    return NULL;
  return wg_sparse_with_values (s, sums, wg_div (s, sums->sparse_values, counts->sparse_values));
}

WgTensor *
wg_to_dense (WgScope *s, WgTensor *x)
{
  WgTensor *positions[WG_MAX_DIMS];
  int count;

  if (s->error)
    return NULL;
  if (!wg_tensor_is_sparse (x))
    return x;
  count = list_positions (s, x, x->sparse_indices, positions);
  return wg_named (wg_scatter_at (s, wg_zeros (s, x->device, x->dtype, x->shape, x->ndim),
                                  positions, count, x->sparse_values, TRUE),
                   "ToDenseBackward0");
}

WgTensor *
wg_to_sparse (WgScope *s, WgTensor *x, int64_t sparse_dims)
{
  WgTensor *positions[WG_MAX_DIMS];
  WgTensor *indices;

  if (s->error)
    return NULL;
  if (wg_tensor_is_sparse (x))
    return x;
  if (sparse_dims < 1 || sparse_dims > x->ndim)
    return wg_scope_fail (s, WG_ERROR_SHAPE,
                          _ ("A tensor of shape %s cannot have %lld sparse dimensions."),
                          wg_shape_text (x), (long long) sparse_dims);
  indices =
      wg_nonzero (s, wg_reduce (s, WG_REDUCE_ANY, x, WG_ALL_DIMS << sparse_dims, FALSE, NULL));
  indices = wg_contiguous (s, wg_transpose (s, indices, 0, 1));
  if (indices == NULL)
    return NULL;

  WgTensor *values = wg_gather_at (s, x, positions, list_positions (s, x, indices, positions));
  WgTensor *result = assemble (s, indices, values, &x->layout, TRUE, "ToSparseBackward1");
  if (result)
    result->needs_dense_grad = wg_tensor_requires_grad (result);
  return result;
}

static gboolean
check_matrix (WgScope *s, const WgTensor *x)
{
  if (!s->error && (x->ndim != 2 || x->sparse_values->ndim != 1))
    wg_scope_fail (s, WG_ERROR_SHAPE,
                   _ ("Expected a matrix with two sparse dimensions, not shape %s."),
                   wg_shape_text (x));
  return !s->error;
}

WgTensor *
wg_sparse_transpose (WgScope *s, WgTensor *x)
{
  if (!check_matrix (s, x))
    return NULL;

  WgLayout shape = { .ndim = 2, .shape = { x->shape[1], x->shape[0] } };
  WgTensor *indices = wg_flip (s, x->sparse_indices, WG_DIM (0));
  return inherit (assemble (s, indices, x->sparse_values, &shape, FALSE, "TBackward0"), x);
}

WgTensor *
wg_sparse_matmul (WgScope *s, WgTensor *a, WgTensor *b)
{
  WgTensor *positions[2];
  WgTensor *terms;
  WgTensor *result;

  if (!wg_check_ndim (s, "matmul", a, 1, 2) || !wg_check_ndim (s, "matmul", b, 1, 2)
      || !wg_check_same_device (s, a, b) || !wg_check_same_dtype (s, "matmul", a, b))
    return NULL;
  if (a->dtype == WG_DTYPE_BOOL)
    return wg_refuse_dtype (s, "matmul", a->dtype);
  if (wg_tensor_is_sparse (a) && wg_tensor_is_sparse (b))
    return wg_scope_fail (
        s, WG_ERROR_UNSUPPORTED,
        _ ("One side of a sparse product must be dense. Call .to_dense() on it."));
  if (a->shape[a->ndim - 1] != b->shape[0])
    return wg_scope_fail (
        s, WG_ERROR_SHAPE,
        _ ("The shapes %s and %s cannot be multiplied: %lld columns meet %lld rows."),
        wg_shape_text (a), wg_shape_text (b), (long long) a->shape[a->ndim - 1],
        (long long) b->shape[0]);
  if (wg_tensor_is_sparse (b))
    {
      result = wg_sparse_matmul (s, wg_sparse_transpose (s, b), wg_transpose (s, a, 0, -1));
      return wg_named (wg_own (wg_contiguous (s, wg_transpose (s, result, 0, -1))), "MmBackward0");
    }
  if (!check_matrix (s, a))
    return NULL;
  list_positions (s, a, a->sparse_indices, positions);
  terms =
      wg_mul (s, wg_gather_at (s, b, &positions[1], 1), wg_along (s, a->sparse_values, 0, b->ndim));
  result =
      wg_zeros (s, a->device, a->dtype, (int64_t[]){ a->shape[0], b->shape[b->ndim - 1] }, b->ndim);
  return wg_named (wg_scatter_at (s, result, positions, 1, terms, TRUE),
                   b->ndim == 2 ? "MmBackward0" : "MvBackward0");
}

static WgTensor *
add_sparse (WgScope *s, WgMapOp op, WgTensor *a, WgTensor *b)
{
  WgTensor *indices[] = { a->sparse_indices, b->sparse_indices };
  WgTensor *values[] = { a->sparse_values,
                         op == WG_MAP_SUB ? wg_neg (s, b->sparse_values) : b->sparse_values };
  WgTensor *sum =
      wg_sparse_new (s, wg_cat (s, indices, 2, 1), wg_cat (s, values, 2, 0), a->shape, a->ndim);

  if (sum)
    sum->needs_dense_grad = a->needs_dense_grad || b->needs_dense_grad;
  return wg_coalesce (s, sum);
}

WgTensor *
wg_sparse_map (WgScope *s, WgMapOp op, WgTensor *x)
{
  x = wg_coalesce (s, x);
  if (x == NULL)
    return NULL;
  return wg_sparse_with_values (s, x, wg_map1 (s, op, x->sparse_values));
}

WgTensor *
wg_sparse_arithmetic (WgScope *s, WgMapOp op, WgTensor *a, WgTensor *b)
{
  const char *name = wg_map_get_info (op)->name;

  if (s->error)
    return NULL;
  if (op == WG_MAP_MUL && a->ndim == 0)
    return wg_sparse_arithmetic (s, op, b, a);
  if ((op == WG_MAP_MUL || op == WG_MAP_DIV) && b->ndim == 0)
    return wg_sparse_with_values (s, a, wg_map2 (s, op, a->sparse_values, b));
  if ((op != WG_MAP_ADD && op != WG_MAP_SUB) || !wg_tensor_is_sparse (b))
    return wg_scope_fail (s, WG_ERROR_UNSUPPORTED,
                          _ ("%s does not take a sparse tensor. Call .to_dense() on it first."),
                          name);
  if (!wg_check_same_shape (s, name, a, b))
    return NULL;
  if (wg_tensor_is_sparse (a))
    return add_sparse (s, op, a, b);
  return wg_map2 (s, op, a, wg_to_dense (s, b));
}

WgTensor *
wg_sparse_zeros (WgScope *s, WgDevice *device, WgDtype dtype, const int64_t *shape, int ndim)
{
  WgTensor *indices = wg_empty (s, device, WG_DTYPE_INT64, (int64_t[]){ ndim, 0 }, 2);
  WgTensor *values = wg_empty (s, device, dtype, (int64_t[]){ 0 }, 1);

  return wg_sparse_new (s, indices, values, shape, ndim);
}
