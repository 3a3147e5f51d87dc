/* The selftest's cases for gathers and scatters. The values, the offsets and the target are
 * matrices of one shape. An offset chooses a row of the target, and the column stays the same. */
#include "backend/wg-convert.h"
#include "verify/wg-cases.h"

static void *
element_at (const WgOperand *matrix, int64_t row, int64_t column)
{
  return (char *) matrix->data + row * matrix->strides[0] + column * matrix->strides[1];
}

/* An assignment reaches no element twice, since which of two writes stays is not defined. */
static void
fill_offsets (WgGuardedArrays *arrays, WgIndexPlan *plan, WgIndexAction action, int64_t row_stride)
{
  int64_t rows = plan->shape[0];
  int64_t shift = wg_guarded_arrays_pick (arrays, (int) rows);

  for (int64_t row = 0; row < rows; row++)
    for (int64_t column = 0; column < plan->shape[1]; column++)
      {
        int64_t *offset = element_at (&plan->offsets, row, column);

        if (action == WG_INDEX_ASSIGN)
          *offset = (2 * rows + shift - row + column) % rows * row_stride;
        else
          *offset = wg_guarded_arrays_pick (arrays, (int) rows) * row_stride;
      }
}

/* The reference. It works on the plan's operands, which are in host memory. */
static void
index_on_host (const WgIndexPlan *plan, WgIndexAction action)
{
  WgDtype dtype = plan->values.dtype;

  for (int64_t row = 0; row < plan->shape[0]; row++)
    for (int64_t column = 0; column < plan->shape[1]; column++)
      {
        const int64_t *offset = element_at (&plan->offsets, row, column);
        char *value = element_at (&plan->values, row, column);
        char *target = (char *) element_at (&plan->target, row, column) + *offset;

        if (action == WG_INDEX_GATHER)
          memcpy (value, target, wg_dtype_size (dtype));
        else if (action == WG_INDEX_ASSIGN)
          memcpy (target, value, wg_dtype_size (dtype));
        else
          wg_store_f64 (target, dtype, wg_load_f64 (target, dtype) + wg_load_f64 (value, dtype));
      }
}

/* Repeats the work on the arrays as they were before the run, and compares what it wrote. */
static void
verify_index (WgGuardedArrays *arrays, const WgIndexPlan *plan, WgIndexAction action,
              const WgOperand *target, const WgArrayShape *shape)
{
  WgOperand expected_target = wg_guarded_arrays_get_original (arrays, target);
  WgIndexPlan reference = *plan;

  reference.values = wg_guarded_arrays_get_original (arrays, &plan->values);
  reference.target.data = expected_target.data;
  index_on_host (&reference, action);

  if (action == WG_INDEX_GATHER)
    wg_case_verify_equal (arrays, &plan->values, &reference.values, shape);
  else
    wg_case_verify_equal (arrays, target, &expected_target, shape);
}

/* The cases go through the dtypes in turn, from float32 on. */
void
wg_case_index (WgGuardedArrays *arrays, const WgCaseParams *params, int index)
{
  WgIndexAction action = (WgIndexAction) params->op;
  gboolean is_fixed = index == 0;
  WgArrayShape shape =
      is_fixed ? WG_ARRAY_SHAPE (131, 261) : wg_guarded_arrays_pick_shape (arrays, 2, 2, 3000);
  WgDtype dtype = (WgDtype) ((WG_DTYPE_FLOAT32 + index) % WG_N_DTYPES);
  WgIndexPlan plan = { .ndim = 2,
                       .shape = { shape.extents[0], shape.extents[1] },
                       .accumulate = action == WG_INDEX_ACCUMULATE };
  WgOperand target;
  gboolean launched;

  /* Small whole numbers add up exactly, in whatever order the device adds them. */
  WgFill fill = plan.accumulate ? WG_FILL_TIES : WG_FILL_SIGNED;

  if (action == WG_INDEX_GATHER)
    wg_guarded_arrays_add (arrays, &plan.values, dtype, &shape,
                           wg_case_output_layout (arrays, is_fixed), WG_FILL_OUTPUT);
  else
    wg_guarded_arrays_add (arrays, &plan.values, dtype, &shape,
                           wg_case_input_layout (arrays, is_fixed), fill);
  wg_guarded_arrays_add (arrays, &plan.offsets, WG_DTYPE_INT64, &shape, WG_ARRAY_DENSE,
                         WG_FILL_TIES);
  wg_guarded_arrays_add (arrays, &target, dtype, &shape, wg_case_output_layout (arrays, is_fixed),
                         fill);
  if (action != WG_INDEX_GATHER)
    wg_guarded_arrays_allow_writes (arrays);

  /* In half the cases, a whole row shares one offset. */
  if (is_fixed || wg_guarded_arrays_pick (arrays, 2))
    plan.offsets.strides[1] = 0;
  fill_offsets (arrays, &plan, action, target.strides[0]);

  if (!wg_guarded_arrays_upload (arrays))
    return;
  plan.target = target;
  plan.target.strides[0] = 0;
  if (action == WG_INDEX_GATHER)
    launched = WG_CASE_LAUNCH (arrays, gather, &plan);
  else
    launched = WG_CASE_LAUNCH (arrays, scatter, &plan);
  if (launched && wg_guarded_arrays_download (arrays))
    verify_index (arrays, &plan, action, &target, &shape);
}
