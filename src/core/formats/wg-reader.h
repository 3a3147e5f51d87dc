/* What the readers of formats share. A reader lists what a store holds in an empty WgFile. */
#pragma once

#include "formats/wg-file-format.h"
#include "formats/wg-limits.h"

WgFile *wg_file_new (const char *path);

/* The file's name without folder and extension. Free it with g_free(). */
char *wg_file_dup_stem (const WgFile *self);

/* The functions that add to a file accept text that is not valid UTF-8, and repair it. They fail
 * once the file is past one of the limits on entries and names. */

/* Lists a tensor, or a checkpoint's plain number. Both take over @source. */
gboolean wg_file_add (WgFile *self, const char *name, WgSource *source, GError **error);
gboolean wg_file_add_number (WgFile *self, const char *name, WgSource *source,
                             gboolean is_attribute, GError **error);

/* Lists a tensor that cannot be decoded, with the @reason. @dtype may be NULL, and a negative
 * @ndim means that the shape is not known. */
gboolean wg_file_add_unsupported (WgFile *self, const char *name, const char *dtype, int ndim,
                                  const int64_t *shape, const char *reason, GError **error);

/* The same for something of which neither the type nor the shape is known. */
gboolean wg_file_add_unknown (WgFile *self, const char *name, const char *reason, GError **error);

/* Lists an array of strings. It cannot be decoded either, but it fails no check. */
gboolean wg_file_add_text (WgFile *self, const char *name, const char *dtype, int ndim,
                           const int64_t *shape, GError **error);

gboolean wg_file_add_metadata (WgFile *self, const char *key, const char *value, GError **error);

/* Lists what follows @offset as unread data, unless it is padding. */
gboolean wg_file_add_rest (WgFile *self, WgStore *store, int64_t offset, GError **error);

/* Adds a sentence for the user, on something that was guessed or left out. */
void wg_file_add_notice (WgFile *self, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* Whether anything but padding (zeros and white space) follows @offset. */
gboolean wg_store_has_data_after (WgStore *store, int64_t offset);

/* These fail if a header promises more than WG_MAX_ENTRIES, or WG_MAX_NAME_BYTES. */
gboolean wg_check_entry_count (uint64_t count, GError **error);
gboolean wg_check_name_bytes (int64_t bytes, GError **error);

/* These set @error and return FALSE. */
gboolean wg_fail_nesting (int limit, GError **error);
gboolean wg_fail_unrecognised (GError **error);

/* Reads @store as the raw dump that @options describe. */
gboolean wg_read_raw (WgFile *file, WgStore *store, const WgFileOptions *options, GError **error);

/* The type in a raw layout such as "float32:1024x768". */
gboolean wg_raw_parse_type (const char *layout, WgElement *element, GError **error);

/* "@prefix.@name", or just @name if @prefix is NULL. Free it with g_free(). */
static inline char *
wg_join_names (const char *prefix, const char *name)
{
  return prefix != NULL ? g_strjoin (".", prefix, name, NULL) : g_strdup (name);
}

/* Whether data in that byte order differ from this machine's. */
static inline gboolean
wg_needs_swap (gboolean big_endian)
{
  return big_endian != (G_BYTE_ORDER == G_BIG_ENDIAN);
}
