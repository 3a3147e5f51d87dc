/* A chart's legend: its series in columns under the panels. */
#include <math.h>

#include "plot/wg-chart-parts.h"

#define ROW_HEIGHT 19
#define SWATCH_WIDTH 36 /* the sample of the line, and the gap after it */
#define COLUMN_GAP 14
#define MIN_COLUMN_WIDTH 170 /* when labels have to be shortened */
#define MAX_HEIGHT_SHARE 0.4

/* Entries fill each column downwards. */
typedef struct
{
  guint rows;
  guint n_shown;
  double *column_widths;
} Arrangement;

/* A panel of rows names its series itself, so only those that are drawn as lines are listed. */
static GPtrArray *
list_entries (const WgChart *chart)
{
  g_autoptr (GHashTable) drawn_as_lines = g_hash_table_new (NULL, NULL);
  GPtrArray *entries = g_ptr_array_new ();

  for (guint i = 0; i < chart->panels->len; i++)
    {
      const WgChartPanel *panel = chart->panels->pdata[i];

      if (panel->kind != WG_PANEL_LINES)
        continue;
      for (guint j = 0; j < panel->curves->len; j++)
        {
          const WgCurve *curve = panel->curves->pdata[j];

          g_hash_table_add (drawn_as_lines, (void *) curve->series);
        }
    }
  for (guint i = 0; i < chart->series->len; i++)
    if (g_hash_table_contains (drawn_as_lines, chart->series->pdata[i]))
      g_ptr_array_add (entries, chart->series->pdata[i]);
  return entries;
}

/* Finds the fewest rows in which entries of these @widths fit, and sets @column_widths. */
static guint
find_fewest_rows (const double *widths, guint count, double room, double *column_widths)
{
  for (guint rows = 1;; rows++)
    {
      double total = 0;

      for (guint first = 0; first < count; first += rows)
        {
          double widest = 0;

          for (guint i = first; i < MIN (first + rows, count); i++)
            widest = fmax (widest, widths[i]);
          column_widths[first / rows] = fmin (widest, room);
          total += column_widths[first / rows];
        }
      if (total <= room || rows >= count)
        return rows;
    }
}

/* If the whole labels need too many rows, the columns become equal, which shortens the labels. If
 * that is not enough, the last entries are left out. */
static void
arrange (Arrangement *self, cairo_t *cr, const GPtrArray *entries, WgRect box)
{
  guint count = entries->len;
  guint max_rows = (guint) MAX (box.height * MAX_HEIGHT_SHARE / ROW_HEIGHT, 1);
  g_autofree double *widths = g_new0 (double, count);

  for (guint i = 0; i < count; i++)
    {
      const WgSeries *series = entries->pdata[i];

      widths[i] =
          SWATCH_WIDTH + COLUMN_GAP
          + wg_label_measure (cr, &(WgLabelStyle){ .size = WG_AXIS_FONT }, series->label, NULL);
    }
  self->rows = find_fewest_rows (widths, count, box.width + COLUMN_GAP, self->column_widths);
  self->n_shown = count;
  if (self->rows <= max_rows)
    return;

  guint max_columns = (guint) MAX (box.width / MIN_COLUMN_WIDTH, 1);
  guint columns = MIN ((count + max_rows - 1) / max_rows, max_columns);

  self->rows = MIN ((count + columns - 1) / columns, max_rows);
  /* The last slot then says how many are left out. */
  if (self->rows * columns < count)
    self->n_shown = self->rows * columns - 1;
  for (guint i = 0; i < columns; i++)
    self->column_widths[i] = box.width / columns;
}

/* A hidden series has no swatch, and its label is struck through. */
static void
draw_entry (const WgChartPlot *plot, cairo_t *cr, const WgSeries *series, WgRect box)
{
  const WgTheme *theme = plot->theme;
  WgLabelStyle style = { .size = WG_AXIS_FONT,
                         .color = series->hidden ? theme->dim_text : theme->text,
                         .align_y = 0.5,
                         .max_width = MAX (box.width - SWATCH_WIDTH, 1) };
  double middle = box.y + box.height / 2;
  double label_x = box.x + SWATCH_WIDTH - 2;
  double width = wg_label_draw (cr, &style, label_x, middle, series->label);

  if (series->hidden)
    wg_draw_rule (cr, theme->dim_text, label_x, middle, label_x + width, middle);
  else
    {
      wg_series_set_line (series, cr, theme);
      cairo_move_to (cr, box.x, middle);
      cairo_line_to (cr, box.x + SWATCH_WIDTH - 8, middle);
      cairo_stroke (cr);
      wg_series_draw_marker (series, cr, theme, box.x + (SWATCH_WIDTH - 8) / 2.0, middle,
                             series->companion);
    }
  box.width = width + SWATCH_WIDTH;
  wg_chart_plot_add_region (plot, box, series, NULL);
}

static void
draw_number_left_out (const WgChartPlot *plot, cairo_t *cr, guint count, WgRect box)
{
  WgLabelStyle style = { .size = WG_AXIS_FONT, .color = plot->theme->dim_text, .align_y = 0.5 };
  g_autofree char *text = g_strdup_printf (_ ("and %u more"), count);

  wg_label_draw (cr, &style, box.x, box.y + box.height / 2, text);
}

void
wg_chart_legend_draw (const WgChartPlot *plot, cairo_t *cr, WgRect *box)
{
  g_autoptr (GPtrArray) entries = list_entries (plot->chart);
  g_autofree double *column_widths = g_new0 (double, entries->len + 1);
  Arrangement arrangement = { .column_widths = column_widths };
  WgRect slot = { .x = box->x, .height = ROW_HEIGHT };

  if (entries->len == 0)
    return;
  arrange (&arrangement, cr, entries, *box);
  box->height -= arrangement.rows * ROW_HEIGHT + 8;

  for (guint i = 0; i < MIN (arrangement.n_shown + 1, entries->len); i++)
    {
      guint row = i % arrangement.rows;

      if (i > 0 && row == 0)
        slot.x += slot.width;
      slot.y = box->y + box->height + 6 + row * ROW_HEIGHT;
      slot.width = column_widths[i / arrangement.rows];
      if (i < arrangement.n_shown)
        draw_entry (plot, cr, entries->pdata[i], slot);
      else
        draw_number_left_out (plot, cr, entries->len - arrangement.n_shown, slot);
    }
}

int
wg_chart_legend_suggest_height (const WgChart *chart)
{
  const guint usual_columns = 3;
  const guint max_rows = 12;
  g_autoptr (GPtrArray) entries = list_entries (chart);

  return ROW_HEIGHT * (int) MIN (entries->len / usual_columns, max_rows);
}
