/* The request for the memory that the server holds. */
#pragma once

#include "protocol/wg-request-type.h"

typedef struct
{
  const char *device; /* its id */
  int64_t used_bytes;
  int64_t cached_bytes;
} WgDeviceMemory;

typedef struct
{
  int pid;
  WG_LIST_OF (WgDeviceMemory) devices;
} WgMemoryReply;

/* What the server's tensors hold on each device. */
WG_DECLARE_REQUEST (wg_memory_request, WgNothing, WgNothing, WgMemoryReply);
