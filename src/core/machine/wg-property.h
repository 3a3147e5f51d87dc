/* The table of device properties: what each is called, what it means, and how its value reads. */
#pragma once

#include "base/wg-json.h"

typedef enum
{
  WG_GROUP_OVERVIEW,
  WG_GROUP_EXECUTION,
  WG_GROUP_MEMORY,
  WG_GROUP_LAUNCH,
  WG_GROUP_DRIVER,
  WG_GROUP_IDENTITY,
  WG_GROUP_HOST,
  WG_GROUP_LINKS,
  WG_GROUP_TEXTURES,
  WG_GROUP_PROCESSOR,
  WG_GROUP_CACHES,
  WG_GROUP_ALLOWANCE,
  WG_GROUP_OTHER, /* keys from a newer release */
} WgGroup;

#define WG_N_GROUPS (WG_GROUP_OTHER + 1)

typedef enum
{
  WG_UNIT_TEXT,
  WG_UNIT_NUMBER, /* an identifier, so its digits are not grouped */
  WG_UNIT_COUNT,
  WG_UNIT_EXTENTS,
  WG_UNIT_FLAG,
  WG_UNIT_BYTES,
  WG_UNIT_BITS,
  WG_UNIT_KILOHERTZ,
  WG_UNIT_HEX,
  WG_UNIT_RATIO,
  WG_UNIT_VERSION, /* 1000 * major + 10 * minor */
  WG_UNIT_NODE,    /* negative for none */
  WG_UNIT_LIMIT,   /* bytes; 0 for none */
  WG_UNIT_QUOTA,   /* cores, as a real; 0 for none */
  WG_UNIT_CACHE,   /* pairs of a count and the bytes of each */
  WG_UNIT_PEERS,   /* CUDA's device numbers */
  WG_UNIT_MODE,    /* this and the rest are CUDA's enumerations */
  WG_UNIT_ORDERING,
  WG_UNIT_FLUSHES,
  WG_UNIT_HANDLES,
} WgUnit;

typedef struct
{
  const char *key;
  WgGroup group;
  WgUnit unit;
  const char *label; /* this and the explanation are marked with N_() */
  const char *explanation;
} WgProperty;

/* Ends with a NULL key. */
extern const WgProperty wg_properties[];

const WgProperty *wg_property_find (const char *key);

/* Translated. */
const char *wg_group_get_title (WgGroup group);

/* Any JSON @value in readable units; one that does not suit @unit is given as it is. Free with
 * g_free(). */
char *wg_unit_format (WgUnit unit, const json_t *value);
