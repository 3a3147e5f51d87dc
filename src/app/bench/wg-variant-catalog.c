/* The benchmark variants that the connected hosts have. */
#include "app/bench/wg-variant-catalog.h"

#include "base/wg-text.h"
#include "protocol/wg-bench-messages.h"

#define MAX_VARIANTS_PER_HOST 64
#define MAX_VARIANTS 256

struct _WgVariantCatalog
{
  GObject parent_instance;
  WgWorkspace *workspace;
  GPtrArray *known;     /* of WgKnownVariant */
  GHashTable *children; /* from each host that was asked to the child that answers */
};

static guint changed_signal;

G_DEFINE_FINAL_TYPE (WgVariantCatalog, wg_variant_catalog, G_TYPE_OBJECT)

guint
wg_variant_catalog_count (WgVariantCatalog *self)
{
  return self->known->len;
}

const WgKnownVariant *
wg_variant_catalog_get (WgVariantCatalog *self, guint position)
{
  return g_ptr_array_index (self->known, position);
}

static void
free_known_variant (void *data)
{
  WgKnownVariant *variant = data;

  g_free (variant->workload);
  g_free (variant->backend);
  g_free (variant->name);
  g_free (variant->idea);
  g_free (variant);
}

static gboolean
is_same_variant (const void *left, const void *right)
{
  const WgKnownVariant *a = left;
  const WgKnownVariant *b = right;

  return g_str_equal (a->workload, b->workload) && g_str_equal (a->backend, b->backend)
         && g_str_equal (a->name, b->name);
}

static void
learn_variant (WgVariantCatalog *self, const WgListedVariant *listed)
{
  if (listed->idea == NULL || *listed->idea == '\0' || self->known->len >= MAX_VARIANTS)
    return;

  WgKnownVariant *variant = g_new (WgKnownVariant, 1);

  *variant = (WgKnownVariant){ .workload = wg_text_printable (listed->workload),
                               .backend = wg_text_printable (listed->backend),
                               .name = wg_text_printable (listed->variant),
                               .idea = wg_text_printable (listed->idea) };
  if (g_ptr_array_find_with_equal_func (self->known, variant, is_same_variant, NULL))
    free_known_variant (variant);
  else
    g_ptr_array_add (self->known, variant);
}

static void
on_variants_listed (WgChild *child, const WgVariantList *list, WgVariantCatalog *self)
{
  for (size_t i = 0; i < MIN (list->variants.count, MAX_VARIANTS_PER_HOST); i++)
    learn_variant (self, &list->variants.items[i]);
  g_signal_emit (self, changed_signal, 0);
}

static gboolean
knows_backend (WgVariantCatalog *self, const char *backend)
{
  for (guint i = 0; i < self->known->len; i++)
    if (g_str_equal (wg_variant_catalog_get (self, i)->backend, backend))
      return TRUE;
  return FALSE;
}

static void
stop_child (void *child)
{
  wg_child_cancel (child);
  g_object_unref (child);
}

static gboolean
is_disconnected (void *host, void *child, void *workspace)
{
  return wg_workspace_find_host (workspace, wg_host_get_name (host)) != host;
}

/* A remote host is asked only for a back end that is new, since under srun each child is a job. */
static gboolean
is_worth_asking (WgVariantCatalog *self, WgComputeDevice *device)
{
  WgHost *host = wg_compute_device_get_host (device);
  const WgDeviceInfo *info = wg_compute_device_get_info (device);

  if (info == NULL || g_hash_table_contains (self->children, host))
    return FALSE;
  if (wg_host_is_local (host))
    return TRUE;
  return wg_compute_device_is_gpu (device) && !knows_backend (self, info->backend);
}

static void
ask_host (WgVariantCatalog *self, WgHost *host)
{
  static const char *const arguments[] = { "bench", "--list", "--json", NULL };
  WgChild *child = wg_child_new_command (wg_host_get_route (host), arguments);

  g_signal_connect (child, "variants", G_CALLBACK (on_variants_listed), self);
  g_hash_table_insert (self->children, g_object_ref (host), child);
}

static void
on_devices_changed (WgVariantCatalog *self)
{
  GListModel *devices = wg_workspace_get_usable_devices (self->workspace);

  g_hash_table_foreach_remove (self->children, is_disconnected, self->workspace);
  for (guint i = 0; i < g_list_model_get_n_items (devices); i++)
    {
      g_autoptr (WgComputeDevice) device = g_list_model_get_item (devices, i);

      if (is_worth_asking (self, device))
        ask_host (self, wg_compute_device_get_host (device));
    }
}

WgVariantCatalog *
wg_variant_catalog_new (WgWorkspace *workspace)
{
  WgVariantCatalog *self = g_object_new (WG_TYPE_VARIANT_CATALOG, NULL);

  self->workspace = g_object_ref (workspace);
  g_signal_connect_object (wg_workspace_get_usable_devices (workspace), "items-changed",
                           G_CALLBACK (on_devices_changed), self, G_CONNECT_SWAPPED);
  on_devices_changed (self);
  return self;
}

static void
wg_variant_catalog_finalize (GObject *object)
{
  WgVariantCatalog *self = WG_VARIANT_CATALOG (object);

  g_hash_table_unref (self->children);
  g_ptr_array_unref (self->known);
  g_object_unref (self->workspace);
  G_OBJECT_CLASS (wg_variant_catalog_parent_class)->finalize (object);
}

static void
wg_variant_catalog_class_init (WgVariantCatalogClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = wg_variant_catalog_finalize;
  changed_signal = g_signal_new ("changed", WG_TYPE_VARIANT_CATALOG, G_SIGNAL_RUN_LAST, 0, NULL,
                                 NULL, NULL, G_TYPE_NONE, 0);
}

static void
wg_variant_catalog_init (WgVariantCatalog *self)
{
  self->known = g_ptr_array_new_with_free_func (free_known_variant);
  self->children = g_hash_table_new_full (NULL, NULL, g_object_unref, stop_child);
}
