/* Reads a sparse array as a dense one. The first read writes each value and its position to a
 * spool. It does so in pages, each sorted by position, so that only one page is in memory. A read
 * then adds up the values that each page has in the wanted range. */
#include "formats/source/wg-sparse.h"

#include <pthread.h>

#include "backend/wg-half.h"
#include "base/wg-checked.h"
#include "formats/source/wg-decoded.h"
#include "formats/store/wg-spool.h"
#include "formats/wg-limits.h"

/* The records in a page. */
#define PAGE ((int64_t) 1 << 18)

/* The records in a section of a page. Each section's last position stays in memory, as an index. */
#define SECTION 256

typedef struct
{
  int64_t position;
  _Alignas(double) guint8 value[WG_MAX_ELEMENT_SIZE];
} Record;

typedef struct
{
  WgSparseParts parts;
  int ndim;
  int64_t shape[WG_MAX_RANK];
  WgStore *spool;
  int64_t spooled_at;

  pthread_mutex_t lock; /* guards the spooling; afterwards nothing changes */
  gboolean spooled;
  GError *failure;
  GArray *section_ends; /* the last position in each section */
} Sparse;

static void
free_sparse (void *data)
{
  Sparse *self = data;

  g_clear_pointer (&self->parts.starts, wg_source_unref);
  wg_source_unref (self->parts.indices);
  wg_source_unref (self->parts.values);
  wg_store_unref (self->spool);
  pthread_mutex_destroy (&self->lock);
  g_clear_error (&self->failure);
  g_array_unref (self->section_ends);
  g_free (self);
}

typedef struct
{
  Sparse *sparse;
  int64_t done; /* the records in earlier pages */
  int64_t count;
  Record *records;
} Page;

static int
compare_records (const void *a, const void *b)
{
  const Record *first = a;
  const Record *second = b;

  return (first->position > second->position) - (first->position < second->position);
}

/* Most files are sorted already, which is quick to check. */
static void
sort_page (Page *page)
{
  for (int64_t i = 1; i < page->count; i++)
    if (page->records[i].position < page->records[i - 1].position)
      {
        qsort (page->records, page->count, sizeof (Record), compare_records);
        return;
      }
}

static gboolean
spool_page (Page *page, GError **error)
{
  Sparse *self = page->sparse;
  int size = wg_element_size (self->parts.values->element);
  g_autofree guint8 *values = g_malloc (page->count * size);

  if (!wg_source_read_raw (self->parts.values, page->done, page->count, values, error))
    return FALSE;
  for (int64_t i = 0; i < page->count; i++)
    memcpy (page->records[i].value, values + i * size, size);
  sort_page (page);
  for (int64_t first = 0; first < page->count; first += SECTION)
    g_array_append_val (self->section_ends,
                        page->records[MIN (first + SECTION, page->count) - 1].position);
  return wg_spool_write (self->spool, self->spooled_at + page->done * (int64_t) sizeof (Record),
                         page->count * (int64_t) sizeof (Record), page->records, error);
}

static gboolean
add_position (int64_t position, void *user_data, GError **error)
{
  Page *page = user_data;

  page->records[page->count++].position = position;
  if (page->count < PAGE && page->done + page->count < page->sparse->parts.values->count)
    return TRUE;
  if (!spool_page (page, error))
    return FALSE;
  page->done += page->count;
  page->count = 0;
  return TRUE;
}

static gboolean
ensure_spooled (Sparse *self, GError **error)
{
  pthread_mutex_lock (&self->lock);
  if (!self->spooled && self->parts.values->count > 0)
    {
      g_autofree Record *records = g_new0 (Record, MIN (PAGE, self->parts.values->count));
      Page page = { .sparse = self, .records = records };

      wg_sparse_visit (&self->parts, self->ndim, self->shape, add_position, &page, &self->failure);
    }
  self->spooled = TRUE;
  pthread_mutex_unlock (&self->lock);

  if (self->failure != NULL)
    g_propagate_error (error, g_error_copy (self->failure));
  return self->failure == NULL;
}

#define ADD(Type) *(Type *) sum += *(const Type *) term

static void
add_real (WgElement element, void *sum, const void *term)
{
  uint16_t *half = sum;
  const uint16_t *other_half = term;

  if (element == WG_ELEMENT_FLOAT32)
    ADD (float);
  else if (element == WG_ELEMENT_FLOAT64)
    ADD (double);
  else if (element == WG_ELEMENT_FLOAT16)
    *half = wg_float_to_float16 (wg_float16_to_float (*half) + wg_float16_to_float (*other_half));
  else if (element == WG_ELEMENT_BFLOAT16)
    *half =
        wg_float_to_bfloat16 (wg_bfloat16_to_float (*half) + wg_bfloat16_to_float (*other_half));
  else if (element == WG_ELEMENT_BOOL)
    *(guint8 *) sum |= *(const guint8 *) term;
  else if (wg_element_size (element) == 8)
    ADD (uint64_t);
  else if (wg_element_size (element) == 4)
    ADD (uint32_t);
  else if (wg_element_size (element) == 2)
    ADD (uint16_t);
  else
    ADD (uint8_t);
}

static void
add_element (WgElement element, guint8 *sum, const guint8 *term)
{
  WgElement part = wg_element_part (element);

  for (int offset = 0; offset < wg_element_size (element); offset += wg_element_size (part))
    add_real (part, sum + offset, term + offset);
}

/* The first section from @low up to @high that ends at or after @position. */
static int64_t
find_section (const Sparse *self, int64_t low, int64_t high, int64_t position)
{
  while (low < high)
    {
      int64_t middle = low + (high - low) / 2;

      if (g_array_index (self->section_ends, int64_t, middle) < position)
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}

static gboolean
add_page (const Sparse *self, int64_t page_start, int64_t first, int64_t count, guint8 *values,
          GError **error)
{
  WgElement element = self->parts.values->element;
  int64_t page_end = MIN (page_start + PAGE, self->parts.values->count);
  int64_t section = find_section (self, page_start / SECTION, wg_div_up (page_end, SECTION), first);
  int size = wg_element_size (element);
  Record records[SECTION];

  for (int64_t start = section * SECTION; start < page_end; start += SECTION)
    {
      int64_t n_records = MIN (SECTION, page_end - start);

      if (!wg_store_read (self->spool, self->spooled_at + start * (int64_t) sizeof (Record),
                          n_records * (int64_t) sizeof (Record), records, error))
        return FALSE;
      for (const Record *record = records; record < records + n_records; record++)
        {
          if (record->position >= first + count)
            return TRUE;
          if (record->position >= first)
            add_element (element, values + (record->position - first) * size, record->value);
        }
    }
  return TRUE;
}

static gboolean
read_dense (void *data, int64_t first, int64_t count, void *values, GError **error)
{
  Sparse *self = data;

  if (!ensure_spooled (self, error))
    return FALSE;
  memset (values, 0, count * wg_element_size (self->parts.values->element));
  for (int64_t start = 0; start < self->parts.values->count; start += PAGE)
    if (!add_page (self, start, first, count, values, error))
      return FALSE;
  return TRUE;
}

static gboolean
check_size (const WgSparseParts *parts, int ndim, const int64_t *shape, GError **error)
{
  const WgSource *values = parts->values;
  int64_t count;

  if (!wg_checked_count (shape, ndim, &count))
    return wg_fail (error, WG_ERROR_FORMAT, _ ("Its shape is negative or impossibly large."));

  /* A view that repeats its values could fill the spool from a tiny file. FP8 is refused because
   * its values cannot be summed. */
  gboolean repeats = values->count > MAX (values->store->size, parts->indices->store->size);
  gboolean is_float8 =
      wg_element_kind (values->element) == WG_KIND_FLOAT && wg_element_size (values->element) == 1;
  if (count > WG_MAX_SPARSE_ELEMENTS || values->count > WG_MAX_SPARSE_VALUES || repeats
      || is_float8)
    return wg_fail (error, WG_ERROR_LIMIT, _ ("It is too large to be read as a dense tensor."));
  return TRUE;
}

WgSource *
wg_sparse_new_source (const WgSparseParts *parts, int ndim, const int64_t *shape, WgStore *spool,
                      GError **error)
{
  static const WgElementDecoder decoder = { .decode = read_dense, .destroy = free_sparse };

  if (!check_size (parts, ndim, shape, error) || !wg_sparse_check (parts, ndim, shape, error))
    return NULL;

  Sparse *self = g_new0 (Sparse, 1);
  self->parts = *parts;
  if (parts->starts != NULL)
    wg_source_ref (parts->starts);
  wg_source_ref (parts->indices);
  wg_source_ref (parts->values);
  self->ndim = ndim;
  memcpy (self->shape, shape, ndim * sizeof *shape);
  self->spool = wg_store_ref (spool);
  self->spooled_at = wg_spool_reserve (spool, parts->values->count * (int64_t) sizeof (Record));
  self->section_ends = g_array_new (FALSE, FALSE, sizeof (int64_t));
  pthread_mutex_init (&self->lock, NULL);
  return wg_decoded_new (&decoder, self, parts->values->store, parts->values->element, ndim, shape,
                         error);
}
