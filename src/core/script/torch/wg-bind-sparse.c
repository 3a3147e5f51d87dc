/* Sparse tensors in coordinate form. */
#include "autograd/wg-autograd.h"
#include "ops/wg-sparse.h"
#include "script/torch/wg-binding.h"

/* Without a @device, a tensor stays where it is, and other data go to the default one. */
static WgTensor *
as_tensor (WgScope *s, WgValue value, const WgDtype *dtype, WgDevice *device)
{
  gboolean is_tensor = value.type == &wg_tensor_type;
  WgTensor *x = is_tensor ? value.pointer : wg_value_to_new_tensor (s, value, dtype);

  if (x == NULL)
    return NULL;
  if (device == NULL)
    device = is_tensor ? x->device : wg_runtime_get_default_device ();
  return wg_to (s, x, device, dtype ? *dtype : x->dtype);
}

WG_DEFINE_BINDING (sparse_coo_tensor, indices, values, size, dtype, device, requires_grad)
{
  const WgDtype *dtype = wg_given (args->dtype) ? &args->dtype.dtype : NULL;
  WgTensor *values = as_tensor (s, args->values.value, dtype, args->device.device);
  WgTensor *indices = as_tensor (s, args->indices.value, &(WgDtype){ WG_DTYPE_INT64 }, NULL);
  WgTensor *x = wg_sparse_new (s, indices, values, args->size.integers, args->size.count);

  if (args->requires_grad.integer && !wg_set_requires_grad (s, x, TRUE))
    return NULL;
  return x;
}

WG_DEFINE_BINDING (sparse_zeros, size, dtype, device)
{
  WgDevice *device = args->device.device ? args->device.device : wg_runtime_get_default_device ();
  WgDtype dtype = wg_given (args->dtype) ? args->dtype.dtype : s->float_dtype;

  return wg_sparse_zeros (s, device, dtype, args->size.integers, args->size.count);
}

WG_DEFINE_BINDING (to_dense, input)
{
  return wg_to_dense (s, args->input.tensor);
}

WG_DEFINE_BINDING (to_sparse, input, sparse_dim)
{
  WgTensor *x = args->input.tensor;

  return wg_to_sparse (s, x, wg_given (args->sparse_dim) ? args->sparse_dim.integer : x->ndim);
}

static gboolean
check_sparse (WgScope *s, const WgOpCall *call, const WgTensor *x)
{
  if (!wg_tensor_is_sparse (x))
    wg_scope_fail (s, WG_ERROR_TYPE, _ ("%s needs a sparse tensor."), call->name);
  return !s->error;
}

static gboolean
check_coalesced (WgScope *s, const WgOpCall *call, const WgTensor *x)
{
  if (check_sparse (s, call, x) && !x->is_coalesced)
    wg_scope_fail (s, WG_ERROR_FAILED,
                   _ ("This sparse tensor is not coalesced. Call .coalesce() first."));
  return !s->error;
}

WG_DEFINE_BINDING (coalesce, input)
{
  if (!check_sparse (s, call, args->input.tensor))
    return NULL;
  return wg_coalesce (s, args->input.tensor);
}

WG_DEFINE_BINDING (is_coalesced, input)
{
  if (!check_sparse (s, call, args->input.tensor))
    return NULL;
  return wg_give (call, wg_value_bool (args->input.tensor->is_coalesced));
}

WG_DEFINE_BINDING (count_entries, input)
{
  if (!check_sparse (s, call, args->input.tensor))
    return NULL;
  return wg_give (call, wg_value_int (args->input.tensor->sparse_values->shape[0]));
}

WG_DEFINE_BINDING (raw_indices, input)
{
  if (!check_sparse (s, call, args->input.tensor))
    return NULL;
  return wg_detach (s, args->input.tensor->sparse_indices);
}

WG_DEFINE_BINDING (raw_values, input)
{
  if (!check_sparse (s, call, args->input.tensor))
    return NULL;
  return wg_detach (s, args->input.tensor->sparse_values);
}

WG_DEFINE_BINDING (coalesced_indices, input)
{
  if (!check_coalesced (s, call, args->input.tensor))
    return NULL;
  return wg_detach (s, args->input.tensor->sparse_indices);
}

WG_DEFINE_BINDING (coalesced_values, input)
{
  if (!check_coalesced (s, call, args->input.tensor))
    return NULL;
  return wg_named (wg_alias (s, args->input.tensor->sparse_values), "ValuesBackward0");
}

static int64_t
count_sparse_dims (const WgTensor *x)
{
  return wg_tensor_is_sparse (x) ? x->sparse_indices->shape[0] : 0;
}

WG_DEFINE_BINDING (sparse_dim, input)
{
  return wg_give (call, wg_value_int (count_sparse_dims (args->input.tensor)));
}

WG_DEFINE_BINDING (dense_dim, input)
{
  const WgTensor *x = args->input.tensor;

  return wg_give (call, wg_value_int (x->ndim - count_sparse_dims (x)));
}

#define ANY_METHOD (WG_METHOD | WG_TAKES_SPARSE)

/* clang-format off */
const WgBinding wg_sparse_bindings[] = {
  { "sparse_coo_tensor", "object indices, object values, shape size=None, *, dtype dtype=None, "
    "device device=None, bool requires_grad=False, bool check_invariants=None",
    .run = sparse_coo_tensor, .forms = WG_IN_TORCH },
  { "sparse_coo_tensor", "shape size, *, dtype dtype=None, device device=None",
    .run = sparse_zeros, .forms = WG_IN_TORCH },
  { "to_dense", "Tensor input", .run = to_dense, .forms = ANY_METHOD },
  { "to_sparse to_sparse_coo", "Tensor input, int sparse_dim=None",
    .run = to_sparse, .forms = ANY_METHOD },
  { "coalesce", "Tensor input", .run = coalesce, .forms = ANY_METHOD },
  { "is_coalesced", "Tensor input", .run = is_coalesced, .forms = ANY_METHOD },
  { "indices", "Tensor input", .run = coalesced_indices, .forms = ANY_METHOD },
  { "values", "Tensor input", .run = coalesced_values, .forms = ANY_METHOD },
  { "_indices", "Tensor input", .run = raw_indices, .forms = ANY_METHOD },
  { "_values", "Tensor input", .run = raw_values, .forms = ANY_METHOD },
  { "_nnz", "Tensor input", .run = count_entries, .forms = ANY_METHOD },
  { "sparse_dim", "Tensor input", .run = sparse_dim, .forms = ANY_METHOD },
  { "dense_dim", "Tensor input", .run = dense_dim, .forms = ANY_METHOD },
  { NULL },
};
/* clang-format on */
