/* Checkpoints of several files: folders, shards under an index, and numbered parts. */
#pragma once

#include "formats/wg-reader.h"

/* wg-open.c */

/* Opens one of the files of a checkpoint, which may not refer to further files. */
WgFile *wg_file_open_part (const WgFile *whole, const char *path, GError **error);
WgFile *wg_file_open_part_store (WgStore *store, GError **error);

/* Opens a file that lies inside @outer, and draws on that one's limits. */
WgFile *wg_file_open_inner (WgFile *outer, WgStore *store, const char *path, GError **error);

/* The path of a file that has none. No key of a dict is taken for this name of its lone tensor. */
#define WG_NAMELESS "\1"

WgFile *wg_file_open_in_folder (const char *path, const WgFileOptions *options, GError **error);

/* wg-folder.c */

WgFile *wg_open_folder (const char *path, const WgFileOptions *options, GError **error);

/* wg-classify.c */

typedef enum
{
  WG_FILE_INDEX,    /* names the files that hold tensors */
  WG_FILE_TENSORS,  /* has a signature, an extension or the numbers of a file of tensors */
  WG_FILE_TEXT,     /* holds a tensor only if it reads as a table */
  WG_FILE_UNKNOWN,  /* binary data, which might be tensors */
  WG_FILE_HARMLESS, /* a config, a tokenizer, a picture, or other text */
} WgFileClass;

/* @store is NULL if the file cannot be opened. */
WgFileClass wg_classify_file (const char *path, WgStore *store);

/* Where a model's own files rank among a folder's, by their extension: 0 is the first. */
int wg_rank_file (const char *path);

/* wg-merge.c */

/* Adds all that @part has. Each name starts with @folder, and then has @prefix and a dot; either
 * may be NULL. A name that is taken gets the name of the part's file as its prefix. */
gboolean wg_file_merge (WgFile *self, const WgFile *part, const char *folder, const char *prefix,
                        GError **error);

/* Notes that @path was read, and takes a reference to its store. Fails past WG_MAX_FILES. */
gboolean wg_file_add_path (WgFile *self, const char *path, WgStore *store, GError **error);

/* wg-shards.c */

/* Whether a file's name in an index is a relative path that does not lead upwards. */
gboolean wg_stays_in_folder (const char *name);

/* A new reference: to the whole model if @part is one file of a split one, and else to @part. */
WgFile *wg_join_gguf_parts (WgFile *part, GError **error);

/* If @path is numbered as model-00002-of-00005.bin is, lists the others that are missing, under
 * names that start with @folder. @checked is a set of strings that keeps this to once a series. */
gboolean wg_add_missing_parts (WgFile *file, const char *folder, const char *path,
                               GHashTable *checked, GError **error);
