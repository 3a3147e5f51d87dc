/* Dense pointwise plans on bools and narrow integers. wg-map.c would convert them to int64, of
 * which a vector holds as few as an eighth as many. */
#include "backend/wg-convert.h"
#include "base/wg-checked.h"
#include "cpu/wg-families.h"
#include "cpu/wg-parallel.h"

/* A loop is called for this much at a time, which is the size of an immediate's buffer. */
#define PIECE_BYTES 4096
#define CHUNK_BYTES (WG_CHUNK_ELEMENTS * 4)

typedef struct
{
  const WgMapPlan *plan;
  const WgKernels *kernels;
  WgDtype dtype;
} Job;

static void
run_chunk (int64_t chunk, int thread, void *user_data)
{
  const Job *job = user_data;
  const WgMapPlan *plan = job->plan;
  int size = wg_dtype_size (job->dtype);
  int64_t first = chunk * (CHUNK_BYTES / size);
  int64_t end = MIN (first + CHUNK_BYTES / size, plan->shape[0]);
  int64_t piece = MIN (PIECE_BYTES / size, end - first);
  _Alignas(64) char immediates[WG_MAX_INPUTS][PIECE_BYTES];

  for (int i = 0; i < plan->n_inputs; i++)
    if (plan->inputs[i].data == NULL)
      {
        int64_t value;

        wg_store_i64 (&value, job->dtype, plan->inputs[i].immediate.i);
        job->kernels->move (
            &(WgPanel){ .data = immediates[i], .row_stride = 0, .column_stride = size },
            &(WgPanel){ .data = (char *) &value, .row_stride = 0, .column_stride = 0 }, size, 1,
            piece);
      }

  for (; first < end; first += piece)
    {
      const void *inputs[WG_MAX_INPUTS] = { NULL };

      for (int i = 0; i < plan->n_inputs; i++)
        inputs[i] = plan->inputs[i].data != NULL ? (char *) plan->inputs[i].data + first * size
                                                 : immediates[i];
      job->kernels->narrow[job->dtype][plan->op](
          (char *) plan->out.data + first * plan->out.strides[0], inputs, plan->parameters,
          MIN (piece, end - first), false);
    }
}

/* Whether @operand is a dense array of @dtype, or a number that @dtype can hold. */
static gboolean
holds (const WgOperand *operand, WgDtype dtype)
{
  int64_t stored;

  if (operand->data != NULL)
    return operand->dtype == dtype && operand->strides[0] == wg_dtype_size (dtype);
  wg_store_i64 (&stored, dtype, operand->immediate.i);
  return wg_load_i64 (&stored, dtype) == operand->immediate.i;
}

gboolean
wg_cpu_try_narrow_map (const WgMapPlan *plan, const WgKernels *kernels)
{
  static const bool gives_bools[WG_N_MAP_OPS] = {
#define WG_MAP_OP(id, name, n_inputs, rule, floating, integer)                                     \
  WG_MAP_RULE_##rule == WG_MAP_RULE_BOOL,
#include "backend/wg-map-ops.def"
#undef WG_MAP_OP
  };
  const WgOperand *tensor = &plan->inputs[plan->inputs[0].data != NULL ? 0 : plan->n_inputs - 1];
  Job job = { .plan = plan, .kernels = kernels };

  if (plan->compute != WG_COMPUTE_I64 || plan->ndim != 1 || tensor->data == NULL)
    return FALSE;
  job.dtype = tensor->dtype;
  if (kernels->narrow[job.dtype][plan->op] == NULL
      || !holds (&plan->out, gives_bools[plan->op] ? WG_DTYPE_BOOL : job.dtype))
    return FALSE;
  for (int i = 0; i < plan->n_inputs; i++)
    if (!holds (&plan->inputs[i], job.dtype))
      return FALSE;

  wg_parallel_for (wg_div_up (plan->shape[0], CHUNK_BYTES / wg_dtype_size (job.dtype)), run_chunk,
                   &job);
  return TRUE;
}
