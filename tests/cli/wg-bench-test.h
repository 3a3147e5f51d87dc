/* What the tests of the bench command share. */
#pragma once

#include "results/wg-results.h"
#include "support/wg-test.h"

/* A generous limit, so that a busy machine skips nothing; few points, so that tests stay short. */
#define bench(...)                                                                                 \
  read_run (wg_test_cli (NULL, "bench", "--json", "--max-time", "0.6", __VA_ARGS__))

static inline const char *
cli_path (void)
{
  return wg_test_build_path ("src/cli/warpglass-cli");
}

static inline WgResults *
read_run (WgTestRun *finished)
{
  g_autoptr (WgTestRun) run = finished;
  g_autoptr (GError) error = NULL;
  WgResults *results = wg_results_parse (run->out, strlen (run->out), &error);

  if (run->status != 0)
    g_error ("bench ended with %d: %s%s", run->status, run->err, run->out);
  g_assert_no_error (error);
  g_assert_false (wg_results_is_cut_short (results));
  return results;
}

static inline void
assert_all_ok (const WgResults *run, guint count)
{
  g_assert_cmpuint (run->measurements->len, ==, count);
  for (guint i = 0; i < count; i++)
    g_assert_cmpstr (wg_results_get (run, i)->reason, ==, "");
}

static inline void
assert_outcome (WgTestRun *finished, int status, const char *text)
{
  g_autoptr (WgTestRun) run = finished;

  wg_assert_contains (status == 2 ? run->err : run->out, text);
  g_assert_cmpint (run->status, ==, status);
}
