/* The CPU back end's memory and refusals. */
#include <math.h>

#include "cpu/wg-cpu.h"
#include "support/wg-test.h"

static void
test_allocation (void)
{
  static const int64_t sizes[] = { 0, 1, 4097, 4000000 };
  const WgBackend *cpu = wg_cpu_backend ();
  g_autoptr (GError) error = NULL;
  int64_t available;
  int64_t total;

  for (gsize i = 0; i < G_N_ELEMENTS (sizes); i++)
    {
      void *data = cpu->allocate (0, sizes[i], NULL);

      g_assert_nonnull (data);
      g_assert_cmpuint ((uintptr_t) data % 64, ==, 0);
      memset (data, 1, sizes[i]);
      cpu->free (0, data, sizes[i]);
    }

  g_assert_true (cpu->memory_info (0, &available, &total, NULL));
  g_assert_null (cpu->allocate (0, INT64_MAX, NULL));
  g_assert_null (cpu->allocate (0, total, &error));
  g_assert_error (error, WG_ERROR, WG_ERROR_NO_MEMORY);
  wg_assert_contains (error->message, "available");
}

static void
test_variants (void)
{
  g_autoptr (GError) unknown = NULL;
  g_autoptr (GError) unsupported = NULL;
  WgVariantFacts facts;

  g_assert_true (wg_cpu_backend ()->variant_facts (0, "simd", WG_DTYPE_FLOAT32, &facts, NULL));
  wg_assert_contains (facts.library, wg_cpu_simd_name ());
  g_assert_false (wg_cpu_backend ()->variant_facts (0, "warp", WG_DTYPE_FLOAT32, &facts, &unknown));
  g_assert_error (unknown, WG_ERROR, WG_ERROR_NOT_FOUND);
  g_assert_false (
      wg_cpu_backend ()->variant_facts (0, "blas", WG_DTYPE_FLOAT16, &facts, &unsupported));
  g_assert_error (unsupported, WG_ERROR, WG_ERROR_UNSUPPORTED);
}

static double
reduce_three (WgReduceOp op, double a, double b, double c)
{
  double values[] = { a, b, c };
  double result;
  WgReducePlan plan = { .op = op,
                        .compute = WG_COMPUTE_F64,
                        .ndim = 1,
                        .n_kept = 0,
                        .shape = { 3 },
                        .divisor = 1,
                        .out = { .data = &result, .dtype = WG_DTYPE_FLOAT64 },
                        .input = { .data = values, .dtype = WG_DTYPE_FLOAT64, .strides = { 8 } } };

  g_assert_true (wg_cpu_backend ()->reduce (0, &plan, NULL, NULL));
  return result;
}

static void
test_special_reductions (void)
{
  g_assert_cmpfloat (reduce_three (WG_REDUCE_SUM, 1, INFINITY, 2), ==, INFINITY);
  g_assert_true (isnan (reduce_three (WG_REDUCE_SUM, -INFINITY, INFINITY, 2)));
  g_assert_cmpfloat (reduce_three (WG_REDUCE_VARIANCE, 0.1, 0.1, 0.1), ==, 0);
  g_assert_cmpfloat (reduce_three (WG_REDUCE_VARIANCE, 1e15 + 1, 1e15 + 2, 1e15 + 3), ==, 2);
  g_assert_cmpfloat (reduce_three (WG_REDUCE_ARGMAX, INFINITY, NAN, NAN), ==, 1);
  g_assert_cmpfloat (reduce_three (WG_REDUCE_ARGMAX, -INFINITY, -INFINITY, -INFINITY), ==, 0);
}

static void
test_masked_softmax (void)
{
  float rows[2][4] = { { 1000, -INFINITY, 1000, -1e30F },
                       { -INFINITY, -INFINITY, -INFINITY, -INFINITY } };
  float out[2][4];
  float expected[] = { 0.5F, 0, 0.5F, 0 };
  WgScanPlan plan = { .op = WG_SCAN_SOFTMAX,
                      .compute = WG_COMPUTE_F32,
                      .ndim = 2,
                      .shape = { 2, 4 },
                      .out = { .data = out, .dtype = WG_DTYPE_FLOAT32, .strides = { 16, 4 } },
                      .input = { .data = rows, .dtype = WG_DTYPE_FLOAT32, .strides = { 16, 4 } } };

  g_assert_true (wg_cpu_backend ()->scan (0, &plan, NULL, NULL));
  g_assert_cmpmem (out[0], sizeof out[0], expected, sizeof expected);
  g_assert_true (isnan (out[1][0]));
}

static void
test_fixed_powers (void)
{
  static const double powers[] = { -1, 2, 3 };
  float bases[] = { -1.5F, -0.0F, 0.1F, 3, 1e20F, -INFINITY };
  float out[G_N_ELEMENTS (bases)];
  WgMapPlan plan = { .op = WG_MAP_POW,
                     .compute = WG_COMPUTE_F32,
                     .ndim = 1,
                     .n_inputs = 2,
                     .shape = { G_N_ELEMENTS (bases) },
                     .out = { .data = out, .dtype = WG_DTYPE_FLOAT32, .strides = { 4 } },
                     .inputs = { { .data = bases, .dtype = WG_DTYPE_FLOAT32, .strides = { 4 } } } };

  for (gsize i = 0; i < G_N_ELEMENTS (powers); i++)
    {
      plan.inputs[1].immediate.f = powers[i];
      g_assert_true (wg_cpu_backend ()->map (0, &plan, NULL, NULL));
      for (gsize j = 0; j < G_N_ELEMENTS (bases); j++)
        g_assert_cmpfloat (out[j], ==, (float) pow (bases[j], powers[i]));
    }
}

static void
test_peak (void)
{
  double peak = wg_cpu_measure_peak (WG_DTYPE_FLOAT64, 0);

  g_assert_true (isfinite (peak) && peak > 0);
}

int
main (int argc, char **argv)
{
  wg_test_init (&argc, &argv);
  g_test_add_func ("/cpu/allocation", test_allocation);
  g_test_add_func ("/cpu/variants", test_variants);
  g_test_add_func ("/cpu/special-reductions", test_special_reductions);
  g_test_add_func ("/cpu/masked-softmax", test_masked_softmax);
  g_test_add_func ("/cpu/fixed-powers", test_fixed_powers);
  g_test_add_func ("/cpu/peak", test_peak);
  return g_test_run ();
}
