/* Holds the CPU's float64 functions to the errors in ULPs that docs/performance.md states, in every
 * kernel set that this processor can run. `-m thorough` takes 500 times as many inputs. */
#include <float.h>

#include "cpu/wg-cpu.h"
#include "cpu/wg-kernels.h"
#include "support/wg-test.h"

#define BATCH 4096

/* Without a fused multiply-add, the portable set leaves all but exp to the C library. */
#define LIBRARY_BOUND 2.5

typedef struct
{
  const char *name;
  WgMapOp op;
  long double (*exact) (long double);
  double bound;
} Function;

static const Function functions[] = {
  { "exp", WG_MAP_EXP, expl, 1.1 },     { "exp2", WG_MAP_EXP2, exp2l, 1 },
  { "expm1", WG_MAP_EXPM1, expm1l, 1 }, { "log", WG_MAP_LOG, logl, 1 },
  { "log2", WG_MAP_LOG2, log2l, 1 },    { "log10", WG_MAP_LOG10, log10l, 1 },
  { "log1p", WG_MAP_LOG1P, log1pl, 1 }, { "sin", WG_MAP_SIN, sinl, 1 },
  { "cos", WG_MAP_COS, cosl, 1 },       { "tan", WG_MAP_TAN, tanl, 1.1 },
  { "asin", WG_MAP_ASIN, asinl, 1 },    { "acos", WG_MAP_ACOS, acosl, 1 },
  { "atan", WG_MAP_ATAN, atanl, 1 },    { "sinh", WG_MAP_SINH, sinhl, 1 },
  { "cosh", WG_MAP_COSH, coshl, 1 },    { "tanh", WG_MAP_TANH, tanhl, 1 },
  { "asinh", WG_MAP_ASINH, asinhl, 1 }, { "acosh", WG_MAP_ACOSH, acoshl, 1 },
  { "atanh", WG_MAP_ATANH, atanhl, 1 },
};

static void
apply (WgMapOp op, double *out, double *inputs, int64_t n)
{
  WgMapPlan plan = {
    .op = op,
    .compute = WG_COMPUTE_F64,
    .ndim = 1,
    .n_inputs = 1,
    .shape = { n },
    .out = { .data = out, .dtype = WG_DTYPE_FLOAT64, .strides = { sizeof (double) } },
    .inputs = { { .data = inputs, .dtype = WG_DTYPE_FLOAT64, .strides = { sizeof (double) } } },
  };

  g_assert_true (wg_cpu_backend ()->map (0, &plan, NULL, NULL));
}

/* The error is infinite if the kind of value is wrong, such as NaN for a number or -0 for 0. */
static double
count_ulps (double got, long double exact)
{
  int exponent;

  if (isnan (exact) || isnan (got))
    return isnan (exact) && isnan (got) ? 0 : INFINITY;
  if (!signbit (got) != !signbit (exact))
    return INFINITY;
  if (isinf (got) || isinf ((double) exact))
    return got == (double) exact ? 0 : INFINITY;
  frexpl (fmaxl (fabsl (exact), DBL_MIN), &exponent);
  return (double) ldexpl (fabsl (got - exact), DBL_MANT_DIG - exponent);
}

/* Each kind of input is hard for some of the functions. */
static double
draw_input (GRand *rand, int index)
{
  double unit = g_rand_double_range (rand, -1, 1);

  switch (index % 8)
    {
    case 0: /* any size */
      return ldexp (unit, g_rand_int_range (rand, -1074, 1025));
    case 1: /* a moderate size */
      return ldexp (unit, g_rand_int_range (rand, -60, 40));
    case 2: /* near 1 or -1 */
      return copysign (1, unit) + ldexp (g_rand_double_range (rand, -1, 1), -(index / 8 % 53));
    case 3: /* near a whole number of quarter turns */
      return (double) (roundl (ldexp (unit, index / 8 % 31)) * M_PI_2l);
    case 4: /* the range of exp() */
      return 750 * unit;
    case 5:
      return 4 * unit;
    default:
      return unit;
    }
}

static void
place_special_inputs (double *inputs)
{
  static const double sizes[] = {
    0,    DBL_TRUE_MIN, DBL_MIN, 1e-300, 0x1p-54, 0x1p-28,  0.5,     1,        2,      8,
    20,   40,           709.78,  709.79, 710.47,  710.48,   745.1,   745.2,    1023.5, 1024,
    1074, 1075,         0x1p30,  0x1p32, 1e300,   0x1p1023, DBL_MAX, INFINITY, NAN,
  };

  for (gsize i = 0; i < 2 * G_N_ELEMENTS (sizes); i++)
    inputs[i] = i % 2 ? -sizes[i / 2] : sizes[i / 2];
}

static double
find_worst (const Function *function, double *worst_input)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  double inputs[BATCH];
  double outputs[BATCH];
  double worst = 0;

  for (int batch = 0; batch < (g_test_thorough () ? 5000 : 10); batch++)
    {
      for (int i = 0; i < BATCH; i++)
        inputs[i] = draw_input (rand, i);
      place_special_inputs (inputs);
      apply (function->op, outputs, inputs, BATCH);
      for (int i = 0; i < BATCH; i++)
        {
          double ulps = count_ulps (outputs[i], function->exact (inputs[i]));

          if (ulps > worst)
            {
              worst = ulps;
              *worst_input = inputs[i];
            }
        }
    }
  return worst;
}

static void
test_accuracy (gconstpointer data)
{
  const Function *function = data;

  for (const WgKernels *const *set = wg_kernels_list (); *set != NULL; set++)
    {
      gboolean is_own =
          function->op == WG_MAP_EXP || (*set)->special[WG_COMPUTE_F64][WG_MAP_SIN] != NULL;
      double worst;
      double input = 0;

      wg_kernels_use (*set);
      worst = find_worst (function, &input);
      g_test_message ("%s, %s: %.4f ULPs at %a", function->name, (*set)->name, worst, input);
      g_assert_cmpfloat (worst, <=, is_own ? function->bound : LIBRARY_BOUND);
    }
}

static void
assert_exact (WgMapOp op, double input, double expected)
{
  double got;

  apply (op, &got, &input, 1);
  g_assert_cmpfloat (got, ==, expected);
}

static void
test_exact_results (void)
{
  for (const WgKernels *const *set = wg_kernels_list (); *set != NULL; set++)
    {
      double power_of_ten = 1;

      wg_kernels_use (*set);
      for (int power = -1074; power <= 1023; power++)
        {
          assert_exact (WG_MAP_LOG2, ldexp (1, power), power);
          assert_exact (WG_MAP_EXP2, power, ldexp (1, power));
        }
      for (int power = 0; power <= 22; power++)
        {
          assert_exact (WG_MAP_LOG10, power_of_ten, power);
          power_of_ten *= 10;
        }
      assert_exact (WG_MAP_LOG, G_E, 1);
      assert_exact (WG_MAP_SIN, G_PI_2, 1);
      assert_exact (WG_MAP_COS, G_PI, -1);
      assert_exact (WG_MAP_ATAN, 1, G_PI_4);
      assert_exact (WG_MAP_ASIN, 1, G_PI_2);
      assert_exact (WG_MAP_ACOS, -1, G_PI);
      assert_exact (WG_MAP_COSH, 0, 1);
      assert_exact (WG_MAP_TANH, 30, 1);
    }
}

/* A result is the same whether it is computed alone, or in place as part of a vector. */
static void
test_any_position (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (2);
  double inputs[300];
  double together[G_N_ELEMENTS (inputs)];

  for (gsize i = 0; i < G_N_ELEMENTS (inputs); i++)
    inputs[i] = draw_input (rand, (int) i);
  wg_kernels_use (NULL);
  for (gsize f = 0; f < G_N_ELEMENTS (functions); f++)
    {
      memcpy (together, inputs, sizeof inputs);
      apply (functions[f].op, together, together, G_N_ELEMENTS (inputs));
      for (gsize i = 0; i < G_N_ELEMENTS (inputs); i++)
        if (!isnan (together[i]))
          assert_exact (functions[f].op, inputs[i], together[i]);
    }
}

int
main (int argc, char **argv)
{
  wg_test_init (&argc, &argv);
  for (gsize i = 0; i < G_N_ELEMENTS (functions); i++)
    {
      g_autofree char *path = g_strconcat ("/float64/", functions[i].name, NULL);

      g_test_add_data_func (path, &functions[i], test_accuracy);
    }
  g_test_add_func ("/float64/exact-results", test_exact_results);
  g_test_add_func ("/float64/any-position", test_any_position);
  return g_test_run ();
}
