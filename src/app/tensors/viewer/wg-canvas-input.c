/* Turns the pointer, the touchpad and the keys on a canvas into changes of its view state. */
#include <adwaita.h>
#include <math.h>

#include "app/tensors/viewer/wg-canvas.h"

#define WHEEL_ZOOM 1.4
#define TOUCHPAD_UNITS_PER_STEP 40.0
#define CLICK_SLACK 3.0

/* A zoom covers all but 1/e of what is left of it in this time. */
#define ZOOM_TIME (35.0 * G_TIME_SPAN_MILLISECOND)

/* The pointer is drawn to a non-finite cell this near, since one pixel is hard to hit. */
#define SNAP_DISTANCE 6.0

/* An arrow key moves the cursor at least this far on the screen. */
#define KEY_STRIDE 8.0

typedef struct
{
  WgCanvas *canvas;
  double pointer_x;
  double pointer_y;
  gboolean has_pointer;

  enum
  {
    DRAG_NONE,
    DRAG_UNDECIDED,
    DRAG_PAN,
    DRAG_SELECT
  } drag;
  double dragged_x;
  double dragged_y;
  int64_t anchor_x;
  int64_t anchor_y; /* where a selection started */

  double zoom_left; /* as a logarithm */
  double zoom_x;
  double zoom_y;
  gint64 zoom_time;
  guint zoom_tick;
  double pinched;
} Input;

static WgViewState *
get_view_state (Input *input)
{
  return wg_grid_cache_get_view_state (wg_canvas_get_cache (input->canvas));
}

static void
set_viewport (Input *input, WgViewport viewport)
{
  get_view_state (input)->viewport = viewport;
  wg_view_state_changed (get_view_state (input), WG_VIEW_STATE_VIEWPORT);
}

static void
pan (Input *input, double dx, double dy)
{
  WgProjection projection = wg_canvas_get_projection (input->canvas);

  set_viewport (input, wg_projection_pan (&projection, dx, dy));
}

static void
zoom_now (Input *input, double factor, double x, double y)
{
  WgProjection projection = wg_canvas_get_projection (input->canvas);

  set_viewport (input, wg_projection_zoom (&projection, factor, x, y));
}

static WgArea
area_of_cell (const WgGrid *grid, int64_t column, int64_t row)
{
  int64_t x = wg_cell_start (column, grid->area.width, grid->columns);
  int64_t y = wg_cell_start (row, grid->area.height, grid->rows);

  return (WgArea){ .x = grid->area.x + x,
                   .y = grid->area.y + y,
                   .width = wg_cell_start (column + 1, grid->area.width, grid->columns) - x,
                   .height = wg_cell_start (row + 1, grid->area.height, grid->rows) - y };
}

/* The cell of @grid at a point of the plane, or the nearest non-finite one within reach. */
static WgArea
pick_cell (const WgGrid *grid, const WgProjection *projection, const WgArea *point)
{
  int64_t column = wg_cell_of (point->x - grid->area.x, grid->area.width, grid->columns);
  int64_t row = wg_cell_of (point->y - grid->area.y, grid->area.height, grid->rows);
  int reach_x =
      (int) (SNAP_DISTANCE / fmax (projection->scale_x * grid->area.width / grid->columns, 0.5));
  int reach_y =
      (int) (SNAP_DISTANCE / fmax (projection->scale_y * grid->area.height / grid->rows, 0.5));
  WgArea picked = grid->flags[row * grid->columns + column] != 0 ? area_of_cell (grid, column, row)
                                                                 : (WgArea){ 0 };
  int64_t nearest = INT64_MAX;

  for (int64_t y = MAX (row - reach_y, 0); y <= MIN (row + reach_y, grid->rows - 1); y++)
    for (int64_t x = MAX (column - reach_x, 0); x <= MIN (column + reach_x, grid->columns - 1); x++)
      {
        int64_t distance = (x - column) * (x - column) + (y - row) * (y - row);

        if ((grid->flags[y * grid->columns + x] & WG_CELL_NONFINITE) && distance < nearest)
          {
            nearest = distance;
            picked = area_of_cell (grid, x, y);
          }
      }
  return picked;
}

static WgArea
point_at (const WgProjection *projection, double x, double y)
{
  return (WgArea){
    .x = (int64_t) CLAMP (wg_projection_plane_x (projection, x), 0, projection->plane.width - 1),
    .y = (int64_t) CLAMP (wg_projection_plane_y (projection, y), 0, projection->plane.height - 1),
    .width = 1,
    .height = 1
  };
}

/* The elements that the pixel at (@x, @y) stands for. */
static WgArea
pick (Input *input, double x, double y)
{
  const WgGridCacheData *data = wg_grid_cache_get_data (wg_canvas_get_cache (input->canvas));
  WgProjection projection = wg_canvas_get_projection (input->canvas);
  const WgRect *plot = &projection.plot;
  WgArea point = point_at (&projection, x, y);
  const WgGrid *grid = data->detail != NULL && wg_area_covers (&data->detail->area, &point)
                           ? data->detail
                           : data->overview;

  if (grid == NULL || !wg_area_covers (&grid->area, &point) || x < plot->x || y < plot->y
      || x >= plot->x + plot->width || y >= plot->y + plot->height)
    return (WgArea){ 0 };
  return projection.scale_x >= 2 * SNAP_DISTANCE && projection.scale_y >= 2 * SNAP_DISTANCE
             ? point
             : pick_cell (grid, &projection, &point);
}

static void
set_hover (Input *input, WgArea hover)
{
  WgViewState *view_state = get_view_state (input);

  if (memcmp (&hover, &view_state->hover, sizeof hover) == 0)
    return;
  view_state->hover = hover;
  view_state->hovered = wg_canvas_get_cache (input->canvas);
  wg_view_state_changed (view_state, WG_VIEW_STATE_HOVER);
}

/* GTK repeats the last motion after each frame, which must not take the readout from the keys. */
static void
on_motion (Input *input, double x, double y)
{
  if (input->has_pointer && x == input->pointer_x && y == input->pointer_y)
    return;
  input->pointer_x = x;
  input->pointer_y = y;
  input->has_pointer = TRUE;
  if (input->drag != DRAG_PAN)
    set_hover (input, pick (input, x, y));
}

static void
on_leave (Input *input)
{
  input->has_pointer = FALSE;
  if (wg_canvas_get_cache (input->canvas) != NULL)
    set_hover (input, (WgArea){ 0 });
}

static gboolean
continue_zoom (GtkWidget *widget, GdkFrameClock *clock, void *user_data)
{
  Input *input = user_data;
  gint64 now = g_get_monotonic_time ();
  double step = input->zoom_left * (1 - exp ((input->zoom_time - now) / ZOOM_TIME));

  if (fabs (input->zoom_left - step) < 0.01)
    step = input->zoom_left;
  input->zoom_left -= step;
  input->zoom_time = now;
  zoom_now (input, exp (step), input->zoom_x, input->zoom_y);
  if (input->zoom_left != 0)
    return G_SOURCE_CONTINUE;
  input->zoom_tick = 0;
  return G_SOURCE_REMOVE;
}

static void
zoom_smoothly (Input *input, double factor, double x, double y)
{
  set_hover (input, (WgArea){ 0 });
  if (!adw_get_enable_animations (GTK_WIDGET (input->canvas)))
    {
      zoom_now (input, factor, x, y);
      return;
    }
  input->zoom_left += log (factor);
  input->zoom_x = x;
  input->zoom_y = y;
  if (input->zoom_tick != 0)
    return;
  input->zoom_time = g_get_monotonic_time ();
  input->zoom_tick =
      gtk_widget_add_tick_callback (GTK_WIDGET (input->canvas), continue_zoom, input, NULL);
}

void
wg_canvas_zoom (WgCanvas *self, double factor)
{
  Input *input = g_object_get_data (G_OBJECT (self), "input");
  const WgArea *cursor = &get_view_state (input)->cursor;
  WgProjection projection = wg_canvas_get_projection (self);
  WgArea visible = wg_projection_get_visible (&projection);

  if (cursor->width > 0 && wg_area_covers (&visible, cursor))
    zoom_smoothly (input, factor, wg_projection_page_x (&projection, cursor->x + 0.5),
                   wg_projection_page_y (&projection, cursor->y + 0.5));
  else
    zoom_smoothly (input, factor, projection.plot.x + projection.plot.width / 2,
                   projection.plot.y + projection.plot.height / 2);
}

/* A wheel zooms; two fingers pan, or zoom with Control. */
static gboolean
on_scroll (GtkEventControllerScroll *scroll, double dx, double dy, Input *input)
{
  gboolean control = (gtk_event_controller_get_current_event_state (GTK_EVENT_CONTROLLER (scroll))
                      & GDK_CONTROL_MASK)
                     != 0;

  if (gtk_event_controller_scroll_get_unit (scroll) == GDK_SCROLL_UNIT_WHEEL)
    {
      if (dx != 0)
        pan (input, -dx * TOUCHPAD_UNITS_PER_STEP, 0);
      if (dy != 0)
        zoom_smoothly (input, pow (WHEEL_ZOOM, -dy), input->pointer_x, input->pointer_y);
    }
  else if (control)
    zoom_now (input, pow (WHEEL_ZOOM, -dy / TOUCHPAD_UNITS_PER_STEP), input->pointer_x,
              input->pointer_y);
  else
    pan (input, -dx, -dy);
  return GDK_EVENT_STOP;
}

static void
on_pinch_begin (Input *input)
{
  input->pinched = 1;
}

static void
on_pinch (GtkGesture *gesture, double scale, Input *input)
{
  double x;
  double y;

  if (scale <= 0 || !gtk_gesture_get_bounding_box_center (gesture, &x, &y))
    return;
  zoom_now (input, scale / input->pinched, x, y);
  input->pinched = scale;
}

static void
make_active (Input *input)
{
  WgViewState *view_state = get_view_state (input);

  if (view_state->active == wg_canvas_get_cache (input->canvas))
    return;
  view_state->active = wg_canvas_get_cache (input->canvas);
  wg_view_state_changed (view_state, WG_VIEW_STATE_ACTIVE);
}

static void
on_drag_begin (Input *input, double x, double y)
{
  WgProjection projection = wg_canvas_get_projection (input->canvas);
  WgArea point = point_at (&projection, x, y);

  gtk_widget_grab_focus (GTK_WIDGET (input->canvas));
  make_active (input);
  input->drag = DRAG_UNDECIDED;
  input->dragged_x = input->dragged_y = 0;
  input->anchor_x = point.x;
  input->anchor_y = point.y;
}

static void
on_drag_update (GtkGestureDrag *gesture, double dx, double dy, Input *input)
{
  WgProjection projection = wg_canvas_get_projection (input->canvas);
  double x;
  double y;

  if (input->drag == DRAG_UNDECIDED && hypot (dx, dy) > CLICK_SLACK)
    {
      gboolean shift =
          (gtk_event_controller_get_current_event_state (GTK_EVENT_CONTROLLER (gesture))
           & GDK_SHIFT_MASK)
          != 0;
      gboolean selects = shift != get_view_state (input)->drag_selects
                         || gtk_gesture_single_get_current_button (GTK_GESTURE_SINGLE (gesture))
                                == GDK_BUTTON_SECONDARY;

      input->drag = selects ? DRAG_SELECT : DRAG_PAN;
      gtk_widget_set_cursor_from_name (GTK_WIDGET (input->canvas), selects ? "cell" : "grabbing");
    }
  if (input->drag == DRAG_PAN)
    {
      pan (input, dx - input->dragged_x, dy - input->dragged_y);
      input->dragged_x = dx;
      input->dragged_y = dy;
    }
  else if (input->drag == DRAG_SELECT && gtk_gesture_drag_get_start_point (gesture, &x, &y))
    {
      WgArea point = point_at (&projection, x + dx, y + dy);

      wg_view_state_select (get_view_state (input), input->anchor_x, input->anchor_y, point.x,
                            point.y);
    }
}

static void
on_drag_end (GtkGestureDrag *gesture, double dx, double dy, Input *input)
{
  WgViewState *view_state = get_view_state (input);
  double x;
  double y;

  if (input->drag == DRAG_UNDECIDED && gtk_gesture_drag_get_start_point (gesture, &x, &y))
    {
      view_state->cursor = pick (input, x, y);
      view_state->selection = (WgArea){ 0 };
      wg_view_state_changed (view_state, WG_VIEW_STATE_CURSOR | WG_VIEW_STATE_SELECTION);
    }
  input->drag = DRAG_NONE;
  gtk_widget_set_cursor_from_name (GTK_WIDGET (input->canvas), "crosshair");
}

/* How far to pan so that the span from @from to @to lies within the plot's. */
static double
overhang (double from, double to, double start, double length)
{
  return from < start ? start - from : fmin (start + length - to, 0);
}

static void
move_cursor (Input *input, int dx, int dy, gboolean selects)
{
  WgViewState *view_state = get_view_state (input);
  WgProjection projection = wg_canvas_get_projection (input->canvas);
  const WgRect *plot = &projection.plot;
  WgArea *cursor = &view_state->cursor;

  if (cursor->width == 0)
    {
      *cursor = point_at (&projection, plot->x, plot->y);
      dx = dy = 0;
    }
  if (view_state->selection.width == 0)
    {
      input->anchor_x = cursor->x;
      input->anchor_y = cursor->y;
    }
  *cursor = (WgArea){ .x = CLAMP (cursor->x + dx * (int64_t) ceil (KEY_STRIDE / projection.scale_x),
                                  0, projection.plane.width - 1),
                      .y = CLAMP (cursor->y + dy * (int64_t) ceil (KEY_STRIDE / projection.scale_y),
                                  0, projection.plane.height - 1),
                      .width = 1,
                      .height = 1 };
  view_state->hover = view_state->selection = (WgArea){ 0 };
  if (selects)
    wg_view_state_select (view_state, input->anchor_x, input->anchor_y, cursor->x, cursor->y);
  view_state->viewport = wg_projection_pan (
      &projection,
      overhang (wg_projection_page_x (&projection, cursor->x),
                wg_projection_page_x (&projection, cursor->x + 1), plot->x, plot->width),
      overhang (wg_projection_page_y (&projection, cursor->y),
                wg_projection_page_y (&projection, cursor->y + 1), plot->y, plot->height));
  wg_view_state_changed (view_state, WG_VIEW_STATE_CURSOR | WG_VIEW_STATE_HOVER
                                         | WG_VIEW_STATE_SELECTION | WG_VIEW_STATE_VIEWPORT);
}

static gboolean
on_key (Input *input, guint key, guint code, GdkModifierType state)
{
  int dx = (key == GDK_KEY_Right) - (key == GDK_KEY_Left);
  int dy = (key == GDK_KEY_Down) - (key == GDK_KEY_Up);
  WgProjection projection;

  if ((dx == 0 && dy == 0) || (state & GDK_ALT_MASK))
    return GDK_EVENT_PROPAGATE;
  projection = wg_canvas_get_projection (input->canvas);
  if (state & GDK_CONTROL_MASK)
    pan (input, -dx * projection.plot.width / 4, -dy * projection.plot.height / 4);
  else
    move_cursor (input, dx, dy, (state & GDK_SHIFT_MASK) != 0);
  return GDK_EVENT_STOP;
}

void
wg_canvas_add_input (WgCanvas *self)
{
  Input *input = g_new0 (Input, 1);
  void *motion = gtk_event_controller_motion_new ();
  void *keys = gtk_event_controller_key_new ();
  void *focus = gtk_event_controller_focus_new ();
  void *scroll = gtk_event_controller_scroll_new (GTK_EVENT_CONTROLLER_SCROLL_BOTH_AXES);
  void *drag = gtk_gesture_drag_new ();
  void *pinch = gtk_gesture_zoom_new ();
  void *controllers[] = { motion, keys, focus, scroll, drag, pinch };

  input->canvas = self;
  g_object_set_data_full (G_OBJECT (self), "input", input, g_free);
  gtk_gesture_single_set_button (drag, 0);
  g_signal_connect_swapped (motion, "enter", G_CALLBACK (on_motion), input);
  g_signal_connect_swapped (motion, "motion", G_CALLBACK (on_motion), input);
  g_signal_connect_swapped (motion, "leave", G_CALLBACK (on_leave), input);
  g_signal_connect_swapped (keys, "key-pressed", G_CALLBACK (on_key), input);
  g_signal_connect_swapped (focus, "enter", G_CALLBACK (make_active), input);
  g_signal_connect (scroll, "scroll", G_CALLBACK (on_scroll), input);
  g_signal_connect_swapped (drag, "drag-begin", G_CALLBACK (on_drag_begin), input);
  g_signal_connect (drag, "drag-update", G_CALLBACK (on_drag_update), input);
  g_signal_connect (drag, "drag-end", G_CALLBACK (on_drag_end), input);
  g_signal_connect_swapped (pinch, "begin", G_CALLBACK (on_pinch_begin), input);
  g_signal_connect (pinch, "scale-changed", G_CALLBACK (on_pinch), input);
  for (size_t i = 0; i < G_N_ELEMENTS (controllers); i++)
    gtk_widget_add_controller (GTK_WIDGET (self), controllers[i]);
}
