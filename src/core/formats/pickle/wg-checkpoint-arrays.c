/* Recognises the calls with which libraries pickle their arrays. */
#include "formats/pickle/wg-checkpoint.h"

void
wg_pickled_array_clear (WgPickledArray *self)
{
  g_clear_pointer (&self->source, wg_source_unref);
  g_clear_error (&self->failure);
}

void
wg_pickled_array_set_shape (WgPickledArray *self, const WgPickled *shape)
{
  self->ndim = wg_pickled_get_integers (shape, self->shape, WG_MAX_RANK);
}

void
wg_pickled_array_fail (WgPickledArray *self, WgErrorCode code, const char *reason)
{
  if (self->failure == NULL)
    self->failure = g_error_new_literal (WG_ERROR, code, reason);
}

WgPickled *
wg_checkpoint_wrap (WgCheckpoint *self, const WgPickledArray *array)
{
  WgPickled *value = wg_pickle_heap_new_value (self->heap, WG_PICKLED_ARRAY);

  value->array = wg_pickle_heap_alloc (self->heap, sizeof *array);
  memcpy (value->array, array, sizeof *array);
  g_ptr_array_add (self->wrapped, value->array);
  return value;
}

void
wg_checkpoint_append (WgCheckpoint *self, WgPickled *container, const char *key, WgPickled *value)
{
  if (key != NULL)
    {
      WgPickled *text = wg_pickle_heap_new_value (self->heap, WG_PICKLED_TEXT);

      text->text = key;
      wg_pickle_heap_append (self->heap, container, &text, 1);
    }
  wg_pickle_heap_append (self->heap, container, &value, 1);
}

/* For the calls whose first argument is the tensor. */
static void
rebuild_first_argument (WgCheckpoint *self, const WgPickled *call, WgPickledArray *array)
{
  wg_checkpoint_find_array (self, wg_pickled_get_argument (call, 0), array);
}

/* Its arguments are (tensor, requires_grad, hooks, attributes). */
static void
rebuild_parameter (WgCheckpoint *self, const WgPickled *call, WgPickledArray *array)
{
  rebuild_first_argument (self, call, array);
  array->is_parameter = TRUE;
  array->requires_grad |= wg_pickled_get_integer (wg_pickled_get_argument (call, 1), 0) != 0;
  if (array->attributes == NULL)
    array->attributes = wg_pickled_get_argument (call, 3);
}

/* A subclass of Tensor. Its arguments are (function, class, the function's arguments,
 * attributes). */
static void
rebuild_from_type (WgCheckpoint *self, const WgPickled *call, WgPickledArray *array)
{
  WgPickled *parts[WG_OBJECT_PARTS] = {
    [WG_OBJECT_CALLABLE] = wg_pickled_get_argument (call, 0),
    [WG_OBJECT_ARGUMENTS] = wg_pickled_get_argument (call, 2),
  };
  WgPickled inner = { .kind = WG_PICKLED_OBJECT, .count = WG_OBJECT_PARTS, .children = parts };

  array->attributes = wg_pickled_get_argument (call, 3);

  /* A storage is cached by the address of its call, and this call is on the stack. So only tensors
   * are looked for here. */
  if (g_str_has_prefix (wg_pickled_get_callee (&inner), "_rebuild"))
    wg_checkpoint_find_array (self, &inner, array);
}

/* Its arguments are (dtype, shape, ...). */
static void
rebuild_meta (WgCheckpoint *self, const WgPickled *call, WgPickledArray *array)
{
  array->dtype = wg_pickled_get_global (wg_pickled_get_argument (call, 0));
  wg_pickled_array_set_shape (array, wg_pickled_get_argument (call, 1));
  wg_pickled_array_fail (array, WG_ERROR_UNSUPPORTED,
                         _ ("It is on the meta device, so it has no data."));
}

/* Before version 0.10, joblib saved each array to a file of its own beside the pickle. */
static void
rebuild_side_file (WgCheckpoint *self, const WgPickled *call, WgPickledArray *array)
{
  wg_pickled_array_fail (array, WG_ERROR_UNSUPPORTED, _ ("Its data are not in the pickle."));
}

/* pandas keeps its text in Arrow's arrays if it can. The one argument is (type, length, ...). */
static void
rebuild_arrow (WgCheckpoint *self, const WgPickled *call, WgPickledArray *array)
{
  const WgPickled *data = wg_pickled_get_argument (call, 0);

  array->dtype = wg_pickled_get_text (wg_pickled_get_argument (wg_pickled_get (data, 0), 0));
  array->ndim = 1;
  array->shape[0] = wg_pickled_get_integer (wg_pickled_get (data, 1), 0);
  array->is_text = array->dtype != NULL && strstr (array->dtype, "string") != NULL;
}

static WgRebuildFunc *
find_rebuilder (const WgPickled *value)
{
  static const struct
  {
    const char *callee;
    WgRebuildFunc *rebuild;
  } calls[] = {
    { "_rebuild_tensor_v2", wg_rebuild_tensor },
    { "_rebuild_tensor_v3", wg_rebuild_typed_tensor },
    { "_rebuild_tensor", wg_rebuild_tensor },
    { "_rebuild_parameter", rebuild_parameter },
    { "_rebuild_parameter_with_state", rebuild_parameter },
    { "_rebuild_from_type", rebuild_from_type },
    { "_rebuild_from_type_v2", rebuild_from_type },
    { "_rebuild_qtensor", wg_rebuild_quantised },
    { "_rebuild_sparse_tensor", wg_rebuild_sparse },
    { "_rebuild_sparse_csr_tensor", wg_rebuild_sparse },
    { "_rebuild_nested_tensor", wg_rebuild_nested },
    { "_rebuild_njt", wg_rebuild_jagged },
    { "_rebuild_wrapper_subclass", wg_rebuild_subclass },
    { "_rebuild_meta_tensor_no_storage", rebuild_meta },
    { "_rebuild_device_tensor_from_cpu_tensor", rebuild_first_argument },
    { "_rebuild_device_tensor_from_numpy", rebuild_first_argument },
    { "_rebuild_xla_tensor", rebuild_first_argument },
    { "_load_from_bytes", wg_rebuild_storage },
    { "_frombuffer", wg_rebuild_buffer },
    { "_mareconstruct", wg_rebuild_masked },
    { "_reconstruct_array", wg_rebuild_jax },
    { "reconstruct_device_array", wg_rebuild_jax },
    { "NumpyArrayWrapper", wg_rebuild_joblib },
    { "NDArrayWrapper", rebuild_side_file },
    { "ZNDArrayWrapper", rebuild_side_file },
    { "_restore_array", rebuild_arrow },
    { "_array_reconstructor", wg_rebuild_python_array },
  };
  const char *callee = wg_pickled_get_callee (value);

  if (wg_pickled_is (value, WG_PICKLED_PERSISTENT))
    return wg_storage_id_get_key (value->children[0]) != NULL ? wg_rebuild_storage : NULL;
  for (size_t i = 0; i < G_N_ELEMENTS (calls); i++)
    if (g_str_equal (callee, calls[i].callee))
      return calls[i].rebuild;

  /* Other libraries use these two names as well. */
  if (g_str_equal (callee, "_reconstruct") && wg_pickled_is_sequence (wg_pickled_get_state (value)))
    return wg_rebuild_ndarray;
  if (g_str_equal (callee, "Parameter")
      && g_str_has_prefix (wg_pickled_get_callee (wg_pickled_get_argument (value, 0)), "_rebuild"))
    return rebuild_parameter;
  return NULL;
}

static void
copy_array (const WgPickledArray *from, WgPickledArray *to)
{
  *to = *from;
  if (from->source != NULL)
    wg_source_ref (from->source);
  if (from->failure != NULL)
    to->failure = g_error_copy (from->failure);
}

gboolean
wg_checkpoint_find_array (WgCheckpoint *self, const WgPickled *value, WgPickledArray *array)
{
  if (wg_pickled_is (value, WG_PICKLED_ARRAY))
    {
      copy_array (value->array, array);
      return TRUE;
    }

  WgRebuildFunc *rebuild = find_rebuilder (value);
  if (rebuild == NULL)
    return FALSE;
  if (self->wrappers < WG_MAX_PICKLE_WRAPPERS && wg_pickle_heap_step (self->heap, &array->failure))
    {
      self->wrappers++;
      rebuild (self, value, array);
      self->wrappers--;
    }
  if (array->source == NULL && !array->is_text)
    wg_pickled_array_fail (array, WG_ERROR_UNSUPPORTED,
                           _ ("Its type is not one that Warpglass decodes."));
  return TRUE;
}

WgSource *
wg_checkpoint_get_source (WgCheckpoint *self, const WgPickled *value, GError **error)
{
  g_auto (WgPickledArray) array = WG_PICKLED_ARRAY_INIT;

  if (wg_pickled_is_sequence (value))
    array.source = wg_checkpoint_find_numbers (self, value);
  else if (value != NULL && !wg_checkpoint_find_array (self, value, &array))
    array.source = wg_checkpoint_find_number (self, value);
  if (array.source != NULL)
    return g_steal_pointer (&array.source);

  wg_pickled_array_fail (&array, WG_ERROR_FORMAT, _ ("Its data are not in the pickle."));
  g_propagate_error (error, g_steal_pointer (&array.failure));
  return NULL;
}
