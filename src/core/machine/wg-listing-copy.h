/* A copy of a listing that may be changed. */
#pragma once

#include "machine/wg-listing.h"

/* It shares nothing with @self. Fails only for a listing that is past the limits. */
WgListing *wg_listing_copy (const WgListing *self, GError **error);
