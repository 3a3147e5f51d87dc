/* Writes a file through a temporary one beside it, so that a full disk or a kill leaves the old
 * file whole. Freeing a saver that was not committed discards what was written. */
#pragma once

#include <stdint.h>

#include "base/wg-error.h"

typedef struct WgSaver WgSaver;

WgSaver *wg_saver_new (const char *path, GError **error);
gboolean wg_saver_write (WgSaver *self, const void *data, size_t length, GError **error);

/* Makes the next write start @position bytes into the file. It fails for a pipe. */
gboolean wg_saver_seek (WgSaver *self, int64_t position, GError **error);
gboolean wg_saver_commit (WgSaver *self, GError **error);
void wg_saver_free (WgSaver *self);

/* All three steps at once. */
gboolean wg_save_bytes (const char *path, const void *data, size_t length, GError **error);

/* Fails with WG_ERROR_USAGE if writing @output would replace @input, under whatever name or link.
 * Call it for each file that a command reads, before anything is written. Either may be NULL. */
gboolean wg_check_not_input (const char *output, const char *input, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WgSaver, wg_saver_free)
