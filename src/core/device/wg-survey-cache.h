/* Asking the driver about a sleeping laptop GPU wakes it, so its description is kept on disk. */
#pragma once

#include "machine/wg-listing.h"

/* The kept listing, if every NVIDIA GPU is asleep and nothing that it depends on has changed. */
WgListing *wg_survey_cache_recall (void);

/* Does nothing on a machine whose GPUs never sleep. Serial numbers are not kept. */
void wg_survey_cache_keep (const WgListing *listing);
