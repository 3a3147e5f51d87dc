/* Reads the states of a benchmark in nvbench's JSON. */
#include <math.h>

#include "results/timings/wg-timings-readers.h"

/* The starts of the summaries' tags, in order of preference. nvbench compares its cold times. */
static const struct
{
  const char *tag;
  gboolean on_cpu;
} clocks[] = {
  { "nv/cold/time/gpu/", FALSE },
  { "nv/batch/time/gpu/", FALSE },
  { "nv/cpu_only/time/cpu/", TRUE },
};

/* nvbench writes numbers as texts, so that none loses digits. */
static char *
dup_value (const json_t *member)
{
  const json_t *value = json_object_get (member, "value");

  return json_is_string (value) ? g_strdup (json_string_value (value)) : wg_json_to_line (value);
}

static double
read_summary (const json_t *summary)
{
  const json_t *data = json_object_get (summary, "data");

  for (size_t i = 0; i < json_array_size (data); i++)
    if (g_str_equal (wg_json_get_text (json_array_get (data, i), "name", ""), "value"))
      {
        g_autofree char *text = dup_value (json_array_get (data, i));
        char *end;
        double value = g_ascii_strtod (text, &end);

        return end > text && *end == '\0' ? value : NAN;
      }
  return NAN;
}

static double
find_summary (const json_t *state, const char *clock, const char *statistic)
{
  const json_t *summaries = json_object_get (state, "summaries");
  g_autofree char *tag = g_strconcat (clock, statistic, NULL);

  for (size_t i = 0; i < json_array_size (summaries); i++)
    if (g_str_equal (wg_json_get_text (json_array_get (summaries, i), "tag", ""), tag))
      return read_summary (json_array_get (summaries, i));
  return NAN;
}

/* Only later versions give a median and quartiles. */
static gboolean
read_time (const json_t *state, const char *clock, WgImportedTiming *timing)
{
  double median = find_summary (state, clock, "median");
  double low = find_summary (state, clock, "q1");
  double high = find_summary (state, clock, "q3");

  timing->seconds = isnan (median) ? find_summary (state, clock, "mean") : median;
  if (isnan (timing->seconds))
    return FALSE;
  wg_timing_set_deviation (timing, find_summary (state, clock, "stdev/relative"));
  if (low > 0 && low <= median && median <= high && high < 1e15)
    {
      timing->seconds_low = low;
      timing->seconds_high = high;
    }
  return TRUE;
}

/* An axis may be annotated, as in "Elements{io}". */
static json_t *
list_parameters (const json_t *state)
{
  const json_t *axes = json_object_get (state, "axis_values");
  json_t *parameters = json_array ();

  for (size_t i = 0; i < json_array_size (axes); i++)
    {
      const char *annotated = wg_json_get_text (json_array_get (axes, i), "name", "");
      g_autofree char *name = g_strndup (annotated, strcspn (annotated, "{"));
      g_autofree char *value = dup_value (json_array_get (axes, i));

      json_array_append_new (parameters, json_pack ("[ss]", name, value));
    }
  return parameters;
}

static gboolean
add_state (const char *name, const json_t *state, WgTimingPoints *points, GError **error)
{
  int64_t gpu = wg_json_get_int (state, "device", -1);
  g_autofree char *device = gpu >= 0 ? g_strdup_printf ("cuda:%lld", (long long) gpu) : NULL;
  g_autoptr (GString) variant = g_string_new (name);
  g_autoptr (json_t) parameters = list_parameters (state);
  WgImportedTiming timing = { .device = device, .status = WG_STATUS_SKIPPED };

  for (size_t i = 0; i < G_N_ELEMENTS (clocks) && timing.status != WG_STATUS_OK; i++)
    if (!wg_json_get_bool (state, "is_skipped", FALSE) && read_time (state, clocks[i].tag, &timing))
      {
        timing.status = WG_STATUS_OK;
        timing.device = clocks[i].on_cpu ? "cpu" : device;
      }
  if (timing.status == WG_STATUS_SKIPPED)
    timing.reason = wg_json_get_text (state, "skip_reason", _ ("The file gives no time."));
  wg_timing_take_parameters (&timing, parameters, variant);
  return wg_timing_points_add (points, &timing, error);
}

gboolean
wg_timings_add_nvbench (const json_t *benchmark, WgTimingPoints *points, GError **error)
{
  const json_t *states = json_object_get (benchmark, "states");

  if (json_is_object (states))
    return wg_fail (
        error, WG_ERROR_UNSUPPORTED,
        _ ("This JSON has the layout of an early nvbench. Run it with a newer nvbench."));
  for (size_t i = 0; i < json_array_size (states); i++)
    if (!add_state (wg_json_get_text (benchmark, "name", ""), json_array_get (states, i), points,
                    error))
      return FALSE;
  return TRUE;
}
