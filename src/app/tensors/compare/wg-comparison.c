/* The shelf of a comparison. */
#include "app/tensors/compare/wg-comparison.h"

#include "app/tensors/sources/wg-open-file.h"
#include "protocol/wg-compare-messages.h"

struct _WgComparison
{
  WgShelf shelf;

  WgRow *sides[2];
  char *labels[2];
  WgSubject *compared[2]; /* of two tensors, to notice when neither has changed */
  WgTolerance tolerance;
  GCancellable *work;
};

G_DEFINE_FINAL_TYPE (WgComparison, wg_comparison, WG_TYPE_SHELF)

static void
add_pair (WgShelf *shelf, WgComparedPair *pair)
{
  WgDiff *diff = g_steal_pointer (&pair->diff);
  WgRow *row = wg_shelf_put (shelf, diff->name);

  wg_row_reset (row, wg_subject_new (shelf->host, pair->tensor));
  if (row->subject == NULL)
    row->problem = g_strdup (diff->summary);
  wg_row_set_diff (row, diff, wg_subject_new (shelf->host, pair->reference));
}

static void
on_progress (WgComparePart *part, double fraction, void *shelf)
{
  for (size_t i = 0; part != NULL && i < part->pairs.count; i++)
    add_pair (shelf, &part->pairs.items[i]);
  wg_shelf_set_activity (shelf, _ ("Comparing"), fraction);
}

static void
on_compared (WgNothing *reply, const GError *error, void *shelf)
{
  if (reply == NULL)
    wg_shelf_fail_update (shelf, error);
  else
    wg_shelf_end_update (shelf);
}

static void
compare_tensors (WgComparison *self, const WgRow *a, const WgRow *b)
{
  WgCompareTensorsRequest request = {
    .tensor = a->subject->id,
    .reference = b->subject->id,
    .tolerance = self->tolerance,
    .name = a->name,
  };

  wg_connection_request (wg_shelf_get_connection (&self->shelf), wg_compare_tensors_request,
                         &request, wg_request_slot_renew (&self->work), on_progress, on_compared,
                         &self->shelf);
}

static void
compare_files (WgComparison *self, const WgRow *a, const WgRow *b)
{
  WgCompareFilesRequest request = {
    .file = wg_open_file_get_number (WG_OPEN_FILE (a->shelf)),
    .reference = wg_open_file_get_number (WG_OPEN_FILE (b->shelf)),
    .tolerance = self->tolerance,
  };

  wg_connection_request (wg_shelf_get_connection (&self->shelf), wg_compare_files_request, &request,
                         wg_request_slot_renew (&self->work), on_progress, on_compared,
                         &self->shelf);
}

static void
run (WgComparison *self)
{
  WgRow *a = self->sides[0];
  WgRow *b = self->sides[1];

  if (wg_comparison_is_orphan (self) || !a->shelf->is_ready || !b->shelf->is_ready)
    return;
  wg_subject_set (&self->compared[0], a->subject);
  wg_subject_set (&self->compared[1], b->subject);
  wg_shelf_begin_update (&self->shelf);
  if (a->kind == WG_ROW_TENSOR)
    compare_tensors (self, a, b);
  else
    compare_files (self, a, b);
  wg_shelf_set_activity (&self->shelf, _ ("Comparing"), 0);
}

static void
on_side_updated (WgComparison *self)
{
  if (self->sides[0]->kind != WG_ROW_TENSOR || self->compared[0] != self->sides[0]->subject
      || self->compared[1] != self->sides[1]->subject)
    run (self);
}

static void
on_side_changed (WgComparison *self, WgShelf *side)
{
  if (side->error != NULL && self->shelf.error == NULL)
    wg_shelf_fail_update (&self->shelf, side->error);
}

/* Two runs' files often have one name, and differ in their folders. */
static char *
label_side (const WgRow *row, const WgRow *other)
{
  const char *title = row->shelf->root->name;
  g_autofree char *folder = NULL, *folder_name = NULL;

  if (row->kind == WG_ROW_TENSOR && !g_str_equal (row->name, other->name))
    return g_strdup (row->name);
  if (!WG_IS_OPEN_FILE (row->shelf) || !g_str_equal (title, other->shelf->root->name))
    return g_strdup (title);
  folder = g_path_get_dirname (wg_open_file_get_address (WG_OPEN_FILE (row->shelf)).path);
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
      g_signal_connect_object (sides[i]->shelf, "updated", G_CALLBACK (on_side_updated), self,
                               G_CONNECT_SWAPPED);
      g_signal_connect_object (sides[i]->shelf, "changed", G_CALLBACK (on_side_changed), self,
                               G_CONNECT_SWAPPED);
    }
  title = g_strdup_printf (_ ("%s against %s"), self->labels[0], self->labels[1]);
  wg_shelf_set_up (&self->shelf, a->shelf->host, title, FALSE);
  self->shelf.activity = _ ("Comparing");
  self->tolerance = WG_TOLERANCE_DEFAULT;
  run (self);
  for (int i = 0; i < 2; i++)
    on_side_changed (self, sides[i]->shelf);
  return self;
}

gboolean
wg_comparison_accepts (const WgRow *row)
{
  if (row->shelf == NULL || WG_IS_COMPARISON (row->shelf))
    return FALSE;
  return row->kind == WG_ROW_TENSOR ? row->subject != NULL
                                    : row->kind == WG_ROW_SHELF && WG_IS_OPEN_FILE (row->shelf);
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
      wg_subject_set (&self->compared[i], NULL);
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
