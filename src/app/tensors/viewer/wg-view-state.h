/* How the user is looking at a tensor. The panes of a comparison share one, which links them.
 *
 *   void changed (WgViewState *, guint what);  WgViewStateChange flags
 */
#pragma once

#include <glib-object.h>

#include "plot/wg-scale.h"
#include "plot/wg-viewport.h"
#include "view/wg-grid.h"

#define WG_TYPE_VIEW_STATE (wg_view_state_get_type ())
G_DECLARE_FINAL_TYPE (WgViewState, wg_view_state, WG, VIEW_STATE, GObject)

typedef enum
{
  WG_VIEW_STATE_VIEW = 1 << 0, /* the view or the reduction: all grids are out of date */
  WG_VIEW_STATE_VIEWPORT = 1 << 1,
  WG_VIEW_STATE_LOOK = 1 << 2, /* the scale or the tiles */
  WG_VIEW_STATE_CURSOR = 1 << 3,
  WG_VIEW_STATE_SELECTION = 1 << 4,
  WG_VIEW_STATE_HOVER = 1 << 5,
  WG_VIEW_STATE_ACTIVE = 1 << 6,
} WgViewStateChange;

/* Change a field, and then call wg_view_state_changed(). An area of no width stands for none. */
struct _WgViewState
{
  GObject parent_instance;

  int ndim;
  int64_t shape[WG_MAX_RANK];
  WgView view;
  WgReduction reduction;
  WgViewport viewport;
  WgScaleChoice choice;
  int tile_rows;
  int tile_columns;
  gboolean drag_selects;

  WgArea cursor;    /* the point that the keys move */
  WgArea selection; /* inside one panel */
  WgArea hover;     /* what the pixel under the pointer covers */
  void *hovered;    /* the WgGridCache under the pointer; not owned */
  void *active;     /* the WgGridCache that commands act on; not owned */
};

WgViewState *wg_view_state_new (void);
void wg_view_state_changed (WgViewState *self, guint what);

/* Starts afresh on a tensor of this shape. The colours and the tiles stay. */
void wg_view_state_reset (WgViewState *self, const int64_t *shape, int ndim);

/* The viewport and the marks survive if the plane does, as when stepping along an axis. */
void wg_view_state_set_view (WgViewState *self, const WgView *view);

/* Gives @axis to rows, columns or panels (@role points into the view), or with a NULL @role holds
 * it at @index, or reduces it if @index is negative. The other axes make way. */
void wg_view_state_assign_axis (WgViewState *self, int axis, const int *role, int64_t index);

/* Moves the last hidden axis by @steps, if there is one. */
void wg_view_state_step (WgViewState *self, int steps);

/* Holds the hidden axes at @index, and puts the cursor on it. */
void wg_view_state_go_to (WgViewState *self, const int64_t *index);

/* Selects from one point to another, as far as the first one's panel reaches. */
void wg_view_state_select (WgViewState *self, int64_t from_x, int64_t from_y, int64_t to_x,
                           int64_t to_y);

/* The elements behind an area that lies in one panel. FALSE if there are none. */
gboolean wg_view_state_get_part (const WgViewState *self, const WgArea *area, WgView *part);
