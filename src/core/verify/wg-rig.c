/* Lays out, fills, moves and guards the arrays of a selftest case. */
#include "verify/wg-rig.h"

#include <math.h>

#include "base/wg-format.h"
#include "device/wg-pool.h"
#include "verify/wg-judge.h"

#define GUARD_BYTES 256

typedef struct
{
  WgOperand *operand;
  WgRigShape shape;
  gboolean writable;
  int64_t bytes;
  int64_t start;
  char *host;
  char *original;
  char *on_device;
} Array;

void
wg_rig_init (WgRig *self, WgDevice *device, uint32_t seed)
{
  *self = (WgRig){ .device = device,
                   .rand = g_rand_new_with_seed (seed),
                   .arrays = g_ptr_array_new_with_free_func (g_free),
                   .label = g_string_new (NULL) };
}

void
wg_rig_clear (WgRig *self)
{
  for (guint i = 0; i < self->arrays->len; i++)
    {
      Array *array = self->arrays->pdata[i];

      if (array->on_device != NULL)
        wg_pool_free (self->device, array->on_device, array->bytes);
      g_free (array->host);
      g_free (array->original);
    }
  g_ptr_array_unref (self->arrays);
  g_rand_free (self->rand);
  g_string_free (self->label, TRUE);
  g_clear_error (&self->error);
}

int
wg_rig_pick (WgRig *self, int count)
{
  return g_rand_int_range (self->rand, 0, count);
}

WgLayout
wg_rig_pick_layout (WgRig *self, gboolean is_input)
{
  int choice = wg_rig_pick (self, WG_LAYOUT_BROADCAST + is_input + 2);

  return (WgLayout) MAX (choice - 2, WG_LAYOUT_DENSE);
}

WgRigShape
wg_rig_pick_shape (WgRig *self, int least_ndim, int most_ndim, int64_t most_elements)
{
  static const int extents[] = { 1, 2, 3, 5, 7, 13, 16, 31, 32, 33, 65, 100, 129, 257, 1025, 4099 };
  WgRigShape shape = { .ndim = least_ndim + wg_rig_pick (self, most_ndim - least_ndim + 1) };

  do
    for (int dim = 0; dim < shape.ndim; dim++)
      shape.extents[dim] = extents[wg_rig_pick (self, G_N_ELEMENTS (extents))];
  while (wg_count_elements (shape.extents, 0, shape.ndim) > most_elements);
  return shape;
}

/* Sets the strides, and gives the number of bytes that the elements span. */
static int64_t
lay_out (WgRig *self, WgOperand *operand, const WgRigShape *shape, WgLayout layout)
{
  int64_t stride = wg_dtype_size (operand->dtype) * (layout == WG_LAYOUT_STRIDED ? 2 : 1);
  int repeated = layout == WG_LAYOUT_BROADCAST ? wg_rig_pick (self, shape->ndim) : -1;
  int order[WG_MAX_DIMS] = { 0 };

  for (int i = 0; i < shape->ndim; i++)
    {
      int other = layout == WG_LAYOUT_SHUFFLED ? wg_rig_pick (self, i + 1) : i;

      order[i] = order[other];
      order[other] = layout == WG_LAYOUT_TRANSPOSED ? i : shape->ndim - 1 - i;
    }
  for (int i = 0; i < shape->ndim; i++)
    {
      operand->strides[order[i]] = order[i] == repeated ? 0 : stride;
      if (order[i] != repeated)
        stride *= shape->extents[order[i]] + (layout == WG_LAYOUT_PADDED && i == 0 ? 3 : 0);
    }
  return stride;
}

static double
pick_awkward (WgRig *self, WgDtype dtype)
{
  static const double special[] = { 0, -0.0, 1, -1, INFINITY, -INFINITY, NAN };

  if (!wg_dtype_is_float (dtype))
    return wg_rig_pick (self, 19) - 9;
  if (wg_rig_pick (self, 8) == 0)
    return special[wg_rig_pick (self, G_N_ELEMENTS (special))];
  return (wg_rig_pick (self, 257) - 128) / 16.0;
}

static double
pick_value (WgRig *self, WgDtype dtype, WgFill fill, int64_t count)
{
  double fraction = g_rand_double (self->rand);
  gboolean is_rare = fraction * (double) count < 2;
  gboolean is_float = wg_dtype_is_float (dtype);

  switch (fill)
    {
    case WG_FILL_AWKWARD:
      return pick_awkward (self, dtype);
    case WG_FILL_NEAR_ONE:
      return is_float ? exp ((fraction - 0.5) / 32) : 2 * floor (4 * fraction) - 3;
    case WG_FILL_RARE_NAN:
    case WG_FILL_TIES:
      return fill == WG_FILL_RARE_NAN && is_float && is_rare ? NAN : wg_rig_pick (self, 7) - 3;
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

static int64_t
start_cursor (WgCursor *cursor, const Array *array, char *block)
{
  wg_cursor_init (cursor, block + array->start, array->shape.extents, array->operand->strides, 0,
                  array->shape.ndim, 0);
  return wg_count_elements (array->shape.extents, 0, array->shape.ndim);
}

static void
describe_array (WgRig *self, const Array *array)
{
  g_autofree char *shape = wg_format_integers (array->shape.extents, array->shape.ndim);
  g_autofree char *strides = wg_format_integers (array->operand->strides, array->shape.ndim);

  if (self->label->len > 0)
    g_string_append (self->label, "; ");
  g_string_append_printf (self->label, _ ("%s %s with byte strides %s"),
                          wg_dtype_name (array->operand->dtype), shape, strides);
}

void
wg_rig_add (WgRig *self, WgOperand *operand, WgDtype dtype, const WgRigShape *shape,
            WgLayout layout, WgFill fill)
{
  Array *array = g_new0 (Array, 1);
  WgCursor cursor;
  int64_t count;

  operand->dtype = dtype;
  *array = (Array){ .operand = operand, .shape = *shape, .writable = fill == WG_FILL_OUTPUT };
  array->start = GUARD_BYTES + (layout == WG_LAYOUT_SHIFTED ? wg_dtype_size (dtype) : 0);
  array->bytes = array->start + lay_out (self, operand, shape, layout) + GUARD_BYTES;
  array->host = memset (g_malloc (array->bytes), 0xff, array->bytes);
  operand->data = array->host + array->start;
  g_ptr_array_add (self->arrays, array);
  describe_array (self, array);

  count = start_cursor (&cursor, array, array->host);
  for (int64_t i = 0; i < count && fill != WG_FILL_OUTPUT; i++, wg_cursor_advance (&cursor))
    wg_store_f64 (cursor.element, dtype, pick_value (self, dtype, fill, count));
}

void
wg_rig_allow_writes (WgRig *self)
{
  ((Array *) self->arrays->pdata[self->arrays->len - 1])->writable = TRUE;
}

gboolean
wg_rig_upload (WgRig *self)
{
  for (guint i = 0; i < self->arrays->len; i++)
    {
      Array *array = self->arrays->pdata[i];

      array->original = g_memdup2 (array->host, array->bytes);
      array->on_device = wg_pool_allocate (self->device, array->bytes, &self->error);
      if (array->on_device == NULL
          || !wg_device_copy (self->device, array->on_device, wg_device_cpu (), array->host,
                              array->bytes, &self->error))
        return FALSE;
      array->operand->data = array->on_device + array->start;
    }
  return TRUE;
}

static gboolean
check_untouched (const Array *array, GError **error)
{
  g_autofree char *restored = g_memdup2 (array->host, array->bytes);
  WgCursor cursor;
  int64_t count = start_cursor (&cursor, array, restored);
  int64_t first = 0;

  for (int64_t i = 0; i < count && array->writable; i++, wg_cursor_advance (&cursor))
    memcpy (cursor.element, array->original + (cursor.element - restored),
            wg_dtype_size (array->operand->dtype));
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
wg_rig_download (WgRig *self)
{
  if (!wg_device_synchronize (self->device, &self->error))
    return FALSE;
  for (guint i = 0; i < self->arrays->len; i++)
    {
      Array *array = self->arrays->pdata[i];

      array->operand->data = array->host + array->start;
      if (!wg_device_copy (wg_device_cpu (), array->host, self->device, array->on_device,
                           array->bytes, &self->error)
          || !check_untouched (array, &self->error))
        return FALSE;
    }
  return TRUE;
}

WgOperand
wg_rig_get_original (WgRig *self, const WgOperand *operand)
{
  WgOperand original = *operand;

  for (guint i = 0; i < self->arrays->len; i++)
    {
      const Array *array = self->arrays->pdata[i];

      if (array->operand == operand)
        original.data = array->original + array->start;
    }
  return original;
}
