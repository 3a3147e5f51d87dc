/* The tensors of a file or a folder. It lists them, scans them for NaN and infinity, and reads them
 * again when the file is rewritten.
 *
 * Read-only properties: format and metadata. */
#pragma once

#include "app/tensors/sources/wg-tensor-collection.h"
#include "protocol/wg-file-messages.h"

#define WG_TYPE_OPEN_FILE (wg_open_file_get_type ())
G_DECLARE_FINAL_TYPE (WgOpenFile, wg_open_file, WG, OPEN_FILE, WgTensorCollection)

/* Where a file is, and how to read it if its format is not recognised. */
typedef struct
{
  const char *path;
  const char *raw; /* the layout of a raw dump, such as "float32:1024x768"; or empty */
  int64_t offset;  /* of the raw data, in bytes */
} WgFileAddress;

/* It is empty until wg_open_file_load() is called. */
WgOpenFile *wg_open_file_new (WgHost *host, const char *path);

/* Reads the file anew. With a NULL @raw, the layout and the offset stay as they were. */
void wg_open_file_load (WgOpenFile *self, const char *raw, int64_t offset);

/* Asks the server whether the file has changed. A changed file is loaded again only once it has
 * stayed the same from one call to the next, so that a half-written file is never shown. */
void wg_open_file_check (WgOpenFile *self);

WgFileAddress wg_open_file_get_address (WgOpenFile *self);

/* The number by which requests name the file. It changes each time that the file is loaded. */
int wg_open_file_get_number (WgOpenFile *self);

/* Such as "safetensors". NULL until the file has been read. */
const char *wg_open_file_get_format (WgOpenFile *self);

/* Whether it was read with a layout that the user gave. */
gboolean wg_open_file_is_raw_dump (WgOpenFile *self);

const WgMetadata *wg_open_file_get_metadata (WgOpenFile *self);
