/* Pairs the tensors and the Python numbers of two files, and compares each pair. */
#include "inspect/wg-difference.h"

#include "inspect/wg-selection.h"

typedef struct
{
  const WgEntry *ours; /* either may be NULL */
  const WgEntry *theirs;
  gboolean is_number; /* neither is a tensor, and no name asked for it */
} Couple;

typedef struct
{
  const WgFile *file;
  const WgFile *reference;
  GHashTable *names; /* that were asked for, or NULL for all */
  GArray *couples;
  guint n_unpaired_numbers;
} Pairing;

static gboolean
choose_names (Pairing *self, const char *const *patterns, GError **error)
{
  for (; *patterns != NULL; patterns++)
    {
      gboolean in_file = wg_selection_add_names (self->file, *patterns, self->names);
      gboolean in_reference = wg_selection_add_names (self->reference, *patterns, self->names);

      /* This fails, and words the suggestion. */
      if (!in_file && !in_reference)
        return wg_file_find (self->file->entries->len > 1 ? self->file : self->reference, *patterns,
                             error)
               != NULL;
    }
  return TRUE;
}

/* Whether the other file ought to have the number that only one has. A .npy or a safetensors file
 * has no place for any, and a layer's own, such as its eps, are not part of its state_dict. */
static gboolean
is_missing (const WgEntry *number, const WgFile *other)
{
  gboolean has_container = other->root != NULL && other->root->kind != WG_ITEM_ENTRY;

  return !number->is_attribute && (has_container || other->numbers->len > 0);
}

static gboolean
is_excused (const Pairing *self, const Couple *numbers)
{
  if (numbers->ours == NULL)
    return !is_missing (numbers->theirs, self->file);
  return numbers->theirs == NULL && !is_missing (numbers->ours, self->reference);
}

static void
add_couple (Pairing *self, const char *name)
{
  Couple couple = { .ours = wg_selection_lookup (self->file, name),
                    .theirs = wg_selection_lookup (self->reference, name) };

  if (self->names != NULL && !g_hash_table_contains (self->names, name))
    return;
  couple.is_number = self->names == NULL && wg_file_lookup (self->file, name) == NULL
                     && wg_file_lookup (self->reference, name) == NULL;
  if (couple.is_number && is_excused (self, &couple))
    self->n_unpaired_numbers++;
  else
    g_array_append_val (self->couples, couple);
}

/* Two lone tensors pair whatever their names. So do a lone one and the only one asked for. */
static void
pair_entries (Pairing *self)
{
  Couple lone = { .ours = wg_file_get_lone_entry (self->file),
                  .theirs = wg_file_get_lone_entry (self->reference) };
  const WgEntry *entry;

  if (self->names == NULL && lone.ours != NULL && lone.theirs != NULL)
    g_array_append_val (self->couples, lone);

  gboolean paired_lone = self->couples->len > 0;
  for (guint i = paired_lone; (entry = wg_selection_get (self->file, i)) != NULL; i++)
    add_couple (self, entry->name);
  for (guint i = paired_lone; (entry = wg_selection_get (self->reference, i)) != NULL; i++)
    if (wg_selection_lookup (self->file, entry->name) == NULL)
      add_couple (self, entry->name);

  if (self->names != NULL && self->couples->len == 1)
    {
      Couple *only = &g_array_index (self->couples, Couple, 0);

      only->ours = only->ours != NULL ? only->ours : lone.ours;
      only->theirs = only->theirs != NULL ? only->theirs : lone.theirs;
    }
}

static gboolean
is_comparable (const Couple *couple)
{
  return couple->ours != NULL && couple->theirs != NULL && couple->ours->source != NULL
         && couple->theirs->source != NULL;
}

static WgDiff *
explain_uncompared (const Couple *couple)
{
  const WgEntry *entry = couple->ours != NULL ? couple->ours : couple->theirs;
  WgDiff *diff = wg_diff_new (entry->name, entry->ndim, entry->shape);

  if (couple->ours == NULL || couple->theirs == NULL)
    {
      const char *where = couple->ours == NULL ? _ ("It is only in the reference.")
                                               : _ ("It is not in the reference.");

      diff->status = couple->ours == NULL ? WG_DIFF_ONLY_IN_REFERENCE : WG_DIFF_ONLY_IN_FILE;
      diff->summary = g_strjoin (" ", where, entry->unsupported, NULL);
    }
  else if (couple->ours->is_text && couple->theirs->is_text)
    {
      diff->is_text = TRUE;
      diff->summary = g_strdup (_ ("It is text, which is not compared."));
    }
  else if (couple->ours->source == NULL)
    diff->summary = g_strdup_printf (_ ("It cannot be read. %s"), couple->ours->unsupported);
  else
    diff->summary =
        g_strdup_printf (_ ("The reference cannot be read. %s"), couple->theirs->unsupported);
  return diff;
}

/* Damage that shows only in the data, such as a wrong checksum, blocks no other pair. */
static WgDiff *
compare (const Couple *couple, const WgTolerance *tolerance, const WgProgress *progress,
         GError **error)
{
  const WgEntry *ours = couple->ours;
  g_autoptr (GError) failure = NULL;
  WgDiff *diff = wg_diff_compute (ours->name, ours->source, couple->theirs->source, tolerance,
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
weigh (const Couple *couple)
{
  return is_comparable (couple) ? (double) couple->ours->source->count + 1 : 1;
}

static gboolean
compare_couples (const GArray *couples, const WgTolerance *tolerance, const WgProgress *progress,
                 WgFileDiff *result, GError **error)
{
  WgProgressPart part = { 0 };
  double work = 0;

  for (guint i = 0; i < couples->len; i++)
    work += weigh (&g_array_index (couples, Couple, i));
  for (guint i = 0; i < couples->len; i++)
    {
      const Couple *couple = &g_array_index (couples, Couple, i);
      const WgProgress *step = wg_progress_part_next (&part, progress, weigh (couple) / work);
      g_autoptr (WgDiff) diff = is_comparable (couple) ? compare (couple, tolerance, step, error)
                                                       : explain_uncompared (couple);

      if (diff == NULL)
        return FALSE;
      if (couple->theirs != NULL)
        {
          g_free (diff->reference_name);
          diff->reference_name = g_strdup (couple->theirs->name);
        }
      if (couple->is_number && diff->status == WG_DIFF_MATCH)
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
  g_autoptr (GArray) couples = g_array_new (FALSE, FALSE, sizeof (Couple));
  g_autoptr (GHashTable) names =
      patterns != NULL ? g_hash_table_new (g_str_hash, g_str_equal) : NULL;
  Pairing pairing = { .file = file, .reference = reference, .names = names, .couples = couples };

  *result = (WgFileDiff){ .diffs = g_ptr_array_new_with_free_func ((GDestroyNotify) wg_diff_free) };
  if (patterns != NULL && !choose_names (&pairing, patterns, error))
    return FALSE;
  pair_entries (&pairing);
  result->n_unpaired_numbers = pairing.n_unpaired_numbers;
  if (!compare_couples (couples, tolerance, progress, result, error))
    return FALSE;
  g_ptr_array_sort (result->diffs, wg_diff_order);
  return TRUE;
}

void
wg_file_diff_clear (WgFileDiff *self)
{
  g_clear_pointer (&self->diffs, g_ptr_array_unref);
}
