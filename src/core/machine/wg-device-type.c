/* Writes and reads a record's `kind` and `backend`, and migrates records that lack them. */
#include "machine/wg-device-type.h"

#include "machine/wg-backend-info.h"

static const char *const kind_names[] = {
  [WG_DEVICE_KIND_CPU] = "cpu",
  [WG_DEVICE_KIND_GPU] = "gpu",
};

void
wg_device_type_write (WgDeviceType self, json_t *record)
{
  if (self.kind != WG_DEVICE_KIND_UNKNOWN)
    json_object_set_new (record, "kind", json_string (kind_names[self.kind]));
  if (*self.backend != '\0')
    json_object_set_new (record, "backend", wg_json_text (self.backend));
}

WgDeviceType
wg_device_type_read (const json_t *record, const char *id)
{
  const char *kind_name = wg_json_get_text (record, "kind", "");
  const char *backend = wg_json_get_text (record, "backend", "");

  for (WgDeviceKind kind = WG_DEVICE_KIND_CPU; kind < G_N_ELEMENTS (kind_names); kind++)
    if (g_str_equal (kind_names[kind], kind_name))
      return (WgDeviceType){ .kind = kind, .backend = backend };
  return wg_device_type_from_id (id);
}

WgDeviceType
wg_device_type_from_id (const char *id)
{
  for (const WgBackendInfo *backend = wg_backend_infos; backend->name != NULL; backend++)
    {
      /* There is one CPU, and a GPU's number follows the name of its back end. */
      gboolean matches = backend->kind == WG_DEVICE_KIND_CPU ? g_str_equal (id, backend->name)
                                                             : g_str_has_prefix (id, backend->name);

      if (matches)
        return (WgDeviceType){ .kind = backend->kind, .backend = backend->name };
    }

  /* These are the cards that only NVML could see. */
  if (g_str_has_prefix (id, "gpu:"))
    return (WgDeviceType){ .kind = WG_DEVICE_KIND_GPU, .backend = "" };
  return (WgDeviceType){ .kind = WG_DEVICE_KIND_UNKNOWN, .backend = "" };
}
