/* Gathers and scatters. A scatter runs on one thread, so that repeated indices meet in order. */
#include <stdatomic.h>
#include <string.h>

#include "backend/wg-convert.h"
#include "backend/wg-scalar-math.h"
#include "base/wg-checked.h"
#include "cpu/wg-families.h"
#include "cpu/wg-parallel.h"
#include "cpu/wg-shortcuts.h"

/* How far ahead a gather asks for its output. */
#define PREFETCH_BYTES (16 * WG_CACHE_LINE)

typedef enum
{
  GATHER,
  GATHER_POSITIONS,
  SCATTER,
  ACCUMULATE
} Action;

typedef struct
{
  const WgIndexPlan *plan;
  Action action;
  WgWalk rows;
  int64_t length;

  /* For GATHER_POSITIONS. */
  int64_t position_stride;
  int64_t n_positions;
  atomic_bool out_of_bounds;
} Job;

/* Part of the last dimension. */
typedef struct
{
  char *values;
  char *target;
  const char *offsets;
  int64_t values_stride;
  int64_t target_stride;
  int64_t offsets_stride;
  int64_t n;
} Run;

/* @run is passed by value. Through a pointer, the compiler would read it again after each store. */
WG_INLINE void
copy_elements (Run run, Action action, int size)
{
  for (int64_t i = 0; i < run.n; i++)
    {
      char *value = run.values + i * run.values_stride;
      char *target = run.target + i * run.target_stride
                     + *(const int64_t *) (run.offsets + i * run.offsets_stride);

      memcpy (action == GATHER ? value : target, action == GATHER ? target : value, size);
    }
}

/* Gathers where the offsets are positions, @stride bytes apart. Gives FALSE at the first position
 * that is not below @count. */
WG_INLINE gboolean
pick_elements (Run run, int64_t stride, uint64_t count, int size)
{
#pragma GCC unroll 4
  for (int64_t i = 0; i < run.n; i++)
    {
      int64_t position = *(const int64_t *) (run.offsets + i * run.offsets_stride);

      if ((uint64_t) position >= count)
        return FALSE;
      memcpy (run.values + i * run.values_stride,
              run.target + i * run.target_stride + position * stride, size);
    }
  return TRUE;
}

/* Along the last dimension of dense tensors, the strides are constants. The processor cannot
 * foresee reads in a random order, so this fetches the row that most likely comes next. */
WG_INLINE gboolean
pick_from_dense_row (Run run, int64_t count, int size)
{
  int64_t per_line = WG_CACHE_LINE / size;

  for (int64_t done = 0; done < run.n; done += per_line)
    {
      Run line = {
        .values = run.values + done * size,
        .target = run.target,
        .offsets = run.offsets + done * sizeof (int64_t),
        .values_stride = size,
        .offsets_stride = sizeof (int64_t),
        .n = MIN (per_line, run.n - done),
      };

      __builtin_prefetch (run.target + (count + done) * size);
      __builtin_prefetch (line.values + PREFETCH_BYTES);
      if (!pick_elements (line, size, count, size))
        return FALSE;
    }
  return TRUE;
}

WG_INLINE gboolean
pick_elements_of_size (Run run, int64_t stride, int64_t count, int size)
{
  if (stride == size && run.values_stride == size && run.target_stride == 0
      && run.offsets_stride == sizeof (int64_t))
    return pick_from_dense_row (run, count, size);
  return pick_elements (run, stride, count, size);
}

static gboolean
pick (const Job *job, Run run)
{
  switch (wg_dtype_size (job->plan->values.dtype))
    {
    case 8:
      return pick_elements_of_size (run, job->position_stride, job->n_positions, 8);
    case 4:
      return pick_elements_of_size (run, job->position_stride, job->n_positions, 4);
    case 2:
      return pick_elements_of_size (run, job->position_stride, job->n_positions, 2);
    default:
      return pick_elements_of_size (run, job->position_stride, job->n_positions, 1);
    }
}

static void
add_elements (const Run *run, WgDtype dtype)
{
  for (int64_t i = 0; i < run->n; i++)
    {
      const char *value = run->values + i * run->values_stride;
      char *target = run->target + i * run->target_stride
                     + *(const int64_t *) (run->offsets + i * run->offsets_stride);

      if (wg_dtype_is_float (dtype))
        wg_store_f64 (target, dtype, wg_load_f64 (target, dtype) + wg_load_f64 (value, dtype));
      else
        wg_store_i64 (target, dtype,
                      wg_add_i64 (wg_load_i64 (target, dtype), wg_load_i64 (value, dtype)));
    }
}

static void
apply (Run run, Action action, WgDtype dtype)
{
  int size = wg_dtype_size (dtype);

  if (action == ACCUMULATE)
    add_elements (&run, dtype);
  else if (run.offsets_stride == 0 && run.values_stride == size && run.target_stride == size)
    {
      /* The whole run has one offset and no gaps, so it is copied as one large element. */
      size *= (int) run.n;
      run.n = 1;
      copy_elements (run, action, size);
    }
  else if (size == 8)
    copy_elements (run, action, 8);
  else if (size == 4)
    copy_elements (run, action, 4);
  else if (size == 2)
    copy_elements (run, action, 2);
  else
    copy_elements (run, action, 1);
}

static void
run_chunk (int64_t chunk, int thread, void *user_data)
{
  Job *job = user_data;
  const WgIndexPlan *plan = job->plan;
  int last = plan->ndim - 1;
  int64_t position = chunk * WG_CHUNK_ELEMENTS;
  int64_t end = MIN (position + WG_CHUNK_ELEMENTS, job->rows.count * job->length);
  Run run = { .values_stride = plan->values.strides[last],
              .target_stride = plan->target.strides[last],
              .offsets_stride = plan->offsets.strides[last] };

  for (; position < end; position += run.n)
    {
      int64_t row = position / job->length;
      int64_t first = position % job->length;

      run.n = MIN (job->length - first, end - position);
      run.values = wg_walk_locate (&job->rows, &plan->values, row) + first * run.values_stride;
      run.target = wg_walk_locate (&job->rows, &plan->target, row) + first * run.target_stride;
      run.offsets = wg_walk_locate (&job->rows, &plan->offsets, row) + first * run.offsets_stride;
      if (job->action != GATHER_POSITIONS)
        apply (run, job->action, plan->values.dtype);
      else if (!pick (job, run))
        atomic_store (&job->out_of_bounds, true);
    }
}

/* Gives the number of chunks. */
static int64_t
prepare (Job *job, const WgIndexPlan *plan, Action action)
{
  job->plan = plan;
  job->action = action;
  job->length = plan->shape[plan->ndim - 1];
  wg_walk_init (&job->rows, plan->shape, 0, plan->ndim - 1, -1, -1);
  return wg_div_up (job->rows.count * job->length, WG_CHUNK_ELEMENTS);
}

gboolean
wg_cpu_gather (int device, const WgIndexPlan *plan, WgStream *stream, GError **error)
{
  Job job;

  wg_parallel_for (prepare (&job, plan, GATHER), run_chunk, &job);
  return TRUE;
}

gboolean
wg_cpu_gather_positions (const WgIndexPlan *plan, int64_t stride, int64_t count)
{
  Job job = { .position_stride = stride, .n_positions = count };

  wg_parallel_for (prepare (&job, plan, GATHER_POSITIONS), run_chunk, &job);
  return !atomic_load (&job.out_of_bounds);
}

gboolean
wg_cpu_scatter (int device, const WgIndexPlan *plan, WgStream *stream, GError **error)
{
  Job job;
  int64_t n_chunks = prepare (&job, plan, plan->accumulate ? ACCUMULATE : SCATTER);

  for (int64_t chunk = 0; chunk < n_chunks; chunk++)
    run_chunk (chunk, 0, &job);
  return TRUE;
}
