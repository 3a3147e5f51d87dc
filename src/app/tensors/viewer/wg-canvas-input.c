/* Turns the pointer, the touchpad and the keys on a canvas into changes of its view state. */
#include <adwaita.h>
#include <math.h>

#include "app/tensors/viewer/wg-canvas-private.h"

/* One step of the wheel magnifies by this factor. */
#define WHEEL_ZOOM 1.4
#define TOUCHPAD_UNITS_PER_STEP 40.0

/* A press that moves no further than this is a click. */
#define CLICK_SLACK 3.0

/* A smooth zoom covers all but 1/e of what is left of it in this time. */
#define ZOOM_TIME (35.0 * G_TIME_SPAN_MILLISECOND)

/* It ends when the logarithm of what is left falls below this. */
#define ZOOM_END 0.01

/* An arrow key moves the cursor at least this many pixels. */
#define KEY_STRIDE 8.0

/* With Control, it pans by this share of the plot. */
#define KEY_PAN_SHARE 0.25

typedef enum
{
  DRAG_NONE,
  DRAG_UNDECIDED, /* it may still turn out to be a click */
  DRAG_PAN,
  DRAG_SELECT,
} DragMode;

typedef struct
{
  WgCanvas *canvas;

  gboolean has_pointer;
  double pointer_x;
  double pointer_y;

  DragMode drag;
  double dragged_x; /* how far the drag has panned so far */
  double dragged_y;
  WgArea anchor; /* the element at which a selection started */

  /* A smooth zoom about a point of the widget. */
  double zoom_remaining; /* the logarithm of the factor that is still to come */
  double zoom_x;
  double zoom_y;
  gint64 zoom_time; /* of its last step */
  guint zoom_tick;

  double pinch_scale; /* how much of a pinch has been applied */
} Input;

static WgViewState *
get_view_state (Input *input)
{
  return wg_canvas_get_view_state (input->canvas);
}

static gboolean
is_modifier_held (void *controller, GdkModifierType modifier)
{
  return (gtk_event_controller_get_current_event_state (controller) & modifier) != 0;
}

static void
pan (Input *input, double dx, double dy)
{
  WgProjection projection = wg_canvas_get_projection (input->canvas);

  wg_view_state_set_viewport (get_view_state (input), wg_projection_pan (&projection, dx, dy));
}

static void
zoom_now (Input *input, double factor, double x, double y)
{
  WgProjection projection = wg_canvas_get_projection (input->canvas);

  wg_view_state_set_viewport (get_view_state (input),
                              wg_projection_zoom (&projection, factor, x, y));
}

/* GTK repeats the last motion after each frame. That is ignored, or the readout would go back to
 * the pointer while the user is moving the cursor with the keys. */
static void
on_motion (Input *input, double x, double y)
{
  if (input->has_pointer && x == input->pointer_x && y == input->pointer_y)
    return;
  input->pointer_x = x;
  input->pointer_y = y;
  input->has_pointer = TRUE;
  if (input->drag != DRAG_PAN)
    wg_view_state_set_hover (get_view_state (input), wg_canvas_pick (input->canvas, x, y),
                             wg_canvas_get_cache (input->canvas));
}

static void
on_leave (Input *input)
{
  input->has_pointer = FALSE;
  if (wg_canvas_get_cache (input->canvas) != NULL)
    wg_view_state_clear_hover (get_view_state (input));
}

static gboolean
continue_zoom (GtkWidget *widget, GdkFrameClock *clock, void *user_data)
{
  Input *input = user_data;
  gint64 now = g_get_monotonic_time ();
  double step = input->zoom_remaining * (1 - exp ((input->zoom_time - now) / ZOOM_TIME));

  if (fabs (input->zoom_remaining - step) < ZOOM_END)
    step = input->zoom_remaining;
  input->zoom_remaining -= step;
  input->zoom_time = now;
  zoom_now (input, exp (step), input->zoom_x, input->zoom_y);
  if (input->zoom_remaining != 0)
    return G_SOURCE_CONTINUE;
  input->zoom_tick = 0;
  return G_SOURCE_REMOVE;
}

static void
zoom_smoothly (Input *input, double factor, double x, double y)
{
  wg_view_state_clear_hover (get_view_state (input));
  if (!adw_get_enable_animations (GTK_WIDGET (input->canvas)))
    {
      zoom_now (input, factor, x, y);
      return;
    }
  input->zoom_remaining += log (factor);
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
  WgArea cursor = wg_view_state_get_cursor (get_view_state (input));
  WgProjection projection = wg_canvas_get_projection (self);
  WgArea visible = wg_projection_get_visible (&projection);
  double x = projection.plot.x + projection.plot.width / 2;
  double y = projection.plot.y + projection.plot.height / 2;

  if (cursor.width > 0 && wg_area_covers (&visible, &cursor))
    {
      x = wg_projection_page_x (&projection, cursor.x + 0.5);
      y = wg_projection_page_y (&projection, cursor.y + 0.5);
    }
  zoom_smoothly (input, factor, x, y);
}

/* A wheel zooms; two fingers pan, or zoom with Control. */
static gboolean
on_scroll (GtkEventControllerScroll *scroll, double dx, double dy, Input *input)
{
  if (gtk_event_controller_scroll_get_unit (scroll) == GDK_SCROLL_UNIT_WHEEL)
    {
      if (dx != 0)
        pan (input, -dx * TOUCHPAD_UNITS_PER_STEP, 0);
      if (dy != 0)
        zoom_smoothly (input, pow (WHEEL_ZOOM, -dy), input->pointer_x, input->pointer_y);
    }
  else if (is_modifier_held (scroll, GDK_CONTROL_MASK))
    zoom_now (input, pow (WHEEL_ZOOM, -dy / TOUCHPAD_UNITS_PER_STEP), input->pointer_x,
              input->pointer_y);
  else
    pan (input, -dx, -dy);
  return GDK_EVENT_STOP;
}

static void
on_pinch_begin (Input *input)
{
  input->pinch_scale = 1;
}

static void
on_pinch (GtkGesture *gesture, double scale, Input *input)
{
  double x;
  double y;

  if (scale <= 0 || !gtk_gesture_get_bounding_box_center (gesture, &x, &y))
    return;
  zoom_now (input, scale / input->pinch_scale, x, y);
  input->pinch_scale = scale;
}

static void
make_active (Input *input)
{
  wg_view_state_set_active_cache (get_view_state (input), wg_canvas_get_cache (input->canvas));
}

static void
on_drag_begin (Input *input, double x, double y)
{
  input->anchor = wg_canvas_find_element (input->canvas, x, y);
  input->drag = DRAG_UNDECIDED;
  input->dragged_x = 0;
  input->dragged_y = 0;
  gtk_widget_grab_focus (GTK_WIDGET (input->canvas));
  make_active (input);
}

/* The right button always selects. Otherwise Shift swaps selecting and panning. */
static DragMode
choose_drag_mode (Input *input, GtkGestureDrag *gesture)
{
  gboolean selects = wg_view_state_get_drag_selects (get_view_state (input));

  if (gtk_gesture_single_get_current_button (GTK_GESTURE_SINGLE (gesture)) == GDK_BUTTON_SECONDARY)
    return DRAG_SELECT;
  if (is_modifier_held (gesture, GDK_SHIFT_MASK))
    selects = !selects;
  return selects ? DRAG_SELECT : DRAG_PAN;
}

static void
select_to (Input *input, WgArea element)
{
  wg_view_state_select (get_view_state (input), input->anchor.x, input->anchor.y, element.x,
                        element.y);
}

static void
on_drag_update (GtkGestureDrag *gesture, double dx, double dy, Input *input)
{
  double x;
  double y;

  if (input->drag == DRAG_UNDECIDED && hypot (dx, dy) > CLICK_SLACK)
    {
      input->drag = choose_drag_mode (input, gesture);
      gtk_widget_set_cursor_from_name (GTK_WIDGET (input->canvas),
                                       input->drag == DRAG_SELECT ? "cell" : "grabbing");
    }
  if (input->drag == DRAG_PAN)
    {
      pan (input, dx - input->dragged_x, dy - input->dragged_y);
      input->dragged_x = dx;
      input->dragged_y = dy;
    }
  else if (input->drag == DRAG_SELECT && gtk_gesture_drag_get_start_point (gesture, &x, &y))
    select_to (input, wg_canvas_find_element (input->canvas, x + dx, y + dy));
}

static void
on_drag_end (GtkGestureDrag *gesture, double dx, double dy, Input *input)
{
  double x;
  double y;

  if (input->drag == DRAG_UNDECIDED && gtk_gesture_drag_get_start_point (gesture, &x, &y))
    {
      wg_view_state_set_cursor (get_view_state (input), wg_canvas_pick (input->canvas, x, y));
      wg_view_state_clear_selection (get_view_state (input));
    }
  input->drag = DRAG_NONE;
  gtk_widget_set_cursor_from_name (GTK_WIDGET (input->canvas), "crosshair");
}

/* Along one direction, how far to pan so that @from to @to lies within the plot. */
static double
distance_into_plot (double from, double to, double plot_start, double plot_length)
{
  if (from < plot_start)
    return plot_start - from;
  return fmin (plot_start + plot_length - to, 0);
}

static void
bring_into_sight (Input *input, WgArea element)
{
  WgProjection projection = wg_canvas_get_projection (input->canvas);
  double left = wg_projection_page_x (&projection, element.x);
  double right = wg_projection_page_x (&projection, element.x + 1);
  double top = wg_projection_page_y (&projection, element.y);
  double bottom = wg_projection_page_y (&projection, element.y + 1);

  pan (input, distance_into_plot (left, right, projection.plot.x, projection.plot.width),
       distance_into_plot (top, bottom, projection.plot.y, projection.plot.height));
}

/* One press of an arrow key along one direction. @scale is in pixels per element. */
static int64_t
step_coordinate (int64_t coordinate, int direction, double scale, int64_t plane_size)
{
  int64_t moved = coordinate + direction * (int64_t) ceil (KEY_STRIDE / scale);

  return CLAMP (moved, 0, plane_size - 1);
}

static void
move_cursor (Input *input, int dx, int dy, gboolean selects)
{
  WgViewState *state = get_view_state (input);
  WgProjection projection = wg_canvas_get_projection (input->canvas);
  WgArea from = wg_view_state_get_cursor (state);

  /* The first key only puts the cursor in the top left corner. */
  if (from.width == 0)
    {
      from = wg_canvas_find_element (input->canvas, projection.plot.x, projection.plot.y);
      dx = 0;
      dy = 0;
    }

  WgArea cursor = {
    .x = step_coordinate (from.x, dx, projection.scale_x, projection.plane.width),
    .y = step_coordinate (from.y, dy, projection.scale_y, projection.plane.height),
    .width = 1,
    .height = 1,
  };

  if (wg_view_state_get_selection (state).width == 0)
    input->anchor = from;
  wg_view_state_clear_hover (state);
  wg_view_state_set_cursor (state, cursor);
  if (selects)
    select_to (input, cursor);
  else
    wg_view_state_clear_selection (state);
  bring_into_sight (input, cursor);
}

static gboolean
on_key (Input *input, guint key, guint code, GdkModifierType modifiers)
{
  int dx = (key == GDK_KEY_Right) - (key == GDK_KEY_Left);
  int dy = (key == GDK_KEY_Down) - (key == GDK_KEY_Up);

  if ((dx == 0 && dy == 0) || (modifiers & GDK_ALT_MASK))
    return GDK_EVENT_PROPAGATE;
  if (modifiers & GDK_CONTROL_MASK)
    {
      WgRect plot = wg_canvas_get_projection (input->canvas).plot;

      pan (input, -dx * plot.width * KEY_PAN_SHARE, -dy * plot.height * KEY_PAN_SHARE);
    }
  else
    move_cursor (input, dx, dy, (modifiers & GDK_SHIFT_MASK) != 0);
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
  gtk_gesture_single_set_button (drag, 0); /* any button */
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
