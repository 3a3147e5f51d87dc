/* The module numpy: its types, and conversion to and from arrays. */
#include "script/numpy/wg-numpy.h"

#include <math.h>

#include "ops/wg-reduce.h"

static const WgDtype all_dtypes[] = {
  WG_DTYPE_BOOL,  WG_DTYPE_UINT8,   WG_DTYPE_INT8,    WG_DTYPE_INT16,   WG_DTYPE_INT32,
  WG_DTYPE_INT64, WG_DTYPE_FLOAT16, WG_DTYPE_FLOAT32, WG_DTYPE_FLOAT64,
};

/* The name of a type that is given as a string or a class. Otherwise NULL. */
static const char *
get_dtype_name (WgValue value)
{
  if (value.type == &wg_str_type)
    return wg_str_text (value);
  if (value.type == &wg_type_type)
    return wg_value_type_name ((WgValue){ .type = value.pointer });
  return NULL;
}

gboolean
wg_array_to_dtype (WgValue value, void *result, GError **error)
{
  const char *name = get_dtype_name (value);
  WgDtype *dtype = result;

  if (value.type == &wg_array_dtype_type)
    *dtype = value.integer;
  else if (name == NULL)
    return wg_raise_false (error, WG_RAISE_TYPE, _ ("must be a NumPy type, not %s"),
                           wg_value_type_name (value));
  else if (g_str_equal (name, "float") || g_str_equal (name, "double"))
    *dtype = WG_DTYPE_FLOAT64;
  else if (g_str_equal (name, "int"))
    *dtype = WG_DTYPE_INT64;
  else if (!wg_dtype_from_name (name, dtype) || *dtype == WG_NUMPY_NO_DTYPE)
    return wg_raise_false (error, WG_RAISE_MISSING, _ ("the notation has no arrays of '%s'"), name);
  return TRUE;
}

WgDtype
wg_array_promote (WgDtype a, WgDtype b)
{
  WgDtype low = MIN (a, b);
  WgDtype high = MAX (a, b);

  /* A float must be twice as wide as the integer that it meets. */
  if (!wg_dtype_is_float (low) && wg_dtype_is_float (high)
      && wg_dtype_size (high) < 2 * wg_dtype_size (low))
    return low == WG_DTYPE_INT16 ? WG_DTYPE_FLOAT32 : WG_DTYPE_FLOAT64;
  return wg_promote_dtypes (a, b);
}

WgTensor *
wg_array_from (WgScope *s, WgValue value)
{
  if (s->error)
    return NULL;
  if (value.type == &wg_tensor_type)
    return wg_scope_take (s, wg_value_call_method (value, "numpy", NULL, 0, &s->error).pointer);
  if (value.type == &wg_array_type)
    return value.pointer;

  WgTensor *x = wg_value_to_new_array (s, value, NULL);

  if (x && x->dtype == WG_NUMPY_NO_DTYPE)
    return wg_refuse_dtype (s, "numpy", x->dtype);
  return x;
}

gboolean
wg_array_check_integer (WgScope *s, int64_t number, WgDtype dtype)
{
  if (!s->error && (number < wg_dtype_get_min (dtype) || number > wg_dtype_get_max (dtype)))
    g_set_error (&s->error, WG_SCRIPT_ERROR, WG_RAISE_OVERFLOW,
                 _ ("the integer %lld is out of bounds for %s"), (long long) number,
                 wg_dtype_name (dtype));
  return s->error == NULL;
}

/* NumPy refuses Python's integers where they do not fit. PyTorch would wrap some of them. */
static gboolean
check_integers (WgScope *s, WgValue value, WgDtype dtype)
{
  if (dtype == WG_DTYPE_BOOL || dtype == WG_DTYPE_INT64 || wg_dtype_is_float (dtype))
    return s->error == NULL;

  WgTensor *x = wg_value_to_new_array (s, value, NULL);
  if (x == NULL || x->dtype != WG_DTYPE_INT64 || x->numel == 0)
    return s->error == NULL;

  int64_t least = wg_item_int (s, wg_reduce (s, WG_REDUCE_MIN, x, WG_ALL_DIMS, FALSE, NULL));
  int64_t most = wg_item_int (s, wg_reduce (s, WG_REDUCE_MAX, x, WG_ALL_DIMS, FALSE, NULL));
  return wg_array_check_integer (s, least, dtype) && wg_array_check_integer (s, most, dtype);
}

WgTensor *
wg_array_copy_from (WgScope *s, WgValue value, WgDtype dtype)
{
  gboolean has_dtype = dtype != WG_NUMPY_NO_DTYPE;

  if (has_dtype && !wg_value_is_numpy (value) && value.type != &wg_tensor_type)
    {
      if (!check_integers (s, value, dtype))
        return NULL;
      return wg_value_to_new_array (s, value, &dtype);
    }

  WgTensor *x = wg_array_from (s, value);
  if (x == NULL)
    return NULL;
  return wg_copy (s, wg_empty_like (s, x, wg_device_cpu (), has_dtype ? dtype : x->dtype), x);
}

WgValue
wg_array_finish (WgScope *s, WgTensor *result, GError **error)
{
  /* PyTorch has kinds of RuntimeError for these, and NumPy has ValueError and TypeError. */
  if (g_error_matches (s->error, WG_ERROR, WG_ERROR_SHAPE))
    s->error->code = WG_ERROR_VALUE;
  if (g_error_matches (s->error, WG_ERROR, WG_ERROR_TYPE)
      || g_error_matches (s->error, WG_ERROR, WG_ERROR_NOT_FOR_DTYPE))
    {
      s->error->domain = WG_SCRIPT_ERROR;
      s->error->code = WG_RAISE_TYPE;
    }
  if (!wg_scope_check (s, error))
    return WG_NO_VALUE;
  return wg_value_take (&wg_array_type, wg_tensor_alias (result));
}

WgValue
wg_array_finish_reduced (WgScope *s, WgTensor *result, GError **error)
{
  gboolean is_scalar = result && result->ndim == 0;
  WgValue value = wg_array_finish (s, is_scalar ? wg_clone (s, result) : result, error);

  if (value.type && is_scalar)
    value.type = &wg_array_scalar_types[result->dtype];
  return value;
}

typedef enum
{
  FACT_SHAPE,
  FACT_STRIDES,
  FACT_NDIM,
  FACT_SIZE,
  FACT_ITEM_SIZE,
  FACT_BYTES,
  FACT_DTYPE,
} Fact;

static WgValue
get_fact (WgValue self, int fact, GError **error)
{
  const WgTensor *x = self.pointer;
  int size = wg_dtype_size (x->dtype);
  int64_t strides[WG_MAX_DIMS];

  switch (fact)
    {
    case FACT_SHAPE:
      return wg_sequence_of_integers (&wg_tuple_type, x->shape, x->ndim);
    case FACT_STRIDES:
      for (int i = 0; i < x->ndim; i++)
        strides[i] = x->strides[i] * size;
      return wg_sequence_of_integers (&wg_tuple_type, strides, x->ndim);
    case FACT_DTYPE:
      return (WgValue){ .type = &wg_array_dtype_type, .integer = x->dtype };
    case FACT_NDIM:
      return wg_value_int (x->ndim);
    case FACT_SIZE:
      return wg_value_int (x->numel);
    case FACT_BYTES:
      return wg_value_int (x->numel * size);
    default:
      return wg_value_int (size);
    }
}

static WgValue
get_transposed (WgValue self, int data, GError **error)
{
  return wg_value_call_method (self, "transpose", NULL, 0, error);
}

static const WgNativeProperty properties[] = {
  { "T", get_transposed },
  { "dtype", get_fact, FACT_DTYPE },
  { "itemsize", get_fact, FACT_ITEM_SIZE },
  { "nbytes", get_fact, FACT_BYTES },
  { "ndim", get_fact, FACT_NDIM },
  { "shape", get_fact, FACT_SHAPE },
  { "size", get_fact, FACT_SIZE },
  { "strides", get_fact, FACT_STRIDES },
  { NULL },
};

static int64_t
array_length (WgValue self, GError **error)
{
  const WgTensor *x = self.pointer;

  if (x->ndim > 0)
    return x->shape[0];
  g_set_error (error, WG_SCRIPT_ERROR, WG_RAISE_TYPE,
               _ ("an array without dimensions has no len()"));
  return -1;
}

static WgValue
array_contains (WgValue self, WgValue item, GError **error)
{
  const WgFunction *any = wg_type_find_method (&wg_array_type, "any");
  g_auto (WgValue) equal = wg_value_binary (WG_BINARY_EQ, self, item, error);

  if (equal.type == NULL)
    return WG_NO_VALUE;
  return wg_value_call_with (wg_value_native (any), &equal, 1, error);
}

static WgValue
to_number (WgValue self)
{
  g_auto (WgScope) s = WG_NUMPY_SCOPE;

  return wg_tensor_to_number (&s, self.pointer);
}

static gboolean
array_format (WgValue self, const char *spec, GString *out, GError **error)
{
  if (((WgTensor *) self.pointer)->ndim == 0)
    return wg_value_format (to_number (self), spec, out, error);
  if (*spec)
    return wg_raise_false (error, WG_RAISE_TYPE,
                           _ ("unsupported format string passed to %s.__format__"), "ndarray");
  return wg_array_str (self, out, error);
}

static gboolean
scalar_hash (WgValue self, guint *hash, GError **error)
{
  return wg_value_hash (to_number (self), hash, error);
}

static WgValue
scalar_construct (const WgCall *call, GError **error)
{
  g_auto (WgScope) s = WG_NUMPY_SCOPE;
  WgValue value = wg_value_int (0);

  if (!wg_call_parse (call, error, "| v", &value))
    return WG_NO_VALUE;
  return wg_array_finish_reduced (&s, wg_array_copy_from (&s, value, call->function->data), error);
}

static void
array_ref (void *pointer)
{
  wg_tensor_ref (pointer);
}

static void
array_unref (void *pointer)
{
  wg_tensor_unref (pointer);
}

static const WgFunction *const methods[] = { wg_array_reductions, wg_array_reshapings,
                                             wg_array_compounds, wg_array_own_methods, NULL };

#define SHARED_SLOTS                                                                               \
  .ref = array_ref, .unref = array_unref, .binary = wg_array_binary, .unary = wg_array_unary,      \
  .repr = wg_array_repr, .str = wg_array_str, .format = array_format

const WgType wg_array_type = {
  .name = "numpy.ndarray",
  SHARED_SLOTS,
  .methods = methods,
  .properties = properties,
  .in_place = wg_array_in_place,
  .length = array_length,
  .get_item = wg_array_get_item,
  .set_item = wg_array_set_item,
  .contains = array_contains,
  .hash = wg_value_refuse_hash,
};

const WgType wg_array_scalar_type = { .name = "numpy.generic",
                                      .methods = methods,
                                      .properties = properties };

#define SCALAR_TYPE(dtype, short_name)                                                             \
  [dtype] = { .name = "numpy." short_name,                                                         \
              .base = &wg_array_scalar_type,                                                       \
              SHARED_SLOTS,                                                                        \
              .construct = { .name = short_name, .run = scalar_construct, .data = dtype },         \
              .hash = scalar_hash }

const WgType wg_array_scalar_types[WG_N_DTYPES] = {
  SCALAR_TYPE (WG_DTYPE_BOOL, "bool"),       SCALAR_TYPE (WG_DTYPE_UINT8, "uint8"),
  SCALAR_TYPE (WG_DTYPE_INT8, "int8"),       SCALAR_TYPE (WG_DTYPE_INT16, "int16"),
  SCALAR_TYPE (WG_DTYPE_INT32, "int32"),     SCALAR_TYPE (WG_DTYPE_INT64, "int64"),
  SCALAR_TYPE (WG_DTYPE_FLOAT16, "float16"), SCALAR_TYPE (WG_DTYPE_FLOAT32, "float32"),
  SCALAR_TYPE (WG_DTYPE_FLOAT64, "float64"),
};

const WgType *const wg_array_float64_type = &wg_array_scalar_types[WG_DTYPE_FLOAT64];

static WgValue
dtype_binary (WgBinary op, WgValue left, WgValue right, GError **error)
{
  WgDtype a;
  WgDtype b;

  if ((op != WG_BINARY_EQ && op != WG_BINARY_NE) || !wg_array_to_dtype (left, &a, NULL)
      || !wg_array_to_dtype (right, &b, NULL))
    return WG_DECLINED;
  return wg_order_answer (op, a != b);
}

static gboolean
dtype_str (WgValue self, GString *out, GError **error)
{
  g_string_append (out, wg_dtype_name (self.integer));
  return TRUE;
}

static gboolean
dtype_repr (WgValue self, GString *out, GError **error)
{
  g_string_append_printf (out, "dtype('%s')", wg_dtype_name (self.integer));
  return TRUE;
}

static WgValue
dtype_construct (const WgCall *call, GError **error)
{
  WgDtype dtype;

  if (!wg_call_parse (call, error, "&:dtype", wg_array_to_dtype, &dtype))
    return WG_NO_VALUE;
  return (WgValue){ .type = &wg_array_dtype_type, .integer = dtype };
}

static WgValue
dtype_get_item_size (WgValue self, int data, GError **error)
{
  return wg_value_int (wg_dtype_size (self.integer));
}

static WgValue
dtype_get_name (WgValue self, int data, GError **error)
{
  return wg_str_new (wg_dtype_name (self.integer));
}

static const WgNativeProperty dtype_properties[] = {
  { "itemsize", dtype_get_item_size },
  { "name", dtype_get_name },
  { NULL },
};

const WgType wg_array_dtype_type = {
  .name = "numpy.dtype",
  .properties = dtype_properties,
  .construct = { .name = "dtype", .run = dtype_construct },
  .binary = dtype_binary,
  .repr = dtype_repr,
  .str = dtype_str,
};

void
wg_numpy_fill (WgModule *module)
{
  for (size_t i = 0; i < G_N_ELEMENTS (all_dtypes); i++)
    wg_module_add (module, wg_dtype_name (all_dtypes[i]),
                   wg_value_class (&wg_array_scalar_types[all_dtypes[i]]));
  wg_module_add (module, "bool_", wg_module_lookup (module, "bool"));
  wg_module_add (module, "double", wg_module_lookup (module, "float64"));
  wg_module_add (module, "dtype", wg_value_class (&wg_array_dtype_type));
  wg_module_add (module, "ndarray", wg_value_class (&wg_array_type));
  wg_module_add (module, "e", wg_value_float (G_E));
  wg_module_add (module, "inf", wg_value_float (INFINITY));
  wg_module_add (module, "nan", wg_value_float (NAN));
  wg_module_add (module, "pi", wg_value_float (G_PI));
  wg_module_add (module, "newaxis", WG_NONE);
  wg_module_add_functions (module, wg_array_reductions);
  wg_numpy_fill_creation (module);
  wg_numpy_fill_arithmetic (module);
  wg_numpy_fill_compounds (module);
  wg_numpy_fill_shapes (module);
  wg_numpy_fill_printing (module);
  wg_numpy_fill_files (module);
}
