/* Compares elements with their references, and gathers the findings into a verdict. */
#include "verify/wg-comparator.h"

#include <float.h>
#include <math.h>
#include <pthread.h>

#include "base/wg-checked.h"
#include "base/wg-format.h"
#include "cpu/wg-parallel.h"

/* Roughly how many elements a thread reads before it reports. */
#define CHUNK_COST 65536

/* What the threads of one job share. */
typedef struct
{
  const WgVerifyJob *job;
  int64_t items_per_chunk;
  float *errors;
  pthread_mutex_t lock;
  WgComparator total;
} Progress;

static void
note_mismatch (WgComparator *self, int64_t position, double got, double expected, double tolerance)
{
  if (self->first_bad >= 0 && self->first_bad < position)
    return;
  self->first_bad = position;
  self->got = got;
  self->expected = expected;
  self->tolerance = tolerance;
}

void
wg_compare_integer (WgComparator *self, int64_t position, const void *element, int64_t expected)
{
  /* A bool is compared as a byte, so that one that was never written does not pass for true. */
  WgDtype raw_dtype = self->dtype == WG_DTYPE_BOOL ? WG_DTYPE_UINT8 : self->dtype;
  int64_t stored = 0;

  wg_store_i64 (&stored, self->dtype, expected);
  if (self->errors != NULL)
    self->errors[position] =
        (float) (wg_load_f64 (element, self->dtype) - wg_load_f64 (&stored, self->dtype));
  if (memcmp (element, &stored, wg_dtype_size (self->dtype)) != 0)
    note_mismatch (self, position, wg_load_f64 (element, raw_dtype),
                   wg_load_f64 (&stored, self->dtype), 0);
}

/* Below this a type loses precision, and a device may flush a term to zero. */
static double
smallest_normal (WgDtype dtype)
{
  if (dtype == WG_DTYPE_FLOAT16)
    return 0x1p-14;
  return dtype == WG_DTYPE_FLOAT64 ? DBL_MIN : FLT_MIN;
}

/* What storing @value as @dtype may lose. Only float16 is trusted to keep its subnormals. */
static double
storage_error (WgDtype dtype, double value)
{
  double smallest = dtype == WG_DTYPE_FLOAT16 ? 0x1p-24 : smallest_normal (dtype);

  return 2 * wg_unit_roundoff (dtype) * fabs (value) + smallest;
}

void
wg_compare_float (WgComparator *self, int64_t position, const void *element, double expected,
                  double tolerance, double scale)
{
  double got;
  double rounded;
  double error;

  if (!wg_dtype_is_float (self->dtype))
    {
      int64_t whole = self->dtype == WG_DTYPE_BOOL ? expected != 0 : wg_truncate_to_i64 (expected);

      wg_compare_integer (self, position, element, whole);
      return;
    }

  got = wg_load_f64 (element, self->dtype);
  rounded = wg_round_to_dtype (expected, self->dtype);
  error = got - expected;
  if ((isinf (got) && got == rounded) || (isnan (got) && isnan (expected)))
    error = 0;
  if (self->errors != NULL)
    self->errors[position] = (float) error;
  if (fabs (error) > self->max_error * scale && scale >= smallest_normal (self->dtype)
      && isfinite (error))
    self->max_error = fabs (error) / scale;
  if (got == rounded || error == 0)
    return;

  if (tolerance > 0)
    tolerance += storage_error (self->dtype, expected);

  /* Written this way round, a NaN error fails too. */
  if (!(fabs (error) <= tolerance) || isinf (error))
    note_mismatch (self, position, got, expected, tolerance);
}

/* The verdict names only the first mismatch, so the items after a known one can be skipped. */
static gboolean
can_skip_from (Progress *progress, int64_t item)
{
  const WgVerifyJob *job = progress->job;
  int64_t item_length = wg_count_elements (job->shape, 0, job->ndim) / job->n_items;
  int64_t first_bad;

  pthread_mutex_lock (&progress->lock);
  first_bad = progress->total.first_bad;
  pthread_mutex_unlock (&progress->lock);
  return progress->errors == NULL && first_bad >= 0 && first_bad / item_length < item;
}

static void
compare_chunk (int64_t chunk, int thread, void *user_data)
{
  Progress *progress = user_data;
  const WgVerifyJob *job = progress->job;
  WgComparator comparator = { .dtype = job->dtype, .errors = progress->errors, .first_bad = -1 };
  int64_t first = chunk * progress->items_per_chunk;

  if (can_skip_from (progress, first))
    return;

  job->func (&comparator, first, MIN (first + progress->items_per_chunk, job->n_items),
             job->user_data);

  pthread_mutex_lock (&progress->lock);
  progress->total.max_error = MAX (progress->total.max_error, comparator.max_error);
  if (comparator.first_bad >= 0)
    note_mismatch (&progress->total, comparator.first_bad, comparator.got, comparator.expected,
                   comparator.tolerance);
  pthread_mutex_unlock (&progress->lock);
}

void
wg_verify_job_run (const WgVerifyJob *job, WgVerdict *verdict, float *errors)
{
  Progress progress = { .job = job,
                        .items_per_chunk = MAX (CHUNK_COST / job->item_cost, job->least_items),
                        .errors = errors,
                        .lock = PTHREAD_MUTEX_INITIALIZER,
                        .total = { .first_bad = -1 } };
  int64_t position;

  progress.items_per_chunk = MAX (progress.items_per_chunk, 1);
  wg_parallel_for (wg_div_up (job->n_items, progress.items_per_chunk), compare_chunk, &progress);

  *verdict = (WgVerdict){
    .passed = progress.total.first_bad < 0,
    .max_error = progress.total.max_error,
    .ndim = job->ndim,
    .got = progress.total.got,
    .expected = progress.total.expected,
    .tolerance = progress.total.tolerance,
  };
  position = MAX (progress.total.first_bad, 0);
  for (int dim = job->ndim - 1; dim >= 0; dim--)
    {
      verdict->bad_index[dim] = position % job->shape[dim];
      position /= job->shape[dim];
    }
}

char *
wg_verdict_describe (const WgVerdict *self)
{
  g_autofree char *index = wg_format_integers (self->bad_index, self->ndim);
  g_autofree char *got = wg_format_significant (self->got, 9);
  g_autofree char *expected = wg_format_significant (self->expected, 9);
  g_autofree char *tolerance = wg_format_significant (self->tolerance, 2);

  if (self->passed)
    return g_strdup (_ ("Every element matches the reference."));
  /* Show every digit where the first nine are the same. */
  if (strcmp (got, expected) == 0)
    {
      g_free (got);
      g_free (expected);
      got = wg_format_double (self->got);
      expected = wg_format_double (self->expected);
    }
  if (self->ndim == 0)
    return g_strdup_printf (_ ("The result is %s, but should be %s (tolerance %s)."), got, expected,
                            tolerance);
  return g_strdup_printf (_ ("Element %s is %s, but should be %s (tolerance %s)."), index, got,
                          expected, tolerance);
}

void
wg_element_iter_init (WgElementIter *self, void *data, const int64_t *shape, const int64_t *strides,
                      int first, int end, int64_t position)
{
  self->element = data;
  self->first = first;
  self->end = end;
  self->shape = shape;
  self->strides = strides;
  for (int dim = end - 1; dim >= first; dim--)
    {
      self->index[dim] = position % shape[dim];
      self->element += self->index[dim] * strides[dim];
      position /= shape[dim];
    }
}

int64_t
wg_count_elements (const int64_t *shape, int first, int end)
{
  int64_t count = 1;

  for (int dim = first; dim < end; dim++)
    count *= shape[dim];
  return count;
}
