/* Every kernel set that this processor can run, and AVX-512's vector width and tile on any. */
#include "backend/wg-reduce-steps.h"
#include "cpu/wg-cpu.h"
#include "cpu/wg-families.h"
#include "cpu/wg-parallel.h"
#include "support/wg-test.h"
#include "verify/wg-guarded-arrays.h"
#include "verify/wg-selftest.h"
#include "wide-kernels.h"

static gboolean
use_set (const char *name)
{
  const WgKernels *const *set = wg_kernels_list ();

  while (*set != NULL && !g_str_equal ((*set)->name, name))
    set++;
  if (*set == NULL && !g_str_equal (name, wide_kernels.name))
    {
      g_test_skip ("this processor lacks the instructions");
      return FALSE;
    }
  wg_kernels_use (*set != NULL ? *set : &wide_kernels);
  g_assert_cmpstr (wg_cpu_simd_name (), ==, name);
  return TRUE;
}

static void
report_failure (const WgCheck *check, void *user_data)
{
  if (check->status == WG_CHECK_FAILED)
    g_test_message ("%s %s: %s", check->family, check->name, check->reason);
}

static void
test_selftest (gconstpointer name)
{
  wg_parallel_set_threads (1);
  if (use_set (name))
    g_assert_true (wg_selftest_run (
        wg_device_cpu (), &(WgSelftestOptions){ .seed = 1, .rounds = 2 }, report_failure, NULL));
}

static void
assert_verdict (WgGuardedArrays *arrays)
{
  g_autofree char *finding = wg_verdict_describe (&arrays->verdict);

  g_assert_no_error (arrays->error);
  if (!arrays->verdict.passed)
    g_error ("%s %s", finding, arrays->label->str);
}

/* Leaves in @out what one thread computes, having checked that other counts give the same bits. */
#define RUN_ON_ANY_THREADS(slot, plan, out, bytes)                                                 \
  G_STMT_START                                                                                     \
  {                                                                                                \
    g_autofree void *first = NULL;                                                                 \
    for (int threads = 7; threads > 0; threads -= 3)                                               \
      {                                                                                            \
        wg_parallel_set_threads (threads);                                                         \
        memset (out, 0xff, bytes);                                                                 \
        g_assert_true (wg_cpu_backend ()->slot (0, plan, NULL, NULL));                             \
        if (first == NULL)                                                                         \
          first = g_memdup2 (out, bytes);                                                          \
        g_assert_cmpint (memcmp (first, out, bytes), ==, 0);                                       \
      }                                                                                            \
  }                                                                                                \
  G_STMT_END

static void
check_product (WgDtype dtype, int64_t m, int64_t n, int64_t k, WgArrayLayout layout)
{
  WgGemmPlan plan = { .dtype = dtype, .batch = 1, .m = m, .n = n, .k = k };
  WgOperand a;
  WgOperand b;
  WgOperand c;
  WgGuardedArrays arrays;

  wg_guarded_arrays_init (&arrays, wg_device_cpu (), 1);
  wg_guarded_arrays_add (&arrays, &a, dtype, &WG_ARRAY_SHAPE (m, k), layout, WG_FILL_SIGNED);
  wg_guarded_arrays_add (&arrays, &b, dtype, &WG_ARRAY_SHAPE (k, n), layout, WG_FILL_SIGNED);
  wg_guarded_arrays_add (&arrays, &c, dtype, &WG_ARRAY_SHAPE (m, n), WG_ARRAY_DENSE,
                         WG_FILL_OUTPUT);
  plan.a = (WgMatrix){
    .data = a.data, .batch_stride = 0, .row_stride = a.strides[0], .column_stride = a.strides[1]
  };
  plan.b = (WgMatrix){
    .data = b.data, .batch_stride = 0, .row_stride = b.strides[0], .column_stride = b.strides[1]
  };
  plan.c = (WgMatrix){
    .data = c.data, .batch_stride = 0, .row_stride = c.strides[0], .column_stride = c.strides[1]
  };
  RUN_ON_ANY_THREADS (gemm, &plan, c.data, m * n * wg_dtype_size (dtype));
  wg_verify_gemm (&plan, FALSE, &arrays.verdict, NULL, &arrays.error);
  assert_verdict (&arrays);
  wg_guarded_arrays_clear (&arrays);
}

/* Each crosses another of the block sizes, which the selftest's small products do not reach. */
static void
test_large_products (gconstpointer name)
{
  if (!use_set (name))
    return;
  check_product (WG_DTYPE_FLOAT32, 59, 811, 2 * WG_GEMM_DEPTH + 3, WG_ARRAY_DENSE);
  check_product (WG_DTYPE_FLOAT32, 211, 45, WG_GEMM_DEPTH + 5, WG_ARRAY_TRANSPOSED);
  check_product (WG_DTYPE_FLOAT64, 101, 403, WG_GEMM_DEPTH + 1, WG_ARRAY_PADDED);
  check_product (WG_DTYPE_BFLOAT16, 4301, 70, 9, WG_ARRAY_DENSE);
  check_product (WG_DTYPE_FLOAT16, 20, 40, 2 * WG_GEMM_DEPTH + 1, WG_ARRAY_TRANSPOSED);
  check_product (WG_DTYPE_FLOAT32, 517, 1, 1031, WG_ARRAY_DENSE);
  check_product (WG_DTYPE_FLOAT64, 1, 517, 1031, WG_ARRAY_TRANSPOSED);
  check_product (WG_DTYPE_FLOAT32, 1, 2 * WG_FOLD_MAX_COLUMNS + 5, 263, WG_ARRAY_DENSE);
  check_product (WG_DTYPE_FLOAT64, 301, 1, 1031, WG_ARRAY_TRANSPOSED);
  check_product (WG_DTYPE_INT64, 1, 70, 9, WG_ARRAY_PADDED);
  check_product (WG_DTYPE_FLOAT32, 1, 1, 100003, WG_ARRAY_DENSE);
  check_product (WG_DTYPE_FLOAT32, 150, 130, 1024, WG_ARRAY_DENSE);
  check_product (WG_DTYPE_FLOAT32, 700, 32, WG_GEMM_DEPTH + 9, WG_ARRAY_DENSE);
  check_product (WG_DTYPE_BFLOAT16, 31, 290, 2 * WG_GEMM_DEPTH + 7, WG_ARRAY_PADDED);
  check_product (WG_DTYPE_BFLOAT16, 55, 20, 4 * WG_GEMM_DEPTH + 2, WG_ARRAY_TRANSPOSED);
}

/* Every size of tile, with B read in place or packed. */
static void
test_small_products (gconstpointer name)
{
  static const int64_t widths[] = { 2, 4, 8, 15, 16, 24, 32, 41, 48, 64, 80 };

  if (!use_set (name))
    return;
  for (int64_t m = 2; m <= 15; m++)
    for (gsize i = 0; i < G_N_ELEMENTS (widths); i++)
      check_product ((int64_t) i % 3 == m % 3 ? WG_DTYPE_FLOAT64 : WG_DTYPE_FLOAT32, m, widths[i],
                     m + (int64_t) i - 1, WG_ARRAY_DENSE);
}

/* The first element of the product of [[a0, a1], [0, 0]] and [[b0, 0], [b1, 0]]. */
static float
multiply_bfloat16 (float a0, float a1, float b0, float b1)
{
  uint16_t a[4] = { wg_float_to_bfloat16 (a0), wg_float_to_bfloat16 (a1) };
  uint16_t b[4] = { wg_float_to_bfloat16 (b0), 0, wg_float_to_bfloat16 (b1) };
  uint16_t c[4];
  WgGemmPlan plan = { .dtype = WG_DTYPE_BFLOAT16,
                      .batch = 1,
                      .m = 2,
                      .n = 2,
                      .k = 2,
                      .a = { .data = a, .row_stride = 2 * sizeof *a, .column_stride = sizeof *a },
                      .b = { .data = b, .row_stride = 2 * sizeof *b, .column_stride = sizeof *b },
                      .c = { .data = c, .row_stride = 2 * sizeof *c, .column_stride = sizeof *c } };

  g_assert_true (wg_cpu_backend ()->gemm (0, &plan, NULL, NULL));
  return wg_bfloat16_to_float (c[0]);
}

static void
test_bfloat16_specials (gconstpointer name)
{
  if (!use_set (name))
    return;

  atomic_store (&has_used_pairs, false);
  g_assert_cmpfloat (multiply_bfloat16 (2, 3, 5, 7), ==, 31);
  g_assert_cmpint (atomic_load (&has_used_pairs), ==, wg_kernels_get () == &wide_kernels);

  g_assert_cmpfloat (multiply_bfloat16 (3, INFINITY, 1, 1), ==, INFINITY);
  g_assert_true (isnan (multiply_bfloat16 (NAN, 1, 0, 1)));
  g_assert_true (isnan (multiply_bfloat16 (INFINITY, 1, 0, 1)));

  /* Subnormal inputs, products and sums, which the bfloat16 instruction would lose. */
  g_assert_cmpfloat (multiply_bfloat16 (0x1p-130F, 0, 0x1p100F, 0), ==, 0x1p-30F);
  g_assert_cmpfloat (multiply_bfloat16 (0, 0x1p100F, 0, 0x1p-130F), ==, 0x1p-30F);
  g_assert_cmpfloat (multiply_bfloat16 (0x1p-65F, 0, 0x1p-65F, 0), ==, 0x1p-130F);
  for (int power = -59; power <= -55; power++)
    {
      float unit = ldexpf (1, power);

      g_assert_cmpfloat (
          multiply_bfloat16 (0x1.02p0F * unit, -unit, 0x1.02p0F * unit, 0x1.04p0F * unit), ==,
          ldexpf (1, 2 * power - 14));
    }
}

static WgFill
fill_for (WgReduceOp op, WgDtype dtype)
{
  if (wg_reduce_rounding (op) == WG_REDUCE_ROUNDING_PRODUCT)
    return WG_FILL_NEAR_ONE;
  if (wg_reduce_rule (op) == WG_REDUCE_RULE_BOOL)
    return wg_reduce_identity_i64 (op) == 0 ? WG_FILL_RARE_ONE : WG_FILL_RARE_ZERO;
  return wg_dtype_is_float (dtype) ? WG_FILL_POSITIVE : WG_FILL_SIGNED;
}

static void
check_reduction (WgReduceOp op, WgDtype dtype, int64_t outputs, int64_t length,
                 WgArrayLayout layout)
{
  WgReducePlan plan = { .op = op,
                        .compute = wg_dtype_compute (dtype),
                        .ndim = 2,
                        .n_kept = 1,
                        .shape = { outputs, length },
                        .divisor = 1 };
  WgGuardedArrays arrays;

  wg_guarded_arrays_init (&arrays, wg_device_cpu (), 1);
  wg_guarded_arrays_add (&arrays, &plan.out, wg_reduce_result_dtype (op, dtype),
                         &WG_ARRAY_SHAPE (outputs), WG_ARRAY_DENSE, WG_FILL_OUTPUT);
  wg_guarded_arrays_add (&arrays, &plan.input, dtype, &WG_ARRAY_SHAPE (outputs, length), layout,
                         fill_for (op, dtype));
  RUN_ON_ANY_THREADS (reduce, &plan, plan.out.data, outputs * wg_dtype_size (plan.out.dtype));
  wg_verify_reduce (&plan, &arrays.verdict, NULL);
  assert_verdict (&arrays);
  wg_guarded_arrays_clear (&arrays);
}

static void
test_large_reductions (gconstpointer name)
{
  static const WgReduceOp ops[] = { WG_REDUCE_SUM, WG_REDUCE_ARGMAX, WG_REDUCE_VARIANCE };

  if (!use_set (name))
    return;
  for (gsize i = 0; i < G_N_ELEMENTS (ops); i++)
    {
      check_reduction (ops[i], WG_DTYPE_FLOAT32, 1, 200003, WG_ARRAY_DENSE);
      check_reduction (ops[i], WG_DTYPE_FLOAT64, 3, 70001, WG_ARRAY_TRANSPOSED);
      check_reduction (ops[i], WG_DTYPE_FLOAT32, 301, 503, WG_ARRAY_DENSE);
      check_reduction (ops[i], WG_DTYPE_FLOAT32, 1100, 131, WG_ARRAY_TRANSPOSED);
      check_reduction (ops[i], WG_DTYPE_FLOAT32, 150, 2500, WG_ARRAY_TRANSPOSED);
      check_reduction (ops[i], WG_DTYPE_BFLOAT16, 270, 1100, WG_ARRAY_TRANSPOSED);
    }
}

static gboolean
has_general_loops (WgReduceOp op)
{
  WgReduceRule rule = wg_reduce_rule (op);

  return rule != WG_REDUCE_RULE_POSITION && rule != WG_REDUCE_RULE_VARIANCE;
}

/* A new reduction runs on the general loops, which the tuned ones hide for the present rows. So
 * this puts the general loops in their place. */
static void
test_general_reductions (gconstpointer name)
{
  static const WgDtype dtypes[] = { WG_DTYPE_BOOL, WG_DTYPE_INT64, WG_DTYPE_FLOAT32,
                                    WG_DTYPE_FLOAT64 };
  WgTypedKernels typed[WG_N_COMPUTES];
  WgKernels untuned;

  if (!use_set (name))
    return;
  untuned = *wg_kernels_get ();
  for (int compute = 0; compute < WG_N_COMPUTES; compute++)
    {
      typed[compute] = *untuned.typed[compute];
      typed[compute].tuned_folds = typed[compute].general_folds;
      untuned.typed[compute] = &typed[compute];
    }
  wg_kernels_use (&untuned);

  for (WgReduceOp op = 0; op < WG_N_REDUCE_OPS; op++)
    for (gsize i = 0; i < G_N_ELEMENTS (dtypes); i++)
      {
        if (!has_general_loops (op)
            || (!wg_dtype_is_float (dtypes[i]) && !wg_reduce_takes_integers (op)))
          continue;
        check_reduction (op, dtypes[i], 1, 70001, WG_ARRAY_DENSE);
        check_reduction (op, dtypes[i], 40, 3, WG_ARRAY_DENSE);
        check_reduction (op, dtypes[i], 9, 37, WG_ARRAY_STRIDED);
        check_reduction (op, dtypes[i], 21, 300, WG_ARRAY_TRANSPOSED);
      }
  wg_kernels_use (NULL);
}

static void
test_narrow_extremes (gconstpointer name)
{
  static const WgReduceOp ops[] = { WG_REDUCE_MIN, WG_REDUCE_MAX, WG_REDUCE_ARGMAX };

  if (!use_set (name))
    return;
  for (WgDtype dtype = WG_DTYPE_UINT8; dtype <= WG_DTYPE_INT32; dtype++)
    for (gsize i = 0; i < G_N_ELEMENTS (ops); i++)
      {
        check_reduction (ops[i], dtype, 1, 100003, WG_ARRAY_DENSE);
        check_reduction (ops[i], dtype, 301, 67, WG_ARRAY_DENSE);
        check_reduction (ops[i], dtype, 1100, 31, WG_ARRAY_TRANSPOSED);
      }
}

/* A converted row that is too long for a thread's scratch memory gets a buffer of its own. */
static void
test_long_scan (gconstpointer name)
{
  WgArrayShape shape = { .ndim = 1, .extents = { WG_SCRATCH_BYTES / sizeof (int64_t) + 3 } };
  WgScanPlan plan = {
    .op = WG_SCAN_SUM, .compute = WG_COMPUTE_I64, .ndim = 1, .shape = { shape.extents[0] }
  };
  WgGuardedArrays arrays;

  if (!use_set (name))
    return;
  wg_guarded_arrays_init (&arrays, wg_device_cpu (), 1);
  wg_guarded_arrays_add (&arrays, &plan.out, WG_DTYPE_INT32, &shape, WG_ARRAY_DENSE,
                         WG_FILL_OUTPUT);
  wg_guarded_arrays_add (&arrays, &plan.input, WG_DTYPE_INT16, &shape, WG_ARRAY_DENSE,
                         WG_FILL_SIGNED);
  if (wg_guarded_arrays_upload (&arrays) && wg_cpu_scan (0, &plan, NULL, &arrays.error)
      && wg_guarded_arrays_download (&arrays))
    wg_verify_scan (&plan, &arrays.verdict, NULL);
  assert_verdict (&arrays);
  wg_guarded_arrays_clear (&arrays);
}

static void
check_map (WgMapOp op, WgDtype dtype, WgArrayLayout out_layout, WgArrayLayout input_layout)
{
  WgArrayShape shape = { .ndim = 2, .extents = { 141, 1103 } };
  WgMapPlan plan = { .op = op,
                     .compute = wg_dtype_compute (dtype),
                     .ndim = 2,
                     .n_inputs = op == WG_MAP_ADD ? 2 : 1,
                     .shape = { 141, 1103 } };
  WgGuardedArrays arrays;

  wg_guarded_arrays_init (&arrays, wg_device_cpu (), 1);
  wg_guarded_arrays_add (&arrays, &plan.out, dtype, &shape, out_layout, WG_FILL_OUTPUT);
  for (int i = 0; i < plan.n_inputs; i++)
    wg_guarded_arrays_add (&arrays, &plan.inputs[i], dtype, &shape, input_layout, WG_FILL_SIGNED);
  if (wg_guarded_arrays_upload (&arrays) && wg_cpu_map (0, &plan, NULL, &arrays.error)
      && wg_guarded_arrays_download (&arrays))
    wg_verify_map (&plan, &arrays.verdict, NULL);
  assert_verdict (&arrays);
  wg_guarded_arrays_clear (&arrays);
}

/* A small cache sends small outputs down the path that writes past it. */
static void
test_streamed_maps (gconstpointer name)
{
  if (!use_set (name))
    return;
  wg_parallel_set_threads (3);
  wg_cpu_assume_last_cache (4096);
  check_map (WG_MAP_ADD, WG_DTYPE_FLOAT32, WG_ARRAY_DENSE, WG_ARRAY_DENSE);
  check_map (WG_MAP_ADD, WG_DTYPE_FLOAT32, WG_ARRAY_SHIFTED, WG_ARRAY_DENSE);
  check_map (WG_MAP_ADD, WG_DTYPE_FLOAT64, WG_ARRAY_PADDED, WG_ARRAY_TRANSPOSED);
  check_map (WG_MAP_COPY, WG_DTYPE_FLOAT32, WG_ARRAY_DENSE, WG_ARRAY_TRANSPOSED);
  check_map (WG_MAP_COPY, WG_DTYPE_UINT8, WG_ARRAY_PADDED, WG_ARRAY_DENSE);
  check_map (WG_MAP_COPY, WG_DTYPE_FLOAT16, WG_ARRAY_DENSE, WG_ARRAY_BROADCAST);
  wg_cpu_assume_last_cache (0);
}

/* @immediate, unless NULL, is the second input. */
static void
check_dense_map (WgMapOp op, int n_inputs, WgDtype from, WgDtype to, int64_t n,
                 const int64_t *immediate)
{
  WgMapPlan plan = {
    .op = op, .compute = wg_dtype_compute (from), .ndim = 1, .n_inputs = n_inputs, .shape = { n }
  };
  WgArrayShape shape = { .ndim = 1, .extents = { n } };
  WgGuardedArrays arrays;

  wg_guarded_arrays_init (&arrays, wg_device_cpu (), 1);
  wg_guarded_arrays_add (&arrays, &plan.out, to, &shape, WG_ARRAY_SHIFTED, WG_FILL_OUTPUT);
  for (int i = 0; i < n_inputs; i++)
    if (i == 1 && immediate != NULL)
      plan.inputs[i] = (WgOperand){ .dtype = from, .immediate.i = *immediate };
    else
      wg_guarded_arrays_add (&arrays, &plan.inputs[i], from, &shape, WG_ARRAY_DENSE,
                             WG_FILL_SIGNED);
  if (wg_guarded_arrays_upload (&arrays) && wg_cpu_map (0, &plan, NULL, &arrays.error)
      && wg_guarded_arrays_download (&arrays))
    wg_verify_map (&plan, &arrays.verdict, NULL);
  assert_verdict (&arrays);
  wg_guarded_arrays_clear (&arrays);
}

/* An immediate that the type cannot hold must not wrap before it is compared. */
static void
test_narrow_maps (gconstpointer name)
{
  static const int64_t immediates[] = { 0, 1, -1, 200, 40000, INT64_C (1) << 32 };
  static const struct
  {
    int n_inputs;
    WgMapRule rule;
  } ops[] = {
#define WG_MAP_OP(id, name, n_inputs, rule, floating, integer) { n_inputs, WG_MAP_RULE_##rule },
#include "backend/wg-map-ops.def"
#undef WG_MAP_OP
  };

  if (!use_set (name))
    return;
  wg_parallel_set_threads (3);
  for (WgDtype dtype = WG_DTYPE_BOOL; dtype <= WG_DTYPE_INT32; dtype++)
    {
      for (WgMapOp op = 0; op < WG_N_MAP_OPS; op++)
        if (wg_kernels_get ()->narrow[dtype][op] != NULL)
          {
            WgDtype result = ops[op].rule == WG_MAP_RULE_BOOL ? WG_DTYPE_BOOL : dtype;

            check_dense_map (op, ops[op].n_inputs, dtype, result, 1103, NULL);
            for (gsize i = 0; i < G_N_ELEMENTS (immediates); i++)
              check_dense_map (op, ops[op].n_inputs, dtype, result, 203, &immediates[i]);
          }
      check_dense_map (WG_MAP_SUB, 2, dtype, dtype, 4 * WG_CHUNK_ELEMENTS + 4099, &immediates[1]);
      check_dense_map (WG_MAP_LT, 2, dtype, WG_DTYPE_BOOL, 4 * WG_CHUNK_ELEMENTS + 4099, NULL);
    }
}

static void
test_casts (gconstpointer name)
{
  if (!use_set (name))
    return;
  for (WgDtype from = 0; from < WG_N_DTYPES; from++)
    for (WgDtype to = 0; to < WG_N_DTYPES; to++)
      check_dense_map (WG_MAP_COPY, 1, from, to, 2500, NULL);
}

/* Values that int32 cannot hold, among those that it can, go by way of int64. */
static void
test_casts_past_int32 (gconstpointer name)
{
  static const float misfits[] = { 0x1p31F, -0x1p31F, -3e9F, 1e19F, INFINITY, NAN };
  float from[100];
  int64_t to[G_N_ELEMENTS (from)];
  WgMapPlan plan = {
    .op = WG_MAP_COPY,
    .compute = WG_COMPUTE_F32,
    .ndim = 1,
    .n_inputs = 1,
    .shape = { G_N_ELEMENTS (from) },
    .out = { .data = to, .dtype = WG_DTYPE_INT64, .strides = { sizeof to[0] } },
    .inputs = { { .data = from, .dtype = WG_DTYPE_FLOAT32, .strides = { sizeof from[0] } } }
  };

  if (!use_set (name))
    return;
  for (gsize misfit = 0; misfit < G_N_ELEMENTS (misfits); misfit++)
    {
      for (gsize i = 0; i < G_N_ELEMENTS (from); i++)
        from[i] = i == 19 * misfit ? misfits[misfit] : 1.75F * ((float) i - 50);
      g_assert_true (wg_cpu_map (0, &plan, NULL, NULL));
      for (gsize i = 0; i < G_N_ELEMENTS (from); i++)
        g_assert_cmpint (to[i], ==, wg_truncate_to_i64 (from[i]));
    }
}

#define N_HALVES 65537

/* Every half, with another as the second input, or else with @number. */
static void
check_half_arithmetic (WgMapOp op, WgDtype dtype, const float *number)
{
  static uint16_t a[N_HALVES];
  static uint16_t b[N_HALVES];
  static uint16_t out[N_HALVES];
  WgMapPlan plan = { .op = op,
                     .compute = WG_COMPUTE_F32,
                     .ndim = 1,
                     .n_inputs = 2,
                     .shape = { N_HALVES },
                     .out = { .data = out, .dtype = dtype, .strides = { 2 } },
                     .inputs = { { .data = a, .dtype = dtype, .strides = { 2 } },
                                 { .data = b, .dtype = dtype, .strides = { 2 } } } };

  if (number != NULL)
    plan.inputs[1] = (WgOperand){ .dtype = dtype, .immediate.f = *number };
  for (uint32_t i = 0; i < N_HALVES; i++)
    {
      a[i] = (uint16_t) i;
      b[i] = (uint16_t) (i % 2 ? i * 40503 : i + i % 1000);
    }
  g_assert_true (wg_cpu_map (0, &plan, NULL, NULL));

  for (int i = 0; i < N_HALVES; i++)
    {
      float second = number != NULL ? *number : wg_load_f32 (&b[i], dtype);
      double expected =
          wg_round_to_dtype (combine_floats (op, wg_load_f32 (&a[i], dtype), second), dtype);
      double got = wg_load_f64 (&out[i], dtype);

      if (isnan (expected))
        g_assert_true (isnan (got));
      else
        g_assert_true (got == expected && !signbit (got) == !signbit (expected));
    }
}

static void
test_half_arithmetic (gconstpointer name)
{
  static const WgMapOp ops[] = { WG_MAP_ADD, WG_MAP_SUB, WG_MAP_MUL, WG_MAP_DIV };
  const float numbers[] = { 0.1F, -INFINITY, wg_float_from_bits (0x7fffffff) };

  if (!use_set (name))
    return;
  for (WgDtype dtype = WG_DTYPE_FLOAT16; dtype <= WG_DTYPE_BFLOAT16; dtype++)
    for (gsize i = 0; i < G_N_ELEMENTS (ops); i++)
      {
        check_dense_map (ops[i], 2, dtype, dtype, 1103, NULL);
        check_half_arithmetic (ops[i], dtype, NULL);
        for (gsize j = 0; j < G_N_ELEMENTS (numbers); j++)
          check_half_arithmetic (ops[i], dtype, &numbers[j]);
      }
}

int
main (int argc, char **argv)
{
  static const char *const sets[] = { "portable", "avx2", "avx512", "avx512-bf16", "wide" };
  static const struct
  {
    const char *name;
    GTestDataFunc func;
  } tests[] = {
    { "selftest", test_selftest },
    { "large-products", test_large_products },
    { "large-reductions", test_large_reductions },
    { "general-reductions", test_general_reductions },
    { "long-scan", test_long_scan },
    { "streamed-maps", test_streamed_maps },
    { "narrow-maps", test_narrow_maps },
    { "casts", test_casts },
    { "casts-past-int32", test_casts_past_int32 },
    { "half-arithmetic", test_half_arithmetic },
    { "narrow-extremes", test_narrow_extremes },
    { "small-products", test_small_products },
    { "bfloat16-specials", test_bfloat16_specials },
  };

  wg_test_init (&argc, &argv);
  for (gsize i = 0; i < G_N_ELEMENTS (sets); i++)
    for (gsize j = 0; j < G_N_ELEMENTS (tests); j++)
      {
        g_autofree char *path = g_strdup_printf ("/cpu/%s/%s", sets[i], tests[j].name);

        g_test_add_data_func (path, sets[i], tests[j].func);
      }
  return g_test_run ();
}
