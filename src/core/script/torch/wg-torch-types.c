/* torch's small types: dtypes and their limits, named constants and generators. */
#include <math.h>

#include "backend/wg-convert.h"
#include "script/torch/wg-binding.h"

static gboolean
dtype_repr (WgValue self, GString *out, GError **error)
{
  g_string_append_printf (out, "torch.%s", wg_dtype_name (self.integer));
  return TRUE;
}

enum
{
  IS_FLOAT,
  IS_COMPLEX,
  IS_SIGNED,
  ITEM_SIZE,
  BITS,
  MIN_VALUE,
  MAX_VALUE,
  EPSILON,
  TINY,
  RESOLUTION,
  NAME
};

static WgValue
get_dtype_fact (WgValue self, int fact, GError **error)
{
  WgDtype dtype = self.integer;
  gboolean is_float = wg_dtype_is_float (dtype);

  switch (fact)
    {
    case IS_FLOAT:
      return wg_value_bool (is_float);
    case IS_COMPLEX:
      return wg_value_bool (FALSE);
    case IS_SIGNED:
      return wg_value_bool (wg_dtype_get_min (dtype) < 0);
    case ITEM_SIZE:
      return wg_value_int (wg_dtype_size (dtype));
    case BITS:
      return wg_value_int (wg_dtype_size (dtype) * 8);
    case MIN_VALUE:
      return is_float ? wg_value_float (wg_dtype_get_min (dtype))
                      : wg_value_int (wg_dtype_get_min (dtype));
    case MAX_VALUE:
      if (is_float)
        return wg_value_float (wg_dtype_get_max (dtype));
      return wg_value_int (dtype == WG_DTYPE_INT64 ? G_MAXINT64
                                                   : (int64_t) wg_dtype_get_max (dtype));
    case EPSILON:
      return wg_value_float (ldexp (1, 1 - wg_dtype_precision (dtype)));
    case TINY:
      return wg_value_float (ldexp (1, 1 - ilogb (wg_dtype_get_max (dtype))));
    case RESOLUTION:
      return wg_value_float (pow (10, -floor ((wg_dtype_precision (dtype) - 1) * log10 (2))));
    default:
      return wg_str_new (wg_dtype_name (dtype));
    }
}

const WgType wg_dtype_type = {
  .name = "torch.dtype",
  .properties = (const WgNativeProperty[]){ { "is_floating_point", get_dtype_fact, IS_FLOAT },
                                            { "is_complex", get_dtype_fact, IS_COMPLEX },
                                            { "is_signed", get_dtype_fact, IS_SIGNED },
                                            { "itemsize", get_dtype_fact, ITEM_SIZE },
                                            { NULL } },
  .repr = dtype_repr,
};

gboolean
wg_value_to_dtype (WgValue value, void *result, GError **error)
{
  const WgType *class = value.type == &wg_type_type ? value.pointer : NULL;
  WgDtype *dtype = result;

  if (value.type == &wg_dtype_type)
    *dtype = value.integer;
  else if (class == &wg_float_type)
    *dtype = WG_DTYPE_FLOAT64;
  else if (class == &wg_int_type)
    *dtype = WG_DTYPE_INT64;
  else if (class == &wg_bool_type)
    *dtype = WG_DTYPE_BOOL;
  else
    return wg_raise_false (error, WG_RAISE_TYPE, _ ("Expected a torch.dtype, not %s."),
                           wg_value_type_name (value));
  return TRUE;
}

static const WgType finfo_type;
static const WgType iinfo_type;

static WgValue
construct_info (const WgType *type, const WgCall *call, GError **error)
{
  WgDtype dtype = wg_torch_state.float_dtype;

  if (!wg_call_parse (call, error, "| &:type", wg_value_to_dtype, &dtype))
    return WG_NO_VALUE;
  if (dtype == WG_DTYPE_BOOL || wg_dtype_is_float (dtype) != (type == &finfo_type))
    return wg_raise (error, WG_RAISE_TYPE,
                     _ ("%s does not describe %s. Use finfo for floats and iinfo for integers."),
                     type->name, wg_dtype_name (dtype));
  return (WgValue){ .type = type, .integer = dtype };
}

static WgValue
construct_finfo (const WgCall *call, GError **error)
{
  return construct_info (&finfo_type, call, error);
}

static WgValue
construct_iinfo (const WgCall *call, GError **error)
{
  return construct_info (&iinfo_type, call, error);
}

static gboolean
info_repr (WgValue self, GString *out, GError **error)
{
  static const struct
  {
    const char *name;
    int fact;
    gboolean only_for_floats;
  } shown[] = {
    { "resolution", RESOLUTION, TRUE }, { "min", MIN_VALUE, FALSE },
    { "max", MAX_VALUE, FALSE },        { "eps", EPSILON, TRUE },
    { "smallest_normal", TINY, TRUE },  { "tiny", TINY, TRUE },
  };
  gboolean is_float = self.type == &finfo_type;

  g_string_append (out, is_float ? "finfo(" : "iinfo(");
  for (guint i = 0; i < G_N_ELEMENTS (shown); i++)
    {
      if (shown[i].only_for_floats && !is_float)
        continue;
      g_string_append_printf (out, "%s=", shown[i].name);
      if (!wg_value_format (get_dtype_fact (self, shown[i].fact, error), "g", out, error))
        return FALSE;
      g_string_append (out, ", ");
    }
  g_string_append_printf (out, "dtype=%s)", wg_dtype_name (self.integer));
  return TRUE;
}

/* Those that only finfo has come first. */
static const WgNativeProperty info_properties[] = {
  { "eps", get_dtype_fact, EPSILON },
  { "tiny", get_dtype_fact, TINY },
  { "smallest_normal", get_dtype_fact, TINY },
  { "resolution", get_dtype_fact, RESOLUTION },
  { "bits", get_dtype_fact, BITS },
  { "min", get_dtype_fact, MIN_VALUE },
  { "max", get_dtype_fact, MAX_VALUE },
  { "dtype", get_dtype_fact, NAME },
  { NULL },
};

#define N_FLOAT_ONLY_PROPERTIES 4

static const WgType finfo_type = {
  .name = "torch.finfo",
  .properties = info_properties,
  .construct = { .name = "finfo", .run = construct_finfo },
  .repr = info_repr,
};
static const WgType iinfo_type = {
  .name = "torch.iinfo",
  .properties = info_properties + N_FLOAT_ONLY_PROPERTIES,
  .construct = { .name = "iinfo", .run = construct_iinfo },
  .repr = info_repr,
};

const char *
wg_dtype_legacy_name (WgDtype dtype)
{
  static const char *const names[WG_N_DTYPES] = {
    [WG_DTYPE_BOOL] = "BoolTensor",     [WG_DTYPE_UINT8] = "ByteTensor",
    [WG_DTYPE_INT8] = "CharTensor",     [WG_DTYPE_INT16] = "ShortTensor",
    [WG_DTYPE_INT32] = "IntTensor",     [WG_DTYPE_INT64] = "LongTensor",
    [WG_DTYPE_FLOAT16] = "HalfTensor",  [WG_DTYPE_BFLOAT16] = "BFloat16Tensor",
    [WG_DTYPE_FLOAT32] = "FloatTensor", [WG_DTYPE_FLOAT64] = "DoubleTensor",
  };

  return names[dtype];
}

static gboolean
legacy_repr (WgValue self, GString *out, GError **error)
{
  g_string_append_printf (out, "<class 'torch.%s'>", wg_dtype_legacy_name (self.integer));
  return TRUE;
}

static WgValue
legacy_call (WgValue self, const WgCall *call, GError **error)
{
  return wg_construct_tensor (call, self.integer, error);
}

const WgType wg_legacy_type = { .name = "torch.tensortype",
                                .repr = legacy_repr,
                                .call = legacy_call };

static gboolean
constant_repr (WgValue self, GString *out, GError **error)
{
  g_string_append_printf (out, "torch.%s", (const char *) self.pointer);
  return TRUE;
}

const WgType wg_constant_type = { .name = "torch.layout", .repr = constant_repr };

WgValue
wg_value_constant (const char *name)
{
  return (WgValue){ .type = &wg_constant_type, .pointer = (void *) g_intern_static_string (name) };
}

gboolean
wg_value_is_constant (WgValue value, const char *name)
{
  return value.type == &wg_constant_type && strcmp (value.pointer, name) == 0;
}

typedef struct
{
  WgObject object;
  WgGenerator generator;
  gboolean is_default; /* stands for each device's own */
} Generator;

WgGenerator *
wg_value_get_generator (WgValue value)
{
  Generator *self = value.pointer;

  return self->is_default ? NULL : &self->generator;
}

WgValue
wg_default_generator_new (void)
{
  Generator *self = wg_object_new (&wg_generator_type, sizeof (Generator));

  self->is_default = TRUE;
  return wg_value_object (self);
}

static WgValue
construct_generator (const WgCall *call, GError **error)
{
  WgDevice *device = NULL;

  if (!wg_call_parse (call, error, "| &:device", wg_value_to_device, &device))
    return WG_NO_VALUE;
  return wg_value_object (wg_object_new (&wg_generator_type, sizeof (Generator)));
}

static WgValue
seed_generator (const WgCall *call, GError **error)
{
  WgValue self;
  int64_t seed;

  if (!wg_call_parse (call, error, "v i:seed", &self, &seed))
    return WG_NO_VALUE;
  if (wg_value_get_generator (self))
    *wg_value_get_generator (self) = (WgGenerator){ .seed = seed };
  else
    wg_torch_seed (seed, TRUE);
  return wg_value_ref (self);
}

static const WgFunction generator_methods[] = { { "manual_seed", seed_generator }, { NULL } };

const WgType wg_generator_type = {
  .name = "torch.Generator",
  WG_OBJECT_SLOTS,
  .methods = (const WgFunction *const[]){ generator_methods, NULL },
  .construct = { .name = "Generator", .run = construct_generator },
};

enum
{
  STORAGE_ADDRESS,
  STORAGE_BYTES,
  STORAGE_SIZE
};

static WgValue
get_storage_fact (const WgCall *call, GError **error)
{
  const WgTensor *whole;
  WgValue self;

  if (!wg_call_parse (call, error, "v", &self))
    return WG_NO_VALUE;
  whole = self.pointer;
  switch (call->function->data)
    {
    case STORAGE_ADDRESS:
      return wg_value_int (whole->numel > 0 ? (intptr_t) whole->storage->data : 0);
    case STORAGE_BYTES:
      return wg_value_int (whole->storage->bytes);
    default:
      return wg_value_int (whole->numel);
    }
}

static int64_t
storage_length (WgValue self, GError **error)
{
  return ((WgTensor *) self.pointer)->numel;
}

static gboolean
storage_repr (WgValue self, GString *out, GError **error)
{
  return wg_raise_false (
      error, WG_RAISE_MISSING,
      _ ("A storage cannot be printed. It has data_ptr(), nbytes() and size()."));
}

static const WgFunction storage_methods[] = {
  { "data_ptr", get_storage_fact, STORAGE_ADDRESS },
  { "nbytes", get_storage_fact, STORAGE_BYTES },
  { "size", get_storage_fact, STORAGE_SIZE },
  { NULL },
};

/* Its values point to a vector that views the whole storage. */
static const WgType storage_type = {
  .name = "torch.storage.TypedStorage",
  .ref = wg_tensor_value_ref,
  .unref = wg_tensor_value_unref,
  .methods = (const WgFunction *const[]){ storage_methods, NULL },
  .length = storage_length,
  .repr = storage_repr,
};

WgValue
wg_value_storage (const WgTensor *x, WgDtype dtype)
{
  WgLayout whole = {
    .ndim = 1, .offset = 0, .shape = { x->storage->bytes / wg_dtype_size (dtype) }, .strides = { 1 }
  };

  return wg_value_take (&storage_type,
                        wg_tensor_new_for_storage (wg_storage_ref (x->storage), dtype, &whole));
}

void
wg_torch_fill_types (WgModule *torch)
{
  static const char *const short_names[WG_N_DTYPES] = {
    [WG_DTYPE_INT16] = "short",  [WG_DTYPE_INT32] = "int",     [WG_DTYPE_INT64] = "long",
    [WG_DTYPE_FLOAT16] = "half", [WG_DTYPE_FLOAT32] = "float", [WG_DTYPE_FLOAT64] = "double",
  };
  static const char *const constants[] = { "strided", "sparse_coo", "contiguous_format",
                                           "preserve_format" };
  static const WgType *const types[] = { &wg_tensor_type,    &wg_size_type, &wg_dtype_type,
                                         &wg_generator_type, &finfo_type,   &iinfo_type };

  for (int dtype = 0; dtype < WG_N_DTYPES; dtype++)
    {
      wg_module_add (torch, wg_dtype_name (dtype), wg_value_dtype (dtype));
      wg_module_add (torch, wg_dtype_legacy_name (dtype),
                     (WgValue){ .type = &wg_legacy_type, .integer = dtype });
      if (short_names[dtype])
        wg_module_add (torch, short_names[dtype], wg_value_dtype (dtype));
    }
  for (guint i = 0; i < G_N_ELEMENTS (constants); i++)
    wg_module_add (torch, constants[i], wg_value_constant (constants[i]));
  for (guint i = 0; i < G_N_ELEMENTS (types); i++)
    wg_module_add (torch, strchr (types[i]->name, '.') + 1, wg_value_class (types[i]));
}
