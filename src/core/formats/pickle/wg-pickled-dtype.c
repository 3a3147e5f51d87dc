/* Reads NumPy's pickled dtypes, and applies them to an array's data. */
#include "formats/pickle/wg-pickled-dtype.h"

#include "base/wg-checked.h"

/* The state that a dtype is given. */
enum
{
  DTYPE_ORDER = 1,
  DTYPE_SUBARRAY, /* None, or (dtype, shape) */
  DTYPE_NAMES,
  DTYPE_FIELDS, /* None, or a dict of (dtype, offset) */
  DTYPE_SIZE,
  DTYPE_FLAGS = 7,
};

#define FLAG_HAS_OBJECTS 1

static const WgPickled *
get_dtype_part (const WgPickled *dtype, guint32 part)
{
  return wg_pickled_get (wg_pickled_get_state (dtype), part);
}

gboolean
wg_pickled_dtype_has_fields (const WgPickled *dtype)
{
  return wg_pickled_is (get_dtype_part (dtype, DTYPE_FIELDS), WG_PICKLED_DICT);
}

static gboolean
has_objects (const WgPickled *dtype)
{
  return (wg_pickled_get_integer (get_dtype_part (dtype, DTYPE_FLAGS), 0) & FLAG_HAS_OBJECTS) != 0
         || g_str_equal (wg_pickled_get_callee (dtype), "_convert_to_stringdtype_kwargs");
}

/* A dtype is called with a code such as "f4", or with a class such as ml_dtypes.bfloat16. */
static gboolean
parse_dtype (const WgPickled *dtype, WgNumpyType *type)
{
  const WgPickled *argument = wg_pickled_get_argument (dtype, 0);
  const char *order = wg_pickled_get_text (get_dtype_part (dtype, DTYPE_ORDER));
  const char *code = wg_pickled_is (argument, WG_PICKLED_GLOBAL) ? wg_pickled_get_global (argument)
                                                                 : wg_pickled_get_text (argument);

  if (code == NULL || order == NULL)
    return FALSE;

  g_autofree char *text = g_strconcat (order, code, NULL);
  return wg_numpy_type_parse (text, type);
}

/* The bytes of one element of @dtype, or a negative number if that is not known. */
static int64_t
get_item_size (const WgPickled *dtype)
{
  int64_t size = wg_pickled_get_integer (get_dtype_part (dtype, DTYPE_SIZE), -1);
  WgNumpyType type;

  if (size < 0 && parse_dtype (dtype, &type))
    return type.size;
  return size;
}

gboolean
wg_pickled_dtype_append_axes (WgNumpyLayout *layout, const WgPickled *shape, const WgPickled *dtype,
                              gboolean fortran, int64_t *bytes)
{
  int64_t extents[WG_NUMPY_MAX_RANK];
  int ndim = wg_pickled_get_integers (shape, extents, WG_NUMPY_MAX_RANK);

  *bytes = get_item_size (dtype);
  return *bytes >= 0 && wg_numpy_layout_append (layout, ndim, extents, fortran, bytes);
}

gboolean
wg_joblib_measure (const WgPickled *state, int64_t *bytes)
{
  const WgPickled *dtype = wg_pickled_lookup (state, "dtype");
  WgNumpyLayout layout = { 0 };

  *bytes = -1;
  if (has_objects (dtype))
    return TRUE;
  return wg_pickled_dtype_append_axes (&layout, wg_pickled_lookup (state, "shape"), dtype, FALSE,
                                       bytes);
}

typedef struct
{
  const char *name;
  const WgPickled *dtype;
  int64_t offset;
} Field;

/* Finds the field at @index of the dtype's names. The dict of fields has them in the same order,
 * with titles between them. So the search goes on from *@position, where the last one ended. */
static gboolean
next_field (WgCheckpoint *self, const WgPickled *dtype, guint32 index, guint32 *position,
            Field *field)
{
  const WgPickled *fields = get_dtype_part (dtype, DTYPE_FIELDS);

  field->name = wg_pickled_get_text (wg_pickled_get (get_dtype_part (dtype, DTYPE_NAMES), index));
  for (guint32 tried = 0; field->name != NULL && tried < fields->count; tried += 2)
    {
      WgPickled **pair = fields->children + *position;

      *position = (*position + 2) % fields->count;
      if (!wg_pickle_heap_step (self->heap, NULL))
        return FALSE;
      if (g_strcmp0 (wg_pickled_get_text (pair[0]), field->name) != 0)
        continue;
      field->dtype = wg_pickled_get (pair[1], 0);
      field->offset = wg_pickled_get_integer (wg_pickled_get (pair[1], 1), -1);
      return field->offset >= 0;
    }
  return FALSE;
}

/* Narrows @data to one field. A record that has objects is pickled as a tuple of its fields. */
static gboolean
select_field (WgCheckpoint *self, const Field *field, guint32 index, WgNumpyData *data)
{
  if (data->objects == NULL)
    return wg_checked_add (data->layout.offset, field->offset, &data->layout.offset);

  WgPickled *column = wg_pickle_heap_new_value (self->heap, WG_PICKLED_LIST);
  for (guint32 i = 0; i < data->objects->count; i++)
    {
      WgPickled *value = wg_pickled_get (data->objects->children[i], index);

      if (value == NULL || !wg_pickle_heap_step (self->heap, NULL))
        return FALSE;
      wg_checkpoint_append (self, column, NULL, value);
    }
  data->objects = column;
  return TRUE;
}

static WgPickled *
make_fields (WgCheckpoint *self, const WgPickled *dtype, const WgNumpyData *data, int depth)
{
  WgPickled *parts = wg_pickle_heap_new_value (self->heap, WG_PICKLED_DICT);
  const WgPickled *names = get_dtype_part (dtype, DTYPE_NAMES);
  guint32 position = 0;

  for (guint32 i = 0; wg_pickled_get (names, i) != NULL; i++)
    {
      WgPickledArray array = WG_PICKLED_ARRAY_INIT;
      WgNumpyData inner = *data;
      Field field;

      if (!next_field (self, dtype, i, &position, &field)
          || !select_field (self, &field, i, &inner))
        return NULL;
      wg_pickled_dtype_make_array (self, field.dtype, &inner, depth + 1, &array);
      wg_checkpoint_append (self, parts, field.name, wg_checkpoint_wrap (self, &array));
    }
  return parts;
}

static void
make_elements (WgCheckpoint *self, const WgPickled *dtype, const WgNumpyData *data,
               WgPickledArray *array)
{
  WgNumpyType type;
  gboolean is_known = parse_dtype (dtype, &type);

  array->dtype = is_known ? type.name : "object";
  if (data->objects != NULL)
    {
      wg_checkpoint_rebuild_objects (self, data->objects, array);
      if (array->source != NULL && is_known && type.kind == WG_NUMPY_ELEMENTS)
        array->source->dtype = type.name;
    }
  else if (is_known && type.kind == WG_NUMPY_TEXT)
    array->is_text = TRUE;
  else if (is_known)
    array->source = wg_numpy_new_source (&type, data->store, &data->layout, &array->failure);
}

void
wg_pickled_dtype_make_array (WgCheckpoint *self, const WgPickled *dtype, const WgNumpyData *data,
                             int depth, WgPickledArray *array)
{
  const WgPickled *subarray = get_dtype_part (dtype, DTYPE_SUBARRAY);
  WgNumpyData inner = *data;
  int64_t bytes;

  /* Among objects, a field with a shape is pickled as an array for each record. */
  if (wg_pickled_is (subarray, WG_PICKLED_TUPLE) && data->objects == NULL)
    {
      dtype = wg_pickled_get (subarray, 0);
      if (!wg_pickled_dtype_append_axes (&inner.layout, wg_pickled_get (subarray, 1), dtype, FALSE,
                                         &bytes))
        dtype = NULL;
    }
  if (inner.layout.ndim <= WG_MAX_RANK)
    {
      array->ndim = inner.layout.ndim;
      memcpy (array->shape, inner.layout.shape, array->ndim * sizeof *array->shape);
    }

  if (!wg_pickled_dtype_has_fields (dtype))
    make_elements (self, dtype, &inner, array);
  else if (depth < WG_MAX_NESTING)
    array->parts = make_fields (self, dtype, &inner, depth);
  if (array->source == NULL && !array->is_text)
    wg_pickled_array_fail (array, WG_ERROR_UNSUPPORTED,
                           _ ("Its type is not one that Warpglass decodes."));
}
