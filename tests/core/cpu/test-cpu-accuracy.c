/* Holds the CPU's float32 functions to the errors in ULPs that docs/performance.md states, in every
 * kernel set that this processor can run. With `-m thorough`, they get every float32. */
#include <float.h>

#include "backend/wg-convert.h"
#include "cpu/wg-cpu.h"
#include "cpu/wg-kernels.h"
#include "support/wg-test.h"

#define BATCH 4096

typedef struct
{
  const char *name;
  WgMapOp op;
  double (*exact) (double);
  double bound; /* 0 for those that are computed in float64 */
} Function;

static const Function functions[] = {
  { "exp", WG_MAP_EXP, exp, 1.05 },   { "tanh", WG_MAP_TANH, tanh, 1.4 },
  { "sqrt", WG_MAP_SQRT, sqrt, 0.5 }, { "exp2", WG_MAP_EXP2, exp2 },
  { "expm1", WG_MAP_EXPM1, expm1 },   { "log", WG_MAP_LOG, log },
  { "log2", WG_MAP_LOG2, log2 },      { "log10", WG_MAP_LOG10, log10 },
  { "log1p", WG_MAP_LOG1P, log1p },   { "sin", WG_MAP_SIN, sin },
  { "cos", WG_MAP_COS, cos },         { "tan", WG_MAP_TAN, tan },
  { "asin", WG_MAP_ASIN, asin },      { "acos", WG_MAP_ACOS, acos },
  { "atan", WG_MAP_ATAN, atan },      { "sinh", WG_MAP_SINH, sinh },
  { "cosh", WG_MAP_COSH, cosh },      { "asinh", WG_MAP_ASINH, asinh },
  { "acosh", WG_MAP_ACOSH, acosh },   { "atanh", WG_MAP_ATANH, atanh },
  { "erf", WG_MAP_ERF, erf },         { "erfc", WG_MAP_ERFC, erfc },
};

#define WIDENED_BOUND 0.501

/* The quick run takes every so many bit patterns. The steps are primes, so that the low bits vary.
 */
#define FINE_STEP 2039
#define COARSE_STEP 16381

static void
apply (WgMapOp op, WgDtype dtype, void *out, void *a, void *b, int64_t n)
{
  int size = wg_dtype_size (dtype);
  WgMapPlan plan = {
    .op = op,
    .compute = wg_dtype_compute (dtype),
    .ndim = 1,
    .n_inputs = b != NULL ? 2 : 1,
    .shape = { n },
    .out = { .data = out, .dtype = dtype, .strides = { size } },
    .inputs = { { .data = a, .dtype = dtype, .strides = { size } },
                { .data = b, .dtype = dtype, .strides = { size } } },
  };

  g_assert_true (wg_cpu_backend ()->map (0, &plan, NULL, NULL));
}

/* The error is infinite if the kind of value is wrong, such as NaN for a number or -0 for 0. */
static double
count_ulps (float got, double exact)
{
  int exponent;

  if (isnan (exact) || isnan (got))
    return isnan (exact) && isnan (got) ? 0 : INFINITY;
  if (!signbit (got) != !signbit (exact))
    return INFINITY;
  if (isinf (got) || isinf ((float) exact))
    return got == (float) exact ? 0 : INFINITY;
  frexp (MAX (fabs (exact), FLT_MIN), &exponent);
  return ldexp (fabs (got - exact), FLT_MANT_DIG - exponent);
}

static double
find_worst_in (const Function *function, float *inputs, int n)
{
  float outputs[BATCH];
  double worst = 0;

  apply (function->op, WG_DTYPE_FLOAT32, outputs, inputs, NULL, n);
  for (int i = 0; i < n; i++)
    worst = fmax (worst, count_ulps (outputs[i], function->exact (inputs[i])));
  return worst;
}

static double
find_worst (const Function *function, uint32_t step)
{
  float inputs[BATCH] = { 0,         -0.0F,    1,         -1,      0.625F,       88.72283F,
                          88.72284F, -103.97F, -104,      FLT_MIN, FLT_TRUE_MIN, FLT_MAX,
                          -FLT_MAX,  INFINITY, -INFINITY, NAN };
  double worst = find_worst_in (function, inputs, 32);

  for (uint64_t bits = 0; bits <= UINT32_MAX;)
    {
      for (int i = 0; i < BATCH; i++, bits += step)
        inputs[i] = wg_float_from_bits ((uint32_t) bits);
      worst = fmax (worst, find_worst_in (function, inputs, BATCH));
    }
  return worst;
}

static void
test_float32 (gconstpointer data)
{
  const Function *function = data;
  uint32_t step = function->bound == 0 ? COARSE_STEP : FINE_STEP;

  if (g_test_thorough ())
    step = 1;

  for (const WgKernels *const *set = wg_kernels_list (); *set != NULL; set++)
    {
      double worst;

      wg_kernels_use (*set);
      worst = find_worst (function, step);
      g_test_message ("%s, %s: %.4f ULPs", function->name, (*set)->name, worst);
      g_assert_cmpfloat (worst, <=, function->bound > 0 ? function->bound : WIDENED_BOUND);
    }
}

static void
test_two_arguments (void)
{
  static const WgMapOp ops[] = { WG_MAP_POW, WG_MAP_ATAN2, WG_MAP_HYPOT };
  static double (*const exact[]) (double, double) = { pow, atan2, hypot };
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  float a[BATCH];
  float b[BATCH];
  float out[BATCH];

  for (int i = 0; i < BATCH; i++)
    {
      a[i] = (float) g_rand_double_range (rand, -10, 100);
      b[i] =
          (float) (i % 2 ? g_rand_int_range (rand, -30, 30) : g_rand_double_range (rand, -30, 30));
    }
  for (const WgKernels *const *set = wg_kernels_list (); *set != NULL; set++)
    for (gsize op = 0; op < G_N_ELEMENTS (ops); op++)
      {
        wg_kernels_use (*set);
        apply (ops[op], WG_DTYPE_FLOAT32, out, a, b, BATCH);
        for (int i = 0; i < BATCH; i++)
          g_assert_cmpfloat (count_ulps (out[i], exact[op](a[i], b[i])), <=, WIDENED_BOUND);
      }
}

static void
check_special_powers (const float *values, int count)
{
  for (int i = 0; i < count; i++)
    {
      float bases[BATCH];
      float out[BATCH];

      for (int j = 0; j < count; j++)
        bases[j] = values[i];
      apply (WG_MAP_POW, WG_DTYPE_FLOAT32, out, bases, (float *) values, count);
      for (int j = 0; j < count; j++)
        if (count_ulps (out[j], pow (values[i], values[j])) > WIDENED_BOUND)
          g_error ("pow (%a, %a) gave %a", values[i], values[j], out[j]);
    }
}

/* Raises each of these numbers to each, with either sign. */
static void
test_special_powers (void)
{
  static const float sizes[] = {
    0,
    FLT_TRUE_MIN,
    FLT_MIN,
    1e-10F,
    0.1F,
    0.5F,
    1 - 0x1p-24F,
    1,
    1 + 0x1p-23F,
    1.5F,
    2,
    3,
    4,
    127,
    128,
    149,
    150,
    0x1p23F - 0.5F,
    1e9F,
    0x1p23F + 1,
    0x1p24F - 1,
    0x1p24F,
    FLT_MAX,
    INFINITY,
    NAN,
  };
  float values[2 * G_N_ELEMENTS (sizes)];

  for (gsize i = 0; i < G_N_ELEMENTS (values); i++)
    values[i] = i % 2 ? -sizes[i / 2] : sizes[i / 2];
  for (const WgKernels *const *set = wg_kernels_list (); *set != NULL; set++)
    {
      wg_kernels_use (*set);
      check_special_powers (values, G_N_ELEMENTS (values));
    }
}

/* Bases near 1 with large exponents need the most precision in the logarithm. */
static void
test_extreme_powers (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  float a[BATCH];
  float b[BATCH];
  float out[BATCH];

  for (const WgKernels *const *set = wg_kernels_list (); *set != NULL; set++)
    for (int batch = 0; batch < (g_test_thorough () ? 10000 : 50); batch++)
      {
        for (int i = 0; i < BATCH; i++)
          {
            a[i] = (float) exp2 (ldexp (g_rand_double_range (rand, -1, 1), 7 - i % 24));
            b[i] = (float) (g_rand_double_range (rand, -152, 130) / log2 (a[i]));
          }
        wg_kernels_use (*set);
        apply (WG_MAP_POW, WG_DTYPE_FLOAT32, out, a, b, BATCH);
        for (int i = 0; i < BATCH; i++)
          g_assert_cmpfloat (count_ulps (out[i], pow (a[i], b[i])), <=, WIDENED_BOUND);
      }
}

/* The error goes by the input's size, since the result is tiny where the input is far below 0. */
static double
find_worst_gelu (uint32_t step)
{
  float inputs[BATCH];
  float outputs[BATCH];
  double worst = 0;

  for (uint64_t bits = 0; bits <= UINT32_MAX;)
    {
      for (int i = 0; i < BATCH; i++, bits += step)
        inputs[i] = wg_float_from_bits ((uint32_t) bits);
      apply (WG_MAP_GELU, WG_DTYPE_FLOAT32, outputs, inputs, NULL, BATCH);
      for (int i = 0; i < BATCH; i++)
        {
          double x = inputs[i];
          double exact = x / 2 * erfc (-x / G_SQRT2);
          int exponent;

          g_assert_cmpint (!isnan (outputs[i]), ==, !isnan (exact));
          frexp (MAX (fabs (x), FLT_MIN), &exponent);
          if (isfinite (x))
            worst = fmax (worst, ldexp (fabs (outputs[i] - exact), FLT_MANT_DIG - exponent));
        }
    }
  return worst;
}

static void
test_gelu (void)
{
  float inputs[] = { 0, -0.0F, INFINITY, 10, -10 };
  float outputs[G_N_ELEMENTS (inputs)];
  float expected[] = { 0, -0.0F, INFINITY, 10, -0.0F };

  for (const WgKernels *const *set = wg_kernels_list (); *set != NULL; set++)
    {
      double worst;

      wg_kernels_use (*set);
      worst = find_worst_gelu (g_test_thorough () ? 1 : FINE_STEP);
      g_test_message ("gelu, %s: %.4f ULPs of the input", (*set)->name, worst);
      g_assert_cmpfloat (worst, <=, 2.5);
      apply (WG_MAP_GELU, WG_DTYPE_FLOAT32, outputs, inputs, NULL, G_N_ELEMENTS (inputs));
      g_assert_cmpmem (outputs, sizeof outputs, expected, sizeof expected);
    }
}

/* The inputs are sixteenths, so that taking the maximum from them is exact. */
static void
test_softmax (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  float row[BATCH];
  float out[BATCH];
  WgScanPlan plan = { .op = WG_SCAN_SOFTMAX,
                      .compute = WG_COMPUTE_F32,
                      .ndim = 1,
                      .shape = { BATCH },
                      .out = { .data = out, .dtype = WG_DTYPE_FLOAT32, .strides = { 4 } },
                      .input = { .data = row, .dtype = WG_DTYPE_FLOAT32, .strides = { 4 } } };
  double sum = 0;

  for (int i = 0; i < BATCH; i++)
    {
      row[i] = (float) g_rand_int_range (rand, -1600, 1600) / 16;
      sum += exp (row[i]);
    }
  for (const WgKernels *const *set = wg_kernels_list (); *set != NULL; set++)
    {
      wg_kernels_use (*set);
      g_assert_true (wg_cpu_backend ()->scan (0, &plan, NULL, NULL));
      for (int i = 0; i < BATCH; i++)
        g_assert_cmpfloat (count_ulps (out[i], exp (row[i]) / sum), <=, 4);
    }
}

/* Sums the columns of a dense matrix of equal terms, and gives the first sum's error in ULPs. */
static double
find_sum_error (void *terms, WgDtype dtype, int64_t rows, int64_t columns)
{
  int64_t size = wg_dtype_size (dtype);
  g_autofree void *sums = g_malloc_n (columns, size);
  WgReducePlan plan = {
    .op = WG_REDUCE_SUM,
    .compute = wg_dtype_compute (dtype),
    .ndim = 2,
    .n_kept = 1,
    .shape = { columns, rows },
    .divisor = 1,
    .out = { .data = sums, .dtype = dtype, .strides = { size } },
    .input = { .data = terms, .dtype = dtype, .strides = { size, columns * size } },
  };
  double exact = wg_load_f64 (terms, dtype) * (double) rows;

  g_assert_true (wg_cpu_backend ()->reduce (0, &plan, NULL, NULL));
  return ldexp (fabs (wg_load_f64 (sums, dtype) / exact - 1), wg_dtype_precision (dtype) - 1);
}

/* Equal terms are the worst case for a running sum, whose roundings then all lean one way. */
static void
test_long_sums (void)
{
  const int64_t count = 1 << 21;
  g_autofree float *singles = g_new (float, count);
  g_autofree double *doubles = g_new (double, count);

  for (int64_t i = 0; i < count; i++)
    {
      singles[i] = 0.1F;
      doubles[i] = 0.1;
    }
  for (const WgKernels *const *set = wg_kernels_list (); *set != NULL; set++)
    {
      wg_kernels_use (*set);
      g_assert_cmpfloat (find_sum_error (singles, WG_DTYPE_FLOAT32, count, 1), <=, 4);
      g_assert_cmpfloat (find_sum_error (doubles, WG_DTYPE_FLOAT64, count, 1), <=, 4);
      g_assert_cmpfloat (find_sum_error (singles, WG_DTYPE_FLOAT32, count / 16, 16), <=, 4);
      g_assert_cmpfloat (find_sum_error (doubles, WG_DTYPE_FLOAT64, count / 16, 16), <=, 4);
    }
}

int
main (int argc, char **argv)
{
  wg_test_init (&argc, &argv);
  for (gsize i = 0; i < G_N_ELEMENTS (functions); i++)
    {
      g_autofree char *path = g_strconcat ("/accuracy/float32/", functions[i].name, NULL);

      g_test_add_data_func (path, &functions[i], test_float32);
    }
  g_test_add_func ("/accuracy/float32/two-arguments", test_two_arguments);
  g_test_add_func ("/accuracy/float32/special-powers", test_special_powers);
  g_test_add_func ("/accuracy/float32/extreme-powers", test_extreme_powers);
  g_test_add_func ("/accuracy/float32/gelu", test_gelu);
  g_test_add_func ("/accuracy/float32/softmax", test_softmax);
  g_test_add_func ("/accuracy/long-sums", test_long_sums);
  return g_test_run ();
}
