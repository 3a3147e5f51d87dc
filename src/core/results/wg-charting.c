/* Turns sweeps into a chart's panels, curves and legend. */
#include "results/wg-charting.h"

#include <math.h>

#include "base/wg-format.h"
#include "results/wg-charting-axes.h"
#include "results/wg-summary.h"

#define MAX_PANELS 16
#define MAX_CURVES 256
#define MAX_SENTENCES 2
#define MAX_ROOFS 8
#define MAX_TIMELINES 4

const char *const wg_chart_mode_names[] = { "time",  "throughput", "speedup",
                                            "share", "roofline",   NULL };

/* Which of a point's times a curve shows. */
typedef enum
{
  READING_KERNEL,
  READING_END_TO_END,
  READING_UNSYNCHRONIZED,
} Reading;

typedef struct
{
  WgChart *chart;
  const WgChartOptions *options;
  GHashTable *styles; /* labels to styles */
  GHashTable *series; /* labels to WgSeries */
  const WgSweep *baseline;
  int64_t only_size; /* or 0 */
} Builder;

/* Every sweep gets its style whatever the mode or workload shown, so that its colour stays. */
static guint
get_style (Builder *self, const char *label)
{
  if (!g_hash_table_contains (self->styles, label))
    g_hash_table_insert (self->styles, g_strdup (label),
                         GUINT_TO_POINTER (g_hash_table_size (self->styles)));
  return GPOINTER_TO_UINT (g_hash_table_lookup (self->styles, label));
}

static char *
label_reading (const char *label, Reading reading)
{
  if (reading == READING_END_TO_END)
    return g_strdup_printf (_ ("%s, with transfers"), label);
  if (reading == READING_UNSYNCHRONIZED)
    return g_strdup_printf (_ ("%s, not synchronised"), label);
  return g_strdup (label);
}

static const WgSeries *
get_series (Builder *self, const WgSweep *sweep, Reading reading)
{
  g_autofree char *own = self->options->mode == WG_MODE_ROOFLINE
                             ? g_strdup_printf (_ ("%s: %s"), sweep->first->workload, sweep->label)
                             : g_strdup (sweep->label);
  g_autofree char *label = label_reading (own, reading);
  WgSeries *series = g_hash_table_lookup (self->series, label);

  if (series == NULL)
    {
      series = wg_chart_add_series (self->chart, label, get_style (self, own));
      series->companion = reading != READING_KERNEL;
      series->hidden =
          self->options->hidden != NULL && g_hash_table_contains (self->options->hidden, label);
      g_hash_table_insert (self->series, series->label, series);
    }
  return series;
}

/* Turns a time of @seconds per call into the value that the chart's mode shows. */
static double
convert (const Builder *self, const WgMeasurement *point, double seconds)
{
  const WgMeasurement *base;

  switch (self->options->mode)
    {
    case WG_MODE_THROUGHPUT:
      return wg_measurement_get_rate (point) * point->seconds / seconds;
    case WG_MODE_SPEEDUP:
      base = self->baseline != NULL ? wg_sweep_find (self->baseline, point->extent) : NULL;
      return base != NULL ? base->seconds / seconds : NAN;
    case WG_MODE_SHARE:
      return wg_measurement_get_share (point) * point->seconds / seconds;
    case WG_MODE_ROOFLINE:
      return wg_measurement_count_flops (point) > 0 ? wg_measurement_count_flops (point) / seconds
                                                    : NAN;
    case WG_MODE_TIME:
    default:
      return point->calls > 0 ? seconds * (double) point->calls : seconds;
    }
}

static WgChartPoint
make_point (const Builder *self, const WgSweep *sweep, WgMeasurement *point, Reading reading)
{
  WgChartPoint made = { .x = (double) point->size,
                        .y = NAN,
                        .low = NAN,
                        .high = NAN,
                        .cold = NAN,
                        .measurement = point,
                        .run = sweep->run };

  if (self->options->mode == WG_MODE_ROOFLINE)
    made.x = wg_measurement_count_flops (point) / wg_measurement_count_bytes (point);
  if (reading == READING_END_TO_END)
    made.y = point->end_to_end_seconds != point->seconds
                 ? convert (self, point, point->end_to_end_seconds)
                 : NAN;
  else if (point->calls > 0)
    {
      double total =
          reading == READING_KERNEL ? point->total_seconds : point->unsynchronized_seconds;

      made.y = convert (self, point, total / (double) point->calls);
    }
  else
    {
      double fast = convert (self, point, point->seconds_low);
      double slow = convert (self, point, point->seconds_high);

      made.y = convert (self, point, point->seconds);
      made.low = fmin (fast, slow);
      made.high = fmax (fast, slow);
      made.cold = self->options->mode == WG_MODE_TIME ? point->first_call_seconds : NAN;
    }
  return made;
}

static void
add_curve (Builder *self, WgChartPanel *panel, const WgSweep *sweep, Reading reading)
{
  WgCurve *curve = NULL;

  for (guint i = 0; i < sweep->points->len && panel->curves->len < MAX_CURVES; i++)
    {
      WgMeasurement *point = sweep->points->pdata[i];
      WgChartPoint made = make_point (self, sweep, point, reading);
      gboolean shows_fault =
          reading == READING_KERNEL && point->status != WG_STATUS_OK
          && (panel->kind == WG_PANEL_ROWS || point->status != WG_STATUS_SKIPPED);

      if ((self->only_size > 0 && point->size != self->only_size) || !(made.x > 0)
          || !(isfinite (made.y) || shows_fault))
        continue;
      if (curve == NULL)
        curve = wg_panel_add_curve (panel, get_series (self, sweep, reading));
      g_array_append_val (curve->points, made);
    }
}

static gboolean
is_named (const WgSweep *sweep, const char *name)
{
  g_autofree char *both = g_strconcat (sweep->first->device, "/", sweep->first->variant, NULL);

  return g_strv_contains (
      (const char *[]){ sweep->label, sweep->first->variant, sweep->first->device, both, NULL },
      name);
}

static gboolean
is_better_baseline (const WgSweep *sweep, const WgSweep *other)
{
  if (wg_sweep_is_cpu (sweep) != wg_sweep_is_cpu (other))
    return wg_sweep_is_cpu (sweep);
  return wg_sweep_get_largest (sweep)->size > wg_sweep_get_largest (other)->size;
}

/* Chooses the sweep with that @name, or else the one on the CPU that reaches the largest size. */
static const WgSweep *
choose_baseline (GPtrArray *group, const char *name)
{
  const WgSweep *chosen = NULL;

  for (guint i = 0; i < group->len; i++)
    {
      const WgSweep *sweep = group->pdata[i];
      const WgMeasurement *largest = wg_sweep_get_largest (sweep);

      if (largest == NULL)
        continue;
      if (name != NULL && is_named (sweep, name))
        return sweep;
      if (chosen == NULL || is_better_baseline (sweep, chosen))
        chosen = sweep;
    }
  return chosen;
}

static void
add_panel (Builder *self, GPtrArray *group, const char *title)
{
  WgChartPanel *panel =
      wg_chart_add_panel (self->chart, self->only_size > 0 ? WG_PANEL_ROWS : WG_PANEL_LINES, title);

  wg_panel_set_axes (panel, self->options->mode, group->pdata[0], self->baseline);
  for (guint i = 0; i < MIN (group->len, MAX_CURVES); i++)
    {
      const WgSweep *sweep = group->pdata[i];

      add_curve (self, panel, sweep, READING_KERNEL);
      if (self->options->mode == WG_MODE_SHARE || !wg_sweep_is_gpu (sweep))
        continue;
      if (sweep->first->calls > 0)
        add_curve (self, panel, sweep, READING_UNSYNCHRONIZED);
      else if (wg_sweeps_find_best (group, sweep) == sweep)
        add_curve (self, panel, sweep, READING_END_TO_END);
    }
}

/* Adds a panel of lines for a workload. A loop of calls, or a workload with only one size, gets a
 * panel of rows for each size instead. */
static void
add_group (Builder *self, GPtrArray *group)
{
  const WgSweep *first = group->pdata[0];
  gboolean one_size = TRUE;

  self->baseline = choose_baseline (group, self->options->baseline);
  for (guint i = 0; i < group->len; i++)
    {
      const WgSweep *sweep = group->pdata[i];

      one_size &= sweep->points->len == 1 && sweep->first->size == first->first->size;
    }
  self->only_size = 0;
  if (!one_size && first->first->calls == 0)
    add_panel (self, group, wg_sweep_get_title (first));
  else
    for (guint i = 0; i < first->points->len && self->chart->panels->len < MAX_PANELS; i++)
      {
        const WgMeasurement *point = first->points->pdata[i];
        g_autofree char *size = wg_measurement_format_size (point);
        g_autofree char *calls = wg_format_count (point->calls);
        g_autofree char *title =
            point->calls > 0
                ? g_strdup_printf (_ ("%s times x + x, side %s"), calls, size)
                : g_strdup_printf (_ ("%s, size %s"), wg_sweep_get_title (first), size);

        self->only_size = point->size;
        add_panel (self, group, title);
      }
}

static void
add_timelines (Builder *self, GPtrArray *group)
{
  const WgSweep *best = wg_sweeps_find_best (group, NULL);
  WgChartPanel *panel = NULL;

  for (guint i = 0;
       best != NULL && i < group->len && (panel == NULL || panel->curves->len < MAX_TIMELINES); i++)
    {
      const WgSweep *sweep = group->pdata[i];
      const WgMeasurement *point = wg_sweep_find (sweep, wg_sweep_get_largest (best)->extent);

      if (point == NULL || point->timeline == NULL || !wg_sweep_same_device (sweep, best))
        continue;
      if (panel == NULL)
        {
          g_autofree char *title =
              g_strdup_printf (_ ("Timeline of one call, size %lld"), (long long) point->size);

          panel = wg_chart_add_panel (self->chart, WG_PANEL_TIMELINE, title);
        }

      WgChartPoint made = make_point (self, sweep, (WgMeasurement *) point, READING_KERNEL);

      g_array_append_val (
          wg_panel_add_curve (panel, get_series (self, sweep, READING_KERNEL))->points, made);
    }
}

static void
add_roof (WgChartPanel *panel, const WgSweep *sweep)
{
  const WgMeasurement *point = wg_sweep_get_largest (sweep);

  if (point == NULL || isnan (point->peak_gflops) || panel->roofs->len >= MAX_ROOFS)
    return;

  WgRoof roof = { .label = NULL,
                  .flop_rate = point->peak_gflops * 1e9,
                  .byte_rate = point->peak_gbps * 1e9 };

  for (guint i = 0; i < panel->roofs->len; i++)
    if (g_array_index (panel->roofs, WgRoof, i).flop_rate == roof.flop_rate)
      return;

  g_autofree char *rate = wg_quantity_format (WG_QUANTITY_FLOP_RATE, roof.flop_rate);

  roof.label = g_strdup_printf (_ ("%s: %s"), sweep->device, rate);
  g_array_append_val (panel->roofs, roof);
}

static void
add_to_roofline (Builder *self, GPtrArray *group)
{
  if (self->chart->panels->len == 0)
    {
      WgChartPanel *panel = wg_chart_add_panel (self->chart, WG_PANEL_LINES, _ ("Roofline"));

      panel->x = wg_axis_new_log (_ ("Arithmetic intensity (FLOP per byte)"), WG_QUANTITY_NUMBER);
      panel->y = wg_axis_new_log (_ ("Throughput"), WG_QUANTITY_FLOP_RATE);
      panel->placeholder = g_strdup (_ ("A roofline needs a workload that does arithmetic."));
    }
  for (guint i = 0; i < group->len; i++)
    {
      add_curve (self, self->chart->panels->pdata[0], group->pdata[i], READING_KERNEL);
      add_roof (self->chart->panels->pdata[0], group->pdata[i]);
    }
}

static char *
make_title (const WgChart *chart, GPtrArray *runs)
{
  const WgResults *run = runs->len == 1 ? runs->pdata[0] : NULL;
  const WgPreset *preset = run != NULL ? wg_preset_find (run->target) : NULL;

  if (run != NULL && *run->name != '\0')
    return g_strdup (run->name);
  if (chart->panels->len == 1)
    return g_steal_pointer (&((WgChartPanel *) chart->panels->pdata[0])->title);
  if (run == NULL || *run->host == '\0')
    return g_strdup (_ ("Benchmarks"));

  const char *subject =
      preset != NULL && !preset->is_general ? _ (preset->title) : _ ("Benchmarks");

  return g_strdup_printf (_ ("%s on %s"), subject, run->host);
}

static void
add_sentence (WgChart *chart, GPtrArray *group)
{
  g_autofree char *before = chart->sentence;
  g_autofree char *sentence = wg_summary_describe (group);

  chart->sentence =
      before != NULL ? g_strjoin (" ", before, sentence, NULL) : g_steal_pointer (&sentence);
}

WgChart *
wg_charting_build (GPtrArray *runs, const WgChartOptions *options)
{
  g_autoptr (GPtrArray) sweeps = wg_sweeps_new (runs);
  g_autoptr (GPtrArray) groups = wg_sweeps_group (sweeps);
  g_autoptr (GPtrArray) shown = g_ptr_array_new ();
  g_autoptr (GHashTable) styles = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GHashTable) series = g_hash_table_new (g_str_hash, g_str_equal);
  Builder self = {
    .chart = wg_chart_new (), .options = options, .styles = styles, .series = series
  };

  for (guint i = 0; i < runs->len; i++)
    g_ptr_array_add (self.chart->runs, wg_results_ref (runs->pdata[i]));
  for (guint i = 0; options->mode != WG_MODE_ROOFLINE && i < sweeps->len; i++)
    get_style (&self, ((WgSweep *) sweeps->pdata[i])->label);

  guint described = 0;

  for (guint i = 0; i < groups->len && self.chart->panels->len < MAX_PANELS; i++)
    {
      GPtrArray *group = groups->pdata[i];

      if (options->workload != NULL
          && !g_str_equal (((WgSweep *) group->pdata[0])->first->workload, options->workload))
        continue;
      g_ptr_array_extend (shown, group, NULL, NULL);
      if (options->mode == WG_MODE_ROOFLINE)
        add_to_roofline (&self, group);
      else
        {
          add_group (&self, group);
          add_timelines (&self, group);
        }
      if (described++ < MAX_SENTENCES)
        add_sentence (self.chart, group);
    }
  self.chart->title = make_title (self.chart, runs);
  self.chart->problems = wg_summary_list_problems (runs, shown);
  self.chart->caption = wg_summary_caption (runs, shown);
  return self.chart;
}

gboolean
wg_charting_has_baseline (GPtrArray *runs, const char *baseline)
{
  g_autoptr (GPtrArray) sweeps = wg_sweeps_new (runs);

  for (guint i = 0; i < sweeps->len; i++)
    if (is_named (sweeps->pdata[i], baseline))
      return TRUE;
  return FALSE;
}
