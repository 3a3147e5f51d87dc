/* Reads an array that is stored as chunks. Take any row-major run of the whole array: the part of
 * it that lies in one chunk is also a row-major run of that chunk. So each chunk takes one read. */
#include "formats/source/wg-chunks.h"

#include "base/wg-checked.h"
#include "formats/source/wg-decoded.h"

typedef struct
{
  GArray *chunks;
  int ndim;
  int64_t strides[WG_MAX_RANK]; /* in elements */
} ChunkedArray;

static void
clear_chunk (void *chunk)
{
  wg_source_unref (((WgChunk *) chunk)->source);
}

GArray *
wg_chunks_new (void)
{
  GArray *chunks = g_array_new (FALSE, FALSE, sizeof (WgChunk));

  g_array_set_clear_func (chunks, clear_chunk);
  return chunks;
}

static void
free_chunked_array (void *data)
{
  g_array_unref (((ChunkedArray *) data)->chunks);
  g_free (data);
}

/* How many of the chunk's elements come before @position of the whole. */
static int64_t
count_before (const ChunkedArray *self, const WgChunk *chunk, int64_t position)
{
  const WgSource *source = chunk->source;
  int64_t before = 0;
  int64_t inner = source->count;

  for (int axis = 0; axis < self->ndim; axis++)
    {
      int64_t index = position / self->strides[axis] - chunk->corner[axis];

      inner /= source->shape[axis];
      before += CLAMP (index, 0, source->shape[axis]) * inner;
      if (index < 0 || index >= source->shape[axis])
        break;
      position %= self->strides[axis];
    }
  return before;
}

/* The position in the whole array of the chunk's @element. */
static int64_t
find_position (const ChunkedArray *self, const WgChunk *chunk, int64_t element)
{
  int64_t position = 0;

  for (int axis = self->ndim - 1; axis >= 0; axis--)
    {
      position +=
          (chunk->corner[axis] + element % chunk->source->shape[axis]) * self->strides[axis];
      element /= chunk->source->shape[axis];
    }
  return position;
}

/* Adds the number of elements that it copies to @filled. */
static gboolean
copy_chunk (const ChunkedArray *self, const WgChunk *chunk, int64_t first, int64_t count,
            char *values, int64_t *filled, GError **error)
{
  int64_t start = count_before (self, chunk, first);
  int64_t end = count_before (self, chunk, first + count);
  int64_t row = chunk->source->shape[self->ndim - 1];
  int size = wg_element_size (chunk->source->element);

  if (start == end)
    return TRUE;
  *filled += end - start;

  /* Elements that are consecutive in the whole array too can be read straight into place. */
  int64_t position = find_position (self, chunk, start);
  if (find_position (self, chunk, end - 1) - position == end - 1 - start)
    return wg_source_read_raw (chunk->source, start, end - start,
                               values + (position - first) * size, error);

  g_autofree char *piece = g_malloc ((end - start) * size);
  if (!wg_source_read_raw (chunk->source, start, end - start, piece, error))
    return FALSE;
  for (int64_t element = start; element < end;)
    {
      int64_t length = MIN (end - element, row - element % row);

      memcpy (values + (find_position (self, chunk, element) - first) * size,
              piece + (element - start) * size, length * size);
      element += length;
    }
  return TRUE;
}

static gboolean
fail_incomplete (GError **error)
{
  return wg_fail (error, WG_ERROR_FORMAT, _ ("Its chunks do not fill its shape exactly."));
}

static gboolean
read_chunked_array (void *data, int64_t first, int64_t count, void *values, GError **error)
{
  const ChunkedArray *self = data;
  const WgChunk *chunks = (WgChunk *) self->chunks->data;
  int64_t filled = 0;

  /* Overlapping chunks can leave a gap while the count still adds up. Clear the values, so that no
   * gap shows uninitialised memory. */
  memset (values, 0, count * wg_element_size (chunks->source->element));
  for (guint i = 0; i < self->chunks->len; i++)
    if (chunks[i].source->count > 0
        && !copy_chunk (self, &chunks[i], first, count, values, &filled, error))
      return FALSE;
  return filled == count || fail_incomplete (error);
}

static gboolean
fits (const WgChunk *chunk, WgElement element, int ndim, const int64_t *shape)
{
  const WgSource *source = chunk->source;

  if (source->element != element || source->ndim != ndim)
    return FALSE;
  for (int axis = 0; axis < ndim && source->count > 0; axis++)
    if (chunk->corner[axis] < 0 || chunk->corner[axis] > shape[axis] - source->shape[axis])
      return FALSE;
  return TRUE;
}

static gboolean
check_chunks (const GArray *chunks, int ndim, const int64_t *shape, GError **error)
{
  const WgChunk *chunk = (WgChunk *) chunks->data;
  int64_t missing;

  if (!wg_checked_count (shape, ndim, &missing))
    return fail_incomplete (error);
  for (guint i = 0; i < chunks->len && missing >= 0; i++)
    {
      if (!fits (&chunk[i], chunk->source->element, ndim, shape))
        return fail_incomplete (error);
      missing -= chunk[i].source->count;
    }
  return missing == 0 || fail_incomplete (error);
}

WgSource *
wg_chunks_new_source (GArray *chunks, int ndim, const int64_t *shape, GError **error)
{
  static const WgElementDecoder decoder = { .decode = read_chunked_array,
                                            .destroy = free_chunked_array };
  WgSource *first = g_array_index (chunks, WgChunk, 0).source;

  if (!check_chunks (chunks, ndim, shape, error))
    return NULL;
  if (chunks->len == 1 || ndim == 0)
    return wg_source_ref (first);

  ChunkedArray *self = g_new (ChunkedArray, 1);
  self->chunks = g_array_ref (chunks);
  self->ndim = ndim;
  self->strides[ndim - 1] = 1;
  for (int axis = ndim - 2; axis >= 0; axis--)
    self->strides[axis] = self->strides[axis + 1] * shape[axis + 1];

  WgSource *source = wg_decoded_new (&decoder, self, NULL, first->element, ndim, shape, error);
  if (source != NULL)
    source->dtype = first->dtype;
  return source;
}
