/* New arrays. */
#include <math.h>

#include "script/numpy/wg-numpy.h"

typedef enum
{
  FILL_ZEROS,
  FILL_ONES,
  FILL_GIVEN,
  FILL_LIKE = 1 << 2, /* a flag for the others: the first argument is an array to imitate */
} Fill;

static _Thread_local WgGenerator generator;

static WgDtype
or_else (WgDtype dtype, WgDtype fallback)
{
  return dtype == WG_NUMPY_NO_DTYPE ? fallback : dtype;
}

/* Always makes a copy. */
static WgValue
numpy_array (const WgCall *call, GError **error)
{
  g_auto (WgScope) s = WG_NUMPY_SCOPE;
  WgDtype dtype = WG_NUMPY_NO_DTYPE;
  WgValue value;

  if (!wg_call_parse (call, error, "v:object/a | &:dtype", &value, wg_array_to_dtype, &dtype))
    return WG_NO_VALUE;
  return wg_array_finish (&s, wg_array_copy_from (&s, value, dtype), error);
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
  gboolean ok;

  if (kind == FILL_GIVEN)
    ok = wg_call_parse (call, error, "v:shape/a v:fill_value | &:dtype", &model, &fill,
                        wg_array_to_dtype, &dtype);
  else
    ok = wg_call_parse (call, error, "v:shape/a | &:dtype", &model, wg_array_to_dtype, &dtype);
  if (!ok)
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
  /* Converting it again refuses an integer that the type cannot hold. */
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

/* Shares the memory of an array or a tensor that already has the type. */
static WgValue
numpy_asarray (const WgCall *call, GError **error)
{
  g_auto (WgScope) s = WG_NUMPY_SCOPE;
  WgDtype dtype = WG_NUMPY_NO_DTYPE;
  WgValue value;

  if (!wg_call_parse (call, error, "v:object/a | &:dtype", &value, wg_array_to_dtype, &dtype))
    return WG_NO_VALUE;

  gboolean has_memory = value.type == &wg_array_type || value.type == &wg_tensor_type;
  const WgTensor *x = value.pointer;
  if (!has_memory || or_else (dtype, x->dtype) != x->dtype)
    return numpy_array (call, error);
  if (value.type == &wg_array_type)
    return wg_value_ref (value);
  return wg_array_finish (&s, wg_array_from (&s, value), error);
}

/* @start, and @count - 1 steps from it. */
static WgTensor *
count_from (WgScope *s, WgDtype dtype, WgTensor *start, WgTensor *step, int64_t count)
{
  WgTensor *positions = wg_cast (s, wg_iota (s, wg_device_cpu (), count), dtype);

  return wg_add (s, wg_mul (s, positions, step), start);
}

static WgTensor *
arange (WgScope *s, WgTensor *start, WgTensor *stop, WgTensor *step, WgDtype dtype)
{
  gboolean is_float = wg_dtype_is_float (start->dtype);
  double real_start = wg_item_double (s, start);
  double real_step = wg_item_double (s, step);
  double count = ceil (wg_item_double (s, wg_sub (s, stop, start)) / real_step);

  if (s->error)
    return NULL;
  if (isnan (count) || fabs (count) >= 0x1p62)
    {
      g_set_error (&s->error, WG_SCRIPT_ERROR,
                   real_step == 0 ? WG_RAISE_ZERO_DIVISION : WG_RAISE_VALUE,
                   _ ("arange() cannot count these steps"));
      return NULL;
    }

  /* NumPy converts the first two elements to the type, and repeats the distance between them. */
  WgTensor *second;
  if (is_float)
    second = wg_array_from (s, wg_value_float (real_start + real_step));
  else
    second = wg_add (s, start, step);
  dtype = or_else (dtype, is_float ? WG_DTYPE_FLOAT64 : WG_DTYPE_INT64);

  WgTensor *first = wg_cast (s, start, dtype);
  WgTensor *distance = wg_sub (s, wg_cast (s, second, dtype), first);
  return count_from (s, dtype, first, distance, MAX (count, 0));
}

static WgValue
numpy_arange (const WgCall *call, GError **error)
{
  enum
  {
    START,
    STOP,
    STEP,
    N_BOUNDS
  };
  g_auto (WgScope) s = WG_NUMPY_SCOPE;
  WgValue given[] = { [START] = wg_value_int (0), [STOP] = WG_NONE, [STEP] = wg_value_int (1) };
  WgDtype dtype = WG_NUMPY_NO_DTYPE;
  WgTensor *bounds[N_BOUNDS];
  WgTensor *result = NULL;
  gboolean ok;

  /* A lone positional argument is the stop. */
  if (wg_value_is_none (wg_call_peek (call, 1, "stop")))
    ok = wg_call_parse (call, error, "v * v:step &:dtype", &given[STOP], &given[STEP],
                        wg_array_to_dtype, &dtype);
  else
    ok = wg_call_parse (call, error, "| v:start v:stop v:step &:dtype", &given[START], &given[STOP],
                        &given[STEP], wg_array_to_dtype, &dtype);
  if (!ok)
    return WG_NO_VALUE;
  if (wg_array_unify (&s, given, N_BOUNDS, bounds))
    result = arange (&s, bounds[START], bounds[STOP], bounds[STEP], dtype);
  return wg_array_finish (&s, result, error);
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

  double n_steps = endpoint ? count - 1.0 : count;
  double step = (stop - start) / MAX (n_steps, 1);
  WgTensor *x = count_from (&s, WG_DTYPE_FLOAT64, wg_float (&s, start), wg_float (&s, step), count);

  /* The steps may not add up to the stop exactly. */
  if (endpoint && count > 1)
    wg_copy (&s, wg_select (&s, x, 0, -1), wg_float (&s, stop));
  if (!wg_dtype_is_float (dtype))
    x = wg_map1 (&s, WG_MAP_FLOOR, x);
  return wg_array_finish (&s, wg_cast (&s, x, dtype), error);
}

static WgValue
random_seed (const WgCall *call, GError **error)
{
  int64_t seed = g_random_int ();

  if (!wg_call_parse (call, error, "| i:seed", &seed))
    return WG_NO_VALUE;

  /* The seed is changed, so that these numbers differ from those that torch draws from it. */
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
draw_uniform (const WgIntegers *shape, double low, double high, GError **error)
{
  g_auto (WgScope) s = WG_NUMPY_SCOPE;
  WgTensor *x = wg_empty (&s, wg_device_cpu (), WG_DTYPE_FLOAT64, shape->values, shape->count);

  return finish_draw (&s, wg_fill_uniform (&s, x, &generator, low, high), error);
}

static WgValue
draw_normal (const WgIntegers *shape, double mean, double deviation, GError **error)
{
  g_auto (WgScope) s = WG_NUMPY_SCOPE;
  WgTensor *x = wg_empty (&s, wg_device_cpu (), WG_DTYPE_FLOAT64, shape->values, shape->count);

  return finish_draw (&s, wg_fill_normal (&s, x, &generator, mean, deviation), error);
}

static WgValue
random_rand (const WgCall *call, GError **error)
{
  WgIntegers shape = { 0 };

  if (!wg_call_parse (call, error, "| S:size", &shape))
    return WG_NO_VALUE;
  return draw_uniform (&shape, 0, 1, error);
}

static WgValue
random_randn (const WgCall *call, GError **error)
{
  WgIntegers shape = { 0 };

  if (!wg_call_parse (call, error, "| S:size", &shape))
    return WG_NO_VALUE;
  return draw_normal (&shape, 0, 1, error);
}

static WgValue
random_uniform (const WgCall *call, GError **error)
{
  WgIntegers shape = { 0 };
  double low = 0;
  double high = 1;

  if (!wg_call_parse (call, error, "| f:low f:high I:size", &low, &high, &shape))
    return WG_NO_VALUE;
  return draw_uniform (&shape, low, high, error);
}

static WgValue
random_normal (const WgCall *call, GError **error)
{
  WgIntegers shape = { 0 };
  double mean = 0;
  double deviation = 1;

  if (!wg_call_parse (call, error, "| f:loc f:scale I:size", &mean, &deviation, &shape))
    return WG_NO_VALUE;
  return draw_normal (&shape, mean, deviation, error);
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

  /* A lone bound is the high one. */
  if (from_zero)
    {
      high = low;
      low = 0;
    }

  WgTensor *x = wg_empty (&s, wg_device_cpu (), dtype, shape.values, shape.count);
  return finish_draw (&s, wg_fill_integers (&s, x, &generator, low, high), error);
}

void
wg_numpy_fill_creation (WgModule *numpy)
{
  static const WgFunction functions[] = {
    { "arange", numpy_arange },
    { "array", numpy_array },
    { "asarray", numpy_asarray },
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
    { "normal", random_normal },    { "rand", random_rand },
    { "randint", random_integers }, { "randn", random_randn },
    { "random", random_rand },      { "seed", random_seed },
    { "uniform", random_uniform },  { NULL },
  };

  generator = (WgGenerator){ .seed = g_random_int () };
  wg_module_add_functions (numpy, functions);
  wg_module_add_functions (wg_module_get_child (numpy, "random"), random_functions);
}
