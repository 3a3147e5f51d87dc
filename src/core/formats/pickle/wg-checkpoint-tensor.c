/* Works out the tensor that one of PyTorch's rebuilding functions would have made. */
#include "base/wg-checked.h"
#include "formats/pickle/wg-checkpoint.h"

/* The leading arguments of _rebuild_tensor and its relatives. */
enum
{
  ARGUMENT_STORAGE,
  ARGUMENT_OFFSET,
  ARGUMENT_SHAPE,
  ARGUMENT_STRIDES,
  ARGUMENT_REQUIRES_GRAD,
  ARGUMENT_FLAGS_V2 = 6,
  ARGUMENT_DTYPE_V3 = 6,
  ARGUMENT_FLAGS_V3,
};

/* Parameters and subclasses wrap a tensor, but never this often. */
#define MOST_WRAPPERS 8

static const char *
get_global_name (const WgPickled *value)
{
  return wg_pickled_is (value, WG_PICKLED_GLOBAL) ? strrchr (value->text, '.') + 1 : NULL;
}

const char *
wg_storage_class_get_dtype (const WgPickled *class, int *size)
{
  static const struct
  {
    const char *class;
    const char *dtype;
    int size;
  } classes[] = {
    { "FloatStorage", "float32", 4 },
    { "BFloat16Storage", "bfloat16", 2 },
    { "HalfStorage", "float16", 2 },
    { "DoubleStorage", "float64", 8 },
    { "LongStorage", "int64", 8 },
    { "IntStorage", "int32", 4 },
    { "ShortStorage", "int16", 2 },
    { "CharStorage", "int8", 1 },
    { "ByteStorage", "uint8", 1 },
    { "BoolStorage", "bool", 1 },
    { "ComplexFloatStorage", "complex64", 8 },
    { "ComplexDoubleStorage", "complex128", 16 },
    { "UntypedStorage", "uint8", 1 },
    { "_UntypedStorage", "uint8", 1 },
    { "QInt8Storage", "qint8", 1 },
    { "QUInt8Storage", "quint8", 1 },
    { "QInt32Storage", "qint32", 4 },
    { "QUInt4x2Storage", "quint4x2", 1 },
    { "QUInt2x4Storage", "quint2x4", 1 },
  };

  for (size_t i = 0; i < G_N_ELEMENTS (classes); i++)
    if (g_strcmp0 (get_global_name (class), classes[i].class) == 0)
      {
        *size = classes[i].size;
        return classes[i].dtype;
      }
  return NULL;
}

typedef struct
{
  WgStore *store; /* borrowed */
  const char *dtype;
  int size;
  int64_t first; /* the element where a legacy view of a storage starts */
} Storage;

static gboolean
is_storage (const WgPickled *value)
{
  return g_str_equal (wg_pickled_get_callee (value), "_load_from_bytes")
         || (wg_pickled_is (value, WG_PICKLED_PERSISTENT)
             && wg_storage_id_get_key (value->children[0]) != NULL);
}

/* A plain pickle holds each storage as the bytes of a whole legacy file. Its id takes the place of
 * the call's state, so that it is loaded once. */
static const WgPickled *
load_embedded (WgCheckpoint *self, const WgPickled *call, WgStore **store, GError **error)
{
  *store = g_hash_table_lookup (self->embedded, call);
  if (*store != NULL)
    return call->children[WG_OBJECT_STATE];

  g_autoptr (GHashTable) storages = wg_checkpoint_new_storages ();
  WgStore *bytes = wg_checkpoint_get_bytes (self, wg_pickled_get_argument (call, 0), error);
  WgPickled *id =
      bytes != NULL
          ? wg_pickled_get (wg_checkpoint_load_legacy (self->heap, bytes, storages, error), 0)
          : NULL;
  const char *key = wg_storage_id_get_key (id);

  *store = key != NULL ? g_hash_table_lookup (storages, key) : NULL;
  if (*store != NULL)
    g_hash_table_insert (self->embedded, (void *) call, wg_store_ref (*store));
  call->children[WG_OBJECT_STATE] = id;
  return id;
}

static gboolean
find_storage (WgCheckpoint *self, const WgPickled *value, Storage *storage, GError **error)
{
  const WgPickled *id = NULL;

  *storage = (Storage){ NULL };
  if (is_storage (value) && value->kind == WG_PICKLED_OBJECT)
    id = load_embedded (self, value, &storage->store, error);
  else if (is_storage (value))
    {
      id = value->children[0];
      storage->store = g_hash_table_lookup (self->storages, wg_storage_id_get_key (id));
    }
  if (*error != NULL)
    return FALSE;

  const WgPickled *first = wg_pickled_get (wg_pickled_get (id, WG_STORAGE_VIEW), 1);
  storage->first = wg_pickled_is (first, WG_PICKLED_INT) ? first->integer : 0;
  storage->dtype =
      wg_storage_class_get_dtype (wg_pickled_get (id, WG_STORAGE_CLASS), &storage->size);
  return storage->store != NULL
         || wg_fail (error, WG_ERROR_FORMAT,
                     _ ("Its storage is missing from the file, or damaged."));
}

static gboolean
find_element (const char *dtype, WgElement *element, GError **error)
{
  return (dtype != NULL && wg_element_from_name (dtype, element))
         || wg_fail (error, WG_ERROR_UNSUPPORTED,
                     _ ("Its type is not one that Warpglass decodes."));
}

static gboolean
is_true (const WgPickled *value)
{
  return wg_pickled_is (value, WG_PICKLED_BOOL) && value->integer != 0;
}

static gboolean
has_flag (const WgPickled *flags, const char *name)
{
  return is_true (wg_pickled_lookup (flags, name));
}

static WgSource *
make_view (const Storage *storage, WgElement element, const WgPickled *arguments,
           const WgPickledArray *array, GError **error)
{
  const WgPickled *first = wg_pickled_get (arguments, ARGUMENT_OFFSET);
  int64_t strides[WG_MAX_RANK], offset, size = wg_element_size (element);
  gboolean valid = array->ndim >= 0 && wg_pickled_is (first, WG_PICKLED_INT)
                   && wg_pickled_get_integers (wg_pickled_get (arguments, ARGUMENT_STRIDES),
                                               strides, WG_MAX_RANK)
                          == array->ndim
                   && wg_checked_add (storage->first, first->integer, &offset)
                   && wg_checked_mul (offset, size, &offset);

  for (int i = 0; i < array->ndim && valid; i++)
    valid = wg_checked_mul (strides[i], size, &strides[i]) || array->shape[i] <= 1;
  if (!valid)
    return wg_fail_null (
        error, WG_ERROR_FORMAT,
        _ ("Its offset, shape or strides are damaged, or it has more than %d dimensions."),
        WG_MAX_RANK);

  g_autoptr (WgSource) source =
      wg_source_new (storage->store, element, array->ndim, array->shape, strides, offset, NULL);
  if (source == NULL)
    return wg_fail_null (error, WG_ERROR_FORMAT,
                         _ ("It does not fit in its storage, which may be truncated."));
  if (source->count > WG_MAX_REPEATED && source->count > storage->store->size / size)
    return wg_fail_null (error, WG_ERROR_LIMIT,
                         _ ("It repeats its elements to more than the limit of %lld."),
                         (long long) WG_MAX_REPEATED);
  return g_steal_pointer (&source);
}

static void
rebuild_strided (WgCheckpoint *self, const char *function, const WgPickled *arguments,
                 WgPickledArray *array)
{
  gboolean has_dtype = g_str_equal (function, "_rebuild_tensor_v3");
  const WgPickled *flags =
      wg_pickled_get (arguments, has_dtype ? ARGUMENT_FLAGS_V3 : ARGUMENT_FLAGS_V2);
  Storage storage;
  WgElement element;

  array->ndim = wg_pickled_get_integers (wg_pickled_get (arguments, ARGUMENT_SHAPE), array->shape,
                                         WG_MAX_RANK);
  array->requires_grad = is_true (wg_pickled_get (arguments, ARGUMENT_REQUIRES_GRAD));
  gboolean found =
      find_storage (self, wg_pickled_get (arguments, ARGUMENT_STORAGE), &storage, &array->failure);
  array->dtype =
      has_dtype ? get_global_name (wg_pickled_get (arguments, ARGUMENT_DTYPE_V3)) : storage.dtype;
  if (!found || !find_element (array->dtype, &element, &array->failure))
    return;

  if ((has_flag (flags, "neg") || has_flag (flags, "conj"))
      && wg_element_kind (element) < WG_KIND_FLOAT)
    g_set_error (&array->failure, WG_ERROR, WG_ERROR_UNSUPPORTED,
                 _ ("It is a negated view of integers."));
  else
    array->source = make_view (&storage, element, arguments, array, &array->failure);
  if (array->source != NULL)
    {
      array->source->swapped = wg_needs_swap (self->big_endian);
      array->source->flip_signs =
          (has_flag (flags, "neg") ? 3 : 0) ^ (has_flag (flags, "conj") ? 2 : 0);
    }
}

static void
rebuild_storage (WgCheckpoint *self, const WgPickled *value, WgPickledArray *array)
{
  Storage storage;
  WgElement element;

  if (!find_storage (self, value, &storage, &array->failure)
      || !find_element (storage.dtype, &element, &array->failure))
    return;
  array->source =
      wg_source_new (storage.store, element, 1, &(int64_t){ storage.store->size / storage.size },
                     NULL, 0, &array->failure);
  if (array->source != NULL)
    array->source->swapped = wg_needs_swap (self->big_endian);
}

static void
give_up (WgPickledArray *array, const WgPickled *dtype, const WgPickled *shape, const char *reason)
{
  array->dtype = get_global_name (dtype);
  array->ndim = wg_pickled_get_integers (shape, array->shape, WG_MAX_RANK);
  g_set_error_literal (&array->failure, WG_ERROR, WG_ERROR_UNSUPPORTED, reason);
}

/* A COO tensor's parts are (indices, values, shape); the other layouts have two of indices. */
static const WgPickled *
find_sparse_shape (const WgPickled *parts)
{
  const WgPickled *third = wg_pickled_get (parts, 2);

  return g_str_has_prefix (wg_pickled_get_callee (third), "_rebuild") ? wg_pickled_get (parts, 3)
                                                                      : third;
}

static gboolean
rebuild (WgCheckpoint *self, const char *function, const WgPickled *arguments, int depth,
         WgPickledArray *array)
{
  const WgPickled *first = wg_pickled_get (arguments, 0), *second = wg_pickled_get (arguments, 1);

  if (function == NULL || depth > MOST_WRAPPERS)
    return FALSE;
  if (g_str_equal (function, "_rebuild_from_type")
      || g_str_equal (function, "_rebuild_from_type_v2"))
    return rebuild (self, get_global_name (first), wg_pickled_get (arguments, 2), depth + 1, array);

  gboolean is_parameter =
      g_str_has_prefix (function, "_rebuild_parameter") || g_str_equal (function, "Parameter");
  if (is_parameter || g_str_equal (function, "_rebuild_device_tensor_from_cpu_tensor"))
    {
      if (!rebuild (self, wg_pickled_get_callee (first),
                    wg_pickled_get (first, WG_OBJECT_ARGUMENTS), depth + 1, array))
        return FALSE;
      array->is_parameter |= is_parameter;
      array->requires_grad |= is_parameter && is_true (second);
      return TRUE;
    }
  if (g_str_equal (function, "_rebuild_device_tensor_from_numpy")
      || g_str_equal (function, "_rebuild_xla_tensor"))
    return wg_checkpoint_find_ndarray (self, first, array);

  if (g_str_has_prefix (function, "_rebuild_tensor") || g_str_equal (function, "_rebuild_qtensor"))
    rebuild_strided (self, function, arguments, array);
  else if (g_str_has_prefix (function, "_rebuild_sparse"))
    give_up (array, NULL, find_sparse_shape (second),
             _ ("It is a sparse tensor. Save it after to_dense()."));
  else if (g_str_equal (function, "_rebuild_meta_tensor_no_storage"))
    give_up (array, first, second, _ ("It is on the meta device, so it has no data."));
  else if (g_str_equal (function, "_rebuild_wrapper_subclass"))
    give_up (array, second, wg_pickled_get (arguments, 2),
             _ ("It is a subclass of Tensor that computes its data."));
  else if (g_str_equal (function, "_rebuild_nested_tensor"))
    give_up (array, NULL, NULL, _ ("It is a nested tensor."));
  else
    return FALSE;
  return TRUE;
}

gboolean
wg_checkpoint_find_tensor (WgCheckpoint *self, const WgPickled *value, WgPickledArray *array)
{
  if (!is_storage (value))
    return rebuild (self, wg_pickled_get_callee (value),
                    wg_pickled_get (value, WG_OBJECT_ARGUMENTS), 0, array);
  rebuild_storage (self, value, array);
  return TRUE;
}
