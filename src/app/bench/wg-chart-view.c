/* Shows a chart or a fleet, and lets the pointer and the keys walk its parts. */
#include "app/bench/wg-chart-view.h"

#include <math.h>

#include "app/wg-workspace.h"
#include "plot/wg-callout.h"
#include "plot/wg-fleet-plot.h"
#include "results/wg-summary.h"

struct _WgChartView
{
  GtkDrawingArea parent_instance;
  WgChartPlot chart;
  WgFleetPlot fleet;
  int selected; /* a region of the chart, or a cell of the fleet row by row; -1 for none */
  double x;
  double y; /* of the pointer; NaN while the keys choose */
};

G_DEFINE_FINAL_TYPE (WgChartView, wg_chart_view, GTK_TYPE_DRAWING_AREA)

static int
count_columns (WgChartView *self)
{
  return (int) MAX (self->fleet.fleet->columns->len, 1);
}

static int
count_parts (WgChartView *self)
{
  return self->fleet.fleet != NULL ? (int) self->fleet.fleet->rows->len * count_columns (self)
                                   : (int) self->chart.regions->len;
}

static const WgChartRegion *
get_region (WgChartView *self, int position)
{
  return position >= 0 && position < (int) self->chart.regions->len
             ? &g_array_index (self->chart.regions, WgChartRegion, position)
             : NULL;
}

static int
find_under_pointer (WgChartView *self)
{
  double nearest = INFINITY;
  int found = -1;
  guint row;
  guint column;

  if (self->fleet.fleet != NULL)
    return wg_fleet_plot_find_cell (&self->fleet, self->x, self->y, &row, &column)
               ? (int) row * count_columns (self) + (int) column
               : -1;
  for (int i = 0; i < count_parts (self); i++)
    {
      WgBox box = get_region (self, i)->box;
      double dx = fabs (self->x - box.x - box.width / 2);
      double dy = fabs (self->y - box.y - box.height / 2);

      if (dx <= box.width / 2 && dy <= box.height / 2 && hypot (dx, dy) < nearest)
        {
          nearest = hypot (dx, dy);
          found = i;
        }
    }
  return found;
}

/* Gives the selected part's facts for g_strfreev(), with its @title and @box; or NULL. */
static char **
describe_selected (WgChartView *self, const char **title, WgBox *box)
{
  const WgChartRegion *region = get_region (self, self->selected);
  const WgFleet *fleet = self->fleet.fleet;

  if (region != NULL)
    {
      *title = region->series->label;
      *box = region->box;
      return region->point != NULL ? wg_summary_list_facts (region->point->measurement)
                                   : g_new0 (char *, 1);
    }
  if (fleet == NULL || self->selected < 0 || self->selected >= count_parts (self))
    return NULL;

  guint position = self->selected / count_columns (self);
  guint column = self->selected % count_columns (self);
  const WgFleetRow *row = fleet->rows->pdata[position];
  WgFleetCell cell = wg_fleet_row_get (row, column);
  gboolean has_ratio = cell.standing != WG_STANDING_NONE && isfinite (cell.ratio) && cell.ratio > 0;
  g_autofree char *ratio = wg_fleet_cell_format (cell);
  const char *facts[] = { _ ("Workload"),
                          column < fleet->columns->len ? fleet->columns->pdata[column] : "",
                          _ ("Result"),
                          wg_standing_get_label (cell.standing),
                          has_ratio ? _ ("Time") : NULL,
                          ratio,
                          NULL };

  *title = row->label;
  *box = wg_fleet_plot_get_cell (&self->fleet, position, column);
  return g_strdupv ((char **) facts);
}

static void
draw_selection (WgChartView *self, cairo_t *cr, int width, int height)
{
  const WgTheme *theme = wg_workspace_get_theme ();
  const char *title;
  WgBox box;
  g_auto (GStrv) facts = describe_selected (self, &title, &box);

  if (facts == NULL)
    return;
  cairo_new_path (cr);
  if (box.width == box.height)
    cairo_arc (cr, box.x + box.width / 2, box.y + box.height / 2, 8, 0, 2 * G_PI);
  else
    cairo_rectangle (cr, box.x - 1, box.y, box.width + 2, box.height);
  wg_color_set (cr, theme->text);
  cairo_set_line_width (cr, 1.25);
  cairo_stroke (cr);
  if (facts[0] != NULL)
    wg_callout_draw (cr, theme, width, height, box, title, facts);
}

static void
draw (GtkDrawingArea *area, cairo_t *cr, int width, int height, void *user_data)
{
  WgChartView *self = WG_CHART_VIEW (area);

  self->chart.theme = self->fleet.theme = wg_workspace_get_theme ();
  cairo_save (cr);
  if (self->fleet.fleet != NULL)
    wg_fleet_plot_draw (cr, width, height, &self->fleet);
  else if (self->chart.chart != NULL)
    wg_chart_plot_draw (cr, width, height, &self->chart);
  cairo_restore (cr);
  if (!isnan (self->x))
    self->selected = find_under_pointer (self);
  draw_selection (self, cr, width, height);
}

static void
update_description (WgChartView *self)
{
  const char *title;
  const char *whole = self->fleet.fleet != NULL   ? self->fleet.fleet->sentence
                      : self->chart.chart != NULL ? self->chart.chart->sentence
                                                  : NULL;
  WgBox box;
  g_auto (GStrv) facts = describe_selected (self, &title, &box);
  g_autofree char *part = facts != NULL ? wg_callout_describe (title, facts) : NULL;

  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, part ?: whole ?: "", -1);
}

static void
select_part (WgChartView *self, int position)
{
  if (position == self->selected)
    return;
  self->selected = position;
  update_description (self);
  gtk_widget_set_cursor_from_name (
      GTK_WIDGET (self),
      get_region (self, position) != NULL && !isnan (self->x) ? "pointer" : NULL);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
on_motion (WgChartView *self, double x, double y)
{
  self->x = x;
  self->y = y;
  select_part (self, find_under_pointer (self));
}

static void
on_leave (WgChartView *self)
{
  self->x = NAN;
  select_part (self, -1);
}

static gboolean
activate_selected (WgChartView *self)
{
  const WgChartRegion *region = get_region (self, self->selected);
  g_autofree char *label = region != NULL ? g_strdup (region->series->label) : NULL;

  if (region != NULL && region->point != NULL)
    g_signal_emit_by_name (self, "point-activated", region->point, label);
  else if (region != NULL)
    g_signal_emit_by_name (self, "series-toggled", label);
  return region != NULL;
}

static void
on_released (WgChartView *self, int n_presses, double x, double y)
{
  gtk_widget_grab_focus (GTK_WIDGET (self));
  on_motion (self, x, y);
  activate_selected (self);
}

/* The next row of a fleet, or the start of the next curve. */
static int
step_vertically (WgChartView *self, int direction)
{
  const WgChartRegion *from = get_region (self, self->selected);
  const WgChartRegion *region;
  int position = self->selected;

  if (self->fleet.fleet != NULL || from == NULL)
    return position + direction * (self->fleet.fleet != NULL ? count_columns (self) : 1);
  do
    region = get_region (self, position += direction);
  while (region != NULL && region->point != NULL && from->point != NULL
         && region->series == from->series);
  return position;
}

static gboolean
on_key (WgChartView *self, guint key, guint code, GdkModifierType modifiers)
{
  int position;
  int last = count_parts (self) - 1;

  if (last < 0 || (modifiers & (GDK_CONTROL_MASK | GDK_ALT_MASK)) != 0)
    return FALSE;
  if (key == GDK_KEY_Return || key == GDK_KEY_KP_Enter || key == GDK_KEY_space)
    return activate_selected (self);
  if (key == GDK_KEY_Left || key == GDK_KEY_Right)
    position = self->selected + (key == GDK_KEY_Right ? 1 : -1);
  else if (key == GDK_KEY_Up || key == GDK_KEY_Down)
    position = self->selected < 0 ? 0 : step_vertically (self, key == GDK_KEY_Down ? 1 : -1);
  else if (key == GDK_KEY_Home || key == GDK_KEY_End)
    position = key == GDK_KEY_Home ? 0 : last;
  else
    return FALSE;
  self->x = NAN;
  select_part (self, CLAMP (position, 0, last));
  return TRUE;
}

void
wg_chart_view_show (WgChartView *self, const WgChart *chart, const WgFleet *fleet)
{
  if ((fleet == NULL) != (self->fleet.fleet == NULL))
    self->selected = -1;
  self->chart.chart = chart;
  self->fleet = (WgFleetPlot){ fleet, .bare = TRUE };
  g_array_set_size (self->chart.regions, 0);
  update_description (self);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
wg_chart_view_finalize (GObject *object)
{
  g_array_unref (WG_CHART_VIEW (object)->chart.regions);
  G_OBJECT_CLASS (wg_chart_view_parent_class)->finalize (object);
}

static void
wg_chart_view_class_init (WgChartViewClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = wg_chart_view_finalize;
  gtk_widget_class_set_css_name (GTK_WIDGET_CLASS (klass), "chartview");
  gtk_widget_class_set_accessible_role (GTK_WIDGET_CLASS (klass), GTK_ACCESSIBLE_ROLE_IMG);
  g_signal_new ("point-activated", WG_TYPE_CHART_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 2, G_TYPE_POINTER, G_TYPE_STRING);
  g_signal_new ("series-toggled", WG_TYPE_CHART_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 1, G_TYPE_STRING);
}

static GtkEventController *
listen (WgChartView *self, void *controller, const char *signal, GCallback callback)
{
  g_signal_connect_swapped (controller, signal, callback, self);
  gtk_widget_add_controller (GTK_WIDGET (self), controller);
  return controller;
}

static void
wg_chart_view_init (WgChartView *self)
{
  self->chart =
      (WgChartPlot){ .bare = TRUE, .regions = g_array_new (FALSE, FALSE, sizeof (WgChartRegion)) };
  self->selected = -1;
  self->x = NAN;
  gtk_widget_set_focusable (GTK_WIDGET (self), TRUE);
  gtk_drawing_area_set_draw_func (GTK_DRAWING_AREA (self), draw, NULL, NULL);
  g_signal_connect_swapped (
      listen (self, gtk_event_controller_motion_new (), "motion", G_CALLBACK (on_motion)), "leave",
      G_CALLBACK (on_leave), self);
  listen (self, gtk_gesture_click_new (), "released", G_CALLBACK (on_released));
  listen (self, gtk_event_controller_key_new (), "key-pressed", G_CALLBACK (on_key));
  listen (self, gtk_event_controller_focus_new (), "leave", G_CALLBACK (on_leave));
}
