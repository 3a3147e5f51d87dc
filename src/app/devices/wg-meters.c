/* A bar in parts, and a row of columns. */
#include "app/devices/wg-meters.h"

#include <math.h>

#include "app/wg-workspace.h"

#define TRACK_ALPHA 0.1
#define FADED_ALPHA 0.4

/* In pixels. A part that exists is drawn at least this long, so that it can be seen. */
#define MIN_PART_LENGTH 3
#define MAX_COLUMN_GAP 4

static GtkWidget *
create (int height, guint element_size, GtkDrawingAreaDrawFunc draw)
{
  GtkWidget *area = g_object_new (GTK_TYPE_DRAWING_AREA, "content-height", height,
                                  "accessible-role", GTK_ACCESSIBLE_ROLE_IMG, NULL);
  GArray *values = g_array_new (FALSE, FALSE, element_size);

  g_object_set_data (G_OBJECT (area), "values", values);
  gtk_drawing_area_set_draw_func (GTK_DRAWING_AREA (area), draw, values,
                                  (GDestroyNotify) g_array_unref);
  return area;
}

static void
update (GtkWidget *area, const void *values, guint count, const char *text)
{
  GArray *kept = g_object_get_data (G_OBJECT (area), "values");

  g_array_set_size (kept, 0);
  g_array_append_vals (kept, values, count);
  gtk_accessible_update_property (GTK_ACCESSIBLE (area), GTK_ACCESSIBLE_PROPERTY_LABEL, text, -1);
  gtk_widget_queue_draw (area);
}

static void
set_track_color (cairo_t *cr, const WgTheme *theme)
{
  wg_color_set_alpha (cr, theme->text, theme->high_contrast ? 2.5 * TRACK_ALPHA : TRACK_ALPHA);
}

static void
draw_meter (GtkDrawingArea *area, cairo_t *cr, int width, int height, void *user_data)
{
  const GArray *parts = user_data;
  const WgTheme *theme = wg_workspace_get_theme ();
  double radius = height / 2.0;
  double x = 0;

  cairo_arc (cr, radius, radius, radius, G_PI_2, 3 * G_PI_2);
  cairo_arc (cr, width - radius, radius, radius, -G_PI_2, G_PI_2);
  cairo_clip (cr);
  set_track_color (cr, theme);
  cairo_paint (cr);
  for (guint i = 0; i < parts->len; i++)
    {
      const WgMeterPart *part = &g_array_index (parts, WgMeterPart, i);
      double length = part->share > 0 ? CLAMP (part->share * width, MIN_PART_LENGTH, width) : 0;

      if (part->color == WG_METER_GREY)
        wg_color_set_alpha (cr, theme->text, FADED_ALPHA);
      else if (part->color == WG_METER_ACCENT)
        wg_color_set (cr, theme->accent);
      else
        wg_color_set (cr, wg_theme_series_color (theme, part->color));
      cairo_rectangle (cr, x, 0, length, height);
      cairo_fill (cr);
      x += length;
    }
}

GtkWidget *
wg_meter_new (int height)
{
  return create (height, sizeof (WgMeterPart), draw_meter);
}

void
wg_meter_set (GtkWidget *meter, const WgMeterPart *parts, guint count, const char *text)
{
  update (meter, parts, count, text);
}

static void
draw_columns (GtkDrawingArea *area, cairo_t *cr, int width, int height, void *user_data)
{
  const GArray *heights = user_data;
  const WgTheme *theme = wg_workspace_get_theme ();
  int chosen = GPOINTER_TO_INT (g_object_get_data (G_OBJECT (area), "chosen"));
  double pitch = (double) width / MAX (heights->len, 1);
  double gap = MIN (floor (pitch / 4), MAX_COLUMN_GAP);

  for (guint i = 0; i < heights->len; i++)
    {
      double value = g_array_index (heights, float, i);
      double left = gap > 0 ? round (i * pitch + gap / 2) : i * pitch;
      double thickness = gap > 0 ? round (pitch - gap) : pitch;

      if (isnan (value))
        continue;
      set_track_color (cr, theme);
      cairo_rectangle (cr, left, 0, thickness, height);
      cairo_fill (cr);
      wg_color_set_alpha (cr, theme->accent, chosen < 0 || chosen == (int) i ? 1 : FADED_ALPHA);
      cairo_rectangle (cr, left, height, thickness, -round (CLAMP (value, 0, 1) * height));
      cairo_fill (cr);
    }
}

GtkWidget *
wg_column_meter_new (int height)
{
  return create (height, sizeof (float), draw_columns);
}

void
wg_column_meter_set (GtkWidget *columns, const float *heights, guint count, int chosen,
                     const char *text)
{
  g_object_set_data (G_OBJECT (columns), "chosen", GINT_TO_POINTER (chosen));
  update (columns, heights, count, text);
}
