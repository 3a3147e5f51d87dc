/* Visits the members of a large JSON object one at a time, since a tree of it would take twenty
 * times its size. */
#pragma once

#include "formats/wg-file.h"

typedef struct
{
  const char *text;
  int64_t length;
} WgJsonSpan;

/* @value has balanced brackets within WG_MAX_NESTING, but has not been parsed. */
typedef gboolean (*WgMemberFunc) (const char *key, WgJsonSpan value, void *user_data,
                                  GError **error);

/* Refuses too many members, too long names and too deep a nesting before the first call. */
gboolean wg_json_visit_members (WgJsonSpan object, WgMemberFunc func, void *user_data,
                                GError **error);

/* Parses any value within WG_MAX_JSON_VALUE bytes and WG_MAX_METADATA parts. */
json_t *wg_json_parse_span (WgJsonSpan value, GError **error);

/* Reads up to WG_MAX_JSON_HEADER bytes of a store. Free the result with g_free(). */
char *wg_json_read_text (WgStore *store, int64_t offset, int64_t length, GError **error);

/* Adds the members of an object to a file's metadata; any other value adds nothing. */
gboolean wg_json_add_metadata (WgFile *file, WgJsonSpan object, GError **error);
