/* Tells whether a point fits in memory, and how long a call will take. */
#include "bench/wg-forecast.h"

#include <math.h>

#include "base/wg-checked.h"
#include "base/wg-format.h"
#include "device/wg-pool.h"

/* So little work that any device does it at once: a product of side 32. */
#define FIRST_PROBE_WORK 65536.0
/* A call this long is mostly work, not overhead, so larger ones can be scaled from it. */
#define TRUSTED_SECONDS 2e-3

double
wg_forecast_count_work (const WgCaseSpec *spec)
{
  if (spec->workload->kind->is_product)
    return wg_workload_count_flops (spec->workload, spec->extent);
  return wg_case_spec_count_bytes (spec);
}

static gboolean
check_room (WgDevice *device, double needed, GError **error)
{
  int64_t available;
  int64_t total;
  WgPoolStats pool;

  if (!device->backend->memory_info (device->index, &available, &total, error))
    return FALSE;
  wg_pool_get_stats (device, &pool);
  if (needed <= 0.9 * (double) (available + pool.cached_bytes))
    return TRUE;

  g_autofree char *wanted = wg_format_bytes (needed);
  g_autofree char *left = wg_format_bytes ((double) (available + pool.cached_bytes));

  return wg_fail (error, WG_ERROR_NO_MEMORY,
                  _ ("Too large: it needs %s of memory on %s, where %s is free."), wanted,
                  device->id, left);
}

gboolean
wg_forecast_check_memory (const WgPoint *point, gboolean has_inputs, GError **error)
{
  const WgWorkload *workload = point->spec.workload;
  double operands = wg_case_spec_count_bytes (&point->spec);
  double on_host = (has_inputs ? operands / workload->arrays : operands)
                   + (workload->kind->crosses_bus ? 2 * operands : 0);

  /* A GPU holds the operands twice while the end-to-end time is taken. */
  return (wg_device_is_cpu (point->device) || check_room (point->device, 2 * operands, error))
         && check_room (wg_device_cpu (), on_host, error);
}

/* The first call may load a library or a kernel, and any one call may be interrupted. */
static gboolean
probe (const WgPoint *point, WgTimedWork *last, GError **error)
{
  g_autoptr (WgCase) bench_case = wg_case_new (&point->spec, error);
  g_autoptr (WgFixture) fixture =
      bench_case != NULL ? wg_fixture_new (point, bench_case, error) : NULL;
  double seconds;
  double shortest = INFINITY;

  for (int i = 0; i < 3; i++)
    {
      if (fixture == NULL || !wg_fixture_call_once (fixture, &seconds, error))
        return FALSE;
      shortest = fmin (shortest, seconds);
    }
  *last = (WgTimedWork){ .work = wg_forecast_count_work (&point->spec), .seconds = shortest };
  return TRUE;
}

/* The largest halving of @point that is about one step up from @last. */
static WgPoint
shrink (WgPoint point, const WgTimedWork *last)
{
  WgExtent *extent = &point.spec.extent;

  while (wg_forecast_count_work (&point.spec) > fmax (last->work * 16, FIRST_PROBE_WORK))
    *extent = (WgExtent){ .m = wg_div_up (extent->m, 2),
                          .n = wg_div_up (extent->n, 2),
                          .k = wg_div_up (extent->k, 2) };
  return point;
}

gboolean
wg_forecast_estimate (const WgPoint *point, WgTimedWork *last, double limit, double *seconds,
                      GError **error)
{
  double work = wg_forecast_count_work (&point->spec);

  while (TRUE)
    {
      WgPoint smaller = shrink (*point, last);
      double next = wg_forecast_count_work (&smaller.spec);

      *seconds = last->work > 0 ? last->seconds * work / last->work : 0;
      if (last->work > 0
          && (*seconds <= limit || last->seconds >= TRUSTED_SECONDS || next <= last->work))
        return TRUE;
      if (!probe (&smaller, last, error))
        return FALSE;
    }
}
