/* Finds the storages that PyTorch's tensors refer to. */
#include "base/wg-checked.h"
#include "formats/pickle/wg-checkpoint.h"

/* Keys are numbers or hashes. A long one would be hashed again for each tensor that shares it. */
#define LONGEST_KEY 80

GHashTable *
wg_checkpoint_new_storages (void)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, NULL, (GDestroyNotify) wg_store_unref);
}

const char *
wg_storage_id_get_key (const WgPickled *id)
{
  const char *key = wg_pickled_get_text (wg_pickled_get (id, WG_STORAGE_KEY));

  if (g_strcmp0 (wg_pickled_get_text (wg_pickled_get (id, WG_STORAGE_TAG)), "storage") != 0)
    return NULL;
  return key != NULL && strnlen (key, LONGEST_KEY + 1) <= LONGEST_KEY ? key : NULL;
}

const WgStorageType *
wg_storage_id_get_type (const WgPickled *id)
{
  static const WgStorageType types[] = {
    { "FloatStorage", "float32", WG_ELEMENT_FLOAT32 },
    { "BFloat16Storage", "bfloat16", WG_ELEMENT_BFLOAT16 },
    { "HalfStorage", "float16", WG_ELEMENT_FLOAT16 },
    { "DoubleStorage", "float64", WG_ELEMENT_FLOAT64 },
    { "LongStorage", "int64", WG_ELEMENT_INT64 },
    { "IntStorage", "int32", WG_ELEMENT_INT32 },
    { "ShortStorage", "int16", WG_ELEMENT_INT16 },
    { "CharStorage", "int8", WG_ELEMENT_INT8 },
    { "ByteStorage", "uint8", WG_ELEMENT_UINT8 },
    { "BoolStorage", "bool", WG_ELEMENT_BOOL },
    { "ComplexFloatStorage", "complex64", WG_ELEMENT_COMPLEX64 },
    { "ComplexDoubleStorage", "complex128", WG_ELEMENT_COMPLEX128 },
    { "UntypedStorage", "uint8", WG_ELEMENT_UINT8 },
    { "_UntypedStorage", "uint8", WG_ELEMENT_UINT8 },
    { "QInt8Storage", "qint8", WG_ELEMENT_INT8 },
    { "QUInt8Storage", "quint8", WG_ELEMENT_UINT8 },
    { "QInt32Storage", "qint32", WG_ELEMENT_INT32 },
    { "QUInt4x2Storage", "quint4x2", WG_ELEMENT_UINT8, .bits = 4 },
    { "QUInt2x4Storage", "quint2x4", WG_ELEMENT_UINT8, .bits = 2 },
  };
  const char *class = wg_pickled_get_global (wg_pickled_get (id, WG_STORAGE_CLASS));

  for (size_t i = 0; i < G_N_ELEMENTS (types); i++)
    if (g_strcmp0 (class, types[i].class) == 0)
      return &types[i];
  return NULL;
}

/* In the legacy format, each storage is its number of elements and then the elements. The size of
 * an unknown class's elements is not known, so no storage after such a one can be found. */
static gboolean
find_legacy_storages (WgStore *store, int64_t *offset, const WgPickled *keys, const GPtrArray *ids,
                      GHashTable *storages, GError **error)
{
  g_autoptr (GHashTable) ids_by_key = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < ids->len; i++)
    if (wg_storage_id_get_key (ids->pdata[i]) != NULL)
      g_hash_table_insert (ids_by_key, (char *) wg_storage_id_get_key (ids->pdata[i]),
                           ids->pdata[i]);

  for (guint32 i = 0; i < keys->count; i++)
    {
      const char *key = wg_pickled_get_text (keys->children[i]);
      const WgStorageType *type =
          key != NULL ? wg_storage_id_get_type (g_hash_table_lookup (ids_by_key, key)) : NULL;
      guint8 count[8];
      int64_t bytes;

      if (type == NULL)
        break;
      if (!wg_store_read (store, *offset, sizeof count, count, error))
        return FALSE;
      *offset += sizeof count;
      if (!wg_checked_mul ((int64_t) wg_decode_uint (count, sizeof count, FALSE),
                           wg_element_size (type->element), &bytes))
        bytes = -1;
      if (!wg_store_require (store, *offset, bytes, error))
        return FALSE;
      g_hash_table_insert (storages, (char *) key, wg_store_new_range (store, *offset, bytes));
      *offset += bytes;
    }
  return TRUE;
}

/* The pickles that start a legacy file. Its storages follow them. */
enum
{
  LEGACY_MAGIC,
  LEGACY_VERSION,
  LEGACY_SYSTEM,
  LEGACY_OBJECT,
  LEGACY_STORAGE_KEYS,
  N_LEGACY_PICKLES,
};

WgPickled *
wg_checkpoint_load_legacy (WgPickleHeap *heap, WgStore *store, int64_t *offset,
                           GHashTable *storages, GPtrArray *ids, GError **error)
{
  WgPickleContext context = { .ids = ids };
  WgPickled *pickles[N_LEGACY_PICKLES];

  for (size_t i = 0; i < G_N_ELEMENTS (pickles); i++)
    {
      pickles[i] = wg_pickle_load (heap, store, offset, &context, error);
      if (pickles[i] == NULL)
        return NULL;
    }
  if (!find_legacy_storages (store, offset, pickles[LEGACY_STORAGE_KEYS], ids, storages, error))
    return NULL;
  return pickles[LEGACY_OBJECT];
}

/* A plain pickle holds each storage as the bytes of a whole legacy file. This returns the storage's
 * id, and keeps it in the call's unused state so that the file is loaded only once. */
static const WgPickled *
load_embedded (WgCheckpoint *self, const WgPickled *call, WgStore **store, GError **error)
{
  *store = g_hash_table_lookup (self->embedded, call);
  if (*store != NULL)
    return call->children[WG_OBJECT_STATE];

  WgStore *bytes = wg_checkpoint_get_bytes (self, wg_pickled_get_argument (call, 0), error);
  if (bytes == NULL)
    return NULL;

  g_autoptr (GHashTable) storages = wg_checkpoint_new_storages ();
  g_autoptr (GPtrArray) ids = g_ptr_array_new ();
  int64_t offset = 0;
  WgPickled *id = wg_pickled_get (
      wg_checkpoint_load_legacy (self->heap, bytes, &offset, storages, ids, error), 0);
  const char *key = wg_storage_id_get_key (id);

  *store = key != NULL ? g_hash_table_lookup (storages, key) : NULL;
  if (*store != NULL)
    g_hash_table_insert (self->embedded, (void *) call, wg_store_ref (*store));
  call->children[WG_OBJECT_STATE] = id;
  return id;
}

gboolean
wg_checkpoint_find_storage (WgCheckpoint *self, const WgPickled *value, WgPickledStorage *storage,
                            GError **error)
{
  const WgPickled *id = wg_pickled_is (value, WG_PICKLED_PERSISTENT) ? value->children[0] : NULL;
  const char *key = wg_storage_id_get_key (id);

  *storage = (WgPickledStorage){ NULL };
  if (key != NULL)
    {
      storage->store = g_hash_table_lookup (self->storages, key);
      g_hash_table_add (self->used_storages, (char *) key);
    }
  else if (g_str_equal (wg_pickled_get_callee (value), "_load_from_bytes"))
    id = load_embedded (self, value, &storage->store, error);
  if (*error != NULL)
    return FALSE;

  storage->first =
      wg_pickled_get_integer (wg_pickled_get (wg_pickled_get (id, WG_STORAGE_VIEW), 1), 0);
  storage->type = wg_storage_id_get_type (id);
  if (storage->store == NULL)
    return wg_fail (error, WG_ERROR_FORMAT,
                    _ ("Its storage is missing from the file, or damaged."));
  if (storage->type == NULL)
    return wg_fail (error, WG_ERROR_UNSUPPORTED, _ ("Its type is not one that Warpglass decodes."));
  return TRUE;
}
