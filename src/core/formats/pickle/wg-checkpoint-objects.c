/* Turns Python's numbers into sources: alone, in lists, and in NumPy's arrays of objects. */
#include <math.h>

#include "base/wg-checked.h"
#include "formats/pickle/wg-checkpoint.h"
#include "formats/store/wg-spool.h"

/* A list takes the last of these types that any of its numbers needs. */
typedef enum
{
  NUMBER_BOOL,
  NUMBER_INTEGER,
  NUMBER_REAL,
  NUMBER_COMPLEX,
} NumberKind;

static const WgElement elements[] = {
  [NUMBER_BOOL] = WG_ELEMENT_BOOL,
  [NUMBER_INTEGER] = WG_ELEMENT_INT64,
  [NUMBER_REAL] = WG_ELEMENT_FLOAT64,
  [NUMBER_COMPLEX] = WG_ELEMENT_COMPLEX128,
};

typedef struct
{
  NumberKind kind;
  int64_t integer;
  double parts[2]; /* real and imaginary */
} Number;

static WgSource *
find_scalar (WgCheckpoint *self, const WgPickled *value)
{
  g_auto (WgPickledArray) array = WG_PICKLED_ARRAY_INIT;

  if (g_str_equal (wg_pickled_get_callee (value), "scalar"))
    wg_rebuild_scalar (self, value, &array);
  if (array.source == NULL || array.source->count != 1)
    return NULL;
  return g_steal_pointer (&array.source);
}

static gboolean
read_scalar (WgSource *source, Number *number)
{
  WgElementKind kind = wg_element_kind (source->element);
  WgElement part = wg_element_part (source->element);
  _Alignas(double) guint8 raw[WG_MAX_ELEMENT_SIZE];

  if (!wg_source_read_raw (source, 0, 1, raw, NULL))
    return FALSE;
  wg_element_to_doubles (part, raw, kind == WG_KIND_COMPLEX ? 2 : 1, number->parts);
  if (kind == WG_KIND_COMPLEX)
    number->kind = NUMBER_COMPLEX;
  else if (kind == WG_KIND_FLOAT || (kind == WG_KIND_UNSIGNED && number->parts[0] >= 0x1p63))
    number->kind = NUMBER_REAL;
  else
    {
      number->kind = kind == WG_KIND_BOOL ? NUMBER_BOOL : NUMBER_INTEGER;
      if (wg_element_size (part) == sizeof number->integer)
        memcpy (&number->integer, raw, sizeof number->integer);
      else
        number->integer = (int64_t) number->parts[0];
    }
  return TRUE;
}

/* A signalling NaN, "sNaN", is the one text that strtod() does not know. */
static double
parse_decimal (const char *text)
{
  return strstr (text, "NaN") != NULL ? NAN : g_ascii_strtod (text, NULL);
}

static gboolean
read_number (WgCheckpoint *self, const WgPickled *value, Number *number)
{
  const WgPickled *real = wg_pickled_get_argument (value, 0);
  const WgPickled *imaginary = wg_pickled_get_argument (value, 1);

  *number = (Number){ .kind = NUMBER_REAL };
  if (value->kind == WG_PICKLED_FLOAT)
    number->parts[0] = value->real;
  else if (value->kind == WG_PICKLED_INT)
    *number = (Number){ .kind = NUMBER_INTEGER,
                        .integer = value->integer,
                        .parts = { (double) value->integer } };
  else if (value->kind == WG_PICKLED_BOOL)
    *number = (Number){ .kind = NUMBER_BOOL,
                        .integer = value->integer,
                        .parts = { (double) value->integer } };
  else if (g_str_equal (wg_pickled_get_callee (value), "Decimal")
           && wg_pickled_get_text (real) != NULL)
    number->parts[0] = parse_decimal (real->text);
  else if (g_str_equal (wg_pickled_get_callee (value), "complex")
           && wg_pickled_is (real, WG_PICKLED_FLOAT) && wg_pickled_is (imaginary, WG_PICKLED_FLOAT))
    *number = (Number){ .kind = NUMBER_COMPLEX, .parts = { real->real, imaginary->real } };
  else
    {
      g_autoptr (WgSource) scalar = find_scalar (self, value);

      return scalar != NULL && read_scalar (scalar, number);
    }
  return TRUE;
}

/* In an array, None is a missing number, which NumPy too converts to NaN. */
static gboolean
read_element (WgCheckpoint *self, const WgPickled *value, gboolean allows_none, Number *number)
{
  *number = (Number){ .kind = NUMBER_REAL, .parts = { NAN } };
  if (!wg_pickle_heap_step (self->heap, NULL))
    return FALSE;
  if (allows_none && value->kind == WG_PICKLED_NONE)
    return TRUE;
  return read_number (self, value, number);
}

static void
store_number (const Number *number, NumberKind kind, guint8 *raw)
{
  if (kind == NUMBER_BOOL)
    *raw = number->integer != 0;
  else if (kind == NUMBER_INTEGER)
    memcpy (raw, &number->integer, sizeof number->integer);
  else
    memcpy (raw, number->parts, wg_element_size (elements[kind]));
}

/* If the spool cannot be written, the numbers stay in memory. Leaving them out could hide a NaN. */
static WgSource *
keep_numbers (WgCheckpoint *self, WgElement element, int ndim, const int64_t *shape, GBytes *raw)
{
  int64_t offset = self->spool->size;
  gsize size;
  const void *data = g_bytes_get_data (raw, &size);

  if (wg_spool_append (self->spool, (int64_t) size, data, NULL))
    return wg_source_new (self->spool, element, ndim, shape, NULL, offset, NULL);

  g_autoptr (WgStore) store = wg_store_new_bytes (raw);
  return wg_source_new (store, element, ndim, shape, NULL, 0, NULL);
}

/* An array of @values, in the narrowest type that holds them all. NULL if any is no number. */
static WgSource *
pack_numbers (WgCheckpoint *self, WgPickled *const *values, int64_t count, gboolean allows_none,
              int ndim, const int64_t *shape)
{
  NumberKind kind = count > 0 ? NUMBER_BOOL : NUMBER_REAL;
  Number number;

  for (int64_t i = 0; i < count; i++)
    {
      if (!read_element (self, values[i], allows_none, &number))
        return NULL;
      kind = MAX (kind, number.kind);
    }

  int size = wg_element_size (elements[kind]);
  guint8 *raw = g_malloc (count * size);
  g_autoptr (GBytes) bytes = g_bytes_new_take (raw, count * size);
  for (int64_t i = 0; i < count; i++)
    {
      if (!read_element (self, values[i], allows_none, &number))
        return NULL;
      store_number (&number, kind, raw + i * size);
    }
  return keep_numbers (self, elements[kind], ndim, shape, bytes);
}

/* No type holds an integer such as a seed of 128 bits, so it is compared by its bytes. */
static WgSource *
view_huge_integer (WgCheckpoint *self, const WgPickled *value)
{
  WgSource *bytes =
      wg_source_new (self->pickle, WG_ELEMENT_UINT8, 1, &value->length, NULL, value->offset, NULL);

  if (bytes != NULL)
    bytes->is_huge_integer = TRUE;
  return bytes;
}

WgSource *
wg_checkpoint_find_number (WgCheckpoint *self, const WgPickled *value)
{
  if (value->kind == WG_PICKLED_OTHER && value->length > 0)
    return view_huge_integer (self, value);

  WgSource *scalar = find_scalar (self, value);
  if (scalar != NULL)
    return scalar;
  return pack_numbers (self, (WgPickled **) &value, 1, FALSE, 0, NULL);
}

WgSource *
wg_checkpoint_find_numbers (WgCheckpoint *self, const WgPickled *sequence)
{
  int64_t count = sequence->count;

  return pack_numbers (self, sequence->children, count, FALSE, 1, &count);
}

typedef struct
{
  int64_t n_missing; /* None */
  int64_t n_nan;
  int64_t n_text;
  int64_t n_containers;
  int64_t n_objects; /* results of calls, NumPy's scalars included */
} KindCounts;

static gboolean
count_kinds (WgCheckpoint *self, const WgPickled *list, KindCounts *counts, GError **error)
{
  for (guint32 i = 0; i < list->count; i++)
    {
      const WgPickled *value = list->children[i];

      if (!wg_pickle_heap_step (self->heap, error))
        return FALSE;
      counts->n_missing += value->kind == WG_PICKLED_NONE;
      counts->n_nan += value->kind == WG_PICKLED_FLOAT && isnan (value->real);
      counts->n_text += value->kind == WG_PICKLED_TEXT || value->kind == WG_PICKLED_BYTES;
      counts->n_containers += value->kind >= WG_PICKLED_TUPLE && value->kind <= WG_PICKLED_DICT;
      counts->n_objects += value->kind >= WG_PICKLED_OBJECT;
    }
  return TRUE;
}

/* A matrix of plain objects is a table with text in some columns, so each column becomes an
 * array. */
static WgPickled *
split_columns (WgCheckpoint *self, const WgPickled *list, const int64_t *shape)
{
  WgPickled *columns = wg_pickle_heap_new_value (self->heap, WG_PICKLED_LIST);

  for (int64_t column = 0; column < shape[1]; column++)
    {
      WgPickledArray array = { .dtype = "object", .ndim = 1, .shape = { shape[0] } };
      WgPickled *values = wg_pickle_heap_new_value (self->heap, WG_PICKLED_LIST);

      for (int64_t row = 0; row < shape[0]; row++)
        wg_checkpoint_append (self, values, NULL, list->children[row * shape[1] + column]);
      wg_checkpoint_rebuild_objects (self, values, &array);
      wg_checkpoint_append (self, columns, NULL, wg_checkpoint_wrap (self, &array));
      if (!wg_pickle_heap_step (self->heap, NULL))
        return NULL;
    }
  return columns;
}

/* The elements as lists within lists. An element that is a list of numbers becomes an array. */
static WgPickled *
nest (WgCheckpoint *self, WgPickled *const *values, int64_t count, int ndim, const int64_t *shape)
{
  if (ndim == 0)
    {
      WgPickledArray array = WG_PICKLED_ARRAY_INIT;

      if (wg_pickled_is_sequence (*values))
        array.source = wg_checkpoint_find_numbers (self, *values);
      return array.source != NULL ? wg_checkpoint_wrap (self, &array) : *values;
    }

  WgPickled *list = wg_pickle_heap_new_value (self->heap, WG_PICKLED_LIST);
  int64_t inner = count / shape[0];
  for (int64_t i = 0; i < shape[0]; i++)
    {
      WgPickled *child = nest (self, values + i * inner, inner, ndim - 1, shape + 1);

      if (child == NULL || !wg_pickle_heap_step (self->heap, NULL))
        return NULL;
      wg_checkpoint_append (self, list, NULL, child);
    }
  return list;
}

void
wg_checkpoint_rebuild_objects (WgCheckpoint *self, const WgPickled *list, WgPickledArray *array)
{
  KindCounts counts = { 0 };
  int64_t count;

  if (array->ndim < 0 || !wg_checked_count (array->shape, array->ndim, &count)
      || count != list->count || !count_kinds (self, list, &counts, &array->failure))
    return;

  /* pandas marks a missing word with NaN. */
  int64_t n_blank = counts.n_missing + (counts.n_text > 0 ? counts.n_nan : 0);
  array->is_text = count > 0 && counts.n_text + n_blank == count;
  if (!array->is_text)
    array->source = pack_numbers (self, list->children, count, TRUE, array->ndim, array->shape);
  if (array->is_text || array->source != NULL || count == 0)
    return;

  if (array->ndim == 2 && counts.n_containers + counts.n_objects == 0)
    array->parts = split_columns (self, list, array->shape);
  else
    array->parts = nest (self, list->children, count, array->ndim, array->shape);

  /* This matters only if the parts list no number. Then a saved dict or object holds only text. But
   * an array of objects of an unknown class, such as Fraction, may be numbers that were not
   * read. */
  array->is_text = array->parts != NULL && (array->ndim == 0 || counts.n_objects == 0);
  wg_pickled_array_fail (array, WG_ERROR_UNSUPPORTED,
                         _ ("It holds pickled Python objects, not numbers."));
}
