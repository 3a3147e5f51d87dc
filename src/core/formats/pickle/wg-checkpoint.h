/* What the parts of the reader of pickles share. wg-pickle.c loads a pickle as plain values, and
 * wg-walk.c then walks them. Where a value is a call that would make an array, a "rebuild" function
 * works out that array without running any code. */
#pragma once

#include "formats/numpy/wg-npy.h"
#include "formats/pickle/wg-pickle.h"
#include "formats/zip/wg-zip.h"

typedef struct
{
  WgFile *file;
  WgPickleHeap *heap;
  WgStore *pickle;
  gboolean big_endian;
  GHashTable *storages;      /* the WgStore of each storage's key */
  GHashTable *used_storages; /* the keys that a tensor has asked for */
  GHashTable *embedded;      /* the WgStore of each WgPickled that had to be decoded */
  GPtrArray *wrapped;        /* of WgPickledArray, from wg_checkpoint_wrap() */
  WgStore *spool;
  int wrappers;             /* how many arrays wrap the one being rebuilt */
  gboolean has_local_shard; /* the notice about a rank's shards was given */
} WgCheckpoint;

/* A tensor or an array, with as much as could be worked out about it. */
typedef struct
{
  const char *dtype; /* or NULL */
  int ndim;          /* or -1 */
  int64_t shape[WG_MAX_RANK];
  WgSource *source;

  /* A dict or a list of what is listed in place of a source, such as a structured array's
   * fields. */
  WgPickled *parts;
  gboolean parts_are_attributes; /* so the plain numbers among them are no data */

  /* If there is no source and the parts list nothing, the array holds text, or @failure says
   * why. */
  gboolean is_text;
  GError *failure;

  WgPickled *attributes; /* what Python code has set on a tensor */
  const char *saved_as;
  const WgPickled *coordinates; /* of a sparse COO tensor: (indices, values, shape, coalesced) */
  gboolean requires_grad;
  gboolean is_parameter;
} WgPickledArray;

#define WG_PICKLED_ARRAY_INIT                                                                      \
  {                                                                                                \
    .ndim = -1                                                                                     \
  }

/* wg-checkpoint.c */

WgCheckpoint *wg_checkpoint_new (WgFile *file, WgStore *pickle);
void wg_checkpoint_free (WgCheckpoint *self);

/* @index is that of the archive's data.pkl. @prefix starts each name, unless it is NULL. */
gboolean wg_checkpoint_read_zip (WgFile *file, WgZip *zip, int64_t index, const char *prefix,
                                 GError **error);

/* wg-walk.c */

/* Lists the tensors, numbers and metadata in @root. @item, unless NULL, gets its nesting. */
gboolean wg_checkpoint_walk (WgCheckpoint *self, WgPickled *root, const char *prefix, WgItem **item,
                             GError **error);

/* wg-checkpoint-arrays.c */

void wg_pickled_array_clear (WgPickledArray *self);
void wg_pickled_array_set_shape (WgPickledArray *self, const WgPickled *shape);
void wg_pickled_array_fail (WgPickledArray *self, WgErrorCode code, const char *reason);

/* Returns FALSE if @value is no array of any library. */
gboolean wg_checkpoint_find_array (WgCheckpoint *self, const WgPickled *value,
                                   WgPickledArray *array);

/* A new reference to the source of a tensor, a number or a list of numbers. */
WgSource *wg_checkpoint_get_source (WgCheckpoint *self, const WgPickled *value, GError **error);

/* A value that stands for @array, which is taken over. */
WgPickled *wg_checkpoint_wrap (WgCheckpoint *self, const WgPickledArray *array);

/* Appends to a list; or to a dict, under @key. */
void wg_checkpoint_append (WgCheckpoint *self, WgPickled *container, const char *key,
                           WgPickled *value);

/* Fills @array with what @call would have made. There is one for each function that makes
 * arrays. */
typedef void WgRebuildFunc (WgCheckpoint *self, const WgPickled *call, WgPickledArray *array);

/* wg-checkpoint-tensor.c */
WgRebuildFunc wg_rebuild_storage;
WgRebuildFunc wg_rebuild_tensor;
WgRebuildFunc wg_rebuild_typed_tensor;
WgRebuildFunc wg_rebuild_quantised;

/* wg-checkpoint-composite.c */
WgRebuildFunc wg_rebuild_sparse;
WgRebuildFunc wg_rebuild_nested;
WgRebuildFunc wg_rebuild_jagged;
WgRebuildFunc wg_rebuild_subclass;

/* wg-checkpoint-numpy.c */
WgRebuildFunc wg_rebuild_ndarray;
WgRebuildFunc wg_rebuild_buffer;
WgRebuildFunc wg_rebuild_masked;
WgRebuildFunc wg_rebuild_jax;
WgRebuildFunc wg_rebuild_joblib;
WgRebuildFunc wg_rebuild_scalar;
WgRebuildFunc wg_rebuild_python_array;

/* wg-checkpoint-objects.c */

/* An array of the shape in @array whose elements are the Python objects in @list. */
void wg_checkpoint_rebuild_objects (WgCheckpoint *self, const WgPickled *list,
                                    WgPickledArray *array);

/* Each gives a new source, or NULL if it meets anything but Python's and NumPy's numbers. */
WgSource *wg_checkpoint_find_number (WgCheckpoint *self, const WgPickled *value);
WgSource *wg_checkpoint_find_numbers (WgCheckpoint *self, const WgPickled *sequence);

/* wg-pickle-strings.c */

/* The bytes that @value spells, as a store that the checkpoint keeps. */
WgStore *wg_checkpoint_get_bytes (WgCheckpoint *self, const WgPickled *value, GError **error);

/* wg-checkpoint-storage.c */

/* The parts of a storage's persistent id. */
enum
{
  WG_STORAGE_TAG,
  WG_STORAGE_CLASS,
  WG_STORAGE_KEY,
  WG_STORAGE_DEVICE,
  WG_STORAGE_COUNT,
  WG_STORAGE_VIEW, /* in the legacy format: None, or (key, offset, count) */
};

typedef struct
{
  const char *class;
  const char *dtype;
  WgElement element;
  int bits; /* of a code, if there are several in a byte */
} WgStorageType;

typedef struct
{
  WgStore *store; /* borrowed */
  const WgStorageType *type;
  int64_t first; /* the element where a legacy view of a storage starts */
} WgPickledStorage;

/* The key and the type in a storage's id, or NULL. */
const char *wg_storage_id_get_key (const WgPickled *id);
const WgStorageType *wg_storage_id_get_type (const WgPickled *id);

gboolean wg_checkpoint_find_storage (WgCheckpoint *self, const WgPickled *value,
                                     WgPickledStorage *storage, GError **error);

GHashTable *wg_checkpoint_new_storages (void);

/* Reads the legacy file at @offset, and moves that past it. Adds its storages to @storages, and
 * their ids to @ids. */
WgPickled *wg_checkpoint_load_legacy (WgPickleHeap *heap, WgStore *store, int64_t *offset,
                                      GHashTable *storages, GPtrArray *ids, GError **error);

/* wg-distributed.c */

/* Whether @root is the index of a torch.distributed.checkpoint folder. */
gboolean wg_is_distributed_index (const WgPickled *root);
gboolean wg_read_distributed (WgCheckpoint *checkpoint, const WgPickled *root, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WgCheckpoint, wg_checkpoint_free)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (WgPickledArray, wg_pickled_array_clear)
