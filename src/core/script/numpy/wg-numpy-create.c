/* New arrays. */
#include <math.h>

#include "script/numpy/wg-numpy.h"

typedef enum
{
  FILL_ZEROS,
  FILL_ONES,
  FILL_GIVEN,
  FILL_LIKE = 4, /* added to the others */
} Fill;

typedef enum
{
  DRAW_UNIFORM,
  DRAW_NORMAL,
  DRAW_SIZES_APART = 2, /* added to the others: rand(2, 3) */
} Draw;

static _Thread_local WgGenerator generator;

static WgDtype
or_else (WgDtype dtype, WgDtype fallback)
{
  return dtype == WG_NUMPY_NO_DTYPE ? fallback : dtype;
}

/* The data says whether to copy even what is already such an array. */
static WgValue
numpy_array (const WgCall *call, GError **error)
{
  g_auto (WgScope) s = WG_NUMPY_SCOPE;
  WgDtype dtype = WG_NUMPY_NO_DTYPE;
  WgValue value;

  if (!wg_call_parse (call, error, "v:object/a | &:dtype", &value, wg_array_to_dtype, &dtype))
    return WG_NO_VALUE;

  gboolean has_memory = value.type == &wg_array_type || value.type == &wg_tensor_type;
  const WgTensor *x = value.pointer;
  if (call->function->data || !has_memory || or_else (dtype, x->dtype) != x->dtype)
    return wg_array_finish (&s, wg_array_copy_from (&s, value, dtype), error);
  return value.type == &wg_array_type ? wg_value_ref (value)
                                      : wg_array_finish (&s, wg_array_from (&s, value), error);
}

static WgValue
numpy_filled (const WgCall *call, GError **error)
{
  g_auto (WgScope) s = WG_NUMPY_SCOPE;
  Fill kind = call->function->data & ~FILL_LIKE;
  WgValue model;
  WgValue fill = wg_value_float (kind == FILL_ONES);
  WgDtype dtype = WG_NUMPY_NO_DTYPE;
  WgIntegers shape;

  if (!(kind == FILL_GIVEN ? wg_call_parse (call, error, "v:shape/a v:fill_value | &:dtype", &model,
                                            &fill, wg_array_to_dtype, &dtype)
                           : wg_call_parse (call, error, "v:shape/a | &:dtype", &model,
                                            wg_array_to_dtype, &dtype)))
    return WG_NO_VALUE;

  WgTensor *value = wg_array_from (&s, fill);
  WgTensor *x = NULL;
  if (call->function->data & FILL_LIKE)
    {
      const WgTensor *like = wg_array_from (&s, model);

      x = like ? wg_empty_like (&s, like, wg_device_cpu (), or_else (dtype, like->dtype)) : NULL;
    }
  else if (value && wg_value_to_integers (model, &shape, &s.error))
    x = wg_empty (&s, wg_device_cpu (), or_else (dtype, value->dtype), shape.values, shape.count);
  if (x && fill.type == &wg_int_type)
    value = wg_array_copy_from (&s, fill, x->dtype);
  return wg_array_finish (&s, wg_copy (&s, x, value), error);
}

static WgValue
numpy_eye (const WgCall *call, GError **error)
{
  g_auto (WgScope) s = WG_NUMPY_SCOPE;
  WgDtype dtype = WG_DTYPE_FLOAT64;
  int64_t rows;
  int64_t columns = 0;
  int64_t diagonal = 0;

  if (!wg_call_parse (call, error, "i:N | i:M i:k &:dtype", &rows, &columns, &diagonal,
                      wg_array_to_dtype, &dtype))
    return WG_NO_VALUE;

  int64_t shape[] = { rows, wg_value_is_none (wg_call_peek (call, 1, "M")) ? rows : columns };
  WgTensor *x = wg_zeros (&s, wg_device_cpu (), dtype, shape, 2);
  wg_copy (&s, wg_diagonal (&s, x, diagonal, 0, 1), wg_int (&s, 1));
  return wg_array_finish (&s, x, error);
}

/* @start, and @count - 1 steps from it. */
static WgTensor *
count_from (WgScope *s, WgDtype dtype, WgTensor *start, WgTensor *step, int64_t count)
{
  return wg_add (s, wg_mul (s, wg_cast (s, wg_iota (s, wg_device_cpu (), count), dtype), step),
                 start);
}

static WgValue
numpy_arange (const WgCall *call, GError **error)
{
  g_auto (WgScope) s = WG_NUMPY_SCOPE;
  WgValue bounds[] = { wg_value_int (0), WG_NONE, wg_value_int (1) };
  WgDtype dtype = WG_NUMPY_NO_DTYPE;
  WgTensor *numbers[3];

  if (!(wg_value_is_none (wg_call_peek (call, 1, "stop"))
            ? wg_call_parse (call, error, "v * v:step &:dtype", &bounds[1], &bounds[2],
                             wg_array_to_dtype, &dtype)
            : wg_call_parse (call, error, "| v:start v:stop v:step &:dtype", &bounds[0], &bounds[1],
                             &bounds[2], wg_array_to_dtype, &dtype)))
    return WG_NO_VALUE;
  if (!wg_array_unify (&s, bounds, 3, numbers))
    return wg_array_finish (&s, NULL, error);

  double start = wg_item_double (&s, numbers[0]);
  double step = wg_item_double (&s, numbers[2]);
  double count = ceil (wg_item_double (&s, wg_sub (&s, numbers[1], numbers[0])) / step);
  if (!s.error && !(fabs (count) < 0x1p62))
    return wg_raise (error, step == 0 ? WG_RAISE_ZERO_DIVISION : WG_RAISE_VALUE,
                     _ ("arange() cannot count these steps"));

  /* NumPy repeats the distance between its first two elements. */
  WgDtype natural = wg_dtype_is_float (numbers[0]->dtype) ? WG_DTYPE_FLOAT64 : WG_DTYPE_INT64;
  WgTensor *first = wg_cast (&s, numbers[0], or_else (dtype, natural));
  WgTensor *second =
      wg_cast (&s,
               natural == WG_DTYPE_INT64 ? wg_add (&s, numbers[0], numbers[2])
                                         : wg_array_from (&s, wg_value_float (start + step)),
               or_else (dtype, natural));
  return wg_array_finish (&s,
                          count_from (&s, or_else (dtype, natural), first,
                                      wg_sub (&s, second, first), s.error ? 0 : MAX (count, 0)),
                          error);
}

static WgValue
numpy_linspace (const WgCall *call, GError **error)
{
  g_auto (WgScope) s = WG_NUMPY_SCOPE;
  WgDtype dtype = WG_DTYPE_FLOAT64;
  gboolean endpoint = TRUE;
  int64_t count = 50;
  double start;
  double stop;

  if (!wg_call_parse (call, error, "f:start f:stop | i:num b:endpoint * &:dtype", &start, &stop,
                      &count, &endpoint, wg_array_to_dtype, &dtype))
    return WG_NO_VALUE;

  WgTensor *x =
      count_from (&s, WG_DTYPE_FLOAT64, wg_float (&s, start),
                  wg_float (&s, (stop - start) / MAX ((double) count - endpoint, 1)), count);
  if (endpoint && count > 1)
    wg_copy (&s, wg_select (&s, x, 0, -1), wg_float (&s, stop));
  return wg_array_finish (
      &s, wg_cast (&s, wg_dtype_is_float (dtype) ? x : wg_map1 (&s, WG_MAP_FLOOR, x), dtype),
      error);
}

static WgValue
random_seed (const WgCall *call, GError **error)
{
  int64_t seed = g_random_int ();

  if (!wg_call_parse (call, error, "| i:seed", &seed))
    return WG_NO_VALUE;

  /* Not the numbers that torch draws from the same seed. */
  generator = (WgGenerator){ .seed = ~(uint64_t) seed };
  return WG_NONE;
}

/* Without a size, the result is a plain number. */
static WgValue
finish_draw (WgScope *s, WgTensor *x, GError **error)
{
  return x && x->ndim == 0 ? wg_tensor_to_number (s, x) : wg_array_finish (s, x, error);
}

static WgValue
random_real (const WgCall *call, GError **error)
{
  g_auto (WgScope) s = WG_NUMPY_SCOPE;
  gboolean normal = call->function->data & DRAW_NORMAL;
  WgIntegers shape = { 0 };
  double first = 0;
  double second = 1;

  if (!(call->function->data & DRAW_SIZES_APART
            ? wg_call_parse (call, error, "| S:size", &shape)
            : wg_call_parse (call, error,
                             normal ? "| f:loc f:scale I:size" : "| f:low f:high I:size", &first,
                             &second, &shape)))
    return WG_NO_VALUE;

  WgTensor *x = wg_empty (&s, wg_device_cpu (), WG_DTYPE_FLOAT64, shape.values, shape.count);
  return finish_draw (
      &s, (normal ? wg_fill_normal : wg_fill_uniform) (&s, x, &generator, first, second), error);
}

static WgValue
random_integers (const WgCall *call, GError **error)
{
  g_auto (WgScope) s = WG_NUMPY_SCOPE;
  gboolean from_zero = wg_value_is_none (wg_call_peek (call, 1, "high"));
  WgDtype dtype = WG_DTYPE_INT64;
  WgIntegers shape = { 0 };
  int64_t low;
  int64_t high = 0;

  if (!wg_call_parse (call, error, "i:low | i:high I:size &:dtype", &low, &high, &shape,
                      wg_array_to_dtype, &dtype))
    return WG_NO_VALUE;

  WgTensor *x = wg_empty (&s, wg_device_cpu (), dtype, shape.values, shape.count);
  return finish_draw (
      &s, wg_fill_integers (&s, x, &generator, from_zero ? 0 : low, from_zero ? low : high), error);
}

void
wg_numpy_fill_creation (WgModule *numpy)
{
  static const WgFunction functions[] = {
    { "arange", numpy_arange },
    { "array", numpy_array, TRUE },
    { "asarray", numpy_array, FALSE },
    { "empty", numpy_filled, FILL_ZEROS },
    { "empty_like", numpy_filled, FILL_LIKE | FILL_ZEROS },
    { "eye", numpy_eye },
    { "full", numpy_filled, FILL_GIVEN },
    { "full_like", numpy_filled, FILL_LIKE | FILL_GIVEN },
    { "linspace", numpy_linspace },
    { "ones", numpy_filled, FILL_ONES },
    { "ones_like", numpy_filled, FILL_LIKE | FILL_ONES },
    { "zeros", numpy_filled, FILL_ZEROS },
    { "zeros_like", numpy_filled, FILL_LIKE | FILL_ZEROS },
    { NULL },
  };
  static const WgFunction random_functions[] = {
    { "normal", random_real, DRAW_NORMAL },
    { "rand", random_real, DRAW_SIZES_APART | DRAW_UNIFORM },
    { "randint", random_integers },
    { "randn", random_real, DRAW_SIZES_APART | DRAW_NORMAL },
    { "random", random_real, DRAW_SIZES_APART | DRAW_UNIFORM },
    { "seed", random_seed },
    { "uniform", random_real, DRAW_UNIFORM },
    { NULL },
  };

  generator = (WgGenerator){ .seed = g_random_int () };
  wg_module_add_functions (numpy, functions);
  wg_module_add_functions (wg_module_get_child (numpy, "random"), random_functions);
}
