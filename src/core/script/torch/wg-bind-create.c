/* New tensors from data, constants and ranges. */
#include "autograd/wg-autograd.h"
#include "ops/wg-gather.h"
#include "ops/wg-join.h"
#include "script/torch/wg-factory.h"

enum
{
  DTYPE,
  DEVICE,
  REQUIRES_GRAD,
  PIN_MEMORY,
  LAYOUT
};

static const WgArg *
keyword (const WgArg *a, const WgOpCall *call, int which)
{
  return &a[call->n_args - WG_N_FACTORY_ARGUMENTS + which];
}

WgDevice *
wg_factory_device (const WgArg *a, const WgOpCall *call, const WgTensor *model)
{
  if (keyword (a, call, DEVICE)->device)
    return keyword (a, call, DEVICE)->device;
  model = call->out ? call->out : model;
  return model ? model->device : wg_runtime_get_default_device ();
}

WgDtype
wg_factory_dtype (const WgArg *a, const WgOpCall *call, WgDtype usual)
{
  if (wg_given (*keyword (a, call, DTYPE)))
    return keyword (a, call, DTYPE)->dtype;
  return call->out ? call->out->dtype : usual;
}

WgTensor *
wg_factory_empty (WgScope *s, const WgArg *a, const WgOpCall *call, const WgArg *size,
                  const WgTensor *model, WgDtype usual)
{
  WgDevice *device = wg_factory_device (a, call, model);
  WgDtype dtype = wg_factory_dtype (a, call, model ? model->dtype : usual);

  if (size)
    return wg_empty (s, device, dtype, size->integers, size->count);
  for (int i = 0; i < call->n_args; i++)
    if (wg_value_is_constant (a[i].value, "contiguous_format"))
      return wg_empty (s, device, dtype, model->shape, model->ndim);
  return wg_empty_like (s, model, device, dtype);
}

WgTensor *
wg_factory_finish (WgScope *s, const WgArg *a, const WgOpCall *call, WgTensor *result)
{
  const WgArg *layout = keyword (a, call, LAYOUT);

  if (wg_given (*layout) && !wg_value_is_constant (layout->value, "strided"))
    wg_scope_fail (s, WG_ERROR_UNSUPPORTED,
                   _ ("layout must be torch.strided. For a sparse tensor, call .to_sparse()."));
  if (keyword (a, call, REQUIRES_GRAD)->integer)
    wg_set_requires_grad (s, result, TRUE);
  return s->error ? NULL : result;
}

static WgTensor *
held_tensor (WgValue value)
{
  return value.type == &wg_tensor_type ? value.pointer : NULL;
}

/* Unlike writes through the array, those through the tensor are seen by autograd. */
static WgTensor *
share_array (WgScope *s, WgValue array)
{
  WgTensor *x = wg_detach (s, array.pointer);

  if (x)
    x->is_untracked = false;
  return x;
}

/* The data is 1 for new_tensor, whose receiver is the model. */
WG_BINDING (from_data)
{
  WgValue data = a[call->data].value;
  WgTensor *model = call->data ? a[0].tensor : held_tensor (data);
  WgTensor *host;
  WgDtype dtype = wg_factory_dtype (a, call, model ? model->dtype : s->float_dtype);

  host = wg_value_to_new_tensor (s, data,
                                 model || wg_given (*keyword (a, call, DTYPE)) ? &dtype : NULL);
  return host ? wg_factory_finish (s, a, call,
                                   wg_to (s, host, wg_factory_device (a, call, model), host->dtype))
              : NULL;
}

WG_BINDING (as_tensor)
{
  WgTensor *x =
      a[0].value.type == &wg_array_type ? share_array (s, a[0].value) : held_tensor (a[0].value);

  if (!x)
    return from_data (s, a, call);
  return wg_factory_finish (s, a, call,
                            wg_to (s, x, wg_factory_device (a, call, held_tensor (a[0].value)),
                                   wg_factory_dtype (a, call, x->dtype)));
}

WG_BINDING (from_numpy)
{
  if (a[0].value.type != &wg_array_type)
    return wg_scope_raise (s, WG_RAISE_TYPE, _ ("Expected a NumPy array, not %s."),
                           wg_value_type_name (a[0].value));
  return share_array (s, a[0].value);
}

static WgTensor *
filled (WgScope *s, const WgArg *a, WgOpCall *call, const WgArg *size, const WgTensor *model,
        WgTensor *value, WgDtype usual)
{
  return wg_factory_finish (s, a, call,
                            wg_fill (s, wg_factory_empty (s, a, call, size, model, usual), value));
}

/* For these three the data is the value, or -1 if an argument gives it. */
WG_BINDING (constant)
{
  if (call->data < 0)
    return filled (s, a, call, &a[0], NULL, a[1].tensor, wg_result_dtype (s, &a[1].tensor, 1));
  return filled (s, a, call, &a[0], NULL, wg_int (s, call->data), s->float_dtype);
}

WG_BINDING (constant_like)
{
  return filled (s, a, call, NULL, a[0].tensor,
                 call->data < 0 ? a[1].tensor : wg_int (s, call->data), 0);
}

WG_BINDING (new_constant)
{
  return filled (s, a, call, &a[1], a[0].tensor,
                 call->data < 0 ? a[2].tensor : wg_int (s, call->data), 0);
}

WG_BINDING (eye)
{
  return wg_factory_finish (s, a, call,
                            wg_eye (s, wg_factory_device (a, call, NULL),
                                    wg_factory_dtype (a, call, s->float_dtype), a[0].integer,
                                    a[wg_given (a[1])].integer));
}

/* The data is 1 if there is a start. */
WG_BINDING (arange)
{
  WgTensor *bounds[] = { call->data ? a[0].tensor : wg_int (s, 0), a[call->data].tensor,
                         call->data ? a[2].tensor : wg_int (s, 1) };
  WgDtype dtype = wg_factory_dtype (a, call, MAX (wg_result_dtype (s, bounds, 3), WG_DTYPE_INT64));

  return wg_factory_finish (
      s, a, call,
      wg_arange (s, wg_factory_device (a, call, NULL), dtype, bounds[0], bounds[1], bounds[2]));
}

WG_BINDING (linspace)
{
  return wg_factory_finish (s, a, call,
                            wg_linspace (s, wg_factory_device (a, call, NULL),
                                         wg_factory_dtype (a, call, s->float_dtype), a[0].real,
                                         a[1].real, a[2].integer));
}

WG_BINDING (logspace)
{
  WgTensor *exponents = wg_linspace (s, wg_factory_device (a, call, NULL), WG_DTYPE_FLOAT64,
                                     a[0].real, a[1].real, a[2].integer);

  return wg_factory_finish (s, a, call,
                            wg_cast (s, wg_map2 (s, WG_MAP_POW, wg_float (s, a[3].real), exponents),
                                     wg_factory_dtype (a, call, s->float_dtype)));
}

/* The data is TRUE for the upper triangle. */
WG_BINDING (triangle_indices)
{
  WgTensor *ones = wg_empty (s, wg_factory_device (a, call, NULL), WG_DTYPE_BOOL,
                             (int64_t[]){ a[0].integer, a[1].integer }, 2);
  WgTensor *rows =
      wg_nonzero (s, wg_triangle (s, wg_fill (s, ones, wg_int (s, 1)), call->data, a[2].integer));

  return wg_cast (s, wg_own (wg_transpose (s, rows, 0, 1)),
                  wg_factory_dtype (a, call, WG_DTYPE_INT64));
}

/* A tensor or an array of the right type lends its memory. */
static WgTensor *
construct_from_data (WgScope *s, WgValue data, WgDevice *device, WgDtype dtype)
{
  WgTensor *x = held_tensor (data);

  if (x && x->dtype == dtype && !wg_tensor_is_sparse (x))
    return wg_alias (s, x);
  if (data.type == &wg_array_type)
    return wg_to (s, share_array (s, data), device, dtype);
  return wg_to (s, wg_value_to_new_tensor (s, data, &dtype), device, dtype);
}

WgValue
wg_construct_tensor (const WgCall *call, WgDtype dtype, GError **error)
{
  g_auto (WgScope) s = WG_TORCH_SCOPE;
  WgValue first = call->n_args > 0 ? call->args[0] : WG_NO_VALUE;
  WgDevice *device = wg_runtime_get_default_device ();
  WgIntegers sizes = { .count = 1, .values = { 0 } };
  WgTensor *result;

  if (call->n_args == 1 && call->n_keywords == 0 && first.type != &wg_size_type
      && !wg_value_is_number (first))
    result = construct_from_data (&s, first, device, dtype);
  else if (call->n_args + call->n_keywords == 0 || wg_call_parse (call, &s.error, "S:size", &sizes))
    result = wg_zeros (&s, device, dtype, sizes.values, sizes.count);
  else
    result = NULL;
  return wg_value_take (&wg_tensor_type, wg_scope_finish (&s, result, error));
}

#define NEW (WG_IN_TORCH | WG_TAKES_OUT)

/* clang-format off */
const WgBinding wg_create_bindings[] = {
  { "tensor", "object data, *, " WG_FACTORY, from_data, 0, WG_IN_TORCH },
  { "new_tensor", "Tensor input, object data, *, " WG_FACTORY, from_data, 1, WG_METHOD },
  { "as_tensor asarray", "object data, " WG_FACTORY, as_tensor, 0, WG_IN_TORCH },
  { "from_numpy", "object ndarray", from_numpy, 0, WG_IN_TORCH },
  { "zeros empty", "ints... size, *, " WG_FACTORY, constant, 0, NEW },
  { "ones", "ints... size, *, " WG_FACTORY, constant, 1, NEW },
  { "full", "shape size, Number fill_value, *, " WG_FACTORY, constant, -1, NEW },
  { "zeros_like empty_like", "Tensor input, *, object memory_format=None, " WG_FACTORY,
    constant_like, 0, WG_IN_TORCH },
  { "ones_like", "Tensor input, *, object memory_format=None, " WG_FACTORY, constant_like, 1,
    WG_IN_TORCH },
  { "full_like", "Tensor input, Number fill_value, *, object memory_format=None, " WG_FACTORY,
    constant_like, -1, WG_IN_TORCH },
  { "new_zeros new_empty", "Tensor input, ints... size, *, " WG_FACTORY, new_constant, 0,
    WG_METHOD },
  { "new_ones", "Tensor input, ints... size, *, " WG_FACTORY, new_constant, 1, WG_METHOD },
  { "new_full", "Tensor input, shape size, Number fill_value, *, " WG_FACTORY, new_constant, -1,
    WG_METHOD },
  { "eye", "int n, int m=None, *, " WG_FACTORY, eye, 0, NEW },
  { "arange", "Number end, *, " WG_FACTORY, arange, 0, NEW },
  { "arange", "Number start, Number end, Number step=1, *, " WG_FACTORY, arange, 1, NEW },
  { "tril_indices", "int row, int col, int offset=0, *, " WG_FACTORY, triangle_indices, FALSE,
    WG_IN_TORCH },
  { "triu_indices", "int row, int col, int offset=0, *, " WG_FACTORY, triangle_indices, TRUE,
    WG_IN_TORCH },
  { "linspace", "float start, float end, int steps, *, " WG_FACTORY, linspace, 0, NEW },
  { "logspace", "float start, float end, int steps, float base=10, *, " WG_FACTORY, logspace, 0,
    NEW },
  { NULL },
};
/* clang-format on */
