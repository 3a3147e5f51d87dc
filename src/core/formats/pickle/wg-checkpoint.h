/* What the parts of the PyTorch reader share. */
#pragma once

#include "formats/pickle/wg-pickle.h"
#include "formats/wg-reader.h"
#include "formats/wg-zip.h"

typedef struct
{
  WgFile *file;
  WgPickleHeap *heap;
  WgStore *pickle;
  gboolean big_endian;
  GHashTable *storages; /* the WgStore of each storage's key */
  GHashTable *embedded; /* the WgStore of each WgPickled that had to be decoded */
  WgStore *spool;
} WgCheckpoint;

/* A tensor or an array, as far as it could be made out. */
typedef struct
{
  const char *dtype; /* or NULL */
  int ndim;          /* or -1 */
  int64_t shape[WG_MAX_RANK];
  WgSource *source; /* owned; if it is NULL, @failure says why */
  GError *failure;
  gboolean requires_grad, is_parameter;
} WgPickledArray;

/* @index is that of the archive's data.pkl. */
gboolean wg_checkpoint_read_zip (WgFile *file, WgZip *zip, int64_t index, GError **error);

/* Fills the file's entries, metadata and root from a loaded pickle. */
gboolean wg_checkpoint_walk (WgCheckpoint *self, WgPickled *root, GError **error);

/* These two return FALSE, and leave @array alone, if @value is something else. */
gboolean wg_checkpoint_find_tensor (WgCheckpoint *self, const WgPickled *value,
                                    WgPickledArray *array);
gboolean wg_checkpoint_find_ndarray (WgCheckpoint *self, const WgPickled *value,
                                     WgPickledArray *array);

/* A NumPy scalar as a new item, or NULL if @value is something else. */
WgItem *wg_checkpoint_find_scalar (WgCheckpoint *self, const WgPickled *value);

/* The bytes that @value spells, as a store that the checkpoint keeps. */
WgStore *wg_checkpoint_get_bytes (WgCheckpoint *self, const WgPickled *value, GError **error);

/* The type of a storage class such as torch.FloatStorage, and its elements' size; or NULL. */
const char *wg_storage_class_get_dtype (const WgPickled *class, int *size);

/* Reads the pickles of a file in the legacy format, and adds its storages to @storages. */
WgPickled *wg_checkpoint_load_legacy (WgPickleHeap *heap, WgStore *store, GHashTable *storages,
                                      GError **error);

GHashTable *wg_checkpoint_new_storages (void);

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

/* The key in a storage's id, or NULL if it is the id of something else. */
const char *wg_storage_id_get_key (const WgPickled *id);
