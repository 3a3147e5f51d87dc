/* Sparse tensors in coordinate form. */
#include "autograd/wg-autograd.h"
#include "ops/wg-join.h"
#include "ops/wg-sparse.h"
#include "script/torch/wg-binding.h"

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
wg_sparse_arithmetic (WgScope *s, WgMapOp op, WgTensor *a, WgTensor *b)
{
  if (!b)
    return (a = wg_coalesce (s, a))
               ? wg_sparse_with_values (s, a, wg_map1 (s, op, a->sparse_values))
               : NULL;
  if (op == WG_MAP_MUL && a->ndim == 0)
    return wg_sparse_arithmetic (s, op, b, a);
  if ((op == WG_MAP_MUL || op == WG_MAP_DIV) && b->ndim == 0)
    return wg_sparse_with_values (s, a, wg_map2 (s, op, a->sparse_values, b));
  if ((op != WG_MAP_ADD && op != WG_MAP_SUB) || !wg_tensor_is_sparse (b))
    return wg_scope_fail (s, WG_ERROR_UNSUPPORTED,
                          _ ("%s does not take a sparse tensor. Call .to_dense() on it first."),
                          wg_map_get_info (op)->name);
  if (!wg_check_same_shape (s, wg_map_get_info (op)->name, a, b))
    return NULL;
  return wg_tensor_is_sparse (a) ? add_sparse (s, op, a, b)
                                 : wg_map2 (s, op, a, wg_to_dense (s, b));
}

static WgTensor *
as_tensor (WgScope *s, WgValue value, const WgDtype *dtype, WgDevice *device)
{
  WgTensor *x =
      value.type == &wg_tensor_type ? value.pointer : wg_value_to_new_tensor (s, value, dtype);

  if (!device)
    device = value.type == &wg_tensor_type ? x->device : wg_runtime_get_default_device ();
  return x ? wg_to (s, x, device, dtype ? *dtype : x->dtype) : NULL;
}

WG_BINDING (sparse_coo_tensor)
{
  WgTensor *values = as_tensor (s, a[1].value, wg_given (a[3]) ? &a[3].dtype : NULL, a[4].device);
  WgTensor *indices = as_tensor (s, a[0].value, &(WgDtype){ WG_DTYPE_INT64 }, NULL);
  WgTensor *x = wg_sparse_new (s, indices, values, a[2].integers, a[2].count);

  return !a[5].integer || wg_set_requires_grad (s, x, TRUE) ? x : NULL;
}

WG_BINDING (sparse_zeros)
{
  WgDevice *device = a[2].device ? a[2].device : wg_runtime_get_default_device ();

  return wg_sparse_new (
      s, wg_empty (s, device, WG_DTYPE_INT64, (int64_t[]){ a[0].count, 0 }, 2),
      wg_empty (s, device, wg_given (a[1]) ? a[1].dtype : s->float_dtype, (int64_t[]){ 0 }, 1),
      a[0].integers, a[0].count);
}

WG_BINDING (to_dense)
{
  return wg_to_dense (s, a[0].tensor);
}

WG_BINDING (to_sparse)
{
  return wg_to_sparse (s, a[0].tensor, wg_given (a[1]) ? a[1].integer : a[0].tensor->ndim);
}

enum
{
  COALESCE,
  IS_COALESCED,
  NNZ,
  RAW_INDICES,
  RAW_VALUES,
  INDICES,
  VALUES
};

WG_BINDING (part)
{
  WgTensor *x = a[0].tensor;

  if (!wg_tensor_is_sparse (x))
    return wg_scope_fail (s, WG_ERROR_TYPE, _ ("%s needs a sparse tensor."), call->name);
  if (call->data >= INDICES && !x->is_coalesced)
    return wg_scope_fail (s, WG_ERROR_FAILED,
                          _ ("This sparse tensor is not coalesced. Call .coalesce() first."));
  switch (call->data)
    {
    case COALESCE:
      return wg_coalesce (s, x);
    case IS_COALESCED:
      return wg_give (call, wg_value_bool (x->is_coalesced));
    case NNZ:
      return wg_give (call, wg_value_int (x->sparse_values->shape[0]));
    case VALUES:
      return wg_named (wg_alias (s, x->sparse_values), "ValuesBackward0");
    default:
      return wg_detach (s, call->data == RAW_VALUES ? x->sparse_values : x->sparse_indices);
    }
}

/* The data is 1 for the sparse dimensions. */
WG_BINDING (count_dims)
{
  const WgTensor *x = a[0].tensor;
  int64_t sparse_dims = wg_tensor_is_sparse (x) ? x->sparse_indices->shape[0] : 0;

  return wg_give (call, wg_value_int (call->data ? sparse_dims : x->ndim - sparse_dims));
}

#define ANY_METHOD (WG_METHOD | WG_TAKES_SPARSE)

/* clang-format off */
const WgBinding wg_sparse_bindings[] = {
  { "sparse_coo_tensor", "object indices, object values, shape size=None, *, dtype dtype=None, "
    "device device=None, bool requires_grad=False, bool check_invariants=None",
    sparse_coo_tensor, 0, WG_IN_TORCH },
  { "sparse_coo_tensor", "shape size, *, dtype dtype=None, device device=None", sparse_zeros, 0,
    WG_IN_TORCH },
  { "to_dense", "Tensor input", to_dense, 0, ANY_METHOD },
  { "to_sparse to_sparse_coo", "Tensor input, int sparse_dim=None", to_sparse, 0, ANY_METHOD },
  { "coalesce", "Tensor input", part, COALESCE, ANY_METHOD },
  { "is_coalesced", "Tensor input", part, IS_COALESCED, ANY_METHOD },
  { "indices", "Tensor input", part, INDICES, ANY_METHOD },
  { "values", "Tensor input", part, VALUES, ANY_METHOD },
  { "_indices", "Tensor input", part, RAW_INDICES, ANY_METHOD },
  { "_values", "Tensor input", part, RAW_VALUES, ANY_METHOD },
  { "_nnz", "Tensor input", part, NNZ, ANY_METHOD },
  { "sparse_dim", "Tensor input", count_dims, 1, ANY_METHOD },
  { "dense_dim", "Tensor input", count_dims, 0, ANY_METHOD },
  { NULL },
};
/* clang-format on */
