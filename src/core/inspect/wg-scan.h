/* Runs a function over the runs of an array on all cores, and merges the results in order, so that
 * they do not depend on the number of threads. */
#pragma once

#include "formats/source/wg-source.h"
#include "formats/wg-progress.h"

/* Elements that are decoded at a time, so that they stay in the first-level cache. */
#define WG_TILE 1024

/* Works out the @result of one run, which starts zeroed. It is called on any thread, but never
 * while a merge is running. */
typedef gboolean (*WgScanVisit) (void *user_data, int64_t first, int64_t count, void *scratch,
                                 void *result, GError **error);

/* Takes in the @result of the next run, on the calling thread. It returns FALSE to end the scan
 * early, once the answer is known. */
typedef gboolean (*WgScanMerge) (void *user_data, const void *result);

typedef struct
{
  int64_t count;       /* of all elements */
  int64_t run;         /* the elements that are visited at a time */
  size_t scratch_size; /* per element of a run */
  size_t result_size;
  WgScanVisit visit;
  WgScanMerge merge;
  void *user_data;
} WgScan;

/* A scan over all of @source, with scratch space for a run of its raw elements. */
WgScan wg_scan_plan (const WgSource *source, size_t result_size, WgScanVisit visit,
                     WgScanMerge merge, void *user_data);

gboolean wg_scan_run (const WgScan *scan, const WgProgress *progress, GError **error);

/* Memory that is placed so that reading a file into it is fast. Free it with g_aligned_free(). */
typedef void WgScanBuffer;
WgScanBuffer *wg_scan_new_buffer (size_t size);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (WgScanBuffer, g_aligned_free)

/* A new view of @source in the order that reads fastest; its axis i is @source's @axes[i]. */
WgSource *wg_scan_in_storage_order (WgSource *source, int *axes, gboolean *permuted);

/* The position in @source of a position in that view. */
int64_t wg_scan_restore_position (const WgSource *source, const int *axes, int64_t position);
