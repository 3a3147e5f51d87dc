/* Builds, runs and verifies one plan of each kernel family. */
#include "verify/wg-cases.h"

#include "verify/wg-judge.h"

#define N_FLOATING_DTYPES (WG_N_DTYPES - WG_DTYPE_FLOAT16)

#define LAUNCH(rig, slot, plan)                                                                    \
  ((rig)->device->backend->slot ((rig)->device->index, (plan),                                     \
                                 wg_device_get_stream ((rig)->device), &(rig)->error))
#define RUN(rig, slot, plan)                                                                       \
  (wg_rig_upload (rig) && LAUNCH (rig, slot, plan) && wg_rig_download (rig))

static const struct
{
  int n_inputs;
  WgMapRule rule;
} map_ops[] = {
#define WG_MAP_OP(id, name, inputs, rule, floating, integer) { inputs, WG_MAP_RULE_##rule },
#include "backend/wg-map-ops.def"
#undef WG_MAP_OP
};

static WgDtype
pick_dtype (WgRig *rig, gboolean floats, gboolean integers)
{
  if (floats && (!integers || wg_rig_pick (rig, 3) > 0))
    return (WgDtype) (WG_DTYPE_FLOAT16 + wg_rig_pick (rig, N_FLOATING_DTYPES));
  return (WgDtype) wg_rig_pick (rig, WG_DTYPE_FLOAT16);
}

static WgLayout
pick_layout (WgRig *rig, gboolean is_chosen, gboolean is_input)
{
  return is_chosen ? WG_LAYOUT_DENSE : wg_rig_pick_layout (rig, is_input);
}

static WgImmediate
number_of (WgCompute compute, double value)
{
  return compute == WG_COMPUTE_I64 ? (WgImmediate){ .i = (int64_t) value }
                                   : (WgImmediate){ .f = value };
}

static void
start_map (WgMapPlan *plan, WgMapOp op, WgCompute compute, const WgRigShape *shape)
{
  *plan = (WgMapPlan){
    .op = op,
    .compute = compute,
    .ndim = shape->ndim,
    .n_inputs = map_ops[op].n_inputs,
    .parameters = { number_of (compute, 1.5), number_of (compute, 6), number_of (compute, 0.5) },
  };
  memcpy (plan->shape, shape->extents, sizeof plan->shape);
}

static void
verify_equal (WgRig *rig, const WgOperand *got, const WgOperand *expected, const WgRigShape *shape)
{
  WgMapPlan plan;

  start_map (&plan, WG_MAP_COPY, wg_dtype_compute (got->dtype), shape);
  plan.out = *got;
  plan.inputs[0] = *expected;
  wg_verify_map (&plan, &rig->verdict, NULL);
}

void
wg_case_copy (WgRig *rig, const WgSubject *subject, int index)
{
  WgRigShape shape = index == 0 ? (WgRigShape){ .ndim = 1, .extents = { 100003 } }
                                : wg_rig_pick_shape (rig, 1, 1, 5000);
  WgOperand to;
  WgOperand from;

  wg_rig_add (rig, &to, WG_DTYPE_UINT8, &shape, (WgLayout) (index % 2), WG_FILL_OUTPUT);
  wg_rig_add (rig, &from, WG_DTYPE_UINT8, &shape, (WgLayout) (index / 2 % 2), WG_FILL_SIGNED);
  if (wg_rig_upload (rig)
      && wg_device_copy (rig->device, to.data, rig->device, from.data, shape.extents[0],
                         &rig->error)
      && wg_rig_download (rig))
    verify_equal (rig, &to, &from, &shape);
}

static void
run_map (WgRig *rig, WgMapOp op, WgDtype dtype, const WgRigShape *shape, gboolean is_chosen,
         WgFill fill)
{
  gboolean gives_bool = map_ops[op].rule == WG_MAP_RULE_BOOL;
  gboolean in_place = !is_chosen && !gives_bool && wg_rig_pick (rig, 5) == 0;
  WgMapPlan plan;

  start_map (&plan, op, wg_dtype_compute (dtype), shape);
  wg_rig_add (rig, &plan.out, gives_bool ? WG_DTYPE_BOOL : dtype, shape,
              pick_layout (rig, is_chosen, FALSE), in_place ? fill : WG_FILL_OUTPUT);
  wg_rig_allow_writes (rig);
  for (int i = in_place; i < plan.n_inputs; i++)
    if (!is_chosen && wg_rig_pick (rig, 6) == 0)
      plan.inputs[i] =
          (WgOperand){ .data = NULL,
                       .dtype = dtype,
                       .immediate = number_of (plan.compute, (wg_rig_pick (rig, 13) - 6) / 2.0) };
    else
      wg_rig_add (rig, &plan.inputs[i], dtype, shape, pick_layout (rig, is_chosen, TRUE), fill);

  if (!wg_rig_upload (rig))
    return;
  if (in_place)
    plan.inputs[0] = plan.out;
  if (!LAUNCH (rig, map, &plan) || !wg_rig_download (rig))
    return;
  if (in_place)
    plan.inputs[0] = wg_rig_get_original (rig, &plan.out);
  wg_verify_map (&plan, &rig->verdict, NULL);
}

/* An op's formula, in each compute type that it has. */
void
wg_case_map (WgRig *rig, const WgSubject *subject, int index)
{
  static const WgDtype chosen[] = { WG_DTYPE_FLOAT32, WG_DTYPE_FLOAT64, WG_DTYPE_INT64 };
  WgMapRule rule = map_ops[subject->op].rule;
  gboolean floats = rule != WG_MAP_RULE_INTEGER_ONLY;
  gboolean integers = rule != WG_MAP_RULE_FLOAT && rule != WG_MAP_RULE_FLOAT_ONLY;
  gboolean is_chosen = index < (int) G_N_ELEMENTS (chosen)
                       && (wg_dtype_is_float (chosen[index]) ? floats : integers);
  WgRigShape shape = is_chosen ? (WgRigShape){ .ndim = 1, .extents = { 1027 } }
                               : wg_rig_pick_shape (rig, 1, 3, 600);

  run_map (rig, (WgMapOp) subject->op,
           is_chosen ? chosen[index] : pick_dtype (rig, floats, integers), &shape, is_chosen,
           WG_FILL_AWKWARD);
}

/* The walk over shapes and strides, which every op shares. */
void
wg_case_layout (WgRig *rig, const WgSubject *subject, int index)
{
  static const WgRigShape chosen[] = {
    { 1, { 1 } }, { 1, { 3 } }, { 1, { 70001 } }, { 2, { 131, 261 } }
  };
  gboolean is_chosen = index < (int) G_N_ELEMENTS (chosen);
  WgRigShape shape = is_chosen ? chosen[index] : wg_rig_pick_shape (rig, 1, 5, 20000);
  WgMapPlan plan;

  if (!is_chosen || shape.ndim == 1)
    {
      run_map (rig, (WgMapOp) subject->op,
               is_chosen || index % 2 ? WG_DTYPE_FLOAT32 : pick_dtype (rig, TRUE, TRUE), &shape,
               is_chosen, WG_FILL_SIGNED);
      return;
    }

  start_map (&plan, (WgMapOp) subject->op, WG_COMPUTE_F32, &shape);
  wg_rig_add (rig, &plan.out, WG_DTYPE_FLOAT32, &shape, WG_LAYOUT_DENSE, WG_FILL_OUTPUT);
  for (int i = 0; i < plan.n_inputs; i++)
    wg_rig_add (rig, &plan.inputs[i], WG_DTYPE_FLOAT32, &shape,
                i == 0 ? WG_LAYOUT_TRANSPOSED : WG_LAYOUT_DENSE, WG_FILL_SIGNED);
  if (RUN (rig, map, &plan))
    wg_verify_map (&plan, &rig->verdict, NULL);
}

void
wg_case_cast (WgRig *rig, const WgSubject *subject, int index)
{
  WgDtype from = (WgDtype) subject->op;
  gboolean is_chosen = index < WG_N_DTYPES;
  WgRigShape shape = is_chosen ? (WgRigShape){ .ndim = 1, .extents = { 261 } }
                               : wg_rig_pick_shape (rig, 1, 3, 600);
  WgMapPlan plan;

  start_map (&plan, WG_MAP_COPY, wg_dtype_compute (from), &shape);
  wg_rig_add (rig, &plan.out, (WgDtype) (index % WG_N_DTYPES), &shape,
              pick_layout (rig, is_chosen, FALSE), WG_FILL_OUTPUT);
  wg_rig_add (rig, &plan.inputs[0], from, &shape, pick_layout (rig, is_chosen, TRUE),
              wg_rig_pick (rig, 2) ? WG_FILL_AWKWARD : WG_FILL_SIGNED);
  if (RUN (rig, map, &plan))
    wg_verify_map (&plan, &rig->verdict, NULL);
}

static WgFill
pick_reduce_fill (WgRig *rig, WgReduceOp op)
{
  static const WgFill for_extremes[] = { WG_FILL_SIGNED, WG_FILL_TIES, WG_FILL_RARE_NAN };

  if (op == WG_REDUCE_SUM || op == WG_REDUCE_VARIANCE)
    return wg_rig_pick (rig, 2) ? WG_FILL_SIGNED : WG_FILL_POSITIVE;
  if (op == WG_REDUCE_PRODUCT)
    return WG_FILL_NEAR_ONE;
  if (op == WG_REDUCE_ANY || op == WG_REDUCE_ALL)
    return op == WG_REDUCE_ANY ? WG_FILL_RARE_ONE : WG_FILL_RARE_ZERO;
  return for_extremes[wg_rig_pick (rig, G_N_ELEMENTS (for_extremes))];
}

static WgDtype
find_reduced_dtype (WgReduceOp op, WgDtype dtype)
{
  if (op == WG_REDUCE_ANY || op == WG_REDUCE_ALL)
    return WG_DTYPE_BOOL;
  if (op == WG_REDUCE_ARGMIN || op == WG_REDUCE_ARGMAX)
    return WG_DTYPE_INT64;
  return (op == WG_REDUCE_SUM || op == WG_REDUCE_PRODUCT) && !wg_dtype_is_float (dtype)
             ? WG_DTYPE_INT64
             : dtype;
}

void
wg_case_reduce (WgRig *rig, const WgSubject *subject, int index)
{
  /* Whole, by rows, and by columns. */
  static const WgRigShape chosen[] = { { 1, { 70001 } }, { 2, { 19, 1031 } }, { 2, { 67, 531 } } };
  WgReduceOp op = (WgReduceOp) subject->op;
  gboolean is_chosen = index < (int) G_N_ELEMENTS (chosen);
  WgRigShape shape = is_chosen ? chosen[index] : wg_rig_pick_shape (rig, 1, 4, 6000);
  WgRigShape kept = shape;
  WgDtype dtype = is_chosen ? WG_DTYPE_FLOAT32 : pick_dtype (rig, TRUE, op != WG_REDUCE_VARIANCE);
  WgReducePlan plan = {
    .op = op, .compute = wg_dtype_compute (dtype), .ndim = shape.ndim, .divisor = 1
  };

  plan.n_kept = kept.ndim = is_chosen ? shape.ndim - 1 : wg_rig_pick (rig, shape.ndim);
  memcpy (plan.shape, shape.extents, sizeof plan.shape);
  if (wg_dtype_is_float (dtype) && (op == WG_REDUCE_VARIANCE || (op == WG_REDUCE_SUM && index % 2)))
    plan.divisor = (double) wg_count_elements (plan.shape, plan.n_kept, plan.ndim);

  wg_rig_add (rig, &plan.out, find_reduced_dtype (op, dtype), &kept,
              pick_layout (rig, is_chosen, FALSE), WG_FILL_OUTPUT);
  wg_rig_add (rig, &plan.input, dtype, &shape,
              index == 2 ? WG_LAYOUT_TRANSPOSED : pick_layout (rig, is_chosen, TRUE),
              pick_reduce_fill (rig, op));
  if (RUN (rig, reduce, &plan))
    wg_verify_reduce (&plan, &rig->verdict, NULL);
}

void
wg_case_scan (WgRig *rig, const WgSubject *subject, int index)
{
  static const WgRigShape chosen[] = { { 1, { 20011 } }, { 2, { 37, 1031 } }, { 2, { 3, 1024 } } };
  WgScanOp op = (WgScanOp) subject->op;
  gboolean is_chosen = index < (int) G_N_ELEMENTS (chosen);
  gboolean runs = op == WG_SCAN_SUM || op == WG_SCAN_PRODUCT;
  WgRigShape shape = is_chosen ? chosen[index] : wg_rig_pick_shape (rig, 1, 4, 3000);
  WgDtype dtype = is_chosen ? WG_DTYPE_FLOAT32 : pick_dtype (rig, TRUE, runs);
  WgScanPlan plan = { .op = op, .compute = wg_dtype_compute (dtype), .ndim = shape.ndim };
  WgFill fill = op == WG_SCAN_PRODUCT ? WG_FILL_NEAR_ONE : WG_FILL_SIGNED;

  memcpy (plan.shape, shape.extents, sizeof plan.shape);
  wg_rig_add (rig, &plan.out, wg_dtype_is_float (dtype) ? dtype : WG_DTYPE_INT64, &shape,
              pick_layout (rig, is_chosen, FALSE), WG_FILL_OUTPUT);
  wg_rig_add (rig, &plan.input, dtype, &shape, pick_layout (rig, is_chosen, TRUE),
              !runs && index % 4 == 3 ? WG_FILL_RARE_NAN : fill);
  if (RUN (rig, scan, &plan))
    wg_verify_scan (&plan, &rig->verdict, NULL);
}

static void
point_matrices (WgGemmPlan *plan, const WgOperand *operands)
{
  WgMatrix *matrices[] = { &plan->a, &plan->b, &plan->c };

  for (int i = 0; i < 3; i++)
    *matrices[i] = (WgMatrix){ .data = operands[i].data,
                               .batch_stride = operands[i].strides[0],
                               .row_stride = operands[i].strides[1],
                               .column_stride = operands[i].strides[2] };
}

void
wg_case_gemm (WgRig *rig, const WgSubject *subject, int index)
{
  /* batch, m, n, k: one element; whole tiles; just past them; a long sum. */
  static const WgRigShape chosen[] = { { 4, { 1, 1, 1, 1 } },
                                       { 4, { 1, 128, 128, 32 } },
                                       { 4, { 1, 131, 133, 37 } },
                                       { 4, { 2, 13, 17, 531 } } };
  static const int block_sizes[] = { 0, 1, 7, 16, 32 };
  gboolean is_chosen = index < (int) G_N_ELEMENTS (chosen);
  WgRigShape sizes = is_chosen ? chosen[index] : wg_rig_pick_shape (rig, 4, 4, 100000);
  const int64_t *size = sizes.extents;
  WgGemmPlan plan = { .dtype = subject->dtype,
                      .batch = 1 + (size[0] - 1) % 3,
                      .m = size[1],
                      .n = size[2],
                      .k = size[3] };
  WgOperand operands[3];

  plan.variant = subject->variant != NULL ? subject->variant->name : NULL;
  if (subject->variant != NULL && subject->variant->takes_block_size && !is_chosen)
    plan.block_size = block_sizes[wg_rig_pick (rig, G_N_ELEMENTS (block_sizes))];
  wg_rig_add (rig, &operands[0], plan.dtype,
              &(WgRigShape){ .ndim = 3, .extents = { plan.batch, plan.m, plan.k } },
              pick_layout (rig, is_chosen, TRUE), WG_FILL_SIGNED);
  wg_rig_add (rig, &operands[1], plan.dtype,
              &(WgRigShape){ .ndim = 3, .extents = { plan.batch, plan.k, plan.n } },
              pick_layout (rig, is_chosen, TRUE), WG_FILL_SIGNED);
  wg_rig_add (rig, &operands[2], plan.dtype,
              &(WgRigShape){ .ndim = 3, .extents = { plan.batch, plan.m, plan.n } },
              is_chosen ? WG_LAYOUT_DENSE : (WgLayout) (index % 2), WG_FILL_OUTPUT);

  if (!wg_rig_upload (rig))
    return;
  point_matrices (&plan, operands);
  if (!LAUNCH (rig, gemm, &plan) || !wg_rig_download (rig))
    return;
  point_matrices (&plan, operands);
  wg_verify_gemm (&plan, subject->variant != NULL && subject->variant->tf32, &rig->verdict, NULL,
                  &rig->error);
}

/* Sends each row of values to a row of the target, by one offset or by one for each element.
 * An assignment reaches no row twice, since which of two writes stays is not defined. */
static void
fill_offsets (WgRig *rig, WgIndexPlan *plan, int64_t row_stride, gboolean distinct)
{
  int64_t rows = plan->shape[0];
  int64_t shift = wg_rig_pick (rig, (int) rows);

  for (int64_t row = 0; row < rows; row++)
    for (int64_t column = 0; column < plan->shape[1]; column++)
      {
        char *offset = (char *) plan->offsets.data + row * plan->offsets.strides[0]
                       + column * plan->offsets.strides[1];

        *(int64_t *) offset =
            row_stride
            * (distinct ? (2 * rows + shift - row + column) % rows : wg_rig_pick (rig, (int) rows));
      }
}

/* Does the plan's work on its operands, which are in host memory. */
static void
index_by_hand (const WgIndexPlan *plan, gboolean gathers)
{
  WgDtype dtype = plan->values.dtype;

  for (int64_t row = 0; row < plan->shape[0]; row++)
    for (int64_t column = 0; column < plan->shape[1]; column++)
      {
        int64_t offset = *(int64_t *) ((char *) plan->offsets.data + row * plan->offsets.strides[0]
                                       + column * plan->offsets.strides[1]);
        char *value = (char *) plan->values.data + row * plan->values.strides[0]
                      + column * plan->values.strides[1];
        char *target = (char *) plan->target.data + offset + column * plan->target.strides[1];

        if (plan->accumulate)
          wg_store_f64 (target, dtype, wg_load_f64 (target, dtype) + wg_load_f64 (value, dtype));
        else
          memcpy (gathers ? value : target, gathers ? target : value, wg_dtype_size (dtype));
      }
}

void
wg_case_index (WgRig *rig, const WgSubject *subject, int index)
{
  gboolean gathers = subject->op == WG_INDEX_GATHER;
  gboolean is_chosen = index == 0;
  WgRigShape shape = is_chosen ? (WgRigShape){ .ndim = 2, .extents = { 131, 261 } }
                               : wg_rig_pick_shape (rig, 2, 2, 3000);
  WgDtype dtype = (WgDtype) ((WG_DTYPE_FLOAT32 + index) % WG_N_DTYPES);
  WgIndexPlan plan = { .ndim = 2,
                       .shape = { shape.extents[0], shape.extents[1] },
                       .accumulate = subject->op == WG_INDEX_ACCUMULATE };
  WgIndexPlan expected;
  WgFill fill =
      plan.accumulate ? WG_FILL_TIES : WG_FILL_SIGNED; /* which add exactly in any order */
  WgOperand target;

  wg_rig_add (rig, &plan.values, dtype, &shape, pick_layout (rig, is_chosen, !gathers),
              gathers ? WG_FILL_OUTPUT : fill);
  wg_rig_add (rig, &plan.offsets, WG_DTYPE_INT64, &shape, WG_LAYOUT_DENSE, WG_FILL_TIES);
  wg_rig_add (rig, &target, dtype, &shape, pick_layout (rig, is_chosen, FALSE), fill);
  if (!gathers)
    wg_rig_allow_writes (rig);
  if (is_chosen || wg_rig_pick (rig, 2))
    plan.offsets.strides[1] = 0;
  fill_offsets (rig, &plan, target.strides[0], subject->op == WG_INDEX_ASSIGN);

  if (!wg_rig_upload (rig))
    return;
  plan.target =
      (WgOperand){ .data = target.data, .dtype = dtype, .strides = { 0, target.strides[1] } };
  if (!(gathers ? LAUNCH (rig, gather, &plan) : LAUNCH (rig, scatter, &plan))
      || !wg_rig_download (rig))
    return;

  expected = plan;
  expected.values = wg_rig_get_original (rig, &plan.values);
  expected.target.data = wg_rig_get_original (rig, &target).data;
  index_by_hand (&expected, gathers);
  expected.target.strides[0] = target.strides[0];
  verify_equal (rig, gathers ? &plan.values : &target,
                gathers ? &expected.values : &expected.target, &shape);
}

void
wg_case_generate (WgRig *rig, const WgSubject *subject, int index)
{
  WgGenerateOp op = (WgGenerateOp) subject->op;
  WgRigShape shape = index == 0 ? (WgRigShape){ .ndim = 1, .extents = { 40003 } }
                                : wg_rig_pick_shape (rig, 1, 1, 5000);
  WgDtype dtype =
      index == 0 ? WG_DTYPE_FLOAT32
                 : pick_dtype (rig, TRUE, op == WG_GENERATE_SEQUENCE || op == WG_GENERATE_INTEGER);
  WgCompute compute = op == WG_GENERATE_INTEGER ? WG_COMPUTE_I64 : wg_dtype_compute (dtype);
  WgGeneratePlan plan = {
    .op = op,
    .dtype = dtype,
    .count = shape.extents[0],
    .first = number_of (compute, -3.1),
    .second = number_of (compute, 7.3),
    .seed = (uint64_t) g_rand_int (rig->rand) << 32 | g_rand_int (rig->rand),
    .position = (uint64_t) g_rand_int (rig->rand) * 1001,
  };
  WgOperand out;

  wg_rig_add (rig, &out, dtype, &shape, (WgLayout) (index % 2), WG_FILL_OUTPUT);
  if (!wg_rig_upload (rig))
    return;
  plan.data = out.data;
  if (!LAUNCH (rig, generate, &plan) || !wg_rig_download (rig))
    return;
  plan.data = out.data;
  wg_verify_generate (&plan, &rig->verdict);
}
