/* The benchmark variants that the connected hosts have. It asks each host as it is needed, and
 * never forgets a variant.
 *
 *   void changed (WgVariantCatalog *);  a host has answered
 */
#pragma once

#include "app/wg-workspace.h"

#define WG_TYPE_VARIANT_CATALOG (wg_variant_catalog_get_type ())
G_DECLARE_FINAL_TYPE (WgVariantCatalog, wg_variant_catalog, WG, VARIANT_CATALOG, GObject)

typedef struct
{
  char *workload;
  char *backend;
  char *name;
  char *idea; /* a sentence on how it works, not yet translated */
} WgKnownVariant;

WgVariantCatalog *wg_variant_catalog_new (WgWorkspace *workspace);

/* The variants are in the order listed, and live as long as the catalog. */
guint wg_variant_catalog_count (WgVariantCatalog *self);
const WgKnownVariant *wg_variant_catalog_get (WgVariantCatalog *self, guint position);
