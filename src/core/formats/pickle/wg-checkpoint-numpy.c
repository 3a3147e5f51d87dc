/* NumPy's arrays and scalars inside a pickle, and those of the libraries that build on them. */
#include "base/wg-checked.h"
#include "formats/pickle/wg-pickled-dtype.h"

/* The state that an array is given. */
enum
{
  STATE_SHAPE = 1,
  STATE_DTYPE,
  STATE_FORTRAN,
  STATE_DATA,
  STATE_MASK,
};

/* Sets @data from the pickled @value, which is bytes or a list of objects. Such a list is in
 * row-major order, even if the array was not. */
static gboolean
find_data (WgCheckpoint *self, const WgPickled *shape, const WgPickled *dtype, gboolean fortran,
           const WgPickled *value, WgNumpyData *data, WgPickledArray *array)
{
  int64_t bytes = 1;

  *data = (WgNumpyData){ NULL };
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
  return data->store != NULL
         && wg_pickled_dtype_append_axes (&data->layout, shape, dtype, fortran, &bytes);
}

static void
rebuild (WgCheckpoint *self, const WgPickled *shape, const WgPickled *dtype, gboolean fortran,
         const WgPickled *value, WgPickledArray *array)
{
  WgNumpyData data;

  if (find_data (self, shape, dtype, fortran, value, &data, array))
    wg_pickled_dtype_make_array (self, dtype, &data, 0, array);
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

/* Its arguments are (NumPy's function, its arguments, the array's state, JAX's state). */
void
wg_rebuild_jax (WgCheckpoint *self, const WgPickled *call, WgPickledArray *array)
{
  rebuild_from_state (self, wg_pickled_get_argument (call, 2), array);
}

/* Puts NaN in @field where it is masked. The mask is in @store, with a byte for each element, and
 * @layout is that of its records. Returns how many bytes of each record are this field's, or -1. */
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

/* Masks each field of a structured array. Fails for records within records. */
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

/* Returns FALSE if the mask in @state does not fit @array. */
static gboolean
apply_mask (WgCheckpoint *self, const WgPickled *state, WgPickledArray *array)
{
  WgStore *mask = wg_checkpoint_get_bytes (self, wg_pickled_get (state, STATE_MASK), NULL);
  WgNumpyLayout layout = { 0 };
  int64_t count;

  if (mask == NULL || array->ndim < 0 || !wg_checked_count (array->shape, array->ndim, &count))
    return FALSE;

  int64_t record_size = mask->size / MAX (count, 1);
  if (!wg_numpy_layout_append (&layout, array->ndim, array->shape, is_fortran (state),
                               &record_size))
    return FALSE;
  if (array->source != NULL)
    return mask_field (array, mask, layout) >= 0;

  /* Text needs no mask, and a mask of zeros changes nothing. */
  if (array->parts == NULL || !wg_store_has_data_after (mask, 0))
    return TRUE;

  gboolean has_records = wg_pickled_dtype_has_fields (wg_pickled_get (state, STATE_DTYPE))
                         && !wg_pickled_is (wg_pickled_get (state, 0), WG_PICKLED_TUPLE);
  return has_records && mask_fields (array->parts, mask, layout);
}

/* Masked elements read as NaN. */
void
wg_rebuild_masked (WgCheckpoint *self, const WgPickled *call, WgPickledArray *array)
{
  const WgPickled *state = wg_pickled_get_state (call);

  rebuild_from_state (self, state, array);
  if (apply_mask (self, state, array))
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
  WgNumpyData data;

  if (!find_data (self, wg_pickled_get_argument (call, 2), dtype, g_strcmp0 (order, "F") == 0,
                  wg_pickled_get_argument (call, 0), &data, array))
    return;
  if (!wg_pickled_is_sequence (permutation) || transpose (&data.layout, permutation))
    wg_pickled_dtype_make_array (self, dtype, &data, 0, array);
}

/* The call is joblib's wrapper. While loading it, wg-pickle.c appended the data that followed it in
 * the file: bytes, or an array of objects. */
void
wg_rebuild_joblib (WgCheckpoint *self, const WgPickled *call, WgPickledArray *array)
{
  const WgPickled *data = wg_pickled_get (call->children[WG_OBJECT_ELEMENTS], 0);
  const char *order = wg_pickled_get_text (wg_pickled_get_attribute (call, "order"));

  if (!wg_checkpoint_find_array (self, data, array))
    rebuild (self, wg_pickled_get_attribute (call, "shape"),
             wg_pickled_get_attribute (call, "dtype"), g_strcmp0 (order, "F") == 0, data, array);
}

/* Its arguments are (dtype, bytes). */
void
wg_rebuild_scalar (WgCheckpoint *self, const WgPickled *call, WgPickledArray *array)
{
  static const WgPickled no_axes = { .kind = WG_PICKLED_TUPLE };
  const WgPickled *data = wg_pickled_get_argument (call, 1);

  if (!wg_pickled_is (data, WG_PICKLED_LIST))
    rebuild (self, &no_axes, wg_pickled_get_argument (call, 0), FALSE, data, array);
}

/* Python's own array.array. Its arguments are (class, type code, machine format, bytes). */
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
