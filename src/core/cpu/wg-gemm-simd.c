/* The `simd` product. Most shapes go to wg-gemm-tiles.c. A matrix times a vector uses each element
 * once, so it is read where it lies, along whichever of its sides follows the memory. */
#include "base/wg-checked.h"
#include "cpu/wg-families.h"
#include "cpu/wg-parallel.h"

#define NARROWEST_STRIPE 64

static const WgTypedKernels *
kernels_for (const WgGemmPlan *plan)
{
  return wg_kernels_get ()->typed[wg_dtype_compute (plan->dtype)];
}

/* From here to try_in_place(), A is the matrix and B is one column. */
static void
multiply_rows_by_vector (int64_t chunk, int thread, void *user_data)
{
  const WgGemmPlan *plan = user_data;
  const WgTypedKernels *typed = kernels_for (plan);
  int64_t rows = wg_div_up (WG_CHUNK_ELEMENTS, plan->k);

  for (int64_t i = chunk * rows; i < MIN ((chunk + 1) * rows, plan->batch * plan->m); i++)
    typed->dot ((char *) plan->c.data + i * typed->size,
                wg_panel_of (&plan->a, i / plan->m, i % plan->m, 0).data,
                wg_panel_of (&plan->b, i / plan->m, 0, 0).data, plan->k);
}

/* An A that lies in columns is cut into stripes of rows. A result is the same in a stripe of any
 * width, so the width may depend on the thread count. */
static int64_t
stripe_width (const WgGemmPlan *plan)
{
  int64_t width =
      MAX (wg_div_up (plan->m, wg_parallel_get_threads ()), WG_CHUNK_ELEMENTS / plan->k);

  return MIN (wg_div_up (width, NARROWEST_STRIPE) * NARROWEST_STRIPE, WG_FOLD_MAX_COLUMNS);
}

typedef struct
{
  const WgGemmPlan *plan;
  int64_t width;
  int64_t per_matrix;
} Stripes;

static void
multiply_stripe_by_vector (int64_t chunk, int thread, void *user_data)
{
  const Stripes *stripes = user_data;
  const WgGemmPlan *plan = stripes->plan;
  const WgTypedKernels *typed = kernels_for (plan);
  int64_t batch = chunk / stripes->per_matrix;
  int64_t first = chunk % stripes->per_matrix * stripes->width;

  typed->weigh_rows ((char *) plan->c.data + (batch * plan->m + first) * typed->size,
                     wg_panel_of (&plan->b, batch, 0, 0).data, plan->b.row_stride,
                     wg_panel_of (&plan->a, batch, first, 0).data, plan->a.column_stride, plan->k,
                     MIN (stripes->width, plan->m - first));
}

static gboolean
try_in_place (const WgGemmPlan *plan)
{
  const WgTypedKernels *typed = kernels_for (plan);

  if (plan->dtype != typed->dtype)
    return FALSE;

  if (plan->a.column_stride == typed->size && plan->b.row_stride == typed->size)
    {
      int64_t rows_per_chunk = wg_div_up (WG_CHUNK_ELEMENTS, plan->k);

      wg_parallel_for (wg_div_up (plan->batch * plan->m, rows_per_chunk), multiply_rows_by_vector,
                       (void *) plan);
      return TRUE;
    }
  if (plan->a.row_stride == typed->size)
    {
      Stripes stripes = { .plan = plan, .width = stripe_width (plan) };

      stripes.per_matrix = wg_div_up (plan->m, stripes.width);
      wg_parallel_for (plan->batch * stripes.per_matrix, multiply_stripe_by_vector, &stripes);
      return TRUE;
    }
  return FALSE;
}

/* A C of one row or one column lies in memory just as its transpose does. */
static WgGemmPlan
transpose_plan (const WgGemmPlan *plan)
{
  WgGemmPlan transposed = *plan;

  transposed.m = plan->n;
  transposed.n = plan->m;
  transposed.a = (WgMatrix){ .data = plan->b.data,
                             .batch_stride = plan->b.batch_stride,
                             .row_stride = plan->b.column_stride,
                             .column_stride = plan->b.row_stride };
  transposed.b = (WgMatrix){ .data = plan->a.data,
                             .batch_stride = plan->a.batch_stride,
                             .row_stride = plan->a.column_stride,
                             .column_stride = plan->a.row_stride };
  return transposed;
}

gboolean
wg_cpu_gemm_simd (const WgGemmPlan *plan, GError **error)
{
  WgGemmPlan tall;
  WgGemmPlan wide;

  if (plan->m > 1 && plan->n > 1)
    return wg_cpu_gemm_tiles (plan, error);

  tall = plan->n == 1 ? *plan : transpose_plan (plan);
  if (try_in_place (&tall))
    return TRUE;

  /* Tiles pack B along its rows, so a matrix that lies in columns is better off as B. */
  wide = transpose_plan (&tall);
  return wg_cpu_gemm_tiles (tall.a.row_stride < tall.a.column_stride ? &wide : &tall, error);
}
