/* Lays out a chart's headings, panels, legend and caption. */
#include <math.h>

#include "plot/wg-chart-parts.h"

#define MARGIN 16
#define GAP 18
/* A bare chart that is no taller than this has no room for its caption. */
#define MIN_CAPTIONED_HEIGHT 340

typedef enum
{
  AT_TOP,
  AT_BOTTOM,
} Edge;

typedef gboolean (*PanelDrawFunc) (const WgChartPlot *plot, cairo_t *cr, const WgChartPanel *panel,
                                   WgRect box);

static const PanelDrawFunc panel_draw_funcs[] = {
  [WG_PANEL_LINES] = wg_lines_draw,
  [WG_PANEL_ROWS] = wg_rows_draw,
  [WG_PANEL_TIMELINE] = wg_timeline_draw,
};

/* Draws a paragraph at the top or the bottom of @box, and takes its room out of @box. */
static void
draw_paragraph (cairo_t *cr, WgLabelStyle style, const char *text, Edge edge, WgRect *box)
{
  double height;

  if (text == NULL || *text == '\0')
    return;
  style.max_width = box->width;
  wg_label_measure (cr, &style, text, &height);
  if (edge == AT_BOTTOM)
    wg_label_draw (cr, &style, box->x, box->y + box->height - height, text);
  else
    {
      wg_label_draw (cr, &style, box->x, box->y, text);
      box->y += height + 4;
    }
  box->height -= height + 4;
}

static void
draw_placeholder (const WgChartPlot *plot, cairo_t *cr, const WgChartPanel *panel, WgRect box)
{
  const char *text = panel->curves->len > 0 ? _ ("Every series is hidden.") : panel->placeholder;
  WgLabelStyle style = { .size = WG_AXIS_FONT,
                         .color = plot->theme->dim_text,
                         .align_x = 0.5,
                         .align_y = 0.5,
                         .max_width = MAX (box.width - 20, 1),
                         .max_lines = 3 };

  wg_color_set (cr, plot->theme->faint);
  cairo_rectangle (cr, box.x, box.y, box.width, MAX (box.height, 0));
  cairo_fill (cr);
  wg_label_draw (cr, &style, box.x + box.width / 2, box.y + box.height / 2, text);
}

static void
draw_panel (const WgChartPlot *plot, cairo_t *cr, const WgChartPanel *panel, WgRect box)
{
  const char *title = panel->title == NULL && plot->bare ? plot->chart->title : panel->title;
  WgLabelStyle style = { .size = 13, .color = plot->theme->text, .bold = TRUE };

  draw_paragraph (cr, style, title, AT_TOP, &box);
  cairo_save (cr);
  if (!panel_draw_funcs[panel->kind](plot, cr, panel, box))
    draw_placeholder (plot, cr, panel, box);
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
count_columns (const WgChart *chart, WgRect box)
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

static void
draw_panels (const WgChartPlot *plot, cairo_t *cr, WgRect box)
{
  const GPtrArray *panels = plot->chart->panels;
  guint columns = count_columns (plot->chart, box);
  guint rows = MAX ((panels->len + columns - 1) / columns, 1);
  double pitch_x = (box.width + GAP) / columns;
  double pitch_y = (box.height + GAP / 2.0) / rows;

  for (guint i = 0; i < panels->len; i++)
    {
      guint row = i / columns;
      guint column = i % columns;
      WgRect cell = { .x = round (box.x + column * pitch_x),
                      .y = round (box.y + row * pitch_y),
                      .width = MAX (round (pitch_x - GAP), 1),
                      .height = round (pitch_y - GAP / 2.0) };

      draw_panel (plot, cr, panels->pdata[i], cell);
    }
}

/* Draws the text above and below the panels, and takes its room out of @box. */
static void
draw_texts (const WgChartPlot *plot, cairo_t *cr, double page_height, WgRect *box)
{
  const WgChart *chart = plot->chart;
  const WgTheme *theme = plot->theme;
  WgLabelStyle title = { .size = 17, .color = theme->text, .bold = TRUE };
  WgLabelStyle sentence = { .size = 12.5, .color = theme->dim_text, .max_lines = 4 };
  WgLabelStyle caption = { .size = 10, .color = theme->dim_text, .max_lines = 4 };
  WgLabelStyle problems = { .size = 10, .color = theme->text, .max_lines = 2 };

  if (plot->bare)
    {
      if (page_height > MIN_CAPTIONED_HEIGHT)
        draw_paragraph (cr, caption, chart->caption, AT_BOTTOM, box);
      return;
    }
  draw_paragraph (cr, title, chart->title, AT_TOP, box);
  draw_paragraph (cr, sentence, chart->sentence, AT_TOP, box);
  box->y += 8;
  box->height -= 8;
  draw_paragraph (cr, caption, chart->caption, AT_BOTTOM, box);
  draw_paragraph (cr, problems, chart->problems, AT_BOTTOM, box);
}

/* Sorts the legend's entries after the points. The keyboard should reach them last, although they
 * are drawn first. */
static int
compare_regions (const void *left_data, const void *right_data)
{
  const WgChartRegion *left = left_data;
  const WgChartRegion *right = right_data;

  return (left->point == NULL) - (right->point == NULL);
}

void
wg_chart_plot_draw (cairo_t *cr, double width, double height, void *data)
{
  const WgChartPlot *plot = data;
  gboolean is_interactive = plot->regions != NULL;
  WgRect box = { .x = MARGIN,
                 .y = MARGIN - 4,
                 .width = MAX (width - 2 * MARGIN, 1),
                 .height = height - 2 * MARGIN + 8 };

  if (is_interactive)
    g_array_set_size (plot->regions, 0);
  wg_color_set (cr, plot->theme->background);
  cairo_paint (cr);
  draw_texts (plot, cr, height, &box);
  if (!plot->bare || is_interactive)
    wg_chart_legend_draw (plot, cr, &box);
  draw_panels (plot, cr, box);
  if (is_interactive)
    g_array_sort (plot->regions, compare_regions);
}

/* Panels of rows are wide, so fewer of them go side by side. */
static guint
suggest_columns (const WgChart *chart)
{
  guint count = chart->panels->len;

  if (count <= 1)
    return 1;
  if (has_only_lines (chart))
    return count <= 4 ? 2 : 3;
  return count <= 3 ? 1 : 2;
}

/* The height that the tallest panel needs, when the panels are in @rows rows. */
static int
suggest_panel_height (const WgChart *chart, guint rows)
{
  const int heading_and_axis = 70;
  const int per_curve = 36;
  const guint max_curves = 40;
  int tallest = heading_and_axis;

  for (guint i = 0; i < chart->panels->len; i++)
    {
      const WgChartPanel *panel = chart->panels->pdata[i];
      int height = rows == 1 ? 380 : 300;

      if (panel->kind == WG_PANEL_ROWS)
        height = heading_and_axis + per_curve * (int) MIN (panel->curves->len, max_curves);
      tallest = MAX (tallest, height);
    }
  return tallest;
}

void
wg_chart_plot_suggest_size (const WgChart *chart, int *width, int *height)
{
  const int texts_height = 130;
  guint columns = suggest_columns (chart);
  guint rows = (MAX (chart->panels->len, 1) + columns - 1) / columns;

  *width = MAX (800, 500 * (int) columns);
  *height = texts_height + suggest_panel_height (chart, rows) * (int) rows
            + wg_chart_legend_suggest_height (chart);
}
