/* The main path of the `simd` product, which gives each level of memory a piece that it can hold.
 * wg-gemm-cut.h explains slabs, passes and tasks. A task owns a block of C. It packs a slab of B to
 * fit the level 2 cache, and passes rows of A over it a few at a time from level 1, while a tile of
 * C stays in registers.
 *
 * Every element sums its terms in the same order however C is cut up, so the cut may follow the
 * thread count without changing a result. */
#include <stdatomic.h>

#include "base/wg-checked.h"
#include "cpu/wg-families.h"
#include "cpu/wg-gemm-cut.h"
#include "cpu/wg-parallel.h"

/* Rows of packed A lie a little further apart than they need, to fall in different cache sets. */
#define A_PITCH (WG_GEMM_DEPTH + 16)

/* Rows that are a multiple of this apart share their sets of the level 1 cache. */
#define CACHE_WAY_BYTES 4096

/* A slab of B that spans no more than this stays in the nearest caches without being packed. */
#define SMALL_B_BYTES (64 << 10)

typedef struct
{
  const WgGemmPlan *plan;
  const WgTypedKernels *typed;
  const WgProductKernels *product;
  WgGemmCut cut;
  gboolean converts; /* C is not of the compute type, so its sums wait in scratch memory */
  gboolean packs_a;
  gboolean packs_b;

  /* A pass runs every task over these terms. No two passes in the process have the same number. */
  int64_t first_term;
  int64_t end_term;
  uint64_t pass;

  atomic_bool out_of_memory;
  atomic_bool refused; /* the product's kernels cannot take these values */
} Job;

typedef struct
{
  WgPanel a;
  WgPanel b;
  WgPanel c;
  int64_t rows;
  int64_t columns;
  int64_t block_of_b; /* the same for all tasks that use the same columns of B */
} Task;

/* The slab that this thread's scratch memory holds. Its next task often needs the same. */
static _Thread_local struct
{
  uint64_t pass;
  int64_t block_of_b;
  int64_t first_term;
} packed;

static Task
find_task (const Job *job, int64_t index)
{
  const WgGemmPlan *plan = job->plan;
  int size = wg_dtype_size (plan->dtype);
  WgMatrix c = { .data = plan->c.data,
                 .batch_stride = plan->m * plan->n * size,
                 .row_stride = plan->n * size,
                 .column_stride = size };
  WgGemmPlace place = wg_gemm_cut_locate (&job->cut, plan, index);

  return (Task){
    .a = wg_panel_of (&plan->a, place.batch, place.row, 0),
    .b = wg_panel_of (&plan->b, place.batch, 0, place.column),
    .c = wg_panel_of (&c, place.batch, place.row, place.column),
    .rows = place.rows,
    .columns = place.columns,
    .block_of_b = place.batch * plan->n + place.column,
  };
}

/* Points @block at the slab of B that starts at term @first, and packs that if need be. */
static void
provide_b (Job *job, const Task *task, int64_t first, int64_t terms, char *scratch,
           WgProductBlock *block)
{
  WgPanel b = wg_panel_at (&task->b, first, 0);
  int64_t tile_bytes = job->product->tile_columns * job->typed->size;

  if (!job->packs_b)
    {
      block->b = b.data;
      block->b_stride = b.row_stride;
      block->panel_stride = tile_bytes;
      return;
    }

  block->b = scratch;
  block->b_stride = tile_bytes;
  block->panel_stride = tile_bytes * block->depth;
  if (packed.pass == job->pass && packed.block_of_b == task->block_of_b
      && packed.first_term == first)
    return;

  if (!job->product->pack_b (scratch, &b, job->plan->dtype, terms, task->columns))
    atomic_store (&job->refused, true);
  packed.pass = job->pass;
  packed.block_of_b = task->block_of_b;
  packed.first_term = first;
}

/* Adds to @c the @terms from @first on, which one slab of B covers. */
static void
multiply_slab (Job *job, const Task *task, const WgPanel *c, int64_t first, int64_t terms,
               char *scratch)
{
  gboolean in_rows = task->a.column_stride <= task->a.row_stride;
  int64_t step = in_rows ? WG_TILE_ROWS : WG_GEMM_TRANSPOSED_ROWS;
  int64_t row_bytes = in_rows ? terms * wg_dtype_size (job->plan->dtype) : 0;
  int64_t n_tiles = wg_div_up (task->columns, job->product->tile_columns);
  int64_t lines_per_tile = wg_div_up (WG_TILE_ROWS * wg_div_up (row_bytes, WG_CACHE_LINE), n_tiles);
  WgProductBlock block = {
    .a = scratch + WG_GEMM_MOST_B_BYTES,
    .a_stride = job->packs_a ? A_PITCH * job->typed->size : task->a.row_stride,
    .c_stride = c->row_stride,
    .columns = task->columns,
    .depth = wg_div_up (terms, job->product->terms_per_element),
    .accumulate = first > 0,
  };

  provide_b (job, task, first, terms, scratch, &block);
  if (!job->packs_a && !job->packs_b)
    step = task->rows;

  for (int64_t row = 0; row < task->rows; row += step)
    {
      WgPanel a = wg_panel_at (&task->a, row, first);
      WgPrefetch ahead = {
        .row = wg_panel_at (&a, step, 0).data,
        .rows_left = WG_TILE_ROWS,
        .row_stride = a.row_stride,
        .row_bytes = row_bytes,
        .lines_per_tile = lines_per_tile,
      };

      block.rows = MIN (step, task->rows - row);
      block.c = wg_panel_at (c, row, 0).data;
      if (!job->packs_a)
        block.a = a.data;
      else if (!job->product->pack_a ((char *) block.a, block.a_stride, &a, job->plan->dtype,
                                      block.rows, terms))
        atomic_store (&job->refused, true);
      job->product->multiply_block (&block, job->packs_b ? &ahead : NULL);
    }
}

static void
run_task (Job *job, const Task *task, char *scratch)
{
  int64_t depth = job->cut.slab_terms;
  WgPanel wide = { .data = scratch + WG_GEMM_MOST_B_BYTES + WG_GEMM_MOST_A_BYTES,
                   .row_stride = task->columns * job->typed->size,
                   .column_stride = job->typed->size };

  for (int64_t first = job->first_term; first < job->end_term; first += depth)
    multiply_slab (job, task, job->converts ? &wide : &task->c, first,
                   MIN (depth, job->end_term - first), scratch);
  if (job->converts)
    job->typed->store (&task->c, job->plan->dtype, wide.data, task->rows, task->columns);
}

static void
run_chunk (int64_t chunk, int thread, void *user_data)
{
  Job *job = user_data;
  int64_t end = MIN ((chunk + 1) * job->cut.tasks_per_chunk, job->cut.n_tasks);
  char *scratch = wg_cpu_get_scratch ();

  if (scratch == NULL)
    {
      atomic_store (&job->out_of_memory, true);
      return;
    }

  for (int64_t index = chunk * job->cut.tasks_per_chunk;
       index < end && !atomic_load (&job->refused); index++)
    {
      Task task = find_task (job, index);

      run_task (job, &task, scratch);
    }
}

static void
run_passes (Job *job)
{
  static _Atomic uint64_t n_passes;
  int64_t n_chunks = wg_div_up (job->cut.n_tasks, job->cut.tasks_per_chunk);

  for (int64_t first = 0; first < job->plan->k; first += job->cut.pass_terms)
    {
      job->first_term = first;
      job->end_term = MIN (first + job->cut.pass_terms, job->plan->k);
      job->pass = atomic_fetch_add (&n_passes, 1) + 1;
      wg_parallel_for (n_chunks, run_chunk, job);
    }
}

static gboolean
can_read_a_in_place (const WgGemmPlan *plan, const WgTypedKernels *typed)
{
  return plan->dtype == typed->dtype && plan->a.column_stride == typed->size
         && plan->a.row_stride % CACHE_WAY_BYTES != 0;
}

/* A tile reads whole vectors, so B's rows must be made of them. */
static gboolean
can_read_b_in_place (const WgGemmPlan *plan, const WgTypedKernels *typed)
{
  return plan->dtype == typed->dtype && plan->b.column_stride == typed->size
         && (plan->n & (typed->product->lanes - 1)) == 0
         && MIN (plan->k, WG_GEMM_DEPTH) * plan->b.row_stride <= SMALL_B_BYTES;
}

/* A small product skips the planning, which takes longer than multiplying 16 by 16 matrices. */
static gboolean
try_in_one_call (const WgGemmPlan *plan, const WgTypedKernels *typed)
{
  double work = (double) (plan->m * plan->n) * (double) plan->k;

  if (plan->batch > 1 || plan->k > WG_GEMM_DEPTH
      || work >= 2.0 * WG_GEMM_LEAST_WORK * typed->product->lanes
      || !can_read_a_in_place (plan, typed) || !can_read_b_in_place (plan, typed))
    return FALSE;

  WgProductBlock block = {
    .a = plan->a.data,
    .b = plan->b.data,
    .c = plan->c.data,
    .a_stride = plan->a.row_stride,
    .b_stride = plan->b.row_stride,
    .c_stride = plan->n * typed->size,
    .panel_stride = typed->product->tile_columns * typed->size,
    .rows = plan->m,
    .columns = plan->n,
    .depth = plan->k,
  };

  typed->product->multiply_block (&block, NULL);
  return TRUE;
}

static gboolean
multiply_with (const WgProductKernels *product, const WgGemmPlan *plan, const WgTypedKernels *typed,
               GError **error)
{
  Job job = {
    .plan = plan,
    .typed = typed,
    .product = product,
    .converts = plan->dtype != typed->dtype,
    .packs_a = !can_read_a_in_place (plan, typed),
    .packs_b = !can_read_b_in_place (plan, typed),
  };

  wg_gemm_cut_init (&job.cut, plan, typed, product);
  run_passes (&job);
  if (atomic_load (&job.out_of_memory))
    return wg_fail (error, WG_ERROR_NO_MEMORY, _ ("The CPU is out of memory."));
  /* The compute type's own loops take any values. */
  if (atomic_load (&job.refused))
    return multiply_with (typed->product, plan, typed, error);
  return TRUE;
}

gboolean
wg_cpu_gemm_tiles (const WgGemmPlan *plan, GError **error)
{
  const WgKernels *kernels = wg_kernels_get ();
  const WgTypedKernels *typed = kernels->typed[wg_dtype_compute (plan->dtype)];

  if (try_in_one_call (plan, typed))
    return TRUE;
  return multiply_with (wg_kernels_get_product (kernels, plan->dtype), plan, typed, error);
}
