/* Writes what torch.save does: a zip archive with a pickle, and a member for each storage. */
#pragma once

#include "formats/write/wg-pickler.h"
#include "formats/write/wg-zip-writer.h"
#include "tensor/wg-tensor.h"

/* Add one value to @pickler, which may hold tensors at any depth, and then save. */
typedef struct
{
  WgPickler pickler;
  GPtrArray *storages;      /* for each, the first tensor that was seen to use it */
  GHashTable *storage_keys; /* from a WgStorage to its place among them */
} WgCheckpointWriter;

void wg_checkpoint_writer_init (WgCheckpointWriter *self);
void wg_checkpoint_writer_clear (WgCheckpointWriter *self);

/* As in PyTorch, the whole storage is saved, once for all the tensors that view it. @tensor must
 * outlive the writer. */
gboolean wg_checkpoint_writer_add_tensor (WgCheckpointWriter *self, WgTensor *tensor,
                                          GError **error);

/* A torch.Size. */
void wg_checkpoint_writer_add_size (WgCheckpointWriter *self, const int64_t *sizes, int count);

/* A failure leaves the old file whole. */
gboolean wg_checkpoint_writer_save (WgCheckpointWriter *self, const char *path,
                                    const WgProgress *progress, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (WgCheckpointWriter, wg_checkpoint_writer_clear)
