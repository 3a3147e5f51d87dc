/* Indexing, reshaping, joining and converting arrays. */
#include "ops/wg-join.h"
#include "ops/wg-reduce.h"
#include "script/numpy/wg-numpy.h"

typedef enum
{
  COPY_SAME_SHAPE,
  COPY_FLAT,
  COPY_FLAT_IF_NEEDED,
} Copy;

typedef enum
{
  JOIN_ALONG_AXIS,
  JOIN_NEW_AXIS,
  JOIN_ROWS,
  JOIN_COLUMNS,
} Join;

/* Unlike PyTorch, NumPy reads a list as one index, uint8 as positions, and an integer beside an
 * array as another array. */
static int
read_indices (WgScope *s, WgValue key, WgIndex *indices)
{
  g_auto (WgValue) tuple =
      key.type == &wg_list_type ? wg_tuple_of (wg_value_ref (key)) : wg_value_ref (key);
  int count = wg_value_to_indices (s, tuple, indices);
  gboolean advanced = FALSE;

  for (int i = 0; i < count; i++)
    {
      WgIndex *index = &indices[i];

      if (index->kind == WG_INDEX_SLICE && index->step < 0)
        wg_scope_fail (s, WG_ERROR_UNSUPPORTED,
                       _ ("the notation has no slices of arrays with a negative step"));
      if (index->kind == WG_INDEX_TENSOR && index->tensor->dtype == WG_DTYPE_UINT8)
        index->tensor = wg_cast (s, index->tensor, WG_DTYPE_INT64);
      advanced |= index->kind == WG_INDEX_TENSOR && index->tensor && index->tensor->ndim > 0;
    }
  for (int i = 0; advanced && i < count; i++)
    if (indices[i].kind == WG_INDEX_INTEGER)
      indices[i] = (WgIndex){ .kind = WG_INDEX_TENSOR,
                              .tensor = wg_reshape_to (
                                  s, wg_array_from (s, wg_value_int (indices[i].start)), 1) };
  return count;
}

WgValue
wg_array_get_item (WgValue self, WgValue key, GError **error)
{
  g_auto (WgScope) s = WG_NUMPY_SCOPE;
  WgIndex indices[WG_MAX_INDICES];
  int count = read_indices (&s, key, indices);
  gboolean has_ellipsis = FALSE;

  for (int i = 0; i < count; i++)
    has_ellipsis |= indices[i].kind == WG_INDEX_ELLIPSIS;
  /* With an ellipsis, NumPy gives an array even for a single element. */
  WgTensor *result = wg_index (&s, self.pointer, indices, count);
  if (has_ellipsis)
    return wg_array_finish (&s, result, error);
  return wg_array_finish_reduced (&s, result, error);
}

gboolean
wg_array_set_item (WgValue self, WgValue key, WgValue value, GError **error)
{
  g_auto (WgScope) s = WG_NUMPY_SCOPE;
  WgTensor *x = self.pointer;
  WgIndex indices[WG_MAX_INDICES];

  if (value.type == NULL)
    return wg_raise_false (error, WG_RAISE_VALUE, _ ("an array's elements cannot be deleted"));

  int count = read_indices (&s, key, indices);
  WgTensor *values = wg_array_copy_from (&s, value, x->dtype);
  WgTensor *result = wg_index_put (&s, x, indices, count, values, FALSE);
  g_auto (WgValue) stored = wg_array_finish (&s, result, error);
  return stored.type != NULL;
}

static WgValue
numpy_reshape (const WgCall *call, GError **error)
{
  g_auto (WgScope) s = WG_NUMPY_SCOPE;
  WgIntegers shape;
  WgValue value;

  if (!wg_call_parse (call, error, "v S:shape", &value, &shape))
    return WG_NO_VALUE;
  return wg_array_finish (&s, wg_reshape (&s, wg_array_from (&s, value), shape.values, shape.count),
                          error);
}

static WgValue
numpy_transpose (const WgCall *call, GError **error)
{
  g_auto (WgScope) s = WG_NUMPY_SCOPE;
  WgIntegers axes = { .count = -1 };
  WgValue value;

  if (!wg_call_parse (call, error, "v:a | S:axes", &value, &axes))
    return WG_NO_VALUE;

  WgTensor *x = wg_array_from (&s, value);
  if (x && axes.count < 0)
    for (axes.count = 0; axes.count < x->ndim; axes.count++)
      axes.values[axes.count] = x->ndim - 1 - axes.count;
  return wg_array_finish (&s, wg_permute (&s, x, axes.values, axes.count), error);
}

static WgValue
numpy_squeeze (const WgCall *call, GError **error)
{
  g_auto (WgScope) s = WG_NUMPY_SCOPE;
  WgIntegers axes = { 0 };
  WgValue value;

  if (!wg_call_parse (call, error, "v:a | I:axis", &value, &axes))
    return WG_NO_VALUE;

  WgTensor *x = wg_array_from (&s, value);
  WgTensor *result =
      x ? wg_squeeze (&s, x, wg_dims_from_list (&s, axes.values, axes.count, x->ndim)) : NULL;
  if (result && axes.count > 0 && result->ndim != x->ndim - axes.count)
    wg_scope_fail (&s, WG_ERROR_VALUE, _ ("only an axis of size one can be squeezed"));
  return wg_array_finish (&s, result, error);
}

static WgValue
numpy_expand_dims (const WgCall *call, GError **error)
{
  g_auto (WgScope) s = WG_NUMPY_SCOPE;
  WgValue value;
  int64_t axis;

  if (!wg_call_parse (call, error, "v:a i:axis", &value, &axis))
    return WG_NO_VALUE;
  return wg_array_finish (&s, wg_unsqueeze (&s, wg_array_from (&s, value), axis), error);
}

static WgValue
numpy_copy (const WgCall *call, GError **error)
{
  g_auto (WgScope) s = WG_NUMPY_SCOPE;
  Copy kind = call->function->data;
  WgValue value;

  if (!wg_call_parse (call, error, "v:a", &value))
    return WG_NO_VALUE;

  WgTensor *x = wg_array_from (&s, value);
  /* Unlike the method, np.copy() keeps the order in memory. */
  if (kind == COPY_SAME_SHAPE && !call->is_method)
    x = wg_clone (&s, x);
  else if (x && (kind != COPY_FLAT_IF_NEEDED || !wg_layout_is_contiguous (&x->layout)))
    x = wg_copy (&s, wg_empty (&s, x->device, x->dtype, x->shape, x->ndim), x);
  return wg_array_finish (&s, kind == COPY_SAME_SHAPE ? x : wg_flatten (&s, x, 0, -1), error);
}

static void
add_leading_axes (WgScope *s, WgTensor **parts, int count, int least_ndim)
{
  for (int i = 0; i < count; i++)
    while (parts[i] && parts[i]->ndim < least_ndim)
      parts[i] = wg_unsqueeze (s, parts[i], 0);
}

/* @parts ends with NULL. */
static WgTensor *
join (WgScope *s, Join kind, WgTensor **parts, int count, int64_t axis)
{
  switch (kind)
    {
    case JOIN_NEW_AXIS:
      return wg_stack (s, parts, count, axis);
    case JOIN_ROWS:
      add_leading_axes (s, parts, count, 2);
      return wg_cat (s, parts, count, 0);
    case JOIN_COLUMNS:
      add_leading_axes (s, parts, count, 1);
      return wg_cat (s, parts, count, parts[0] && parts[0]->ndim > 1 ? 1 : 0);
    default:
      return wg_cat (s, parts, count, axis);
    }
}

static WgValue
numpy_join (const WgCall *call, GError **error)
{
  g_auto (WgScope) s = WG_NUMPY_SCOPE;
  Join kind = call->function->data;
  gboolean has_axis = kind == JOIN_ALONG_AXIS || kind == JOIN_NEW_AXIS;
  WgValue arrays;
  int64_t axis = 0;

  if (wg_call_peek (call, 1, "axis").type == &wg_none_type)
    return wg_raise (error, WG_RAISE_MISSING, _ ("%s() has no argument '%s' in the notation"),
                     call->function->name, "axis=None");
  if (!wg_call_parse (call, error, has_axis ? "v:arrays | i:axis" : "v:tup", &arrays, &axis))
    return WG_NO_VALUE;

  g_auto (WgValue) list = wg_sequence_collect (&wg_list_type, arrays, error);
  if (list.type == NULL)
    return WG_NO_VALUE;

  const WgSequence *items = list.pointer;
  g_autofree WgTensor **parts = g_new0 (WgTensor *, items->length + 1);
  if (!wg_array_unify (&s, items->items, items->length, parts))
    return wg_array_finish (&s, NULL, error);
  return wg_array_finish (&s, join (&s, kind, parts, items->length, axis), error);
}

/* Two views of one storage may interleave without touching. So this marks the first one's elements
 * in a map of the storage, and looks for a mark under the second. */
static WgValue
numpy_shares_memory (const WgCall *call, GError **error)
{
  g_auto (WgScope) s = WG_NUMPY_SCOPE;
  WgValue first;
  WgValue second;

  if (!wg_call_parse (call, error, "v v", &first, &second))
    return WG_NO_VALUE;

  WgTensor *a = wg_array_from (&s, first);
  WgTensor *b = wg_array_from (&s, second);
  if (b == NULL || a->storage != b->storage)
    return wg_scope_finish_value (&s, wg_value_bool (FALSE), error);
  wg_check_same_dtype (&s, "shares_memory", a, b);

  WgTensor *marks = wg_zeros (&s, a->device, WG_DTYPE_BOOL,
                              &(int64_t){ a->storage->bytes / wg_dtype_size (a->dtype) }, 1);
  wg_fill (&s, wg_as_strided (&s, marks, &a->layout), wg_bool (&s, TRUE));

  WgTensor *any = wg_reduce (&s, WG_REDUCE_ANY, wg_as_strided (&s, marks, &b->layout), WG_ALL_DIMS,
                             FALSE, NULL);
  return wg_scope_finish_value (&s, wg_value_bool (wg_item_int (&s, any)), error);
}

static WgValue
array_astype (const WgCall *call, GError **error)
{
  g_auto (WgScope) s = WG_NUMPY_SCOPE;
  WgValue self;
  WgDtype dtype;

  if (!wg_call_parse (call, error, "v &:dtype", &self, wg_array_to_dtype, &dtype))
    return WG_NO_VALUE;
  WgTensor *result = wg_array_copy_from (&s, self, dtype);
  if (self.type == &wg_array_type)
    return wg_array_finish (&s, result, error);
  return wg_array_finish_reduced (&s, result, error);
}

static WgValue
array_item (const WgCall *call, GError **error)
{
  g_auto (WgScope) s = WG_NUMPY_SCOPE;
  WgValue self;

  if (!wg_call_parse (call, error, "v", &self))
    return WG_NO_VALUE;

  WgValue number = wg_tensor_to_number (&s, self.pointer);
  return s.error ? wg_array_finish (&s, NULL, error) : number;
}

static WgValue
array_tolist (const WgCall *call, GError **error)
{
  g_auto (WgScope) s = WG_NUMPY_SCOPE;
  WgValue self;

  if (!wg_call_parse (call, error, "v", &self))
    return WG_NO_VALUE;

  WgValue list = wg_tensor_to_list (&s, self.pointer);
  return s.error ? wg_array_finish (&s, NULL, error) : list;
}

static WgValue
array_fill (const WgCall *call, GError **error)
{
  WgValue self;
  WgValue value;

  if (!wg_call_parse (call, error, "v v", &self, &value))
    return WG_NO_VALUE;
  /* A scalar cannot change, and NumPy fills a copy of it. */
  if (self.type != &wg_array_type)
    return WG_NONE;
  return wg_value_done (wg_array_set_item (self, WG_ELLIPSIS, value, error));
}

const WgFunction wg_array_reshapings[] = {
  { "copy", numpy_copy, COPY_SAME_SHAPE },
  { "ravel", numpy_copy, COPY_FLAT_IF_NEEDED },
  { "reshape", numpy_reshape },
  { "squeeze", numpy_squeeze },
  { "transpose", numpy_transpose },
  { NULL },
};

const WgFunction wg_array_own_methods[] = {
  { "astype", array_astype }, { "fill", array_fill },     { "flatten", numpy_copy, COPY_FLAT },
  { "item", array_item },     { "tolist", array_tolist }, { NULL },
};

void
wg_numpy_fill_shapes (WgModule *numpy)
{
  static const WgFunction functions[] = {
    { "concatenate", numpy_join, JOIN_ALONG_AXIS },
    { "expand_dims", numpy_expand_dims },
    { "hstack", numpy_join, JOIN_COLUMNS },
    { "shares_memory", numpy_shares_memory },
    { "stack", numpy_join, JOIN_NEW_AXIS },
    { "vstack", numpy_join, JOIN_ROWS },
    { NULL },
  };

  wg_module_add_functions (numpy, wg_array_reshapings);
  wg_module_add_functions (numpy, functions);
}
