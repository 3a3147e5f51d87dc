/* Copies the lower or upper triangle of matrices, for tril() and triu(). */
#include "base/wg-checked.h"
#include "cpu/wg-families.h"
#include "cpu/wg-parallel.h"
#include "cpu/wg-shortcuts.h"

static void
copy_row (const WgTrianglePlan *plan, int64_t row)
{
  int64_t on_diagonal = row % plan->rows + plan->diagonal;
  int64_t border = CLAMP (plan->upper ? on_diagonal : on_diagonal + 1, 0, plan->columns);
  int64_t first_kept = plan->upper ? border : 0;
  int64_t n_kept = plan->upper ? plan->columns - border : border;
  int64_t first_zero = plan->upper ? 0 : border;
  int64_t start = row * plan->columns;
  int64_t kept_at = (start + first_kept) * plan->size;

  wg_kernels_get ()->copy ((char *) plan->to + kept_at, (const char *) plan->from + kept_at,
                           n_kept * plan->size);
  wg_kernels_get ()->clear ((char *) plan->to + (start + first_zero) * plan->size,
                            (plan->columns - n_kept) * plan->size);
}

static int64_t
rows_per_chunk (const WgTrianglePlan *plan)
{
  return wg_div_up (WG_CHUNK_ELEMENTS, plan->columns);
}

static void
run_chunk (int64_t chunk, int thread, void *user_data)
{
  const WgTrianglePlan *plan = user_data;
  int64_t first = chunk * rows_per_chunk (plan);
  int64_t end = MIN (first + rows_per_chunk (plan), plan->batch * plan->rows);

  for (int64_t row = first; row < end; row++)
    copy_row (plan, row);
}

void
wg_cpu_copy_triangle (const WgTrianglePlan *plan)
{
  wg_parallel_for (wg_div_up (plan->batch * plan->rows, rows_per_chunk (plan)), run_chunk,
                   (void *) plan);
}
