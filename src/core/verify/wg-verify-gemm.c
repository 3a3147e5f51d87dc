/* The reference for matrix products.
 *
 * Recomputing a large product would take too long, so it is screened first, by Freivalds' check.
 * The columns of B are cut into runs, and each run is summed with random signs. A times those sums
 * must match the same sums over the columns of C. A run that does not match is recomputed, and only
 * an element that has been recomputed is ever called wrong. */
#include <stdatomic.h>

#include "backend/wg-scalar-math.h"
#include "base/wg-checked.h"
#include "base/wg-simd.h"
#include "verify/wg-comparator.h"

/* Up to this many multiply-adds, a run is one column, so every element is recomputed. */
#define EXACT_WORK (512.0 * 512 * 512)
#define LONGEST_RUN 128

/* This many rows have one run recomputed in any case, which gives max_error. */
#define SAMPLED_ROWS 64

/* This many elements are recomputed to learn how the device rounds to TF32. */
#define ROUNDING_PROBES 32

/* TF32 drops the lowest 13 of a float32's 23 bits of fraction. */
#define TF32_DROPPED_BITS 0x1fffU

#define BAND 8 /* rows of A that share one pass over B */

/* The 2-norm and the 4-norm of a row of A or a column of B. By the Cauchy-Schwarz inequality, the
 * product of the 2-norms bounds the sum of an element's terms in magnitude, and the product of the
 * 4-norms bounds their root sum of squares. */
typedef struct
{
  double second;
  double fourth;
} Norms;

/* How a product's inputs were cut down to TF32, if they were. */
typedef enum
{
  ROUNDING_NONE,
  ROUNDING_NEAREST,
  ROUNDING_TOWARD_ZERO,
} Rounding;

#define N_ROUNDINGS (ROUNDING_TOWARD_ZERO + 1)

/* One product of the batch. */
typedef struct
{
  const WgGemmPlan *plan;
  gboolean tf32;
  Rounding rounding; /* which the screen applies to its inputs */
  const char *a;
  const char *b;
  const char *c;
  int64_t run_length;
  int64_t n_runs;
  double *runs; /* [k][n_runs]: the signed sum of each run of B */
  Norms *columns;
  atomic_bool *out_of_memory;
  _Atomic int64_t *suspect_runs;
} Product;

static void
load_line (double *to, const char *from, int64_t stride, WgDtype dtype, int64_t n)
{
  if (dtype == WG_DTYPE_FLOAT32 && stride == 4)
    for (int64_t i = 0; i < n; i++)
      to[i] = ((const float *) from)[i];
  else
    for (int64_t i = 0; i < n; i++)
      to[i] = wg_load_f64 (from + i * stride, dtype);
}

static inline double
round_input (double value, Rounding rounding)
{
  uint32_t bits = wg_float_to_bits ((float) value);

  if (rounding == ROUNDING_NONE)
    return value;
  if (rounding == ROUNDING_NEAREST)
    bits += (TF32_DROPPED_BITS + 1) / 2;
  return wg_float_from_bits (bits & ~TF32_DROPPED_BITS);
}

static void
round_line (double *to, const double *from, int64_t n, Rounding rounding)
{
  for (int64_t i = 0; i < n; i++)
    to[i] = round_input (from[i], rounding);
}

/* 1 or -1, from a hash of the column's number. */
static inline double
sign_of_column (int64_t column)
{
  uint32_t mixed = (uint32_t) column * 0x9E3779B9U;

  return 1 - 2 * (int32_t) (((mixed ^ mixed >> 15) * 0x85EBCA6BU) >> 31);
}

static inline void
add_to_norms (Norms *norms, double value)
{
  norms->second += value * value;
  norms->fourth += value * value * value * value;
}

static void
finish_norms (Norms *norms)
{
  norms->second = sqrt (norms->second);
  norms->fourth = MIN (sqrt (sqrt (norms->fourth)), norms->second);
}

/* Gives the signed sum of a run in one row of B, and adds its @values to their columns' @norms. */
WG_SIMD_CLONES static double
sum_run (Norms *norms, const double *values, int64_t first, int64_t n)
{
  double sum = 0;

#pragma omp simd reduction(+ : sum)
  for (int64_t j = 0; j < n; j++)
    {
      add_to_norms (&norms[j], values[j]);
      sum += sign_of_column (first + j) * values[j];
    }
  return sum;
}

static void
prepare_b (Product *self)
{
  const WgGemmPlan *plan = self->plan;
  double values[LONGEST_RUN];

  memset (self->columns, 0, plan->n * sizeof (Norms));
  for (int64_t p = 0; p < plan->k; p++)
    for (int64_t run = 0; run < self->n_runs; run++)
      {
        int64_t first = run * self->run_length;
        int64_t n = MIN (self->run_length, plan->n - first);

        load_line (values, self->b + p * plan->b.row_stride + first * plan->b.column_stride,
                   plan->b.column_stride, plan->dtype, n);
        round_line (values, values, n, self->rounding);
        self->runs[p * self->n_runs + run] = sum_run (self->columns + first, values, first, n);
      }
  for (int64_t j = 0; j < plan->n; j++)
    finish_norms (&self->columns[j]);
}

/* The first term allows for rounding errors of either sign, which grow as the square root of k. The
 * second allows for errors that all go one way and so grow as k, as when the terms share a sign or
 * tensor cores truncate. TF32 also loses up to 2^-10 of each input. */
static double
find_tolerance (const Product *self, const Norms *row, int64_t column, double value)
{
  double k = (double) self->plan->k;
  double roundoff = self->plan->dtype == WG_DTYPE_FLOAT64 ? 0x1p-53 : 0x1p-24;
  double tolerance =
      roundoff
      * ((3 * sqrt (k) + 4) * row->second * self->columns[column].second + k / 4 * fabs (value));

  if (self->tf32)
    tolerance += 0x1p-9 * (fabs (value) + 3 * row->fourth * self->columns[column].fourth);
  return tolerance;
}

static const char *
element_of_c (const Product *self, int64_t position)
{
  return self->c + position * wg_dtype_size (self->plan->dtype);
}

/* The errors that TF32 makes in a whole run would fail the screen nearly every time, and the whole
 * product would be recomputed. So the screen rounds its inputs as the device did. Libraries differ
 * in how they round, and a few elements show which way this one went. */
static Rounding
find_rounding (const Product *self)
{
  const WgGemmPlan *plan = self->plan;
  double distances[N_ROUNDINGS] = { 0 };
  Rounding closest = ROUNDING_NONE;

  for (int probe = 0; probe < ROUNDING_PROBES; probe++)
    {
      int64_t row = plan->m * probe / ROUNDING_PROBES;
      int64_t column = plan->n * probe / ROUNDING_PROBES;
      const char *a = self->a + row * plan->a.row_stride;
      const char *b = self->b + column * plan->b.column_stride;
      double got = wg_load_f64 (element_of_c (self, row * plan->n + column), plan->dtype);
      double sums[N_ROUNDINGS] = { 0 };

      for (int64_t p = 0; p < plan->k; p++)
        {
          double left = wg_load_f64 (a + p * plan->a.column_stride, plan->dtype);
          double right = wg_load_f64 (b + p * plan->b.row_stride, plan->dtype);

          for (Rounding rounding = 0; rounding < N_ROUNDINGS; rounding++)
            sums[rounding] += round_input (left, rounding) * round_input (right, rounding);
        }
      for (Rounding rounding = 0; rounding < N_ROUNDINGS; rounding++)
        distances[rounding] += fabs (sums[rounding] - got);
    }

  for (Rounding rounding = 0; rounding < N_ROUNDINGS; rounding++)
    if (distances[rounding] < distances[closest])
      closest = rounding;
  return closest;
}

static void
compare_element (WgComparator *comparator, const Product *self, const Norms *norms, int64_t row,
                 int64_t column, double expected)
{
  int64_t position = row * self->plan->n + column;

  wg_compare_float (comparator, position, element_of_c (self, position), expected,
                    find_tolerance (self, norms, column, expected),
                    norms->second * self->columns[column].second);
}

WG_SIMD_CLONES static void
add_multiple (double *restrict sums, double factor, const double *restrict values, int64_t n)
{
  for (int64_t j = 0; j < n; j++)
    sums[j] += factor * values[j];
}

static void
recompute_run (WgComparator *comparator, const Product *self, const double *a, const Norms *norms,
               int64_t row, int64_t first, int64_t n)
{
  const WgGemmPlan *plan = self->plan;
  double sums[LONGEST_RUN] = { 0 };
  double values[LONGEST_RUN];

  for (int64_t p = 0; p < plan->k; p++)
    {
      load_line (values, self->b + p * plan->b.row_stride + first * plan->b.column_stride,
                 plan->b.column_stride, plan->dtype, n);
      add_multiple (sums, a[p], values, n);
    }
  for (int64_t j = 0; j < n; j++)
    compare_element (comparator, self, norms, row, first + j, sums[j]);
}

/* The screen for one run of C. Its signed sum may be off by the error of one element, and by what
 * rounding all of them to the dtype adds. */
static gboolean
is_plausible (const Product *self, const Norms *norms, int64_t row, int64_t first, int64_t n,
              double expected_sum)
{
  WgDtype dtype = self->plan->dtype;
  double values[LONGEST_RUN];
  double sum = 0;
  double squares = 0;

  load_line (values, element_of_c (self, row * self->plan->n + first), wg_dtype_size (dtype), dtype,
             n);
  for (int64_t j = 0; j < n; j++)
    {
      sum += sign_of_column (first + j) * values[j];
      squares += values[j] * values[j];
    }
  double typical = sqrt (squares / (double) n);
  double element_error = find_tolerance (self, norms, first, typical) / 2;
  double storage_error = 1.5 * wg_unit_roundoff (dtype) * sqrt (squares);

  return isfinite (sum) && fabs (sum - expected_sum) <= element_error + storage_error;
}

static void
compare_row (WgComparator *comparator, const Product *self, int64_t row, const double *a,
             const double *sums)
{
  int64_t spacing = wg_div_up (self->plan->m, SAMPLED_ROWS);
  int64_t sampled_run = row % spacing == 0 ? row / spacing % self->n_runs : -1;
  Norms norms = { 0 };

  for (int64_t p = 0; p < self->plan->k; p++)
    add_to_norms (&norms, a[p]);
  finish_norms (&norms);

  for (int64_t run = 0;
       run < self->n_runs && (comparator->first_bad < 0 || comparator->errors != NULL); run++)
    {
      int64_t first = run * self->run_length;
      int64_t n = MIN (self->run_length, self->plan->n - first);

      if (self->run_length == 1)
        compare_element (comparator, self, &norms, row, run, sign_of_column (run) * sums[run]);
      else if (run == sampled_run)
        recompute_run (comparator, self, a, &norms, row, first, n);
      else if (!is_plausible (self, &norms, row, first, n, sums[run]))
        {
          atomic_fetch_add (self->suspect_runs, 1);
          recompute_run (comparator, self, a, &norms, row, first, n);
        }
    }
}

/* sums[rows][n] += a[rows][k] times b[k][n]. It adds four terms in a pass, since loading and
 * storing the sums is what limits this. */
WG_SIMD_CLONES static void
multiply_band (double *restrict sums, const double *a, const double *b, int64_t rows, int64_t n,
               int64_t k)
{
  int64_t p = 0;

  for (; k - p >= 4; p += 4)
    for (int64_t i = 0; i < rows; i++)
      {
        const double *x = a + i * k + p;
        const double *y = b + p * n;

        for (int64_t j = 0; j < n; j++)
          sums[i * n + j] +=
              (x[0] * y[j] + x[1] * y[n + j]) + (x[2] * y[2 * n + j] + x[3] * y[3 * n + j]);
      }
  for (; p < k; p++)
    for (int64_t i = 0; i < rows; i++)
      for (int64_t j = 0; j < n; j++)
        sums[i * n + j] += a[i * k + p] * b[p * n + j];
}

static void
compare_floating_rows (WgComparator *comparator, int64_t first, int64_t end, const void *user_data)
{
  const Product *self = user_data;
  const WgGemmPlan *plan = self->plan;
  int64_t band = MIN (BAND, end - first);
  g_autofree double *a = g_try_new (double, band * plan->k);
  g_autofree double *rounded = g_try_new (double, band * plan->k);
  g_autofree double *sums = g_try_new (double, band * self->n_runs);

  if (a == NULL || rounded == NULL || sums == NULL)
    {
      atomic_store (self->out_of_memory, true);
      return;
    }

  for (; first < end; first += band)
    {
      int64_t rows = MIN (band, end - first);

      for (int64_t i = 0; i < rows; i++)
        load_line (a + i * plan->k, self->a + (first + i) * plan->a.row_stride,
                   plan->a.column_stride, plan->dtype, plan->k);
      memset (sums, 0, rows * self->n_runs * sizeof *sums);
      round_line (rounded, a, rows * plan->k, self->rounding);
      multiply_band (sums, rounded, self->runs, rows, self->n_runs, plan->k);
      for (int64_t i = 0; i < rows; i++)
        compare_row (comparator, self, first + i, a + i * plan->k, sums + i * self->n_runs);
    }
}

static void
compare_integer_rows (WgComparator *comparator, int64_t first, int64_t end, const void *user_data)
{
  const Product *self = user_data;
  const WgGemmPlan *plan = self->plan;

  for (int64_t position = first * plan->n; position < end * plan->n; position++)
    {
      const char *a = self->a + position / plan->n * plan->a.row_stride;
      const char *b = self->b + position % plan->n * plan->b.column_stride;
      int64_t sum = 0;

      for (int64_t p = 0; p < plan->k; p++)
        sum = wg_add_i64 (sum, wg_mul_i64 (wg_load_i64 (a + p * plan->a.column_stride, plan->dtype),
                                           wg_load_i64 (b + p * plan->b.row_stride, plan->dtype)));
      wg_compare_integer (comparator, position, element_of_c (self, position), sum);
    }
}

static void
compare_product (Product *self, int64_t batch, WgVerdict *verdict, float *errors)
{
  const WgGemmPlan *plan = self->plan;
  int64_t shape[] = { plan->m, plan->n };
  WgVerifyJob job = {
    .dtype = plan->dtype,
    .ndim = 2,
    .shape = shape,
    .n_items = plan->m,
    .item_cost = wg_div_up (plan->k * self->n_runs, 8),
    .least_items = BAND,
    .func = wg_dtype_is_float (plan->dtype) ? compare_floating_rows : compare_integer_rows,
    .user_data = self,
  };

  self->a = (const char *) plan->a.data + batch * plan->a.batch_stride;
  self->b = (const char *) plan->b.data + batch * plan->b.batch_stride;
  self->c = (const char *) plan->c.data + batch * plan->m * plan->n * wg_dtype_size (plan->dtype);
  if (self->tf32 && self->run_length > 1 && plan->dtype == WG_DTYPE_FLOAT32)
    self->rounding = find_rounding (self);
  if (wg_dtype_is_float (plan->dtype))
    prepare_b (self);
  wg_verify_job_run (&job, verdict, errors != NULL ? errors + batch * plan->m * plan->n : NULL);

  if (plan->batch > 1)
    {
      memmove (verdict->bad_index + 1, verdict->bad_index, 2 * sizeof (int64_t));
      verdict->bad_index[0] = batch;
      verdict->ndim = 3;
    }
}

gboolean
wg_verify_gemm (const WgGemmPlan *plan, gboolean tf32, WgVerdict *verdict, float *errors,
                GError **error)
{
  double work = (double) plan->m * (double) plan->n * (double) plan->k;
  int64_t run_length = errors != NULL ? 1 : (int64_t) MIN (ceil (work / EXACT_WORK), LONGEST_RUN);
  int64_t n_runs = wg_div_up (plan->n, run_length);
  g_autofree double *runs = g_try_new (double, (plan->k * n_runs));
  g_autofree Norms *columns = g_try_new (Norms, plan->n);
  atomic_bool out_of_memory = runs == NULL || columns == NULL;
  _Atomic int64_t suspect_runs = 0;
  Product product = { .plan = plan,
                      .tf32 = tf32,
                      .run_length = run_length,
                      .n_runs = n_runs,
                      .runs = runs,
                      .columns = columns,
                      .out_of_memory = &out_of_memory,
                      .suspect_runs = &suspect_runs };
  double max_error = 0;

  verdict->passed = TRUE;
  for (int64_t batch = 0; batch < plan->batch && !atomic_load (&out_of_memory); batch++)
    {
      WgVerdict one;

      compare_product (&product, batch, &one, errors);
      max_error = MAX (max_error, one.max_error);
      if (verdict->passed)
        *verdict = one;
    }
  verdict->max_error = max_error;
  verdict->suspect_runs = atomic_load (&suspect_runs);

  if (!atomic_load (&out_of_memory))
    return TRUE;
  verdict->passed = FALSE;
  return wg_fail (error, WG_ERROR_NO_MEMORY,
                  _ ("There is not enough memory to verify the product."));
}
