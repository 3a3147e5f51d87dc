/* The collection of a file: lists its tensors, scans their health, and follows it when it is
 * rewritten.
 */
#pragma once

#include "app/tensors/sources/wg-tensor-collection.h"

#define WG_TYPE_OPEN_FILE (wg_open_file_get_type ())
G_DECLARE_FINAL_TYPE (WgOpenFile, wg_open_file, WG, OPEN_FILE, WgTensorCollection)

/* Where a file is, and how to read it if its format is not recognised. */
typedef struct
{
  const char *path;
  const char *raw; /* "float32:1024x768", or empty */
  int64_t offset;
} WgFileAddress;

/* Call wg_open_file_load() next. */
WgOpenFile *wg_open_file_new (WgHost *host, const char *path);

/* Reads it again. With a NULL @raw, it is read as it was before. */
void wg_open_file_load (WgOpenFile *self, const char *raw, int64_t offset);

/* Asks whether it has changed. It is loaded again once it has stayed the same from one call to the
 * next, so that a file that is still being written is never shown. */
void wg_open_file_check (WgOpenFile *self);

WgFileAddress wg_open_file_get_address (WgOpenFile *self);

/* Its number in requests. */
int wg_open_file_get_number (WgOpenFile *self);
