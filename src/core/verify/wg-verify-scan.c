/* References for scans, computed one element after another in long double. */
#include "backend/wg-scalar-math.h"
#include "verify/wg-comparator.h"

/* What a softmax may lose to its sum and its exponentials, in units of roundoff. */
#define SOFTMAX_ERROR 64

typedef struct
{
  const WgScanPlan *plan;
  const char *input;
  const char *out;
  int64_t input_stride;
  int64_t out_stride;
  int64_t n;
  int64_t position; /* of its first element, in the row-major order of the output */
} Row;

static double
floating_at (const Row *row, int64_t i)
{
  return wg_load_as (row->input + i * row->input_stride, row->plan->input.dtype,
                     row->plan->compute);
}

static void
compare_running_integers (WgComparator *comparator, const Row *row)
{
  gboolean multiplies = row->plan->op == WG_SCAN_PRODUCT;
  int64_t running = multiplies ? 1 : 0;

  for (int64_t i = 0; i < row->n; i++)
    {
      int64_t value = wg_load_i64 (row->input + i * row->input_stride, row->plan->input.dtype);

      running = multiplies ? wg_mul_i64 (running, value) : wg_add_i64 (running, value);
      wg_compare_integer (comparator, row->position + i, row->out + i * row->out_stride, running);
    }
}

static void
compare_running_floats (WgComparator *comparator, const Row *row)
{
  gboolean multiplies = row->plan->op == WG_SCAN_PRODUCT;
  long double running = multiplies ? 1 : 0;
  double scale = 0;

  for (int64_t i = 0; i < row->n; i++)
    {
      double value = floating_at (row, i);

      if (multiplies)
        {
          running *= value;
          scale = fabs ((double) running);
        }
      else
        {
          running += value;
          scale += fabs (value);
        }

      /* The kernels run in float64, and may round once for each element so far. */
      wg_compare_float (comparator, row->position + i, row->out + i * row->out_stride,
                        (double) running,
                        (double) (i + 1) * wg_unit_roundoff (WG_DTYPE_FLOAT64) * scale, scale);
    }
}

static void
compare_softmax (WgComparator *comparator, const Row *row)
{
  double roundoff = wg_unit_roundoff (wg_compute_dtype (row->plan->compute));
  double maximum = -INFINITY;
  double logarithm;
  long double sum = 0;

  for (int64_t i = 0; i < row->n; i++)
    maximum = MAX (floating_at (row, i), maximum);
  for (int64_t i = 0; i < row->n; i++)
    sum += exp (floating_at (row, i) - maximum);
  logarithm = log ((double) sum);

  for (int64_t i = 0; i < row->n; i++)
    {
      double shifted = floating_at (row, i) - maximum;
      double expected = shifted - logarithm;
      double scale = 1 + fabs (expected);
      double roundoffs = SOFTMAX_ERROR;

      if (row->plan->op == WG_SCAN_SOFTMAX)
        {
          expected = exp (shifted) / (double) sum;
          scale = expected;

          /* The exponential turns the rounding error of its argument into a relative error. */
          roundoffs += fabs (shifted);
        }
      wg_compare_float (comparator, row->position + i, row->out + i * row->out_stride, expected,
                        roundoffs * roundoff * scale, scale);
    }
}

static void
compare_scanned (WgComparator *comparator, int64_t first, int64_t end, const void *user_data)
{
  const WgScanPlan *plan = user_data;
  int last = plan->ndim - 1;
  WgElementIter out;
  WgElementIter input;

  wg_element_iter_init (&out, plan->out.data, plan->shape, plan->out.strides, 0, last, first);
  wg_element_iter_init (&input, plan->input.data, plan->shape, plan->input.strides, 0, last, first);
  for (int64_t index = first; index < end; index++)
    {
      Row row = { .plan = plan,
                  .input = input.element,
                  .out = out.element,
                  .input_stride = plan->input.strides[last],
                  .out_stride = plan->out.strides[last],
                  .n = plan->shape[last],
                  .position = index * plan->shape[last] };

      if (plan->op == WG_SCAN_SOFTMAX || plan->op == WG_SCAN_LOG_SOFTMAX)
        compare_softmax (comparator, &row);
      else if (plan->compute == WG_COMPUTE_I64)
        compare_running_integers (comparator, &row);
      else
        compare_running_floats (comparator, &row);
      wg_element_iter_next (&out);
      wg_element_iter_next (&input);
    }
}

void
wg_verify_scan (const WgScanPlan *plan, WgVerdict *verdict, float *errors)
{
  WgVerifyJob job = {
    .dtype = plan->out.dtype,
    .ndim = plan->ndim,
    .shape = plan->shape,
    .n_items = wg_count_elements (plan->shape, 0, plan->ndim - 1),
    .item_cost = 4 * plan->shape[plan->ndim - 1],
    .func = compare_scanned,
    .user_data = plan,
  };

  wg_verify_job_run (&job, verdict, errors);
}
