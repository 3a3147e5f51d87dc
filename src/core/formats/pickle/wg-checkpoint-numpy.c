/* NumPy's arrays and scalars inside a pickle. */
#include "formats/pickle/wg-checkpoint.h"
#include "formats/wg-npy.h"
#include "formats/wg-spool.h"

/* The state that _reconstruct's array is given. */
enum
{
  STATE_SHAPE = 1,
  STATE_DTYPE,
  STATE_FORTRAN,
  STATE_DATA,
};

/* Before protocol 3, bytes are pickled as the UTF-8 of their Latin-1 reading. */
static WgStore *
decode_latin1 (WgCheckpoint *self, const WgPickled *text, GError **error)
{
  int64_t start = self->spool->size;
  guint8 piece[16384], lead = 0;

  for (int64_t done = 0; done < text->length; done += sizeof piece)
    {
      int64_t length = MIN ((int64_t) sizeof piece, text->length - done), kept = 0;

      if (!wg_store_read (self->pickle, text->offset + done, length, piece, error))
        return NULL;
      for (int64_t i = 0; i < length; i++)
        if (piece[i] >= 0xc0)
          lead = piece[i];
        else
          piece[kept++] = piece[i] < 0x80 ? piece[i] : (guint8) (lead << 6 | (piece[i] & 0x3f));
      if (!wg_spool_append (self->spool, kept, piece, error))
        return NULL;
    }
  return wg_store_new_range (self->spool, start, self->spool->size - start);
}

WgStore *
wg_checkpoint_get_bytes (WgCheckpoint *self, const WgPickled *value, GError **error)
{
  static const WgPickled empty = { WG_PICKLED_BYTES };

  if (g_str_equal (wg_pickled_get_callee (value), "bytearray")
      || g_str_equal (wg_pickled_get_callee (value), "bytes"))
    value =
        wg_pickled_get_argument (value, 0) != NULL ? wg_pickled_get_argument (value, 0) : &empty;
  if (g_str_equal (wg_pickled_get_callee (value), "encode"))
    value = wg_pickled_get_argument (value, 0);
  if (!wg_pickled_is (value, WG_PICKLED_BYTES) && !wg_pickled_is (value, WG_PICKLED_TEXT))
    return wg_fail_null (error, WG_ERROR_FORMAT, _ ("Its data are not in the pickle."));

  WgStore *store = g_hash_table_lookup (self->embedded, value);
  if (store != NULL)
    return store;
  store = value->kind == WG_PICKLED_TEXT
              ? decode_latin1 (self, value, error)
              : wg_store_new_range (self->pickle, value->offset, value->length);
  if (store != NULL)
    g_hash_table_insert (self->embedded, (void *) value, store);
  return store;
}

/* A dtype is called with a code such as "f4", and its state holds the byte order. */
static gboolean
parse_dtype (const WgPickled *dtype, WgNumpyType *type, GError **error)
{
  const char *code = wg_pickled_get_text (wg_pickled_get_argument (dtype, 0));
  const WgPickled *state = wg_pickled_get (dtype, WG_OBJECT_STATE);
  const char *order = wg_pickled_get_text (wg_pickled_get (state, 1));
  g_autofree char *text = code != NULL && order != NULL ? g_strconcat (order, code, NULL) : NULL;

  *type = (WgNumpyType){ 0 };
  if (text == NULL || wg_pickled_is (wg_pickled_get (state, 3), WG_PICKLED_TUPLE)
      || !wg_numpy_type_parse (text, type))
    return wg_fail (error, WG_ERROR_UNSUPPORTED, _ ("Its type is not one that Warpglass decodes."));
  return type->unsupported == NULL
         || wg_fail (error, WG_ERROR_UNSUPPORTED, "%s", type->unsupported);
}

static void
rebuild (WgCheckpoint *self, const WgPickled *dtype, gboolean fortran, const WgPickled *data,
         WgPickledArray *array)
{
  int64_t strides[WG_MAX_RANK];
  WgNumpyType type;
  WgStore *store = parse_dtype (dtype, &type, &array->failure)
                       ? wg_checkpoint_get_bytes (self, data, &array->failure)
                       : NULL;

  array->dtype = type.name;
  if (store == NULL)
    return;
  if (array->ndim < 0)
    {
      g_set_error (&array->failure, WG_ERROR, WG_ERROR_FORMAT,
                   _ ("Its shape is not a list of at most %d integers."), WG_MAX_RANK);
      return;
    }
  wg_numpy_strides (array->ndim, array->shape, type.size, fortran, strides);
  array->source =
      wg_source_new (store, type.element, array->ndim, array->shape, strides, 0, &array->failure);
  if (array->source != NULL)
    array->source->swapped = type.swapped;
}

gboolean
wg_checkpoint_find_ndarray (WgCheckpoint *self, const WgPickled *value, WgPickledArray *array)
{
  const WgPickled *state = wg_pickled_get (value, WG_OBJECT_STATE),
                  *fortran = wg_pickled_get (state, STATE_FORTRAN);

  if (g_str_equal (wg_pickled_get_callee (value), "_reconstruct")
      && (wg_pickled_is (fortran, WG_PICKLED_BOOL) || wg_pickled_is (fortran, WG_PICKLED_INT)))
    {
      array->ndim =
          wg_pickled_get_integers (wg_pickled_get (state, STATE_SHAPE), array->shape, WG_MAX_RANK);
      rebuild (self, wg_pickled_get (state, STATE_DTYPE), fortran->integer != 0,
               wg_pickled_get (state, STATE_DATA), array);
      return TRUE;
    }
  if (g_str_equal (wg_pickled_get_callee (value), "_mareconstruct"))
    {
      array->ndim =
          wg_pickled_get_integers (wg_pickled_get (state, STATE_SHAPE), array->shape, WG_MAX_RANK);
      g_set_error (&array->failure, WG_ERROR, WG_ERROR_UNSUPPORTED,
                   _ ("It is a masked array. Save it after filled()."));
      return TRUE;
    }
  if (!g_str_equal (wg_pickled_get_callee (value), "_frombuffer"))
    return FALSE;

  /* Protocol 5 passes (data, dtype, shape, order); order "K" adds the axes' order in memory. */
  const char *order = wg_pickled_get_text (wg_pickled_get_argument (value, 3));
  array->ndim =
      wg_pickled_get_integers (wg_pickled_get_argument (value, 2), array->shape, WG_MAX_RANK);
  if (g_strcmp0 (order, "C") == 0 || g_strcmp0 (order, "F") == 0)
    rebuild (self, wg_pickled_get_argument (value, 1), *order == 'F',
             wg_pickled_get_argument (value, 0), array);
  else
    g_set_error (&array->failure, WG_ERROR, WG_ERROR_UNSUPPORTED,
                 _ ("Its axes are in neither C nor Fortran order."));
  return TRUE;
}

WgItem *
wg_checkpoint_find_scalar (WgCheckpoint *self, const WgPickled *value)
{
  WgPickledArray array = { .ndim = 0 };
  double real;

  if (!g_str_equal (wg_pickled_get_callee (value), "scalar"))
    return NULL;
  rebuild (self, wg_pickled_get_argument (value, 0), FALSE, wg_pickled_get_argument (value, 1),
           &array);
  g_clear_error (&array.failure);

  g_autoptr (WgSource) source = array.source;
  g_autofree char *text = NULL;
  if (source == NULL || !wg_source_read_doubles (source, 0, 1, &real, NULL)
      || !wg_source_read_text (source, 0, &text, NULL, NULL))
    return NULL;

  WgElementKind kind = wg_element_kind (source->element);
  g_autoptr (WgItem) item = wg_item_new (kind == WG_KIND_FLOAT  ? WG_ITEM_FLOAT
                                         : kind == WG_KIND_BOOL ? WG_ITEM_BOOL
                                                                : WG_ITEM_INT);
  if (kind == WG_KIND_FLOAT)
    item->real = real;
  else if (kind == WG_KIND_BOOL)
    item->integer = real != 0;
  else if (!g_ascii_string_to_signed (text, 10, G_MININT64, G_MAXINT64, &item->integer, NULL))
    return NULL;
  return g_steal_pointer (&item);
}
