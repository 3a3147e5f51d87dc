/* Dense arithmetic on float16 and bfloat16. wg-map.c would convert them through buffers, which
 * loads and stores each element three more times. */
#include "base/wg-checked.h"
#include "cpu/wg-families.h"
#include "cpu/wg-parallel.h"

#define SIZE ((int64_t) sizeof (uint16_t))

typedef struct
{
  const WgMapPlan *plan;
  WgMapLoop loop;
} Job;

static void
run_chunk (int64_t chunk, int thread, void *user_data)
{
  const Job *job = user_data;
  const WgMapPlan *plan = job->plan;
  const WgOperand *second = &plan->inputs[1];
  int64_t first = chunk * WG_CHUNK_ELEMENTS;
  const void *inputs[] = {
    (char *) plan->inputs[0].data + first * SIZE,
    second->data != NULL ? (char *) second->data + first * SIZE : NULL,
  };

  job->loop ((char *) plan->out.data + first * SIZE, inputs, &second->immediate,
             MIN (WG_CHUNK_ELEMENTS, plan->shape[0] - first), false);
}

static gboolean
is_dense (const WgOperand *operand, WgDtype dtype)
{
  return operand->data != NULL && operand->dtype == dtype && operand->strides[0] == SIZE;
}

gboolean
wg_cpu_try_half_map (const WgMapPlan *plan, const WgKernels *kernels)
{
  WgDtype dtype = plan->out.dtype;
  const WgOperand *second = &plan->inputs[1];
  Job job = { .plan = plan, .loop = kernels->halves[dtype][plan->op] };

  if (job.loop == NULL || plan->compute != WG_COMPUTE_F32 || plan->ndim != 1
      || !is_dense (&plan->out, dtype) || !is_dense (&plan->inputs[0], dtype))
    return FALSE;

  if (second->data != NULL && !is_dense (second, dtype))
    return FALSE;

  /* The loops round quickly, in a way that could turn a float32 NaN into a number. */
  if (second->data == NULL && isnan (second->immediate.f))
    return FALSE;

  wg_parallel_for (wg_div_up (plan->shape[0], WG_CHUNK_ELEMENTS), run_chunk, &job);
  return TRUE;
}
