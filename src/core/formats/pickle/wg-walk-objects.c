/* Converts the objects that a walk over a pickle meets: the results of calls. */
#include "formats/pickle/wg-walk.h"

/* Adds a dict of attributes. A torch.nn.Module keeps its tensors and layers in three dicts of its
 * own. Those are left out of the names, which then are the ones that state_dict() gives. */
static gboolean
add_attribute_dict (WgWalk *self, WgItem *dict, const WgPickled *attributes)
{
  static const char *const inlined[] = { "_parameters", "_buffers", "_modules", NULL };

  if (wg_pickled_lookup (attributes, "_modules") == NULL)
    return wg_walk_add_mapping (self, dict, attributes);
  for (guint32 i = 0; i < attributes->count; i += 2)
    {
      const char *name = wg_pickled_get_text (attributes->children[i]);
      WgPickled *value = attributes->children[i + 1];
      gboolean is_added;

      if (!wg_pickle_heap_step (self->checkpoint->heap, self->error))
        return FALSE;
      self->in_modules = g_strcmp0 (name, "_modules") == 0;
      if (name != NULL && g_strv_contains (inlined, name))
        is_added = wg_walk_add_mapping (self, dict, value);
      else
        is_added = wg_walk_add_pair (self, dict, attributes->children[i], value);
      if (!is_added)
        return FALSE;
    }
  self->in_modules = FALSE;
  return TRUE;
}

/* An object's state is usually a dict of attributes, or a pair of such dicts if it has slots. With
 * __getstate__(), it can be anything. */
static gboolean
add_state (WgWalk *self, WgItem *dict, WgPickled *state)
{
  const WgPickled *first = wg_pickled_get (state, 0);
  const WgPickled *second = wg_pickled_get (state, 1);

  if (state == NULL || state->kind == WG_PICKLED_DICT)
    return add_attribute_dict (self, dict, state);
  if (state->kind == WG_PICKLED_TUPLE && state->count == 2 && second->kind == WG_PICKLED_DICT
      && (first->kind == WG_PICKLED_DICT || first->kind == WG_PICKLED_NONE))
    return add_attribute_dict (self, dict, first) && add_attribute_dict (self, dict, second);
  if (state->kind == WG_PICKLED_TUPLE || state->kind == WG_PICKLED_LIST)
    return wg_walk_add_elements (self, dict, state);
  return wg_walk_add_child (self, dict, wg_walk_new_text (self, WG_ITEM_TEXT, "state"), 0, state);
}

/* Lists what Python code has set on a subclass of dict. Two kinds of attribute are left out: those
 * that only repeat its keys, and _metadata, in which PyTorch keeps its layers' versions. */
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
convert_dict_class (WgWalk *self, WgPickled *object)
{
  g_autoptr (WgItem) dict = wg_walk_convert_mapping (self, object);

  if (dict == NULL || !add_other_attributes (self, object))
    return NULL;
  return g_steal_pointer (&dict);
}

static guint
count_listed (const WgWalk *self)
{
  return self->file->entries->len + self->file->numbers->len;
}

/* Lists what is in the arguments that made @object. They stay in @dict only if they have tensors.
 */
static gboolean
add_arguments (WgWalk *self, WgItem *dict, const WgPickled *object)
{
  const WgPickled *arguments = object->children[WG_OBJECT_ARGUMENTS];
  guint n_entries = self->file->entries->len;

  for (guint32 i = 0; i < arguments->count; i++)
    {
      WgPickled *argument = arguments->children[i];
      gboolean is_added;

      if (wg_pickled_is_plain (argument))
        is_added = wg_walk_add_without_item (self, i, argument);
      else
        is_added =
            wg_walk_add_child (self, dict, wg_item_new_integer (WG_ITEM_INT, i), i, argument);
      if (!is_added)
        return FALSE;
    }
  if (self->file->entries->len == n_entries)
    g_ptr_array_set_size (dict->children, 0);
  return TRUE;
}

/* An object of an unknown class becomes a dict of whatever it holds. */
static WgItem *
convert_instance (WgWalk *self, WgPickled *object)
{
  g_autoptr (WgItem) dict = wg_item_new (WG_ITEM_DICT);
  WgPickled **parts = object->children;
  guint n_listed = count_listed (self);
  int64_t n_cycles = self->n_cycles;

  if (!add_arguments (self, dict, object)
      || !wg_walk_add_elements (self, dict, parts[WG_OBJECT_ELEMENTS])
      || !wg_walk_add_pairs (self, dict, parts[WG_OBJECT_PAIRS]))
    return NULL;

  gboolean is_dict_with_data = parts[WG_OBJECT_PAIRS] != NULL && count_listed (self) > n_listed;
  if (is_dict_with_data)
    {
      if (!add_other_attributes (self, object))
        return NULL;
    }
  else
    {
      self->n_objects++;
      if (!add_state (self, dict, parts[WG_OBJECT_STATE]))
        return NULL;
      self->n_objects--;
    }

  /* An object that holds data is listed under each of its names. But objects that refer to each
   * other can be reached by very many routes, so those are entered only once. */
  object->finished = self->n_cycles > n_cycles || count_listed (self) == n_listed;
  if (dict->children->len == 0)
    return wg_walk_new_text (self, WG_ITEM_OPAQUE, wg_pickled_get_text (parts[WG_OBJECT_CALLABLE]));
  return g_steal_pointer (&dict);
}

/* Whether @object is a function's code, as cloudpickle saves it. Its numbers are no data. */
static gboolean
is_code (const WgPickled *object)
{
  const WgPickled *type = wg_pickled_get_argument (object->children[WG_OBJECT_CALLABLE], 0);

  return g_strcmp0 (wg_pickled_get_text (type), "CodeType") == 0;
}

/* Converts @object as the dict or the sequence that it only wraps. */
static WgItem *
convert_contents (WgWalk *self, WgPickled *object, const WgPickled *contents)
{
  if (wg_pickled_is (contents, WG_PICKLED_DICT))
    return wg_walk_convert_mapping (self, contents);
  if (wg_pickled_is_sequence (contents))
    return wg_walk_convert_sequence (self, contents);
  return convert_instance (self, object);
}

static WgItem *
convert_wrapper (WgWalk *self, WgPickled *object)
{
  return convert_contents (self, object, wg_pickled_get_argument (object, 0));
}

static WgItem *
convert_size (WgWalk *self, WgPickled *object)
{
  WgItem *item = convert_wrapper (self, object);

  if (item != NULL)
    item->is_size = item->kind == WG_ITEM_TUPLE;
  return item;
}

/* Protocols 0 and 1 make a subclass of dict or tuple from the arguments (class, base, contents). */
static WgItem *
convert_reconstructed (WgWalk *self, WgPickled *object)
{
  if (wg_pickled_get_state (object) != NULL)
    return convert_instance (self, object);
  return convert_contents (self, object, wg_pickled_get_argument (object, 2));
}

/* For a call whose arguments are no data, or not each on its own. */
static WgItem *
convert_opaque (WgWalk *self, WgPickled *object)
{
  return wg_walk_new_text (self, WG_ITEM_OPAQUE, object->children[WG_OBJECT_CALLABLE]->text);
}

/* The item's text is such as "torch.device cuda:1". */
static WgItem *
convert_device (WgWalk *self, WgPickled *object)
{
  g_autoptr (GString) text = g_string_new (object->children[WG_OBJECT_CALLABLE]->text);
  const char *type = wg_pickled_get_text (wg_pickled_get_argument (object, 0));
  int64_t index = wg_pickled_get_integer (wg_pickled_get_argument (object, 1), -1);

  if (type != NULL)
    g_string_append_printf (text, " %s", type);
  if (type != NULL && index >= 0)
    g_string_append_printf (text, ":%" G_GINT64_FORMAT, index);
  return wg_walk_new_text (self, WG_ITEM_OPAQUE, text->str);
}

/* The classes and functions that are known, apart from those that make arrays. */
static const struct
{
  const char *callee;
  WgItem *(*convert) (WgWalk *self, WgPickled *object);
} converters[] = {
  /* Python */
  { "OrderedDict", convert_dict_class },
  { "defaultdict", convert_dict_class },
  { "Counter", convert_dict_class },
  { "dict", convert_dict_class },
  { "set", convert_wrapper },
  { "frozenset", convert_wrapper },
  { "list", convert_wrapper },
  { "tuple", convert_wrapper },
  { "_reconstructor", convert_reconstructed },
  { "complex", convert_opaque },
  /* NumPy, pandas and dill */
  { "scalar", wg_walk_convert_scalar },
  { "dtype", convert_opaque },
  { "StringDtype", convert_opaque },
  { "_create_code", convert_opaque },
  /* PyTorch and TorchScript */
  { "Size", convert_size },
  { "device", convert_device },
  { "build_intlist", convert_wrapper },
  { "build_doublelist", convert_wrapper },
  { "build_boollist", convert_wrapper },
  { "build_tensorlist", convert_wrapper },
  { "restore_type_tag", convert_wrapper },
};

WgItem *
wg_walk_convert_object (WgWalk *self, WgPickled *object)
{
  const char *callee = wg_pickled_get_callee (object);
  g_auto (WgPickledArray) array = WG_PICKLED_ARRAY_INIT;

  if (wg_checkpoint_find_array (self->checkpoint, object, &array))
    return wg_walk_add_array (self, &array);
  if (object->kind == WG_PICKLED_PERSISTENT || is_code (object))
    return wg_walk_new_text (self, WG_ITEM_OPAQUE, NULL);
  for (size_t i = 0; i < G_N_ELEMENTS (converters); i++)
    if (g_str_equal (callee, converters[i].callee))
      return converters[i].convert (self, object);
  return convert_instance (self, object);
}
