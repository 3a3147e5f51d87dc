/* The codecs of wg-memory-messages.h. */
#include "protocol/wg-memory-messages.h"

static const WgField device_fields[] = {
  WG_FIELD (WgDeviceMemory, device, wg_text_codec),
  WG_FIELD (WgDeviceMemory, used_bytes, wg_count_codec),
  WG_FIELD (WgDeviceMemory, cached_bytes, wg_count_codec),
};
static const WgCodec device_codec = { WG_RECORD (WgDeviceMemory, device_fields) };

static const WgCodec devices_codec = { WG_LIST (device_codec) };

static const WgField memory_reply_fields[] = {
  WG_FIELD (WgMemoryReply, pid, wg_natural_codec),
  WG_FIELD (WgMemoryReply, devices, devices_codec),
};
static const WgCodec memory_reply_codec = { WG_RECORD (WgMemoryReply, memory_reply_fields) };

const WgRequestType wg_memory_request = {
  .name = "memory",
  .body = &wg_nothing_codec,
  .part = &wg_nothing_codec,
  .reply = &memory_reply_codec,
};
