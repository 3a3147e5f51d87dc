/* Fuzzes files of results and tables of timings, through to their charts and comparisons. */
#include "fuzz/wg-fuzz.h"
#include "plot/wg-fleet-plot.h"
#include "results/wg-charting.h"
#include "results/wg-outliers.h"
#include "results/wg-summary.h"

/* Drawing is slow, so only some inputs get that far. */
#define DRAW_ONE_IN 16

static void
check_round_trip (const WgResults *run)
{
  g_autoptr (GString) text = g_string_new (NULL);

  wg_results_append_start (run, FALSE, text);
  for (guint i = 0; i < run->measurements->len; i++)
    {
      g_auto (GStrv) facts = wg_summary_list_facts (wg_results_get (run, i));

      g_assert_cmpuint (g_strv_length (facts) % 2, ==, 0);
      wg_results_append_point (run, wg_results_get (run, i), FALSE, text);
    }

  g_autoptr (GError) error = NULL;
  g_autoptr (WgResults) again = wg_results_parse (text->str, text->len, &error);

  g_assert_no_error (error);
  g_assert_cmpuint (again->measurements->len, ==, run->measurements->len);
}

static void
draw (const WgChart *chart, const WgFleet *fleet)
{
  cairo_surface_t *surface = cairo_image_surface_create (CAIRO_FORMAT_A1, 1, 1);
  cairo_t *cr = cairo_create (surface);
  const WgTheme *theme = wg_theme_get (FALSE, FALSE);

  wg_chart_plot_draw (cr, 640, 400, &(WgChartPlot){ .chart = chart, .theme = theme });
  wg_fleet_plot_draw (cr, 640, 400, &(WgFleetPlot){ .fleet = fleet, .theme = theme });
  g_assert_cmpint (cairo_status (cr), ==, CAIRO_STATUS_SUCCESS);
  cairo_destroy (cr);
  cairo_surface_destroy (surface);
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (WgResults) run = wg_results_parse ((const char *) data, size, &error);
  g_autoptr (GPtrArray) runs = g_ptr_array_new ();

  wg_fuzz_check_outcome (run, error);
  if (run == NULL)
    return 0;
  check_round_trip (run);
  for (size_t i = 0; i <= size % 3; i++)
    g_ptr_array_add (runs, run);
  wg_charting_adopt_timings (runs, size % 2 == 0 ? "matmul" : NULL);

  g_autoptr (WgChart) chart =
      wg_charting_build (runs, &(WgChartOptions){ .mode = (WgChartMode) (size % WG_N_MODES) });
  g_autoptr (WgFindings) findings = wg_findings_new (runs, WG_DEFAULT_THRESHOLD);

  if (size % DRAW_ONE_IN == 0)
    draw (chart, findings->fleet);
  return 0;
}
