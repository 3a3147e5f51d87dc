/* How compare weighs a change against rounds, controls and conditions. The timings are made up. */
#include <math.h>

#include "results/wg-change.h"
#include "results/wg-estimates.h"
#include "results/wg-outliers.h"
#include "results/wg-summary.h"
#include "support/wg-test.h"

typedef struct
{
  double seconds; /* typical */
  double noise;   /* the deviation between rounds, as a share */
  int points;
  int rounds;
  int rank;       /* 0 outside a job, or else one more than the rank in a job of three */
  double control; /* its time; 0 for 1 */
  double drift;
  gboolean shared;
  gboolean throttled;
} Recipe;

static GRand *noise_source;

static double
draw_normal (void)
{
  double radius = sqrt (-2 * log (1 - g_rand_double (noise_source)));

  return radius * cos (2 * G_PI * g_rand_double (noise_source));
}

/* No rounds give one burst of alike samples, which lies wherever that burst happened to fall. */
static WgMeasurement *
make_point (const Recipe *recipe, int size)
{
  WgMeasurement *point = wg_measurement_new ();
  GArray *times = g_array_new (FALSE, FALSE, sizeof (double));
  double seconds = recipe->seconds * exp (recipe->noise * draw_normal ());

  for (int i = 0; i < (recipe->rounds > 0 ? recipe->rounds : 10); i++)
    {
      g_array_append_val (times, seconds);
      if (recipe->rounds > 0)
        seconds = recipe->seconds * exp (recipe->noise * draw_normal ());
    }
  wg_measurement_set_text (&point->workload, "add");
  wg_measurement_set_text (&point->device, "cpu");
  wg_measurement_set_device_type (point, wg_device_type_from_id ("cpu"));
  wg_measurement_set_text (&point->variant, "simd");
  point->size = size;
  point->extent = wg_extent_square (size);
  point->verified = TRUE;
  point->control_memory = recipe->control > 0 ? recipe->control : 1;
  point->control_drift = recipe->drift;
  point->shared_samples = recipe->shared ? times->len : 0;
  point->throttled_samples = recipe->throttled ? times->len : 0;
  wg_measurement_take_samples (point, times);
  if (recipe->rounds > 0)
    wg_measurement_take_rounds (point, g_array_copy (times));
  return point;
}

static GPtrArray *
make_runs (const Recipe *recipes, int count)
{
  GPtrArray *runs = g_ptr_array_new_with_free_func ((GDestroyNotify) wg_results_unref);

  for (int i = 0; i < count; i++)
    {
      g_autoptr (json_t) header = wg_results_create_header ();
      WgResults *run = wg_results_new (header, NULL);

      run->rank = recipes[i].rank - 1;
      run->world_size = recipes[i].rank > 0 ? 3 : 0;
      for (int size = 1; size <= recipes[i].points; size++)
        g_ptr_array_add (run->measurements, make_point (&recipes[i], size));
      g_ptr_array_add (runs, run);
    }
  return runs;
}

static guint
count_outliers (Recipe before, Recipe after)
{
  g_autoptr (GPtrArray) runs = make_runs ((Recipe[]){ before, after }, 2);
  g_autoptr (WgFindings) findings = wg_findings_new (runs, WG_DEFAULT_THRESHOLD);

  return findings->outliers->len;
}

static void
test_student (void)
{
  /* From a table of Student's distribution. */
  g_assert_cmpfloat_with_epsilon (wg_student_quantile (0.025, 1), 12.706, 0.01);
  g_assert_cmpfloat_with_epsilon (wg_student_quantile (0.025, 2), 4.303, 0.002);
  g_assert_cmpfloat_with_epsilon (wg_student_quantile (0.025, 15), 2.131, 0.002);
  g_assert_cmpfloat_with_epsilon (wg_student_quantile (0.0005, 30), 3.646, 0.002);
  g_assert_cmpfloat_with_epsilon (wg_student_quantile (0.025, 100000), 1.960, 0.002);
}

static void
test_interval_covers (void)
{
  int covered = 0;

  for (int i = 0; i < 1000; i++)
    {
      g_autoptr (WgMeasurement) point = make_point (
          &(Recipe){ .seconds = 1, .noise = 0.1, .points = 1, .rounds = 3 + i % 14 }, 1);

      covered += fabs (log (point->seconds)) <= wg_measurement_get_noise (point);
    }
  g_assert_cmpint (covered, >=, 930);
}

static void
test_false_alarms (void)
{
  static const Recipe recipes[] = {
    { 1, 0.3, 1, 16 },  { 1, 0.3, 1, 3 },  { 1, 0.1, 30, 16 },  { 1, 0.1, 30, 2 },
    { 1, 0.15, 30, 3 }, { 1, 0.3, 30, 5 }, { 1, 0.2, 300, 16 }, { 1, 0.1, 30, 0 },
  };

  for (size_t i = 0; i < G_N_ELEMENTS (recipes); i++)
    {
      int failed = 0;

      for (int pair = 0; pair < 200; pair++)
        failed += count_outliers (recipes[i], recipes[i]) > 0;
      g_assert_cmpint (failed, <, 10);
    }
}

static void
test_slowdowns_are_found (void)
{
  for (int pair = 0; pair < 50; pair++)
    {
      g_assert_cmpuint (
          count_outliers ((Recipe){ 1, 0.02, 30, 16 }, (Recipe){ 1.25, 0.02, 30, 16 }), ==, 30);
      g_assert_cmpuint (count_outliers ((Recipe){ 1, 0.05, 30, 16 }, (Recipe){ 1.9, 0.05, 30, 16 }),
                        ==, 30);

      /* Two rounds must not say less than one. */
      g_assert_cmpuint (count_outliers ((Recipe){ 1, 0.02, 30, 2 }, (Recipe){ 2, 0.02, 30, 2 }), ==,
                        30);
    }
}

/* A CSV has each point's uncertainty and counts of samples, but no samples or rounds. */
static void
test_exported_runs (void)
{
  g_autoptr (GPtrArray) runs =
      make_runs ((Recipe[]){ { 1, 0.1, 30, 16 }, { 1, 0.1, 30, 16 }, { 2, 0.1, 30, 16 } }, 3);
  const char *paths[] = { wg_test_scratch_path ("before.csv"), wg_test_scratch_path ("after.csv"),
                          NULL };

  g_assert_true (wg_results_save ((WgResults **) runs->pdata, 1, paths[0], NULL));
  for (int after = 1; after <= 2; after++)
    {
      WgResults *run = runs->pdata[after];

      wg_results_get (run, 0)->shared_samples = 3;
      g_assert_true (wg_results_save (&run, 1, paths[1], NULL));

      g_autoptr (GPtrArray) pair = wg_results_load_many (paths, NULL);
      g_autoptr (WgFindings) findings = wg_findings_new (pair, WG_DEFAULT_THRESHOLD);

      g_assert_cmpuint (findings->outliers->len, ==, after == 2 ? 30 : 0);
    }
}

static void
test_standings (void)
{
  static const struct
  {
    Recipe before;
    Recipe after;
    WgStanding standing;
    const char *reason;
  } cases[] = {
    { { 1, 0.005, 1, 16 }, { 1.02, 0.005, 1, 16 }, WG_STANDING_SAME },
    { { 1, 0.005, 1, 16 }, { 1.1, 0.005, 1, 16 }, WG_STANDING_SLOWER },
    { { 1, 0.5, 1, 4 }, { 1, 0.5, 1, 4 }, WG_STANDING_INCONCLUSIVE, "second run" },
    { { 1, 0, 1, 0 }, { 1.1, 0, 1, 0 }, WG_STANDING_INCONCLUSIVE, "rounds" },
    /* The point stayed steady while the control drifted, so the machine explains less of it. */
    { { 1, 0, 1, 16, .drift = 0.4 }, { 1.4, 0, 1, 16, .control = 1.4 }, WG_STANDING_SLOWER },
    { { 1, 0, 1, 16 },
      { 1.4, 0, 1, 16, .control = 1.4 },
      WG_STANDING_INCONCLUSIVE,
      "itself was slower" },
    { { 1, 0, 1, 16 }, { 2, 0, 1, 16, .control = 1.4 }, WG_STANDING_SLOWER },
    { { 1, 0, 1, 16 },
      { 1, 0, 1, 16, .control = 0.7 },
      WG_STANDING_INCONCLUSIVE,
      "itself was faster" },
    { { 1, 0, 1, 16 }, { 2, 0, 1, 16, .shared = TRUE }, WG_STANDING_INCONCLUSIVE, "shared" },
    { { 1, 0, 1, 16 }, { 2, 0, 1, 16, .throttled = TRUE }, WG_STANDING_INCONCLUSIVE, "throttled" },
    { { 1, 0, 1, 16 }, { 10, 0, 1, 16, .shared = TRUE }, WG_STANDING_SLOWER },
    { { 1, 0, 1, 16, .shared = TRUE }, { 1, 0, 1, 16 }, WG_STANDING_INCONCLUSIVE, "reference" },
    { { 1, 0, 1, 16, .shared = TRUE }, { 0.5, 0, 1, 16 }, WG_STANDING_INCONCLUSIVE, "reference" },
    { { 1, 0, 1, 16, .shared = TRUE }, { 1.3, 0, 1, 16 }, WG_STANDING_SLOWER },
  };

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GPtrArray) runs = make_runs ((Recipe[]){ cases[i].before, cases[i].after }, 2);
      g_autoptr (WgFindings) findings = wg_findings_new (runs, WG_DEFAULT_THRESHOLD);
      const WgFleetRow *row = findings->fleet->rows->pdata[0];

      g_test_message ("Case %zu: %s", i, findings->fleet->sentence);
      g_assert_cmpint (row->worst.standing, ==, cases[i].standing);
      if (cases[i].reason != NULL)
        wg_assert_contains (g_array_index (findings->inconclusive, WgFinding, 0).reason,
                            cases[i].reason);
    }
}

/* Lost threads are found on a machine that is too noisy to show as much of another change. */
static void
test_fewer_threads (void)
{
  g_autoptr (WgChangeTest) test = wg_change_test_new (1, WG_DEFAULT_THRESHOLD);
  g_autoptr (WgMeasurement) point =
      make_point (&(Recipe){ .seconds = 1, .noise = 0, .points = 1, .rounds = 16 }, 1);
  WgTiming before = wg_timing_from_point (point);

  before.unseen = 0.3;
  before.threads = 2;

  WgTiming after = before;

  after.seconds = after.fast_seconds = 1.4;
  g_assert_cmpint (wg_change_test_run (test, &after, &before, FALSE).standing, ==,
                   WG_STANDING_INCONCLUSIVE);
  after.threads = 1;
  g_assert_cmpint (wg_change_test_run (test, &after, &before, FALSE).standing, ==,
                   WG_STANDING_SLOWER);
}

/* The smallest change that is reported is the very one from which the verdict turns. */
static void
test_smallest_change (void)
{
  g_autoptr (GPtrArray) runs =
      make_runs ((Recipe[]){ { 1, 0, 1, 16 }, { 1, 0, 1, 16, .control = 1.5 } }, 2);
  g_autoptr (WgFindings) findings = wg_findings_new (runs, WG_DEFAULT_THRESHOLD);
  double least = 1 + g_array_index (findings->inconclusive, WgFinding, 0).smallest_change;

  g_assert_cmpfloat_with_epsilon (findings->machine_ratio, 1.5, 1e-9);
  wg_assert_contains (findings->fleet->sentence, "The machine changed");
  g_assert_cmpuint (
      count_outliers ((Recipe){ 1, 0, 1, 16 }, (Recipe){ least * 0.99, 0, 1, 16, .control = 1.5 }),
      ==, 0);
  g_assert_cmpuint (
      count_outliers ((Recipe){ 1, 0, 1, 16 }, (Recipe){ least * 1.01, 0, 1, 16, .control = 1.5 }),
      ==, 1);
}

/* In a fleet it is the machine that is judged, so only another's work excuses it. */
static void
test_fleet_conditions (void)
{
  static const struct
  {
    Recipe third;
    guint outliers;
  } cases[] = {
    { { 1.5, 0, 1, 16, 3, .control = 1.5 }, 1 },
    { { 1.5, 0, 1, 16, 3, .throttled = TRUE }, 1 },
    { { 1.5, 0, 1, 16, 3, .shared = TRUE }, 0 },
  };

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GPtrArray) runs =
          make_runs ((Recipe[]){ { 1, 0, 1, 16, 1 }, { 1, 0, 1, 16, 2 }, cases[i].third }, 3);
      g_autoptr (WgFindings) findings = wg_findings_new (runs, WG_DEFAULT_THRESHOLD);

      g_assert_cmpuint (findings->outliers->len, ==, cases[i].outliers);
    }
}

static void
test_close_variants_are_level (void)
{
  for (int clear = 0; clear < 2; clear++)
    {
      g_autoptr (GPtrArray) runs =
          make_runs (&(Recipe){ .seconds = 1, .noise = 0.05, .points = 1, .rounds = 16 }, 1);
      WgMeasurement *rival = make_point (
          &(Recipe){ .seconds = clear ? 1.5 : 1, .noise = 0.05, .points = 1, .rounds = 16 }, 1);

      wg_measurement_set_text (&rival->variant, "blas");
      wg_results_put (runs->pdata[0], 1, rival);

      g_autoptr (GPtrArray) sweeps = wg_sweeps_new (runs);
      g_autofree char *sentence = wg_summary_describe (sweeps);

      wg_assert_contains (sentence, clear ? "is fastest" : "are level");
    }
}

int
main (int argc, char **argv)
{
  g_autoptr (GRand) source = g_rand_new_with_seed (1);

  noise_source = source;
  wg_test_init (&argc, &argv);
  g_test_add_func ("/verdicts/student", test_student);
  g_test_add_func ("/verdicts/interval-covers", test_interval_covers);
  g_test_add_func ("/verdicts/false-alarms", test_false_alarms);
  g_test_add_func ("/verdicts/slowdowns-are-found", test_slowdowns_are_found);
  g_test_add_func ("/verdicts/exported-runs", test_exported_runs);
  g_test_add_func ("/verdicts/standings", test_standings);
  g_test_add_func ("/verdicts/fewer-threads", test_fewer_threads);
  g_test_add_func ("/verdicts/smallest-change", test_smallest_change);
  g_test_add_func ("/verdicts/fleet-conditions", test_fleet_conditions);
  g_test_add_func ("/verdicts/close-variants-are-level", test_close_variants_are_level);
  return g_test_run ();
}
