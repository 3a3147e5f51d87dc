/* What a walk over a pickle ends in: plain values, arrays and numbers. */
#include "base/wg-format.h"
#include "formats/pickle/wg-walk.h"

#define LONGEST_TEXT ((int64_t) 1 << 20)
#define MOST_METADATA 200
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

  /* Python 2 has no other kind of string than bytes. */
  if (value->text != NULL
      && (is_text || g_utf8_validate (value->text, value->escaped ? -1 : value->length, NULL)))
    return new_string (self, value, value->text);
  if (!is_text || value->escaped || value->length > LONGEST_TEXT)
    return wg_walk_new_text (self, WG_ITEM_OPAQUE, is_text ? "str" : "bytes");

  g_autofree char *text = g_malloc0 (value->length + 1);
  self->file->spent.pickle_text += value->length;
  return wg_store_read (self->checkpoint->pickle, value->offset, value->length, text, self->error)
             ? new_string (self, value, text)
             : NULL;
}

static WgItem *
convert_real (WgSource *source)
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
wg_walk_convert_scalar (WgWalk *self, const WgPickled *value)
{
  g_auto (WgPickledArray) array = WG_PICKLED_ARRAY_INIT;

  wg_rebuild_scalar (self->checkpoint, value, &array);
  if (array.parts != NULL)
    return wg_walk_add_array (self, &array);

  WgItem *item =
      array.source != NULL && array.source->count == 1 ? convert_real (array.source) : NULL;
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

/* Its text is such as "torch.device cuda:1". */
WgItem *
wg_walk_convert_device (WgWalk *self, const WgPickled *value)
{
  g_autoptr (GString) text = g_string_new (value->children[WG_OBJECT_CALLABLE]->text);
  const char *type = wg_pickled_get_text (wg_pickled_get_argument (value, 0));
  int64_t index = wg_pickled_get_integer (wg_pickled_get_argument (value, 1), -1);

  if (type != NULL)
    g_string_append_printf (text, " %s", type);
  if (type != NULL && index >= 0)
    g_string_append_printf (text, ":%" G_GINT64_FORMAT, index);
  return wg_walk_new_text (self, WG_ITEM_OPAQUE, text->str);
}

char *
wg_item_format (const WgItem *item)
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

/* Values such as the epoch are worth showing beside the tensors. */
gboolean
wg_walk_add_metadata (WgWalk *self, const WgItem *item)
{
  if (self->n_keys > DEEPEST_METADATA || self->skips_numbers || item->kind == WG_ITEM_NONE
      || json_object_size (self->file->metadata) >= MOST_METADATA)
    return TRUE;

  g_autofree char *text = wg_item_format (item);
  return text == NULL || wg_file_add_metadata (self->file, self->path->str, text, self->error);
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
  return self->skips_numbers
         || wg_walk_add_numbers (self, wg_checkpoint_find_number (self->checkpoint, value));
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

/* The file lists a sparse tensor's dense form, from which the console could not rebuild it. */
static WgItem *
keep_sparse_parts (WgWalk *self, const WgPickledArray *array, WgItem *item)
{
  const WgPickled *parts = array->coordinates;

  if (parts == NULL || item == NULL || item->sparse != NULL)
    return item;

  g_autoptr (GError) failure = NULL;
  g_autoptr (WgSource) indices =
      wg_checkpoint_get_source (self->checkpoint, wg_pickled_get (parts, 0), &failure);
  WgSource *values =
      indices ? wg_checkpoint_get_source (self->checkpoint, wg_pickled_get (parts, 1), &failure)
              : NULL;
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

static WgItem *
add_data (WgWalk *self, const WgPickledArray *array)
{
  WgFile *file = self->file;
  guint n_entries = file->entries->len;
  guint n_numbers = file->numbers->len;
  WgPickled *parts = array->parts;

  if (parts != NULL)
    {
      g_autoptr (WgItem) item = array->parts_are_attributes
                                    ? wg_walk_convert_without_numbers (self, parts)
                                    : wg_walk_convert (self, parts);

      if (item == NULL || file->entries->len > n_entries || file->numbers->len > n_numbers)
        return keep_sparse_parts (self, array, g_steal_pointer (&item));
    }
  if (!add_entry (self, array))
    return NULL;

  WgEntry *entry = file->entries->pdata[n_entries];
  entry->requires_grad = array->requires_grad;
  entry->saved_as = array->saved_as;
  entry->is_parameter = array->is_parameter;

  WgItem *item = wg_item_new (WG_ITEM_ENTRY);
  item->integer = n_entries;
  return keep_sparse_parts (self, array, item);
}

WgItem *
wg_walk_add_array (WgWalk *self, const WgPickledArray *array)
{
  g_autoptr (WgItem) item = add_data (self, array);

  if (item == NULL || !wg_walk_add_attributes (self, array->attributes))
    return NULL;
  return g_steal_pointer (&item);
}
