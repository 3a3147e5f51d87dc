/* The viewer's commands that move about a tensor or change how it looks. */
#include "app/tensors/viewer/wg-viewer-private.h"
#include "app/tensors/wg-forms.h"
#include "plot/wg-export.h"

#define ZOOM_STEP 2.0

static const char *const range_names[] = {
  [WG_RANGE_FULL] = "full", [WG_RANGE_PERCENTILE] = "percentile", [WG_RANGE_MANUAL] = "manual"
};

static void
focus (GSimpleAction *action, GVariant *parameter, void *self)
{
  gtk_widget_grab_focus (GTK_WIDGET (wg_viewer_get_active_canvas (self)));
}

static void
zoom_in (GSimpleAction *action, GVariant *parameter, void *self)
{
  wg_canvas_zoom (wg_viewer_get_active_canvas (self), ZOOM_STEP);
}

static void
zoom_out (GSimpleAction *action, GVariant *parameter, void *self)
{
  wg_canvas_zoom (wg_viewer_get_active_canvas (self), 1 / ZOOM_STEP);
}

static void
zoom_fit (GSimpleAction *action, GVariant *parameter, void *user_data)
{
  WgViewer *self = user_data;
  WgViewState *view_states[] = { self->view_state, wg_grid_cache_get_view_state (self->unlinked) };

  for (size_t i = 0; i < G_N_ELEMENTS (view_states); i++)
    {
      view_states[i]->viewport = (WgViewport){ 0 };
      wg_view_state_changed (view_states[i], WG_VIEW_STATE_VIEWPORT);
    }
}

static void
jump (WgViewer *self, const int64_t *index)
{
  WgCanvas *canvas = wg_viewer_get_active_canvas (self);
  WgProjection projection;

  wg_view_state_go_to (self->view_state, index);
  projection = wg_canvas_get_projection (canvas);
  self->view_state->viewport =
      wg_projection_close_up (&projection, self->view_state->cursor.x, self->view_state->cursor.y);
  wg_view_state_changed (self->view_state, WG_VIEW_STATE_VIEWPORT);
  gtk_widget_grab_focus (GTK_WIDGET (canvas));
}

static gboolean
jump_to_position (WgViewer *self, int64_t position)
{
  int64_t index[WG_MAX_RANK];

  if (position < 0 || position >= wg_tensor_ref_count (wg_viewer_get_tensor (self)))
    return FALSE;
  wg_shape_unravel (self->view_state->shape, self->view_state->ndim, position, index);
  jump (self, index);
  return TRUE;
}

static void
on_found (WgViewFindReply *reply, const GError *error, void *user_data)
{
  WgViewer *self = user_data;

  if (reply == NULL)
    wg_workspace_toast (self->workspace, "%s", error->message);
  else if (!jump_to_position (self, reply->position))
    wg_workspace_toast (self->workspace, "%s",
                        self->finds_extreme ? _ ("This tensor has no finite element")
                                            : _ ("This tensor has no NaN or infinity"));
}

/* "min", "max" and "worst"; or "next" and "previous", which start from the cursor. */
static void
find (GSimpleAction *action, GVariant *what, void *user_data)
{
  WgViewer *self = user_data;
  const WgViewState *view_state = self->view_state;
  const char *name = g_variant_get_string (what, NULL);
  int64_t index[WG_MAX_RANK];
  int64_t from = -1;
  int goal;

  if (g_str_equal (name, "worst"))
    {
      jump_to_position (self, self->row->diff != NULL ? self->row->diff->worst_at : -1);
      return;
    }
  if (view_state->cursor.width == 1 && view_state->cursor.height == 1
      && wg_view_get_depth (&view_state->view) == 1
      && wg_view_index_at (&view_state->view, view_state->cursor.x, view_state->cursor.y, index))
    from = wg_shape_ravel (view_state->shape, view_state->ndim, index);
  if (!wg_codec_find_name (&wg_find_goal_codec, name, &goal))
    return;

  const WgTensorRef *tensor = wg_viewer_get_tensor (self);
  WgViewFindRequest request = {
    .target = wg_tensor_ref_get_target (tensor, &view_state->view),
    .goal = goal,
    .from = from,
  };

  self->finds_extreme = goal == WG_FIND_MIN || goal == WG_FIND_MAX;
  wg_connection_request (wg_tensor_ref_get_connection (tensor), wg_view_find_request, &request,
                         wg_request_slot_renew (&self->find_request), NULL, on_found, self);
}

static void
go_to_index (GSimpleAction *action, GVariant *text, void *user_data)
{
  WgViewer *self = user_data;
  g_autoptr (GError) error = NULL;
  int64_t index[WG_MAX_RANK];

  if (wg_index_parse (g_variant_get_string (text, NULL), self->view_state->shape,
                      self->view_state->ndim, index, &error))
    jump (self, index);
  else
    wg_workspace_toast (self->workspace, "%s", error->message);
}

static void
go_to (GSimpleAction *action, GVariant *parameter, void *self)
{
  wg_forms_ask_for_index (self, wg_viewer_get_tensor (self));
}

static void
step (GSimpleAction *action, GVariant *steps, void *self)
{
  wg_view_state_step (WG_VIEWER (self)->view_state, g_variant_get_int32 (steps));
}

static void
transpose (GSimpleAction *action, GVariant *parameter, void *self)
{
  WgViewState *view_state = WG_VIEWER (self)->view_state;
  WgView view = view_state->view;

  view.row_axis = view_state->view.column_axis;
  view.column_axis = view_state->view.row_axis;
  wg_view_state_set_view (view_state, &view);
}

static void
deselect (GSimpleAction *action, GVariant *parameter, void *self)
{
  WgViewState *view_state = WG_VIEWER (self)->view_state;

  view_state->selection = view_state->cursor = (WgArea){ 0 };
  wg_view_state_changed (view_state, WG_VIEW_STATE_SELECTION | WG_VIEW_STATE_CURSOR);
}

static void
set_reduction (GSimpleAction *action, GVariant *name, void *self)
{
  WgViewState *view_state = WG_VIEWER (self)->view_state;

  if (!wg_reduction_from_name (g_variant_get_string (name, NULL), &view_state->reduction))
    return;
  g_simple_action_set_state (action, name);
  wg_view_state_changed (view_state, WG_VIEW_STATE_VIEW | WG_VIEW_STATE_HOVER);
}

static void
change_look (WgViewer *self, GSimpleAction *action, GVariant *state)
{
  g_simple_action_set_state (action, state);
  wg_view_state_changed (self->view_state, WG_VIEW_STATE_LOOK);
}

static void
set_colormap (GSimpleAction *action, GVariant *name, void *self)
{
  if (wg_colormap_from_name (g_variant_get_string (name, NULL),
                             &WG_VIEWER (self)->view_state->choice.map))
    change_look (self, action, name);
}

static void
set_logarithmic (GSimpleAction *action, GVariant *state, void *self)
{
  WG_VIEWER (self)->view_state->choice.logarithmic = g_variant_get_boolean (state);
  change_look (self, action, state);
}

static void
set_range (GSimpleAction *action, GVariant *name, void *self)
{
  WG_VIEWER (self)->view_state->choice.range =
      g_str_equal (g_variant_get_string (name, NULL), range_names[WG_RANGE_PERCENTILE])
          ? WG_RANGE_PERCENTILE
          : WG_RANGE_FULL;
  wg_view_state_changed (WG_VIEWER (self)->view_state, WG_VIEW_STATE_LOOK);
}

/* The histogram and the entries change the range too. */
static void
follow_range (GSimpleAction *action, guint what, WgViewState *view_state)
{
  if (what & WG_VIEW_STATE_LOOK)
    g_simple_action_set_state (action,
                               g_variant_new_string (range_names[view_state->choice.range]));
}

/* "ROWSxCOLUMNS"; anything else is none. */
static void
set_tiles (GSimpleAction *action, GVariant *size, void *self)
{
  WgViewState *view_state = WG_VIEWER (self)->view_state;

  if (!wg_export_parse_size (g_variant_get_string (size, NULL), &view_state->tile_rows,
                             &view_state->tile_columns, NULL))
    view_state->tile_rows = view_state->tile_columns = 0;
  change_look (self, action, size);
}

static void
choose_tiles (GSimpleAction *action, GVariant *parameter, void *self)
{
  wg_forms_ask_for_tiles (self, WG_VIEWER (self)->view_state->tile_rows,
                          WG_VIEWER (self)->view_state->tile_columns);
}

static void
set_drag_selects (GSimpleAction *action, GVariant *state, void *self)
{
  WG_VIEWER (self)->view_state->drag_selects = g_variant_get_boolean (state);
  g_simple_action_set_state (action, state);
}

static void
rearrange (GSimpleAction *action, GVariant *state, void *self)
{
  g_simple_action_set_state (action, state);
  wg_viewer_arrange (self);
}

static void
toggle_details (GSimpleAction *action, GVariant *parameter, void *self)
{
  gtk_widget_activate_action (
      self, gtk_actionable_get_action_name (GTK_ACTIONABLE (WG_VIEWER (self)->details_button)),
      NULL);
}

static void
set_panes (GSimpleAction *action, GVariant *name, void *self)
{
  if (g_strv_contains ((const char *[]){ "all", "a", "b", "error", NULL },
                       g_variant_get_string (name, NULL)))
    rearrange (action, name, self);
}

void
wg_viewer_add_actions (WgViewer *self)
{
  static const GActionEntry entries[] = {
    { "focus", focus },
    { "zoom-in", zoom_in },
    { "zoom-out", zoom_out },
    { "zoom-fit", zoom_fit },
    { "find", find, "s" },
    { "go-to", go_to },
    { "go-to-index", go_to_index, "s" },
    { "step", step, "i" },
    { "transpose", transpose },
    { "deselect", deselect },
    { "toggle-details", toggle_details },
    { "choose-tiles", choose_tiles },
    { "reduction", NULL, "s", "'magnitude'", set_reduction },
    { "colormap", NULL, "s", "'auto'", set_colormap },
    { "logarithmic", NULL, NULL, "false", set_logarithmic },
    { "range", NULL, "s", "'full'", set_range },
    { "tiles", NULL, "s", "''", set_tiles },
    { "drag-selects", NULL, NULL, "false", set_drag_selects },
    { "panes", NULL, "s", "'all'", set_panes },
    { "error-view", NULL, "s", "'auto'", rearrange },
    { "details", NULL, NULL, "true", rearrange },
    { "pair-details", NULL, NULL, "false", rearrange },
  };

  g_action_map_add_action_entries (G_ACTION_MAP (self->actions), entries, G_N_ELEMENTS (entries),
                                   self);
  g_signal_connect_object (self->view_state, "changed", G_CALLBACK (follow_range),
                           g_action_map_lookup_action (G_ACTION_MAP (self->actions), "range"),
                           G_CONNECT_SWAPPED);
}
