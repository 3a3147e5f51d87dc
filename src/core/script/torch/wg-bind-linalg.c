/* Products of vectors and matrices, and linear algebra. */
#include "ops/wg-join.h"
#include "ops/wg-linalg.h"
#include "ops/wg-matmul.h"
#include "ops/wg-sparse.h"
#include "ops/wg-statistics.h"
#include "script/torch/wg-binding.h"
#include <math.h>

static WgTensor *
refuse_dense_gradient (WgScope *s, const WgFormula *op, WgTensor *grad, int input)
{
  return wg_scope_fail (
      s, WG_ERROR_UNSUPPORTED,
      _ ("The gradient of this product's sparse operand would be dense. Use torch.sparse.mm() for the stored entries only, or .to_dense() for all."));
}

/* PyTorch's plain products give a gradient to entries that are not stored, which has no place here.
 */
static WgTensor *
guard_gradient (WgScope *s, WgTensor *x)
{
  if (s->error || !x->needs_dense_grad || s->no_grad)
    return x;
  if (x->is_coalesced && x->sparse_values->numel == x->numel)
    return x;

  WgFormula guard = { .result = wg_detach (s, x->sparse_values),
                      .inputs = { x->sparse_values },
                      .gradient = refuse_dense_gradient };
  return wg_sparse_with_values (s, x, wg_record_formula (s, &guard));
}

WgTensor *
wg_any_matmul (WgScope *s, WgTensor *a, WgTensor *b, WgTensor *out)
{
  if (!s->error && (wg_tensor_is_sparse (a) || wg_tensor_is_sparse (b)))
    return wg_sparse_matmul (s, guard_gradient (s, a), guard_gradient (s, b));
  return wg_matmul (s, a, b, &(WgMatmulOptions){ .out = out });
}

WgTensor *
wg_widen_factor (WgScope *s, WgTensor *x)
{
  return !s->error && wg_device_is_cpu (x->device) ? wg_widen (s, x) : x;
}

WG_BINDING (matmul)
{
  return wg_any_matmul (s, a[0].tensor, a[1].tensor, call->out);
}

/* The data of a product that takes only these numbers of dimensions. */
#define RANKS(a, b) ((a) *4 + (b))

static WgTensor *
strict_product (WgScope *s, const WgOpCall *call, WgTensor *a, WgTensor *b, WgTensor *out)
{
  int rank_a = call->data / 4;
  int rank_b = call->data % 4;

  if (!wg_check_ndim (s, call->name, a, rank_a, rank_a)
      || !wg_check_ndim (s, call->name, b, rank_b, rank_b))
    return NULL;
  if (rank_a == 3 && a->shape[0] != b->shape[0])
    return wg_scope_fail (s, WG_ERROR_SHAPE, _ ("The batches of shapes %s and %s differ in size."),
                          wg_shape_text (a), wg_shape_text (b));
  return wg_any_matmul (s, a, b, out);
}

WG_BINDING (product)
{
  return strict_product (s, call, a[0].tensor, a[1].tensor, call->out);
}

WG_BINDING (sparse_product)
{
  WgTensor *left = a[0].tensor;
  WgTensor *right = a[1].tensor;

  if (wg_tensor_is_sparse (left) && wg_check_ndim (s, call->name, right, 2, 2))
    return wg_sparse_matmul (s, left, right);
  return strict_product (s, call, left, right, NULL);
}

WG_BINDING (add_product)
{
  WgTensor *x = a[0].tensor;
  WgTensor *left = a[1].tensor;
  WgTensor *right = a[2].tensor;
  WgTensor *result;
  WgDtype dtype = x->dtype;

  if (!wg_check_same_dtype (s, call->name, x, left)
      || !wg_check_same_dtype (s, call->name, x, right))
    return NULL;

  /* A product may overflow a half before it is scaled. */
  if (wg_given (a[3]) || wg_given (a[4]))
    {
      x = wg_widen (s, x);
      left = wg_widen (s, left);
      right = wg_widen (s, right);
    }
  left = wg_widen_factor (s, left);
  right = wg_widen_factor (s, right);
  if (!(result = strict_product (s, call, left, right, NULL))
      || !wg_check_broadcasts_to (s, x, &result->layout))
    return NULL;
  result = wg_given (a[4]) ? wg_mul (s, result, wg_cast (s, a[4].tensor, x->dtype)) : result;
  if (wg_item_double (s, a[3].tensor) != 0)
    result =
        wg_add (s, result, wg_given (a[3]) ? wg_mul (s, x, wg_cast (s, a[3].tensor, x->dtype)) : x);
  return wg_cast (s, result, dtype);
}

WG_BINDING (outer)
{
  if (!wg_check_ndim (s, call->name, a[0].tensor, 1, 1)
      || !wg_check_ndim (s, call->name, a[1].tensor, 1, 1))
    return NULL;
  return wg_mul (s, wg_unsqueeze (s, a[0].tensor, 1), a[1].tensor);
}

/* Moves the listed dimensions of @x last, and makes them and the rest one each. The sizes of the
 * rest are added to @shape. */
static WgTensor *
as_matrix (WgScope *s, WgTensor *x, const int64_t *dims, int count, int64_t *shape, int *ndim)
{
  WgDims summed = count > 0 ? wg_dims_from_list (s, dims, count, x->ndim) : 0;
  int64_t order[WG_MAX_DIMS];
  int next = 0;

  if (!wg_check_ndim (s, "tensordot", x, count, WG_MAX_DIMS))
    return NULL;
  for (int i = 0; i < x->ndim; i++)
    if (!(summed & WG_DIM (i)))
      {
        order[next++] = i;
        shape[(*ndim)++] = x->shape[i];
      }
  memcpy (order + next, dims, count * sizeof *dims);
  return wg_reshape_to (s, wg_permute (s, x, order, x->ndim), wg_dims_count (x, ~summed),
                        wg_dims_count (x, summed));
}

static WgTensor *
contract (WgScope *s, WgTensor *a, WgTensor *b, const int64_t *a_dims, const int64_t *b_dims,
          int count)
{
  int64_t shape[2 * WG_MAX_DIMS];
  int ndim = 0;
  WgTensor *left = as_matrix (s, a, a_dims, count, shape, &ndim);
  WgTensor *right = as_matrix (s, b, b_dims, count, shape, &ndim);

  for (int i = 0; i < count && !s->error; i++)
    if (a->shape[wg_wrap_dim (s, a_dims[i], a->ndim)]
        != b->shape[wg_wrap_dim (s, b_dims[i], b->ndim)])
      wg_scope_fail (s, WG_ERROR_SHAPE,
                     _ ("The contracted dimensions of shapes %s and %s differ in size."),
                     wg_shape_text (a), wg_shape_text (b));
  return wg_own (
      wg_view (s, wg_matmul (s, left, wg_transpose (s, right, 0, 1), NULL), shape, ndim));
}

WG_BINDING (inner)
{
  if (a[0].tensor->ndim == 0 || a[1].tensor->ndim == 0)
    return wg_mul (s, a[0].tensor, a[1].tensor);
  return contract (s, a[0].tensor, a[1].tensor, (int64_t[]){ -1 }, (int64_t[]){ -1 }, 1);
}

WG_BINDING (tensordot)
{
  const WgSequence *pair = wg_value_get_sequence (a[2].value);
  int64_t count = wg_given (a[2]) && !pair ? a[2].integer : 2;
  WgIntegers dims[2];

  for (int side = 0; side < 2; side++)
    {
      dims[side].count = count >= 0 && count <= WG_MAX_DIMS ? count : -1;
      for (int i = 0; i < dims[side].count; i++)
        dims[side].values[i] = side == 0 ? i - count : i;
      if (pair && pair->length == 2
          && !wg_value_to_integers (pair->items[side], &dims[side], &s->error))
        return NULL;
    }
  if (dims[0].count < 0 || dims[0].count != dims[1].count
      || (call->data && (!pair || pair->length != 2)))
    return wg_scope_fail (s, WG_ERROR_SHAPE,
                          _ ("dims is a count, or two lists of dimensions of one length."));
  return contract (s, a[0].tensor, a[1].tensor, dims[0].values, dims[1].values, dims[0].count);
}

WG_BINDING (einsum)
{
  return wg_einsum (s, a[0].text, a[1].tensors, a[1].count);
}

WG_BINDING (kron)
{
  WgTensor *x = a[0].tensor;
  WgTensor *y = a[1].tensor;
  WgTensor *result;
  int ndim = MAX (x->ndim, y->ndim);

  while (x && y && (x->ndim < ndim || y->ndim < ndim))
    *(x->ndim < ndim ? &x : &y) = wg_unsqueeze (s, x->ndim < ndim ? x : y, 0);
  for (int dim = ndim - 1; dim >= 0; dim--)
    {
      x = wg_unsqueeze (s, x, dim + 1);
      y = wg_unsqueeze (s, y, dim);
    }
  result = wg_mul (s, x, y);
  for (int dim = 0; dim < ndim; dim++)
    result = wg_flatten (s, result, dim, dim + 1);
  return wg_own (call->out ? wg_contiguous (s, result) : result);
}

/* torch.cross picks the first dimension of size 3, and linalg.cross the last. */
WG_BINDING (cross)
{
  WgTensor *x = a[0].tensor;
  WgTensor *y = a[1].tensor;
  int dim = wg_wrap_dim (s, a[2].integer, x->ndim);

  if (!wg_check_ndim (s, call->name, y, MAX (x->ndim, 1), x->ndim)
      || !wg_check_same_dtype (s, call->name, x, y))
    return NULL;
  while (call->data && !wg_given (a[2]) && dim < x->ndim - 1 && x->shape[dim] != 3)
    dim++;
  if (x->shape[dim] != 3 || y->shape[dim] != 3)
    return wg_scope_fail (s, WG_ERROR_SHAPE,
                          _ ("A cross product needs a dimension of size 3, not shapes %s and %s."),
                          wg_shape_text (x), wg_shape_text (y));
  return wg_sub (s, wg_mul (s, wg_roll (s, x, -1, dim), wg_roll (s, y, 1, dim)),
                 wg_mul (s, wg_roll (s, x, 1, dim), wg_roll (s, y, -1, dim)));
}

WG_BINDING (trace)
{
  if (a[0].tensor->dtype == WG_DTYPE_BOOL)
    return wg_refuse_dtype (s, call->name, WG_DTYPE_BOOL);
  return wg_check_ndim (s, call->name, a[0].tensor, 2, 2)
             ? wg_sum (s, wg_diagonal (s, a[0].tensor, 0, 0, 1), WG_ALL_DIMS, FALSE)
             : NULL;
}

WG_BINDING (inverse)
{
  return (call->data ? wg_determinant : wg_inverse) (s, a[0].tensor);
}

WG_BINDING (solve)
{
  WgTensor *matrix = a[0].tensor;
  WgTensor *b = a[1].tensor;
  WgTensor *result;
  gboolean vectors = b->ndim == 1
                     || (b->ndim == matrix->ndim - 1
                         && memcmp (b->shape, matrix->shape, b->ndim * sizeof (int64_t)) == 0);

  if (!wg_check_same_dtype (s, call->name, matrix, b) || !wg_check_float (s, call->name, b))
    return NULL;
  result = wg_cast (s, vectors ? wg_unsqueeze (s, b, -1) : b, WG_DTYPE_FLOAT64);
  result = wg_cast (
      s, wg_matmul (s, wg_inverse (s, wg_cast (s, matrix, WG_DTYPE_FLOAT64)), result, NULL),
      b->dtype);
  if (vectors)
    return wg_save_result (wg_own (wg_select (s, result, -1, 0)));

  /* PyTorch's solutions are column-major. */
  result = wg_contiguous (s, wg_transpose (s, result, -2, -1));
  return wg_save_result (wg_own (wg_transpose (s, result, -2, -1)));
}

WG_BINDING (matrix_power)
{
  WgTensor *x = a[0].tensor;
  WgTensor *result = NULL;
  uint64_t exponent = a[1].integer < 0 ? -(uint64_t) a[1].integer : (uint64_t) a[1].integer;

  if (!wg_check_ndim (s, call->name, x, 2, WG_MAX_DIMS)
      || x->shape[x->ndim - 1] != x->shape[x->ndim - 2])
    return wg_scope_fail (s, WG_ERROR_SHAPE, _ ("%s needs square matrices, not shape %s."),
                          call->name, wg_shape_text (x));
  if (exponent == 0)
    result =
        wg_expand (s, wg_eye (s, x->device, x->dtype, x->shape[x->ndim - 1], x->shape[x->ndim - 1]),
                   x->shape, x->ndim);
  if (exponent == 0)
    return wg_record_formula (
        s, &(WgFormula){ .result = wg_clone (s, wg_contiguous (s, result)), .inputs = { x } });
  if (a[1].integer == 1)
    return wg_contiguous (s, wg_clone (s, x));
  for (x = a[1].integer < 0 ? wg_inverse (s, x) : x; exponent > 0; exponent >>= 1)
    {
      if (exponent & 1)
        result = result ? wg_matmul (s, x, result, NULL) : x;
      if (exponent > 1)
        x = wg_matmul (s, x, x, NULL);
    }
  return call->out ? wg_contiguous (s, result) : result;
}

/* Unlike in a norm, each of several largest differences gets the whole gradient. */
static WgTensor *
largest_difference_gradient (WgScope *s, const WgFormula *op, WgTensor *grad, int input)
{
  WgTensor *differences = op->inputs[0];
  WgTensor *is_largest = wg_map2 (s, WG_MAP_EQ, wg_map1 (s, WG_MAP_ABS, differences),
                                  wg_unsqueeze (s, op->result, -1));
  WgTensor *slopes = wg_mul (s, wg_map1 (s, WG_MAP_SIGN, differences), is_largest);

  return wg_mul (s, slopes, wg_unsqueeze (s, grad, -1));
}

WG_BINDING (cdist)
{
  WgTensor *x = a[0].tensor;
  WgTensor *y = a[1].tensor;
  WgTensor *differences;

  if (!wg_check_ndim (s, call->name, x, 2, WG_MAX_DIMS)
      || !wg_check_ndim (s, call->name, y, 2, WG_MAX_DIMS)
      || !wg_check_same_dtype (s, call->name, x, y))
    return NULL;
  if (x->shape[x->ndim - 1] != y->shape[y->ndim - 1] || a[2].real < 0)
    return wg_scope_fail (s, WG_ERROR_SHAPE,
                          _ ("There are no such distances between points of shapes %s and %s."),
                          wg_shape_text (x), wg_shape_text (y));
  differences = wg_sub (s, wg_unsqueeze (s, x, -2), wg_unsqueeze (s, y, -3));
  if (differences == NULL)
    return NULL;

  WgTensor *distances = wg_norm (s, differences, a[2].real, WG_DIM (differences->ndim - 1), FALSE);
  if (!isinf (a[2].real))
    return distances;
  return wg_record_formula (s, &(WgFormula){ .result = distances,
                                             .inputs = { differences },
                                             .gradient = largest_difference_gradient,
                                             .reads_result = TRUE });
}

/* The data is 1 for corrcoef. */
WG_BINDING (covariance)
{
  WgTensor *x = wg_to_float (s, a[0].tensor);
  WgTensor *result;
  WgTensor *deviations;

  if (!wg_check_ndim (s, call->name, x, 1, 2) || !(x = x->ndim == 1 ? wg_unsqueeze (s, x, 0) : x))
    return NULL;
  result = wg_sub (s, x, wg_mean (s, x, WG_DIM (1), TRUE));
  result = wg_matmul (s, result, wg_transpose (s, result, 0, 1), NULL);
  result =
      wg_div (s, result, wg_float (s, MAX (x->shape[1] - (call->data ? 1.0 : a[1].integer), 0)));
  if (call->data)
    {
      deviations = wg_map1 (s, WG_MAP_SQRT, wg_diagonal (s, result, 0, 0, 1));
      result =
          wg_clamp (s, wg_div (s, wg_div (s, result, wg_unsqueeze (s, deviations, 1)), deviations),
                    wg_int (s, -1), wg_int (s, 1));
    }
  return wg_own (wg_squeeze (s, result, WG_ALL_DIMS));
}

#define FACTORS ", *, Number beta=1, Number alpha=1"
#define SPARSE_TOO (WG_BOTH_OUT | WG_TAKES_SPARSE)

/* clang-format off */
const WgBinding wg_linalg_bindings[] = {
  { "matmul", "Tensor input, Tensor other", matmul, 0, SPARSE_TOO | WG_IN_LINALG },
  { "mm", "Tensor input, Tensor mat2", product, RANKS (2, 2), SPARSE_TOO },
  { "mm", "Tensor input, Tensor mat2", sparse_product, RANKS (2, 2), WG_IN_SPARSE | WG_TAKES_SPARSE },
  { "spmm", "Tensor input, Tensor mat2", product, RANKS (2, 2), WG_IN_TORCH | WG_TAKES_SPARSE },
  { "mv", "Tensor input, Tensor vec", product, RANKS (2, 1), SPARSE_TOO },
  { "bmm", "Tensor input, Tensor mat2", product, RANKS (3, 3), WG_BOTH_OUT, "BmmBackward0" },
  { "dot", "Tensor input, Tensor tensor", product, RANKS (1, 1), WG_BOTH_OUT },
  { "vdot", "Tensor input, Tensor other", product, RANKS (1, 1), WG_BOTH_OUT, "VdotBackward0" },
  { "addmm", "Tensor input, Tensor mat1, Tensor mat2" FACTORS, add_product, RANKS (2, 2),
    WG_EVERY_FORM, "AddmmBackward0" },
  { "addmv", "Tensor input, Tensor mat, Tensor vec" FACTORS, add_product, RANKS (2, 1),
    WG_EVERY_FORM, "AddmvBackward0" },
  { "baddbmm", "Tensor input, Tensor batch1, Tensor batch2" FACTORS, add_product, RANKS (3, 3),
    WG_EVERY_FORM, "BaddbmmBackward0" },
  { "outer ger", "Tensor input, Tensor vec2", outer, 0, WG_BOTH_OUT },
  { "inner", "Tensor input, Tensor other", inner, 0, WG_BOTH_OUT },
  { "tensordot", "Tensor a, Tensor b, int dims=2", tensordot, 0, WG_IN_TORCH | WG_TAKES_OUT },
  { "tensordot", "Tensor a, Tensor b, object dims", tensordot, 1, WG_IN_TORCH | WG_TAKES_OUT },
  { "einsum", "str equation, Tensors... operands", einsum, 0, WG_IN_TORCH },
  { "kron", "Tensor input, Tensor other", kron, 0, WG_BOTH_OUT, "UnsafeViewBackward0" },
  { "cross", "Tensor input, Tensor other, int dim=None", cross, 1, WG_BOTH_OUT,
    "LinalgCrossBackward0" },
  { "cross", "Tensor input, Tensor other, *, int dim=-1", cross, 0, WG_IN_LINALG | WG_TAKES_OUT,
    "LinalgCrossBackward0" },
  { "trace", "Tensor input", trace, 0, WG_BOTH, "TraceBackward0" },
  { "inverse", "Tensor input", inverse, 0, WG_BOTH_OUT },
  { "inv", "Tensor A", inverse, 0, WG_IN_LINALG | WG_TAKES_OUT },
  { "det", "Tensor input", inverse, 1, WG_BOTH | WG_IN_LINALG },
  { "solve", "Tensor A, Tensor B", solve, 0, WG_IN_LINALG | WG_TAKES_OUT,
    "LinalgSolveExBackward0" },
  { "matrix_power", "Tensor input, int n", matrix_power, 0, WG_BOTH_OUT | WG_IN_LINALG },
  { "cdist", "Tensor x1, Tensor x2, float p=2", cdist, 0, WG_IN_TORCH, "CdistBackward0" },
  { "cov", "Tensor input, *, int correction=1", covariance, 0, WG_BOTH, "SqueezeBackward0" },
  { "corrcoef", "Tensor input", covariance, 1, WG_BOTH, "ClampBackward1" },
  { NULL },
};
/* clang-format on */
