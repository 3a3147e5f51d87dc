/* Cuts a product to fit the caches and to keep every thread busy until the end.
 *
 * A large product takes one pass for each slab of terms, in thin blocks. A thread packs B once for
 * a run of blocks, yet a faster thread can take over the last blocks of a slower one. */
#include "cpu/wg-gemm-cut.h"

#include "base/wg-checked.h"
#include "cpu/wg-parallel.h"

/* The vector multiply-adds in a thin block, which take some tens of microseconds. */
#define THIN_BLOCK_WORK (3 << 16)

/* With this many rows, packing B takes about a hundredth of a task's time. */
#define AMPLE_ROWS 384

typedef struct
{
  const WgGemmPlan *plan;
  const WgTypedKernels *typed;
  const WgProductKernels *product;
  double vectors; /* in all of C */
  int64_t threads;
} Problem;

static int64_t
round_up (int64_t value, int64_t multiple)
{
  return wg_div_up (value, multiple) * multiple;
}

static gboolean
needs_converting (const Problem *problem)
{
  return problem->plan->dtype != problem->typed->dtype;
}

static void
cut_terms (WgGemmCut *self, const Problem *problem)
{
  double work_per_slab = problem->vectors * WG_GEMM_DEPTH;
  gboolean is_large = work_per_slab >= (double) problem->threads * THIN_BLOCK_WORK;

  self->slab_terms = WG_GEMM_DEPTH * problem->product->terms_per_element;
  self->pass_terms = problem->plan->k;

  /* Sums that need converting wait in a thread's scratch memory, so one task must finish them. */
  if (is_large && !needs_converting (problem))
    self->pass_terms = MIN (self->slab_terms, problem->plan->k);
}

/* Chooses the width of the blocks, so that a slab of B takes up to half of the level 2 cache.
 *
 * With more threads than blocks, the blocks are narrowed further. A narrower block packs less of B
 * but reads more of A, so this stops when a thread's part of C is about square. */
static void
cut_across (WgGemmCut *self, const Problem *problem)
{
  const WgGemmPlan *plan = problem->plan;
  int64_t tile_columns = problem->product->tile_columns;
  int64_t panel_bytes = WG_GEMM_DEPTH * tile_columns * problem->typed->size;
  int64_t most_panels =
      MAX (MIN (wg_cpu_level2_cache () / 2, WG_GEMM_MOST_B_BYTES) / panel_bytes, 1);
  int64_t blocks = wg_div_up (plan->n, most_panels * tile_columns);
  int64_t threads_per_matrix = wg_div_up (problem->threads, plan->batch);

  while (blocks < threads_per_matrix && plan->n / blocks >= plan->m / threads_per_matrix * blocks)
    blocks++;
  self->block_columns = round_up (wg_div_up (plan->n, blocks), tile_columns);
  self->blocks_across = wg_div_up (plan->n, self->block_columns);
}

static int64_t
find_most_rows (const WgGemmCut *self, const Problem *problem)
{
  int64_t depth = wg_div_up (self->pass_terms, problem->product->terms_per_element);
  int64_t rows = AMPLE_ROWS;

  if (depth <= WG_GEMM_DEPTH)
    rows = THIN_BLOCK_WORK / (self->block_columns / problem->product->lanes * depth);

  /* This leaves room for rounding the rows up. */
  int64_t rows_that_fit =
      WG_GEMM_MOST_C_BYTES / (self->block_columns * problem->typed->size) - WG_GEMM_TRANSPOSED_ROWS;

  return needs_converting (problem) ? MIN (rows, rows_that_fit) : rows;
}

static void
cut_down (WgGemmCut *self, const Problem *problem)
{
  const WgGemmPlan *plan = problem->plan;
  gboolean in_rows = plan->a.column_stride <= plan->a.row_stride;
  int64_t threads_per_column = wg_div_up (problem->threads, plan->batch * self->blocks_across);
  int64_t blocks =
      round_up (wg_div_up (plan->m, find_most_rows (self, problem)), threads_per_column);

  self->block_rows =
      round_up (wg_div_up (plan->m, blocks), in_rows ? WG_TILE_ROWS : WG_GEMM_TRANSPOSED_ROWS);
  self->blocks_down = wg_div_up (plan->m, self->block_rows);
}

void
wg_gemm_cut_init (WgGemmCut *self, const WgGemmPlan *plan, const WgTypedKernels *typed,
                  const WgProductKernels *product)
{
  Problem problem = { .plan = plan, .typed = typed, .product = product };

  problem.vectors = (double) (plan->batch * plan->m) * (double) wg_div_up (plan->n, product->lanes);

  double shares_of_work = problem.vectors * (double) plan->k / WG_GEMM_LEAST_WORK;

  problem.threads = (int64_t) CLAMP (shares_of_work, 1, wg_parallel_get_threads ());
  cut_terms (self, &problem);
  cut_across (self, &problem);
  cut_down (self, &problem);
  self->n_tasks = plan->batch * self->blocks_down * self->blocks_across;

  double task_work = problem.vectors * (double) self->pass_terms / (double) self->n_tasks;

  if (problem.threads == 1)
    self->tasks_per_chunk = self->n_tasks;
  else
    self->tasks_per_chunk = (int64_t) MAX (WG_GEMM_LEAST_WORK / task_work, 1);
}

WgGemmPlace
wg_gemm_cut_locate (const WgGemmCut *self, const WgGemmPlan *plan, int64_t task)
{
  int64_t block_of_b = task / self->blocks_down;
  WgGemmPlace place = {
    .batch = block_of_b / self->blocks_across,
    .row = task % self->blocks_down * self->block_rows,
    .column = block_of_b % self->blocks_across * self->block_columns,
  };

  place.rows = MIN (self->block_rows, plan->m - place.row);
  place.columns = MIN (self->block_columns, plan->n - place.column);
  return place;
}
