/* The two fields by which a record says what sort of device it is about: `kind` and `backend`. */
#pragma once

#include "base/wg-json.h"

typedef enum
{
  WG_DEVICE_KIND_UNKNOWN, /* a user's own timings need not name a device */
  WG_DEVICE_KIND_CPU,
  WG_DEVICE_KIND_GPU,
} WgDeviceKind;

typedef struct
{
  WgDeviceKind kind;
  const char *backend; /* such as "cuda"; empty if there is none */
} WgDeviceType;

/* Adds the fields to @record, leaving out any that is not known. */
void wg_device_type_write (WgDeviceType self, json_t *record);

/* Reads the fields of an untrusted @record about the device @id, and borrows the back end's name
 * from it. A record that lacks them is migrated by wg_device_type_from_id(). */
WgDeviceType wg_device_type_read (const json_t *record, const char *id);

/* The one place where an id's spelling has a meaning. It is for readers of files that give only an
 * id: those of Warpglass 1.0, and users' own timings. */
WgDeviceType wg_device_type_from_id (const char *id);
