/* The tolerance that a comparison uses where none is given. */
#pragma once

#include "formats/source/wg-source.h"
#include "formats/wg-progress.h"
#include "view/wg-diff.h"

/* Replaces the NaNs in @tolerance. The default atol follows the size of @reference's values, so
 * this may read all of it. */
gboolean wg_tolerance_fill_defaults (WgTolerance *tolerance, const WgSource *source,
                                     WgSource *reference, const WgProgress *progress,
                                     GError **error);
