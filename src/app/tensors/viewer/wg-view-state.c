/* How the user is looking at a tensor. */
#include "app/tensors/viewer/wg-view-state.h"

G_DEFINE_FINAL_TYPE (WgViewState, wg_view_state, G_TYPE_OBJECT)

static guint changed_signal;

static void
wg_view_state_class_init (WgViewStateClass *klass)
{
  changed_signal = g_signal_new ("changed", WG_TYPE_VIEW_STATE, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 1, G_TYPE_UINT);
}

static void
wg_view_state_init (WgViewState *self)
{
  wg_view_init (&self->view, self->shape, 0);
}

WgViewState *
wg_view_state_new (void)
{
  return g_object_new (WG_TYPE_VIEW_STATE, NULL);
}

void
wg_view_state_changed (WgViewState *self, guint what)
{
  g_signal_emit (self, changed_signal, 0, what);
}

static void
forget_places (WgViewState *self)
{
  self->viewport = (WgViewport){ 0 };
  self->cursor = self->selection = self->hover = (WgArea){ 0 };
}

void
wg_view_state_reset (WgViewState *self, const int64_t *shape, int ndim)
{
  self->ndim = ndim;
  memcpy (self->shape, shape, ndim * sizeof *shape);
  wg_view_init (&self->view, shape, ndim);
  if (self->choice.range == WG_RANGE_MANUAL)
    self->choice.range = WG_RANGE_FULL;
  forget_places (self);
  wg_view_state_changed (self, G_MAXUINT);
}

void
wg_view_state_set_view (WgViewState *self, const WgView *view)
{
  if (wg_view_equal (view, &self->view))
    return;
  if (view->row_axis != self->view.row_axis || view->column_axis != self->view.column_axis
      || view->panel_axis != self->view.panel_axis)
    forget_places (self);
  self->view = *view;
  wg_view_state_changed (self, G_MAXUINT);
}

static void
take_whole (WgView *view, int axis, const int64_t *shape)
{
  view->start[axis] = 0;
  view->count[axis] = shape[axis];
}

static void
hold (WgView *view, int axis, int64_t index, const int64_t *shape)
{
  view->start[axis] = CLAMP (index, 0, MAX (shape[axis] - 1, 0));
  view->count[axis] = MIN (shape[axis], 1);
}

void
wg_view_state_assign_axis (WgViewState *self, int axis, const int *role, int64_t index)
{
  WgView view = self->view;
  const int *asked[] = { &self->view.row_axis, &self->view.column_axis, &self->view.panel_axis };
  int *roles[] = { &view.row_axis, &view.column_axis, &view.panel_axis };
  int displaced = role != NULL && *role != axis ? *role : WG_NO_AXIS;

  /* An axis that loses its role takes the one that was given up, or else is reduced. */
  for (size_t i = 0; i < G_N_ELEMENTS (roles); i++)
    if (asked[i] == role)
      *roles[i] = axis;
    else if (*roles[i] == axis)
      *roles[i] = displaced;

  if (role == NULL && index >= 0)
    hold (&view, axis, index, self->shape);
  else
    take_whole (&view, axis, self->shape);
  wg_view_state_set_view (self, &view);
}

void
wg_view_state_step (WgViewState *self, int steps)
{
  for (int axis = self->ndim - 1; axis >= 0; axis--)
    if (wg_view_is_hidden_axis (&self->view, axis) && self->shape[axis] > 1)
      {
        wg_view_state_assign_axis (
            self, axis, NULL,
            self->view.count[axis] == 1 ? MAX (self->view.start[axis] + steps, 0) : 0);
        return;
      }
}

void
wg_view_state_go_to (WgViewState *self, const int64_t *index)
{
  WgView view = self->view;

  for (int axis = 0; axis < self->ndim; axis++)
    if (wg_view_is_hidden_axis (&view, axis))
      hold (&view, axis, index[axis], self->shape);
  wg_view_state_set_view (self, &view);
  self->hover = (WgArea){ 0 };
  self->cursor = (WgArea){ .width = 1, .height = 1 };
  wg_view_point_of (&view, index, &self->cursor.x, &self->cursor.y);
  wg_view_state_changed (self, WG_VIEW_STATE_CURSOR | WG_VIEW_STATE_HOVER);
}

static void
span (int64_t from, int64_t to, int64_t pitch, int64_t size, int64_t *start, int64_t *length)
{
  int64_t first = from / pitch * pitch;
  int64_t last = first + size - 1;

  from = MIN (from, last);
  to = CLAMP (to, first, last);
  *start = MIN (from, to);
  *length = MAX (from, to) - *start + 1;
}

void
wg_view_state_select (WgViewState *self, int64_t from_x, int64_t from_y, int64_t to_x, int64_t to_y)
{
  WgPlane plane = wg_view_get_plane (&self->view);
  WgArea *area = &self->selection;

  span (CLAMP (from_x, 0, plane.width - 1), to_x, plane.pitch_x, plane.columns, &area->x,
        &area->width);
  span (CLAMP (from_y, 0, plane.height - 1), to_y, plane.pitch_y, plane.rows, &area->y,
        &area->height);
  wg_view_state_changed (self, WG_VIEW_STATE_SELECTION);
}

gboolean
wg_view_state_get_part (const WgViewState *self, const WgArea *area, WgView *part)
{
  WgPlane plane = wg_view_get_plane (&self->view);

  return area->width > 0
         && wg_view_crop (&self->view, area,
                          area->y / plane.pitch_y * plane.across + area->x / plane.pitch_x, part);
}
