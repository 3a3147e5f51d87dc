/* Writes a zip archive of arrays, without compression and without holding them in memory. */
#pragma once

#include "formats/source/wg-source.h"
#include "formats/wg-progress.h"

typedef struct WgZipWriter WgZipWriter;

WgZipWriter *wg_zip_writer_new (void);
void wg_zip_writer_free (WgZipWriter *self);

/* Adds a member: a copy of the bytes at @head, then the raw elements of @body, which may be NULL.
 */
void wg_zip_writer_add (WgZipWriter *self, const char *name, const void *head, size_t head_length,
                        WgSource *body);

/* Each member starts at a multiple of 64 bytes, so that it can be mapped. A failure leaves the old
 * file whole. */
gboolean wg_zip_writer_save (WgZipWriter *self, const char *path, const WgProgress *progress,
                             GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WgZipWriter, wg_zip_writer_free)
