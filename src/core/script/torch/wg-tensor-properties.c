/* torch.Tensor's attributes. */
#include "autograd/wg-autograd.h"
#include "machine/wg-backend-info.h"
#include "ops/wg-sparse.h"
#include "script/torch/wg-binding.h"

enum
{
  SHAPE,
  DTYPE,
  DEVICE,
  NDIM,
  ITEM_SIZE,
  N_BYTES,
  LAYOUT,
  IS_CUDA,
  IS_CPU,
  IS_SPARSE,
  REQUIRES_GRAD,
  IS_LEAF,
  RETAINS_GRAD,
  GRAD_FN,
  REAL,
  BASE,
  VERSION
};

static WgValue
get_fact (WgValue self, int fact, GError **error)
{
  const WgTensor *x = self.pointer;

  switch (fact)
    {
    case SHAPE:
      return wg_sequence_of_integers (&wg_size_type, x->shape, x->ndim);
    case DTYPE:
      return wg_value_dtype (x->dtype);
    case DEVICE:
      return wg_value_device (x->device);
    case NDIM:
      return wg_value_int (x->ndim);
    case ITEM_SIZE:
      return wg_value_int (wg_dtype_size (x->dtype));
    case N_BYTES:
      return wg_value_int (wg_dtype_size (x->dtype) * (uint64_t) x->numel);
    case LAYOUT:
      return wg_value_constant (wg_tensor_is_sparse (x) ? "sparse_coo" : "strided");
    case IS_CUDA:
      return wg_value_bool (x->device->backend_info->uses_nvidia_driver);
    case IS_CPU:
      return wg_value_bool (wg_device_is_cpu (x->device));
    case IS_SPARSE:
      return wg_value_bool (wg_tensor_is_sparse (x));
    case REAL:
      return wg_value_ref (self);
    case BASE:
      return x->base ? wg_value_tensor (x->base) : WG_NONE;
    default:
      return wg_value_int (wg_tensor_get_tracked_version (x));
    }
}

static WgValue
get_history (WgValue self, int fact, GError **error)
{
  WgTensor *x = self.pointer;
  WgNode *node = wg_tensor_get_node (x);

  switch (fact)
    {
    case REQUIRES_GRAD:
      return wg_value_bool (wg_tensor_requires_grad (x));
    case IS_LEAF:
      return wg_value_bool (!node);
    case RETAINS_GRAD:
      return wg_value_bool (node && node->retained == x);
    default:
      return node ? wg_value_grad_fn (node) : WG_NONE;
    }
}

static gboolean
set_requires_grad (WgValue self, int data, WgValue value, GError **error)
{
  g_auto (WgScope) s = WG_TORCH_SCOPE;

  if (value.type != &wg_bool_type)
    wg_scope_fail (&s, WG_ERROR_TYPE, _ ("requires_grad must be True or False."));
  else if (wg_tensor_get_node (self.pointer))
    wg_scope_fail (&s, WG_ERROR_FAILED,
                   _ ("Only a leaf's requires_grad can be changed. Use .detach() instead."));
  wg_set_requires_grad (&s, self.pointer, value.integer);
  return wg_scope_check (&s, error);
}

static WgTensor *
as_dense_tensor (WgScope *s, WgValue value)
{
  if (value.type != &wg_tensor_type || wg_tensor_is_sparse (value.pointer))
    return wg_scope_raise (s, WG_RAISE_TYPE, _ ("Expected a dense tensor, not this %s."),
                           wg_value_type_name (value));
  return value.pointer;
}

static WgValue
get_grad (WgValue self, int data, GError **error)
{
  g_auto (WgScope) s = WG_TORCH_SCOPE;
  WgTensor *x = self.pointer;
  WgTensor *grad = wg_tensor_is_sparse (x) ? wg_sparse_get_grad (&s, x) : x->grad;

  return wg_scope_finish_value (&s, grad ? wg_value_tensor (grad) : WG_NONE, error);
}

static gboolean
set_grad (WgValue self, int data, WgValue value, GError **error)
{
  g_auto (WgScope) s = WG_TORCH_SCOPE;

  if (wg_value_is_none (value))
    wg_set_grad (&s, self.pointer, NULL);
  else if (as_dense_tensor (&s, self))
    wg_set_grad (&s, self.pointer, as_dense_tensor (&s, value));
  return wg_scope_check (&s, error);
}

static WgValue
get_data (WgValue self, int data, GError **error)
{
  WgTensor *alias = wg_tensor_alias (self.pointer);

  alias->is_untracked = true;
  return wg_value_take (&wg_tensor_type, alias);
}

static gboolean
set_data (WgValue self, int data, WgValue value, GError **error)
{
  g_auto (WgScope) s = WG_TORCH_SCOPE;
  WgTensor *x = as_dense_tensor (&s, self);
  WgTensor *from = as_dense_tensor (&s, value);

  if (!s.error && wg_tensor_requires_grad (x))
    {
      wg_check_differentiable (&s, from);
      if (x->node)
        wg_check_same_shape (&s, "data", x, from);
    }
  if (!s.error)
    wg_tensor_set_data (x, from);
  return wg_scope_check (&s, error);
}

static WgValue
get_transposed (WgValue self, int last_two, GError **error)
{
  g_auto (WgScope) s = WG_TORCH_SCOPE;
  WgTensor *x = self.pointer;
  WgTensor *result;
  int64_t reversed[WG_MAX_DIMS];

  for (int i = 0; i < x->ndim; i++)
    reversed[i] = x->ndim - 1 - i;
  if (wg_tensor_is_sparse (x))
    result = wg_sparse_transpose (&s, x);
  else if (last_two && x->ndim > 0)
    result = wg_check_ndim (&s, "mT", x, 2, WG_MAX_DIMS) ? wg_transpose (&s, x, -2, -1) : NULL;
  else
    result = wg_permute (&s, x, reversed, x->ndim);
  return wg_value_take (&wg_tensor_type, wg_scope_finish (&s, result, error));
}

const WgNativeProperty wg_tensor_properties[] = {
  { "shape", get_fact, SHAPE },
  { "dtype", get_fact, DTYPE },
  { "device", get_fact, DEVICE },
  { "ndim", get_fact, NDIM },
  { "grad", get_grad, .set = set_grad },
  { "T", get_transposed, FALSE },
  { "mT", get_transposed, TRUE },
  { "data", get_data, .set = set_data },
  { "requires_grad", get_history, REQUIRES_GRAD, .set = set_requires_grad },
  { "is_leaf", get_history, IS_LEAF },
  { "grad_fn", get_history, GRAD_FN },
  { "retains_grad", get_history, RETAINS_GRAD },
  { "real", get_fact, REAL },
  { "itemsize", get_fact, ITEM_SIZE },
  { "nbytes", get_fact, N_BYTES },
  { "layout", get_fact, LAYOUT },
  { "is_cuda", get_fact, IS_CUDA },
  { "is_cpu", get_fact, IS_CPU },
  { "is_sparse", get_fact, IS_SPARSE },
  { "_base", get_fact, BASE },
  { "_version", get_fact, VERSION },
  { NULL },
};
