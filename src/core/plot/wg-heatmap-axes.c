/* What is ruled by index: the axes, the panels' numbers and the tile grid. */
#include <math.h>

#include "plot/wg-heatmap-parts.h"

#define TICK_LENGTH 4.0
#define SMALLEST_RULED_PANEL 48.0
#define SMALLEST_TILE 5.0

/* One direction of the plane, so that rows and columns share their code. */
typedef struct
{
  gboolean vertical;
  int axis;
  int64_t start;
  int64_t step; /* of the tensor's indices */
  int64_t size;
  int64_t pitch; /* of a panel */
  double origin;
  double scale; /* the plane's coordinate at the plot's edge, and units per element */
  double page_from;
  double page_length;
  int64_t first_panel;
  int64_t last_panel; /* in view */
} Ruler;

static Ruler
make_ruler (const WgView *view, const WgProjection *projection, gboolean vertical)
{
  const WgPlane *plane = &projection->plane;
  WgArea visible = wg_projection_get_visible (projection);
  Ruler ruler = { .vertical = vertical,
                  .axis = vertical ? view->row_axis : view->column_axis,
                  .step = 1,
                  .size = vertical ? plane->rows : plane->columns,
                  .pitch = vertical ? plane->pitch_y : plane->pitch_x,
                  .origin = vertical ? projection->top : projection->left,
                  .scale = vertical ? projection->scale_y : projection->scale_x,
                  .page_from = vertical ? projection->plot.y : projection->plot.x,
                  .page_length = vertical ? projection->plot.height : projection->plot.width };

  ruler.first_panel = (vertical ? visible.y : visible.x) / ruler.pitch;
  ruler.last_panel =
      (vertical ? visible.y + visible.height - 1 : visible.x + visible.width - 1) / ruler.pitch;
  if (ruler.axis != WG_NO_AXIS)
    {
      ruler.start = view->start[ruler.axis];
      ruler.step = view->step[ruler.axis];
    }
  return ruler;
}

static double
page_of (const Ruler *ruler, int64_t panel, double position)
{
  return ruler->page_from + (panel * ruler->pitch + position - ruler->origin) * ruler->scale;
}

static gboolean
is_on_page (const Ruler *ruler, double place)
{
  return place >= ruler->page_from && place <= ruler->page_from + ruler->page_length;
}

/* The positions of @panel that are in view. */
static void
shown_range (const Ruler *ruler, int64_t panel, double *from, double *to)
{
  *from = fmax (floor (ruler->origin - panel * ruler->pitch), 0);
  *to = fmin (ruler->origin + ruler->page_length / ruler->scale - panel * ruler->pitch,
              ruler->size - 1);
}

static void
draw_tick (cairo_t *cr, const WgHeatmap *self, const WgRect *plot, gboolean vertical, double place,
           const char *text)
{
  WgLabelStyle style = { .size = WG_HEATMAP_TICK_TEXT,
                         .color = self->theme->dim_text,
                         .align_x = vertical ? 1 : 0.5,
                         .align_y = vertical ? 0.5 : 0 };
  double bottom = plot->y + plot->height;

  if (vertical)
    cairo_rectangle (cr, plot->x - TICK_LENGTH, floor (place), TICK_LENGTH, 1);
  else
    cairo_rectangle (cr, floor (place), bottom, 1, TICK_LENGTH);
  wg_color_set (cr, self->theme->axis);
  cairo_fill (cr);
  wg_label_draw (cr, &style, vertical ? plot->x - TICK_LENGTH - 3 : place,
                 vertical ? place : bottom + TICK_LENGTH + 2, text);
}

static void
draw_panel_ticks (cairo_t *cr, const WgHeatmap *self, const WgRect *plot, const Ruler *ruler,
                  int64_t panel)
{
  /* Indices are round if they are consecutive; otherwise positions are. */
  double shift = ruler->step == 1 ? ruler->start : 0;
  double from;
  double to;
  double spacing;
  WgTicks ticks;

  shown_range (ruler, panel, &from, &to);
  spacing = ruler->vertical ? 30 : 30 + 8 * log10 (1 + ruler->start + to * llabs (ruler->step));
  wg_ticks_integer (&ticks, from + shift, to + shift,
                    (int) CLAMP ((to - from + 1) * ruler->scale / spacing + 1, 1, 16));
  if (from == to)
    ticks = (WgTicks){ .count = 1, .values = { from + shift } };
  for (int i = 0; i < ticks.count; i++)
    {
      int64_t position = llround (ticks.values[i] - shift);
      double place = page_of (ruler, panel, position + 0.5);
      gboolean crowds_next =
          panel < ruler->last_panel
          && page_of (ruler, panel + 1, 0.5) - place < (ruler->vertical ? 14 : spacing / 2);
      long long index = ruler->start + position * ruler->step;
      g_autofree char *text = g_strdup_printf ("%lld", index);

      if (is_on_page (ruler, place) && !crowds_next)
        draw_tick (cr, self, plot, ruler->vertical, place, text);
    }
}

static void
draw_index_axis (cairo_t *cr, const WgHeatmap *self, const WgProjection *projection,
                 gboolean vertical)
{
  const WgRect *plot = &projection->plot;
  Ruler ruler = make_ruler (&self->view, projection, vertical);
  WgLabelStyle style = { .size = WG_HEATMAP_TICK_TEXT,
                         .color = self->theme->dim_text,
                         .align_x = 0.5,
                         .upright = vertical };
  g_autofree char *title = NULL;

  if (ruler.axis == WG_NO_AXIS)
    return;
  if (projection->plane.n_panels == 1 || ruler.size * ruler.scale >= SMALLEST_RULED_PANEL)
    for (int64_t panel = ruler.first_panel; panel <= ruler.last_panel; panel++)
      draw_panel_ticks (cr, self, plot, &ruler, panel);

  if (!vertical && self->view.panel_axis != WG_NO_AXIS)
    title =
        g_strdup_printf (_ ("axis %d, in panels by axis %d"), ruler.axis, self->view.panel_axis);
  else
    title = g_strdup_printf (_ ("axis %d"), ruler.axis);
  wg_label_draw (cr, &style,
                 vertical ? plot->x - projection->room.x + 7 : plot->x + plot->width / 2,
                 vertical ? plot->y + plot->height / 2 : plot->y + plot->height + 23, title);
}

static void
draw_value_axis (cairo_t *cr, const WgHeatmap *self, const WgRect *plot)
{
  WgTicks ticks;

  wg_scale_get_ticks (&self->scale, (int) (plot->height / 44), &ticks);
  for (int i = 0; i < ticks.count; i++)
    {
      double y =
          plot->y + plot->height * (1 - wg_scale_get_position (&self->scale, ticks.values[i]));
      g_autofree char *text = wg_scale_format (&self->scale, ticks.values[i]);

      cairo_rectangle (cr, plot->x, floor (y), plot->width, 1);
      wg_color_set (cr, ticks.values[i] == 0 ? self->theme->axis : self->theme->grid);
      cairo_fill (cr);
      draw_tick (cr, self, plot, TRUE, y, text);
    }
}

static void
draw_panel_numbers (cairo_t *cr, const WgHeatmap *self, const WgProjection *projection)
{
  Ruler across = make_ruler (&self->view, projection, FALSE);
  Ruler down = make_ruler (&self->view, projection, TRUE);
  WgLabelStyle style = { .size = 10, .color = self->theme->text, .bold = TRUE, .align_y = 1 };
  int axis = self->view.panel_axis;

  if ((down.pitch - down.size) * down.scale < 9 || across.size * across.scale < 28)
    return;
  for (int64_t row = down.first_panel; row <= down.last_panel; row++)
    for (int64_t column = across.first_panel; column <= across.last_panel; column++)
      {
        int64_t panel = row * projection->plane.across + column;
        double x = fmax (page_of (&across, column, 0), across.page_from);
        double y = fmax (page_of (&down, row, 0), down.page_from);
        long long index = self->view.start[axis] + panel * self->view.step[axis];
        g_autofree char *text = g_strdup_printf ("%lld", index);

        if (panel < projection->plane.n_panels && page_of (&across, column, across.size) > x + 20
            && page_of (&down, row, down.size) > y)
          wg_label_draw (cr, &style, x, y + 1, text);
      }
}

void
wg_heatmap_draw_axes (cairo_t *cr, const WgHeatmap *self, const WgProjection *projection)
{
  if (projection->plane.n_panels > 1)
    draw_panel_numbers (cr, self, projection);
  else
    {
      wg_rect_add_path (cr, &projection->plot, 0.5);
      wg_color_set (cr, self->theme->grid);
      cairo_set_line_width (cr, 1);
      cairo_stroke (cr);
    }
  draw_index_axis (cr, self, projection, FALSE);
  draw_index_axis (cr, self, projection, TRUE);
  if (wg_view_is_line (&self->view) && self->grid != NULL)
    draw_value_axis (cr, self, &projection->plot);
}

static void
add_tile_edges (cairo_t *cr, const WgRect *plot, const Ruler *ruler, int tile)
{
  if (ruler->axis == WG_NO_AXIS || ruler->step != 1 || tile < 1
      || MIN (tile, ruler->size) * ruler->scale < SMALLEST_TILE)
    return;
  for (int64_t panel = ruler->first_panel; panel <= ruler->last_panel; panel++)
    {
      double from;
      double to;

      shown_range (ruler, panel, &from, &to);
      for (int64_t index = ((int64_t) from + ruler->start) / tile * tile + tile;
           index <= (int64_t) to + ruler->start; index += tile)
        {
          double place = floor (page_of (ruler, panel, index - ruler->start)) + 0.5;

          cairo_move_to (cr, ruler->vertical ? plot->x : place, ruler->vertical ? place : plot->y);
          cairo_rel_line_to (cr, ruler->vertical ? plot->width : 0,
                             ruler->vertical ? 0 : plot->height);
        }
    }
}

/* The lines are dashed and see-through, so that they cannot hide a bad row or column. */
void
wg_heatmap_draw_tiles (cairo_t *cr, const WgHeatmap *self, const WgProjection *projection)
{
  static const double dash = 3;
  Ruler across = make_ruler (&self->view, projection, FALSE);
  Ruler down = make_ruler (&self->view, projection, TRUE);

  cairo_save (cr);
  add_tile_edges (cr, &projection->plot, &across, self->tile_columns);
  add_tile_edges (cr, &projection->plot, &down, self->tile_rows);
  cairo_set_line_width (cr, wg_projection_has_room_for_numbers (projection) ? 3 : 1);
  cairo_set_dash (cr, &dash, 1, 0);
  cairo_set_source_rgba (cr, 0, 0, 0, 0.5);
  cairo_stroke_preserve (cr);
  cairo_set_dash (cr, &dash, 1, dash);
  cairo_set_source_rgba (cr, 1, 1, 1, 0.5);
  cairo_stroke (cr);
  cairo_restore (cr);
}
