/* The references must pass what is right, and catch each kind of planted fault. */
#include <math.h>

#include "cpu/wg-cpu.h"
#include "support/wg-test.h"
#include "verify/wg-selftest.h"
#include "verify/wg-verify.h"

static float *
new_uniform (int64_t count, double low, double high, uint64_t seed)
{
  WgGeneratePlan plan = { .op = WG_GENERATE_UNIFORM,
                          .dtype = WG_DTYPE_FLOAT32,
                          .data = g_new (float, count),
                          .count = count,
                          .first = { .f = low },
                          .second = { .f = high },
                          .seed = seed };

  g_assert_true (wg_cpu_backend ()->generate (0, &plan, NULL, NULL));
  return plan.data;
}

static WgMatrix
dense_matrix (float *data, int64_t columns)
{
  return (WgMatrix){ .data = data,
                     .row_stride = columns * (int64_t) sizeof (float),
                     .column_stride = sizeof (float) };
}

static WgGemmPlan
new_product (int64_t m, int64_t n, int64_t k, double low, double high)
{
  return (WgGemmPlan){
    .dtype = WG_DTYPE_FLOAT32,
    .batch = 1,
    .m = m,
    .n = n,
    .k = k,
    .a = dense_matrix (new_uniform (m * k, low, high, 1), k),
    .b = dense_matrix (new_uniform (k * n, low, high, 2), n),
    .c = dense_matrix (g_malloc_n (m * n, sizeof (float)), n),
  };
}

static void
free_product (WgGemmPlan *plan)
{
  g_free (plan->a.data);
  g_free (plan->b.data);
  g_free (plan->c.data);
}

static WgVerdict
verify_product (const WgGemmPlan *plan, gboolean tf32, float *errors)
{
  WgVerdict verdict;

  g_assert_true (wg_verify_gemm (plan, tf32, &verdict, errors, NULL));
  return verdict;
}

/* @data is the side of the matrices. A second fault, one row down, must not be the one reported. */
static void
test_planted_in_product (gconstpointer data)
{
  static const float faults[] = { 0.01F, NAN, INFINITY };
  int64_t side = GPOINTER_TO_INT (data);
  int64_t row = side - 4;
  int64_t column = side - 1;
  WgGemmPlan plan = new_product (side, side, side, -1, 1);
  float *element = (float *) plan.c.data + row * side + column;
  float right;
  WgVerdict verdict;

  g_assert_true (wg_cpu_backend ()->gemm (0, &plan, NULL, NULL));
  verdict = verify_product (&plan, FALSE, NULL);
  g_assert_true (verdict.passed);
  g_assert_true (verdict.max_error > 0 && verdict.max_error < 1e-6);

  right = *element;
  element[side] += 1;
  for (gsize i = 0; i < G_N_ELEMENTS (faults); i++)
    {
      *element = right + faults[i];
      verdict = verify_product (&plan, FALSE, NULL);
      g_assert_false (verdict.passed);
      g_assert_cmpint (verdict.bad_index[0], ==, row);
      g_assert_cmpint (verdict.bad_index[1], ==, column);
      g_assert_cmpfloat_with_epsilon (verdict.expected, right, 1e-3);
    }
  free_product (&plan);
}

static void
test_error_matrix (void)
{
  WgGemmPlan plan = new_product (5, 7, 3, -1, 1);
  const float planted[5 * 7] = { [3] = 2, [30] = -1 };
  float errors[5 * 7];

  g_assert_true (wg_cpu_backend ()->gemm (0, &plan, NULL, NULL));
  for (int i = 0; i < 5 * 7; i++)
    ((float *) plan.c.data)[i] += planted[i];
  g_assert_false (verify_product (&plan, FALSE, errors).passed);
  for (int i = 0; i < 5 * 7; i++)
    g_assert_cmpfloat_with_epsilon (errors[i], planted[i], 1e-5);
  free_product (&plan);
}

/* A plain running sum is the least exact of correct kernels, above all where terms are alike. */
static void
test_long_products_pass (void)
{
  static const double ranges[][2] = { { -1, 1 }, { 0, 1 }, { 100, 100.001 }, { -1e-15, 1e-15 } };

  for (gsize i = 0; i < G_N_ELEMENTS (ranges); i++)
    {
      WgGemmPlan plan = new_product (8, 8, 50000, ranges[i][0], ranges[i][1]);

      plan.variant = "naive";
      g_assert_true (wg_cpu_backend ()->gemm (0, &plan, NULL, NULL));
      g_assert_true (verify_product (&plan, FALSE, NULL).passed);
      free_product (&plan);
    }
}

static void
test_tf32_must_be_declared (void)
{
  WgGemmPlan plan = new_product (64, 64, 256, -1, 1);
  WgGemmPlan rounded = new_product (64, 64, 256, -1, 1);

  for (int i = 0; i < 64 * 256; i++)
    {
      ((uint32_t *) rounded.a.data)[i] &= ~0x1fffU;
      ((uint32_t *) rounded.b.data)[i] &= ~0x1fffU;
    }
  g_assert_true (wg_cpu_backend ()->gemm (0, &rounded, NULL, NULL));
  memcpy (plan.c.data, rounded.c.data, sizeof (float[64][64]));
  g_assert_false (verify_product (&plan, FALSE, NULL).passed);
  g_assert_true (verify_product (&plan, TRUE, NULL).passed);
  free_product (&plan);
  free_product (&rounded);
}

/* @data is what a device adds to an input's bits before it drops the lowest 13. */
static void
test_tf32_is_screened (gconstpointer data)
{
  const int64_t side = 384;
  const int64_t inner = 4096;
  WgGemmPlan plan = new_product (side, side, inner, -1, 1);
  WgGemmPlan rounded = new_product (side, side, inner, -1, 1);
  uint32_t *inputs[] = { rounded.a.data, rounded.b.data };
  WgVerdict verdict;

  for (int input = 0; input < 2; input++)
    for (int64_t i = 0; i < side * inner; i++)
      inputs[input][i] = (inputs[input][i] + GPOINTER_TO_UINT (data)) & ~0x1fffU;
  g_assert_true (wg_cpu_backend ()->gemm (0, &rounded, NULL, NULL));
  memcpy (plan.c.data, rounded.c.data, side * side * sizeof (float));
  verdict = verify_product (&plan, TRUE, NULL);
  g_assert_true (verdict.passed);
  g_assert_cmpint (verdict.suspect_runs, ==, 0);

  /* The elements are about 20 in size, and their tolerance about 0.2. */
  ((float *) plan.c.data)[101 * side + 302] += 0.5F;
  verdict = verify_product (&plan, TRUE, NULL);
  g_assert_false (verdict.passed);
  g_assert_cmpint (verdict.bad_index[0], ==, 101);
  g_assert_cmpint (verdict.bad_index[1], ==, 302);
  g_assert_cmpint (verdict.suspect_runs, ==, 1);
  free_product (&plan);
  free_product (&rounded);
}

static void
test_description (void)
{
  float a[] = { 1, 2, 3, 4 };
  float out[] = { 2, 4, 6.5F, NAN };
  WgOperand input = { .data = a, .dtype = WG_DTYPE_FLOAT32, .strides = { 8, 4 } };
  WgMapPlan plan = { .op = WG_MAP_ADD,
                     .compute = WG_COMPUTE_F32,
                     .ndim = 2,
                     .n_inputs = 2,
                     .shape = { 2, 2 },
                     .out = input,
                     .inputs = { input, input } };
  g_autofree char *sentence = NULL;
  WgVerdict verdict;

  plan.out.data = out;
  wg_verify_map (&plan, &verdict, NULL);
  sentence = wg_verdict_describe (&verdict);
  g_assert_cmpstr (sentence, ==, "Element [1, 0] is 6.5, but should be 6 (tolerance 0).");
}

static gboolean
map_one_too_few (int device, const WgMapPlan *plan, WgStream *stream, GError **error)
{
  WgMapPlan wrong = *plan;

  wrong.shape[0] = MAX (plan->shape[0] - 1, 1);
  return wg_cpu_backend ()->map (device, &wrong, stream, error);
}

static gboolean
generate_one_too_many (int device, const WgGeneratePlan *plan, WgStream *stream, GError **error)
{
  WgGeneratePlan wrong = *plan;

  wrong.count++;
  return wg_cpu_backend ()->generate (device, &wrong, stream, error);
}

static gboolean
sum_without_last (int device, const WgReducePlan *plan, WgStream *stream, GError **error)
{
  WgReducePlan wrong = *plan;

  if (plan->op == WG_REDUCE_SUM)
    wrong.shape[plan->ndim - 1] = MAX (plan->shape[plan->ndim - 1] - 1, 1);
  return wg_cpu_backend ()->reduce (device, &wrong, stream, error);
}

static gboolean
scan_over_input (int device, const WgScanPlan *plan, WgStream *stream, GError **error)
{
  gboolean done = wg_cpu_backend ()->scan (device, plan, stream, error);

  *(uint8_t *) plan->input.data ^= 1;
  return done;
}

static gboolean
scatter_without_adding (int device, const WgIndexPlan *plan, WgStream *stream, GError **error)
{
  WgIndexPlan wrong = *plan;

  wrong.accumulate = false;
  return wg_cpu_backend ()->scatter (device, &wrong, stream, error);
}

static gboolean
lose_device (int device, const WgGemmPlan *plan, WgStream *stream, GError **error)
{
  return wg_fail (error, WG_ERROR_DEVICE_LOST, "The device is gone.");
}

static void
note_failure (const WgCheck *check, void *user_data)
{
  if (check->status == WG_CHECK_FAILED)
    g_string_append_printf (user_data, "%s: %s\n", check->name, check->reason);
}

static void
test_selftest_catches_faults (void)
{
  /* A family, and part of what its selftest must report. */
  static const char *const findings[][2] = {
    { "map", "add: Element [1026] is nan" },
    { "generate", "uniform: It wrote outside its output" },
    { "reduce", "sum: " },
    { "scan", "softmax: It changed an input" },
    { "scatter", "accumulate: Element" },
    { "gemm", "naive float32: The device is gone." },
  };
  WgBackend faulty = *wg_cpu_backend ();
  WgDevice *device = wg_device_cpu ();

  faulty.map = map_one_too_few;
  faulty.generate = generate_one_too_many;
  faulty.reduce = sum_without_last;
  faulty.scan = scan_over_input;
  faulty.scatter = scatter_without_adding;
  faulty.gemm = lose_device;
  device->backend = &faulty;

  for (gsize i = 0; i < G_N_ELEMENTS (findings); i++)
    {
      WgSelftestOptions options = { .family = findings[i][0], .rounds = 1 };
      g_autoptr (GString) failures = g_string_new (NULL);

      g_assert_false (wg_selftest_run (device, &options, note_failure, failures));
      wg_assert_contains (failures->str, findings[i][1]);
      g_assert_null (strstr (failures->str, "simd"));
    }
  device->backend = wg_cpu_backend ();
}

int
main (int argc, char **argv)
{
  wg_test_init (&argc, &argv);
  g_test_add_data_func ("/verify/planted-in-small-product", GINT_TO_POINTER (50),
                        test_planted_in_product);
  g_test_add_data_func ("/verify/planted-in-screened-product", GINT_TO_POINTER (703),
                        test_planted_in_product);
  g_test_add_func ("/verify/error-matrix", test_error_matrix);
  g_test_add_func ("/verify/long-products-pass", test_long_products_pass);
  g_test_add_func ("/verify/tf32-must-be-declared", test_tf32_must_be_declared);
  g_test_add_data_func ("/verify/tf32-is-screened/truncated", GUINT_TO_POINTER (0),
                        test_tf32_is_screened);
  g_test_add_data_func ("/verify/tf32-is-screened/rounded", GUINT_TO_POINTER (0x1000),
                        test_tf32_is_screened);
  g_test_add_func ("/verify/description", test_description);
  g_test_add_func ("/verify/selftest-catches-faults", test_selftest_catches_faults);
  return g_test_run ();
}
