/* Reads the simulated machine's GPUs from gpus.json and the environment. */
#include "wg-sim-gpus.h"

#include <pthread.h>

#include "wg-sim-config.h"

static WgSimGpu gpus[WG_SIM_MAX_GPUS];
static int n_gpus;

int64_t
wg_sim_setting (const char *variable, int64_t fallback)
{
  const char *text = g_getenv (variable);

  return text != NULL && *text != '\0' ? g_ascii_strtoll (text, NULL, 10) : fallback;
}

int64_t
wg_sim_gpu_fact (const WgSimGpu *gpu, const char *key, int index, int64_t fallback)
{
  json_t *fact = json_object_get (gpu->facts, key);

  if (json_is_array (fact))
    fact = json_array_get (fact, index);
  return json_is_integer (fact) ? json_integer_value (fact) : fallback;
}

static const char *
get_name (const json_t *entry)
{
  return json_string_value (json_object_get (entry, "name"));
}

static json_t *
copy_entry (json_t *catalogue, const char *part)
{
  json_t *entry;
  size_t i;

  json_array_foreach (catalogue, i, entry)
    if (strstr (get_name (entry), part) != NULL)
      return json_deep_copy (entry);
  g_error ("WG_SIM_DEVICES: gpus.json has no GPU named '%s'", part);
}

/* Applies each "key=value" or "position:key=value" of WG_SIM_PROPERTIES. */
static void
override_facts (json_t *facts, int position)
{
  const char *text = g_getenv ("WG_SIM_PROPERTIES");
  g_auto (GStrv) items = g_strsplit (text != NULL ? text : "", ",", -1);

  for (char **item = items; *item != NULL; item++)
    {
      char *colon = strchr (*item, ':');
      char *equals = strchr (*item, '=');

      if (equals == NULL)
        g_error ("WG_SIM_PROPERTIES: '%s' is not key=value", *item);
      if (colon != NULL && g_ascii_strtoll (*item, NULL, 10) != position)
        continue;
      *equals = '\0';
      json_object_set_new (facts, colon != NULL ? colon + 1 : *item,
                           json_integer (g_ascii_strtoll (equals + 1, NULL, 10)));
    }
}

/* The UUID is a hash of the name and of how many GPUs before this one have that name. So a GPU
 * keeps its UUID when others come, go or move. */
static void
make_uuid (WgSimGpu *gpu)
{
  g_autoptr (GString) text = g_string_new ("GPU");
  g_autofree char *seed = NULL;
  g_autofree char *digits = NULL;
  int twins = 0;

  for (const WgSimGpu *other = gpus; other < gpu; other++)
    twins += g_str_equal (other->name, gpu->name);
  seed = g_strdup_printf ("%s %d %d", gpu->name, twins, (int) wg_sim_setting ("WG_SIM_MACHINE", 0));
  digits = g_compute_checksum_for_string (G_CHECKSUM_SHA256, seed, -1);
  for (int i = 0; i < 16; i++)
    {
      gboolean starts_group = i == 0 || i == 4 || i == 6 || i == 8 || i == 10;

      gpu->uuid[i] =
          g_ascii_xdigit_value (digits[2 * i]) * 16 + g_ascii_xdigit_value (digits[2 * i + 1]);
      g_string_append_printf (text, "%s%02x", starts_group ? "-" : "", gpu->uuid[i]);
    }
  g_strlcpy (gpu->uuid_text, text->str, sizeof gpu->uuid_text);
}

static void
add_gpu (json_t *facts)
{
  WgSimGpu *gpu = &gpus[n_gpus];
  int64_t mebibytes;

  override_facts (facts, n_gpus);
  gpu->facts = facts;
  gpu->pci_bus = 0x11 + 3 * n_gpus;
  mebibytes = wg_sim_gpu_fact (gpu, "totalGlobalMemMiB", 0, 0);
  gpu->memory_bytes =
      wg_sim_setting ("WG_SIM_MEMORY", wg_sim_gpu_fact (gpu, "totalGlobalMem", 0, mebibytes << 20));
  g_snprintf (gpu->name, sizeof gpu->name, "%s (simulated)", get_name (facts));
  make_uuid (gpu);
  n_gpus++;
}

static void
read_gpus (void)
{
  const char *wanted = g_getenv ("WG_SIM_DEVICES");
  g_auto (GStrv) parts = g_strsplit (wanted != NULL ? wanted : "A100", ",", WG_SIM_MAX_GPUS);
  json_error_t error;
  json_t *catalogue = json_load_file (WG_SIM_GPUS_PATH, 0, &error);

  if (catalogue == NULL)
    g_error ("%s: %s", WG_SIM_GPUS_PATH, error.text);
  for (char **part = parts; *part != NULL; part++)
    add_gpu (copy_entry (catalogue, g_strstrip (*part)));
  json_decref (catalogue);
}

const WgSimGpu *
wg_sim_gpus (int *count)
{
  static pthread_once_t once = PTHREAD_ONCE_INIT;

  pthread_once (&once, read_gpus);
  *count = n_gpus;
  return gpus;
}
