/* What has arrived from the server about one subject in a scene. */
#include "app/tensors/viewer/wg-layer.h"

#include <math.h>

#include "base/wg-checked.h"

/* At five bytes each, a grid stays small enough for a slow connection. */
#define MOST_CELLS 1000000.0

/* A detail reaches this share of the view beyond each edge, so that a short pan finds it there. */
#define MARGIN 0.125

/* A request is left to finish for this long, or a long drag would never show anything new. */
#define PATIENCE (150 * G_TIME_SPAN_MILLISECOND)

/* A grid, as it is asked for. */
typedef struct
{
  WgArea visible;
  WgArea area;
  int64_t bin_x;
  int64_t bin_y; /* elements per cell */
  gboolean labels;
} Wish;

struct _WgLayer
{
  GObject parent_instance;

  WgScene *scene;
  WgLayerData data;
  WgLayer *twin;
  gboolean holds_errors;
  WgSpread spread; /* of the first overview */

  Wish wanted;
  Wish asked;
  Wish overview_wish;
  Wish detail_wish;
  gint64 asked_at;
  GCancellable *grid_request;
  GCancellable *summary_request;
};

G_DEFINE_FINAL_TYPE (WgLayer, wg_layer, G_TYPE_OBJECT)

static guint changed_signal;
static guint rescaled_signal;

static void fetch (WgLayer *self);

static void
emit_changed (WgLayer *self)
{
  g_signal_emit (self, changed_signal, 0);
}

static void
emit_rescaled (WgLayer *self)
{
  g_signal_emit (self, rescaled_signal, 0);
}

static void
forget (WgLayer *self)
{
  wg_request_slot_clear (&self->grid_request);
  wg_request_slot_clear (&self->summary_request);
  g_clear_pointer (&self->data.overview, wg_grid_unref);
  g_clear_pointer (&self->data.detail, wg_grid_unref);
  g_clear_error (&self->data.error);
  self->data.progress = -1;
  self->data.has_stats = wg_view_is_empty (&self->scene->view);
  self->data.stats = (WgStats){ .min = NAN, .max = NAN, .mean = NAN, .std = NAN };
  self->data.has_histogram = FALSE;
  self->spread = wg_spread_of_grid (NULL);
  self->wanted = self->overview_wish = self->detail_wish = (Wish){ 0 };
}

/* @histogram may be NULL. */
static void
take_summary (WgLayer *self, const WgStats *stats, const WgHistogram *histogram)
{
  self->data.stats = *stats;
  self->data.has_stats = TRUE;
  self->data.has_histogram = histogram != NULL;
  if (histogram != NULL)
    self->data.histogram = *histogram;
  emit_changed (self);
}

static void
on_summary_progress (WgStats *stats, double fraction, void *self)
{
  if (stats != NULL)
    take_summary (self, stats, NULL);
}

static void
on_summary (WgViewSummaryReply *reply, const GError *error, void *user_data)
{
  WgLayer *self = user_data;

  g_clear_object (&self->summary_request);
  if (reply != NULL)
    take_summary (self, &reply->stats, reply->histogram);
}

static void
fetch_summary (WgLayer *self)
{
  WgViewSummaryRequest request = {
    .target = wg_subject_get_target (self->data.subject, &self->scene->view),
    .wants_histogram = TRUE,
  };

  wg_connection_request (wg_subject_get_connection (self->data.subject), wg_view_summary_request,
                         &request, wg_request_slot_renew (&self->summary_request),
                         on_summary_progress, on_summary, self);
}

static gboolean
is_whole (const WgLayer *self, const WgArea *area)
{
  WgPlane plane = wg_view_get_plane (&self->scene->view);

  return area->width == plane.width && area->height == plane.height;
}

static void
take_grid (WgLayer *self, WgGrid *grid)
{
  gboolean is_first = self->data.overview == NULL;

  g_clear_pointer (&self->data.detail, wg_grid_unref);
  self->detail_wish = (Wish){ 0 };
  if (is_whole (self, &self->asked.area))
    {
      g_clear_pointer (&self->data.overview, wg_grid_unref);
      self->data.overview = grid;
      if (is_first)
        self->spread = wg_spread_of_grid (grid);
      self->overview_wish = self->asked;
    }
  else
    {
      self->data.detail = grid;
      self->detail_wish = self->asked;
    }

  /* The picture comes first; the figures can wait for it. */
  if (is_first)
    fetch_summary (self);
}

static void
on_grid_progress (WgNothing *part, double fraction, void *user_data)
{
  WgLayer *self = user_data;

  if (self->data.overview != NULL)
    return;
  self->data.progress = fraction;
  emit_changed (self);
}

static void
on_grid (WgViewGridReply *reply, const GError *error, void *user_data)
{
  WgLayer *self = user_data;

  g_clear_object (&self->grid_request);
  self->data.progress = -1;
  if (reply == NULL)
    self->data.error = g_error_copy (error);
  else
    take_grid (self, g_steal_pointer (&reply->grid));
  fetch (self);
  emit_changed (self);
}

static gboolean
grants (const Wish *wish, const Wish *wanted)
{
  return wish->area.width > 0 && wg_area_covers (&wish->area, &wanted->visible)
         && wish->bin_x == wanted->bin_x && wish->bin_y == wanted->bin_y
         && wish->labels >= wanted->labels;
}

/* The whole plane, in about as many cells as the view that is wanted has pixels. */
static Wish
wish_for_overview (const WgLayer *self)
{
  WgPlane plane = wg_view_get_plane (&self->scene->view);
  const Wish *wanted = &self->wanted;
  Wish wish = { .area = { .x = 0, .y = 0, .width = plane.width, .height = plane.height } };

  if (is_whole (self, &wanted->area))
    return *wanted;
  wish.bin_x = wg_div_up (plane.width, MAX (wanted->visible.width / wanted->bin_x, 600));
  wish.bin_y = wg_div_up (plane.height, MAX (wanted->visible.height / wanted->bin_y, 600));
  return wish;
}

static void
fetch (WgLayer *self)
{
  const Wish *wish = &self->asked;

  if (self->data.subject == NULL || self->data.error != NULL || self->wanted.area.width == 0)
    return;
  if (grants (&self->overview_wish, &self->wanted))
    {
      wg_request_slot_clear (&self->grid_request);
      g_clear_pointer (&self->data.detail, wg_grid_unref);
      self->detail_wish = (Wish){ 0 };
      return;
    }
  if (grants (&self->detail_wish, &self->wanted))
    {
      wg_request_slot_clear (&self->grid_request);
      return;
    }
  if (self->grid_request != NULL
      && (self->data.overview == NULL || grants (&self->asked, &self->wanted)
          || g_get_monotonic_time () - self->asked_at < PATIENCE))
    return;

  self->asked = self->data.overview == NULL ? wish_for_overview (self) : self->wanted;
  self->asked_at = g_get_monotonic_time ();

  WgViewGridRequest request = {
    .target = wg_subject_get_target (self->data.subject, &self->scene->view),
    .area = wish->area,
    .columns = wg_div_up (wish->area.width, wish->bin_x),
    .rows = wg_div_up (wish->area.height, wish->bin_y),
    .reduction = wg_layer_get_reduction (self),
    .labels = wish->labels,
  };

  wg_connection_request (wg_subject_get_connection (self->data.subject), wg_view_grid_request,
                         &request, wg_request_slot_renew (&self->grid_request), on_grid_progress,
                         on_grid, self);
}

static void
widen (int64_t *start, int64_t *length, int64_t size)
{
  int64_t margin = (int64_t) ceil (*length * MARGIN);
  int64_t end = MIN (*start + *length + margin, size);

  *start = MAX (*start - margin, 0);
  *length = end - *start;
}

void
wg_layer_want (WgLayer *self, const WgProjection *projection, double pixel_scale)
{
  double density =
      fmin (pixel_scale, sqrt (MOST_CELLS / (projection->plot.width * projection->plot.height)));
  Wish *wanted = &self->wanted;

  if (wg_view_is_empty (&self->scene->view))
    return;
  wanted->visible = wanted->area = wg_projection_get_visible (projection);
  widen (&wanted->area.x, &wanted->area.width, projection->plane.width);
  widen (&wanted->area.y, &wanted->area.height, projection->plane.height);
  wanted->bin_x = (int64_t) fmax (ceil (1 / (projection->scale_x * density) - 1e-9), 1);
  wanted->bin_y = (int64_t) fmax (ceil (1 / (projection->scale_y * density) - 1e-9), 1);
  wanted->labels = wg_projection_has_room_for_numbers (projection);
  fetch (self);
}

void
wg_layer_retry (WgLayer *self)
{
  if (!g_error_matches (self->data.error, WG_ERROR, WG_ERROR_NOT_FOUND))
    return;
  g_clear_error (&self->data.error);
  fetch (self);
}

static void
on_scene_changed (WgLayer *self, guint what)
{
  if (what & WG_SCENE_VIEW)
    {
      forget (self);
      emit_changed (self);
    }
}

void
wg_layer_set_subject (WgLayer *self, WgSubject *subject)
{
  if (subject == self->data.subject)
    return;
  wg_subject_set (&self->data.subject, subject);
  forget (self);
  emit_changed (self);
}

/* Zooming in finds values that the overview has averaged away, or that larger ones cover. */
static WgSpread
get_spread (WgLayer *self)
{
  const WgLayerData *data = &self->data;
  const WgGrid *finest = data->detail != NULL ? data->detail : data->overview;
  WgSpread spread = self->spread;

  if (finest != NULL)
    spread = wg_spread_join (
        spread,
        (WgSpread){
            .min = finest->min, .max = finest->max, .low = NAN, .high = NAN, .smallest = NAN });
  if (data->has_histogram)
    spread.smallest = data->histogram.smallest_magnitude;
  return spread;
}

static gboolean
shows_mismatches (WgLayer *self)
{
  return self->holds_errors && self->data.subject != NULL
         && self->data.subject->id.error_view == WG_ERROR_VIEW_MISMATCHES;
}

WgReduction
wg_layer_get_reduction (WgLayer *self)
{
  return shows_mismatches (self) ? WG_REDUCTION_MAGNITUDE : self->scene->reduction;
}

WgScale
wg_layer_get_scale (WgLayer *self)
{
  WgScaleChoice choice = self->scene->choice;

  if (self->holds_errors && choice.range == WG_RANGE_MANUAL)
    choice.range = WG_RANGE_FULL;
  choice.marks_nonzero = shows_mismatches (self);
  return wg_scale_make (
      &choice,
      wg_spread_join (get_spread (self), get_spread (self->twin != NULL ? self->twin : self)));
}

void
wg_layer_share_scale (WgLayer *self, WgLayer *twin)
{
  g_set_weak_pointer (&self->twin, twin);
  g_set_weak_pointer (&twin->twin, self);

  g_signal_connect_object (self, "changed", G_CALLBACK (emit_rescaled), twin, G_CONNECT_SWAPPED);
  g_signal_connect_object (twin, "changed", G_CALLBACK (emit_rescaled), self, G_CONNECT_SWAPPED);
}

void
wg_layer_ignore_limits (WgLayer *self)
{
  self->holds_errors = TRUE;
}

gboolean
wg_layer_takes_limits (WgLayer *self)
{
  return !self->holds_errors;
}

gboolean
wg_layer_has_picture (WgLayer *self)
{
  return self->data.overview != NULL || wg_view_is_empty (&self->scene->view);
}

gboolean
wg_layer_is_busy (WgLayer *self)
{
  return self->grid_request != NULL || self->summary_request != NULL;
}

WgScene *
wg_layer_get_scene (WgLayer *self)
{
  return self->scene;
}

const WgLayerData *
wg_layer_get_data (WgLayer *self)
{
  return &self->data;
}

static void
wg_layer_finalize (GObject *object)
{
  WgLayer *self = WG_LAYER (object);

  forget (self);
  wg_subject_set (&self->data.subject, NULL);
  g_clear_weak_pointer (&self->twin);
  g_clear_object (&self->scene);
  G_OBJECT_CLASS (wg_layer_parent_class)->finalize (object);
}

static void
wg_layer_class_init (WgLayerClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = wg_layer_finalize;
  changed_signal = g_signal_new ("changed", WG_TYPE_LAYER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                 G_TYPE_NONE, 0);
  rescaled_signal = g_signal_new ("rescaled", WG_TYPE_LAYER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                  G_TYPE_NONE, 0);
}

static void
wg_layer_init (WgLayer *self)
{
}

WgLayer *
wg_layer_new (WgScene *scene)
{
  WgLayer *self = g_object_new (WG_TYPE_LAYER, NULL);

  self->scene = g_object_ref (scene);
  forget (self);
  g_signal_connect_object (scene, "changed", G_CALLBACK (on_scene_changed), self,
                           G_CONNECT_SWAPPED);
  return self;
}
