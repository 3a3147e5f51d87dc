/* Requests about one view of a source. Each has {"source", "view"}, and the members named below. */
#include "base/wg-text.h"
#include "inspect/wg-statistics.h"
#include "inspect/wg-walk.h"
#include "server/wg-slice-export.h"
#include "server/wg-sources.h"

#define LONGEST_GRID_SIDE 4096

typedef struct
{
  WgSource *source;
  WgView view;
  WgReporter reporter;
} Subject;

static void
subject_clear (Subject *self)
{
  g_clear_pointer (&self->source, wg_source_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Subject, subject_clear)

static gboolean
check_fit (const WgView *view, const WgSource *source, GError **error)
{
  return wg_view_fits (view, source->shape, source->ndim)
         || wg_fail (error, WG_ERROR_CHANGED, _ ("The tensor no longer has this shape."));
}

static gboolean
subject_init (Subject *self, WgRequest *request, GError **error)
{
  wg_reporter_init (&self->reporter, request);
  self->source =
      wg_sources_resolve (request->server, json_object_get (request->body, "source"), error);
  return self->source != NULL
         && wg_view_from_json (&self->view, json_object_get (request->body, "view"), error)
         && check_fit (&self->view, self->source, error);
}

static WgReduction
get_reduction (const WgRequest *request)
{
  WgReduction reduction = WG_REDUCTION_MAGNITUDE;

  wg_reduction_from_name (wg_json_get_text (request->body, "reduction", NULL), &reduction);
  return reduction;
}

static int
get_side (const WgRequest *request, const char *member)
{
  int64_t side = wg_json_get_int (request->body, member, 1);

  return (int) CLAMP (side, 1, LONGEST_GRID_SIDE);
}

/* {"area", "columns", "rows", "reduction", "labels"} gives an encoded WgGrid. */
static json_t *
make_grid (WgRequest *request, GError **error)
{
  g_auto (Subject) subject = { 0 };
  WgGridRequest wanted = { .columns = get_side (request, "columns"),
                           .rows = get_side (request, "rows"),
                           .reduction = get_reduction (request),
                           .labels = wg_json_get_bool (request->body, "labels", FALSE) };
  g_autoptr (WgGrid) grid = NULL;

  if (!subject_init (&subject, request, error)
      || !wg_area_from_json (&wanted.area, json_object_get (request->body, "area"), error))
    return NULL;
  wanted.view = subject.view;
  grid = wg_overviews_get_grid (wg_sources_get_overviews (request->server), subject.source, &wanted,
                                &subject.reporter.progress, error);
  return grid != NULL ? wg_grid_encode (grid, &request->reply_payload) : NULL;
}

static gboolean
append_value (json_t *values, WgSource *source, const int64_t *index, GError **error)
{
  g_autofree char *text = NULL, *bits = NULL;

  if (!wg_source_read_text (source, wg_shape_ravel (source->shape, source->ndim, index), &text,
                            &bits, error))
    return FALSE;
  json_array_append_new (values, json_pack ("{ss ss}", "text", text, "bits", bits));
  return TRUE;
}

/* {"area", "reduction", "read": [SOURCE...]} finds the element that a pixel over the area shows,
 * and gives its {"index"} with the {"values": [{"text", "bits"}]} there of each source to read. */
static json_t *
probe (WgRequest *request, GError **error)
{
  g_auto (Subject) subject = { 0 };
  g_autoptr (json_t) values = json_array ();
  json_t *names = json_object_get (request->body, "read"), *name;
  int64_t index[WG_MAX_RANK];
  WgArea area;
  size_t i;

  if (!subject_init (&subject, request, error)
      || !wg_area_from_json (&area, json_object_get (request->body, "area"), error)
      || !wg_grid_find_element (subject.source, &subject.view, &area, get_reduction (request),
                                &subject.reporter.progress, index, error))
    return NULL;
  json_array_foreach (names, i, name)
    {
      g_autoptr (WgSource) source = wg_sources_resolve (request->server, name, error);

      if (source == NULL || !check_fit (&subject.view, source, error)
          || !append_value (values, source, index, error))
        return NULL;
    }
  return json_pack ("{so sO}", "index", wg_json_integers (index, subject.view.ndim), "values",
                    values);
}

/* Gives {"stats"}, whose indices count within the view, and {"histogram"} if that is true. */
static json_t *
summarize (WgRequest *request, GError **error)
{
  g_auto (Subject) subject = { 0 };
  g_autoptr (WgSource) part = NULL;
  g_autoptr (json_t) stats_json = json_object ();
  WgHistogram histogram;
  WgStats stats;

  if (!subject_init (&subject, request, error))
    return NULL;
  part = wg_view_apply (&subject.view, subject.source);
  if (!wg_stats_compute (part, &subject.reporter.progress, &stats, error))
    return NULL;
  wg_stats_to_json (&stats, part->ndim, part->shape, stats_json);
  if (!wg_json_get_bool (request->body, "histogram", FALSE))
    return json_pack ("{sO}", "stats", stats_json);

  wg_request_send_progress (request, json_pack ("{sO}", "stats", stats_json), NULL);
  if (!wg_histogram_compute (part, stats.min, stats.max, &subject.reporter.progress, &histogram,
                             error))
    return NULL;
  return json_pack ("{sO so}", "stats", stats_json, "histogram", wg_histogram_to_json (&histogram));
}

/* {"what": "min" | "max" | "next" | "previous", "from": POSITION} searches the whole source, the
 * last two for a non-finite element. It gives {"position"}, which is -1 if there is none. */
static json_t *
find (WgRequest *request, GError **error)
{
  g_auto (Subject) subject = { 0 };
  const char *what = wg_json_get_text (request->body, "what", "next");
  int64_t from = wg_json_get_int (request->body, "from", -1), found = -1;
  WgStats stats;

  if (!subject_init (&subject, request, error))
    return NULL;
  if (g_str_equal (what, "min") || g_str_equal (what, "max"))
    {
      if (!wg_stats_compute (subject.source, &subject.reporter.progress, &stats, error))
        return NULL;
      found = g_str_equal (what, "min") ? stats.min_at : stats.max_at;
    }
  else if (!wg_find_nonfinite (
               subject.source, from >= 0 && from < subject.source->count ? from : -1,
               g_str_equal (what, "previous"), &subject.reporter.progress, &found, error))
    return NULL;
  return json_pack ("{sI}", "position", (json_int_t) found);
}

/* Gives {"text"}. */
static json_t *
copy_text (WgRequest *request, GError **error)
{
  g_auto (Subject) subject = { 0 };
  g_autofree char *text = NULL;

  if (!subject_init (&subject, request, error)
      || (text = wg_slice_to_text (subject.source, &subject.view, error)) == NULL)
    return NULL;
  return json_pack ("{ss}", "text", text);
}

static gboolean
spares_inputs (WgRequest *request, GError **error)
{
  g_autofree char *path = wg_json_dup_path (request->body, "replaces");
  const json_t *name;
  size_t i;

  json_array_foreach (json_object_get (request->body, "inputs"), i, name)
    if (!wg_sources_check_output (request->server, name, path, error))
      return FALSE;
  return TRUE;
}

/* Fails if the path {"replaces"} is a file that one of the sources {"inputs"} is read from. Saving
 * takes the same members, and makes the same check. */
static json_t *
check_output (WgRequest *request, GError **error)
{
  return spares_inputs (request, error) ? json_object () : NULL;
}

/* {"path"} saves the view on this machine. {"name"} instead sends, as the payloads of progress,
 * what a file of that name would hold. */
static json_t *
save (WgRequest *request, GError **error)
{
  g_auto (Subject) subject = { 0 };
  g_autofree char *path = wg_json_dup_path (request->body, "path");
  gboolean as_csv = wg_text_has_extension (wg_json_get_text (request->body, "name", ""), ".csv");

  if (!subject_init (&subject, request, error) || !spares_inputs (request, error))
    return NULL;
  if (path != NULL
          ? !wg_slice_save (subject.source, &subject.view, path, &subject.reporter.progress, error)
          : !wg_slice_send (subject.source, &subject.view, as_csv, &subject.reporter, error))
    return NULL;
  return json_object ();
}

/* Needs no view, and gives {"dtype", "shape"}. */
static json_t *
describe (WgRequest *request, GError **error)
{
  g_autoptr (WgSource) source =
      wg_sources_resolve (request->server, json_object_get (request->body, "source"), error);

  return source != NULL ? json_pack ("{ss so}", "dtype", source->dtype, "shape",
                                     wg_json_integers (source->shape, source->ndim))
                        : NULL;
}

const WgRequestType wg_view_requests[] = {
  { "view-describe", WG_LANE_QUICK, describe },
  { "view-grid", WG_LANE_VIEW, make_grid },
  { "view-probe", WG_LANE_VIEW, probe },
  { "view-find", WG_LANE_VIEW, find },
  { "view-text", WG_LANE_VIEW, copy_text },
  { "view-summary", WG_LANE_SCAN, summarize },
  { "view-save", WG_LANE_SCAN, save },
  { "view-check-output", WG_LANE_QUICK, check_output },
  { NULL },
};
