/* The state of a walk over a pickle's values, which wg-checkpoint-walk.c leads. */
#pragma once

#include "formats/pickle/wg-checkpoint.h"

typedef struct
{
  WgCheckpoint *checkpoint;
  WgFile *file;
  GString *path;
  int n_keys; /* in the path */
  int depth;
  int n_objects;          /* those around the value that have it among their attributes */
  int64_t n_cycles;       /* the times that a value was met again and not entered */
  gboolean skips_numbers; /* they are listed already, or are no data */
  gboolean in_modules;    /* the next values are the layers of a torch.nn.Module */
  GError **error;
} WgWalk;

/* The functions that give an item give NULL after an error. */
WgItem *wg_walk_convert (WgWalk *self, WgPickled *value);

/* The same for what is no data in itself, such as a key. Only its tensors are listed. */
WgItem *wg_walk_convert_without_numbers (WgWalk *self, WgPickled *value);

/* None, a number, a string or a name. */
WgItem *wg_walk_convert_plain (WgWalk *self, const WgPickled *value);

/* One of NumPy's scalars: a number, a record, or something such as a date. */
WgItem *wg_walk_convert_scalar (WgWalk *self, const WgPickled *value);

WgItem *wg_walk_convert_device (WgWalk *self, const WgPickled *value);

/* The name for what is at the path, for g_free(). */
char *wg_walk_dup_name (const WgWalk *self);

/* @text may be NULL. */
WgItem *wg_walk_new_text (WgWalk *self, WgItemKind kind, const char *text);

/* As Python's str() would, for g_free(); NULL for what is not a plain value. */
char *wg_item_format (const WgItem *item);

/* Each of these lists something in the file, under the path. */

WgItem *wg_walk_add_array (WgWalk *self, const WgPickledArray *array);

/* Takes over @source. Does nothing if that is NULL. */
gboolean wg_walk_add_numbers (WgWalk *self, WgSource *source);

/* Does nothing unless @value is bytes that might hold numbers. */
gboolean wg_walk_add_bytes (WgWalk *self, WgPickled *value);

/* What Python code has set on a tensor or a dict, which is no part of its item. May be NULL. */
gboolean wg_walk_add_attributes (WgWalk *self, WgPickled *attributes);

/* Does nothing unless @value is a number. */
gboolean wg_walk_add_number (WgWalk *self, const WgPickled *value);

/* Does nothing unless @item is plain and near the top. */
gboolean wg_walk_add_metadata (WgWalk *self, const WgItem *item);
