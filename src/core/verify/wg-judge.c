/* Compares elements with their references, and gathers the findings into a verdict. */
#include "verify/wg-judge.h"

#include <float.h>
#include <math.h>
#include <pthread.h>

#include "base/wg-checked.h"
#include "base/wg-format.h"
#include "cpu/wg-parallel.h"

#define CHUNK_COST 65536

typedef struct
{
  const WgTrial *trial;
  int64_t items_per_chunk;
  float *errors;
  pthread_mutex_t lock;
  WgJudge total;
} Court;

static void
convict (WgJudge *self, int64_t position, double got, double expected, double tolerance)
{
  if (self->bad >= 0 && self->bad < position)
    return;
  self->bad = position;
  self->got = got;
  self->expected = expected;
  self->tolerance = tolerance;
}

/* A bool must be written as 0 or 1, so that one that was never written shows. */
void
wg_judge_integer (WgJudge *self, int64_t position, const void *element, int64_t expected)
{
  int64_t stored = 0;

  wg_store_i64 (&stored, self->dtype, expected);
  if (self->errors != NULL)
    self->errors[position] =
        (float) (wg_load_f64 (element, self->dtype) - wg_load_f64 (&stored, self->dtype));
  if (memcmp (element, &stored, wg_dtype_size (self->dtype)) != 0)
    convict (self, position,
             wg_load_f64 (element, self->dtype == WG_DTYPE_BOOL ? WG_DTYPE_UINT8 : self->dtype),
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

void
wg_judge_float (WgJudge *self, int64_t position, const void *element, double expected,
                double tolerance, double scale)
{
  double got;
  double rounded;
  double error;

  if (!wg_dtype_is_float (self->dtype))
    {
      wg_judge_integer (self, position, element,
                        self->dtype == WG_DTYPE_BOOL ? expected != 0
                                                     : wg_truncate_to_i64 (expected));
      return;
    }

  got = wg_load_f64 (element, self->dtype);
  rounded = wg_round_to_dtype (expected, self->dtype);
  error = (isinf (got) && got == rounded) || (isnan (got) && isnan (expected)) ? 0 : got - expected;
  if (self->errors != NULL)
    self->errors[position] = (float) error;
  if (fabs (error) > self->max_error * scale && scale >= smallest_normal (self->dtype)
      && isfinite (error))
    self->max_error = fabs (error) / scale;
  if (got == rounded || error == 0)
    return;

  if (tolerance > 0)
    tolerance += 2 * wg_unit_roundoff (self->dtype) * fabs (expected)
                 + (self->dtype == WG_DTYPE_FLOAT16 ? 0x1p-24 : smallest_normal (self->dtype));
  if (!(fabs (error) <= tolerance) || isinf (error))
    convict (self, position, got, expected, tolerance);
}

static void
judge_chunk (int64_t chunk, int thread, void *user_data)
{
  Court *court = user_data;
  const WgTrial *trial = court->trial;
  WgJudge judge = { .dtype = trial->dtype, .errors = court->errors, .bad = -1 };
  int64_t first = chunk * court->items_per_chunk;
  gboolean settled;

  /* What follows a bad element cannot come before it. */
  pthread_mutex_lock (&court->lock);
  settled =
      court->total.bad >= 0 && court->errors == NULL
      && court->total.bad / (wg_count_elements (trial->shape, 0, trial->ndim) / trial->n_items)
             < first;
  pthread_mutex_unlock (&court->lock);
  if (settled)
    return;

  trial->func (&judge, first, MIN (first + court->items_per_chunk, trial->n_items),
               trial->user_data);

  pthread_mutex_lock (&court->lock);
  court->total.max_error = MAX (court->total.max_error, judge.max_error);
  if (judge.bad >= 0)
    convict (&court->total, judge.bad, judge.got, judge.expected, judge.tolerance);
  pthread_mutex_unlock (&court->lock);
}

void
wg_trial_run (const WgTrial *trial, WgVerdict *verdict, float *errors)
{
  Court court = { .trial = trial,
                  .items_per_chunk = MAX (CHUNK_COST / trial->item_cost, trial->least_items),
                  .errors = errors,
                  .lock = PTHREAD_MUTEX_INITIALIZER,
                  .total = { .bad = -1 } };
  int64_t position;

  court.items_per_chunk = MAX (court.items_per_chunk, 1);
  wg_parallel_for (wg_div_up (trial->n_items, court.items_per_chunk), judge_chunk, &court);

  *verdict = (WgVerdict){
    .passed = court.total.bad < 0,
    .max_error = court.total.max_error,
    .ndim = trial->ndim,
    .got = court.total.got,
    .expected = court.total.expected,
    .tolerance = court.total.tolerance,
  };
  position = MAX (court.total.bad, 0);
  for (int dim = trial->ndim - 1; dim >= 0; dim--)
    {
      verdict->bad_index[dim] = position % trial->shape[dim];
      position /= trial->shape[dim];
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
wg_cursor_init (WgCursor *self, void *data, const int64_t *shape, const int64_t *strides, int first,
                int end, int64_t position)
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
