/* NumPy's arrays and scalars inside a pickle, and those of the libraries that build on them. */
#include "base/wg-checked.h"
#include "formats/pickle/wg-checkpoint.h"

/* The state that an array is given. */
enum
{
  STATE_SHAPE = 1,
  STATE_DTYPE,
  STATE_FORTRAN,
  STATE_DATA,
  STATE_MASK,
};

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

static gboolean
has_fields (const WgPickled *dtype)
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
  g_autofree char *text = code != NULL && order != NULL ? g_strconcat (order, code, NULL) : NULL;

  return text != NULL && wg_numpy_type_parse (text, type);
}

/* Negative if it is not known. */
static int64_t
get_item_size (const WgPickled *dtype)
{
  int64_t size = wg_pickled_get_integer (get_dtype_part (dtype, DTYPE_SIZE), -1);
  WgNumpyType type;

  return size < 0 && parse_dtype (dtype, &type) ? type.size : size;
}

/* Appends the axes of @shape over items of @dtype. */
static gboolean
append_axes (WgNumpyLayout *layout, const WgPickled *shape, const WgPickled *dtype,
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
  return has_objects (dtype)
         || append_axes (&layout, wg_pickled_lookup (state, "shape"), dtype, FALSE, bytes);
}

typedef struct
{
  const char *name;
  const WgPickled *dtype;
  int64_t offset;
} Field;

/* The dict of fields lists a field's title too, so the names are looked for in it in turn. */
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

/* An array's data: bytes in a store, or a list of Python objects. */
typedef struct
{
  WgStore *store;
  WgNumpyLayout layout;
  const WgPickled *objects;
} Data;

static void describe (WgCheckpoint *self, const WgPickled *dtype, const Data *data, int depth,
                      WgPickledArray *array);

/* A record with objects is pickled as a tuple. */
static gboolean
select_field (WgCheckpoint *self, const Field *field, guint32 index, Data *data)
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
describe_fields (WgCheckpoint *self, const WgPickled *dtype, const Data *data, int depth)
{
  WgPickled *parts = wg_pickle_heap_new_value (self->heap, WG_PICKLED_DICT);
  const WgPickled *names = get_dtype_part (dtype, DTYPE_NAMES);
  guint32 position = 0;

  for (guint32 i = 0; wg_pickled_get (names, i) != NULL; i++)
    {
      WgPickledArray array = WG_PICKLED_ARRAY_INIT;
      Data inner = *data;
      Field field;

      if (!next_field (self, dtype, i, &position, &field)
          || !select_field (self, &field, i, &inner))
        return NULL;
      describe (self, field.dtype, &inner, depth + 1, &array);
      wg_checkpoint_append (self, parts, field.name, wg_checkpoint_wrap (self, &array));
    }
  return parts;
}

static void
describe_elements (WgCheckpoint *self, const WgPickled *dtype, const Data *data,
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

static void
describe (WgCheckpoint *self, const WgPickled *dtype, const Data *data, int depth,
          WgPickledArray *array)
{
  const WgPickled *subarray = get_dtype_part (dtype, DTYPE_SUBARRAY);
  Data inner = *data;
  int64_t bytes;

  /* Among objects, a field with a shape is pickled as an array for each record. */
  if (wg_pickled_is (subarray, WG_PICKLED_TUPLE) && data->objects == NULL)
    {
      dtype = wg_pickled_get (subarray, 0);
      if (!append_axes (&inner.layout, wg_pickled_get (subarray, 1), dtype, FALSE, &bytes))
        dtype = NULL;
    }
  if (inner.layout.ndim <= WG_MAX_RANK)
    {
      array->ndim = inner.layout.ndim;
      memcpy (array->shape, inner.layout.shape, array->ndim * sizeof *array->shape);
    }

  if (!has_fields (dtype))
    describe_elements (self, dtype, &inner, array);
  else if (depth < WG_MAX_NESTING)
    array->parts = describe_fields (self, dtype, &inner, depth);
  if (array->source == NULL && !array->is_text)
    wg_pickled_array_fail (array, WG_ERROR_UNSUPPORTED,
                           _ ("Its type is not one that Warpglass decodes."));
}

/* A list of objects is in row-major order, whatever the array's was. */
static gboolean
find_data (WgCheckpoint *self, const WgPickled *shape, const WgPickled *dtype, gboolean fortran,
           const WgPickled *value, Data *data, WgPickledArray *array)
{
  int64_t bytes = 1;

  *data = (Data){ NULL };
  wg_pickled_array_set_shape (array, shape);
  if (array->ndim < 0)
    return wg_fail (&array->failure, WG_ERROR_FORMAT,
                    _ ("Its shape is not a list of at most %d integers."), WG_MAX_RANK);
  if (wg_pickled_is (value, WG_PICKLED_LIST))
    {
      data->objects = value;
      return wg_numpy_layout_append (&data->layout, array->ndim, array->shape, FALSE, &bytes);
    }
  data->store = wg_checkpoint_get_bytes (self, value, &array->failure);
  return data->store != NULL && append_axes (&data->layout, shape, dtype, fortran, &bytes);
}

static void
rebuild (WgCheckpoint *self, const WgPickled *shape, const WgPickled *dtype, gboolean fortran,
         const WgPickled *value, WgPickledArray *array)
{
  Data data;

  if (find_data (self, shape, dtype, fortran, value, &data, array))
    describe (self, dtype, &data, 0, array);
}

static gboolean
is_fortran (const WgPickled *state)
{
  return wg_pickled_get_integer (wg_pickled_get (state, STATE_FORTRAN), 0) != 0;
}

static void
rebuild_from_state (WgCheckpoint *self, const WgPickled *state, WgPickledArray *array)
{
  /* A subclass may pickle the array's state beside its own. */
  if (wg_pickled_is (wg_pickled_get (state, 0), WG_PICKLED_TUPLE))
    state = state->children[0];
  rebuild (self, wg_pickled_get (state, STATE_SHAPE), wg_pickled_get (state, STATE_DTYPE),
           is_fortran (state), wg_pickled_get (state, STATE_DATA), array);
}

/* A subclass appends its own attributes to the state, or to a tuple around it. */
void
wg_rebuild_ndarray (WgCheckpoint *self, const WgPickled *call, WgPickledArray *array)
{
  const WgPickled *state = wg_pickled_get_state (call);
  guint32 n_own = wg_pickled_is (wg_pickled_get (state, 0), WG_PICKLED_TUPLE) ? 1 : STATE_DATA + 1;

  rebuild_from_state (self, state, array);
  if (state->count <= n_own)
    return;
  array->attributes = wg_pickle_heap_new_value (self->heap, WG_PICKLED_LIST);
  wg_pickle_heap_append (self->heap, array->attributes, state->children + n_own,
                         state->count - n_own);
}

/* (NumPy's function, its arguments, the array's state, JAX's state) */
void
wg_rebuild_jax (WgCheckpoint *self, const WgPickled *call, WgPickledArray *array)
{
  rebuild_from_state (self, wg_pickled_get_argument (call, 2), array);
}

/* A mask has a byte for each element of each field. Returns the bytes that @field takes of a
 * record's, from @layout's offset on. */
static int64_t
mask_field (WgPickledArray *field, WgStore *store, WgNumpyLayout layout)
{
  g_autoptr (WgSource) values = g_steal_pointer (&field->source);
  int64_t width = 1;

  if (field->ndim < layout.ndim
      || !wg_numpy_layout_append (&layout, field->ndim - layout.ndim, field->shape + layout.ndim,
                                  FALSE, &width))
    return -1;
  if (values == NULL)
    return width;

  g_autoptr (WgSource) mask = wg_source_new (store, WG_ELEMENT_BOOL, layout.ndim, layout.shape,
                                             layout.strides, layout.offset, &field->failure);
  if (mask != NULL)
    field->source = wg_numpy_new_masked (values, mask, &field->failure);
  return width;
}

/* Fails for records within records. */
static gboolean
mask_fields (const WgPickled *fields, WgStore *store, WgNumpyLayout layout)
{
  for (guint32 i = 1; i < fields->count; i += 2)
    {
      WgPickledArray *field = fields->children[i]->array;
      int64_t width = field->parts == NULL ? mask_field (field, store, layout) : -1;

      if (width < 0 || !wg_checked_add (layout.offset, width, &layout.offset))
        return FALSE;
    }
  return TRUE;
}

/* Masked elements read as NaN. */
void
wg_rebuild_masked (WgCheckpoint *self, const WgPickled *call, WgPickledArray *array)
{
  const WgPickled *state = wg_pickled_get_state (call);
  gboolean has_records = has_fields (wg_pickled_get (state, STATE_DTYPE))
                         && !wg_pickled_is (wg_pickled_get (state, 0), WG_PICKLED_TUPLE);
  g_autoptr (GError) failure = NULL;
  WgStore *store = wg_checkpoint_get_bytes (self, wg_pickled_get (state, STATE_MASK), &failure);
  WgNumpyLayout layout = { 0 };
  int64_t count;

  rebuild_from_state (self, state, array);

  gboolean done =
      store != NULL && array->ndim >= 0 && wg_checked_count (array->shape, array->ndim, &count);
  if (done)
    {
      int64_t record_size = store->size / MAX (count, 1);

      done = wg_numpy_layout_append (&layout, array->ndim, array->shape, is_fortran (state),
                                     &record_size);
    }
  if (done && array->source != NULL)
    done = mask_field (array, store, layout) >= 0;
  else if (done && array->parts != NULL)
    done = !wg_store_has_data_after (store, 0)
           || (has_records && mask_fields (array->parts, store, layout));
  if (done)
    return;
  wg_pickled_array_clear (array);
  array->parts = NULL;
  array->is_text = FALSE;
  wg_pickled_array_fail (array, WG_ERROR_FORMAT, _ ("Its mask does not fit its shape."));
}

static gboolean
transpose (WgNumpyLayout *layout, const WgPickled *order)
{
  const WgNumpyLayout stored = *layout;
  int64_t axes[WG_MAX_RANK];
  uint64_t taken = 0;

  if (wg_pickled_get_integers (order, axes, WG_MAX_RANK) != stored.ndim)
    return FALSE;
  for (int i = 0; i < stored.ndim; i++)
    {
      if (axes[i] < 0 || axes[i] >= stored.ndim || (taken >> axes[i] & 1) != 0)
        return FALSE;
      taken |= (uint64_t) 1 << axes[i];
      layout->shape[i] = stored.shape[axes[i]];
      layout->strides[i] = stored.strides[axes[i]];
    }
  return TRUE;
}

/* Protocol 5 passes (data, dtype, shape, order). Order "K" adds a permutation of the axes. */
void
wg_rebuild_buffer (WgCheckpoint *self, const WgPickled *call, WgPickledArray *array)
{
  const WgPickled *dtype = wg_pickled_get_argument (call, 1);
  const WgPickled *permutation = wg_pickled_get_argument (call, 4);
  const char *order = wg_pickled_get_text (wg_pickled_get_argument (call, 3));
  Data data;

  if (!find_data (self, wg_pickled_get_argument (call, 2), dtype, g_strcmp0 (order, "F") == 0,
                  wg_pickled_get_argument (call, 0), &data, array))
    return;
  if (!wg_pickled_is_sequence (permutation) || transpose (&data.layout, permutation))
    describe (self, dtype, &data, 0, array);
}

/* The machine has appended to the wrapper what followed it: bytes, or an array of objects. */
void
wg_rebuild_joblib (WgCheckpoint *self, const WgPickled *call, WgPickledArray *array)
{
  const WgPickled *data = wg_pickled_get (call->children[WG_OBJECT_ELEMENTS], 0);
  const char *order = wg_pickled_get_text (wg_pickled_get_attribute (call, "order"));

  if (!wg_checkpoint_find_array (self, data, array))
    rebuild (self, wg_pickled_get_attribute (call, "shape"),
             wg_pickled_get_attribute (call, "dtype"), g_strcmp0 (order, "F") == 0, data, array);
}

/* (dtype, bytes) */
void
wg_rebuild_scalar (WgCheckpoint *self, const WgPickled *call, WgPickledArray *array)
{
  static const WgPickled no_axes = { .kind = WG_PICKLED_TUPLE };
  const WgPickled *data = wg_pickled_get_argument (call, 1);

  if (!wg_pickled_is (data, WG_PICKLED_LIST))
    rebuild (self, &no_axes, wg_pickled_get_argument (call, 0), FALSE, data, array);
}

/* The standard library's array: (class, type code, machine format, bytes) */
void
wg_rebuild_python_array (WgCheckpoint *self, const WgPickled *call, WgPickledArray *array)
{
  static const char *const formats[] = { "u1",  "i1",  "<u2", ">u2", "<i2", ">i2",
                                         "<u4", ">u4", "<i4", ">i4", "<u8", ">u8",
                                         "<i8", ">i8", "<f4", ">f4", "<f8", ">f8" };
  int64_t format = wg_pickled_get_integer (wg_pickled_get_argument (call, 2), -1);
  WgStore *store =
      wg_checkpoint_get_bytes (self, wg_pickled_get_argument (call, 3), &array->failure);
  WgNumpyType type;

  /* The later formats are those of Unicode. */
  array->is_text = format >= (int64_t) G_N_ELEMENTS (formats);
  if (store == NULL || format < 0 || array->is_text
      || !wg_numpy_type_parse (formats[format], &type))
    return;

  WgNumpyLayout layout = { .ndim = 1,
                           .shape = { store->size / type.size },
                           .strides = { type.size } };
  array->source = wg_numpy_new_source (&type, store, &layout, &array->failure);
}
