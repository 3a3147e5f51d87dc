/* Pairs the tensors and the Python numbers of two files, and compares each pair. */
#include "inspect/wg-difference.h"

#include "inspect/wg-selection.h"

typedef struct
{
  const WgEntry *ours;   /* in the file, or NULL */
  const WgEntry *theirs; /* in the reference, or NULL */
  gboolean is_number;    /* neither is a tensor, and no name asked for it */
} EntryPair;

typedef struct
{
  const WgFile *file;
  const WgFile *reference;
  GHashTable *names; /* that were asked for, or NULL for all */
  GArray *pairs;
  guint n_unpaired_numbers;
} Pairing;

static gboolean
choose_names (Pairing *self, const char *const *patterns, GError **error)
{
  for (; *patterns != NULL; patterns++)
    {
      gboolean in_file = wg_selection_add_names (self->file, *patterns, self->names);
      gboolean in_reference = wg_selection_add_names (self->reference, *patterns, self->names);

      if (in_file || in_reference)
        continue;

      /* This search fails too, and its error suggests a name that is close. */
      wg_file_find (self->file->entries->len > 1 ? self->file : self->reference, *patterns, error);
      return FALSE;
    }
  return TRUE;
}

/* Whether the other file ought to have the number that only one has. A .npy or a safetensors file
 * has no place for any, and a layer's own, such as its eps, are not part of its state_dict. */
static gboolean
is_expected_in (const WgEntry *number, const WgFile *other)
{
  gboolean has_container = other->root != NULL && other->root->kind != WG_ITEM_ENTRY;

  return !number->is_attribute && (has_container || other->numbers->len > 0);
}

static gboolean
may_stay_unpaired (const Pairing *self, const EntryPair *numbers)
{
  if (numbers->ours == NULL)
    return !is_expected_in (numbers->theirs, self->file);
  return numbers->theirs == NULL && !is_expected_in (numbers->ours, self->reference);
}

static void
add_pair (Pairing *self, const char *name)
{
  EntryPair pair = { .ours = wg_selection_lookup (self->file, name),
                     .theirs = wg_selection_lookup (self->reference, name) };

  if (self->names != NULL && !g_hash_table_contains (self->names, name))
    return;
  pair.is_number = self->names == NULL && wg_file_lookup (self->file, name) == NULL
                   && wg_file_lookup (self->reference, name) == NULL;
  if (pair.is_number && may_stay_unpaired (self, &pair))
    self->n_unpaired_numbers++;
  else
    g_array_append_val (self->pairs, pair);
}

/* Entries pair by name. But if each file has one tensor, those pair whatever their names are. And
 * if only one name was asked for, it pairs with the other file's only tensor. */
static void
pair_entries (Pairing *self)
{
  EntryPair lone = { .ours = wg_file_get_lone_entry (self->file),
                     .theirs = wg_file_get_lone_entry (self->reference) };
  guint first = 0;

  if (self->names == NULL && lone.ours != NULL && lone.theirs != NULL)
    {
      g_array_append_val (self->pairs, lone);
      first = 1;
    }
  for (guint i = first; i < wg_selection_count (self->file); i++)
    add_pair (self, wg_selection_get (self->file, i)->name);
  for (guint i = first; i < wg_selection_count (self->reference); i++)
    {
      const char *name = wg_selection_get (self->reference, i)->name;

      if (wg_selection_lookup (self->file, name) == NULL)
        add_pair (self, name);
    }

  if (self->names != NULL && self->pairs->len == 1)
    {
      EntryPair *only = &g_array_index (self->pairs, EntryPair, 0);

      if (only->ours == NULL)
        only->ours = lone.ours;
      if (only->theirs == NULL)
        only->theirs = lone.theirs;
    }
}

static gboolean
is_comparable (const EntryPair *pair)
{
  return pair->ours != NULL && pair->theirs != NULL && pair->ours->source != NULL
         && pair->theirs->source != NULL;
}

static WgDiff *
explain_uncompared (const EntryPair *pair)
{
  const WgEntry *entry = pair->ours != NULL ? pair->ours : pair->theirs;
  WgDiff *diff = wg_diff_new (entry->name, entry->ndim, entry->shape);

  if (pair->ours == NULL)
    {
      diff->status = WG_DIFF_ONLY_IN_REFERENCE;
      diff->summary = g_strjoin (" ", _ ("It is only in the reference."), entry->unsupported, NULL);
    }
  else if (pair->theirs == NULL)
    {
      diff->status = WG_DIFF_ONLY_IN_FILE;
      diff->summary = g_strjoin (" ", _ ("It is not in the reference."), entry->unsupported, NULL);
    }
  else if (pair->ours->is_text && pair->theirs->is_text)
    {
      diff->is_text = TRUE;
      diff->summary = g_strdup (_ ("It is text, which is not compared."));
    }
  else if (pair->ours->source == NULL)
    diff->summary = g_strdup_printf (_ ("It cannot be read. %s"), pair->ours->unsupported);
  else
    diff->summary =
        g_strdup_printf (_ ("The reference cannot be read. %s"), pair->theirs->unsupported);
  return diff;
}

/* Some damage, such as a wrong checksum, shows only when the data are read. It becomes this pair's
 * result, so that the other pairs are still compared. */
static WgDiff *
compare (const EntryPair *pair, const WgTolerance *tolerance, const WgProgress *progress,
         GError **error)
{
  const WgEntry *ours = pair->ours;
  g_autoptr (GError) failure = NULL;
  WgDiff *diff = wg_diff_compute (ours->name, ours->source, pair->theirs->source, tolerance,
                                  progress, &failure);

  if (g_error_matches (failure, WG_ERROR, WG_ERROR_FORMAT))
    {
      diff = wg_diff_new (ours->name, ours->ndim, ours->shape);
      diff->summary = g_strdup_printf (_ ("It cannot be read. %s"), failure->message);
    }
  else if (diff == NULL)
    g_propagate_error (error, g_steal_pointer (&failure));
  return diff;
}

static double
estimate_work (const EntryPair *pair)
{
  return is_comparable (pair) ? (double) pair->ours->source->count + 1 : 1;
}

static gboolean
compare_pairs (const GArray *pairs, const WgTolerance *tolerance, const WgProgress *progress,
               WgFileDiff *result, GError **error)
{
  WgProgressPart part = { 0 };
  double work = 0;

  for (guint i = 0; i < pairs->len; i++)
    work += estimate_work (&g_array_index (pairs, EntryPair, i));
  for (guint i = 0; i < pairs->len; i++)
    {
      const EntryPair *pair = &g_array_index (pairs, EntryPair, i);
      const WgProgress *step = wg_progress_part_next (&part, progress, estimate_work (pair) / work);
      g_autoptr (WgDiff) diff = NULL;

      if (is_comparable (pair))
        diff = compare (pair, tolerance, step, error);
      else
        diff = explain_uncompared (pair);
      if (diff == NULL)
        return FALSE;
      if (pair->theirs != NULL)
        {
          g_free (diff->reference_name);
          diff->reference_name = g_strdup (pair->theirs->name);
        }
      if (pair->is_number && diff->status == WG_DIFF_MATCH)
        result->n_matching_numbers++;
      else
        g_ptr_array_add (result->diffs, g_steal_pointer (&diff));
    }
  return TRUE;
}

gboolean
wg_diff_compute_files (const WgFile *file, const WgFile *reference, const char *const *patterns,
                       const WgTolerance *tolerance, const WgProgress *progress, WgFileDiff *result,
                       GError **error)
{
  g_autoptr (GArray) pairs = g_array_new (FALSE, FALSE, sizeof (EntryPair));
  g_autoptr (GHashTable) names =
      patterns != NULL ? g_hash_table_new (g_str_hash, g_str_equal) : NULL;
  Pairing pairing = { .file = file, .reference = reference, .names = names, .pairs = pairs };

  *result = (WgFileDiff){ .diffs = g_ptr_array_new_with_free_func ((GDestroyNotify) wg_diff_free) };
  if (patterns != NULL && !choose_names (&pairing, patterns, error))
    return FALSE;
  pair_entries (&pairing);
  result->n_unpaired_numbers = pairing.n_unpaired_numbers;
  if (!compare_pairs (pairs, tolerance, progress, result, error))
    return FALSE;
  g_ptr_array_sort (result->diffs, wg_diff_order);
  return TRUE;
}

void
wg_file_diff_clear (WgFileDiff *self)
{
  g_clear_pointer (&self->diffs, g_ptr_array_unref);
}
