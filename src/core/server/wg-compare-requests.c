/* Requests that compare. Each takes "rtol", "atol" and "equal_nan", and sends {"pairs"} in batches,
 * worst first. A pair is a {"diff"}, with {"source", "dtype", "shape"} for each of "a" and "b" that
 * can be read. */
#include "inspect/wg-difference.h"
#include "inspect/wg-selection.h"
#include "server/wg-sources.h"

#define DIFFS_PER_BATCH 100

static GHashTable *
index_entries (const WgFile *file)
{
  GHashTable *indices = g_hash_table_new (g_str_hash, g_str_equal);
  const WgEntry *entry;

  for (guint i = 0; (entry = wg_selection_get (file, i)) != NULL; i++)
    g_hash_table_insert (indices, entry->name, GUINT_TO_POINTER (i));
  return indices;
}

static json_t *
describe_side (json_t *name, const char *dtype, int ndim, const int64_t *shape)
{
  return json_pack ("{so ss so}", "source", name, "dtype", dtype, "shape",
                    wg_json_integers (shape, ndim));
}

static void
add_side (json_t *record, const char *member, WgRequest *request, const WgFile *file,
          GHashTable *indices, const char *name)
{
  const WgEntry *entry;
  void *index;

  if (!g_hash_table_lookup_extended (indices, name, NULL, &index))
    return;
  entry = wg_selection_get (file, GPOINTER_TO_UINT (index));
  if (entry->source != NULL)
    json_object_set_new (
        record, member,
        describe_side (json_pack ("{sO si}", "file", json_object_get (request->body, member),
                                  "entry", GPOINTER_TO_INT (index)),
                       entry->dtype, entry->ndim, entry->shape));
}

static int
order_diffs (const void *a, const void *b)
{
  int order = wg_diff_order (a, b);

  return order != 0 ? order
                    : strverscmp ((*(WgDiff *const *) a)->name, (*(WgDiff *const *) b)->name);
}

/* {"a", "b"} are the numbers of a file and of its reference. */
static json_t *
compare_files (WgRequest *request, GError **error)
{
  g_autoptr (WgFile) a = wg_request_get_file (request, "a", error);
  g_autoptr (WgFile) b = a != NULL ? wg_request_get_file (request, "b", error) : NULL;
  WgTolerance tolerance = wg_sources_get_tolerance (request->body);
  g_autoptr (GHashTable) in_a = NULL, in_b = NULL;
  g_auto (WgFileDiff) result = { 0 };
  WgReporter reporter;

  wg_reporter_init (&reporter, request);
  if (b == NULL
      || !wg_diff_compute_files (a, b, NULL, &tolerance, &reporter.progress, &result, error))
    return NULL;

  GPtrArray *diffs = result.diffs;
  g_ptr_array_sort (diffs, order_diffs);
  in_a = index_entries (a);
  in_b = index_entries (b);
  for (guint first = 0; first < diffs->len; first += DIFFS_PER_BATCH)
    {
      json_t *batch = json_array ();

      for (guint i = first; i < MIN (first + DIFFS_PER_BATCH, diffs->len); i++)
        {
          const WgDiff *diff = g_ptr_array_index (diffs, i);
          json_t *record = json_pack ("{so}", "diff", wg_diff_to_json (diff));

          add_side (record, "a", request, a, in_a, diff->name);
          add_side (record, "b", request, b, in_b,
                    diff->reference_name != NULL ? diff->reference_name : diff->name);
          json_array_append_new (batch, record);
        }
      wg_request_send_progress (request, json_pack ("{so}", "pairs", batch), NULL);
    }
  return json_object ();
}

/* {"a", "b"} name a source and its reference, and {"name"} is what to call the pair. */
static json_t *
compare_sources (WgRequest *request, GError **error)
{
  json_t *name_a = json_object_get (request->body, "a"),
         *name_b = json_object_get (request->body, "b");
  g_autoptr (WgSource) a = wg_sources_resolve (request->server, name_a, error);
  g_autoptr (WgSource) b = a != NULL ? wg_sources_resolve (request->server, name_b, error) : NULL;
  WgTolerance tolerance = wg_sources_get_tolerance (request->body);
  g_autoptr (WgDiff) diff = NULL;
  WgReporter reporter;

  wg_reporter_init (&reporter, request);
  if (b == NULL
      || (diff = wg_diff_compute (wg_json_get_text (request->body, "name", ""), a, b, &tolerance,
                                  &reporter.progress, error))
             == NULL)
    return NULL;
  wg_request_send_progress (
      request,
      json_pack ("{s[{so so so}]}", "pairs", "diff", wg_diff_to_json (diff), "a",
                 describe_side (json_deep_copy (name_a), a->dtype, a->ndim, a->shape), "b",
                 describe_side (json_deep_copy (name_b), b->dtype, b->ndim, b->shape)),
      NULL);
  return json_object ();
}

const WgRequestType wg_compare_requests[] = {
  { "compare-files", WG_LANE_SCAN, compare_files },
  { "compare-sources", WG_LANE_SCAN, compare_sources },
  { NULL },
};
