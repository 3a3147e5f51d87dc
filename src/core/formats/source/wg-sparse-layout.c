/* Works out where each value of a sparse array belongs. */
#include "base/wg-checked.h"
#include "formats/source/wg-sparse.h"

#define BUFFERED 2048

static gboolean
fail_damaged (GError **error)
{
  return wg_fail (error, WG_ERROR_FORMAT, _ ("Its sparse indices do not fit its shape or values."));
}

static gboolean
have_same_extents (const int64_t *a, const int64_t *b, int count)
{
  return memcmp (a, b, count * sizeof *a) == 0;
}

static int64_t
multiply_extents (const int64_t *shape, int count)
{
  int64_t product = 1;

  for (int i = 0; i < count; i++)
    product *= shape[i];
  return product;
}

static gboolean
check_coordinates (const WgSparseParts *parts, int ndim, const int64_t *shape)
{
  const WgSource *indices = parts->indices;
  const WgSource *values = parts->values;

  if (indices->ndim != 2 || indices->shape[0] > ndim)
    return FALSE;

  int n_sparse = (int) indices->shape[0];
  return values->ndim == 1 + ndim - n_sparse && values->shape[0] == indices->shape[1]
         && have_same_extents (values->shape + 1, shape + n_sparse, ndim - n_sparse);
}

static gboolean
check_compressed (const WgSparseParts *parts, int ndim, const int64_t *shape)
{
  const WgSource *starts = parts->starts;
  const WgSource *indices = parts->indices;
  const WgSource *values = parts->values;
  int n_batch = indices->ndim - 1;
  int n_dense = ndim - n_batch - 2;
  int64_t block[2] = { 1, 1 };

  if (n_batch < 0 || n_dense < 0 || starts->ndim != indices->ndim
      || values->ndim != indices->ndim + (parts->has_blocks ? 2 : 0) + n_dense)
    return FALSE;
  if (parts->has_blocks)
    memcpy (block, values->shape + indices->ndim, sizeof block);
  for (int i = 0; i < 2; i++)
    if (block[i] == 0 || shape[n_batch + i] % block[i] != 0)
      return FALSE;

  int compressed = parts->layout == WG_SPARSE_COMPRESSED_ROWS ? 0 : 1;
  return have_same_extents (starts->shape, shape, n_batch)
         && have_same_extents (indices->shape, shape, n_batch)
         && have_same_extents (values->shape, indices->shape, indices->ndim)
         && have_same_extents (values->shape + values->ndim - n_dense, shape + n_batch + 2, n_dense)
         && starts->shape[n_batch] == shape[n_batch + compressed] / block[compressed] + 1;
}

static gboolean
holds_integers (const WgSource *source)
{
  return wg_element_kind (source->element) == WG_KIND_SIGNED;
}

gboolean
wg_sparse_check (const WgSparseParts *parts, int ndim, const int64_t *shape, GError **error)
{
  gboolean fits;

  if (parts->layout == WG_SPARSE_COORDINATES)
    fits = check_coordinates (parts, ndim, shape);
  else
    fits = holds_integers (parts->starts) && check_compressed (parts, ndim, shape);
  if (!fits || !holds_integers (parts->indices))
    return fail_damaged (error);
  return TRUE;
}

/* Reads indices from front to back. They are read as doubles, which hold any valid index
 * exactly. */
typedef struct
{
  WgSource *source;
  int64_t position;
  int next;
  int buffered;
  double buffer[BUFFERED];
} Indices;

/* Fails unless the index is below @limit. */
static gboolean
read_index (Indices *self, int64_t limit, int64_t *index, GError **error)
{
  if (self->next == self->buffered)
    {
      self->next = 0;
      self->buffered = (int) MIN (BUFFERED, self->source->count - self->position);
      if (!wg_source_read_doubles (self->source, self->position, self->buffered, self->buffer,
                                   error))
        return FALSE;
      self->position += self->buffered;
    }

  double value = self->buffer[self->next++];
  if (value < 0 || value >= (double) limit)
    return fail_damaged (error);
  *index = (int64_t) value;
  return TRUE;
}

/* Each index stands for a block of @rows runs of @run elements, @pitch apart. */
typedef struct
{
  int64_t rows;
  int64_t run;
  int64_t pitch;
  WgPositionFunc func;
  void *user_data;
} Visitor;

static gboolean
visit_block (const Visitor *self, int64_t corner, GError **error)
{
  for (int64_t row = 0; row < self->rows; row++)
    for (int64_t i = 0; i < self->run; i++)
      if (!self->func (corner + row * self->pitch + i, self->user_data, error))
        return FALSE;
  return TRUE;
}

static gboolean
visit_coordinates (const WgSparseParts *parts, int ndim, const int64_t *shape, Visitor *visitor,
                   GError **error)
{
  int n_sparse = (int) parts->indices->shape[0];
  int64_t count = parts->indices->shape[1];
  g_autofree Indices *axes = g_new0 (Indices, n_sparse);

  visitor->run = multiply_extents (shape + n_sparse, ndim - n_sparse);
  for (int axis = 0; axis < n_sparse; axis++)
    {
      axes[axis].source = parts->indices;
      axes[axis].position = axis * count;
    }
  for (int64_t i = 0; i < count; i++)
    {
      int64_t place = 0;
      int64_t index;

      for (int axis = 0; axis < n_sparse; axis++)
        {
          if (!read_index (&axes[axis], shape[axis], &index, error))
            return FALSE;
          place = place * shape[axis] + index;
        }
      if (!visit_block (visitor, place * visitor->run, error))
        return FALSE;
    }
  return TRUE;
}

/* A line is a row or a column of blocks, whichever is compressed. */
typedef struct
{
  Indices starts;
  Indices indices;
  int64_t n_values; /* in one matrix of the batch */
  int64_t n_lines;
  int64_t line_stride;
  int64_t line_length;
  int64_t index_stride;
} Compressed;

static gboolean
visit_matrix (Compressed *self, int64_t corner, const Visitor *visitor, GError **error)
{
  int64_t done;
  int64_t end;
  int64_t index;

  /* The first line must start at 0. */
  if (!read_index (&self->starts, 1, &done, error))
    return FALSE;
  for (int64_t line = 0; line < self->n_lines; line++)
    {
      if (!read_index (&self->starts, self->n_values + 1, &end, error))
        return FALSE;
      if (end < done)
        return fail_damaged (error);
      for (; done < end; done++)
        if (!read_index (&self->indices, self->line_length, &index, error)
            || !visit_block (visitor,
                             corner + line * self->line_stride + index * self->index_stride, error))
          return FALSE;
    }
  return done == self->n_values || fail_damaged (error);
}

static gboolean
visit_compressed (const WgSparseParts *parts, int ndim, const int64_t *shape, Visitor *visitor,
                  GError **error)
{
  int n_batch = parts->indices->ndim - 1;
  int64_t rows = shape[n_batch];
  int64_t columns = shape[n_batch + 1];
  int64_t dense = multiply_extents (shape + n_batch + 2, ndim - n_batch - 2);
  int64_t block_columns = parts->has_blocks ? parts->values->shape[n_batch + 2] : 1;

  visitor->rows = parts->has_blocks ? parts->values->shape[n_batch + 1] : 1;
  visitor->run = block_columns * dense;
  visitor->pitch = columns * dense;

  int64_t extents[2] = { rows / visitor->rows, columns / block_columns };
  int64_t strides[2] = { visitor->rows * visitor->pitch, visitor->run };
  int compressed = parts->layout == WG_SPARSE_COMPRESSED_ROWS ? 0 : 1;
  Compressed self = {
    .starts.source = parts->starts,
    .indices.source = parts->indices,
    .n_values = parts->indices->shape[n_batch],
    .n_lines = extents[compressed],
    .line_stride = strides[compressed],
    .line_length = extents[1 - compressed],
    .index_stride = strides[1 - compressed],
  };
  int64_t n_matrices = multiply_extents (shape, n_batch);

  for (int64_t i = 0; i < n_matrices; i++)
    if (!visit_matrix (&self, i * rows * visitor->pitch, visitor, error))
      return FALSE;
  return TRUE;
}

gboolean
wg_sparse_visit (const WgSparseParts *parts, int ndim, const int64_t *shape, WgPositionFunc func,
                 void *user_data, GError **error)
{
  Visitor visitor = { .rows = 1, .func = func, .user_data = user_data };

  if (parts->layout == WG_SPARSE_COORDINATES)
    return visit_coordinates (parts, ndim, shape, &visitor, error);
  return visit_compressed (parts, ndim, shape, &visitor, error);
}
