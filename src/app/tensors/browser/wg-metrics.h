/* The metrics of a scan or of a comparison, as the table's columns and the panels' rows show them.
 */
#pragma once

#include <gtk/gtk.h>

typedef enum
{
  WG_METRIC_COUNT,
  WG_METRIC_FAULTS, /* a count that is alarming unless it is 0 */
  WG_METRIC_NUMBER,

} WgMetricKind;

/* A table of them ends with a NULL title. */
typedef struct
{
  const char *title; /* marked with N_() */
  WgMetricKind kind;
  double (*get) (const void *record);            /* NaN if there is none */
  const char *(*get_exact) (const void *record); /* optional */
  gboolean in_table;
} WgMetric;

extern const WgMetric wg_stats_metrics[]; /* of a WgStats */
extern const WgMetric wg_diff_metrics[];  /* of a WgDiff */

/* Sets the text and the style of a table's cell. A NULL @record is not known yet. */
void wg_metric_show_briefly (const WgMetric *self, const void *record, GtkInscription *cell);

/* Gives @grid a row for each of @metrics, the first time, and shows @record in them. */
void wg_metrics_show (const WgMetric *metrics, const void *record, GtkGrid *grid);

void wg_widget_set_css_class (void *widget, const char *name, gboolean wanted);

/* The finite number that is typed in @entry, with a decimal point or comma; otherwise NaN. */
double wg_entry_get_number (GtkEditable *entry);
