/* GLib treats a key file that it cannot parse as empty, so the next save would erase it. This
 * rewrites such a file as one that parses, and keeps a copy of the old one. */
#pragma once

#include "base/wg-error.h"

/* Whether @value, as it stands in the file, can be read for that key. */
typedef gboolean (*WgKeyCheck) (const char *group, const char *key, const char *value);

typedef struct
{
  char *copy;     /* the old file's new path; NULL if nothing had to change */
  int first_lost; /* the first line that could not be read and is now a comment, or 0 */
} WgKeyFileRepair;

/* Mends the encoding, line ends and comments. An absent file needs no repair. On failure, the file
 * is as it was, and must not be written to. */
gboolean wg_key_file_repair (const char *path, WgKeyCheck check, WgKeyFileRepair *repair,
                             GError **error);

void wg_key_file_repair_clear (WgKeyFileRepair *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (WgKeyFileRepair, wg_key_file_repair_clear)
