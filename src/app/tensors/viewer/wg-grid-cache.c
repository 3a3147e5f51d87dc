/* What has arrived from the server about one tensor in a view state. */
#include "app/tensors/viewer/wg-grid-cache.h"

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
} GridQuery;

struct _WgGridCache
{
  GObject parent_instance;

  WgViewState *view_state;
  WgGridCacheData data;
  WgGridCache *twin;
  gboolean holds_errors;
  WgSpread spread; /* of the first overview */

  GridQuery wanted;
  GridQuery asked;
  GridQuery overview_query;
  GridQuery detail_query;
  gint64 asked_at;
  GCancellable *grid_request;
  GCancellable *summary_request;
};

G_DEFINE_FINAL_TYPE (WgGridCache, wg_grid_cache, G_TYPE_OBJECT)

static guint changed_signal;
static guint rescaled_signal;

static void fetch (WgGridCache *self);

static void
emit_changed (WgGridCache *self)
{
  g_signal_emit (self, changed_signal, 0);
}

static void
emit_rescaled (WgGridCache *self)
{
  g_signal_emit (self, rescaled_signal, 0);
}

static void
forget (WgGridCache *self)
{
  wg_request_slot_clear (&self->grid_request);
  wg_request_slot_clear (&self->summary_request);
  g_clear_pointer (&self->data.overview, wg_grid_unref);
  g_clear_pointer (&self->data.detail, wg_grid_unref);
  g_clear_error (&self->data.error);
  self->data.progress = -1;
  self->data.has_stats = wg_view_is_empty (&self->view_state->view);
  self->data.stats = (WgStats){ .min = NAN, .max = NAN, .mean = NAN, .std = NAN };
  self->data.has_histogram = FALSE;
  self->spread = wg_spread_of_grid (NULL);
  self->wanted = self->overview_query = self->detail_query = (GridQuery){ 0 };
}

/* @histogram may be NULL. */
static void
take_summary (WgGridCache *self, const WgStats *stats, const WgHistogram *histogram)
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
  WgGridCache *self = user_data;

  g_clear_object (&self->summary_request);
  if (reply != NULL)
    take_summary (self, &reply->stats, reply->histogram);
}

static void
fetch_summary (WgGridCache *self)
{
  WgViewSummaryRequest request = {
    .target = wg_tensor_ref_get_target (self->data.tensor, &self->view_state->view),
    .wants_histogram = TRUE,
  };

  wg_connection_request (wg_tensor_ref_get_connection (self->data.tensor), wg_view_summary_request,
                         &request, wg_request_slot_renew (&self->summary_request),
                         on_summary_progress, on_summary, self);
}

static gboolean
is_whole (const WgGridCache *self, const WgArea *area)
{
  WgPlane plane = wg_view_get_plane (&self->view_state->view);

  return area->width == plane.width && area->height == plane.height;
}

static void
take_grid (WgGridCache *self, WgGrid *grid)
{
  gboolean is_first = self->data.overview == NULL;

  g_clear_pointer (&self->data.detail, wg_grid_unref);
  self->detail_query = (GridQuery){ 0 };
  if (is_whole (self, &self->asked.area))
    {
      g_clear_pointer (&self->data.overview, wg_grid_unref);
      self->data.overview = grid;
      if (is_first)
        self->spread = wg_spread_of_grid (grid);
      self->overview_query = self->asked;
    }
  else
    {
      self->data.detail = grid;
      self->detail_query = self->asked;
    }

  /* The picture comes first; the metrics can wait for it. */
  if (is_first)
    fetch_summary (self);
}

static void
on_grid_progress (WgNothing *part, double fraction, void *user_data)
{
  WgGridCache *self = user_data;

  if (self->data.overview != NULL)
    return;
  self->data.progress = fraction;
  emit_changed (self);
}

static void
on_grid (WgViewGridReply *reply, const GError *error, void *user_data)
{
  WgGridCache *self = user_data;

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
grants (const GridQuery *query, const GridQuery *wanted)
{
  return query->area.width > 0 && wg_area_covers (&query->area, &wanted->visible)
         && query->bin_x == wanted->bin_x && query->bin_y == wanted->bin_y
         && query->labels >= wanted->labels;
}

/* The whole plane, in about as many cells as the view that is wanted has pixels. */
static GridQuery
make_overview_query (const WgGridCache *self)
{
  WgPlane plane = wg_view_get_plane (&self->view_state->view);
  const GridQuery *wanted = &self->wanted;
  GridQuery query = { .area = { .x = 0, .y = 0, .width = plane.width, .height = plane.height } };

  if (is_whole (self, &wanted->area))
    return *wanted;
  query.bin_x = wg_div_up (plane.width, MAX (wanted->visible.width / wanted->bin_x, 600));
  query.bin_y = wg_div_up (plane.height, MAX (wanted->visible.height / wanted->bin_y, 600));
  return query;
}

static void
fetch (WgGridCache *self)
{
  const GridQuery *query = &self->asked;

  if (self->data.tensor == NULL || self->data.error != NULL || self->wanted.area.width == 0)
    return;
  if (grants (&self->overview_query, &self->wanted))
    {
      wg_request_slot_clear (&self->grid_request);
      g_clear_pointer (&self->data.detail, wg_grid_unref);
      self->detail_query = (GridQuery){ 0 };
      return;
    }
  if (grants (&self->detail_query, &self->wanted))
    {
      wg_request_slot_clear (&self->grid_request);
      return;
    }
  if (self->grid_request != NULL
      && (self->data.overview == NULL || grants (&self->asked, &self->wanted)
          || g_get_monotonic_time () - self->asked_at < PATIENCE))
    return;

  self->asked = self->data.overview == NULL ? make_overview_query (self) : self->wanted;
  self->asked_at = g_get_monotonic_time ();

  WgViewGridRequest request = {
    .target = wg_tensor_ref_get_target (self->data.tensor, &self->view_state->view),
    .area = query->area,
    .columns = wg_div_up (query->area.width, query->bin_x),
    .rows = wg_div_up (query->area.height, query->bin_y),
    .reduction = wg_grid_cache_get_reduction (self),
    .labels = query->labels,
  };

  wg_connection_request (wg_tensor_ref_get_connection (self->data.tensor), wg_view_grid_request,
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
wg_grid_cache_want (WgGridCache *self, const WgProjection *projection, double pixel_scale)
{
  double density =
      fmin (pixel_scale, sqrt (MOST_CELLS / (projection->plot.width * projection->plot.height)));
  GridQuery *wanted = &self->wanted;

  if (wg_view_is_empty (&self->view_state->view))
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
wg_grid_cache_retry (WgGridCache *self)
{
  if (!g_error_matches (self->data.error, WG_ERROR, WG_ERROR_NOT_FOUND))
    return;
  g_clear_error (&self->data.error);
  fetch (self);
}

static void
on_view_state_changed (WgGridCache *self, guint what)
{
  if (what & WG_VIEW_STATE_VIEW)
    {
      forget (self);
      emit_changed (self);
    }
}

void
wg_grid_cache_set_tensor (WgGridCache *self, WgTensorRef *tensor)
{
  if (tensor == self->data.tensor)
    return;
  wg_tensor_ref_set (&self->data.tensor, tensor);
  forget (self);
  emit_changed (self);
}

/* Zooming in finds values that the overview has averaged away, or that larger ones cover. */
static WgSpread
get_spread (WgGridCache *self)
{
  const WgGridCacheData *data = &self->data;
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
shows_mismatches (WgGridCache *self)
{
  return self->holds_errors && self->data.tensor != NULL
         && self->data.tensor->id.error_view == WG_ERROR_VIEW_MISMATCHES;
}

WgReduction
wg_grid_cache_get_reduction (WgGridCache *self)
{
  return shows_mismatches (self) ? WG_REDUCTION_MAGNITUDE : self->view_state->reduction;
}

WgScale
wg_grid_cache_get_scale (WgGridCache *self)
{
  WgScaleChoice choice = self->view_state->choice;

  if (self->holds_errors && choice.range == WG_RANGE_MANUAL)
    choice.range = WG_RANGE_FULL;
  choice.marks_nonzero = shows_mismatches (self);
  return wg_scale_make (
      &choice,
      wg_spread_join (get_spread (self), get_spread (self->twin != NULL ? self->twin : self)));
}

void
wg_grid_cache_share_scale (WgGridCache *self, WgGridCache *twin)
{
  g_set_weak_pointer (&self->twin, twin);
  g_set_weak_pointer (&twin->twin, self);

  g_signal_connect_object (self, "changed", G_CALLBACK (emit_rescaled), twin, G_CONNECT_SWAPPED);
  g_signal_connect_object (twin, "changed", G_CALLBACK (emit_rescaled), self, G_CONNECT_SWAPPED);
}

void
wg_grid_cache_ignore_limits (WgGridCache *self)
{
  self->holds_errors = TRUE;
}

gboolean
wg_grid_cache_takes_limits (WgGridCache *self)
{
  return !self->holds_errors;
}

gboolean
wg_grid_cache_has_picture (WgGridCache *self)
{
  return self->data.overview != NULL || wg_view_is_empty (&self->view_state->view);
}

gboolean
wg_grid_cache_is_busy (WgGridCache *self)
{
  return self->grid_request != NULL || self->summary_request != NULL;
}

WgViewState *
wg_grid_cache_get_view_state (WgGridCache *self)
{
  return self->view_state;
}

const WgGridCacheData *
wg_grid_cache_get_data (WgGridCache *self)
{
  return &self->data;
}

static void
wg_grid_cache_finalize (GObject *object)
{
  WgGridCache *self = WG_GRID_CACHE (object);

  forget (self);
  wg_tensor_ref_set (&self->data.tensor, NULL);
  g_clear_weak_pointer (&self->twin);
  g_clear_object (&self->view_state);
  G_OBJECT_CLASS (wg_grid_cache_parent_class)->finalize (object);
}

static void
wg_grid_cache_class_init (WgGridCacheClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = wg_grid_cache_finalize;
  changed_signal = g_signal_new ("changed", WG_TYPE_GRID_CACHE, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 0);
  rescaled_signal = g_signal_new ("rescaled", WG_TYPE_GRID_CACHE, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                  NULL, G_TYPE_NONE, 0);
}

static void
wg_grid_cache_init (WgGridCache *self)
{
}

WgGridCache *
wg_grid_cache_new (WgViewState *view_state)
{
  WgGridCache *self = g_object_new (WG_TYPE_GRID_CACHE, NULL);

  self->view_state = g_object_ref (view_state);
  forget (self);
  g_signal_connect_object (view_state, "changed", G_CALLBACK (on_view_state_changed), self,
                           G_CONNECT_SWAPPED);
  return self;
}
