/* A reduction of some of the elements, and how two of those combine. */
#pragma once

#include <math.h>

#include "backend/wg-reduce-steps.h"

/* A struct of zeros stands for no elements. */
typedef struct
{
  WgImmediate value; /* the total so far; for a variance, the mean */
  WgImmediate extra; /* what a sum lost to rounding, an extreme's position, or squared distances */
  int64_t count;
} WgPartial;

/* Whether a later @value replaces the extreme so far. The first NaN stays. */
WG_INLINE bool
wg_partial_is_beaten (const WgPartial *self, WgReduceOp op, WgCompute compute, WgImmediate value)
{
  if (self->count == 0)
    return true;
  if (compute == WG_COMPUTE_I64)
    return wg_reduce_seeks_maximum (op) ? value.i > self->value.i : value.i < self->value.i;
  if (isnan (self->value.f) || isnan (value.f))
    return !isnan (self->value.f);
  return wg_reduce_seeks_maximum (op) ? value.f > self->value.f : value.f < self->value.f;
}

/* Sums are kept in float64, which is ample for float32 terms. For float64 terms, the rounding error
 * of each addition is kept as well. */
WG_INLINE void
wg_partial_add (WgPartial *self, WgCompute compute, WgImmediate term)
{
  if (compute == WG_COMPUTE_I64)
    self->value.i = (int64_t) ((uint64_t) self->value.i + (uint64_t) term.i);
  else if (compute == WG_COMPUTE_F32)
    self->value.f += term.f;
  else
    {
      double sum = self->value.f + term.f;
      double taken = sum - self->value.f;

      self->extra.f += (self->value.f - (sum - taken)) + (term.f - taken);
      self->value.f = sum;
    }
}

/* The pairwise update of Chan, Golub and LeVeque. */
WG_INLINE void
wg_partial_merge_moments (WgPartial *self, const WgPartial *later)
{
  double distance = later->value.f - self->value.f;
  double share = (double) later->count / (double) (self->count + later->count);

  self->value.f += distance * share;
  self->extra.f += later->extra.f + distance * distance * share * (double) self->count;
}

WG_INLINE void
wg_partial_merge (WgPartial *self, WgReduceOp op, WgCompute compute, const WgPartial *later)
{
  if (self->count == 0)
    {
      *self = *later;
      return;
    }

  switch (op)
    {
    case WG_REDUCE_SUM:
      wg_partial_add (self, compute, later->value);
      self->extra.f += later->extra.f;
      break;
    case WG_REDUCE_VARIANCE:
      wg_partial_merge_moments (self, later);
      break;
    case WG_REDUCE_MIN:
    case WG_REDUCE_MAX:
    case WG_REDUCE_ARGMIN:
    case WG_REDUCE_ARGMAX:
      if (wg_partial_is_beaten (self, op, compute, later->value))
        {
          self->value = later->value;
          self->extra = later->extra;
        }
      break;
    default:
      if (compute == WG_COMPUTE_I64)
        self->value.i = wg_reduce_combine_i64 (op, self->value.i, later->value.i);
      else
        self->value.f = wg_reduce_combine_f64 (op, self->value.f, later->value.f);
      break;
    }
  self->count += later->count;
}
