/* Between Python's numbers and nested lists, and tensors. */
#include "backend/wg-convert.h"
#include "script/torch/wg-binding.h"

WgTensor *
wg_value_to_operand (WgScope *s, WgValue value)
{
  if (value.type == &wg_tensor_type)
    return value.pointer;
  if (wg_value_is_a (value, &wg_array_scalar_type))
    value = wg_tensor_to_number (s, value.pointer);
  if (value.type == &wg_float_type)
    return wg_float (s, wg_float_get (value));
  if (value.type == &wg_int_type)
    return wg_int (s, value.integer);
  return value.type == &wg_bool_type ? wg_bool (s, value.integer) : NULL;
}

static WgValue
read_element (const WgTensor *host, int64_t at)
{
  if (wg_dtype_is_float (host->dtype))
    return wg_value_float (wg_tensor_read_double (host, at));
  if (host->dtype == WG_DTYPE_BOOL)
    return wg_value_bool (wg_tensor_read_int (host, at));
  return wg_value_int (wg_tensor_read_int (host, at));
}

static gboolean
check_dense (WgScope *s, const WgTensor *x)
{
  if (!s->error && wg_tensor_is_sparse (x))
    wg_scope_fail (s, WG_ERROR_UNSUPPORTED,
                   _ ("This tensor is sparse. Call .to_dense() on it first."));
  return !s->error;
}

WgValue
wg_tensor_to_number (WgScope *s, WgTensor *x)
{
  WgValue number;

  if (!check_dense (s, x))
    return WG_NO_VALUE;
  if (wg_dtype_is_float (x->dtype))
    number = wg_value_float (wg_item_double (s, x));
  else if (x->dtype == WG_DTYPE_BOOL)
    number = wg_value_bool (wg_item_int (s, x));
  else
    number = wg_value_int (wg_item_int (s, x));
  return s->error ? WG_NO_VALUE : number;
}

static WgValue
list_dimension (const WgTensor *host, int dim, int64_t offset, GError **error)
{
  g_auto (WgValue) list = WG_NO_VALUE;

  if (dim == host->ndim)
    return read_element (host, offset);
  if (!wg_runtime_check_cancel (error))
    return WG_NO_VALUE;
  list = wg_sequence_new (&wg_list_type, host->shape[dim], error);
  if (list.type == NULL)
    return WG_NO_VALUE;
  for (int64_t i = 0; i < host->shape[dim]; i++)
    {
      WgValue item = list_dimension (host, dim + 1, offset + i * host->strides[dim], error);

      if (!item.type)
        return WG_NO_VALUE;
      wg_value_get_sequence (list)->items[i] = item;
    }
  return wg_value_steal (&list);
}

WgValue
wg_tensor_to_list (WgScope *s, WgTensor *x)
{
  int64_t lists = 1;

  if (!check_dense (s, x))
    return WG_NO_VALUE;
  for (int i = 0; i < x->ndim - 1 && x->shape[i] > 0; i++)
    lists *= x->shape[i];
  if (!wg_heap_check_room (lists, sizeof (WgSequence), &s->error)
      || !wg_heap_check_room (x->numel, sizeof (WgValue), &s->error))
    return WG_NO_VALUE;
  x = wg_to_host (s, x, x->dtype);
  if (x == NULL)
    return WG_NO_VALUE;
  return list_dimension (x, 0, 0, &s->error);
}

/* Two walks over nested sequences: one finds the type, and the other stores the elements. */
typedef struct
{
  WgScope *scope;
  WgLayout shape;
  WgDtype dtype;
  gboolean has_elements;
  WgTensor *result; /* NULL in the first walk */
  int64_t next;
  gboolean for_numpy; /* which has other classes of error */
} Walk;

static WgTensor *
held_tensor (WgValue value)
{
  gboolean holds = value.type == &wg_tensor_type || value.type == &wg_array_type
                   || wg_value_is_a (value, &wg_array_scalar_type);

  return holds ? value.pointer : NULL;
}

/* -1 unless @value is a list, a tuple or a range. */
static int64_t
sequence_length (WgValue value)
{
  if (value.type == &wg_range_type)
    return ((WgRangeObject *) value.pointer)->span.count;
  return wg_value_get_sequence (value) ? wg_value_get_sequence (value)->length : -1;
}

static WgValue
sequence_item (WgValue value, int64_t position)
{
  const WgRangeObject *range = value.pointer;

  if (value.type == &wg_range_type)
    return wg_value_int (range->span.start + position * (uint64_t) range->span.step);
  return wg_value_get_sequence (value)->items[position];
}

/* Finds the shape by following the first entry of each sequence. */
static gboolean
measure (Walk *self, WgValue value)
{
  WgScope *s = self->scope;
  WgLayout *shape = &self->shape;
  int64_t numel;

  while (sequence_length (value) >= 0 && shape->ndim < WG_MAX_DIMS)
    {
      int64_t length = sequence_length (value);

      shape->shape[shape->ndim++] = length;
      value = length > 0 ? sequence_item (value, 0) : WG_NONE;
    }

  const WgTensor *array = value.type == &wg_array_type ? value.pointer : NULL;
  if (sequence_length (value) >= 0 || (array && shape->ndim + array->ndim > WG_MAX_DIMS))
    {
      wg_scope_fail (s, WG_ERROR_VALUE, _ ("These lists are nested more than %d deep."),
                     WG_MAX_DIMS);
      return FALSE;
    }
  for (int i = 0; array && i < array->ndim; i++)
    shape->shape[shape->ndim++] = array->shape[i];
  return wg_shape_check (shape->shape, shape->ndim, WG_DTYPE_FLOAT64, &numel, &s->error)
         && wg_heap_check_room (numel, 1, &s->error);
}

static void
meet_dtype (Walk *self, WgDtype dtype)
{
  self->dtype = self->has_elements ? wg_promote_dtypes (self->dtype, dtype) : dtype;
  self->has_elements = TRUE;
}

static void
store_number (Walk *self, WgValue number)
{
  WgDtype dtype = self->result->dtype;
  void *slot = (char *) self->result->storage->data + self->next++ * wg_dtype_size (dtype);
  double value = number.type == &wg_float_type ? number.real : number.integer;

  if (!wg_dtype_is_float (dtype)
      && !(value >= wg_dtype_get_min (dtype) && value <= wg_dtype_get_max (dtype)))
    wg_check_number_fits (self->scope, wg_value_to_operand (self->scope, number), dtype);
  if (number.type == &wg_float_type)
    wg_store_f64 (slot, dtype, wg_float_get (number));
  else
    wg_store_i64 (slot, dtype, number.integer);
}

static void
visit_tensor (Walk *self, WgValue value, int dim)
{
  WgScope *s = self->scope;
  WgTensor *x = value.pointer;
  gboolean fits =
      value.type == &wg_array_type
          ? x->ndim == self->shape.ndim - dim
                && memcmp (x->shape, self->shape.shape + dim, x->ndim * sizeof (int64_t)) == 0
          : x->numel == 1 && dim == self->shape.ndim;

  if (!check_dense (s, x) || !fits)
    wg_scope_fail (
        s, WG_ERROR_VALUE,
        _ ("A tensor of shape %s cannot be an element here. To join tensors, use torch.stack()."),
        wg_shape_text (x));
  else if (!self->result)
    meet_dtype (self, x->dtype);
  else
    {
      WgScope inner = WG_SCOPE_INSIDE (s);

      wg_copy (&inner,
               wg_narrow (&inner, wg_reshape_to (&inner, self->result, self->result->numel), 0,
                          self->next, x->numel),
               wg_reshape_to (&inner, wg_detach (&inner, x), x->numel));
      wg_scope_leave (s, &inner, NULL);
      self->next += x->numel;
    }
}

static void
visit_number (Walk *self, WgValue number)
{
  if (self->result)
    store_number (self, number);
  else if (number.type == &wg_float_type)
    meet_dtype (self, self->scope->float_dtype);
  else
    meet_dtype (self, number.type == &wg_int_type ? WG_DTYPE_INT64 : WG_DTYPE_BOOL);
}

/* The class of error for an element that is not a number. */
static WgRaise
classify_non_number (const Walk *self, WgValue value)
{
  /* NumPy has arrays of anything, so this is something that the notation lacks. */
  if (self->for_numpy)
    return WG_RAISE_MISSING;

  gboolean is_finding_dtype = self->result == NULL;
  return is_finding_dtype && value.type != &wg_str_type ? WG_RAISE_RUNTIME : WG_RAISE_TYPE;
}

/* The class of error for ragged lists. PyTorch tells a number beside a list from a wrong length. */
static WgRaise
classify_ragged (const Walk *self, int dim, int64_t length)
{
  gboolean has_wrong_depth = length < 0 || dim == self->shape.ndim;

  return has_wrong_depth && !self->for_numpy ? WG_RAISE_TYPE : WG_RAISE_VALUE;
}

static void
visit (Walk *self, WgValue value, int dim)
{
  WgScope *s = self->scope;
  int64_t length = sequence_length (value);

  if (held_tensor (value))
    visit_tensor (self, value, dim);
  else if (length < 0 && !wg_value_is_number (value))
    wg_scope_raise (s, classify_non_number (self, value), _ ("A tensor holds numbers, not %s."),
                    wg_value_type_name (value));
  else if (dim == self->shape.ndim ? length >= 0 : length != self->shape.shape[dim])
    wg_scope_raise (
        s, classify_ragged (self, dim, length),
        _ ("These lists are ragged at dimension %d: their first entries have shape %s."), dim,
        wg_shape_text (&self->shape));
  else if (length < 0)
    visit_number (self, value);
  else if (wg_runtime_check_cancel (&s->error))
    for (int64_t i = 0; i < length && !s->error; i++)
      visit (self, sequence_item (value, i), dim + 1);
}

static WgTensor *
copy_value (Walk walk, WgValue value, const WgDtype *dtype)
{
  WgScope *s = walk.scope;
  WgTensor *x = held_tensor (value);

  if (s->error || (x && !check_dense (s, x)))
    return NULL;
  if (x)
    return wg_copy (s, wg_empty_like (s, x, wg_device_cpu (), dtype ? *dtype : x->dtype),
                    wg_detach (s, x));
  if (!measure (&walk, value))
    return NULL;
  if (!dtype)
    visit (&walk, value, 0);
  walk.result = wg_empty (s, wg_device_cpu (), dtype ? *dtype : walk.dtype, walk.shape.shape,
                          walk.shape.ndim);
  if (walk.result)
    visit (&walk, value, 0);
  return s->error ? NULL : walk.result;
}

WgTensor *
wg_value_to_new_tensor (WgScope *s, WgValue value, const WgDtype *dtype)
{
  return copy_value ((Walk){ .scope = s, .dtype = s->float_dtype }, value, dtype);
}

WgTensor *
wg_value_to_new_array (WgScope *s, WgValue value, const WgDtype *dtype)
{
  return copy_value ((Walk){ .scope = s, .dtype = s->float_dtype, .for_numpy = TRUE }, value,
                     dtype);
}

static void
read_bound (WgScope *s, WgValue value, int64_t *bound)
{
  if (!s->error && !wg_value_is_none (value))
    wg_value_to_index (value, bound, &s->error);
}

static WgIndex
read_index (WgScope *s, WgValue value)
{
  WgIndex index = { .kind = WG_INDEX_SLICE, .start = 0, .stop = G_MAXINT64, .step = 1 };
  const WgSliceObject *slice = value.pointer;

  if (value.type == &wg_int_type)
    return (WgIndex){ .kind = WG_INDEX_INTEGER, .start = value.integer };
  if (value.type == &wg_none_type || value.type == &wg_ellipsis_type)
    return (WgIndex){ .kind = value.type == &wg_none_type ? WG_INDEX_NEW_AXIS : WG_INDEX_ELLIPSIS };
  if (value.type == &wg_slice_type)
    {
      read_bound (s, slice->start, &index.start);
      read_bound (s, slice->stop, &index.stop);
      read_bound (s, slice->step, &index.step);
      return index;
    }
  index.kind = WG_INDEX_TENSOR;
  if (held_tensor (value) && check_dense (s, value.pointer))
    index.tensor = value.pointer;
  else if (value.type == &wg_bool_type || sequence_length (value) >= 0)
    index.tensor = wg_value_to_new_tensor (
        s, value, sequence_length (value) == 0 ? &(WgDtype){ WG_DTYPE_INT64 } : NULL);
  else
    wg_scope_fail (s, WG_ERROR_INDEX,
                   _ ("An index is an integer, a slice, ..., None, a list or a tensor, not %s."),
                   wg_value_type_name (value));
  return index;
}

#define SHORT_LIST_LIMIT 32

/* Whether @key holds an index for each of several dimensions. PyTorch reads a short list as a tuple
 * if it holds anything but numbers. */
static gboolean
lists_several (WgValue key)
{
  const WgSequence *items = wg_value_get_sequence (key);

  if (key.type != &wg_list_type)
    return items != NULL;
  for (int64_t i = 0; items->length < SHORT_LIST_LIMIT && i < items->length; i++)
    if (!wg_value_is_number (items->items[i])
        && !wg_value_is_a (items->items[i], &wg_array_scalar_type))
      return TRUE;
  return FALSE;
}

int
wg_value_to_indices (WgScope *s, WgValue key, WgIndex indices[WG_MAX_INDICES])
{
  const WgSequence *items = lists_several (key) ? key.pointer : NULL;
  int64_t count = items ? items->length : 1;

  if (count > WG_MAX_INDICES)
    wg_scope_fail (s, WG_ERROR_INDEX, _ ("There are too many indices."));
  for (int i = 0; i < count && !s->error; i++)
    indices[i] = read_index (s, items ? items->items[i] : key);
  return s->error ? -1 : count;
}
