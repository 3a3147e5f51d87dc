/* Recomputes a benchmark's point, so that its result and its error can be looked at. */
#include "bench/wg-bench.h"
#include "formats/source/wg-source-tensor.h"
#include "protocol/wg-bench-messages.h"
#include "server/wg-handlers.h"
#include "server/wg-sources.h"

static gboolean
recompute (WgRequest *request, const WgBenchRecomputeRequest *body, WgNothing *reply,
           GError **error)
{
  g_autoptr (WgTensor) result = NULL;
  g_autoptr (WgTensor) errors = NULL;

  if (!wg_bench_recompute (body->measurement, &result, body->wants_error ? &errors : NULL, error))
    return FALSE;
  if (!wg_request_check (request, error))
    return FALSE;

  WgTensor *wanted = body->wants_error ? errors : result;
  g_autoptr (WgSource) source = wg_source_new_for_tensor (wanted, error);

  if (source == NULL)
    return FALSE;
  wg_sources_publish (request->server, body->key, source);
  return TRUE;
}

const WgHandler wg_bench_handlers[] = {
  WG_HANDLER (wg_bench_recompute_request, WG_LANE_SCAN, recompute),
  { NULL },
};
