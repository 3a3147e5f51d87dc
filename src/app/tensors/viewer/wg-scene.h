/* How the user is looking at a tensor. The panes of a comparison share one, which links them.
 *
 *   void changed (WgScene *, guint what);  WgSceneChange flags
 */
#pragma once

#include <glib-object.h>

#include "plot/wg-scale.h"
#include "plot/wg-viewport.h"
#include "view/wg-grid.h"

#define WG_TYPE_SCENE (wg_scene_get_type ())
G_DECLARE_FINAL_TYPE (WgScene, wg_scene, WG, SCENE, GObject)

typedef enum
{
  WG_SCENE_VIEW = 1 << 0, /* the view or the reduction: all grids are out of date */
  WG_SCENE_VIEWPORT = 1 << 1,
  WG_SCENE_LOOK = 1 << 2, /* the scale or the tiles */
  WG_SCENE_CURSOR = 1 << 3,
  WG_SCENE_SELECTION = 1 << 4,
  WG_SCENE_HOVER = 1 << 5,
  WG_SCENE_ACTIVE = 1 << 6,
} WgSceneChange;

/* Change a field, and then call wg_scene_changed(). An area of no width stands for none. */
struct _WgScene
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
  void *hovered;    /* the WgLayer under the pointer; not owned */
  void *active;     /* the WgLayer that commands act on; not owned */
};

WgScene *wg_scene_new (void);
void wg_scene_changed (WgScene *self, guint what);

/* Starts afresh on a tensor of this shape. The colours and the tiles stay. */
void wg_scene_reset (WgScene *self, const int64_t *shape, int ndim);

/* The viewport and the marks survive if the plane does, as when stepping along an axis. */
void wg_scene_set_view (WgScene *self, const WgView *view);

/* Gives @axis to rows, columns or panels (@role points into the view), or with a NULL @role holds
 * it at @index, or reduces it if @index is negative. The other axes make way. */
void wg_scene_assign_axis (WgScene *self, int axis, const int *role, int64_t index);

/* Moves the last hidden axis by @steps, if there is one. */
void wg_scene_step (WgScene *self, int steps);

/* Holds the hidden axes at @index, and puts the cursor on it. */
void wg_scene_go_to (WgScene *self, const int64_t *index);

/* Selects from one point to another, as far as the first one's panel reaches. */
void wg_scene_select (WgScene *self, int64_t from_x, int64_t from_y, int64_t to_x, int64_t to_y);

/* The elements behind an area that lies in one panel. FALSE if there are none. */
gboolean wg_scene_get_part (const WgScene *self, const WgArea *area, WgView *part);
