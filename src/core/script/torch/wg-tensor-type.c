/* torch.Tensor's operators, indexing and text. */
#include "ops/wg-products.h"
#include "ops/wg-sparse.h"
#include "script/torch/wg-binding.h"

static const WgMapOp operators[] = {
  [WG_BINARY_ADD] = WG_MAP_ADD,
  [WG_BINARY_SUB] = WG_MAP_SUB,
  [WG_BINARY_MUL] = WG_MAP_MUL,
  [WG_BINARY_DIV] = WG_MAP_DIV,
  [WG_BINARY_FLOOR_DIV] = WG_MAP_FLOOR_DIVIDE,
  [WG_BINARY_MOD] = WG_MAP_REMAINDER,
  [WG_BINARY_POW] = WG_MAP_POW,
  [WG_BINARY_AND] = WG_MAP_BITWISE_AND,
  [WG_BINARY_OR] = WG_MAP_BITWISE_OR,
  [WG_BINARY_XOR] = WG_MAP_BITWISE_XOR,
  [WG_BINARY_SHIFT_LEFT] = WG_MAP_LEFT_SHIFT,
  [WG_BINARY_SHIFT_RIGHT] = WG_MAP_RIGHT_SHIFT,
  [WG_BINARY_EQ] = WG_MAP_EQ,
  [WG_BINARY_NE] = WG_MAP_NE,
  [WG_BINARY_LT] = WG_MAP_LT,
  [WG_BINARY_LE] = WG_MAP_LE,
  [WG_BINARY_GT] = WG_MAP_GT,
  [WG_BINARY_GE] = WG_MAP_GE,
};

static inline WgValue
finish (WgScope *s, WgTensor *result, GError **error)
{
  return wg_value_take (&wg_tensor_type, wg_scope_finish (s, result, error));
}

/* PyTorch leaves `tensor + array` to NumPy, and makes a tensor of the result. */
G_GNUC_NO_INLINE static WgValue
combine_with_array (WgBinary op, WgValue tensor, WgValue array, GError **error)
{
  g_auto (WgScope) s = WG_TORCH_SCOPE;
  WgTensor *x = tensor.pointer;
  WgTensor *result;

  /* PyTorch's `!=` is True whatever the elements are, and its other comparisons fail. */
  if (op > WG_BINARY_EQ || wg_tensor_requires_grad (x) || !wg_device_is_cpu (x->device)
      || wg_tensor_is_sparse (x) || x->dtype == WG_DTYPE_BFLOAT16)
    return wg_raise (
        error, WG_RAISE_TYPE,
        _ ("This tensor cannot be combined with a NumPy array. Use torch.from_numpy() on the array."));

  g_auto (WgValue) combined = wg_value_binary (op, wg_value_take (&wg_array_type, x), array, error);
  if (combined.type == NULL)
    return WG_NO_VALUE;
  result = combined.pointer;
  if (result->dtype == WG_DTYPE_BOOL && op != WG_BINARY_EQ)
    result = wg_cast (&s, result, WG_DTYPE_UINT8);
  return finish (&s, result, error);
}

static WgTensor *
apply (WgScope *s, WgBinary op, WgTensor *a, WgTensor *b)
{
  if (op == WG_BINARY_MATMUL)
    return wg_any_matmul (s, a, b, NULL);
  if (wg_tensor_is_sparse (a) || wg_tensor_is_sparse (b))
    return wg_sparse_arithmetic (s, operators[op], a, b);

  /* With the number first, PyTorch takes these steps, which show in the rounding and in grad_fn. */
  if (a->is_number && op == WG_BINARY_DIV)
    return wg_mul (s, wg_map1 (s, WG_MAP_RECIPROCAL, b), a);
  if (a->is_number && op == WG_BINARY_SUB)
    return wg_named (wg_sub (s, a, b), "RsubBackward1");
  if (a->is_number && op == WG_BINARY_MUL)
    return wg_mul (s, b, a);
  return wg_map2 (s, operators[op], a, b);
}

static inline WgTensor *
operand_of (WgScope *s, WgValue value)
{
  return value.type == &wg_tensor_type ? value.pointer : wg_value_to_operand (s, value);
}

static WgValue
tensor_binary (WgBinary op, WgValue left, WgValue right, GError **error)
{
  g_auto (WgScope) s = WG_TORCH_SCOPE;
  WgTensor *a = operand_of (&s, left);
  WgTensor *b = operand_of (&s, right);

  if (a && b && (op != WG_BINARY_MATMUL || !(a->is_number || b->is_number)))
    return finish (&s, apply (&s, op, a, b), error);
  if (right.type == &wg_array_type)
    return combine_with_array (op, left, right, error);
  if (left.type == &wg_array_type && op >= WG_BINARY_EQ)
    return combine_with_array (op, right, left, error);
  return WG_DECLINED;
}

static WgValue
tensor_in_place (WgBinary op, WgValue self, WgValue right, GError **error)
{
  g_auto (WgScope) s = WG_TORCH_SCOPE;
  WgTensor *a = self.pointer;
  WgTensor *b = wg_value_to_operand (&s, right);

  if (!b || op == WG_BINARY_MATMUL)
    return WG_DECLINED;
  if (wg_tensor_is_sparse (a))
    wg_scope_fail (&s, WG_ERROR_UNSUPPORTED, _ ("A sparse tensor cannot be changed in place."));
  b = wg_to_dense (&s, b);
  return finish (&s, wg_map (&s, operators[op], (WgTensor *[]){ a, b }, NULL, a), error);
}

static WgValue
to_python_number (WgScope *s, WgUnary op, WgTensor *x)
{
  WgValue number;

  if (op == WG_UNARY_BOOL && x->numel != 1)
    wg_scope_fail (s, WG_ERROR_SHAPE,
                   _ ("The truth of a tensor of shape %s is ambiguous. Use .any() or .all()."),
                   wg_shape_text (x));
  else if (op == WG_UNARY_INDEX && (x->numel != 1 || wg_dtype_is_float (x->dtype)))
    wg_scope_raise (s, WG_RAISE_TYPE, _ ("Only an integer tensor of one element can be an index."));
  number = wg_tensor_to_number (s, x);
  if (number.type == NULL)
    return WG_NO_VALUE;
  return wg_value_unary (op == WG_UNARY_INDEX ? WG_UNARY_INT : op, number, &s->error);
}

static WgTensor *
map_any_layout (WgScope *s, WgMapOp op, WgTensor *x)
{
  if (wg_tensor_is_sparse (x))
    return wg_sparse_map (s, op, x);
  return wg_map1 (s, op, x);
}

static WgValue
tensor_unary (WgUnary op, WgValue self, GError **error)
{
  g_auto (WgScope) s = WG_TORCH_SCOPE;
  WgTensor *x = self.pointer;

  if (op >= WG_UNARY_INT)
    return wg_scope_finish_value (&s, to_python_number (&s, op, x), error);
  switch (op)
    {
    case WG_UNARY_PLUS:
      if (x->dtype == WG_DTYPE_BOOL)
        wg_refuse_dtype (&s, "+", x->dtype);
      return finish (&s, x, error);
    case WG_UNARY_MINUS:
      return finish (&s, map_any_layout (&s, WG_MAP_NEG, x), error);
    case WG_UNARY_ABS:
      return finish (&s, map_any_layout (&s, WG_MAP_ABS, x), error);
    default:
      return finish (&s, map_any_layout (&s, WG_MAP_BITWISE_NOT, x), error);
    }
}

static int64_t
tensor_length (WgValue self, GError **error)
{
  const WgTensor *x = self.pointer;

  if (x->ndim > 0)
    return x->shape[0];
  g_set_error (error, WG_SCRIPT_ERROR, WG_RAISE_TYPE,
               _ ("A 0-d tensor has no length, and cannot be iterated over."));
  return -1;
}

static WgTensor *
dense_operand (WgScope *s, WgValue value)
{
  WgTensor *x = wg_value_to_operand (s, value);

  if (!x)
    return wg_scope_raise (s, WG_RAISE_TYPE, _ ("Expected a tensor or a number, not %s."),
                           wg_value_type_name (value));
  if (wg_tensor_is_sparse (x))
    return wg_scope_fail (s, WG_ERROR_UNSUPPORTED,
                          _ ("This tensor is sparse. Call .to_dense() on it first."));
  return x;
}

static WgValue
tensor_get_item (WgValue self, WgValue key, GError **error)
{
  g_auto (WgScope) s = WG_TORCH_SCOPE;
  WgIndex indices[WG_MAX_INDICES];
  int count = wg_value_to_indices (&s, key, indices);

  return finish (&s, wg_index (&s, dense_operand (&s, self), indices, count), error);
}

static gboolean
tensor_set_item (WgValue self, WgValue key, WgValue value, GError **error)
{
  g_auto (WgScope) s = WG_TORCH_SCOPE;
  WgIndex indices[WG_MAX_INDICES];
  int count = wg_value_to_indices (&s, key, indices);

  if (!value.type)
    return wg_raise_false (error, WG_RAISE_TYPE, _ ("A tensor's elements cannot be deleted."));
  wg_index_put (&s, dense_operand (&s, self), indices, count, dense_operand (&s, value), FALSE);
  return wg_scope_check (&s, error);
}

static WgValue
tensor_contains (WgValue self, WgValue item, GError **error)
{
  g_auto (WgScope) s = WG_TORCH_SCOPE;
  WgTensor *matches = wg_map2 (&s, WG_MAP_EQ, dense_operand (&s, self), dense_operand (&s, item));

  return wg_scope_finish_value (
      &s,
      wg_tensor_to_number (&s, wg_reduce (&s, WG_REDUCE_ANY, matches, WG_ALL_DIMS, FALSE, NULL)),
      error);
}

static WgValue
tensor_iterate (WgValue self, GError **error)
{
  g_auto (WgScope) s = WG_TORCH_SCOPE;
  g_auto (WgValue) rows = WG_NO_VALUE;

  if (tensor_length (self, error) < 0)
    return WG_NO_VALUE;
  rows = wg_unbind (&s, dense_operand (&s, self), 0);
  return wg_scope_check (&s, error) ? wg_value_iterate (rows, error) : WG_NO_VALUE;
}

static gboolean
tensor_repr (WgValue self, GString *out, GError **error)
{
  g_auto (WgScope) s = WG_TORCH_SCOPE;

  wg_print (&s, self.pointer, &wg_torch_state.print_options, out);
  return wg_scope_check (&s, error);
}

static gboolean
tensor_format (WgValue self, const char *spec, GString *out, GError **error)
{
  g_auto (WgScope) s = WG_TORCH_SCOPE;
  WgTensor *x = self.pointer;
  WgValue number;

  if (x->ndim > 0 && *spec)
    return wg_raise_false (
        error, WG_RAISE_TYPE,
        _ ("Only a 0-d tensor takes a format, and this one has shape %s. Use .item()."),
        wg_shape_text (x));
  if (x->ndim > 0 || (x->is_parameter && !*spec))
    return tensor_repr (self, out, error);
  number = wg_tensor_to_number (&s, x);
  return wg_scope_check (&s, error) && wg_value_format (number, spec, out, error);
}

static WgValue
construct (const WgCall *call, GError **error)
{
  WgDtype dtype = wg_torch_state.float_dtype;

  /* torch.Tensor (x) keeps the type of the tensor x. */
  if (call->n_args == 1 && call->args[0].type == &wg_tensor_type)
    dtype = ((WgTensor *) call->args[0].pointer)->dtype;
  return wg_construct_tensor (call, dtype, error);
}

void
wg_tensor_value_ref (void *pointer)
{
  wg_tensor_ref (pointer);
}

void
wg_tensor_value_unref (void *pointer)
{
  wg_tensor_unref (pointer);
}

const WgType wg_tensor_type = {
  .name = "torch.Tensor",
  .ref = wg_tensor_value_ref,
  .unref = wg_tensor_value_unref,
  .methods = wg_tensor_methods,
  .properties = wg_tensor_properties,
  .construct = { .name = "Tensor", .run = construct },
  .binary = tensor_binary,
  .in_place = tensor_in_place,
  .unary = tensor_unary,
  .length = tensor_length,
  .get_item = tensor_get_item,
  .set_item = tensor_set_item,
  .contains = tensor_contains,
  .iterate = tensor_iterate,
  .repr = tensor_repr,
  .format = tensor_format,
};
