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

/* The rows of the tables of functions that the C library computes. Each begins with its WgFunction,
 * so a call's function leads back to its row. */
typedef struct
{
  WgFunction function;
  double (*compute) (double x);
  gboolean can_overflow; /* if not, an infinite result is a pole, as in log10(0) */
} UnaryFunction;

typedef struct
{
  WgFunction function;
  double (*compute) (double x, double y);
} BinaryFunction;

/* Python raises an error where C would make a NaN or an infinity out of ordinary numbers. */
static WgValue
check_result (double result, double x, double y, gboolean can_overflow, GError **error)
{
  gboolean made_infinity = isinf (result) && isfinite (x) && isfinite (y);
  gboolean made_nan = isnan (result) && !isnan (x) && !isnan (y);

  if (made_infinity && can_overflow)
    return wg_raise (error, WG_RAISE_OVERFLOW, _ ("math range error"));
  if (made_infinity || made_nan)
    return wg_raise (error, WG_RAISE_VALUE, _ ("math domain error"));
  return wg_value_float (result);
}

static WgValue
math_unary (const WgCall *call, GError **error)
{
  const UnaryFunction *row = (const UnaryFunction *) call->function;
  double x;

  if (!wg_call_parse (call, error, "f", &x))
    return WG_NO_VALUE;
  return check_result (row->compute (x), x, 0, row->can_overflow, error);
}

static WgValue
math_binary (const WgCall *call, GError **error)
{
  const BinaryFunction *row = (const BinaryFunction *) call->function;
  double x;
  double y;

  if (!wg_call_parse (call, error, "f f", &x, &y))
    return WG_NO_VALUE;

  /* pow(0, -1) is a pole, and any other infinity is an overflow. */
  return check_result (row->compute (x, y), x, y, x != 0, error);
}

/* floor(), ceil() and trunc(), which give an int. */
static WgValue
math_to_whole (const WgCall *call, GError **error)
{
  const UnaryFunction *row = (const UnaryFunction *) call->function;
  WgValue given = wg_call_peek (call, 0, NULL);
  double x;

  if (!wg_call_parse (call, error, "f", &x))
    return WG_NO_VALUE;

  /* A large int would lose digits as a double. */
  if (wg_value_is_integer (given))
    return wg_value_int (given.integer);
  return wg_int_from_double (row->compute (x), error);
}

static WgValue
math_log (const WgCall *call, GError **error)
{
  double x;
  double base = G_E;

  if (!wg_call_parse (call, error, "f | f", &x, &base))
    return WG_NO_VALUE;

  WgValue top = check_result (log (x), x, 0, FALSE, error);
  if (top.type == NULL)
    return WG_NO_VALUE;

  WgValue bottom = check_result (log (base), base, 0, FALSE, error);
  if (bottom.type == NULL)
    return WG_NO_VALUE;
  return wg_number_binary (WG_BINARY_DIV, top, bottom, error);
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

/* The data is the class that is asked about; FP_NORMAL stands for every finite one. */
static WgValue
math_classify (const WgCall *call, GError **error)
{
  double x;

  if (!wg_call_parse (call, error, "f", &x))
    return WG_NO_VALUE;

  int class = isfinite (x) ? FP_NORMAL : fpclassify (x);
  return wg_value_bool (class == call->function->data);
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

  if (!wg_call_parse (call, error, "v * v:start", &iterable, &start))
    return WG_NO_VALUE;
  return wg_builtin_fold (WG_BINARY_MUL, iterable, start, error);
}

/* The numbers are wide, since the size of INT64_MIN does not fit in 64 bits. */
static __int128
greatest_divisor (__int128 a, __int128 b)
{
  while (b != 0)
    {
      __int128 remainder = a % b;

      a = b;
      b = remainder;
    }
  return a;
}

static __int128
least_multiple (__int128 a, __int128 b)
{
  return a == 0 || b == 0 ? 0 : a / greatest_divisor (a, b) * b;
}

/* Combines @start with the size of each of the call's arguments in turn. */
static WgValue
fold_sizes (const WgCall *call, __int128 (*combine) (__int128 a, __int128 b), int start,
            GError **error)
{
  __int128 result = start;
  WgIntegers numbers = { 0 };

  if (!wg_call_parse (call, error, "| S", &numbers))
    return WG_NO_VALUE;
  for (int i = 0; i < numbers.count; i++)
    {
      result = combine (result, ABS ((__int128) numbers.values[i]));
      if (result > INT64_MAX)
        return wg_number_fail_overflow (error);
    }
  return wg_value_int (result);
}

static WgValue
math_gcd (const WgCall *call, GError **error)
{
  return fold_sizes (call, greatest_divisor, 0, error);
}

static WgValue
math_lcm (const WgCall *call, GError **error)
{
  return fold_sizes (call, least_multiple, 1, error);
}

typedef enum
{
  PICK_IN_ORDER,
  PICK_IN_ANY_ORDER,
} Pick;

/* The number of ways to pick @k things out of @n. */
static WgValue
count_ways (const WgCall *call, Pick pick, int64_t n, int64_t k, GError **error)
{
  __int128 ways = 1;

  if (n < 0 || k < 0)
    return wg_raise (error, WG_RAISE_VALUE, _ ("%s() is not defined for negative values"),
                     call->function->name);
  if (k > n)
    return wg_value_int (0);

  /* Picking k is the same as leaving n - k. With the smaller, no step exceeds the result. */
  if (pick == PICK_IN_ANY_ORDER)
    k = MIN (k, n - k);
  for (int64_t i = 0; i < k; i++)
    {
      ways *= n - i;
      if (pick == PICK_IN_ANY_ORDER)
        ways /= i + 1;
      if (ways > INT64_MAX)
        return wg_number_fail_overflow (error);
    }
  return wg_value_int (ways);
}

static WgValue
math_comb (const WgCall *call, GError **error)
{
  int64_t n;
  int64_t k;

  if (!wg_call_parse (call, error, "i i", &n, &k))
    return WG_NO_VALUE;
  return count_ways (call, PICK_IN_ANY_ORDER, n, k, error);
}

static WgValue
math_perm (const WgCall *call, GError **error)
{
  int64_t n;
  int64_t k = 0;

  if (!wg_call_parse (call, error, "i | i", &n, &k))
    return WG_NO_VALUE;
  if (wg_value_is_none (wg_call_peek (call, 1, NULL)))
    k = n;
  return count_ways (call, PICK_IN_ORDER, n, k, error);
}

static WgValue
math_factorial (const WgCall *call, GError **error)
{
  int64_t n;

  if (!wg_call_parse (call, error, "i", &n))
    return WG_NO_VALUE;
  return count_ways (call, PICK_IN_ORDER, n, n, error);
}

static WgValue
math_isqrt (const WgCall *call, GError **error)
{
  int64_t n;

  if (!wg_call_parse (call, error, "i", &n))
    return WG_NO_VALUE;
  if (n < 0)
    return wg_raise (error, WG_RAISE_VALUE, _ ("%s() is not defined for negative values"), "isqrt");

  /* The root of a double may be off by one, so start above and come down. */
  uint64_t root = sqrt (n) + 1;
  while (root * root > (uint64_t) n)
    root--;
  return wg_value_int (root);
}

static const WgFunction functions[] = {
  { "comb", math_comb },
  { "factorial", math_factorial },
  { "gcd", math_gcd },
  { "hypot", math_hypot },
  { "isclose", math_isclose },
  { "isfinite", math_classify, FP_NORMAL },
  { "isinf", math_classify, FP_INFINITE },
  { "isnan", math_classify, FP_NAN },
  { "isqrt", math_isqrt },
  { "lcm", math_lcm },
  { "log", math_log },
  { "perm", math_perm },
  { "prod", math_prod },
  { NULL },
};

static const UnaryFunction unary_functions[] = {
  { { "acos", math_unary }, acos },
  { { "acosh", math_unary }, acosh },
  { { "asin", math_unary }, asin },
  { { "asinh", math_unary }, asinh },
  { { "atan", math_unary }, atan },
  { { "atanh", math_unary }, atanh },
  { { "ceil", math_to_whole }, ceil },
  { { "cos", math_unary }, cos },
  { { "cosh", math_unary }, cosh, .can_overflow = TRUE },
  { { "degrees", math_unary }, degrees, .can_overflow = TRUE },
  { { "erf", math_unary }, erf },
  { { "erfc", math_unary }, erfc },
  { { "exp", math_unary }, exp, .can_overflow = TRUE },
  { { "expm1", math_unary }, expm1, .can_overflow = TRUE },
  { { "fabs", math_unary }, fabs },
  { { "floor", math_to_whole }, floor },
  { { "log10", math_unary }, log10 },
  { { "log1p", math_unary }, log1p },
  { { "log2", math_unary }, log2 },
  { { "radians", math_unary }, radians },
  { { "sin", math_unary }, sin },
  { { "sinh", math_unary }, sinh, .can_overflow = TRUE },
  { { "sqrt", math_unary }, sqrt },
  { { "tan", math_unary }, tan },
  { { "tanh", math_unary }, tanh },
  { { "trunc", math_to_whole }, trunc },
};

static const BinaryFunction binary_functions[] = {
  { { "atan2", math_binary }, atan2 },
  { { "copysign", math_binary }, copysign },
  { { "fmod", math_binary }, fmod },
  { { "pow", math_binary }, pow },
};

void
wg_math_fill (WgModule *module)
{
  wg_module_add_functions (module, functions);
  for (size_t i = 0; i < G_N_ELEMENTS (unary_functions); i++)
    wg_module_add (module, unary_functions[i].function.name, wg_value_native (&unary_functions[i]));
  for (size_t i = 0; i < G_N_ELEMENTS (binary_functions); i++)
    wg_module_add (module, binary_functions[i].function.name,
                   wg_value_native (&binary_functions[i]));
  wg_module_add (module, "e", wg_value_float (G_E));
  wg_module_add (module, "inf", wg_value_float (INFINITY));
  wg_module_add (module, "nan", wg_value_float (NAN));
  wg_module_add (module, "pi", wg_value_float (G_PI));
  wg_module_add (module, "tau", wg_value_float (2 * G_PI));
}
