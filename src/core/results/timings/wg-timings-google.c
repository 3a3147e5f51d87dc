/* Reads the runs in Google Benchmark's JSON. */
#include <math.h>

#include "results/timings/wg-timings-column.h"
#include "results/timings/wg-timings-readers.h"

/* The mean, median, deviation and coefficient of variation of a run follow one another. */
#define N_AGGREGATES 4

/* The parts of a name that say how it was timed, rather than what. */
static const char *const settings[] = { "min_time",  "min_warmup_time", "iterations",   "repeats",
                                        "real_time", "manual_time",     "process_time", NULL };

/* "BM_gemm/M:16/32/threads:2/real_time" has a family, parameters, threads and a setting. */
static void
read_name (const char *name, WgImportedTiming *timing, GString *variant, json_t *others)
{
  g_auto (GStrv) parts = g_strsplit (name, "/", WG_TIMINGS_MAX_COLUMNS);
  g_autoptr (json_t) parameters = json_array ();

  for (int i = 0; parts[i] != NULL; i++)
    {
      const char *colon = strrchr (parts[i], ':');
      gboolean has_key = colon != NULL && (g_ascii_isdigit (colon[1]) || colon[1] == '-');
      g_autofree char *key = g_strndup (parts[i], has_key ? (size_t) (colon - parts[i]) : 0);
      const char *value = has_key ? colon + 1 : parts[i];

      if (i == 0)
        g_string_assign (variant, parts[i]);
      else if (g_str_equal (key, "threads") && g_ascii_isdigit (*value) && timing->threads == 0)
        timing->threads = g_ascii_strtoll (value, NULL, 10);
      else if (g_strv_contains (settings, has_key ? key : value))
        json_object_set_new (others, has_key ? key : value, json_string (has_key ? value : "1"));
      else
        json_array_append_new (parameters, json_pack ("[ss]", key, value));
    }
  wg_timing_take_parameters (timing, parameters, variant);
}

static const char *
get_run_name (const json_t *run)
{
  return wg_json_get_text (run, "run_name", wg_json_get_text (run, "name", ""));
}

static double
get_seconds (const json_t *run)
{
  return wg_json_get_number (run, "real_time", NAN)
         * wg_timings_parse_unit (wg_json_get_text (run, "time_unit", "ns"));
}

/* The seconds of one aggregate of the run whose first aggregate is at @position, or NaN. */
static double
find_aggregate (const json_t *benchmarks, size_t position, const char *aggregate)
{
  const char *name = get_run_name (json_array_get (benchmarks, position));

  for (size_t i = position; i < position + N_AGGREGATES; i++)
    {
      const json_t *run = json_array_get (benchmarks, i);

      if (g_str_equal (get_run_name (run), name)
          && g_str_equal (wg_json_get_text (run, "aggregate_name", ""), aggregate))
        return get_seconds (run);
    }
  return NAN;
}

/* With --benchmark_report_aggregates_only, the file lacks the repetitions themselves. */
static void
read_aggregates (const json_t *benchmarks, size_t position, WgImportedTiming *timing)
{
  timing->seconds = find_aggregate (benchmarks, position, "median");
  if (isnan (timing->seconds))
    timing->seconds = find_aggregate (benchmarks, position, "mean");
  wg_timing_set_deviation (timing,
                           find_aggregate (benchmarks, position, "stddev") / timing->seconds);
}

gboolean
wg_timings_add_google_run (const json_t *benchmarks, size_t position, GHashTable *timed,
                           WgTimingPoints *points, GError **error)
{
  const json_t *run = json_array_get (benchmarks, position);
  const char *name = get_run_name (run);
  const char *aggregate = wg_json_get_text (run, "aggregate_name", NULL);
  g_autoptr (GString) variant = g_string_new (NULL);
  g_autoptr (json_t) others = json_object ();
  WgImportedTiming timing = { .others = others, .seconds = get_seconds (run) };

  /* A fit of the complexity has no time. */
  if (aggregate != NULL && (isnan (timing.seconds) || g_hash_table_contains (timed, name)))
    return TRUE;
  if (aggregate != NULL)
    read_aggregates (benchmarks, position, &timing);

  if (wg_json_get_bool (run, "error_occurred", FALSE))
    {
      timing.status = WG_STATUS_FAILED;
      timing.reason = wg_json_get_text (run, "error_message", NULL);
    }
  else if (wg_json_get_bool (run, "skipped", FALSE))
    {
      timing.status = WG_STATUS_SKIPPED;
      timing.reason = wg_json_get_text (run, "skip_message", NULL);
    }
  else if (isnan (timing.seconds))
    return wg_fail (
        error, WG_ERROR_FORMAT,
        _ ("This has neither the real_time of Google Benchmark nor the states of nvbench."));

  g_hash_table_add (timed, (char *) name);
  read_name (name, &timing, variant, others);
  return wg_timing_points_add (points, &timing, error);
}
