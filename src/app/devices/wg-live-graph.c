/* One sensor's reading and its graph. */
#include "app/devices/wg-live-graph.h"

#include <math.h>

#include "app/wg-widgets.h"
#include "app/wg-workspace.h"

/* Points further apart than this were not watched in between, and are not joined. */
#define GAP_SECONDS 3.5

/* In pixels. The inset leaves room for the dot that marks the point being read. */
#define GRAPH_HEIGHT 72
#define INSET 4
#define DOT_RADIUS 3

#define NO_SENSOR (-1)
#define PRESENT (-1)

static const struct
{
  WgSensor sensor;
  int limit;          /* the sensor that gives the top of the scale, or NO_SENSOR */
  double default_top; /* the top of the scale if there is no limit; higher readings raise it */
  guint color;        /* one of the theme's series */
} kinds[WG_N_GRAPHS] = {
  [WG_GAUGE_UTILIZATION] = { .sensor = WG_SENSOR_UTILIZATION,
                             .limit = NO_SENSOR,
                             .default_top = 1,
                             .color = 0 },
  [WG_GAUGE_MEMORY] = { .sensor = WG_SENSOR_MEMORY_USED,
                        .limit = WG_SENSOR_MEMORY_TOTAL,
                        .default_top = 1,
                        .color = 2 },
  [WG_GAUGE_TEMPERATURE] = { .sensor = WG_SENSOR_TEMPERATURE,
                             .limit = WG_SENSOR_TEMPERATURE_LIMIT,
                             .default_top = 100,
                             .color = 1 },
  [WG_GAUGE_POWER] = { .sensor = WG_SENSOR_POWER,
                       .limit = WG_SENSOR_POWER_LIMIT,
                       .default_top = 1,
                       .color = 4 },
  [WG_GAUGE_CLOCK] = { .sensor = WG_SENSOR_CLOCK,
                       .limit = WG_SENSOR_CLOCK_MAX,
                       .default_top = 1,
                       .color = 3 },
};

/* A graph covers the shortest of these times, in seconds, that holds its history. */
static const int spans[] = { 60, 120, 300 };

struct _WgLiveGraph
{
  GtkBox parent_instance;
  WgGauge gauge;
  const WgReadings *readings;
  GtkLabel *value;
  GtkLabel *detail;
  GtkWidget *area;
  int cursor; /* the age of the point being read, or PRESENT */
  double lowest;
  double highest;
  double top;
};

G_DEFINE_FINAL_TYPE (WgLiveGraph, wg_live_graph, GTK_TYPE_BOX)

static double
get_seconds_ago (const WgSensorHistory *history, guint age)
{
  return wg_sensor_history_get (history, 0)->time - wg_sensor_history_get (history, age)->time;
}

int
wg_live_graph_get_span (const WgSensorHistory *history)
{
  int longest = spans[G_N_ELEMENTS (spans) - 1];
  double oldest = 0;

  for (guint age = 0; age < history->length && get_seconds_ago (history, age) <= longest; age++)
    oldest = get_seconds_ago (history, age);
  for (size_t i = 0; i < G_N_ELEMENTS (spans); i++)
    if (oldest <= spans[i])
      return spans[i];
  return longest;
}

/* NaN if the device gives none. */
static double
get_limit (WgLiveGraph *self)
{
  int sensor = kinds[self->gauge].limit;

  return sensor != NO_SENSOR ? self->readings->sample.values[sensor] : NAN;
}

static double
get_value (WgLiveGraph *self, guint age)
{
  return wg_sensor_history_get (&self->readings->history, age)->values[kinds[self->gauge].sensor];
}

static graphene_point_t
locate (WgLiveGraph *self, guint age, int span)
{
  double width = gtk_widget_get_width (self->area) - INSET;
  double height = gtk_widget_get_height (self->area) - INSET - 1;
  double x = MAX (1 - get_seconds_ago (&self->readings->history, age) / span, -1);

  return GRAPHENE_POINT_INIT (
      (float) (width * x),
      (float) (INSET + height * (1 - CLAMP (get_value (self, age) / self->top, 0, 1))));
}

/* Draws the unbroken stretch that starts at @age, and gives the age after it. */
static guint
draw_stretch (WgLiveGraph *self, cairo_t *cr, WgColor color, guint age, int span)
{
  const WgSensorHistory *history = &self->readings->history;
  graphene_point_t start = locate (self, age, span);
  graphene_point_t point;
  int bottom = gtk_widget_get_height (self->area);

  do
    {
      point = locate (self, age, span);
      cairo_line_to (cr, point.x, point.y);
      age++;
    }
  while (age < history->length && !isnan (get_value (self, age))
         && get_seconds_ago (history, age) - get_seconds_ago (history, age - 1) < GAP_SECONDS);
  wg_color_set (cr, color);
  cairo_stroke_preserve (cr);
  cairo_line_to (cr, point.x, bottom);
  cairo_line_to (cr, start.x, bottom);
  wg_color_set_alpha (cr, color, 0.18);
  cairo_fill (cr);
  return age;
}

static void
draw (GtkDrawingArea *area, cairo_t *cr, int width, int height, void *user_data)
{
  WgLiveGraph *self = user_data;
  const WgTheme *theme = wg_workspace_get_theme ();
  WgColor color = wg_theme_series_color (theme, kinds[self->gauge].color);
  guint marked = MAX (self->cursor, 0);
  int span;

  /* Rules at the top, the middle and the bottom. */
  for (int line = 0; line <= 2; line++)
    cairo_rectangle (cr, 0, round (INSET + (height - INSET - 1) * line / 2.0), width, 1);
  wg_color_set_alpha (cr, theme->text, theme->high_contrast ? 0.35 : 0.1);
  cairo_fill (cr);
  if (self->readings == NULL || self->readings->history.length == 0)
    return;

  span = wg_live_graph_get_span (&self->readings->history);
  cairo_set_line_width (cr, 1.75);
  cairo_set_line_join (cr, CAIRO_LINE_JOIN_BEVEL);
  for (guint age = 0; age < self->readings->history.length;)
    {
      if (isnan (get_value (self, age)))
        age++;
      else
        age = draw_stretch (self, cr, color, age, span);
    }
  if (!isnan (get_value (self, marked)))
    {
      graphene_point_t point = locate (self, marked, span);

      wg_color_set (cr, color);
      cairo_arc (cr, point.x, point.y, DOT_RADIUS, 0, 2 * G_PI);
      cairo_fill (cr);
    }
}

static char *
describe_detail (WgLiveGraph *self)
{
  int limit = kinds[self->gauge].limit;
  g_autofree char *limit_text =
      limit != NO_SENSOR ? wg_sensor_format (limit, get_limit (self)) : NULL;

  if (self->cursor != PRESENT)
    return g_strdup_printf (_ ("%.0f s ago"),
                            get_seconds_ago (&self->readings->history, self->cursor));
  if (limit_text == NULL)
    return g_strdup ("");
  return g_strdup_printf (self->gauge == WG_GAUGE_TEMPERATURE ? _ ("limit %s") : _ ("of %s"),
                          limit_text);
}

static void
show_reading (WgLiveGraph *self)
{
  WgSensor sensor = kinds[self->gauge].sensor;
  g_autofree char *value =
      wg_sensor_format (sensor, self->cursor == PRESENT ? self->readings->sample.values[sensor]
                                                        : get_value (self, self->cursor));
  g_autofree char *lowest = wg_sensor_format (sensor, self->lowest);
  g_autofree char *highest = wg_sensor_format (sensor, self->highest);
  g_autofree char *detail = describe_detail (self);
  g_autofree char *text = g_strdup_printf (
      _ ("%s: %s %s. The graph ranges from %s to %s."), wg_gauge_get_label (self->gauge),
      value ?: _ ("Unavailable"), detail, lowest ?: "", highest ?: "");

  wg_widgets_set_text (self->value, value ?: "—");
  wg_widgets_set_text (self->detail, detail);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->area), GTK_ACCESSIBLE_PROPERTY_LABEL, text,
                                  -1);
  gtk_widget_queue_draw (self->area);
}

void
wg_live_graph_update (WgLiveGraph *self, const WgReadings *readings)
{
  int span = wg_live_graph_get_span (&readings->history);

  self->readings = readings;
  self->lowest = readings->sample.values[kinds[self->gauge].sensor];
  self->highest = self->lowest;
  for (guint age = 0;
       age < readings->history.length && get_seconds_ago (&readings->history, age) <= span; age++)
    {
      self->lowest = fmin (self->lowest, get_value (self, age));
      self->highest = fmax (self->highest, get_value (self, age));
    }
  self->top = get_limit (self) > 0 ? get_limit (self) : kinds[self->gauge].default_top;
  self->top = fmax (self->top, self->highest);
  gtk_widget_set_visible (GTK_WIDGET (self), !isnan (self->highest));
  gtk_widget_set_visible (self->area, readings->history.length > 0);
  show_reading (self);
}

static void
move_cursor (WgLiveGraph *self, int age)
{
  if (self->readings == NULL)
    return;
  self->cursor = CLAMP (age, PRESENT, (int) self->readings->history.length - 1);
  show_reading (self);
}

static void
on_motion (WgLiveGraph *self, double x, double y)
{
  if (self->readings == NULL)
    return;

  const WgSensorHistory *history = &self->readings->history;
  double width = gtk_widget_get_width (self->area) - INSET;
  double seconds_ago = wg_live_graph_get_span (history) * (1 - x / width);
  int nearest = PRESENT;

  /* Samples are a second apart, so the nearest is at most half a second older. */
  for (guint age = 0; age < history->length && get_seconds_ago (history, age) <= seconds_ago + 0.5;
       age++)
    nearest = (int) age;
  move_cursor (self, nearest);
}

static void
on_leave (WgLiveGraph *self)
{
  move_cursor (self, PRESENT);
}

static gboolean
on_key (WgLiveGraph *self, guint key)
{
  if (key != GDK_KEY_Left && key != GDK_KEY_Right)
    return GDK_EVENT_PROPAGATE;
  move_cursor (self, self->cursor + (key == GDK_KEY_Left ? 1 : -1));
  return GDK_EVENT_STOP;
}

WgLiveGraph *
wg_live_graph_new (WgGauge gauge)
{
  WgLiveGraph *self =
      g_object_new (WG_TYPE_LIVE_GRAPH, "orientation", GTK_ORIENTATION_VERTICAL, NULL);
  GtkEventController *motion = gtk_event_controller_motion_new ();

  self->gauge = gauge;
  gtk_widget_set_tooltip_text (GTK_WIDGET (wg_widgets_add_line (self, wg_gauge_get_label (gauge),
                                                                "caption-heading dim-label")),
                               wg_gauge_get_explanation (gauge));
  self->value = wg_widgets_add_line (self, "—", "title-3 numeric");
  self->detail = wg_widgets_add_line (self, "", "caption dim-label numeric");
  self->area = g_object_new (GTK_TYPE_DRAWING_AREA, "content-height", GRAPH_HEIGHT, "focusable",
                             TRUE, "accessible-role", GTK_ACCESSIBLE_ROLE_IMG, NULL);
  gtk_widget_add_css_class (self->area, "live-graph");
  gtk_drawing_area_set_draw_func (GTK_DRAWING_AREA (self->area), draw, self, NULL);
  gtk_box_append (GTK_BOX (self), self->area);

  g_signal_connect_swapped (motion, "motion", G_CALLBACK (on_motion), self);
  wg_widgets_add_controller (self->area, motion, "leave", G_CALLBACK (on_leave), self);
  wg_widgets_add_controller (self->area, gtk_event_controller_focus_new (), "leave",
                             G_CALLBACK (on_leave), self);
  wg_widgets_add_controller (self->area, gtk_event_controller_key_new (), "key-pressed",
                             G_CALLBACK (on_key), self);
  return self;
}

/* The controllers may still emit "leave" while the children are destroyed. Without readings,
 * that does nothing. */
static void
wg_live_graph_dispose (GObject *object)
{
  WG_LIVE_GRAPH (object)->readings = NULL;
  G_OBJECT_CLASS (wg_live_graph_parent_class)->dispose (object);
}

static void
wg_live_graph_class_init (WgLiveGraphClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = wg_live_graph_dispose;
}

static void
wg_live_graph_init (WgLiveGraph *self)
{
  self->cursor = PRESENT;
  gtk_widget_add_css_class (GTK_WIDGET (self), "card");
  gtk_widget_add_css_class (GTK_WIDGET (self), "device-tile");
}
