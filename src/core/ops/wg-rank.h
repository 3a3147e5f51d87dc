/* Values that are chosen by their rank. */
#pragma once

#include "ops/wg-scope.h"

/* The largest or smallest element, as @op is WG_REDUCE_MAX or WG_REDUCE_MIN. @out may be NULL. */
WgTensor *wg_extreme_of_all (WgScope *s, WgReduceOp op, WgTensor *x, WgTensor *out);

/* The lower median. It is NaN if there is a NaN, or no element. */
WgTensor *wg_median_of_all (WgScope *s, WgTensor *x);

/* As wg_argsort_part(), but it fails if the ranks are not all there. */
WgTensor *wg_positions_of_ranks (WgScope *s, WgTensor *x, int64_t dim, gboolean descending,
                                 int64_t first, int64_t count);

/* The elements of @x in the @order that wg_argsort() gave. As in PyTorch, they lie in memory as
 * those of @x do. */
WgTensor *wg_sorted_values (WgScope *s, WgTensor *x, int64_t dim, WgTensor *order);
