/* The first bytes of a file, and the format that they show. */
#pragma once

#include "formats/wg-reader.h"

typedef struct
{
  char bytes[1024]; /* padded with zeros */
  int64_t length;
  const char *text; /* after any byte order mark and white space */
} WgHead;

/* From the surest to the least sure. */
typedef enum
{
  WG_SIGNATURE_CERTAIN,
  WG_SIGNATURE_SHORT, /* a raw dump may start like this by chance */
  WG_SIGNATURE_GUESS, /* so may a table */
  WG_SIGNATURE_NONE,
} WgSignature;

typedef struct
{
  const char *name;
  gboolean (*matches) (const WgHead *head);
  gboolean (*read) (WgFile *file, WgStore *store, GError **error); /* NULL: unpack it first */
  WgSignature signature;
} WgFileFormat;

gboolean wg_head_read (WgStore *store, WgHead *head, GError **error);

/* The first format that matches, or the next one @after that. The table's matches anything. */
const WgFileFormat *wg_head_find_format (const WgHead *head, const WgFileFormat *after);

/* Fails for what a failed download leaves in place of the file. */
gboolean wg_head_refuse_stand_ins (const WgHead *head, GError **error);

/* Replaces the @error of a file that was not recognised, if the file gives a hint. */
void wg_head_explain (const WgHead *head, const char *path, GError **error);

/* Whether it has no control characters, or starts as UTF-16 does. */
gboolean wg_head_is_text (const WgHead *head);

gboolean wg_has_table_extension (const char *path);
