/* Tells, before a point is run, whether it fits in memory and how long a call will take. */
#pragma once

#include "bench/wg-fixture.h"

/* An amount of work and the time that it took, from which a larger amount's time is forecast. Both
 * are 0 until something has been timed. */
typedef struct
{
  double work;
  double seconds;
} WgTimedWork;

/* Counts the work of one call: FLOP for a product, and otherwise bytes. */
double wg_forecast_count_work (const WgCaseSpec *spec);

/* Fails with WG_ERROR_NO_MEMORY and both amounts. @has_inputs says that the inputs exist already.
 */
gboolean wg_forecast_check_memory (const WgPoint *point, gboolean has_inputs, GError **error);

/* Estimates one call's @seconds from @last, first timing smaller sizes until the estimate is below
 * @limit or can be trusted. A failure is one that the point itself would meet. */
gboolean wg_forecast_estimate (const WgPoint *point, WgTimedWork *last, double limit,
                               double *seconds, GError **error);
