/* The module math. */
#include <math.h>

#include "script/modules/wg-builtins.h"
#include "script/types/wg-types.h"
#include "script/wg-module.h"

static double
degrees (double angle)
{
  return angle * (180 / G_PI);
}

static double
radians (double angle)
{
  return angle * (G_PI / 180);
}

/* Its data says whether an infinite result means overflow, and not a pole. */
typedef struct
{
  WgFunction function;
  double (*compute) (double x);
} RealFunction;

static WgValue
check_result (double result, gboolean had_nan, gboolean all_finite, gboolean overflows,
              GError **error)
{
  if (isinf (result) && all_finite && overflows)
    return wg_raise (error, WG_RAISE_OVERFLOW, _ ("math range error"));
  if ((isnan (result) && !had_nan) || (isinf (result) && all_finite))
    return wg_raise (error, WG_RAISE_VALUE, _ ("math domain error"));
  return wg_value_float (result);
}

static WgValue
apply (double (*function) (double), double x, gboolean overflows, GError **error)
{
  return check_result (function (x), isnan (x), isfinite (x), overflows, error);
}

static WgValue
math_real (const WgCall *call, GError **error)
{
  double x;

  return wg_call_parse (call, error, "f", &x) ? apply (
             ((const RealFunction *) call->function)->compute, x, call->function->data, error)
                                              : WG_NO_VALUE;
}

static WgValue
math_log (const WgCall *call, GError **error)
{
  double x;
  double base = G_E;

  if (!wg_call_parse (call, error, "f | f", &x, &base))
    return WG_NO_VALUE;

  WgValue top = apply (log, x, FALSE, error);
  WgValue bottom = top.type ? apply (log, base, FALSE, error) : top;
  return bottom.type ? wg_number_binary (WG_BINARY_DIV, top, bottom, error) : WG_NO_VALUE;
}

/* The data is the name's first letter. */
static WgValue
math_of_two (const WgCall *call, GError **error)
{
  char which = call->function->data;
  double x;
  double y;

  if (!wg_call_parse (call, error, "f f", &x, &y))
    return WG_NO_VALUE;

  double result = which == 'a'   ? atan2 (x, y)
                  : which == 'c' ? copysign (x, y)
                  : which == 'f' ? fmod (x, y)
                                 : pow (x, y);
  return check_result (result, isunordered (x, y), isfinite (x) && isfinite (y), x != 0, error);
}

static WgValue
math_hypot (const WgCall *call, GError **error)
{
  long double length = 0;
  WgRest sides;

  if (!wg_call_parse (call, error, "R", &sides))
    return WG_NO_VALUE;
  for (int i = 0; i < sides.count; i++)
    {
      double side;

      if (!wg_value_to_double (sides.values[i], &side, error))
        return WG_NO_VALUE;
      length = hypotl (length, side);
    }
  return wg_value_float (length);
}

/* The data is the direction: -1, 0 or 1. */
static WgValue
math_to_whole (const WgCall *call, GError **error)
{
  int direction = call->function->data;
  double x;

  if (!wg_call_parse (call, error, "f", &x))
    return WG_NO_VALUE;
  if (wg_value_is_integer (call->args[0]))
    return wg_value_int (call->args[0].integer);
  return wg_int_from_double (direction < 0   ? floor (x)
                             : direction > 0 ? ceil (x)
                                             : trunc (x),
                             error);
}

/* The data is the class that is asked about; FP_NORMAL stands for every finite one. */
static WgValue
math_classify (const WgCall *call, GError **error)
{
  double x;

  return wg_call_parse (call, error, "f", &x)
             ? wg_value_bool ((isfinite (x) ? FP_NORMAL : fpclassify (x)) == call->function->data)
             : WG_NO_VALUE;
}

static WgValue
math_isclose (const WgCall *call, GError **error)
{
  double a;
  double b;
  double relative = 1e-9;
  double absolute = 0;

  if (!wg_call_parse (call, error, "f:a f:b * f:rel_tol f:abs_tol", &a, &b, &relative, &absolute))
    return WG_NO_VALUE;
  if (relative < 0 || absolute < 0)
    return wg_raise (error, WG_RAISE_VALUE, _ ("tolerances must be non-negative"));
  return wg_value_bool (
      a == b
      || (isfinite (a) && isfinite (b)
          && fabs (a - b) <= fmax (relative * fmax (fabs (a), fabs (b)), absolute)));
}

static WgValue
math_prod (const WgCall *call, GError **error)
{
  WgValue iterable;
  WgValue start = wg_value_int (1);

  return wg_call_parse (call, error, "v * v:start", &iterable, &start)
             ? wg_builtin_fold (WG_BINARY_MUL, iterable, start, error)
             : WG_NO_VALUE;
}

/* The data says whether it is the least common multiple. */
static WgValue
math_divisor (const WgCall *call, GError **error)
{
  __int128 result = call->function->data;
  WgIntegers numbers = { 0 };

  if (!wg_call_parse (call, error, "| S", &numbers))
    return WG_NO_VALUE;
  for (int i = 0; i < numbers.count; i++)
    {
      __int128 size = ABS ((__int128) numbers.values[i]);
      __int128 divisor = result;

      for (__int128 rest = size, next; rest != 0; divisor = rest, rest = next)
        next = divisor % rest;
      result = !call->function->data || divisor == 0 ? divisor : result / divisor * size;
      if (result > INT64_MAX)
        return wg_number_fail_overflow (error);
    }
  return wg_value_int (result);
}

/* The ways to pick k of n: in order if the data says so. factorial(n) picks them all. */
static WgValue
math_ways (const WgCall *call, GError **error)
{
  gboolean ordered = call->function->data;
  __int128 ways = 1;
  int64_t n;
  int64_t k = 0;

  if (!wg_call_parse (call, error,
                      *call->function->name == 'f' ? "i"
                      : ordered                    ? "i | i"
                                                   : "i i",
                      &n, &k))
    return WG_NO_VALUE;
  if (call->n_args == 1)
    k = n;
  if (n < 0 || k < 0)
    return wg_raise (error, WG_RAISE_VALUE, _ ("%s() is not defined for negative values"),
                     call->function->name);
  for (int64_t i = 0; i < (ordered ? k : MIN (k, n - k)) && k <= n; i++)
    if ((ways = ways * (n - i) / (ordered ? 1 : i + 1)) > INT64_MAX)
      return wg_number_fail_overflow (error);
  return wg_value_int (k > n ? 0 : ways);
}

static WgValue
math_isqrt (const WgCall *call, GError **error)
{
  int64_t n;

  if (!wg_call_parse (call, error, "i", &n))
    return WG_NO_VALUE;
  if (n < 0)
    return wg_raise (error, WG_RAISE_VALUE, _ ("%s() is not defined for negative values"), "isqrt");

  uint64_t root = sqrt (n) + 1;
  while (root * root > (uint64_t) n)
    root--;
  return wg_value_int (root);
}

static const WgFunction functions[] = {
  { "atan2", math_of_two, 'a' },
  { "ceil", math_to_whole, 1 },
  { "comb", math_ways, FALSE },
  { "copysign", math_of_two, 'c' },
  { "factorial", math_ways, TRUE },
  { "floor", math_to_whole, -1 },
  { "fmod", math_of_two, 'f' },
  { "gcd", math_divisor, FALSE },
  { "hypot", math_hypot },
  { "isclose", math_isclose },
  { "isfinite", math_classify, FP_NORMAL },
  { "isinf", math_classify, FP_INFINITE },
  { "isnan", math_classify, FP_NAN },
  { "isqrt", math_isqrt },
  { "lcm", math_divisor, TRUE },
  { "log", math_log },
  { "perm", math_ways, TRUE },
  { "pow", math_of_two, 'p' },
  { "prod", math_prod },
  { "trunc", math_to_whole, 0 },
  { NULL },
};

static const RealFunction real_functions[] = {
  { { "acos", math_real }, acos },
  { { "acosh", math_real }, acosh },
  { { "asin", math_real }, asin },
  { { "asinh", math_real }, asinh },
  { { "atan", math_real }, atan },
  { { "atanh", math_real }, atanh },
  { { "cos", math_real }, cos },
  { { "cosh", math_real, TRUE }, cosh },
  { { "degrees", math_real, TRUE }, degrees },
  { { "erf", math_real }, erf },
  { { "erfc", math_real }, erfc },
  { { "exp", math_real, TRUE }, exp },
  { { "expm1", math_real, TRUE }, expm1 },
  { { "fabs", math_real }, fabs },
  { { "log10", math_real }, log10 },
  { { "log1p", math_real }, log1p },
  { { "log2", math_real }, log2 },
  { { "radians", math_real }, radians },
  { { "sin", math_real }, sin },
  { { "sinh", math_real, TRUE }, sinh },
  { { "sqrt", math_real }, sqrt },
  { { "tan", math_real }, tan },
  { { "tanh", math_real }, tanh },
};

void
wg_math_fill (WgModule *module)
{
  wg_module_add_functions (module, functions);
  for (size_t i = 0; i < G_N_ELEMENTS (real_functions); i++)
    wg_module_add (module, real_functions[i].function.name, wg_value_native (&real_functions[i]));
  wg_module_add (module, "e", wg_value_float (G_E));
  wg_module_add (module, "inf", wg_value_float (INFINITY));
  wg_module_add (module, "nan", wg_value_float (NAN));
  wg_module_add (module, "pi", wg_value_float (G_PI));
  wg_module_add (module, "tau", wg_value_float (2 * G_PI));
}
