/* PyTorch's tensors that are made of other tensors: sparse, nested and distributed ones. */
#include "base/wg-checked.h"
#include "formats/pickle/wg-checkpoint.h"
#include "formats/source/wg-decoded.h"
#include "formats/source/wg-sparse.h"

/* Gives NULL once @array has failed, so that several parts can be asked for in a row. */
static WgSource *
get_part (WgCheckpoint *self, const WgPickled *value, WgPickledArray *array)
{
  return array->failure == NULL ? wg_checkpoint_get_source (self, value, &array->failure) : NULL;
}

typedef struct
{
  const char *name;
  WgSparseLayout layout;
  gboolean has_blocks;
  const char *parts[4]; /* the tensors that come before the shape */
} SparseKind;

static const SparseKind *
find_sparse_kind (const WgPickled *layout)
{
  static const SparseKind kinds[] = {
    { .name = "torch.sparse_coo",
      .layout = WG_SPARSE_COORDINATES,
      .parts = { "indices", "values" } },
    { .name = "torch.sparse_csr",
      .layout = WG_SPARSE_COMPRESSED_ROWS,
      .parts = { "crow_indices", "col_indices", "values" } },
    { .name = "torch.sparse_bsr",
      .layout = WG_SPARSE_COMPRESSED_ROWS,
      .has_blocks = TRUE,
      .parts = { "crow_indices", "col_indices", "values" } },
    { .name = "torch.sparse_csc",
      .layout = WG_SPARSE_COMPRESSED_COLUMNS,
      .parts = { "ccol_indices", "row_indices", "values" } },
    { .name = "torch.sparse_bsc",
      .layout = WG_SPARSE_COMPRESSED_COLUMNS,
      .has_blocks = TRUE,
      .parts = { "ccol_indices", "row_indices", "values" } },
  };
  const char *name = wg_pickled_get_text (wg_pickled_get_argument (layout, 0));

  for (size_t i = 0; i < G_N_ELEMENTS (kinds); i++)
    if (g_strcmp0 (name, kinds[i].name) == 0)
      return &kinds[i];
  return NULL;
}

/* Its arguments are (layout, (tensors..., shape, ...)). */
void
wg_rebuild_sparse (WgCheckpoint *self, const WgPickled *call, WgPickledArray *array)
{
  const SparseKind *kind = find_sparse_kind (wg_pickled_get_argument (call, 0));
  const WgPickled *data = wg_pickled_get_argument (call, 1);
  guint n_parts = kind != NULL ? g_strv_length ((char **) kind->parts) : 0;

  wg_pickled_array_set_shape (array, wg_pickled_get (data, n_parts));
  if (kind == NULL || array->ndim < 0)
    return;

  gboolean is_compressed = kind->layout != WG_SPARSE_COORDINATES;
  g_autoptr (WgSource) starts = is_compressed ? get_part (self, data->children[0], array) : NULL;
  g_autoptr (WgSource) indices = get_part (self, data->children[n_parts - 2], array);
  g_autoptr (WgSource) values = get_part (self, data->children[n_parts - 1], array);
  if (values == NULL)
    return;

  WgSparseParts parts = { .layout = kind->layout,
                          .has_blocks = kind->has_blocks,
                          .starts = starts,
                          .indices = indices,
                          .values = values };
  array->dtype = values->dtype;
  array->saved_as = kind->name + strlen ("torch.");
  array->coordinates = is_compressed ? NULL : data;
  array->source =
      wg_sparse_new_source (&parts, array->ndim, array->shape, self->spool, &array->failure);
  if (!g_error_matches (array->failure, WG_ERROR, WG_ERROR_LIMIT))
    return;

  /* It is too large to be read as a dense tensor, so its indices and values are listed instead. */
  array->parts = wg_pickle_heap_new_value (self->heap, WG_PICKLED_DICT);
  for (guint i = 0; i < n_parts; i++)
    wg_checkpoint_append (self, array->parts, kind->parts[i], data->children[i]);
}

/* Reads @count sizes, strides or offsets, none of which may be negative. */
static gboolean
read_extents (WgSource *source, int64_t first, int64_t count, int64_t *extents)
{
  double values[WG_MAX_RANK];

  if (count > WG_MAX_RANK || first + count > source->count
      || !wg_source_read_doubles (source, first, count, values, NULL))
    return FALSE;
  for (int i = 0; i < count; i++)
    {
      if (!(values[i] >= 0 && values[i] < 0x1p53))
        return FALSE;
      extents[i] = (int64_t) values[i];
    }
  return TRUE;
}

/* Takes over @source, which is NULL if the component is damaged. */
static gboolean
add_component (WgCheckpoint *self, WgSource *source, WgPickledArray *array)
{
  WgPickledArray component = { .source = source, .saved_as = "nested" };

  wg_checkpoint_append (self, array->parts, NULL, wg_checkpoint_wrap (self, &component));
  if (source != NULL && wg_pickle_heap_step (self->heap, &array->failure))
    return TRUE;
  array->parts = NULL;
  wg_pickled_array_fail (array, WG_ERROR_FORMAT,
                         _ ("It does not fit in its storage, which may be truncated."));
  return FALSE;
}

typedef struct
{
  WgSource *buffer;
  WgSource *shapes;
  WgSource *strides;
  WgSource *offsets;
  WgStore *elements; /* of the buffer */
} Nested;

static WgSource *
view_component (const Nested *nested, int64_t index)
{
  int64_t shape[WG_MAX_RANK];
  int64_t strides[WG_MAX_RANK];
  int64_t offset;
  int64_t ndim = nested->shapes->shape[1];
  int size = wg_element_size (nested->buffer->element);

  if (ndim > WG_MAX_RANK || !read_extents (nested->shapes, index * ndim, ndim, shape)
      || !read_extents (nested->strides, index * ndim, ndim, strides)
      || !read_extents (nested->offsets, index, 1, &offset))
    return NULL;
  for (int i = 0; i < ndim; i++)
    strides[i] *= size;

  g_autoptr (WgSource) view = wg_source_new (nested->elements, nested->buffer->element, (int) ndim,
                                             shape, strides, offset * size, NULL);
  if (view == NULL || view->count > nested->buffer->count)
    return NULL;
  return g_steal_pointer (&view);
}

/* Its arguments are (buffer, shapes, strides, offsets). The last three have a row for each
 * component. */
void
wg_rebuild_nested (WgCheckpoint *self, const WgPickled *call, WgPickledArray *array)
{
  g_autoptr (WgSource) buffer = get_part (self, wg_pickled_get_argument (call, 0), array);
  g_autoptr (WgSource) shapes = get_part (self, wg_pickled_get_argument (call, 1), array);
  g_autoptr (WgSource) strides = get_part (self, wg_pickled_get_argument (call, 2), array);
  g_autoptr (WgSource) offsets = get_part (self, wg_pickled_get_argument (call, 3), array);

  if (offsets == NULL || shapes->ndim != 2)
    return;

  g_autoptr (WgStore) elements = wg_source_new_dense_store (buffer);
  Nested nested = {
    .buffer = buffer, .shapes = shapes, .strides = strides, .offsets = offsets, .elements = elements
  };
  array->parts = wg_pickle_heap_new_value (self->heap, WG_PICKLED_LIST);
  for (int64_t i = 0; i < shapes->shape[0]; i++)
    if (!add_component (self, view_component (&nested, i), array))
      return;
}

/* Without @lengths, which may be NULL, a component ends where the next one starts. */
static WgSource *
narrow_component (WgSource *values, int axis, WgSource *offsets, WgSource *lengths, int64_t index)
{
  int64_t range[2];

  if (!read_extents (offsets, index, 2, range))
    return NULL;

  int64_t length = range[1] - range[0];
  if ((lengths != NULL && !read_extents (lengths, index, 1, &length)) || length < 0
      || range[0] + length > values->shape[axis])
    return NULL;
  return wg_source_narrow (values, axis, range[0], length, 1);
}

/* A nested tensor in the jagged layout has its components side by side along one axis. */
void
wg_rebuild_jagged (WgCheckpoint *self, const WgPickled *call, WgPickledArray *array)
{
  const WgPickled *fields = wg_pickled_get_argument (call, 0);
  const WgPickled *stated_lengths = wg_pickled_lookup (fields, "lengths");
  int64_t ragged = wg_pickled_get_integer (wg_pickled_lookup (fields, "_ragged_idx"), 1);
  g_autoptr (WgSource) values = get_part (self, wg_pickled_lookup (fields, "values"), array);
  g_autoptr (WgSource) offsets = get_part (self, wg_pickled_lookup (fields, "offsets"), array);
  g_autoptr (WgSource) lengths = NULL;

  if (wg_pickled_is (stated_lengths, WG_PICKLED_OBJECT))
    lengths = get_part (self, stated_lengths, array);
  if (array->failure != NULL || ragged < 1 || ragged > values->ndim)
    return;
  array->attributes = NULL;
  array->parts = wg_pickle_heap_new_value (self->heap, WG_PICKLED_LIST);
  for (int64_t i = 0; i + 1 < offsets->count; i++)
    if (!add_component (self, narrow_component (values, (int) ragged - 1, offsets, lengths, i),
                        array))
      return;
}

static gboolean
has_shape (const WgSource *source, const WgPickledArray *array)
{
  return source->ndim == array->ndim
         && memcmp (source->shape, array->shape, source->ndim * sizeof *source->shape) == 0;
}

/* A subclass of Tensor that wraps other tensors, which are among its attributes. Its arguments are
 * (class, dtype, shape, ...). */
void
wg_rebuild_subclass (WgCheckpoint *self, const WgPickled *call, WgPickledArray *array)
{
  WgPickled *attributes = g_steal_pointer (&array->attributes);
  const WgPickled *slots =
      wg_pickled_is_sequence (attributes) ? wg_pickled_get (attributes, 1) : attributes;
  const WgPickled *local = wg_pickled_lookup (slots, "_local_tensor");

  array->dtype = wg_pickled_get_global (wg_pickled_get_argument (call, 1));
  wg_pickled_array_set_shape (array, wg_pickled_get_argument (call, 2));
  if (local == NULL)
    {
      array->parts = attributes;
      array->parts_are_attributes = TRUE;
      wg_pickled_array_fail (array, WG_ERROR_UNSUPPORTED,
                             _ ("It is a subclass of Tensor that computes its data."));
      return;
    }

  array->saved_as = "DTensor";
  array->source = get_part (self, local, array);
  if (array->source == NULL || has_shape (array->source, array) || self->has_local_shard)
    return;
  self->has_local_shard = TRUE;
  wg_file_add_notice (
      self->file,
      _ ("The file holds one rank's shards of distributed tensors, and their shapes are those of the shards."));
}
