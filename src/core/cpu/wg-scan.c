/* Running sums and products, and softmax. Rows that are strided or of another type are converted
 * a band at a time, so that scanning down the columns of a matrix still reads whole cache lines. */
#include <stdatomic.h>

#include "base/wg-checked.h"
#include "cpu/wg-families.h"
#include "cpu/wg-parallel.h"

/* A band of rows that lie across the memory has a multiple of this many, to fill cache lines. */
#define LEAST_STRIDED_ROWS 16

typedef struct
{
  const WgScanPlan *plan;
  const WgTypedKernels *typed;
  int row_dim;
  WgWalk outer;
  int64_t length;
  int64_t rows;
  int64_t band_rows;
  int64_t bands_down;
  int64_t n_bands;
  int64_t bands_per_chunk;
  gboolean direct_input; /* the input is read where it lies */
  gboolean direct_out;   /* the output is written without a buffer */
  atomic_bool out_of_memory;
} Job;

static WgPanel
locate_band (const Job *job, const WgOperand *operand, int64_t band)
{
  WgPanel whole = { .data = wg_walk_locate (&job->outer, operand, band / job->bands_down),
                    .row_stride = wg_stride_of (operand, job->row_dim),
                    .column_stride = operand->strides[job->plan->ndim - 1] };

  return wg_panel_at (&whole, band % job->bands_down * job->band_rows, 0);
}

static void
scan_band (const Job *job, int64_t band, char *buffer)
{
  const WgScanPlan *plan = job->plan;
  int64_t rows = MIN (job->band_rows, job->rows - band % job->bands_down * job->band_rows);
  WgPanel input = locate_band (job, &plan->input, band);
  WgPanel out = locate_band (job, &plan->out, band);
  WgPanel staged = { .data = buffer,
                     .row_stride = job->length * job->typed->size,
                     .column_stride = job->typed->size };
  const WgPanel *to = job->direct_out ? &out : &staged;
  const WgPanel *from = job->direct_input ? &input : to;

  if (!job->direct_input)
    job->typed->load (to->data, to->row_stride, &input, plan->input.dtype, rows, job->length);
  for (int64_t row = 0; row < rows; row++)
    job->typed->scan (plan->op, wg_panel_at (to, row, 0).data, wg_panel_at (from, row, 0).data,
                      job->length);
  if (!job->direct_out)
    job->typed->store (&out, plan->out.dtype, buffer, rows, job->length);
}

static void
scan_chunk (int64_t chunk, int thread, void *user_data)
{
  Job *job = user_data;
  int64_t end = MIN ((chunk + 1) * job->bands_per_chunk, job->n_bands);
  int64_t bytes = job->band_rows * job->length * job->typed->size;
  gboolean fits_scratch = bytes <= WG_SCRATCH_BYTES;
  char *buffer = NULL;

  if (!job->direct_out)
    {
      buffer = fits_scratch ? wg_cpu_get_scratch () : wg_cpu_allocate (0, bytes, NULL);
      if (buffer == NULL)
        {
          atomic_store (&job->out_of_memory, true);
          return;
        }
    }
  for (int64_t band = chunk * job->bands_per_chunk; band < end; band++)
    scan_band (job, band, buffer);
  if (!fits_scratch)
    wg_cpu_free (0, buffer, bytes);
}

static gboolean
has_dense_rows (const Job *job, const WgOperand *operand)
{
  return operand->dtype == job->typed->dtype
         && (job->length == 1 || operand->strides[job->plan->ndim - 1] == job->typed->size);
}

gboolean
wg_cpu_scan (int device, const WgScanPlan *plan, WgStream *stream, GError **error)
{
  Job job = { .plan = plan,
              .typed = wg_kernels_get ()->typed[plan->compute],
              .length = plan->shape[plan->ndim - 1] };

  job.row_dim = wg_find_densest (&plan->input, plan->shape, plan->ndim - 1, -1);
  wg_walk_init (&job.outer, plan->shape, 0, plan->ndim - 1, job.row_dim, -1);
  job.rows = wg_extent_of (plan->shape, job.row_dim);
  job.direct_input = has_dense_rows (&job, &plan->input);
  job.direct_out = has_dense_rows (&job, &plan->out);

  job.band_rows = MAX (WG_CHUNK_ELEMENTS / 4 / job.length, 1);
  if (wg_stride_of (&plan->input, job.row_dim) < plan->input.strides[plan->ndim - 1])
    job.band_rows = wg_div_up (job.band_rows, LEAST_STRIDED_ROWS) * LEAST_STRIDED_ROWS;
  job.band_rows = MIN (job.band_rows, job.rows);
  job.bands_down = wg_div_up (job.rows, job.band_rows);
  job.n_bands = job.outer.count * job.bands_down;
  job.bands_per_chunk = MAX (WG_CHUNK_ELEMENTS / job.band_rows / job.length, 1);

  wg_parallel_for (wg_div_up (job.n_bands, job.bands_per_chunk), scan_chunk, &job);
  if (atomic_load (&job.out_of_memory))
    return wg_fail (error, WG_ERROR_NO_MEMORY, _ ("The CPU is out of memory."));
  return TRUE;
}
