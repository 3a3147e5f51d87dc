/* Lays out a chart's headings, panels, legend and caption. */
#include <math.h>

#include "plot/wg-chart-parts.h"

#define MARGIN 16
#define GAP 18
#define LEGEND_ROW 19
#define SWATCH 36

/* Draws a paragraph at the top or the bottom of @box, and takes its room out of @box. */
static void
draw_paragraph (cairo_t *cr, WgLabelStyle style, const char *text, gboolean at_bottom, WgBox *box)
{
  double height;

  if (text == NULL || *text == '\0')
    return;
  style.max_width = box->width;
  wg_label_measure (cr, &style, text, &height);
  wg_label_draw (cr, &style, box->x, at_bottom ? box->y + box->height - height : box->y, text);
  box->y += at_bottom ? 0 : height + 4;
  box->height -= height + 4;
}

/* Rows name their series themselves, so only those drawn as lines need the legend. */
static GPtrArray *
list_legend (const WgChart *chart)
{
  g_autoptr (GHashTable) lined = g_hash_table_new (NULL, NULL);
  GPtrArray *entries = g_ptr_array_new ();

  for (guint i = 0; i < chart->panels->len; i++)
    {
      const WgChartPanel *panel = chart->panels->pdata[i];

      for (guint j = 0; panel->kind == WG_PANEL_LINES && j < panel->curves->len; j++)
        g_hash_table_add (lined, (void *) ((WgCurve *) panel->curves->pdata[j])->series);
    }
  for (guint i = 0; i < chart->series->len; i++)
    if (g_hash_table_contains (lined, chart->series->pdata[i]))
      g_ptr_array_add (entries, chart->series->pdata[i]);
  return entries;
}

static void
draw_entry (const WgChartPlot *plot, cairo_t *cr, const WgSeries *series, WgBox box)
{
  const WgTheme *theme = plot->theme;
  WgLabelStyle style = { .size = WG_AXIS_FONT,
                         .color = series->hidden ? theme->dim_text : theme->text,
                         .align_x = 0,
                         .align_y = 0.5,
                         .max_width = MAX (box.width - SWATCH, 1) };
  double middle = box.y + box.height / 2;
  double width = wg_label_draw (cr, &style, box.x + SWATCH - 2, middle, series->label);

  if (series->hidden)
    wg_draw_rule (cr, theme->dim_text, box.x + SWATCH - 2, middle, box.x + SWATCH - 2 + width,
                  middle);
  else
    {
      wg_series_set_line (series, cr, theme);
      cairo_move_to (cr, box.x, middle);
      cairo_line_to (cr, box.x + SWATCH - 8, middle);
      cairo_stroke (cr);
      wg_series_draw_marker (series, cr, theme, box.x + (SWATCH - 8) / 2.0, middle,
                             series->companion);
    }
  box.width = width + SWATCH;
  wg_chart_plot_add_region (plot, box, series, NULL);
}

/* Finds the fewest rows in which the entries fit, filling each column downwards. */
static guint
fit_legend (const double *widths, guint count, double room, double *columns)
{
  for (guint rows = 1;; rows++)
    {
      double total = 0;

      for (guint first = 0; first < count; first += rows)
        {
          double widest = 0;

          for (guint i = first; i < MIN (first + rows, count); i++)
            widest = fmax (widest, widths[i]);
          total += columns[first / rows] = fmin (widest, room);
        }
      if (total <= room || rows >= count)
        return rows;
    }
}

static void
draw_legend (const WgChartPlot *plot, cairo_t *cr, WgBox *box)
{
  g_autoptr (GPtrArray) entries = list_legend (plot->chart);
  guint count = entries->len;
  guint most_rows = (guint) MAX (box->height * 0.4 / LEGEND_ROW, 1);
  g_autofree double *widths = g_new0 (double, count + 1);
  g_autofree double *columns = g_new0 (double, count + 1);

  if (count == 0 || (plot->bare && plot->regions == NULL))
    return;
  for (guint i = 0; i < count; i++)
    widths[i] = SWATCH + 14
                + wg_label_measure (cr, &(WgLabelStyle){ .size = WG_AXIS_FONT },
                                    ((WgSeries *) entries->pdata[i])->label, NULL);

  guint rows = fit_legend (widths, count, box->width + 14, columns);
  guint shown = count;

  /* Where they do not fit, shorten the labels; then leave some out, and say how many. */
  if (rows > most_rows)
    {
      guint across = MIN ((count + most_rows - 1) / most_rows, (guint) MAX (box->width / 170, 1));

      rows = MIN ((count + across - 1) / across, most_rows);
      shown = rows * across < count ? rows * across - 1 : count;
      for (guint i = 0; i < across; i++)
        columns[i] = box->width / across;
    }
  box->height -= rows * LEGEND_ROW + 8;

  WgBox entry = { .x = box->x, .y = 0, .width = 0, .height = LEGEND_ROW };

  for (guint i = 0; i < MIN (shown + 1, count); i++)
    {
      g_autofree char *rest = i < shown ? NULL : g_strdup_printf (_ ("and %u more"), count - shown);

      entry.x += i > 0 && i % rows == 0 ? entry.width : 0;
      entry.y = box->y + box->height + 6 + i % rows * LEGEND_ROW;
      entry.width = columns[i / rows];
      if (rest == NULL)
        draw_entry (plot, cr, entries->pdata[i], entry);
      else
        wg_label_draw (cr,
                       &(WgLabelStyle){ .size = WG_AXIS_FONT,
                                        .color = plot->theme->dim_text,
                                        .align_x = 0,
                                        .align_y = 0.5 },
                       entry.x, entry.y + LEGEND_ROW / 2.0, rest);
    }
}

static void
draw_panel (const WgChartPlot *plot, cairo_t *cr, const WgChartPanel *panel, WgBox box)
{
  const char *title = panel->title == NULL && plot->bare ? plot->chart->title : panel->title;
  WgLabelStyle quiet = { .size = WG_AXIS_FONT,
                         .color = plot->theme->dim_text,
                         .align_x = 0.5,
                         .align_y = 0.5,
                         .max_width = MAX (box.width - 20, 1),
                         .max_lines = 3 };

  draw_paragraph (cr, (WgLabelStyle){ .size = 13, .color = plot->theme->text, .bold = TRUE }, title,
                  FALSE, &box);
  cairo_save (cr);
  if (!(panel->kind == WG_PANEL_LINES  ? wg_lines_draw
        : panel->kind == WG_PANEL_ROWS ? wg_rows_draw
                                       : wg_timeline_draw) (plot, cr, panel, box))
    {
      wg_color_set (cr, plot->theme->faint);
      cairo_rectangle (cr, box.x, box.y, box.width, MAX (box.height, 0));
      cairo_fill (cr);
      wg_label_draw (cr, &quiet, box.x + box.width / 2, box.y + box.height / 2,
                     panel->curves->len > 0 ? _ ("Every series is hidden.") : panel->placeholder);
    }
  cairo_restore (cr);
}

static gboolean
has_only_lines (const WgChart *chart)
{
  for (guint i = 0; i < chart->panels->len; i++)
    if (((WgChartPanel *) chart->panels->pdata[i])->kind != WG_PANEL_LINES)
      return FALSE;
  return TRUE;
}

/* The number of columns that makes each panel largest at a pleasant shape. */
static guint
count_columns (const WgChart *chart, WgBox box)
{
  double aspect = has_only_lines (chart) ? 1.3 : 3.5;
  double largest = 0;
  guint count = chart->panels->len;
  guint best = 1;

  for (guint columns = 1; columns <= count; columns++)
    {
      guint rows = (count + columns - 1) / columns;
      double size = fmin (box.width / columns / aspect, box.height / rows);

      if (size > largest)
        {
          largest = size;
          best = columns;
        }
    }
  return best;
}

/* The legend is drawn first, to know its height, but the keys should reach it last. */
static int
compare_regions (const void *left, const void *right)
{
  return (((const WgChartRegion *) left)->point == NULL)
         - (((const WgChartRegion *) right)->point == NULL);
}

void
wg_chart_plot_draw (cairo_t *cr, double width, double height, void *data)
{
  const WgChartPlot *plot = data;
  const WgChart *chart = plot->chart;
  const WgTheme *theme = plot->theme;
  WgBox box = { .x = MARGIN,
                .y = MARGIN - 4,
                .width = MAX (width - 2 * MARGIN, 1),
                .height = height - 2 * MARGIN + 8 };

  if (plot->regions != NULL)
    g_array_set_size (plot->regions, 0);
  wg_color_set (cr, theme->background);
  cairo_paint (cr);
  if (!plot->bare)
    {
      draw_paragraph (cr, (WgLabelStyle){ .size = 17, .color = theme->text, .bold = TRUE },
                      chart->title, FALSE, &box);
      draw_paragraph (cr, (WgLabelStyle){ .size = 12.5, .color = theme->dim_text, .max_lines = 4 },
                      chart->sentence, FALSE, &box);
      box.y += 8;
      box.height -= 8;
    }
  if (!plot->bare || height > 340)
    draw_paragraph (cr, (WgLabelStyle){ .size = 10, .color = theme->dim_text, .max_lines = 4 },
                    chart->caption, TRUE, &box);
  if (!plot->bare)
    draw_paragraph (cr, (WgLabelStyle){ .size = 10, .color = theme->text, .max_lines = 2 },
                    chart->problems, TRUE, &box);
  draw_legend (plot, cr, &box);

  guint columns = count_columns (chart, box);
  guint rows = MAX ((chart->panels->len + columns - 1) / columns, 1);
  double across = (box.width + GAP) / columns;
  double down = (box.height + GAP / 2.0) / rows;

  for (guint i = 0; i < chart->panels->len; i++)
    {
      guint row = i / columns;

      draw_panel (plot, cr, chart->panels->pdata[i],
                  (WgBox){ .x = round (box.x + i % columns * across),
                           .y = round (box.y + row * down),
                           .width = MAX (round (across - GAP), 1),
                           .height = round (down - GAP / 2.0) });
    }
  if (plot->regions != NULL)
    g_array_sort (plot->regions, compare_regions);
}

void
wg_chart_plot_suggest_size (const WgChart *chart, int *width, int *height)
{
  guint count = MAX (chart->panels->len, 1);
  guint most_rows = 0;
  guint columns = !has_only_lines (chart) || count == 1 ? 1 + (count > 3) : count <= 4 ? 2 : 3;
  guint rows = (count + columns - 1) / columns;
  g_autoptr (GPtrArray) entries = list_legend (chart);
  int panel_height = 0;

  for (guint i = 0; i < chart->panels->len; i++)
    {
      const WgChartPanel *panel = chart->panels->pdata[i];

      most_rows = MAX (most_rows, panel->kind == WG_PANEL_ROWS ? panel->curves->len : 0);
      panel_height = panel->kind == WG_PANEL_ROWS ? panel_height : rows == 1 ? 380 : 300;
    }
  panel_height = MAX (panel_height, 70 + 36 * (int) MIN (most_rows, 40));
  *width = MAX (800, 500 * (int) columns);
  *height = 130 + panel_height * (int) rows + LEGEND_ROW * (int) MIN (entries->len / 3, 12);
}
