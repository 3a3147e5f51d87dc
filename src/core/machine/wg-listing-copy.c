/* A copy of a listing that may be changed. */
#include "machine/wg-listing-copy.h"

WgListing *
wg_listing_copy (const WgListing *self, GError **error)
{
  g_autoptr (json_t) json = wg_listing_to_json (self);

  return wg_listing_from_json (json, error);
}
