/* The collection of a comparison. */
#include "app/tensors/compare/wg-comparison.h"

#include "app/tensors/sources/wg-open-file.h"
#include "protocol/wg-compare-messages.h"

struct _WgComparison
{
  WgTensorCollection collection;

  WgRow *sides[2];
  char *labels[2];
  WgTensorRef *compared[2]; /* of two tensors, to notice when neither has changed */
  WgTolerance tolerance;
  GCancellable *work;
};

G_DEFINE_FINAL_TYPE (WgComparison, wg_comparison, WG_TYPE_TENSOR_COLLECTION)

static void
add_pair (WgTensorCollection *collection, WgComparedPair *pair)
{
  WgDiff *diff = g_steal_pointer (&pair->diff);
  WgRow *row = wg_tensor_collection_put (collection, diff->name);

  wg_row_reset (row, wg_tensor_ref_new (collection->host, pair->tensor));
  if (row->tensor == NULL)
    row->problem = g_strdup (diff->summary);
  wg_row_set_diff (row, diff, wg_tensor_ref_new (collection->host, pair->reference));
}

static void
on_progress (WgComparePart *part, double fraction, void *collection)
{
  for (size_t i = 0; part != NULL && i < part->pairs.count; i++)
    add_pair (collection, &part->pairs.items[i]);
  wg_tensor_collection_set_activity (collection, _ ("Comparing"), fraction);
}

static void
on_compared (WgNothing *reply, const GError *error, void *collection)
{
  if (reply == NULL)
    wg_tensor_collection_fail_update (collection, error);
  else
    wg_tensor_collection_end_update (collection);
}

static void
compare_tensors (WgComparison *self, const WgRow *a, const WgRow *b)
{
  WgCompareTensorsRequest request = {
    .tensor = a->tensor->id,
    .reference = b->tensor->id,
    .tolerance = self->tolerance,
    .name = a->name,
  };

  wg_connection_request (wg_tensor_collection_get_connection (&self->collection),
                         wg_compare_tensors_request, &request, wg_request_slot_renew (&self->work),
                         on_progress, on_compared, &self->collection);
}

static void
compare_files (WgComparison *self, const WgRow *a, const WgRow *b)
{
  WgCompareFilesRequest request = {
    .file = wg_open_file_get_number (WG_OPEN_FILE (a->collection)),
    .reference = wg_open_file_get_number (WG_OPEN_FILE (b->collection)),
    .tolerance = self->tolerance,
  };

  wg_connection_request (wg_tensor_collection_get_connection (&self->collection),
                         wg_compare_files_request, &request, wg_request_slot_renew (&self->work),
                         on_progress, on_compared, &self->collection);
}

static void
run (WgComparison *self)
{
  WgRow *a = self->sides[0];
  WgRow *b = self->sides[1];

  if (wg_comparison_is_orphan (self) || !a->collection->is_ready || !b->collection->is_ready)
    return;
  wg_tensor_ref_set (&self->compared[0], a->tensor);
  wg_tensor_ref_set (&self->compared[1], b->tensor);
  wg_tensor_collection_begin_update (&self->collection);
  if (a->kind == WG_ROW_TENSOR)
    compare_tensors (self, a, b);
  else
    compare_files (self, a, b);
  wg_tensor_collection_set_activity (&self->collection, _ ("Comparing"), 0);
}

static void
on_side_updated (WgComparison *self)
{
  if (self->sides[0]->kind != WG_ROW_TENSOR || self->compared[0] != self->sides[0]->tensor
      || self->compared[1] != self->sides[1]->tensor)
    run (self);
}

static void
on_side_changed (WgComparison *self, WgTensorCollection *side)
{
  if (side->error != NULL && self->collection.error == NULL)
    wg_tensor_collection_fail_update (&self->collection, side->error);
}

/* Two runs' files often have one name, and differ in their folders. */
static char *
label_side (const WgRow *row, const WgRow *other)
{
  const char *title = row->collection->root->name;
  g_autofree char *folder = NULL, *folder_name = NULL;

  if (row->kind == WG_ROW_TENSOR && !g_str_equal (row->name, other->name))
    return g_strdup (row->name);
  if (!WG_IS_OPEN_FILE (row->collection) || !g_str_equal (title, other->collection->root->name))
    return g_strdup (title);
  folder = g_path_get_dirname (wg_open_file_get_address (WG_OPEN_FILE (row->collection)).path);
  folder_name = g_filename_display_basename (folder);
  return g_strdup_printf ("%s/%s", folder_name, title);
}

WgComparison *
wg_comparison_new (WgRow *a, WgRow *b)
{
  WgComparison *self = g_object_new (WG_TYPE_COMPARISON, NULL);
  WgRow *sides[] = { a, b };
  g_autofree char *title = NULL;

  for (int i = 0; i < 2; i++)
    {
      self->sides[i] = g_object_ref (sides[i]);
      self->labels[i] = label_side (sides[i], sides[1 - i]);
      g_signal_connect_object (sides[i]->collection, "updated", G_CALLBACK (on_side_updated), self,
                               G_CONNECT_SWAPPED);
      g_signal_connect_object (sides[i]->collection, "changed", G_CALLBACK (on_side_changed), self,
                               G_CONNECT_SWAPPED);
    }
  title = g_strdup_printf (_ ("%s against %s"), self->labels[0], self->labels[1]);
  wg_tensor_collection_set_up (&self->collection, a->collection->host, title, FALSE);
  self->collection.activity = _ ("Comparing");
  self->tolerance = WG_TOLERANCE_DEFAULT;
  run (self);
  for (int i = 0; i < 2; i++)
    on_side_changed (self, sides[i]->collection);
  return self;
}

gboolean
wg_comparison_accepts (const WgRow *row)
{
  if (row->collection == NULL || WG_IS_COMPARISON (row->collection))
    return FALSE;
  return row->kind == WG_ROW_TENSOR
             ? row->tensor != NULL
             : row->kind == WG_ROW_COLLECTION && WG_IS_OPEN_FILE (row->collection);
}

gboolean
wg_comparison_is_orphan (WgComparison *self)
{
  return !wg_comparison_accepts (self->sides[0]) || !wg_comparison_accepts (self->sides[1]);
}

WgTolerance
wg_comparison_get_tolerance (WgComparison *self)
{
  return self->tolerance;
}

void
wg_comparison_set_tolerance (WgComparison *self, WgTolerance tolerance)
{
  self->tolerance = tolerance;
  run (self);
}

const char *
wg_comparison_get_label (WgComparison *self, int side)
{
  return self->labels[side];
}

static void
wg_comparison_finalize (GObject *object)
{
  WgComparison *self = WG_COMPARISON (object);

  wg_request_slot_clear (&self->work);
  for (int i = 0; i < 2; i++)
    {
      wg_tensor_ref_set (&self->compared[i], NULL);
      g_object_unref (self->sides[i]);
      g_free (self->labels[i]);
    }
  G_OBJECT_CLASS (wg_comparison_parent_class)->finalize (object);
}

static void
wg_comparison_class_init (WgComparisonClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = wg_comparison_finalize;
}

static void
wg_comparison_init (WgComparison *self)
{
}
