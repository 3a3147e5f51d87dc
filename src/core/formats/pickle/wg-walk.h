/* A walk over a pickle's values, which lists their tensors in a file and copies their nesting. */
#pragma once

#include "formats/pickle/wg-checkpoint.h"

typedef struct
{
  WgCheckpoint *checkpoint;
  WgFile *file;
  GString *path; /* the keys that lead to the current value, joined with dots */
  int n_keys;    /* in the path */
  int depth;
  int n_objects;          /* how many objects have the current value among their attributes */
  int64_t n_cycles;       /* how often the walk has come back to a value that it was inside */
  gboolean skips_numbers; /* the numbers here are listed already, or are no data */
  gboolean in_modules;    /* the next values are the layers of a torch.nn.Module */
  GError **error;
} WgWalk;

/* Each function returns NULL or FALSE once it has set the walk's error. A "convert" function lists
 * what is in a value, under the path, and returns a new item for the value. */

/* wg-walk.c */

WgItem *wg_walk_convert (WgWalk *self, WgPickled *value);
WgItem *wg_walk_convert_sequence (WgWalk *self, const WgPickled *sequence);

/* @mapping is a dict, or an object such as an OrderedDict. */
WgItem *wg_walk_convert_mapping (WgWalk *self, const WgPickled *mapping);
gboolean wg_walk_add_mapping (WgWalk *self, WgItem *dict, const WgPickled *mapping);

/* Converts @value and adds it to @parent. If that is a dict, @key is taken over as the value's key.
 * Unless the key is a word or a number, the value is named by its @position. */
gboolean wg_walk_add_child (WgWalk *self, WgItem *parent, WgItem *key, guint32 position,
                            WgPickled *value);

/* Lists the plain @value if it is a number or bytes, but adds nothing to the nesting. */
gboolean wg_walk_add_without_item (WgWalk *self, guint32 position, WgPickled *value);

gboolean wg_walk_add_pair (WgWalk *self, WgItem *dict, WgPickled *key, WgPickled *value);

/* Does nothing unless @pairs is a dict. */
gboolean wg_walk_add_pairs (WgWalk *self, WgItem *dict, const WgPickled *pairs);

/* If @parent is a dict, the elements' positions are their keys. @sequence may be NULL. */
gboolean wg_walk_add_elements (WgWalk *self, WgItem *parent, const WgPickled *sequence);

/* wg-walk-objects.c */

WgItem *wg_walk_convert_object (WgWalk *self, WgPickled *object);

/* wg-walk-leaves.c */

/* For a value that is no data in itself, such as a key. Only its tensors are listed. */
WgItem *wg_walk_convert_without_numbers (WgWalk *self, WgPickled *value);

/* For None, a number, a string or a name. */
WgItem *wg_walk_convert_plain (WgWalk *self, const WgPickled *value);

/* For one of NumPy's scalars: a number, a record, or something such as a date. */
WgItem *wg_walk_convert_scalar (WgWalk *self, WgPickled *value);

/* The name for what is at the path. Free it with g_free(). */
char *wg_walk_dup_name (const WgWalk *self);

/* An item of @kind TEXT or OPAQUE. A NULL @text gives "object". */
WgItem *wg_walk_new_text (WgWalk *self, WgItemKind kind, const char *text);

WgItem *wg_walk_add_array (WgWalk *self, const WgPickledArray *array);

/* Lists @source as plain numbers, and takes it over. Does nothing if it is NULL. */
gboolean wg_walk_add_numbers (WgWalk *self, WgSource *source);

/* Does nothing unless @value is a number. */
gboolean wg_walk_add_number (WgWalk *self, const WgPickled *value);

/* Lists what Python code has set on a tensor or a dict. @attributes may be NULL. */
gboolean wg_walk_add_attributes (WgWalk *self, WgPickled *attributes);

/* Does nothing unless @item is plain and near the top. */
gboolean wg_walk_add_metadata (WgWalk *self, const WgItem *item);

/* wg-walk-bytes.c */

/* Does nothing unless @value is bytes that might hold numbers. */
gboolean wg_walk_add_bytes (WgWalk *self, WgPickled *value);
