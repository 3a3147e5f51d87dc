/* References for reductions and scans: one element after another, in long double. */
#include "backend/wg-scalar-math.h"
#include "verify/wg-judge.h"

/* In units of roundoff. A sum that adds in a tree, or in a wider type, errs by a few of the result
 * and some more of its terms' root sum of squares. Neither grows with their number. */
#define SUM_ERROR 32
#define SUM_NOISE 128

/* The elements that one output reduces. */
typedef struct
{
  const WgReducePlan *plan;
  WgCursor cursor; /* goes once round with each pass */
  int64_t n;
} Terms;

static double
next_floating (Terms *terms)
{
  const WgReducePlan *plan = terms->plan;
  double value = wg_load_as (terms->cursor.element, plan->input.dtype,
                             plan->op == WG_REDUCE_VARIANCE ? WG_COMPUTE_F64 : plan->compute);

  wg_cursor_advance (&terms->cursor);
  return value;
}

static int64_t
next_integer (Terms *terms)
{
  int64_t value = wg_load_i64 (terms->cursor.element, terms->plan->input.dtype);

  wg_cursor_advance (&terms->cursor);
  return value;
}

/* long double holds every int64 on the processors that Warpglass supports. */
static long double
next_number (Terms *terms)
{
  return terms->plan->compute == WG_COMPUTE_I64 ? (long double) next_integer (terms)
                                                : next_floating (terms);
}

static void
judge_sum (WgJudge *judge, int64_t position, const void *out, Terms *terms)
{
  double divisor = terms->plan->divisor;
  double magnitude = 0;
  double tolerance;
  long double sum = 0;
  long double squares = 0;

  for (int64_t i = 0; i < terms->n; i++)
    {
      long double value = next_floating (terms);

      sum += value;
      squares += value * value;
      magnitude += fabs ((double) value);
    }
  tolerance = wg_unit_roundoff (wg_compute_dtype (terms->plan->compute))
              * (double) (SUM_ERROR * fabsl (sum) + SUM_NOISE * sqrtl (squares));
  wg_judge_float (judge, position, out, (double) sum / divisor, tolerance / divisor,
                  magnitude / divisor);
}

static void
judge_product (WgJudge *judge, int64_t position, const void *out, Terms *terms)
{
  long double product = 1;
  double scale;

  for (int64_t i = 0; i < terms->n; i++)
    product *= next_floating (terms);
  scale = fabs ((double) product);
  wg_judge_float (judge, position, out, (double) product,
                  (double) terms->n * wg_unit_roundoff (wg_compute_dtype (terms->plan->compute))
                      * scale,
                  scale);
}

static void
judge_wrapping (WgJudge *judge, int64_t position, const void *out, Terms *terms)
{
  gboolean multiplies = terms->plan->op == WG_REDUCE_PRODUCT;
  int64_t result = multiplies;

  for (int64_t i = 0; i < terms->n; i++)
    result = multiplies ? wg_mul_i64 (result, next_integer (terms))
                        : wg_add_i64 (result, next_integer (terms));
  wg_judge_integer (judge, position, out, result);
}

static void
judge_variance (WgJudge *judge, int64_t position, const void *out, Terms *terms)
{
  long double mean = 0;
  long double squares = 0;
  double expected;
  double scale;

  for (int64_t i = 0; i < terms->n; i++)
    mean += next_floating (terms);
  mean /= terms->n;
  for (int64_t i = 0; i < terms->n; i++)
    {
      long double distance = next_floating (terms) - mean;

      squares += distance * distance;
    }
  expected = (double) squares / terms->plan->divisor;
  scale = expected + sqrt (expected) * fabs ((double) mean);
  wg_judge_float (judge, position, out, expected,
                  (SUM_NOISE + sqrt ((double) terms->n)) * 0x1p-53 * scale, scale);
}

static void
judge_extreme (WgJudge *judge, int64_t position, const void *out, Terms *terms)
{
  WgReduceOp op = terms->plan->op;
  gboolean maximum = op == WG_REDUCE_MAX || op == WG_REDUCE_ARGMAX;
  long double best = next_number (terms);
  int64_t where = 0;

  for (int64_t i = 1; i < terms->n && !isnan (best); i++)
    {
      long double value = next_number (terms);

      if (isnan (value) || (maximum ? value > best : value < best))
        {
          best = value;
          where = i;
        }
    }

  if (op == WG_REDUCE_ARGMIN || op == WG_REDUCE_ARGMAX)
    wg_judge_integer (judge, position, out, where);
  else if (terms->plan->compute == WG_COMPUTE_I64)
    wg_judge_integer (judge, position, out, (int64_t) best);
  else
    wg_judge_float (judge, position, out, (double) best, 0, fabs ((double) best));
}

static void
judge_truth (WgJudge *judge, int64_t position, const void *out, Terms *terms)
{
  int64_t nonzero = 0;

  for (int64_t i = 0; i < terms->n; i++)
    nonzero += next_number (terms) != 0;
  wg_judge_integer (judge, position, out,
                    terms->plan->op == WG_REDUCE_ANY ? nonzero > 0 : nonzero == terms->n);
}

static void
judge_reduced (WgJudge *judge, int64_t first, int64_t end, const void *user_data)
{
  const WgReducePlan *plan = user_data;
  Terms terms = { .plan = plan, .n = wg_count_elements (plan->shape, plan->n_kept, plan->ndim) };
  void (*func) (WgJudge *, int64_t, const void *, Terms *) = judge_extreme;
  WgCursor out;
  WgCursor input;

  if (plan->op == WG_REDUCE_SUM)
    func = plan->compute == WG_COMPUTE_I64 ? judge_wrapping : judge_sum;
  else if (plan->op == WG_REDUCE_PRODUCT)
    func = plan->compute == WG_COMPUTE_I64 ? judge_wrapping : judge_product;
  else if (plan->op == WG_REDUCE_VARIANCE)
    func = judge_variance;
  else if (plan->op == WG_REDUCE_ANY || plan->op == WG_REDUCE_ALL)
    func = judge_truth;

  wg_cursor_init (&out, plan->out.data, plan->shape, plan->out.strides, 0, plan->n_kept, first);
  wg_cursor_init (&input, plan->input.data, plan->shape, plan->input.strides, 0, plan->n_kept,
                  first);
  for (int64_t position = first; position < end; position++)
    {
      wg_cursor_init (&terms.cursor, input.element, plan->shape, plan->input.strides, plan->n_kept,
                      plan->ndim, 0);
      func (judge, position, out.element, &terms);
      wg_cursor_advance (&out);
      wg_cursor_advance (&input);
    }
}

void
wg_verify_reduce (const WgReducePlan *plan, WgVerdict *verdict, float *errors)
{
  WgTrial trial = {
    .dtype = plan->out.dtype,
    .ndim = plan->n_kept,
    .shape = plan->shape,
    .n_items = wg_count_elements (plan->shape, 0, plan->n_kept),
    .item_cost = wg_count_elements (plan->shape, plan->n_kept, plan->ndim),
    .func = judge_reduced,
    .user_data = plan,
  };

  wg_trial_run (&trial, verdict, errors);
}

typedef struct
{
  const WgScanPlan *plan;
  const char *input;
  const char *out;
  int64_t input_stride;
  int64_t out_stride;
  int64_t n;
  int64_t position;
} Row;

static double
floating_at (const Row *row, int64_t i)
{
  return wg_load_as (row->input + i * row->input_stride, row->plan->input.dtype,
                     row->plan->compute);
}

static void
judge_running_integers (WgJudge *judge, const Row *row)
{
  gboolean multiplies = row->plan->op == WG_SCAN_PRODUCT;
  int64_t running = multiplies;

  for (int64_t i = 0; i < row->n; i++)
    {
      int64_t value = wg_load_i64 (row->input + i * row->input_stride, row->plan->input.dtype);

      running = multiplies ? wg_mul_i64 (running, value) : wg_add_i64 (running, value);
      wg_judge_integer (judge, row->position + i, row->out + i * row->out_stride, running);
    }
}

static void
judge_running_floats (WgJudge *judge, const Row *row)
{
  gboolean multiplies = row->plan->op == WG_SCAN_PRODUCT;
  long double running = multiplies;
  double scale = 0;

  for (int64_t i = 0; i < row->n; i++)
    {
      double value = floating_at (row, i);

      running = multiplies ? running * value : running + value;
      scale = multiplies ? fabs ((double) running) : scale + fabs (value);
      wg_judge_float (judge, row->position + i, row->out + i * row->out_stride, (double) running,
                      (double) (i + 1) * 0x1p-53 * scale, scale);
    }
}

/* Rounding x - maximum errs in proportion to it, and the exponential makes that error relative. */
static void
judge_softmax (WgJudge *judge, const Row *row)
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
      gboolean plain = row->plan->op == WG_SCAN_SOFTMAX;
      double expected = plain ? exp (shifted) / (double) sum : shifted - logarithm;
      double scale = plain ? expected : 1 + fabs (expected);

      wg_judge_float (judge, row->position + i, row->out + i * row->out_stride, expected,
                      (2 * SUM_ERROR + (plain ? fabs (shifted) : 0)) * roundoff * scale, scale);
    }
}

static void
judge_scanned (WgJudge *judge, int64_t first, int64_t end, const void *user_data)
{
  const WgScanPlan *plan = user_data;
  int last = plan->ndim - 1;
  WgCursor out;
  WgCursor input;

  wg_cursor_init (&out, plan->out.data, plan->shape, plan->out.strides, 0, last, first);
  wg_cursor_init (&input, plan->input.data, plan->shape, plan->input.strides, 0, last, first);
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
        judge_softmax (judge, &row);
      else if (plan->compute == WG_COMPUTE_I64)
        judge_running_integers (judge, &row);
      else
        judge_running_floats (judge, &row);
      wg_cursor_advance (&out);
      wg_cursor_advance (&input);
    }
}

void
wg_verify_scan (const WgScanPlan *plan, WgVerdict *verdict, float *errors)
{
  WgTrial trial = {
    .dtype = plan->out.dtype,
    .ndim = plan->ndim,
    .shape = plan->shape,
    .n_items = wg_count_elements (plan->shape, 0, plan->ndim - 1),
    .item_cost = 4 * plan->shape[plan->ndim - 1],
    .func = judge_scanned,
    .user_data = plan,
  };

  wg_trial_run (&trial, verdict, errors);
}
