/* What a tensor is, and turning it into other types, onto other devices and into Python's values.
 */
#include "ops/wg-sparse.h"
#include "script/torch/wg-binding.h"

enum
{
  NDIM,
  NUMEL,
  ELEMENT_SIZE,
  OFFSET,
  IS_CONTIGUOUS,
  IS_FLOAT,
  IS_COMPLEX,
  IS_SIGNED,
  ADDRESS,
  DEVICE_INDEX
};

static WgValue
get_fact (const WgTensor *x, int fact)
{
  switch (fact)
    {
    case NDIM:
      return wg_value_int (x->ndim);
    case NUMEL:
      return wg_value_int (x->numel);
    case ELEMENT_SIZE:
      return wg_value_int (wg_dtype_size (x->dtype));
    case OFFSET:
      return wg_value_int (x->offset);
    case IS_CONTIGUOUS:
      return wg_value_bool (wg_layout_is_contiguous (&x->layout));
    case IS_FLOAT:
    case IS_COMPLEX:
      return wg_value_bool (fact == IS_FLOAT && wg_dtype_is_float (x->dtype));
    case IS_SIGNED:
      return wg_value_bool (x->dtype > WG_DTYPE_UINT8);
    case ADDRESS:
      return wg_value_int (x->numel > 0 ? (intptr_t) wg_tensor_get_data (x) : 0);
    default:
      return wg_value_int (wg_device_is_cpu (x->device) ? -1 : x->device->index);
    }
}

WG_BINDING (fact)
{
  return wg_give (call, get_fact (a[0].tensor, call->data));
}

/* The data is 1 for strides. */
WG_BINDING (extents)
{
  const WgTensor *x = a[0].tensor;
  const int64_t *values = call->data ? x->strides : x->shape;
  int dim;

  if (!wg_given (a[1]))
    return wg_give (call, wg_sequence_of_integers (call->data ? &wg_tuple_type : &wg_size_type,
                                                   values, x->ndim));
  if (x->ndim == 0)
    return wg_scope_fail (s, WG_ERROR_INDEX,
                          _ ("A 0-d tensor has no dimension to index. Use .item() for its value."));
  dim = wg_wrap_dim (s, a[1].integer, x->ndim);
  return dim < 0 ? NULL : wg_give (call, wg_value_int (values[dim]));
}

WG_BINDING (item)
{
  return wg_give (call, wg_tensor_to_number (s, a[0].tensor));
}

WG_BINDING (tolist)
{
  return wg_give (call, wg_tensor_to_list (s, a[0].tensor));
}

WG_BINDING (numpy)
{
  WgTensor *x = a[1].integer
                    ? wg_to (s, wg_detach (s, a[0].tensor), wg_device_cpu (), a[0].tensor->dtype)
                    : a[0].tensor;

  if (!x)
    return NULL;
  if (!wg_device_is_cpu (x->device))
    return wg_scope_raise (
        s, WG_RAISE_TYPE,
        _ ("A tensor on %s cannot become a NumPy array. Use .cpu() to copy it to the host first."),
        x->device->id);
  if (wg_is_recording (s, &x, 1))
    return wg_scope_fail (
        s, WG_ERROR_FAILED,
        _ ("A tensor that requires grad cannot become a NumPy array. Use .detach().numpy() instead."));
  if (x->dtype == WG_DTYPE_BFLOAT16)
    return wg_scope_raise (s, WG_RAISE_TYPE,
                           _ ("NumPy has no bfloat16. Use .float().numpy() instead."));
  x = wg_tensor_alias (x);
  x->is_untracked = true;
  return wg_give (call, wg_value_take (&wg_array_type, x));
}

static WgTensor *
convert (WgScope *s, WgTensor *x, WgDevice *device, WgDtype dtype, gboolean copy)
{
  WgTensor *result;

  if (wg_tensor_is_sparse (x))
    {
      result = convert (s, x->sparse_values, device, dtype, copy);
      return result == x->sparse_values ? x : wg_sparse_with_values (s, x, result);
    }
  result = wg_to (s, x, device, dtype);
  return copy && result == x ? wg_named (wg_clone (s, x), "ToCopyBackward0") : result;
}

WG_BINDING (to_device)
{
  WgTensor *x = a[0].tensor;

  return convert (s, x, a[1].device ? a[1].device : x->device,
                  wg_given (a[2]) ? a[2].dtype : x->dtype, a[4].integer);
}

WG_BINDING (to_dtype)
{
  return convert (s, a[0].tensor, a[0].tensor->device, a[1].dtype, a[3].integer);
}

WG_BINDING (to_other)
{
  return convert (s, a[0].tensor, a[1].tensor->device, a[1].tensor->dtype,
                  call->n_args > 3 && a[3].integer);
}

WG_BINDING (cast)
{
  return convert (s, a[0].tensor, a[0].tensor->device, call->data, FALSE);
}

WG_BINDING (cpu)
{
  return convert (s, a[0].tensor, wg_device_cpu (), a[0].tensor->dtype, FALSE);
}

WG_BINDING (cuda)
{
  WgTensor *x = a[0].tensor;
  WgDevice *device = a[1].device ? a[1].device : wg_device_find ("cuda", &s->error);

  if (!device || wg_device_is_cpu (device))
    return wg_scope_fail (s, WG_ERROR_FAILED, _ ("cuda() needs a GPU, not the CPU."));
  return convert (s, x, device, x->dtype, FALSE);
}

WG_BINDING (type)
{
  WgTensor *x = a[0].tensor;
  g_autofree char *name = g_strconcat (wg_device_is_cpu (x->device) ? "torch." : "torch.cuda.",
                                       wg_dtype_legacy_name (x->dtype), NULL);
  WgValue wanted = a[1].value;
  WgDtype dtype;

  if (!wanted.type)
    return wg_give (call, wg_str_new (name));
  for (int i = 0; i < WG_N_DTYPES && wanted.type == &wg_str_type; i++)
    if (g_str_has_prefix (wg_str_text (wanted), "torch.")
        && strcmp (wg_str_text (wanted) + strlen ("torch."), wg_dtype_legacy_name (i)) == 0)
      wanted = (WgValue){ &wg_legacy_type, .integer = i };
  if (wanted.type == &wg_legacy_type)
    return wg_to (s, x, wg_device_cpu (), wanted.integer);
  return wg_value_to_dtype (wanted, &dtype, &s->error) ? wg_cast (s, x, dtype) : NULL;
}

/* The data is 1 for clone. */
WG_BINDING (arrange)
{
  WgTensor *x = a[0].tensor;
  gboolean row_major =
      wg_given (a[1]) ? wg_value_is_constant (a[1].value, "contiguous_format") : !call->data;

  if (wg_given (a[1]) && a[1].value.type != &wg_constant_type)
    return wg_scope_raise (
        s, WG_RAISE_TYPE, _ ("memory_format is torch.contiguous_format or torch.preserve_format."));
  if (wg_tensor_is_sparse (x))
    return wg_sparse_clone (s, x);
  if (row_major && !wg_layout_is_contiguous (&x->layout))
    return wg_contiguous (s, x);
  return call->data ? wg_clone (s, x) : x;
}

/* Host memory is never pinned for a script, and the pool keeps track of streams by itself. */
WG_BINDING (pin_memory)
{
  if (!wg_device_is_cpu (a[0].tensor->device))
    return wg_scope_fail (s, WG_ERROR_TYPE, _ ("Only a tensor on the CPU can be pinned."));
  return wg_device_find ("cuda", &s->error) ? wg_clone (s, a[0].tensor) : NULL;
}

WG_BINDING (record_stream)
{
  return NULL;
}

WG_BINDING (storage)
{
  return wg_give (call,
                  wg_value_storage (a[0].tensor, call->data ? a[0].tensor->dtype : WG_DTYPE_UINT8));
}

WG_BINDING (copy)
{
  return wg_copy (s, a[0].tensor, a[1].tensor);
}

WG_BINDING (fill)
{
  return wg_fill (s, a[0].tensor, a[1].tensor);
}

WG_BINDING (zero)
{
  WgTensor *x = wg_fill (s, a[0].tensor, wg_int (s, 0));

  if (x && x->node && !x->base && !s->no_grad)
    x->node->name = "ZeroBackward0";
  return x;
}

#define ANY_METHOD (WG_METHOD | WG_TAKES_SPARSE)
#define COPY_OPTIONS "bool non_blocking=False, bool copy=False"

/* clang-format off */
const WgBinding wg_convert_bindings[] = {
  { "item", "Tensor input", item, 0, WG_METHOD },
  { "tolist", "Tensor input", tolist, 0, WG_METHOD },
  { "numpy", "Tensor input, *, bool force=False", numpy, 0, WG_METHOD },
  { "size", "Tensor input, int dim=None", extents, 0, ANY_METHOD },
  { "stride", "Tensor input, int dim=None", extents, 1, WG_METHOD },
  { "dim ndimension", "Tensor input", fact, NDIM, ANY_METHOD },
  { "numel", "Tensor input", fact, NUMEL, ANY_METHOD | WG_IN_TORCH },
  { "nelement", "Tensor input", fact, NUMEL, ANY_METHOD },
  { "element_size", "Tensor input", fact, ELEMENT_SIZE, ANY_METHOD },
  { "storage_offset", "Tensor input", fact, OFFSET, WG_METHOD },
  { "is_contiguous", "Tensor input", fact, IS_CONTIGUOUS, WG_METHOD },
  { "is_floating_point", "Tensor input", fact, IS_FLOAT, ANY_METHOD | WG_IN_TORCH },
  { "is_complex", "Tensor input", fact, IS_COMPLEX, ANY_METHOD | WG_IN_TORCH },
  { "is_signed", "Tensor input", fact, IS_SIGNED, ANY_METHOD },
  { "data_ptr", "Tensor input", fact, ADDRESS, WG_METHOD },
  { "get_device", "Tensor input", fact, DEVICE_INDEX, ANY_METHOD },
  { "to", "Tensor input, device device=None, dtype dtype=None, " COPY_OPTIONS, to_device, 0,
    ANY_METHOD },
  { "to", "Tensor input, dtype dtype, " COPY_OPTIONS, to_dtype, 0, ANY_METHOD },
  { "to", "Tensor input, Tensor other, " COPY_OPTIONS, to_other, 0, ANY_METHOD },
  { "type_as", "Tensor input, Tensor other", to_other, 0, ANY_METHOD },
  { "type", "Tensor input, object dtype=None, bool non_blocking=False", type, 0, WG_METHOD },
  { "cpu", "Tensor input", cpu, 0, ANY_METHOD },
  { "cuda", "Tensor input, device device=None, bool non_blocking=False", cuda, 0, ANY_METHOD },
  { "bool", "Tensor input", cast, WG_DTYPE_BOOL, ANY_METHOD },
  { "byte", "Tensor input", cast, WG_DTYPE_UINT8, ANY_METHOD },
  { "char", "Tensor input", cast, WG_DTYPE_INT8, ANY_METHOD },
  { "short", "Tensor input", cast, WG_DTYPE_INT16, ANY_METHOD },
  { "int", "Tensor input", cast, WG_DTYPE_INT32, ANY_METHOD },
  { "long", "Tensor input", cast, WG_DTYPE_INT64, ANY_METHOD },
  { "half", "Tensor input", cast, WG_DTYPE_FLOAT16, ANY_METHOD },
  { "bfloat16", "Tensor input", cast, WG_DTYPE_BFLOAT16, ANY_METHOD },
  { "float", "Tensor input", cast, WG_DTYPE_FLOAT32, ANY_METHOD },
  { "double", "Tensor input", cast, WG_DTYPE_FLOAT64, ANY_METHOD },
  { "clone", "Tensor input, *, object memory_format=None", arrange, 1, ANY_METHOD | WG_IN_TORCH },
  { "contiguous", "Tensor input, *, object memory_format=None", arrange, 0, WG_METHOD },
  { "pin_memory", "Tensor input", pin_memory, 0, WG_METHOD },
  { "record_stream", "Tensor input, object stream", record_stream, 0, WG_METHOD },
  { "storage", "Tensor input", storage, TRUE, WG_METHOD },
  { "untyped_storage", "Tensor input", storage, FALSE, WG_METHOD },
  { "copy_", "Tensor input, Operand other, bool non_blocking=False", copy, 0, WG_METHOD },
  { "fill_", "Tensor input, Operand value", fill, 0, WG_METHOD },
  { "zero_", "Tensor input", zero, 0, WG_METHOD },
  { NULL },
};
/* clang-format on */
