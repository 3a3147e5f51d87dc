/* Reads NumPy's .npy, formats 1.0 to 3.0: a magic string, a Python dict, and the data. */
#include "formats/numpy/wg-npy.h"

#include "base/wg-checked.h"
#include "formats/numpy/wg-literal.h"
#include "formats/pickle/wg-checkpoint.h"
#include "formats/store/wg-store-cursor.h"

#define MAGIC "\x93NUMPY"
#define MAGIC_LENGTH 6

/* The magic is followed by two bytes of version, and then by the header's length. */
#define VERSION_OFFSET MAGIC_LENGTH
#define LENGTH_OFFSET (VERSION_OFFSET + 2)

typedef struct
{
  WgFile *file;
  WgStore *store;
  char *text; /* of the header */
  WgItem *header;
  const WgItem *descr;
  WgNumpyLayout layout;
  gboolean is_fortran;
  int64_t bytes; /* -1 if the data are a pickle */

  WgCheckpoint *checkpoint; /* made for the first array of Python objects */
  WgPickled *objects;
} Array;

static void
clear_array (Array *array)
{
  g_free (array->text);
  wg_item_free (array->header);
  g_clear_pointer (&array->checkpoint, wg_checkpoint_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Array, clear_array)

static gboolean
is_sequence (const WgItem *item)
{
  return item != NULL && (item->kind == WG_ITEM_TUPLE || item->kind == WG_ITEM_LIST);
}

static const WgItem *
get_child (const WgItem *item, guint index)
{
  return is_sequence (item) && index < item->children->len ? item->children->pdata[index] : NULL;
}

static const WgItem *
get_member (const WgItem *dict, const char *key)
{
  for (guint i = 0; dict->kind == WG_ITEM_DICT && i < dict->children->len; i += 2)
    {
      const WgItem *candidate = dict->children->pdata[i];

      if (candidate->kind == WG_ITEM_TEXT && g_str_equal (candidate->text, key))
        return dict->children->pdata[i + 1];
    }
  return NULL;
}

/* Appends the axes of @shape, a sequence or one integer, and multiplies @size by their extents. */
static gboolean
append_axes (WgNumpyLayout *layout, const WgItem *shape, gboolean fortran, int64_t *size)
{
  guint ndim = is_sequence (shape) ? shape->children->len : 1;
  int64_t extents[WG_NUMPY_MAX_RANK];

  for (guint i = 0; i < ndim; i++)
    {
      const WgItem *extent = is_sequence (shape) ? get_child (shape, i) : shape;

      if (extent == NULL || extent->kind != WG_ITEM_INT || i == WG_NUMPY_MAX_RANK)
        return FALSE;
      extents[i] = extent->integer;
    }
  return wg_numpy_layout_append (layout, (int) ndim, extents, fortran, size);
}

/* A descr is a type string, or a list of fields. Each field is (name, descr) or (name, descr,
 * shape), and its name may be (title, name). Unnamed fields are padding. */
static const char *
get_field_name (const WgItem *field)
{
  const WgItem *name = get_child (field, 0);

  if (is_sequence (name))
    name = get_child (name, 1);
  return name != NULL && name->kind == WG_ITEM_TEXT ? name->text : NULL;
}

/* Sets @size to that of one element, or to -1 if it holds objects. Returns FALSE if @descr is no
 * valid type. */
static gboolean
measure_descr (const WgItem *descr, int64_t *size)
{
  WgNumpyType type;

  if (descr != NULL && descr->kind == WG_ITEM_TEXT && wg_numpy_type_parse (descr->text, &type))
    {
      *size = type.size;
      return TRUE;
    }

  *size = 0;
  for (guint i = 0; get_child (descr, i) != NULL && *size >= 0; i++)
    {
      const WgItem *field = get_child (descr, i);
      const WgItem *shape = get_child (field, 2);
      WgNumpyLayout layout = { 0 };
      int64_t bytes;

      if (get_field_name (field) == NULL || !measure_descr (get_child (field, 1), &bytes))
        return FALSE;
      if (bytes < 0)
        *size = -1;
      else if ((shape != NULL && !append_axes (&layout, shape, FALSE, &bytes))
               || !wg_checked_add (*size, bytes, size))
        return FALSE;
    }
  return is_sequence (descr);
}

/* NumPy saves FP8 as bytes of no type. A raw layout of the same width says what they are. */
static void
apply_raw_type (const WgFile *file, WgNumpyType *type)
{
  WgElement element;

  if (type->kind == WG_NUMPY_VOID && file->options->raw != NULL
      && wg_raw_parse_type (file->options->raw, &element, NULL)
      && wg_element_size (element) == type->size)
    wg_numpy_type_parse (wg_element_name (element), type);
}

static gboolean
add_numbers (const Array *array, const char *descr, const WgNumpyLayout *layout, const char *name,
             GError **error)
{
  g_autoptr (GError) failure = NULL;
  WgNumpyType type;

  wg_numpy_type_parse (descr, &type);
  apply_raw_type (array->file, &type);
  if (type.kind == WG_NUMPY_TEXT)
    return wg_file_add_text (array->file, name, type.name, layout->ndim, layout->shape, error);

  WgSource *source = wg_numpy_new_source (&type, array->store, layout, &failure);
  if (source == NULL)
    return wg_file_add_unsupported (array->file, name, type.name, layout->ndim, layout->shape,
                                    failure->message, error);
  return wg_file_add (array->file, name, source, error);
}

/* Lists each field of @descr, which measure_descr() has accepted, under @name and its own name. */
static gboolean
add_fields (const Array *array, const WgItem *descr, const WgNumpyLayout *layout, GString *name,
            GError **error)
{
  int64_t offset = layout->offset;
  size_t length = name->len;

  if (descr->kind == WG_ITEM_TEXT)
    return add_numbers (array, descr->text, layout, name->str, error);

  for (guint i = 0; i < descr->children->len; i++)
    {
      const WgItem *field = get_child (descr, i);
      const WgItem *shape = get_child (field, 2);
      const char *key = get_field_name (field);

      WgNumpyLayout inner = *layout;
      int64_t bytes;

      measure_descr (get_child (field, 1), &bytes);
      inner.offset = offset;
      if ((shape != NULL && !append_axes (&inner, shape, FALSE, &bytes))
          || !wg_checked_add (offset, bytes, &offset))
        return wg_fail (error, WG_ERROR_FORMAT,
                        _ ("The header's shape is negative or impossibly large."));
      g_string_append_printf (g_string_truncate (name, length), "%s%s", length > 0 ? "." : "", key);
      if (*key != '\0' && !add_fields (array, get_child (field, 1), &inner, name, error))
        return FALSE;
    }
  return TRUE;
}

static char *
read_header (WgStoreCursor *cursor, GError **error)
{
  guint8 prefix[LENGTH_OFFSET + 4];

  if (!wg_store_cursor_read (cursor, sizeof prefix, prefix, error))
    return NULL;
  if (memcmp (prefix, MAGIC, MAGIC_LENGTH) != 0)
    return wg_fail_null (error, WG_ERROR_FORMAT, _ ("It is not a NumPy array."));

  int version = prefix[VERSION_OFFSET];
  int length_size = version == 1 ? 2 : 4;
  int64_t length = (int64_t) wg_decode_uint (prefix + LENGTH_OFFSET, length_size, FALSE);
  if (version < 1 || version > 3)
    return wg_fail_null (error, WG_ERROR_FORMAT,
                         _ ("Version %d of the .npy format is not supported; 1 to 3 are."),
                         version);
  if (length > WG_MAX_NPY_HEADER)
    return wg_fail_null (error, WG_ERROR_LIMIT,
                         _ ("The header is longer than the limit of %d MiB."),
                         (int) (WG_MAX_NPY_HEADER / WG_MIB));

  g_autofree char *bytes = g_malloc0 (length + 1);

  /* In format 1, the prefix that was read reaches two bytes into the header. */
  cursor->position -= 4 - length_size;
  if (!wg_store_cursor_read (cursor, length, bytes, error))
    return NULL;
  if (version == 3 || g_str_is_ascii (bytes))
    return g_steal_pointer (&bytes);

  /* Before format 3, a header is Latin-1, in which each byte is its character's code. */
  GString *text = g_string_sized_new (length);
  for (const char *byte = bytes; *byte != '\0'; byte++)
    g_string_append_unichar (text, (guint8) *byte);
  return g_string_free (text, FALSE);
}

static gboolean
parse_header (Array *array, GError **error)
{
  int64_t size;

  wg_item_free (array->header);
  array->header = wg_literal_parse (array->text, error);
  if (array->header == NULL)
    return FALSE;

  const WgItem *fortran = get_member (array->header, "fortran_order");
  const WgItem *shape = get_member (array->header, "shape");
  array->descr = get_member (array->header, "descr");
  if (array->descr == NULL || shape == NULL || fortran == NULL || fortran->kind != WG_ITEM_BOOL)
    return wg_fail (error, WG_ERROR_FORMAT,
                    _ ("The header lacks its descr, fortran_order or shape."));
  if (!measure_descr (array->descr, &size))
    return wg_fail (error, WG_ERROR_FORMAT, _ ("The header's descr is not a NumPy type."));

  int64_t bytes = MAX (size, 0);
  array->layout.ndim = 0;
  array->is_fortran = fortran->integer != 0;
  if (!append_axes (&array->layout, shape, array->is_fortran, &bytes))
    return wg_fail (error, WG_ERROR_FORMAT,
                    _ ("The header's shape is negative or impossibly large."));
  array->bytes = size < 0 ? -1 : bytes;
  return TRUE;
}

/* Reads an array's header, and moves @cursor past its data. Arrays that a loop saved one after
 * another usually have the same header, which is then parsed only once. */
static gboolean
read_array (Array *array, WgStoreCursor *cursor, GError **error)
{
  g_autofree char *previous = array->text;

  array->text = read_header (cursor, error);
  if (array->text == NULL)
    return FALSE;
  if (g_strcmp0 (array->text, previous) != 0 && !parse_header (array, error))
    return FALSE;
  if (!wg_store_require (array->store, cursor->position, MAX (array->bytes, 0), error))
    return FALSE;
  array->layout.offset = cursor->position;
  if (array->bytes >= 0)
    return wg_store_cursor_skip (cursor, array->bytes, error);

  if (array->checkpoint == NULL)
    array->checkpoint = wg_checkpoint_new (array->file, array->store);
  array->objects =
      wg_pickle_load (array->checkpoint->heap, array->store, &cursor->position, NULL, error);
  return array->objects != NULL;
}

/* Lists an array of Python objects. A lone one may be a saved dict, whose keys are then the names.
 */
static gboolean
add_objects (const Array *array, const char *name, gboolean is_lone, GError **error)
{
  g_autoptr (WgItem) item = NULL;

  if (!wg_checkpoint_walk (array->checkpoint, array->objects, is_lone ? NULL : name, &item, error))
    return FALSE;
  if (item->kind != WG_ITEM_ENTRY)
    array->file->flags &= ~WG_FORMAT_BARE_ARRAY;
  return TRUE;
}

/* If the array is the only one in its file, its fields are named without @name before them. */
static gboolean
add_array (const Array *array, const char *name, gboolean is_lone, GError **error)
{
  if (array->bytes < 0)
    return add_objects (array, name, is_lone, error);

  gboolean has_fields = is_sequence (array->descr);
  g_autoptr (GString) path = g_string_new (is_lone && has_fields ? "" : name);

  if (has_fields)
    array->file->flags &= ~WG_FORMAT_BARE_ARRAY;
  return add_fields (array, array->descr, &array->layout, path, error);
}

gboolean
wg_npy_add_member (WgFile *file, WgStore *store, const char *name, GError **error)
{
  g_auto (Array) array = { .file = file, .store = store };
  g_autoptr (GError) failure = NULL;

  if (!read_array (&array, &(WgStoreCursor){ .store = store }, &failure))
    return wg_file_add_unknown (file, name, failure->message, error);
  return add_array (&array, name, FALSE, error);
}

static gboolean
starts_array (WgStoreCursor *cursor)
{
  int64_t start = cursor->position;
  char magic[MAGIC_LENGTH];
  gboolean found = wg_store_cursor_read (cursor, MAGIC_LENGTH, magic, NULL)
                   && memcmp (magic, MAGIC, MAGIC_LENGTH) == 0;

  cursor->position = start;
  return found;
}

gboolean
wg_is_npy (WgStore *store)
{
  return starts_array (&(WgStoreCursor){ .store = store });
}

/* Whether to ignore the header, and read a lone array of typeless bytes as a raw dump. That is done
 * if the user gave an offset, or gave a shape along with a type of the right width. */
static gboolean
is_raw_dump (const Array *array)
{
  const WgFileOptions *options = array->file->options;
  WgNumpyType type;

  if (options->raw == NULL || array->descr->kind != WG_ITEM_TEXT
      || !wg_numpy_type_parse (array->descr->text, &type) || type.kind != WG_NUMPY_VOID)
    return FALSE;
  apply_raw_type (array->file, &type);
  if (options->offset != 0)
    return TRUE;
  return type.kind != WG_NUMPY_VOID && strchr (options->raw, ':') != NULL && !array->is_fortran;
}

static gboolean
read_raw_dump (const Array *array, GError **error)
{
  WgFileOptions options = *array->file->options;

  if (options.offset == 0)
    options.offset = array->layout.offset;
  return wg_read_raw (array->file, array->store, &options, error);
}

static gboolean
read_npy (WgFile *file, WgStore *store, GError **error)
{
  g_autofree char *stem = wg_file_dup_stem (file);
  WgStoreCursor cursor = { .store = store };
  g_auto (Array) array = { .file = file, .store = store };

  for (int index = 0;; index++)
    {
      if (index == WG_MAX_NPY_ARRAYS)
        return wg_fail (error, WG_ERROR_LIMIT,
                        _ ("The file holds more than the limit of %d arrays."), WG_MAX_NPY_ARRAYS);
      if (!read_array (&array, &cursor, error))
        return FALSE;

      gboolean more = starts_array (&cursor);
      gboolean is_lone = index == 0 && !more;
      if (is_lone && is_raw_dump (&array))
        return read_raw_dump (&array, error);

      g_autofree char *name = is_lone ? g_strdup (stem) : g_strdup_printf ("%s.%d", stem, index);
      if (!add_array (&array, name, is_lone, error))
        return FALSE;
      if (!more)
        return wg_file_add_rest (file, store, cursor.position, error);
    }
}

static gboolean
is_npy (const WgHead *head)
{
  return wg_head_starts_with (head, MAGIC);
}

const WgFileFormat wg_file_format_npy = {
  .name = "npy",
  .flags = WG_FORMAT_BARE_ARRAY,
  .matches = is_npy,
  .signature = WG_SIGNATURE_CERTAIN,
  .read = read_npy,
};
