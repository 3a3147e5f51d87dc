/* What the references share: walking operands, and comparing one element. */
#pragma once

#include "backend/wg-convert.h"
#include "verify/wg-verify.h"

/* The findings over some of an output's elements. */
typedef struct
{
  WgDtype dtype;
  float *errors;
  double max_error;
  int64_t bad; /* the lowest bad row-major position, or -1 */
  double got;
  double expected;
  double tolerance;
} WgJudge;

/* The tolerance is what the computation may lose; rounding to the output's dtype is added to it.
 * Zero demands exactly the rounded value. */
void wg_judge_float (WgJudge *self, int64_t position, const void *element, double expected,
                     double tolerance, double scale);
void wg_judge_integer (WgJudge *self, int64_t position, const void *element, int64_t expected);

/* Calls @func for items @first to @end - 1 of @n_items, in chunks and on several threads. */
typedef void (*WgJudgeFunc) (WgJudge *judge, int64_t first, int64_t end, const void *user_data);

typedef struct
{
  WgDtype dtype;
  int ndim;
  const int64_t *shape; /* of the output */
  int64_t n_items;      /* each an equal run of the output */
  int64_t item_cost;    /* roughly, in elements */
  int64_t least_items;  /* in a chunk */
  WgJudgeFunc func;
  const void *user_data;
} WgTrial;

void wg_trial_run (const WgTrial *trial, WgVerdict *verdict, float *errors);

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
} WgCursor;

void wg_cursor_init (WgCursor *self, void *data, const int64_t *shape, const int64_t *strides,
                     int first, int end, int64_t position);

static inline void
wg_cursor_advance (WgCursor *self)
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

int64_t wg_count_elements (const int64_t *shape, int first, int end);
