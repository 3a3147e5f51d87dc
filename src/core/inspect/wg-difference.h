/* Compares tensors with their references, on all cores and in constant memory. */
#pragma once

#include "formats/wg-file.h"
#include "formats/wg-progress.h"
#include "view/wg-diff.h"

/* Differing shapes are a result, not an error. */
WgDiff *wg_diff_compute (const char *name, WgSource *source, WgSource *reference,
                         const WgTolerance *tolerance, const WgProgress *progress, GError **error);

typedef struct
{
  GPtrArray *diffs; /* of WgDiff, worst first */

  /* Python numbers that are not listed there: those that match, and those that the other file has
   * no place for. */
  guint n_matching_numbers;
  guint n_unpaired_numbers;
} WgFileDiff;

/* Tensors and numbers pair by name, and two lone tensors regardless of it. @patterns are names or
 * globs that choose what to compare, or NULL for everything. Clear @result even if this fails. */
gboolean wg_diff_compute_files (const WgFile *file, const WgFile *reference,
                                const char *const *patterns, const WgTolerance *tolerance,
                                const WgProgress *progress, WgFileDiff *result, GError **error);

void wg_file_diff_clear (WgFileDiff *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (WgFileDiff, wg_file_diff_clear)

/* A new float64 source of the error, for pictures. Where an element is not finite, the error is 0
 * if the two match, and otherwise NaN or an infinity. Fails if the shapes differ. */
WgSource *wg_diff_new_error_source (WgSource *source, WgSource *reference,
                                    const WgTolerance *tolerance, WgErrorView view, GError **error);
