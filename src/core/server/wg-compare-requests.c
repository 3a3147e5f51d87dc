/* Compares two files or two tensors. */
#include "inspect/wg-difference.h"
#include "inspect/wg-selection.h"
#include "protocol/wg-compare-messages.h"
#include "server/wg-handlers.h"
#include "server/wg-reporter.h"
#include "server/wg-sources.h"

#define PAIRS_PER_PART 100

/* One of the two files of a comparison. */
typedef struct
{
  int number;
  WgFile *file;
  GHashTable *indices; /* of its entries, by name */
} Side;

static gboolean
side_init (Side *self, WgServer *server, int number, GError **error)
{
  self->number = number;
  self->file = wg_sources_find_file (server, number, error);
  if (self->file == NULL)
    return FALSE;
  self->indices = g_hash_table_new (g_str_hash, g_str_equal);
  for (guint i = 0; wg_selection_get (self->file, i) != NULL; i++)
    g_hash_table_insert (self->indices, wg_selection_get (self->file, i)->name,
                         GUINT_TO_POINTER (i));
  return TRUE;
}

static void
side_clear (Side *self)
{
  g_clear_pointer (&self->indices, g_hash_table_unref);
  g_clear_pointer (&self->file, wg_file_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Side, side_clear)

/* Fills in and gives @info, or gives NULL if the file has no readable entry called @name. */
static WgTensorInfo *
describe_entry (const Side *side, const char *name, WgTensorInfo *info)
{
  void *index;

  if (!g_hash_table_lookup_extended (side->indices, name, NULL, &index))
    return NULL;

  const WgEntry *entry = wg_selection_get (side->file, GPOINTER_TO_UINT (index));

  if (entry->source == NULL)
    return NULL;
  *info = (WgTensorInfo){
    .id = { .kind = WG_TENSOR_ID_ENTRY, .file = side->number, .entry = GPOINTER_TO_INT (index) },
    .dtype = entry->dtype,
    .shape = { .items = entry->shape, .count = entry->ndim },
  };
  return info;
}

/* Sends one part, which begins with diff number @first. */
static void
send_pairs (WgRequest *request, const GPtrArray *diffs, guint first, const Side *file,
            const Side *reference)
{
  WgComparedPair pairs[PAIRS_PER_PART];
  WgTensorInfo tensors[PAIRS_PER_PART];
  WgTensorInfo references[PAIRS_PER_PART];
  WgComparePart part = {
    .pairs = { .items = pairs, .count = MIN (PAIRS_PER_PART, diffs->len - first) },
  };

  for (size_t i = 0; i < part.pairs.count; i++)
    {
      WgDiff *diff = g_ptr_array_index (diffs, first + i);
      const char *reference_name = diff->reference_name != NULL ? diff->reference_name : diff->name;

      pairs[i] = (WgComparedPair){
        .diff = diff,
        .tensor = describe_entry (file, diff->name, &tensors[i]),
        .reference = describe_entry (reference, reference_name, &references[i]),
      };
    }
  wg_request_send_progress (request, 1, &part);
}

/* Worst first, and then by name. */
static int
order_diffs (const void *a, const void *b)
{
  const WgDiff *first = *(WgDiff *const *) a;
  const WgDiff *second = *(WgDiff *const *) b;
  int order = wg_diff_order (a, b);

  return order != 0 ? order : strverscmp (first->name, second->name);
}

static gboolean
compare_files (WgRequest *request, const WgCompareFilesRequest *body, WgNothing *reply,
               GError **error)
{
  g_auto (Side) file = { 0 };
  g_auto (Side) reference = { 0 };
  g_auto (WgFileDiff) result = { 0 };
  WgReporter reporter;

  if (!side_init (&file, request->server, body->file, error)
      || !side_init (&reference, request->server, body->reference, error))
    return FALSE;
  wg_reporter_init (&reporter, request);
  if (!wg_diff_compute_files (file.file, reference.file, NULL, &body->tolerance, &reporter.progress,
                              &result, error))
    return FALSE;

  g_ptr_array_sort (result.diffs, order_diffs);
  for (guint first = 0; first < result.diffs->len; first += PAIRS_PER_PART)
    send_pairs (request, result.diffs, first, &file, &reference);
  return TRUE;
}

static WgTensorInfo
describe_source (const WgTensorId *id, const WgSource *source)
{
  return (WgTensorInfo){
    .id = *id,
    .dtype = source->dtype,
    .shape = { .items = source->shape, .count = source->ndim },
  };
}

static gboolean
compare_tensors (WgRequest *request, const WgCompareTensorsRequest *body, WgNothing *reply,
                 GError **error)
{
  g_autoptr (WgSource) tensor = NULL;
  g_autoptr (WgSource) reference = NULL;
  g_autoptr (WgDiff) diff = NULL;
  WgReporter reporter;

  tensor = wg_sources_resolve (request->server, &body->tensor, error);
  if (tensor == NULL)
    return FALSE;
  reference = wg_sources_resolve (request->server, &body->reference, error);
  if (reference == NULL)
    return FALSE;
  wg_reporter_init (&reporter, request);
  diff =
      wg_diff_compute (body->name, tensor, reference, &body->tolerance, &reporter.progress, error);
  if (diff == NULL)
    return FALSE;

  WgTensorInfo tensor_info = describe_source (&body->tensor, tensor);
  WgTensorInfo reference_info = describe_source (&body->reference, reference);
  WgComparedPair pair = { .diff = diff, .tensor = &tensor_info, .reference = &reference_info };
  WgComparePart part = { .pairs = { .items = &pair, .count = 1 } };

  wg_request_send_progress (request, 1, &part);
  return TRUE;
}

const WgHandler wg_compare_handlers[] = {
  WG_HANDLER (wg_compare_files_request, WG_LANE_SCAN, compare_files),
  WG_HANDLER (wg_compare_tensors_request, WG_LANE_SCAN, compare_tensors),
  { NULL },
};
