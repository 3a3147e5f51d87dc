/* The metrics of a scan or of a comparison. */
#include "app/tensors/browser/wg-metrics.h"

#include <math.h>

#include "base/wg-format.h"
#include "view/wg-diff.h"
#include "view/wg-stats.h"

#define GETTER(name, Record, expression)                                                           \
  static double name (const void *record)                                                          \
  {                                                                                                \
    const Record *it = record;                                                                     \
    return (double) (expression);                                                                  \
  }

/* Nothing is known of a pair that was not compared element by element. */
#define COMPARED(value)                                                                            \
  (it->status == WG_DIFF_MISMATCH || it->status == WG_DIFF_MATCH ? (double) (value) : NAN)

GETTER (get_count, WgStats, it->count)
GETTER (get_nan, WgStats, it->nan)
GETTER (get_posinf, WgStats, it->posinf)
GETTER (get_neginf, WgStats, it->neginf)
GETTER (get_zeros, WgStats, it->zeros)
GETTER (get_min, WgStats, it->min)
GETTER (get_max, WgStats, it->max)
GETTER (get_mean, WgStats, it->mean)
GETTER (get_std, WgStats, it->std)
GETTER (get_mismatches, WgDiff, COMPARED (it->mismatches))
GETTER (get_abs_error, WgDiff, wg_diff_has_errors (it) ? it->max_abs_error : NAN)
GETTER (get_rel_error, WgDiff, wg_diff_has_errors (it) ? it->max_rel_error : NAN)
GETTER (get_l2_error, WgDiff, COMPARED (it->relative_l2))

static const char *
get_min_text (const void *record)
{
  return ((const WgStats *) record)->min_text;
}

static const char *
get_max_text (const void *record)
{
  return ((const WgStats *) record)->max_text;
}

const WgMetric wg_stats_metrics[] = {
  { N_ ("Elements"), WG_METRIC_COUNT, get_count },
  { N_ ("NaN"), WG_METRIC_FAULTS, get_nan, NULL, TRUE },
  { N_ ("+inf"), WG_METRIC_FAULTS, get_posinf, NULL, TRUE },
  { N_ ("−inf"), WG_METRIC_FAULTS, get_neginf, NULL, TRUE },
  { N_ ("Zeros"), WG_METRIC_COUNT, get_zeros, NULL, TRUE },
  { N_ ("Minimum"), WG_METRIC_NUMBER, get_min, get_min_text, TRUE },
  { N_ ("Maximum"), WG_METRIC_NUMBER, get_max, get_max_text, TRUE },
  { N_ ("Mean"), WG_METRIC_NUMBER, get_mean, NULL, TRUE },
  { N_ ("Deviation"), WG_METRIC_NUMBER, get_std, NULL, TRUE },
  { NULL },
};

const WgMetric wg_diff_metrics[] = {
  { N_ ("Mismatches"), WG_METRIC_FAULTS, get_mismatches, NULL, TRUE },
  { N_ ("Largest finite error"), WG_METRIC_NUMBER, get_abs_error, NULL, TRUE },
  { N_ ("Largest relative error"), WG_METRIC_NUMBER, get_rel_error },
  { N_ ("Relative L2 error"), WG_METRIC_NUMBER, get_l2_error, NULL, TRUE },
  { NULL },
};

void
wg_widget_set_css_class (void *widget, const char *name, gboolean wanted)
{
  if (wanted)
    gtk_widget_add_css_class (widget, name);
  else
    gtk_widget_remove_css_class (widget, name);
}

static char *
format (const WgMetric *self, const void *record, double value, gboolean brief)
{
  if (record == NULL)
    return g_strdup ("");
  if (isnan (value))
    return g_strdup ("–");

  if (self->kind != WG_METRIC_NUMBER && brief && value >= 1e5)
    return wg_format_quantity (value, "");
  if (self->kind != WG_METRIC_NUMBER)
    return wg_format_count ((int64_t) fmin (value, 0x1p62));
  if (!brief && self->get_exact != NULL && *self->get_exact (record) != '\0')
    return g_utf8_make_valid (self->get_exact (record), -1);
  return wg_format_significant (value, brief ? 4 : 6);
}

static void
show (const WgMetric *self, const void *record, gboolean brief, void *widget, const char *property)
{
  double value = record != NULL ? self->get (record) : NAN;
  g_autofree char *text = format (self, record, value, brief);

  g_object_set (widget, property, text, NULL);
  wg_widget_set_css_class (widget, "fault", self->kind == WG_METRIC_FAULTS && value > 0);
  wg_widget_set_css_class (widget, "dim-label",
                           brief && self->kind != WG_METRIC_NUMBER && value == 0);
}

void
wg_metric_show_briefly (const WgMetric *self, const void *record, GtkInscription *cell)
{
  show (self, record, TRUE, cell, "text");
}

static void
add_row (GtkGrid *grid, int row, const char *title)
{
  GtkWidget *name = g_object_new (GTK_TYPE_LABEL, "label", title, "xalign", 0.0, "ellipsize",
                                  PANGO_ELLIPSIZE_END, NULL);
  GtkWidget *value = g_object_new (GTK_TYPE_LABEL, "xalign", 1.0, "hexpand", TRUE, "selectable",
                                   TRUE, "focusable", FALSE, NULL);

  gtk_widget_add_css_class (name, "dim-label");
  gtk_widget_add_css_class (value, "numeric");
  gtk_grid_attach (grid, name, 0, row, 1, 1);
  gtk_grid_attach (grid, value, 1, row, 1, 1);
}

void
wg_metrics_show (const WgMetric *metrics, const void *record, GtkGrid *grid)
{
  for (int row = 0; metrics[row].title != NULL; row++)
    {
      if (gtk_grid_get_child_at (grid, 1, row) == NULL)
        add_row (grid, row, _ (metrics[row].title));
      show (&metrics[row], record, FALSE, gtk_grid_get_child_at (grid, 1, row), "label");
    }
}

double
wg_entry_get_number (GtkEditable *entry)
{
  g_autofree char *text =
      g_strstrip (g_strdelimit (g_strdup (gtk_editable_get_text (entry)), ",", '.'));
  char *end;
  double value = g_ascii_strtod (text, &end);

  return end != text && *end == '\0' && isfinite (value) ? value : NAN;
}
