/* Single passes for ops that ops/ otherwise composes of several kernels, as it does for a GPU. */
#pragma once

#include "backend/wg-backend.h"

/* A gather whose `offsets` are positions, each @stride bytes further into the target. Gives FALSE,
 * with `values` partly written, if one is not between 0 and @count - 1. */
gboolean wg_cpu_gather_positions (const WgIndexPlan *plan, int64_t stride, int64_t count);

/* A WG_REDUCE_SUM of the squares of floating elements. */
gboolean wg_cpu_sum_squares (const WgReducePlan *plan, GError **error);

/* A WG_MAP_COPY within one dtype, whose input may have negative strides. */
void wg_cpu_copy_reversed (const WgMapPlan *plan);

/* Matrices that are dense and lie one after another. */
typedef struct
{
  void *to;
  const void *from;
  int size; /* of an element */
  int64_t batch;
  int64_t rows;
  int64_t columns;
  gboolean upper;
  int64_t diagonal; /* from -rows to columns */
} WgTrianglePlan;

/* Copies one side of the diagonal, and the diagonal itself, and makes the rest zero. */
void wg_cpu_copy_triangle (const WgTrianglePlan *plan);
