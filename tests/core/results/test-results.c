/* Files of results, and the history. */
#include <math.h>

#include "client/wg-history.h"
#include "support/wg-test.h"

#define HEADER "{\"type\": \"header\", \"format\": \"warpglass-results\", \"version\": 1}\n"

static const char *
sample_path (void)
{
  return wg_test_source_path ("data/results/version-1.jsonl");
}

static WgResults *
parse (const char *text)
{
  g_autoptr (GError) error = NULL;
  WgResults *run = wg_results_parse (text, strlen (text), &error);

  g_assert_no_error (error);
  return run;
}

static void
assert_refused (const char *text, const char *cause)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (wg_results_parse (text, strlen (text), &error));
  wg_assert_contains (error->message, cause);
}

static void
check_sample (const WgResults *run)
{
  const WgMeasurement *first = wg_results_get (run, 0);
  const WgMeasurement *refused = wg_results_get (run, 8);

  g_assert_cmpuint (run->measurements->len, ==, 14);
  g_assert_false (wg_results_is_cut_short (run));
  g_assert_cmpstr (wg_results_get_model (run, "cuda:0"), ==, "Synthetic GPU");
  g_assert_cmpstr (wg_results_get_idea (run, wg_results_get (run, 5)), ==,
                   "Tiles in shared memory.");
  g_assert_cmpfloat (first->seconds, ==, 2e-5);
  g_assert_cmpfloat_with_epsilon (first->seconds_high, 2.05e-5, 1e-12);
  g_assert_cmpfloat (wg_measurement_get_share (first), ==, 0.5);
  g_assert_true (first->verified);
  g_assert_cmpint (refused->status, ==, WG_STATUS_REFUSED);
  g_assert_cmpint (refused->extent.k, ==, 400);
  g_assert_true (isnan (refused->seconds));
  g_assert_cmpuint (wg_results_get (run, 13)->timeline->len, ==, 3);
}

static void
test_version_1 (void)
{
  g_autoptr (WgResults) run = wg_results_load (sample_path (), NULL);
  const char *copy = wg_test_scratch_path ("copy.jsonl");

  check_sample (run);
  g_assert_true (wg_results_save (&run, 1, copy, NULL));

  g_autoptr (WgResults) again = wg_results_load (copy, NULL);

  check_sample (again);
}

static void
test_every_cut (void)
{
  g_autofree char *text = NULL;
  guint lines = 0;
  gsize length;

  g_assert_true (g_file_get_contents (sample_path (), &text, &length, NULL));
  for (gsize cut = 1; cut < length; cut++)
    {
      lines += text[cut] == '\n';
      if (cut % 7 != 0 && text[cut] != '\n')
        continue;

      g_autoptr (GError) error = NULL;
      g_autoptr (WgResults) run = wg_results_parse (text, cut, &error);

      if (lines == 0)
        wg_assert_contains (error->message, "truncated");
      else
        {
          g_assert_cmpuint (run->measurements->len, ==, lines - 1);
          g_assert_cmpint (wg_results_is_cut_short (run), ==, lines < 15);
        }
    }
}

static void
test_refusals (void)
{
  assert_refused ("", "empty");
  assert_refused ("{\"format\": \"warpglass-results\", \"version\": 2}\n", "newer");
  assert_refused ("{\"devices\": []}\n", "not Warpglass results");
  assert_refused (HEADER "{broken\n{}\n", "line 2");
  assert_refused (HEADER HEADER, "second run");
  assert_refused ("Welcome to the cluster\n" HEADER, "before the header");
  assert_refused (HEADER
                  "{\"type\": \"measurement\", \"status\": \"ok\", \"size\": 8, \"seconds\": 0}\n",
                  "time");
  assert_refused (HEADER
                  "{\"type\": \"measurement\", \"status\": \"ok\", \"size\": -8, \"seconds\": 1}\n",
                  "size");
  assert_refused ("<html>\n", "neither");
}

static void
test_time_needs_ok (void)
{
  g_autoptr (WgResults) run = parse (
      HEADER
      "{\"type\": \"later\"}\n{\"type\": \"measurement\", \"status\": \"wrong\", \"size\": 8, \"seconds\": 1, \"gflops\": 2}\n");

  g_assert_true (isnan (wg_results_get (run, 0)->seconds));
  g_assert_true (isnan (wg_measurement_get_rate (wg_results_get (run, 0))));
}

static void
test_passed_through_tools (void)
{
  g_autoptr (WgResults) run =
      parse ("{\"format\":\"warpglass-results\",\"version\":1.0}\r"
             "{\"type\":\"measurement\",\"status\":\"ok\",\"size\":8.0,\"seconds\":2}\r");

  g_assert_cmpint (wg_results_get (run, 0)->size, ==, 8);
}

static void
assert_repetition_refused (const char *start, const char *piece, int times, const char *end,
                           const char *cause)
{
  g_autoptr (GString) text = g_string_new (start);

  for (int i = 0; i < times; i++)
    g_string_append (text, piece);
  assert_refused (g_string_append (text, end)->str, cause);
}

/* The first two are not even valid JSON, which shows that they are refused unparsed. */
static void
test_limits (void)
{
  assert_repetition_refused (HEADER, "{\"type\": \"measurement\",\n", WG_RESULTS_MAX_POINTS + 1, "",
                             "at most 20000");
  assert_repetition_refused ("{\"devices\": [", "{},", WG_JSON_MAX_PARTS / 2, "", "parts");
  assert_repetition_refused (
      HEADER "{\"type\": \"measurement\", \"status\": \"ok\", \"size\": 8, \"samples\": [", "1,",
      WG_MAX_SAMPLES, "1]}\n", "100000 samples");
}

static void
test_csv (void)
{
  g_autoptr (WgResults) run = wg_results_load (sample_path (), NULL);
  const char *path = wg_test_scratch_path ("points.csv");
  g_autofree char *text = NULL;

  wg_measurement_set_text (&wg_results_get (run, 1)->variant, "=1+1");
  g_assert_true (wg_results_save (&run, 1, path, NULL));
  g_assert_true (g_file_get_contents (path, &text, NULL, NULL));
  g_assert_null (strstr (text, ",=1+1"));
  g_assert_null (strstr (text, ",\"=1+1"));

  g_autoptr (WgResults) again = parse (text);

  g_assert_cmpuint (again->measurements->len, ==, run->measurements->len);
  for (guint i = 0; i < run->measurements->len; i++)
    {
      const WgMeasurement *a = wg_results_get (run, i);
      const WgMeasurement *b = wg_results_get (again, i);

      g_assert_cmpint (a->status, ==, b->status);
      g_assert_cmpint (a->extent.k, ==, b->extent.k);
      g_assert_cmpstr (a->reason, ==, b->reason);
      g_assert_true (a->status != WG_STATUS_OK || a->seconds == b->seconds);
    }
}

static void
test_sizes (void)
{
  static const char *const bad[] = {
    "", "0", "-1", "1.5", "2x3", "2x3x4x5", "1099511627777", "2000G", "99999999999999999999", "x"
  };
  WgExtent extent;

  g_assert_true (wg_extent_parse ("16MiB", &extent, NULL));
  g_assert_cmpint (wg_extent_get_size (extent), ==, 16 << 20);
  g_assert_true (wg_extent_parse ("100×200x400", &extent, NULL));
  g_assert_cmpint (wg_extent_get_size (extent), ==, 200);
  for (size_t i = 0; i < G_N_ELEMENTS (bad); i++)
    g_assert_false (wg_extent_parse (bad[i], &extent, NULL));
}

static void
test_history (void)
{
  g_autoptr (WgResults) run = wg_results_load (sample_path (), NULL);
  g_autoptr (WgResultsWriter) writer = wg_history_start (run, NULL);

  g_assert_true (wg_results_writer_flush (writer, NULL));
  g_assert_true (wg_history_rename (run->path, "<b>fast</b>", NULL));

  g_autofree char *by_name = wg_history_find ("<b>fast</b>", NULL);
  g_autofree char *by_number = wg_history_find ("1", NULL);
  g_autoptr (WgResults) kept = wg_results_load (by_name, NULL);

  g_assert_cmpstr (by_name, ==, by_number);
  check_sample (kept);
  g_assert_true (wg_history_delete (by_name, NULL));
  g_assert_null (wg_history_find ("1", NULL));
}

int
main (int argc, char **argv)
{
  wg_test_init (&argc, &argv);
  g_test_add_func ("/results/version-1", test_version_1);
  g_test_add_func ("/results/every-cut", test_every_cut);
  g_test_add_func ("/results/refusals", test_refusals);
  g_test_add_func ("/results/time-needs-ok", test_time_needs_ok);
  g_test_add_func ("/results/passed-through-tools", test_passed_through_tools);
  g_test_add_func ("/results/limits", test_limits);
  g_test_add_func ("/results/csv", test_csv);
  g_test_add_func ("/results/sizes", test_sizes);
  g_test_add_func ("/results/history", test_history);
  return g_test_run ();
}
