/* Walks a pickle's values: names the tensors by their path, and copies the nesting into items. */
#include "base/wg-format.h"
#include "formats/pickle/wg-checkpoint.h"

#define LONGEST_TEXT ((int64_t) 1 << 20)
#define MOST_METADATA 200
#define DEEPEST_METADATA 2

typedef struct
{
  WgCheckpoint *checkpoint;
  GString *path;
  int depth;
  int64_t n_items;
  int64_t text_bytes;
  GError **error;
} Walk;

static WgItem *convert (Walk *self, WgPickled *value);

static WgItem *
new_text (Walk *self, WgItemKind kind, const char *text)
{
  WgItem *item = wg_item_new (kind);

  item->text = g_utf8_make_valid (text != NULL ? text : "object", -1);
  self->text_bytes += (int64_t) strlen (item->text);
  return item;
}

static WgItem *
convert_string (Walk *self, const WgPickled *value)
{
  gboolean is_text = value->kind == WG_PICKLED_TEXT;

  /* Python 2 has no other kind of string than bytes. */
  if (value->text != NULL && (is_text || g_utf8_validate (value->text, value->length, NULL)))
    return new_text (self, WG_ITEM_TEXT, value->text);
  if (!is_text || value->length > LONGEST_TEXT)
    return new_text (self, WG_ITEM_OPAQUE, is_text ? "str" : "bytes");

  g_autofree char *text = g_malloc0 (value->length + 1);
  self->text_bytes += value->length;
  return wg_store_read (self->checkpoint->pickle, value->offset, value->length, text, self->error)
             ? new_text (self, WG_ITEM_TEXT, text)
             : NULL;
}

/* As Python's str() would; NULL for what is not a plain value. */
static char *
format_item (const WgItem *item)
{
  switch (item->kind)
    {
    case WG_ITEM_BOOL:
      return g_strdup (item->integer ? "True" : "False");
    case WG_ITEM_INT:
      return g_strdup_printf ("%" G_GINT64_FORMAT, item->integer);
    case WG_ITEM_FLOAT:
      return wg_format_double (item->real);
    case WG_ITEM_TEXT:
      return g_strdup (item->text);
    case WG_ITEM_NONE:
      return g_strdup ("None");
    default:
      return NULL;
    }
}

/* Adds @value to @parent, under @key if that is a dict. Takes over @key. */
static gboolean
add_child (Walk *self, WgItem *parent, WgItem *key, guint32 position, WgPickled *value)
{
  WgFile *file = self->checkpoint->file;
  size_t length = self->path->len;

  if (key != NULL)
    g_ptr_array_add (parent->children, key);

  g_autofree char *word = key != NULL ? format_item (key) : NULL;
  g_string_append (self->path, self->depth > 1 ? "." : "");
  if (word != NULL)
    g_string_append (self->path, word);
  else if (value->kind >= WG_PICKLED_TUPLE)
    g_string_append_printf (self->path, "%u", position);

  WgItem *child = convert (self, value);
  if (child == NULL)
    return FALSE;
  if (child->kind == WG_ITEM_FLOAT || child->kind == WG_ITEM_INT)
    {
      g_autoptr (GBytes) bytes = g_bytes_new (&child->integer, sizeof child->integer);
      g_autoptr (WgStore) store = wg_store_new_bytes (bytes);
      WgElement element = child->kind == WG_ITEM_INT ? WG_ELEMENT_INT64 : WG_ELEMENT_FLOAT64;

      wg_file_add_number (file, self->path->str,
                          wg_source_new (store, element, 0, NULL, NULL, 0, NULL), NULL);
    }
  g_ptr_array_add (parent->children, child);

  /* Values such as the epoch are worth showing beside the tensors. */
  gboolean shown = word != NULL && self->depth <= DEEPEST_METADATA
                   && json_object_size (file->metadata) < MOST_METADATA;
  g_autofree char *text = shown && child->kind != WG_ITEM_NONE ? format_item (child) : NULL;
  if (text != NULL && !wg_file_add_metadata (file, self->path->str, text, self->error))
    return FALSE;
  g_string_truncate (self->path, length);
  return TRUE;
}

static gboolean
add_pair (Walk *self, WgItem *dict, WgPickled *key, WgPickled *value)
{
  /* Before protocol 3, bytes are a call. Any other object, even a tensor, goes by its position. */
  if (g_str_equal (wg_pickled_get_callee (key), "encode")
      && wg_pickled_get_argument (key, 0) != NULL)
    key = wg_pickled_get_argument (key, 0);

  gboolean is_plain =
      key->kind < WG_PICKLED_TUPLE || g_str_equal (wg_pickled_get_callee (key), "scalar");
  WgItem *item = is_plain ? convert (self, key) : wg_item_new (WG_ITEM_INT);

  if (item != NULL && !is_plain)
    item->integer = dict->children->len / 2;
  return item != NULL && add_child (self, dict, item, dict->children->len / 2, value);
}

/* Adds a sequence's elements; to a dict, under their positions. */
static gboolean
add_elements (Walk *self, WgItem *parent, const WgPickled *sequence)
{
  for (guint32 i = 0; sequence != NULL && i < sequence->count; i++)
    {
      WgItem *key = parent->kind == WG_ITEM_DICT ? wg_item_new (WG_ITEM_INT) : NULL;

      if (key != NULL)
        key->integer = i;
      self->n_items += key != NULL;
      if (!add_child (self, parent, key, i, sequence->children[i]))
        return FALSE;
    }
  return TRUE;
}

static gboolean
add_pairs (Walk *self, WgItem *dict, const WgPickled *pairs)
{
  for (guint32 i = 0; wg_pickled_is (pairs, WG_PICKLED_DICT) && i < pairs->count; i += 2)
    if (!add_pair (self, dict, pairs->children[i], pairs->children[i + 1]))
      return FALSE;
  return TRUE;
}

/* A dict, or an object such as an OrderedDict. Python 2 passes that its pairs as a list. */
static gboolean
add_mapping (Walk *self, WgItem *dict, const WgPickled *mapping)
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
add_attributes (Walk *self, WgItem *dict, const WgPickled *attributes)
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
      if (name != NULL && g_strv_contains (inlined, name)
              ? !add_mapping (self, dict, value)
              : !add_pair (self, dict, attributes->children[i], value))
        return FALSE;
    }
  return TRUE;
}

/* State is a dict of attributes, a pair of such dicts (the second for slots), or anything. */
static gboolean
add_state (Walk *self, WgItem *dict, WgPickled *state)
{
  const WgPickled *first = wg_pickled_get (state, 0), *second = wg_pickled_get (state, 1);

  if (state == NULL || state->kind == WG_PICKLED_DICT)
    return add_attributes (self, dict, state);
  if (state->kind == WG_PICKLED_TUPLE && state->count == 2 && second->kind == WG_PICKLED_DICT
      && (first->kind == WG_PICKLED_DICT || first->kind == WG_PICKLED_NONE))
    return add_attributes (self, dict, first) && add_attributes (self, dict, second);
  if (state->kind == WG_PICKLED_TUPLE || state->kind == WG_PICKLED_LIST)
    return add_elements (self, dict, state);
  return add_child (self, dict, new_text (self, WG_ITEM_TEXT, "state"), 0, state);
}

static WgItem *
convert_sequence (Walk *self, WgItemKind kind, const WgPickled *sequence)
{
  g_autoptr (WgItem) item = wg_item_new (kind);
  gboolean too_long = sequence->count > (WG_MAX_PICKLE_ITEMS - self->n_items) / 2;

  /* A long history of numbers must not cost the file its tensors. */
  for (guint32 i = 0; i < sequence->count && too_long; i++)
    if (!wg_pickle_heap_step (self->checkpoint->heap, self->error))
      return NULL;
    else
      too_long = sequence->children[i]->kind < WG_PICKLED_TUPLE;
  if (too_long)
    return new_text (self, WG_ITEM_OPAQUE, "list");
  return add_elements (self, item, sequence) ? g_steal_pointer (&item) : NULL;
}

static WgItem *
convert_mapping (Walk *self, const WgPickled *mapping)
{
  g_autoptr (WgItem) dict = wg_item_new (WG_ITEM_DICT);

  return add_mapping (self, dict, mapping) ? g_steal_pointer (&dict) : NULL;
}

/* An object of an unknown class is a dict of whatever it holds, unless that is only arguments. */
static WgItem *
convert_instance (Walk *self, WgPickled *object)
{
  g_autoptr (WgItem) dict = wg_item_new (WG_ITEM_DICT);
  WgPickled **parts = object->children;
  const GPtrArray *entries = self->checkpoint->file->entries;
  guint n_entries = entries->len;

  for (guint32 i = 0; i < parts[WG_OBJECT_ARGUMENTS]->count; i++)
    {
      WgPickled *argument = parts[WG_OBJECT_ARGUMENTS]->children[i];
      WgItem *key = argument->kind >= WG_PICKLED_TUPLE ? wg_item_new (WG_ITEM_INT) : NULL;

      if (key != NULL)
        key->integer = i;
      if (key != NULL ? !add_child (self, dict, key, i, argument)
                      : !wg_pickle_heap_step (self->checkpoint->heap, self->error))
        return NULL;
    }
  if (entries->len == n_entries)
    g_ptr_array_set_size (dict->children, 0);
  if (!add_elements (self, dict, parts[WG_OBJECT_ELEMENTS])
      || !add_pairs (self, dict, parts[WG_OBJECT_PAIRS]))
    return NULL;

  /* A dict subclass with attribute access keeps the same pairs as its state. */
  if (entries->len == n_entries || parts[WG_OBJECT_PAIRS] == NULL)
    if (!add_state (self, dict, parts[WG_OBJECT_STATE]))
      return NULL;
  object->visited++;
  if (dict->children->len == 0)
    return new_text (self, WG_ITEM_OPAQUE, wg_pickled_get_text (parts[WG_OBJECT_CALLABLE]));
  return g_steal_pointer (&dict);
}

static WgItem *
add_array (Walk *self, WgPickledArray *array)
{
  WgFile *file = self->checkpoint->file;
  g_autoptr (GError) failure = array->failure;
  g_autoptr (WgItem) item = wg_item_new (WG_ITEM_ENTRY);
  g_autofree char *stem = self->depth == 1 ? wg_file_dup_stem (file) : NULL;
  const char *name = stem != NULL ? stem : self->path->str;

  item->integer = file->entries->len;
  if (array->source != NULL
          ? !wg_file_add (file, name, array->source, self->error)
          : !wg_file_add_unsupported (file, name, array->dtype, array->ndim, array->shape,
                                      failure->message, self->error))
    return NULL;

  WgEntry *entry = file->entries->pdata[item->integer];
  entry->requires_grad = array->requires_grad;
  entry->is_parameter = array->is_parameter;
  return g_steal_pointer (&item);
}

static WgItem *
convert_object (Walk *self, WgPickled *value)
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
  const char *callee = wg_pickled_get_callee (value);
  WgPickled *first = wg_pickled_get_argument (value, 0);
  WgPickledArray array = { .ndim = -1 };

  if (wg_checkpoint_find_tensor (self->checkpoint, value, &array)
      || wg_checkpoint_find_ndarray (self->checkpoint, value, &array))
    return add_array (self, &array);
  if (value->kind == WG_PICKLED_PERSISTENT)
    return new_text (self, WG_ITEM_OPAQUE, NULL);
  if (g_strv_contains (mappings, callee))
    return convert_mapping (self, value);
  if (g_strv_contains (wrappers, callee) && wg_pickled_is (first, WG_PICKLED_DICT))
    return convert_mapping (self, first);
  if (g_strv_contains (wrappers, callee)
      && (wg_pickled_is (first, WG_PICKLED_LIST) || wg_pickled_is (first, WG_PICKLED_TUPLE)))
    return convert_sequence (self, first->kind == WG_PICKLED_LIST ? WG_ITEM_LIST : WG_ITEM_TUPLE,
                             first);

  WgItem *scalar = wg_checkpoint_find_scalar (self->checkpoint, value);
  return scalar != NULL ? scalar : convert_instance (self, value);
}

static WgItem *
convert_plain (Walk *self, const WgPickled *value)
{
  static const WgItemKind kinds[] = { [WG_PICKLED_NONE] = WG_ITEM_NONE,
                                      [WG_PICKLED_BOOL] = WG_ITEM_BOOL,
                                      [WG_PICKLED_INT] = WG_ITEM_INT,
                                      [WG_PICKLED_FLOAT] = WG_ITEM_FLOAT };

  if (value->kind == WG_PICKLED_TEXT || value->kind == WG_PICKLED_BYTES)
    return convert_string (self, value);
  if (value->kind > WG_PICKLED_FLOAT)
    return new_text (self, WG_ITEM_OPAQUE, value->text);

  WgItem *item = wg_item_new (kinds[value->kind]);
  if (value->kind == WG_PICKLED_FLOAT)
    item->real = value->real;
  else
    item->integer = value->integer;
  return item;
}

/* A value is marked while it is being converted, which ends cycles. An instance stays marked,
 * since objects that refer to each other would be reached by endless routes. */
static WgItem *
convert (Walk *self, WgPickled *value)
{
  WgItem *item;

  if (++self->n_items > WG_MAX_PICKLE_ITEMS || self->text_bytes > WG_MAX_NAME_BYTES)
    return wg_fail_null (
        self->error, WG_ERROR_LIMIT,
        _ ("The pickle unfolds to more than the limit of %d values or %d MiB of text."),
        WG_MAX_PICKLE_ITEMS, (int) (WG_MAX_NAME_BYTES / WG_MIB));
  if (value->kind < WG_PICKLED_TUPLE)
    return convert_plain (self, value);
  if (value->visited)
    return new_text (self, WG_ITEM_OPAQUE, NULL);
  if (self->depth >= WG_MAX_PICKLE_NESTING)
    {
      wg_fail_nesting (WG_MAX_PICKLE_NESTING, self->error);
      return NULL;
    }

  value->visited++;
  self->depth++;
  if (value->kind == WG_PICKLED_DICT)
    item = convert_mapping (self, value);
  else if (value->kind == WG_PICKLED_LIST || value->kind == WG_PICKLED_TUPLE)
    item = convert_sequence (self, value->kind == WG_PICKLED_LIST ? WG_ITEM_LIST : WG_ITEM_TUPLE,
                             value);
  else
    item = convert_object (self, value);
  self->depth--;
  value->visited--;
  return item;
}

gboolean
wg_checkpoint_walk (WgCheckpoint *self, WgPickled *root, GError **error)
{
  g_autoptr (GString) path = g_string_new (NULL);
  Walk walk = { self, path, .error = error };

  self->file->root = convert (&walk, root);
  return self->file->root != NULL;
}
