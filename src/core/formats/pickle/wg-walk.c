/* Walks a pickle's values. It lists each tensor under the path of keys that leads to it, and copies
 * the nesting into WgItems. This file handles lists and dicts, and wg-walk-objects.c handles
 * objects. */
#include "formats/pickle/wg-walk.h"

#define DEEPEST_KEY 16

/* Extends the path by @word, or else by @position. Returns its length before. */
static size_t
push_key (WgWalk *self, const char *word, guint32 position)
{
  size_t length = self->path->len;

  if (self->n_keys++ > 0)
    g_string_append_c (self->path, '.');
  if (word != NULL)
    g_string_append (self->path, word);
  else
    g_string_append_printf (self->path, "%u", position);
  return length;
}

static void
pop_key (WgWalk *self, size_t length)
{
  g_string_truncate (self->path, length);
  self->n_keys--;
}

gboolean
wg_walk_add_child (WgWalk *self, WgItem *parent, WgItem *key, guint32 position, WgPickled *value)
{
  if (key != NULL)
    g_ptr_array_add (parent->children, key);

  g_autofree char *word = key != NULL ? wg_item_format (key) : NULL;
  size_t length = push_key (self, word, position);
  WgItem *child = wg_walk_convert (self, value);

  if (child == NULL)
    return FALSE;
  g_ptr_array_add (parent->children, child);
  if (!wg_walk_add_number (self, value))
    return FALSE;
  if (word != NULL && !wg_walk_add_metadata (self, child))
    return FALSE;
  pop_key (self, length);
  return TRUE;
}

gboolean
wg_walk_add_without_item (WgWalk *self, guint32 position, WgPickled *value)
{
  if (!wg_pickle_heap_step (self->checkpoint->heap, self->error))
    return FALSE;

  size_t length = push_key (self, NULL, position);
  gboolean added = wg_walk_add_number (self, value) && wg_walk_add_bytes (self, value);
  pop_key (self, length);
  return added;
}

/* Whether @sequence holds only plain values. */
static gboolean
is_flat (WgWalk *self, const WgPickled *sequence)
{
  for (guint32 i = 0; i < sequence->count; i++)
    if (!wg_pickled_is_plain (sequence->children[i])
        || !wg_pickle_heap_step (self->checkpoint->heap, NULL))
      return FALSE;
  return TRUE;
}

/* Whether @key is a plain value, a NumPy scalar, a size or a device, or a tuple of those that nests
 * at most @levels deep. */
static gboolean
is_plain_key (WgWalk *self, const WgPickled *key, int levels)
{
  static const char *const callees[] = { "scalar", "Size", "device", NULL };

  if (key->kind != WG_PICKLED_TUPLE)
    return wg_pickled_is_plain (key) || g_strv_contains (callees, wg_pickled_get_callee (key));
  for (guint32 i = 0; i < key->count; i++)
    if (levels == 0 || !wg_pickle_heap_step (self->checkpoint->heap, NULL)
        || !is_plain_key (self, key->children[i], levels - 1))
      return FALSE;
  return TRUE;
}

static WgItem *
convert_key (WgWalk *self, WgPickled *key)
{
  /* Before protocol 3, bytes are a call. */
  if (g_str_equal (wg_pickled_get_callee (key), "encode")
      && wg_pickled_get_argument (key, 0) != NULL)
    key = wg_pickled_get_argument (key, 0);

  if (is_plain_key (self, key, DEEPEST_KEY))
    return wg_walk_convert_without_numbers (self, key);
  return wg_walk_new_text (self, WG_ITEM_OPAQUE, NULL);
}

gboolean
wg_walk_add_pair (WgWalk *self, WgItem *dict, WgPickled *key, WgPickled *value)
{
  WgItem *item = convert_key (self, key);

  return item != NULL && wg_walk_add_child (self, dict, item, dict->children->len / 2, value);
}

gboolean
wg_walk_add_elements (WgWalk *self, WgItem *parent, const WgPickled *sequence)
{
  for (guint32 i = 0; sequence != NULL && i < sequence->count; i++)
    {
      WgItem *key = NULL;

      if (parent->kind == WG_ITEM_DICT)
        {
          key = wg_item_new_integer (WG_ITEM_INT, i);
          self->file->spent.pickle_items++;
        }
      if (!wg_walk_add_child (self, parent, key, i, sequence->children[i]))
        return FALSE;
    }
  return TRUE;
}

gboolean
wg_walk_add_pairs (WgWalk *self, WgItem *dict, const WgPickled *pairs)
{
  for (guint32 i = 0; wg_pickled_is (pairs, WG_PICKLED_DICT) && i < pairs->count; i += 2)
    if (!wg_walk_add_pair (self, dict, pairs->children[i], pairs->children[i + 1]))
      return FALSE;
  return TRUE;
}

gboolean
wg_walk_add_mapping (WgWalk *self, WgItem *dict, const WgPickled *mapping)
{
  const WgPickled *listed = wg_pickled_get_argument (mapping, 0);

  if (!wg_pickled_is (mapping, WG_PICKLED_OBJECT))
    return wg_walk_add_pairs (self, dict, mapping);

  /* Python 2 passes an OrderedDict its pairs as a list. */
  for (guint32 i = 0; wg_pickled_is (listed, WG_PICKLED_LIST) && i < listed->count; i++)
    {
      const WgPickled *pair = listed->children[i];

      if (!wg_pickle_heap_step (self->checkpoint->heap, self->error))
        return FALSE;
      if (pair->count == 2 && !wg_walk_add_pair (self, dict, pair->children[0], pair->children[1]))
        return FALSE;
    }
  return wg_walk_add_pairs (self, dict, listed)
         && wg_walk_add_pairs (self, dict, mapping->children[WG_OBJECT_PAIRS]);
}

/* A long history of numbers could use up the limit on items, and the file would then be refused
 * with all its tensors. So a long list of plain values becomes one opaque item. */
static WgItem *
convert_elements (WgWalk *self, const WgPickled *sequence, gboolean is_listed)
{
  int64_t items_left = WG_MAX_PICKLE_ITEMS - self->file->spent.pickle_items;
  gboolean is_long = sequence->count > items_left / 2;

  if (is_long && is_listed)
    return wg_walk_new_text (self, WG_ITEM_OPAQUE, "list");
  if (is_long && is_flat (self, sequence))
    {
      for (guint32 i = 0; i < sequence->count; i++)
        if (!wg_walk_add_without_item (self, i, sequence->children[i]))
          return NULL;
      return wg_walk_new_text (self, WG_ITEM_OPAQUE, "list");
    }

  g_autoptr (WgItem) item =
      wg_item_new (sequence->kind == WG_PICKLED_LIST ? WG_ITEM_LIST : WG_ITEM_TUPLE);
  if (!wg_walk_add_elements (self, item, sequence))
    return NULL;
  return g_steal_pointer (&item);
}

WgItem *
wg_walk_convert_sequence (WgWalk *self, const WgPickled *sequence)
{
  gboolean skipped_numbers = self->skips_numbers;
  WgSource *numbers = NULL;

  /* A list of only numbers is listed as one vector, and its elements are then not listed again. */
  if (sequence->count > 0 && !skipped_numbers)
    numbers = wg_checkpoint_find_numbers (self->checkpoint, sequence);
  if (!wg_walk_add_numbers (self, numbers))
    return NULL;
  self->skips_numbers |= numbers != NULL;

  WgItem *item = convert_elements (self, sequence, numbers != NULL);
  self->skips_numbers = skipped_numbers;
  return item;
}

WgItem *
wg_walk_convert_mapping (WgWalk *self, const WgPickled *mapping)
{
  g_autoptr (WgItem) dict = wg_item_new (WG_ITEM_DICT);

  if (!wg_walk_add_mapping (self, dict, mapping))
    return NULL;
  return g_steal_pointer (&dict);
}

/* Lets the reader of the items see which of them were one object. */
static WgItem *
identify (WgItem *item, const WgPickled *value)
{
  if (item != NULL)
    item->identity = (uintptr_t) value;
  return item;
}

/* A value is marked while it is being converted, so that a cycle ends when it comes back to it. A
 * layer that a model has in two places is converted for each, as state_dict() does. */
WgItem *
wg_walk_convert (WgWalk *self, WgPickled *value)
{
  gboolean is_layer = self->in_modules;
  WgItem *item;

  if (++self->file->spent.pickle_items > WG_MAX_PICKLE_ITEMS
      || self->file->spent.pickle_text > WG_MAX_NAME_BYTES)
    return wg_fail_null (
        self->error, WG_ERROR_LIMIT,
        _ ("The pickle unfolds to more than the limit of %d values or %d MiB of text."),
        WG_MAX_PICKLE_ITEMS, (int) (WG_MAX_NAME_BYTES / WG_MIB));
  if (!wg_walk_add_bytes (self, value))
    return NULL;
  if (wg_pickled_is_plain (value))
    return wg_walk_convert_plain (self, value);
  self->n_cycles += value->entered;
  if (value->entered || (value->finished && !is_layer))
    return identify (wg_walk_new_text (self, WG_ITEM_OPAQUE, NULL), value);
  if (self->depth >= WG_MAX_PICKLE_NESTING)
    {
      wg_fail_nesting (WG_MAX_PICKLE_NESTING, self->error);
      return NULL;
    }

  value->entered = TRUE;
  self->depth++;
  self->in_modules = FALSE;
  if (value->kind == WG_PICKLED_DICT)
    item = wg_walk_convert_mapping (self, value);
  else if (wg_pickled_is_sequence (value))
    item = wg_walk_convert_sequence (self, value);
  else
    item = wg_walk_convert_object (self, value);
  self->in_modules = is_layer;
  self->depth--;
  value->entered = FALSE;
  return identify (item, value);
}

gboolean
wg_checkpoint_walk (WgCheckpoint *self, WgPickled *root, const char *prefix, WgItem **item,
                    GError **error)
{
  g_autoptr (GString) path = g_string_new (prefix);
  WgWalk walk = {
    .checkpoint = self, .file = self->file, .path = path, .n_keys = prefix != NULL, .error = error
  };
  g_autoptr (WgItem) converted = wg_walk_convert (&walk, root);

  /* Some parts of the walk stop without an error at the heap's limits. Taking one more step reports
   * that. */
  if (converted == NULL || !wg_walk_add_number (&walk, root)
      || !wg_pickle_heap_step (self->heap, error))
    return FALSE;
  if (item != NULL)
    *item = g_steal_pointer (&converted);
  return TRUE;
}
