/* Reads a torch.distributed.checkpoint. Its .metadata is a pickle that gives each tensor's shape,
 * and where its chunks are in the ranks' files. Each chunk is what torch.save writes. */
#include "formats/folder/wg-folder.h"
#include "formats/pickle/wg-checkpoint.h"
#include "formats/source/wg-chunks.h"

/* A chunk's place is a key and a value of the pickle's storage_data. */
enum
{
  PLACE_INDEX,        /* the tensor's name, and the chunk's offset in the tensor */
  PLACE_STORAGE_INFO, /* the rank's file, and the chunk's bytes in it */
};

static const WgFileFormat distributed_format = { .name = "distributed" };

typedef struct
{
  WgFile *file;
  const char *folder;

  /* For each tensor's name, a GPtrArray of the places of its chunks. */
  GHashTable *places;
  int64_t unclaimed; /* the bytes of the files so far that no chunk has taken */
} Reader;

gboolean
wg_is_distributed_index (const WgPickled *root)
{
  return g_str_equal (wg_pickled_get_callee (root), "Metadata")
         && wg_pickled_is (wg_pickled_get_attribute (root, "state_dict_metadata"), WG_PICKLED_DICT)
         && wg_pickled_is (wg_pickled_get_attribute (root, "storage_data"), WG_PICKLED_DICT);
}

static void
gather_places (Reader *self, const WgPickled *storage_data)
{
  for (guint32 i = 0; i < storage_data->count; i += 2)
    {
      WgPickled **pair = storage_data->children + i;
      const char *name = wg_pickled_get_text (wg_pickled_get_attribute (pair[PLACE_INDEX], "fqn"));

      if (name == NULL)
        continue;
      if (!g_hash_table_contains (self->places, name))
        g_hash_table_insert (self->places, (char *) name, g_ptr_array_new ());
      g_ptr_array_add (g_hash_table_lookup (self->places, name), pair);
    }
}

/* The store of one rank's file. The WgFile owns it. */
static WgStore *
open_rank (Reader *self, const char *name, GError **error)
{
  if (name == NULL || !wg_stays_in_folder (name))
    return wg_fail_null (error, WG_ERROR_FORMAT,
                         _ ("The index names a shard that is not a file in its folder."));

  g_autofree char *path = g_build_filename (self->folder, name, NULL);
  if (g_hash_table_contains (self->file->stores, path))
    return g_hash_table_lookup (self->file->stores, path);
  if (!g_file_test (path, G_FILE_TEST_EXISTS))
    return wg_fail_null (error, WG_ERROR_NOT_FOUND, _ ("Its shard, %s, is missing."), name);

  g_autoptr (WgStore) store = wg_store_open (path, error);
  if (store == NULL || !wg_file_add_path (self->file, path, store, error))
    return NULL;
  self->unclaimed += store->size;
  return store;
}

static WgFile *
open_chunk (Reader *self, const WgPickled *info, GError **error)
{
  int64_t offset = wg_pickled_get_integer (wg_pickled_get_attribute (info, "offset"), -1);
  int64_t length = wg_pickled_get_integer (wg_pickled_get_attribute (info, "length"), -1);
  WgStore *rank = open_rank (
      self, wg_pickled_get_text (wg_pickled_get_attribute (info, "relative_path")), error);

  if (rank == NULL || !wg_store_require (rank, offset, length, error))
    return NULL;

  /* Chunks that share their bytes would let a small folder take any amount of time. */
  if (length > self->unclaimed)
    return wg_fail_null (error, WG_ERROR_FORMAT, _ ("Its chunks do not fill its shape exactly."));
  self->unclaimed -= length;

  g_autoptr (WgStore) range = wg_store_new_range (rank, offset, length);
  return wg_file_open_part_store (range, error);
}

static gboolean
add_chunk (Reader *self, WgPickled *const *place, int ndim, GArray *chunks, GError **error)
{
  g_autoptr (WgFile) file = open_chunk (self, place[PLACE_STORAGE_INFO], error);
  WgChunk chunk = { NULL };

  if (file == NULL)
    return FALSE;

  const WgEntry *entry = wg_file_find (file, NULL, error);
  if (entry == NULL)
    return FALSE;
  if (entry->source == NULL)
    return wg_fail (error, WG_ERROR_UNSUPPORTED, "%s", entry->unsupported);
  if (wg_pickled_get_integers (wg_pickled_get_attribute (place[PLACE_INDEX], "offset"),
                               chunk.corner, WG_MAX_RANK)
      != ndim)
    return wg_fail (error, WG_ERROR_FORMAT, _ ("Its chunks do not fill its shape exactly."));
  chunk.source = wg_source_ref (entry->source);
  g_array_append_val (chunks, chunk);
  return TRUE;
}

static WgSource *
assemble (Reader *self, const GPtrArray *places, const WgPickledArray *array, GError **error)
{
  g_autoptr (GArray) chunks = wg_chunks_new ();

  if (array->ndim < 0)
    return wg_fail_null (error, WG_ERROR_FORMAT,
                         _ ("Its shape is not a list of at most %d integers."), WG_MAX_RANK);
  if (places->len > WG_MAX_CHUNKS)
    return wg_fail_null (error, WG_ERROR_LIMIT, _ ("It has more than the limit of %d chunks."),
                         WG_MAX_CHUNKS);
  for (guint i = 0; i < places->len; i++)
    if (!add_chunk (self, places->pdata[i], array->ndim, chunks, error))
      return NULL;
  return wg_chunks_new_source (chunks, array->ndim, array->shape, error);
}

/* Lists one value of the state dict. One that is no tensor, such as the step, is saved as one
 * chunk. */
static gboolean
add_value (Reader *self, const char *name, const WgPickled *description, GError **error)
{
  const GPtrArray *places = g_hash_table_lookup (self->places, name);
  const WgPickled *properties = wg_pickled_get_attribute (description, "properties");
  g_auto (WgPickledArray) array = WG_PICKLED_ARRAY_INIT;

  array.dtype = wg_pickled_get_global (wg_pickled_get (wg_pickled_get_state (properties), 0));
  wg_pickled_array_set_shape (&array, wg_pickled_get_attribute (description, "size"));
  if (places == NULL)
    wg_pickled_array_fail (&array, WG_ERROR_FORMAT,
                           _ ("Its chunks do not fill its shape exactly."));
  else if (properties != NULL)
    array.source = assemble (self, places, &array, &array.failure);
  else
    {
      WgPickled **place = places->pdata[0];
      g_autoptr (WgFile) part = open_chunk (self, place[PLACE_STORAGE_INFO], &array.failure);

      if (part != NULL)
        return wg_file_merge (self->file, part, NULL, name, error);
    }
  if (array.source != NULL)
    return wg_file_add (self->file, name, g_steal_pointer (&array.source), error);
  return wg_file_add_unsupported (self->file, name, array.dtype, array.ndim, array.shape,
                                  array.failure->message, error);
}

gboolean
wg_read_distributed (WgCheckpoint *checkpoint, const WgPickled *root, GError **error)
{
  WgFile *file = checkpoint->file;
  const WgPickled *values = wg_pickled_get_attribute (root, "state_dict_metadata");
  g_autofree char *folder = g_path_get_dirname (file->path);
  g_autoptr (GHashTable) places =
      g_hash_table_new_full (g_str_hash, g_str_equal, NULL, (GDestroyNotify) g_ptr_array_unref);
  Reader self = { .file = file, .folder = folder, .places = places };

  if (file->is_part)
    return wg_fail (error, WG_ERROR_FORMAT, _ ("An index cannot be a shard of another."));
  wg_file_set_format (file, &distributed_format);
  gather_places (&self, wg_pickled_get_attribute (root, "storage_data"));
  for (guint32 i = 0; i < values->count; i += 2)
    {
      const char *name = wg_pickled_get_text (values->children[i]);

      if (!wg_progress_report (file->progress, (double) i / values->count, error)
          || !add_value (&self, name != NULL ? name : "", values->children[i + 1], error))
        return FALSE;
    }
  return TRUE;
}
