/* A dict's methods, and its live views of keys, values and items. */
#include "script/types/wg-types.h"

typedef enum
{
  PART_KEYS,
  PART_VALUES,
  PART_ITEMS,
} Part;

/* What keys(), values() and items() give. */
typedef struct
{
  WgObject object;
  WgValue dict;
  Part part;
} View;

static WgValue
next_part (WgValue iterator, Part part, GError **error)
{
  WgIterator *self = iterator.pointer;
  WgValue key;
  WgValue value;

  if (wg_dict_length (self->source, NULL) != self->count)
    return wg_raise (error, WG_RAISE_RUNTIME, _ ("dictionary changed size during iteration"));
  if (!wg_dict_next (self->source, &self->position, &key, &value))
    return WG_DECLINED;
  if (part == PART_ITEMS)
    return wg_tuple_of (wg_value_ref (key), wg_value_ref (value));
  return wg_value_ref (part == PART_KEYS ? key : value);
}

static WgValue
next_key (WgValue iterator, GError **error)
{
  return next_part (iterator, PART_KEYS, error);
}

static WgValue
next_value (WgValue iterator, GError **error)
{
  return next_part (iterator, PART_VALUES, error);
}

static WgValue
next_item (WgValue iterator, GError **error)
{
  return next_part (iterator, PART_ITEMS, error);
}

static WgValue
iterate_part (WgValue dict, Part part)
{
  static const WgType types[] = {
    [PART_KEYS] = { .name = "dict_iterator", WG_ITERATOR_SLOTS, .next = next_key },
    [PART_VALUES] = { .name = "dict_iterator", WG_ITERATOR_SLOTS, .next = next_value },
    [PART_ITEMS] = { .name = "dict_iterator", WG_ITERATOR_SLOTS, .next = next_item },
  };
  WgIterator state = { .source = wg_value_ref (dict), .count = wg_dict_length (dict, NULL) };

  return wg_iterator_new (&types[part], state);
}

WgValue
wg_dict_iterate (WgValue self, GError **error)
{
  return iterate_part (self, PART_KEYS);
}

static WgValue
view_iterate (WgValue view, GError **error)
{
  const View *self = view.pointer;

  return iterate_part (self->dict, self->part);
}

static int64_t
view_length (WgValue view, GError **error)
{
  return wg_dict_length (((View *) view.pointer)->dict, error);
}

static gboolean
append_view_items (WgValue view, GString *out, GError **error)
{
  g_auto (WgValue) items = wg_sequence_collect (&wg_list_type, view, error);

  return items.type && wg_value_repr (items, out, error);
}

static gboolean
view_repr (WgValue view, GString *out, GError **error)
{
  g_string_append_printf (out, "%s(", view.type->name);
  if (!wg_container_repr_items (view, out, append_view_items, error))
    return FALSE;
  g_string_append_c (out, ')');
  return TRUE;
}

/* In Python, views compare and combine as sets do. */
static WgValue
view_binary (WgBinary op, WgValue left, WgValue right, GError **error)
{
  if (left.type != right.type)
    return WG_DECLINED;
  return wg_raise (error, WG_RAISE_MISSING, _ ("the notation has no sets"));
}

static void
view_visit (void *object, WgVisit visit, void *user_data)
{
  visit (((View *) object)->dict, user_data);
}

#define VIEW_SLOTS                                                                                 \
  WG_OBJECT_SLOTS, .binary = view_binary, .length = view_length, .iterate = view_iterate,          \
                   .repr = view_repr, .visit = view_visit

static WgValue
dict_view (const WgCall *call, GError **error)
{
  static const WgType types[] = {
    [PART_KEYS] = { .name = "dict_keys", VIEW_SLOTS },
    [PART_VALUES] = { .name = "dict_values", VIEW_SLOTS },
    [PART_ITEMS] = { .name = "dict_items", VIEW_SLOTS },
  };
  Part part = call->function->data;
  WgValue dict;

  if (!wg_call_parse (call, error, "v", &dict))
    return WG_NO_VALUE;

  View *self = wg_object_new (&types[part], sizeof *self);
  self->dict = wg_value_ref (dict);
  self->part = part;
  return wg_value_object (self);
}

static gboolean
set_pair (WgValue dict, WgValue pair, GError **error)
{
  g_auto (WgValue) tuple = wg_sequence_collect (&wg_tuple_type, pair, error);
  const WgSequence *parts = tuple.pointer;

  if (tuple.type && parts->length != 2)
    return wg_raise_false (error, WG_RAISE_VALUE, _ ("a dict is made from pairs"));
  return tuple.type && wg_dict_set (dict, parts->items[0], wg_value_ref (parts->items[1]), error);
}

gboolean
wg_dict_update (WgValue dict, WgValue from, GError **error)
{
  g_auto (WgValue) pairs =
      from.type == &wg_dict_type ? iterate_part (from, PART_ITEMS) : wg_value_iterate (from, error);

  while (pairs.type)
    {
      g_auto (WgValue) pair = wg_value_next (pairs, error);

      if (pair.type == &wg_declined_type)
        return TRUE;
      if (pair.type == NULL || !set_pair (dict, pair, error))
        break;
    }
  return FALSE;
}

/* From the optional argument at @position, and every keyword. */
static gboolean
update_from_call (WgValue dict, const WgCall *call, int position, GError **error)
{
  if (call->n_args > position + 1)
    return wg_raise_false (error, WG_RAISE_TYPE, _ ("%s() takes one dict or one list of pairs"),
                           call->function->name);
  if (call->n_args > position && !wg_dict_update (dict, call->args[position], error))
    return FALSE;
  for (int i = 0; i < call->n_keywords; i++)
    {
      g_auto (WgValue) key = wg_str_new (call->keywords[i]);

      if (!wg_dict_set (dict, key, wg_value_ref (call->args[call->n_args + i]), error))
        return FALSE;
    }
  return TRUE;
}

WgValue
wg_dict_construct (const WgCall *call, GError **error)
{
  g_auto (WgValue) dict = wg_dict_new ();

  return update_from_call (dict, call, 0, error) ? wg_value_steal (&dict) : WG_NO_VALUE;
}

static WgValue
dict_update (const WgCall *call, GError **error)
{
  return wg_value_done (update_from_call (wg_call_self (call), call, 1, error));
}

static WgValue
dict_copy (const WgCall *call, GError **error)
{
  WgValue dict;

  if (!wg_call_parse (call, error, "v", &dict))
    return WG_NO_VALUE;
  return wg_dict_construct (call, error);
}

/* The data says whether to store the fallback. */
static WgValue
dict_get (const WgCall *call, GError **error)
{
  WgValue dict;
  WgValue key;
  WgValue fallback = WG_NONE;

  if (!wg_call_parse (call, error, "v v | v", &dict, &key, &fallback))
    return WG_NO_VALUE;

  WgValue value = wg_dict_lookup (dict, key, error);
  return wg_value_ref (value.type == &wg_declined_type ? fallback : value);
}

static WgValue
dict_setdefault (const WgCall *call, GError **error)
{
  WgValue dict;
  WgValue key;
  WgValue fallback = WG_NONE;

  if (!wg_call_parse (call, error, "v v | v", &dict, &key, &fallback))
    return WG_NO_VALUE;

  WgValue value = wg_dict_lookup (dict, key, error);
  if (value.type != &wg_declined_type)
    return wg_value_ref (value);
  if (!wg_dict_set (dict, key, wg_value_ref (fallback), error))
    return WG_NO_VALUE;
  return wg_value_ref (fallback);
}

static WgValue
dict_pop (const WgCall *call, GError **error)
{
  WgValue dict;
  WgValue key;
  WgValue fallback = WG_NO_VALUE;

  if (!wg_call_parse (call, error, "v v | v", &dict, &key, &fallback))
    return WG_NO_VALUE;

  g_auto (WgValue) value = wg_value_ref (wg_dict_lookup (dict, key, error));
  if (value.type == &wg_declined_type && fallback.type)
    return wg_value_ref (fallback);

  /* For a key that is not there, this raises the KeyError. */
  if (value.type == NULL || !wg_dict_remove (dict, key, error))
    return WG_NO_VALUE;
  return wg_value_steal (&value);
}

static WgValue
dict_clear (const WgCall *call, GError **error)
{
  WgValue dict;

  if (!wg_call_parse (call, error, "v", &dict))
    return WG_NO_VALUE;
  wg_dict_clear (dict);
  return WG_NONE;
}

const WgFunction wg_dict_methods[] = {
  { "clear", dict_clear },
  { "copy", dict_copy },
  { "get", dict_get },
  { "items", dict_view, PART_ITEMS },
  { "keys", dict_view, PART_KEYS },
  { "pop", dict_pop },
  { "setdefault", dict_setdefault },
  { "update", dict_update },
  { "values", dict_view, PART_VALUES },
  { NULL },
};
