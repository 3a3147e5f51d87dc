/* What the readers of formats share. Each fills an empty WgFile from a store. */
#pragma once

#include "formats/wg-file.h"
#include "formats/wg-limits.h"

gboolean wg_read_npy (WgFile *file, WgStore *store, GError **error);
gboolean wg_read_archive (WgFile *file, WgStore *store, GError **error);
gboolean wg_read_safetensors (WgFile *file, WgStore *store, GError **error);
gboolean wg_read_gguf (WgFile *file, WgStore *store, GError **error);
gboolean wg_read_pickle (WgFile *file, WgStore *store, GError **error);
gboolean wg_read_table (WgFile *file, WgStore *store, GError **error);
gboolean wg_read_raw (WgFile *file, WgStore *store, const WgFileOptions *options, GError **error);
gboolean wg_read_matrix_market (WgFile *file, WgStore *store, GError **error);

/* The type in a raw layout such as "float32:1024x768". */
gboolean wg_raw_parse_type (const char *layout, WgElement *element, GError **error);

/* Whether anything but padding follows @offset. */
gboolean wg_has_more (WgStore *store, int64_t offset);

WgFile *wg_file_new (const char *path);

/* The file's name without folder and extension, for g_free(). */
char *wg_file_dup_stem (const WgFile *self);

/* These repair the text that they are given, and fail past a limit. */

/* These two take over @source. */
gboolean wg_file_add (WgFile *self, const char *name, WgSource *source, GError **error);
gboolean wg_file_add_number (WgFile *self, const char *name, WgSource *source,
                             gboolean is_attribute, GError **error);

/* A negative @ndim means that the shape is not known. */
gboolean wg_file_add_unsupported (WgFile *self, const char *name, const char *dtype, int ndim,
                                  const int64_t *shape, const char *reason, GError **error);
gboolean wg_file_add_text (WgFile *self, const char *name, const char *dtype, int ndim,
                           const int64_t *shape, GError **error);
gboolean wg_file_add_metadata (WgFile *self, const char *key, const char *value, GError **error);

/* Lists what follows @offset as unread data, unless it is padding. */
gboolean wg_file_add_rest (WgFile *self, WgStore *store, int64_t offset, GError **error);

void wg_file_add_notice (WgFile *self, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* These fail if a header promises more than WG_MAX_ENTRIES, or WG_MAX_NAME_BYTES. */
gboolean wg_check_entry_count (uint64_t count, GError **error);
gboolean wg_check_name_bytes (int64_t bytes, GError **error);

gboolean wg_fail_nesting (int limit, GError **error);
gboolean wg_fail_unrecognised (GError **error);

/* "@prefix.@name", or just @name if @prefix is NULL. Free it with g_free(). */
static inline char *
wg_join_names (const char *prefix, const char *name)
{
  return prefix != NULL ? g_strjoin (".", prefix, name, NULL) : g_strdup (name);
}

static inline gboolean
wg_needs_swap (gboolean big_endian)
{
  return big_endian != (G_BYTE_ORDER == G_BIG_ENDIAN);
}
