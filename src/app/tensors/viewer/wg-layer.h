/* What has arrived from the server about one subject in a scene: grids, statistics, a histogram.
 *
 *   void changed (WgLayer *);
 *   void rescaled (WgLayer *);  the layer that it shares its scale with changed
 */
#pragma once

#include "app/tensors/sources/wg-subject.h"
#include "app/tensors/viewer/wg-scene.h"
#include "view/wg-histogram.h"
#include "view/wg-stats.h"

#define WG_TYPE_LAYER (wg_layer_get_type ())
G_DECLARE_FINAL_TYPE (WgLayer, wg_layer, WG, LAYER, GObject)

/* All of it is of one version of the subject, and of the scene's present view. */
typedef struct
{
  WgSubject *subject; /* or NULL */
  WgGrid *overview;   /* of the whole plane; NULL until it has arrived */
  WgGrid *detail;     /* of a part; or NULL */
  double progress;    /* of an overview that is taking a while; otherwise negative */
  GError *error;      /* why the last grid did not come */
  gboolean has_stats;
  gboolean has_histogram;
  WgStats stats; /* positions count within the view */
  WgHistogram histogram;
} WgLayerData;

WgLayer *wg_layer_new (WgScene *scene);
WgScene *wg_layer_get_scene (WgLayer *self);
const WgLayerData *wg_layer_get_data (WgLayer *self);

/* @subject, which may be NULL, has the scene's shape. */
void wg_layer_set_subject (WgLayer *self, WgSubject *subject);

/* Makes a colour mean the same on both layers. Neither owns the other. */
void wg_layer_share_scale (WgLayer *self, WgLayer *twin);

/* A layer of errors has other units than the limits that the user sets, and so ignores them. */
void wg_layer_ignore_limits (WgLayer *self);
gboolean wg_layer_takes_limits (WgLayer *self);

/* Fetches what is missing to draw @projection sharply. */
void wg_layer_want (WgLayer *self, const WgProjection *projection, double pixel_scale);

/* Asks again if the source was away, as a GPU's variables are while a script runs. */
void wg_layer_retry (WgLayer *self);

/* Whether there is enough to draw. */
gboolean wg_layer_has_picture (WgLayer *self);

gboolean wg_layer_is_busy (WgLayer *self);
WgScale wg_layer_get_scale (WgLayer *self);

/* The scene's, but for mismatches: the least of a pixel's errors would paint it as a match. */
WgReduction wg_layer_get_reduction (WgLayer *self);
