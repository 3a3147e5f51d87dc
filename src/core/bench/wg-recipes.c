/* For each workload: how it is run, and how its result is checked. */
#include "bench/wg-case.h"
#include "ops/wg-copy.h"
#include "ops/wg-matmul.h"
#include "ops/wg-pointwise.h"
#include "ops/wg-reduce.h"
#include "ops/wg-view.h"

static WgOperand
describe (const WgTensor *tensor, int64_t row_stride, int64_t column_stride)
{
  int size = wg_dtype_size (tensor->dtype);

  return (WgOperand){ .data = wg_tensor_get_data (tensor),
                      .dtype = tensor->dtype,
                      .strides = { row_stride * size, column_stride * size } };
}

static WgOperand
describe_rows (const WgTensor *tensor)
{
  return describe (tensor, tensor->ndim == 2 ? tensor->shape[1] : 1, 1);
}

static gboolean
check_map (const WgCase *problem, WgChecking *check, WgMapOp op, gboolean transposed)
{
  WgMapPlan plan = { .op = op,
                     .compute = wg_dtype_compute (problem->spec.dtype),
                     .ndim = problem->ndim,
                     .n_inputs = problem->recipe->n_inputs,
                     .shape = { problem->shape[0], problem->shape[1] },
                     .out = describe_rows (check->result) };

  for (int i = 0; i < plan.n_inputs; i++)
    plan.inputs[i] = transposed ? describe (problem->inputs[i], 1, problem->shape[0])
                                : describe_rows (problem->inputs[i]);
  wg_verify_map (&plan, &check->verdict, check->errors);
  return TRUE;
}

/* Walking a transfer byte by byte takes far longer than making it. */
static gboolean
check_bytes (const WgCase *problem, WgChecking *check, GError **error)
{
  check->verdict = (WgVerdict){ .passed = check->errors == NULL
                                          && memcmp (wg_tensor_get_data (check->result),
                                                     wg_tensor_get_data (problem->inputs[0]),
                                                     check->result->numel)
                                                 == 0 };
  return check->verdict.passed || check_map (problem, check, WG_MAP_COPY, FALSE);
}

static gboolean
check_total (const WgCase *problem, WgChecking *check)
{
  WgReducePlan plan = { .op = WG_REDUCE_SUM,
                        .compute = wg_dtype_compute (problem->spec.dtype),
                        .ndim = 2,
                        .n_kept = 0,
                        .shape = { problem->shape[0], problem->shape[1] },
                        .divisor = 1,
                        .out = describe (check->result, 0, 0),
                        .input = describe_rows (problem->inputs[0]) };

  wg_verify_reduce (&plan, &check->verdict, check->errors);
  return TRUE;
}

static gboolean
check_scan (const WgCase *problem, WgChecking *check, WgScanOp op)
{
  WgScanPlan plan = { .op = op,
                      .compute = wg_dtype_compute (problem->spec.dtype),
                      .ndim = 2,
                      .shape = { problem->shape[0], problem->shape[1] },
                      .out = describe_rows (check->result),
                      .input = describe_rows (problem->inputs[0]) };

  wg_verify_scan (&plan, &check->verdict, check->errors);
  return TRUE;
}

static WgMatrix
describe_matrix (const WgTensor *tensor)
{
  WgOperand rows = describe_rows (tensor);

  return (WgMatrix){ .data = rows.data,
                     .batch_stride = 0,
                     .row_stride = rows.strides[0],
                     .column_stride = rows.strides[1] };
}

static gboolean
check_product (const WgCase *problem, WgChecking *check, GError **error)
{
  WgExtent size = problem->spec.extent;
  WgGemmPlan plan = { .dtype = problem->spec.dtype,
                      .batch = 1,
                      .m = size.m,
                      .n = size.n,
                      .k = size.k,
                      .a = describe_matrix (problem->inputs[0]),
                      .b = describe_matrix (problem->inputs[1]),
                      .c = describe_matrix (check->result) };

  return wg_verify_gemm (&plan, check->tf32, &check->verdict, check->errors, error);
}

/* The name, the number of inputs, whether it reduces, the op and its check. */
/* clang-format off */
#define RECIPES(X) \
  X (matmul, 2, FALSE, wg_matmul (s, in[0], in[1], &(WgMatmulOptions){ variant, block, out }), \
     check_product (problem, check, error)) \
  X (add, 2, FALSE, wg_map (s, WG_MAP_ADD, in, NULL, out), \
     check_map (problem, check, WG_MAP_ADD, FALSE)) \
  X (mul, 2, FALSE, wg_map (s, WG_MAP_MUL, in, NULL, out), \
     check_map (problem, check, WG_MAP_MUL, FALSE)) \
  X (exp, 1, FALSE, wg_map (s, WG_MAP_EXP, in, NULL, out), \
     check_map (problem, check, WG_MAP_EXP, FALSE)) \
  X (sum, 1, TRUE, wg_reduce (s, WG_REDUCE_SUM, in[0], WG_ALL_DIMS, FALSE, out), \
     check_total (problem, check)) \
  X (softmax, 1, FALSE, wg_scan (s, WG_SCAN_SOFTMAX, in[0], -1, out), \
     check_scan (problem, check, WG_SCAN_SOFTMAX)) \
  X (transpose, 1, FALSE, wg_copy (s, out, wg_transpose (s, in[0], 0, 1)), \
     check_map (problem, check, WG_MAP_COPY, TRUE)) \
  X (copy, 1, FALSE, wg_copy (s, out, in[0]), \
     check_map (problem, check, WG_MAP_COPY, FALSE))

#define DEFINE_STEPS(name, n_inputs, reduces, op, judgement) \
  static WgTensor * \
  run_##name (WgScope *s, WgTensor *const *in, WgTensor *out, const char *variant, int block) \
  { \
    return op; \
  } \
  static gboolean \
  check_##name (const WgCase *problem, WgChecking *check, GError **error) \
  { \
    return judgement; \
  }

#define LIST_RECIPE(name, n_inputs, reduces, op, judgement) \
  { #name, n_inputs, reduces, run_##name, check_##name },

RECIPES (DEFINE_STEPS)

/* Those that cross the bus are run by fixtures of their own. */
static const WgRecipe recipes[] = {
  RECIPES (LIST_RECIPE)
  { "transfer", 1, FALSE, NULL, check_bytes },
  { "overlap", 2, FALSE, NULL, check_add },
};
/* clang-format on */

const WgRecipe *
wg_recipe_find (const char *name)
{
  for (size_t i = 0; i < G_N_ELEMENTS (recipes); i++)
    if (g_str_equal (recipes[i].name, name))
      return &recipes[i];
  g_error ("The workload %s has no recipe.", name);
}
