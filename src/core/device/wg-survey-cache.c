/* Keeps the listing of a machine whose GPUs sleep. */
#include "device/wg-survey-cache.h"

#include <glib/gstdio.h>

#include "base/wg-paths.h"
#include "base/wg-saver.h"
#include "device/wg-cuda-loader.h"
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

/* Everything that would change the listing. */
static char *
make_key (GString *cards)
{
  g_autofree char *driver = wg_sysfs_read ("module/nvidia/version");
  g_autofree char *module = wg_paths_find_module ("cuda");
  GStatBuf status = { 0 };

  if (module != NULL && g_stat (module, &status) != 0)
    status.st_mtime = 0;
  g_string_append_printf (cards, "%s\n%s\n%lld\n%s\n%s\n%s", driver ?: "", module ?: "",
                          (long long) status.st_mtime, g_getenv ("CUDA_VISIBLE_DEVICES") ?: "all",
                          g_getenv ("CUDA_DEVICE_ORDER") ?: "", g_get_host_name ());
  return g_compute_checksum_for_string (G_CHECKSUM_SHA256, cards->str, -1);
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
  g_autofree char *path = build_path (), *text = NULL, *key = NULL;
  g_autoptr (json_t) json = NULL;
  size_t length;

  if (cards == NULL || !g_file_get_contents (path, &text, &length, NULL))
    return NULL;
  key = make_key (cards);
  json = wg_json_parse (text, length, NULL);
  return g_str_equal (wg_json_get_text (json, "key", ""), key) ? wg_listing_from_json (json, NULL)
                                                               : NULL;
}

void
wg_survey_cache_keep (const WgListing *listing)
{
  g_autoptr (GString) cards = list_cards (wg_sysfs_has_slept);
  g_autofree char *path = build_path (), *folder = g_path_get_dirname (path), *key = NULL,
                  *text = NULL;
  g_autoptr (json_t) json = NULL;

  /* A fault may be gone by the next look. */
  if (cards == NULL || (!listing->cuda_available && wg_cuda_get_probe () != NULL))
    return;
  key = make_key (cards);
  json = wg_device_report_to_json (listing, NULL, FALSE);
  json_object_set_new (json, "key", json_string (key));
  text = wg_json_to_line (json);
  /* Without the file, the next look merely wakes the GPU. */
  if (g_mkdir_with_parents (folder, 0700) == 0)
    wg_save_bytes (path, text, strlen (text), NULL);
}
