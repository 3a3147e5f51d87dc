/* The collection of a comparison of two files or two tensors, worst first. It follows both sides.
 */
#pragma once

#include "app/tensors/sources/wg-tensor-collection.h"

#define WG_TYPE_COMPARISON (wg_comparison_get_type ())
G_DECLARE_FINAL_TYPE (WgComparison, wg_comparison, WG, COMPARISON, WgTensorCollection)

/* The rows are on one host, and are either both tensors or both the headings of files. */
WgComparison *wg_comparison_new (WgRow *a, WgRow *b);

/* Whether @row could be one side of a comparison. */
gboolean wg_comparison_accepts (const WgRow *row);

/* Whether either side has gone. */
gboolean wg_comparison_is_orphan (WgComparison *self);

WgTolerance wg_comparison_get_tolerance (WgComparison *self);
void wg_comparison_set_tolerance (WgComparison *self, WgTolerance tolerance);

/* What to call side 0 or 1. */
const char *wg_comparison_get_label (WgComparison *self, int side);
