/* What the references share: comparing elements with their expected values, running that on several
 * threads, and walking an operand. */
#pragma once

#include "backend/wg-convert.h"
#include "verify/wg-verify.h"

/* Compares elements of an output, and keeps the largest error and the first mismatch. */
typedef struct
{
  WgDtype dtype;
  float *errors; /* NULL, or receives got - expected at each position */
  double max_error;

  int64_t first_bad; /* a row-major position, or -1 */
  double got;
  double expected;
  double tolerance;
} WgComparator;

/* @tolerance is what the computation may lose, and the rounding to the output's dtype is added to
 * it. Zero demands exactly the rounded value. max_error is measured relative to @scale. */
void wg_compare_float (WgComparator *self, int64_t position, const void *element, double expected,
                       double tolerance, double scale);
void wg_compare_integer (WgComparator *self, int64_t position, const void *element,
                         int64_t expected);

/* Compares items @first to @end - 1 with their references. */
typedef void (*WgCompareFunc) (WgComparator *comparator, int64_t first, int64_t end,
                               const void *user_data);

/* The check of one output. It is cut into items of equal length, such as its elements or its rows.
 */
typedef struct
{
  WgDtype dtype;
  int ndim;
  const int64_t *shape;
  int64_t n_items;
  int64_t item_cost;   /* roughly how many elements the reference reads for one item */
  int64_t least_items; /* the fewest that @func should get at once */
  WgCompareFunc func;
  const void *user_data;
} WgVerifyJob;

/* Calls the job's function for every item, in chunks and on several threads. */
void wg_verify_job_run (const WgVerifyJob *job, WgVerdict *verdict, float *errors);

/* Half the distance from 1 to the next number. */
static inline double
wg_unit_roundoff (WgDtype dtype)
{
  return 1 / (double) ((int64_t) 1 << wg_dtype_precision (dtype));
}

static inline WgDtype
wg_compute_dtype (WgCompute compute)
{
  if (compute == WG_COMPUTE_I64)
    return WG_DTYPE_INT64;
  return compute == WG_COMPUTE_F32 ? WG_DTYPE_FLOAT32 : WG_DTYPE_FLOAT64;
}

/* An element as a kernel of the floating type @compute sees it. */
static inline double
wg_load_as (const void *element, WgDtype dtype, WgCompute compute)
{
  return compute == WG_COMPUTE_F32 ? wg_load_f32 (element, dtype) : wg_load_f64 (element, dtype);
}

/* Steps through dimensions @first to @end - 1 of one operand in row-major order. */
typedef struct
{
  char *element;
  int first;
  int end;
  const int64_t *shape;
  const int64_t *strides;
  int64_t index[WG_MAX_DIMS];
} WgElementIter;

/* Starts at row-major @position within those dimensions. */
void wg_element_iter_init (WgElementIter *self, void *data, const int64_t *shape,
                           const int64_t *strides, int first, int end, int64_t position);

static inline void
wg_element_iter_next (WgElementIter *self)
{
  for (int dim = self->end - 1; dim >= self->first; dim--)
    {
      if (++self->index[dim] < self->shape[dim])
        {
          self->element += self->strides[dim];
          return;
        }
      self->element -= (self->shape[dim] - 1) * self->strides[dim];
      self->index[dim] = 0;
    }
}

/* The product of dimensions @first to @end - 1. */
int64_t wg_count_elements (const int64_t *shape, int first, int end);
