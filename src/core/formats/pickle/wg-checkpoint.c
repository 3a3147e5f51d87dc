/* Reads what torch.save writes: a pickle that refers to storages, which are the members of a zip
 * archive or, in the legacy format, follow the pickle. A plain pickle is one without storages. */
#include "formats/pickle/wg-checkpoint.h"

#include "base/wg-checked.h"
#include "formats/wg-cursor.h"
#include "formats/wg-spool.h"

/* The legacy format starts with a pickle of this number, in binary or in decimal. */
#define LEGACY_MAGIC "\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19"
#define LEGACY_MAGIC_TEXT "119547037146038801333356"

/* Keys are numbers or hashes. A long one would be hashed again for each tensor that shares it. */
#define LONGEST_KEY 80

GHashTable *
wg_checkpoint_new_storages (void)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, NULL, (GDestroyNotify) wg_store_unref);
}

static WgCheckpoint
start_checkpoint (WgFile *file, WgStore *pickle)
{
  return (WgCheckpoint){ file,
                         wg_pickle_heap_new (),
                         pickle,
                         FALSE,
                         wg_checkpoint_new_storages (),
                         g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) wg_store_unref),
                         wg_spool_new () };
}

static void
clear_checkpoint (WgCheckpoint *self)
{
  wg_pickle_heap_free (self->heap);
  g_hash_table_unref (self->storages);
  g_hash_table_unref (self->embedded);
  wg_store_unref (self->spool);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (WgCheckpoint, clear_checkpoint)

const char *
wg_storage_id_get_key (const WgPickled *id)
{
  const char *key = wg_pickled_get_text (wg_pickled_get (id, WG_STORAGE_KEY));

  if (g_strcmp0 (wg_pickled_get_text (wg_pickled_get (id, WG_STORAGE_TAG)), "storage") != 0)
    return NULL;
  return key != NULL && strnlen (key, LONGEST_KEY + 1) <= LONGEST_KEY ? key : NULL;
}

static gboolean
says_big_endian (WgZip *zip, const char *folder)
{
  g_autofree char *name = g_strconcat (folder, "byteorder", NULL);
  int64_t index = wg_zip_find (zip, name);
  g_autoptr (WgStore) store = index >= 0 ? wg_zip_open_member (zip, index, NULL) : NULL;
  char word[3];

  return store != NULL && wg_store_read (store, 0, sizeof word, word, NULL)
         && memcmp (word, "big", sizeof word) == 0;
}

/* A storage that cannot be opened is left out, and spoils only its own tensors. */
static void
open_storages (WgCheckpoint *self, WgZip *zip, const char *folder, const GPtrArray *ids)
{
  g_autoptr (GHashTable) tried = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < ids->len; i++)
    {
      const char *key = wg_storage_id_get_key (ids->pdata[i]);

      if (key == NULL || !g_hash_table_add (tried, (char *) key))
        continue;

      g_autofree char *name = g_strconcat (folder, "data/", key, NULL);
      int64_t index = wg_zip_find (zip, name);
      WgStore *store = index >= 0 ? wg_zip_open_member (zip, index, NULL) : NULL;
      if (store != NULL)
        g_hash_table_insert (self->storages, (char *) key, store);
    }
}

gboolean
wg_checkpoint_read_zip (WgFile *file, WgZip *zip, int64_t index, GError **error)
{
  const char *name = wg_zip_get_name (zip, index);
  g_autofree char *folder = g_strndup (name, strlen (name) - strlen ("data.pkl"));
  g_autoptr (WgStore) pickle = wg_zip_open_member (zip, index, error);
  g_autoptr (GPtrArray) ids = g_ptr_array_new ();
  g_auto (WgCheckpoint) self = start_checkpoint (file, pickle);
  WgPickled *root =
      pickle != NULL ? wg_pickle_load (self.heap, pickle, &(int64_t){ 0 }, ids, error) : NULL;

  if (root == NULL)
    return FALSE;
  file->format = "pytorch";
  self.big_endian = says_big_endian (zip, folder);
  open_storages (&self, zip, folder, ids);
  return wg_checkpoint_walk (&self, root, error);
}

/* Each storage is its number of elements, and then those. One of an unknown class hides where the
 * later ones start. */
static gboolean
find_legacy_storages (WgStore *store, int64_t offset, const WgPickled *keys, const GPtrArray *ids,
                      GHashTable *storages, GError **error)
{
  g_autoptr (GHashTable) classes = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < ids->len; i++)
    if (wg_storage_id_get_key (ids->pdata[i]) != NULL)
      g_hash_table_insert (classes, (char *) wg_storage_id_get_key (ids->pdata[i]),
                           wg_pickled_get (ids->pdata[i], WG_STORAGE_CLASS));

  for (guint32 i = 0; i < keys->count; i++)
    {
      const char *key = wg_pickled_get_text (keys->children[i]);
      guint8 count[8];
      int64_t bytes;
      int size;

      if (key == NULL
          || wg_storage_class_get_dtype (g_hash_table_lookup (classes, key), &size) == NULL)
        break;
      if (!wg_store_read (store, offset, sizeof count, count, error))
        return FALSE;
      offset += sizeof count;
      if (!wg_checked_mul ((int64_t) wg_decode_uint (count, sizeof count, FALSE), size, &bytes))
        bytes = -1;
      if (!wg_store_require (store, offset, bytes, error))
        return FALSE;
      g_hash_table_insert (storages, (char *) key, wg_store_new_range (store, offset, bytes));
      offset += bytes;
    }
  return TRUE;
}

/* The five pickles are the magic number, a version, facts about the machine, the object, and the
 * keys of its storages. */
WgPickled *
wg_checkpoint_load_legacy (WgPickleHeap *heap, WgStore *store, GHashTable *storages, GError **error)
{
  g_autoptr (GPtrArray) ids = g_ptr_array_new ();
  WgPickled *pickles[5];
  int64_t offset = 0;

  for (size_t i = 0; i < G_N_ELEMENTS (pickles); i++)
    {
      pickles[i] = wg_pickle_load (heap, store, &offset, ids, error);
      if (pickles[i] == NULL)
        return NULL;
    }
  return find_legacy_storages (store, offset, pickles[4], ids, storages, error) ? pickles[3] : NULL;
}

static gboolean
is_legacy (WgStore *store)
{
  char head[32] = "";

  wg_store_read (store, 0, MIN (store->size, (int64_t) sizeof head), head, NULL);
  return memmem (head, sizeof head, LEGACY_MAGIC, strlen (LEGACY_MAGIC)) != NULL
         || memmem (head, sizeof head, LEGACY_MAGIC_TEXT, strlen (LEGACY_MAGIC_TEXT)) != NULL;
}

gboolean
wg_read_pickle (WgFile *file, WgStore *store, GError **error)
{
  g_auto (WgCheckpoint) self = start_checkpoint (file, store);
  gboolean legacy = is_legacy (store);
  WgPickled *root = legacy ? wg_checkpoint_load_legacy (self.heap, store, self.storages, error)
                           : wg_pickle_load (self.heap, store, &(int64_t){ 0 }, NULL, error);

  if (legacy)
    file->format = "pytorch";
  return root != NULL && wg_checkpoint_walk (&self, root, error);
}
