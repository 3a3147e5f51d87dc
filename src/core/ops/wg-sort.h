/* Ops that order values. The ordering is done on the host, whatever the device. */
#pragma once

#include "ops/wg-scope.h"

/* Stable. NaN is the greatest value. */
WgTensor *wg_argsort (WgScope *s, WgTensor *x, int64_t dim, gboolean descending);

/* The @count positions from rank @first on, which must be there. */
WgTensor *wg_argsort_part (WgScope *s, WgTensor *x, int64_t dim, gboolean descending, int64_t first,
                           int64_t count);

/* Where each of @values would go in the sorted last dimension of @sequence. */
WgTensor *wg_searchsorted (WgScope *s, WgTensor *sequence, WgTensor *values, gboolean right);

/* The position of the running maximum or minimum. */
WgTensor *wg_running_argextreme (WgScope *s, WgTensor *x, int64_t dim, gboolean maximum);

/* The position of the lower median, or of the first NaN, with @dim kept. */
WgTensor *wg_argmedian (WgScope *s, WgTensor *x, int64_t dim);

/* The last position of the smallest of the commonest values, with @dim kept. */
WgTensor *wg_argmode (WgScope *s, WgTensor *x, int64_t dim);

/* The distinct slices along the first dimension: sorted, or else only without adjacent repeats.
 * @inverse, unless NULL, gets each slice's place among them, and @counts how often each occurs. */
WgTensor *wg_unique (WgScope *s, WgTensor *x, gboolean sort, WgTensor **inverse, WgTensor **counts);
