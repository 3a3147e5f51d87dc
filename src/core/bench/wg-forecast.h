/* Tells, before a point is run, whether it fits in memory and how long a call will take. */
#pragma once

#include "bench/wg-fixture.h"

/* The last timing of one device and variant. It starts zeroed. */
typedef struct
{
  double work;
  double seconds;
} WgPace;

/* FLOP for a product, otherwise bytes. */
double wg_forecast_count_work (const WgCaseSpec *spec);

/* Fails with WG_ERROR_NO_MEMORY and both amounts. @has_case says that the inputs exist already. */
gboolean wg_forecast_check_memory (const WgPoint *point, gboolean has_case, GError **error);

/* Estimates one call's @seconds from @pace, first timing smaller sizes until the estimate is below
 * @limit or can be trusted. A failure is one that the point itself would meet. */
gboolean wg_forecast_estimate (const WgPoint *point, WgPace *pace, double limit, double *seconds,
                               GError **error);
