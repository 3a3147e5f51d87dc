/* Tells what this server's tensors hold on each device. */
#include <unistd.h>

#include "device/wg-pool.h"
#include "protocol/wg-memory-messages.h"
#include "server/wg-handlers.h"

static void
add_device (WgDevice *device, void *devices)
{
  WgPoolStats stats;

  wg_pool_get_stats (device, &stats);

  WgDeviceMemory memory = {
    .device = g_strdup (device->id),
    .used_bytes = (int64_t) stats.used_bytes,
    .cached_bytes = (int64_t) stats.cached_bytes,
  };

  g_array_append_val (devices, memory);
}

static gboolean
report_memory (WgRequest *request, const WgNothing *body, WgMemoryReply *reply, GError **error)
{
  g_autoptr (GArray) devices = g_array_new (FALSE, FALSE, sizeof (WgDeviceMemory));

  wg_device_foreach_known (add_device, devices);
  reply->pid = getpid ();
  reply->devices.items = g_array_steal (devices, &reply->devices.count);
  return TRUE;
}

const WgHandler wg_memory_handlers[] = {
  WG_HANDLER (wg_memory_request, WG_LANE_QUICK, report_memory),
  { NULL },
};
