/* Converts and lists the values at which a walk over a pickle ends: plain values and arrays. */
#include "formats/pickle/wg-walk.h"

#define LONGEST_TEXT ((int64_t) 1 << 20)

/* How many plain values are shown as metadata, and how many keys deep they may lie. */
#define MAX_METADATA 200
#define DEEPEST_METADATA 2

WgItem *
wg_walk_new_text (WgWalk *self, WgItemKind kind, const char *text)
{
  WgItem *item = wg_item_new (kind);

  item->text = g_utf8_make_valid (text != NULL ? text : "object", -1);
  self->file->spent.pickle_text += (int64_t) strlen (item->text);
  return item;
}

static WgItem *
new_string (WgWalk *self, const WgPickled *value, const char *text)
{
  WgItem *item = wg_walk_new_text (self, WG_ITEM_TEXT, text);

  item->is_altered = !g_utf8_validate (text, value->escaped ? -1 : value->length, NULL);
  return item;
}

static WgItem *
convert_string (WgWalk *self, const WgPickled *value)
{
  gboolean is_text = value->kind == WG_PICKLED_TEXT;

  /* Python 2 saves its strings as bytes, so bytes that are valid UTF-8 count as text. */
  if (value->text != NULL
      && (is_text || g_utf8_validate (value->text, value->escaped ? -1 : value->length, NULL)))
    return new_string (self, value, value->text);
  if (!is_text || value->escaped || value->length > LONGEST_TEXT)
    return wg_walk_new_text (self, WG_ITEM_OPAQUE, is_text ? "str" : "bytes");

  g_autofree char *text = g_malloc0 (value->length + 1);
  self->file->spent.pickle_text += value->length;
  if (!wg_store_read (self->checkpoint->pickle, value->offset, value->length, text, self->error))
    return NULL;
  return new_string (self, value, text);
}

static WgItem *
convert_number (WgSource *source)
{
  WgElementKind kind = wg_element_kind (source->element);
  g_autofree char *text = NULL;
  WgItem item = { .kind = WG_ITEM_FLOAT };

  if (kind == WG_KIND_COMPLEX || !wg_source_read_doubles (source, 0, 1, &item.real, NULL)
      || !wg_source_read_text (source, 0, &text, NULL, NULL))
    return NULL;
  if (kind == WG_KIND_BOOL)
    item = (WgItem){ .kind = WG_ITEM_BOOL, .integer = item.real != 0 };
  else if (kind != WG_KIND_FLOAT)
    {
      item.kind = WG_ITEM_INT;
      if (!g_ascii_string_to_signed (text, 10, G_MININT64, G_MAXINT64, &item.integer, NULL))
        return NULL;
    }
  return g_memdup2 (&item, sizeof item);
}

WgItem *
wg_walk_convert_scalar (WgWalk *self, WgPickled *value)
{
  g_auto (WgPickledArray) array = WG_PICKLED_ARRAY_INIT;

  wg_rebuild_scalar (self->checkpoint, value, &array);
  if (array.parts != NULL)
    return wg_walk_add_array (self, &array);

  WgItem *item =
      array.source != NULL && array.source->count == 1 ? convert_number (array.source) : NULL;
  return item != NULL ? item : wg_walk_new_text (self, WG_ITEM_OPAQUE, array.dtype);
}

WgItem *
wg_walk_convert_plain (WgWalk *self, const WgPickled *value)
{
  static const WgItemKind kinds[] = { [WG_PICKLED_NONE] = WG_ITEM_NONE,
                                      [WG_PICKLED_BOOL] = WG_ITEM_BOOL,
                                      [WG_PICKLED_INT] = WG_ITEM_INT,
                                      [WG_PICKLED_FLOAT] = WG_ITEM_FLOAT };

  if (value->kind == WG_PICKLED_TEXT || value->kind == WG_PICKLED_BYTES)
    return convert_string (self, value);
  if (value->kind > WG_PICKLED_FLOAT)
    return wg_walk_new_text (self, WG_ITEM_OPAQUE, value->text);

  WgItem *item = wg_item_new (kinds[value->kind]);
  if (value->kind == WG_PICKLED_FLOAT)
    item->real = value->real;
  else
    item->integer = value->integer;
  return item;
}

/* Values such as the epoch are worth showing beside the tensors. */
gboolean
wg_walk_add_metadata (WgWalk *self, const WgItem *item)
{
  if (self->n_keys > DEEPEST_METADATA || self->skips_numbers || item->kind == WG_ITEM_NONE
      || json_object_size (self->file->metadata) >= MAX_METADATA)
    return TRUE;

  g_autofree char *text = wg_item_format (item);
  if (text == NULL)
    return TRUE;
  return wg_file_add_metadata (self->file, self->path->str, text, self->error);
}

/* What was saved alone is named after its file. */
char *
wg_walk_dup_name (const WgWalk *self)
{
  return self->n_keys == 0 ? wg_file_dup_stem (self->file) : g_strdup (self->path->str);
}

gboolean
wg_walk_add_numbers (WgWalk *self, WgSource *source)
{
  if (source == NULL)
    return TRUE;

  g_autofree char *name = wg_walk_dup_name (self);
  return wg_file_add_number (self->file, name, source, self->n_objects > 0, self->error);
}

gboolean
wg_walk_add_number (WgWalk *self, const WgPickled *value)
{
  if (self->skips_numbers)
    return TRUE;
  return wg_walk_add_numbers (self, wg_checkpoint_find_number (self->checkpoint, value));
}

static gboolean
add_entry (WgWalk *self, const WgPickledArray *array)
{
  g_autofree char *name = wg_walk_dup_name (self);

  if (array->source != NULL)
    return wg_file_add (self->file, name, wg_source_ref (array->source), self->error);
  if (array->is_text)
    return wg_file_add_text (self->file, name, array->dtype, array->ndim, array->shape,
                             self->error);
  return wg_file_add_unsupported (self->file, name, array->dtype, array->ndim, array->shape,
                                  array->failure != NULL
                                      ? array->failure->message
                                      : _ ("Its type is not one that Warpglass decodes."),
                                  self->error);
}

WgItem *
wg_walk_convert_without_numbers (WgWalk *self, WgPickled *value)
{
  gboolean skipped_numbers = self->skips_numbers;

  self->skips_numbers = TRUE;

  WgItem *item = wg_walk_convert (self, value);
  self->skips_numbers = skipped_numbers;
  return item;
}

/* The file lists a sparse tensor in its dense form. The console needs its indices and values, so
 * they are kept in its @item. */
static WgItem *
keep_sparse_parts (WgWalk *self, const WgPickledArray *array, WgItem *item)
{
  const WgPickled *parts = array->coordinates;

  if (parts == NULL || item == NULL || item->sparse != NULL)
    return item;

  g_autoptr (GError) failure = NULL;
  g_autoptr (WgSource) indices =
      wg_checkpoint_get_source (self->checkpoint, wg_pickled_get (parts, 0), &failure);
  if (indices == NULL)
    return item;

  WgSource *values =
      wg_checkpoint_get_source (self->checkpoint, wg_pickled_get (parts, 1), &failure);
  if (values == NULL)
    return item;

  item->sparse = g_new0 (WgItemSparse, 1);
  item->sparse->indices = g_steal_pointer (&indices);
  item->sparse->values = values;
  item->sparse->is_coalesced = wg_pickled_get_integer (wg_pickled_get (parts, 3), 0) != 0;
  item->sparse->ndim = array->ndim;
  memcpy (item->sparse->shape, array->shape, sizeof array->shape);
  return item;
}

gboolean
wg_walk_add_attributes (WgWalk *self, WgPickled *attributes)
{
  if (attributes == NULL)
    return TRUE;
  self->n_objects++;

  g_autoptr (WgItem) item = wg_walk_convert (self, attributes);
  self->n_objects--;
  return item != NULL;
}

/* Lists the array's parts if it has any. If they list nothing, lists the array itself. */
static WgItem *
add_data (WgWalk *self, const WgPickledArray *array)
{
  WgFile *file = self->file;
  guint n_entries = file->entries->len;
  guint n_numbers = file->numbers->len;
  WgPickled *parts = array->parts;

  if (parts != NULL)
    {
      g_autoptr (WgItem) item = NULL;

      if (array->parts_are_attributes)
        item = wg_walk_convert_without_numbers (self, parts);
      else
        item = wg_walk_convert (self, parts);
      if (item == NULL || file->entries->len > n_entries || file->numbers->len > n_numbers)
        return keep_sparse_parts (self, array, g_steal_pointer (&item));
    }
  if (!add_entry (self, array))
    return NULL;

  WgEntry *entry = file->entries->pdata[n_entries];
  entry->requires_grad = array->requires_grad;
  entry->saved_as = array->saved_as;
  entry->is_parameter = array->is_parameter;

  return keep_sparse_parts (self, array, wg_item_new_integer (WG_ITEM_ENTRY, n_entries));
}

WgItem *
wg_walk_add_array (WgWalk *self, const WgPickledArray *array)
{
  g_autoptr (WgItem) item = add_data (self, array);

  if (item == NULL || !wg_walk_add_attributes (self, array->attributes))
    return NULL;
  return g_steal_pointer (&item);
}
