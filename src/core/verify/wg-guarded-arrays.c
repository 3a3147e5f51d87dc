/* Lays out, fills, moves and guards the arrays of a selftest case. */
#include "verify/wg-guarded-arrays.h"

#include <math.h>

#include "base/wg-format.h"
#include "device/wg-pool.h"
#include "verify/wg-comparator.h"

#define GUARD_BYTES 256
#define PADDING_ELEMENTS 3

/* About this many elements of an array are rare ones. */
#define N_RARE 2

typedef struct
{
  WgOperand *operand;
  WgArrayShape shape;
  gboolean writable;
  /* The three blocks have this size, guards included, and their first element this far in. */
  int64_t bytes;
  int64_t start;
  char *host;
  char *original; /* the host's block before the run */
  char *on_device;
} Array;

void
wg_guarded_arrays_init (WgGuardedArrays *self, WgDevice *device, uint32_t seed)
{
  *self = (WgGuardedArrays){ .device = device,
                             .rand = g_rand_new_with_seed (seed),
                             .list = g_ptr_array_new_with_free_func (g_free),
                             .label = g_string_new (NULL) };
}

void
wg_guarded_arrays_clear (WgGuardedArrays *self)
{
  for (guint i = 0; i < self->list->len; i++)
    {
      Array *array = self->list->pdata[i];

      if (array->on_device != NULL)
        wg_pool_free (self->device, array->on_device, array->bytes);
      g_free (array->host);
      g_free (array->original);
    }
  g_ptr_array_unref (self->list);
  g_rand_free (self->rand);
  g_string_free (self->label, TRUE);
  g_clear_error (&self->error);
}

int
wg_guarded_arrays_pick (WgGuardedArrays *self, int count)
{
  return g_rand_int_range (self->rand, 0, count);
}

WgArrayShape
wg_guarded_arrays_pick_shape (WgGuardedArrays *self, int least_ndim, int most_ndim,
                              int64_t most_elements)
{
  static const int extents[] = { 1, 2, 3, 5, 7, 13, 16, 31, 32, 33, 65, 100, 129, 257, 1025, 4099 };
  WgArrayShape shape = { .ndim = least_ndim
                                 + wg_guarded_arrays_pick (self, most_ndim - least_ndim + 1) };

  do
    for (int dim = 0; dim < shape.ndim; dim++)
      shape.extents[dim] = extents[wg_guarded_arrays_pick (self, G_N_ELEMENTS (extents))];
  while (wg_count_elements (shape.extents, 0, shape.ndim) > most_elements);
  return shape;
}

/* Lists the dimensions from the one with the smallest stride to the one with the largest. */
static void
order_dimensions (WgGuardedArrays *self, int *order, int ndim, WgArrayLayout layout)
{
  for (int i = 0; i < ndim; i++)
    {
      order[i] = layout == WG_ARRAY_TRANSPOSED ? i : ndim - 1 - i;
      if (layout == WG_ARRAY_SHUFFLED)
        {
          int other = wg_guarded_arrays_pick (self, i + 1);
          int dim = order[i];

          order[i] = order[other];
          order[other] = dim;
        }
    }
}

/* Sets the strides, and gives the number of bytes that the elements span. */
static int64_t
lay_out (WgGuardedArrays *self, WgOperand *operand, const WgArrayShape *shape, WgArrayLayout layout)
{
  int64_t stride = wg_dtype_size (operand->dtype) * (layout == WG_ARRAY_STRIDED ? 2 : 1);
  int broadcast_dim =
      layout == WG_ARRAY_BROADCAST ? wg_guarded_arrays_pick (self, shape->ndim) : -1;
  int order[WG_MAX_DIMS];

  order_dimensions (self, order, shape->ndim, layout);
  for (int i = 0; i < shape->ndim; i++)
    {
      int dim = order[i];
      int padding = layout == WG_ARRAY_PADDED && i == 0 ? PADDING_ELEMENTS : 0;

      if (dim == broadcast_dim)
        operand->strides[dim] = 0;
      else
        {
          operand->strides[dim] = stride;
          stride *= shape->extents[dim] + padding;
        }
    }
  return stride;
}

static double
pick_awkward (WgGuardedArrays *self, WgDtype dtype)
{
  static const double special[] = { 0, -0.0, 1, -1, INFINITY, -INFINITY, NAN };

  if (!wg_dtype_is_float (dtype))
    return wg_guarded_arrays_pick (self, 19) - 9;
  if (wg_guarded_arrays_pick (self, 8) == 0)
    return special[wg_guarded_arrays_pick (self, G_N_ELEMENTS (special))];
  return (wg_guarded_arrays_pick (self, 257) - 128) / 16.0;
}

static double
pick_value (WgGuardedArrays *self, WgDtype dtype, WgFill fill, int64_t count)
{
  double fraction = g_rand_double (self->rand);
  gboolean is_rare = fraction * (double) count < N_RARE;
  gboolean is_float = wg_dtype_is_float (dtype);

  switch (fill)
    {
    case WG_FILL_AWKWARD:
      return pick_awkward (self, dtype);
    case WG_FILL_NEAR_ONE:
      /* Odd integers keep a wrapping product from becoming zero. */
      return is_float ? exp ((fraction - 0.5) / 32) : 2 * floor (4 * fraction) - 3;
    case WG_FILL_RARE_NAN:
    case WG_FILL_TIES:
      if (fill == WG_FILL_RARE_NAN && is_float && is_rare)
        return NAN;
      return wg_guarded_arrays_pick (self, 7) - 3;
    case WG_FILL_RARE_ONE:
      return is_rare;
    case WG_FILL_RARE_ZERO:
      return !is_rare;
    default:
      if (!is_float)
        return dtype == WG_DTYPE_BOOL ? fraction < 0.5 : (fraction - 0.5) * 0x1p53;
      return fill == WG_FILL_POSITIVE ? fraction : 2 * fraction - 1;
    }
}

/* Points @iter at the array's first element in @block, and gives the number of elements. */
static int64_t
start_iter (WgElementIter *iter, const Array *array, char *block)
{
  wg_element_iter_init (iter, block + array->start, array->shape.extents, array->operand->strides,
                        0, array->shape.ndim, 0);
  return wg_count_elements (array->shape.extents, 0, array->shape.ndim);
}

static void
describe_array (WgGuardedArrays *self, const Array *array)
{
  g_autofree char *shape = wg_format_integers (array->shape.extents, array->shape.ndim);
  g_autofree char *strides = wg_format_integers (array->operand->strides, array->shape.ndim);

  if (self->label->len > 0)
    g_string_append (self->label, "; ");
  g_string_append_printf (self->label, _ ("%s %s with byte strides %s"),
                          wg_dtype_name (array->operand->dtype), shape, strides);
}

void
wg_guarded_arrays_add (WgGuardedArrays *self, WgOperand *operand, WgDtype dtype,
                       const WgArrayShape *shape, WgArrayLayout layout, WgFill fill)
{
  Array *array = g_new0 (Array, 1);
  WgElementIter iter;
  int64_t count;

  operand->dtype = dtype;
  *array = (Array){ .operand = operand, .shape = *shape, .writable = fill == WG_FILL_OUTPUT };
  array->start = GUARD_BYTES + (layout == WG_ARRAY_SHIFTED ? wg_dtype_size (dtype) : 0);
  array->bytes = array->start + lay_out (self, operand, shape, layout) + GUARD_BYTES;
  array->host = g_malloc (array->bytes);
  memset (array->host, 0xff, array->bytes);
  operand->data = array->host + array->start;
  g_ptr_array_add (self->list, array);
  describe_array (self, array);

  if (fill == WG_FILL_OUTPUT)
    return;
  count = start_iter (&iter, array, array->host);
  for (int64_t i = 0; i < count; i++)
    {
      wg_store_f64 (iter.element, dtype, pick_value (self, dtype, fill, count));
      wg_element_iter_next (&iter);
    }
}

void
wg_guarded_arrays_allow_writes (WgGuardedArrays *self)
{
  Array *last = self->list->pdata[self->list->len - 1];

  last->writable = TRUE;
}

gboolean
wg_guarded_arrays_upload (WgGuardedArrays *self)
{
  for (guint i = 0; i < self->list->len; i++)
    {
      Array *array = self->list->pdata[i];

      array->original = g_memdup2 (array->host, array->bytes);
      array->on_device = wg_pool_allocate (self->device, array->bytes, &self->error);
      if (array->on_device == NULL)
        return FALSE;
      if (!wg_device_copy (self->device, array->on_device, wg_device_cpu (), array->host,
                           array->bytes, &self->error))
        return FALSE;
      array->operand->data = array->on_device + array->start;
    }
  return TRUE;
}

/* Puts back the elements that the kernel was allowed to write. Nothing else may differ then. */
static gboolean
check_untouched (const Array *array, GError **error)
{
  g_autofree char *restored = g_memdup2 (array->host, array->bytes);
  WgElementIter iter;
  int64_t count = start_iter (&iter, array, restored);
  int64_t first = 0;

  for (int64_t i = 0; i < count && array->writable; i++)
    {
      memcpy (iter.element, array->original + (iter.element - restored),
              wg_dtype_size (array->operand->dtype));
      wg_element_iter_next (&iter);
    }
  if (memcmp (restored, array->original, array->bytes) == 0)
    return TRUE;

  while (restored[first] == array->original[first])
    first++;
  if (array->writable)
    return wg_fail (error, WG_ERROR_FAILED, _ ("It wrote outside its output, at byte %lld."),
                    (long long) (first - array->start));
  return wg_fail (error, WG_ERROR_FAILED, _ ("It changed an input, at byte %lld."),
                  (long long) (first - array->start));
}

gboolean
wg_guarded_arrays_download (WgGuardedArrays *self)
{
  if (!wg_device_synchronize (self->device, &self->error))
    return FALSE;
  for (guint i = 0; i < self->list->len; i++)
    {
      Array *array = self->list->pdata[i];

      array->operand->data = array->host + array->start;
      if (!wg_device_copy (wg_device_cpu (), array->host, self->device, array->on_device,
                           array->bytes, &self->error))
        return FALSE;
      if (!check_untouched (array, &self->error))
        return FALSE;
    }
  return TRUE;
}

WgOperand
wg_guarded_arrays_get_original (WgGuardedArrays *self, const WgOperand *operand)
{
  WgOperand original = *operand;

  for (guint i = 0; i < self->list->len; i++)
    {
      const Array *array = self->list->pdata[i];

      if (array->operand == operand)
        original.data = array->original + array->start;
    }
  return original;
}
