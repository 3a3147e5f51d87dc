/* The first bytes of a file, by which its format is recognised. */
#pragma once

#include "formats/store/wg-store.h"

#define WG_HEAD_BYTES 1023

typedef struct
{
  char bytes[WG_HEAD_BYTES + 1]; /* padded with zeros */
  int64_t length;

  /* The same bytes, decoded by base/wg-decoder.h, without leading white space. A byte decodes to
   * at most four. For binary data, this ends soon after the first control character. */
  char text[4 * WG_HEAD_BYTES + 1];
  gboolean is_text; /* it has no control characters */
} WgHead;

gboolean wg_head_read (WgStore *store, WgHead *head, GError **error);

/* Also true of a file that ends within @magic, so that its reader can report it as truncated. */
gboolean wg_head_starts_with (const WgHead *head, const char *magic);

/* Fails for what a failed download leaves in place of a file: an empty file, a Git LFS pointer or
 * a web page. */
gboolean wg_head_refuse_stand_ins (const WgHead *head, GError **error);

/* For a file that was not recognised. If it has a known format that Warpglass does not read,
 * replaces @error with advice on that format. */
void wg_head_explain (const WgHead *head, const char *path, GError **error);

/* Whether @path ends in .csv or the like, perhaps followed by .gz or the like. */
gboolean wg_has_table_extension (const char *path);
