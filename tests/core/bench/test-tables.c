/* The tables of presets, variants and back ends agree with one another, and are obeyed. */
#include "bench/wg-schedule.h"
#include "machine/wg-backend-info.h"
#include "support/wg-test.h"

/* Gives the variant of each point, as "cpu:naive cuda:naive". */
static char *
list_points (WgBenchOptions options)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (WgSchedule) schedule = wg_schedule_new (&options, &error);
  GString *text = g_string_new (NULL);

  g_assert_no_error (error);
  for (guint i = 0; i < schedule->points->len; i++)
    {
      const WgPoint *point = &g_array_index (schedule->points, WgPoint, i);

      g_string_append_printf (text, "%s%s:%s", i > 0 ? " " : "", point->device->backend->name,
                              point->variant->name);
    }
  return g_string_free (text, FALSE);
}

static void
test_qualified_variants (void)
{
  static const struct
  {
    const char *typed;
    const char *points;
  } cases[] = {
    { "naive", "cpu:naive cuda:naive" },
    { "cpu:naive", "cpu:naive" },
    { "cuda:naive,simd", "cpu:simd cuda:naive" },
  };

  if (!wg_test_simulate_gpus ("A100"))
    return;
  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *points = list_points (
          (WgBenchOptions){ .target = "matmul", .sizes = "8", .variants = cases[i].typed });

      g_assert_cmpstr (points, ==, cases[i].points);
    }
}

static void
test_unknown_qualified_variant (void)
{
  const WgBenchOptions options = { .target = "matmul", .devices = "cpu", .variants = "cpu:naiv" };
  g_autoptr (GError) error = NULL;

  g_assert_null (wg_schedule_new (&options, &error));
  g_assert_error (error, WG_ERROR, WG_ERROR_USAGE);
  wg_assert_contains (error->message, "Did you mean “cpu:naive”?");
}

static void
test_shortlists (void)
{
  if (!wg_test_simulate_gpus ("A100"))
    return;

  g_autofree char *quick = list_points ((WgBenchOptions){ .target = "quick", .sizes = "8" });
  g_autofree char *blocks =
      list_points ((WgBenchOptions){ .target = "block-size", .block_sizes = "4" });

  wg_assert_contains (quick, "cuda:naive cuda:shared cuda:warp-tiles");
  wg_assert_contains (quick, "cuda:kernel");
  g_assert_cmpstr (blocks, ==, "cpu:naive cpu:simd cuda:coalesced");
}

/* Scheduling fails for a variant that does not exist. */
static void
assert_variants_exist (const char *workloads, const char *devices, const char *variants)
{
  g_autofree char *points = list_points ((WgBenchOptions){
      .target = workloads, .devices = devices, .variants = variants, .sizes = "8" });

  g_assert_cmpstr (points, !=, "");
}

static void
test_presets_are_sound (void)
{
  if (!wg_test_simulate_gpus ("A100"))
    return;
  for (const WgPreset *preset = wg_presets; preset->name != NULL; preset++)
    {
      const WgWorkload *workload = wg_preset_get_main_workload (preset);

      g_assert_null (wg_workload_find (preset->name));
      assert_variants_exist (preset->name, NULL, NULL);
      assert_variants_exist (preset->defaults.target, NULL, preset->shortlist);
      if (preset->defaults.calls != NULL)
        {
          g_assert_true (workload->can_loop);
          g_assert_cmpstr (preset->defaults.target, ==, workload->name);
        }
    }
}

static void
test_peak_variants_exist (void)
{
  if (!wg_test_simulate_gpus ("A100"))
    return;
  for (const WgBackendInfo *backend = wg_backend_infos; backend->name != NULL; backend++)
    {
      if (wg_device_find (backend->name, NULL) == NULL)
        continue;
      for (WgPeak peak = 0; peak < WG_N_PEAKS; peak++)
        assert_variants_exist (peak == WG_PEAK_BANDWIDTH ? "copy" : "matmul", backend->name,
                               backend->peak_variants[peak]);
    }
}

int
main (int argc, char **argv)
{
  wg_test_init (&argc, &argv);
  g_test_add_func ("/tables/qualified-variants", test_qualified_variants);
  g_test_add_func ("/tables/unknown-qualified-variant", test_unknown_qualified_variant);
  g_test_add_func ("/tables/shortlists", test_shortlists);
  g_test_add_func ("/tables/presets-are-sound", test_presets_are_sound);
  g_test_add_func ("/tables/peak-variants-exist", test_peak_variants_exist);
  return g_test_run ();
}
