/* Walks a pickle's values: names the tensors by their path, and copies the nesting into items. */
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

/* Adds @value to @parent, under @key if that is a dict. Takes over @key. */
static gboolean
add_child (WgWalk *self, WgItem *parent, WgItem *key, guint32 position, WgPickled *value)
{
  if (key != NULL)
    g_ptr_array_add (parent->children, key);

  g_autofree char *word = key != NULL ? wg_item_format (key) : NULL;
  size_t length = push_key (self, word, position);
  WgItem *child = wg_walk_convert (self, value);

  if (child == NULL)
    return FALSE;
  g_ptr_array_add (parent->children, child);
  if (!wg_walk_add_number (self, value) || (word != NULL && !wg_walk_add_metadata (self, child)))
    return FALSE;
  pop_key (self, length);
  return TRUE;
}

/* Lists the plain @value if it is a number or bytes, but makes no item of it. */
static gboolean
add_without_item (WgWalk *self, guint32 position, WgPickled *value)
{
  if (!wg_pickle_heap_step (self->checkpoint->heap, self->error))
    return FALSE;

  size_t length = push_key (self, NULL, position);
  gboolean added = wg_walk_add_number (self, value) && wg_walk_add_bytes (self, value);
  pop_key (self, length);
  return added;
}

static gboolean
is_flat (WgWalk *self, const WgPickled *sequence)
{
  for (guint32 i = 0; i < sequence->count; i++)
    if (sequence->children[i]->kind >= WG_PICKLED_TUPLE
        || !wg_pickle_heap_step (self->checkpoint->heap, NULL))
      return FALSE;
  return TRUE;
}

/* A plain value, a NumPy scalar, a size or a device, or tuples of them up to @levels deep. */
static gboolean
is_plain_key (WgWalk *self, const WgPickled *key, int levels)
{
  static const char *const callees[] = { "scalar", "Size", "device", NULL };

  if (key->kind != WG_PICKLED_TUPLE)
    return key->kind < WG_PICKLED_TUPLE || g_strv_contains (callees, wg_pickled_get_callee (key));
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

/* A value whose key is no word or number, such as a tuple or a tensor, is named by its position. */
static gboolean
add_pair (WgWalk *self, WgItem *dict, WgPickled *key, WgPickled *value)
{
  WgItem *item = convert_key (self, key);

  return item != NULL && add_child (self, dict, item, dict->children->len / 2, value);
}

/* Adds a sequence's elements; to a dict, under their positions. */
static gboolean
add_elements (WgWalk *self, WgItem *parent, const WgPickled *sequence)
{
  for (guint32 i = 0; sequence != NULL && i < sequence->count; i++)
    {
      WgItem *key = parent->kind == WG_ITEM_DICT ? wg_item_new (WG_ITEM_INT) : NULL;

      if (key != NULL)
        key->integer = i;
      self->file->spent.pickle_items += key != NULL;
      if (!add_child (self, parent, key, i, sequence->children[i]))
        return FALSE;
    }
  return TRUE;
}

static gboolean
add_pairs (WgWalk *self, WgItem *dict, const WgPickled *pairs)
{
  for (guint32 i = 0; wg_pickled_is (pairs, WG_PICKLED_DICT) && i < pairs->count; i += 2)
    if (!add_pair (self, dict, pairs->children[i], pairs->children[i + 1]))
      return FALSE;
  return TRUE;
}

/* A dict, or an object such as an OrderedDict. Python 2 passes that its pairs as a list. */
static gboolean
add_mapping (WgWalk *self, WgItem *dict, const WgPickled *mapping)
{
  const WgPickled *listed = wg_pickled_get_argument (mapping, 0);

  if (!wg_pickled_is (mapping, WG_PICKLED_OBJECT))
    return add_pairs (self, dict, mapping);
  for (guint32 i = 0; wg_pickled_is (listed, WG_PICKLED_LIST) && i < listed->count; i++)
    {
      const WgPickled *pair = listed->children[i];

      if (!wg_pickle_heap_step (self->checkpoint->heap, self->error)
          || (pair->count == 2 && !add_pair (self, dict, pair->children[0], pair->children[1])))
        return FALSE;
    }
  return add_pairs (self, dict, listed)
         && add_pairs (self, dict, mapping->children[WG_OBJECT_PAIRS]);
}

/* A torch.nn.Module's tensors get the names that its state_dict() would give them. */
static gboolean
add_attributes (WgWalk *self, WgItem *dict, const WgPickled *attributes)
{
  static const char *const inlined[] = { "_parameters", "_buffers", "_modules", NULL };

  if (wg_pickled_lookup (attributes, "_modules") == NULL)
    return add_mapping (self, dict, attributes);
  for (guint32 i = 0; i < attributes->count; i += 2)
    {
      const char *name = wg_pickled_get_text (attributes->children[i]);
      WgPickled *value = attributes->children[i + 1];

      if (!wg_pickle_heap_step (self->checkpoint->heap, self->error))
        return FALSE;
      self->in_modules = g_strcmp0 (name, "_modules") == 0;
      if (name != NULL && g_strv_contains (inlined, name)
              ? !add_mapping (self, dict, value)
              : !add_pair (self, dict, attributes->children[i], value))
        return FALSE;
    }
  self->in_modules = FALSE;
  return TRUE;
}

/* State is a dict of attributes, a pair of such dicts (the second for slots), or anything. */
static gboolean
add_state (WgWalk *self, WgItem *dict, WgPickled *state)
{
  const WgPickled *first = wg_pickled_get (state, 0);
  const WgPickled *second = wg_pickled_get (state, 1);

  if (state == NULL || state->kind == WG_PICKLED_DICT)
    return add_attributes (self, dict, state);
  if (state->kind == WG_PICKLED_TUPLE && state->count == 2 && second->kind == WG_PICKLED_DICT
      && (first->kind == WG_PICKLED_DICT || first->kind == WG_PICKLED_NONE))
    return add_attributes (self, dict, first) && add_attributes (self, dict, second);
  if (state->kind == WG_PICKLED_TUPLE || state->kind == WG_PICKLED_LIST)
    return add_elements (self, dict, state);
  return add_child (self, dict, wg_walk_new_text (self, WG_ITEM_TEXT, "state"), 0, state);
}

/* A long history of numbers must not cost the file its tensors, so it gets no items. */
static WgItem *
convert_elements (WgWalk *self, const WgPickled *sequence, gboolean is_numbers)
{
  g_autoptr (WgItem) item =
      wg_item_new (sequence->kind == WG_PICKLED_LIST ? WG_ITEM_LIST : WG_ITEM_TUPLE);
  gboolean is_long = sequence->count > (WG_MAX_PICKLE_ITEMS - self->file->spent.pickle_items) / 2;

  if (!is_long || (!is_numbers && !is_flat (self, sequence)))
    return add_elements (self, item, sequence) ? g_steal_pointer (&item) : NULL;
  for (guint32 i = 0; i < sequence->count && !is_numbers; i++)
    if (!add_without_item (self, i, sequence->children[i]))
      return NULL;
  return wg_walk_new_text (self, WG_ITEM_OPAQUE, "list");
}

static WgItem *
convert_sequence (WgWalk *self, const WgPickled *sequence)
{
  gboolean skipped_numbers = self->skips_numbers;
  WgSource *numbers = sequence->count > 0 && !skipped_numbers
                          ? wg_checkpoint_find_numbers (self->checkpoint, sequence)
                          : NULL;

  if (!wg_walk_add_numbers (self, numbers))
    return NULL;
  self->skips_numbers |= numbers != NULL;

  WgItem *item = convert_elements (self, sequence, numbers != NULL);
  self->skips_numbers = skipped_numbers;
  return item;
}

static WgItem *
convert_mapping (WgWalk *self, const WgPickled *mapping)
{
  g_autoptr (WgItem) dict = wg_item_new (WG_ITEM_DICT);

  return add_mapping (self, dict, mapping) ? g_steal_pointer (&dict) : NULL;
}

/* The attributes of a dict's subclass. One with attribute access repeats its pairs as those, and
 * PyTorch keeps only its layers' versions in _metadata. */
static gboolean
add_other_attributes (WgWalk *self, const WgPickled *object)
{
  WgPickleHeap *heap = self->checkpoint->heap;
  const WgPickled *pairs = object->children[WG_OBJECT_PAIRS];
  WgPickled *state = object->children[WG_OBJECT_STATE];

  if (!wg_pickled_is (state, WG_PICKLED_DICT))
    return wg_walk_add_attributes (self, state);

  g_autoptr (GHashTable) known = g_hash_table_new (g_str_hash, g_str_equal);
  g_hash_table_add (known, (char *) "_metadata");
  for (guint32 i = 0; pairs != NULL && i < pairs->count; i += 2)
    if (wg_pickled_get_text (pairs->children[i]) != NULL)
      g_hash_table_add (known, (char *) pairs->children[i]->text);

  WgPickled *others = wg_pickle_heap_new_value (heap, WG_PICKLED_DICT);
  for (guint32 i = 0; i + 1 < state->count; i += 2)
    {
      const char *name = wg_pickled_get_text (state->children[i]);

      if (!wg_pickle_heap_step (heap, self->error))
        return FALSE;
      if (name == NULL || !g_hash_table_contains (known, name))
        wg_pickle_heap_append (heap, others, state->children + i, 2);
    }
  return wg_walk_add_attributes (self, others);
}

static WgItem *
convert_dict_class (WgWalk *self, const WgPickled *object)
{
  g_autoptr (WgItem) dict = convert_mapping (self, object);

  return dict != NULL && add_other_attributes (self, object) ? g_steal_pointer (&dict) : NULL;
}

static guint
count_listed (const WgWalk *self)
{
  return self->file->entries->len + self->file->numbers->len;
}

/* An object of an unknown class is a dict of whatever it holds, unless that is only arguments. */
static WgItem *
convert_instance (WgWalk *self, WgPickled *object)
{
  g_autoptr (WgItem) dict = wg_item_new (WG_ITEM_DICT);
  WgPickled **parts = object->children;
  const GPtrArray *entries = self->file->entries;
  guint n_entries = entries->len;
  guint n_listed = count_listed (self);
  int64_t n_cycles = self->n_cycles;

  for (guint32 i = 0; i < parts[WG_OBJECT_ARGUMENTS]->count; i++)
    {
      WgPickled *argument = parts[WG_OBJECT_ARGUMENTS]->children[i];
      WgItem *key = argument->kind >= WG_PICKLED_TUPLE ? wg_item_new (WG_ITEM_INT) : NULL;

      if (key != NULL)
        key->integer = i;
      if (key != NULL ? !add_child (self, dict, key, i, argument)
                      : !add_without_item (self, i, argument))
        return NULL;
    }
  if (entries->len == n_entries)
    g_ptr_array_set_size (dict->children, 0);
  if (!add_elements (self, dict, parts[WG_OBJECT_ELEMENTS])
      || !add_pairs (self, dict, parts[WG_OBJECT_PAIRS]))
    return NULL;

  if (count_listed (self) == n_listed || parts[WG_OBJECT_PAIRS] == NULL)
    {
      self->n_objects++;
      if (!add_state (self, dict, parts[WG_OBJECT_STATE]))
        return NULL;
      self->n_objects--;
    }
  else if (!add_other_attributes (self, object))
    return NULL;

  /* Objects that refer to each other would be reached by endless routes, so they are entered once.
   * Any other that holds data is listed under each of its names. */
  object->finished = self->n_cycles > n_cycles || count_listed (self) == n_listed;
  if (dict->children->len == 0)
    return wg_walk_new_text (self, WG_ITEM_OPAQUE, wg_pickled_get_text (parts[WG_OBJECT_CALLABLE]));
  return g_steal_pointer (&dict);
}

/* cloudpickle calls the result of another call to make a function's code. */
static gboolean
is_code (const WgPickled *object)
{
  const WgPickled *type = wg_pickled_get_argument (object->children[WG_OBJECT_CALLABLE], 0);

  return g_strcmp0 (wg_pickled_get_text (type), "CodeType") == 0;
}

static WgItem *
convert_object (WgWalk *self, WgPickled *value)
{
  static const char *const mappings[] = { "OrderedDict", "defaultdict", "Counter", "dict", NULL };
  static const char *const wrappers[] = { "Size",
                                          "set",
                                          "frozenset",
                                          "list",
                                          "tuple",
                                          "build_intlist",
                                          "build_doublelist",
                                          "build_boollist",
                                          "build_tensorlist",
                                          "restore_type_tag",
                                          NULL };
  /* The numbers in their arguments are not data, or not each on its own. */
  static const char *const opaque[] = { "dtype", "StringDtype", "complex", "_create_code", NULL };
  const char *callee = wg_pickled_get_callee (value);
  WgPickled *first = wg_pickled_get_argument (value, 0);
  g_auto (WgPickledArray) array = WG_PICKLED_ARRAY_INIT;

  if (wg_checkpoint_find_array (self->checkpoint, value, &array))
    return wg_walk_add_array (self, &array);
  if (value->kind == WG_PICKLED_PERSISTENT || is_code (value))
    return wg_walk_new_text (self, WG_ITEM_OPAQUE, NULL);
  if (g_strv_contains (opaque, callee))
    return wg_walk_new_text (self, WG_ITEM_OPAQUE, value->children[WG_OBJECT_CALLABLE]->text);
  if (g_strv_contains (mappings, callee))
    return convert_dict_class (self, value);
  if (g_str_equal (callee, "device"))
    return wg_walk_convert_device (self, value);
  if (g_str_equal (callee, "scalar"))
    return wg_walk_convert_scalar (self, value);

  /* Protocols 0 and 1 make a subclass of dict or tuple from (class, base, contents). */
  gboolean wraps = g_strv_contains (wrappers, callee);
  if (g_str_equal (callee, "_reconstructor") && wg_pickled_get_state (value) == NULL)
    {
      wraps = TRUE;
      first = wg_pickled_get_argument (value, 2);
    }
  if (wraps && wg_pickled_is (first, WG_PICKLED_DICT))
    return convert_mapping (self, first);
  if (!wraps || !wg_pickled_is_sequence (first))
    return convert_instance (self, value);

  WgItem *item = convert_sequence (self, first);
  if (item != NULL)
    item->is_size = item->kind == WG_ITEM_TUPLE && g_str_equal (callee, "Size");
  return item;
}

static WgItem *
identify (WgItem *item, const WgPickled *value)
{
  if (item != NULL)
    item->identity = (uintptr_t) value;
  return item;
}

/* A value is marked while it is being converted, which ends cycles. A layer that a model has in
 * two places is entered again in any case, as state_dict() would. */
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
  if (value->kind < WG_PICKLED_TUPLE)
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
    item = convert_mapping (self, value);
  else if (wg_pickled_is_sequence (value))
    item = convert_sequence (self, value);
  else
    item = convert_object (self, value);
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

  /* Parts of the walk give up quietly at the heap's limits, which the last step reports. */
  if (converted == NULL || !wg_walk_add_number (&walk, root)
      || !wg_pickle_heap_step (self->heap, error))
    return FALSE;
  if (item != NULL)
    *item = g_steal_pointer (&converted);
  return TRUE;
}
