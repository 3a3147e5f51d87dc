/* Keeps the listing of a machine whose GPUs sleep. */
#include "device/wg-survey-cache.h"

#include <glib/gstdio.h>

#include "base/wg-paths.h"
#include "base/wg-saver.h"
#include "device/wg-module-loader.h"
#include "machine/wg-device-report.h"
#include "sensors/wg-sysfs.h"

#define NVIDIA_VENDOR 0x10de

/* The addresses of NVIDIA's GPUs; NULL if there is none, or if one fails @test. */
static GString *
list_cards (gboolean (*test) (const char *pci_address))
{
  g_auto (GStrv) addresses = wg_sysfs_list ("bus/pci/drivers/nvidia");
  g_autoptr (GString) cards = g_string_new ("");

  for (char **address = addresses; *address != NULL; address++)
    {
      double vendor = wg_sysfs_read_number ("bus/pci/devices/%s/vendor", *address);

      if (vendor != NVIDIA_VENDOR)
        continue;
      if (!test (*address))
        return NULL;
      g_string_append_printf (cards, "%s\n", *address);
    }
  return cards->len > 0 ? g_steal_pointer (&cards) : NULL;
}

static void
append_line (GString *text, const char *line)
{
  g_string_append_printf (text, "%s\n", line != NULL ? line : "(none)");
}

static void
append_module (GString *text, const WgBackendInfo *backend)
{
  g_autofree char *path = wg_paths_find_module (backend->name);
  GStatBuf status;

  append_line (text, path);
  if (path != NULL && g_stat (path, &status) == 0)
    g_string_append_printf (text, "%lld\n", (long long) status.st_mtime);
}

/* Gives a digest of everything that would change the listing. */
static char *
make_key (const GString *cards)
{
  g_autoptr (GString) text = g_string_new (cards->str);
  g_autofree char *driver = wg_sysfs_read ("module/nvidia/version");

  append_line (text, driver);
  append_line (text, g_getenv ("CUDA_VISIBLE_DEVICES"));
  append_line (text, g_getenv ("CUDA_DEVICE_ORDER"));
  append_line (text, g_get_host_name ());
  for (const WgBackendInfo *backend = wg_backend_infos; backend->name != NULL; backend++)
    if (backend->kind == WG_DEVICE_KIND_GPU)
      append_module (text, backend);
  return g_compute_checksum_for_string (G_CHECKSUM_SHA256, text->str, -1);
}

static char *
build_path (void)
{
  return g_build_filename (g_get_user_cache_dir (), "warpglass", "sleeping-gpus.json", NULL);
}

WgListing *
wg_survey_cache_recall (void)
{
  g_autoptr (GString) cards = list_cards (wg_sysfs_is_asleep);
  g_autofree char *path = build_path ();
  g_autofree char *text = NULL;
  size_t length;

  if (cards == NULL || !g_file_get_contents (path, &text, &length, NULL))
    return NULL;

  g_autofree char *key = make_key (cards);
  g_autoptr (json_t) json = wg_json_parse (text, length, NULL);

  if (!g_str_equal (wg_json_get_text (json, "key", ""), key))
    return NULL;
  return wg_listing_from_json (json, NULL);
}

static gboolean
has_driver_fault (const WgListing *listing)
{
  for (const WgBackendModule *module = wg_backend_modules_get (); module->info != NULL; module++)
    if (module->info->uses_nvidia_driver && module->backend != NULL && !listing->cuda_available)
      return TRUE;
  return FALSE;
}

void
wg_survey_cache_keep (const WgListing *listing)
{
  g_autoptr (GString) cards = list_cards (wg_sysfs_has_slept);

  /* A listing with a fault is not kept, since the fault may be gone by the next look. */
  if (cards == NULL || has_driver_fault (listing))
    return;

  g_autofree char *key = make_key (cards);
  g_autoptr (json_t) json = wg_device_report_to_json (listing, NULL, FALSE);

  json_object_set_new (json, "key", json_string (key));

  g_autofree char *text = wg_json_to_line (json);
  g_autofree char *path = build_path ();
  g_autofree char *folder = g_path_get_dirname (path);

  /* A failure is ignored: without the file, the next look only wakes the GPU. */
  if (g_mkdir_with_parents (folder, 0700) == 0)
    wg_save_bytes (path, text, strlen (text), NULL);
}
