/* Lists this machine's devices, from the back ends and from NVML, any of which may be missing. */
#include "device/wg-survey.h"

#include "cpu/wg-cpu.h"
#include "device/wg-module-loader.h"
#include "device/wg-survey-cache.h"
#include "machine/wg-diagnosis.h"
#include "machine/wg-peaks.h"
#include "sensors/wg-cpu-facts.h"
#include "sensors/wg-gpu-facts.h"
#include "sensors/wg-nvml.h"

static void
add_property (const char *key, const int64_t *values, int n_values, const char *text,
              void *properties)
{
  json_t *value;

  if (text != NULL)
    value = wg_json_text (text);
  else if (n_values == 1 && !g_str_equal (key, "peerAccess"))
    value = json_integer (values[0]);
  else
    value = wg_json_integers (values, n_values);
  json_object_set_new (properties, key, value);
}

static void
mark_lost (WgDeviceInfo *info)
{
  wg_problem_clear (&info->problem);
  wg_diagnose_lost (info->name, &info->problem);
  info->usable = FALSE;
}

static void
describe_gpu (WgDevice *device, WgDeviceInfo *info)
{
  const WgBackend *backend = device->backend;
  const WgProbe *probe = &wg_backend_module_get (device->backend_info)->probe;

  if (backend->describe != NULL
      && !backend->describe (device->index, add_property, info->properties, NULL))
    {
      mark_lost (info);
      return;
    }
  if (json_object_get (info->properties, "pciBusID") != NULL)
    json_object_set_new (info->properties, "pciAddress",
                         wg_gpu_facts_pci_address (wg_device_info_get (info, "pciDomainID", 0),
                                                   wg_device_info_get (info, "pciBusID", 0),
                                                   wg_device_info_get (info, "pciDeviceID", 0)));
  wg_peaks_derive (info);

  int capability = wg_device_info_get_capability (info);
  int compute_mode = (int) wg_device_info_get (info, "computeMode", 0);

  if (wg_diagnose_capability (info->name, capability, probe->lowest_capability, &info->problem))
    info->usable = FALSE;
  else
    info->usable = !wg_diagnose_compute_mode (info->name, compute_mode, &info->problem);
}

WgDeviceInfo *
wg_survey_device (WgDevice *device)
{
  WgIdentity identity = { 0 };
  gboolean answered = device->backend->identify (device->index, &identity, NULL);
  WgDeviceType type = { .kind = device->backend_info->kind, .backend = device->backend_info->name };
  WgDeviceInfo *info = wg_device_info_new (type, device->id, answered ? identity.name : device->id,
                                           answered ? identity.uuid : "");

  info->memory_bytes = answered ? identity.memory_bytes : 0;
  if (wg_device_is_cpu (device))
    {
      wg_cpu_facts_add (info);
      json_object_set_new (info->properties, "kernelSet", json_string (wg_cpu_simd_name ()));
    }
  else if (answered)
    describe_gpu (device, info);
  else
    mark_lost (info);
  return info;
}

/* The listing explains why NVIDIA's GPUs cannot be used, even on a machine that has none. */
static void
diagnose_nvidia (WgListing *listing, const WgBackendModule *module, int nvml_status)
{
  WgProblem *problem = &listing->cuda_problem;

  listing->cuda_available = !wg_backend_module_diagnose (module, problem);
  if (!listing->cuda_available && nvml_status == WG_NVML_VERSION_MISMATCH
      && module->backend != NULL)
    {
      wg_problem_clear (problem);
      wg_diagnose_mismatch (problem);
    }
}

static int
count_nvidia_gpus (const WgListing *listing)
{
  int count = 0;

  for (guint i = 0; i < listing->devices->len; i++)
    if (wg_device_info_is_nvidia (wg_listing_get (listing, i)))
      count++;
  return count;
}

/* Adds a card that CUDA does not list, since its sensors can still be watched. */
static void
add_card (WgListing *listing, int index)
{
  const WgProblem *cause = &listing->cuda_problem;
  gboolean lost = FALSE;
  WgDeviceInfo *info = wg_gpu_facts_describe_card (index, &lost);

  if (lost)
    {
      info = wg_gpu_facts_new_card (index, NULL, "");
      mark_lost (info);
    }
  else if (info != NULL && !listing->cuda_available)
    {
      info->usable = FALSE;
      info->problem = (WgProblem){ .code = g_strdup (cause->code),
                                   .reason = g_strdup (cause->reason),
                                   .next_step = g_strdup (cause->next_step) };
      wg_peaks_derive (info);
    }
  else
    g_clear_pointer (&info, wg_device_info_unref);
  if (info != NULL)
    g_ptr_array_add (listing->devices, info);
}

static void
ask_nvml (WgListing *listing, gboolean identifying)
{
  const char *visible = g_getenv ("CUDA_VISIBLE_DEVICES");
  int n_cards = wg_gpu_facts_count_cards ();
  int n_gpus = count_nvidia_gpus (listing);

  /* Cards that the user hid stay hidden. */
  if (visible != NULL && n_gpus > 0 && n_gpus < n_cards)
    wg_diagnose_hidden (n_gpus, n_cards, visible, &listing->cuda_problem);
  else if (n_gpus < n_cards && g_strcmp0 (listing->cuda_problem.code, "hidden") != 0)
    for (int i = 0; i < n_cards; i++)
      add_card (listing, i);

  for (guint i = 1; i < listing->devices->len; i++)
    {
      WgDeviceInfo *info = wg_listing_get (listing, i);

      if (!wg_device_info_is_nvidia (info))
        continue;
      if (!wg_gpu_facts_add (info, identifying))
        mark_lost (info);
      wg_peaks_derive (info);
    }
}

static void
add_gpus (WgListing *listing, gboolean identifying)
{
  int count = wg_device_count_gpus ();
  int nvml_status = wg_nvml_start ();

  for (const WgBackendModule *module = wg_backend_modules_get (); module->info != NULL; module++)
    if (module->info->uses_nvidia_driver)
      diagnose_nvidia (listing, module, nvml_status);
  for (int i = 0; i < count; i++)
    g_ptr_array_add (listing->devices, wg_survey_device (wg_device_get_gpu (i)));
  if (nvml_status != WG_NVML_OK)
    {
      listing->sensors_problem = wg_nvml_explain (nvml_status);
      return;
    }
  ask_nvml (listing, identifying);
  wg_nvml_stop ();
}

WgListing *
wg_survey_machine (gboolean identifying)
{
  g_autoptr (GDateTime) now = g_date_time_new_now_utc ();
  WgDeviceInfo *cpu = wg_survey_device (wg_device_cpu ());
  WgListing *listing = wg_survey_cache_recall ();

  if (listing != NULL)
    {
      wg_device_info_unref (listing->devices->pdata[0]);
      listing->devices->pdata[0] = cpu;
    }
  else
    {
      listing = wg_listing_new ();
      g_ptr_array_add (listing->devices, cpu);
      add_gpus (listing, identifying);
      wg_survey_cache_keep (listing);
    }
  g_free (listing->host);
  g_free (listing->time);
  listing->host = g_strdup (g_get_host_name ());
  listing->time = g_date_time_format (now, "%Y-%m-%dT%H:%M:%SZ");
  return listing;
}
