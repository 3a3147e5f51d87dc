/* The inner loops that find the extremes of a heatmap's cells, for floats and for doubles.
 *
 * To fold lines is to take their minimum and their maximum, element by element. */
#pragma once

#include "inspect/wg-cells.h"

/* Folding several lines at once saves most of the loads and stores of their extremes. */
#define WG_FOLDED_LINES 4

/* Each range is from element @from up to @to. */
typedef struct
{
  size_t size; /* of one element, in bytes */

  /* Sets @lows to infinity and @highs to minus infinity. */
  void (*clear) (void *lows, void *highs, int64_t count);

  /* Widens @lows and @highs, element by element, to take in WG_FOLDED_LINES @lines. Returns FALSE,
   * having changed nothing, if a value may not be finite. */
  gboolean (*fold) (void *lows, void *highs, const void *const *lines, int64_t from, int64_t to);

  /* The least of @lows and the greatest of @highs. */
  WgCellTotals (*extremes) (const void *lows, const void *highs, int64_t from, int64_t to);

  double (*get) (const void *values, int64_t i);
} WgFolding;

extern const WgFolding wg_folding_floats;
extern const WgFolding wg_folding_doubles;
