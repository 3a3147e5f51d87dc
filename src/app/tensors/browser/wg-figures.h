/* The figures of a scan or of a comparison, as the table's columns and the panels' rows show them.
 */
#pragma once

#include <gtk/gtk.h>

typedef enum
{
  WG_FIGURE_COUNT,
  WG_FIGURE_FAULTS, /* a count that is alarming unless it is 0 */
  WG_FIGURE_NUMBER,

} WgFigureKind;

/* A table of them ends with a NULL title. */
typedef struct
{
  const char *title; /* marked with N_() */
  WgFigureKind kind;
  double (*get) (const void *record);            /* NaN if there is none */
  const char *(*get_exact) (const void *record); /* optional */
  gboolean in_table;
} WgFigure;

extern const WgFigure wg_stats_figures[]; /* of a WgStats */
extern const WgFigure wg_diff_figures[];  /* of a WgDiff */

/* Sets the text and the style of a table's cell. A NULL @record is not known yet. */
void wg_figure_show_briefly (const WgFigure *self, const void *record, GtkInscription *cell);

/* Gives @grid a row for each of @figures, the first time, and shows @record in them. */
void wg_figures_show (const WgFigure *figures, const void *record, GtkGrid *grid);

void wg_widget_set_css_class (void *widget, const char *name, gboolean wanted);

/* The finite number that is typed in @entry, with a decimal point or comma; otherwise NaN. */
double wg_entry_get_number (GtkEditable *entry);
