/* A line of the sidebar or of the table. */
#include "app/tensors/sources/wg-row.h"

#include "base/wg-format.h"

#define FETCHED_AHEAD 16

G_DEFINE_FINAL_TYPE (WgRow, wg_row, G_TYPE_OBJECT)

static guint changed_signal;

WgRow *
wg_row_new (WgRowKind kind, const char *name)
{
  WgRow *self = g_object_new (WG_TYPE_ROW, NULL);

  self->kind = kind;
  self->name = g_strdup (name);
  if (kind == WG_ROW_TENSOR)
    self->folded = g_str_is_ascii (name) ? g_ascii_strdown (name, -1) : g_utf8_casefold (name, -1);
  else
    self->children = g_ptr_array_new_with_free_func (g_object_unref);
  return self;
}

void
wg_row_changed (WgRow *self)
{
  g_signal_emit (self, changed_signal, 0);
}

static void
set_faulty (WgRow *self, gboolean faulty)
{
  int added = faulty - self->n_faulty;

  self->n_faulty = faulty;
  for (WgRow *above = self->parent; added != 0 && above != NULL; above = above->parent)
    {
      above->n_faulty += added;
      wg_row_changed (above);
    }
}

static void
clear_tensor (WgRow *self)
{
  wg_tensor_ref_set (&self->tensor, NULL);
  wg_tensor_ref_set (&self->reference, NULL);
  g_clear_pointer (&self->problem, g_free);
  g_clear_pointer (&self->stats, g_free);
  g_clear_pointer (&self->diff, wg_diff_free);
}

void
wg_row_reset (WgRow *self, WgTensorRef *tensor)
{
  clear_tensor (self);
  set_faulty (self, FALSE);
  self->tensor = tensor;
}

void
wg_row_set_stats (WgRow *self, const WgStats *stats)
{
  /* With another count, its positions could lie outside the tensor. */
  if (self->tensor == NULL || stats->count != wg_tensor_ref_count (self->tensor))
    return;
  if (self->stats == NULL)
    self->stats = g_new (WgStats, 1);
  *self->stats = *stats;
  set_faulty (self, wg_stats_count_nonfinite (self->stats) > 0);
  wg_row_changed (self);
}

void
wg_row_set_diff (WgRow *self, WgDiff *diff, WgTensorRef *reference)
{
  self->diff = diff;
  self->reference = reference;
  set_faulty (self, !wg_diff_passes (diff));
  wg_row_changed (self);
}

void
wg_row_set_problem (WgRow *self, const char *problem, gboolean is_harmless)
{
  wg_row_reset (self, NULL);
  self->problem = g_strdup (problem);
  set_faulty (self, !is_harmless);
  wg_row_changed (self);
}

gboolean
wg_row_is_unread (const WgRow *self)
{
  if (self->n_faulty == 0)
    return FALSE;
  return self->diff != NULL ? self->diff->status == WG_DIFF_UNSUPPORTED : self->stats == NULL;
}

char *
wg_row_describe (const WgRow *self)
{
  const WgTensorRef *tensor = self->tensor != NULL ? self->tensor : self->reference;
  g_autofree char *kind =
      tensor != NULL ? wg_tensor_ref_describe (tensor)
                     : g_strdup (self->problem != NULL ? self->problem : _ ("Cannot be read"));

  return self->note != NULL ? g_strdup_printf ("%s · %s", kind, self->note)
                            : g_steal_pointer (&kind);
}

static char *
badge_diff (const WgDiff *diff)
{
  switch (diff->status)
    {
    case WG_DIFF_SHAPE:
      return g_strdup (diff->transposed ? _ ("transposed") : _ ("shape"));
    case WG_DIFF_ONLY_IN_FILE:
      return g_strdup (_ ("only A"));
    case WG_DIFF_ONLY_IN_REFERENCE:
      return g_strdup (_ ("only B"));
    default:
      return g_strdup (diff->transposed ? _ ("transposed") : _ ("differs"));
    }
}

char *
wg_row_dup_badge (const WgRow *self)
{
  if (self->n_faulty == 0)
    return NULL;
  if (self->kind != WG_ROW_TENSOR)
    return wg_format_count (self->n_faulty);
  if (wg_row_is_unread (self))
    return g_strdup (_ ("unread"));
  if (self->diff != NULL)
    return badge_diff (self->diff);
  return g_strdup (self->stats->nan > 0 ? "NaN" : "inf");
}

/* Rows and their names lie all over the heap, so fetching them ahead is most of the speed. */
void
wg_rows_filter (GPtrArray *tensors, const char *folded, GPtrArray *matches)
{
  WgRow **rows = (WgRow **) tensors->pdata;

  if (*folded == '\0')
    {
      g_ptr_array_extend (matches, tensors, NULL, NULL);
      return;
    }
  for (guint i = 0; i < tensors->len; i++)
    {
      if (i + 2 * FETCHED_AHEAD < tensors->len)
        {
          __builtin_prefetch (&rows[i + 2 * FETCHED_AHEAD]->folded);
          __builtin_prefetch (rows[i + FETCHED_AHEAD]->folded);
        }
      if (strstr (rows[i]->folded, folded) != NULL)
        g_ptr_array_add (matches, rows[i]);
    }
}

static void
wg_row_finalize (GObject *object)
{
  WgRow *self = WG_ROW (object);

  clear_tensor (self);
  g_clear_pointer (&self->children, g_ptr_array_unref);
  g_free (self->name);
  g_free (self->folded);
  g_free (self->note);
  G_OBJECT_CLASS (wg_row_parent_class)->finalize (object);
}

static void
wg_row_class_init (WgRowClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = wg_row_finalize;
  changed_signal =
      g_signal_new ("changed", WG_TYPE_ROW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
wg_row_init (WgRow *self)
{
}
