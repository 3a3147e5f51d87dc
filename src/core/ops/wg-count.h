/* Membership and counting. */
#pragma once

#include "ops/wg-scope.h"

/* Whether each element of @x is among @candidates, or with @invert is not. */
WgTensor *wg_isin (WgScope *s, WgTensor *x, WgTensor *candidates, gboolean invert);

/* How often each whole number from 0 on occurs in the vector @x, or the sum of its @weights if
 * those are not NULL. */
WgTensor *wg_bincount (WgScope *s, WgTensor *x, WgTensor *weights, int64_t least_bins);

/* Counts the elements in bins of one width from @low to @high. If those two are equal, the bins
 * cover the elements. */
WgTensor *wg_histogram_counts (WgScope *s, WgTensor *x, int64_t n_bins, double low, double high);
