/* New tensors. */
#include "ops/wg-create.h"

#include <math.h>

#include "ops/wg-copy.h"
#include "ops/wg-launch.h"
#include "ops/wg-pointwise.h"
#include "ops/wg-record.h"
#include "ops/wg-view.h"

static WgTensor *
number (WgScope *s, WgDtype dtype, WgImmediate value)
{
  static const WgLayout scalar;
  WgTensor *x = wg_tensor_new_for_storage (wg_storage_new_number (value), dtype, &scalar);

  x->is_number = true;
  return wg_scope_take (s, x);
}

WgTensor *
wg_float (WgScope *s, double value)
{
  return number (s, WG_DTYPE_FLOAT64, (WgImmediate){ .f = value });
}

WgTensor *
wg_int (WgScope *s, int64_t value)
{
  return number (s, WG_DTYPE_INT64, (WgImmediate){ .i = value });
}

WgTensor *
wg_bool (WgScope *s, gboolean value)
{
  /* Every byte is set, so that the first is right in either byte order. */
  return number (s, WG_DTYPE_BOOL, (WgImmediate){ .i = value ? 0x0101010101010101 : 0 });
}

WgTensor *
wg_empty (WgScope *s, WgDevice *device, WgDtype dtype, const int64_t *shape, int ndim)
{
  return s->error ? NULL : wg_scope_take (s, wg_tensor_new (device, dtype, shape, ndim, &s->error));
}

WgTensor *
wg_empty_like (WgScope *s, const WgTensor *x, WgDevice *device, WgDtype dtype)
{
  WgLayout layout;

  if (s->error)
    return NULL;
  wg_layout_copy (&layout, &x->layout);
  if (!wg_layout_is_dense (&layout))
    wg_layout_follow (&layout, &x->layout, 1);
  return wg_empty_with_layout (s, device, dtype, &layout);
}

static WgTensor *
zeroed (WgScope *s, WgTensor *x)
{
  WgTensor *zero = wg_int (s, 0);

  return x ? wg_launch_map (s, WG_MAP_COPY, x->dtype, &zero, 1, NULL, x) : NULL;
}

WgTensor *
wg_zeros (WgScope *s, WgDevice *device, WgDtype dtype, const int64_t *shape, int ndim)
{
  return zeroed (s, wg_empty (s, device, dtype, shape, ndim));
}

WgTensor *
wg_zeros_like (WgScope *s, const WgTensor *x)
{
  return s->error ? NULL : zeroed (s, wg_empty_like (s, x, x->device, x->dtype));
}

WgTensor *
wg_eye (WgScope *s, WgDevice *device, WgDtype dtype, int64_t rows, int64_t columns)
{
  WgTensor *x = wg_zeros (s, device, dtype, (int64_t[]){ rows, columns }, 2);

  wg_fill (s, wg_diagonal (s, x, 0, 0, 1), wg_int (s, 1));
  return s->error ? NULL : x;
}

/* Runs @plan over the new, contiguous @x. */
static WgTensor *
generate (WgScope *s, WgTensor *x, WgGeneratePlan plan)
{
  if (s->error)
    return NULL;
  plan.dtype = x->dtype;
  plan.data = wg_tensor_get_data (x);
  plan.count = x->numel;
  if (x->numel > 0 && !wg_launch (s, x->device, generate, &plan))
    return NULL;
  return x;
}

static WgTensor *
sequence (WgScope *s, WgDevice *device, WgDtype dtype, int64_t count, WgImmediate first,
          WgImmediate step)
{
  return generate (s, wg_empty (s, device, dtype, &count, 1),
                   (WgGeneratePlan){ .op = WG_GENERATE_SEQUENCE, .first = first, .second = step });
}

static WgTensor *
float_sequence (WgScope *s, WgDevice *device, WgDtype dtype, int64_t count, double first,
                double step)
{
  WgDtype computed = wg_dtype_is_float (dtype) ? dtype : WG_DTYPE_FLOAT64;
  WgTensor *x = sequence (s, device, computed, count, (WgImmediate){ .f = first },
                          (WgImmediate){ .f = step });

  return wg_cast (s, x, dtype);
}

WgTensor *
wg_iota (WgScope *s, WgDevice *device, int64_t count)
{
  return sequence (s, device, WG_DTYPE_INT64, count, (WgImmediate){ .i = 0 },
                   (WgImmediate){ .i = 1 });
}

/* How many steps fit, or -1 if @step leads away from @end. Doubles would lose the last one. */
static double
count_integers (int64_t start, int64_t end, int64_t step)
{
  __int128 distance = (__int128) end - start;

  if (step == 0 || (distance != 0 && (distance < 0) != (step < 0)))
    return -1;

  __int128 count = distance / step + (distance % step != 0);
  return (double) count;
}

static gboolean
fits_int64 (WgScope *s, WgTensor *number)
{
  return !wg_dtype_is_float (number->dtype) || fabs (wg_item_double (s, number)) < 0x1p63;
}

WgTensor *
wg_arange (WgScope *s, WgDevice *device, WgDtype dtype, WgTensor *start, WgTensor *end,
           WgTensor *step)
{
  double from = wg_item_double (s, start);
  double to = wg_item_double (s, end);
  double by = wg_item_double (s, step);
  WgImmediate first = { .i = wg_item_int (s, start) };
  WgImmediate stride = { .i = wg_item_int (s, step) };
  gboolean has_floats =
      wg_dtype_is_float (wg_result_dtype (s, (WgTensor *[]){ start, end, step }, 3));
  double steps = (to - from) / by;

  if (s->error || dtype == WG_DTYPE_BOOL)
    return wg_refuse_dtype (s, "arange", dtype);

  /* For int64, PyTorch 2.13 drops the fractions of all three numbers before it counts. */
  if (!has_floats || (dtype == WG_DTYPE_INT64 && steps >= 0))
    {
      gboolean is_countable = fits_int64 (s, start) && fits_int64 (s, end) && fits_int64 (s, step);

      steps = is_countable ? count_integers (first.i, wg_item_int (s, end), stride.i) : -1;
    }
  if (by == 0 || !isfinite (from) || !isfinite (to) || !(steps >= 0 && steps < 0x1p62))
    return wg_scope_fail (s, WG_ERROR_FAILED, _ ("arange cannot go from %g to %g in steps of %g."),
                          from, to, by);

  int64_t count = ceil (steps);
  if (wg_dtype_is_float (dtype))
    return float_sequence (s, device, dtype, count, from, by);
  return sequence (s, device, dtype, count, first, stride);
}

WgTensor *
wg_linspace (WgScope *s, WgDevice *device, WgDtype dtype, double start, double end, int64_t steps)
{
  int64_t half = steps / 2;
  WgTensor *result;
  WgTensor *position;
  WgTensor *step;

  if (dtype == WG_DTYPE_BOOL)
    return wg_refuse_dtype (s, "linspace", dtype);
  if (!wg_dtype_is_float (dtype))
    {
      start = trunc (start);
      end = trunc (end);
    }
  if (steps <= 1)
    return float_sequence (s, device, dtype, steps, start, 0);

  /* Each half counts from its own end, with a step of the result's precision, so both ends are
   * exact and the values between are PyTorch's. */
  if (dtype == WG_DTYPE_FLOAT32)
    {
      start = (float) start;
      end = (float) end;
    }
  step = wg_float (s, dtype == WG_DTYPE_FLOAT32 ? (float) (end - start) / (float) (steps - 1)
                                                : (end - start) / (steps - 1));
  result = wg_empty (s, device, dtype, &steps, 1);
  position = float_sequence (s, device, WG_DTYPE_FLOAT64, half, 0, 1);
  wg_copy (s, wg_narrow (s, result, 0, 0, half),
           wg_add (s, wg_mul (s, position, step), wg_float (s, start)));
  position = float_sequence (s, device, WG_DTYPE_FLOAT64, steps - half, steps - half - 1, -1);
  wg_copy (s, wg_narrow (s, result, 0, half, steps - half),
           wg_sub (s, wg_float (s, end), wg_mul (s, position, step)));
  return s->error ? NULL : result;
}

static WgTensor *
fill_random (WgScope *s, WgTensor *x, WgGenerator *generator, WgGeneratePlan plan)
{
  gboolean direct;

  if (!wg_check_writable (s, x, NULL))
    return NULL;
  direct = wg_layout_is_contiguous (&x->layout) && !wg_is_recording (s, &x, 1);
  plan.seed = generator->seed;
  plan.position = generator->position;
  generator->position += x->numel;
  if (!direct)
    return wg_copy (s, x, generate (s, wg_empty (s, x->device, x->dtype, x->shape, x->ndim), plan));
  if (!generate (s, x, plan))
    return NULL;
  wg_tensor_mark_changed (x);
  return x;
}

WgTensor *
wg_fill_uniform (WgScope *s, WgTensor *x, WgGenerator *generator, double low, double high)
{
  if (!wg_check_float (s, "uniform", x))
    return NULL;
  if (!(low <= high && low >= wg_dtype_get_min (x->dtype) && high <= wg_dtype_get_max (x->dtype)
        && high - low <= wg_dtype_get_max (x->dtype)))
    return wg_scope_fail (s, WG_ERROR_FAILED, _ ("Cannot draw %s numbers from %g up to %g."),
                          wg_dtype_name (x->dtype), low, high);
  if (low == high)
    return wg_fill (s, x, wg_float (s, low));
  return fill_random (
      s, x, generator,
      (WgGeneratePlan){ .op = WG_GENERATE_UNIFORM, .first.f = low, .second.f = high });
}

WgTensor *
wg_fill_normal (WgScope *s, WgTensor *x, WgGenerator *generator, double mean, double std)
{
  if (!wg_check_float (s, "normal", x))
    return NULL;
  if (!(std >= 0))
    return wg_scope_fail (s, WG_ERROR_FAILED, _ ("A standard deviation cannot be %g."), std);
  return fill_random (
      s, x, generator,
      (WgGeneratePlan){ .op = WG_GENERATE_NORMAL, .first.f = mean, .second.f = std });
}

WgTensor *
wg_fill_integers (WgScope *s, WgTensor *x, WgGenerator *generator, int64_t low, int64_t high)
{
  if (s->error)
    return NULL;
  if (low >= high || low < wg_dtype_get_min (x->dtype) || high - 1 > wg_dtype_get_max (x->dtype))
    return wg_scope_fail (s, WG_ERROR_FAILED, _ ("Cannot draw %s numbers from %g up to %g."),
                          wg_dtype_name (x->dtype), (double) low, (double) high);
  return fill_random (
      s, x, generator,
      (WgGeneratePlan){ .op = WG_GENERATE_INTEGER, .first.i = low, .second.i = high });
}

WgTensor *
wg_logspace (WgScope *s, WgDevice *device, WgDtype dtype, double start, double end, int64_t steps,
             double base)
{
  WgTensor *exponents = wg_linspace (s, device, WG_DTYPE_FLOAT64, start, end, steps);

  return wg_cast (s, wg_map2 (s, WG_MAP_POW, wg_float (s, base), exponents), dtype);
}
