/* The type dict: entries in order of insertion, found through an open-addressed index. */
#include "script/types/wg-types.h"

typedef struct
{
  WgValue key; /* WG_NO_VALUE once removed */
  WgValue value;
  guint hash;
} Entry;

typedef struct
{
  WgObject object;
  Entry *entries;
  int64_t n_entries; /* including the removed ones */
  int64_t capacity;  /* of @entries; a power of two */
  int64_t length;    /* without the removed ones */
  int64_t *index;    /* twice @capacity buckets, each an entry's position plus one, or 0 */
} Dict;

WgValue
wg_dict_new (void)
{
  return wg_value_object (wg_object_new (&wg_dict_type, sizeof (Dict)));
}

/* Fibonacci hashing: the product's top bits depend on every bit of the hash. */
static int64_t
first_bucket (const Dict *self, guint hash)
{
  return (hash * UINT64_C (0x9e3779b97f4a7c15)) >> (63 - __builtin_ctzll (self->capacity));
}

static int64_t
next_bucket (const Dict *self, int64_t bucket)
{
  return (bucket + 1) & (2 * self->capacity - 1);
}

/* Sets *@found to the key's entry, or NULL. */
static gboolean
find (const Dict *self, WgValue key, guint *hash, Entry **found, GError **error)
{
  *found = NULL;
  if (!wg_value_hash (key, hash, error))
    return FALSE;
  if (self->length == 0)
    return TRUE;
  for (int64_t bucket = first_bucket (self, *hash); self->index[bucket];
       bucket = next_bucket (self, bucket))
    {
      Entry *entry = &self->entries[self->index[bucket] - 1];

      if (entry->key.type == NULL || entry->hash != *hash)
        continue;

      /* A key without a hash of its own, such as a tensor, is equal only to itself. */
      int equal = wg_value_is_same (key, entry->key);
      if (!equal && key.type->hash && entry->key.type->hash)
        equal = wg_value_matches (key, entry->key, error);
      if (equal != 0)
        {
          *found = entry;
          return equal > 0;
        }
    }
  return TRUE;
}

static void
add_entry (Dict *self, Entry entry)
{
  int64_t bucket = first_bucket (self, entry.hash);

  while (self->index[bucket])
    bucket = next_bucket (self, bucket);
  self->entries[self->n_entries++] = entry;
  self->index[bucket] = self->n_entries;
}

/* Drops the removed entries, and leaves room for as many again as there are. */
static gboolean
rebuild (Dict *self, GError **error)
{
  int64_t capacity = 4;
  int64_t n_old = self->n_entries;
  size_t size = sizeof (Entry) + 2 * sizeof *self->index;

  while (capacity < 2 * self->length)
    capacity *= 2;
  if (!wg_heap_check_room (capacity, size, error))
    return FALSE;
  wg_heap_note_growth (capacity * size);

  g_autofree Entry *old = self->entries;
  g_free (self->index);
  self->entries = g_new (Entry, capacity);
  self->index = g_new0 (int64_t, 2 * capacity);
  self->capacity = capacity;
  self->n_entries = 0;
  for (int64_t i = 0; i < n_old; i++)
    if (old[i].key.type)
      add_entry (self, old[i]);
  return TRUE;
}

gboolean
wg_dict_set (WgValue dict, WgValue key, WgValue value, GError **error)
{
  g_auto (WgValue) owned = value;
  Dict *self = dict.pointer;
  Entry *entry;
  guint hash;

  if (owned.type == NULL || !find (self, key, &hash, &entry, error))
    return FALSE;
  if (entry)
    {
      wg_value_store (&entry->value, wg_value_steal (&owned));
      return TRUE;
    }
  if (self->n_entries == self->capacity && !rebuild (self, error))
    return FALSE;
  add_entry (self,
             (Entry){ .key = wg_value_ref (key), .value = wg_value_steal (&owned), .hash = hash });
  self->length++;
  return TRUE;
}

WgValue
wg_dict_lookup (WgValue dict, WgValue key, GError **error)
{
  Entry *entry;
  guint hash;

  if (!find (dict.pointer, key, &hash, &entry, error))
    return WG_NO_VALUE;
  return entry ? entry->value : WG_DECLINED;
}

gboolean
wg_dict_next (WgValue dict, int64_t *position, WgValue *key, WgValue *value)
{
  const Dict *self = dict.pointer;

  while (*position < self->n_entries)
    {
      const Entry *entry = &self->entries[(*position)++];

      *key = entry->key;
      *value = entry->value;
      if (key->type)
        return TRUE;
    }
  return FALSE;
}

WgValue
wg_dict_fail_key (WgValue key, GError **error)
{
  g_autoptr (GString) text = g_string_new (NULL);

  return wg_value_repr (key, text, error) ? wg_raise (error, WG_RAISE_KEY, "%s", text->str)
                                          : WG_NO_VALUE;
}

static void
remove_entry (Dict *self, Entry *entry)
{
  if (entry->key.type == NULL)
    return;
  self->length--;
  wg_value_clear (&entry->key);
  wg_value_clear (&entry->value);
}

gboolean
wg_dict_remove (WgValue dict, WgValue key, GError **error)
{
  Entry *entry;
  guint hash;

  if (!find (dict.pointer, key, &hash, &entry, error))
    return FALSE;
  if (entry == NULL)
    {
      wg_dict_fail_key (key, error);
      return FALSE;
    }
  remove_entry (dict.pointer, entry);
  return TRUE;
}

void
wg_dict_clear (WgValue dict)
{
  Dict *self = dict.pointer;

  for (int64_t i = 0; i < self->n_entries; i++)
    remove_entry (self, &self->entries[i]);
}

int64_t
wg_dict_length (WgValue self, GError **error)
{
  return ((Dict *) self.pointer)->length;
}

static WgValue
dict_get_item (WgValue self, WgValue key, GError **error)
{
  WgValue value = wg_dict_lookup (self, key, error);

  return value.type == &wg_declined_type ? wg_dict_fail_key (key, error) : wg_value_ref (value);
}

static gboolean
dict_set_item (WgValue self, WgValue key, WgValue value, GError **error)
{
  if (value.type == NULL)
    return wg_dict_remove (self, key, error);
  return wg_dict_set (self, key, wg_value_ref (value), error);
}

static WgValue
dict_contains (WgValue self, WgValue key, GError **error)
{
  WgValue value = wg_dict_lookup (self, key, error);

  return value.type ? wg_value_bool (value.type != &wg_declined_type) : WG_NO_VALUE;
}

/* 1 or 0; -1 on failure. */
static int
dicts_match (WgValue a, WgValue b, GError **error)
{
  int equal = wg_dict_length (a, NULL) == wg_dict_length (b, NULL);
  WgValue key;
  WgValue value;

  if (!wg_runtime_check_stack (error) || !wg_runtime_check_cancel (error))
    return -1;
  for (int64_t position = 0; equal > 0 && wg_dict_next (a, &position, &key, &value);)
    {
      WgValue other = wg_dict_lookup (b, key, error);

      if (other.type == NULL)
        return -1;
      if (other.type == &wg_declined_type)
        return 0;
      equal = wg_value_matches (value, other, error);
    }
  return equal;
}

static WgValue
dict_binary (WgBinary op, WgValue left, WgValue right, GError **error)
{
  if (left.type == right.type && (op == WG_BINARY_EQ || op == WG_BINARY_NE))
    {
      int equal = dicts_match (left, right, error);

      return equal < 0 ? WG_NO_VALUE : wg_value_bool (equal == (op == WG_BINARY_EQ));
    }
  if (left.type != right.type || op != WG_BINARY_OR)
    return WG_DECLINED;

  g_auto (WgValue) merged = wg_dict_new ();
  if (!wg_dict_update (merged, left, error) || !wg_dict_update (merged, right, error))
    return WG_NO_VALUE;
  return wg_value_steal (&merged);
}

static WgValue
dict_in_place (WgBinary op, WgValue self, WgValue right, GError **error)
{
  if (op != WG_BINARY_OR)
    return WG_DECLINED;
  return wg_dict_update (self, right, error) ? wg_value_ref (self) : WG_NO_VALUE;
}

static gboolean
append_entries (WgValue self, GString *out, GError **error)
{
  const char *separator = "";
  int64_t position = 0;
  WgValue key;
  WgValue value;

  while (wg_dict_next (self, &position, &key, &value))
    {
      g_string_append (out, separator);
      if (!wg_value_repr (key, out, error))
        return FALSE;
      g_string_append (out, ": ");
      if (!wg_value_repr (value, out, error))
        return FALSE;
      separator = ", ";
    }
  return TRUE;
}

static gboolean
dict_repr (WgValue self, GString *out, GError **error)
{
  g_string_append_c (out, '{');
  if (!wg_container_repr_items (self, out, append_entries, error))
    return FALSE;
  g_string_append_c (out, '}');
  return TRUE;
}

static void
dict_visit (void *object, WgVisit visit, void *user_data)
{
  const Dict *self = object;

  for (int64_t i = 0; i < self->n_entries; i++)
    {
      visit (self->entries[i].key, user_data);
      visit (self->entries[i].value, user_data);
    }
}

static void
dict_finalize (void *object)
{
  g_free (((Dict *) object)->entries);
  g_free (((Dict *) object)->index);
}

const WgType wg_dict_type = {
  .name = "dict",
  WG_OBJECT_SLOTS,
  .methods = (const WgFunction *const[]){ wg_dict_methods, NULL },
  .construct = { .name = "dict", .run = wg_dict_construct },
  .binary = dict_binary,
  .in_place = dict_in_place,
  .length = wg_dict_length,
  .get_item = dict_get_item,
  .set_item = dict_set_item,
  .contains = dict_contains,
  .iterate = wg_dict_iterate,
  .repr = dict_repr,
  .hash = wg_value_refuse_hash,
  .visit = dict_visit,
  .finalize = dict_finalize,
};
